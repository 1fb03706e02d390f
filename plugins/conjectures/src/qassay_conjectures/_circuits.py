"""The circuits of a test family, in the engine's form and as programs."""

import inspect
import math
import re

import attrs

import qassay
from qassay import Streams
from qassay_conjectures import _program
from qassay_conjectures._conjecture import MAX_QUBITS, Family
from qassay_kit_circuits import Angle, Circuit, Gate
from qassay_kit_pauli import Ansatz


@attrs.frozen
class Member:
    """One circuit at every size: n qubits take the first n letters of each row."""

    family: Family
    axes: tuple[str, ...]
    """A row for each layer, with a letter for each qubit."""

    @classmethod
    def drawn(cls, family: Family, seed: int, draw: int) -> "Member":
        """The claim plays no part, so two claims about one family meet the same circuits."""
        rng = Streams.from_seed(seed).rng("conjecture circuit", draw)
        table = rng.choice(family.rotation_axes, (family.layers, MAX_QUBITS))
        return cls(family, tuple("".join(row) for row in table))

    def circuit(self, n_qubits: int) -> Circuit:
        name = self.family.entangler
        joining = [
            Gate("rzz", bond, (Angle(math.pi / 2),)) if name == "rzz_fixed" else Gate(name, bond)
            for bond in self.family.bonds(n_qubits)
        ]
        gates = []
        for layer, row in enumerate(self.axes):
            for qubit in range(n_qubits):
                angle = Angle(terms=((layer * n_qubits + qubit, 1.0),))
                gates.append(Gate(f"r{row[qubit]}", (qubit,), (angle,)))
            gates += joining
        return Circuit(n_qubits, tuple(gates), len(self.axes) * n_qubits)

    def program(self) -> str:
        """Only words from closed lists go into the source, and never anyone's free text."""
        rows = "".join(f'    "{row}",\n' for row in self.axes)
        constants = {
            "AXES": f"(\n{rows})",
            "ENTANGLER": f'"{self.family.entangler}"',
            "PATTERN": f'"{self.family.pattern}"',
        }
        source = inspect.getsource(_program)
        for name, value in constants.items():
            source = re.sub(rf"^{name}: .*$", f"{name} = {value}", source, flags=re.MULTILINE)
        return source


def identity(circuit: Circuit) -> str:
    """Equal for circuits with the same rotations, once the Clifford gates are moved past them.

    So the order of commuting gates, gates that do nothing and rotations that merge cannot make an
    old circuit look new. Nor can the angles, which may be bound or free.
    """
    return qassay.digest([circuit.n_qubits, Ansatz(circuit).undressed().generators()])
