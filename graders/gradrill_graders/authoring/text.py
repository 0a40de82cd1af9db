"""Puts a variant's numbers into its text, at `<<name>>`, which leaves braces to LaTeX."""

import re
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from gradrill_graders.flaws import Flaw

_PLACEHOLDER = re.compile(r"<<(\+?)([A-Za-z_]\w*)>>")


def fill(text: str, values: Mapping[str, Any]) -> str:
    """`<<x>>` gives `latex(x)`, and `<<+x>>` a term with its sign, such as "+ 3" or "- 3"."""

    def replacement(placeholder: re.Match[str]) -> str:
        signed, name = placeholder.groups()
        if name not in values:
            raise Flaw("text", f"There is no value for {placeholder[0]}.", None, placeholder[0])
        value = values[name]
        try:
            return f"{'-' if value < 0 else '+'} {latex(abs(value))}" if signed else latex(value)
        except (TypeError, ValueError):
            message = f"{placeholder[0]} cannot be written out: it is a {type(value).__name__}."
            raise Flaw("text", message, None, placeholder[0]) from None

    return _PLACEHOLDER.sub(replacement, text)


def latex(value: Any) -> str:
    """A list or an array is a matrix, or a column if flat. A tuple is in round brackets."""
    match value:
        case str():
            return value
        case tuple():
            return f"({', '.join(map(latex, value))})"
        case list() | np.ndarray() if np.ndim(value):
            rows = (row if np.ndim(row) else [row] for row in value)
            body = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
            return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
        case Fraction() if value.denominator > 1:
            return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        case Integral() | Fraction():
            return str(int(value))
    number = 0.0 if abs(value) < 1e-12 else float(value)
    digits, _, exponent = f"{number:.5g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
