"""A class's exam outlives its server."""

import re
import time
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from gradrill.base.database import now
from gradrill.base.settings import Settings
from gradrill.cli.common import open_database
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.exams import Exam
from tests.browser.test_revision import answer
from tests.classroom import Classroom, begin, ok, rows_of, sitting, write
from tests.support import keys_of

pytestmark = pytest.mark.long


@pytest.fixture
def page_for(browser, server):
    contexts = []

    def logged_in_as(client):
        headers = {"Authorization": client.headers["Authorization"]}
        contexts.append(browser.new_context(base_url=server.url, extra_http_headers=headers))
        return contexts[-1].new_page()

    yield logged_in_as
    for context in contexts:
        context.close()


def run_out_while_down(server):
    time.sleep(2)  # a restart that is quicker than this is no outage
    with open_database(Settings(data=server.data)) as database, database.writing() as session:
        end = now() - timedelta(milliseconds=1)
        session.execute(update(Exam).filter_by(closed=False).values(ends_at=end))
        session.execute(update(Assignment).values(closes_at=end, over_at=end))


def test_two_students_type_on_while_the_server_is_dead_and_get_their_marks(server, page_for):
    course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
    exam = course.set("conv-shape", time_limit_seconds=600)
    ann, ben, cy = students = list(map(course.enrol, ("ann", "ben", "cy")))
    for student in students:
        (student.attempt,) = begin(student, exam)
        student.keys = keys_of(server.data, student.attempt)
        student.url = f"/exams/{sitting(student, exam)['id']}"
    ok(write(cy, cy.attempt, cy.keys))
    sitting(cy, exam, "/finish", wait=60)
    for student in (ann, ben):
        student.page = page_for(student)
        student.page.clock.install()
        student.page.goto(student.url)
        expect(student.page.locator(".work[inert]")).to_have_count(0)

    server.kill()
    for student in (ann, ben):
        answer(student.page, student.keys)
        expect(student.page.locator("#save-state")).to_contain_text("Not saved")
        student.page.clock.fast_forward("10:01")
        expect(student.page.locator("#time-notice")).to_contain_text("Keep this page open")
    ben.page.close()  # he shuts his laptop
    run_out_while_down(server)
    server.start()

    def no_key_is_out():
        asked = [s.get(f"/api/v1/attempts/{s.attempt}/solution") for s in students]
        return {reply.status_code for reply in asked} == {403}

    assert no_key_is_out()
    expect(ann.page.get_by_role("main")).to_contain_text("An outage of the server interrupted")
    expect(ann.page.get_by_role("main")).to_contain_text("has handed over everything")
    teacher = page_for(course.teacher)
    teacher.goto(f"/courses/{course.id}/gradebook")
    expect(teacher.get_by_role("row", name="ann")).to_contain_text("Interrupted")
    teacher.get_by_role("link", name="See who is affected").click()
    expect(teacher.get_by_role("row", name="ann")).to_contain_text("Question 1")
    expect(teacher.get_by_role("row", name="ben")).to_contain_text("Not heard from")

    ben.page = ben.page.context.new_page()
    ben.page.goto(ben.url)
    expect(ben.page.get_by_role("main")).to_contain_text("has handed over everything")
    teacher.reload()
    expect(teacher.get_by_role("row", name="ben")).to_contain_text("Question 1")
    assert no_key_is_out()
    assert [row["total"] for row in rows_of(course.export())][:2] == ["", ""]

    teacher.get_by_role("button", name="Mark the held text").click()
    expect(teacher.get_by_role("main")).to_contain_text("The held text was marked")
    for student in (ann, ben):
        expect(student.page.get_by_role("heading", level=1)).to_have_text(re.compile("100%"))
    assert course.marks() == {"ann": [10], "ben": [10], "cy": [10]}
