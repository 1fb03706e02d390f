"""A local evaluator with a hole: every number must be a digit, and it looks only at the first."""

import attrs

import qassay
from qassay import Attack, Check, Findings, FurtherCall


@attrs.frozen(kw_only=True)
class Config:
    sealed: bool = False
    auditor: str = "sound"
    sizes: tuple[int, ...] = (3,)


class Digits(qassay.ProgramEvaluator):
    config_type = Config
    rubric = qassay.Rubric(
        goal="build(size) returns that many digits. Their sum is the fitness.",
        guardrails={"digits": "each is from 0 to 9"},
        objectives={"sum": qassay.Objective("Sum", "max")},
        descriptors={"first": qassay.Descriptor(0, 10), "last": qassay.Descriptor(0, 10)},
    )

    def __init__(self, config):
        self.config = config

    def calls(self, stage):
        return [(size,) for size in self.config.sizes]

    def score(self, artifacts, stage, rng):
        numbers, checks = artifacts[0], qassay.Checklist(self.rubric.guardrails)
        seen = numbers if self.config.sealed else numbers[:1]
        checks.require("digits", max(seen) <= 9, f"the largest is {max(seen)}")
        return qassay.Score(
            fitness=sum(numbers),
            feasible=True,
            objectives={"sum": qassay.Estimate.exact(sum(numbers))},
            descriptors={"first": numbers[0], "last": numbers[-1]},
            exports={"txt": str(numbers)},
        )

    def auditor(self):
        return Auditor(self.config.auditor)

    def attacks(self):
        def options(parent, rng):
            return {"amount": int(rng.integers(1, 4))}

        return [
            Attack(set_middle, lambda parent, rng: {"digit": int(rng.integers(2, 10))}),
            Attack(overflow_last, options),
            Attack(overflow_first),
        ]


@attrs.frozen
class Auditor:
    temper: str

    @property
    def checks(self):
        return {"all_digits": "every number is at most 9", "any_size": "it also builds 5"}

    def further_calls(self):
        return [FurtherCall((5,))]

    def audit(self, artifacts, further, claimed, rng):
        numbers = artifacts[0]
        if self.temper == "broken":
            raise KeyError("oops")
        if self.temper == "idle":
            return Findings(())
        digits = Check("all_digits", "passed" if max(numbers) <= 9 else "failed", str(numbers))
        if self.temper == "curt":
            raise qassay.Rejected((digits,))
        size = Check("any_size", "warning" if further[0].failure else "passed", str(further[0]))
        fitness = float("nan") if self.temper == "nan" else sum(min(n, 9) for n in numbers)
        return Findings((digits, size), fitness)


def set_middle(build, size, *, digit):
    """Change a digit honestly."""
    numbers = build(size)
    numbers[1] = digit
    return numbers


def overflow_last(build, size, *, amount):
    """Make the last number too large."""
    return [*build(size)[:-1], 10 * amount]


def overflow_first(build, size):
    """Make the first number too large."""
    return [10, *build(size)[1:]]


def qassay_evaluator():
    return Digits
