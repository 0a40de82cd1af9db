import pytest
from playwright.sync_api import expect

from tests.support import PCA, UNCENTRED_PCA, eventually, pca_that


def editor(page):
    return page.get_by_role("textbox", name="Your code").and_(page.locator(".cm-content"))


def write(page, code):
    editor(page).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def test_from_a_first_visit_to_a_solved_problem(page):
    page.goto("/")
    page.get_by_role("link", name="Principal component analysis").click()
    page.get_by_label("Email").fill("newcomer@example.org")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Sign up").click()
    expect(editor(page)).to_contain_text("def pca(X, k):")
    feedback = page.locator(".result")

    write(page, pca_that("print('hello from', k)"))
    page.keyboard.press("Control+Enter")
    expect(feedback).to_contain_text("The examples pass")
    expect(feedback).to_contain_text("hello from")

    write(page, PCA.replace("k):", "k)"))
    page.keyboard.press("Control+Shift+Enter")
    expect(feedback).to_contain_text("Syntax error on line 3")
    expect(page.locator(".cm-lintRange-error").first).to_be_visible()
    expect(page.locator("#history li")).to_have_count(1)

    write(page, UNCENTRED_PCA)
    page.get_by_role("button", name="Submit").dblclick()
    expect(feedback).to_contain_text("The data were not centred")
    expect(feedback).to_contain_text("The smallest failing test")
    expect(page.locator("#history li")).to_have_count(2)

    write(page, PCA)
    page.keyboard.press("Control+Shift+Enter")
    expect(feedback.get_by_role("heading", name="Correct")).to_be_visible()
    expect(page.locator("#save-state")).to_have_text("Draft saved")

    page.get_by_role("link", name="Problems", exact=True).click()
    page.get_by_role("link", name="Solved").click()
    expect(editor(page)).to_contain_text("X.mean(axis=0)")
    page.get_by_role("button", name="Not right yet").click()
    expect(page.locator(".earlier:visible")).to_contain_text("The data were not centred")
    page.get_by_role("button", name="Restore").nth(1).click()
    expect(editor(page)).to_contain_text("X + 0")

    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name="Create a token").click()
    expect(page.locator("#secret")).to_contain_text("grd_")
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("link", name="Log in")).to_be_visible()


def test_a_click_counts_although_its_button_is_redrawn_first(student):
    student.goto("/problems/code-pca")
    write(student, PCA)
    student.get_by_role("button", name="Submit").click()
    expect(student.locator("#history li")).to_have_count(1)
    held = []
    student.route("**/history", lambda route: held.append(route))
    with student.expect_request("**/history"):
        student.reload()
    student.locator("#history [data-action=show]").click()
    held[0].continue_()
    expect(student.locator(".earlier:visible")).to_contain_text("Correct", timeout=5000)


def test_a_draft_outlives_a_dropped_connection_and_a_closed_tab(student):
    student.goto("/problems/code-pca")
    expect(editor(student)).to_be_visible()
    student.context.set_offline(True)
    write(student, "# typed offline")
    expect(student.locator("#save-state")).to_contain_text("Not saved")
    student.close()
    student.context.set_offline(False)
    later = student.context.new_page()
    later.goto("/problems/code-pca")
    expect(later.locator("#save-state")).to_have_text("Draft saved")
    expect(editor(later)).to_have_text("# typed offline")


@pytest.mark.long
def test_a_stale_tab_asks_before_it_replaces_a_newer_draft(student):
    student.goto("/problems/code-pca")
    other = student.context.new_page()
    other.goto(student.url)
    write(other, "# newer")
    expect(other.locator("#save-state")).to_have_text("Draft saved")
    write(student, "# stale")
    expect(student.locator(".conflict")).to_be_visible()
    write(other, "# newer still")
    expect(other.locator("#save-state")).to_have_text("Draft saved")
    student.reload()
    expect(editor(student)).to_have_text("# stale")
    student.get_by_role("button", name="Load the other").click()
    expect(editor(student)).to_have_text("# newer still")


def test_a_new_tab_leaves_an_open_tab_its_unsaved_work(student):
    student.goto("/problems/code-pca")
    student.route("**/draft", lambda route: route.abort())
    write(student, "# still being typed")
    expect(student.locator("#save-state")).to_contain_text("Not saved")
    other = student.context.new_page()
    other.goto(student.url)
    expect(editor(other)).to_contain_text("def pca")
    student.close()
    other.reload()
    expect(editor(other)).to_have_text("# still being typed")


@pytest.mark.long
def test_a_lost_reply_is_not_taken_for_a_conflict(student):
    student.goto("/problems/code-pca")
    student.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
    write(student, "# first")
    expect(student.locator("#save-state")).to_contain_text("Not saved")
    write(student, "# second")
    expect(student.locator("#save-state")).to_have_text("Draft saved")


def test_the_page_works_with_storage_blocked(student):
    student.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})")
    student.goto("/problems/code-pca")
    write(student, PCA)
    student.keyboard.press("Control+Shift+Enter")
    expect(student.get_by_role("heading", name="Correct")).to_be_visible()


@pytest.mark.long
def test_submitting_outlasts_a_restart_of_the_server(student, server):
    student.goto("/problems/code-pca")
    write(student, PCA)
    server.kill()
    student.keyboard.press("Control+Shift+Enter")
    server.start()
    expect(student.get_by_role("heading", name="Correct")).to_be_visible()
    expect(student.locator("#history li")).to_have_count(1)


def test_a_busy_server_is_tried_again_with_the_answer_kept(student):
    busy = {"status": 503, "headers": {"Retry-After": "1"}, "json": {"detail": "Very busy."}}
    student.goto("/problems/code-pca")
    write(student, PCA)
    student.route("**/submissions", lambda route: route.fulfill(**busy))
    student.keyboard.press("Control+Shift+Enter")
    expect(student.get_by_text("Very busy. Your answer is kept")).to_be_visible()
    student.unroute("**/submissions")
    expect(student.get_by_role("heading", name="Correct")).to_be_visible()
    expect(student.locator(".trouble")).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    dark, light = "rgb(20, 22, 27)", "rgb(248, 248, 246)"
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.long
def test_the_api_docs_need_no_other_host(page):
    page.goto("/docs")
    expect(page.get_by_text("Get Own Account")).to_be_visible()
    # Of so long a list, Swagger UI draws only what is near the screen.
    eventually(lambda: page.mouse.wheel(0, 200) or page.get_by_text("Start Attempt").is_visible())
