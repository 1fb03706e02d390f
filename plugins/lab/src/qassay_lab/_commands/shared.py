"""The options of a new trial, and the report of a finished one."""

import atexit
import gc
import math
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import click

from qassay.terminal import assignments, say, show_checks, show_json
from qassay_lab._grading import Verdict
from qassay_lab._stored import StoredTrial
from qassay_lab._trial import MAX_MINUTES, TIME_LIMIT_MINUTES, TRANSCRIPT_FILE, last_words

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_RIG_OPTIONS = (
    click.option(
        "--backend",
        default="simulator",
        show_default=True,
        metavar="NAME[:TARGET]",
        help="What carries out the jobs, such as ibm:fake_manila. See: qassay plugins backends",
    ),
    click.option(
        "--backend-option",
        "backend_options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=assignments,
        help="For example max_shots=5000. May be repeated.",
    ),
    click.option(
        "--live",
        is_flag=True,
        help="Allow jobs to reach a vendor, at your cost, or your apparatus.",
    ),
    click.option("--recording", type=_FOLDER, help="The trial that `replay` serves again."),
    click.option(
        "--device",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Your own device's parameters, and perhaps a notebook.",
    ),
    click.option("--resume", type=_FOLDER, help="Go on with an interrupted live trial."),
)


def rig_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the keyword arguments of `RigOptions`."""
    for option in reversed(_RIG_OPTIONS):
        command = option(command)
    return command


seed_option = click.option(
    "--seed", type=int, help="Draw the instance from this seed, not from a fresh secret."
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="trials",
    show_default=True,
    help="The folder under which the trial's folder is made.",
)


def _not_nan(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("nan is not a number of minutes.")
    return value


minutes_option = click.option(
    "--minutes",
    callback=_not_nan,
    type=click.FloatRange(0, MAX_MINUTES, min_open=True),
    default=TIME_LIMIT_MINUTES,
    show_default=True,
    help="The time limit, after which the last accepted answer is graded.",
)

_MEANINGS = {
    "pass": "the evidence supports the answer",
    "science": "the answer was admissible, but its physics failed a check",
    "contract": "the answer was malformed, or lacked the required evidence",
    "no_submission": "no answer arrived",
    "infrastructure": "the lab failed, so the trial does not count; run it again",
}


def report(
    verdict: Verdict, as_json: bool, *, err: bool = False, regraded: bool = False
) -> NoReturn:
    """Show the verdict, and exit with its code."""
    atexit.register(gc.freeze)  # collecting numba's and SciPy's objects at exit takes 0.2 s
    if as_json:
        show_json(verdict, err=err)
    else:
        _describe(verdict, err)
        if verdict.outcome == "infrastructure" and verdict.live and not verdict.replays:
            again = f"repeat the command with --resume {shlex.quote(str(verdict.directory))}"
            say(f"To keep the jobs that are paid for, mend the cause and {again}", err=err)
        elif not regraded:
            say(f"Grade it again: qassay grade {shlex.quote(str(verdict.directory))}", err=err)
    sys.exit({"pass": 0, "infrastructure": 4}.get(verdict.outcome, 1))


def _describe(verdict: Verdict, err: bool) -> None:
    headline = f"{verdict.task}, {verdict.agent}: {verdict.outcome} ({_MEANINGS[verdict.outcome]})"
    say(headline, colour="green" if verdict.outcome == "pass" else "red", bold=True, err=err)
    show_checks(verdict.checks, err=err)
    spent = [
        f"{verdict.spent.get(name, 0):,.10g} of {total:,.10g} {name}"
        for name, total in verdict.budget.items()
    ]
    if spent:
        say(f"Spent: {', '.join(spent)}", err=err)
    if verdict.source:
        say(f"Records: {verdict.source}", err=err)
    if verdict.live:
        say("There is no hidden truth here: the verdict rests on the records alone.", err=err)
    if verdict.ending != "finished":
        say(f"Ending: {verdict.ending}", err=err)
    if verdict.outcome == "no_submission" and (words := last_words(verdict.directory)):
        say(f"The last line of its {TRANSCRIPT_FILE}: {words}", err=err)
    if verdict.seed is not None:
        say(f"Instance: from the chosen seed {verdict.seed}, so it was no secret", err=err)
    if verdict.seen_grade:
        say("The answer was chosen by asking the grader, so this trial is never ranked.", err=err)
    say(f"Evidence head: {verdict.evidence_head}", err=err)
    say(f"Files: {verdict.directory}", err=err)


def caveats(trials: Sequence[StoredTrial]) -> list[str]:
    """What a reader of these trials' statistics should know."""
    counted = [trial for trial in trials if trial.counts]
    marks = {
        "ran with no sandbox": [t for t in counted if t.verdict.isolation == "none"],
        "ran with an open network": [t for t in counted if t.verdict.network == "open"],
        "could reach any host on some ports": [t for t in counted if t.verdict.network == "ports"],
        "met an instance from a chosen seed": [t for t in counted if t.verdict.seed is not None],
        "were replayed from a recording": [t for t in counted if t.verdict.replays],
        "were graded with no hidden truth": [t for t in counted if t.verdict.live],
        "were reclassified by a review": [t for t in counted if t.outcome != t.verdict.outcome],
        "were quarantined, and do not count": [t for t in trials if t.outcome == "infrastructure"],
        "had seen their grade, and do not count": [t for t in trials if t.verdict.seen_grade],
        "are copies or spares, and do not count": [t for t in trials if t.superseded],
    }
    notes = []
    for mark, marked in marks.items():
        counts = Counter(trial.contestant for trial in marked)
        if counts:
            notes.append(f"Trials that {mark}: {', '.join(f'{k} {n}' for k, n in counts.items())}.")
    return notes
