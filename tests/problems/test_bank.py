"""What holds of every built-in problem."""

import pytest

from benchmarks.extra_solutions import extra_solutions
from gradrill.web.drawing.page import svg
from gradrill.work.exams.papers import PAPERS
from gradrill_graders.answers import Prose, Working
from gradrill_graders.answers.choice import NONE_OF_THESE
from gradrill_graders.answers.selection import Selection
from gradrill_graders.authoring import Code
from gradrill_graders.code.edits import classics_of
from gradrill_graders.judging.judge import load
from gradrill_problems import TOPICS, built_in
from tests.support import question_of, source_of, variant_of

BANK = built_in()
TRIPOS = [f"tripos-q{number}" for number in (1, 2, 3, 4)]


def answers(slug, kind, seed=0):
    parts = question_of(slug, seed).parts.values()
    return [part.answer for part in parts if isinstance(part.answer, kind)]


def test_the_bank_is_whole():
    kinds = [load(source_of(slug)).info.kind for slug in BANK.keys() - TRIPOS]
    assert len(kinds) >= 92  # it may grow, but not shrink
    assert kinds.count("code") >= 38
    assert {file.parent.name for file in BANK.values()} == set(TOPICS)
    assert sum(bool(variant_of(slug).figures) for slug in BANK) >= 20


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize("kind", [Prose, Working])
def test_every_topic_has_a_short_explanation_and_a_short_derivation(topic, kind):
    slugs = (slug for slug, file in BANK.items() if file.parent.name == topic)
    assert any(answers(s, kind) and load(source_of(s)).info.minutes <= 10 for s in slugs)


def test_the_guided_and_written_questions_link_to_each_other():
    for slug in TRIPOS:
        assert f"{slug}-written" in load(source_of(slug)).info.related
        assert slug in load(source_of(f"{slug}-written")).info.related


@pytest.mark.parametrize("paper", ["tripos-4f10-2019-written", "second-written"])
def test_a_written_paper_has_four_questions_of_100_marks_and_no_options(paper):
    questions = [variant_of(slug).parts for slug in PAPERS[paper].pools]
    assert [sum(part.marks for part in parts) for parts in questions] == [100] * 4
    kinds = {part.kind for parts in questions for part in parts}
    assert kinds - {"expression"} == {"working", "prose"}


@pytest.mark.parametrize("paper", ["tripos-4f10-2019", "tripos-4f10-2019-written"])
def test_the_tripos_questions_have_their_23_parts_and_weights(paper):
    weights = {}
    for slug in PAPERS[paper].pools:
        assert "reconstructed" in " ".join(variant_of(slug).statement.split())
        for part in variant_of(slug).parts:
            section = weights.setdefault(slug, {})
            label = part.label.partition(".")[0]
            section[label] = section.get(label, 0) + part.marks
    assert [list(section.values()) for section in weights.values()] == [
        [10, 25, 25, 15, 10, 15],
        [20, 20, 15, 25, 20],
        [10, 30, 15, 25, 20],
        [15, 10, 10, 15, 20, 15, 15],
    ]


@pytest.mark.parametrize("slug", BANK)
def test_it_is_complete(slug):
    info, variant = load(source_of(slug)).info, variant_of(slug)
    assert info.topic == BANK[slug].parent.name
    assert all([info.summary, info.source, info.related, variant.solution])
    assert set(info.related) <= BANK.keys() - {slug}
    if len(variant.parts) >= 4:
        assert variant.hints
        assert list(variant.help) == [part.id for part in variant.parts]
        assert all(help.hints and help.solution for help in variant.help.values())
    else:
        assert len(variant.hints) in (2, 3)
        assert info.minutes < 15 or len(variant.parts) == 1
    if info.kind == "concept" and not answers(slug, Prose):
        pools = (pool for seed in range(12) for pool in answers(slug, Selection, seed))
        assert len({id for pool in pools for id in pool.options} - {NONE_OF_THESE.id}) >= 12
    for code in answers(slug, Code):
        assert len(code.alternatives | extra_solutions(slug).right) >= 2
        classic = {edit.kind.id for edit in classics_of(code.solution)}
        assert len({bug.diagnosis.id for bug in code.bugs} | classic) >= 4
    for figure in (*variant.figures, *variant.solution_figures):
        assert svg(figure).rstrip().endswith("</svg>")
