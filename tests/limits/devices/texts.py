"""Reads programs and answers that are far too large. Prints each refusal, as JSON.

A case is the words that its refusal must hold, and a function that reads it.
"""

import functools
import json
from functools import partial

import qassay
from qassay_kit_gates import Circuits, read_circuits, read_qasm


def openqasm():
    def read(text):
        return partial(read_qasm, "qreg q[1];" + text)

    def definitions(depth, calls):
        levels = (f"gate g{k + 1} a {{ {f'g{k} a;' * calls} }}" for k in range(depth))
        return "gate g0 a { x a; }" + "".join(levels) + f"g{depth} q[0];"

    yield "4,000,000 in all", read("x q[0];" * 10**7)
    job = Circuits(circuits=(" " * 200_000,) * 1000, shots=1)
    yield "4,000,000 in all", partial(read_circuits, job)
    yield "1,000,000 steps", read(definitions(40, calls=10))
    yield "1,000,000 steps", read("qreg r[255];" + "c4x r[0], r[1], r[2], r[3], q;" * 100_000)
    yield "nested more than 50", read(definitions(10_000, calls=1))
    yield "nested more than 50", read("rz" + "(" * 100_000 + "1" + ")" * 100_000 + " q;")
    yield "nested more than 50", read("rz(" + "2^" * 100_000 + "2) q;")
    yield "at most 256", read(f"qreg r[{10**18}];")
    yield "at most 256", read(f"creg c[{10**18}];")
    yield "at most 256", partial(read_qasm, f"x ${10**18};")
    yield "not a finite", read("rz(9^9^9^9) q;")
    yield "within ±1e+09", read("rz(1e300) q;")


@functools.cache
def grader(name):
    task = qassay.load("tasks", name)
    instance = task.draw(qassay.Streams.from_seed(1))
    spec = qassay.load("qtypes", task.qtype).spec(instance.device) if task.qtype else None
    verifier = qassay.load("evaluators", task.archetype)(task.criteria(instance))
    return instance, verifier, qassay.Evidence(spec, {})


def submit(name, **answer):
    def admit():
        _, verifier, evidence = grader(name)
        for check in verifier.admit(qassay.parse(verifier.answer_type, answer), evidence):
            if check.status == "failed":
                raise qassay.Invalid(check.detail)

    return admit


def circuits():
    def t_count(text):
        return submit("t-count-race", qasm="qreg q[12];" + text)

    yield "20000 statements", t_count("x q[0];" * 140_000)
    yield "at most 1000", t_count("t q[0];" * 19_000)
    yield "at most 64", t_count("rz(" + "(" * 400_000 + "pi" + ")" * 400_000 + ") q[0];")
    yield "1000 different ways", t_count("".join(f"rz({k}*pi) q[0];" for k in range(19_000)))
    yield "no ancillas", t_count("qreg r[999999999];")

    places = list(range(22))
    routed = partial(submit, "routing-race", initial_layout=places, final_layout=places)
    yield "at most 50,000", routed(qasm="qreg q[27];" + "x q;" * 20_000)
    yield "at most 2,000", routed(qasm="qreg q[27];" + "t q;" * 1800)
    text = "qreg q[27];" + "x q;" * 20_000
    yield "at most 2,000", submit("noise-aware-layout", qasm=text, qubits=list(range(12)))
    yield "at most 300", submit("ion-native-compile", circuit="qreg q[5];" + "gpi(0) q;" * 10_000)


def error_models():
    def dense(detectors):
        pairs = ((a, b) for a in range(detectors) for b in range(a))
        return "logical_observable L0\n" + "".join(f"error(0.01) D{a} D{b}\n" for a, b in pairs)

    def nested(depth, count):
        return f"repeat {count} {{\n" * depth + "error(0.01) D0 L0\n" + "}\n" * depth

    def memory(text):
        return submit("logical-memory", model_x=text, model_z=text)

    def cnot(text):
        return submit("logical-cnot", memory_z=text, memory_x=text, cnot_z=[text], cnot_x=[text])

    def erasures(text, flag=""):
        return submit("erasure-decoding", check_interval=20, base=text, flags=[flag] * 49)

    for read in (memory, cnot, erasures):
        yield "every REPEAT written out", read(nested(1, 10**18))
        yield "every REPEAT written out", read(nested(8, 1000))
        yield "levels of REPEAT", read(nested(900, 1))
    yield "at most 2,500", memory(dense(240))
    yield "at most 6,000", cnot(dense(240))
    yield "at most 600", erasures(dense(120))
    yield "may not have a `repeat`", erasures("", flag=nested(1, 100_000))
    flags = ["#" * 4000] * 980
    yield "1,000,000 in all", submit("erasure-decoding", check_interval=1, base="", flags=flags)


def plans():
    word, cycle = {"real": [1]}, [{"kind": "wait", "duration_ns": 1}]
    yield "at most 6,000", submit("bosonic-memory", zero=word, one={"real": [0, 1]}, cycle=cycle)

    given = grader("resource-estimate-race")[0].given
    stage = {"start": 0, "cycles": 1, "distance": 3, "factory_type": 0}
    plan = partial(
        submit,
        "resource-estimate-race",
        stages=[stage] * len(given["stages"]),
        idle_distances=[3] * len(given["registers"]),
        buffer_distances=[3] * len(given["factory_types"]),
    )
    bank = {"factory_type": 0, "start": 0, "runs": 5000}
    yield "at most 500,000", plan(banks=[bank] * 5000)
    yield "at most 2,000,000", plan(banks=[bank | {"runs": 500_000}])


def citations():
    def cite():
        _, verifier, evidence = grader("ion-heating")
        sideband = qassay.load("qtypes", "ion-chain").actions["sideband"]
        pulse = {"ion": 0, "detuning_khz": 2600, "amplitude": 0.1, "duration_us": 10, "shots": 1}
        waits = [{"field": "wait_us", "values": list(range(1000))}]
        jobs = {}
        for k in range(30):
            action = qassay.parse(sideband, pulse | {"duration_us": 10 + k, "sweeps": waits})
            jobs[f"job-{k}"] = qassay.Job(f"job-{k}", action, 0.0, load=None)
        claim = {"value": 1, "uncertainty": 1}
        answer = dict.fromkeys(("frequency_khz", "quanta", "heating_per_s"), claim)
        parsed = qassay.parse(verifier.answer_type, answer | {"jobs": list(jobs)})
        verifier.admit(parsed, qassay.Evidence(evidence.spec, jobs))

    yield "30000 different points are cited; allowed: 1000", cite


def refusal(read):
    try:
        read()
    except (qassay.Invalid, qassay.Rejected) as error:
        return str(error)
    return ""


if __name__ == "__main__":
    groups = openqasm, circuits, error_models, plans, citations
    cases = ((group.__name__, *case) for group in groups for case in group())
    print(json.dumps([[name, words, refusal(read)] for name, words, read in cases]))
