"""Against Open edX's own platform code, in Chromium with third-party cookies blocked."""

import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.classroom import MISKEYED, SLOPE, from_now, ok, slope
from tests.support import Server, eventually, program, publish

pytestmark = pytest.mark.long

BLOCKING = {
    "enableThirdPartyCookieRestriction": True,
    "disableThirdPartyCookieMetadata": True,
    "disableThirdPartyCookieHeuristics": True,
}


@pytest.fixture
def edx(tmp_path):
    words = [
        sys.executable,
        "-P",
        Path(__file__).with_name("open_edx.py"),
        tmp_path / "edx.sqlite3",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


@pytest.fixture
def server(data):
    with Server(data) as server:
        yield server


@pytest.fixture
def new_page():
    with sync_playwright() as playwright:
        path = shutil.which("chromium-headless-shell") or program("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        expect.set_options(timeout=30_000)

        def without_third_party_cookies():
            page = browser.new_context().new_page()
            devtools = page.context.new_cdp_session(page)
            devtools.send("Network.enable")
            devtools.send("Network.setCookieControls", BLOCKING)
            return page

        yield without_third_party_cookies


def in_new_tab(page, role):
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role(role, name="Open Gradrill").click()
    return opened.value


def test_an_assignment_is_linked_answered_and_regraded(edx, server, new_page):
    def component(name):
        details = ok(edx.get(f"/studio/{name}", params={"tool": server.url}))
        ok(admin.post(f"/api/v1/admin/platforms/{platform}/registrations", json=details))
        return f"{edx.base_url}/course/{name}"

    def gradebook():
        return ok(edx.get("/gradebook")).get("week1")

    admin = server.client("admin@example.org", "administrator")
    given = {"name": "Open edX", "addresses": [str(edx.base_url)], "appoints": True}
    platform = ok(admin.post("/api/v1/admin/platforms", json=given))["id"]
    week1, week2 = component("week1"), component("week2")

    # An instructor with no account sets the course up, and links an assignment.
    (studio := new_page()).goto(f"{week1}?user=teacher&role=instructor&choose")
    tab = in_new_tab(studio, "button")
    tab.get_by_role("button", name="I am new here").click()
    tab.get_by_role("button", name="Make a new course").click()
    expect(tab.get_by_role("heading", name="Machine learning")).to_be_visible()
    course = f"/api/v1/courses/{tab.url.rpartition('/')[2]}"
    cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies(server.url)}
    teacher = httpx2.Client(
        base_url=server.url,
        cookies=cookies,
        headers={"Confirm": "true"},
        timeout=90,
        trust_env=False,
    )
    publish(teacher, "slope", MISKEYED, "courses")
    questions = [{"problems": ["slope"], "marks": 10}]
    work = {
        "kind": "homework",
        "title": "Week 1",
        "questions": questions,
        "closes_at": from_now(days=1),
    }
    work = ok(teacher.post(f"{course}/assignments", json=work))["id"]
    frame = studio.frame_locator("iframe")
    frame.get_by_role("button", name="Refresh the list").click()
    frame.get_by_role("button", name="Week 1").click()
    expect(frame.get_by_text("successfully saved in the LMS")).to_be_visible()

    # A student clicks, and gives the right answer, which the problem's key has wrong.
    (lesson := new_page()).goto(f"{week1}?user=ada&role=student")
    ada = in_new_tab(lesson, "link")
    third_party = "document.cookie = 'a=1; SameSite=None; Secure'; document.cookie"
    assert lesson.frames[1].evaluate(third_party) == ""
    expect(ada.get_by_role("heading", name="Week 1")).to_be_visible()
    ada.get_by_role("button", name="Start").click()
    ada.wait_for_url("**/attempts/*")
    cookies = {cookie["name"]: cookie["value"] for cookie in ada.context.cookies(server.url)}
    with httpx2.Client(base_url=server.url, cookies=cookies, trust_env=False) as api:
        ada.get_by_role("textbox").first.fill(slope(api, ada.url.rpartition("/")[2]))
    ada.get_by_role("button", name="Submit").first.click()
    eventually(lambda: gradebook() == {"ada": 0})

    publish(teacher, "slope", SLOPE, "courses")
    tab.goto(f"{server.url}/assignments/{work}")
    tab.get_by_role("button", name="Regrade 1 attempt").click()
    tab.get_by_label("The reason").fill("The key was wrong.")
    tab.get_by_role("button", name="Apply").click()
    eventually(lambda: gradebook() == {"ada": 1})

    # Another component is another client, but the same course and the same people.
    (lesson := new_page()).goto(f"{week2}?user=ada&role=student")
    expect(in_new_tab(lesson, "link").get_by_role("link", name="Week 1")).to_be_visible()
    edx.get("/course/week1?user=bea&role=student")
    ok(teacher.post(f"{course}/platform/roster"))
    eventually(lambda: "lists 3" in ok(teacher.get(f"{course}/platform"))["read_outcome"])
    assert len(ok(teacher.get(f"{course}/roster"))) == 3
    tab.goto(f"{server.url}{course.removeprefix('/api/v1')}/platform")
    expect(tab.locator("main")).to_contain_text("1 arrived")
    expect(tab.locator("main")).to_contain_text("Accept grades after due date")
    teacher.close()
