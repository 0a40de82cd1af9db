"""Model-labelled answers to built-in problems, as students hand them in."""

from pathlib import Path

import pytest

from tests.support import grade

CASES = sorted(Path(__file__).with_name("cases").glob("*/*_*"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_right_answer_gets_full_marks_and_a_wrong_one_does_not(grader, path):
    result = grade(grader, path.read_text("utf-8"), path.parent.name)
    expected = ["correct"] if path.name.startswith("right_") else ["partial", "incorrect"]
    assert result.verdict in expected, result
