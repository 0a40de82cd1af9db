"""The verdict comes first, and why code is wrong is added to it."""

import json
import shutil
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from click.testing import CliRunner
from sqlalchemy import select, update

from gradrill.base.database import now
from gradrill.catalogue import starters
from gradrill.cli import main
from gradrill.work.grading import backlog
from gradrill.work.grading.explaining import Explainer, explain_submission
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Submission
from gradrill_graders.jobs import ProblemError
from gradrill_graders.reports import Explanation, Pointer
from gradrill_graders.sandbox import SandboxError
from tests.classroom import begin, ok, sitting, write
from tests.support import PCA, UNCENTRED_PCA, Server, edited, eventually, publish, start, submit

POINTER = Pointer(4, "line 4", "operand", "LOOK-HERE")


@pytest.fixture(autouse=True)
def asked(context, monkeypatch):
    """Real naming, with a fixed line in place of the search. The backlog waits to be told."""
    explain, asked = context.grader.explain, []

    def pointing_at_once(*arguments, pointing, background):
        asked.append((pointing, background))
        found = explain(*arguments, pointing=False, background=False)
        return {id: replace(why, pointers=(POINTER,) * pointing) for id, why in found.items()}

    monkeypatch.setattr(context.grader, "explain", pointing_at_once)
    monkeypatch.setattr(ledger, "_TIME_TO_ASK", timedelta(hours=1))
    monkeypatch.setattr("gradrill.web.waiting._NAMING_SECONDS", 60)
    return asked


def send(student, attempt, until, code=UNCENTRED_PCA, wait=60):
    path = f"/api/v1/attempts/{attempt}/submissions?wait={wait}&until={until}"
    return ok(student.post(path, json={"answers": {"a": code}}))


def fetch(student, sent, query=""):
    return ok(student.get(f"/api/v1/submissions/{sent['id']}?{query}"))


def stored(student, sent):
    """A list asks for no explanation."""
    listed = ok(student.get(f"/api/v1/attempts/{sent['attempt']}/submissions"))
    return next(found for found in listed if found["id"] == sent["id"])


def make_due(context):
    with context.database.writing() as session:
        queued = update(Submission).where(Submission.explain_at.is_not(None))
        session.execute(queued.values(explain_at=now()))


def queued(context):
    with context.database.reading() as session:
        return set(session.scalars(select(Submission.id).where(Submission.explain_at.is_not(None))))


def test_each_stage_adds_to_the_same_grade(student, asked):
    first = send(student, start(student), "verdict")
    assert (first["verdict"], first["explaining"]) == ("incorrect", True)
    assert first["mistakes"] == first["lines"] == asked == []
    last = fetch(student, first, "wait=60&until=lines")
    assert last["mistakes"]
    assert (last["lines"], last["explaining"], asked) == ([4], False, [(True, True)])
    assert last["history"] == first["history"]


def test_a_script_that_knows_nothing_of_stages_still_reads_the_mistakes(student, asked):
    waited = submit(student, start(student), UNCENTRED_PCA).json()
    assert waited["mistakes"]
    assert asked == [(False, False)]
    polled = submit(student, start(student), UNCENTRED_PCA, wait=0).json()
    graded = eventually(lambda: (found := fetch(student, polled))["status"] == "graded" and found)
    assert graded["mistakes"] == waited["mistakes"]
    assert eventually(lambda: fetch(student, polled)["lines"]) == [4]


def test_a_right_answer_is_owed_nothing(context, student, asked):
    assert not send(student, start(student), "lines", PCA)["explaining"]
    assert not asked
    assert not queued(context)


