"""A term in the browser."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.classroom import MISKEYED, SLOPE, rows_of
from tests.support import publish

ROSTER = (
    "Autumn term;\n\nName;E-Mail\nÉlève A;a@example.org\nÉlève B;b@example.org\nÉlève C;c@x.org\n"
)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def downloaded(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return rows_of(download.value.path().read_text("utf-8-sig"))


def answer(page):
    page.locator("input.typed").fill(re.search(r"slope is (\d+)", page.inner_text(".part"))[1])


def set_work(page, link, title, problem, minutes_from_now, fields):
    follow(page, link)
    page.get_by_label("Title").fill(title)
    page.get_by_label("Problem").select_option("gd-steps")
    expect(page.get_by_text("ships in the Gradrill package")).to_be_visible()
    page.get_by_label("Problem").select_option("")
    press(page, "Add a question")
    page.get_by_label("Problem").last.select_option(problem)
    page.locator("[name=marks]").last.fill("10")
    closes = datetime.now(UTC) + timedelta(hours=9, minutes=minutes_from_now)  # in Tokyo
    for label, value in {"Closes": f"{closes:%Y-%m-%dT%H:%M}", **fields}.items():
        page.get_by_label(label).first.fill(value)
    press(page, "Set it")
    expect(page.get_by_text(f"{closes:%H:%M} JST").first).to_be_visible()
    follow(page, "ML")


@pytest.mark.long
def test_a_term_from_roster_to_exported_marks(page, browser, server):
    page.request.post("/signup", form={"email": "t@example.org", "password": "correct horse"})
    api = server.client("t@example.org", "instructor")
    publish(api, "slope", SLOPE, audience="courses")
    publish(api, "faulty", MISKEYED, audience="courses")
    page.goto("/courses")
    page.get_by_label("Title").fill("ML")
    page.get_by_label("Time zone").fill("Asia/Tokyo")
    press(page, "Create")
    follow(page, "Roster")
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("cp1252")}
    page.locator("[type=file]").set_input_files(file)
    press(page, "Import")
    invitations = downloaded(page, "button", "Download their invitations")
    follow(page, "Élève B")
    page.get_by_label("Time in exams").fill("1.5")
    press(page, "Save")
    follow(page, "ML")
    set_work(page, "Set homework", "Week 1", "slope", 600, {"Tries at": "3", "worth less": "20"})
    set_work(page, "Set an exam", "Final", "faulty", 40, {"Time limit": "60"})

    # Both start with less than the hour left, and the second has half an hour more.
    for invitation, clock in zip(invitations, (r"^3\d:\d\d$", r"^1:0\d:\d\d$"), strict=False):
        student = browser.new_context().new_page()
        student.goto(invitation["invitation"])
        student.get_by_label("Password").fill("correct horse")
        press(student, "Create my account and join")
        follow(student, "Week 1")
        press(student, "Start")
        student.locator("input.typed").fill("0")
        student.get_by_role("button", name="Submit").click()
        expect(student.locator("#tries")).to_have_text("2 tries left, worth 80%")
        answer(student)
        student.get_by_role("button", name="Submit").click()
        expect(student.locator(".verdict.correct")).to_be_visible()
        follow(student, "All questions")
        follow(student, "ML")
        follow(student, "Final")
        expect(student.get_by_text("that is all the time you will have")).to_be_visible()
        press(student, "Start the exam")
        expect(student.locator("#clock")).to_have_text(re.compile(clock))
        expect(student.locator(".field[inert]")).to_have_count(0)
        answer(student)
        press(student, "Finish")
        press(student, "Finish and mark")
        expect(student.get_by_role("heading", name="Final has ended")).to_be_focused()
        expect(student.get_by_text("Marks are withheld").first).to_be_visible()

    publish(api, "faulty", SLOPE, audience="courses")
    follow(page, "Final")
    press(page, "Regrade 2 attempts by the new version")
    page.get_by_label("The reason").fill("The key was wrong.")
    press(page, "Apply")
    expect(page.get_by_text("Applied.")).to_be_visible()
    follow(page, "faulty")
    press(page, "Release marks")
    expect(page.get_by_text("2 students will see their marks")).to_be_visible()
    press(page, "Go ahead")
    expect(page.get_by_role("button", name="Withhold marks")).to_be_visible()
    student.reload()
    expect(student.get_by_text("10 / 10").first).to_be_visible()

    page.get_by_role("link", name="Marks", exact=True).click()
    page.get_by_role("link", name="8", exact=True).first.click()
    expect(page.get_by_text("Not right yet").first).to_be_visible()
    page.get_by_text("Override a mark").click()
    page.locator("[name=points]").fill("9.5")
    page.get_by_label("Reason").fill("The first try was a slip of the keys.")
    press(page, "Override")
    follow(page, "The gradebook")
    assert [list(row.values())[:6] for row in downloaded(page, "link", "Download CSV")] == [
        ["Élève A", "a@example.org", "enrolled", "10", "9.5", "19.5"],
        ["Élève B", "b@example.org", "enrolled", "10", "8", "18"],
        ["Élève C", "c@x.org", "invited", "", "", ""],
    ]
    api.close()
