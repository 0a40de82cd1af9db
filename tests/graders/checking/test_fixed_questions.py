"""A problem with no `draw` is published as it is."""

from pathlib import Path

from gradrill.catalogue import starters
from tests.support import edited

FIXED = (Path(__file__).parent / "cases" / "fixed_mcq.txt").read_text()


def test_a_fixed_question_passes_on_one_seed(checker):
    report = checker.check(FIXED)
    assert (report.passed, report.seeds, report.findings) == (True, 1, ())


def test_every_option_of_a_fixed_question_is_still_checked(checker):
    report = checker.check(edited(FIXED, '"Dropout"', '"$Dropout"'))
    assert [finding.rule for finding in report.findings] == ["text"]


def test_a_pool_with_no_draw_is_tried_on_every_seed(checker):
    report = checker.check(starters.source("choice"), 20)
    assert (report.passed, report.seeds) == (True, 20)
