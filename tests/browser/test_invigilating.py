"""An instructor looks after an exam while a student sits it."""

import re

import pytest
from playwright.sync_api import expect

from tests.classroom import Classroom

pytestmark = pytest.mark.long


def test_from_the_access_code_to_an_announcement_and_more_time(browser, server):
    course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
    ann = course.enrol("ann")
    rules = {"time_limit_seconds": 600, "access_code": "maple 42", "instructions": "No notes."}
    address = course.set("gd-steps", **rules).removeprefix("/api/v1")

    def page_of(client):
        headers = {"Authorization": client.headers["Authorization"]}
        return browser.new_context(base_url=server.url, extra_http_headers=headers).new_page()

    staff, student = page_of(course.teacher), page_of(ann)
    staff.goto(address)
    staff.get_by_role("link", name="Live view").click()
    expect(staff.get_by_role("row", name="ann")).to_contain_text("Not started")
    staff.get_by_label("Announcement").fill("Take $a = 1$.")

    student.goto(address)
    student.get_by_label("Access code").fill("MAPLE-42")
    student.get_by_role("button", name="Start the exam").click()
    student.get_by_text("Instructions", exact=True).click()
    expect(student.get_by_text("No notes.")).to_be_visible()

    expect(staff.get_by_role("row", name="ann")).to_contain_text("Sitting")
    staff.get_by_role("button", name="Send to every sitting").click()  # with what was typed before
    expect(staff.get_by_role("button", name="Withdraw")).to_be_visible()
    staff.once("dialog", lambda dialog: dialog.accept())
    staff.get_by_label("Minutes to add").fill("30")
    staff.get_by_role("button", name="Give everyone more time").click()
    expect(staff.get_by_text("1 student has been given more time")).to_be_visible()

    student.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # asks the time now
    expect(student.locator("#announcements .katex")).to_be_visible()
    expect(student.get_by_text("You have been given 30 more min.")).to_be_visible()
    expect(student.get_by_role("timer")).to_have_text(re.compile(r"3\d:\d\d"))
    student.reload()
    expect(student.locator("#announcements")).to_contain_text("Take")

    staff.context.set_offline(True)
    expect(staff.get_by_text("cannot be updated")).to_be_visible()
