"""Spells each notation of calculus in the one way that `maths` reads.

dL/dw, \\frac{∂L}{∂w}, L'(w)      {∂(w) (L)}
d/dw, ∂_w                        ∂(w), which applies to what follows
∇, grad_w                        ∇(w)
dL, a differential               {∂() (L)}
L(w), w*, ŵ                      L, w, w
"""

import re
from collections.abc import Callable
from functools import lru_cache

from gradrill_graders.answers.maths.functions import FUNCTION_WORDS
from gradrill_graders.answers.maths.names import Vocabulary, name_of
from gradrill_graders.answers.maths.text import BREAK, Pieces, Text

_GAP = rf"[ {BREAK}]*+"


def _nested(depth: int) -> str:
    inner = f"|{_nested(depth - 1)}" if depth else ""
    return rf"[(\[{{](?:[^()\[\]{{}}]++{inner})*+[)\]}}]"


GROUP = _nested(6)
_SUBSCRIPT = rf"_(?:{GROUP}|[^\W_](?:(?!d[^\W\d_])[^\W_])*)"
_HAT = r"[\u0302-\u0304]?"
NAME = (
    rf"[^\W\d_]{{1,12}}{_HAT}\d?(?:{_SUBSCRIPT}){{0,2}}{_HAT}"
    rf"(?:\^\{{\(\w\)\}}|\^\(\w\)(?!\Z)|\[[\w, ]{{1,5}}\])?(?:{_SUBSCRIPT})?"
)
_TWO = r"\^(?:2|\{2\})"
_POWER = r"\^(?:-?\w|\{[^{}]*\})"
_D = rf"(?:∂|(?<![^\W\d])(?:d|del |partial )){_GAP}"
_ORDER = rf"(?P<second>{_TWO}|2(?=[^\W\d]))?{_GAP}"
_OPERAND = (
    rf"(?:(?:ln|log|exp|tr|det){_GAP})?"
    rf"(?:(?:‖[^‖]*‖|\|\|[^|]*\|\||\|[^|]*\|)(?:_\w)?|(?:{NAME}'?)?(?:{GROUP})?)(?:{_POWER})?"
)
_BY = rf"(?:{NAME}|{GROUP}(?:{_SUBSCRIPT})?)"
_TURNED = r"(?:\^\{?[T⊤]\}?|⊤|')?"
_BOTTOM = (
    rf"{_D}(?P<by>{_BY}(?(second)|(?:{_POWER})?))"
    rf"(?(second)(?:{_TURNED}{_GAP}(?:∂|d){_GAP}(?P<then>{_BY}){_TURNED}|{_TWO}|2))"
)
_FRACTIONS = [
    re.compile(pattern)
    for pattern in (
        rf"\\frac{_GAP}\{{{_GAP}{_D}{_ORDER}(?P<of>(?:[^()\[\]{{}}]|{GROUP})*+)\}}"
        rf"{_GAP}\{{{_GAP}{_BOTTOM}{_GAP}\}}",
        rf"\({_D}{_ORDER}(?P<of>{_OPERAND})\){_GAP}/{_GAP}\({_BOTTOM}\)",
        rf"{_D}{_ORDER}(?P<of>{_OPERAND}){_GAP}/{_GAP}(?P<open>\()?{_BOTTOM}(?(open)\))",
    )
]
_BRACKETED = re.compile(rf"\( *((?:∂{GROUP} *){{1,2}})\)")  # as in (d/dw) L
_NABLA = re.compile(
    rf"(?P<sign>∇(?!\0)|∂(?=_)|(?<![^\W\d])(?:nabla|grad(?:ient)?|[Hh]ess(?:ian)?)(?![a-z]{{2}}))"
    rf"(?P<second>{_TWO})?(?:_(?:\{{(?P<braced>(?:[^{{}}]|{GROUP})++)\}}|(?P<by>{NAME})))?"
    rf"(?P<late>{_TWO})?"
)
_CALL = re.compile(
    rf"(?<![\w^\\])\d*(?P<name>{NAME})(?P<primes>'{{0,2}}){BREAK}?\((?P<arguments>[^()]{{1,40}})\)"
)
_DIFFERENTIAL = re.compile(rf"(?:(?<![^\W\d_])|(?<=[A-Z]))d{BREAK}?(?=[^\W\d_]|\()")
_POSITIVE = re.compile(rf"(?:(?:1|ones|I){BREAK}?_?)?[(\[{{] *({NAME}) *> *0 *[)\]}}]")
_WHEN = rf"[ ,{BREAK}]++(?:(?:if|for|when)[ {BREAK}]++)?"
_CASES = re.compile(
    rf"\\begin\{{cases\}}(.{{1,200}}?){_WHEN}([a-z]) *(=|!=|=\u0338) *([a-z])\b"
    rf"[ ,;]*+(.{{1,200}}?){_WHEN}"
    rf"(?:otherwise|else|[a-z] *(?!\3[^\u0338])(?:=|!=|=\u0338) *[a-z])"
    rf"[ .,;{BREAK}]*\\end\{{cases\}}"
)
_SPACE = rf"[ {BREAK}]++"
_UNRELATED = (
    r"without|with no|free of|(?:indep(?:endent|\.)?|const(?:ant)?) (?:of|in)|w\.?r\.?t\.?"
    r"|(?:not|do(?:es)? not|do(?:es)?n't) (?:(?:involv|contain|includ)\w*|depend\w* on)"
)
_OTHER_TERMS = re.compile(
    rf"(?<=[-+]){_GAP}(?P<open>[(\[{{]{_GAP})?(?:(?:a|some|other) )?"
    rf"(?:(?:const(?:ant)? )?terms?|const(?:ants?)?|stuff|something)(?: that| which)?(?: is| are)?"
    rf"{_SPACE}(?:{_UNRELATED}){_SPACE}(?P<name>{NAME})(?:{_TWO})?(?(open){_GAP}[)\]}}])"
    rf"(?={_GAP}(?:[-+=,.;]|\Z))"
)
_BEST = r"(?i:mle?|map|ols|ls|opt|ridge|new|star|min|max|best)"


