"""Sums of Pauli strings, read from text."""

import math
import re
from collections.abc import Iterator

import attrs

from qassay import Invalid

PauliString = tuple[tuple[int, str], ...]
"""Pairs of a qubit and X, Y or Z, sorted by qubit. The identity is the empty tuple."""
PauliSum = dict[PauliString, float]

MAX_QUBITS = 128
MAX_CHARACTERS = 4_000_000
MAX_TERMS = 100_000
MAX_TERM_TOKENS = 1000
# OpenFermion leaves rounding dust in the imaginary parts of a Hermitian operator.
_IMAGINARY_DUST = 1e-12
_EXAMPLE = "write terms like 0.25*Z0*Z1 - 0.5*X2, or 0.25 [Z0 Z1]"

_TYPOGRAPHY = str.maketrans("\u2212\u2013\u00b7\u00d7\u2297\ufeff", "--*** ")
_TOKEN = re.compile(
    r"""(?P<sign>[-+])
      | (?P<times>\*)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?j?|\([-+0-9.ej\s]*\))
      | (?P<group>\[[^][]*\])
      | (?P<factor>[xyzi]_?[0-9]+|i\b)
      | (?P<other>\w+|\S)""",
    re.VERBOSE | re.IGNORECASE,
)
# OpenFermion's `save_operator` writes the first.
_HEADING = re.compile(r"\s*(?:QubitOperator:|[HO]\s*=)", re.IGNORECASE)
_COEFFICIENT_LAST = re.compile(r"[\[xyzi][]xyzi\d\s*_]*\s-[\d.]+(?:e[-+]?\d+)?", re.IGNORECASE)


@attrs.frozen
class _Token:
    kind: str
    text: str
    line: int
    start: int


def parse_pauli_sum(text: str) -> PauliSum:
    """Read `0.25*Z0*Z1 - 0.5*X2`, or OpenFermion's `0.25 [Z0 Z1] +`.

    A sign ends a term, and so does a line break with no `*` beside it. `#` starts a comment.
    Like terms are summed, and those that come to zero are dropped. The limits are 4 million
    characters, 100,000 terms and qubits 0 to 127.
    """
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    lines = [line.partition("#")[0] for line in text.translate(_TYPOGRAPHY).splitlines()]
    _drop_heading(lines)
    _refuse_coefficients_last(lines)
    total: PauliSum = {}
    for count, tokens in enumerate(_terms(lines), start=1):
        if count > MAX_TERMS:
            raise Invalid(f"line {tokens[0].line}: there are more than {MAX_TERMS:,} terms")
        try:
            string, coefficient = _term(tokens)
            total[string] = total.get(string, 0.0) + coefficient
            if not math.isfinite(total[string]):
                raise Invalid("the coefficient is too large")
        except Invalid as error:
            raise Invalid(f"{_place(tokens, lines)}: {error.problem}") from None
    if not total:
        raise Invalid(f"there are no terms; {_EXAMPLE}")
    if not any(total.values()):
        raise Invalid("the terms add up to zero")
    return {string: coefficient for string, coefficient in total.items() if coefficient}


def _drop_heading(lines: list[str]) -> None:
    first = next((index for index, line in enumerate(lines) if line.strip()), None)
    if first is not None and (heading := _HEADING.match(lines[first])):
        lines[first] = lines[first][heading.end() :]


def _refuse_coefficients_last(lines: list[str]) -> None:
    """Rows such as `Z0 Z1 -1.5` would otherwise be read as Z0·Z1, and a constant."""
    rows = [n for n, line in enumerate(lines, start=1) if _COEFFICIENT_LAST.fullmatch(line.strip())]
    if len(rows) > 1:
        raise Invalid(
            f"lines {rows[0]} and {rows[1]} end in a number that could be a coefficient or a "
            "constant; put a coefficient first, or a space after a constant's sign"
        )


