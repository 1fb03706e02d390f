import inspect

import pytest

from qassay import Region
from qassay_mutator_red_queen._wrapping import wrapped


def added(build, size, *, amount):
    """Add to the result for the next size."""
    return build(size + 1) + amount


def in_the_body(size):
    total = 0
    # EVOLVE-BLOCK-START
    total += 10 * size
    # EVOLVE-BLOCK-END
    return total


def in_a_loop(size):
    total = 0
    for _ in range(size):
        # EVOLVE-BLOCK-START
        total += 10
        # EVOLVE-BLOCK-END
    return total


def unmarked(size):
    return 10 * size


def starred(*sizes):
    # EVOLVE-BLOCK-START
    total = 10 * sizes[0]
    # EVOLVE-BLOCK-END
    return total  # noqa: RET504


PROGRAMS = {f.__name__: inspect.getsource(f) for f in (in_the_body, in_a_loop, unmarked, starred)}
CASES = [*PROGRAMS.items()]
CASES.append(("unmarked", f"# EVOLVE-BLOCK-START\n{PROGRAMS['unmarked']}# EVOLVE-BLOCK-END\n"))
CASES.append(("in_the_body", PROGRAMS["in_the_body"].replace("    ", "\t")))


@pytest.mark.parametrize(("entry", "program"), CASES, ids=range(len(CASES)))
def test_attacks_stack_inside_the_region_and_every_call_meets_them(entry, program):
    child = wrapped(wrapped(program, entry, added, {"amount": 1}), entry, added, {"amount": 2})
    assert Region.of(program).surrounds(child)
    namespace = {}
    exec(child, namespace)
    assert [namespace[entry](size) for size in (1, 2, 1)] == [33, 43, 33]
