"""Tidies the lines of a working, dropping what only lays them out: numbers, comments and LaTeX's
alignment. Every position is in the whole text, as it was typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from gradrill_graders.answers.maths.limits import MAX_LENGTH
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import Text, outside_brackets, tidy
from gradrill_graders.answers.statements import definitions
from gradrill_graders.answers.working import notation, prose
from gradrill_graders.verdicts import Unreadable

MAX_CHARACTERS = 6000
MAX_LINES = 60  # that are not blank
_IDLE = re.compile(
    r"(?<!\\)#.*|(?:\A|(?<= ))%+ .*|\\(?:tag\*?|label|eqref)\{[^{}]*\}|\$|`|(?<!\\)\\[\[\]()]"
    r"|\\(?:begin|end) *\{(?:align|aligned|equation|gather|gathered|split|eqnarray|multline)\*?\}"
    r"|\\(?:nonumber|notag|qed|square|blacksquare|checkmark)\b|[✓✔∎□■]|\\\\(?:\[\w+\])? *\Z"
    r"|(?:(?<=  )|(?<=\t)|(?<=quad)|(?<=\.\.\.))(?:\(\d\d?\)|\(\*+\))[ \\]*\Z"
    r"|\\left\.|\\right\.|(?<=\^2)_(?:MLE?|MAP)\b"
    r"|\A[ \t]*+(?:(?i:step) \d+[.:)]?|\d\d?[.):](?= )|\((?:\d\d?|[ivx]+)\)(?= +[^-+=/*^ ])"
    r"|(?:[a-h]|[ivx]+)\)|[•*>]+(?= ))"
)
_DASH = re.compile(r"\A[ \t]*- ")
_BRACE = re.compile(rf"\\(?:under|over)brace *({notation.GROUP})(?:[_^]{notation.GROUP})?")
_BOXED = re.compile(r"\\boxed *\{((?=[^=]*=).*)\}")
RELATION = r":=|=:|[!/]=|=\u0338|≠|[<>]=|==?|[≈∝<>≤≥⪯⪰≺≻≼≽←]|\b(?:propto|proportional to)\b"
ARROW = r"<?==?>|<?--?>|<--|[⇒⟹⇔⟺→⟶∴∵∀]"
RELATED = re.compile(rf"(?!{ARROW})(?<![-=])(?:{RELATION})")
_ORDERS = {"succeq": "≥", "succ": ">", "preceq": "≤", "prec": "<", "lt": "<", "gt": ">"}
_ORDERS |= {"Longleftrightarrow": "⇒", "because": "∵", "geqslant": "≥", "leqslant": "≤"}
_COMMAND = re.compile(rf"\\({'|'.join(_ORDERS)})\b|\\(?:overset|stackrel) *\{{[^{{}}]*\}} *\{{=\}}")
_LABEL = re.compile(
    r"(?:\A|[,;:]|\b(?i:let|where|with|and|so|define|then)\b)[ \t]*+"
    r"([^\W\d_]\w{0,19}?)(?:_\{?[a-z,]{1,3}\}?)?(?:\([\w, ]*\))? *:?=(?!>)"
)
_GOES_ON = re.compile(r"[-+*/·×⊙@=(\[{⟦]\Z")


class Line(NamedTuple):
    number: int
    start: int
    typed: str


@dataclass(frozen=True)
class Passage:
    """A line, tidied, with any that only carry on its last formula."""

    text: Text
    lines: tuple[Line, ...]


def passages(typed: str, vocabulary: Vocabulary) -> tuple[list[Passage], Vocabulary]:
    """They come with a vocabulary that can spell whatever the student seems to name."""
    if len(typed) > MAX_CHARACTERS:
        raise Unreadable(f"A working can have {MAX_CHARACTERS:,} characters.")
    lines = [line for line in _lines(typed) if line.typed.strip()]
    if len(lines) > MAX_LINES:
        raise Unreadable(f"A working can have {MAX_LINES} lines.")
    if long := next((line for line in lines if len(line.typed) > MAX_LENGTH), None):
        raise Unreadable(
            f"Line {long.number} is too long: a line can have {MAX_LENGTH:,} characters."
        )
    bullets = sum(bool(_DASH.match(line.typed)) for line in lines) > max(len(lines) / 2, 1)
    texts = [notation.with_constants(_tidied(line, bullets), vocabulary) for line in lines]
    labels = {name for text in texts for name in _LABEL.findall(text.chars)}
    own = [n for n in labels if definitions.can_be_name(n) and not prose.CONTINUING.match(n)]
    vocabulary = definitions.knowing(vocabulary, sorted(own))
    found: list[Passage] = []
    for line, text in zip(lines, texts, strict=True):
        if found and _carries_on(found[-1].text.chars, text.chars, vocabulary):
            before = found.pop()
            positions = [*before.text.positions, *text.positions]
            joined = Text(f"{before.text.chars} {text.chars}", positions)
            found.append(Passage(joined, (*before.lines, line)))
        else:
            found.append(Passage(text, (line,)))
    return [replace(each, text=notation.without_cases(each.text)) for each in found], vocabulary


def _lines(typed: str) -> Iterator[Line]:
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", typed), 1):
        yield Line(number, match.start(), match[1])


def _tidied(line: Line, bullets: bool) -> Text:
    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    def sign(match: re.Match[str]) -> str:
        return _ORDERS.get(match[1], "=").ljust(len(match[0]))

    chars = _IDLE.sub(blank, _DASH.sub(blank, line.typed) if bullets else line.typed)
    chars = _BOXED.sub(lambda m: (m[1] + " ").rjust(len(m[0])), _COMMAND.sub(sign, chars))
    chars = _BRACE.sub(lambda m: m[1].rjust(m.end(1) - m.start()).ljust(len(m[0])), chars)
    if "matrix" not in chars:  # an & only aligns, unless a remark follows it
        chars = re.sub(r"(?<!&)&(?!&)", " ", chars)
    text = tidy(chars)
    return Text(text.chars.replace("\n", " "), [line.start + at for at in text.positions])


def _carries_on(before: str, chars: str, vocabulary: Vocabulary) -> bool:
    """Whether a formula was too long for its line."""
    if not chars or len(before) > MAX_LENGTH or not RELATED.search(before):
        return False
    listing = before.count(r"\begin{cases}") > before.count(r"\end{cases}")
    if listing or (before.endswith("=") and not chars.startswith("=")):
        return True
    if RELATED.search(outside_brackets(chars)) or prose.has_words(chars[:12], vocabulary):
        return False
    unclosed = outside_brackets(before + " ").endswith("#")
    goes_on = _GOES_ON.search(before) and not before.endswith("^*")
    return bool(unclosed or goes_on or chars[0] in "+-·×⊙")
