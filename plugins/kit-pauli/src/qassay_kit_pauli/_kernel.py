"""The compiled loops. Only this module imports numba. Nothing here allocates or checks bounds.

One loop serves two ends. For a value, a string carries a coefficient for each parameter point.
For a variance it carries its mean square, so that cos² and sin² are both ½ and signs are moot,
and each change goes on a tape from which `rewind` finds every rotation's share.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Words = NDArray[np.int64]
Indices = NDArray[np.int32]
F = TypeVar("F", bound=Callable[..., Any])

# A tape row is (string, other string, 4 × step + kind).
DROPPED, MOVED, HALVED, MIXED = range(4)
PAIRING_WORK = 6
"""Looking for a string's partner, against 1 for testing whether it commutes."""
_EMPTY = -1


def _compiled(**options: bool) -> Callable[[F], F]:
    jit = numba.njit(error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)
    return cast(Callable[[F], F], jit)


def _cached(function: F) -> F:
    try:
        return _compiled(cache=True)(function)
    except RuntimeError:  # nowhere to write: it is compiled in each process
        return _compiled()(function)


_inner = _compiled(no_cpython_wrapper=True, forceinline=True)


def _emit_popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


_popcount: Callable[[int], int] = intrinsic(_emit_popcount)


@_inner
def _cleared(table: Indices, entries: int) -> int:
    """Empty enough of the table for this many strings, and return its mask."""
    size = 4
    while size < 2 * entries:
        size *= 2
    for slot in range(size):
        table[slot] = _EMPTY
    return size - 1


@_inner
def _hash(a: int, b: int, c: int, d: int) -> int:
    mixed = a * 0x2545F4914F6CDD1D + b * 0x369DEA0F31A53F85
    mixed += (c ^ c >> 29) * 0x5851F42D4C957F2D + (d ^ d >> 31) * 0x27BB2EE687B0B0FD
    mixed = (mixed ^ mixed >> 32) * 0x3C79AC492BA7B653
    mixed = (mixed ^ mixed >> 29) * 0x1C69B3F74AC4AE35
    return mixed >> 32


@_inner
def _slot(
    table: Indices, mask: int, start: int, strings: Words, a: int, b: int, c: int, d: int
) -> int:
    """Where this string is in the table, or else the free slot at which the search ended."""
    slot = start & mask
    while table[slot] != _EMPTY:
        row = table[slot]
        differs = strings[row, 0] ^ a | strings[row, 1] ^ b | strings[row, 2] ^ c
        if not differs | strings[row, 3] ^ d:
            break
        slot = slot + 1 & mask
    return slot


