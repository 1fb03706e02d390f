"""Turns a mutator's proposals into candidates."""

from collections import ChainMap
from collections.abc import Iterable, Iterator

import attrs

import qassay
from qassay import Brood, Mutator, Proposal, Region
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate

MAX_PROGRAM_CHARACTERS = 2**20


def program_hash(program: str) -> str:
    """Blind to line ends and trailing spaces."""
    return qassay.digest("\n".join(line.rstrip() for line in program.rstrip().splitlines()))


def children_of(brood: Brood, mutator: Mutator, population: Population) -> Iterator[Candidate]:
    """Pending candidates, but for those that are invalid or repeat a program."""
    seen: ChainMap[str, str] = ChainMap({}, population.programs)
    for request, proposal in zip(brood.requests, _proposals(mutator, brood), strict=True):
        program = (proposal.program or "").replace("\r\n", "\n")
        kept = program[:MAX_PROGRAM_CHARACTERS]
        child = Candidate(
            id=request.id,
            generation=brood.generation,
            island=population.island_of(request.id),
            parent=request.parent.id,
            inspirations=tuple(elite.id for elite in request.inspirations),
            program_hash=program_hash(program),
            **attrs.asdict(attrs.evolve(proposal, program=kept), recurse=False),
        )
        if proposal.program is None:
            child = attrs.evolve(child, status="invalid", reason=proposal.rationale)
        elif len(program) > MAX_PROGRAM_CHARACTERS:
            child = attrs.evolve(child, status="invalid", reason="the program is over 1 MiB")
        elif not Region.of(request.parent.program).surrounds(program):
            child = attrs.evolve(child, status="invalid", reason="the edit is outside the region")
        elif (first := seen.setdefault(child.program_hash, child.id)) != child.id:
            child = duplicate(child, first, "program")
        yield child


def _proposals(mutator: Mutator, brood: Brood) -> Iterable[Proposal]:
    """One by one where the mutator works that way, so that the workers can begin on the first."""
    if getattr(mutator.propose, "__func__", None) is Mutator.propose:
        return map(mutator.child, brood.requests)
    return mutator.propose(brood)


def duplicate(child: Candidate, first: str, what: str) -> Candidate:
    reason = f"the same {what} as {first}"
    return attrs.evolve(child, status="duplicate", duplicate_of=first, reason=reason)
