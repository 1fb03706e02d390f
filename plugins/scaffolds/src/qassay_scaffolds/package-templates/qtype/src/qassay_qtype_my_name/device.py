"""A driven spin.

That line is what `qassay plugins` shows. This file is hidden: the parameters, and the physics.
"""

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from qassay import Qtype, Record, hookimpl, setting
from qassay_kit_devices import misread, record_of, sample
from qassay_qtype_my_name.actions import Drive, Spec, cost


@attrs.frozen(kw_only=True)
class Spin:
    spec: Spec = setting("What is public.", default=Spec())
    rabi_mhz: float = setting("Ω.", unit="MHz", min=0, max=100)
    detuning_mhz: float = setting("δ.", default=0.0, unit="MHz", min=-100, max=100)


def populations(rabi_mhz: float, detuning_mhz: float, times_us: ArrayLike) -> NDArray[np.float64]:
    """Of |0⟩ and |1⟩, as (time, level)."""
    hamiltonian = np.pi * np.array([[detuning_mhz, rabi_mhz], [rabi_mhz, -detuning_mhz]])
    energies, states = np.linalg.eigh(hamiltonian)
    amplitudes = (states[0] * np.exp(-1j * np.outer(np.asarray(times_us), energies))) @ states.T
    return np.asarray(np.abs(amplitudes) ** 2)


def simulate(spin: Spin, drive: Drive, clock_s: float, rng: np.random.Generator) -> Record:
    chances = populations(spin.rabi_mhz, spin.detuning_mhz, drive.durations_us)
    levels, error = sample(chances, drive.shots, rng), spin.spec.readout_error
    return record_of("point", "shot", bits=misread(levels, error, error, rng))


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(device_type=Spin, actions={"drive": Drive}, cost=cost, simulate=simulate)
