"""A circuit on |0…0⟩, as Pauli rotations followed by one Clifford."""

import copy
import functools
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from qassay_kit_circuits import ELEMENTARY, Angle, Circuit, CircuitError, Gate, lower
from qassay_kit_pauli._bits import Z_PART, axis_of, count_y, string_of
from qassay_kit_pauli._cones import Word
from qassay_kit_pauli._frame import Frame
from qassay_kit_pauli._text import MAX_QUBITS, PauliString

MAX_ROTATIONS = 8192

_PAIR_ROTATIONS = ("rxx", "ryy", "rzz", "rzx")
# The axis and the eighths of a turn.
_TURNS = {
    "x": ("X", 4),
    "y": ("Y", 4),
    "z": ("Z", 4),
    "s": ("Z", 2),
    "sdg": ("Z", 6),
    "sx": ("X", 2),
    "t": ("Z", 1),
    "tdg": ("Z", 7),
}


def require_independent(circuit: Circuit) -> None:
    """Raise `CircuitError` unless each gate is Clifford, or a rotation by its own parameter."""
    _require_unitary(circuit)
    seen: set[int] = set()
    for gate in circuit.gates:
        for part in _parts(gate):
            if part.name in ("h", "cx", "cz"):
                continue
            if problem := _dependence(_turn(part)[1], seen):
                place = ", ".join(map(str, gate.qubits))
                raise CircuitError(f"{gate.name.upper()} on {place} {problem}")


