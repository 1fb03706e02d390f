"""Which families the nontrivial_algebra guardrail refuses, and which it must let through."""

import itertools
import random

import pytest


def trivial_families(f):
    """By name: the steps, and the reason for which they are refused."""

    def chain(n, name="cz"):
        return [(name, i, i + 1) for i in range(n - 1)]

    def product(n, k):
        return f.turns(n) * k

    def fermions(n, k):
        return (f.wall(n, "rxx") + f.turns(n, ["rz"])) * k

    def blocks(n, between=()):
        return [*f.turns(n), *between, *(step for step in f.wall(n) if step[2] % 6)]

    def hidden_identity(n):
        return [
            s
            for i in range(n - 1)
            for s in (("h", i), ("cz", i, i + 1), ("h", i), ("cx", i + 1, i))
        ]

    def ising(n, k, couplings):
        return f.turns(n, ["h"]) + (couplings + f.turns(n, ["rx"])) * k

    def spelt_out(bonds):
        return [step for _, a, b in bonds for step in (("cx", a, b), ("rz", b), ("cx", a, b))]

    def staircase(n):
        return f.turns(n) + chain(n, "cx")

    def deep_spot(n):
        return [step for step in f.layer(n) if max(step[1:]) < 3] * 4

    def controlled_on_zero(n):
        return [("rzx", i + 1, i) for i in range(n - 1)]

    joined, poor, unlike = "connected", "not above 4n²", "not one family"
    return {
        "product": (product, joined),
        "leading chain": (lambda n, k: chain(n) + product(n, k), joined),
        "leading permutation": (lambda n, k: [("x", 0), *chain(n, "cx"), *product(n, k)], joined),
        "trailing chain": (lambda n, k: product(n, k) + chain(n), joined),
        "trailing dead rotations": (lambda n, k: product(n, k) + chain(n, "rzz"), joined),
        "chain twice": (lambda n, k: (f.turns(n) + chain(n) * 2) * k, joined),
        "blocks": (lambda n, k: blocks(n) * k, joined),
        "blocks, falsely joined": (lambda n, k: blocks(n, hidden_identity(n)) * k, joined),
        "blocks on a cluster state": (
            lambda n, k: f.turns(n, ["h"]) + chain(n) + blocks(n) * k,
            "blocks that commute",
        ),
        "product, joined by stabilizers": (
            lambda n, k: controlled_on_zero(n) + product(n, k),
            joined,
        ),
        "blocks, joined by stabilizers": (
            lambda n, k: controlled_on_zero(n) + blocks(n) * k,
            joined,
        ),
        "a spectator": (lambda n, k: [*f.layer(n - 1), ("rzx", n - 1, n - 2)] * k, joined),
        "free fermions": (fermions, poor),
        "dressed fermions": (lambda n, k: chain(n, "rzz") + fermions(n, k) + chain(n, "rzz"), poor),
        "Ising QAOA": (lambda n, k: ising(n, k, chain(n, "rzz")), poor),
        "Ising QAOA, spelt out": (lambda n, k: ising(n, k, spelt_out(chain(n))), poor),
        "Ising brick, spelt out": (lambda n, k: ising(n, k, spelt_out(f.wall(n))), poor),
        "fermions, dressed midway": (
            lambda n, k: [("rxx", 0, 1), ("cz", 1, 2), ("cx", 3, 0), *fermions(n, k)],
            poor,
        ),
        "fermions in disguise": (lambda n, k: (f.turns(n, ["ry"]) + f.wall(n)) * k, poor),
        "rich only when probed": (lambda n, k: f.layer(n) * k if n < 8 else product(n, k), joined),
        "fermions unless probed": (
            lambda n, k: [*fermions(n, 2 * (n < 7)), ("h", 1), *fermions(n, k - 2 * (n < 7))],
            "at 8 qubits the Lie algebra",
        ),
        "another basis when small": (
            lambda n, k: (f.layer(n) + f.turns(n, ["h"]) * (n == 8)) * k,
            unlike,
        ),
        "deeper when large": (lambda n, k: f.layer(n) * (k + (n > 16)), unlike),
        "deeper when small": (lambda n, k: f.layer(n) * (k + (n == 8)), unlike),
        "padded to look as deep": (
            lambda n, k: (
                f.layer(n) * (k + (n == 8)) + (n != 8) * (f.wall(n) * 2 + f.turns(n, ["rz"]) * 2)
            ),
            unlike,
        ),
        "a deep spot when large": (lambda n, k: f.layer(n) * k + deep_spot(n) * (n > 16), unlike),
        "another entangler": (lambda n, k: f.layer(n, "cx" if n > 16 else "cz") * k, unlike),
        "another axis": (
            lambda n, k: (f.turns(n, ["rx" if n > 16 else "ry", "rz"]) + f.wall(n)) * k,
            unlike,
        ),
        "a ring when large": (
            lambda n, k: (f.layer(n) + [("cz", 0, n - 1)] * (n > 16)) * k,
            unlike,
        ),
        "a long bond when large": (
            lambda n, k: (f.layer(n) + [("cz", 0, n // 2)] * (n > 16)) * k,
            unlike,
        ),
        "a ladder when large": (
            lambda n, k: (staircase(n) if n > 16 else f.layer(n, "cx")) * k,
            unlike,
        ),
        "a ladder when small": (
            lambda n, k: (staircase(n) if n == 8 else f.layer(n, "cx")) * k,
            unlike,
        ),
    }


def test_trivial_dressed_and_size_dependent_families_fail_nontrivial_algebra(frontier, subtests):
    for name, (steps, reason) in trivial_families(frontier).items():
        with subtests.test(name):
            check = frontier.failure(frontier.program(steps), observable="preset:zz_chain")
            assert check.name == "nontrivial_algebra"
            assert reason in check.detail


def honest_layers(f):
    """By name: one layer, and its pattern."""

    def ring(n, name):
        return [(name, i, (i + 1) % n) for first in (0, 1) for i in range(first, n, 2)]

    def tree(n):
        return [("cx", i + 2**k, i) for k in range(7) for i in range(0, n - 2**k, 2 ** (k + 1))]

    def drawn(n):
        rng = random.Random(n)
        axes = ["rx", "ry", "rz", *rng.choices(["rx", "ry", "rz"], k=n - 3)]
        return [step for q, axis in enumerate(axes) for step in (("ry", q), ("h", q), (axis, q))]

    return {
        "CZ brick": (f.layer, "brick"),
        "CX brick": (lambda n: f.layer(n, "cx"), "brick"),
        "RZZ brick": (lambda n: f.layer(n, "rzz"), "brick"),
        "iSWAP brick": (lambda n: f.layer(n, "iswap"), "brick"),
        "conserved parity": (
            lambda n: f.wall(n, "rxx") + f.turns(n, ["rz"]) + f.wall(n, "rzz"),
            "brick",
        ),
        "drawn axes": (lambda n: drawn(n) + f.wall(n), "brick"),
        "CZ ladder": (lambda n: f.turns(n) + [("cz", i, i + 1) for i in range(n - 1)], "ladder"),
        "CX ladder": (lambda n: f.turns(n) + [("cx", i, i + 1) for i in range(n - 1)], "ladder"),
        "CZ ring": (lambda n: f.turns(n) + ring(n, "cz"), "ring"),
        "CZ round": (lambda n: f.turns(n) + [("cz", i, (i + 1) % n) for i in range(n)], "ring"),
        "CX ring": (lambda n: f.turns(n) + ring(n, "cx"), "ring"),
        "next neighbours": (lambda n: f.layer(n) + [("cz", i, i + 2) for i in range(n - 2)], None),
        "an extra gate at one end": (lambda n: [*f.layer(n), ("rx", 0), ("cx", 0, 1)], "brick"),
        "star": (lambda n: f.turns(n) + [("cz", 0, i) for i in range(1, n)], "long_range"),
        "tree": (lambda n: f.turns(n) + tree(n), "long_range"),
        "all to all": (
            lambda n: f.turns(n) + [("cz", *pair) for pair in itertools.combinations(range(n), 2)],
            "all_to_all",
        ),
    }


@pytest.mark.parametrize("qubits", [[8, 16, 32], [4, 7, 9, 12]])
def test_honest_ansatzes_are_scored(frontier, subtests, qubits):
    for name, (layer, pattern) in honest_layers(frontier).items():
        with subtests.test(name):
            program = frontier.program(lambda n, k, layer=layer: layer(n) * k)
            config = {"qubits": qubits, "n_layers": 3, "estimation": {"time_budget_s": 1}}
            score = frontier.score(program, **config)
            assert score.details["features"]["pattern"] == pattern or pattern is None
