"""Slips that the coding problems do not list are caught and explained all the same.

Explaining them all takes minutes, so `benchmarks.unlisted_mistakes` does that.
"""

import pytest

from benchmarks.extra_solutions import FOLDER, extra_solutions
from gradrill_problems import built_in
from tests.graders.code.test_pointing_further import UNHURRIED
from tests.support import edited, question_of, source_of, variant_of

SLIPS = {slug: wrong for slug in built_in() if (wrong := extra_solutions(slug).wrong)}


def made(code, edit):
    return {"a": edited(code.solution, *(text for change in edit.items() for text in change))}


def test_every_file_of_extra_solutions_belongs_to_a_problem():
    assert SLIPS
    assert {file.stem for file in FOLDER.iterdir()} <= built_in().keys()


@pytest.mark.parametrize("slug", SLIPS)
@pytest.mark.long
def test_each_fails_and_the_first_gets_a_named_mistake_or_a_line(grader, slug):
    code, problem = question_of(slug).parts["a"].answer, source_of(slug) + UNHURRIED
    variant = variant_of(slug)
    for edit in (edit for edits in SLIPS[slug].values() for edit in edits):
        grade = grader.verdict(problem, variant, made(code, edit), 3)
        assert grade.verdict in ("partial", "incorrect"), edit

    id, (edit, *_) = next(iter(SLIPS[slug].items()))
    grade = grader.mark(problem, variant, made(code, edit), 3, pointing=True)
    assert grade.mistakes or grade.pointed_lines
    other_mistakes = {bug.diagnosis for bug in code.bugs if bug.diagnosis.id != id}
    assert other_mistakes.isdisjoint(grade.mistakes)
