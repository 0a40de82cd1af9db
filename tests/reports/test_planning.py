from datetime import date, timedelta
from itertools import pairwise

import pytest
from fsrs import Rating
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_students import exam_mark, the_bank
from gradrill.reports.planner.memory import Outcome, rate, remember
from gradrill.reports.planner.planning import Candidate, minutes_to_meet_all, plan

DAY = date(2030, 1, 1)
CLEAN, FAILED = Outcome(1, 1, 1, 0), Outcome(0, 0, 2, 0)
BANK = [
    Candidate(f"{topic}{n}", topic, str(n // 2), 4 + 3 * n) for topic in "abcd" for n in range(6)
]
MINUTES = {candidate.slug: candidate.minutes for candidate in BANK}


def ago(days, outcome):
    return remember(None, outcome, DAY - timedelta(days))


@pytest.mark.parametrize(
    ("outcome", "before", "rating"),
    [
        (CLEAN, None, Rating.Easy),
        (CLEAN, ago(3, FAILED), Rating.Good),
        (Outcome(1, 1, 1, 1), None, Rating.Hard),
        (Outcome(0, 1, 3, 0), None, Rating.Hard),
        (Outcome(0.9, 0.9, 1, 0), None, Rating.Hard),
        (Outcome(0, 1, 2, 2), None, Rating.Again),
        (Outcome(0.5, 0.7, 2, 0), None, Rating.Again),
    ],
)
def test_a_rating_comes_from_the_mark_the_tries_and_the_hints(outcome, before, rating):
    assert rate(outcome, before) == rating


def test_what_was_failed_comes_back_sooner_and_all_fades():
    clean, failed = ago(0, CLEAN), ago(0, FAILED)
    assert DAY < failed.due < clean.due
    assert clean.expected_mark(DAY) == 1
    assert clean.recall(clean.due) == pytest.approx(0.8, abs=0.01)


def test_the_weakest_topic_comes_first_and_topics_alternate():
    memories = {f"{t}{n}": ago(5, FAILED if t == "c" else CLEAN) for t in "abcd" for n in (0, 1)}
    picks = plan(BANK, memories, DAY, None, 60)
    assert picks[0].slug[0] == "c"
    assert picks[0].why == "New, in one of your weaker topics."
    assert len({pick.slug[0] for pick in picks}) >= 3
    assert all(a.slug[0] != b.slug[0] for a, b in pairwise(picks[:4]))


def test_a_review_that_is_due_goes_before_one_that_is_not():
    memories = {"a0": ago(60, CLEAN), "b0": ago(8, CLEAN)}
    (pick,) = plan([BANK[6], BANK[0]], memories, DAY, None, 4)
    assert (pick.slug, pick.why) == ("a0", "Due for review: you solved it 60 days ago.")


@given(st.integers(3, 30), st.randoms(use_true_random=False))
def test_with_the_minutes_that_are_advised_all_is_met_before_the_exam(days, random):
    memories, minutes = {}, max(minutes_to_meet_all(BANK, {}, days), 5)
    for day in (DAY + timedelta(n) for n in range(days)):
        slugs = [pick.slug for pick in plan(BANK, memories, day, DAY + timedelta(days), minutes)]
        assert len(set(slugs)) == len(slugs) > 0
        lengths = [MINUTES[slug] for slug in slugs]
        assert len(slugs) == 1 or sum(lengths) <= max(1.1 * minutes, minutes + max(lengths) / 2)
        for slug in slugs:
            memories[slug] = remember(memories.get(slug), random.choice([CLEAN, FAILED]), day)
    assert memories.keys() == MINUTES.keys()


@pytest.mark.parametrize("exam", [None, DAY, DAY - timedelta(9), DAY + timedelta(9999)])
def test_there_is_a_plan_whatever_the_date_and_nothing_is_set_twice_in_a_day(exam):
    picks = plan(BANK, {"a0": ago(0, FAILED), "a1": ago(-1, FAILED)}, DAY, exam, 600, ["b0"])
    assert {pick.slug for pick in picks} == MINUTES.keys() - {"a0", "a1", "b0"}


def test_simulated_students_do_better_with_the_plan():
    bank = the_bank()
    marks = {
        name: sum(exam_mark(bank, 21, 60, seed, name) for seed in range(8))
        for name in ("Plan", "Random", "In order")
    }
    assert max(marks, key=marks.get) == "Plan"
