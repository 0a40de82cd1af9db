"""Today, Progress and search, as a student meets them."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.people import as_person
from tests.classroom import ok
from tests.support import keys_of, start, submit

pytestmark = pytest.mark.long


@pytest.fixture
def pupil(request, server, page):
    """A client of the API, for whom the page is logged in."""
    with server.client(f"{request.node.name[-20:]}@example.org") as client:
        as_person(page, client)
        yield client


def move_back_a_day(server):
    with closing(sqlite3.connect(server.data / "gradrill.sqlite3")) as database, database:
        for table, column in (("submissions", "received_at"), ("attempts", "created_at")):
            database.execute(f"update {table} set {column} = datetime({column}, '-1 day')")
        database.execute("update attempts set summarised = 0")
        database.execute("update goals set planned_for = date(planned_for, '-1 day')")


def test_half_done_work_outlives_midnight_and_a_new_exam_date(server, page, pupil):
    ok(pupil.put("/api/v1/goal", json={"topics": ["classification"], "minutes": 600}))
    right = keys_of(server.data, attempt := start(pupil, "gd-steps"))
    submit(pupil, attempt, {"a": "123456"})
    row = page.get_by_role("listitem").filter(has_text="Gradient descent on a quadratic")
    page.goto("/today")
    expect(row).to_contain_text("Carry on")
    move_back_a_day(server)
    page.reload()
    row.get_by_text("Carry on").click()
    page.wait_for_url(f"**/attempts/{attempt}")
    submit(pupil, attempt, right)
    page.goto("/today")
    expect(row).to_contain_text("Solved")
    page.get_by_text("Change the date").click()
    page.get_by_label("Exam date").fill("2099-01-01")
    page.get_by_role("button", name="Plan my revision").click()
    expect(page.get_by_text("Your exam is in")).to_be_visible()
    expect(row).to_contain_text("Solved")


def test_the_day_is_the_browsers_before_any_goal(server, browser, pupil):
    zone, headers = "Pacific/Kiritimati", {"Authorization": pupil.headers["Authorization"]}
    with browser.new_context(timezone_id=zone, extra_http_headers=headers) as context:
        (page := context.new_page()).goto(f"{server.url}/today", wait_until="commit")
        expect(page.locator("main")).to_have_attribute("data-assumed-zone", zone)
    today = ok(pupil.get("/api/v1/today"))
    assert (today["goal"]["time_zone"], today["has_goal"]) == (zone, False)


def test_a_recurring_mistake_is_shown_with_its_question(server, page, pupil):
    for _ in range(2):
        key = keys_of(server.data, attempt := start(pupil, "conv-params"))["a"]
        submit(pupil, attempt, {"a": f"-{key}"})
    page.goto("/progress")
    expect(page.locator(".recurring .given")).to_contain_text(f"-{key}")
    page.get_by_role("link", name="Counting a convolution's parameters (a)").click()
    page.wait_for_url(f"**/attempts/{attempt}")


def test_search_ranks_as_it_is_typed(page):
    page.goto("/problems")
    for words, first in (
        ("EM", "EM"),
        ("pca coding", "PCA|Principal"),
        ("gaussian mixture", "ixture"),
    ):
        page.get_by_role("searchbox").fill(words)
        page.wait_for_url(f"**/problems?q={words.replace(' ', '+')}")
        expect(page.locator("#found strong").first).to_contain_text(re.compile(first))
