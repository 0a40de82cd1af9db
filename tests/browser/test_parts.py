"""A long question part by part, earlier submissions, and the marks that homework shows."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.people import as_person
from tests.classroom import THREE_PARTS, Classroom, begin, from_now, write
from tests.support import publish

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def teacher(server):
    client = server.client("teacher@example.org", "instructor")
    publish(client, "sums", THREE_PARTS)
    return client


@pytest.fixture
def course(teacher, server):
    return Classroom(teacher, server.client)


def card(page, id):
    return page.locator(".part").filter(has=page.locator(f'.field[data-part="{id}"]'))


def box(page, id):
    return page.get_by_label(f"Your answer ({id})")


def check(page, id, text, verdict):
    box(page, id).click()
    box(page, id).fill(text)
    page.get_by_role("button", name=f"Check ({id})").click()
    expect(card(page, id).locator(".outcome:not(.stale) .badge")).to_have_text(verdict)
    expect(page.locator(".workspace")).not_to_have_attribute("aria-busy", "true")


def test_each_part_has_its_own_check_hint_and_solution_and_keeps_its_verdict(student, teacher):
    student.on("dialog", lambda dialog: dialog.accept())
    student.goto("/problems/sums")
    check(student, "a", "1", "Correct")
    expect(student.locator(".result")).to_contain_text("1 of 1 right, 2 not answered")
    check(student, "b", "((", "Could not be read")
    check(student, "b", "5", "Not right yet")
    expect(card(student, "c")).to_contain_text("Costs 25%")
    card(student, "c").get_by_role("button", name="Hint 1 of 1").click()
    expect(card(student, "c")).to_contain_text("HINT-c")
    card(student, "c").get_by_role("button", name="Solution").click()
    expect(card(student, "c").get_by_text("SOLUTION-c")).to_be_visible()
    box(student, "b").fill("6")
    expect(student.locator("#save-state")).to_have_text("Draft saved")

    student.reload()
    expect(card(student, "a").locator(".outcome:not(.stale)")).to_contain_text("Correct")
    expect(card(student, "b").locator(".outcome.stale")).to_contain_text("Not right yet")
    expect(card(student, "c").locator(".outcome")).to_be_empty()
    expect(card(student, "b")).not_to_contain_text("SOLUTION-b")


def test_an_old_submission_shows_its_own_answers_and_restoring_it_can_be_undone(student, teacher):
    student.goto("/problems/sums")
    check(student, "a", "7", "Not right yet")
    check(student, "a", "1", "Correct")
    box(student, "c").fill("12345")
    oldest = student.locator("#history li").last
    oldest.get_by_role("button").first.click()
    expect(oldest.locator(".earlier pre")).to_have_text("7")
    expect(oldest.locator(".earlier")).to_contain_text("Not right yet")
    expect(card(student, "a").locator(".outcome")).to_contain_text("Correct")

    box(student, "a").fill("1 + 0")
    oldest.get_by_role("button", name="Restore").click()
    expect(box(student, "a")).to_have_value("7")
    expect(box(student, "c")).to_have_value("12345")
    expect(student.locator("#save-state")).to_have_text("Draft saved")
    student.reload()
    student.get_by_label("Before you restored").get_by_role("button", name="Use this text").click()
    expect(box(student, "a")).to_have_value("1 + 0")


def test_homework_says_what_was_earned_and_never_passes_its_worth_off_as_a_mark(page, course):
    ann = course.enrol(secrets.token_hex(4))
    dates = {"opens_at": from_now(days=-2), "closes_at": from_now(days=-1)}
    late = course.set("sums", **dates, late_until=from_now(days=1), late_credit=0.8)
    missed = course.set("sums", title="Missed", **dates)
    withheld = course.set("sums", title="Withheld", show_marks="withheld")
    as_person(page, ann)
    mark = page.locator("dt:text('Your mark') + dd")
    for work, words in ((missed, "you did not start it"), (withheld, "you have not started")):
        page.goto(work.removeprefix("/api/v1"))
        expect(mark).to_contain_text(words)
    page.get_by_role("button", name="Start").click()
    box(page, "a").click()
    box(page, "a").fill("1")
    expect(page.locator("#save-state")).to_have_text("Draft saved")
    page.get_by_role("link", name="All questions").click()
    expect(page.get_by_text("Typed, not submitted")).to_be_visible()
    expect(mark).to_have_text("Marks are withheld until your instructor releases them.")

    page.goto(late.removeprefix("/api/v1"))
    page.get_by_role("button", name="Start").click()
    check(page, "c", "3", "Correct")
    expect(page.locator("#allowance")).to_contain_text("Your mark for this question: Late 4 / 10")


def test_an_instructor_tries_their_homework_and_their_exam(page, course):
    course.set("sums", "gd-steps", tries=2)
    exam = course.set("sums", time_limit_seconds=600)
    as_person(page, course.teacher)
    page.goto(f"/courses/{course.id}")
    page.get_by_role("link", name="homework").filter(has_text="close").click()
    page.get_by_role("link", name="View as a student").click()
    page.get_by_role("button", name="Start").click()
    check(page, "c", "3", "Correct")
    expect(card(page, "c")).to_contain_text("1 try left")
    expect(card(page, "a")).to_contain_text("2 tries left")
    page.get_by_role("link", name="Next question").click()
    page.get_by_role("link", name="All questions").click()
    expect(page.locator("dt:text('Your mark') + dd")).to_have_text("5 / 20")

    page.goto(exam.removeprefix("/api/v1") + "/trial")
    page.get_by_role("button", name="Start the exam").click()
    expect(page.locator("#clock")).to_contain_text(":")
    box(page, "a").click()
    box(page, "a").fill("1")
    expect(page.locator("#save-state")).to_have_text("All answers saved")


def test_a_stale_tab_does_not_submit_an_answer_that_has_been_replaced(page, course):
    ann = course.enrol(name := secrets.token_hex(4))
    (attempt,) = begin(ann, course.set("sums", tries=2))
    write(ann, attempt, {"a": "9", "b": "2", "c": "3"})
    as_person(page, ann)
    page.goto(f"/attempts/{attempt}")
    check(page, "a", "9", "Not right yet")
    write(ann, attempt, {"a": "1", "b": "2", "c": "3"})  # on another device
    page.get_by_role("button", name="Submit all").click()
    expect(page.locator("#allowance")).to_contain_text("10 / 10. Due")
    expect(box(page, "a")).to_have_value("1")
    assert course.marks()[name] == [10]
