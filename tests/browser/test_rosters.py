"""An instructor's roster, settings and choice of audience."""

import os
import secrets

import pytest
from playwright.sync_api import expect

from tests.classroom import SLOPE, Classroom, ok
from tests.courses.test_importing import ROLES, SECTIONS
from tests.courses.test_rosters import join_by_link
from tests.support import put, run

pytestmark = pytest.mark.long


@pytest.fixture
def course(page, server):
    """Its instructor is logged in on the page."""
    form = {"email": f"{secrets.token_hex(4)}@example.org", "password": "correct horse"}
    page.request.post("/signup", form=form)
    with server.client(form["email"], "instructor") as teacher:
        yield Classroom(teacher, server.client)


def upload(page, text):
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Import").click()


def test_a_roster_is_imported_and_its_marks_go_to_moodle(page, course):
    page.goto(f"/courses/{course.id}/roster")
    upload(page, ROLES)
    expect(page.get_by_text("The file lists new staff")).to_contain_text("Assistant B, assistant")
    upload(page, SECTIONS.replace("Student A,a@", "Student Z,z@"))
    expect(page.get_by_role("status")).to_contain_text("1 added, 0 updated, 0 put back, 0 removed")
    expect(page.get_by_text("1 row was skipped")).to_contain_text("stays an assistant")
    page.get_by_label("Remove students").check()
    upload(page, ROLES)
    expect(page.get_by_text("Removed, with their work kept: Student Z.")).to_be_visible()

    script = f"{course.set('gd-steps')}/scripts/{course.roster()[0]['id']}"
    ok(course.teacher.post(f"{script}/overrides", json={"points": 7, "reason": "On paper."}))
    course.set("gd-steps", title="Later")
    page.get_by_role("link", name="Gradebook").click()
    page.get_by_text("For Moodle", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for Moodle").click()
    assert download.value.path().read_text().splitlines()[1:] == ["Student,A,0071,,a@example.org,7"]


def test_nobody_is_vouched_for_unless_they_are_ticked(page, course, server):
    ok(course.upload(ROLES))
    with server.client("a@example.org") as stranger:
        ok(join_by_link(course, stranger))
    page.goto(f"/courses/{course.id}/roster")
    expect(tick := page.get_by_label("Typed Name is Student A")).not_to_be_checked()
    tick.check()
    page.get_by_role("button", name="Give those ticked").click()
    expect(tick).to_have_count(0)
    assert list(course.marks()) == ["Student A"]


def test_a_course_is_archived_restored_and_deleted(page, course):
    page.goto(f"/courses/{course.id}/settings")
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_text("This course is archived")).to_be_visible()
    page.goto("/courses")
    page.locator("section", has_text="Archived").get_by_role("link", name="ML").click()
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Archive")).to_be_visible()
    for typed, outcome in [("Other", "Nothing was deleted"), ("ML", "You are in no course yet")]:
        page.get_by_label("to confirm").fill(typed)
        page.get_by_role("button", name="Delete for good").click()
        expect(page.get_by_text(outcome)).to_be_visible()


def test_a_problem_is_private_until_its_author_chooses_otherwise(page, course, server, tmp_path):
    def publish(shown):
        with page.expect_response("**/publish"):
            page.get_by_role("button", name="Publish").click()
        expect(page.locator("#state")).to_contain_text(shown)

    def audience():
        return ok(course.teacher.get("/api/v1/problems/slope/check"))["audience"]

    put(course.teacher, "slope", SLOPE)
    page.goto("/authoring/slope")
    selector = page.locator("#audience")
    selector.select_option("everyone")
    page.reload()
    expect(selector).to_have_value("courses")
    publish("Retire")
    assert audience() == "courses"

    course.set("slope", title="Final", time_limit_seconds=600)
    (file := tmp_path / "slope.py").write_text(SLOPE)
    secret = course.teacher.headers["Authorization"].split()[1]
    environment = os.environ | {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": secret}
    pushed = run("push", file, "--publish", "--audience", "everyone", env=environment)
    assert (pushed.returncode, "“Final” in ML" in pushed.stderr) == (1, True)
    pushed = run("push", file, "--publish", "--slug", "new-slope", env=environment)
    assert "for your courses" in pushed.stdout
    selector.select_option("everyone")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#trouble")).to_contain_text("“Final” in ML")
    assert audience() == "courses"
    page.once("dialog", lambda dialog: dialog.accept())
    publish("published to everyone")

    selector.select_option("courses")
    page.reload()
    expect(selector).to_have_value("courses")

    # A tab that still reads "For everyone" does not undo a later choice made elsewhere.
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(selector).to_have_value("everyone")
    ok(course.teacher.post("/api/v1/problems/slope/publish", json={"audience": "courses"}))
    page.get_by_role("button", name="Publish").click()
    expect(selector).to_have_value("courses")
    assert audience() == "courses"
