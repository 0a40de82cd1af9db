"""The end of an exam whose marks are withheld needs no new page."""

import pytest
from playwright.sync_api import expect

from tests.classroom import Classroom, sitting

pytestmark = pytest.mark.long


def test_both_tabs_say_that_it_has_ended_and_a_finish_that_fails_does_not(browser, server):
    course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
    ann, exam = course.enrol("ann"), course.set("conv-shape", time_limit_seconds=600)
    headers = {"Authorization": ann.headers["Authorization"]}
    context, errors = browser.new_context(base_url=server.url, extra_http_headers=headers), []
    context.on("weberror", lambda error: errors.append(error.error))
    page, other = context.new_page(), context.new_page()
    page.goto(exam.removeprefix("/api/v1"))
    page.get_by_role("button", name="Start the exam").click()
    expect(page.get_by_role("timer")).not_to_be_empty()
    other.goto(page.url)
    page.locator(".field:not([inert]) .typed").first.fill("(1, 2, 3)")
    expect(page.locator("#save-state")).to_have_text("All answers saved")

    page.get_by_role("button", name="Finish", exact=True).click()
    context.set_offline(True)
    page.get_by_role("button", name="Finish and mark").click()
    expect(page.locator("#finish .trouble")).to_be_visible()
    context.set_offline(False)
    page.get_by_role("button", name="Finish and mark").click()
    expect(page.get_by_role("main")).to_contain_text("safely in. Marks are withheld until")
    assert sitting(ann, exam, wait=60)["attempts"][0]["draft"]["a"] == "(1, 2, 3)"

    other.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # asks the time now
    expect(other.get_by_role("heading", name="exam has ended")).to_be_visible()
    page.get_by_role("link", name="See what you handed in").click()
    expect(page.get_by_role("main")).to_contain_text("By question")
    assert errors == []
