"""From the circuits' outcomes to a verdict, and the words that go with it."""

from collections import Counter
from collections.abc import Sequence

from qassay_conjectures._archive import Seen
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._records import Draws, Evidence, Verdict


def verdict_of(evidence: Sequence[Evidence]) -> Verdict:
    outcomes = {each.outcome for each in evidence}
    if "violated" in outcomes:
        return "refuted"
    return "supported" if outcomes == {"met"} else "inconclusive"


def summary_of(conjecture: Conjecture, evidence: Sequence[Evidence], seen: Seen) -> str:
    if not evidence:
        return "inconclusive: no circuit could be tested"
    counts = Counter(each.outcome for each in evidence)
    circuits = _counted(len(evidence), "held-out circuit")
    if conjecture.prediction.quantity == "log2_dla_dimension":
        circuits += f" at n = {seen.sizes.dla_qubits}"
    else:
        circuits += f" up to n = {conjecture.sizes[-1]}"
    summary = {
        "supported": f"supported on {circuits}, which is evidence and not a proof",
        "refuted": f"refuted by {counts['violated']} of {circuits}",
        "inconclusive": f"inconclusive on {counts['undecided']} of {circuits}",
    }[verdict_of(evidence)]
    if len(evidence) < conjecture.circuits:
        summary += f"; only partly tested, on {len(evidence)} of {conjecture.circuits} circuits"
    return summary


def notes_of(
    conjecture: Conjecture, evidence: Sequence[Evidence], draws: Draws, stopped: bool
) -> tuple[str, ...]:
    notes = []
    found = draws.made - draws.outside_predicate - draws.in_archive - draws.repeated
    if found < conjecture.circuits:
        notes.append(_too_small(conjecture, found, draws))
    if stopped:
        notes.append("The test has not finished. Run again with the same options, it goes on.")
    undecided = [each for each in evidence if each.outcome == "undecided"]
    if any(not point.exact for each in undecided for point in each.study.points):
        notes.append("Some variances are only bounded. Raise --max-frontier and --work-s.")
    return tuple(notes)


def _too_small(conjecture: Conjecture, found: int, draws: Draws) -> str:
    causes = {
        "did not satisfy the predicate": draws.outside_predicate,
        "equalled a circuit of the search": draws.in_archive,
        "equalled another test circuit": draws.repeated,
    }
    note = (
        f"The family is too small: {draws.made} draws gave {_counted(found, 'usable circuit')}, "
        f"not {conjecture.circuits}. "
        f"{', and '.join(f'{count} {cause}' for cause, count in causes.items() if count)}."
    )
    if len(conjecture.test_family.rotation_axes) == 1:
        note += " One rotation axis makes only one circuit, so name two or three."
    return note


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
