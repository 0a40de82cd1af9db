"""Short texts, alternatives, matching and blanks, and choices that keep their order."""

from collections import Counter
from fnmatch import fnmatchcase
from fractions import Fraction

import numpy as np
import pytest

from gradrill_graders.answers import (
    Alternative,
    AnyOf,
    Blanks,
    Choice,
    Gap,
    Matching,
    Matrix,
    Mistake,
    Number,
    Order,
    Pair,
    Step,
    Text,
    TrueFalse,
    false,
    true,
)
from gradrill_graders.authoring import Part, Question
from tests.quiz import id_of


def shown(answer, seed=0):
    question = Question("", [Part("", answer)])
    return question.variant({}, question.deal(np.random.default_rng(seed))).parts[0]


def orders(choice):
    return {tuple(option.text for option in shown(choice, seed).options) for seed in range(30)}


def choice_of(*texts, **options):
    return Choice([true(texts[0]), *map(false, texts[1:])], **options)


def ticks(*texts):
    return ",".join(map(id_of, texts))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Both A and B", "ABCD"),
        ("A and C only", "ABCD"),
        ("**A**, **B** & **C**", "ABCD"),
        ("A, but not B", "ABCD"),
        ("Both A and B, since each is convex", "ABCD"),
        ("Same as option B", "ABCD"),
        ("Only B", "ABCD"),
        ("Sowohl A und B", "ABCD"),
        ("Neither (a) nor (b)", "abcd"),
        ("a) and c) are correct.", "abcd"),
        ("Options 1 and 3", "1234"),
        ("Both (i) and (ii)", ["i", "ii", "iii", "iv"]),
    ],
)
def test_an_option_that_names_others_keeps_the_order_and_labels_them(text, labels):
    choice = choice_of("Lasso", "Ridge", "Dropout", text)
    assert orders(choice) == {("Lasso", "Ridge", "Dropout", text)}
    assert [option.label for option in shown(choice).options] == list(labels)


@pytest.mark.parametrize(
    "text",
    [
        "A larger step",
        "$A$ and $B$ commute",
        "Layers 1 and 2",
        "X and Y",
        "No",
        "A-B testing",
        "All weights above zero",
        "Vitamin C",
        "Give the answer a name",
        "1, 2, 9",
        "O(a) or O(b)",
    ],
)
def test_other_options_are_shuffled_with_no_labels(text):
    choice = choice_of("Lasso", "Ridge", text)
    assert {order.index(text) for order in orders(choice)} == {0, 1, 2}
    assert not any(option.label for option in shown(choice).options)


@pytest.mark.parametrize("texts", [("Only A", "Only B", "Both A and B"), ("3", "5", "1 and 2")])
def test_letters_and_numbers_that_mean_something_else_are_not_made_labels(texts):
    assert not any(option.label for option in shown(choice_of(*texts)).options)


@pytest.mark.parametrize(
    "text",
    [
        "None of the above",
        "all of the above.",
        "*None* of these",
        "Neither",
        "Both of them",
        "None of the other answers is right",
        "Ninguna de las anteriores",
        "It is none of the above",
    ],
)
def test_an_option_that_sums_up_the_others_comes_last(text):
    for show in (None, 3):
        found = orders(choice_of(text, "Lasso", "Ridge", "Dropout", show=show))
        assert len(found) > 1
        assert {order[-1] for order in found} == {text}


def test_the_above_in_the_middle_keeps_what_is_above_it():
    texts = ("Lasso", "Ridge", "Both of the above", "Dropout", "None of the above")
    assert orders(choice_of(*texts)) == {texts}


def test_an_author_can_keep_the_order_or_pin_an_option():
    kept = choice_of("Low", "Middling", "High", shuffle=False)
    assert orders(kept) == {("Low", "Middling", "High")}
    assert [option.label for option in shown(kept).options] == ["A", "B", "C"]
    pinned = Choice([false("It depends", last=True), true("Up"), false("Down")])
    assert orders(pinned) == {("Up", "Down", "It depends"), ("Down", "Up", "It depends")}


def test_none_of_these_is_not_added_beside_the_authors_own_or_against_their_word():
    assert len(shown(choice_of("x", "y", many=True)).options) == 3
    assert len(shown(choice_of("x", "None of the above", many=True)).options) == 2
    every = Choice([true("x"), true("y")], many=True, none=False)
    assert len(shown(every).options) == 2
    assert [every.check(ticks(*texts)).score for texts in ("x", "xy")] == [0.5, 1]


