"""What a working earns, what it is told, and what its preview keeps back."""

from fractions import Fraction

import pytest

from gradrill_graders import marking
from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Part, Question

LOGISTIC = {
    "find": "dL/db",
    "key": "X^T (y - p)",
    "symbols": {"X": ["n", "d"], "y": ["n"], "b": ["d"]},
    "where": {"z": "X b", "p": "s(z)", "L": "sum_i (y_i ln(p_i) + (1 - y_i) ln(1 - p_i))"},
    "functions": {"s": "sigmoid"},
}
RIDGE = {
    "find": "w",
    "key": "(X^T X + 3 I)^-1 X^T y",
    "symbols": {"X": ["n", "d"], "y": ["n"], "w": ["d"]},
    "where": {"L": "norm(y - X w)^2 + 3 norm(w)^2"},
    "solve": True,
}
GRADIENT = Working(**LOGISTIC, milestones=[Milestone("dL/dz", "dp_i/db", marks=3)]).out_of(4)
SHOWN = Working(**LOGISTIC, show_that=True)
SOLVED = Working(**RIDGE, milestones=[Milestone("dL/dw"), Milestone("X^T X w + 3w = X^T y")])
END = "dL/db = X^T (y - p)"
PADDING = [
    END,
    f"{END}\n{END}\n= X^T (y - p)",
    f"{END} + 0\n= 1 * X^T (y - p) + b - b\n= 2 X^T (y - p)/2",
    f"dL/db = sum_i (y_i - p_i) x_i\n= X^T y - X^T p\n{END}",
    f"z = X b\np = s(z) = s(Xb)\nL = sum_i (y_i ln p_i + (1 - y_i) ln(1 - p_i))\n{END}",
    f"1 + 1 = 2\nX^T X = X^T X\ndb/db = I\ndL/db = dL/db\ndL/dz = dL/dz\n{END}",
    f"y - p = y - p\nlet r = y - p\nr = y - p\ndL/db = X^T r\n{END}",
    f"dL/db = X^T (y - s(Xb))\n{END}",
    "dL/db = d/db L = d/db sum_i (y_i ln p_i + (1 - y_i) ln(1 - p_i))\n= X^T (y - p)",
    "dL/db = sum_i (y_i/p_i - (1 - y_i)/(1 - p_i)) p_i (1 - p_i) x_i",  # one leap to the end
    f"by the chain rule, and since the sigmoid is smooth,\n{END}",
    f"p + p = 2p\n(y - p)^T (y - p) = y^T y - 2 y^T p + p^T p\n{END}",
]


def statuses(check):
    return [line.status for line in check.lines]


@pytest.mark.parametrize("text", PADDING)
def test_neither_a_bare_answer_nor_padding_earns_marks_for_method(text):
    check = GRADIENT.check(text)
    assert (check.score, check.first_false) == (Fraction(1, 4), None)
    assert SHOWN.check(text).score == 0
    assert Working(**LOGISTIC).check(text).verdict == "correct"


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        (f"dL/dz = y - p\n{END}", 4),
        (f"L = y^T z - sum_i ln(1 + e^(z_i))\n{END}", 4),  # by a route that has no milestone
        ("dL/db = sum_i (y_i/p_i - (1 - y_i)/(1 - p_i)) dp_i/db\n= X^T (y - p)", 4),
        (f"dL = (y - p)^T X db\n{END}", 4),
        ("dL = (y - p)^T dz\ndp_i = p_i (1 - p_i) x_i^T db", 3),
        ("dL/dz_k = y_k - p_k", 3),
        ("dp/db = diag(p(1 - p)) X", 3),
        ("dL/dz = y - p\ndp_i/db = p_i (1 - p_i) x_i\ndL/dz = y - p", 3),  # it counts once
        ("dL/dz = y - p\ndL/db = X^T (p - y)", 3),
        ("dL/dz = p - y\n= y - p", 0),
        (f"dL/dz = p - y\n{END}", 0.5),
        (f"dL/dz = y - p\ndz/db = -X\n{END}", 3.5),
    ],
)
def test_marks(text, marks):
    assert GRADIENT.check(text).score * 4 == marks


