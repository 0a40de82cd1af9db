"""A problem that lists no mistakes still has its wrong programs explained."""

import base64
import json
import os

import numpy as np
import pytest

from gradrill_graders.code.edits import edits_of
from gradrill_graders.code.marking import draw_cases
from gradrill_graders.judging import conversation
from gradrill_graders.judging.judge import load_afresh
from gradrill_graders.sandbox import LOW_PRIORITY

PROBLEM = '''
from typing import NamedTuple

import numpy as np

from gradrill_graders.authoring import Call, Code, Part, Problem, Question

problem = Problem("Moments", topic="pca", summary="Two moments.", minutes=5, source="A test")


class Moments(NamedTuple):
    mean: np.ndarray
    spread: np.ndarray


def moments(X, lost):
    return Moments(X.mean(axis=0), X.var(axis=0, ddof=lost))


code = Code(
    functions=[moments],
    starter="def moments(X, lost): ...",
    solution="""
        def moments(X, lost):
            mean = X.mean(axis=0)
            return mean, ((X - mean) ** 2).sum(axis=0) / (len(X) - lost)
    """,
)


@code.cases("Any")
def cases(rng):
    for n in range(3, 11):
        for lost in (0, 1):
            yield Call(moments, rng.normal(size=(n, 2)), lost)


@problem.draw
def draw(rng):
    return {}


@problem.ask
def ask():
    return Question(statement="Moments.", parts=[Part("Write `moments`.", code)])
'''

RIGHT = """import numpy as np

def moments(X, lost):
    n = len(X)
    centre = X.sum(0) / n
    total = np.zeros(X.shape[1])
    for row in X:
        total += (row - centre) ** 2
    return centre, total / (n - lost)
"""


@pytest.fixture(scope="module")
def variant(grader):
    return grader.draw(PROBLEM, 0)


@pytest.fixture
def graded(grader, variant):
    return lambda answer, **options: grader.grade(PROBLEM, variant, {"a": answer}, 1, **options)


def pointers(grade):
    return [(pointer.line, pointer.id) for pointer in grade.parts[0].pointers]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("** 2", "* 2", (8, "check-operator")),
        ("total +=", "total =", (8, "check-operator")),
        ("(n - lost)", "n - lost", (9, "check-brackets")),
        ("    return", "        return", (9, "check-place")),
        ("X.shape[1]", "X.shape[0]", (6, "check-axis")),
    ],
)
def test_the_faulty_line_is_found(graded, old, new, expected):
    assert pointers(graded(RIGHT.replace(old, new))) == [expected]


def test_two_slips_get_two_lines(graded):
    grade = graded(RIGHT.replace("** 2", "** 3").replace("n - lost", "n + lost"))
    assert grade.pointed_lines == [8, 9]


def test_a_verdict_is_not_explained_and_an_explanation_changes_no_mark(grader, variant):
    answers = {"a": RIGHT.replace("n - lost", "n + lost")}
    verdict = grader.verdict(PROBLEM, variant, answers, 1)
    assert not verdict.mistakes
    assert not verdict.pointed_lines
    assert any(test.detail for test in verdict.parts[0].tests)

    grade = verdict.explained(grader.explain(PROBLEM, variant, answers, 1, verdict))
    assert (grade.verdict, grade.score) == (verdict.verdict, verdict.score)
    assert grade.parts[0].tests == verdict.parts[0].tests
    assert grade.pointed_lines == [9]


def test_without_pointing_there_is_still_a_free_mistake_and_a_pattern(graded):
    grade = graded(RIGHT.replace("n - lost", "n + lost"), pointing=False)
    assert not grade.pointed_lines
    assert [mistake.id for mistake in grade.mistakes] == ["check-sign"]
    assert grade.parts[0].pattern == (
        "`mean` is right in every test, so look at `spread`. "
        "In these tests, `moments` fails only when `lost` is 1."
    )


def test_a_term_dropped_from_the_model_solution_is_called_missing(grader, variant):
    no_classic = PROBLEM.replace("mean = X.mean(axis=0)", "mean = X.sum(axis=0) / len(X)")
    grade = grader.mark(no_classic, variant, {"a": RIGHT.replace("(row - centre)", "row")}, 1)
    assert [mistake.id for mistake in grade.mistakes] == ["missing-term"]


def test_the_search_gives_way_and_tells_the_students_code_no_answer(grader, variant, monkeypatch):
    answers, runs = {"a": RIGHT.replace("n - lost", "n + lost")}, []
    verdict, run = grader.verdict(PROBLEM, variant, answers, 1), conversation._run

    def overheard(student, request, watch):
        said = b"".join(message for message, _ in request.messages)
        runs.append((os.getpriority(os.PRIO_PROCESS, student.pid), said))
        return run(student, request, watch)

    monkeypatch.setattr(conversation, "_run", overheard)
    assert grader.explain(PROBLEM, variant, answers, 1, verdict)["a"].pointers
    assert min(niceness for niceness, _ in runs) >= LOW_PRIORITY

    def as_sent(array):
        return base64.b64encode(np.asarray(array).tobytes())

    calls = draw_cases(load_afresh(PROBLEM).question({}).parts["a"].answer, 1, 0)[0].calls
    theirs = b"".join(said for _, said in runs if b"centre" in said)
    assert all(as_sent(call.arguments[0]) in theirs for call in calls)
    assert not any(as_sent(array) in theirs for call in calls for array in call.expected)
    assert b"X - mean" not in theirs


@pytest.mark.long
def test_a_very_long_function_still_gets_its_named_mistake(graded):
    padding = "".join(f"    unused{number} = n * 2 + {number}\n" for number in range(3000))
    answer = RIGHT.replace("    return", f"{padding}    return").replace("n - lost", "n + lost")
    assert [mistake.id for mistake in graded(answer).mistakes] == ["check-sign"]


def test_a_notebook_is_pointed_to_by_cell(graded):
    cells = [
        {"cell_type": "markdown", "source": "# My work"},
        {"cell_type": "code", "source": "%matplotlib inline\ndata = open('é.csv')"},
        {"cell_type": "code", "source": RIGHT.replace("** 2", "* 2")},
    ]
    (pointer,) = graded(json.dumps({"cells": cells})).parts[0].pointers
    assert (pointer.line, pointer.place) == (10, "cell 3, line 8")


@pytest.mark.long
def test_a_wrong_method_gets_no_line(graded):
    grade = graded("def moments(X, lost):\n    return X[0] + X[1], X.max(0) - X.min(0)\n")
    assert not grade.pointed_lines
    assert not grade.mistakes


@pytest.mark.long
def test_edits_that_never_end_do_not_stop_the_search(graded):
    counted = "    i = 0\n    while i < n:\n        row = X[i]\n        i += 1\n"
    answer = RIGHT.replace("    for row in X:\n", counted).replace("n - lost", "n + lost")
    assert graded(answer).pointed_lines == [12]


def test_every_edit_changes_the_program_and_nearly_all_can_be_read():
    edited = [edit.made_to(RIGHT) for edit in edits_of(RIGHT)]
    assert RIGHT not in edited
    unreadable = 0
    for text in edited[::5]:
        try:
            compile(text, "edited", "exec")
        except SyntaxError:
            unreadable += 1
    assert unreadable < len(edited) / 250