def _tokens(line: str, number: int) -> Iterator[_Token]:
    for match in _TOKEN.finditer(line):
        yield _Token(str(match.lastgroup), match.group(), number, match.start())


def _terms(lines: list[str]) -> Iterator[list[_Token]]:
    """The tokens of each term, with the signs that lead it."""
    term: list[_Token] = []
    after_group = shares_line = False
    for number, line in enumerate(lines, start=1):
        for token in _tokens(line, number):
            if term and _ends_between(term[-1], token):
                if shares_line and token.kind in ("factor", "group"):
                    raise Invalid(
                        f"line {number} could start a term or go on with the last one; "
                        "begin it with + or with *"
                    )
                yield term
                after_group, shares_line = term[-1].kind == "group", term[-1].line == number
                term = []
            term.append(token)
            if len(term) > MAX_TERM_TOKENS:
                raise Invalid(f"line {number}: a term has more than {MAX_TERM_TOKENS:,} parts")
    # Lines copied from OpenFermion's output each end in a plus, the last one included.
    if term and not (after_group and [token.text for token in term] == ["+"]):
        yield term


def _ends_between(last: _Token, token: _Token) -> bool:
    if last.kind in ("sign", "times") or token.kind == "times":
        return False
    return token.kind == "sign" or token.line != last.line


def _term(tokens: list[_Token]) -> tuple[PauliString, float]:
    if tokens[-1].kind in ("sign", "times"):
        raise Invalid(f"nothing follows {tokens[-1].text!r}")
    coefficient = 1.0
    letters: dict[int, str] = {}
    previous = "sign"
    for token in tokens:
        if token.kind == "sign":
            coefficient *= -1 if token.text == "-" else 1
        elif token.kind == "number" and previous in ("sign", "times"):
            coefficient *= _real(token.text)
        elif token.kind == "number" or (previous == "group" and token.kind != "times"):
            raise Invalid(f"a + or - is missing before {token.text[:40]!r}")
        elif token.kind == "group":
            for factor in _tokens(token.text[1:-1].replace("*", " "), token.line):
                _add_factor(letters, factor)
        elif token.kind != "times" or previous in ("sign", "times"):
            _add_factor(letters, token)
        previous = token.kind
    return tuple(sorted(pair for pair in letters.items() if pair[1] != "I")), coefficient


def _real(text: str) -> float:
    try:
        number = complex("".join(text.split()))
    except ValueError:
        raise Invalid(f"{text[:40]!r} is not a number") from None
    if abs(number.imag) > _IMAGINARY_DUST:
        raise Invalid("the coefficient is not real, so the sum is not an observable")
    return number.real


def _add_factor(letters: dict[int, str], token: _Token) -> None:
    if len(token.text) > 1 and set(token.text.upper()) <= set("IXYZ"):
        raise Invalid(
            f"{token.text[:40]!r} has no qubit numbers, and libraries differ in which end is "
            f"qubit 0; {_EXAMPLE}"
        )
    if token.kind != "factor":
        raise Invalid(f"{token.text[:40]!r} is not X, Y or Z with a qubit number; {_EXAMPLE}")
    if token.text == "i":
        raise Invalid("'i' could be the imaginary unit; write the identity as I")
    if token.text == "I":
        return
    digits = token.text[1:].lstrip("_0") or "0"
    if len(digits) > len(str(MAX_QUBITS)) or int(digits) >= MAX_QUBITS:
        raise Invalid(f"qubits are numbered from 0 to {MAX_QUBITS - 1}")
    if int(digits) in letters:
        raise Invalid(f"qubit {digits} appears twice; is a + or - missing?")
    letters[int(digits)] = token.text[0].upper()


def _place(tokens: list[_Token], lines: list[str]) -> str:
    """The line on which a term ends, and its text there."""
    last = tokens[-1]
    first = next(token for token in tokens if token.line == last.line)
    shown = lines[last.line - 1][first.start : last.start + len(last.text)]
    return f"line {last.line}, term {shown[:60]!r}"
