import re

import pytest
from playwright.sync_api import expect

from tests.support import PCA, keys_of

pytestmark = pytest.mark.long


def sit(page, *problems, seconds=3600):
    body = {"problems": problems, "time_limit_seconds": seconds}
    exam = page.request.post("/api/v1/exams", data=body).json()
    page.goto(f"/exams/{exam['id']}")
    expect(page.locator(".field[inert]")).to_have_count(0)
    return exam["id"], [attempt["id"] for attempt in exam["attempts"]]


def answer(page, keys):
    for part, key in keys.items():
        page.locator(f".field[data-part='{part}'] .typed:visible").fill(key)


def write(page, code):
    page.locator(".cm-content:visible").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def shown(page, server):
    return keys_of(server.data, page.locator(".workspace:visible").get_attribute("data-attempt"))


def test_from_a_first_visit_to_a_reviewed_mock_exam(page, server):
    page.goto("/")
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Email").fill("reviser@example.org")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("navigation").get_by_role("link", name="Today").click()
    page.get_by_label("Exam date").fill("2099-01-01")
    page.get_by_label("Minutes a day").fill("20")
    page.get_by_role("button", name="Plan my revision").click()
    expect(page.get_by_role("main")).to_contain_text("Your exam is in")

    page.get_by_role("region", name="The plan").get_by_role("button").first.click()
    page.get_by_role("button", name="Hint 1").click()
    expect(page.locator(".hint")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Give up").click()
    expect(page.get_by_role("heading", name="Worked solution")).to_be_visible()
    first = page.url
    page.keyboard.press("n")
    expect(page).not_to_have_url(first)
    page.goto("/")
    expect(page.get_by_role("region", name="The plan").locator(".badge")).to_have_text("0%")

    page.get_by_role("link", name="Exams").click()
    page.get_by_text("A paper of problems that I choose").click()
    page.locator("[value=pca-by-hand]").check()
    page.locator("[value=code-pca]").check()
    page.get_by_role("button", name="Start my own paper").dblclick()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"2[45]:\d\d"))
    answer(page, {"a": shown(page, server)["a"]})
    page.get_by_role("button", name="Flag").click()
    page.get_by_role("link", name="Next").click()
    write(page, PCA)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="The examples pass")).to_be_visible()
    expect(page.get_by_role("link", name="Question 1, started, flagged")).to_be_visible()
    page.get_by_role("button", name="Finish", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("Not fully answered: 1. Flagged: 1.")
    page.get_by_role("button", name="Finish and mark").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("My own paper: 69%")
    page.get_by_text("1. PCA by hand").click()
    expect(page.locator("#q1")).to_contain_text("its eigenvalues solve")
    page.locator("#q1").get_by_role("button", name="Practise this again").click()
    expect(page.get_by_role("button", name="Submit")).to_be_visible()
    page.get_by_role("link", name="Exams").click()
    expect(page.locator(".problems li")).to_have_text([re.compile("69%")])


def test_no_answer_is_lost_to_a_dropped_connection_a_restart_or_a_log_out(student, server):
    sit(student, "conv-shape", "conv-shape", "code-pca")
    state = student.locator("#save-state")
    student.context.set_offline(True)
    answer(student, shown(student, server))
    expect(state).to_contain_text("Not saved")
    student.get_by_role("link", name="Next").click()
    expect(student.get_by_role("region", name="Question 2")).to_be_visible()
    server.kill()
    student.context.set_offline(False)
    answer(student, shown(student, server))
    student.get_by_role("button", name="Finish", exact=True).click()
    student.get_by_role("button", name="Finish and mark").click()
    expect(student.get_by_role("dialog")).to_contain_text("has not been ended")
    student.get_by_role("button", name="Keep going").click()
    server.start()
    expect(state).to_have_text("All answers saved")

    student.get_by_role("link", name="Next").click()
    cookies = student.context.cookies()
    student.context.clear_cookies()
    write(student, PCA)
    expect(state).to_contain_text("logged out")
    student.context.add_cookies(cookies)
    student.reload()
    expect(student.locator(".cm-content")).to_contain_text("linalg.svd")
    student.get_by_role("button", name="Finish", exact=True).click()
    student.get_by_role("button", name="Finish and mark").click()
    expect(student.get_by_role("heading", level=1)).to_have_text("My own paper: 100%")


def test_a_slow_finish_says_so_and_is_not_made_slower_by_polling(student):
    sit(student, "gd-steps")
    held = []
    student.route(re.compile("/(stop|clock)$"), lambda route: held.append(route))
    student.get_by_role("button", name="Finish", exact=True).click()
    student.get_by_role("button", name="Finish and mark").click()
    expect(student.get_by_role("dialog")).to_contain_text("Ending the exam")
    expect(student.get_by_role("button", name="Keep going")).to_be_disabled()
    held.pop().abort()
    expect(student.get_by_role("dialog")).to_contain_text("cannot be reached")
    expect(student.get_by_role("button", name="Keep going")).to_be_enabled()

    exam, _ = sit(student, "gd-steps", seconds=2)
    expect(student.locator("#clock")).to_have_text("0:00")
    student.wait_for_timeout(2500)
    (asking,) = [route for route in held if exam in route.request.url]
    asking.continue_()
    expect(student.get_by_role("heading", level=1)).to_have_text("My own paper: 0%")


def test_a_server_that_is_slow_to_save_is_asked_less_often(student):
    sit(student, "gd-steps")
    held, state = [], student.locator("#save-state")
    student.route("**/draft", lambda route: held.append(route))
    with student.expect_request("**/draft"):
        answer(student, {"a": "1"})
    student.wait_for_timeout(800)
    held.pop().continue_()
    expect(state).to_have_text("All answers saved")
    with student.expect_request("**/draft"):
        answer(student, {"a": "2"})
        student.wait_for_timeout(800)
        assert held == []


def test_time_runs_out_by_the_servers_clock_and_unsent_text_is_kept(student, server):
    student.add_init_script("Date.now = () => 0")
    exam, _ = sit(student, "conv-shape", seconds=12)
    keys = shown(student, server)
    answer(student, {"a": keys["a"]})
    expect(student.locator("#save-state")).to_have_text("All answers saved")
    student.context.set_offline(True)
    answer(student, keys)
    expect(student.get_by_role("alert")).to_contain_text("Time is up")
    student.close()
    student.context.set_offline(False)

    later = student.context.new_page()
    assert 0 < later.request.get(f"/api/v1/exams/{exam}?wait=60").json()["score"] < 1
    later.goto(f"/exams/{exam}#q1")
    expect(later.get_by_text("Arrived after the end").first).to_be_visible()


def test_the_review_appears_by_itself_at_zero(student):
    sit(student, "conv-shape", seconds=4)
    expect(student.get_by_role("heading", level=1)).to_have_text("My own paper: 0%")


def test_a_stale_exam_tab_asks_first(student):
    sit(student, "conv-shape")
    other = student.context.new_page()
    other.goto(student.url)
    expect(other.locator(".field[inert]")).to_have_count(0)
    with other.expect_response("**/draft"):
        answer(other, {"a": "1, 2, 3"})
    answer(student, {"a": "4, 5, 6"})
    expect(student.locator("#save-state")).to_have_text("Question 1 is not saved")
    student.get_by_role("button", name="Load the other").click()
    expect(student.get_by_label("Your answer (a)")).to_have_value("1, 2, 3")
    expect(student.locator("#save-state")).to_have_text("All answers saved")

    with other.expect_response("**/draft"):
        answer(other, {"a": "7, 8, 9"})
    student.get_by_role("button", name="Finish", exact=True).click()
    expect(student.get_by_label("Your answer (a)")).to_have_value("7, 8, 9")


def test_the_catalogue_narrows_as_one_types(student):
    student.goto("/problems")
    student.get_by_label("Search").fill("k-means")
    student.get_by_label("Kind").select_option("code")
    expect(student.locator(".problems li")).to_have_count(1)
    student.reload()
    expect(student.locator(".problems li")).to_have_count(1)


def test_a_save_that_hangs_does_not_hold_up_the_next(student):
    sit(student, "conv-shape")
    student.route("**/draft", lambda route: None, times=1)
    with student.expect_response("**/draft"):
        answer(student, {"a": "1, 2, 3"})
    expect(student.locator("#save-state")).to_have_text("All answers saved")


def test_a_lost_reply_and_a_reload_are_no_conflict(student):
    sit(student, "conv-shape")
    student.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
    student.route(re.compile(r"/attempts/\w+$"), lambda route: route.abort())
    answer(student, {"a": "1"})
    expect(student.locator("#save-state")).to_contain_text("Not saved")
    answer(student, {"a": "1, 2, 3"})
    address = student.url
    student.close()
    later = student.context.new_page()
    with later.expect_response("**/draft") as saved:
        later.goto(address)
    assert saved.value.ok


def test_a_question_that_does_not_load_leaves_the_others_working(student):
    student.route("**/static/code-*.js", lambda route: route.abort())
    body = {"problems": ["conv-shape", "code-pca"]}
    student.goto(f"/exams/{student.request.post('/api/v1/exams', data=body).json()['id']}")
    expect(student.locator(".question:visible .work[inert]")).to_have_count(0)
    student.context.set_offline(True)
    answer(student, {"a": "1, 2, 3"})
    expect(student.locator("#save-state")).to_contain_text("Not saved")
    student.get_by_role("link", name="Next").click()
    expect(student.get_by_role("alert")).to_contain_text("did not load")
