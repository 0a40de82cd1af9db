"""The starters for coding tasks, the problems that a lecturer wrote, and classes."""

from pathlib import Path

import pytest

from gradrill.catalogue import starters
from tests.support import edited
from tests.tasks import exercise, marked

WRITTEN = Path(__file__).parent / "cases" / "authoring" / "tasks"
RIDGE = exercise("class").solution


@pytest.mark.parametrize("kind", [*starters.TASKS, starters.NOTEBOOK])
def test_a_starter_is_short_and_needs_no_harness(kind):
    assert len(starters.source(kind).splitlines()) <= 50
    assert "harness" not in starters.source(kind)


@pytest.mark.long
@pytest.mark.parametrize("kind", starters.TASKS)
def test_a_starter_passes_the_check(checker, kind):
    assert checker.check(starters.source(kind), 1).findings == ()


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "wrong", "words"),
    [
        ("dropout", "dropout_unscaled", "must be scaled"),
        ("heldout", "heldout_wrong_sign", "below 85%"),
        ("target_loss", "target_loss_undertrained", "get it under 0.1"),
        ("no_loops", None, ""),
    ],
)
def test_a_problem_written_with_a_harness_or_a_comparison_works(checker, name, wrong, words):
    source = (WRITTEN / f"{name}.py").read_text()
    assert checker.check(source, 1).passed
    if wrong:
        part = marked(checker, source, (WRITTEN / f"{wrong}.py").read_text())
        assert part.verdict == "incorrect"
        assert words in part.message
        assert [mistake.id for mistake in part.mistakes] == ["unscaled"] * (name == "dropout")


@pytest.mark.long
def test_another_wrong_scale_is_not_taken_for_none(grader):
    answer = edited((WRITTEN / "dropout_unscaled.py").read_text(), ">=p)", ">=p)/p")
    assert marked(grader, (WRITTEN / "dropout.py").read_text(), answer).mistakes == ()


def test_a_class_may_be_written_in_any_style(grader):
    answer = """
        from dataclasses import dataclass
        import numpy as np

        class Linear:
            def predict(self, rows):
                return [row @ self.weights for row in rows]

        @dataclass
        class Ridge(Linear):
            alpha: float
            verbose: bool = False

            def fit(self, inputs, targets):
                gram = inputs @ inputs.T + self.alpha * np.eye(len(inputs))
                self._w = inputs.T @ np.linalg.inv(gram) @ targets
                return self

            @property
            def weights(self):
                return self._w
    """
    assert marked(grader, "class", answer).verdict == "correct"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def predict", "def guess", "no attribute 'predict'"),
        ("X @ self.weights", "X @ self.weights[:, None]", "should be (2,), but is (2, 1)"),
        ("self.weights = np", "Ridge.weights = getattr(self, 'weights', 0) + np", ""),
        ("self.penalty = penalty", "self.penalty = 1.5", "should be"),
    ],
)
def test_a_wrong_class_fails(grader, old, new, words):
    part = marked(grader, "class", edited(RIDGE, old, new))
    assert part.verdict == "incorrect"
    assert words in part.message


@pytest.mark.long
def test_a_wrong_class_is_shown_its_steps_and_its_line(grader):
    part = marked(grader, "class", edited(RIDGE, "X + self", "X - self"), pointing=True)
    (detail,) = (test.detail for test in part.tests if test.detail)
    assert detail.call.startswith("penalty = 1.5\nmodel = Ridge(penalty)\nX = np.array(")
    assert "\nmodel.fit(X, y)\n" in detail.call
    assert 8 in [pointer.line for pointer in part.pointers]
