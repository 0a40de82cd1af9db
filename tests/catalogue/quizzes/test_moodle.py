import base64
import math

import pytest

from gradrill.catalogue.quizzes.formulas import formula
from tests.quizzes import (
    Asked,
    answer,
    asked,
    dataset,
    field,
    moodle,
    pinned,
    question,
    read,
    reason,
)
from tests.with_files import picture

YES_OR_NO = answer("Yes") + answer("No", 0)


def one(*arguments, seed=0, **options):
    return asked(moodle(question(*arguments, **options)), seed)


def test_a_choice_keeps_its_settings_and_feedback():
    choice = one(
        "multichoice",
        "Is it?",
        "<defaultgrade>2.5000000</defaultgrade><shuffleanswers>\n 0 \n</shuffleanswers>",
        answer("Yes", "100.00000") + answer("No", -50, "Think again.") + answer("", 0),
        answer("No", 0),
        field("hint", "Draw it.") + field("generalfeedback", "It is."),
        field("correctfeedback", "Die Antwort ist richtig."),
        field("incorrectfeedback", "Die Antwort ist falsch."),
    )
    assert [option.text for option in choice.part.options] == ["Yes", "No"]
    assert (choice.score("Yes"), choice.score("No"), choice.part.marks) == (1, 0, 2.5)
    assert "Think again." in choice.told("No")
    assert (choice.variant.hints, choice.variant.solution) == (("Draw it.",), "It is.")


def test_an_authors_own_feedback_on_a_wrong_answer_is_kept_with_the_solution():
    choice = one("multichoice", "Is it?", YES_OR_NO, field("incorrectfeedback", "See lecture 3."))
    assert choice.variant.solution == "**If you were wrong**\n\nSee lecture 3."


def test_true_or_false_short_answer_and_number():
    truth = one("truefalse", "It is.", answer("true", 0, "No."), answer("false"))
    assert (truth.score("False"), truth.told("True")) == (1, "No.")
    word = one(
        "shortanswer", "Which?", "<usecase>1</usecase>", answer("ReLU"), answer("*", 0, "No.")
    )
    assert (word.score("ReLU"), word.score("relu"), word.told("tanh")) == (1, 0, "No.")
    units = "<units><unit><multiplier>1</multiplier><unit_name>ms</unit_name></unit></units>"
    number = one("numerical", "How long?", answer("4", tolerance=0.5), answer("8", 25), units)
    assert [number.score(n) for n in ("4.5", "4.6", "8")] == [1, 0, 0.25]
    assert number.statement.endswith("Give your answer in ms, as a number alone.")


def test_cloze_has_every_kind_of_gap_with_its_weight():
    cloze = one(
        "cloze",
        r"<table><tr><td>A</td><td>{2:NM:=1,5:0.1~%50%3#Doubled.}</td></tr></table>"
        r"<p>\(x^{2} = \) {:SAC:=R&amp;D} {1:MULTICHOICE_VS:\(\frac{1\}{2\}\)~=\(\sqrt{2}\)}</p>",
    )
    assert cloze.part.marks == 4
    assert cloze.score("1.6", "R&D", r"$\sqrt{2}$") == 1
    assert cloze.score("3", "r&d", r"$\frac{1}{2}$") == 0.25
    assert "| A | ⟦1⟧ |" in cloze.part.sentence


def test_matching_missing_words_and_ordering():
    pairs = [field("subquestion", a, field("answer", b)) for a, b in ["ax", "bx", ("", "y")]]
    assert one("matching", "Match.", *pairs).score("x", "y") == 0.5
    words = [field("selectoption", w, f"<group>{g}</group>") for w, g in ["a1", "b1", "c2", "d2"]]
    gaps = one("gapselect", "[[2]] and [[3]]", *words)
    assert (gaps.score("b", "c"), gaps.score("a", "c")) == (1, 0.5)
    order = one("ordering", "Sort.", answer("b", 2), answer("a", 1), answer("c", 3))
    assert (order.score(*"abc"), order.score(*"cab")) == (1, 0)


def test_a_picture_comes_from_its_field_or_is_reported():
    content = base64.encodebytes(picture(9)).decode()
    shown = one(
        "multichoice",
        '<img src="@@PLUGINFILE@@/plots/r%C3%B6c%20a.png?time=1" alt="A [ROC] curve">'
        '<img src="@@PLUGINFILE@@/lost.png"><img src="https://example.org/a.png" alt="Loss">',
        YES_OR_NO,
        files=f'<file name="röc a.png" path="/plots/" encoding="base64">{content}</file>',
    )
    ((name, kept),) = shown.problem.pictures.items()
    assert kept == picture(9)
    assert shown.statement == (
        rf"![A \[ROC\] curve]({name})(missing picture)"
        "[Open the picture: Loss](https://example.org/a.png)"
    )
    assert "lost.png is not in the file" in shown.notes


