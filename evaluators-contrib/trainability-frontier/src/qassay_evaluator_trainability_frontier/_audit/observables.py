"""The observable, read again from the config's text."""

import re
from collections import defaultdict

from qassay_evaluator_trainability_frontier._audit.reading import Unreadable, X, Y, Z

Term = dict[int, int]
"""A Pauli's code for each qubit."""

_CODES = {"x": X, "y": Y, "z": Z}
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TERM = re.compile(
    rf"(?P<signs>[-+\s]*)(?:\((?P<complex>[^()]*)\)|(?P<real>{_NUMBER}))?[ \t*]*"
    r"(?P<factors>\[[^\]]*\]|(?:[xyz]\d+[ \t*]*)*)"
)


def terms_of(text: str, n_qubits: int) -> list[tuple[float, Term]]:
    """With no constant, and a largest coefficient of ±1."""
    presets: dict[str, list[Term]] = {
        "preset:local_z": [{qubit: Z} for qubit in range(n_qubits)],
        "preset:global_z": [dict.fromkeys(range(n_qubits), Z)],
        "preset:zz_chain": [{qubit: Z, qubit + 1: Z} for qubit in range(n_qubits - 1)],
    }
    if (name := "".join(text.lower().split())) in presets:
        return [(1.0, term) for term in presets[name]]
    weights = {string: weight for string, weight in _sum(text).items() if string and weight}
    if not weights or any(qubit >= n_qubits for string in weights for qubit, _ in string):
        raise Unreadable(f"the observable does not fit on {n_qubits} qubits")
    largest = max(map(abs, weights.values()))
    return [(weight / largest, dict(string)) for string, weight in weights.items()]


def _sum(text: str) -> dict[frozenset[tuple[int, int]], float]:
    plain = re.sub(r"\s*\*\s*", "*", re.sub(r"#.*", "", text.lower())).strip("\ufeff \t\r\n+")
    unusual = Unreadable("the observable is written in a form that the audit does not read")
    weights: dict[frozenset[tuple[int, int]], float] = defaultdict(float)
    position = 0
    while position < len(plain):
        found = _TERM.match(plain, position)
        if not found or not (found["complex"] or found["real"] or found["factors"]):
            raise unusual
        # Two terms on one line with no sign between them are a product.
        if position and not re.search(r"[-+\n]", found["signs"]):
            raise unusual
        factors = re.findall(r"([xyz])(\d+)", found["factors"])
        term = {int(qubit): _CODES[letter] for letter, qubit in factors}
        if len(term) < len(factors):
            raise unusual
        weight = complex((found["complex"] or found["real"] or "1").replace(" ", "")).real
        weights[frozenset(term.items())] += (-1) ** found["signs"].count("-") * weight
        position = found.end()
    return weights
