"""On a phone, nothing is cut off without a sign that it scrolls."""

import re

import pytest
from playwright.sync_api import expect

from gradrill.web.markup import markdown
from gradrill_graders.checking.text import texts
from gradrill_problems import TOPICS, built_in, notes
from tests.support import question_of

pytestmark = pytest.mark.long

UNBREAKABLE = r"<div|<table|<pre|<code>[^<]{30}|\\begin|\\left"
# It goes by what is drawn, and not by the marks that the page's own script leaves.
CUT_OFF = """async () => {
    await document.fonts.ready;
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    const boxes = [...document.querySelectorAll("main *:not(.katex *, svg *, .unseen, input)")];
    const clipping = boxes.filter((box) =>
        getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1);
    const signed = (box) => getComputedStyle(box).backgroundImage.includes("svg");
    const beyond = boxes.filter((box) => box.getBoundingClientRect().right > innerWidth + 1
        && !clipping.some((other) => other.contains(box)));
    const name = (box) => `${box.closest("[title]")?.title}: ${box.outerHTML.slice(0, 80)}`;
    const unsigned = [...clipping.filter((box) => !signed(box)), ...beyond];
    return [clipping.length, unsigned.map(name)];
}"""
SHOW = """async (sections) => {
    const main = document.querySelector("main");
    main.replaceChildren(...sections.map(([title, html]) => Object.assign(
        document.createElement("section"),
        { title, className: "card part", innerHTML: `<div class="prose">${html}</div>` })));
    await (await import("/static/enhance.js")).enhance(main);
}"""


@pytest.fixture
def phone(student):
    student.set_viewport_size({"width": 390, "height": 800})
    return student


def test_the_text_of_every_problem_fits_or_shows_that_it_scrolls(phone):
    sections = {topic: markdown(notes(topic)) for topic in TOPICS}
    for slug in built_in():
        question = question_of(slug)
        shown = (markdown(question.text(text)) for text, *_ in texts(question))
        sections[slug] = "".join(html for html in shown if re.search(UNBREAKABLE, html))
    phone.goto("/progress")
    phone.evaluate(SHOW, [[name, str(html)] for name, html in sections.items()])
    scrolling, unsigned = phone.evaluate(CUT_OFF)
    assert (scrolling > 0, unsigned) == (True, [])


def test_so_do_real_pages_and_the_arrow_turns_at_the_end(phone):
    phone.goto("/account")
    phone.get_by_role("button", name="Create a token").click()
    expect(phone.get_by_text("Copy your new token")).to_be_visible()
    assert phone.evaluate(CUT_OFF)[1] == []
    for slug in ("code-pca", "conv-by-hand", "backprop-deltas", "attention-by-hand"):
        phone.goto(f"/problems/{slug}")
        expect(phone.locator(".math:not(.typeset), .field[inert], .work[inert]")).to_have_count(0)
        assert phone.evaluate(CUT_OFF)[1] == []
    phone.get_by_role("button", name="Use a grid").first.click()
    for _ in range(3):
        phone.get_by_role("button", name="Add a column").first.click()
    expect(phone.locator(".grid[data-more]")).to_have_count(1)
    assert phone.evaluate(CUT_OFF)[1] == []
    box = phone.locator("div.math[data-more]").first
    box.evaluate("(box) => box.scrollBy(9999, 0)")
    expect(box).to_have_attribute("data-more", "left")


def test_extreme_maths_neither_fills_the_page_nor_stops_the_rest(page):
    sources = ["{" * 9000 + "}" * 9000, r"\rule{1em}{9999em}", "x^2"]
    page.goto("/login")
    page.evaluate(SHOW, [["", f'<span class="math">{source}</span>'] for source in sources])
    deep, tall, plain = page.locator(".math.typeset").all()
    assert (deep.text_content(), plain.locator(".katex").count()) == (sources[0], 1)
    assert tall.locator(".katex .rule, .katex .katex-rule").bounding_box()["height"] < 500
