"""Forms in the browser: sent twice, stale, confirmed, logged out and offline."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.classroom import SLOPE, Classroom, begin, ok
from tests.pages import page_of
from tests.support import publish

pytestmark = pytest.mark.long

PASSWORD = "correct horse"
# The first of two clicks reaches the server, but the browser never acts on its reply.
FIRST_CLICK = """(button, credentials) => fetch(button.form.action, {
  method: "POST", body: new URLSearchParams(new FormData(button.form, button)),
  credentials, redirect: "manual" }).then((reply) => reply.type)"""


def address():
    return f"{secrets.token_hex(4)}@example.org"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def press_twice(page, name, credentials="same-origin"):
    button = page.get_by_role("button", name=name).first
    assert button.evaluate(FIRST_CLICK, credentials) == "opaqueredirect"
    press(page, name)


def fill(page, **boxes):
    for name, text in boxes.items():
        page.locator(f"[name={name}]").last.fill(text)


@pytest.fixture
def course(page, server):
    """The page is logged in as its instructor."""
    email, clients = address(), []
    assert page.request.post("/signup", form={"email": email, "password": PASSWORD}).ok

    def client_for(email, role="student"):
        clients.append(server.client(email, role))
        return clients[-1]

    course = Classroom(client_for(email, "instructor"), client_for)
    course.email = email
    yield course
    for client in clients:
        client.close()


def test_a_double_click_signs_up_or_joins_once(page, course):
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    for path, button, boxes in [("/signup", "Sign up", {}), (link, "Create", {"name": "A"})]:
        page.context.clear_cookies()
        page.goto(path)
        fill(page, email=address(), password=PASSWORD, **boxes)
        press_twice(page, button, credentials="omit")
        expect(page.get_by_role("link", name="Account")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
    assert len(course.roster()) == 1


def test_a_double_click_or_a_reload_acts_once(page, course):
    page.goto("/courses")
    fill(page, title="Another")
    press_twice(page, "Create")
    assert len(ok(course.teacher.get("/api/v1/courses"))) == 2
    script = f"{course.set('gd-steps')}/scripts/{course.enrol(secrets.token_hex(4)).member}"
    page.goto(page_of(script))
    page.get_by_text("Override a mark").click()
    fill(page, points="3", reason="Agreed.")
    press_twice(page, "Override")
    expect(page.get_by_text("Agreed.")).to_have_count(1)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/account")
    press(page, "Create a token")
    secret = page.inner_text("#secret")
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(2)
    assert page.locator("#secret").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_stale_form_and_a_past_deadline_with_no_javascript(browser, server, page, course):
    work = course.set("gd-steps", opens_at="2020-01-01T09:00", closes_at="2099-01-01T09:00:30")
    begin(course.enrol(name := secrets.token_hex(4)), work)
    options = {"storage_state": page.context.storage_state(), "java_script_enabled": False}
    with browser.new_context(base_url=server.url, **options) as context:
        plain = context.new_page()
        plain.goto(f"{page_of(work)}/edit")
        course.change(work, closes_at="2099-01-08T09:00")
        fill(plain, title="Typed")
        press(plain, "Save")
        expect(plain.get_by_role("alert")).to_contain_text("is now Thu 8 Jan 2099")
        fill(plain, closes_at="2021-01-08T09:00")
        press(plain, "Save")
        expect(plain.get_by_role("alert").first).to_contain_text("will see the solutions")
        expect(plain.get_by_text(name).first).to_be_visible()
        press(plain, "Go back")
        expect(plain.get_by_label("Title")).to_have_value("Typed")
        assert ok(course.teacher.get(work))["title"] == "homework"
        press(plain, "Save")
        press(plain, "Go ahead")
        expect(plain.get_by_role("heading", name="Typed")).to_be_visible()


def test_setting_an_exam_warns_and_loses_nothing(page, course):
    publish(course.teacher, "public-slope", SLOPE)
    page.goto(f"/courses/{course.id}/assignments?exam=true")
    page.get_by_label("Problem").select_option("public-slope")
    expect(page.get_by_text("your own students can find it")).to_be_visible()
    fill(
        page, title="Final", opens_at="2099-01-01T09:00", closes_at="2099-01-01T09:30", minutes="90"
    )
    expect(page.get_by_text("open for less than its time limit")).to_be_visible()
    page.get_by_role("button", name="Add a question").click()
    fill(page, marks="7")

    page.context.set_offline(True)
    page.get_by_role("button", name="Set it").click()
    expect(page.get_by_role("alert")).to_contain_text("You are offline")
    page.context.set_offline(False)
    page.wait_for_function("navigator.onLine")
    press(page, "Set it")
    expect(page.get_by_role("alert")).to_contain_text("Question 2 has marks but no problem")
    page.get_by_label("Problem").last.select_option("gd-steps")

    page.context.clear_cookies()
    press(page, "Set it")
    expect(page.get_by_role("heading", name="You have been logged out")).to_be_visible()
    assert page.request.post("/login", form={"email": course.email, "password": PASSWORD}).ok
    press(page, "Send it again")
    expect(page.get_by_text("Exam · 9 marks")).to_be_visible()
    expect(page.get_by_text("open for only 30 minutes")).to_be_visible()


def test_a_form_that_is_too_large_comes_back(page, course):
    page.goto("/courses")
    page.locator("[name=title]").evaluate("box => box.value = 'word '.repeat(300_000)")
    page.locator("[name=title]").evaluate("box => box.form.noValidate = true")
    press(page, "Create")
    expect(page.get_by_role("heading", name="That is too large")).to_be_visible()
    assert page.locator("[name=title]").evaluate("box => box.value.length") == 1_500_000
