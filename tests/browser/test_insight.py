import pytest
from playwright.sync_api import expect

from tests.classroom import Classroom, begin
from tests.support import keys_of, submit


@pytest.mark.long
def test_a_finding_leads_to_all_its_students_and_to_the_very_answer(server, page):
    course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
    homework = course.set("conv-params", title="Week 1")
    for name in ("ann", "bob", "cy", "di"):
        (attempt,) = begin(student := course.enrol(name), homework)
        right = keys_of(server.data, attempt)
        submit(student, attempt, right | {"a": f"-{right['a']}"}), submit(student, attempt, right)
    page.set_extra_http_headers({"Authorization": course.teacher.headers["Authorization"]})
    page.goto(f"/courses/{course.id}/insight")
    page.get_by_text("The sign is wrong").click()
    page.get_by_role("link", name="All 4 students").click()
    expect(page.locator(".findings .topic strong")).to_have_text(["ann", "bob", "cy", "di"])
    page.get_by_role("link", name="See it with its question").last.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("di")
    expect(page.locator(".given pre")).to_have_text(f"-{right['a']}", use_inner_text=True)

    page.get_by_role("link", name="Insight").click()
    page.locator("summary", has_text="Week 1").click()
    page.get_by_role("link", name="1(a)").click()
    expect(page.locator(".findings .given pre").last).to_have_text(f"-{right['a']}")
