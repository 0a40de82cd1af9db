import secrets
import subprocess

import pytest
from playwright.sync_api import expect

from gradrill.catalogue import starters
from tests.support import GRADRILL, edited, publish, put, start, submit

PARTS = starters.source("parts")


@pytest.fixture
def api(page, server):
    """The same instructor's client, once they have signed up on the page."""
    form = {"email": f"{secrets.token_hex(4)}@example.org", "password": "correct horse"}
    page.request.post("/signup", form=form)
    with server.client(form["email"], "instructor") as client:
        yield client


def source(page):
    return page.get_by_role("textbox", name="The problem file")


def write(page, text):
    source(page).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


@pytest.mark.long
def test_from_nothing_to_a_published_problem(page, api):
    page.goto("/")
    page.get_by_role("link", name="Authoring").click()
    page.get_by_label("Slug").fill("My spread")
    page.get_by_role("button", name="Create").click()
    pane = page.get_by_role("region", name="Preview")
    pane.get_by_role("button", name="Fill in the keys").click()
    pane.get_by_role("button", name="Try these answers").click()
    expect(pane.get_by_role("heading", name="Correct")).to_be_visible()

    write(page, edited(PARTS, "mean = Part(", "mean = Prat("))
    page.keyboard.press("Control+s")
    expect(page.locator("#trouble")).to_contain_text("NameError")
    expect(page.locator(".cm-lintRange-error").first).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator("#save-state")).to_have_text("Not saved")

    write(page, edited(PARTS, "What is the mean?", "What is the $mean?"))
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#state")).to_contain_text("Version 2 did not pass")
    page.get_by_role("button", name="Line ").click()
    expect(page.locator("#source .cm-activeLine")).to_contain_text("$mean?")

    write(page, edited(PARTS, "What is the mean?", "Find the average."))
    expect(page.locator("#audience")).to_have_value("courses")
    page.locator("#audience").select_option("everyone")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#state")).to_contain_text("Version 3 published to everyone")
    expect(pane).to_contain_text("Find the average.")
    page.get_by_role("link", name="Open it as a student").click()
    expect(page.locator(".workspace")).to_contain_text("Find the average.")


@pytest.mark.long
def test_an_edit_made_elsewhere_is_not_overwritten_unasked(page, api):
    put(api, "contested", PARTS)
    page.goto("/authoring/contested")
    write(page, "# mine\n" + PARTS)
    put(api, "contested", "# theirs\n" + PARTS)
    page.get_by_role("button", name="Save and preview").click()
    page.get_by_role("button", name="Load the other").click()
    expect(page.locator("#save-state")).to_have_text("Version 2")
    assert len(api.get("/api/v1/problems/contested/versions").json()) == 2


@pytest.mark.long
def test_a_regrade_is_seen_and_then_applied(page, api):
    publish(
        api,
        "fixed",
        edited(PARTS, "Number(np.mean(x))", "Number(99)", "spread(own_mean)", "np.var(x)"),
    )
    attempt = start(api, "fixed")
    submit(api, attempt, "99")
    publish(api, "fixed", PARTS)
    page.goto("/authoring/fixed")
    page.get_by_role("button", name="See what regrading would change").click()
    page.get_by_label("The reason").fill("The mean was never 99.")
    expect(page.get_by_role("table")).to_contain_text("33% → 0%")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("status")).to_contain_text("Applied")
    page.goto(f"/attempts/{attempt}")
    expect(page.locator("#history")).to_contain_text("33%”: The mean was never 99.")


@pytest.mark.long
def test_the_local_preview_follows_the_file(browser, tmp_path):
    (file := tmp_path / "mine.py").write_text(starters.source("matrix"))
    words = [GRADRILL, "preview", file, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as preview:
        try:
            page = browser.new_page()
            address = preview.stdout.readline().split()[-1]
            assert page.request.get(address.replace("ing/", "ing/0")).status == 404
            page.goto(address)
            expect(page.get_by_role("img", name="as an arrow")).to_be_visible()
            file.write_text("\n\n1 / 0")
            expect(page.get_by_role("alert")).to_contain_text("Line 3: ZeroDivisionError")
            file.write_text(PARTS)
            page.get_by_role("textbox", name="Your answer (a)").fill("1/2")
            expect(page.locator(".reading").first).to_contain_text("We read this as")
            expect(page.get_by_role("alert")).to_have_count(0)
        finally:
            preview.terminate()
