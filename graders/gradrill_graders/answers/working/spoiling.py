"""Puts slips into a right working, to prove that they would be found."""

import re
from collections.abc import Iterator

from gradrill_graders.answers.working.lines import Line
from gradrill_graders.answers.working.reading import EQUALITIES, Reading
from gradrill_graders.answers.working.task import Task

# A formula that is 0 is not changed by the first, nor one after ∝ by the first two.
_SLIPS = ("-({})", "({}) + 1", "exp({})")
_CORE = re.compile(r"(?s)(\\?arg\W*m(?:in|ax)\W?(?:_\S+)?)?(.*?)(\+\W*(?:const\w*|[Cc]))?")


def slipped(typed: str, task: Task) -> Iterator[tuple[Line, list[str]]]:
    """Each line that claims something, and whole workings in which its last formula is spoilt."""
    reading = Reading(typed, task)
    last = {
        side.piece.passage: side.piece
        for claim in reading.claims
        for side in claim.sides[1:]
        if side.piece.relation in (*EQUALITIES, "∝")
        and claim.chain.mood in ("plain", "let", "cited")
        if side.piece.span != (0, 0)
    }
    for passage in reading.script.passages:
        first, final = passage.lines[0], passage.lines[-1]
        if (piece := last.get(first.number)) and (core := _CORE.fullmatch(piece.text.chars)):
            chars, (start, end) = passage.text.chars, (piece.span[0] + at for at in core.span(2))
            lines = (chars[:start] + slip.format(core[2]) + chars[end:] for slip in _SLIPS)
            after = typed[final.start + len(final.typed) :]
            yield first, [typed[: first.start] + line + after for line in lines]
