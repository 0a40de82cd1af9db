"""Typesets a whole statement: what was read as maths, and the rest in grey, as it was written."""

import re
from collections.abc import Mapping

from gradrill_graders.answers.maths.text import ACCENTS, BREAK, GREEK, outside_brackets

_SIGNS = {
    **{letter: rf"\{name} " for name, letter in GREEK.items()},
    **{
        sign: rf"\{name} "
        for sign, name in (
            pair.split(":")
            for pair in """∂:partial ∇:nabla ∑:sum ∏:prod ∫:int √:surd ∞:infty ≈:approx ∝:propto
            ∈:in ≤:le ≥:ge ←:leftarrow →:to ⟶:to ⇒:Rightarrow ⟹:Rightarrow ⇔:Leftrightarrow
            ⟺:Leftrightarrow ∴:therefore ∀:forall ×:times ·:cdot ⊙:odot ⊗:otimes ⊤:top ‖:Vert ±:pm
            ⟨:langle ⟩:rangle ⌊:lfloor ⌋:rfloor ⌈:lceil ⌉:rceil †:dagger ~:sim \\:backslash
            ⪯:preceq ⪰:succeq ≺:prec ≻:succ ≼:preceq ≽:succeq
            ∵:because ^:wedge {:lbrace }:rbrace""".split()  # noqa: SIM905
        )
    },
    **{sign: "\\" + sign for sign in "%&#$_"},
    **{sign: sign for sign in "+-*/=<>()[]|,.;:!?@"},
    "'": "{}'",
    "⟦": "[",
    "⟧": "]",
    BREAK: "",
}
_ARROWS = {
    "=>": r"\Rightarrow ",
    "->": r"\to ",
    "<=": r"\le ",
    "!=": r"\ne ",
    "=\u0338": r"\ne ",
    ">=": r"\ge ",
}
_ACCENTS = {mark: name for name, mark in ACCENTS.items()}
_PIECE = re.compile(
    r"(?P<fraction>\\frac *(\{#*\}) *(\{#*\}))"
    r"|(?P<script>[_^](?:\{#*\}|[a-zA-Z0-9]+|[^\s_^(\[{\\]))"
    r"|(?P<accented>[a-zA-Zα-ω][\u0302-\u0304])|(?P<word>[a-zA-Z]+|[0-9]+)|=>|->|[<>!]=|=\u0338|\s+|.",
    re.DOTALL,
)
_DEEPEST = 4


def typeset(chars: str, formulas: Mapping[tuple[int, int], str]) -> str:
    """`formulas` gives the LaTeX for each span of the text that was read."""
    pieces, done = [], 0
    for (start, end), latex in sorted(formulas.items()):
        pieces += [_grey(chars[done:start]), latex]
        done = end
    return " ".join(filter(None, [*pieces, _grey(chars[done:])]))


def written(chars: str, *, grey: bool = False) -> str:
    return _grey(chars) if grey else _as_written(chars, 0)


def _grey(chars: str) -> str:
    if not chars.strip():
        return ""
    latex = _as_written(chars, 0)
    return "=" if chars.strip() == "=" else rf"\textcolor{{gray}}{{{latex}}}"


def _as_written(chars: str, depth: int) -> str:
    pieces, at = [], 0
    # Only braces hide what they hold, so that a subscript is found inside round brackets.
    outside = outside_brackets(chars, "{", "}") if depth < _DEEPEST else chars.replace("#", "?")
    while match := _PIECE.match(outside, at):
        piece, at = chars[match.start() : match.end()], match.end()
        if match["fraction"]:
            top, bottom = (chars[match.start(n) + 1 : match.end(n) - 1] for n in (2, 3))
            pieces.append(
                rf"\frac{{{_as_written(top, depth + 1)}}}{{{_as_written(bottom, depth + 1)}}}"
            )
        elif match["script"]:
            inside = piece[2:-1] if piece[1] == "{" else piece[1:]
            pieces.append(f"{{}}{piece[0]}{{{_as_written(inside, depth + 1)}}}")
        elif match["accented"]:
            pieces.append(rf"\{_ACCENTS[piece[1]]}{{{_as_written(piece[0], depth)}}}")
        elif piece == "{" and depth < _DEEPEST:
            return "".join(pieces) + _SIGNS[piece] + _as_written(chars[at:], depth + 1)
        elif match["word"]:
            plain = (
                piece
                if len(piece) <= 1 + bool(depth) or piece.isdigit()
                else rf"\mathrm{{{piece}}}"
            )
            pieces.append(rf"\{piece} " if piece in GREEK else plain)
        else:
            pieces.append(r"\ " if piece.isspace() else (_SIGNS | _ARROWS).get(piece, r"\square "))
    return "".join(pieces)
