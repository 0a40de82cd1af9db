import re

import pytest
from playwright.sync_api import expect

from gradrill.catalogue import starters
from tests.support import edited, put
from tests.with_files import SVG, picture

NUMBER = starters.source("number")


@pytest.mark.long
def test_an_author_adds_lists_edits_and_shares_files(page, server):
    page.request.post("/signup", form={"email": "a@example.org", "password": "correct horse"})
    api = server.client("a@example.org", "instructor")
    put(api, "mine", edited(NUMBER, "is $x$ after", "is $x$ ![A bar](bar.svg) after"))
    put(api, "other", NUMBER)

    def roles(slug="mine"):
        return {f["name"]: f["role"] for f in api.get(f"/api/v1/problems/{slug}/files").json()}

    def saved_as(version):
        expect(page.locator("#save-state")).to_have_text(f"Version {version}")

    page.goto("/authoring/mine")
    saved_as(1)
    added = {"bar.svg": SVG, "a,b.csv": b"1,2\n", "spare.png": picture(0)}
    page.locator("#file-picker").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": b} for name, b in added.items()]
    )
    saved_as(2)
    expect(page.get_by_role("img", name="A bar")).to_have_js_property("naturalWidth", 9)
    assert roles() == {"a-b.csv": "unused", "bar.svg": "picture", "spare.png": "unused"}

    page.get_by_label("Who has it: a-b.csv").select_option("given")
    saved_as(3)
    with page.expect_download() as download:
        page.get_by_role("region", name="Preview").get_by_role("link", name="a-b.csv").click()
    assert download.value.suggested_filename == "a-b.csv"

    page.get_by_role("button", name="Edit: a-b.csv").click()
    expect(page.get_by_role("textbox", name="The text of the file")).to_be_focused()
    page.keyboard.insert_text("x,y\n")
    page.keyboard.press("Control+s")
    saved_as(4)
    assert api.get("/api/v1/problems/mine/files/a-b.csv").text == "x,y\n1,2\n"

    page.get_by_role("button", name="Remove: a-b.csv").click()
    saved_as(5)
    assert "a-b.csv" not in roles()
    page.locator("#state li", has_text=re.compile(r"^\s*4 ")).get_by_role("button").click()
    expect(page.locator("#save-state")).to_have_text("Not saved")
    page.get_by_role("button", name="Save and preview").click()
    saved_as(6)
    assert roles()["a-b.csv"] == "given"

    page.goto("/authoring/other")
    page.get_by_role("button", name="From another problem").click()
    page.get_by_label("A file of another problem").select_option(label="mine: a-b.csv")
    saved_as(2)
    assert roles("other") == {"a-b.csv": "unused"}
