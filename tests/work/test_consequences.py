"""Whatever shows answers or lowers marks first says who is affected."""

import pytest

from tests.classroom import begin, from_now, ok, sitting, slope, write
from tests.pages import form_on, page_of, parsed, said
from tests.support import submit

pytestmark = [pytest.mark.usefixtures("private"), pytest.mark.database("sqlite")]


@pytest.fixture
def course(course):
    course.teacher.headers.pop("Confirm", None)
    return course


@pytest.fixture
def solved(course):
    """Homework on which `a` is right at the second try, and which `b` has not started."""
    course.a, course.b = course.enrol("a"), course.enrol("b")
    work = course.set("slope", opens_at=from_now(days=-9))
    (attempt,) = begin(course.a, work)
    for answer in ("123456", slope(course.a, attempt)):
        submit(course.a, attempt, answer)
    return work


@pytest.fixture
def sat(course):
    """An open exam that `a` has finished, and `b` has not started."""
    course.a, course.b = course.enrol("a"), course.enrol("b")
    exam = course.set("slope", time_limit_seconds=600, opens_at=from_now(days=-9))
    (attempt,) = begin(course.a, exam)
    write(course.a, attempt, slope(course.a, attempt))
    sitting(course.a, exam, "/finish", wait=60)
    return exam


def harm(response):
    assert response.status_code == 409, response.text
    effects = [effect for effect in response.json()["affected"] if effect["is_harmful"]]
    return {e["what"]: [(s["name"], s["marks"]) for s in e["students"]] for e in effects}


@pytest.mark.database("sqlite", "postgresql")
def test_a_deadline_in_the_past_waits_for_confirmation(course, sat):
    change = {"closes_at": from_now(hours=-1)}
    refused = course.teacher.patch(sat, json=change)
    assert harm(refused) == {"see their marks and feedback, and the solutions": [("a", "")]}
    assert course.teacher.patch(sat, json=change, headers={"Confirm": "no"}).status_code == 409
    assert ok(course.a.get(f"{sat}/work"))["mark"] is None
    ok(course.teacher.patch(sat, json=change, headers={"Confirm": refused.json()["confirmation"]}))
    assert ok(course.a.get(f"{sat}/work"))["mark"]["points"] == 10


def test_closing_an_exam_this_very_moment_asks_too(course, sat):
    assert harm(course.teacher.patch(sat, json={"closes_at": from_now()}))


def test_a_confirmation_holds_only_for_those_whom_it_named(course, sat):
    change = {"show_marks": "immediately"}
    confirm = {"Confirm": course.teacher.patch(sat, json=change).json()["confirmation"]}
    begin(course.b, sat)
    (who,) = harm(course.teacher.patch(sat, json=change, headers=confirm)).values()
    assert who == [("a", ""), ("b", "")]
    ok(course.teacher.patch(sat, json=change, headers={"Confirm": "true"}))


def test_whatever_lowers_a_mark_asks(course, solved):
    course.change(solved, show_solutions="withheld")
    for change, mark in [
        ({"questions": [{"problems": ["slope"], "marks": 4}]}, "4 / 4"),
        ({"retry_penalty": 0.2}, "8 / 10"),
        ({"closes_at": from_now(days=-1), "late_until": from_now(days=1)}, "5 / 10"),
    ]:
        response = course.teacher.patch(solved, json=change)
        assert harm(response) == {"lose marks": [("a", f"10 / 10 → {mark}")]}
        assert course.marks()["a"] == [10]


def test_withdrawing_an_extension_asks_for_both_reasons(course, solved):
    extension = f"{solved}/extensions/{course.a.member}"
    ok(course.teacher.put(extension, json={"days": 5}))
    course.change(solved, closes_at=from_now(days=-2), late_until=from_now(days=-1))
    assert set(harm(course.teacher.delete(extension))) == {"see the solutions", "lose marks"}
    assert ok(course.teacher.get(solved))["extensions"]


def test_harmless_changes_do_not_stop_a_script(course, solved, later):
    course.change(solved, title="New", closes_at=from_now(hours=1), late_credit=0.1, tries=5)
    course.change(solved, questions=[{"problems": ["slope"], "marks": 20}], show_marks="withheld")
    course.adjust(course.a, extra_time=2)
    script = f"{solved}/scripts/{course.a.member}"
    ok(course.teacher.post(f"{script}/overrides", json={"points": 1, "reason": "Copied."}))
    unstarted = course.set("gd-steps", time_limit_seconds=60, opens_at=from_now(days=-9))
    course.change(unstarted, show_marks="immediately")
    course.change(unstarted, closes_at=from_now(days=-1))
    later(hours=2)
    course.change(solved, show_marks="immediately")


def test_a_page_names_the_students_and_can_go_ahead_or_back(course, sat):
    asked = form_on(course.teacher, page_of(sat), "Release marks").send()
    assert "1 student will see their marks and feedback as soon as they finish" in said(asked)
    assert [row.td.text for row in parsed(asked).select("tr")] == ["a", "b"]
    assert form_on(course.teacher, asked, "Go back").send().headers["location"] == page_of(sat)
    assert ok(course.teacher.get(sat))["show_marks"] == "after_close"
    assert form_on(course.teacher, asked, "Go ahead").send().status_code == 303
    assert ok(course.teacher.get(sat))["show_marks"] == "immediately"


def test_going_back_keeps_what_was_typed_and_never_acts(course, solved):
    edit = form_on(course.teacher, f"{page_of(solved)}/edit", "Save")
    back = form_on(course.teacher, edit.send(title="Typed", retry_percent="20"), "Go back")
    course.adjust(course.a, removed=True)  # so there is no longer anything to confirm
    assert form_on(course.teacher, back.send(), "Save").values["title"] == ["Typed"]
    assert ok(course.teacher.get(solved))["title"] == "homework"


def test_a_page_also_asks_of_a_release_after_the_close(course, sat, later):
    course.change(sat, show_marks="withheld")
    later(days=2)
    assert "1 student will" in said(form_on(course.teacher, page_of(sat), "Release marks").send())


def test_a_page_asks_of_a_past_deadline_that_only_shuts_students_out(course):
    course.enrol("a")
    work = course.set("slope", opens_at=from_now(days=-9))
    edit = form_on(course.teacher, f"{page_of(work)}/edit", "Save")
    assert "1 student will find it closed" in said(edit.send(closes_at=from_now(days=-1)))
