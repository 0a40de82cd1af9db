"""The editor and the explanation, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import PCA, edited

pytestmark = pytest.mark.long

UNSQUARED = edited(PCA, "(S**2 / np.sum(S**2))", "(S / np.sum(S**2))")
POINTER = '<div class="pointer" data-line="6"><span class="message">Here.</span><button class="reveal">Go</button></div>'  # noqa: E501


def editor_with(page, code):
    page.goto("/problems/code-pca")
    expect(page.locator(".work")).not_to_have_attribute("inert", "")
    (editor := page.get_by_label("Your code")).fill(code)
    return editor


def test_the_verdict_shows_first_and_the_line_is_marked_until_an_edit(student):
    held = []
    student.route("**/explanation", lambda route: held.append(route))
    editor = editor_with(student, UNSQUARED)
    with student.expect_request("**/explanation"):
        student.get_by_role("button", name="Submit").click()
    expect(student.locator(".result .why")).to_contain_text("Looking for the")
    expect(student.locator("#history li")).to_have_count(1)

    def gap():
        return student.evaluate(
            "['.groups', '.verdict'].map((name) => document.querySelector(`.result ${name}`)"
            ".getBoundingClientRect().top).reduce((low, high) => Math.round(low - high))"
        )

    before = gap()
    held[0].fulfill(body=f'<section data-part="a"><div class="why">{POINTER}</div></section>')
    expect(student.locator(".cm-pointed")).to_contain_text("return Vt[:k]")
    assert gap() == before
    editor.press("Space")
    expect(student.locator(".cm-pointed")).to_have_count(0)


def test_the_explanation_arrives_after_a_lost_request(student):
    student.route("**/explanation", lambda route: route.abort(), times=1)
    editor_with(student, UNSQUARED)
    student.get_by_role("button", name="Submit").click()
    expect(student.locator(".result .pointer")).to_contain_text("return Vt[:k]")
    expect(student.locator(".cm-pointed")).to_contain_text("return Vt[:k]")
    expect(student.locator(".looking")).to_have_count(0)


def test_the_failing_input_runs_in_one_click_and_can_be_changed(student):
    editor_with(student, UNSQUARED)
    student.get_by_role("button", name="Submit").click()
    student.get_by_role("button", name="Run my code on this input").click()
    expect(student.locator(".own-input .printed")).to_contain_text("array(")
    expect(own := student.get_by_label("Your input")).to_contain_text("pca(X, k)")
    own.fill("pca(np.eye(2), 1)[0].shape")
    own.press("ControlOrMeta+Enter")
    expect(student.locator(".own-input .printed")).to_have_text("(1, 2)")
    expect(student.locator(".result h2")).not_to_contain_text("example")


def test_names_are_completed_and_syntax_errors_underlined(student):
    editor = editor_with(student, "import numpy.linalg as la\nx = 1.\n")
    editor.press("ControlOrMeta+End")
    editor.press_sequentially("y = la.slo")
    student.get_by_role("option", name="slogdet").click()
    editor.press_sequentially(" x")
    expect(student.locator(".cm-lintRange-error")).to_have_text([re.compile("la.slogdet x$")])
    editor.fill(PCA)
    expect(student.locator(".cm-lintRange-error")).to_have_count(0)
