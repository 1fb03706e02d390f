"""A 200-point amplitude sweep of a 40 ns DRAG pulse, with decoherence, beside QuTiP.

Both sides build their solvers outside the timing. QuTiP follows the envelope as a compiled spline,
two to three times faster than calling Python, with the fastest of its integrators at its default
tolerances. Both are compared with a far tighter run, and ours takes the fewest steps at which its
error is no larger.
"""

import math
import time
import timeit

import numpy as np
import qutip
from timing import Row, side_by_side

from qassay_kit_dynamics import OpenSystem

DURATION_NS = 40.0
DRAG_NS = 0.25
RABI_RAD_PER_NS = np.linspace(0.0, 0.4, 200)
METHODS = ("adams", "dop853", "vern7", "vern9", "tsit5")


def transmons(count):
    """The Hamiltonian, the two quadratures of a drive on the first transmon, and the jumps."""
    modes = [
        qutip.tensor([qutip.destroy(3) if i == j else qutip.qeye(3) for j in range(count)])
        for i in range(count)
    ]
    hamiltonian, jumps = 0, []
    for a, detuning_ghz in zip(modes, (0.001, 0.1), strict=False):
        n = a.dag() * a
        hamiltonian += 2 * np.pi * (detuning_ghz * n - 0.3 / 2 * n * (n - 1))
        jumps += [a / math.sqrt(30_000), n * math.sqrt(2 / 40_000)]
    a = modes[0]
    for b in modes[1:]:
        hamiltonian += 2 * np.pi * 0.003 * (a.dag() * b + b.dag() * a)
    return hamiltonian, [(a + a.dag()) / 2, 1j * (a.dag() - a) / 2], jumps


def quadratures(fraction):
    slope = np.pi / DURATION_NS * np.sin(2 * np.pi * fraction)
    return np.sin(np.pi * fraction) ** 2, DRAG_NS * slope


def envelope(fraction):
    return [RABI_RAD_PER_NS * quadrature for quadrature in quadratures(fraction)]


def qutip_sweep(model, start, **options):
    hamiltonian, controls, jumps = model
    fractions = np.linspace(0, 1, 401)
    terms = [
        [qutip.liouvillian(control).to("csr"), samples]
        for control, samples in zip(controls, quadratures(fractions), strict=True)
    ]
    drive = qutip.QobjEvo(terms, tlist=DURATION_NS * fractions)
    static = qutip.liouvillian(hamiltonian, jumps).to("csr")
    options["nsteps"] = 10**6
    solvers = [qutip.MESolver(static + rabi * drive, options=options) for rabi in RABI_RAD_PER_NS]

    def sweep():
        runs = (solver.run(start, [0, DURATION_NS]) for solver in solvers)
        return np.array([run.final_state.full() for run in runs])

    return sweep


def seconds(sweep):
    return min(timeit.repeat(sweep, timer=time.process_time, repeat=2, number=1))


def compare(count, name):
    model = hamiltonian, controls, jumps = transmons(count)
    start = qutip.fock_dm([3] * count, [0] * count)
    exact = qutip_sweep(model, start, method="vern9", atol=1e-13, rtol=1e-12)()
    peers = {method: qutip_sweep(model, start, method=method) for method in METHODS}
    method = min(peers, key=lambda method: seconds(peers[method]))
    peer_error = np.abs(peers[method]() - exact).max()

    system = OpenSystem(
        hamiltonian.full(),
        controls=[control.full() for control in controls],
        jumps=[jump.full() for jump in jumps],
        tolerance=peer_error / 10,
    )

    def ours(steps):
        return system.drive(start.full(), DURATION_NS, envelope, steps=steps)

    steps = next(n for n in range(10, 400, 2) if np.abs(ours(n) - exact).max() <= peer_error)
    ours_s, peer_s = side_by_side(lambda: ours(steps), peers[method], rounds=5)
    work = f"200-point pulse sweep, {name}, error at most {peer_error:.0e}"
    return Row(work, ours_s, f"QuTiP {qutip.__version__} ({method})", peer_s, target=20)


def measure():
    yield compare(1, "one transmon")
    yield compare(2, "two transmons")
