"""Slips that the coding problems do not list are caught and explained all the same."""

import pytest

from benchmarks.extra_solutions import FOLDER, extra_solutions
from gradrill_problems import built_in
from tests.support import edited, question_of, source_of, variant_of

SLIPS = [
    pytest.param(slug, id, edit, id=f"{slug}: {id} {number}")
    for slug in built_in()
    for id, edits in extra_solutions(slug).wrong.items()
    for number, edit in enumerate(edits, 1)
]


def test_every_file_of_extra_solutions_belongs_to_a_problem():
    assert SLIPS
    assert {file.stem for file in FOLDER.iterdir()} <= built_in().keys()


@pytest.mark.parametrize(("slug", "id", "edit"), SLIPS)
@pytest.mark.long
def test_it_fails_and_gets_a_named_mistake_or_a_line(grader, slug, id, edit):
    code = question_of(slug).parts["a"].answer
    answers = {"a": edited(code.solution, *(text for change in edit.items() for text in change))}
    job = source_of(slug), variant_of(slug), answers, 3
    grade = grader.mark(*job)
    assert grade.verdict in ("partial", "incorrect")
    assert grade.mistakes or grader.mark(*job, pointing=True).pointed_lines

    other_mistakes = {bug.diagnosis for bug in code.bugs if bug.diagnosis.id != id}
    assert other_mistakes.isdisjoint(grade.mistakes)
