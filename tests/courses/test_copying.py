"""Copying a course to another term."""

import pytest

from tests.classroom import ok
from tests.pages import form_on, page_of

pytestmark = pytest.mark.usefixtures("private")


def copy(client, course, **given):
    return client.post(f"{course.url}/copy", json={"title": "Next", **given})


def work_in(client, course):
    return ok(client.get(f"/api/v1/courses/{course['id']}/assignments"))


def test_a_copy_keeps_times_of_day_when_the_clocks_change_and_has_nobody_in_it(course):
    ok(course.upload("name,email,section\nAnn,ann@example.org,Lab"))
    ok(course.teacher.patch(course.url, json={"join_link": "new", "practice": ["slope"]}))
    times = {"opens_at": "2090-01-09T09:00", "closes_at": "2090-01-16T17:00"}
    lab = {"section": "Lab", "closes_at": "2090-02-20T17:00"}
    rules = {"late_until": "2090-01-18T17:00", "tries": 3, "instructions": "Ink."}
    old = ok(course.setting("slope gd-steps", **times, **rules, section_dates=[lab]))
    new = ok(copy(course.teacher, course, starts_on="2090-03-20"))  # summer time is from the 26th
    (moved,) = work_in(course.teacher, new)
    (section,) = ok(course.teacher.get(f"/api/v1/courses/{new['id']}/sections"))
    assert moved | {"id": "", "warnings": []} == old | {
        "id": "",
        "warnings": [],
        "course": new["id"],
        "opens_at": "2090-03-20T09:00:00Z",
        "closes_at": "2090-03-27T16:00:00Z",
        "late_until": "2090-03-29T16:00:00Z",
        "over_at": "2090-05-03T16:00:00Z",
        "section_dates": [
            {"section": section["id"], "closes_at": "2090-05-01T16:00:00Z"}
            | {"opens_at": None, "late_until": None}
        ],
    }
    assert (new["join_link"], new["practice"], section["students"]) == (None, ["slope"], 0)
    assert len(ok(course.teacher.get(f"/api/v1/courses/{new['id']}/roster"))) == 1


@pytest.mark.database("sqlite")
def test_a_copied_exam_keeps_its_length_and_its_solutions(course):
    times = {"opens_at": "2090-03-19T01:30", "closes_at": "2090-03-19T02:15"}
    course.set("slope", **times, time_limit_seconds=2700, show_solutions="immediately")
    (exam,) = work_in(course.teacher, ok(copy(course.teacher, course, days=7)))  # with no 01:30
    assert (exam["opens_at"], exam["closes_at"]) == ("2090-03-26T01:30:00Z", "2090-03-26T02:15:00Z")
    assert exam["show_solutions"] == "after_close"
    for given in ({}, {"days": -1}, {"starts_on": "2089-01-01"}, {"starts_on": "9999-01-01"}):
        assert copy(course.teacher, course, **given).status_code == 422


@pytest.mark.database("sqlite")
def test_an_archived_course_is_copied_once_by_its_form(course):
    course.set("slope", opens_at="2020-01-06T09:00", closes_at="2020-01-13T09:00")
    ok(course.teacher.post(f"{course.url}/archive"))
    form = form_on(course.teacher, f"{page_of(course.url)}/settings", "Copy")
    sent = [form.send(title="Next", starts_on="2029-01-08") for _ in range(2)]
    assert sent[0].headers["location"] == sent[1].headers["location"]
    assert [c["archived"] for c in ok(course.teacher.get("/api/v1/courses"))] == [False, True]
