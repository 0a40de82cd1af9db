"""Reads a numeral, with a decimal comma or thousands separators if it has only one reading."""

import re

from gradrill_graders.verdicts import Unreadable

# A point with no digit after it is left alone when it starts .* or .T
_FRACTION = r"(?:\.\d+|\.(?=[eE][+-]?\d|\*\*)|\.(?![*/^'a-zA-Z]))?"
_EXPONENT = r"(?P<exponent>[eE][+-]?\d+)?"
_PLAIN = re.compile(rf"(?P<digits>\d+(?:_\d{{3}})*{_FRACTION}|\.\d+){_EXPONENT}", re.ASCII)
_SPACED = re.compile(
    rf"(?P<digits>[1-9]\d{{0,2}}(?:[ ']\d{{3}}(?!\d))+(?:[.,]\d+)?){_EXPONENT}", re.ASCII
)
_PUNCTUATED = re.compile(rf"(?P<digits>\d+(?:[.,]\d+)+){_EXPONENT}", re.ASCII)
# Each way to punctuate a number: its pattern, its thousands separator and its decimal mark.
_CONVENTIONS = [
    (re.compile(pattern), thousands, decimal)
    for pattern, thousands, decimal in [
        (r"\d+(\.\d+)?", "", "."),
        (r"\d+,\d+", "", ","),
        (r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", ",", "."),
        (r"[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})", ".", ","),
    ]
]


def read_numeral(
    chars: str, at: int, position: int, *, commas: bool, spaces: bool, whole: bool
) -> tuple[str, int] | None:
    """The numeral that starts here, as Python writes it, and where it ends.

    `commas` and `spaces` say whether those may be part of a number here, and `whole` that a
    comma between thousands is no decimal mark.
    """
    match = _SPACED.match(chars, at) if spaces else None
    if commas and (match := match or _PUNCTUATED.match(chars, at)):
        digits = _unpunctuated(match["digits"], position, whole)
    elif match := _PLAIN.match(chars, at):
        digits = match["digits"].replace("_", "").removesuffix(".")
    else:
        return None
    digits = digits.lstrip("0")
    if not digits[:1].isdigit():
        digits = "0" + digits
    return digits + (match["exponent"] or "").lower(), match.end()


def _unpunctuated(written: str, position: int, whole: bool) -> str:
    digits = written.replace(" ", "").replace("'", "")
    readings = [
        digits.replace(thousands, "").replace(decimal, ".")
        for pattern, thousands, decimal in _CONVENTIONS
        if pattern.fullmatch(digits)
    ]
    if len(readings) > 1 and not whole:
        raise Unreadable(
            f"{written} could mean {readings[1]} or {readings[0]}. Type it without the comma.",
            position=position,
        )
    if not readings:
        raise Unreadable(f"{written} is not one number.", position=position)
    return readings[-1]
