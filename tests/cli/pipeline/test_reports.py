import json
import re

import pytest
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt

from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.reports import FORMATS
from gradrill_graders.reports import Grade, PartGrade
from tests.support import PCA, UNCENTRED_PCA, edited, grade, pca_that, variant_of

NASTY = (
    "\x1b[2J\0\ufffe\r\n::set-env name=A::b\n ::stop-commands::x ##[error]]]></b>```\n<img src=x>"
)


@pytest.fixture(scope="module")
def results(grader):
    partly = edited(PCA, "X - X.mean(axis=0)", "X - X.mean(axis=0) * (len(X) < 30)")
    answers = [PCA, partly, "def pca(", pca_that("exit()")]
    parts = variant_of("code-pca", 1).parts
    found = [
        Result(f"{n}.py", "code-pca", 1, grade(grader, a), 3, 1, parts)
        for n, a in enumerate(answers)
    ]
    typed = variant_of("conv-shape", 1)
    marked = grade(grader, typed.keys | {"c": "1"}, "conv-shape")
    return [*found, Result("a.txt", "conv-shape", 1, marked, 8, 1, typed.parts)]


def test_junit_has_every_case_under_its_own_name(results):
    report = JUnitXml.fromstring(FORMATS["junit"](results).encode())
    right, partly, unreadable, stopped, typed = report
    assert right.tests == len(results[0].grade.parts[0].tests) >= 20
    assert [suite.failures > 0 for suite in report] == [False, True, True, True, True]
    assert (unreadable.tests, stopped.skipped, typed.tests, typed.failures) == (
        1,
        right.tests - len(results[0].grade.parts[0].groups),
        3,
        1,
    )
    assert report.failures == sum(suite.failures for suite in report)
    names = [(case.classname, case.name) for suite in report for case in suite]
    assert len(set(names)) == len(names) == report.tests
    assert {p.name: p.value for p in partly.properties()}["seed"] == "1"


def test_gradescopes_tests_add_up_to_its_score(results):
    report = json.loads(FORMATS["gradescope"](results))
    assert report["score"] == pytest.approx(sum(result.earned for result in results))
    assert sum(test["score"] for test in report["tests"]) == pytest.approx(
        report["score"], abs=1e-4
    )
    assert sum(test["max_score"] for test in report["tests"]) == pytest.approx(20, abs=1e-4)
    outputs = "".join(test["output"] for test in report["tests"])
    assert all(test.name in outputs for test in results[0].grade.parts[0].tests)


@pytest.mark.parametrize("format", FORMATS)
def test_whatever_a_student_writes_stays_text(grader, format):
    marked = grade(grader, pca_that(f"print({NASTY!r}); raise ValueError({NASTY!r})"))
    result = Result(f"{NASTY}.py", "code-pca", 1, marked, parts=variant_of("code-pca").parts)
    text = FORMATS[format]([result])
    assert not re.search(r"[\x00-\x08\x0b-\x1f\ufffe]|##\[", text)
    commands = [line for line in text.split("\n") if line.lstrip().startswith("::")]
    assert [line[:8] for line in commands] == ["::error "] * (format == "github")
    if format == "github":
        assert (text.count("\n"), text.split("::")[1].count(",")) == (1, 2)
    if format == "markdown":
        assert "<img" not in MarkdownIt().render(text)
    if format == "junit":
        (suite,) = JUnitXml.fromstring(text.encode())
        assert isinstance(next(iter(suite)).result[0], Failure)
    if format == "json":
        assert "##[error]" in json.loads(text)["message"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("verdict", ["correct", "incorrect", "unreadable"])
def test_every_format_shows_the_notices(format, verdict):
    score, message = int(verdict == "correct"), "It cannot be read." * (verdict == "unreadable")
    part = PartGrade("a", verdict, score, notices=("Line 9 was left out.",))
    marked, parts = Grade(verdict, score, message, (part,)), variant_of("code-pca").parts
    text = FORMATS[format](
        [Result("a.py", "code-pca", 1, marked, parts=parts, notes=["Not b.py."])]
    )
    assert ("Line 9 was left out." in text, "Not b.py." in text) == (True, True)


@pytest.mark.parametrize("count", [10, 11, 25])
def test_every_file_is_in_the_ten_annotations_that_github_shows(count):
    results = [Result(f"f{n}.py", "code-pca", 1, Grade("incorrect")) for n in range(count)]
    text = FORMATS["github"](results)
    assert text.count("::error ") == 10
    assert all(result.file in text for result in results)


def test_an_annotation_is_on_the_line_at_fault(here, gradrill):
    here({"my, file.py": pca_that("exit()")})
    printed = gradrill("grade", "code-pca", "my, file.py", "--format", "github").stdout
    assert printed.startswith("::error file=my%2C file.py,line=4,title=code-pca%3A incorrect")


def test_a_report_is_written_beside_the_text_and_the_threshold_sets_the_status(here, gradrill):
    folder = here({"right.py": PCA, "wrong.py": UNCENTRED_PCA})
    command = ["grade", "code-pca", "right.py", "wrong.py", "--report", "junit", "out/report.xml"]
    result = gradrill(*command)
    assert (result.returncode, "not centred" in result.stdout) == (1, True)
    assert len(list(JUnitXml.fromfile(str(folder / "out/report.xml")))) == 2
    statuses = [gradrill(*command, "--pass", mark).returncode for mark in ("50%", "51", "0.5")]
    assert statuses == [0, 1, 2]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["broken.py", "right.py"], 3, "ZeroDivisionError"),
        (["code-pac", "right.py"], 2, "Did you mean code-pca?"),
        (["code-pca", "missing.py"], 2, "missing.py does not exist"),
        ([], 2, "gradrill.toml is not here"),
    ],
)
def test_a_run_that_breaks_still_reports_why(here, lines, words, status, cause):
    folder = here({"right.py": PCA, "broken.py": "1 / 0"})
    code, (line,) = lines("grade", *words, "--report", "junit", "report.xml", "--pass", "0%")
    assert (code, line["verdict"], cause in line["message"]) == (status, "fault", True)
    ((case,),) = JUnitXml.fromfile(str(folder / "report.xml"))
    assert (isinstance(case.result[0], Error), cause in case.result[0].message) == (True, True)
