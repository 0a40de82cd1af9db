"""GIFT, Moodle's format for questions that are typed as text.

Moodle's rules are followed. Where a file breaks them in a way that can mean only one thing, such
as LaTeX whose braces are not escaped, it is read as it was meant.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from inspect import cleandoc

from gradrill.base.errors import Invalid
from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import answers, cloze
from gradrill.catalogue.quizzes.entries import Body, Entry, last_folder
from gradrill.catalogue.quizzes.omissions import ONLY_TEXT, LeftOut, number_in
from gradrill.catalogue.quizzes.scanning import words_of
from gradrill.catalogue.quizzes.sources import Fetch
from gradrill.catalogue.quizzes.text import Format, Texts, format_named

# An escaped sign is held as a private-use character until its text has been cut out.
_SIGNS = "\\:#={}~"
_HELD = {sign: chr(0xF0000 + place) for place, sign in enumerate(_SIGNS)}
_RELEASED = str.maketrans({held: sign for sign, held in _HELD.items()})
_NEW_LINE = re.compile(r"\\n")
_NEW_LINE_BUT_LATEX = re.compile(
    r"\\n(?!(?:abla|e[qg]?|u|i|ot|otin|[lg]eq|mid|ewline|olimits)(?![a-z]))"
)
_TRUTH = re.compile(r"\s*(T|TRUE|F|FALSE)\s*(?:#|$)", re.IGNORECASE)
_TITLE = re.compile(r"\s*::(.*?)::", re.DOTALL)
_FORMAT = re.compile(r"\s*\[(html|markdown|plain|moodle)\]")
_WEIGHT = re.compile(r"\s*%(-?[\d.,]+)%")
_FEEDBACK = re.compile(r"(?<!&)#")


@dataclass
class _Block:
    line: int
    text: str


def is_gift(text: str) -> bool:
    """Other text has braces too, but most of them do not open with one of GIFT's signs."""
    blocks = [block.text for block in _blocks(text) if not block.text.startswith("$CATEGORY:")]
    keys = [block[slice(*spans[0])] for block in blocks if (spans := _answer_spans(block))]
    keyed = sum(bool(key[1:-1].strip()) for key in keys)
    is_most = 2 * len(keys) >= sum("{" in block for block in blocks)
    return bool(keys) and is_most and (keyed > 0 or 2 * len(keys) >= len(blocks))


def entries(text: str, fetch: Fetch) -> Iterator[Entry]:
    topic, blocks = "", _blocks(text)
    if blocks and _depth(blocks[-1].text) > 0 and not _answer_spans(blocks[-1].text):
        raise Invalid(
            f"The file is cut short: the question on line {blocks[-1].line} has a {{ with no }}."
        )
    for block in blocks:
        if block.text.startswith("$CATEGORY:"):
            topic = last_folder(_released(block.text.removeprefix("$CATEGORY:")))
            continue
        for line, question in _questions(block):
            title = _TITLE.match(question)
            name, rest = (
                (words_of(_released(title[1])), question[title.end() :])
                if title
                else ("", question)
            )
            yield Entry(name, topic, partial(_read, rest.strip()), fetch, line)


def _blocks(text: str) -> list[_Block]:
    """A blank line ends a question, unless its answers are plainly still to come."""
    held = re.sub(r"\\([\\:#={}~])", lambda escape: _HELD[escape[1]], text)
    blocks: list[tuple[int, list[str]]] = []
    ended, depth, has_answers = True, 0, False
    for number, line in enumerate(re.split("\r\n?|\n", held), 1):
        start = line.lstrip()
        if start.startswith("//"):
            continue
        if not start:
            ended = True
            continue
        last = blocks[-1][1] if blocks else ["$CATEGORY:"]
        is_title_alone = len(last) == 1 and _TITLE.fullmatch(last[0].rstrip())
        goes_on = start[0] in "=~#}" if depth > 0 else start[0] == "{" and not has_answers
        if (
            (ended and not goes_on and not is_title_alone)
            or (_TITLE.match(start) and (has_answers or ended))
            or start.startswith("$CATEGORY:")
            or last[0].startswith("$CATEGORY:")
        ):
            blocks.append((number, [start]))
            depth, has_answers = 0, False
        else:
            last.append(line)
        ended, depth, has_answers = False, depth + _depth(line), has_answers or "{" in line
    return [_Block(line, "\n".join(lines).strip()) for line, lines in blocks]


