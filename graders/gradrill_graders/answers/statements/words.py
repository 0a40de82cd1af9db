"""The words round a formula. One that touches the formula is passed over only if it is listed."""

import re

from gradrill_graders.answers.maths.functions import FUNCTION_WORDS
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, Text
from gradrill_graders.answers.maths.tokens import is_maths
from gradrill_graders.verdicts import Unreadable

LONGEST_PROSE = 120  # characters
PLAIN = frozenset(
    """a an the it its it's this that there they them we i my our you of in to at on by all just
    simply exactly precisely only get got obtain find need needs needed required think believe
    answer ans result value values final finally total altogether overall here now new again
    also still respectively rounded exact should would will must can written write first vector
    vectors matrix matrices column row array tensor list shape size sized dimension dimensions
    dimensional length entry entries element elements number numbers term terms form parameter
    parameters param params weight weights bias biases learnable trainable unit units feature
    features direction directions component components principal pcs eigenvalues monomial
    monomials distinct output outputs input inputs neurons activations nats variance explained
    gradient hessian jacobian lagrangian probability probabilities posterior prior priors
    likelihood density loss margin distance score scores estimate estimator perplexity
    covariance update state summary share sample data points layer network neighbours
    multipliers centres order
    unnormalised unnormalized""".split()  # noqa: SIM905
)
# Wherever these stand, passing over them could turn a wrong answer into a right one.
_CHANGING = re.compile(
    r"(?i)\b(?:not|no(?! bias)|never|cannot|\w+n't|n?or|n?either|maybe|perhaps|possibly|otherwise"
    r"|else|except|unless|wrong|incorrect|false|minus|negative(?![ -](?:log|(?:semi-?)?definite))"
    r"|half|twice|double|triple|than|reciprocal|opposite|at (?:least|most)|up to)\b"
)
# These can be part of a label, as in "squared distance =", but not of a remark on the value.
_OPERATIONS = re.compile(
    r"(?i)\b(?:square|cube|root|transpos|inver|negat|thousand|million|billion|hundred|percent|bits"
    r"|degrees|log(?!s)|revers|swap|flip|times|plus|divid|multipl[yi](?!er)|scal(?!ar)|halv|doubl"
    r"|unexplained|remain|add|subtract|less|more|summed|averaged|normali[sz]ed)[a-z]*"
)
# After these, what began as a reason may end in another answer.
_HEDGING = re.compile(
    r"(?i)\b(?:or|maybe|perhaps|possibly|probably|alternatively|actually|instead|might|could"
    r"|so|therefore|hence|thus)\b|=>|[⇒⟹∴]"
)
_WORD = r"[A-Za-z]+(?:'s)?"
_SPACE = rf"[\s{BREAK}]"
_FIRST = re.compile(rf"({_WORD})(?:{_SPACE}+|\Z)")
_LAST = re.compile(rf"(?:{_SPACE}|(?<=\d)-(?=dim))([A-Za-z]{{2,20}})\Z")
_PRECISION = (
    r"(?:(?:correct |rounded )?to )?(?:\d|two|three|four) ?(?:d\.?p|s\.?f|decimals?(?: places?)?"
    r"|sig(?:nificant|\.)? ?(?:fig(?:ure)?s?|digits))\b\.?"
)
PRECISION = re.compile(rf"(?<![^\s(]){_PRECISION}")
FREEDOM = re.compile(
    r"\bup to (?:an? |the )?(?:sign|scale|normali[sz]ation|proportionality"
    r"|(?:normali[sz](?:ing|ation) |additive |multiplicative )?constant(?: factor)?|factor)\b"
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPOKEN = {
    **{word: str(value) for value, word in enumerate(_NUMBERS)},
    "minus": "-",
    "negative": "-",
    "plus": "+",
    "times": "×",
    "divided by": "/",
    "out of": "/",
}
_SPOKEN_WORD = re.compile(rf"(?i)(?<![\w\\-])(?:{'|'.join(_SPOKEN)})(?![\w-])")
_OTHER_NUMBER = re.compile(
    r"(?:the |these |their )?(?:sd|std|mean|sum|eigenvalues?|distance|variance|full|unbiased)"
    r" (?:[a-z]{2,} )*-?\d[\w .,%]*"
)
_NUMBERED = re.compile(
    r"(?i)\b(?:layer|class|point|part|step|direction|component|pass|head|feature|key|cluster|centre"
    r"|row|column|entry|first|top) \d+"
)


def is_word(word: str, vocabulary: Vocabulary) -> bool:
    """Whether these letters are English. With symbols a and t, "at" is a product."""
    return len(word) > 1 and not is_maths(word, vocabulary)


def starts_plainly(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether the first word is one that can be passed over."""
    first = _FIRST.match(chars)
    if not first or first[1].lower() not in PLAIN:
        return False
    if is_word(first[1], vocabulary):
        return True
    rest = chars[first.end() :]
    second = _FIRST.match(rest)
    if second and second[1].lower() in PLAIN and is_word(second[1], vocabulary):
        return True  # as in "a vector" or "I get"
    return first[1] in "aA" and first[1] not in vocabulary.spellings and rest[:1].isalnum()


def is_prose(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether this is words, perhaps with a few names among them, but no value."""
    if len(chars) > LONGEST_PROSE or not re.search("[A-Za-z]{2}", chars):
        return False
    bare = re.sub(
        r"(?<=[a-z]{2})-(?=[a-z]{2})|(?<=[^\W\d])_?\{?\d+", "", _NUMBERED.sub("word", chars)
    )
    words = re.findall(r"(?<![_\\\w])[A-Za-z]+", bare)
    return not re.search(r"[-+*/^\d]", bare) and any(is_word(word, vocabulary) for word in words)


def is_remark(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether this is prose that starts with a plain word, or has several words."""
    if not is_prose(chars, vocabulary):
        return False
    several = sum(is_word(word, vocabulary) for word in re.findall("[A-Za-z]{3,}", chars)) > 1
    return several or starts_plainly(chars, vocabulary)


def names_by_number(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether this is like "layer 1", whose number is no value."""
    return bool(_NUMBERED.search(chars)) and is_prose(chars, vocabulary)


def explains(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether this is working in words, such as "120 weights + 8 biases", or says what some
    other number is, such as "the mean is 3"."""
    if _OTHER_NUMBER.fullmatch(chars):
        return True
    found = re.findall(r"(?<=\d) ([A-Za-z]{3,})", chars)
    return any(word.lower() in PLAIN and is_word(word, vocabulary) for word in found)


def could_be_value(chars: str, vocabulary: Vocabulary) -> bool:
    """Whether text with no operator in it is a formula all the same, such as "Wx" or "ln z"."""
    found = re.findall(r"[^\W\d_]+", chars)
    wordless = not any(is_word(word, vocabulary) for word in found)
    return bool(chars) and wordless and chars not in FUNCTION_WORDS


def formula_in(text: Text, vocabulary: Vocabulary) -> tuple[int, int]:
    """Where the text starts and ends without the plain words on either side of it."""
    chars, start, end = text.chars, 0, len(text.chars)
    while (first := _FIRST.match(chars, start)) and starts_plainly(
        chars[start : start + LONGEST_PROSE], vocabulary
    ):
        start = first.end()
    while last := _LAST.search(chars, max(start, end - 22), end):
        if last[1].lower() not in PLAIN or not is_word(last[1], vocabulary):
            break
        end = len(chars[: last.start()].rstrip(" \t\n" + BREAK))
    return start, max(start, end)


def in_signs(text: Text) -> Text:
    """Reads "minus three" as - 3."""
    return text.sub(_SPOKEN_WORD, lambda match: [_SPOKEN.get(match[0].lower(), 0)])


def check_label(text: Text) -> None:
    _refuse(_CHANGING, text)


def check_remark(text: Text) -> None:
    _refuse(_CHANGING, text)
    _refuse(_OPERATIONS, text)


def check_reason(text: Text) -> None:
    _refuse(_HEDGING, text)


def _refuse(words: re.Pattern[str], text: Text) -> None:
    if found := words.search(text.chars):
        raise Unreadable(
            f"“{found[0]}” may change the meaning. Give one answer, in symbols.",
            position=text.positions[found.start()],
        )
