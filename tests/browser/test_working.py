"""The editor for derivations, and the symbols that can be clicked."""

import pytest
from playwright.sync_api import expect

from gradrill.catalogue import starters
from tests.support import publish

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def ridge(server):
    publish(server.client("author@example.org", "instructor"), "ridge", starters.source("working"))


def editor(page):
    return page.get_by_role("textbox", name="Your working")


def write(page, *lines):
    editor(page).click()
    page.keyboard.insert_text("\n".join(lines))


def statuses(page, *expected):
    for number, status in enumerate(expected):
        expect(page.locator(".cm-line").nth(number)).to_have_attribute("data-status", status)


def test_lines_are_typeset_as_they_are_typed_and_ticked_when_checked(student):
    student.goto("/problems/ridge")
    write(student, "Expanding first.", "(X w - y)^T (X w - y) = norm(X w - y)^2", "dL/dw = X^T ((")
    statuses(student, "words", "read", "unreadable")
    expect(student.locator(".cm-line").nth(1).locator(".katex")).to_be_visible()

    student.keyboard.press("Backspace")
    student.keyboard.insert_text("X w + y)")
    student.keyboard.press("Control+Enter")
    statuses(student, "words", "true", "false")
    expect(student.locator("#save-state")).to_have_text("Draft saved")
    student.reload()
    statuses(student, "words", "true", "false")

    editor(student).press("Control+End")
    student.keyboard.insert_text(" + w")
    statuses(student, "words", "true", "read")  # the verdicts above an edit stand


def test_an_exam_shows_only_how_each_line_was_read(student):
    exam = student.request.post("/api/v1/exams", data={"problems": ["ridge"]}).json()
    student.goto(f"/exams/{exam['id']}")
    write(student, "X w = X w", "X w = 2 X w")
    student.keyboard.press("Control+Enter")
    statuses(student, "read", "read")
    expect(student.locator("#save-state")).to_have_text("All answers saved")


def test_symbols_are_typed_by_a_click_with_the_cursor_left_inside_them(student):
    student.set_viewport_size({"width": 390, "height": 800})
    student.goto("/problems/ridge")
    editor(student).click()
    for name, text in (("Norm", "w"), ("Squared", "")):
        student.keyboard.press("End")
        student.get_by_role("button", name=name).click()
        student.keyboard.type(text)
    expect(student.locator(".cm-line")).to_contain_text("‖w‖^2")
    assert student.evaluate("document.documentElement.scrollWidth") == 390

    student.goto("/problems/gd-steps")
    box = student.locator("input.typed").first
    box.click()
    box.fill("2")
    box.select_text()
    student.get_by_role("button", name="Square root").click()
    expect(box).to_have_value("sqrt(2)")
    expect(box).to_be_focused()
