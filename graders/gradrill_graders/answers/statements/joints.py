"""Splits a statement into tokens, at the joining signs and words that stand outside all brackets.

Whatever lies between two joints is a PHRASE. A token's position is its place in the tidied text,
its text is what it means, and its gap is how it was spelt.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, Text, outside_brackets
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.answers.statements import words
from gradrill_graders.verdicts import Unreadable

_RANGE = r"(?:for (?:all )?)?\b[i-n](?:, ?[i-n])? ?= ?1 ?(?:to|[,. ]{2,9}) ?(?:[a-zA-Z]|\d+)\Z"
_SIGN_REMARK = (
    r"\b(?:which|this|it|and) is (?:always |strictly )?(?:negative|positive)"
    r"(?=\Z|,| (?:as|since|because|for)\b|[ -](?:semi|definite))|[⪯⪰≺≻≼≽](?= ?0\Z)"
)
# Each token's kind and meaning, then its signs and its words. The first that matches is taken.
_JOINTS = {
    ("REASON", "range"): (_RANGE, ""),
    ("REASON", "since"): (f"∵|{_SIGN_REMARK}", "since|because"),
    ("THEN", "that is"): (r"\bi\.e\b\.?", "(?:or )?equivalently|that is|which (?:is|equals)|ie"),
    ("THEN", "or"): ("", "or"),
    ("THEN", "so"): (
        r"<?==?>|--?>|[⇒⟹⇔⟺→⟶∴]",
        "(?:which )?gives|giving|so(?! that)|therefore|hence|thus|then",
    ),
    ("RELATION", "+="): (r"\+=", ""),
    ("RELATION", "-="): ("-=", ""),
    ("RELATION", "←"): (r"←|<-(?= )|:=", "becomes"),
    ("RELATION", "≈"): (r"≈|(?<![\w}])~=?", r"approx\b\.?|approximately|about|roughly|around"),
    ("RELATION", "∝"): ("∝", "proportional to|propto"),
    ("RELATION", "<"): (r"[<>]=?|[≤≥]", ""),
    ("RELATION", "="): (
        r"==?|∈|:(?=\s)|(?<=[^\W\d]):",
        "is|are|be|equals|equal to|given by|has|have",
    ),
    ("WHERE", ""): (
        r"∀|\bs\.t\.",
        "where|with(?! respect)|for|given|when|if|using|as|let|(?:such|so) that|subject to",
    ),
    ("AND", ""): (r"[,;\n]|\.(?=\s+[A-Z][a-z])", "and"),
}
_MEANINGS = list(_JOINTS)
_JOINT = re.compile(
    r"(?=[^\d #])(?:"  # most of a long matrix is passed over at once
    + "|".join(
        rf"({signs or '(?!)'}|(?<![\w\\^])(?i:{spelt or '(?!)'})(?![\w'^]))"
        for signs, spelt in _JOINTS.values()
    )
    + ")"
)
# A denial, and Python's lambda, whose colon follows no label.
_NO_ANSWER = re.compile(r"[!/]=|=?\u0338|\Alambda [\w, ]+:(?<!hat:)")
_RELATED = re.compile(r"[=≈∝<>≤≥∈:]|\b(?:is|are)\b")
_DIAGONAL = re.compile(
    r"\bis (?:an? |the )?(?:\w ?[x×] ?\w )?diagonal(?: matrix)?"
    r" (?:of|with(?: the)?(?: diagonal)? entries) (?![^,;]*=)([^,;]+)"
)
_SIZE = re.compile(
    r"(?:, *| \()(?:an? |size |shape )?(\w) ?[x×] ?(\w)(?: (?:column )?vector| matrix)?\)?\Z"
)
_MAPS_TO = re.compile(r"(?<=\b[A-Z]) ?(?:→|->)")  # as in A → 1, B → 2
_NEXT_ENTRY = re.compile(r"(?<=[\d)\]]) ++(?=[^\W\d][\w{}]{0,9}(?:\(\w\))? *[=:])")
_LAST_BRACKETS = re.compile(r"(?:\A|(?<=[\s=:]))(?:\(#++\)|\[#++\])\Z")
_BESIDE_THE_POINT = re.compile(r"[<>≤≥]|=.* (?:if|when) ")  # a bound, or a special case
_INDICATOR = re.compile(r" *[a-z][_\[{]*[a-z]?[\]}]? *==? *[a-z][_\[{]*[a-z]?[\]}]? *")  # y_i = k
_BLANK = " \t\n" + BREAK


def spell_out(text: Text, vocabulary: Vocabulary, *, lists: bool) -> Text:
    """Writes as signs the joints that were left to brackets, spaces or a turn of phrase."""
    if found := _NO_ANSWER.search(text.chars):
        cause = "This cannot be used here. Say what the answer is."
        raise Unreadable(cause, position=text.positions[found.start()])
    if not lists and (size := _SIZE.search(text.chars)) and size[1] in vocabulary.sizes:
        text = text.sub(_SIZE, [" ∵", 0])  # as in "r h^T (k x m)", which is no product
    text = _opened(text, vocabulary).sub(_DIAGONAL, ["= diag(", 1, ")"])
    if lists and len(_MAPS_TO.findall(text.chars)) > 1:
        text = text.sub(_MAPS_TO, ["="])
    if lists and len(_RELATED.findall(text.chars)) > 1:
        text = text.sub(_NEXT_ENTRY, [", "])
    return text


def scan(text: Text, vocabulary: Vocabulary, *, lists: bool) -> list[Syntax]:
    return _merged(_Scanner(text, vocabulary, lists).scan())


def _joint_at(chars: str, vocabulary: Vocabulary) -> str:
    """The kind of joint that this starts with, if any."""
    match = _JOINT.match(chars)
    return _meaning(match)[0] if match and not _is_symbols(match[0], vocabulary) else ""


def _meaning(match: re.Match[str]) -> tuple[str, str]:
    return _MEANINGS[(match.lastindex or 1) - 1]


def _is_symbols(spelling: str, vocabulary: Vocabulary) -> bool:
    return spelling.isalpha() and not words.is_word(spelling, vocabulary)


def _opened(text: Text, vocabulary: Vocabulary) -> Text:
    """Removes a last pair of brackets if it holds a remark, or relations, and so is no factor."""
    last = text.chars.endswith((")", "]")) and _LAST_BRACKETS.search(outside_brackets(text.chars))
    if not last:
        return text
    before, inside = text.chars[: last.start()], text.chars[last.start() + 1 : -1]
    if before and _BESIDE_THE_POINT.match(inside):
        opening = "∵"
    elif _joint_at(inside, vocabulary) not in ("", "AND"):
        opening = " "
    elif re.search("[=≈]", outside_brackets(inside)) and not _INDICATOR.fullmatch(inside):
        opening = " " if before.rstrip()[-1:] in "=:" else ";"
        inside = inside if opening == " " else f"where {inside}"
    elif before and (words.is_remark(inside, vocabulary) or words.PRECISION.fullmatch(inside)):
        opening = ","
    elif before and words.explains(inside, vocabulary):
        words.check_remark(text.cut(last.start(), last.end()))
        opening = "∵"
    else:
        return text
    added = len(inside) - len(last[0]) + 2
    at = last.start()
    positions = [*text.positions[:at], *[text.positions[at]] * added, *text.positions[at:-1]]
    return replace(text, chars=before + opening + inside, positions=positions).strip()


class _Scanner:
    def __init__(self, text: Text, vocabulary: Vocabulary, lists: bool):
        self.text, self.vocabulary, self.lists = text, vocabulary, lists
        self.outside = outside_brackets(text.chars)
        self.start = 0  # of the phrase that is being read
        self.related = False  # whether it follows a relation

    def scan(self) -> Iterator[Syntax]:
        end = len(self.text.chars)
        for match in _JOINT.finditer(self.outside):
            kind, meaning = _meaning(match)
            if match.start() < self.start or not self.joins(kind, meaning, match):
                continue
            if meaning == "<" and self.related and self.text.chars[match.end() :].strip() == "0":
                kind = "REASON"  # as in "η = ln μ < 0"
            yield from self.phrase(match.start())
            self.start, self.related = match.end(), kind == "RELATION"
            if kind == "REASON" and match.start() == 0:
                kind = "WHERE"
            elif kind == "REASON":  # free text, to the end
                words.check_reason(self.text.cut(self.start, end))
                self.start = end
            yield Syntax(kind, meaning, match.start(), match[0])
        yield from self.phrase(end)

    def phrase(self, end: int) -> Iterator[Syntax]:
        written = self.text.chars[self.start : end]
        if stripped := written.strip(_BLANK):
            yield Syntax("PHRASE", stripped, end - len(written.lstrip(_BLANK)))

    def joins(self, kind: str, meaning: str, match: re.Match[str]) -> bool:
        spelling = match[0]
        if _is_symbols(spelling, self.vocabulary) or (self.lists and spelling in "<>"):
            return False  # they are a product of symbols, or a vector's brackets
        before = self.text.chars[self.start : match.start()].strip(_BLANK)
        if meaning == "range":
            return match.start() > 0 and (not before or spelling.startswith("for"))
        if kind not in ("AND", "WHERE"):
            return True
        if spelling[0].isalpha() and not self.related and words.is_remark(before, self.vocabulary):
            return False  # it is inside a label, as in "the prior for class A is"
        return kind == "WHERE" or self.separates(before, match)

    def separates(self, before: str, match: re.Match[str]) -> bool:
        """Whether a comma, say, ends a chain, rather than an entry or a group of digits."""
        vocabulary = self.vocabulary
        rest = self.outside[match.end() : match.end() + words.LONGEST_PROSE].lstrip(_BLANK + ",")
        if not before:
            return self.start > 0 and not self.related
        if not rest or rest[0] == "<":
            return False
        if joint := _joint_at(rest, vocabulary):
            return joint != "AND"
        piece = re.split("[,;\n]", rest, maxsplit=1)[0]
        remarks = any(words.is_remark(chars, vocabulary) for chars in (before, piece))
        if remarks or words.starts_plainly(rest, vocabulary) or words.PRECISION.match(rest):
            return True
        if _RELATED.search(piece) and (piece[0] not in "-.0123456789" or re.search("[<≤]", piece)):
            return self.related or not (self.lists and before[0].isalpha())  # p1, p2 = 0.2, 0.8
        return self.start > 0 and not self.related and words.is_prose(before, vocabulary)


def _merged(tokens: Iterator[Syntax]) -> list[Syntax]:
    """Makes one joint of neighbours such as ", so" or "is about", and drops idle ones."""
    merged: list[Syntax] = []
    for token in tokens:
        last = merged[-1] if merged else None
        if token.kind == "PHRASE" or (last and last.kind == "PHRASE"):
            merged.append(token)
        elif not last:
            merged += [token] * (token.kind != "AND" and token.text not in ("so", "that is"))
        elif last.kind == "AND" or (last.text in ("=", "that is") and token.text in ("≈", "∝")):
            merged[-1] = token
        elif not (token.kind == "AND" or (token.gap[0].isalpha() and token.text in ("=", "so"))):
            merged.append(token)
    if merged and merged[-1].text == "≈" and merged[-1].gap[0].isalpha():
        merged.pop()  # as in "0.22 approx"
    return merged
