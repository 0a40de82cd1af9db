"""The variables of Moodle's calculated questions, and the formulas that use them."""

import html
import math
import random
import re
from functools import partial
from xml.etree.ElementTree import Element

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.calculated import Given, Table
from gradrill.catalogue.quizzes.documents import text_at
from gradrill.catalogue.quizzes.formulas import formula, rounded
from gradrill.catalogue.quizzes.omissions import LeftOut, number_in
from gradrill.catalogue.quizzes.scanning import words_of

_DRAWN = 20  # sets of values, for a question that came with none
_IN_TEXT = re.compile(r"\{=((?:[^{}]|\{[^{}]*+\})++)\}|\{([^{}]++)\}")
_RELATIVE, _GEOMETRIC, _SIGNIFICANT = "1", "3", "2"


def rows_of(question: Element) -> list[Given]:
    """Items that have the same number go together."""
    definitions = {_setting(d, "name"): d for d in question.iter("dataset_definition")}
    definitions.pop("", None)
    items = {
        name: {text_at(i, "number"): text_at(i, "value") for i in definition.iter("dataset_item")}
        for name, definition in definitions.items()
    }
    stored = list(filter(None, items.values()))
    numbers = [n for n in stored[0] if all(n in values for values in stored)] if stored else []
    if not stored:
        numbers = list(map(str, range(_DRAWN)))
    if not numbers:
        raise LeftOut("Its variables have no set of values in common.")
    rng = random.Random(0)  # so that importing again gives the same problem
    return [
        {
            name: values[n] if values else _drawn(definitions[name], rng)
            for name, values in items.items()
        }
        for n in numbers
    ]


def with_values(text: str, field: Element, table: Table) -> str:
    """Only names that are declared are replaced, since LaTeX has braces too."""
    length = text_at(field, "correctanswerlength")
    digits = min(int(length[:3]), 15) if length.isdecimal() else None
    write = partial(_written, digits, text_at(field, "correctanswerformat") == _SIGNIFICANT)

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return table.result(source := words_of(found[1]), formula(source), write)
        name = html.unescape(found[2])
        return table.variable(name) if name in table.rows[0] else found[0]

    return _IN_TEXT.sub(replacement, text)


def values_of(text: str, tolerance: float, kind: str, table: Table) -> list[o.Value]:
    """The numbers that a formula's tolerance accepts."""
    source = re.sub(r"^\{=(.*)\}$|^=(.*)", r"\1\2", text)
    answer = formula(source)
    key = table.number("answer", answer, source)
    if kind == _GEOMETRIC and tolerance:  # from key / (1 + t) to key × (1 + t)
        above = table.number("above", lambda values: answer(values) * (1 + tolerance / 2))
        return [
            o.Value(key, relative=tolerance / (1 + tolerance)),
            o.Value(above, relative=tolerance / (2 + tolerance)),
        ]
    if kind not in (_RELATIVE, ""):
        return [o.Value(key, tolerance)]
    if tolerance < 1:
        return [o.Value(key, relative=tolerance)]
    return [o.Value(key, table.number("margin", lambda values: abs(answer(values)) * tolerance))]


def _written(digits: int | None, significant: bool, value: float) -> str:
    if digits is None:
        return f"{value + 0:.12g}"
    if significant and value:
        digits = max(digits, 1) - 1 - math.floor(math.log10(abs(value)))
    return f"{rounded(value, digits) + 0:.{max(digits, 0)}f}"


def _drawn(definition: Element, rng: random.Random) -> str:
    low, high = (number_in(_setting(definition, end)) for end in ("minimum", "maximum"))
    if _setting(definition, "distribution") == "loguniform" and min(low, high) > 0:
        value = math.exp(rng.uniform(math.log(low), math.log(high)))
    else:
        value = rng.uniform(low, high)
    return f"{value:.{min(max(int(number_in(_setting(definition, 'decimals') or '0')), 0), 10)}f}"


def _setting(definition: Element, name: str) -> str:
    return text_at(definition, f"{name}/text") or text_at(definition, name)
