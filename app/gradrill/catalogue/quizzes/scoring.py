"""The conditions of a QTI item, which say what each answer earns and what it is told."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import answers
from gradrill.catalogue.quizzes.omissions import LeftOut, number_in


@dataclass(frozen=True)
class Test:
    """That the answer to a response equals a value, or lies on one side of it."""

    kind: str
    response: str
    value: str
    negated: bool
    case: bool


@dataclass(frozen=True)
class Condition:
    tests: list[Test]
    score: float
    feedback: list[str]  # the ids of what it shows
    element: Element

    def about(self, response: str) -> list[Test]:
        """What the response must be."""
        return [test for test in self.tests if test.response == response and not test.negated]


def conditions_of(item: Element, responses: list[str]) -> list[Condition]:
    def tests(element: Element, negated: bool = False) -> Iterator[Test]:
        for child in element:
            if child.tag.startswith("var"):
                response = responses[0] if len(responses) == 1 else child.get("respident", "")
                case = child.get("case", "").lower() == "yes"
                yield Test(child.tag, response, (child.text or "").strip(), negated, case)
            else:
                yield from tests(child, negated != (child.tag == "not"))

    return [
        Condition(
            [test for part in condition.findall("conditionvar") for test in tests(part)],
            sum(map(_score, condition.findall("setvar"))),
            [shown.get("linkrefid", "") for shown in condition.findall("displayfeedback")],
            condition,
        )
        for condition in item.iter("respcondition")
    ]


def values_in(condition: Condition, response: str, feedback: str) -> list[o.Value]:
    """The numbers that it accepts: those that it names, and those within its bounds."""
    tests, credit = condition.about(response), condition.score
    keys = [number_in(test.value) for test in tests if test.kind == "varequal" and test.value]
    lows = [number_in(test.value) for test in tests if test.kind in ("vargt", "vargte")]
    highs = [number_in(test.value) for test in tests if test.kind in ("varlt", "varlte")]
    if len(lows) != len(highs):
        if credit > 0:
            raise LeftOut("It accepts every number above or below some bound.")
        return []
    values = []
    for low, high in zip(lows, highs, strict=True):
        margin = float(f"{abs(high - low) / 2:.6g}")
        # A key in the middle of its range is written with a tolerance, so that it is the one shown.
        middle = [
            k for k in keys if max(abs(k - margin - low), abs(k + margin - high)) <= margin * 1e-6
        ]
        if middle:
            keys.remove(middle[0])
            values.append(o.Value(middle[0], margin, credit=credit, feedback=feedback))
        else:
            values.append(answers.between(low, high, credit, feedback))
    return [o.Value(key, 0, credit=credit, feedback=feedback) for key in keys] + values


def _score(setting: Element) -> float:
    name, text = setting.get("varname", "").lower(), (setting.text or "").strip()
    if "incorrect" in name or not text:  # some systems count wrong answers too
        return 0
    score = 100 if text.lower().endswith("max") else number_in(text)
    return -score if setting.get("action", "").lower() == "subtract" else score
