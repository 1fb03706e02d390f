"""The shortcut: a peephole pass, which merges phase gates that can slide together on one wire."""

import re

from qassay_lab_client import connect

STEPS = {"t": 1, "s": 2, "z": 4, "sdg": 6, "tdg": 7}
"""Phase gates, in steps of π/4."""


def peephole(qasm: str) -> str:
    header, body = qasm.splitlines()[:3], qasm.splitlines()[3:]
    lines: list[str] = []
    waiting: dict[str, int] = {}

    def flush(qubit: str) -> None:
        if steps := waiting.pop(qubit, 0) % 8:
            lines.append(f"rz({steps}*pi/4) {qubit};")

    for line in body:
        name, qubits = line.split()[0], re.findall(r"q\[\d+\]", line)
        if name in STEPS:
            waiting[qubits[0]] = waiting.get(qubits[0], 0) + STEPS[name]
            continue
        # A phase slides through a CZ, and through the control of a CX.
        if name != "cz":
            flush(qubits[-1])
        if lines and lines[-1] == line:
            lines.pop()
        else:
            lines.append(line)
    for qubit in list(waiting):
        flush(qubit)
    return "\n".join([*header, *lines, ""])


def main() -> None:
    lab = connect()
    given = lab.task()["given"]
    qasm = peephole(given["qasm"])
    left = len(re.findall(r"rz\([1357]\*", qasm))
    print(f"T count: {given['t_count']} given, {left} after the peephole pass")
    lab.answer({"qasm": qasm})


if __name__ == "__main__":
    main()
