"""Random structural edits to a program, with no model and no key."""

import functools
import random

from qassay import Invalid, Mutator, Proposal, Request, SearchContext, hookimpl
from qassay_mutator_ast._edits import EDITS
from qassay_mutator_ast._source import Change, Source

ATTEMPTS = 60
ANOTHER_EDIT = 0.3
STAY_NEARBY = 0.7

_parsed = functools.lru_cache(maxsize=256)(Source)
"""An elite has many children, and no edit changes a `Source`."""


class _AstMutator(Mutator):
    def child(self, request: Request) -> Proposal:
        rng = random.Random(request.streams.secret)
        source = _parsed(request.parent.program)
        done: list[Change] = []
        for _ in range(ATTEMPTS if source.statements else 0):
            nearby = source.statements_on(done[-1].lines) if done else []
            must_follow = bool(done) and done[-1].neutral
            stay = nearby and (must_follow or rng.random() < STAY_NEARBY)
            statement = rng.choice(nearby if stay else source.statements)
            edit = rng.choices(list(EDITS), list(EDITS.values()))[0]
            try:
                change = edit(source, statement, rng)
                edited = source.after(change) if change else None
            except RecursionError:  # an expression of hundreds of terms
                continue
            if change is None or edited is None or not edited.statements:  # a dead end
                continue
            source = edited
            done.append(change)
            if not change.neutral and rng.random() >= ANOTHER_EDIT:
                break
        if not done:
            return Proposal(mutator="ast", program=None, rationale="the region has nothing to edit")
        rationale = "; ".join(change.description for change in done)
        return Proposal(mutator="ast", program=source.text, rationale=rationale)


@hookimpl
def qassay_mutator(context: SearchContext) -> Mutator:
    if context.settings.config:
        raise Invalid("the ast mutator has no options", "mutator", "config")
    return _AstMutator()
