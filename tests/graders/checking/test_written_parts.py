"""The publishing check and regrading, for derivations and explanations."""

import pytest

from gradrill.catalogue import starters
from gradrill_graders.checking import text, written
from gradrill_graders.checking.checker import Checker
from gradrill_graders.flaws import Flaw
from gradrill_graders.judging.judge import load
from gradrill_graders.judging.restating import restate
from tests.support import edited

WORKING, PROSE = starters.source("working"), starters.source("prose")


def drawn(source):
    variant = load(source).variant(0)
    return load(source).question(variant.parameters), variant


def flaws(source):
    question, variant = drawn(source)
    found = [*written.flaws(question, variant, 0), *text.flaws(question)]
    return [(flaw.rule, str(flaw)) for flaw in found]


@pytest.mark.parametrize(
    ("changes", "rule", "words"),
    [
        (
            ["2 X^T (X w - y)", "2 X^T (y - X w)"],
            "key",
            "Line 1 of the model working of part a is false",
        ),
        (["2 X^T (X w - y)", "2 X^T (X w - y"], "key", "is unreadable"),
        (["    w = (X^T X + {c} I)^-1 X^T y", ""], "key", "marked partial"),
        (["    (X^T X + {c} I) w = X^T y", ""], "key", "does not reach the milestone"),
        (['f"X^T X w + {c} w = X^T y"', 'f"w = (X^T X + {c} I)^-1 X^T y"'], "empty", "bare answer"),
        (["+ {c} norm(w)^2", "- {c} norm(w)^2"], "key", "is false"),
        (["At the minimum", "dz/dX = dz/dX, where z = X^T X\n At the minimum"], "mutant", "line 2"),
    ],
)
def test_a_flawed_model_is_refused(changes, rule, words):
    assert any(
        rule == found and words in message for found, message in flaws(edited(WORKING, *changes))
    )


def test_a_point_is_checked_as_text():
    [(rule, message)] = flaws(edited(PROSE, "so the model overfits", "so $it overfits"))
    assert (rule, "no partner" in message) == ("text", True)


@pytest.mark.long
def test_a_derivation_need_not_vary():
    checker = Checker()
    try:
        assert checker.check(edited(WORKING, "rng.integers(2, 30)", "2"), seeds=5).findings == ()
    finally:
        checker.close()


def test_the_model_is_typeset_for_the_solution():
    _, variant = drawn(WORKING)
    assert [line.status for line in variant.workings["a"]] == ["read", "words", "read", "read"]
    assert variant.workings["a"][0].latex.startswith(r"\frac{\partial L}{\partial w} = 2")
    assert (variant.parts[0].find, variant.parts[0].symbols[-1].text) == ("w", "d")


def test_a_regrade_takes_a_new_scheme_or_new_milestones():
    question, _ = drawn(edited(PROSE, "A penalty, or fewer features,", "A penalty"))
    assert restate(question, drawn(PROSE)[1]).schemes["a"][2].text.startswith("A penalty makes")
    question, _ = drawn(edited(WORKING, 'marks=1, name="the gradient"', "marks=0.5"))
    assert restate(question, drawn(WORKING)[1]) == drawn(WORKING)[1]


def test_a_regrade_refuses_to_ask_for_something_else():
    question, _ = drawn(edited(WORKING, 'find="w"', 'find="w^2"'))
    with pytest.raises(Flaw, match="something else"):
        restate(question, drawn(WORKING)[1])
