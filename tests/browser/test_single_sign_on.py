"""In Chromium, against a real provider on another site."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.providers import CLIENT, canaille

pytestmark = [
    pytest.mark.long,
    pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning"),
]

EMAIL, PASSWORD, CAMPUS_PASSWORD = "ada@example.org", "correct horse", "battery staple"


def test_an_account_is_connected_and_a_new_one_confirms_without_a_password(
    browser, server, monkeypatch
):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with (
        canaille(f"{server.url}/sso/callback", EMAIL, CAMPUS_PASSWORD) as issuer,
        browser.new_context(base_url=server.url) as context,
    ):
        given = CLIENT | {"name": "Campus", "issuer": issuer}
        with closing(server.client("admin@example.org", "administrator")) as administrator:
            assert administrator.post("/api/v1/admin/providers", json=given).status_code == 201
        page = context.new_page()

        def press(words):
            page.locator("a, button, summary").filter(has_text=words).last.click()

        def answer(name, text):
            page.locator(f"input[name={name}]").fill(text)
            page.keyboard.press("Enter")

        page.request.post("/signup", form={"email": EMAIL, "password": PASSWORD})
        page.goto("/account")
        page.locator("#log-ins [name=current]").fill(PASSWORD)
        page.get_by_role("button", name="Connect").click()
        answer("login", "ada")
        answer("password", CAMPUS_PASSWORD)
        page.locator("[name=answer][value=accept]").click()
        expect(page.locator("#log-ins p")).to_have_text(f"Campus {EMAIL}")

        press("Delete my account")
        page.locator("[action='/account/delete'] [name=current]").fill(PASSWORD)
        press("Delete everything")
        page.wait_for_url("/")
        page.goto("/account")
        with page.expect_request(f"{server.url}/sso/callback?*") as callback:
            press("Log in with Campus")
        expect(page.locator("main header p")).to_contain_text("Ada · student")
        page.goto(callback.value.url)
        expect(page.get_by_role("alert")).to_contain_text("used already")

        with closing(sqlite3.connect(server.data / "gradrill.sqlite3")) as database, database:
            database.execute("update tokens set created_at = '2020-01-01 00:00:00'")
        page.goto("/account/storage")
        press("First confirm with Campus")
        answer("password", CAMPUS_PASSWORD)
        page.wait_for_url("/account/storage")
        expect(page.get_by_role("button", name="Delete it")).to_be_visible()