@pytest.mark.parametrize(
    ("text", "thirds"),
    [
        ("w = (X^T X + 3I)^-1 X^T y", 1),
        ("dL/dw = 0\nw - (X^T X + 3I)^-1 X^T y = 0\nw = w\nw = (X^T X + 3I)^-1 X^T y", 1),
        ("dL/dw = 2 X^T (Xw - y) + 6w", 1),
        ("dL/dw = 2 X^T (Xw - y) + 6w\n5 X^T y = 5 (X^T X + 3I) w", 2),
        ("(X^T X + 3I) w = X^T y\nw = (X^T X + 3I)^-1 X^T y", 3),
    ],
)
def test_an_equation_is_a_milestone_up_to_a_number(text, thirds):
    assert SOLVED.check(text).score * 3 == thirds


def test_a_target_that_was_given_earns_nothing_after_a_false_line():
    assert SHOWN.check(f"dL/dz = p - y\n{END}").score == 0
    assert SHOWN.check(f"dL/dz = y - p\n{END}").score == 1


def test_the_end_must_be_in_the_terms_that_are_asked_for():
    working = Working(**LOGISTIC, in_terms_of=["X", "y", "p"])
    check = working.check("dL/db = X^T (y - s(Xb))")
    assert (check.verdict, statuses(check)) == ("incorrect", ["true"])
    assert "in terms of X, p, y" in check.message
    assert working.check("let r = y - p\ndL/db = X^T r").verdict == "correct"


@pytest.mark.parametrize(
    ("wrong", "slip", "words"),
    [
        ("X^T (p - y)", "wrong-sign", "sign"),
        ("X^T y + X^T p", "wrong-sign", "One term"),
        ("2 X^T (y - p)", "constant-factor", "factor"),
        ("X^T y - 2 X^T p", "constant-factor", "One term"),
        ("X^T y", "dropped-term", "dropped"),
        ("X^T (y - p) + b", "extra-term", "too many"),
        ("(y - p)^T X", "transposed", "transpose"),
        ("X (y - p)", "wrong-shape", "n×d by n×1"),
        ("(y_i - p_i) x_i", "free-index", "index i"),
    ],
)
def test_the_slip_is_named(wrong, slip, words):
    check = GRADIENT.check(f"dL/db = sum_i (y_i - p_i) x_i\n= {wrong}")
    assert (check.first_false, [each.id for each in check.mistakes]) == (2, [slip])
    assert words in check.lines[1].message


def test_an_authors_mistake_is_named_in_place_of_the_general_one():
    mistakes = [Mistake("descent", "X^T (p - y)", "This is the gradient of $-L$.")]
    check = GRADIENT.check("dL/db = sum_i (p_i - y_i) x_i", mistakes)
    assert [each.id for each in check.mistakes] == ["descent"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dL/dw = 2X^T(Xw - y) + 3w\n= 2X^TXw - 2X^Ty + 3w\n= w", "false follows unchecked"),
        (
            "dL/dw = 2X^T(Xw - y) + 3w\n2X^TXw + 3w = 2X^Ty\nw = (X^TX + 1.5I)^-1 X^Ty",
            "false follows follows",
        ),
        (
            "L = norm(y - Xw)^2 + 3 sum(w)\ndL/dw = 2X^T(Xw - y) + 3\nw'w = ‖w‖²",
            "false follows true",
        ),
    ],
)
def test_a_slip_is_pointed_at_once(text, expected):
    assert statuses(SOLVED.check(text.replace("+ 3\n", "+ 3 ones(d)\n"))) == expected.split()


def test_a_dropped_constant_is_a_warning_in_the_objective_and_false_in_its_derivative():
    [line] = SOLVED.check("L = w^T (X^T X + 3I) w - 2 y^T X w").lines
    assert (line.status, "constant" in line.message) == ("true", True)
    assert SOLVED.check("dL/dw = X^T (Xw - y) + 3w").first_false == 1