def test_options_with_shares_are_all_shown_and_scored_by_them():
    one = Choice([true("w", share=1), true("x", share=1), false("y", share=0.5), false("z")])
    assert len(shown(one).options) == 4
    assert [one.check(ticks(text)).score for text in "wxyz"] == [1, 1, 0.5, 0]
    thirds = [true(text, share=0.3333333) for text in "wxy"]
    many = Choice([*thirds, false("z", share=-0.5)], many=True, none=False)
    scores = [many.check(ticks(*texts)).score for texts in ("wxy", "wx", "wxyz", "wz")]
    assert scores == [1, Fraction(2, 3), 0.5, 0]


@pytest.mark.parametrize("holds", [True, False])
def test_true_or_false_looks_the_same_whatever_its_key(holds):
    answer = TrueFalse(holds, right="Yes.", wrong="No.")
    assert {shown(answer, seed) for seed in range(10)} == {shown(TrueFalse(True))}
    assert answer.check(ticks(str(holds))).notes == ("Yes.",)
    wrong = answer.check(ticks(str(not holds)))
    assert (wrong.verdict, wrong.mistakes[0].message) == ("incorrect", "No.")


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (
            "naïve Bayes",
            [" NAIVE\u00a0 bayes.", "nai\u0308ve Bayes", "naive\u200b Bayes"],
            ["Bayes"],
        ),
        ("k-means", ["K means", "kmeans", "k–means", "k - means"], ["k-medians", "means"]),
        ("asymmetric", ["ａｓｙｍｍｅｔｒｉｃ"], ["a symmetric", "not asymmetric"]),
        ("overfitting", ["over-fitting", "overﬁtting"], ["overfit"]),
        ("Bayes' rule", ["Bayes’ rule"], []),
        ("O(n²)", ["o( n^2 )"], ["O(n2)"]),
        ("x-y", ["x − y"], ["xy", "x y"]),
        ("-1", ["−1"], ["1"]),
        ("1.5", ["1.5."], ["15", "1 5"]),
        ("ŷ", ["y\u0302"], ["y"]),
        ("C++", ["c ++"], ["C", "C#"]),
        ("Straße", ["STRASSE"], []),
        ("Łódź", ["lodz"], []),
        ("мой", ["МОЙ"], ["мои"]),
        ("がく", ["か\u3099く"], ["かく"]),
        ("A*", ["a*"], ["A", "A star", "A\ue000"]),
    ],
)
def test_a_text_is_right_however_it_is_spelt_out(key, right, wrong):
    verdicts = [Text(key).check(typed).verdict for typed in (key, *right, *wrong)]
    assert verdicts == ["correct"] * (1 + len(right)) + ["incorrect"] * len(wrong)


def test_case_and_accents_count_when_asked_for():
    assert [Text("ReLU", case=True).check(t).score for t in ("ReLU ", "relu")] == [1, 0]
    assert [Text("où", accents=True).check(t).score for t in ("OU\u0300", "ou")] == [1, 0]


def test_wildcards_agree_with_the_shells():
    rng = np.random.default_rng(0)
    for _ in range(400):
        key, typed = ("".join(rng.choice(list(of), rng.integers(1, 6))) for of in ("ab*", "ab"))
        answer = Text(key, wildcards=True)
        assert answer.check(typed).score == fnmatchcase(typed, key), (key, typed)
        assert answer.check(answer.key_text).score == 1


@pytest.mark.parametrize(
    ("key", "typed", "score"),
    [
        (r"A\*", "a*", 1),
        (r"A\*", "ab", 0),
        ("* descent", "(S)GD descent", 1),
        ("* descent", "iridescent", 0),
        ("*a" * 200 + "b", "a" * 1000, 0),
    ],
    ids=range(5),
)
def test_wildcards_at_the_edges(key, typed, score):
    answer = Text(key, wildcards=True)
    assert (answer.check(typed).score, answer.check(answer.key_text).score) == (score, 1)


def test_a_text_names_a_mistake_and_refuses_what_is_empty_or_too_long():
    check = Text("lasso").check("Ridge.", [Mistake("ridge", "ridge", "That is $L_2$.")])
    assert check.mistakes[0].id == "ridge"
    assert {Text("x").check(t).verdict for t in (" \u200b", "x" * 1001)} == {"unreadable"}


@pytest.mark.parametrize(("low", "high"), [(-5, 5), (-0.1, 0.1), (1e6 + 0.1, 1e6 + 0.2), (3, 3)])
def test_a_range_has_both_of_its_ends_and_no_more(low, high):
    scores = [Number.between(low, high).check(repr(x)).score for x in (low, high, high + 1e-4)]
    assert scores == [1, 1, 0]


