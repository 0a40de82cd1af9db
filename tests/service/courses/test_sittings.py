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


def test_time_given_too_late_reopens_only_what_the_clock_cut_off(course, later):
    exam = course.set("slope", time_limit_seconds=600)
    cut_off, done, running = students = list(map(course.enrol, ("a", "b", "c")))
    (attempt,), _ = begin(cut_off, exam), begin(done, exam)
    ok(write(cut_off, attempt, "0"))
    sitting(done, exam, "/finish")
    later(minutes=11)
    assert sitting(cut_off, exam, wait=60)["status"] == "finished"
    begin(running, exam)
    for student in students:
        course.adjust(student, extra_time=2)
    assert [sitting(s, exam)["status"] for s in students] == ["running", "finished", "running"]
    assert length(sitting(running, exam)) == timedelta(minutes=20)
    ok(write(cut_off, attempt, slope(cut_off, attempt)))
    sitting(cut_off, exam, "/finish", wait=60)
    assert course.marks()["a"] == [10]


def test_a_sitting_whose_marks_were_out_stays_closed(course, later):
    exam = course.set("slope", time_limit_seconds=600, show_marks="immediately")
    begin(ann := course.enrol("ann"), exam)
    later(minutes=11)
    assert sitting(ann, exam, wait=60)["score"] == 0
    course.adjust(ann, extra_time=2)
    assert sitting(ann, exam)["status"] == "finished"


def test_a_moved_closing_time_reaches_those_who_are_sitting(course):
    exam = course.set("slope", time_limit_seconds=3600, closes_at=from_now(minutes=10))
    begin(ann := course.enrol("ann"), exam)
    course.change(exam, closes_at=from_now(hours=3))
    assert length(sitting(ann, exam)) == timedelta(hours=1)