def test_a_preview_is_the_same_for_what_is_true_and_what_is_false():
    lines = GRADIENT.lines("by the chain rule\n\ndL/dz = p - y\ndL/db = X (y - p)\n= 2 +* 3")
    assert [(line.number, line.status) for line in lines] == [
        (1, "words"),
        (3, "read"),
        (4, "read"),
        (5, "unreadable"),
    ]
    assert lines[1].latex == r"\frac{\partial L}{\partial z} = p - y"
    assert [line.message for line in lines[:3]] == [""] * 3
    assert lines[3].text[lines[3].position] == "+"


def marked(text, final):
    question = Question("", [Part("", GRADIENT, marks=4)])
    return marking.mark(question, {}, {"a": text}, 0, None, final=final)


def test_an_unreadable_line_is_sent_back_with_no_word_on_the_others():
    grade = marked("dL/dz = p - y\ndL/db = X^T (y -", final=False)
    [part] = grade.parts
    assert (grade.verdict, part.line, statuses(part)) == ("unreadable", 2, ["read", "unreadable"])


def test_at_the_end_of_an_exam_the_lines_that_can_be_read_earn_their_marks():
    grade = marked("dL/dz = y - p\ndL/db = X^T (y -", final=True)
    [part] = grade.parts
    assert (grade.score, part.unread, statuses(part)) == (0.75, True, ["true", "unreadable"])


def test_a_false_link_counts_though_the_rest_of_its_line_is_unreadable():
    grade = marked(f"dL/dz = p - y = (y -\n{END}", final=True)
    assert grade.score == 0.125


def test_a_line_that_cannot_be_decided_is_not_false_and_does_not_pass():
    text = f"let r = y + 2p\ndL/dr = 5r\ndL/dz = y - p\n{END}"
    check = GRADIENT.check(text)
    assert (check.verdict, statuses(check)) == (
        "unreadable",
        ["read", "unreadable", "read", "read"],
    )
    [part] = marked(text, final=True).parts
    assert (part.verdict, part.unread) == ("partial", True)


@pytest.mark.parametrize(
    ("text", "limit"),
    [("L = L\n" * 61, "60 lines"), ("L = L" + " " * 6000, "6,000"), ("L" + " + 0" * 250, "1,000")],
)
def test_a_working_past_a_limit_is_refused(text, limit):
    check = GRADIENT.check(text)
    assert (check.verdict, limit in check.message) == ("unreadable", True)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"find": "b"}, "derivative or a name"),
        ({"find": "dL/dq"}, "unreadable"),
        ({"solve": True}, "one of `symbols`"),
        ({"in_terms_of": ["X", "y"]}, "uses p"),
        ({"milestones": [Milestone("X = y")]}, "two alike"),
    ],
)
def test_an_author_is_told_what_is_wrong(changes, words):
    with pytest.raises(ValueError, match=words):
        Working(**LOGISTIC | changes)


def test_milestones_must_leave_marks_for_finishing():
    with pytest.raises(ValueError, match="finishing"):
        Part("", GRADIENT, marks=3)


@pytest.mark.parametrize(
    ("steps", "score"),
    [
        ("f(x + h) = f(x) + h^T (A x + A^T x - u) + h^T A h", 1),
        ("f(x + h) - f(x) = h^T A x + x^T A h - u^T h + h^T A h", 1),
        ("f(x + h) = (x + h)^T A (x + h) - u^T (x + h)", 0.5),
        ("f(x + h) - f(x) = (x + h)^T A (x + h) - u^T (x + h) - x^T A x + u^T x", 0.5),
        ("f(x + h) = f(h + x)", 0.5),
    ],
)
def test_first_principles_are_a_method_once_the_step_is_multiplied_out(steps, score):
    working = Working(
        find="df/dx",
        key="(A + A^T) x - u",
        symbols={"A": ["d", "d"], "x": ["d"], "u": ["d"]},
        where={"f": "x^T A x - u^T x"},
        milestones=[Milestone("(A + A^T) x")],
    )
    assert working.check(f"{steps}\ndf/dx = (A + A^T) x - u").score == score
