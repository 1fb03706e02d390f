"""Results in words."""

import shlex
from collections.abc import Mapping
from typing import Any

from qassay.terminal import say, show_checks, show_json, show_table
from qassay_discovery._commands.findings import show_exploits
from qassay_discovery._records import Champion, Evaluation, Run
from qassay_discovery._store import RunFolder

_ENDINGS = {
    "max_evaluations": "it used its evaluations",
    "max_llm_calls": "it used its model calls",
    "max_dollars": "it used its dollars",
    "max_wall_minutes": "it used its time",
    "max_audits": "it used its audits",
    "generations": "it reached the last generation",
    "early_stop": "it had stopped improving",
    "target_fitness": "it reached the target fitness",
    "paused": "it was asked to pause",
    "interrupted": "it was interrupted",
    "seed_not_scored": "its seed program was not scored",
    "error": "of an error",
}
_LIMITS = {name: f"budget.{name}" for name in _ENDINGS if name.startswith("max_")} | {
    "generations": "search.generations",
    "early_stop": "search.early_stop_patience",
    "max_audits": "red_queen.max_audits",
}


def show_evaluation(evaluation: Evaluation) -> None:
    if evaluation.fitness is None:
        say(f"{evaluation.status}: {evaluation.reason}", colour="red", bold=True)
    else:
        standing = "feasible" if evaluation.feasible else "not feasible"
        colour = "green" if evaluation.feasible else "yellow"
        say(f"scored: fitness {evaluation.fitness:.6g}, {standing}", colour=colour, bold=True)
    show_checks(evaluation.checks)
    for name, value in _figures(evaluation).items():
        say(f"{name}: {value}")
    for note in evaluation.notes:
        say(f"Note: {note}")
    if evaluation.output:
        say(f"The program printed:\n{evaluation.output.rstrip()}")
    say(_isolation(evaluation))


def show_run(folder: RunFolder, as_json: bool) -> None:
    run = folder.run
    if as_json:
        keys = ("status", "stop_reason", "evaluations", "generation", "candidates", "usage")
        more = ("champion", "baselines", "notices", "audits")
        found = {"exploits": folder.exploit_ids(), "red_queen": folder.red_queen_statement()}
        show_json(
            {key: getattr(run, key) for key in keys + more} | found | {"directory": folder.path}
        )
        return
    ending = _ENDINGS.get(run.stop_reason or "")
    headline = f"The search stopped because {ending}" if ending else "The search is unfinished"
    evaluations = f"{run.evaluations:,} evaluation{'' if run.evaluations == 1 else 's'}"
    say(f"{headline}: {evaluations} in {run.wall_s:.1f} s.", bold=True)
    say(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in run.candidates.items()))
    if (usage := run.usage).calls:
        tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
        say(f"Models: {usage.calls:,} calls, {tokens}, ${usage.dollars:.2f}")
    seed = folder.candidate("c-0000").evaluation
    if run.stop_reason == "seed_not_scored" and seed:
        show_evaluation(seed)
    elif run.champion and seed:
        _show_champion(run, run.champion, seed)
    elif seed is None:
        say("It stopped before the seed was evaluated.", colour="yellow")
    elif folder.exploit_ids() or folder.red_queen_statement():
        say(
            "No feasible candidate has cleared its audit, so there is no champion.", colour="yellow"
        )
    else:
        say("No candidate is feasible, so there is no champion.", colour="yellow")
    show_exploits(folder)
    _show_files(folder, run)


def _show_champion(run: Run, champion: Champion, seed: Evaluation) -> None:
    say()
    ours = _figures(champion.evaluation)
    rows = {
        f"champion {champion.id}": {"fitness": f"{champion.evaluation.fitness:.6g}"} | ours,
        "seed" if seed.feasible else "seed (not feasible)": {"fitness": f"{seed.fitness:.6g}"}
        | _figures(seed),
        **{name: _numbers(values) for name, values in run.baselines.items()},
    }
    names = ["fitness", *ours]
    show_table(
        ["", *rows], [[name, *(row.get(name, "") for row in rows.values())] for name in names]
    )
    say()
    for line in _confirmation(champion):
        say(line)
    for note in champion.evaluation.notes:
        say(f"Note: {note}")
    say(_isolation(champion.evaluation))


def _confirmation(champion: Champion) -> list[str]:
    if (confirmed := champion.confirmed) is None:
        return ["The champion has not been confirmed on fresh seeds."]
    if confirmed.fitness is None:
        return [f"NOT CONFIRMED: on a fresh seed the champion was not scored ({confirmed.reason})."]
    if confirmed.feasible < confirmed.seeds:
        share = f"{confirmed.feasible} of {confirmed.seeds} fresh seeds"
        return [f"NOT CONFIRMED: feasible on only {share}, with fitness {confirmed.fitness}."]
    lines = [f"On {confirmed.seeds} fresh seeds: fitness {confirmed.fitness}, feasible on all."]
    if champion.id == "c-0000":
        lines.append("Nothing beat the seed.")
    elif confirmed.improved:
        lines.append(f"Gain over the seed: {confirmed.gain}.")
    elif confirmed.gain:
        lines.append(f"No gain over the seed is established: the difference is {confirmed.gain}.")
    return lines


def _show_files(folder: RunFolder, run: Run) -> None:
    place = shlex.quote(str(folder.path))
    written = sorted(file.name for file in folder.path.glob("champion.*"))
    say(f"Files: {folder.path}" + (f" ({', '.join(written)})" if written else ""))
    if run.champion and run.champion.delivery:
        say(f"{run.champion.delivery} Files: {folder.delivery(run.champion.id)}")
    if run.status in ("paused", "interrupted", "running") or run.stop_reason == "error":
        say(f"Go on with: qassay discover --resume {place}")
        return
    if run.champion and not run.champion.evaluation.audit:
        say(f"Get a second opinion: qassay audit {place}")
    if limit := _LIMITS.get(run.stop_reason or ""):
        section, key = limit.split(".")
        doubled = 2 * run.config[section][key] or 1
        say(f"Go further with: qassay discover --resume {place} --set {limit}={doubled:.12g}")


def _figures(evaluation: Evaluation) -> dict[str, str]:
    objectives = {name: str(estimate) for name, estimate in evaluation.objectives.items()}
    return _numbers(evaluation.descriptors) | objectives


def _numbers(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: f"{value:.6g}" for name, value in values.items()}


def _isolation(evaluation: Evaluation) -> str:
    detail = ", ".join(f"{name} {state}" for name, state in evaluation.isolation_detail.items())
    return f"Isolation: {evaluation.isolation} ({detail})"
