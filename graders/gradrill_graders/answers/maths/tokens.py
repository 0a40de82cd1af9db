"""Splits tidied text into tokens.

Letters need no spaces between them: at each place the longest known name wins, and a declared
name beats a built-in one of the same length. So `etaXw` is η X w, while `exp` is never e x p.
"""

import re
from typing import NoReturn

from gradrill_graders.answers.maths import derivatives, labels, limits
from gradrill_graders.answers.maths.functions import (
    BRACKETLESS,
    FUNCTION_WORDS,
    FUNCTIONS,
    takes_several,
)
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.numerals import read_numeral
from gradrill_graders.answers.maths.text import BREAK, GREEK, Text
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.verdicts import Unreadable

CONSTANTS = {
    **dict.fromkeys(("pi", "π", "Pi", "PI"), "pi"),
    **dict.fromkeys(("e", "E"), "e"),
    **dict.fromkeys(("inf", "Inf", "infinity", "Infinity", "∞", "oo"), "inf"),
    **dict.fromkeys(("nan", "NaN", "NAN"), "nan"),
    **dict.fromkeys(("I", "Id"), "I"),
    "fro": "fro",
}
_SIGNS = {
    **{sign: ("SIGN", sign) for sign in "+-"},
    **{sign: ("OPERATOR", sign) for sign in ("*", "·", "@", "⊙", "⊗", "/", "./", "//", "\\")},
    **{sign: ("MARK", sign) for sign in "!%†"},
    **dict.fromkeys(("'", ".'", "⊤", ".T", ".mT", ".t()", ".transpose()"), ("MARK", "⊤")),
    **{sign: ("OPEN", sign) for sign in "([{⟦"},
    **{sign: ("FENCE", sign) for sign in "|‖⌊⌈⟨"},
    **{sign: ("CLOSE", sign) for sign in ")]}⟧⌋⌉⟩"},
    "×": ("OPERATOR", "*"),
    ".*": ("OPERATOR", "⊙"),
    "^": ("POWER", "^"),
    "**": ("POWER", "^"),
    ".^": ("POWER", ".^"),
    ",": ("COMMA", ","),
    "&": ("COMMA", "&"),
    ";": ("SEMICOLON", ";"),
    "...": ("ELLIPSIS", "..."),
    "√": ("FUNCTION", "√"),
    "∑": ("SERIES", "sum"),
    "∏": ("SERIES", "prod"),
    "\\frac": ("FRACTION", "frac"),
    "\\binom": ("FRACTION", "binom"),
}
_SIGN = re.compile("|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))))
_ANGLES = {"<": "[", "⟨": "[", ">": "]", "⟩": "]"}  # round a vector's entries
_GAP = re.compile(rf"[ \t\n{BREAK}]*")
_TRANSPOSE = re.compile(rf"\^ *(?:[{{(] *(-?){BREAK}?([Tt⊤]) *[}})]|(-?){BREAK}?([Tt⊤]))")
_COMMAND = re.compile(r"\\[a-zA-Z]{1,30}")
_PAIR = re.compile(r"\([\d.]+(,[\d.]+)+\)")  # (1,2) is no decimal
_TWO_NUMBERS = re.compile(r"\([\d +-]+,[\d +-]+\)")
_METHOD = re.compile(r"\.([a-z_]+)(?=\()")
_SUBSCRIPT = re.compile(r"_(?:\{((?:[^{}]|\{[^{}]*\})+)\}|\(([^()]+)\)|(\d+|inf|[^\W_]|∞))")
_SQUARE_INDEX = re.compile(r"\[([a-z](?:, ?[a-z])?|\d+(?:, ?\d+)?)(?:, ?:)?\]")
_ROUND_INDEX = re.compile(r"\(([i-n](?:, ?[i-n])?)(?:, ?:)?\)")  # as MATLAB writes it
_OF_A_POINT = re.compile(r"\(([a-z])_\{?([a-z])\}?\)")  # f(x_i) for the row f_i
_RAISED_INDEX = re.compile(r"\^(?=\{?\(([i-n])\))(?:\{...\}|\(..)")  # x^{(i)} for x_i
_SERIES_INDEX = re.compile(r"_(?:[a-z](?![i-n])|\{[a-z](?:\}|=))")
_NO_SUM = re.compile(r" *(?:\^[{(]?(?:-|[T⊤])|[)}|'+*@]|\Z)")
_APPLIED = re.compile(r" *[(\[{_^]")
_WORD = re.compile(r"[^\W\d_][\w\u0302-\u0304]*|.", re.DOTALL)
_THOUSANDS = re.compile(r"(?<=\d,)0\d\d(?!\d)")
_FLAT_POWER = re.compile(r"(?:(?<=\d[×x])|(?<=\d [×x] ))10-\d")  # copied from a PDF
_BROKEN_EXPONENT = re.compile(r" ?[eE](?: [+-]|[+-] )\d| [eE][+-]?\d|(?<=\b1)[eE]\Z")
_KRONECKER = re.compile(
    rf"(?:δ|delta){BREAK}?(?:_?[{{(\[]([a-z]),? ?([a-z])[}})\]]|_([a-z])([a-z]))"
    rf"|(?:(?:1|ones|I){BREAK}?_?)?[{{(\[] *([a-z]) *==? *([a-z]) *[}})\]]"
)
_MAGNITUDE = re.compile(r" ?(thousand|million|billion)s?\b| ?([kKM])\b")
_EXPONENTS = {"thousand": 3, "k": 3, "K": 3, "million": 6, "M": 6, "billion": 9}
_DOT = re.compile(r"\.(?= ?[^\W\d_]| ?\()")
_LISTED_PLACE = re.compile(r"\d+|[a-zA-Z](?![a-zA-Z])")
_BY = re.compile(r"[∂∇](?=\()")
_MOMENT = re.compile(rf"(E|[Vv]ar|[Cc]ov)(?:_(?:\{{[^{{}}]*\}}|\w))?[ {BREAK}]*(?=[(\[])")
_INDEX_LETTERS = "ijklmn"
_BUILT_IN = {*FUNCTION_WORDS, *CONSTANTS, *GREEK}
_LONGEST_WORD = max(map(len, _BUILT_IN))
ONE_ANSWER = "Give one answer only."
_ADVICE = {
    **dict.fromkeys(("or", "and", "±"), ONE_ANSWER),
    **dict.fromkeys("=≈", "An equation cannot be inside brackets."),
    **dict.fromkeys("<>≤≥", "Give a value, not an inequality."),
    "_": "A subscript is missing here.",
}


class _Scanner:
    def __init__(self, text: Text, vocabulary: Vocabulary, matrix: bool):
        self.chars, self.positions = text.chars, text.positions
        self.vocabulary, self.matrix = vocabulary, matrix
        self.longest = max(map(len, vocabulary.spellings), default=0)
        self.has_dots = "..." in self.chars
        self.at = 0
        self.tokens: list[Syntax] = []
        # For each open bracket, whether a comma separates entries. Spreadsheets use tabs for that.
        self.listing = [matrix and "\t" not in self.chars]

    def scan(self) -> list[Syntax]:
        limit = limits.MAX_MATRIX_TOKENS if self.matrix else limits.MAX_TOKENS
        while self.at < len(self.chars):
            gap = self.take(_GAP)
            if self.at == len(self.chars):
                break
            position, space = self.positions[self.at], gap[0].replace(BREAK, "") if gap else ""
            if len(self.tokens) >= limit:
                self.refuse(limits.TOO_LONG)
            if derivative := self.derivative(position):
                self.tokens.append(derivative._replace(gap=space))
                continue
            found = self.label(position, space) or self.listed_place(space) or self.numeral()
            found = found or self.transpose() or self.script(space) or self.sign()
            kind, text = found or self.word(space)
            self.tokens.append(Syntax(kind, text, position, space))
        return self.tokens

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.chars, self.at):
            self.at = match.end()
        return match

    def refuse(self, message: str) -> NoReturn:
        raise Unreadable(message, position=self.positions[self.at])

    @property
    def last(self) -> Syntax:
        return self.tokens[-1] if self.tokens else Syntax("", "", 0)

    def derivative(self, position: int) -> Syntax | None:
        if self.vocabulary.working:  # whose notations have all been spelt one way, as ∂(w) L
            sign = self.take(_BY)
            return sign and Syntax("BY", sign[0], position)
        found = derivatives.scan(self.chars, self.at, position)
        if not found or len(self.longest_word(self.at)) > 1:  # dk/dv may be d_k/d_v
            return None
        self.at = found[1]
        return found[0]

    def label(self, position: int, space: str) -> tuple[str, str] | None:
        """A subscript that is written another way: Kronecker's δ, or with a class label."""
        kronecker = self.vocabulary.sizes and _KRONECKER.match(self.chars, self.at)
        if kronecker and not self.could_be_symbol(kronecker):
            self.tokens.append(Syntax("CONSTANT", "delta", position, space))
            self.at = kronecker.end()
            return "SUBSCRIPT", "".join(filter(None, kronecker.groups()))
        if found := labels.indicator(self.chars, self.at, self.vocabulary):
            self.tokens.append(Syntax("CONSTANT", "indicator", position, space))
        elif not space and self.last.kind in ("NAME", "SUBSCRIPT"):
            found = labels.label_index(self.chars, self.at, self.vocabulary)
        if not found:
            return None
        subscript, self.at = found
        return "SUBSCRIPT", subscript

    def could_be_symbol(self, kronecker: re.Match[str]) -> bool:
        """A δ of the question's own can take two indices only if it is a matrix."""
        extent = self.vocabulary.extents.get(self.name_at(self.at))
        return bool(extent and not extent.is_vector and "=" not in kronecker[0])

    def listed_place(self, space: str) -> tuple[str, str] | None:
        """The subscripts of x1 + ... + xn, where they can be nothing else."""
        if not self.has_dots or space or not self.vocabulary.is_array(self.last.text):
            return None
        place = _LISTED_PLACE.match(self.chars, self.at)
        if not place or not (place[0].isdigit() or place[0] in self.vocabulary.sizes):
            return None
        self.at = place.end()
        return "SUBSCRIPT", place[0]

    def numeral(self) -> tuple[str, str] | None:
        if self.chars[self.at] not in "0123456789.":
            return None
        commas = not self.listing[-1] and self.last.kind != "POWER"
        found = read_numeral(
            self.chars,
            self.at,
            self.positions[self.at],
            commas=commas,
            spaces=commas and not self.matrix,
            whole=self.vocabulary.counts,
        )
        if not found:
            return None
        if _THOUSANDS.match(self.chars, self.at):
            self.refuse("Commas separate entries here. Type each number without them.")
        if _BROKEN_EXPONENT.match(self.chars, found[1]) and "e" not in self.vocabulary.spellings:
            self.refuse("Write an exponent with no spaces, as in 3e-4, or a product as 3*e.")
        if _FLAT_POWER.match(self.chars, self.at):
            self.refuse("Write a power of ten with ^, as in 10^-4.")
        digits, self.at = found
        if not self.vocabulary.spellings and "e" not in digits and (size := self.take(_MAGNITUDE)):
            digits += f"e{_EXPONENTS[size[1] or size[2]]}"
        return "NUMBER", digits

    def transpose(self) -> tuple[str, str] | None:
        match = _TRANSPOSE.match(self.chars, self.at)
        if not match:
            return None
        vocabulary = self.vocabulary
        minus, letter = match[1] or match[3] or "", match[2] or match[4]
        arrays = self.matrix or any(map(vocabulary.is_array, vocabulary.extents))
        starts_name = match[4] and len(self.longest_word(match.end() - 1)) > 1
        is_name = starts_name or (letter == "t" and "t" in vocabulary.extents)
        if letter != "⊤" and (is_name or not arrays):
            return None
        self.at = match.end()
        return "MARK", minus + ("T" if letter == "T" else "⊤")  # T may yet be a power

    def script(self, space: str) -> tuple[str, str] | None:
        """A subscript, a method, or something else that is attached to a name."""
        char, known = self.chars[self.at], self.vocabulary.spellings
        if char == "_" and (match := self.take(_SUBSCRIPT)):
            text = match[match.lastindex or 0].replace(" ", "").replace(BREAK, "")
            if match[3] and text.islower() and self.is_second_index(text):
                text += self.chars[self.at]
                self.at += 1
            return "SUBSCRIPT", text
        if char == "." and (match := _METHOD.match(self.chars, self.at)):
            if match[1] in FUNCTION_WORDS and match[1] != "transpose":
                self.at = match.end()
                return "METHOD", FUNCTION_WORDS[match[1]]
            return None
        if space or self.last.kind != "NAME" or not self.vocabulary.is_array(self.last.text):
            return None
        if self.chars.startswith("^+", self.at):
            self.at += 2
            return "MARK", "†"
        if (match := _RAISED_INDEX.match(self.chars, self.at)) and match[1] not in known:
            self.at = match.end()
            return "SUBSCRIPT", match[1]
        if (match := _ROUND_INDEX.match(self.chars, self.at)) and match[1] not in known:
            self.at = match.end()
            return "SUBSCRIPT", match[1].replace(" ", "")
        match = _OF_A_POINT.match(self.chars, self.at)
        if match and match[1] not in known and self.last.text in self.vocabulary.rows:
            self.at = match.end()
            return "SUBSCRIPT", match[2]
        match = _SQUARE_INDEX.match(self.chars, self.at)
        if match and (match[1] not in known or match[1] in self.vocabulary.sizes):
            if match[1][0].isdigit():
                self.refuse(f"Write an entry as {self.last.text}_1, counting from 1.")
            self.at = match.end()
            return "SUBSCRIPT", match[1].replace(" ", "")
        if char in "ij" and self.is_index(self.at):  # yi for y_i
            self.at += 1
            return "SUBSCRIPT", char
        return None

    def is_second_index(self, first: str) -> bool:
        letter = self.chars[self.at : self.at + 1]
        if first in _INDEX_LETTERS and self.is_index(self.at):
            return True
        return "a" <= letter <= "z" and not self.longest_word(self.at)

    def is_index(self, at: int) -> bool:
        """Whether a letter that is run on to a name or an index can only be an index."""
        letter = self.chars[at : at + 1]
        if not letter or letter not in _INDEX_LETTERS:
            return False
        word = self.longest_word(at)
        return not word or (word in self.vocabulary.sizes and self.chars[at - 2] == "_")

    def sign(self) -> tuple[str, str] | None:
        match = _SIGN.match(self.chars, self.at)
        if self.matrix and (bracket := _ANGLES.get(self.chars[self.at])):
            self.at += 1
            return _SIGNS[bracket]
        if not match:
            between = not self.matrix and self.last.kind in ("NAME", "SUBSCRIPT", "CLOSE")
            return ("OPERATOR", "·") if between and self.take(_DOT) else None  # as in w.x
        kind, text = _SIGNS[match[0]]
        if match[0] == "∑" and (sigma := self.vocabulary.spellings.get("Σ")):
            # Keyboards offer the summation sign more readily than the letter.
            kind, text = ("NAME", sigma) if _NO_SUM.match(self.chars, match.end()) else (kind, text)
        if command := text == "\\" and _COMMAND.match(self.chars, self.at):
            if not self.vocabulary.is_array(self.name_at(self.at + 1)):  # else it is MATLAB's A\b
                self.refuse(f"{command[0]} is not a command that can be used here.")
        elif text in ("!", "%") and self.last.text == text:
            self.refuse(f"“{text}{text}” cannot be used here.")
        elif kind == "OPEN":
            self.listing.append(self.lists_entries(text))
        elif text == "⟨":
            self.listing.append(True)
        elif kind == "CLOSE" and text not in "⌋⌉" and len(self.listing) > 1:
            self.listing.pop()
        self.at = match.end()
        return kind, text

    def lists_entries(self, bracket: str) -> bool:
        if self.last.kind in ("FUNCTION", "METHOD"):
            return self.matrix or (self.last.text != "√" and takes_several(self.last.text))
        if bracket == "⟦":
            return False
        return self.matrix or bracket == "[" or bool(_PAIR.match(self.chars, self.at))

    def name_at(self, at: int) -> str:
        return self.vocabulary.spellings.get(self.longest_word(at), "")

    def longest_word(self, at: int) -> str:
        known = self.vocabulary.spellings
        for end in range(min(len(self.chars), at + max(self.longest, _LONGEST_WORD)), at, -1):
            word = self.chars[at:end]
            if word in known:
                if not (word[-1].isdigit() and self.chars[end : end + 1].isdigit()):
                    return word
            elif word in _BUILT_IN and self.stands(word, end):
                return word
        return ""

    def stands(self, word: str, end: int) -> bool:
        """Whether a built-in word means itself here, and not its letters."""
        known, name = self.vocabulary.spellings, FUNCTION_WORDS.get(word)
        if word[-1].isdigit() and not re.match(r" *[({]| +[\d\w]", self.chars[end : end + 4]):
            return False  # log2 alone is log 2
        applied = name in BRACKETLESS and self.chars[end : end + 1] in ("(", "{", "[", " ")
        if len(word) == 2 and word[0] in known and not applied:
            indexed = word[1] == "i" and self.vocabulary.is_array(known[word[0]])
            summed = any(
                t.kind == "SERIES" or t.text in ("sum", "prod", "diag") for t in self.tokens
            )
            two_pi = word == "pi" and re.search(rf"2[ *·{BREAK}]*\Z", self.chars[: end - 2][-8:])
            if word[1] in known or (indexed and (summed or not two_pi)):
                return False
        primed = self.chars.startswith("'(", end)
        bare = name in BRACKETLESS or (self.vocabulary.working and (name == "ones" or primed))
        return not name or bare or bool(_APPLIED.match(self.chars, end))

    def word(self, space: str) -> tuple[str, str]:
        word, vocabulary = self.longest_word(self.at), self.vocabulary
        end = self.at + len(word)
        name = vocabulary.spellings.get(word)
        moment = vocabulary.working and _MOMENT.match(self.chars, self.at)
        if moment and (name is None or len(word) < len(moment[1])):
            self.at = moment.end()
            return "FUNCTION", moment[1].capitalize()
        if name is None:
            found = self.built_in(word, space)
            end = max(end, self.at + 1)
        elif word in ("Σ", "Π") and _SERIES_INDEX.match(self.chars, end):
            found = "SERIES", "sum" if word == "Σ" else "prod"
        elif name in vocabulary.functions and (
            name not in vocabulary.extents or self.applied(word, end)
        ):
            found = "FUNCTION", name
        else:
            found = "NAME", name
        if found[0] == "FUNCTION" and self.chars.startswith("'", end):
            found, end = ("FUNCTION", self.slope(found[1])), end + 1
        self.at = end
        return found

    def slope(self, name: str) -> str:
        """The question's own name for a function's derivative, as s' is for σ'."""
        vocabulary = self.vocabulary
        apply = FUNCTIONS[name].apply if name in FUNCTIONS else None
        if name + "'" in vocabulary.functions:
            return name + "'"
        for own, function in vocabulary.functions.items():
            if own + "'" in vocabulary.functions and function.apply is apply:
                return own + "'"
        raise derivatives.not_worked_out(self.positions[self.at])

    def applied(self, word: str, end: int) -> bool:
        """For a name that is both a function and its value: s(z) is a call and s(1-s) a product."""
        inside = re.match(r"(?:\^\{?\d\}?(?=\(\w\)))? ?\(([^()]*[()])", self.chars[end : end + 60])
        return bool(inside and not re.search(rf"(?<!\w){re.escape(word)}(?![\w(])", inside[1]))

    def built_in(self, word: str, space: str) -> tuple[str, str]:
        char = self.chars[self.at]
        following = self.chars[self.at + (len(word) or 1) :][:24].lstrip()
        sizeless = self.vocabulary.working and not following.startswith("(")
        if word == "ones" and (following.startswith("_") or sizeless):
            return "CONSTANT", word
        if name := FUNCTION_WORDS.get(word):
            series = name in ("sum", "prod") and not following.startswith("(")
            return "SERIES" if series else "FUNCTION", name
        if word == "E" and following.startswith(("[", "(")):
            self.refuse("This is an expectation. Work it out in terms of the question's symbols.")
        if word in CONSTANTS:
            return "CONSTANT", CONSTANTS[word]
        if char in "ΣΠ" and not following.startswith(("^{-", "^-")):
            return "SERIES", "sum" if char == "Σ" else "prod"
        if (word == "sigma" or char == "σ") and following.startswith(("(", "'(")):
            return "FUNCTION", "sigmoid"
        if char == "C" and not word and _TWO_NUMBERS.match(following):
            return "FUNCTION", "binom"
        if char in "∂∇" or self.chars.startswith(("grad", "nabla"), self.at):
            raise derivatives.not_worked_out(self.positions[self.at])
        between_numbers = self.last.kind == "NUMBER" and following[:1].isdigit()
        if not word and char in "xX" and between_numbers and self.last.text != "0":
            return "OPERATOR", "*"
        if not word and char == "T" and not space and self.vocabulary.is_array(self.last.text):
            return "MARK", "⊤"  # a raised T, flattened by copying from a PDF
        raise Unreadable(self.explain_unknown(), position=self.positions[self.at])

    def explain_unknown(self) -> str:
        """Goes back to the start of the word, part of which may have been taken for names."""
        while self.at and re.fullmatch("[a-zA-Z]{2}", self.chars[self.at - 1 : self.at + 1]):
            self.at -= 1
        match = _WORD.match(self.chars, self.at)
        word = match[0][:30] if match else ""
        if word in _ADVICE:
            return _ADVICE[word]
        if word in FUNCTION_WORDS:
            return f"Put brackets after {word}."
        if not word[0].isalpha():
            shown = f"“{word}”" if word.isprintable() else f"The character U+{ord(word):04X}"
            return f"{shown} cannot be used here."
        if names := ", ".join(self.vocabulary.listed()):
            return f"“{word}” is not made of this question's symbols: {names}."
        return f"“{word}” is not a number or a known function."


def names_in(text: Text, vocabulary: Vocabulary) -> set[str]:
    """The names that are used, even in text that cannot be read."""
    scanner, names = _Scanner(text, vocabulary, False), set()
    while scanner.at < len(text.chars):
        if not scanner.take(_SUBSCRIPT) and not scanner.take(_COMMAND):
            word = scanner.longest_word(scanner.at)
            names.add(vocabulary.spellings.get(word, ""))
            scanner.at += len(word) or 1
    return names - {""}


def is_maths(word: str, vocabulary: Vocabulary) -> bool:
    """Whether this is a built-in word, or is made of the question's names."""
    ends = {0}
    for end in range(1, min(len(word), 30) + 1):
        if any(word[start:end] in vocabulary.spellings for start in ends):
            ends.add(end)
    return word in _BUILT_IN or len(word) in ends


def scan(text: Text, vocabulary: Vocabulary, *, matrix: bool) -> list[Syntax]:
    return _Scanner(text, vocabulary, matrix).scan()
