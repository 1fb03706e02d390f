"""Draws test circuits until there are enough that satisfy the predicate and are held out."""

import functools
from collections import Counter
from collections.abc import Callable

import attrs

from qassay_conjectures._archive import Seen
from qassay_conjectures._circuits import Member, identity
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._features import Features, FeatureSizes
from qassay_conjectures._records import Draws
from qassay_kit_workers import Workers

DRAWS_PER_CIRCUIT = 40


@attrs.frozen
class _Identities:
    at_largest: str
    as_stored: str | None


def draw_circuits(
    conjecture: Conjecture, seed: int, seen: Seen, workers: Workers, notify: Callable[[int], None]
) -> tuple[dict[int, Member], Draws]:
    """The chosen circuits by the number of their draw. `notify` is told how many there are."""
    examine = functools.partial(_examine, conjecture, seen.sizes, seen.n_qubits)
    most = DRAWS_PER_CIRCUIT * conjecture.circuits
    examined: dict[Member, _Identities | None] = {}
    chosen: dict[int, Member] = {}
    taken: set[str] = set()
    passed_over: Counter[str] = Counter()
    made = 0
    # A batch is as many as are lacking, so that the number of workers cannot matter.
    while lacking := min(conjecture.circuits - len(chosen), most - made):
        numbers = range(made, made := made + lacking)
        batch = {n: Member.drawn(conjecture.test_family, seed, n) for n in numbers}
        new = [member for member in dict.fromkeys(batch.values()) if member not in examined]
        examined |= zip(new, workers.map(examine, new), strict=True)
        for number, member in batch.items():
            if (identities := examined[member]) is None:
                passed_over["outside_predicate"] += 1
            elif identities.as_stored in seen.identities:
                passed_over["in_archive"] += 1
            elif identities.at_largest in taken:
                passed_over["repeated"] += 1
            else:
                taken.add(identities.at_largest)
                chosen[number] = member
        notify(len(chosen))
    return chosen, Draws(made=made, **passed_over)


def _examine(
    conjecture: Conjecture, sizes: FeatureSizes, stored_qubits: int | None, member: Member
) -> _Identities | None:
    """None if the circuit does not satisfy the predicate."""
    smallest, largest = conjecture.n_range
    if not conjecture.predicate.holds(Features(member, sizes, smallest)):
        return None
    as_stored = identity(member.circuit(stored_qubits)) if stored_qubits else None
    return _Identities(identity(member.circuit(largest)), as_stored)
