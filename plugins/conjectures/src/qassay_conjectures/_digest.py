"""What a model reads of a run: numbers and short words, never a program, with every cap stated."""

from pathlib import Path
from typing import Any

import qassay
from qassay import InputError
from qassay_conjectures._archive import feature_sizes, frontier_run
from qassay_conjectures._ledger import read_ledger
from qassay_conjectures._records import Entry
from qassay_discovery import Candidate, RunFolder

MAX_ELITES = 40
MAX_EARLIER = 20
MAX_CHARACTERS = 300
FIGURES = 4


def archive_digest(folder: str | Path) -> str:
    run = frontier_run(folder)
    fitness = {cell.id: cell.fitness for island in run.archive for cell in island}
    if not fitness:
        raise InputError(
            f"The archive of {folder} is empty.", f"Go on with: qassay discover --resume {folder}"
        )
    ranked = sorted(fitness, key=lambda name: (-fitness[name], name))
    shown = [RunFolder(folder).candidate(name) for name in _spread(ranked)]
    config, sizes = run.config["evaluator"]["config"], feature_sizes(run)
    earlier = read_ledger(folder).entries
    settings = {
        "qubits": sorted(config["qubits"]),
        "layers": config["n_layers"],
        "observable": config["observable"],
    }
    return "\n".join(
        [
            f"The search made {run.evaluations} evaluations, with: {_row(settings)}",
            f"Features are measured at {sizes.structure_qubits} qubits, and the Lie algebra's "
            f"at {sizes.dla_qubits}. Test circuits' features will be measured there too.",
            f"Caps: {MAX_ELITES} elites, spread evenly over the ranking by fitness; the latest "
            f"{MAX_EARLIER} earlier conjectures; {FIGURES} significant figures; {MAX_CHARACTERS} "
            "characters of any text, with … where it is cut. No program is shown.",
            "",
            f"Elites, fittest first ({len(shown)} of {len(ranked)}):",
            *(_row(_elite(candidate)) for candidate in shown),
            "",
            f"Earlier conjectures ({min(len(earlier), MAX_EARLIER)} of {len(earlier)}):",
            *(_row(_earlier(entry)) for entry in earlier[-MAX_EARLIER:]),
        ]
    )


def _spread(ranked: list[str]) -> list[str]:
    """The poor elites are kept too: a rule needs cases on both of its sides."""
    if len(ranked) <= MAX_ELITES:
        return ranked
    return [ranked[index * (len(ranked) - 1) // (MAX_ELITES - 1)] for index in range(MAX_ELITES)]


def _elite(candidate: Candidate) -> dict[str, Any]:
    score = candidate.elite.score
    features, fit = dict(score.details["features"]), score.details["fit"]
    entanglers = features.pop("entanglers")
    # A free RZZ is listed among the rotations' axes.
    if "zz" not in features["rotation_axes"]:
        entanglers = ["rzz_fixed" if name == "rzz" else name for name in entanglers]
    beta, last = fit["beta"], score.details["points"][-1]
    return {
        "id": candidate.id,
        "fitness": score.fitness,
        "entangler": "+".join(entanglers),
        **features,
        **score.descriptors,
        "beta": beta and beta["value"],
        "beta_95": [beta["low"], beta["high"]] if fit["method"] == "fit" else None,
        "verdict": fit["verdict"],
        "variance_at_max_n": last["gradient_variance"],
        "exact": all(point["exact"] for point in score.details["points"]),
        "pp_exact_cost": score.objectives["pp_exact_cost"].value,
        "cost_censored": score.details["cost_probe"]["censored"],
    }


def _earlier(entry: Entry) -> dict[str, Any]:
    verdict = entry.standing.verdict if entry.standing else "not tested"
    return {"claim": entry.conjecture.claim, "review": entry.status, "verdict": verdict}


def _row(fields: dict[str, Any]) -> str:
    return qassay.to_json({name: _capped(value) for name, value in fields.items()})


def _capped(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.{FIGURES}g}")
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        return value[:MAX_CHARACTERS] + "…"
    return list(map(_capped, value)) if isinstance(value, list) else value
