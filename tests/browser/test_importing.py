import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def test_a_file_too_large_for_a_form_is_imported_and_published(page, server):
    token = server.token("lecturer@example.org", "instructor")
    page.set_extra_http_headers({"Authorization": f"Bearer {token}"})
    page.goto("/imports", wait_until="networkidle")
    quiz = f"// {'x' * 2_000_000}\nIs ReLU convex? {{T}}\n\nWhat is the rank? {{#2}}".encode()
    page.locator("[type=file]").set_input_files(
        {"name": "quiz.txt", "mimeType": "text/plain", "buffer": quiz}
    )
    page.context.set_offline(True)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("You are offline")).to_be_visible()
    page.context.set_offline(False)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 2 of 2 questions.")).to_be_visible()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("The checks have finished")).to_be_visible()
    page.get_by_role("link", name="See your problems").click()
    expect(page.get_by_text("published for your courses")).to_have_count(2)
