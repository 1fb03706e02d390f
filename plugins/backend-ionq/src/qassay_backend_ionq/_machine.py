"""A machine or the simulator in IonQ's cloud. Each circuit is a job, named by its tag."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit_ionq import ErrorMitigation
from qiskit_ionq.helpers import native_2q_gate, qiskit_circ_to_ionq_circ

from qassay import InputError, JobFailed
from qassay_backend_ionq._api import Api
from qassay_backend_ionq._native import to_native
from qassay_kit_vendors import Limits, bits_of_outcomes, measured_qubits, shots_from_counts

SIMULATOR = "simulator"
MAX_SHOTS = 10_000
"""What qiskit-ionq states for a QPU."""
COUNT_TOLERANCE = 0.05
"""Of a shot. Frequencies arrive as rounded decimals."""


@attrs.frozen
class Program:
    input: Mapping[str, Any]
    read: Sequence[int | None]
    """The qubit of each bit. IonQ measures every qubit, and qubit k is worth 2**k in an outcome."""


class IonqMachine:
    def __init__(self, api: Api, device: str, noise_model: str) -> None:
        api.get("jobs", limit=1)  # the list of machines is public, and would not try the key
        about = _description(api, device)
        self._api = api
        self._device = device
        self._noise_model = noise_model
        self._is_ideal = device == SIMULATOR and noise_model == "ideal"
        if device == SIMULATOR:
            self._entangler = native_2q_gate(noise_model) or "ms"
        else:
            stated = {"ms", "zz"}.intersection(about.get("supported_native_gates") or ())
            self._entangler = native_2q_gate(device) or max(stated, default="zz")
        self.limits = Limits(qubits=about["qubits"], max_shots=MAX_SHOTS)

    @property
    def source(self) -> str:
        if self._is_ideal:
            return "IonQ's ideal simulator, not hardware: shots drawn here from its probabilities"
        where = f"machine {self._device}"
        if self._device == SIMULATOR:
            where = f"simulator with the noise of {self._noise_model}, not hardware"
        return f"IonQ's {where}: shots without debiasing, shuffled if IonQ gave only frequencies"

    def compile(self, circuit: QuantumCircuit) -> Program:
        read = measured_qubits(circuit)
        gates, *_ = qiskit_circ_to_ionq_circ(to_native(circuit, self._entangler), "native")
        return Program({"gateset": "native", "qubits": circuit.num_qubits, "circuit": gates}, read)

    def find(self, tag: str) -> str | None:
        return self._api.job_named(tag)

    def send(self, tag: str, programs: Sequence[Program], shots: int) -> str:
        job = {
            "type": "ionq.circuit.v1",
            "name": tag,
            "backend": self._device,
            "shots": shots,
            "input": programs[0].input,
        }
        if self._device == SIMULATOR:
            job["noise"] = {"model": self._noise_model}
        else:
            # From 500 shots on, IonQ's default is to average over altered copies of the circuit.
            job["settings"] = {"error_mitigation": ErrorMitigation.NO_DEBIASING.value}
        return str(self._api.once("post", "jobs", json_body=job)["id"])

    def fetch(
        self, job_id: str, programs: Sequence[Program], shots: int
    ) -> list[NDArray[np.bool_]] | None:
        job = self._api.once("retrieve_job", job_id)
        match job["status"]:
            case "completed":
                return [self._bits(job, programs[0].read, shots)]
            case "failed":
                said = ": ".join(map(str, (job.get("failure") or {}).values()))
                raise JobFailed(f"IonQ's job {job_id} failed. {said}")
            case "canceled":
                raise JobFailed(f"IonQ's job {job_id} was cancelled.")
        return None

    def cancel(self, job_id: str) -> None:
        self._api.once("cancel_job", job_id)

    def _bits(
        self, job: Mapping[str, Any], read: Sequence[int | None], shots: int
    ) -> NDArray[np.bool_]:
        mitigation = (job.get("settings") or {}).get("error_mitigation") or {}
        if mitigation.get("debiasing") or mitigation.get("symmetry_verification"):
            raise JobFailed(
                f"IonQ mitigated the job {job['id']}, so its results are not raw shots."
            )
        if not self._is_ideal and (listed := self._api.result(job, "shots")):
            return bits_of_outcomes(_outcomes(listed), read)
        if not (shares := self._api.result(job, "probabilities")):
            raise LookupError("IonQ lists neither shots nor probabilities for it.")
        chances = np.array(list(shares.values()), float)
        if not (np.all((chances >= 0) & (chances < 1.01)) and chances.any()):
            raise JobFailed(f"IonQ's results for {job['id']} are not probabilities.")
        if self._is_ideal:
            rng = np.random.default_rng([1, zlib.crc32(job["id"].encode())])
            counts = rng.multinomial(shots, chances / chances.sum())
        else:
            counts = np.rint(chances * shots).astype(int)
            whole = np.allclose(counts, chances * shots, rtol=0, atol=COUNT_TOLERANCE)
            if not whole or counts.sum() != shots:
                raise JobFailed(f"IonQ's results for {job['id']} are not counts of {shots} shots.")
        by_outcome = dict(zip(_outcomes(shares), counts, strict=True))
        return shots_from_counts(by_outcome, read, job["id"])


def _outcomes(written: Iterable[object]) -> list[int]:
    texts = [str(outcome) for outcome in written]
    if not all(text.isdecimal() for text in texts):
        raise LookupError("IonQ lists an outcome that is not a whole number.")
    return [int(text) for text in texts]


def _description(api: Api, device: str) -> Mapping[str, Any]:
    working = {one["backend"]: one for one in api.get("backends") if one["status"] != "retired"}
    if device not in working:
        choices = ", ".join(f"ionq:{name}" for name in sorted(working))
        raise InputError(f"IonQ has no machine {device} in service.", f"It has {choices}.")
    description: Mapping[str, Any] = working[device]
    return description
