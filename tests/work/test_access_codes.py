"""An exam with an access code can be started only by those who are given it."""

import pytest

from tests.classroom import ok
from tests.pages import form_on, page_of, said

RULES = {"time_limit_seconds": 600, "access_code": "Maple 42"}


def start(student, exam, code):
    return student.post(f"{exam}/start", json={"access_code": code})


def test_the_code_is_needed_once_and_is_shown_only_to_staff(course):
    ann, tia, exam = (
        course.enrol("ann"),
        course.enrol("tia", "assistant"),
        course.set("gd-steps", **RULES),
    )
    assert ok(tia.get(exam))["access_code"] == "Maple 42"
    assert ok(ann.get(f"{exam}/work"))["needs_code"]
    for path in (f"{exam}/work", f"{course.url}/work", page_of(exam), page_of(course.url)):
        assert "maple" not in ann.get(path).text.lower()
    assert ann.post(f"{exam}/start").status_code == 403
    assert "not this exam" in said(form_on(ann, page_of(exam), "Start").send(access_code="maple 4"))
    assert ok(ann.get(f"{exam}/work"))["exam"] is None
    assert form_on(ann, page_of(exam), "Start").send(access_code=" MAPLE–４2").status_code == 303
    course.change(exam, access_code="another")
    assert not ok(ann.post(f"{exam}/start"))["needs_code"]
    assert not ok(course.teacher.post(f"{exam}/trial"))["needs_code"]


@pytest.mark.database("sqlite")
def test_guessing_stops_the_guesser_alone(course):
    ann, bob, exam = course.enrol("ann"), course.enrol("bob"), course.set("gd-steps", **RULES)
    guesses = [*(f"maple {n}" for n in range(10)), "maple 42"]
    assert [start(ann, exam, code).status_code for code in guesses] == [403] * 10 + [429]
    ok(start(bob, exam, "maple42"))


@pytest.mark.database("sqlite")
def test_a_code_is_for_an_exam_is_not_blank_and_is_not_copied(course):
    assert "only an exam" in course.setting("gd-steps", access_code="Maple 42").text
    assert "at least 4" in course.setting("gd-steps", **RULES | {"access_code": "- - -"}).text
    exam = course.set("gd-steps", **RULES)
    copy = ok(course.teacher.post(f"{course.url}/copy", json={"title": "Next", "days": 7}))
    (copied,) = ok(course.teacher.get(f"/api/v1/courses/{copy['id']}/assignments"))
    assert copied["access_code"] not in (None, "Maple 42")
    form_on(course.teacher, f"{page_of(exam)}/edit", "Save").send(access_code="")
    assert ok(course.teacher.get(exam))["access_code"] is None
