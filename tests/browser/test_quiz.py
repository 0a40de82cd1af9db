"""Quiz questions and the question form, by keyboard and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.quiz import QUIZ
from tests.support import publish

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def teacher(server):
    return server.client("teacher@example.org", "instructor")


def type_along(page, *texts):
    for text in texts:
        page.keyboard.type(text)
        page.keyboard.press("Tab")


def test_blanks_and_matching_are_kept_as_a_draft_and_marked(student, teacher):
    publish(teacher, "quiz", QUIZ)
    student.set_viewport_size({"width": 390, "height": 800})
    student.goto("/problems/quiz")
    student.get_by_label("Blank 1").click()
    type_along(student, "keyweight decay", "f", "14/2")
    expect(student.locator(".reading .katex")).to_be_visible()
    student.get_by_label("Match for item 2").select_option(index=1)
    student.get_by_label("Your answer (c)").fill("Ridge")
    expect(student.locator("#save-state")).to_have_text("Draft saved")

    student.reload()
    expect(student.get_by_label("Blank 3")).to_have_value("14/2")
    expect(student.get_by_label("Match for item 1")).to_have_value("")
    expect(student.get_by_label("Match for item 2")).not_to_have_value("")
    expect(student.get_by_label("Your answer (c)")).to_have_value("Ridge")
    student.get_by_label("Blank 3").click()
    student.keyboard.press("Control+Enter")
    expect(student.locator('.outcome[data-part="e"] .badge')).to_have_text("Correct")
    assert student.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_question_is_written_tried_published_and_changed_with_no_python(page, teacher):
    page.context.set_extra_http_headers({"Authorization": teacher.headers["Authorization"]})
    page.goto("/compose?kind=choice")
    page.get_by_label("Title").fill("Sparse")
    page.get_by_label("Topic").fill("regression")
    page.locator("[name=question]").fill("Which costs <<less>> than $5?")
    page.get_by_role("textbox", name="Option 1").fill("Ridge")
    page.get_by_role("button", name="Add an option").click()
    type_along(page, "Lasso", "", " ")
    expect(page.locator("#variant")).to_contain_text("than $5?")
    page.get_by_role("radio", name="Lasso").check()
    page.get_by_role("button", name="Try these answers").click()
    expect(page.locator("#variant .outcome .correct")).to_be_attached()

    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#state")).to_contain_text("Private draft")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#state")).to_contain_text("Published")
    page.get_by_role("link", name="Change it in the form").click()
    expect(page.get_by_role("textbox", name="Option 2")).to_have_value("Lasso")