class Ansatz:
    """Any unitary circuit of up to 128 qubits and 8,192 rotations.

    With `strip`, an entangler that meets a known state becomes the one-qubit gate that it amounts
    to. The state is the same either way, though the generators may differ.
    """

    def __init__(self, circuit: Circuit, *, strip: bool = True) -> None:
        _require_unitary(circuit)
        if circuit.n_qubits > MAX_QUBITS:
            raise CircuitError(f"the circuit has {circuit.n_qubits} qubits; allowed: {MAX_QUBITS}")
        self.circuit = circuit
        self._frame = Frame(circuit.n_qubits)
        self._axes: list[int] = []
        self._angles: list[Angle] = []
        self.stripped = False
        """Whether any entangler was so replaced."""
        self.acting_gates = tuple(gate for gate in circuit.gates if self._apply(gate, strip))
        """The entanglers and non-Clifford rotations, less those idle on a known state."""

    def generators(
        self, observable: Mapping[PauliString, float] | None = None
    ) -> tuple[PauliString, ...]:
        """The rotations' axes in canonical order, with all Clifford gates moved past them.

        Rotations that merge count once, and those that only add a phase are left out. Given an
        observable, so are those outside its backward light cone.
        """
        terms = None if observable is None else [axis for axis, _ in self._terms(observable)]
        return tuple(map(string_of, self._word.canonical_axes(terms)))

    @property
    def known_qubits(self) -> tuple[int, ...]:
        """Those that end in the same Pauli eigenstate at all angles."""
        qubits = range(self.circuit.n_qubits)
        return tuple(q for q in qubits if any(self._frame.image(q, p).is_known for p in "XYZ"))

    def undressed(self) -> "Ansatz":
        """The same state at all angles, with stabilizers taken out of the rotations' axes.

        A string of Z that commutes with a rotation and all before it fixes the state there, so an
        axis may be multiplied by it freely. One form is chosen for all such axes. If each has that
        form already, the ansatz itself is returned.
        """
        axes = list(_without_stabilizers(self._axes))
        if axes == self._axes:
            return self
        plain = copy.copy(self)
        plain.__dict__.pop("_word", None)
        plain._axes = axes
        plain._angles = [
            -angle if (count_y(old) - count_y(new)) & 2 else angle
            for old, new, angle in zip(self._axes, axes, self._angles, strict=True)
        ]
        return plain

    @functools.cached_property
    def _word(self) -> Word:
        return Word(self._axes)

    def _terms(self, observable: Mapping[PauliString, float]) -> list[tuple[int, float]]:
        """The observable before the Clifford, with equivalent terms summed.

        Two terms share a Fourier monomial only if they split at the same rotations and end
        diagonal together. Their product is then a string of Z that commutes with every rotation,
        and so fixes the state. Once such terms are summed, no cross terms are left.
        """
        classes: dict[tuple[int, int, int], tuple[int, float]] = {}
        for string in sorted(observable):
            axis_of(string, self.circuit.n_qubits)
            image = self._frame.image_of_string(string)
            key = image.axis >> MAX_QUBITS, image.clashes, count_y(image.axis) & 1
            axis, total = classes.get(key, (image.axis, 0.0))
            sign = image._replace(axis=axis).sign
            classes[key] = axis, total + sign * observable[string]
        return [(axis, total) for axis, total in classes.values() if total]

    def _turned(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each rotation's angle (rows) at each point (columns)."""
        angles = np.empty((len(self._angles), len(points)))
        for row, angle in zip(angles, self._angles, strict=True):
            row[:] = sum((points[:, i] * weight for i, weight in angle.terms), angle.offset)
        return angles

    def _apply(self, gate: Gate, strip: bool) -> bool:
        """Whether the gate acts."""
        # The CX pair inside one rotation must stay a pair, or it would distort all later axes.
        is_rotation = gate.name in _PAIR_ROTATIONS and _quarter_turns(gate.angles[0]) is None
        before = len(self._axes)
        acted = [self._apply_elementary(part, strip and not is_rotation) for part in _parts(gate)]
        return len(self._axes) > before if is_rotation else any(acted)

    def _apply_elementary(self, gate: Gate, strip: bool) -> bool:
        qubit = gate.qubits[-1]
        if gate.name in ("cx", "cz"):
            sides = gate.qubits[0], qubit, gate.name[1].upper()
            if strip and self._frame.bypass(*sides):
                self.stripped = True
                return False
            self._frame.controlled(*sides)
            return True
        if gate.name == "h":
            self._frame.hadamard(qubit)
            return False
        letter, angle = _turn(gate)
        if (turns := _quarter_turns(angle)) is not None:
            self._frame.quarter_turns(qubit, letter, turns)
            return False
        image = self._frame.image(qubit, letter)
        if image.is_known:
            return False
        if len(self._axes) == MAX_ROTATIONS:
            raise CircuitError(f"the circuit has more than {MAX_ROTATIONS} rotations")
        self._frame.rotation(qubit, letter, len(self._axes))
        self._axes.append(image.axis)
        self._angles.append(angle if image.sign > 0 else -angle)
        return True


def _without_stabilizers(axes: Iterable[int]) -> Iterator[int]:
    """Each axis with Z on pivots only, and the same overlap with each bit flip made so far."""
    flips: dict[int, int] = {}
    for axis in axes:
        new = axis >> MAX_QUBITS
        for pivot, flip in flips.items():
            if new & pivot:
                new ^= flip
        if pivot := new & -new:
            flips = {other: flip ^ new if flip & pivot else flip for other, flip in flips.items()}
            flips[pivot] = new
        z = sum(pivot for pivot, flip in flips.items() if (axis & flip).bit_count() & 1)
        yield axis & ~Z_PART | z


def _require_unitary(circuit: Circuit) -> None:
    if not circuit.is_unitary:
        raise CircuitError("the circuit measures or resets a qubit")


def _parts(gate: Gate) -> tuple[Gate, ...]:
    if gate.name in ELEMENTARY:
        return (gate,)
    return lower(Circuit(max(gate.qubits) + 1, (gate,))).gates


def _turn(gate: Gate) -> tuple[str, Angle]:
    if gate.angles:
        return gate.name[1].upper(), gate.angles[0]
    letter, eighths = _TURNS[gate.name]
    return letter, Angle(eighths * np.pi / 4)


def _quarter_turns(angle: Angle) -> int | None:
    eighths = None if angle.terms else angle.eighths
    return None if eighths is None or eighths % 2 else eighths // 2


def _dependence(angle: Angle, seen: set[int]) -> str | None:
    """What keeps a rotation from being Clifford or independent. Its parameter joins `seen`."""
    if not angle.terms:
        return "is fixed and is not Clifford" if _quarter_turns(angle) is None else None
    if len(angle.terms) > 1:
        return "turns by a sum of parameters"
    [(parameter, weight)] = angle.terms
    if parameter in seen:
        return "shares its parameter between rotations"
    seen.add(parameter)
    if abs(weight) < 1 - 1e-9:
        return f"is made of a rotation by {weight:.3g} times a parameter: no full turn"
    return None
