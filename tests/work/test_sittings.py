from datetime import datetime, timedelta

import pytest

from tests.classroom import begin, from_now, ok, rows_of, sitting, slope, write
from tests.support import submit

pytestmark = pytest.mark.usefixtures("private")


def length(found):
    return datetime.fromisoformat(found["ends_at"]) - datetime.fromisoformat(found["started_at"])


def test_extra_time_moves_both_limits(course, later):
    exam = course.set("slope", time_limit_seconds=3600, closes_at=(closes := from_now(hours=2)))
    prompt, tardy, other = map(course.enrol, ("prompt", "tardy", "other"))
    for student in (prompt, tardy):
        course.adjust(student, extra_time=1.25)
    begin(prompt, exam)
    assert length(sitting(prompt, exam)) == timedelta(minutes=75)
    later(minutes=125)
    assert other.post(f"{exam}/start").status_code == 409
    begin(tardy, exam)
    end = datetime.fromisoformat(sitting(tardy, exam)["ends_at"])
    assert end == datetime.fromisoformat(closes) + timedelta(minutes=15)


def test_saved_answers_are_marked_with_the_browser_closed(course, later):
    exam, ann = course.set("slope", time_limit_seconds=600), course.enrol("ann")
    (attempt,) = begin(ann, exam)
    ok(write(ann, attempt, slope(ann, attempt)))
    assert submit(ann, attempt, "1").status_code == 409
    assert rows_of(course.export())[0]["notes"] == "exam: still sitting"
    later(minutes=11)
    assert write(ann, attempt, "1").json()["late"]  # from a page whose clock is wrong
    assert begin(ann, exam) == [attempt]
    assert sitting(ann, exam, wait=60)["status"] == "finished"
    assert course.marks() == {"ann": [10]}


def test_extra_time_reaches_a_running_sitting_and_an_ended_one_can_be_reopened(course, later):
    exam = course.set("slope", time_limit_seconds=600, closes_at=from_now(minutes=30))
    cut_off, running = students = list(map(course.enrol, ("a", "b")))
    (attempt,) = begin(cut_off, exam)
    ok(write(cut_off, attempt, "0"))
    later(minutes=11)
    assert sitting(cut_off, exam, wait=60)["status"] == "finished"
    begin(running, exam)
    course.adjust(running, extra_time=1.5)
    assert length(sitting(running, exam)) == timedelta(minutes=15)
    assert (
        course.teacher.put(f"{exam}/extensions/{cut_off.member}", json={"days": 1}).status_code
        == 409
    )
    reopen = [
        course.teacher.post(f"{exam}/scripts/{s.member}/reopen", json={"minutes": 60})
        for s in students
    ]
    assert [response.status_code for response in reopen] == [200, 409]
    course.change(exam, title="Renamed")
    later(minutes=59)
    assert ok(running.get(f"{exam}/work"))["mark"] is None
    ok(write(cut_off, attempt, slope(cut_off, attempt)))
    sitting(cut_off, exam, "/finish", wait=60)
    assert course.marks()["a"] == [10]


def test_a_sitting_whose_marks_were_ever_out_is_reopened_only_knowingly(course, later):
    exam = course.set("slope", time_limit_seconds=600, closes_at=from_now(minutes=5))
    begin(ann := course.enrol("ann"), exam)
    later(minutes=6)
    assert sitting(ann, exam, wait=60)["score"] == 0
    course.change(exam, closes_at=from_now(days=1))  # which withholds them again
    course.adjust(ann, extra_time=2)
    reopen = f"{exam}/scripts/{ann.member}/reopen"
    refusal = course.teacher.post(reopen, json={"minutes": 5}).json()["detail"]
    assert "have been released to them" in refusal
    assert "whole class's marks and solutions" in refusal
    assert sitting(ann, exam)["status"] == "finished"
    ok(course.teacher.post(reopen, json={"minutes": 5, "even_if_seen": True}))
    assert sitting(ann, exam)["status"] == "running"


def test_a_moved_closing_time_reaches_those_who_are_sitting_but_a_slip_does_not(course, later):
    exam = course.set("slope", time_limit_seconds=3600, closes_at=from_now(minutes=10))
    begin(ann := course.enrol("ann"), exam)
    course.change(exam, closes_at=from_now(hours=3))
    later(minutes=20)
    for slip in ({"closes_at": from_now(minutes=5)}, {"time_limit_seconds": 60}):
        assert course.teacher.patch(exam, json=slip).status_code == 409
    assert length(sitting(ann, exam)) == timedelta(hours=1)
