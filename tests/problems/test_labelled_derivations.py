"""Answers to the bank's derivations, each model-labelled as right or with its first false line."""

import json
from functools import cache
from pathlib import Path

import pytest

from gradrill_graders.judging.judge import load
from tests.support import source_of

LABELLED = json.loads(Path(__file__).with_name("derivations.json").read_text("utf-8"))


@cache
def question(slug):
    return load(source_of(slug)).question(LABELLED["parameters"][slug])


@pytest.mark.long
@pytest.mark.parametrize("case", LABELLED["cases"], ids=lambda case: case["slug"])
def test_it_gets_its_verdict_and_its_first_false_line(case):
    check = question(case["slug"]).parts[case["part"]].answer.check(case["text"])
    found = check.verdict == "correct", check.first_false
    assert found == (case["right"], case["first_false"]), check.lines
