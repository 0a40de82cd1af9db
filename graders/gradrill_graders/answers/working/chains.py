"""Splits the lines of a working into chains: formulas that are joined by relations.

so dL/dw = 2 X^T r          one chain of three pieces, which is "plain"
= 2 X^T (Xw - y),
where r = Xw - y            one of two pieces, which serves the chain before it
"""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, Text, outside_brackets
from gradrill_graders.answers.working import prose
from gradrill_graders.answers.working.lines import ARROW, RELATED, RELATION, Passage, passages
from gradrill_graders.verdicts import Unreadable

MAX_SIDES = 200

Mood = Literal["plain", "let", "where", "cited", "supposed", "or", "guessed"]

_JOINT = re.compile(rf"(?P<stop>{ARROW}|[;&]|,(?!(?<=\d,)\d)|:(?!=)|(?<=[^\s.])\.(?= ))|{RELATION}")
_MEANINGS = {"==": "=", "=:": "=", "<=": "<", ">=": ">", "/=": "≠", "!=": "≠", "=\u0338": "≠"}
_MEANINGS |= dict.fromkeys("≤⪯≺≼", "<") | dict.fromkeys("≥⪰≻≽", ">")
_MEANINGS |= {"propto": "∝", "proportional to": "∝"}
_RANGE = re.compile(
    r"(?<![\w{(])[a-z](?:, ?[a-z])? ?= ?[01] ?(?:to|(?:, ?2)?[, ]*\.{2,3}[, ]*) ?\w\b"
)
_CASE = re.compile(
    r"(?<![\w^'}/*+-])([ci-n]) *(==?|!=|/=|≠|=\u0338) *([ci-n])"
    r"(?= *(?:[,;:.)]|\Z)| +(?:and|or|then|so|we|the|this|it|gives|only|case|terms?|otherwise)\b)"
)
_OTHERWISE = re.compile(r"(?i)\b(?:otherwise|else|off[- ]diagonal)\b")
_BRACKETS = re.compile(r"(?<![^\s,&])(?:\(#*\)|\[#*\])")
_FACTOR = re.compile(r"[*⊙·=] *\Z")  # before (z > 0), which is then no remark
_SIZE = re.compile(r" *\w ?[x×] ?\w *")
_BLANK = " \t" + BREAK


class Case(NamedTuple):
    """A condition on two indices, as in "for i ≠ j"."""

    first: str
    second: str
    equal: bool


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
    passages: list[Passage]
    chains: list[Chain]


def split(typed: str, vocabulary: Vocabulary) -> Script:
    found, spelling = passages(typed, vocabulary)
    splitter = _Splitter(spelling)
    for passage, after in zip(found, [*found[1:], None], strict=False):
        splitter.passage(passage, heads=bool(after and after.text.chars.startswith("=")))
    if sum(len(chain.pieces) for chain in splitter.chains) > MAX_SIDES:
        raise Unreadable(f"A working can have {MAX_SIDES} formulas.")
    return Script(found, splitter.chains)


class _Fragment(NamedTuple):
    """Maths between words or stops, with all that was said since the last equation."""

    said: str
    parts: list[tuple[str, int, int]]  # each side's relation and span


class _Splitter:
    def __init__(self, vocabulary: Vocabulary):
        self.vocabulary = vocabulary
        self.chains: list[Chain] = []
        self.open: Chain | None = None  # which a line that starts with = carries on
        self.cases: tuple[Case, ...] = ()
        self.stationary = False

    def passage(self, passage: Passage, *, heads: bool) -> None:
        chars, cases = self.conditions(self.opened(passage.text.chars))
        fragments, said = self.fragments(chars)
        everything = " ".join([*(fragment.said for fragment in fragments), said])
        worded = bool(re.search("[A-Za-z]{2}", everything))
        if cases or (worded and not chars.lstrip().startswith("=")):
            otherwise = self.cases and _OTHERWISE.search(everything)
            self.cases = cases or ((self.cases[0]._replace(equal=False),) if otherwise else ())
        hedges = bool(prose.SUPPOSING.search(everything)), prose.is_conditional(everything, chars)
        self.stationary |= bool(prose.STATIONARY.search(everything))

        def piece(relation: str, start: int, end: int) -> Piece:
            cut = Text(chars, passage.text.positions).cut(start, end)
            line = max(n.number for n in passage.lines if n.start <= cut.positions[0])
            first = passage.lines[0].number
            return Piece(relation, cut, (start, end), line, first, self.cases, *hedges)

        mood: Mood = "plain"
        said, earlier = "", None
        for fragment in fragments:
            said += fragment.said
            pieces = [piece(*part) for part in fragment.parts]
            last = fragment is fragments[-1] and not chars[pieces[-1].span[1] :].strip(" .")
            if len(pieces) == 1 and not RELATED.search(chars, *pieces[0].span):
                if last and earlier and re.search(r"(?i)\bor(?: \w+)?\W*\Z", said):
                    earlier.pieces.append(replace(pieces[0], relation="="))
                    earlier.mood = "or" if earlier.mood == "plain" else earlier.mood
                elif last and heads and (not worded or said.rstrip().endswith(":")):
                    self.begin(Chain(pieces))
                elif last and (prose.ANSWERING.search(said) or not (worded or earlier)):
                    self.chains.append(Chain(pieces, "guessed", worded, headless=True))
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
            labelled = re.search(r"[A-Za-z] *\Z", said) and not prose.CONTINUING.search(said)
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
        self.chains.append(chain)
        self.open = self.open if aside else chain

    def opened(self, chars: str) -> str:
        """Turns the brackets round a remark into stops, and blanks a note of a size."""
        for match in _BRACKETS.finditer(outside_brackets(chars)):
            start, end = match.span()
            inside = chars[start + 1 : end - 1]
            factor = _FACTOR.search(chars[:start]) or chars[end:].lstrip()[:1] in [*"*⊙·"]
            indicator = factor or (chars[start] == "[" and _CASE.fullmatch(inside.strip()))
            if _SIZE.fullmatch(inside) and inside.strip()[0] in (*self.vocabulary.sizes, "1"):
                product = re.fullmatch(r"\w x \w", inside) and "x" in self.vocabulary.extents
                chars = chars if product else chars[:start] + " " * (end - start) + chars[end:]
            elif not indicator and self.is_remark(inside):
                amid = re.match(r" *[-+] ", chars[end:]) and not RELATED.search(inside)
                remark = " " * (end - start) if amid else f"∵{inside};"
                chars = chars[:start] + remark + chars[end:]
        return chars

    def is_remark(self, inside: str) -> bool:
        outside = outside_brackets(inside)
        if RELATED.search(outside):
            return True
        words = [outside[start:end] for start, end in prose.runs(outside, self.vocabulary)]
        return any(" " in run or run.lower() in prose.LISTED or run == inside for run in words)

    def conditions(self, chars: str) -> tuple[str, tuple[Case, ...]]:
        """Takes out what is said of indices, which is no equation to check."""
        chars = _RANGE.sub(lambda match: ";".ljust(len(match[0])), chars)
        cases = []
        for match in _CASE.finditer(outside_brackets(chars)):
            symbols = self.vocabulary.extents.keys() - {
                *self.vocabulary.sizes,
                *self.vocabulary.unlisted,
            }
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
