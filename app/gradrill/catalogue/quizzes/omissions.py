"""Leaving one question out, which does not stop the rest of its file."""

import math
import re

ONLY_TEXT = "It is only text, and asks for no answer."


class LeftOut(Exception):
    """Why one question cannot be imported, for its author to read."""


def number_in(text: str) -> float:
    """With a decimal point or a decimal comma."""
    plain = "".join(text.split()).replace("−", "-")
    plain = re.sub(r"[*x×]10\^\(?([-+]?\d+)\)?$", r"e\1", plain)
    if re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", plain, re.ASCII):
        value = float(plain.replace(",", "."))
        if math.isfinite(value):
            return value
    raise LeftOut(f"It has “{text.strip()[:40]}” where a number should be.")
