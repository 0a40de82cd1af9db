"""Written answers in the browser, from the student's own marking to the export."""

import re

import pytest
from playwright.sync_api import expect

from tests.classroom import Classroom, ok, rows_of
from tests.support import publish
from tests.written import WRITTEN, sit

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def teacher(server):
    with server.client("teacher@example.org", "instructor") as client:
        publish(client, "ridge", WRITTEN)
        yield client


@pytest.fixture
def page_of(browser, server):
    """A browser of someone's own. It fails the test if a script throws."""
    contexts, faults = [], []

    def opened(client):
        headers = {"Authorization": client.headers["Authorization"]}
        contexts.append(browser.new_context(base_url=server.url, extra_http_headers=headers))
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        return contexts[-1].new_page()

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_written_mock_is_sat_and_then_marked_by_its_student(teacher, student):
    paper = {"problems": ["ridge"], "time_limit_seconds": 600}
    exam = student.request.post("/api/v1/exams", data=paper).json()
    student.goto(f"/exams/{exam['id']}")
    expect(student.locator(".work[inert]")).to_have_count(0)
    student.locator("input.typed").fill(re.search(r"\d+", exam["attempts"][0]["statement"])[0])
    student.locator('.field[data-part="b"] textarea').fill("It shrinks $w$, but adds bias.")
    assert "MODEL" not in student.content()
    press(student, "Finish")
    student.locator("#finish").get_by_role("button", name="Finish").click()

    expect(student.locator("#q1.reviewed")).to_be_visible()
    student.locator("#q1").evaluate("question => question.open = true")
    panel = student.locator("hand-mark")
    expect(panel).to_contain_text("MODEL")
    panel.get_by_label("It shrinks the weights.").check()
    panel.get_by_label("The bias rises.").check()
    press(student, "Give myself 4 of 6")
    expect(panel).to_contain_text("Self-marked: 4 of 6")
    expect(student.locator("h1")).to_contain_text("80%")


def test_an_exam_goes_through_two_markers_and_a_query_to_the_export(teacher, server, page_of):
    course = Classroom(teacher, server.client)
    exam = course.set("ridge", time_limit_seconds=600, show_marks="withheld")
    essays = {"annabel": "It shrinks $w$.", "roberta": "Less variance.", "camilla": "No idea."}
    students = {name: course.enrol(name) for name in essays}
    for name, student in students.items():
        sit(student, exam, essays[name])
    keys = {"It shrinks": "1", "Less variance": "2", "No idea": "0"}

    def answer_on(desk):
        text = desk.locator("#answer").inner_text()
        assert not re.search("|".join(essays), desk.content())
        return next(words for words in keys if words in text)

    def mark(desk, *more):
        words = answer_on(desk)
        for key in (keys[words], *more, "Enter"):
            desk.keyboard.press(key)
        expect(desk.locator("#answer", has_text=words)).to_have_count(0)

    one, other = page_of(teacher), page_of(course.enrol("tia", "assistant"))
    for desk in (one, other):
        desk.goto(f"/courses/{course.id}/marking")
        desk.get_by_role("link", name="3 students to mark").click()
        press(desk, "Mark")
        desk.wait_for_url("**/sheets/*")
    first = answer_on(one)
    assert first != answer_on(other)

    # A save that cannot be sent loses nothing.
    one.keyboard.press("c")
    one.keyboard.type("Say why, in 1 line.")
    one.keyboard.press("Escape")
    one.keyboard.press(keys[first])
    one.context.set_offline(True)
    one.keyboard.press("Enter")
    expect(one.get_by_role("alert")).to_contain_text("cannot be reached")
    one.context.set_offline(False)
    one.keyboard.press("Enter")
    expect(one.get_by_text("1 of 3 marked")).to_be_visible()
    one.keyboard.press("b")
    expect(one.get_by_label("Comment for")).to_have_value("Say why, in 1 line.")
    one.wait_for_load_state()
    one.once("dialog", lambda dialog: dialog.accept())
    one.keyboard.press("u")
    expect(one.get_by_text("0 of 3 marked")).to_be_visible()
    one.get_by_label("Comment for").fill("Say why, in 1 line.")
    one.keyboard.press("Escape")
    mark(one)
    expect(one.locator("#answer", has_text=first)).to_have_count(0)
    mark(one, "q")
    mark(other)
    expect(other.get_by_text("Every answer has been marked.")).to_be_visible()
    comments = ok(teacher.get(f"/api/v1{other.url.removeprefix(server.url)}/sheets"))
    assert [sheet["comment"] for sheet in comments].count("Say why, in 1 line.") == 2

    # A tab that has not seen the latest mark cannot overwrite it unawares.
    (zero,) = (f"/sheets/{sheet['id']}" for sheet in comments if sheet["score"] == 0)
    for desk in (one, other):
        desk.goto(zero)
    other.get_by_label("Comment for").fill("Try something.")
    press(other, "Save and next")
    other.wait_for_url("**/piles/*")
    one.get_by_label("Comment for").fill("Blank.")
    press(one, "Save and next")
    expect(one.get_by_role("alert")).to_contain_text("has changed since you opened it")
    expect(one.get_by_label("Comment for")).to_have_value("Blank.")
    press(one, "Save and next")
    one.wait_for_url("**/piles/*")

    course.change(exam, show_marks="immediately", show_solutions="immediately")
    annabel = page_of(students["annabel"])
    annabel.goto(f"/exams/{ok(students['annabel'].get(f'{exam}/work'))['exam']}#q1")
    panel = annabel.locator("hand-mark").last
    expect(panel).to_contain_text("Marked by hand: 3 of 6")
    panel.get_by_text("Query this mark").click()
    panel.get_by_role("textbox").fill("Shrinking <is> a bias.")
    press(panel, "Send the query")
    expect(panel).to_contain_text("Your query has been sent")

    other.goto(f"{exam[7:]}/marking")
    other.get_by_role("link", name="Shrinking <is> a bias.").click()
    other.get_by_label("The bias rises.").check()
    other.get_by_label("Your reply").fill("So it is.")
    press(other, "Send the reply")
    expect(other.get_by_text("Answered", exact=True)).to_be_visible()
    annabel.reload()
    expect(panel).to_contain_text("So it is.")
    expect(panel).to_contain_text("Marked by hand: 4 of 6")

    one.goto(f"/courses/{course.id}/gradebook")
    export = one.locator('[href*="format=csv"]').evaluate("link => link.href")
    rows = rows_of(one.request.get(export).body().decode("utf-8-sig"))
    column = next(name for name in rows[0] if name.startswith("exam"))
    assert {row["name"]: row[column] for row in rows} == {
        "annabel": "4",
        "camilla": "0",
        "roberta": "2",
    }
