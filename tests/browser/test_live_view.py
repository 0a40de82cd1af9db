import pytest
from playwright.sync_api import expect

from tests.browser.people import as_person
from tests.classroom import Classroom

pytestmark = pytest.mark.long


def test_the_live_view_says_when_it_cannot_be_updated_and_then_recovers(page, server):
    course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
    exam = course.set("gd-steps", time_limit_seconds=600)
    as_person(page, course.teacher)
    page.clock.install()
    page.goto(f"{exam.removeprefix('/api/v1')}/live", wait_until="networkidle")
    for is_offline in (True, False):
        page.context.set_offline(is_offline)
        page.clock.run_for(5000)
        expect(page.locator("[data-if-stale]")).to_be_visible(visible=is_offline)
