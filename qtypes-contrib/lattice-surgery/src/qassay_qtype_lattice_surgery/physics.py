"""Hidden: a Pauli-frame simulation that also knows each result and which qubits have leaked.

A frame is the Pauli by which a shot differs from one noiseless run. A random Z after each reset
changes no state, and gives later results their true randomness. So the simulation has the value
of every result, not only whether it is wrong, and readout errors can depend on that value.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import stim
from numpy.typing import NDArray

from qassay_qtype_lattice_surgery import bits
from qassay_qtype_lattice_surgery.bits import Floats, Indices, Words
from qassay_qtype_lattice_surgery.circuits import Circuit, Round
from qassay_qtype_lattice_surgery.device import Processor
from qassay_qtype_lattice_surgery.layout import COUPLERS, SITES
from qassay_qtype_lattice_surgery.spec import Spec
from qassay_qtype_lattice_surgery.stim_text import stim_text

BATCH_SHOTS = 65_536


def sample(
    device: Processor, circuit: Circuit, shots: int, rng: np.random.Generator, *, raw: bool = False
) -> dict[str, NDArray[Any]]:
    """Packed `detectors`, the flips of `observables` and, if `raw`, packed `measurements`."""
    reference = _reference(circuit)
    noise = _Noise(device)
    arrays: dict[str, NDArray[Any]] = {}
    for start in range(0, shots, BATCH_SHOTS):
        size = min(BATCH_SHOTS, shots - start)
        results = _Frames(noise, -(-size // 64), rng).run(circuit, reference)
        changes = results ^ reference
        detectors = _parities(changes, [detector.results for detector in circuit.detectors])
        observables = _parities(changes, circuit.observables).view(np.uint8)
        batch = {
            "detectors": bits.by_shot(detectors),
            "observables": np.unpackbits(observables, axis=1, bitorder="little").view(bool).T,
        }
        if raw:
            batch["measurements"] = bits.by_shot(results)
        for name, array in batch.items():
            if name not in arrays:
                arrays[name] = np.empty((shots, array.shape[1]), array.dtype)
            arrays[name][start : start + size] = array[:size]
    return arrays


@functools.lru_cache(maxsize=32)
def _reference(circuit: Circuit) -> Words:
    """One noiseless run, as a column of words that are all zeros or all ones."""
    results = stim.Circuit(stim_text(circuit, Spec())).reference_sample()
    return np.where(results, ~np.uint64(0), np.uint64(0))[:, None]


def _parities(table: Words, groups: Sequence[Sequence[int]]) -> Words:
    parities = np.zeros((len(groups), table.shape[1]), np.uint64)
    for parity, group in zip(parities, groups, strict=True):
        for row in group:
            parity ^= table[row]
    return parities


class _Noise:
    """The device's noise by qubit. A rate is a mean number of Poisson events."""

    def __init__(self, device: Processor) -> None:
        def column(name: str) -> Floats:
            return np.array([getattr(qubit, name) for qubit in device.qubits], float)

        self.faults = device.faults
        self.reset_rate = bits.flip_rate(column("reset_error"))
        self.excitation_rate = bits.flip_rate(column("excitation_error"))
        self.misread_0, self.misread_1 = column("misread_0"), column("misread_1")
        self.leak_rate = -np.log1p(-column("leakage"))
        self.recovery = 1 / column("leaked_rounds")
        # The twirled Lindblad equation: X and Y each arrive at 1/4T1, and Z at 1/2T2 - 1/4T1.
        self.relaxation_rate = device.spec.cycle_us / (4 * column("t1_us"))
        dephasing_rate = device.spec.cycle_us / (2 * column("t2_us")) - self.relaxation_rate
        self.dephasing_rate = np.maximum(dephasing_rate, 0)
        # A depolarizing event applies any of the 4 or 16 Paulis, the identity among them.
        self.gate_rate = -np.log1p(-column("gate_error") * 4 / 3)
        self.cx_rate = np.zeros((len(SITES), len(SITES)))
        ancillas, data = np.transpose(COUPLERS)
        self.cx_rate[ancillas, data] = -np.log1p(-np.array(device.cx_errors) * 16 / 15)
        self.cx_rate[data, ancillas] = self.cx_rate[ancillas, data]


