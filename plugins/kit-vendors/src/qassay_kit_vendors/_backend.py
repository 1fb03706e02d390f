"""One backend for every vendor. A job of ours is one or more of theirs."""

import functools
import time
import uuid
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Backend, Invalid, JobFailed, QassayError, Record, digest, within
from qassay_kit_gates import Circuits, bits_record, to_qiskit
from qassay_kit_vendors._line import Line
from qassay_kit_vendors._outbox import LONGEST_WAIT_S, TAG_PREFIX, Outbox
from qassay_kit_vendors._trouble import Backoff, Trouble
from qassay_kit_vendors._vendor import Machine

SEPARATOR = ","
MAX_PUZZLES = 8
"""Answers in a row that are neither a result nor an outage, before a poll counts as a fault."""


@attrs.frozen
class _Compiled:
    program: Any
    n_bits: int


@attrs.define
class _Wait:
    """How far the collection of one job has come."""

    backoff: Backoff
    parts: list[Sequence[NDArray[np.bool_]]] = attrs.Factory(list)
    not_before: float = 0.0
    puzzles: int = 0


class VendorBackend(Backend):
    def __init__(self, name: str, trial: str, machine: Machine, line: Line) -> None:
        self._name = name
        # With no name for the trial, a tag must still match no other trial's jobs.
        self._trial = digest(trial or uuid.uuid4().hex)[-20:]
        self._machine = machine
        self._line = line
        self._compiled = functools.lru_cache(maxsize=1000)(self._compile)
        self._outbox = Outbox(name, machine, line)
        self._waits: dict[str, _Wait] = {}

    @property
    def live(self) -> bool:
        return True

    @property
    def source(self) -> str:
        return self._machine.source

    @property
    def max_shots(self) -> int:
        return self._line.options.max_shots

    def check(self, action: Circuits) -> None:
        limits = self._machine.limits
        if not limits.min_shots <= action.shots <= limits.max_shots:
            allowed = f"{limits.min_shots:,} to {limits.max_shots:,}"
            raise Invalid(f"got {action.shots:,}; {self._name} allows {allowed}", "shots")
        if action.shots < (fewest := self._line.options.min_shots):
            raise Invalid(f"got {action.shots:,}; the trial's min_shots is {fewest:,}", "shots")
        at_once = action.shots * min(len(action.circuits), limits.circuits)
        if limits.total_shots and at_once > limits.total_shots:
            allowed = f"{self._name} allows {limits.total_shots:,} in one job"
            raise Invalid(f"got {at_once:,} over all circuits; {allowed}", "shots")
        if (total := action.shots * len(action.circuits)) > self.max_shots:
            cap = f"the trial's max_shots of {self.max_shots:,}"
            raise Invalid(f"{total:,} in all is more than {cap}", "shots")
        for index, text in enumerate(action.circuits):
            with within("circuits", index):
                self._compiled(text)

    def submit(self, action: Circuits, clock_s: float, key: str) -> str:
        self.check(action)
        parts = self._parts(action)
        tags = [f"{TAG_PREFIX}{self._trial}-{key}-{index}" for index in range(len(parts))]
        until = time.monotonic() + LONGEST_WAIT_S
        job_ids = self._hand_over(tags, parts, action.shots, until)
        return SEPARATOR.join([*job_ids, *tags[len(job_ids) :]])  # `result` hands over the rest

    def result(self, handle: str, action: Circuits) -> Record | None:
        wait = self._waits.setdefault(handle, _Wait(Backoff(self._line.options.backoff_s)))
        if time.monotonic() < wait.not_before:
            return None
        parts = self._parts(action)
        job_ids = self._hand_over(handle.split(SEPARATOR), parts, action.shots, time.monotonic())
        if len(job_ids) < len(parts):
            return None
        for job_id, part in list(zip(job_ids, parts, strict=True))[len(wait.parts) :]:
            try:
                bits = self._poll(job_id, part, action.shots, wait)
            except JobFailed:
                self.cancel(handle)  # the other parts would be paid for and never used
                raise
            except QassayError as fault:
                kept = f"Nothing was cancelled. The vendor's console has the job {handle}."
                raise type(fault)(fault.cause, f"{fault.remedy} {kept}".strip()) from None
            if bits is None:
                return None
            wait.parts.append(bits)
        del self._waits[handle]
        return bits_record([bits for fetched in wait.parts for bits in fetched])

    def cancel(self, handle: str) -> None:
        wait = self._waits.pop(handle, None)
        self._outbox.withdraw(handle.split(SEPARATOR)[len(wait.parts) if wait else 0 :])

    def _compile(self, text: str) -> _Compiled:
        circuit = to_qiskit(text)
        if "measure" not in circuit.count_ops():
            raise Invalid("it measures nothing, so its shots would be paid for and hold no data")
        if circuit.num_qubits > (qubits := self._machine.limits.qubits):
            raise Invalid(f"it has {circuit.num_qubits} qubits, and {self._name} has {qubits}")
        return _Compiled(self._machine.compile(circuit), circuit.num_clbits)

    def _parts(self, action: Circuits) -> list[list[_Compiled]]:
        compiled = [self._compiled(text) for text in action.circuits]
        size = self._machine.limits.circuits
        return [compiled[start : start + size] for start in range(0, len(compiled), size)]

    def _hand_over(
        self, jobs: list[str], parts: list[list[_Compiled]], shots: int, until: float
    ) -> list[str]:
        """The vendor's ids, as far as the first part that it cannot take yet."""
        job_ids: list[str] = []
        for job, part in zip(jobs, parts, strict=True):
            try:
                job_id = self._outbox.hand_over(job, [one.program for one in part], shots, until)
            except JobFailed:
                self._outbox.withdraw(job_ids)
                raise
            if job_id is None:
                break
            job_ids.append(job_id)
        return job_ids

    def _poll(
        self, job_id: str, part: list[_Compiled], shots: int, wait: _Wait
    ) -> Sequence[NDArray[np.bool_]] | None:
        try:
            bits = self._machine.fetch(job_id, [one.program for one in part], shots)
        except Exception as error:  # noqa: BLE001
            wait.puzzles += self._line.trouble(error) is not Trouble.PASSING
            if wait.puzzles >= MAX_PUZZLES:
                told = self._line.told(error)
                raise QassayError(f"A job could not be read from {self._name}. {told}") from None
            wait.not_before = time.monotonic() + wait.backoff.pause_s(error)
            return None
        wait.backoff, wait.puzzles = Backoff(self._line.options.backoff_s), 0
        wanted = [(shots, one.n_bits) for one in part]
        if bits is not None and (shapes := [one.shape for one in bits]) != wanted:
            raise JobFailed(
                f"{self._name} gave (shots, bits) of {shapes[:5]} for the job {job_id}, "
                f"where {wanted[:5]} was asked for."
            )
        return bits
