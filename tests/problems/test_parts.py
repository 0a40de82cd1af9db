"""Questions in several parts: totals, errors carried forward and parts checked together."""

from fractions import Fraction

import numpy as np
import pytest

from gradrill_graders.answers import Expression, Matrix, Mistake, Number
from gradrill_graders.authoring import Part, Problem, Question
from gradrill_graders.authoring.text import fill
from gradrill_graders.marking import mark


def marked(parts, **answers):
    return mark(Question("", parts), {}, answers, 0, run=None)


def verdicts(parts, **answers):
    return [part.verdict for part in marked(parts, **answers).parts]


@pytest.mark.parametrize(("count", "marks"), [(6, 1 / 6), (10, 0.1), (7, 100 / 7)])
def test_equal_parts_make_exactly_full_marks(count, marks):
    parts = [Part("", Number(1), marks) for _ in range(count)]
    assert marked(parts, **dict.fromkeys("abcdefghij"[:count], "1")).score == 1


def test_a_blank_part_scores_zero_and_a_free_one_costs_nothing():
    parts = [Part("", Number(1), marks) for marks in (3, 1, 0)]
    assert marked(parts, a="1", c="1").score == 3 / 4
    assert marked(parts, a="1", b="1", c="2").verdict == "correct"
    assert marked(parts, a=" ").verdict == "unreadable"


def test_an_unreadable_part_reveals_no_other_mark():
    grade = marked([Part("", Number(1)), Part("", Number(2))], a="1", b="2 + (")
    assert (grade.verdict, grade.score) == ("unreadable", 0)
    assert [(part.id, part.position) for part in grade.parts] == [("b", 4)]
    assert grade.message.startswith("(b) ")


VECTOR = Part("", Matrix([1, 2]))
DOUBLED = Part("", Matrix([2, 4]), uses=[VECTOR], carry=lambda v: Matrix(2 * v))
TOTAL = Part("", Number(6), uses=[DOUBLED], carry=lambda v: None if v[0] == 0 else Number(v.sum()))
CHAIN = [VECTOR, DOUBLED, TOTAL]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (("1 3", "2 6", "8"), "-++"),  # carried, and carried again
        (("1 3", "2 4", "6"), "-++"),  # the true answers still count
        (("1 3", "2 7", "9"), "--+"),
        (("1 2", "2 6", "6"), "+-+"),
        (("", "2 6", ""), ".-."),  # nothing to follow from
        (("0 0", "0 0", ""), "--."),  # trivial
        (("0 3", "0 6", "6.5"), "-+-"),
        (("1", "2", "2"), "---"),  # the wrong shape
    ],
)
def test_a_slip_costs_marks_once(answers, expected):
    found = verdicts(CHAIN, **dict(zip("abc", answers, strict=True)))
    assert found == [{"+": "correct", "-": "incorrect", ".": "unanswered"}[s] for s in expected]


def test_the_student_is_told_when_marks_were_carried_or_could_not_be():
    assert "follows from your answer to (a)" in marked(CHAIN, a="1 3", b="2 6").parts[1].message
    assert "nothing to work out" in marked(CHAIN, a="0 0", b="0 0").parts[1].message


def test_working_from_a_rounded_answer_is_simply_right():
    third = Part("", Number(1 / 3))
    rest = Part("", Number(1 / 3 - 0.3), uses=[third], carry=lambda x: Number(x - 0.3))
    grade = marked([third, rest], a="0.333", b="0.033")
    assert (grade.verdict, grade.parts[1].message) == ("correct", "")


def test_a_number_can_follow_from_a_formula():
    symbols = {"X": ["n", "d"], "y": ["n"]}
    formula = Part("", Expression("X^T y / n", symbols))

    def evaluated(own):
        return Matrix(Expression(own, symbols).at(X=[[1, 2], [3, 4], [5, 6]], y=[3, 0, 3]))

    parts = [formula, Part("", Matrix([6, 8]), uses=[formula], carry=evaluated)]
    assert verdicts(parts, a="Σ_i y_i x_i", b="18, 24") == ["incorrect", "correct"]
    assert verdicts(parts, a="X y", b="18, 24") == ["incorrect", "incorrect"]


@pytest.mark.parametrize(
    ("direction", "score", "right"),
    [
        ("3 4", "5", True),
        ("-3 -4", "-5", True),
        ("3 4", "-5", False),
        ("-3 -4", "5", False),
        ("", "-5", True),
    ],
)
def test_a_direction_and_its_score_share_a_sign(direction, score, right):
    first = Part("", Matrix([3, 4], up_to_sign=True))
    second = Part(
        "", Number(5, up_to_sign=True), uses=[first], joint=lambda q: Number(5 * np.sign(q[0]))
    )
    grade = marked([first, second], a=direction, b=score)
    assert (grade.parts[1].verdict == "correct") == right
    assert [mistake.id for mistake in grade.mistakes] == ([] if right else ["parts-disagree"])


def test_a_variant_on_which_a_mistake_gives_the_key_is_redrawn():
    problem = Problem("Squares", topic="foundations", minutes=1)
    problem.draw(lambda rng: {"x": rng.integers(0, 4)})
    problem.ask(
        lambda x: Question("", [Part("", Number(x * x), mistakes=[Mistake("doubled", 2 * x, "")])])
    )
    assert {problem.variant(seed).parameters["x"] for seed in range(30)} == {1, 3}


@pytest.mark.parametrize(
    ("template", "value", "text"),
    [
        (r"\frac{<<x>>}{2}", np.int64(123456), r"\frac{123456}{2}"),
        ("<<x>>", 2.0, "2"),
        ("<<x>>", -1e-17, "0"),
        ("<<x>>", 3e-7, r"3 \times 10^{-7}"),
        ("y <<+x>>", Fraction(-1, 3), r"y - \frac{1}{3}"),
        ("y <<+x>>", 0.25, "y + 0.25"),
        ("<<x>>", (1, -0.5), "(1, -0.5)"),
        ("<<x>>", [1, 2], r"\begin{bmatrix} 1 \\ 2 \end{bmatrix}"),
        ("<<x>>", np.eye(2), r"\begin{bmatrix} 1 & 0 \\ 0 & 1 \end{bmatrix}"),
    ],
)
def test_values_are_written_as_latex(template, value, text):
    assert fill(template, {"x": value}) == text


def test_a_placeholder_with_no_value_is_an_error():
    with pytest.raises(ValueError, match="<<y>>"):
        fill("<<y>>", {"x": 1})


def test_a_following_answer_is_read_as_its_part_is():
    first = Part("", Number(2, up_to_sign=True))
    carried = Part("", Number(4, called="v"), uses=[first], carry=lambda own: Number(own**2))
    counted = Part("", Number(2000, count=True), uses=[first], carry=lambda n: Number(1000 * n))
    cube = Number(8, up_to_sign=True, called="v")
    joint = Part("", cube, uses=[first], joint=lambda own: Number(own**3))
    assert verdicts([first, carried], a="3", b="v = 9, s = 3")[1] == "correct"
    assert verdicts([first, carried], a="3", b="v = 3, s = 9")[1] == "incorrect"
    assert verdicts([first, counted], a="3", b="3,000")[1] == "correct"
    assert verdicts([first, joint], a="-2", b="v = -8, s = 1")[1] == "correct"
