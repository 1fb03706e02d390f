"""The textbook repetition code: data and ancillas alternate, and each ancilla checks ZZ."""

import stim


def build(distance: int, rounds: int) -> stim.Circuit:
    data = list(range(0, 2 * distance, 2))
    ancillas = list(range(1, 2 * distance - 1, 2))
    checks = len(ancillas)
    rec = stim.target_rec
    circuit = stim.Circuit()

    circuit.append("R", sorted(data + ancillas))
    # EVOLVE-BLOCK-START
    for done in range(rounds):
        circuit.append("TICK")
        for ancilla in ancillas:
            circuit.append("CX", [ancilla - 1, ancilla])
        circuit.append("TICK")
        for ancilla in ancillas:
            circuit.append("CX", [ancilla + 1, ancilla])
        circuit.append("TICK")
        circuit.append("MR", ancillas)

        # Each check should repeat its last result, or give 0 the first time.
        for check in range(checks):
            previous = [rec(check - 2 * checks)] if done else []
            circuit.append("DETECTOR", [rec(check - checks), *previous])

    # The data are read together with the last round, and their parities close each check.
    circuit.append("M", data)
    for check in range(checks):
        neighbours = [rec(check - distance), rec(check + 1 - distance)]
        circuit.append("DETECTOR", [*neighbours, rec(check - checks - distance)])
    # EVOLVE-BLOCK-END
    circuit.append("OBSERVABLE_INCLUDE", [rec(-1)], 0)
    return circuit
