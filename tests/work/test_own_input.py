"""Help while code is being written: an input of one's own, syntax errors and completion."""

import json
from pkgutil import resolve_name

import pytest

from gradrill_graders.code.display import show_call
from gradrill_graders.code.marking import draw_cases
from gradrill_graders.code.task import Code
from gradrill_graders.reports import CaseDetail
from gradrill_problems import built_in
from tests.classroom import begin, ok
from tests.support import (
    PCA,
    ROOT,
    UNCENTRED_PCA,
    pca_that,
    question_of,
    source_of,
    start,
    variant_of,
)

CALL = "X = np.array([[1.0, 2.0], [3.0, 2.0]])\npca(X, 1)[2]"


@pytest.fixture
def run(grader):
    def run(code, input, slug="code-pca"):
        return grader.run_input(source_of(slug), variant_of(slug), "a", code, input)

    return run


@pytest.mark.parametrize(
    ("code", "input", "printed"),
    [
        (PCA, CALL, "array([1.])\n"),
        (pca_that("print('k is', k)"), CALL, "k is 1\narray([1.])\n"),
        (PCA, "print(2)", "2\n"),
        (PCA, "k = 2", ""),
        ("def pca(X, k):\n    pass", "pca(np.eye(2), 1)", "None\n"),
        (PCA + "def half(x):\n    return x / 2\nprint('left out')", "half(3)", "1.5\n"),
        ("N = 1\ndef pca(X, k):\n    return N", "N = 2\npca(0, 0)", "1\n"),
    ],
)
def test_it_prints_as_a_notebook_does(run, code, input, printed):
    found = run(code, input)
    assert (found.printed, found.error) == (printed, "")


@pytest.mark.parametrize(
    ("code", "input", "words", "line"),
    [
        (pca_that("1 / 0"), CALL, "ZeroDivisionError on line 4", 4),
        (PCA, "k = 1\npca(k", "your input, line 2", None),
        (PCA, "pca(Y, 1)", "'Y' is not defined", None),
        ("def pca(X, k)\n    pass", CALL, "Syntax error on line 1", 1),
        (PCA, "import pandas", "pandas is not available", None),
        (PCA, "exit()", "called exit()", None),
        (PCA, "pca\0", "NUL", None),
    ],
)
def test_a_failure_is_put_in_words(run, code, input, words, line):
    found = run(code, input)
    assert words in found.error
    assert found.line == line


@pytest.mark.long
def test_an_input_has_a_tests_limits(run):
    assert "time limit" in run(PCA, "while True: pass").error
    assert "memory limit" in run(PCA, "np.ones(10**9)").error


def test_a_blank_input_is_the_example(run):
    found = run(PCA, " ")
    assert found.input.endswith("pca(X, k)")
    assert found.printed.count("array(") == 3


@pytest.mark.long
def test_every_problems_smallest_cases_run_as_they_are_shown(grader):
    for slug in (slug for slug in built_in() if "Code(" in source_of(slug)):
        for id, part in question_of(slug).parts.items():
            if isinstance(code := part.answer, Code):
                shown = [show_call(group.calls[0]) for group in draw_cases(code, 1, 0)]
                for text in (text for text in shown if CaseDetail(text, "").is_whole):
                    found = grader.run_input(
                        source_of(slug), variant_of(slug), id, code.solution, text
                    )
                    assert (slug, found.error, bool(found.printed)) == (slug, "", True)


def test_in_an_exam_it_records_nothing_and_gives_only_the_codes_own_value(course):
    ann, exam = course.enrol("ann"), course.set("code-pca", time_limit_seconds=600)
    url = f"/api/v1/attempts/{begin(ann, exam)[0]}"
    before, body = ok(ann.get(url)), {"code": UNCENTRED_PCA, "input": CALL}
    found = ok(ann.post(f"{url}/parts/a/run", json=body))
    assert found == {"input": CALL, "printed": "array([0.94790321])\n", "error": "", "line": None}
    assert ok(ann.get(url)) == before
    assert ok(ann.get(f"{url}/submissions")) == []


@pytest.mark.parametrize(("slug", "part"), [("code-pca", "z"), ("gd-steps", "a")])
def test_only_a_part_that_is_code_can_be_run(student, slug, part):
    url = f"/api/v1/attempts/{start(student, slug)}/parts/{part}/run"
    assert student.post(url, json={"code": PCA}).status_code == 422


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("%matplotlib inline\n!pip install x\nx = 1.\nfor a, *_ in []: pass", []),
        ("import numpy\ndef pca(X, k)\n    return X", [2]),
        ("def pca(X, k):\n    a = 1\n  b = 2\n\nx = 'abc\n", [3, 5]),
    ],
)
def test_syntax_errors_are_pythons_own(student, code, lines):
    url = f"/api/v1/attempts/{start(student)}/preview"
    reading = ok(student.post(url, json={"answers": {"a": code}}))["a"]
    assert [line["number"] for line in reading["lines"]] == lines


@pytest.mark.long
def test_the_editor_completes_only_names_that_exist():
    members = json.loads((ROOT / "app/frontend/fields/python/members.json").read_text())
    for owner, names in members.items():
        assert [name for name in names.split() if not hasattr(resolve_name(owner), name)] == []
