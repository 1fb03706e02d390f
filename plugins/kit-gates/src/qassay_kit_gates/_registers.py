"""Registers, laid end to end in the order of their declaration."""

import reprlib

from qassay import Invalid
from qassay_kit_gates._tokens import Tokens

WIDEST = 256
_MIXED = "physical qubits such as $0 cannot be mixed with declared ones"


class Registers:
    """All of a program's qubits, or all of its bits."""

    def __init__(self, noun: str) -> None:
        self.size = 0
        self._noun = noun
        self._registers: dict[str, range] = {}

    @property
    def are_physical(self) -> bool:
        return not self._registers

    def declare(self, tokens: Tokens) -> None:
        """Read `qreg q[2]`, `qubit[2] q` or `qubit q`, or the same for bits."""
        tokens.take()
        size = tokens.index()
        name = tokens.name()
        if size is None:
            size = tokens.index()
        if self.size and self.are_physical:
            raise Invalid(_MIXED)
        if name in self._registers:
            raise Invalid(f"the register {reprlib.repr(name)} is declared twice")
        start = self.size
        self._grow(start + (1 if size is None else size))
        self._registers[name] = range(start, self.size)

    def operand(self, tokens: Tokens) -> range:
        """Read `q`, `q[1]`, or the physical qubit `$1`."""
        if self._noun == "qubit" and tokens.accept("$"):
            number = tokens.whole_number()
            if self._registers:
                raise Invalid(_MIXED)
            self._grow(max(self.size, number + 1))
            return range(number, number + 1)
        name, index = tokens.name(), tokens.index()
        if name not in self._registers:
            raise Invalid(f"no register of {self._noun}s is named {reprlib.repr(name)}")
        register = self._registers[name]
        if index is None:
            return register
        if index >= len(register):
            raise Invalid(f"{name:.30}[{index}] is past the end of a register of {len(register)}")
        return register[index : index + 1]

    def broadcast(self, tokens: Tokens) -> list[list[int]]:
        """Read a gate's operands. A whole register repeats the gate for each of its qubits."""
        operands = tokens.listed(lambda: self.operand(tokens))
        if len(operands) > self.size:
            raise Invalid(f"a gate is given {len(operands)} qubits, and there are {self.size}")
        sizes = {len(operand) for operand in operands} - {1}
        if len(sizes) > 1:
            raise Invalid("a gate is given registers of different sizes")
        return [[one[k % len(one)] for one in operands] for k in range(max(sizes, default=1))]

    def _grow(self, size: int) -> None:
        if size > WIDEST:
            raise Invalid(f"{size:,} {self._noun}s are declared; allowed: at most {WIDEST}")
        self.size = size
