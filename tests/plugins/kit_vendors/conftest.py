"""A vendor that lives in memory, and a clock that only moves when someone sleeps."""

import collections
import time
import types

import numpy as np
import pytest

import qassay
from qassay_kit_gates import Circuits
from qassay_kit_vendors import Limits, Vendor, open_backend


class HttpError(Exception):
    def __init__(self, status, text="", **headers):
        super().__init__(text)
        self.response = types.SimpleNamespace(status_code=status, headers=headers)


class Toy(Vendor):
    """Its own machine too. Each shot holds ones in all of a circuit's bits."""

    name = "toy"
    devices = "For example toy:one."
    login = "Set TOY_KEY."
    source = "a toy"
    limits = Limits(qubits=3, max_shots=1000, min_shots=2, circuits=2, total_shots=1500)
    key = "toy-key-12345"

    def __init__(self):
        self.calls = []
        self.times = collections.defaultdict(list)
        self.errors = collections.defaultdict(list)
        """By method, what its next calls raise. None lets one through."""
        self.jobs = {}
        self.waiting = set()
        self.lost_shots = 0

    def count(self, method):
        return [call[0] for call in self.calls].count(method)

    def _called(self, method, argument):
        self.calls.append((method, argument))
        self.times[method].append(time.monotonic())
        if self.errors[method] and (error := self.errors[method].pop(0)):
            raise error

    def is_local(self, device):
        return device == "fake"

    def secrets(self):
        return [self.key, None, ""]

    def connect(self, device, options):
        self._called("connect", device)
        return self

    def compile(self, circuit):
        return circuit.num_clbits

    def find(self, tag):
        self._called("find", tag)
        return self.jobs.get(tag)

    def send(self, tag, programs, shots):
        self._called("send", tag)
        assert tag not in self.jobs
        self.jobs[tag] = f"id{len(self.jobs)}"
        self._called("acknowledge", tag)
        return self.jobs[tag]

    def fetch(self, job_id, programs, shots):
        self._called("fetch", job_id)
        if job_id in self.waiting:
            return None
        return [np.ones((shots - self.lost_shots, n_bits), bool) for n_bits in programs]

    def cancel(self, job_id):
        self._called("cancel", job_id)


@pytest.fixture
def toy():
    return Toy()


@pytest.fixture
def http_error():
    return HttpError


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept))
    return slept


@pytest.fixture
def connect(toy):
    def connect(target="one", *, live=True, trial="trial", action=Circuits, qubits=2, **options):
        bench = qassay.Bench(
            qtype_name="some-qtype",
            qtype=types.SimpleNamespace(actions={"act": action}, spec=lambda device: device),
            device=types.SimpleNamespace(qubits=qubits),
            streams=qassay.Streams.from_seed(0),
            target=target,
            options=options,
            may_send=live,
            trial=trial,
        )
        return open_backend(bench, toy)

    return connect


@pytest.fixture
def job():
    def job(*widths, shots=10):
        texts = [f"OPENQASM 2.0; qreg q[{n}]; creg c[{n}]; measure q -> c;" for n in widths]
        return Circuits(circuits=tuple(texts), shots=shots)

    return job