class _Frames:
    """A batch of shots."""

    def __init__(self, noise: _Noise, words: int, rng: np.random.Generator) -> None:
        self._noise, self._words, self._rng = noise, words, rng
        self._x = np.zeros((len(SITES), words), np.uint64)
        self._z = np.zeros_like(self._x)
        self._leaked = np.zeros_like(self._x)
        self._leak_cells: Indices = np.zeros(0, np.int64)
        self._leak_bits: Words = np.zeros(0, np.uint64)

    def run(self, circuit: Circuit, reference: Words) -> Words:
        """Every result, as it was read."""
        results = np.empty((len(reference), self._words), np.uint64)
        done = 0
        for cycle in circuit.rounds:
            self._evolve(cycle)
            rows = slice(done, done + len(cycle.measured))
            results[rows] = self._measure(_array(cycle.measured), reference[rows])
            done = rows.stop
        return results

    def _evolve(self, cycle: Round) -> None:
        x, z, noise = self._x, self._z, self._noise
        waiting, reset = _array(cycle.waiting), _array(cycle.reset)
        self._flip(waiting, noise.relaxation_rate, x)
        self._flip(waiting, noise.relaxation_rate, x, z)
        self._flip(waiting, noise.dephasing_rate, z)
        x[reset] = 0
        z[reset] = bits.uniform((len(reset), self._words), self._rng)
        self._flip(reset, noise.reset_rate, x)
        self._flip(_array(cycle.excited), noise.excitation_rate, x)
        self._hadamard(_array(cycle.opening_h))

        cells = self._leak(np.concatenate([waiting, reset]))
        leaked = self._leaked.reshape(-1)[cells]
        for pairs in cycle.cx_layers:
            # A leaked qubit holds no state, so each gate with it kicks its partner at random.
            for frame in (x, z):
                frame.reshape(-1)[cells] ^= leaked & bits.uniform(cells.shape, self._rng)
            controls, targets = np.transpose(pairs)
            for control, target in pairs:
                x[target] ^= x[control]
                z[control] ^= z[target]
            self._depolarize(noise.cx_rate[controls, targets], controls, targets)

        for fault in noise.faults:
            if fault.seam == cycle.seam:
                struck = bits.biased(np.array([fault.probability]), self._words, self._rng)
                for frame in {"X": [x], "Y": [x, z], "Z": [z]}[fault.pauli]:
                    frame[_array(fault.qubits)] ^= struck
        self._hadamard(_array(cycle.closing_h))

    def _measure(self, qubits: Indices, reference: Words) -> Words:
        ones = self._x[qubits] ^ reference
        raised = ~ones & bits.biased(self._noise.misread_0[qubits], self._words, self._rng)
        lowered = ones & bits.biased(self._noise.misread_1[qubits], self._words, self._rng)
        results: Words = (ones ^ raised ^ lowered) | self._leaked[qubits]
        return results

    def _leak(self, active: Indices) -> Indices:
        """End some leaks and start others. A reset ends none. Returns the words that hold one."""
        recovery = self._noise.recovery[self._leak_cells // self._words]
        lasting = self._rng.random(len(recovery)) >= recovery
        rows, columns, new_bits = bits.arrivals(
            self._noise.leak_rate[active], self._words, self._rng
        )
        new_cells = active[rows] * self._words + columns
        self._leak_cells = np.concatenate([self._leak_cells[lasting], new_cells])
        self._leak_bits = np.concatenate([self._leak_bits[lasting], new_bits])
        self._leaked.fill(0)
        np.bitwise_or.at(self._leaked.reshape(-1), self._leak_cells, self._leak_bits)
        return np.flatnonzero(self._leaked != 0)

    def _hadamard(self, qubits: Indices) -> None:
        self._x[qubits], self._z[qubits] = self._z[qubits], self._x[qubits]
        self._depolarize(self._noise.gate_rate[qubits], qubits)

    def _flip(self, qubits: Indices, rates: Floats, *frames: Words) -> None:
        rows, columns, struck = bits.arrivals(rates[qubits], self._words, self._rng)
        cells = qubits[rows] * self._words + columns
        for frame in frames:
            np.bitwise_xor.at(frame.reshape(-1), cells, struck)

    def _depolarize(self, rates: Floats, *sides: Indices) -> None:
        rows, columns, struck = bits.arrivals(rates, self._words, self._rng)
        for qubits in sides:
            cells = qubits[rows] * self._words + columns
            for frame in (self._x, self._z):
                coins = bits.uniform(struck.shape, self._rng)
                np.bitwise_xor.at(frame.reshape(-1), cells, struck & coins)


def _array(qubits: Sequence[int]) -> Indices:
    return np.array(qubits, np.int64)
