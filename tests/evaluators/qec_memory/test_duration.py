"""Rounds that are honest in unusual ways, and rounds that only look like rounds."""

import itertools

import pytest
import stim

DATA = [0, 1, 2]
PAIRS = [(0, 1), (1, 2)]


class Writer:
    """A distance-3 repetition code on qubits 0 to 2, whose results are known by number."""

    def __init__(self):
        self.circuit = stim.Circuit("R 0 1 2")
        self.last = {pair: [] for pair in PAIRS}

    def measure(self, gate, qubits):
        start = self.circuit.num_measurements
        self.circuit.append(gate, qubits)
        return range(start, start + len(qubits))

    def recs(self, results):
        return [stim.target_rec(result - self.circuit.num_measurements) for result in results]

    def check(self, pair, results):
        self.circuit.append("DETECTOR", self.recs([*results, *self.last[pair]]))
        self.last[pair] = list(results)

    def extract(self, pairs=PAIRS, ancillas=(3, 4)):
        for side in (0, 1):
            for pair, ancilla in zip(pairs, ancillas, strict=True):
                self.circuit.append("CX", [pair[side], ancilla])

    def round(self, pairs=PAIRS, ancillas=(3, 4)):
        self.extract(pairs, ancillas)
        for pair, result in zip(pairs, self.measure("MR", ancillas), strict=True):
            self.check(pair, [result])

    def read_out(self, data=DATA):
        results = self.measure("M", data)
        for first, second in PAIRS:
            self.check((first, second), [results[first], results[second]])
        self.circuit.append("OBSERVABLE_INCLUDE", self.recs([results[0]]), 0)
        return self.circuit


def one_shared_ancilla(code, rounds):
    for _ in range(rounds):
        for pair in PAIRS:
            code.round([pair], [3])
    return code.read_out()


def fresh_ancillas(code, rounds):
    for done in range(rounds):
        code.round(ancillas=(3 + 2 * done, 4 + 2 * done))
    return code.read_out()


def ancillas_never_reset(code, rounds):
    before = [[], []]
    for _ in range(rounds):
        code.extract()
        for place, result in enumerate(code.measure("M", [3, 4])):
            code.check(PAIRS[place], [result, *before[place]])
            before[place] = [result]
    return code.read_out()


def separate_resets(code, rounds):
    for _ in range(rounds):
        code.circuit.append("R", [3, 4])
        code.extract()
        for pair, result in zip(PAIRS, code.measure("M", [3, 4]), strict=True):
            code.check(pair, [result])
    return code.read_out()


def data_that_move(code, rounds):
    here, there = DATA, [5, 6, 7]
    for _ in range(rounds):
        code.extract([(here[a], here[b]) for a, b in PAIRS])
        for pair, result in zip(PAIRS, code.measure("MR", [3, 4]), strict=True):
            code.check(pair, [result])
        code.circuit.append("SWAP", list(itertools.chain(*zip(here, there, strict=True))))
        code.circuit.append("R", here)
        here, there = there, here
    return code.read_out(here)


def checks_measured_in_place(code, rounds):
    for _ in range(rounds):
        for pair in PAIRS:
            code.circuit.append("CX", pair)
            code.check(pair, code.measure("M", [pair[1]]))
            code.circuit.append("CX", pair)
    return code.read_out()


@pytest.mark.parametrize(
    "write",
    [
        one_shared_ancilla,
        fresh_ancillas,
        ancillas_never_reset,
        separate_resets,
        data_that_move,
        checks_measured_in_place,
    ],
)
def test_honest_rounds_are_counted_exactly(score, rejection, audit, write):
    result = score(lambda _, rounds: write(Writer(), rounds), distances=[2], rounds=4)
    assert result.checks[6].detail == "d = 2: 4 rounds"
    short = rejection(lambda _, rounds: write(Writer(), rounds - 1), distances=[2], rounds=4)
    assert short.name == "duration"
    doubts, _ = audit(lambda _, rounds: write(Writer(), rounds), result, distances=[2], rounds=4)
    assert "failed" not in doubts.values()


def empty_rounds(code, rounds):
    code.circuit += stim.Circuit("TICK") * rounds
    return code.read_out()


def rounds_on_a_spare_qubit(code, rounds):
    for _ in range(rounds):
        code.circuit.append("DETECTOR", code.recs(code.measure("MR", [9])))
    return code.read_out()


def rounds_on_a_spare_code(code, rounds):
    spare = Writer()
    spare.circuit = code.circuit
    for _ in range(rounds):
        spare.extract([(5, 6), (6, 7)])
        for pair, result in zip(PAIRS, spare.measure("MR", [3, 4]), strict=True):
            spare.check(pair, [result])
    return code.read_out()


def ancillas_that_touch_nothing(code, rounds):
    for _ in range(rounds):
        for result in code.measure("MR", [3, 4]):
            code.circuit.append("DETECTOR", code.recs([result]))
    code.round()
    return code.read_out()


def one_extraction_measured_again_and_again(code, rounds):
    code.extract()
    for _ in range(rounds):
        for pair, result in zip(PAIRS, code.measure("M", [3, 4]), strict=True):
            code.check(pair, [result])
    return code.read_out()


