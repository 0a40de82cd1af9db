"""Describes a wrong answer in words that fit the same error on another student's numbers."""

import math
import re
from fractions import Fraction

from gradrill_graders import gaps
from gradrill_graders.reports import PartGrade, ShownPart
from gradrill_graders.verdicts import MARKED

_NUMERAL = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?:/(\d+))?")
_BETWEEN = re.compile(r"[\s,;()\[\]x×]*")
_MAX_LENGTH = 400
_CLOSE = 5e-3


def describe(part: ShownPart, typed: str, key: str, grade: PartGrade) -> str:
    if part.kind == "code":
        return _what_failed(grade)
    if part.gaps:
        return _first_gap_astray(part, typed, key, grade)
    if part.kind == "text":
        return f"The answer {' '.join(typed[:_MAX_LENGTH].lower().split())}"
    if part.options:
        return _what_was_picked(part, typed, key)
    typed = typed[:_MAX_LENGTH].replace("\N{MINUS SIGN}", "-")
    relation = "" if part.kind == "expression" else _relation(_numbers(typed), _numbers(key))
    as_typed = "".join(typed.split()) if part.kind == "expression" else " ".join(typed.split())
    return relation or f"The answer {as_typed}"


def _what_failed(grade: PartGrade) -> str:
    if error := re.search(r"\b\w+Error\b|time limit|memory limit", grade.message):
        return f"Code that stops with: {error[0]}"
    failed = [group.name for group in grade.groups if group.passed < group.cases]
    which = "every group of tests" if len(failed) == len(grade.groups) else "; ".join(failed)
    return f"Code that fails: {which}"


def _first_gap_astray(part: ShownPart, typed: str, key: str, grade: PartGrade) -> str:
    """A gap can be right and not be the key, but the grade's message lists the wrong ones."""
    astray = re.findall(r"\d+", grade.message) if grade.verdict in MARKED else []
    if not (gap := next((gap for gap in part.gaps if gap.id in astray), None)):
        return "An answer that cannot be read"
    ids = [gap.id for gap in part.gaps]
    given, right = (gaps.split(text, ids).get(gap.id, "") for text in (typed, key))
    alone = ShownPart(part.id, gap.kind, "", 0, options=part.options_of(gap))
    described = describe(alone, given, right, grade) if given else "Left empty"
    return f"{'Item' if gap.text else 'Blank'} {gap.id}. {described}"


def _what_was_picked(part: ShownPart, typed: str, key: str) -> str:
    texts = {option.id: option.text for option in part.options}
    given, right = (answer.replace(",", " ").split() for answer in (typed, key))
    if part.kind == "order":
        astray = (id for id, wanted in zip(given, [*right, ""], strict=False) if id != wanted)
        id = next(astray, None)
        return f"First leaves the model order with: {texts.get(id, id)}" if id else "Stops early"
    if extra := sorted(texts.get(id, id) for id in {*given} - {*right}):
        return f"Picks: {extra[0]}"
    return f"Leaves out: {min((texts.get(id, id) for id in {*right} - {*given}), default='')}"


def _numbers(text: str) -> list[float]:
    """Empty, unless it is nothing but plain numerals."""
    if not _BETWEEN.fullmatch(_NUMERAL.sub("", text)):
        return []
    numbers = [
        float(top) / (float(bottom or 1) or math.nan) for top, bottom in _NUMERAL.findall(text)
    ]
    return numbers if all(abs(number) < 1e100 for number in numbers) else []


def _relation(given: list[float], key: list[float]) -> str:
    if len(given) != len(key) or not any(given) or not any(key):
        return ""

    def fits(values: list[float], to: list[float] = given) -> bool:
        pairs = zip(values, to, strict=True)
        return all(math.isclose(a, b, rel_tol=_CLOSE, abs_tol=1e-9) for a, b in pairs)

    gaps = {round(g - k, 3) for g, k in zip(given, key, strict=True)} - {0}
    if gaps in ({1}, {-1}):
        return f"One too {'many' if gaps == {1} else 'few'}"
    if given != key and fits(key):
        return "Within half a percent of the key"
    if fits([-k for k in key]):
        return "The key with its sign changed"
    if fits(sorted(key), sorted(given)):
        return "The key's numbers in another order or shape"
    if all(key) and fits([1 / k for k in key]):
        return "One over the key"
    if fits([1 - k for k in key]):
        return "One minus the key"
    if fits([k * k for k in key]):
        return "The square of the key"
    if fits(key, [g * g for g in given]):
        return "The square root of the key"
    ratios = (Fraction(a, b) for a, b in ((2, 1), (3, 1), (4, 1), (1, 2), (1, 3), (1, 4)))
    return next((f"The key times {r}" for r in ratios if fits([k * r for k in key])), "")
