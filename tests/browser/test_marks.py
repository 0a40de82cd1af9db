"""What a course's pages say about marks, after overrides, regrades and removals."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.people import as_person
from tests.browser.test_forms import fill, press
from tests.classroom import MISKEYED, SLOPE, Classroom, begin, ok, slope
from tests.pages import page_of
from tests.support import edited, publish, submit

pytestmark = pytest.mark.long


@pytest.fixture
def course(server, page):
    with server.client("teacher@example.org", "instructor") as teacher:
        as_person(page, teacher)
        yield Classroom(teacher, server.client)


def test_an_override_keeps_its_share_and_is_cleared_with_the_whole(page, course):
    work, ann = course.set("gd-steps"), course.enrol(name := secrets.token_hex(4))
    begin(ann, work)
    script = f"{work}/scripts/{ann.member}"
    ok(course.teacher.post(f"{script}/overrides", json={"place": 1, "points": 9, "reason": "So."}))
    course.change(work, questions=[{"problems": ["gd-steps"], "marks": 100}])
    page.goto(page_of(script))
    expect(page.locator("#q1 .points").first).to_contain_text("90 / 100")
    page.get_by_text("Override a mark").click()
    fill(page, reason="Taken back.")
    press(page, "Override")
    expect(page.locator("#q1 .points").first).to_have_text("0 / 100")
    assert course.marks()[name] == [0]


def test_a_dry_run_has_a_row_for_each_mark_and_the_overview_keeps_up(page, course):
    publish(course.teacher, "keyed", MISKEYED, audience="courses")
    work = course.set("keyed")
    ann, ben, gone = students = [course.enrol(secrets.token_hex(4)) for _ in range(3)]
    for student in students:
        (attempt,) = begin(student, work)
        ok(submit(student, attempt, slope(student, attempt)))
        ok(submit(student, attempt, "12345"))
    override = {"points": 4, "reason": "Agreed."}
    ok(course.teacher.post(f"{work}/scripts/{ben.member}/overrides", json=override))
    course.adjust(gone, removed=True)
    renamed = edited(SLOPE, "One step of gradient descent", "A new title")
    publish(course.teacher, "keyed", renamed, audience="courses")

    page.goto(page_of(work))
    expect(page.get_by_text("2 of 2 students started")).to_be_visible()
    expect(page.get_by_role("link", name="A new title")).to_be_visible()
    press(page, "Regrade")
    rows = page.get_by_role("table").first.get_by_role("row")
    expect(rows.filter(has=page.locator(f"[href$='{ann.member}']"))).to_contain_text("0 → 10")
    expect(rows.filter(has=page.locator(f"[href$='{ben.member}']"))).to_contain_text("Overridden")


def test_a_finished_mock_says_why_its_mark_is_withheld(page, course):
    ann = course.enrol(secrets.token_hex(4))
    mock = ok(ann.post("/api/v1/exams", json={"problems": ["conv-shape"]}))["id"]
    ok(ann.post(f"/api/v1/exams/{mock}/finish?wait=60"))
    course.set("conv-shape")
    as_person(page, ann)
    page.goto("/exams")
    expect(page.locator(f"[href='/exams/{mock}']")).to_contain_text("withheld", ignore_case=True)


def test_an_address_that_only_takes_a_form_says_so_plainly(page):
    page.goto("/logout")
    expect(page.get_by_role("heading", level=1)).to_have_text("There is nothing to show here")
