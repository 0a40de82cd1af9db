"""A sitting's review, its printed sheets, and the list of mocks."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_revision import sit
from tests.support import keys_of

pytestmark = pytest.mark.long


def start(page, *problems, **more):
    exam = page.request.post("/api/v1/exams", data={"problems": problems, **more}).json()
    return f"/exams/{exam['id']}", exam["attempts"]


def test_a_review_shows_answers_as_they_were_given_and_marks_that_add_up(student, server):
    url, (grid, code, long) = start(student, "pca-by-hand", "code-pca", "tripos-q1")
    drafts = [
        (grid, {"a": r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}"}),
        (code, {"a": code["parts"][0]["starter"]}),
        (long, dict(list(keys_of(server.data, long["id"]).items())[::2])),
    ]
    for attempt, answers in drafts:
        student.request.put(f"/api/v1/attempts/{attempt['id']}/draft", data={"answers": answers})
    student.request.post(f"/api/v1{url}/finish?wait=60")
    student.goto(url)
    expect(student.locator("#q1 .given td")).to_have_text(["1", "2", "3", "4"])
    expect(student.locator("#q2 .given")).to_have_count(0)
    expect(student.locator("#q2")).to_contain_text("Not answered")
    whole, *parts = [
        [float(number) for number in text.split(" / ")]
        for text in student.locator("#q3 > summary .badge, #q3 .topic .muted").all_text_contents()
    ]
    assert [sum(column) for column in zip(*parts, strict=True)] == pytest.approx(whole)


def test_printed_sheets_have_descriptions_marks_schemes_and_each_parts_solution(student):
    url, (long, _, _) = start(
        student, "tripos-q1", "explain-pca-units", "pca-by-hand", on_paper=True
    )
    student.emulate_media(media="print")
    student.goto(f"{url}/paper")
    symbol = next(s for part in long["parts"] for s in part["symbols"] if s["description"])
    expect(student.locator("article").first).to_contain_text(symbol["description"])
    worth = student.locator("article .topic .muted").all_text_contents()

    student.goto(f"{url}/solutions")
    assert student.locator("article .topic .muted").all_text_contents() == worth
    choice = next(part for part in long["parts"] if part["many"])
    options = student.locator(f".key[data-part='{choice['id']}'] .chosen-options li")
    expect(options).to_have_count(len(choice["options"]))
    expect(student.locator(".scheme li").first).to_be_visible()
    expect(student.locator("article").last).to_contain_text("its eigenvalues solve")


def test_fractions_in_a_matrix_do_not_overlap(student):
    student.goto("/exams")
    rows = student.evaluate(
        r"""async () => {
          const maths = Object.assign(document.createElement("div"), { className: "math" });
          maths.textContent = String.raw`\begin{bmatrix} \frac{1}{2} \\ \frac{3}{4} \end{bmatrix}`;
          document.body.append(maths);
          await (await import("/static/enhance.js")).enhance(document.body);
          await document.fonts.ready;
          const digits = [...maths.querySelectorAll(".katex-html .mfrac .mord.mtight")];
          return [..."1234"].map((digit) => digits.findLast((d) => d.textContent === digit))
            .map((d) => [d.getBoundingClientRect().top, parseFloat(getComputedStyle(d).fontSize)]);
        }"""
    )
    assert all(below - top >= size for (top, size), (below, _) in itertools.pairwise(rows))


def test_every_earlier_mock_can_be_reached(student):
    first, _ = sit(student, "conv-shape")
    for _ in range(20):
        start(student, "conv-shape", on_paper=True)
    student.goto("/exams")
    student.get_by_role("link", name="Older").click()
    student.locator("#sittings li a").click()
    expect(student).to_have_url(re.compile(first))


def test_a_review_that_is_left_open_asks_the_server_for_nothing(student):
    url, _ = start(student, "conv-shape")
    student.request.post(f"/api/v1{url}/finish?wait=60")
    student.clock.install()
    student.goto(url, wait_until="networkidle")
    asked = []
    student.on("request", lambda sent: asked.append(sent.url))
    student.clock.run_for(60_000)
    student.evaluate("fetch('/livez').then(() => {})")
    assert [address.rpartition("/")[2] for address in asked] == ["livez"]
