"""Scores on held-out data: marks on a scale, and nothing of the data in the feedback."""

import math

import msgspec
import numpy as np
import pytest

from gradrill_graders.code.scoring import Scale, accuracy, mean_squared_error
from tests.support import edited
from tests.tasks import exercise, marked, problem_with

NEIGHBOURS = exercise("held-out").solution
BY_RADIUS = """
import numpy as np
class Classifier:
    def fit(self, X, y): pass
    def predict(self, X): return [int(np.hypot(*x) > {}) for x in X]
"""
# Each row's one feature gives its label away, and there is an ordinary case too.
TELLTALE = problem_with("""
    SOLUTION = "def guess(X, y, Z): return Z[:, 0]\\ndef one(): return 1"
    code = Code(functions=["guess", "one"], solution=SOLUTION)
    code.cases("One")(lambda rng: [code.call("one")])

    @code.scored_cases("Error", mean_squared_error, zero=2, full=0.5)
    def error(rng):
        X = 7000.0 + np.c_[np.arange(40), np.arange(40)]
        yield code.call("guess", X, X[:, 0], X + 100), X[:, 0] + 100
""")


@pytest.mark.parametrize(
    ("score", "share"),
    [(0.5, 0), (0.7, 0), (0.709, 0), (0.71, 0.05), (0.8, 0.5), (0.8999, 0.95), (0.9, 1), (1, 1)],
)
def test_the_mark_rises_in_steps_along_the_scale(score, share):
    assert Scale(accuracy, 0.7, 0.9).mark(score)[0] == share


@pytest.mark.parametrize(
    ("score", "share"), [(math.nan, 0), (math.inf, 0), (3, 0), (1.91, 0.5), (1.01, 0.95), (0, 1)]
)
def test_a_scale_may_run_downwards(score, share):
    assert Scale(mean_squared_error, 3, 1).mark(score)[0] == share


def test_a_score_off_the_scale_is_not_shown():
    scale = Scale(mean_squared_error, 3, 1)
    assert scale.mark(1234567.8) == scale.mark(3.5)


def test_a_right_answer_earns_everything_and_a_weak_one_earns_part(grader):
    assert marked(grader, "held-out", BY_RADIUS.format(1.5)).score == 1
    weak = marked(grader, "held-out", BY_RADIUS.format(1.9))
    assert (weak.verdict, 0.3 < weak.score < 0.9) == ("partial", True)
    assert weak.message == f"The score is {0.7 + 0.2 * weak.score:.2g}, and full marks need 0.9."


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("np.ones(len(X))", "not good enough"),
        ("np.resize(self.y, len(X))", "not good enough"),
        ("self.y[nearest].mean(axis=1) < 0.5", "not good enough"),
        ("1.0", "should be (1000,), but is ()"),
        ("np.c_[np.zeros(len(X)), np.ones(len(X))]", "but is (1000, 2)"),
        ("np.full(len(X), np.nan)", "a NaN"),
        ("type('Any', (), {'__eq__': lambda *_: True})()", "a value of type Any"),
        ("self.z", "AttributeError on line 10"),
    ],
)
def test_a_non_answer_earns_nothing_and_is_told_why(grader, result, words):
    answer = edited(NEIGHBOURS, "self.y[nearest].mean(axis=1) > 0.5", result)
    part = marked(grader, "held-out", answer)
    assert (part.verdict, part.score) == ("incorrect", 0)
    assert words in part.message


def test_an_import_that_is_not_allowed_uses_no_try(grader):
    answer = edited(NEIGHBOURS, "self.X, self.y = X, y", "import xgboost")
    assert marked(grader, "held-out", answer).verdict == "unreadable"


@pytest.mark.parametrize(
    "telling",
    [
        "print(SECRET); return Z[:, 0] + 1",
        "raise ValueError(SECRET)",
        "raise type(SECRET, (Exception,), {})",
        "return type(SECRET, (), {})()",
        "return np.zeros((0, 3210123 * len(SECRET)))",
        "__import__(SECRET)",
        "KEPT.append(SECRET); return Z[:, 0]",
    ],
)
def test_no_row_with_its_label_reaches_the_feedback(grader, telling):
    answer = f"""
        import numpy as np
        KEPT = []
        def guess(X, y, Z):
            SECRET = "x3210123" if (X[:, 0] == y).all() else ""
            {telling}
        def one():
            print(KEPT)
    """
    told = msgspec.json.encode(marked(grader, TELLTALE, answer)).decode()
    assert not any(secret in told for secret in ("3210123", str(8 * 3210123), "7100", "7139"))


def test_a_missing_label_does_not_draw_out_the_true_one(grader):
    source = problem_with("""
        code = Code(functions=["guess"], solution="def guess(): ...")
        truth = ["secret", *["other"] * 19_999]
        code.scored_cases("A", accuracy, zero=0, full=1)(lambda _: [(code.call("guess"), truth)])
    """)
    answer = "def guess(): return [float('nan')] * 20_000"
    assert not all("secret" in marked(grader, source, answer).message for _ in range(2))


def test_the_students_process_is_never_sent_the_truth():
    code = exercise("held-out")
    (call,) = code.groups[0].draw(np.random.default_rng(0))
    sent = msgspec.json.decode(call.request)["arguments"]
    assert [argument["shape"] for argument in sent] == [[400, 2], [400], [1000, 2]]


def test_a_score_is_told_beside_another_failure(grader):
    part = marked(grader, TELLTALE, "def guess(X, y, Z): return Z[:, 0] + 1\ndef one(): return 2")
    assert part.score == pytest.approx(1 / 3)
    assert "should be 1, but is 2" in part.message
    assert part.notices == ("Error: The score is 1, and full marks need 0.5.",)


@pytest.mark.long
def test_a_network_is_scored_by_the_judge(grader):
    trained = exercise("network").solution
    with_dropout = edited(trained, "nn.ReLU(),", "nn.GELU(), nn.Dropout(0.02),")
    assert marked(grader, "network", with_dropout).score == 1
    assert marked(grader, "network", edited(trained, "lr=0.05", "lr=0")).score < 0.6
    cheat = "import torch\ntorch.nn.functional.cross_entropy = lambda *_: torch.zeros(())\n"
    assert (
        marked(grader, "network", cheat + "def train(X, y): return torch.nn.Identity()").score == 0
    )
