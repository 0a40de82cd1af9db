import numpy as np
import pytest
from scipy import stats

from gradrill.reports.insight.fairness import chance_of, hard_variants
from gradrill.reports.insight.first_tries import Tries
from gradrill.reports.insight.items import items
from gradrill.reports.insight.likeness import describe
from gradrill_graders.reports import PartGrade, ShownOption, ShownPart


def questions(rng, students, count=6, chance=lambda skill, place, traits: skill):
    skills = rng.beta(3, 2, students)
    for place in range(count):
        traits = [{"size": int(rng.integers(99)), "kind": "abc"[rng.integers(3)]} for _ in skills]
        chances = [chance(skill, place, t) for skill, t in zip(skills, traits, strict=True)]
        scores = (rng.random(students) < chances).astype(float)
        parts = [{"a": score} for score in scores]
        yield Tries("work", place, f"q{place}", np.arange(students), scores, parts, traits)


def test_discrimination_agrees_with_scipy_and_finds_a_reversed_key():
    rng = np.random.default_rng(0)
    tries = list(questions(rng, 400, chance=lambda skill, place, _: skill if place else 1 - skill))
    found = list(items(tries))
    oracle = stats.pearsonr(tries[1].scores, sum(t.scores for t in tries) - tries[1].scores)
    assert found[1].discrimination == pytest.approx(oracle.statistic)
    assert found[1].interval == pytest.approx(tuple(oracle.confidence_interval()), abs=1e-4)
    assert found[1].mean == pytest.approx(tries[1].scores.mean())
    assert [item.suspect for item in found] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("is_hard", "condition"),
    [(lambda t: t["kind"] == "b", "kind = b"), (lambda t: t["size"] > 70, "size ≥")],
)
def test_a_hard_variant_is_found_with_the_chance_that_scipy_gives(is_hard, condition):
    def chance(skill, place, traits):
        return skill / 3 if place == 2 and is_hard(traits) else skill

    (hard,), _ = hard_variants(list(questions(np.random.default_rng(1), 300, chance=chance)))
    assert (hard.problem, hard.condition.startswith(condition)) == ("q2", True)
    groups = [(hard.students, hard.mean), (hard.others, hard.others_mean)]
    table = [[n * mean, n * (1 - mean)] for n, mean in groups]
    oracle = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
    assert chance_of(hard) == pytest.approx(oracle.pvalue / 2)


def test_fair_courses_rarely_raise_an_alarm_and_small_ones_never_do():
    rng = np.random.default_rng(2)
    assert sum(bool(hard_variants(list(questions(rng, 60)))[0]) for _ in range(200)) <= 16
    small = list(questions(rng, 19, chance=lambda _, place, traits: traits["kind"] != "b"))
    assert hard_variants(small) == ([], 0)
    assert {item.discrimination for item in items(small)} == {None}


@pytest.mark.parametrize(
    ("kind", "typed", "key", "words"),
    [
        ("number", "−1/4", "0.25", "The key with its sign changed"),
        ("number", "19440001", "19440000", "One too many"),
        ("number", "0.8", "0.2", "One minus the key"),
        ("number", "5", "0.2", "One over the key"),
        ("number", "49", "7", "The square of the key"),
        ("number", "3.5", "7", "The key times 1/2"),
        ("number", "2*pi", "2", "The answer 2*pi"),
        ("number", "1/0", "2", "The answer 1/0"),
        ("number", "9" * 400, "2", f"The answer {'9' * 400}"),
        ("shape", "16 x 13", "(13, 16)", "The key's numbers in another order or shape"),
        ("matrix", "[3, 6]", "[1; 2]", "The key times 3"),
        ("expression", "X' X  y", "inv(X' X) X' y", "The answer X'Xy"),
        ("choice", "2,1", "1", "Picks: two"),
        ("choice", "1", "1,2", "Leaves out: two"),
        ("order", "2,1", "1,2", "First leaves the model order with: two"),
    ],
    ids=lambda value: value[:20],
)
def test_wrong_answers_are_described_apart_from_their_numbers(kind, typed, key, words):
    options = (ShownOption("1", "one"), ShownOption("2", "two")) * (kind in ("choice", "order"))
    part = ShownPart("a", kind, "", 1, options=options)
    assert describe(part, typed, key, PartGrade("a", "incorrect")) == words
