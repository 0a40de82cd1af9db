"""The cases in typed-answers.json. They are model-labelled."""

import json
from pathlib import Path

import pytest

from gradrill_graders.answers import Expression, Matrix, Number, Shape

CASES = json.loads(Path(__file__).with_name("typed-answers.json").read_text(encoding="utf-8"))


def answer_to(case):
    if case["kind"] == "expression":
        return Expression(case["expected"], symbols=case["symbols"])
    return {"number": Number, "matrix": Matrix, "shape": Shape}[case["kind"]](case["expected"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['why']}")
def test_verdict(case):
    answer = answer_to(case)
    check = answer.check(case["typed"])
    assert check.verdict == case["verdict"], check
    assert check.score == (case["verdict"] == "correct")
    if check.verdict == "unreadable":
        assert check.message
        assert 0 <= check.position <= len(case["typed"])
    else:
        assert answer.preview(case["typed"])
    assert answer.check(answer.key_text).verdict == "correct"
