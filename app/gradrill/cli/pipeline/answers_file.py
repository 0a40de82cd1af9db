"""Typed answers in a text file. Each follows its part's id, unquoted, so that LaTeX is safe."""

import re
from collections.abc import Sequence
from textwrap import dedent

from gradrill_graders.reports import ShownPart
from gradrill_graders.verdicts import Unreadable

# As in "a:", "a =", "(a)", "a)", "a.", "Part a:", "**a:**", "- a:" or "## (a)".
_HEADING = re.compile(
    r"(?i)(?:#+\s*|[-*•] +(?=\S{1,100}[:：]))?\**(?:part\s+)?(?P<name>[\w.()-]{1,100}?)\**"
    r"(?:\s*(?P<sign>[:：=])\**|(?:(?<=\))|\.)(?=\s|$))"
)
_FENCE = re.compile(r"```\w*")
_COLONS = (":", "：")
_LONG = {"working", "prose"}  # kinds of answer that are taken as they are written
_COMMENT = re.compile(r"(^|\s)#.*")


def typed_answers(text: str, parts: Sequence[ShownPart]) -> dict[str, str]:
    names = {plain(name): part.id for part in parts for name in (part.label, part.id) if name}
    kinds = {part.id: part.kind for part in parts}
    lines: dict[str, list[str]] = {}
    current, preamble = None, None
    opened: re.Match[str] | None = None  # the heading of the long answer that is being read
    for number, line in enumerate(text.splitlines(), 1):
        heading = _HEADING.match(bare := line.strip())
        id = names.get(plain(heading["name"])) if heading else None
        is_remark = bare.startswith("#") and not (id and heading and heading.end() == len(bare))
        if _FENCE.fullmatch(bare):
            continue
        if opened and current is not None:
            if is_remark or not (id and heading and _ends_long_answer(line, heading, opened)):
                current += [line] * (not re.match("#(?!#)", line))
                continue
        elif is_remark:
            continue
        if id and id in lines and heading and (line[0].isspace() or heading["sign"] == "="):
            id = None  # a symbol of the same name, in an answer that runs on
        if id and heading:
            if id in lines:
                advice = " If it is within an answer, indent it." * (
                    not _LONG.isdisjoint(kinds.values())
                )
                raise Unreadable(f"Line {number} answers part {id} again.{advice}", line=number)
            opened, rest = heading if kinds[id] in _LONG else None, bare[heading.end() :]
            current = lines[id] = [rest if opened else _COMMENT.sub("", rest)]
        elif current is None:
            preamble = preamble or (number if bare else None)
        elif heading and heading["sign"] in _COLONS:
            ids = ", ".join(part.id for part in parts)
            raise Unreadable(f"Line {number} names no part. The parts are: {ids}.", line=number)
        elif bare:
            current.append(_COMMENT.sub("", bare))
    given = {
        id: "\n".join([first, dedent("\n".join(rest))]).strip()
        for id, (first, *rest) in lines.items()
    }
    typed = [part for part in parts if part.kind != "code"]
    # It is only a title if it cannot be an answer that has lost its heading.
    if preamble and typed and not given.get(typed[0].id):
        message = f"Line {preamble} is in no part. Start each answer as in `{typed[0].id}: ...`."
        raise Unreadable(message, line=preamble)
    return {part.id: _option_ids(part, given[part.id]) for part in typed if part.id in given}


def _ends_long_answer(line: str, heading: re.Match[str], opened: re.Match[str]) -> bool:
    """Words and working have lists and equations, as in "(b) the bias" or "b = 2 w".

    So only a heading at the margin ends them, and only with a colon or in the style of their own.
    """
    if line[0].isspace() or heading["sign"] == "=":
        return False
    style, own = (re.sub(r"\w+(?:[.()-]+\w+)*", "", match[0]) for match in (heading, opened))
    return style == own or (heading["sign"] in _COLONS and line[0] not in "-*•")


def plain(name: str) -> str:
    return re.sub(r"\W|_", "", name).lower()


def _option_ids(part: ShownPart, given: str) -> str:
    """Options are given by their numbers in the statement."""
    if not part.options:
        return given
    ids = {str(number): option.id for number, option in enumerate(part.options, 1)}
    words = [
        word.removesuffix(".") for word in re.findall(r"[^\s,;()\[\]]+", given) if word != "and"
    ]
    if unknown := [word for word in words if word not in (*ids, *ids.values())]:
        raise Unreadable(f"Part {part.id} has options 1 to {len(ids)}, and no {unknown[0][:20]}.")
    return ",".join(ids.get(word, word) for word in words)
