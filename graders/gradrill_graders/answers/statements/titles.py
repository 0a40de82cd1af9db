"""Labels: the sides that say what a value is called, such as ŵ, H_jk, P(A|x) or ∂L/∂w."""

import re

from gradrill_graders.answers.maths import derivatives, indices
from gradrill_graders.answers.maths.functions import FUNCTION_WORDS
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK, GREEK, Text, outside_brackets
from gradrill_graders.answers.maths.tokens import is_maths
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.verdicts import Unreadable

_ACCENT = r"(?:[\u0302-\u0304~]| (?:hat|tilde|bar))?"
_SUBSCRIPT = r"_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|[^\W_]+(?:\+1)?)"
_RAISED = r"(?:\d|-1|[T⊤*+]|[a-zA-Z]{3,}|[a-zτ](?: ?\+ ?1)?)"
_SUPERSCRIPT = rf"\^(?:{_RAISED}|[{{(]{_RAISED}[}})]|\{{\({_RAISED}\)\}})?"
_DECORATIONS = (
    rf"{_ACCENT}\d*(?:{_SUPERSCRIPT})?(?:{_SUBSCRIPT}){{0,2}}"
    rf"{_ACCENT}(?:{_SUPERSCRIPT})?['*]{{0,2}}"
)
_INSIDE = r"[^\W\d][\w, |]*(?:\+ ?1)?"
_ARGUMENTS = rf"(?:\({_INSIDE}\)|(?:\[{_INSIDE}\]){{1,2}})?"
_NABLA = r"(?:∇(?:\^\{?2\}?)?(?:_\w+ |_\w)? ?)?"
_NAME = re.compile(rf"{_NABLA}(?P<word>[^\W\d_]++)(?P<rest>{_DECORATIONS}{_ARGUMENTS})")
_ENTRY_OF = re.compile(rf"[(\[](.+)[)\]]{_SUBSCRIPT}")
_PLACES = re.compile(
    r"_[{(]?([a-z](?:, ?)?[a-z]?)(?![a-z])|[(\[]([a-z], ?[a-z])[)\]]"
    r"|\[([a-z])\]|(?<=[A-Z])([i-n]{2})\b"
)
_SYMBOL = (
    rf"\(?(?:{_NABLA}(?:{'|'.join(GREEK)}|[^\W\d_]){_DECORATIONS}|[∂d]\w+/[∂d]\w+|grad_? ?\w)\)?"
)
# A likelihood's logarithm, and that negated, are quantities in their own right.
_OPERATION = r"- ?(?![Ll]\Z)|[\d.]+ ?[*·]? ?|1 ?/ ?|(?:ln|log) ?(?!\(?[LlPp])|(?:exp|sqrt|√|e\^) ?"
_UNSOLVED = re.compile(
    rf"(?:{_OPERATION}){_SYMBOL}|{_SYMBOL} ?[-+*/] ?[\d.]+|\\frac\{{1\}}\{{{_SYMBOL}\}}"
)
_INVERTED = re.compile(rf"{_SYMBOL}\^[{{(]?-1[}})]?")  # fine for a matrix of numbers, such as Σ⁻¹
_LONGEST = 80


def is_name(text: Text, vocabulary: Vocabulary) -> bool:
    """Whether this is one name, however decorated. It may be a symbol, as in b = b + η∇L."""
    chars = text.chars.replace(BREAK, "")
    if entry := _ENTRY_OF.fullmatch(chars):
        chars = entry[1]
    if len(chars) > _LONGEST:
        return False
    if chars in vocabulary.spellings or derivatives.key_in(chars):
        return True
    name = _NAME.fullmatch(chars)
    if not name:
        return False
    word, rest = name["word"], name["rest"]
    if word in FUNCTION_WORDS or word in ("Σ", "Π"):
        return not rest or (word not in FUNCTION_WORDS and rest[0] != "(")
    if word in ("e", "pi", "π") and rest.startswith("^"):
        return False
    product = len(word) == 2 and word not in vocabulary.spellings and is_maths(word, vocabulary)
    return not product or word == "pi" or word[0] == "d"  # dx, as programs call a gradient


def check_solved(label: Text, *, symbolic: bool) -> None:
    """Refuses a left side such as -H or 1/Z, where the right side is not the quantity itself."""
    chars = label.chars.replace(BREAK, "")
    sum_of_terms = re.search(r"(?<=[^\s^_(a-z])[-+]| [-+] |\+", outside_brackets(chars))
    worked_on = re.search(r"[∂∇∫]|E\[|\bd\w*/d|\A(?:[∑Σ]|\\frac|[A-Za-z]{3})", chars)
    if len(chars) > _LONGEST:
        is_equation = symbolic and not worked_on
    elif _NAME.fullmatch(chars):
        is_equation = symbolic and bool(_INVERTED.fullmatch(chars))
    else:
        is_equation = bool(
            _UNSOLVED.fullmatch(chars) or (symbolic and sum_of_terms and not worked_on)
        )
    if is_equation:
        raise unsolved(label.positions[0])


def unsolved(position: int) -> Unreadable:
    return Unreadable(
        "This is an equation. Give one answer: the quantity that is asked for, by itself.",
        position=position,
    )


def places(label: Text) -> str:
    """The letters that may be indices, in order: ij for ∂y_i/∂x_j."""
    found = _PLACES.findall(label.chars.replace(BREAK, ""))
    return re.sub("[, ]", "", "".join(map("".join, found)))


def by_entries(node: Node, label: Text) -> Node:
    """The array that a formula for one entry stands for, as in H_jk = x_j x_k."""
    letters = "".join(dict.fromkeys(letter for letter in places(label) if letter in node.indices))
    if not letters or not node.extent.is_scalar:
        return node
    if loose := sorted(node.indices.keys() - set(letters)):
        raise Unreadable(
            f"The index {loose[0]} is not on the left. If it is summed over, write sum_{loose[0]}.",
            position=node.position,
        )
    return indices.table(node, letters) if indices.lists(node, letters) else node