def _depth(text: str) -> int:
    return text.count("{") - text.count("}")


def _questions(block: _Block) -> Iterator[tuple[int, str]]:
    """Several, if each ends its line with its answers and no blank line parts them."""
    spans = _answer_spans(block.text)
    ends = [end for _, end in spans]
    if cloze.START.search(block.text) or any(
        block.text[e : e + 80].lstrip(" \t.")[:1] not in "\n" for e in ends
    ):
        ends = []
    line, start = block.line, 0
    for end in [*ends[:-1], len(block.text)]:
        yield line, (question := block.text[start:end]).lstrip(" \t.").strip()
        line, start = line + question.count("\n") + (not start), end


def _brace_spans(text: str) -> list[tuple[int, int]]:
    spans, opened = [], []
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and len(opened) == 1:
            spans.append((opened.pop(), brace.end()))
        elif opened:
            opened.pop()
    return spans


def _answer_spans(text: str) -> list[tuple[int, int]]:
    """The braces that hold answers. The others are LaTeX or code."""
    keyed, empty = [], []
    for start, end in _brace_spans(text):
        inside = text[start + 1 : end - 1].strip()
        is_argument = re.search(r"(?<!_)[_^]$|\\[a-zA-Z]+$|\}$", text[max(start - 20, 0) : start])
        is_truth = _TRUTH.match(inside) and not is_argument
        if inside[:1] in ("=", "~", "#") or is_truth or cloze.START.match(text, start):
            keyed.append((start, end))
        elif not inside and start and not text[end : end + 80].strip(" .\n"):
            empty.append((start, end))
    return keyed or empty


def _read(question: str, texts: Texts) -> Body:
    named = _FORMAT.match(question)
    format = format_named(named[1] if named else "", "auto")
    question = question[named.end() :] if named else question
    if cloze.START.search(question):
        blanks = cloze.read(_released(question), format, texts)
        return Body("", blanks, cloze.weight_of(blanks))
    braces = _brace_spans(question)
    # Moodle takes {Paris} for a short answer.
    spans = _answer_spans(question) or [
        s for s in braces if len(braces) == 1 and not question[s[1] :].strip(".")
    ]
    if not spans:
        if _depth(question):
            raise LeftOut("Its braces do not pair up. In text, write \\{ and \\}.")
        raise LeftOut("Its answers do not start with =, ~ or #." if braces else ONLY_TEXT)
    reader = _Answers(format, texts)
    found = [reader.read(question[start + 1 : end - 1]) for start, end in spans]
    solution = "\n\n".join(filter(None, reader.general))
    ends = [0, *(place for span in spans for place in span), len(question)]
    around = [
        _released(question[start:end]) for start, end in zip(ends[::2], ends[1::2], strict=True)
    ]
    # After a question mark, what follows the answers is no more than a full stop.
    if not around[-1].strip(" .\n") and (
        not around[-1].strip() or re.search(r"[?.!]\s*$", around[-2])
    ):
        around[-1] = ""
    gaps = [o.Gap(a) for a in found if isinstance(a, o.Text | o.Number | o.Choice)]
    is_within = len(found) > 1 or (words_of(around[-1]) and not isinstance(found[0], o.Choice))
    if is_within and len(gaps) == len(found):
        marks = [*map(texts.lift, gaps), ""]
        text = "".join(words + mark for words, mark in zip(around, marks, strict=True))
        return Body("", texts.blanks(texts.markdown(text, format)), solution=solution)
    if len(found) > 1:
        raise LeftOut("It has several sets of answers. Put a blank line between questions.")
    blank = texts.lift("\\_" * 5) if gaps and words_of(around[-1]) else ""
    statement = texts.markdown(blank.join(around), format)
    if answer := found[0]:
        return Body(statement, answer, solution=solution)
    return Body(statement, answers.essay(solution, 1, texts))


