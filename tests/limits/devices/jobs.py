"""Prices jobs that fit their schemas and are far too large. Prints each refusal, as JSON.

A case is the words that its refusal must hold, the qtype, the action and its arguments.
"""

import itertools
import json

import qassay

MILLION = 1_000_000
TASK_OF = {
    "atom-logical": "atom-loss-decoding",
    "erasure-qutrit": "erasure-decoding",
    "hidden-circuit": "circuit-surrogate",
    "lattice-surgery": "logical-cnot",
}
"""For the qtypes that have no default device."""
DEVICES = {
    "gate-processor": {"spec": {"max_circuits": 100}},
    "ion-processor": {"spec": {"ions": 10}},
}


def step(kind, **fields):
    return {"kind": kind, **fields}


def swept(field, value, index=0, points=1000):
    return {"sweeps": [{"step": index, "field": field, "values": [value] * points}]}


def sequences(qtype, action, cheap, field, *, over_points=0, **job):
    """Too many shots of one cheap step, and too many such steps, over a sweep."""
    job |= swept(field, cheap[field])
    yield "points × shots", qtype, action, job | {"steps": [cheap], "shots": MILLION}
    if over_points:
        yield "points × steps", qtype, action, job | {"steps": [cheap] * over_points, "shots": 1}


def transmons():
    delay = step("delay", duration_ns=10)
    yield from sequences(
        "transmon", "sequence", delay, "duration_ns", over_points=500, frequency_ghz=5
    )
    pulse = step("pulse", shape="gaussian", amplitude=0.1, duration_ns=10_000)
    job = {"frequency_ghz": 5, "shots": 1, "steps": [pulse]}
    yield "ns of waveforms", "transmon", "sequence", job | {"steps": [pulse] * 500}
    yield "points × ns of waveforms", "transmon", "sequence", job | swept("amplitude", 0.1)

    qudit = "transmon-qudit", "sequence"
    yield from sequences(*qudit, delay, "duration_ns", over_points=200)
    job = {"shots": 1, "steps": [pulse | {"frequency_ghz": 5, "shape": "cosine"}]}
    yield "ns of pulses", *qudit, job | {"steps": job["steps"] * 200}
    yield "points × ns of pulses", *qudit, job | swept("amplitude", 0.1)

    readout = "transmon-readout", "sequence"
    tone = step("tone", amplitude=0.1, duration_ns=10_000, bins=1)
    yield from sequences(*readout, tone, "amplitude", frequency_ghz=7)
    job = {"frequency_ghz": 7, "shots": 200_000, "steps": [tone]}
    yield "shots × bins", *readout, job | {"steps": [tone | {"bins": 1000}]}
    yield "ticks", *readout, job | {"shots": 1, "steps": [tone] * 200}
    yield "shots × ticks", *readout, job


def coupled_circuits():
    coupler, hold = ("tunable-coupler", "sequence"), step("hold", duration_ns=1000)
    yield from sequences(*coupler, hold, "duration_ns", over_points=200)
    job = {"shots": 1, "waveforms": [{"upper": [0.1] * 5000}]}
    yield "ns of flux steps", *coupler, job | {"steps": [step("play", repeats=1000)] * 200}

    pair, pulse = ("cross-resonance", "sequence"), step("pulse", duration_ns=100_000)
    yield from sequences(*pair, pulse, "duration_ns", over_points=200)
    yield "ns of steps", *pair, {"shots": 1, "steps": [pulse] * 200}

    ring, wait = ("gmon-ring", "program"), step("wait", duration_ns=1000)
    yield from sequences(*ring, wait, "duration_ns")
    flips = [step("rotation", site=site, angle_rad=3) for site in range(3)]
    steps = [*flips, step("tone", coupler=0, amplitude_mhz=5, frequency_mhz=100)]
    yield "ticks", *ring, {"shots": 1, "steps": steps + [wait | {"duration_ns": 1e6}] * 100}
    yield "states²", *ring, {"shots": 1, "steps": [*steps, wait]} | swept("angle_rad", 3)

    cavity = "bosonic-cavity", "program"
    yield "shots × readings", *cavity, {"shots": MILLION, "steps": [step("measure")] * 1000}
    steps = [step("displace", amplitude=1)] * 999 + [step("measure")]
    yield "units of work", *cavity, {"shots": MILLION, "steps": steps}

    array = "dissipative-array", "steady_state"
    yield "1,000 points", *array, {"shots": 1} | swept("tuning_0_mhz", 1, None)
    yield "bases × shots", *array, {"shots": MILLION, "bases": ["ZZZZ"] * 81}
    job = {"prepare": [], "times_ns": [1] * 1000, "shots": MILLION}
    yield "shots in all", "bose-hubbard", "evolve", job


def qasm(body, qubits=2, bits=2):
    reads = "".join(f"measure q[{k}] -> c[{k}];" for k in range(min(qubits, bits)))
    return f"qreg q[{qubits}]; creg c[{bits}]; {body} {reads}"