def spelt(text: Text, vocabulary: Vocabulary, *, differentials: bool = False) -> Text:
    if vocabulary.variable:
        text = _without_stars(text, vocabulary)
    text = text.sub(_POSITIVE, [" step(", 1, ")"]).sub(
        _CALL, lambda match: _call(match, vocabulary)
    )
    if re.search("[∂d]", text.chars) and re.search(r"/|\\frac", text.chars):
        for pattern in _FRACTIONS:
            text = text.sub(pattern, lambda match: _fraction(match, vocabulary))
        text = text.sub(_BRACKETED, [" ", 1])
    text = _each(text, _NABLA, lambda match: _nabla(match, vocabulary))
    return _differentials(text, vocabulary) if differentials else text


def without_cases(text: Text) -> Text:
    """Writes a choice between i = j and i ≠ j as one formula, with δ."""

    def joined(match: re.Match[str]) -> Pieces:
        on, off = (1, 5) if match[3] == "=" else (5, 1)
        delta = f"δ_{{{match[2]}{match[4]}}}"
        return [f"({delta} (", on, f") + (1 - {delta}) (", off, "))"]

    return text.sub(_CASES, joined)


def with_constants(text: Text, vocabulary: Vocabulary) -> Text:
    """Writes "+ terms without w" as "+ const", if w is the variable."""

    def constant(match: re.Match[str]) -> Pieces:
        meant = vocabulary.spellings.get(match["name"]) == vocabulary.variable
        return [" const"] if meant else [0]

    return text.sub(_OTHER_TERMS, constant)


def _each(
    text: Text, pattern: re.Pattern[str], new: Callable[[re.Match[str]], tuple[Pieces, int]]
) -> Text:
    """As `Text.sub`, but the rewriting says where it ends, as that depends on the names."""
    at = 0
    while match := pattern.search(text.chars, at):
        pieces, end = new(match)
        chars, here = "".join(map(str, pieces)), text.positions[match.start()]
        positions = [*text.positions[: match.start()], *[here] * len(chars), *text.positions[end:]]
        text = Text(text.chars[: match.start()] + chars + text.chars[end:], positions)
        at = match.start() + len(chars)
    return text


def _name_end(chars: str, at: int, vocabulary: Vocabulary) -> int:
    """The end of the longest name that starts here, with its subscripts; or the start, if none."""
    for end in range(min(len(chars), at + 20), at, -1):
        if chars[at:end] in vocabulary.spellings:
            script = re.match(rf"_(?:{GROUP}|[i-n]{{2}}|[^\W_])", chars[end:])
            return end + (script.end() if script else 0)
    return at


def _group(match: re.Match[str], name: str) -> int:
    return match.re.groupindex[name]


def _fraction(match: re.Match[str], vocabulary: Vocabulary) -> Pieces:
    word, known = re.split(r"\W", match[0])[0], vocabulary.spellings
    if word[1:] and word in known and word[1:] not in known:  # as in delta/dist
        return [0]
    by: list[str | int] = ["∂(", _group(match, "by"), ") "]
    if match["second"]:  # ∂²/∂a∂b has a row for each entry of a
        by = ["∂(", _group(match, "then" if match["then"] else "by"), ") ", *by]
    if not match["of"].strip(" " + BREAK):
        return [" ", *by]
    return [" {", *by, "(", _group(match, "of"), ")}"]