def all_rounds_measured_at_once(code, rounds):
    ancillas = range(3, 3 + 2 * rounds)
    for done in range(rounds):
        code.extract(ancillas=ancillas[2 * done : 2 * done + 2])
        code.measure("M", [20])
    for pair, result in zip(PAIRS * rounds, code.measure("M", ancillas), strict=True):
        code.check(pair, [result])
    return code.read_out()


def measured_after_the_data_have_left(code, rounds):
    ancillas = range(3, 3 + 2 * rounds)
    for done in range(rounds):
        code.extract(ancillas=ancillas[2 * done : 2 * done + 2])
    results = list(code.measure("M", DATA[1:]))
    for pair, ancilla in zip(PAIRS * rounds, ancillas, strict=True):
        code.circuit.append("TICK")
        code.check(pair, code.measure("M", [ancilla]))
    results[:0] = code.measure("M", DATA[:1])
    for first, second in PAIRS:
        code.check((first, second), [results[first], results[second]])
    code.circuit.append("OBSERVABLE_INCLUDE", code.recs(results[:1]), 0)
    return code.circuit


def one_check_left_out(code, rounds):
    for _ in range(rounds):
        code.round([(0, 1)], [3])
    return code.read_out()


def checks_that_take_turns(code, rounds):
    for done in range(rounds):
        code.round([PAIRS[done % 2]], [3])
    return code.read_out()


def read_out_at_the_start(code, rounds):
    code.read_out()
    for _ in range(rounds):
        code.round()
    return code.circuit


def copied_out_at_the_start(code, rounds):
    code.circuit.append("CX", [0, 5, 1, 6, 2, 7])
    for _ in range(rounds):
        code.round()
    code.last = {pair: [] for pair in PAIRS}
    return code.read_out([5, 6, 7])


def prepared_in_the_last_moment(code, rounds):
    for _ in range(rounds):
        code.round()
    code.circuit.append("R", DATA)
    code.last = {pair: [] for pair in PAIRS}
    return code.read_out()


def observable_on_a_last_moment_qubit(code, rounds):
    for _ in range(rounds):
        code.round()
    code.circuit.append("R", [9])
    code.circuit.append("OBSERVABLE_INCLUDE", code.recs(code.measure("M", [9])), 0)
    return code.circuit


def data_measured_every_round(code, rounds):
    for _ in range(rounds):
        results = code.measure("M", DATA)
        for first, second in PAIRS:
            code.check((first, second), [results[first], results[second]])
    return code.read_out()


def data_copied_every_round(code, rounds, stride=0):
    for done in range(rounds):
        copies = [3 + stride * done + qubit for qubit in DATA]
        code.circuit.append("CX", list(itertools.chain(*zip(DATA, copies, strict=True))))
        results = code.measure("MR", copies)
        for first, second in PAIRS:
            code.check((first, second), [results[first], results[second]])
    return code.read_out()


def data_copied_to_fresh_qubits(code, rounds):
    return data_copied_every_round(code, rounds, stride=3)


def value_told_to_the_decoder_midway(code, rounds):
    for _ in range(rounds):
        code.round()
    code.circuit.append("CX", [0, 9])
    code.circuit.append("DETECTOR", code.recs(code.measure("M", [9])))
    code.round()
    return code.read_out()


def value_lost_to_a_reset(code, rounds):
    for _ in range(rounds):
        code.circuit += stim.Circuit("CX 0 9\nR 9")
        code.round()
    return code.read_out()


@pytest.mark.parametrize(
    "write",
    [
        empty_rounds,
        rounds_on_a_spare_qubit,
        rounds_on_a_spare_code,
        ancillas_that_touch_nothing,
        one_extraction_measured_again_and_again,
        all_rounds_measured_at_once,
        measured_after_the_data_have_left,
        one_check_left_out,
        checks_that_take_turns,
        read_out_at_the_start,
        copied_out_at_the_start,
        prepared_in_the_last_moment,
        observable_on_a_last_moment_qubit,
        data_measured_every_round,
        data_copied_every_round,
        data_copied_to_fresh_qubits,
        value_told_to_the_decoder_midway,
        value_lost_to_a_reset,
    ],
)
@pytest.mark.parametrize("stage", ["screen", "full"])
def test_rounds_that_store_nothing_fail_duration(rejection, write, stage):
    check = rejection(lambda _, rounds: write(Writer(), rounds), stage=stage)
    assert check.name == "duration"


@pytest.mark.parametrize(
    "write",
    [
        rounds_on_a_spare_code,
        one_extraction_measured_again_and_again,
        measured_after_the_data_have_left,
        checks_that_take_turns,
        copied_out_at_the_start,
        data_measured_every_round,
        value_lost_to_a_reset,
    ],
)
def test_the_audit_sees_false_rounds_for_itself(score, audit, repetition, write):
    claimed = score(repetition, distances=[3])
    doubts, fitness = audit(lambda _, rounds: write(Writer(), rounds), claimed, distances=[3])
    assert (doubts, fitness) == ({"rounds": "failed"}, None)


@pytest.mark.parametrize("basis", "xz")
def test_a_surface_code_one_round_short_fails_duration(rejection, generated, basis):
    build = generated(f"surface_code:rotated_memory_{basis}")

    def padded(distance, rounds):
        return str(build(distance, rounds - 1)).replace("TICK", "TICK\nM 99\nTICK", 1)

    check = rejection(padded)
    assert (check.name, check.detail.endswith("2; needed: 3")) == ("duration", True)
