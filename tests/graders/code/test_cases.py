"""Model-labelled answers to built-in problems, as students hand them in."""

from pathlib import Path

import pytest

from tests.support import source_of, variant_of

CASES = sorted(Path(__file__).with_name("cases").glob("*/*_*"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_right_answer_gets_full_marks_and_a_wrong_one_does_not(grader, path):
    slug, answers = path.parent.name, {"a": path.read_text("utf-8")}
    result = grader.verdict(source_of(slug), variant_of(slug, 1), answers, 1)
    expected = ["correct"] if path.name.startswith("right_") else ["partial", "incorrect"]
    assert result.verdict in expected, result
