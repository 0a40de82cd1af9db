"""Typed answers in a text file. Each follows its part's id, unquoted, so that LaTeX is safe."""

import re
from collections.abc import Sequence
from textwrap import dedent

from gradrill_graders import gaps
from gradrill_graders.reports import ShownOption, ShownPart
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
_SPACED_COMMENT = re.compile(r"(^|\s)# .*")
# As in "2: ridge", "2. ridge", "(2) ridge", "2 = B", "2 -> B" or "Blank 2: ridge".
_GAP = re.compile(r"(?i)(?:blank +|item +)?\(?(\d{1,3}) *(?:[:：=)→]|->|-(?= *[a-z])|\.(?!\d))(.*)")
_NEXT_MATCH = re.compile(r"[,;] *(?=\d+ *[:=-])")


def typed_answers(text: str, parts: Sequence[ShownPart]) -> dict[str, str]:
    names = {plain(name): part.id for part in parts for name in (part.label, part.id) if name}
    kinds = {part.id: part.kind for part in parts}
    lines: dict[str, list[str]] = {}
    current, preamble = None, None
    opened: re.Match[str] | None = None  # the heading of the long answer that is being read
    within: ShownPart | None = None  # the part that is being read
    for number, line in enumerate(text.splitlines(), 1):
        heading = _HEADING.match(bare := line.strip())
        id = names.get(plain(heading["name"])) if heading else None
        is_remark = bare.startswith("#") and not (id and heading and heading.end() == len(bare))
        if _FENCE.fullmatch(bare):
            continue
        if within and current is not None and _is_gap(line, within, id):
            current.append(_uncommented(bare, within))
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
            within = next(part for part in parts if part.id == id)
            current = lines[id] = [rest if opened else _uncommented(rest, within)]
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
    return {part.id: _as_sent(part, given[part.id]) for part in typed if part.id in given}


def _is_gap(line: str, part: ShownPart, other: str | None) -> bool:
    """If a part has the same number, the line is a gap's only where it is indented."""
    return bool(part.gaps and _GAP.match(line.strip()) and (line[0].isspace() or not other))


def _uncommented(text: str, part: ShownPart) -> str:
    """In words, "#1" is an answer, so a remark there needs a space after its sign."""
    return (_SPACED_COMMENT if part.kind == "text" or part.gaps else _COMMENT).sub("", text)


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


def _as_sent(part: ShownPart, given: str) -> str:
    if not part.gaps:
        return _option_ids(part.options, given, f"Part {part.id}")
    if part.kind == "matching":
        given = _NEXT_MATCH.sub("\n", given)
    lines = [line.strip() for line in given.splitlines() if line.strip()]
    if len(lines) == len(part.gaps) == 1 and not re.match(r"1\s*:", lines[0]):
        lines = [f"1: {lines[0]}"]
    by_id = {gap.id: gap for gap in part.gaps}
    filled: dict[str, str] = {}
    for line in lines:
        if not (found := _GAP.match(line)) or (id := found[1]) not in by_id:
            how = f"a number from 1 to {len(by_id)} and a colon"
            raise Unreadable(f"Start each line of part {part.id} with {how}.")
        if filled.get(id):
            raise Unreadable(f"Part {part.id} answers number {id} twice.")
        options, whose = part.options_of(by_id[id]), f"Number {id} of part {part.id}"
        filled[id] = _option_ids(options, found[2].strip(), whose, lettered=True)
    return gaps.join(filled)


def _option_ids(
    options: Sequence[ShownOption], given: str, whose: str, *, lettered: bool = False
) -> str:
    """Options are given by their numbers or letters in the statement, or else by their words."""
    if not options:
        return given
    labels = [gaps.letter(n) if lettered else o.label or str(n + 1) for n, o in enumerate(options)]
    ids = {option.id: option.id for option in options}
    if not any(option.text.strip("$.").isdecimal() for option in options):
        ids |= {str(number): option.id for number, option in enumerate(options, 1)}
    ids |= {label.lower(): option.id for label, option in zip(labels, options, strict=True)}
    words = [
        word.removesuffix(".") for word in re.findall(r"[^\s,;()\[\]]+", given) if word != "and"
    ]
    unknown = [word for word in words if word.lower() not in ids]
    said = [o for o in options if o.text.lower().rstrip(".") == given.lower().rstrip(".")]
    # Among numbered options, any other number may be a slip for one of theirs.
    could_be_label = given in labels or (given.isdecimal() and labels[0].isdecimal())
    if len(said) == 1 and not could_be_label and (unknown or said[0].text == given):
        return said[0].id
    if unknown:
        known = f"options {labels[0]} to {labels[-1]}"
        raise Unreadable(f"{whose} has {known}, and no {unknown[0][:20]}.")
    return ",".join(ids[word.lower()] for word in words)
