import csv
import json
import os
from xml.etree import ElementTree

import pytest

from gradrill.cli.pipeline.answers_file import typed_answers
from gradrill.cli.pipeline.handout import handout
from gradrill.cli.pipeline.marking import Result, overall
from gradrill.cli.pipeline.reports import FORMATS
from gradrill_graders.reports import Grade, PartGrade, ShownPart
from gradrill_graders.verdicts import Unreadable
from tests.support import Server, publish, start
from tests.written import DERIVED, SAME_FOR_ALL

KINDS = {"a": "prose", "b": "working", "c": "number"}
PARTS = [ShownPart(id, kind, "", 2, f"({id})") for id, kind in KINDS.items()]
ESSAY = "It helps, as the # of weights is large.\n\nNote: two things.\n(b) the bias\n- c: the cost"
WORKING = "L = w^2\nc = 2 w\n\nso: dL/dw = c"


def test_long_answers_are_taken_as_they_are_written():
    starter = handout("p", "P", "", PARTS, [], "variant 1", "p")["p.txt"]
    assert typed_answers(starter, PARTS) == dict.fromkeys("abc", "")
    text = starter.replace("\nb:", f"{ESSAY}\nb:").replace("\n\nc:", f"\n{WORKING}\nc: 4 # four")
    assert typed_answers(text, PARTS) == {"a": ESSAY, "b": WORKING, "c": "4"}


@pytest.mark.parametrize("heading", ["{}: ", "({}) ", "## ({})\n   ", "**{}:** ", "Part {}: "])
def test_a_long_answer_ends_at_the_next_heading_in_any_style(heading):
    given = {"a": "One.\nb: two.", "b": "x = 1\nc = 2", "c": "4"}
    text = "\n".join(heading.format(id) + a.replace("\n", "\n   ") for id, a in given.items())
    assert typed_answers(text, PARTS) == given


def test_a_line_of_prose_that_looks_like_a_heading_is_never_silently_cut_off():
    with pytest.raises(Unreadable, match=r"Line 3 answers part b again.*indent it"):
        typed_answers("a: Two terms.\nb: the bias\nb: x = 1", PARTS)


def result(*verdicts):
    parts = [PartGrade(id, v, int(v == "correct")) for id, v in zip("abc", verdicts, strict=True)]
    return Result("p.txt", "p", 1, Grade.of(parts, [2, 2, 2]), marks=12, parts=PARTS)


@pytest.mark.parametrize("prose", ["awaiting", "unanswered"])
def test_prose_is_left_out_of_every_report(prose):
    right, half = result(prose, "correct", "correct"), result(prose, "unanswered", "correct")
    assert [overall([right]), overall([half])] == [1, 0.5]
    shown = {name: report([right]) for name, report in FORMATS.items()}
    assert "Total: 8 of 8 marks (100%), with 4 more not marked" in shown["text"]
    assert "Part b: not answered" in FORMATS["text"]([half])
    assert json.loads(shown["json"])["not_marked"] == 4
    suites = ElementTree.fromstring(shown["junit"])
    assert (suites.get("failures"), suites.get("skipped")) == ("0", "1")
    tests = json.loads(shown["gradescope"])["tests"]
    assert [test.get("score") for test in tests] == [None, 4, 4]
    assert "❌" not in shown["markdown"]
    assert shown["github"].startswith("::notice")
    assert FORMATS["github"]([half]).startswith("::error")


@pytest.mark.long
def test_a_written_answer_passes_a_pipeline_and_is_no_zero_in_a_class(here, gradrill, lines):
    stamp = "# gradrill variant 1\n"
    ann, bob = f"{stamp}a: 5000\nb: It shrinks.\n\nNote: a lot.", f"{stamp}a: 1\nb: It grows."
    folder = here({"ridge.py": SAME_FOR_ALL, "class/ann.txt": ann, "class/bob.txt": bob})
    status, (line,) = lines("grade", "ridge.py", "class/ann.txt")
    assert (status, line["verdict"], line["parts"][1]["score"]) == (0, "awaiting", None)
    assert gradrill("grade-class", "ridge.py", "class").returncode == 0
    rows = csv.DictReader((folder / "marks/marks.csv").read_text("utf-8-sig").splitlines())
    assert [(r["total"], r["ridge"], r["so_far"], r["to_mark"]) for r in rows] == [
        ("", "", "0.4", "0.6"),
        ("", "", "0", "0.6"),
    ]
    assert "points to 0.4." in gradrill("gradescope", "ridge.py").stdout


@pytest.mark.long
def test_a_server_takes_a_written_answer_from_a_pipeline(here, lines, data):
    with Server(data) as server:
        publish(server.client("author@example.org", "instructor"), "ridge", SAME_FOR_ALL)
        attempt = start(server.client(), "ridge")
        here({"ridge.txt": f"# gradrill attempt {attempt}\na: 5000\nb: It shrinks."})
        given = {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": server.token("student@example.org")}
        status, (line,) = lines("submit", "ridge", "ridge.txt", env=os.environ | given)
    assert (status, line["verdict"], line["score"]) == (0, "awaiting", 0.4)
    assert [part["score"] for part in line["parts"]] == [1, None, 0]


@pytest.mark.long
def test_a_working_is_started_and_graded_line_by_line(here, gradrill):
    folder = here({"problems/ridge.py": DERIVED})
    assert gradrill("start", "problems/ridge.py").returncode == 0
    starter = (folder / "ridge.txt").read_text()
    for last, status in (("2 w - 2", 0), ("2 w + 2", 1)):
        here({"ridge.txt": starter.replace("\nb:", f"dL/dw = 2 (w - 1)\n= {last}\nb:")})
        graded = gradrill("grade")
        assert graded.returncode == status, graded.stdout
    assert "FAIL   2 | = 2 w + 2" in graded.stdout