@_cached
def advance(
    axes: Words,
    births: NDArray[np.bool_],
    cos: Floats,
    sin: Floats,
    strings: Words,
    weights: Floats,
    table: Indices,
    pairs: Indices,
    tape: Indices,
    taped: Floats,
    step: int,
    count: int,
    used: int,
    limit: int,
    work: int,
) -> tuple[int, int, int, int, int]:
    """Take steps until the end, or until the strings pass `limit` or work or tape runs out.

    An empty tape asks for values. Returns the next step, the number of strings, the rows of
    tape used, the work left, and the most strings held.
    """
    squares = len(tape) > 0
    points = weights.shape[1]
    peak = count
    while step < len(axes) and count <= limit and work > 0:
        # A step tapes at most `count` rows, and thinning after it twice as many.
        if squares and used + 3 * count > len(tape):
            break
        pa, pb, pc, pd = axes[step, 0], axes[step, 1], axes[step, 2], axes[step, 3]
        if births[step]:
            # Past an X rotation and onto |0⟩: I gives 1, Z gives cos, Y gives −sin and X nothing.
            mask, kept = _cleared(table, count), count * 0
            work -= count * PAIRING_WORK
            for i in range(count):
                a, b, c, d = strings[i, 0], strings[i, 1], strings[i, 2], strings[i, 3]
                has_x, has_z = (a & pa | b & pb) != 0, (c & pa | d & pb) != 0
                kind, j = HALVED if has_z else DROPPED if has_x else MOVED, i
                if squares:
                    taped[used] = weights[i, 0]
                if kind != DROPPED:
                    a, b, c, d = a & ~pa, b & ~pb, c & ~pa, d & ~pb
                    slot = _slot(table, mask, _hash(a, b, c, d), strings, a, b, c, d)
                    is_new = table[slot] == _EMPTY
                    if is_new:
                        strings[kept, 0], strings[kept, 1] = a, b
                        strings[kept, 2], strings[kept, 3] = c, d
                        table[slot] = kept
                        kept += 1
                    j = table[slot]
                    for point in range(points):
                        share = weights[i, point]
                        if has_z:
                            share *= -sin[step, point] if has_x > squares else cos[step, point]
                        weights[j, point] = share if is_new else share + weights[j, point]
                if squares:
                    tape[used, 0], tape[used, 1], tape[used, 2] = i, j, 4 * step + kind
                    used += 1
            count = kept
        else:
            # Q becomes cos Q + sin iPQ if it anticommutes with P. So Q and PQ turn as a pair.
            active = count * 0
            for i in range(count):
                overlap = strings[i, 0] & pc ^ strings[i, 1] & pd
                pairs[active, 0] = i
                active += _popcount(overlap ^ strings[i, 2] & pa ^ strings[i, 3] & pb) & 1
            work -= count + active * PAIRING_WORK
            mask, firsts = _cleared(table, active), count * 0
            for k in range(active):
                i = pairs[k, 0]
                a, b, c, d = strings[i, 0], strings[i, 1], strings[i, 2], strings[i, 3]
                start = _hash(a, b, c, d) + _hash(a ^ pa, b ^ pb, c ^ pc, d ^ pd)
                slot = _slot(table, mask, start, strings, a ^ pa, b ^ pb, c ^ pc, d ^ pd)
                if table[slot] == _EMPTY:
                    table[slot], pairs[firsts, 0], pairs[i, 1] = i, i, _EMPTY
                    firsts += 1
                else:
                    pairs[table[slot], 1] = i
            for k in range(firsts):
                i = pairs[k, 0]
                j = pairs[i, 1]
                a, b, c, d = strings[i, 0], strings[i, 1], strings[i, 2], strings[i, 3]
                if j == _EMPTY:
                    j = count
                    count += 1
                    strings[j, 0], strings[j, 1] = a ^ pa, b ^ pb
                    strings[j, 2], strings[j, 3] = c ^ pc, d ^ pd
                    for point in range(points):
                        weights[j, point] = 0.0
                if squares:
                    taped[used] = weights[i, 0] + weights[j, 0]
                    weights[i, 0] = weights[j, 0] = taped[used] / 2
                    tape[used, 0], tape[used, 1], tape[used, 2] = i, j, 4 * step + MIXED
                    used += 1
                    continue
                # iPQ is i to this power times the new string: each Y is iXZ, and ZX is −XZ.
                power = 1 + _popcount(pa & pc) + _popcount(pb & pd) + _popcount(a & c)
                power += _popcount(b & d) + 2 * _popcount(pc & a ^ pd & b)
                power -= _popcount((a ^ pa) & (c ^ pc)) + _popcount((b ^ pb) & (d ^ pd))
                for point in range(points):
                    turn = sin[step, point] * (1 - (power & 2))
                    first, second = weights[i, point], weights[j, point]
                    weights[i, point] = cos[step, point] * first - turn * second
                    weights[j, point] = cos[step, point] * second + turn * first
            if count > peak:
                peak = count
        step += 1
    return step, count, used, work, peak


@_cached
def rewind(tape: Indices, taped: Floats, used: int, survival: Floats, shares: Floats) -> None:
    """Add to each step's share the weight that split there and survived to the end.

    `survival` holds the part of each string's weight that does, and moves to the tape's start.
    """
    for back in range(used):
        row = used - 1 - back
        i, j, step, kind = tape[row, 0], tape[row, 1], tape[row, 2] >> 2, tape[row, 2] & 3
        if kind == MIXED:
            survival[i] = survival[j] = (survival[i] + survival[j]) / 2
        elif kind == DROPPED:
            survival[i] = 0.0
        else:
            survival[i] = survival[j] / 2 if kind == HALVED else survival[j]
        if kind >= HALVED:
            shares[step] += taped[row] * survival[i]
