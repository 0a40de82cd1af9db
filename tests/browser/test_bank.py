"""Everything in the bank, through the real KaTeX."""

import re

import pytest
from playwright.sync_api import expect

from gradrill.web.markup import markdown
from gradrill_graders.checking.text import texts
from gradrill_problems import TOPICS, built_in, notes
from tests.support import question_of

TYPESET = """async (sections) => {
    const { enhance } = await import("/static/enhance.js");
    const failed = [];
    for (const [name, html] of sections) {
        const section = Object.assign(document.createElement("div"), { innerHTML: html });
        await enhance(section);
        for (const error of section.querySelectorAll(".katex-error, [mathcolor='#cc0000']")) {
            failed.push([name, error.title || error.textContent]);
        }
    }
    return failed;
}"""


@pytest.mark.long
def test_every_statement_hint_solution_and_note_is_typeset(page):
    sections = {markdown(notes(topic)): topic for topic in TOPICS}
    for slug in built_in():
        for question in (question_of(slug, seed) for seed in range(3)):
            sections |= {markdown(question.text(text)): slug for text, *_ in texts(question)}
    assert not any("$" in re.sub(r"<code.*?</code>", "", html) for html in sections)
    sections |= {markdown(r"$\thetta$"): "unknown", markdown("$a & b$"): "misplaced"}
    page.goto("/")
    failed = page.evaluate(TYPESET, [[name, str(html)] for html, name in sections.items()])
    assert [name for name, _ in failed] == ["unknown", "misplaced"], failed


@pytest.mark.long
def test_a_sample_of_pages_fits_a_phone(student):
    student.set_viewport_size({"width": 375, "height": 700})
    paths = [f"/problems/{slug}" for slug in built_in()] + [f"/notes/{topic}" for topic in TOPICS]
    too_wide = []
    for path in paths[::4]:
        student.goto(path)
        expect(student.locator(".math:not(.typeset), .field[inert], .katex-error")).to_have_count(0)
        drawn = "[...document.images].every((image) => !image.src || image.naturalWidth)"
        assert student.evaluate(drawn), path
        if student.evaluate("document.documentElement.scrollWidth") > 375:
            too_wide.append(path)
    assert too_wide == []
