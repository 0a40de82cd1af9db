"""Whole derivations, each model-labelled with its verdict and its first false line."""

import json
import re
from pathlib import Path

import pytest

from gradrill_graders.answers import Working


def cases(*files):
    for file in files:
        found = json.loads(Path(__file__).with_name(file).read_text("utf-8"))
        for number, case in enumerate(found["cases"], 1):
            task = found["tasks"][case["task"]]
            yield pytest.param(task, case, id=f"{case['task']}-{number}")


@pytest.mark.parametrize(("task", "case"), [*cases("workings.json", "more-workings.json")])
def test_a_working_gets_its_verdict_and_its_first_false_line(task, case):
    check = Working(**task).check(case["text"])
    verdict = "not correct" if check.verdict in ("partial", "incorrect") else check.verdict
    assert (verdict, check.first_false) == (case["verdict"], case["first_false"]), check.lines


GUIDE = (Path(__file__).parents[3] / "docs" / "working.md").read_text("utf-8")
LEAST_SQUARES = Working(
    "w",
    "(X^T X)^-1 X^T y",
    {"X": ["n", "d"], "y": ["n"], "w": ["d"]},
    {"L": "norm(y - X w)^2"},
    solve=True,
)


def test_the_guides_derivation_is_right():
    assert LEAST_SQUARES.check(GUIDE.split("```")[1].removeprefix("text")).verdict == "correct"


@pytest.mark.parametrize("text", re.findall(r"(?<=[|,] )`([^`]+=[^`]+)`(?=, | \|)", GUIDE))
def test_the_guides_notation_is_true(text):
    assert [line.status for line in LEAST_SQUARES.check(text).lines] == ["true"]
