"""An answer that is a word or a short phrase."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.verdicts import Diagnosis, Unreadable

MAX_CHARACTERS = 1000

_ANY = "\ue000"  # a wildcard, once it is told apart from a star
_STARS = re.compile(r"\\\*|\*+")
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿᵀ]+")
_KEYBOARD = str.maketrans("‘’ʼ′“”„‐‒–—−⁄。", "''''\"\"\"-----/.")
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi")
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"{_LETTER}{{2,}}")
# Within a word or a name, as in k-means and VGG-16, but not in x-y or n-1.
_HYPHEN = re.compile(rf"(?<={_LETTER}{{2}})-(?=\w)|(?<=\w)-(?={_LETTER}{{2}})")
_BESIDE_SIGN = re.compile(rf" (?=[^\w{_ANY}])|(?<=[^\w{_ANY}]) ")


class Text(Answer):
    """Right if it is any of the keys, of which the first is shown.

    Spacing, a last full stop and the Unicode form of a character never count. Capitals count with
    `case`, and accents with `accents`. With `wildcards`, * in a key is any run of characters.
    """

    kind = "text"

    def __init__(
        self, *keys: str, case: bool = False, accents: bool = False, wildcards: bool = False
    ) -> None:
        self._case, self._accents, self._wildcards = case, accents, wildcards
        if not keys:
            raise ValueError("A text needs a key.")
        self._patterns = [self._pattern(key) for key in keys]

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        try:
            given = self.value(typed)
        except Unreadable as error:
            return Check("unreadable", message=error.message)
        if any(self._matches(given, pattern) for pattern in self._patterns):
            return Check("correct", Fraction(1))
        made = (m for m in mistakes if self._matches(given, self._pattern(m.wrong)))
        return Check("incorrect", mistakes=tuple(Diagnosis(m.id, m.message) for m in made))

    def preview(self, typed: str) -> str:
        self.value(typed)
        return ""

    def value(self, typed: str) -> str:
        if len(typed) > MAX_CHARACTERS:
            raise Unreadable(f"A short answer can have {MAX_CHARACTERS:,} characters.")
        if not (given := _visible(typed)):
            raise Unreadable("The answer is empty.")
        return given

    @property
    def trivial(self) -> bool:
        return False

    @property
    def key_text(self) -> str:
        return _example(self._patterns[0])

    def wrong_text(self, mistake: Mistake) -> str:
        return _example(self._pattern(mistake.wrong))

    def _pattern(self, key: object) -> str:
        if not isinstance(key, str) or not _visible(key) or len(key) > MAX_CHARACTERS:
            raise ValueError(f"A text's key is a string of 1 to {MAX_CHARACTERS:,} characters.")
        if not self._wildcards:
            return _visible(key)
        return _STARS.sub(lambda stars: "*" if stars[0] == r"\*" else _ANY, _visible(key))

    def _matches(self, given: str, pattern: str) -> bool:
        return any(map(_fits, self._spellings(given), self._spellings(pattern)))

    def _spellings(self, text: str) -> tuple[str, ...]:
        """As it is, and tidied with each hyphen taken for a space, or for nothing."""
        text = _RAISED.sub(r"^\g<0>", text)  # or 10² would be 102
        text = unicodedata.normalize("NFKC", text).translate(_KEYBOARD)
        if not self._case:
            text = unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))
        if not self._accents:  # a letter alone keeps its mark, since ŷ is not y
            text = _WORD.sub(lambda word: "".join(map(_unaccented, word[0])), text)
        tidy = _BESIDE_SIGN.sub("", re.sub(r"(?<=[^.])\.\Z", "", text).strip())
        return text, _HYPHEN.sub(" ", tidy), _HYPHEN.sub("", tidy)


def _visible(text: str) -> str:
    shown = (c for c in text if unicodedata.category(c) != "Cf" and c != _ANY)
    return " ".join("".join(shown).split())


def _unaccented(letter: str) -> str:
    """In other scripts a mark makes another letter."""
    if unicodedata.name(letter, "").startswith(("LATIN", "GREEK")):
        return unicodedata.normalize("NFD", letter)[0].translate(_STROKED)
    return letter


def _fits(text: str, pattern: str) -> bool:
    """Each piece is taken as early as it can be, so that nothing is tried twice."""
    if _ANY not in pattern:
        return text == pattern
    first, *middle, last = pattern.split(_ANY)
    place = len(first)
    for piece in middle:
        if (place := text.find(piece, place)) < 0:
            return False
        place += len(piece)
    return text.startswith(first) and text[place:].endswith(last)


def _example(pattern: str) -> str:
    """A text that fits. Dots stand for a wildcard that cannot just be left out."""
    bare = pattern.strip(_ANY)
    return (bare if bare and bare == bare.strip() else pattern).replace(_ANY, "…")