def _nabla(match: re.Match[str], vocabulary: Vocabulary) -> tuple[Pieces, int]:
    chars, end = match.string, match.end()
    whole = re.compile(NAME).match(chars, match.start())
    if whole and whole[0] in vocabulary.spellings and whole[0] not in ("grad", "gradient"):
        return [whole[0]], whole.end()
    if match[0] in vocabulary.spellings and not re.match(r" ?[^\W\d]|\(", chars[end:]):
        return [match[0]], end
    by = match["braced"] or vocabulary.variable
    if match["by"]:  # in ∇_wL, the name ends before the letters do
        cut = _name_end(chars, match.start("by"), vocabulary)
        end = cut if match.start("by") < cut < match.end("by") else end
        by = chars[match.start("by") : min(end, match.end("by"))]
        if by in vocabulary.derived and not chars[end:].strip():  # as in grad_L
            by, end = vocabulary.variable, match.start("by")
    if len(by) == 1 and by in "ijkl" and by not in vocabulary.extents:
        by = f"{vocabulary.variable}_{by}"
    twice = match["second"] or match["late"] or match["sign"][0] in "Hh"
    sign = "∂" if match["sign"] == "∂" else "∇"
    return [f" {sign}({by}) " * (2 if twice else 1) if by else match[0]], end


def _call(match: re.Match[str], vocabulary: Vocabulary) -> Pieces:
    """Drops the arguments of L(w), which say only what it depends on."""
    written, spellings = match["name"], vocabulary.spellings
    operator = re.match(r"(?:d|grad|nabla)?", written)
    assert operator
    bare = written if written in spellings else written[operator.end() :]
    name = spellings.get(bare) or spellings.get(bare.rpartition("_")[0], "")
    arguments = [a.strip(" " + BREAK) for a in re.split("[,;|]", match["arguments"])]
    function = name in vocabulary.functions or written in FUNCTION_WORDS
    if function or name not in vocabulary.derived or not is_symbol(arguments[0], vocabulary):
        return [0]
    if not all(re.fullmatch(NAME, argument) for argument in arguments):
        return [0]
    if match["primes"] and not vocabulary.extents[name].is_scalar:
        return [0]  # a transpose, then a factor
    digits = match[0][: match.start("name") - match.start()]
    if match["primes"]:
        return [digits, " {", f"∂({arguments[0]}) " * len(match["primes"]), written, "}"]
    product = len(arguments) == 1 and not (vocabulary.extents[name].is_scalar or "_" in written)
    if product and vocabulary.extents[name].is_square and arguments[0] != vocabulary.variable:
        return [0]
    return [digits, _group(match, "name")]


def is_symbol(chars: str, vocabulary: Vocabulary) -> bool:
    return chars in vocabulary.spellings or chars.rpartition("_")[0] in vocabulary.spellings


def _without_stars(text: Text, vocabulary: Vocabulary) -> Text:
    def plain(match: re.Match[str]) -> Pieces:
        return [0] if match[0] in vocabulary.spellings else [1, 2]

    return text.sub(_starred(vocabulary.variable), plain)


@lru_cache(maxsize=64)
def _starred(variable: str) -> re.Pattern[str]:
    """The variable with any mark which says that it is the best, such as a hat or a star."""
    spellings = sorted(name_of(variable).spellings, key=len, reverse=True)
    hat = r"(?:\u0302|_?hat(?![a-z])|\^\Z)"
    best = rf"(?:[_^](?:\{{{BREAK}?{_BEST}{BREAK}?\}}|\({_BEST}\)|{_BEST}(?![a-z])))"
    star = r"(?:\^\*|\^\{\*\}|\*(?= *(?:[=),^'/|‖\]}]|\Z)| [-+*] ))"
    mark = f"(?:{hat}|{best}|{star})"
    return re.compile(
        rf"({'|'.join(map(re.escape, spellings))})(?=(?:_[i-n])?{mark})"
        rf"{mark}*+((?:_[i-n](?![a-z]))?){mark}*+"
    )


def _differentials(text: Text, vocabulary: Vocabulary) -> Text:
    def differential(match: re.Match[str]) -> tuple[Pieces, int]:
        chars, at = match.string, match.end()
        end = _name_end(chars, at, vocabulary)
        if _name_end(chars, match.start(), vocabulary) > at or re.match(
            "diag|det|dot", chars[at - 1 :]
        ):
            return [match[0]], at
        if (
            end > at
            and chars[at:end] not in vocabulary.functions.keys() - vocabulary.extents.keys()
        ):
            return [f" {{∂() {chars[at:end]}}}"], end
        return [" ∂() "], at

    return _each(text, _DIFFERENTIAL, differential)
