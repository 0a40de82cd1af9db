from collections import Counter
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradrill_graders.answers import Choice, Order, Step, false, true
from gradrill_graders.answers.choice import NONE_OF_THESE

T1, T2, T3 = (true(f"Truth {n}.", f"Because {n}.") for n in (1, 2, 3))
F1, F2, F3 = (false(f"Myth {n}.", f"Not so {n}.", f"myth-{n}") for n in (1, 2, 3))
POOL = [T1, T2, T3, F1, F2, F3]


def ids(*options):
    return ",".join(option.id for option in options)


def dealt(answer, seeds=300):
    return [answer.showing(answer.deal(np.random.default_rng(seed))) for seed in range(seeds)]


@pytest.mark.parametrize(
    ("ticked", "score", "mistakes"),
    [
        ([T2, T1], 1, []),
        ([T1], Fraction(1, 2), ["statement-missed"]),
        ([T1, T2, F1], Fraction(2, 3), ["myth-1"]),
        ([F1], 0, ["myth-1", "statement-missed"]),
        ([NONE_OF_THESE], 0, ["statement-missed"]),
        ([T1, T2, NONE_OF_THESE], 0, []),
    ],
)
def test_a_wrong_tick_offsets_a_right_one(ticked, score, mistakes):
    check = Choice([T1, T2, F1, F2, F3], many=True).check(ids(*ticked))
    assert (check.score, [mistake.id for mistake in check.mistakes]) == (score, mistakes)


def test_ticking_everything_earns_nothing_and_the_key_everything():
    for choice in dealt(Choice(POOL, many=True, show=3)):
        *statements, none = choice.options.values()
        assert choice.check(ids(*statements)).score == 0
        assert choice.check(ids(*statements, none)).score == 0
        assert choice.check(choice.key_text).verdict == "correct"


@pytest.mark.parametrize("options", [{"many": True}, {"none": True}])
def test_none_of_these_is_sometimes_right(options):
    keys = Counter(choice.key_text for choice in dealt(Choice(POOL, show=3, **options)))
    assert 30 < keys[NONE_OF_THESE.id] < 110


@pytest.mark.parametrize("pick", [True, False])
def test_a_single_choice_has_one_right_option_in_no_fixed_place(pick):
    places = Counter()
    for choice in dealt(Choice(POOL, show=4, pick=pick)):
        (right,) = (id for id in choice.options if choice.check(id).verdict == "correct")
        assert choice.options[right].holds == pick
        places[list(choice.options).index(right)] += 1
    assert min(places[place] for place in range(4)) > 50


def test_explanations_of_what_was_missed_wait_until_the_answer_is_right():
    choice = Choice(POOL, many=True)
    wrong, right = choice.check(ids(T1, F2)), choice.check(ids(T1, T2, T3))
    assert "Not so 2." in wrong.mistakes[0].message
    assert "Because" not in repr(wrong)
    assert len(right.notes) == 6


def test_an_id_does_not_depend_on_the_truth():
    assert true("Same.", "Yes.").id == false("Same.", "No.").id


@pytest.mark.parametrize("typed", ["", "A", ids(T1, F1), ids(T1, T1), ids(T2)])
def test_what_is_not_one_of_the_options_shown_is_unreadable(typed):
    assert Choice(POOL, show=2).showing([T1.id, F1.id]).check(typed).verdict == "unreadable"


@pytest.mark.parametrize(
    ("pool", "options"),
    [
        ([T1, T2], {"many": True}),
        ([F1, F2], {}),
        ([T1, T2, F1], {}),
        ([T1, T1, F1], {"many": True}),
    ],
)
def test_a_pool_that_cannot_make_a_fair_question_is_refused(pool, options):
    with pytest.raises(ValueError, match=r"Cannot show|same text"):
        Choice(pool, **options)


FORWARD = Step("Forward.", "Nothing has been computed.", "no-forward")
LEFT, RIGHT = (Step(text, after=[FORWARD]) for text in ("Left.", "Right."))
UPDATE = Step("Update.", after=[LEFT, RIGHT])
DECOY = Step("Decoy.", "It is beside the point.", "decoy")
STEPS = [FORWARD, LEFT, RIGHT, UPDATE]


def test_exactly_the_orders_that_respect_the_dependencies_are_right():
    order = Order(STEPS, [DECOY])
    answers = (chosen for n in range(1, 6) for chosen in permutations([*STEPS, DECOY], n))
    right = [list(chosen) for chosen in answers if order.check(ids(*chosen)).verdict == "correct"]
    assert right == [STEPS, [FORWARD, RIGHT, LEFT, UPDATE]]


@pytest.mark.parametrize(
    ("chosen", "score", "mistake"),
    [
        ([LEFT, RIGHT, UPDATE], 0, "no-forward"),
        ([FORWARD, LEFT, UPDATE, RIGHT], Fraction(1, 2), "step-too-early"),
        ([FORWARD, RIGHT, LEFT], Fraction(3, 4), "steps-missing"),
        ([*STEPS, DECOY], Fraction(4, 5), "decoy"),
    ],
)
def test_an_order_scores_up_to_its_first_slip(chosen, score, mistake):
    check = Order(STEPS, [DECOY]).check(ids(*chosen))
    assert (check.score, check.mistakes[0].id) == (score, mistake)


def test_steps_are_never_dealt_in_an_order_that_works():
    for order in dealt(Order(STEPS, [DECOY, Step("Another.")], show=1), 100):
        steps = [step for step in order.options.values() if step in STEPS]
        assert len(order.options) == 5
        assert order.check(ids(*steps)).verdict != "correct"


@given(st.text())
def test_arbitrary_text_is_unreadable(typed):
    for answer in (Choice(POOL, many=True), Order(STEPS)):
        assert answer.check(typed).verdict == "unreadable"
