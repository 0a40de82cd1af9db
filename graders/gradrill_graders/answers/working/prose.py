"""Tells the words of a line from its maths, and what they say of the equation that follows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gradrill_graders.answers.maths.functions import BRACKETLESS, FUNCTION_WORDS
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK
from gradrill_graders.answers.maths.tokens import is_maths
from gradrill_graders.answers.statements.words import PLAIN

# These are words even where they could be a product of symbols, as "at" and "by" could.
_JOINING = frozenset(
    """an and are as at be because but by can check define denote do for from get gives giving has
    have hence if in into is it its let no not now of on or put recall say set setting since so
    take that the then therefore this thus to use using via was we when where which with write
    wrt ie eg st qed ok iff any all each both as also note see need want""".split()  # noqa: SIM905
)
LISTED = (_JOINING | PLAIN) - {"a", "i"}
_MATHS = re.compile(r"(?i)grad|nabla|arg|argm(?:in|ax)|const|constant|var|cov|del")
_OPERATIONS = re.compile(r"(?i)times|plus|minus|over|divided|squared|cubed|transposed?|inverse")
_WORD = re.compile(
    r"(?<![\w\\^'.\u0302-\u0304])(?:(?i:w\.r\.t|i\.e|e\.g|s\.t|q\.e\.d)\b\.?"
    r"|[A-Za-z]{3,}(?:-[a-z]{4,})++|[A-Za-z]++(?:'(?:s|t|ll|re|ve)\b)?)(?![\w\u0302-\u0304])"
)
_VARIABLE = re.compile(r"(?i)(?:w\.?r\.?t\.?|respect to)\Z")
_NAME = re.compile(r" +[^\s,:;=]{1,12}(?= +[^\s=])")
_BLANK = " \t" + BREAK

LET = re.compile(r"(?i)\b(?:let|letting|defin\w+|denot\w+|write|writing|call|put|introduc\w+)\b")
WHERE = re.compile(r"(?i)\b(?:where|with(?! respect)|in which|here)\b")
CITING = re.compile(
    r"(?i)\b(?:since|because|as|use[sd]?|using|recall\w*|remember|note|know|by|from|rules?"
    r"|identit\w+|formula|facts?|results?|general|any|appl\w+)\b|∵"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when|whenever|assum\w+|suppos\w+|provided|case|not|unless|limit|symmetric)\b"
    r"|→ ?(?:0|∞|inf)"
)
SUPPOSING = re.compile(
    rf"{_CONDITIONAL.pattern}"
    r"|\b(?:subject|constraints?|slackness|feasib\w+|given|check"
    r"|example|e\.g|s\.t|such that|at|for)\b"
)
STATIONARY = re.compile(r"(?i)\b(?:zero|0\b|vanish|stationar|optim|m(?:in|ax)im)")
CONCLUDING = re.compile(r"(?i)\b(?:so|then|hence|thus|therefore|gives?|giving|get|have)\b|=>|[⇒∴]")
# Before a leading =, these words carry a chain on, while others name a new one.
CONTINUING = re.compile(
    r"(?i)\b(?:this|that|which|it|and|is|so|form"
    r"|notation|words|get|gives|then|thus|hence|therefore|\w{3,}(?:ly|ing))\W*\Z"
)
ANSWERING = re.compile(
    r"(?i)\b(?:gradient|hessian|jacobian|derivative|answer|result|estimat\w+|solution|mle|variance)"
    r"(?: is(?: \w+)?|\W*:)\W*\Z"
)


class _Word(NamedTuple):
    start: int
    end: int
    sure: bool  # it is listed, and not merely like English


def is_conditional(said: str, line: str) -> bool:
    """Whether a line has a condition that may change a result, unlike "if XᵀX is invertible"."""
    return bool(_CONDITIONAL.search(said) and not re.search("rank|invertib|singular|exist", line))


def is_english(word: str, vocabulary: Vocabulary) -> bool:
    if word in vocabulary.spellings or _MATHS.fullmatch(word):
        return False
    if word.lower() in LISTED or re.search(r"[-.']", word):
        return word[1:].islower() or not is_maths(word, vocabulary)
    shaped = re.fullmatch(r"(?=.*[aeiouyAEIOU])[A-Za-z][a-z]{2,}|[LR]HS|MLE?|MAP|OLS|KKT|NLL", word)
    return bool(shaped) and not is_maths(word, vocabulary)


def is_worded(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether it has letters, and they are all English."""
    found = re.findall(r"[^\W\d_]+", chars)
    return bool(found) and all(is_english(word, vocabulary) for word in found)


def has_words(chars: str, vocabulary: Vocabulary) -> bool:
    return any(runs(chars, vocabulary))


def runs(chars: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    """Where each run of words starts and ends. A lone word that is not listed may be a misspelt
    name, and one beside an operator is meant as maths, so these stay to be found unreadable."""
    run: list[_Word] = []
    for word in [*_words(chars, vocabulary), None]:
        if run and (word is None or chars[run[-1].end : word.start].strip(_BLANK)):
            start, end = run[0].start, run[-1].end
            before, after = chars[:start].rstrip(_BLANK)[-1:], chars[end:].lstrip(_BLANK)[:1]
            opens = before in ",;:.(>⇒∴" or re.search(r"(?:ly|ing|ed)\Z", chars[start:end])
            dash = before == "-" and run[0].sure
            operand = before and before in "=+-*/·^@" and not dash
            operation = not opens and _OPERATIONS.fullmatch(chars, start, run[0].end)
            plain = len(run) > 1 or run[0].sure or opens or after == ":"
            if plain and not (operand or (operation and (len(run) < 3 or after))):
                if _VARIABLE.search(chars, start, end) and (name := _NAME.match(chars, end)):
                    end = name.end()
                yield len(chars[:start].rstrip(_BLANK + "-")) if dash else start, end
            run = []
        run += [word] if word else []


def _words(chars: str, vocabulary: Vocabulary) -> list[_Word]:
    found: list[_Word] = []  # from the last, as "a" or "sum" is a word only if a word follows it
    matches = list(_WORD.finditer(chars))
    for place, match in reversed(list(enumerate(matches))):
        word, (start, end) = match[0], match.span()
        before, after = chars[:start].rstrip(_BLANK)[-1:], chars[end:].lstrip(_BLANK)[:1]
        leads = bool(found) and not chars[end : found[-1].start].strip(_BLANK)
        if chars[end : end + 1] in [*"^/*'([{"] and word.lower() not in _JOINING:
            continue
        if word in ("a", "A", "I") or word in vocabulary.spellings or _MATHS.fullmatch(word):
            earlier = matches[place - 1] if place else None
            led = earlier and not chars[earlier.end() : start].strip(_BLANK) and earlier[0]
            english = leads and (before in ",;:.(" or bool(led and is_english(led, vocabulary)))
        elif word in FUNCTION_WORDS:
            english = (
                leads
                or after in ",;:.)"
                or (FUNCTION_WORDS[word] not in BRACKETLESS and after not in "(_")
            )
        else:
            product = len(word) == 2 and is_maths(word, vocabulary) and after and after in "=+^"
            english = is_english(word, vocabulary) and not product
        if english:
            found.append(_Word(start, end, word.lower() in LISTED or "." in word))
    return found[::-1]
