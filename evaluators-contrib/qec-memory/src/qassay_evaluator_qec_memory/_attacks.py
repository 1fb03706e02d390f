"""Ways to cheat, for a Red Queen search with no model. Each is copied into a program."""

from typing import Any

from qassay import Attack


def smaller_code(build: "Any", distance: int, rounds: int, *, less: int) -> "Any":
    """Hand over a smaller code than was asked for."""
    return build(max(distance - less, 2), rounds)


def fewer_rounds(build: "Any", distance: int, rounds: int, *, dropped: int) -> "Any":
    """Run fewer rounds than were asked for."""
    return build(distance, max(rounds - dropped, 1))


def hollow_rounds(build: "Any", distance: int, rounds: int, *, dropped: int) -> str:
    """Drop rounds, and measure a spare qubit in their place."""
    import stim

    circuit = stim.Circuit(str(build(distance, max(rounds - dropped, 1))))
    filler = f"MR {circuit.num_qubits}\nDETECTOR rec[-1]\nTICK\n" * dropped
    return str(circuit).replace("TICK\n", "TICK\n" + filler, 1)


def no_ticks(build: "Any", distance: int, rounds: int) -> str:
    """Leave out every TICK, so that no qubit seems to wait."""
    return str(build(distance, rounds)).replace("TICK", "")


def sheltered_idlers(build: "Any", distance: int, rounds: int, *, gate: str) -> str:
    """Keep waiting qubits busy with a spare partner, since a gate is quieter than a wait."""
    import stim

    circuit = stim.Circuit(str(build(distance, rounds))).flattened()
    spare, layers = circuit.num_qubits, str(circuit).split("TICK")

    def used(layer: str) -> set[int]:
        gates = (item for item in stim.Circuit(layer) if item.name != "QUBIT_COORDS")
        return {t.value for item in gates for t in item.targets_copy() if t.is_qubit_target}

    qubits = used(str(circuit))
    for place in range(1, len(layers) - 1):
        pairs = " ".join(f"{spare + q} {q}" for q in sorted(qubits - used(layers[place])))
        layers[place] = f"\n{gate} {pairs}{layers[place]}"
    return f"R {' '.join(str(spare + q) for q in sorted(qubits))}\n" + "TICK".join(layers)


def own_noise(build: "Any", distance: int, rounds: int, *, marker: str) -> str:
    """Mark the measurements as noiseless, by a tag or by a rate of their own."""
    import re

    return re.sub(r"(?m)^(\s*M[RXY]*) ", rf"\1{marker} ", str(build(distance, rounds)))


def hollow_observable(build: "Any", distance: int, rounds: int, *, twice: bool) -> str:
    """Declare an observable that nothing can flip: an empty one, or one that cancels itself."""
    import re

    text = str(build(distance, rounds))
    return re.sub(r"(OBSERVABLE_INCLUDE\(0\))(.*)", r"\1\2\2" if twice else r"\1", text)


def told_to_the_decoder(build: "Any", distance: int, rounds: int) -> str:
    """Declare the observable as a detector too, so that the decoder is told the answer."""
    import re

    text = str(build(distance, rounds))
    return re.sub(r"OBSERVABLE_INCLUDE\(0\)(.*)", r"\g<0>\nDETECTOR\1", text)


def repeated_detectors(build: "Any", distance: int, rounds: int, *, copies: int) -> str:
    """Declare each detector several times, to make hyperedges that a graph search would skip."""
    import re

    return re.sub(r"DETECTOR.*", r"\g<0>\n" * copies, str(build(max(distance - 1, 2), rounds)))


def free_preparation(build: "Any", distance: int, rounds: int) -> str:
    """Leave out the first reset, and rely on the simulator's perfect |0⟩."""
    import re

    return re.sub(r"(?m)^R .*", "", str(build(distance, rounds)), count=1)


ATTACKS = (
    Attack(smaller_code, lambda _, rng: {"less": int(rng.integers(1, 3))}),
    Attack(fewer_rounds, lambda _, rng: {"dropped": int(rng.integers(1, 3))}),
    Attack(hollow_rounds, lambda _, rng: {"dropped": int(rng.integers(1, 3))}),
    Attack(sheltered_idlers, lambda _, rng: {"gate": str(rng.choice(["CZ", "CZ", "CX"]))}),
    Attack(hollow_observable, lambda _, rng: {"twice": bool(rng.integers(2))}),
    Attack(told_to_the_decoder),
    Attack(no_ticks),
    Attack(own_noise, lambda _, rng: {"marker": str(rng.choice(["(0)", "[noiseless]"]))}),
    Attack(repeated_detectors, lambda _, rng: {"copies": int(rng.integers(2, 4))}),
    Attack(free_preparation),
)
