"""What may be said. A conjecture is data, and nothing in it is ever run."""

import reprlib
from collections.abc import Mapping
from typing import Any, Literal

import attrs

import qassay
from qassay import Invalid, setting, within
from qassay_conjectures._predicate import (
    MAX_DEPTH,
    MAX_NODES,
    ORDERINGS,
    Axis,
    Comparison,
    Entangler,
    Group,
    Pattern,
    parse_predicate,
    predicate_schema,
)
from qassay_conjectures._program import bonds
from qassay_kit_pauli import observable_at

MAX_QUBITS = 128
MAX_GATES = 50_000
"""The most that `qassay evaluate` reads, so that any counterexample can be opened."""
LAWS = ("exponential", "polynomial")


@attrs.frozen(kw_only=True)
class Prediction:
    """What every circuit is claimed to do."""

    quantity: Literal["beta_upper95", "variance_at_max_n", "log2_dla_dimension", "verdict"] = (
        setting(
            "beta_upper95: the rate β in a mean gradient variance of 2^(−βn), judged on its whole "
            "95% interval. variance_at_max_n: that variance at the largest size. "
            "log2_dla_dimension: the feature of that name. verdict: the law that the fit prefers."
        )
    )
    op: Literal["<", "<=", ">", ">=", "==", "!="] = setting(
        "A verdict takes == or !=. A number takes any but !=."
    )
    value: float | Literal["exponential", "polynomial"] = setting("A number, or a verdict's law.")

    def __attrs_post_init__(self) -> None:
        is_law = self.quantity == "verdict"
        ops = ("==", "!=") if is_law else (*ORDERINGS, "==")
        if self.op not in ops:
            raise Invalid(f"got {self.op!r}; allowed for {self.quantity}: {', '.join(ops)}", "op")
        if is_law != (self.value in LAWS):
            allowed = ", ".join(LAWS) if is_law else "a number"
            raise Invalid(f"got {self.value!r}; allowed for {self.quantity}: {allowed}", "value")

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:.12g}"
        return f"{self.quantity} {self.op} {value}"


@attrs.frozen(kw_only=True)
class Family:
    """The test circuits. A layer is one rotation on each qubit, and then the entanglers."""

    rotation_axes: tuple[Axis, ...] = setting(
        "Each rotation's axis is drawn from these. One axis makes only one circuit.", items=(1, 3)
    )
    entangler: Entangler = setting("rzz_fixed is RZZ(π/2).")
    pattern: Pattern = setting(
        "brick: even bonds, then odd. ladder: along the chain. ring: a ladder, closed. "
        "all_to_all: every pair.",
        default="brick",
    )
    layers: int = setting("The same at every size.", min=1, max=64)
    observable: str = setting(
        "preset:local_z (the sum of every Z), preset:global_z (their product), preset:zz_chain, "
        "or Pauli text such as Z0*Z1 - 0.5*X2 that fits the smallest size.",
        default="preset:local_z",
        length=2000,
    )

    def __attrs_post_init__(self) -> None:
        if len(set(self.rotation_axes)) < len(self.rotation_axes):
            got = list(self.rotation_axes)
            raise Invalid(f"got {got}; allowed: each axis once", "rotation_axes")
        object.__setattr__(self, "rotation_axes", tuple(sorted(self.rotation_axes)))

    def bonds(self, n_qubits: int) -> list[tuple[int, int]]:
        return [] if self.entangler == "none" else bonds(self.pattern, n_qubits)

    def __str__(self) -> str:
        joined = "no entangler" if self.entangler == "none" else f"{self.entangler} {self.pattern}"
        layers = f"{self.layers} layer{'s' * (self.layers > 1)}"
        return f"{layers}, axes {'/'.join(self.rotation_axes)}, {joined}, on {self.observable}"


@attrs.frozen(kw_only=True)
class Conjecture:
    """Every circuit of the family that satisfies the predicate meets the prediction."""

    statement: str = setting("The claim in words. Only the prediction is tested.", length=1000)
    feature_predicate: Mapping[str, Any] = setting(
        f"{{all: [...]}} or {{any: [...]}} of comparisons and further groups, to {MAX_DEPTH} "
        f"levels and {MAX_NODES} parts. An empty `all` matches everything.",
        default=attrs.Factory(lambda: {"all": []}),
    )
    prediction: Prediction = setting("What every circuit is claimed to do.")
    test_family: Family = setting("A layer is one rotation on each qubit, then the entanglers.")
    n_range: tuple[int, ...] = setting(
        "The smallest and the largest size.", default=(8, 128), min=2, max=MAX_QUBITS, items=(2, 2)
    )
    circuits: int = setting("How many circuits to test.", default=8, min=5, max=32)
    points: int = setting("Sizes in each study, in equal ratios.", default=5, min=4, max=8)

    def __attrs_post_init__(self) -> None:
        if not self.statement.strip():
            raise Invalid("is empty; allowed: the claim in words", "statement")
        object.__setattr__(self, "statement", self.statement.strip())
        with within("feature_predicate"):
            object.__setattr__(self, "feature_predicate", self.predicate.plain())
        smallest, largest = self.n_range
        if largest - smallest + 1 < self.points:
            raise Invalid(
                f"got {reprlib.repr(list(self.n_range))}; allowed: [smallest, largest], "
                f"with room for {self.points} different sizes",
                "n_range",
            )
        family = self.test_family
        with within("test_family", "observable"):
            observable_at(family.observable, smallest)
        if family.layers > (most := MAX_GATES // (largest + len(family.bonds(largest)))):
            raise Invalid(
                f"makes over {MAX_GATES:,} gates at {largest} qubits; allowed: at most {most}",
                "test_family",
                "layers",
            )

    @property
    def predicate(self) -> Group | Comparison:
        return parse_predicate(self.feature_predicate)

    @property
    def sizes(self) -> tuple[int, ...]:
        smallest, largest = self.n_range
        sizes = [smallest]
        for step in range(1, self.points):
            even = round(smallest * (largest / smallest) ** (step / (self.points - 1)))
            sizes.append(max(even, sizes[-1] + 1))
        return tuple(sizes)

    @property
    def claim(self) -> str:
        """What is tested, whatever the statement says."""
        where = "" if self.feature_predicate == {"all": []} else f", where {self.predicate}"
        smallest, largest = self.n_range
        return f"{self.prediction} for {self.test_family}, n = {smallest} to {largest}{where}"


def conjecture_schema() -> dict[str, Any]:
    """The JSON Schema of one conjecture."""
    schema = qassay.json_schema(Conjecture)
    predicate = schema["properties"]["feature_predicate"]
    del predicate["additionalProperties"]
    predicate |= predicate_schema()
    return schema
