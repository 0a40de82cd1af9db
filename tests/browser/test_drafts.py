"""Nothing that is typed is lost or hidden."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.test_outages import page_for  # noqa: F401
from tests.browser.test_revision import answer, sit, write
from tests.classroom import Classroom, begin, ok, sitting
from tests.classroom import write as save
from tests.support import PCA, eventually

pytestmark = pytest.mark.long


def box(page, part):
    return page.locator(f".field[data-part='{part}'] .typed")


def stored(page, attempt):
    return page.request.get(f"/api/v1/attempts/{attempt}").json()


def test_two_devices_are_merged_by_part_and_a_clash_loses_neither_text(student):
    _, (attempt,) = sit(student, "conv-shape")
    phone = student.context.new_page()
    phone.goto(student.url)
    expect(phone.locator(".work[inert]")).to_have_count(0)
    with phone.expect_response("**/draft"):
        answer(phone, {"a": "1, 2, 3"})
    with student.expect_response("**/draft"):
        answer(student, {"b": "45"})
    expect(box(student, "a")).to_have_value("1, 2, 3")
    assert stored(student, attempt)["draft"] == {"a": "1, 2, 3", "b": "45"}

    student.route("**/draft", lambda route: route.abort())
    answer(student, {"a": "4, 5, 6"})
    with phone.expect_response("**/draft"):
        answer(phone, {"a": "7, 8, 9"})
    student.unroute("**/draft")
    other = student.locator(".other-text")
    expect(other).to_contain_text("7, 8, 9")
    expect(box(student, "a")).to_have_value("4, 5, 6")
    other.get_by_role("button", name="Keep mine").click()
    expect(student.locator("#save-state")).to_have_text("All answers saved")
    student.reload()
    other.get_by_role("button", name="Use this text").click()
    expect(other).to_contain_text("4, 5, 6")
    eventually(lambda: stored(student, attempt)["draft"] == {"a": "7, 8, 9", "b": "45"})


def test_leaving_warns_of_unsent_answers_and_the_next_page_sends_them(student):
    _, (attempt,) = sit(student, "conv-shape")
    unsent = re.compile("/(draft|flag)$")
    student.route(unsent, lambda route: route.abort())
    answer(student, {"a": "1, 2, 3"})
    student.get_by_role("button", name="Flag").click()
    warnings = []
    student.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.accept()))
    student.get_by_role("link", name="Leave for now").click()
    expect(student.get_by_role("heading", name="Mock exams")).to_be_visible()
    assert "Not saved yet: question 1" in warnings[0]
    student.goto("/an/error/page")
    student.unroute(unsent)
    eventually(lambda: stored(student, attempt)["flagged"] and stored(student, attempt)["draft"])
    assert stored(student, attempt)["draft"] == {"a": "1, 2, 3"}


def test_late_text_is_owned_up_to_and_offered_in_a_reopened_sitting(server, page_for):  # noqa: F811
    teacher = server.client(f"{secrets.token_hex(4)}@example.org", "instructor")
    course = Classroom(teacher, server.client)
    exam, ann = course.set("conv-shape", time_limit_seconds=600), course.enrol("ann")
    (attempt,) = begin(ann, exam)
    ok(save(ann, attempt, "1, 2, 3"))
    url = f"/exams/{sitting(ann, exam, '/finish', wait=60)['id']}"
    assert save(ann, attempt, "4, 5, 6").json()["late"]
    (page := page_for(ann)).goto(url)
    expect(page.get_by_role("main")).to_contain_text("question 1 reached the server after the end")
    expect(page.get_by_role("main")).not_to_contain_text("safely in")

    ok(teacher.post(f"{exam}/scripts/{ann.member}/reopen", json={"minutes": 5}))
    page.reload()
    expect(box(page, "a")).to_have_value("1, 2, 3")
    page.get_by_role("button", name="Use this text").click()
    expect(page.locator(".other-text")).to_contain_text("1, 2, 3")
    eventually(lambda: stored(page, attempt)["draft"] == {"a": "4, 5, 6"})


def test_finish_warns_of_a_syntax_error_and_of_unreadable_text_typed_offline(student):
    sit(student, "conv-shape", "code-pca")
    student.context.set_offline(True)
    answer(student, {"a": "(1, 2"})
    expect(student.get_by_text("The preview is not available")).to_be_visible()
    student.get_by_role("link", name="Next").click()
    write(student, "def pca(X, k)\n    return X")
    student.get_by_role("button", name="Finish", exact=True).click()
    expect(student.get_by_role("dialog")).to_contain_text("Could not be checked: 1, 2.")
    student.get_by_role("button", name="Keep going").click()
    student.context.set_offline(False)
    student.get_by_role("button", name="Finish", exact=True).click()
    expect(student.get_by_role("dialog")).to_contain_text("would score zero in part: 1, 2.")


def test_the_examples_in_an_exam_speak_of_no_submit_button(student):
    sit(student, "code-pca")
    write(student, PCA)
    student.get_by_role("button", name="Run examples").click()
    expect(student.locator(".result")).to_contain_text("The examples pass")
    expect(student.locator(".result")).not_to_contain_text("Submit")


def test_a_tab_that_is_logged_out_says_so_and_does_not_wait_for_ever(student):
    student.clock.install()
    sit(student, "conv-shape", seconds=600)
    student.context.clear_cookies()
    answer(student, {"a": "1, 2, 3"})
    expect(student.get_by_role("link", name="Log in again")).to_be_visible()
    student.clock.fast_forward("10:01")
    expect(student.get_by_role("button", name="Log in")).to_be_visible()