def test_the_first_alternative_that_matches_decides():
    answer = AnyOf(
        [
            Alternative(Number(1820, exact=True), 0, "Too round.", "round"),
            Alternative(Number(1822, exact=True), explanation="Yes."),
            Alternative(Number(1822, absolute=2), 0.5),
        ],
        otherwise="See the notes.",
    )
    checks = [answer.check(typed) for typed in ("1820", "1822", "1824", "5", "((")]
    assert [(c.verdict, c.score, [m.id for m in c.mistakes]) for c in checks] == [
        ("incorrect", 0, ["round"]),
        ("correct", 1, []),
        ("partial", 0.5, []),
        ("incorrect", 0, ["otherwise"]),
        ("unreadable", 0, []),
    ]
    assert (answer.key_text, checks[1].notes) == ("1822", ("Yes.",))


MATCHING = Matching([Pair("a", "x", "Why."), Pair("b", "y"), Pair("c", "x")], ["z", "y"])


def test_each_item_earns_its_share():
    assert MATCHING.check(MATCHING.key_text).score == 1
    check = MATCHING.check(f"3: {id_of('x')}\r\n1: {id_of('z')}")
    assert (check.score, check.message) == (Fraction(1, 3), "Item 1 is wrong. Item 2 is empty.")
    assert [mistake.message for mistake in check.mistakes] == ["**Item 1.** Why."]


@pytest.mark.parametrize(
    "typed", ["", "1:", "x", f"4: {id_of('x')}", f"1: {ticks('x', 'y')}", "1: 2\n1: 2", "1: zz"]
)
def test_what_is_not_one_match_for_each_item_is_unreadable(typed):
    assert MATCHING.check(typed).verdict == "unreadable"


def test_what_is_shown_of_matching_says_nothing_of_its_key():
    other = Matching([Pair("a", "z"), Pair("b", "x"), Pair("c", "y")])
    assert shown(other).gaps == shown(MATCHING).gaps
    seen = Counter(shown(MATCHING, seed).options for seed in range(300))
    assert {*seen} == {shown(other, seed).options for seed in range(60)}
    assert (len(seen), min(seen.values()) > 30) == (6, True)


BLANKS = Blanks(["[[1]] ", Gap(Text("a: b"), 2), " ", Number(0.5), choice_of("up", "down")])


def test_blanks_share_the_marks_by_weight():
    assert shown(BLANKS).sentence == "[[1]] ⟦1⟧ ⟦2⟧⟦3⟧"
    answers = (BLANKS.key_text, "1: A:B", "2: 1/2", f"1: x\n2: 7\n3: {id_of('up')}")
    assert [BLANKS.check(typed).score for typed in answers] == [1, 0.5, 0.25, 0.25]
    assert BLANKS.check(answers[-1]).message == "Blanks 1 and 2 are wrong."


def test_an_unreadable_blank_is_sent_back_or_else_costs_only_its_own_marks():
    check = BLANKS.check("1: a: b\n2: ((")
    assert (check.verdict, check.message[:8]) == ("unreadable", "Blank 2:")
    check = BLANKS.check_finally("1: a: b\n2: ((")
    assert (check.score, check.first_unreadable) == (0.5, 2)


@pytest.mark.parametrize(
    "make",
    [
        Text,
        lambda: Text(" "),
        lambda: Text(["a", "b"]),
        lambda: TrueFalse("False"),
        lambda: true("x", share=50),
        lambda: Number.between(2, 1),
        lambda: AnyOf([Alternative(Text("x"), 0.5)]),
        lambda: AnyOf([Alternative(Text("x")), Alternative(Number(1))]),
        lambda: Matching([Pair("a", "x")]),
        lambda: Matching([Pair("a", "x"), Pair("a", "y")]),
        lambda: Blanks("No blank."),
        lambda: Blanks(["⟦1⟧", Text("x")]),
        lambda: Blanks([Matrix([1, 2])]),
        lambda: Blanks([Text("x")] * 101),
    ],
)
def test_a_key_that_makes_no_sense_is_refused(make):
    with pytest.raises((TypeError, ValueError)):
        make()


@pytest.mark.parametrize(
    "answer",
    [
        choice_of("<<right>>", "<<wrong>>"),
        Blanks([choice_of("<<right>>", "<<wrong>>")]),
        Matching([Pair("a", "<<right>>")], ["<<wrong>>"]),
        Order([Step("<<right>>"), Step("<<wrong>>")]),
    ],
)
def test_an_options_id_says_no_more_than_its_text_and_stored_ids_still_work(answer):
    question = Question("", [Part("", answer)], values={"right": 3, "wrong": 4})
    rng = np.random.default_rng(0)
    for dealt, text in ((question.deal(rng), "3"), ({"a": answer.deal(rng)}, "<<right>>")):
        key = question.variant({}, dealt).keys["a"]
        assert id_of(text) in key
        assert question.answer("a", dealt).check(key).score == 1