def test_no_verdict_waits_for_an_explanation(context, student, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(context.grader, "explain", lambda *_, **__: release.wait(60) and {})
    try:
        for _ in range(6):
            sent = send(student, start(student), "verdict")
            assert fetch(student, sent, "until=verdict")["explaining"]
        assert send(student, start(student), "lines", PCA)["verdict"] == "correct"
        assert not context.explainer.ask(account_of(context, sent), sent["id"], "lines")
    finally:
        release.set()


def account_of(context, sent):
    with context.database.reading() as session:
        return session.get_one(Attempt, sent["attempt"]).account_id


@pytest.mark.parametrize(("error", "is_owed"), [(ProblemError, False), (SandboxError, True)])
def test_a_failure_to_explain_leaves_the_mark(context, student, monkeypatch, error, is_owed):
    def fail(*_, **__):
        raise error("It broke.")

    monkeypatch.setattr(context.grader, "explain", fail)
    sent = send(student, start(student), "lines")
    assert [grade["verdict"] for grade in sent["history"]] == ["incorrect"]
    assert sent["explaining"] == bool(queued(context)) == is_owed
    for _ in range(backlog.MAX_SETBACKS - 1):
        explain_submission(context.database, context.grader, sent["id"], "lines")
    assert not queued(context)


@pytest.mark.long
def test_what_nobody_asks_for_is_explained_after_a_restart(context, student):
    context.explainer.close()
    sent = [send(student, start(student), "verdict") for _ in range(2)]
    assert not ok(student.get("/api/v1/progress"))["mistakes"]
    again = Explainer(context.database, context.grader, 8)
    try:
        eventually(lambda: all(stored(student, one)["mistakes"] for one in sent))
        assert ok(student.get("/api/v1/progress"))["mistakes"]
        make_due(context)
        eventually(lambda: not queued(context))
    finally:
        again.close()
    assert [stored(student, one)["lines"] for one in sent] == [[4], [4]]


def test_late_names_do_not_replace_lines(context, student):
    sent = send(student, start(student), "lines")
    with context.database.writing() as session:
        attempt = session.get_one(Attempt, sent["attempt"])
        ledger.add_explanation(session, attempt, sent["id"], "mistakes", {"a": Explanation()})
    assert stored(student, sent) == sent


def test_the_same_code_is_not_explained_twice(student, asked):
    attempt = start(student)
    assert [send(student, attempt, "lines")["lines"] for _ in range(2)] == [[4], [4]]
    assert len(asked) == 1


def test_the_backlog_is_bounded_and_shared_out(context, student, client_for, monkeypatch):
    other, attempt = client_for("other@example.org"), start(student)
    context.explainer.close()
    own = send(other, start(other), "verdict")
    flood = [send(student, attempt, "verdict", f"{UNCENTRED_PCA}# {n}") for n in range(5)]
    monkeypatch.setattr(backlog, "MAX_OF_ONE_ACCOUNT", 3)
    backlog.trim(context.database)
    assert queued(context) == {sent["id"] for sent in (own, *flood[2:])}
    monkeypatch.setattr(backlog, "MAX_LENGTH", 3)
    backlog.trim(context.database)
    assert queued(context) == {sent["id"] for sent in (own, *flood[3:])}
    make_due(context)
    monkeypatch.setattr(backlog, "_BATCH", 2)
    assert {id for _, id, _ in backlog.claim(context.database)} == {own["id"], flood[4]["id"]}
    assert [id for _, id, _ in backlog.claim(context.database)] == [flood[3]["id"]]
    assert stored(student, flood[0])["explaining"]


def test_one_that_was_dropped_is_explained_when_asked_for(context, student, monkeypatch):
    sent = send(student, start(student), "verdict")
    monkeypatch.setattr(backlog, "MAX_LENGTH", 0)
    backlog.trim(context.database)
    assert not queued(context)
    assert fetch(student, sent, "wait=60&until=lines")["lines"] == [4]


def test_it_follows_the_release_of_marks(context, course, asked):
    ann, homework = course.enrol("ann"), course.set("code-pca", show_marks="withheld")
    sent = send(ann, begin(ann, homework)[0], "lines")
    assert (sent["withheld"], sent["explaining"], sent["lines"], asked) == (True, False, [], [])
    explain_submission(context.database, context.grader, sent["id"], "lines")
    for page in ("", "/feedback", "/explanation"):
        assert 'class="why' not in ann.get(f"/submissions/{sent['id']}{page}").text
    assert fetch(ann, sent)["lines"] == []
    course.change(homework, show_marks="immediately")
    assert fetch(ann, sent)["lines"] == [4]


def test_pointing_can_be_turned_off_for_students_alone(course):
    ann = course.enrol("ann")
    exam = course.set("code-pca", time_limit_seconds=600, show_marks="immediately")
    ok(write(ann, begin(ann, exam)[0], UNCENTRED_PCA))
    sat = sitting(ann, exam, "/finish", wait=60)
    sent = sat["attempts"][0]["submission"]
    assert sent["mistakes"]
    assert fetch(ann, sent, "wait=60&until=lines")["lines"] == [4]
    pages = [f"/submissions/{sent['id']}{page}" for page in ("", "/feedback", "/explanation")]
    pages += [f"{api}/exams/{sat['id']}" for api in ("", "/api/v1")]
    pages += [f"/api/v1/submissions/{sent['id']}"]
    assert all("LOOK-HERE" in ann.get(page).text for page in pages)

    assert course.change(exam, point_to_lines=False)["point_to_lines"] is False
    assert not any("LOOK-HERE" in ann.get(page).text for page in pages)
    assert fetch(ann, sent)["mistakes"] == sent["mistakes"]
    for script in (exam, exam.removeprefix("/api/v1")):
        assert "LOOK-HERE" in course.teacher.get(f"{script}/scripts/{ann.member}").text


def test_the_form_turns_pointing_off(course):
    form = {"kind": "homework", "title": "One", "problem": "code-pca", "point_to_lines": "False"}
    form["closes_at"] = f"{now() + timedelta(days=2):%Y-%m-%dT%H:%M}"
    page = course.teacher.post(f"/courses/{course.id}/assignments", data=form)
    address = page.headers["Location"]
    assert ok(course.teacher.get(f"/api/v1{address}"))["point_to_lines"] is False
    assert 'value="False" selected' in course.teacher.get(f"{address}/edit").text


def test_the_page_keeps_room_and_then_quotes_the_line(student):
    id = send(student, start(student), "verdict")["id"]
    assert f'data-awaited="{id}"' in student.get(f"/submissions/{id}/feedback").text
    page = eventually(
        lambda: (
            "data-awaited" not in (text := student.get(f"/submissions/{id}/explanation").text)
            and text
        )
    )
    assert "Look at line 4." in page


@pytest.mark.long
@pytest.mark.usefixtures("few_seeds")
def test_a_mark_that_a_regrade_lowers_is_explained(context, author, student):
    source = starters.source("code")
    publish(author, "mine", source)
    sent = send(student, start(student, "mine"), "lines", "def variance(x): return x[:200].var()")
    assert not sent["explaining"]
    publish(author, "mine", edited(source, "(20, 100)", "(20, 1000)"))
    regrade = ok(author.post("/api/v1/problems/mine/regrades?wait=120"))["id"]
    ok(author.post(f"/api/v1/regrades/{regrade}/apply?wait=120", json={"reason": "Longer."}))
    assert queued(context) == {sent["id"]}
    found = fetch(student, sent, "wait=60&until=lines")
    assert (found["lines"], len(found["history"])) == ([4], 2)


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_gradrill_submit_waits_for_the_lines(stocked, tmp_path):
    (file := tmp_path / "pca.py").write_text(edited(PCA, "X - X.mean", "X + X.mean"))
    with Server(shutil.copytree(stocked, tmp_path / "served")) as server:
        words = ["submit", "code-pca", str(file), "--server", server.url, "--format", "json"]
        result = CliRunner().invoke(main, words, env={"GRADRILL_TOKEN": server.token("a@b.org")})
    assert json.loads(result.stdout)["lines"] == [4]
