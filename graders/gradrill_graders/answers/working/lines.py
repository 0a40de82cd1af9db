"""Splits a working into lines, and those into chains: formulas that are joined by relations.

    so dL/dw = 2 X^T r          one chain of three sides, which is "plain"
    = 2 X^T (Xw - y),
    where r = Xw - y            one of two sides, which serves the chain before it

Every position is in the whole text, as it was typed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from gradrill_graders.answers.maths.limits import MAX_LENGTH
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, Text, outside_brackets, tidy
from gradrill_graders.answers.statements import definitions
from gradrill_graders.answers.working import notation, prose
from gradrill_graders.verdicts import Unreadable

MAX_CHARACTERS = 6000
MAX_LINES = 60  # that are not blank
MAX_SIDES = 200

Mood = Literal["plain", "let", "where", "cited", "supposed", "or", "guessed"]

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
_RELATION = r":=|=:|[!/]=|=\u0338|≠|[<>]=|==?|[≈∝<>≤≥⪯⪰≺≻≼≽←]|\b(?:propto|proportional to)\b"
_ARROW = r"<?==?>|<?--?>|[⇒⟹⇔⟺→⟶∴∵∀]"
_JOINT = re.compile(
    rf"(?P<stop>{_ARROW}|[;&]|,(?!(?<=\d,)\d)|:(?!=)|(?<=[^\s.])\.(?= ))|{_RELATION}"
)
_RELATED = re.compile(rf"(?!{_ARROW})(?<![-=])(?:{_RELATION})")
_MEANINGS = {"==": "=", "=:": "=", "<=": "<", ">=": ">", "/=": "≠", "!=": "≠", "=\u0338": "≠"}
_MEANINGS |= dict.fromkeys("≤⪯≺≼", "<") | dict.fromkeys("≥⪰≻≽", ">")
_MEANINGS |= {"propto": "∝", "proportional to": "∝"}
_ORDERS = {"succeq": "≥", "succ": ">", "preceq": "≤", "prec": "<", "lt": "<", "gt": ">"}
_ORDERS |= {"Longleftrightarrow": "⇒", "because": "∵", "geqslant": "≥", "leqslant": "≤"}
_COMMAND = re.compile(rf"\\({'|'.join(_ORDERS)})\b|\\(?:overset|stackrel) *\{{[^{{}}]*\}} *\{{=\}}")
_RANGE = re.compile(
    r"(?<![\w{(])[a-z](?:, ?[a-z])? ?= ?[01] ?(?:to|(?:, ?2)?[, ]*\.{2,3}[, ]*) ?\w\b"
)
_CASE = re.compile(
    r"(?<![\w^'}/*+-])([a-z]) *(==?|!=|/=|≠|=\u0338) *([a-z])(?= *(?:[,;:.)]|\Z|[a-z]{2}))"
)
_OTHERWISE = re.compile(r"(?i)\b(?:otherwise|else|off[- ]diagonal)\b")
_BRACKETS = re.compile(r"(?<![^\s,&])(?:\(#*\)|\[#*\])")
_SIZE = re.compile(r" *\w ?[x×] ?\w *")
_LABEL = re.compile(
    r"(?:\A|[,;:]|\b(?i:let|where|with|and|so|define|then)\b)[ \t]*+"
    r"([^\W\d_]\w{0,19}?)(?:_\{?[a-z,]{1,3}\}?)?(?:\([\w, ]*\))? *:?=(?!>)"
)
_GOES_ON = re.compile(r"[-+*/·×⊙@=(\[{⟦]\Z")
_BLANK = " \t" + BREAK


class Line(NamedTuple):
    number: int
    start: int
    typed: str


class Case(NamedTuple):
    """A condition on two indices, as in "for i ≠ j"."""

    first: str
    second: str
    equal: bool


@dataclass(frozen=True)
class Passage:
    """A line, tidied, with any that only carry on its last formula."""

    text: Text
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Piece:
    relation: str  # to the piece before it: =, :=, ≈, ∝, <, >, ≠ or ←
    text: Text
    span: tuple[int, int]  # in its passage
    line: int
    passage: int  # the number of its first line
    cases: tuple[Case, ...] = ()
    hedged: bool = False  # its line has a word such as "for" or "check"
    conditional: bool = False  # it has one as plain as "if"


@dataclass
class Chain:
    pieces: list[Piece]
    mood: Mood = "plain"  # one that is "guessed" has no relation sign, but may give the answer
    worded: bool = False
    stationary: bool = False  # something has been said of a gradient being 0
    headless: bool = False  # it starts with a relation, and nothing came before


@dataclass
class Script:
    passages: list[Passage] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)


def split(typed: str, vocabulary: Vocabulary) -> Script:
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
    texts = [_tidied(line, bullets) for line in lines]
    labels = {name for text in texts for name in _LABEL.findall(text.chars)}
    own = [n for n in labels if definitions.can_be_name(n) and not prose.PRONOUN.match(n)]
    splitter = _Splitter(definitions.knowing(vocabulary, sorted(own)))
    for line, text in zip(lines, texts, strict=True):
        splitter.add(line, text)
    script = splitter.split()
    if sum(len(chain.pieces) for chain in script.chains) > MAX_SIDES:
        raise Unreadable(f"A working can have {MAX_SIDES} formulas.")
    return script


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


class _Fragment(NamedTuple):
    """Maths between words or stops, with all that was said since the last equation."""

    said: str
    parts: list[tuple[str, int, int]]  # each side's relation and span


class _Splitter:
    def __init__(self, vocabulary: Vocabulary):
        self.vocabulary = vocabulary
        self.script = Script()
        self.open: Chain | None = None  # which a line that starts with = carries on
        self.cases: tuple[Case, ...] = ()
        self.stationary = False

    def add(self, line: Line, text: Text) -> None:
        passages = self.script.passages
        if passages and self.carries_on(passages[-1].text.chars, text.chars):
            before = passages.pop()
            positions = [*before.text.positions, *text.positions]
            joined = Text(f"{before.text.chars} {text.chars}", positions)
            passages.append(Passage(joined, (*before.lines, line)))
        else:
            passages.append(Passage(text, (line,)))

    def carries_on(self, before: str, chars: str) -> bool:
        """Whether a formula was too long for its line."""
        if not chars or len(before) > MAX_LENGTH or not _RELATED.search(before):
            return False
        listing = before.count(r"\begin{cases}") > before.count(r"\end{cases}")
        if listing or (before.endswith("=") and not chars.startswith("=")):
            return True
        if _RELATED.search(outside_brackets(chars)) or prose.has_words(chars[:12], self.vocabulary):
            return False
        unclosed = outside_brackets(before + " ").endswith("#")
        goes_on = _GOES_ON.search(before) and not before.endswith("^*")
        return bool(unclosed or goes_on or chars[0] in "+-·×⊙")

    def split(self) -> Script:
        passages = self.script.passages
        passages[:] = [replace(each, text=notation.without_cases(each.text)) for each in passages]
        for passage, after in zip(passages, [*passages[1:], None], strict=False):
            self.passage(passage, heads=bool(after and after.text.chars.startswith("=")))
        return self.script

    def passage(self, passage: Passage, *, heads: bool) -> None:
        text = passage.text
        chars, cases = self.conditions(self.opened(text.chars))
        fragments, said = self.fragments(chars)
        everything = " ".join([*(fragment.said for fragment in fragments), said])
        worded = bool(re.search("[A-Za-z]{2}", everything))
        if cases or (worded and not chars.lstrip().startswith("=")):
            otherwise = self.cases and _OTHERWISE.search(everything)
            self.cases = cases or ((self.cases[0]._replace(equal=False),) if otherwise else ())
        hedges = bool(prose.SUPPOSING.search(everything)), prose.is_conditional(everything, chars)
        self.stationary |= bool(prose.STATIONARY.search(everything))

        def piece(relation: str, start: int, end: int) -> Piece:
            cut = text.cut(start, end)
            line = max(n.number for n in passage.lines if n.start <= cut.positions[0])
            first = passage.lines[0].number
            return Piece(relation, cut, (start, end), line, first, self.cases, *hedges)

        mood: Mood = "plain"
        said, earlier = "", None
        for fragment in fragments:
            said += fragment.said
            pieces = [piece(*part) for part in fragment.parts]
            last = fragment is fragments[-1] and not chars[pieces[-1].span[1] :].strip(" .")
            if len(pieces) == 1 and not _RELATED.search(chars, *pieces[0].span):
                if last and earlier and re.search(r"(?i)\bor(?: \w+)?\W*\Z", said):
                    earlier.pieces.append(replace(pieces[0], relation="="))
                    earlier.mood = "or" if earlier.mood == "plain" else earlier.mood
                elif last and heads and (not worded or said.rstrip().endswith(":")):
                    self.begin(Chain(pieces))
                elif last and (prose.ANSWERING.search(said) or not (worded or earlier)):
                    self.script.chains.append(Chain(pieces, "guessed", worded, headless=True))
                said += f" {pieces[0].text.chars} "
                continue
            mood = _mood(said, mood)
            if mood == "or" and earlier and earlier.mood == "plain":
                earlier.mood = "or"
            earlier = self.chain(
                pieces, said, Chain([], mood, worded, self.stationary), first=not earlier
            )
            said = ""

    def chain(self, pieces: list[Piece], said: str, chain: Chain, *, first: bool) -> Chain:
        if not pieces[0].text.chars and len(pieces) > 1:
            labelled = re.search(r"[A-Za-z] *\Z", said) and not prose.PRONOUN.search(said)
            if self.open and not labelled:
                self.open.pieces += pieces[1:]
                return self.open
            pieces, chain.headless = pieces[1:], not labelled
            if labelled and (label := re.search(r"(?i)(gradient|hessian) *\Z", said)):
                pieces.insert(0, _named(pieces[0], label[1].lower()))
        chain.pieces = pieces
        if len(pieces) > 1 and pieces[1].relation == ":=":
            chain.mood = "let"
        aside = chain.mood == "where" or (not first and chain.mood in ("cited", "supposed"))
        self.begin(chain, aside=aside and self.open is not None)
        return chain

    def begin(self, chain: Chain, *, aside: bool = False) -> None:
        self.script.chains.append(chain)
        self.open = self.open if aside else chain

    def opened(self, chars: str) -> str:
        """Turns the brackets round a remark into stops, and blanks a note of a size."""
        for match in _BRACKETS.finditer(outside_brackets(chars)):
            start, end = match.span()
            inside = chars[start + 1 : end - 1]
            indicator = chars[start] == "[" and _CASE.fullmatch(inside.strip())
            if _SIZE.fullmatch(inside) and inside.strip()[0] in (*self.vocabulary.sizes, "1"):
                product = re.fullmatch(r"\w x \w", inside) and "x" in self.vocabulary.extents
                chars = chars if product else chars[:start] + " " * (end - start) + chars[end:]
            elif not indicator and self.is_remark(inside):
                chars = f"{chars[:start]}∵{inside};{chars[end:]}"
        return chars

    def is_remark(self, inside: str) -> bool:
        outside = outside_brackets(inside)
        if _RELATED.search(outside):
            return True
        words = [outside[start:end] for start, end in prose.runs(outside, self.vocabulary)]
        return any(" " in run or run.lower() in prose.LISTED or run == inside for run in words)

    def conditions(self, chars: str) -> tuple[str, tuple[Case, ...]]:
        """Takes out what is said of indices, which is no equation to check."""
        chars = _RANGE.sub(lambda match: ";".ljust(len(match[0])), chars)
        cases = []
        for match in _CASE.finditer(outside_brackets(chars)):
            symbols = self.vocabulary.extents.keys() - set(self.vocabulary.sizes)
            before = chars[: match.start()].rstrip(_BLANK)[-1:]
            if symbols.isdisjoint(match.group(1, 3)) and not (before and before in "=+-*/"):
                cases.append(Case(match[1], match[3], match[2] in ("=", "==")))
                chars = chars[: match.start()] + ";".ljust(len(match[0])) + chars[match.end() :]
        return chars, tuple(cases)

    def fragments(self, chars: str) -> tuple[list[_Fragment], str]:
        """They come with whatever is said after the last."""
        outside = outside_brackets(chars)
        joints = [(m.start(), m.end(), bool(m["stop"])) for m in _JOINT.finditer(outside)]
        spoken = re.sub("propto|proportional to", lambda match: "=" * len(match[0]), outside)
        joints += [(start, end, True) for start, end in prose.runs(spoken, self.vocabulary)]
        fragments: list[_Fragment] = []
        parts: list[tuple[str, int, int]] = []
        at, relation, said = 0, "", ""
        for start, end, stop in [*sorted(joints), (len(chars), len(chars), True)]:
            if start < at:
                continue
            side = chars[at:start]
            left = at + len(side) - len(side.lstrip(_BLANK))
            parts.append((relation, left, max(left, at + len(side.rstrip(_BLANK)))))
            at, relation = end, "" if stop else _MEANINGS.get(chars[start:end], chars[start:end])
            if stop:
                if len(parts) > 1 or side.strip(_BLANK):
                    fragments.append(_Fragment(said, parts))
                    said = ""
                said, parts = f"{said} {chars[start:end]}", []
        return fragments, said


def _named(piece: Piece, name: str) -> Piece:
    """A first side that was written as a word."""
    text = Text(name, [piece.text.positions[0]] * (len(name) + 1))
    return replace(piece, relation="", text=text, span=(0, 0))


def _mood(said: str, before: Mood) -> Mood:
    """What the words in front of an equation make of it. After a bare "and" it is as before."""
    if re.fullmatch(r"[\s,]*(?:and)?\s*", said) and before != "supposed":
        return before
    if re.search(r"(?i)\bor\W*\Z", said):
        return "or"
    recent = prose.CONCLUDING.split(said)[-1]
    nearest = re.split("[,;:]", recent)[-1]
    if prose.LET.search(nearest):
        return "let"
    if prose.WHERE.search(nearest):
        return "where"
    if prose.SUPPOSING.search(nearest):
        return "supposed"
    return "cited" if prose.CITING.search(recent) else "plain"