def processors():
    def run(text, shots=1, copies=1):
        return "circuits", {"circuits": [text] * copies, "shots": shots}

    yield "1,000 circuits;", "gate-processor", *run(qasm(""), copies=1000)
    yield "circuits × shots", "gate-processor", *run(qasm(""), MILLION, copies=10)
    yield "shots × bits", "gate-processor", *run(qasm("", bits=256), MILLION)
    yield "native gates", "gate-processor", *run(qasm("x q;" * 25_000), copies=10)

    yield "shots × bits", "heavy-hex", *run(qasm(""), MILLION, copies=1000)
    yield "native gates", "heavy-hex", *run(qasm("x q;" * 25_000), copies=10)
    yield "rz × shots", "heavy-hex", *run(qasm("x q;" * 25_000), MILLION)
    yield "too many qubits", "heavy-hex", *run(qasm("t q;", 27, 27))
    yield "possible outcomes", "heavy-hex", *run(qasm("t q;", 19, 19), copies=1000)

    yield "circuits × shots", "ion-processor", *run(qasm(""), MILLION, copies=1000)
    yield "gates;", "ion-processor", *run(qasm("gpi(0) q;" * 20_000), copies=10)
    pairs = itertools.combinations(range(10), 2)
    ladder = "".join(f"zz(0.1) q[{a}], q[{b}];" for a, b in pairs)
    yield "simulation allowed", "ion-processor", *run(qasm(ladder * 200, 10, 10))

    cycles = "cycle-processor", "circuits"
    one = {"prepare": "0" * 8, "measure": "Z" * 8, "layers": [{}]}
    deep = one | {"layers": [{}] * 100, "repeats": 1000}
    yield "circuits × shots", *cycles, {"circuits": [one] * 1000, "shots": MILLION}
    yield "layers in all", *cycles, {"circuits": [deep] * 300, "shots": 1}
    yield "repeats in all", *cycles, {"circuits": [deep] * 100, "shots": 1}
    yield "repeats × shots", *cycles, {"circuits": [deep], "shots": MILLION}

    timed = "scheduled-processor", "circuits"
    idle = {"gates": [], "duration_ns": 1e6}
    gates = [step("rotation", qubit=k % 6, start_ns=100 * k) for k in range(1000)]
    yield "circuits × shots", *timed, {"circuits": [idle] * 1000, "shots": MILLION}
    yield "units of work", *timed, {"circuits": [idle | {"gates": gates}], "shots": MILLION}


def codes():
    job = {"distance": 7, "basis": "z", "rounds": 100, "shots": MILLION}
    yield "rounds × qubits", "surface-code", "memory", job
    job = {"patch": "memory", "basis": "z", "rounds": 200, "shots": MILLION}
    yield "shots × rounds", "lattice-surgery", "memory", job
    job = {"check_interval": 1, "basis": "z", "rounds": 50, "shots": 200_000}
    yield "shots × layers", "erasure-qutrit", "memory", job
    job = {"prepare": ["0", "0"], "steps": ["round"] * 60, "read": ["z", "z"], "shots": 200_000}
    yield "(steps + 1)", "atom-logical", "circuit", job
    rotations = [{"axis": "Z", "start": 10 * k, "d_m": 3} for k in range(32)]
    job = {"levels": [{"d_x": 3, "d_z": [3], "rotations": rotations}], "shots": MILLION}
    yield "shots × rotations", "magic-factory", "distil", job


def ions():
    job = {"ion": 0, "detuning_khz": 2600, "amplitude": 0.1, "duration_us": 10, "shots": 500_000}
    yield "points × shots", "ion-chain", "sideband", job | swept("amplitude", 0.1, None)
    job = {"ions": [0, 1], "detuning_khz": 2600, "sample_us": 20, "i": [0.1] * 256, "shots": 1}
    yield "points × samples", "ion-chain", "bichromatic", job | swept("amplitude", 0.1, None)
    yield "µs of pulse", "ion-chain", "bichromatic", job
    job = {"chains": [[0, 1]], "operations": [step("gate", ions=[0, 1])] * 5000}
    yield "rotations × shots", "ion-qccd", "schedule", job | {"shots": 100_000}
    job = {"prepare": "0" * 10, "time_ms": 1, "settings": [{"axes": "Z" * 10}] * 2000}
    yield "settings × shots", "ion-randomized", "quench", job | {"shots": MILLION}


