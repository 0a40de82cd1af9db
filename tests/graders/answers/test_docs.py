"""Runs the examples in the two pages on typed answers."""

import re
from pathlib import Path

import pytest

from gradrill_graders.answers import Expression, Matrix, Number, Shape

DOCS = Path(__file__).parents[3] / "docs"
SYMBOLS = {
    "X": ["n", "d"],
    "A": ["d", "d"],
    "y": ["n"],
    "p": ["n"],
    "w": ["d"],
    "w_0": ["d"],
    "lambda": "positive",
}
KEYS = {
    "Numbers": lambda key: Number(float(key)),
    "Vectors and matrices": lambda key: Matrix(Matrix([0]).value(key)),
    "Shapes": lambda key: Shape(Shape([]).value(key)),
    "Expressions": lambda key: Expression(key, SYMBOLS),
    "Entry by entry": lambda key: Expression(key, SYMBOLS),
    "Working and words": lambda key: Expression(key, SYMBOLS),
}


def section(heading):
    page = (DOCS / "typing-maths.md").read_text(encoding="utf-8")
    return page.split(f"## {heading}\n")[1].split("\n## ")[0]


def examples(heading):
    """Each table row that starts with code: that code, and the rest of the code in the row."""
    rows = [re.findall("`([^`]+)`", row) for row in re.findall(r"(?m)^\| `.*", section(heading))]
    assert rows
    return [(first, rest) for first, *rest in rows]


@pytest.mark.parametrize(
    ("heading", "key", "typed"),
    [(h, key, typed) for h in KEYS for key, others in examples(h) for typed in (key, *others)],
)
def test_each_way_to_type_an_answer_is_right(heading, key, typed):
    assert KEYS[heading](key).check(typed).verdict == "correct"


@pytest.mark.parametrize(("ambiguous", "readings"), examples("When you are asked for brackets"))
def test_each_ambiguous_text_has_two_different_readings(ambiguous, readings):
    answer = Expression(readings[0], SYMBOLS)
    assert answer.check(ambiguous).verdict == "unreadable"
    assert answer.check(readings[1]).verdict == "incorrect"


def test_each_listed_function_is_known():
    names = re.findall(r"`(\w+)`", section("Expressions").split("| Kind |")[1])
    assert names
    for name in names:
        assert Expression("1", SYMBOLS).preview(f"{name}(A)")


def test_the_example_for_authors_runs():
    page = (DOCS / "answer-kinds.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"(?s)```python\n(.*?)```", page))
    assert "assert" in code
    exec(code, {})
