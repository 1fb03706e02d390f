"""Runs in the sandbox for an audit: what the framework itself says a program's circuit does.

`export` reads a circuit gate by gate, in the program's own process, where it can be lied to. This
takes another road to the same object, and uses none of that code.
"""

import re
import sys
import zlib
from collections.abc import Callable, Sequence
from typing import Any

__all__ = ["probe_value", "testify"]

_MOST_QUBITS = 12


class _NotUnitary(Exception):
    pass


def probe_value(name: str) -> float:
    """An arbitrary value for a parameter, which both sides can tell from its name."""
    return 0.5 + zlib.crc32(name.encode(errors="replace")) / 2**32


def testify(call: Callable[[], Any]) -> dict[str, Any]:
    """The state at the probe values, or why there is none."""
    value = call()
    cirq = sys.modules.get("cirq")
    try:
        is_cirq = cirq is not None and isinstance(value, cirq.AbstractCircuit)
        names, state = _by_cirq(value) if is_cirq else _by_qiskit(value)
    except _NotUnitary:
        return {"unitary": False}
    except Exception as error:  # noqa: BLE001 - a gate's definition is the candidate's own code
        return {"unknown": f"{type(error).__name__}: {error}"[:200]}
    return {"names": names, "real": state.real.tolist(), "imaginary": state.imag.tolist()}


def _by_qiskit(value: Any) -> tuple[list[str], Any]:
    from qiskit import QuantumCircuit
    from qiskit.quantum_info import Operator, Statevector

    circuit = _from_text(value) if isinstance(value, str) else value
    _check_width(circuit.num_qubits)
    flat = QuantumCircuit(circuit.num_qubits)
    _flatten(circuit, range(circuit.num_qubits), flat)
    names = [parameter.name for parameter in flat.parameters]
    state = Statevector.from_int(0, 2**flat.num_qubits)
    for step in flat.assign_parameters([probe_value(name) for name in names]).data:
        wires = [flat.find_bit(qubit).index for qubit in step.qubits]
        state = state.evolve(Operator(step.operation), wires)
    return names, state.data


def _from_text(text: str) -> Any:
    from qiskit import qasm2

    code = re.sub("//.*", "", text.lstrip("\ufeff"))
    own = re.findall(r"\b(?:gate|opaque|qreg|creg)\s+(\w+)", code)
    known = [g for g in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if g.builtin and g.name not in own]
    return qasm2.loads(code, include_path=(), custom_instructions=known)


def _flatten(circuit: Any, wires: Sequence[int], flat: Any) -> None:
    """By definitions, as a device would run it: an evolution's matrix is only an ideal."""
    from qiskit.circuit import Barrier, Delay, Measure, Reset
    from qiskit.converters import circuit_to_dag

    len(circuit.data)  # a library circuit builds itself when first read
    # The graph comes from Qiskit's own storage, whatever a subclass says that it holds.
    graph = circuit_to_dag(circuit, copy_operations=False)
    for node in graph.topological_op_nodes():
        qubits = [wires[graph.find_bit(qubit).index] for qubit in node.qargs]
        if isinstance(node.op, Measure | Reset):
            raise _NotUnitary
        if not node.is_standard_gate() and getattr(node.op, "definition", None) is not None:
            _flatten(node.op.definition, qubits, flat)
        elif qubits and not isinstance(node.op, Barrier | Delay):
            flat.append(node.op, qubits)


def _by_cirq(value: Any) -> tuple[list[str], Any]:
    import cirq
    import numpy as np

    circuit = cirq.Circuit(list(value.moments))
    names = sorted(cirq.parameter_names(circuit))
    bound = cirq.resolve_parameters(circuit, {name: probe_value(name) for name in names})
    if not cirq.has_unitary(bound) or cirq.is_measurement(bound):
        raise _NotUnitary
    width = max((qubit.x + 1 for qubit in bound.all_qubits()), default=0)  # type: ignore[attr-defined]
    _check_width(width)
    # Cirq puts its first qubit in the most significant bit.
    order = cirq.LineQubit.range(width)[::-1]
    return names, bound.final_state_vector(qubit_order=order, dtype=np.complex128)


def _check_width(n_qubits: int) -> None:
    if n_qubits > _MOST_QUBITS:
        raise ValueError(f"it has {n_qubits} qubits")
