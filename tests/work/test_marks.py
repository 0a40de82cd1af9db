"""Every page, export and answer gives the same account of tries and points."""

import pytest

from gradrill_graders.jobs import ProblemError
from tests.classroom import MISKEYED, SLOPE, begin, from_now, ok, rows_of, sitting, slope, write
from tests.support import publish, submit

pytestmark = pytest.mark.usefixtures("private")


@pytest.fixture
def ann(course):
    return course.enrol("ann")


def fail(*_):
    raise ProblemError("It broke.")


def override(course, assignment, student, **given):
    url = f"{assignment}/scripts/{student.member}/overrides"
    return course.teacher.post(url, json={"reason": "Agreed.", "points": None} | given)


def tries_everywhere(course, homework, student, attempt):
    script = ok(course.teacher.get(f"{homework}/scripts/{student.member}"))
    return {
        ok(student.get(f"/api/v1/attempts/{attempt}"))["tries"],
        ok(student.get(f"{homework}/work"))["questions"][0]["tries_used"],
        ok(student.get("/api/v1/me/data"))["attempts"][0]["tries"],
        script["questions"][0]["tries"],
    }


@pytest.mark.parametrize(("later", "tries"), [("((", 0), ("123456", 1)])
def test_a_fault_is_never_a_final_zero_whatever_follows_it(
    course, ann, context, monkeypatch, later, tries
):
    (attempt,) = begin(ann, homework := course.set("slope", title="Week 1", retry_penalty=0.5))
    with monkeypatch.context() as broken:
        broken.setattr(context.grader, "verdict", fail)
        right = ok(submit(ann, attempt, slope(ann, attempt)))
    assert right["verdict"] == "fault"
    ok(submit(ann, attempt, later))
    assert rows_of(course.export())[0]["Week 1 (out of 10)"] == ""

    assert ok(course.teacher.post(f"{homework}/faults")) == {"submissions": 1}
    assert ok(ann.get(f"/api/v1/submissions/{right['id']}?wait=60"))["verdict"] == "correct"
    assert course.marks() == {"ann": [10]}
    assert tries_everywhere(course, homework, ann, attempt) == {tries}


@pytest.mark.parametrize(("retyped", "at_once"), [("{}", "10"), ("({})", "")])
def test_an_answer_that_met_a_fault_in_time_is_not_late(
    course, ann, context, monkeypatch, later, retyped, at_once
):
    homework = course.set("slope", title="Week 1", late_until=from_now(days=9))
    (attempt,) = begin(ann, homework)
    with monkeypatch.context() as broken:
        broken.setattr(context.grader, "verdict", fail)
        first = ok(submit(ann, attempt, slope(ann, attempt)))
    later(days=2)
    assert ok(submit(ann, attempt, retyped.format(slope(ann, attempt))))["verdict"] == "correct"
    assert rows_of(course.export())[0]["Week 1 (out of 10)"] == at_once
    ok(course.teacher.post(f"{homework}/faults"))
    ok(ann.get(f"/api/v1/submissions/{first['id']}?wait=60"))
    assert course.marks() == {"ann": [10]}


def test_a_reopened_sitting_is_marked_as_it_is_left(course, ann):
    exam = course.set("slope", time_limit_seconds=600, show_marks="immediately")
    (attempt,) = begin(ann, exam)
    ok(write(ann, attempt, slope(ann, attempt)))
    assert sitting(ann, exam, "/finish", wait=60)["score"] == 1
    reopening = {"minutes": 5, "even_if_seen": True}
    ok(course.teacher.post(f"{exam}/scripts/{ann.member}/reopen", json=reopening))
    ok(write(ann, attempt, {}))
    assert sitting(ann, exam, "/finish", wait=60)["score"] == 0
    assert course.marks() == {"ann": [0]}


def test_an_exams_score_follows_its_overrides(course, ann):
    exam = course.set("slope", "slope", time_limit_seconds=600, show_marks="immediately")
    first, _ = begin(ann, exam)
    ok(write(ann, first, slope(ann, first)))
    assert sitting(ann, exam, "/finish", wait=60)["score"] == 0.5
    ok(override(course, exam, ann, place=2, points=5))
    assert sitting(ann, exam)["score"] == 0.75
    ok(override(course, exam, ann, points=2))
    assert (sitting(ann, exam)["score"], course.marks()) == (0.1, {"ann": [2]})
    course.change(exam, show_marks="withheld")
    assert sitting(ann, exam)["score"] is None


@pytest.mark.parametrize("place", [1, None])
def test_an_override_keeps_its_share(course, ann, place):
    homework = course.set("slope")
    ok(override(course, homework, ann, place=place, points=9.5))
    for marks, points in ((100, 95), (0, 0), (2, 1.9)):
        course.change(homework, questions=[{"problems": ["slope"], "marks": marks}])
        assert course.marks() == {"ann": [points]}


def test_putting_the_whole_mark_back_takes_back_every_override(course, ann):
    begin(ann, homework := course.set("slope", "slope"))
    assert override(course, homework, ann).status_code == 409
    for place in (1, 2):
        ok(override(course, homework, ann, place=place, points=7))
    assert ok(override(course, homework, ann))["mark"] == {
        "points": 0,
        "unsettled": None,
        "late": False,
        "overridden": False,
    }
    assert override(course, homework, ann, place=1).status_code == 409


def test_a_dry_run_shows_each_gradebook_mark_before_and_after(course, ann, author):
    publish(author, "slope", MISKEYED, audience="courses")
    bob, homework = course.enrol("bob"), course.set("slope", "slope", retry_penalty=0.2)
    for student in (ann, bob):
        for attempt in begin(student, homework):
            right = slope(student, attempt)
            for answer in (str(int(right) + 1000), right):
                ok(submit(student, attempt, answer))
    ok(override(course, homework, bob, place=1, points=3))
    publish(author, "slope", SLOPE, audience="courses")
    regrade = ok(author.post(f"{homework}/regrades?wait=60", json={"problem": "slope"}))

    def listed():
        rows = ok(author.get(f"/api/v1/regrades/{regrade['id']}/marks"))
        return sorted((r["student"], r["before"], r["after"], r["overridden"]) for r in rows)

    promised = [("ann", 20, 16, False), ("bob", 13, 11, True)]
    assert listed() == promised
    assert "20 → 16 of 20" in author.get(f"/regrades/{regrade['id']}").text
    ok(author.post(f"/api/v1/regrades/{regrade['id']}/apply?wait=60", json={"reason": "Key."}))
    assert (course.marks(), listed()) == ({"ann": [16], "bob": [11]}, promised)


def test_an_attempt_says_what_kind_it_is(course, ann):
    begin(ann, course.set("slope"))
    begin(ann, course.set("slope", time_limit_seconds=60))
    ok(ann.post("/api/v1/exams", json={"problems": ["gd-steps"]}))
    ok(ann.post("/api/v1/attempts", json={"problem": "gd-steps"}))
    kinds = [attempt["kind"] for attempt in ok(ann.get("/api/v1/attempts"))]
    assert kinds == ["practice", "mock", "exam", "homework"]