def calculated(text, key, *sets, kind="calculated", **settings):
    return moodle(question(kind, text, answer(key, **settings), *sets))


def test_a_calculated_question_has_a_variant_for_each_set_that_has_an_answer():
    text = r"With {a}, {b c} and {={a}*2}, find \(\frac{{a}}{x} + e^{a}\)."
    sets = dataset("a", "1.50", 4, 9), dataset("b c", 2, 0, -3)
    (problem,) = read(calculated(text, "pow({a}, 2) / {b c}", *sets, tolerance=0.01)).problems
    variants = {each.statement: each for each in (Asked(problem, seed) for seed in range(9))}
    first, last = (variants[statement] for statement in sorted(variants))
    assert first.statement == r"With 1.50, 2 and 3, find $\frac{{1.50}}{x} + e^{1.50}$."
    assert [first.score(n) for n in ("1.125", "1.136", "1.137")] == [1, 1, 0]
    assert last.score("-27") == 1


@pytest.mark.parametrize(
    ("kind", "tolerance", "right", "wrong"),
    [
        (1, 0.5, (5, 15), (4.9, 15.1)),
        (2, 0.5, (9.5, 10.5), (9.4, 11)),
        (3, 1, (5, 20), (4.9, 20.1)),
    ],
)
def test_relative_nominal_and_geometric_tolerances(kind, tolerance, right, wrong):
    only = asked(
        calculated("{a}?", "2*{a}", dataset("a", 5), tolerance=tolerance, tolerancetype=kind)
    )
    assert only.statement == "5?"
    assert [only.score(str(n)) for n in (*right, *wrong)] == [1, 1, 0, 0]


def test_values_are_drawn_from_their_range_if_none_came():
    file = calculated("Double {a}", "2*{a}", dataset("a", low=10, high=20), tolerance=0.001)
    drawn = asked(file)
    assert 10 <= (value := float(drawn.statement.split()[1])) <= 20
    assert drawn.score(str(2 * value)) == 1
    assert read(file).problems == read(file).problems


def test_a_calculated_choice_never_offers_its_answer_twice(checker):
    options = [
        answer("{={a}*{a}}", correctanswerlength=1, correctanswerformat=1),
        answer("{={a}+{a}}", 0, correctanswerlength=1, correctanswerformat=1),
    ]
    file = moodle(question("calculatedmulti", "Square {a}.", *options, dataset("a", 2, 3, 0.5)))
    (problem,) = read(file).problems
    shown = {tuple(Asked(problem, seed).options) for seed in range(9)}
    assert shown == {("6.0", "9.0"), ("0.3", "1.0")}
    assert checker.check(pinned(problem), 10).passed


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-{x}**2 + 7 % 4 * 2", -9 + 6),
        ("2**-1 - -{x}", 3.5),
        ("log(exp({x})) + log10(1e3) + log(8, 2)", 9),
        ("round(2.5) + round(-0.125, 2) + floor(-0.5)", 3 - 0.13 - 1),
        ("sin(deg2rad(30)) * pi()", math.pi / 2),
        ("{x} > 2 && {x} != 4 ? max(1, {x}, 2) : 1/0", 3),
    ],
)
def test_formulas_mean_what_they_do_in_moodle(text, value):
    assert formula(text)({"x": 3}) == pytest.approx(value)


@pytest.mark.parametrize(
    ("key", "why"),
    [
        ("__import__('os').getpid()", "cannot be read"),
        ("exit(1)", "uses exit, which is unknown"),
        ("{a}.real", "cannot be read"),
        ("pow({a})", "too few or too many values"),
        ("9**9**9**{a}", "a formula has no value"),
        ("-" * 1500 + "1", "nested too deeply"),
        ("{a} + {hidden}", "depends on a value that its text does not show"),
    ],
)
def test_a_formula_that_is_not_arithmetic_is_left_out(key, why):
    assert why in reason(calculated("{a}?", key, dataset("a", 2, 2), dataset("hidden", 1, 2)))


def test_other_types_are_listed_with_their_names():
    category = f'<question type="category">{field("category", "$course$/top/SVMs")}</question>'
    others = question("coderunner", "Write it.", name="Loop"), question("description", "Read.")
    quiz = read(moodle(category, *others, question("multichoice", "Is it?", YES_OR_NO)))
    assert [(omission.label, omission.reason) for omission in quiz.left_out] == [
        ("Question 1 (Loop)", "Gradrill has nothing like Moodle's “coderunner” questions."),
        ("Question 2 (A name)", "It is only text, and asks for no answer."),
    ]
    assert [(p.number, p.info.topic) for p in quiz.problems] == [(3, "SVMs")]
