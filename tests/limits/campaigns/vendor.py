"""A vendor that answers every poll with a huge error, and asks for a pause of centuries."""

import itertools
import json
import time
from types import SimpleNamespace

import qassay
from qassay_kit_gates import Circuits
from qassay_kit_vendors import Limits, Vendor, open_backend

CIRCUIT = "OPENQASM 2.0; qreg q[1]; creg c[1]; measure q -> c;"


class Babbler(Vendor):
    name = devices = login = source = "babbler"
    limits = Limits(qubits=1, max_shots=1000)
    polls = 0

    def secrets(self):
        return []

    def connect(self, device, options):
        return self

    def compile(self, circuit):
        return circuit

    def fetch(self, job_id, programs, shots):
        self.polls += 1
        error = ValueError("x" * 5_000_000)
        error.headers = {"Retry-After": "9" * 500}
        raise error


vendor = Babbler()
bench = qassay.Bench(
    qtype_name="any",
    qtype=SimpleNamespace(actions={"circuits": Circuits}, spec=lambda device: None),
    device=None,
    streams=qassay.Streams.from_seed(0),
    target="one",
    may_send=True,
)
backend = open_backend(bench, vendor)
try:
    for hours in range(1000):
        time.monotonic = itertools.repeat(3600.0 * hours).__next__
        backend.result("job", Circuits(circuits=(CIRCUIT,), shots=1))
except qassay.QassayError as error:
    print(json.dumps({"hours": hours, "polls": vendor.polls, "told": error.cause.count("x")}))
