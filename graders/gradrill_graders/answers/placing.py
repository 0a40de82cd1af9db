"""Finds the options that speak of the others, as in "Both A and B", which shuffling would spoil."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase

LETTERS = tuple(ascii_uppercase)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii")
_DIGITS = tuple("123456789")
_LABELS = (LETTERS, tuple(ascii_lowercase), _DIGITS, _ROMAN, tuple(map(str.upper, _ROMAN)))

_NOT_WORDS = re.compile(r"\$+[^$]*\$+|`+[^`]*`+|<<\+?\w+>>")
_NOUN = r"(?:answer|option|choice|statement|alternative|response)s?"
_AND = r"and|or|nor|but not|y|et|und|oder|ou|en|e|o"
_FILLER = re.compile(
    rf"(?i)\b(?:{_NOUN}|both|neither|either|only|all|of|the|same|as|is|are|correct|true|right"
    r"|false|wrong|and|or|nor|but|not)\b|[\s,.&()*_]"
)
_OF_THE_OTHERS = re.compile(
    rf"(?i)^\W*(?:all|none|no|both|neither|any|either|each|(?:more than )?one)(?: of)?(?: the)?"
    rf"(?: {_NOUN})?(?:\W*$| (?:above|these|those|them|others?|listed|given|previous|preceding)\b)"
    r"|\bthe (?:above|foregoing)\b"
    r"|\b(?:anteriores|précédentes|ci-dessus|genannten|obigen|precedenti|bovenstaande)\b|以上|上述"
)
_OF_THOSE_BELOW = re.compile(rf"(?i)\bthe (?:{_NOUN} )?(?:below|following)\b")


@lru_cache(maxsize=1024)
def sums_up(text: str) -> bool:
    """As "None of the above" does. A plain "No" or "One" is an answer like any other."""
    words = _words(text)
    return bool(_OF_THE_OTHERS.search(words)) and not re.fullmatch(r"(?i)\W*(no|one)\W*", words)


def is_none(text: str) -> bool:
    return bool(re.match(r"(?i)\W*none of\b", text)) and sums_up(text)


def only_cites(text: str) -> bool:
    """Whether it says nothing without the options that it names."""
    return any(_cited(text, labels) and _is_bare(text, labels) for labels in _LABELS[:2])


def needs_order(texts: Sequence[str]) -> bool:
    plain = [place for place, text in enumerate(texts) if not sums_up(text)]
    # "Both of the above" in the middle means the two before it. At the head it is merely listed.
    if any(sums_up(text) for text in texts[2 : max(plain, default=0)]):
        return True
    return any(_OF_THOSE_BELOW.search(_words(text)) for text in texts) or any(
        _citations(texts, labels) for labels in _LABELS
    )


def labels_cited(texts: Sequence[str]) -> Sequence[str]:
    """Those by which options name each other. "Only A" beside "Only B" means something else."""
    for labels in _LABELS:
        citing = _citations(texts, labels)
        if any(cited.isdisjoint(citing) for cited in citing.values()):
            return labels
    return ()


def _citations(texts: Sequence[str], labels: tuple[str, ...]) -> dict[int, frozenset[int]]:
    """By the place of each option that names others, their places."""
    found = {place: _cited(text, labels) for place, text in enumerate(texts)}
    found = {place: cited for place, cited in found.items() if cited and max(cited) < len(texts)}
    if labels is not _DIGITS:
        return found
    return {  # among numbers, "1 and 2" is two more numbers
        place: cited
        for place, cited in found.items()
        if _is_bare(texts[place], labels) and not any(_is_numeric(texts[n]) for n in cited)
    }


@lru_cache(maxsize=4096)
def _cited(text: str, labels: tuple[str, ...]) -> frozenset[int]:
    words, name = _words(text), "|".join(labels)
    label = rf"(?<![\w'’.-])\(?(?:{name})\)?(?![\w'’(-]|\.\d)"
    joined = rf"{label}(?:(?:,? (?:{_AND}) | ?[,&] ?){label})+"
    spans = re.findall(rf"{joined}|(?i:\b{_NOUN}) {label}(?!(?<=a) \w)", words)
    if _is_bare(text, labels) and re.search(r"(?i)\b(only|same|both|either|neither)\b", words):
        spans = [words]
    named = (
        word
        for span in spans
        for word in re.findall(r"\w+", re.sub(rf"(?<=\S) (?:{_AND}) ", " ", span))
    )
    return frozenset(labels.index(word) for word in named if word in labels)


def _is_bare(text: str, labels: tuple[str, ...]) -> bool:
    return not _FILLER.sub("", re.sub(rf"\b(?:{'|'.join(labels)})\b", "", _words(text)))


def _is_numeric(text: str) -> bool:
    return not re.search(r"[^\W\d_]", _FILLER.sub("", text))


def _words(text: str) -> str:
    """Maths, code and values name no option, and emphasis changes nothing."""
    return " ".join(re.sub(r"[*\\]", "", _NOT_WORDS.sub("§", text[:1000])).split())
