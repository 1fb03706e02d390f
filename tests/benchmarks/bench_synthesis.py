"""Time to an exact circuit with the fewest CX known, beside BQSKit: the median over five seeds.

Each side has two workers. BQSKit's have started and solved a small problem before the clock
starts; ours have scored the seed program, a product state. Ours searches until it has that many
CX. BQSKit cannot be told the number, so whenever it ends with more it is started again on a new
seed. A side that has not got there in 180 s counts as 180 s. Qiskit checks every circuit.
"""

import math
import statistics
import tempfile
import time

import numpy as np
from peer import ask
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from timing import Row

import qassay
from qassay_discovery import Evaluated, discover

MISS_S = 180
SEEDS = range(1, 6)
STATES = (
    ("W5", 5, 1, 7, ("tuned LEAP", "level 1")),
    ("Dicke (4,2)", 4, 2, 5, ("level 1", "tuned LEAP")),
)
"""A name, qubits, excitations, the CX to reach, and BQSKit's methods with the likelier first."""


def dicke(n_qubits, k):
    return (np.bitwise_count(np.arange(2**n_qubits)) == k) / math.sqrt(math.comb(n_qubits, k))


def reaches(qasm, state, most_cx, infidelity):
    """These states are symmetric, so the order of the qubits does not matter."""
    circuit = QuantumCircuit.from_qasm_str(qasm)
    assert 1 - abs(np.vdot(state, Statevector(circuit).data)) ** 2 <= infidelity
    entanglers = [gate.name for gate in circuit.data if len(gate.qubits) > 1]
    assert set(entanglers) == {"cx"}
    return len(entanglers) <= most_cx


class Arrivals:
    def __init__(self):
        self.at = {}

    @qassay.hookimpl
    def qassay_event(self, event):
        if isinstance(event, Evaluated):
            self.at[event.candidate.id] = time.perf_counter()


def ours(n_qubits, k, most_cx, seed):
    arrivals = Arrivals()
    settings = [
        f"evaluator.config.target={{kind: dicke, n_qubits: {n_qubits}, k: {k}}}",
        f"search.target_fitness={10 - 0.005 * (most_cx + 0.5)}",
        f"budget.max_wall_minutes={MISS_S / 60}",
        "budget.max_concurrent_evaluations=2",
        f"seed={seed}",
    ]
    with tempfile.TemporaryDirectory() as out:
        run = discover("state-search", settings=settings, out=out, observers=[arrivals]).run
    if not reaches(run.champion.evaluation.exports["qasm"], dicke(n_qubits, k), most_cx, 1e-9):
        return MISS_S
    return max(arrivals.at.values()) - arrivals.at["c-0000"]


def bqskit(method, state, most_cx, seed, limit_s):
    job = {"amplitudes": state.tolist(), "most_cx": most_cx, "seed": seed, "limit_s": limit_s}
    if (found := ask("bqskit", "bqskit_state.py", method=method, **job)) is None:
        return MISS_S
    seconds, qasm = found
    assert reaches(qasm, state, most_cx, 1e-7)  # its own threshold is 1e-8
    return seconds


def measure():
    ours(3, 1, 3, seed=0)  # compiles the kernels, if they are not cached
    for name, n_qubits, k, most_cx, methods in STATES:
        ours_s = statistics.median(ours(n_qubits, k, most_cx, seed) for seed in SEEDS)
        state, medians, hits = dicke(n_qubits, k), {}, {}
        for method in methods:
            limit_s = min(medians.values(), default=MISS_S)  # past it, it cannot be the better
            times = [bqskit(method, state, most_cx, seed, limit_s) for seed in SEEDS]
            medians[method] = statistics.median(times)
            hits[method] = sum(seconds < MISS_S for seconds in times)
        better = min(medians, key=lambda method: (medians[method], -hits[method]))
        peer = f"BQSKit's {better}, which gets there on {hits[better]} of {len(SEEDS)} seeds"
        yield Row(f"an exact {name} state at {most_cx} CX", ours_s, peer, medians[better], target=3)
