"""A problem with no `draw` is published as it is."""

from pathlib import Path

from gradrill.catalogue import starters
from gradrill_graders.judging.judge import load
from tests.quiz import QUIZ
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


def test_its_options_keep_the_order_that_they_speak_of():
    dealt = {load(FIXED).variant(seed).parts[0].options for seed in range(10)}
    assert [[f"{option.label} {option.text}" for option in each] for each in dealt] == [
        ["A L2", "B L1", "C Dropout", "D Both A and B", "E None of the above"]
    ]


def test_a_pool_cannot_name_options_that_may_not_be_dealt(checker):
    (finding,) = checker.check(edited(FIXED, "Choice(options)", "Choice(options, show=3)")).findings
    assert (finding.severity, "Both A and B" in finding.message) == ("error", True)


def test_each_kind_of_quiz_question_passes(checker):
    report = checker.check(QUIZ)
    assert (report.passed, report.seeds, report.findings) == (True, 1, ())


def test_a_key_that_an_earlier_alternative_hides_is_found(checker):
    hiding = 'AnyOf([Alternative(Text("KEY*", wildcards=True), 0.5), '
    assert [f.rule for f in checker.check(edited(QUIZ, "AnyOf([", hiding)).findings] == ["key"]
