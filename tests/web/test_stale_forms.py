"""A form never undoes what has changed since its page was read."""

import pytest

from tests.classroom import from_now, ok
from tests.pages import form_on, page_of, parsed, said


def test_a_stale_form_says_what_changed_and_keeps_what_was_typed(course):
    work = course.set("gd-steps", closes_at="2099-01-01T09:00")
    form = form_on(course.teacher, f"{page_of(work)}/edit", "Save")
    course.change(work, closes_at="2099-01-08T09:00", show_marks="withheld")
    refused = form.send(title="Week 1")
    assert refused.status_code == 409
    assert "is now Thu 8 Jan 2099, 09:00 GMT, and this form would make it Thu 1 Jan" in said(
        refused
    )
    assert "release of marks of the assignment is now “withheld”" in said(refused)
    assert form.send(title="Week 1").status_code == 409
    stored = ok(course.teacher.get(work))
    assert (stored["title"], stored["show_marks"]) == ("homework", "withheld")
    assert form_on(course.teacher, refused, "Save").send().status_code == 303
    assert ok(course.teacher.get(work))["title"] == "Week 1"


def test_a_form_stays_stale_when_it_is_refused_for_something_else(course):
    work = course.set("gd-steps")
    form = form_on(course.teacher, f"{page_of(work)}/edit", "Save")
    course.change(work, tries=3)
    again = form_on(course.teacher, form.send(late_percent="x"), "Save")
    assert "tries of the assignment is now 3" in said(again.send(late_percent="50"))


def test_a_form_that_overwrites_nothing_new_is_not_stale(course):
    student, work = course.enrol("a"), course.set("gd-steps")
    withhold = form_on(course.teacher, page_of(work), "Withhold marks")
    course.change(work, title="Renamed", tries=2)
    assert withhold.send().status_code == 303
    save = form_on(course.teacher, f"{page_of(work)}/edit", "Save")
    ok(course.teacher.put(f"{work}/extensions/{student.member}", json={"days": 2}))
    course.change(work, tries=5)
    assert save.send(tries="5", closes_at=from_now(days=9)).status_code == 303


@pytest.mark.parametrize("questions", [["gd-steps"], ["gd-steps", "conv-shape", "conv-params"]])
def test_a_colleagues_questions_are_not_undone(course, questions):
    work = course.set("gd-steps", "conv-shape")
    form = form_on(course.teacher, f"{page_of(work)}/edit", "Save")
    course.change(work, questions=questions)
    assert "Someone has changed question" in said(form.send())
    assert len(ok(course.teacher.get(work))["questions"]) == len(questions)


def test_overrides_and_extensions_go_stale(course):
    student, work = course.enrol("a"), course.set("gd-steps")
    script = f"{work}/scripts/{student.member}"
    override, extend = (form_on(course.teacher, page_of(script), b) for b in ("Override", "Extend"))
    ok(course.teacher.post(f"{script}/overrides", json={"points": 7, "reason": "Appeal."}))
    ok(course.teacher.put(f"{work}/extensions/{student.member}", json={"days": 7}))
    assert "the whole mark" in said(override.send(points="3", reason="Copied."))
    assert course.marks() == {"a": [7]}
    assert "days: 7" in said(extend.send())
    refused = extend.send(days="1")
    assert parsed(refused).select_one("details[open] [name=days]")["value"] == "1"
    assert ok(course.teacher.get(work))["extensions"][student.member]["days"] == 7


def test_routes_that_know_nothing_of_it_are_covered(course):
    student = course.enrol("a")
    settings = form_on(course.teacher, f"/courses/{course.id}/settings", "Save")
    member = form_on(course.teacher, f"/courses/{course.id}/members/{student.member}", "Save")
    ok(course.teacher.patch(course.url, json={"title": "ML 2"}))
    course.adjust(student, extra_time=1.25)
    assert "title of the course is now “ML 2”" in said(settings.send(time_zone="Asia/Tokyo"))
    refused = member.send(name="Typed")
    assert "is now 1.25" in said(refused)
    saved = form_on(course.teacher, refused, "Save").send(extra_time="1.25")
    assert (course.roster()[0]["name"], course.roster()[0]["extra_time"]) == ("Typed", 1.25)
    assert form_on(course.teacher, saved, "Save").send(name="Again").status_code < 400