class _Answers:
    def __init__(self, format: Format, texts: Texts) -> None:
        self._format, self._texts = format, texts
        self.general: list[str] = []

    def read(self, inside: str) -> o.Answer | None:
        """None for an essay."""
        if "####" in inside:
            inside, _, general = inside.rpartition("####")
            self.general.append(self._markdown(general))
        if not (inside := inside.strip()):
            return None
        if inside[0] == "#":
            return self._number(inside[1:].strip())
        if truth := _TRUTH.match(inside):
            _, wrong, right, *_ = [*_FEEDBACK.split(inside, 2), "", ""]
            return o.TrueFalse(truth[1][0] in "Tt", self._markdown(right), self._markdown(wrong))
        listed = _listed(inside)
        if any(sign == "~" for sign, _ in listed):
            weighed = [self._weighed(text, sign == "=") for sign, text in listed]
            options = [o.Option(self._markdown(text), credit, why) for text, credit, why in weighed]
            has_one = any(
                s == "=" and x.credit >= 1 for (s, _), x in zip(listed, options, strict=True)
            )
            return answers.choice(options, many=not has_one)
        if len(listed) > 1 and all("->" in text for _, text in listed):
            sides = (text.partition("->") for _, text in listed)
            return answers.matching(
                o.Pair(self._markdown(a), self._markdown(b)) for a, _, b in sides
            )
        weighed = [self._weighed(text, True) for _, text in listed]
        wordings = (
            o.Wording(_released(_FORMAT.sub("", text)), credit, why)
            for text, credit, why in weighed
        )
        return answers.text(wordings, wildcards=True)

    def _number(self, inside: str) -> o.Number:
        values, otherwise = [], ""
        for sign, listed in _listed(inside):
            text, credit, feedback = self._weighed(listed, sign == "=")
            text = _released(text).strip()
            if text in ("", "*"):
                otherwise = answers.any_other(credit * bool(text), feedback)
            elif ".." in text:
                low, _, high = text.partition("..")
                values.append(answers.between(number_in(low), number_in(high), credit, feedback))
            else:
                key, _, tolerance = text.partition(":")
                within = abs(number_in(tolerance or "0"))
                values.append(o.Value(number_in(key), within, credit=credit, feedback=feedback))
        return answers.number(values, otherwise)

    def _weighed(self, listed: str, is_right: bool) -> tuple[str, float, str]:
        """Its text, its credit and its feedback."""
        weight = _WEIGHT.match(listed)
        text, feedback, *_ = [*_FEEDBACK.split(listed[weight.end() if weight else 0 :], 1), ""]
        return text, number_in(weight[1]) / 100 if weight else is_right, self._markdown(feedback)

    def _markdown(self, text: str) -> str:
        named = _FORMAT.match(text)
        format = format_named(named[1] if named else "", self._format)
        # The further lines of an answer are indented only to line up in the file.
        return self._texts.markdown(
            _released(cleandoc(text[named.end() if named else 0 :])), format
        )


def _listed(inside: str) -> list[tuple[str, str]]:
    """Each answer, with its sign. If each has a line, a sign within a line is part of its text."""
    inside = inside if inside[:1] in ("=", "~") else f"={inside}"
    starts = re.findall(r"(?m)^[ \t]*(~?=|~%?)", inside)
    by_line = len(starts) > 1 and bool({"=", "~=", "~%"} & set(starts))
    by_line = by_line and not re.search(r"(?m)^[^#\n]*[^\s#][ \t]+~[^\s\d]", inside)
    pieces = re.split(r"(?m)(?:^[ \t]*|(?=~%))(~?=|~)" if by_line else "(~=|[=~])", inside)
    return [(sign[-1], text) for sign, text in zip(pieces[1::2], pieces[2::2], strict=True)]


def _released(text: str) -> str:
    has_maths = re.search(r"\$|\\[(\[]", text)
    return (_NEW_LINE_BUT_LATEX if has_maths else _NEW_LINE).sub("\n", text).translate(_RELEASED)
