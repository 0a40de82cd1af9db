"""The field for a written answer."""

import pytest
from playwright.sync_api import expect

from tests.browser.people import as_person
from tests.classroom import ok
from tests.photographs import ESSAY, pdf, photograph
from tests.support import eventually, publish, start

pytestmark = pytest.mark.long

PASS_FILE = """(field, [type, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "page.png"));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  field.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


@pytest.fixture(scope="module")
def essay(server):
    publish(server.client("author@example.org", "instructor"), "essay", ESSAY)


@pytest.fixture
def draft(essay, server, page, request):
    """Opens a new attempt, and gives a way to read the draft that the server has."""
    client = server.client(f"{request.node.name}@example.org")
    as_person(page, client)
    page.goto(f"/attempts/{(attempt := start(client, 'essay'))}")
    expect(page.locator(".work")).not_to_have_attribute("inert", "")
    return lambda: ok(client.get(f"/api/v1/attempts/{attempt}"))["draft"].get("a", "")


def attach(page, name, content):
    file = {"name": name, "mimeType": "", "buffer": content}
    page.locator("[type=file][multiple]").set_input_files(file)


def test_words_maths_and_files_make_one_answer(page, draft):
    box, pictures = page.get_by_role("textbox"), page.locator(".attachments img")
    box.fill(words := "So <b>a*b*c</b> is $\\mu^2$.")
    expect(page.locator(".writing .written .katex")).to_be_visible()
    expect(page.locator(".writing .written")).to_contain_text("So <b>a*b*c</b> is")

    attach(page, "scan.pdf", pdf(2))
    expect(pictures).to_have_count(2)
    box.evaluate(PASS_FILE, ["paste", list(photograph("PNG"))])
    box.evaluate(PASS_FILE, ["drop", list(photograph("HEIF"))])
    expect(pictures).to_have_count(4)
    attach(page, "notes.txt", b"Not a picture")
    expect(page.locator(".writing .alert")).to_contain_text("notes.txt was not attached")
    page.get_by_role("button", name="Remove this attachment").first.click()
    box.press_sequentially("!")
    eventually(lambda: "!" in draft())
    assert draft().count("[attached ") == 2

    page.reload()
    expect(pictures).to_have_count(2)
    assert box.input_value().replace("!", "") == words
    page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")


def test_a_file_that_could_not_be_sent_goes_from_the_next_page(page, draft):
    page.route("**/uploads", lambda route: route.abort())
    page.reload()
    expect(page.locator(".work")).not_to_have_attribute("inert", "")
    attach(page, "page.jpg", photograph())
    expect(page.locator(".attachments")).to_contain_text("Not sent yet")
    eventually(lambda: "[attached " in draft())

    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account")
    page.unroute("**/uploads")
    with page.expect_response(lambda response: response.url.endswith("/uploads")) as sent:
        page.reload()
    assert sent.value.json()["line"] == draft()


def test_only_a_touch_screen_offers_the_camera(browser, server, page, draft):
    expect(page.get_by_role("button", name="Take a photograph")).to_be_hidden()
    client = server.client("phone@example.org")
    headers = {"Authorization": client.headers["Authorization"]}
    with browser.new_context(has_touch=True, is_mobile=True, extra_http_headers=headers) as context:
        (phone := context.new_page()).goto(f"{server.url}/attempts/{start(client, 'essay')}")
        with phone.expect_file_chooser() as chooser:
            phone.get_by_role("button", name="Take a photograph").tap()
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files({"name": "image.jpg", "mimeType": "", "buffer": photograph()})
        expect(phone.locator(".attachments img")).to_be_visible()
