import sqlite3
from contextlib import closing

import msgspec
import pytest
from playwright.sync_api import expect

from gradrill_graders.reports import Variant

pytestmark = pytest.mark.long


@pytest.fixture
def opened(student, server):
    """Opens a problem, and gives its variant as the server stored it."""

    def open_problem(slug):
        student.goto(f"/problems/{slug}")
        expect(student.locator(".field[inert]")).to_have_count(0)
        with closing(sqlite3.connect(server.data / "gradrill.sqlite3")) as database:
            query = "select variant from attempts where id = ?"
            (stored,) = database.execute(query, [student.url.rpartition("/")[2]]).fetchone()
        return msgspec.json.decode(stored, type=Variant)

    return open_problem


def field(page, part):
    return page.locator(f".field[data-part='{part}']")


def submit_and_expect(page, verdict):
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".result h2")).to_contain_text(verdict)


@pytest.mark.parametrize(
    "slug",
    [
        "pca-by-hand",
        "pca-order",
        "pca-svd-facts",
        pytest.param("tripos-q4", marks=pytest.mark.long),
    ],
)
def test_a_problem_can_be_answered_reloaded_and_solved(student, opened, slug):
    variant = opened(slug)
    for part in variant.parts:
        key = variant.keys[part.id]
        if part.kind == "code":
            field(student, part.id).locator(".cm-content").click()
            student.keyboard.press("Control+a")
            student.keyboard.insert_text(key)
        elif not part.options:
            field(student, part.id).locator(".typed").fill(key)
            expect(field(student, part.id).locator(".reading .katex")).to_be_visible()
        for id in key.split(",") if part.options else ():
            field(student, part.id).locator(f"[value='{id}'], [data-id='{id}'] [value=add]").click()
    expect(student.locator("#save-state")).to_have_text("Draft saved")
    opened(slug)
    submit_and_expect(student, "Correct")
    expect(student.locator(".outcome .correct")).to_have_count(len(variant.parts))
    expect(student.locator(".math:not(.typeset), .katex-error")).to_have_count(0)


def test_the_preview_points_at_a_fault_and_feedback_appears_by_its_part(student, opened):
    opened("tripos-q1")
    gradient = field(student, "q1-b-i-2")
    gradient.locator(".typed").fill("X'(y - q)")
    expect(gradient.locator("mark")).to_have_text("q")
    submit_and_expect(student, "Could not be read")

    gradient.locator(".typed").fill("Σ_i (p_i − y_i) ")
    gradient.get_by_role("button", name="row i of X").click()
    expect(gradient.locator(".reading")).to_contain_text("We read this as")
    submit_and_expect(student, "0 of 1 right")
    expect(student.locator(".outcome[data-part='q1-b-i-2']")).to_contain_text(
        "gradient of the loss"
    )


def test_a_matrix_can_be_given_in_a_grid_that_the_student_sizes(student, opened):
    rows = opened("pca-by-hand").keys["a"].strip("[]").split("; ")
    covariance = field(student, "a")
    covariance.get_by_role("button", name="Use a grid").click()
    covariance.get_by_role("button", name="Add a row").click()
    for i, row in enumerate(rows, 1):
        for j, entry in enumerate(row.split(", "), 1):
            covariance.get_by_label(f"Row {i}, column {j}").fill(f"{entry} -1 + 1")
    submit_and_expect(student, "1 of 1 right")
    expect(student.locator("#save-state")).to_have_text("Draft saved")
    opened("pca-by-hand")
    expect(covariance.get_by_label("Row 2, column 2")).to_have_value(f"{entry} -1 + 1")


def test_none_of_these_excludes_the_other_ticks(student, opened):
    opened("pca-svd-facts")
    first, none = student.get_by_role("checkbox").first, student.get_by_label("None of these")
    first.check()
    none.check()
    expect(first).not_to_be_checked()
    first.check()
    expect(none).not_to_be_checked()


def test_steps_can_be_ordered_by_keyboard_alone(student, opened):
    variant = opened("pca-order")
    key = variant.keys["a"].split(",")

    def tab_to(id):
        for _ in range(120):
            if student.evaluate("document.activeElement.closest('.step')?.dataset.id") == id:
                return
            student.keyboard.press("Shift+Tab")
        pytest.fail("The keyboard cannot reach a step.")

    for id in [*key[1:], key[0]]:
        tab_to(id)
        student.keyboard.press("Enter")
    tab_to(key[0])
    for _ in key[1:]:
        student.keyboard.press("ArrowUp")
    student.keyboard.press("Control+Enter")
    expect(student.locator(".result h2")).to_have_text("Correct")


def test_steps_can_be_dragged(student, opened):
    student.set_viewport_size({"width": 1000, "height": 1400})
    first = opened("pca-order").keys["a"].split(",")[0]
    student.locator(f"[data-id='{first}'] > span").drag_to(student.locator(".chosen"))
    expect(student.locator(".chosen .step")).to_have_count(1)
    submit_and_expect(student, "Partly right")


def test_help_is_a_click_away(student, opened):
    opened("conv-shape")
    student.get_by_role("link", name="How to type maths").click()
    expect(student.get_by_role("heading", name="Typing maths")).to_be_visible()
