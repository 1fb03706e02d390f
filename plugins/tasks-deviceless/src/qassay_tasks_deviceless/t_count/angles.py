"""Reads an angle as a whole number of steps of π/4.

The arithmetic is on fractions, with π as a symbol, so `pi/4 + 1e-30` is not mistaken for `pi/4`.
"""

import ast
import math
import re
from fractions import Fraction
from typing import NamedTuple

from qassay import Invalid

LONGEST_ANGLE = 64
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_TOKENS = re.compile(rf"(?:(?>{_NUMBER}|pi)(?![\w.])|[-+*/() ])+", re.ASCII)


class _Value(NamedTuple):
    """plain + of_pi·π"""

    plain: Fraction
    of_pi: Fraction

    def times(self, factor: Fraction | int) -> "_Value":
        return _Value(self.plain * factor, self.of_pi * factor)

    def plus(self, other: "_Value") -> "_Value":
        return _Value(self.plain + other.plain, self.of_pi + other.of_pi)


def steps_of(text: str) -> int:
    """The k from 0 to 7 for which the angle is kπ/4, modulo 2π."""
    if len(text) > LONGEST_ANGLE:
        raise Invalid(f"an angle has {len(text)} characters; allowed: at most {LONGEST_ANGLE}")
    unreadable = Invalid(
        f"cannot read the angle {text!a}; write a multiple of pi/4 with numbers, pi, + - * / and ()"
    )
    if not _TOKENS.fullmatch(text) or re.search(r"[\w.)] *\(", text):
        raise unreadable
    try:
        value = _evaluate(ast.parse(text, mode="eval").body, text)
    except (SyntaxError, ValueError, ZeroDivisionError):
        raise unreadable from None

    if not value.plain and (4 * value.of_pi).denominator == 1:
        return int(4 * value.of_pi) % 8
    if not value.of_pi and abs(value.plain) < 100:
        # Decimals cannot spell π/4, so a float printed in full stands for it. The gate that is
        # then checked and counted is the exact one.
        steps = round(value.plain / (math.pi / 4))
        if steps and math.isclose(value.plain, steps * math.pi / 4, rel_tol=5e-15):
            return steps % 8
    raise Invalid(f"the angle {text} is not exactly a multiple of pi/4")


def _evaluate(node: ast.expr, text: str) -> _Value:
    match node:
        case ast.Name():
            return _Value(Fraction(0), Fraction(1))
        case ast.Constant():
            return _Value(Fraction(text[node.col_offset : node.end_col_offset]), Fraction(0))
        case ast.UnaryOp(op=sign, operand=operand):
            return _evaluate(operand, text).times(-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=operator, right=right):
            return _combine(_evaluate(left, text), operator, _evaluate(right, text))
    raise ValueError("not arithmetic")


def _combine(left: _Value, operator: ast.operator, right: _Value) -> _Value:
    match operator:
        case ast.Add():
            return left.plus(right)
        case ast.Sub():
            return left.plus(right.times(-1))
        case ast.Mult() if not left.of_pi:
            return right.times(left.plain)
        case ast.Mult() if not right.of_pi:
            return left.times(right.plain)
        case ast.Div() if not right.of_pi:
            return left.times(1 / right.plain)
    raise ValueError("not linear in pi")
