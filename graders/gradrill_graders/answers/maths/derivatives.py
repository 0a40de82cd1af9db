"""The notations for a derivative: ∂L/∂w, dL/dw, \\frac{∂L}{∂w}, ∇_w L, and those of second order.

Each is one token, whose parts say what is differentiated and by what. Nothing is differentiated
here. A derivative has a value only if the question has a symbol for it, so restating the question
is no answer; otherwise it can be a label, or a step of working that is not checked.
"""

import re

from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, GREEK
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.verdicts import Unreadable

_GAP = rf"[ {BREAK}]*+"
_ACCENT = r"(?:[\u0302-\u0304]|_?(?:hat|tilde|bar))?"
_NAME = (
    rf"(?:{'|'.join(GREEK)}|ell|[^\W\d_]){_ACCENT}\d?"
    rf"(?:_(?:\{{[^{{}}]*\}}|[^\W_]+)){{0,2}}{_ACCENT}"
)
_SECOND = r"\^(?:2|\{2\})"
_TOP = rf"[∂d](?P<second>{_SECOND})?{_GAP}(?P<of>{_NAME})?(?:\({_NAME}\))?"
_BOTTOM = (
    rf"[∂d]{_GAP}(?P<by>{_NAME})"
    rf"(?(second)(?:{_SECOND}|{_GAP}[∂d]{_GAP}(?P<then>{_NAME})(?:\^\{{?[T⊤]\}}?)?))"
)
_NOTATIONS = [
    re.compile(pattern)
    for pattern in (
        rf"{_TOP}{_GAP}/{_GAP}{_BOTTOM}",
        rf"\({_TOP}\){_GAP}/{_GAP}\({_BOTTOM}\)",
        rf"\\frac{_GAP}\{{{_GAP}{_TOP}{_GAP}\}}{_GAP}\{{{_GAP}{_BOTTOM}{_GAP}\}}",
        rf"(?:∇|nabla|grad)(?P<second>{_SECOND})?_(?:\{{(?P<braced>{_NAME})\}}|(?P<by>{_NAME}))"
        rf"(?P<late>{_SECOND})?{_GAP}(?P<of>{_NAME})",
    )
]
_POINT = re.compile(rf"\(({_NAME})\)")
_SPACING = re.compile(rf"[{{}} {BREAK}]")


def scan(chars: str, at: int, position: int) -> tuple[Syntax, int] | None:
    """The derivative that starts here, and where it ends."""
    if chars[at] not in "∂d(\\∇ng":
        return None
    for notation in _NOTATIONS:
        if match := notation.match(chars, at):
            found = match.groupdict()
            by = [found["by"] or found["braced"]]
            if found["second"] or found.get("late"):
                by.append(found.get("then") or by[0])
            parts = tuple(Syntax("NAME", _plain(n), position) for n in (found["of"] or "", *by))
            point = _POINT.match(chars, match.end())  # as in ∇_w L(w)
            end = point.end() if point and _plain(point[1]) == parts[1].text else match.end()
            return Syntax("DERIVATIVE", match[0], position, "", parts), end
    return None


def key_in(name: str) -> tuple[str, ...] | None:
    """What is differentiated and by what, if a name such as ∂L/∂w says so."""
    found = scan(name, 0, 0) if name else None
    return _key(found[0]) if found and found[1] == len(name) else None


def _key(derivative: Syntax) -> tuple[str, ...]:
    return tuple(part.text for part in derivative.parts)


def named(derivative: Syntax, vocabulary: Vocabulary) -> Syntax:
    """The question's symbol for this derivative, or an entry of it, as ∂L/∂b_j is of ∇L."""
    position, (of, *by) = derivative.position, _key(derivative)
    if name := vocabulary.derivatives.get((of, *by)):
        return Syntax("NAME", name, position)
    variables, _, places = zip(*(variable.rpartition("_") for variable in by), strict=True)
    if name := vocabulary.derivatives.get((of, *variables)):
        parts = Syntax("NAME", name, position), Syntax("SUBSCRIPT", "".join(places), position)
        return Syntax("subscript", name, position, "", parts)
    raise not_worked_out(position)


def not_worked_out(position: int) -> Unreadable:
    return Unreadable(
        "This is a derivative. Work it out in terms of the question's symbols.", position=position
    )


def _plain(name: str) -> str:
    """One spelling for each name, as the variable need not be a symbol of the question."""
    name = _SPACING.sub("", name).replace("ell", "l")
    for word in sorted(GREEK, key=len, reverse=True):
        name = name.replace(word, GREEK[word])
    return re.sub(r"(.)(.*?)(?:_?hat|\u0302)", "\\1\u0302\\2", name)
