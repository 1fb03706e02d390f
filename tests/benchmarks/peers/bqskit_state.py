"""Has BQSKit prepare a state, on two workers that have already prepared a smaller one.

Reads a job as JSON on stdin. Prints the seconds taken and the circuit, or null when time runs out.
"""

import itertools
import json
import signal
import sys
import time

import bqskit
import numpy as np
from bqskit.compiler import Compiler
from bqskit.ir.gates import CNOTGate, RYGate
from bqskit.ir.opt.cost.functions import HilbertSchmidtCostGenerator
from bqskit.ir.opt.minimizers import LBFGSMinimizer
from bqskit.passes import LEAPSynthesisPass, SetRandomSeedPass, SetTargetPass, SimpleLayerGenerator
from bqskit.qis import StateVector


def level_1(compiler, state, seed):
    width = state.num_qudits
    return bqskit.compile(
        state, optimization_level=1, max_synthesis_size=width, seed=seed, compiler=compiler
    )


def tuned_leap(compiler, state, seed):
    """Layers of CX and RY alone, which suffice for a real state."""
    leap = LEAPSynthesisPass(
        layer_generator=SimpleLayerGenerator(CNOTGate(), RYGate()),
        cost=HilbertSchmidtCostGenerator(),
        min_prefix_size=3,
        instantiate_options={
            "multistarts": 1,
            "method": "minimization",
            "minimizer": LBFGSMinimizer(),
        },
    )
    passes = [SetRandomSeedPass(seed), SetTargetPass(state), leap]
    return compiler.compile(bqskit.Circuit(state.num_qudits), passes)


class OutOfTime(BaseException):
    pass


def stop(*_):
    raise OutOfTime


def main(method, amplitudes, most_cx, seed, limit_s):
    prepare = {"level 1": level_1, "tuned LEAP": tuned_leap}[method]
    with Compiler(num_workers=2) as compiler:
        prepare(compiler, StateVector(np.array([1, 0, 0, 0, 0, 0, 0, 1]) / np.sqrt(2)), seed)
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, limit_s)
        start = time.perf_counter()
        try:
            for attempt in itertools.count():
                circuit = prepare(compiler, StateVector(amplitudes), seed + 1000 * attempt)
                if circuit.count(CNOTGate()) <= most_cx:
                    break
        except OutOfTime:
            return None
        seconds = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds, circuit.to("qasm")


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))
