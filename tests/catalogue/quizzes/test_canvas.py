import pytest

from tests.quizzes import (
    Asked,
    asked,
    condition,
    equal,
    item,
    manifest,
    qti,
    read,
    reason,
    response,
    zipped,
)
from tests.with_files import picture


def one(*arguments, **options):
    return asked(qti(item(*arguments, **options)))


def choice(text="Which?", **options):
    return item("multiple_choice", text, response("r", *"abcdef"), condition(equal("a")), **options)


def test_only_a_condition_that_scores_marks_an_answer_as_right():
    question = one(
        "multiple_choice",
        "Which?",
        response("r", "a", "b", ""),
        condition(equal("b"), 0, "b_fb"),
        condition(equal("a"), feedback="correct_fb"),
        feedback={"b_fb": "Not b.", "correct_fb": "Good.", "general_fb": "It is a."},
        points_possible=3,
    )
    assert (question.score("a"), question.score("b"), question.part.marks) == (1, 0, 3)
    assert "Not b." in question.told("b")
    assert question.variant.solution == "It is a.\n\n**If you were right**\n\nGood."


def test_multiple_answers_list_the_wrong_ones_under_not():
    tests = f"<and>{equal('a')}<not>{equal('b')}</not>{equal('c')}</and>"
    ticks = response("r", *"abc", cardinality="Multiple")
    question = one("multiple_answers", "Which?", ticks, condition(tests))
    assert (question.score("a", "c"), question.score("a"), question.score(*"abc")) == (1, 0.5, 0)


def test_a_blanks_labels_are_its_answers_and_a_drop_downs_are_its_options():
    gaps = response("response_x", "mean", "average") + response("response_y", "low", "high")
    right = condition(equal("mean", "response_x")), condition(equal("high", "response_y"))
    blanks = one("fill_in_multiple_blanks", "The [x] of [0, 1] is [y].", gaps, *right)
    assert blanks.part.sentence == r"The ⟦1⟧ of \[0, 1\] is ⟦2⟧."
    assert not any(gap.options for gap in blanks.part.gaps)
    assert (blanks.score("Average", "high"), blanks.score("mode", "high")) == (1, 0.5)
    lists = one("multiple_dropdowns", "The [x] is [y].", gaps, *right)
    assert (lists.score("mean", "high"), lists.score("average", "high")) == (1, 0.5)


def test_a_regular_expression_is_not_taken_for_an_answer():
    gap = response("response_x", "a+", attributes='scoring_algorithm="TextRegex"')
    assert "regular expression" in reason(qti(item("fill_in_multiple_blanks", "[x]", gap)))


def test_numbers_have_margins_and_ranges():
    def bounds(low, high):
        return equal(low, test="vargte") + equal(high, test="varlte")

    near = condition(f"<or>{equal(2.5)}<and>{bounds(2.4, 2.6)}</and></or>")
    question = one("numerical", "How much?", response("r"), near, condition(bounds(7, 9)))
    assert [question.score(n) for n in ("2.4", "2.6", "2.7", "7", "9.1")] == [1, 1, 0, 1, 0]
    assert question.variant.keys["a"] == "2.5"


def test_matching_categories_and_ordering():
    lists = response("p", *"xyz", prompt="a") + response("q", *"xyz", prompt="b")
    right = condition(equal("x", "p")), condition(equal("y", "q"))
    matching = one("matching", "Match.", lists, *right)
    assert matching.score(*({"a": "x", "b": "y"}[gap.text] for gap in matching.part.gaps)) == 1
    sorting = one("categorization", "Sort.", lists, *right)
    places = {"x": "a", "y": "b", "z": "None of these"}
    assert sorting.score(*(places[gap.text] for gap in sorting.part.gaps)) == 1
    steps = response("r", *"abc", cardinality="Ordered")
    order = one("ordering", "Order.", steps, condition("".join(map(equal, "bca"))))
    assert (order.score(*"bca"), order.score(*"abc")) == (1, 0)


@pytest.mark.parametrize(
    ("tolerance", "right", "wrong"),
    [("0", ("0.33", "0.333", "1/3"), ("0.34", "0.32")), ("10%", ("0.3", "0.36"), ("0.29", "0.37"))],
)
def test_a_formula_is_marked_by_its_stored_answers(tolerance, right, wrong):
    sets = "".join(
        f'<var_set><var name="n">{n}</var><answer>{value}</answer></var_set>'
        for n, value in ((3, "0.33"), (4, "2.5*10^-1"))
    )
    more = (
        f"<itemproc_extension><calculated><answer_tolerance>{tolerance}</answer_tolerance>"
        '<formulas decimal_places="2"><formula>m = n^2</formula><formula>n / m</formula></formulas>'
        f"<var_sets>{sets}</var_sets></calculated></itemproc_extension>"
    )
    file = qti(item("calculated", "Invert [n].", response("r"), condition("<other/>"), more=more))
    variants = {each.statement: each for each in (asked(file, seed) for seed in range(4))}
    assert [variants["Invert 3."].score(n) for n in (*right, *wrong)] == [1] * len(right) + [0, 0]
    assert [variants["Invert 4."].score(n) for n in ("0.25", "0.33")] == [1, 0]


def test_an_item_of_no_named_type_is_read_by_how_it_is_built():
    scores = condition(equal("True"), 0), condition(equal("False"), 10)
    assert one("", "It is.", response("r", "True", "False"), *scores).score("False") == 1
    assert one("", "Name it.", response("r"), condition(equal("PCA"))).score("pca") == 1
    assert one("", "Discuss.", response("r")).part.kind == "prose"


def test_a_passage_comes_before_its_questions():
    quiz = read(qti(item("text_only", "Read.", id="p"), choice(parent_stimulus_item_ident="p")))
    assert Asked(quiz.problems[0]).statement == "Read.\n\nWhich?"


def test_a_course_export_is_read_from_canvass_own_copies():
    shown = choice('<img alt="Plot" src="$IMS-CC-FILEBASE$/Quiz%20Files/a.png?canvas_download=1">')
    banked = item("essay", "Discuss.", response("r"))
    group = "<section><selection_ordering><sourcebank_ref>far</sourcebank_ref></selection_ordering>"
    settings = "<quiz><shuffle_answers>false</shuffle_answers></quiz>"
    quiz = read(
        zipped(
            {
                "course/imsmanifest.xml": manifest("q/assessment_qti.xml"),
                "course/q/assessment_qti.xml": qti(choice("The lossy copy")),
                "course/q/assessment_meta.xml": settings,
                "course/non_cc_assessments/b.xml.qti": qti(shown, banked, within="objectbank"),
                "course/non_cc_assessments/q.xml.qti": qti(shown, f"{group}</section>"),
                "course/web_resources/Quiz Files/a.png": picture(1),
                "course/web_resources/Other/a.png": picture(2),
                "__MACOSX/course/._imsmanifest.xml": "\0",
            }
        )
    )
    first, second = quiz.problems
    assert (list(first.pictures.values()), first.info.topic) == ([picture(1)], "Week 1")
    assert [option.text for option in Asked(first).part.options] == list("abcdef")
    assert Asked(second).part.kind == "prose"
    assert [omission.reason for omission in quiz.left_out] == ["It is the same as question 1."]
    assert "draws on 1 question bank that the file does not hold" in quiz.notes[0]