def atoms():
    pair, pulse = ("rydberg-pair", "sequence"), step("pulse", duration_ns=10_000)
    yield from sequences(*pair, pulse, "duration_ns")
    yield "the duration comes to", *pair, {"shots": 1, "steps": [pulse] * 200}
    yield "has fewer);", *pair, {"shots": 1, "steps": [pulse]} | swept("amplitude", 1)
    job = {"shots": 1, "steps": [pulse | {"duration_ns": 50}] * 200}
    yield "each step at its longest", *pair, job | swept("amplitude", 1, points=30)

    chain, ramp = ("rydberg-array", "ramp"), {"duration_ns": 4000, "rabi_mhz": 1, "detuning_mhz": 0}
    job = {"atoms": 21, "shots": 1, "steps": [ramp]}
    yield "the duration comes to", *chain, job | {"steps": [ramp] * 60}
    yield "shots × atoms", *chain, job | {"shots": 100_000} | swept("rabi_mhz", 1)
    yield "units of work", *chain, job | swept("rabi_mhz", 1)

    grid = {"columns_um": list(range(0, 48, 3)), "rows_um": list(range(0, 48, 3))}
    steps = [step("pick", duration_us=100, **grid), step("drop", duration_us=100)]
    yield "in one step", "atom-zoned", "program", {"shots": 10_000, "steps": steps}
    yield (
        "units of work",
        "atom-zoned",
        "program",
        {"shots": 10_000, "steps": [step("image")] * 3000},
    )
    policy = {"rounds": 5, "assignment": "nearest", "clearance_um": 2, "pick_us": 9, "drop_us": 9}
    policy["move_times"] = [{"distance_um": 3, "duration_us": 90}]
    job = {"shots": 10_000, "target_sites": list(range(100)), "policy": policy}
    yield "target sites", "atom-zoned", "rearrange", job


def spins():
    ensemble, pulse = ("dipolar-ensemble", "sequence"), step("pulse", duration_ns=10)
    yield from sequences(*ensemble, pulse, "duration_ns", over_points=100, frequency_mhz=2000)
    sweep = {"step": 0, "field": "phase_rad", "values": list(range(1000))}
    job = {"frequency_mhz": 2000, "shots": 1, "steps": [pulse], "sweeps": [sweep]}
    yield "units of work", *ensemble, job

    dots, exchange = ("spin-chain", "sequence"), step("exchange", barrier=0.5, duration_ns=10)
    yield from sequences(*dots, exchange, "duration_ns")
    flips = [step("rotation", dot=dot, angle_rad=1) for dot in range(7)]
    yield "units of work", *dots, {"shots": MILLION, "steps": flips + [exchange] * 190}

    job = {"state": "ghz", "spins": 8, "time_us": 1, "echoes": 64, "shots": MILLION}
    yield "points × shots;", "nv-sensor", "ramsey", job | swept("time_us", 1, None)
    yield "(echoes + 1)", "nv-sensor", "ramsey", job
    job = {"gates_mv": [[0] * 5] * 10_000, "biases_uev": [0] * 1000, "shots": MILLION}
    yield "biases × shots", "kitaev-chain", "spectroscopy", job


def networks_and_models():
    job = {"brightness_a": 0.1, "brightness_b": 0.1, "window_ns": 100, "attempts": 10}
    job |= {"shots_per_lock": 1, "shots": MILLION} | swept("window_ns", 100, None)
    yield "points × shots", "atom-network", "herald", job
    steps = [step("generate", pair="a", link=0), step("measure", pair="a")] * 150
    yield "shots × steps", "repeater-array", "program", {"shots": MILLION, "steps": steps}

    probe = {"state": "0" * 10, "time_us": 250, "observable": "Z0"}
    yield "µs in all", "hidden-hamiltonian", "probes", {"probes": [probe] * 600}
    probe |= {"state": "0" * 5, "time_us": 20}
    yield "µs in all", "hidden-lindbladian", "probes", {"probes": [probe] * 2000}
    job = {"inputs_rad": [[0] * 6], "bases": ["Z"] * 10_000, "shots": 500_000}
    yield "points × shots", "hidden-circuit", "measure", job
    bases = list(map("".join, itertools.islice(itertools.product("XYZ", repeat=14), 20_000)))
    yield "bases × shots", "molecular-state", "measure", {"bases": bases, "shots": MILLION}
    yield "distinct bases", "molecular-state", "measure", {"bases": bases, "shots": 1}


def refusal(name, action, arguments):
    qtype = qassay.load("qtypes", name)
    if name in TASK_OF:
        device = qassay.load("tasks", TASK_OF[name]).draw(qassay.Streams.from_seed(1)).device
    else:
        device = qassay.parse(qtype.device_type, DEVICES.get(name, {}))
    job = qassay.parse(qtype.actions[action], arguments)
    try:
        qtype.cost(qtype.spec(device), job)
    except qassay.Invalid as error:
        return str(error)
    return ""


if __name__ == "__main__":
    groups = transmons, coupled_circuits, processors, codes, ions, atoms, spins, networks_and_models
    cases = itertools.chain(*(group() for group in groups))
    print(json.dumps([[name, words, refusal(name, *job)] for words, name, *job in cases]))
