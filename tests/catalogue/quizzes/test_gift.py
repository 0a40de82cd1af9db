import pytest

from gradrill.base.errors import Invalid
from tests.quizzes import Asked, asked, read, reason


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("Sparse? {=Lasso ~Ridge ~%50%Elastic net}", {"Lasso": 1, "Ridge": 0, "Elastic net": 0.5}),
        ("Convex? {=Hinge =Squared ~Zero-one}", {"Hinge": 1, "Squared": 1, "Zero-one": 0}),
        ("Sparse? {~=Lasso ~Ridge}", {"Lasso": 1, "Ridge": 0}),
        ("ReLU is smooth. {F}", {"False": 1, "True": 0}),
        ("ReLU is convex. {TRUE}", {"True": 1, "False": 0}),
        ("Name it. {=PCA =%50%SVD}", {"pca": 1, "SVD": 0.5, "LDA": 0}),
        ("Name it. {=*descent}", {"gradient descent": 1, "ascent": 0}),
        ("How many? {#12}", {"12": 1, "12.001": 0}),
        ("How much? {#0,5:0.1}", {"0.6": 1, "0.61": 0}),
        ("How much? {#-2..-1}", {"-2": 1, "-1": 1, "-0.9": 0}),
        ("How many? {#=%50%10:2 =10:0}", {"10": 1, "12": 0.5, "13": 0}),
        ("Where? {\n=at x = 0#So y = 1.\n~at x = 1\n}", {"at x = 0": 1, "at x = 1": 0}),
        ("Which? {\n=a#Yes~%50%b\n~c\n}", {"a": 1, "b": 0.5, "c": 0}),
        ("Which?\n\n{\n\n=this\n\n~that\n\n}", {"this": 1, "that": 0}),
    ],
)
def test_answers_earn_what_the_file_says(text, scores):
    question = asked(text)
    assert {given: question.score(given) for given in scores} == scores


def test_one_short_answer_needs_no_sign():
    assert Asked(read("Is it? {T}\n\nName it. {PCA}").problems[1]).score("pca") == 1


def test_ticking_everything_never_earns_full_marks():
    free = asked("Which? {~%50%a ~%50%b ~c ~d}")
    assert (free.score("a", "b"), free.score("a"), free.score(*"abcd")) == (1, 0.5, 0)
    weighted = asked("Which? {~%33.33333%a ~%66.66667%b ~%-25%c}")
    assert (weighted.score("a", "b"), weighted.score("b"), weighted.score(*"abc")) == (
        1,
        0.667,
        0.75,
    )
    assert weighted.options == ["a", "b", "c"]


def test_feedback_goes_with_its_answer():
    truth = asked("ReLU is convex. {T#Draw it.#Yes.####It is a maximum of lines.}")
    assert (truth.told("False"), truth.told("True")) == ("Draw it.", "Yes.")
    assert truth.variant.solution == "It is a maximum of lines."
    number = asked("How many? {#=4#Good. =%0%5#One too many. ~#Count again.}")
    assert [number.told(n) for n in "457"] == ["Good.", "One too many.", "Count again."]


def test_matching_has_distractors():
    question = asked("Match. {=Lasso -> L1 =Ridge -> L2 = -> L0}")
    assert question.options == ["L0", "L1", "L2"]
    right = [{"Lasso": "L1", "Ridge": "L2"}[gap.text] for gap in question.part.gaps]
    assert (question.score(*right), question.score(right[0], "L0")) == (1, 0.5)


def test_answers_within_a_sentence_leave_a_blank():
    assert asked("The {~mean =median} is robust.").statement == r"The \_\_\_\_\_ is robust."
    assert asked("What is the rank? {#2}.").statement == "What is the rank?"
    typed = asked("The {=median} of 1, 2, 9 is {#2} exactly.")
    assert typed.part.sentence == "The ⟦1⟧ of 1, 2, 9 is ⟦2⟧ exactly."
    assert (typed.score("median", "2"), typed.score("median", "4")) == (1, 0.5)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (r"Is $$\\frac\{a\}\{b\} \= 1$$? {T}", r"Is $\frac{a}{b} = 1$?"),
        (r"Is \(\nabla x^{T} \neq \frac{a}{b}\)? {T}", r"Is $\nabla x^{T} \neq \frac{a}{b}$?"),
        (r"One\ntwo\: \#3 {T}", "One\\\ntwo: #3"),
        ("One <b>two</b>\nthree {T}", "One **two**\\\nthree"),
        ("if x:\n  y\n<ul>\n <li>z</li>\n</ul> {T}", "if x:\\\n&nbsp;&nbsp;y\n\n- z"),
        ("[markdown]Is `a<b` **so**? {T}", "Is `a<b` **so**?"),
        ("[plain]Is <b>this</b> *so*? {T}", r"Is \<b>this\</b> \*so\*?"),
        ("[html]<p>Is <b>this</b> so?</p>{T}", "Is **this** so?"),
    ],
)
def test_escapes_and_formats(text, statement):
    assert asked(text).statement == statement


def test_an_option_that_is_a_tag_is_kept():
    assert asked("Which breaks a line? {=<br> ~<p>}").options == [r"\<br>", r"\<p>"]


def test_an_essay_is_marked_by_hand():
    essay = asked("Explain dropout. {####It averages thinned networks.}")
    assert essay.check("It is noise.").verdict == "awaiting"
    assert essay.variant.keys["a"] == "It averages thinned networks."


def test_names_categories_and_lines():
    quiz = read(
        "// A comment\r\n$CATEGORY: $course$/top/Week 1//2\r\n::Bias:: Is it? {T}\r\n"
        "::Q2:: Is the variance high? {F}\r\n\r\nRead on.\r\n\r\nOne? {T}\r\nTwo? {F}"
    )
    assert [(p.number, p.slug, p.info.topic) for p in quiz.problems] == [
        (1, "bias", "Week 1/2"),
        (2, "is-the-variance-high", "Week 1/2"),
        (4, "one", "Week 1/2"),
        (5, "two", "Week 1/2"),
    ]
    assert [omission.label for omission in quiz.left_out] == ["Question 3, on line 6"]
    assert Asked(quiz.problems[3]).score("False") == 1


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Which? {~a ~b}", "None of its answers is marked as right."),
        ("How many? {#many}", "It has “many” where a number should be."),
        ("Anything? {=*}", "Any answer to it is marked as right."),
        ("Which? {=a ~b\n\nNext? {T}", "Its braces do not pair up. In text, write \\{ and \\}."),
        ("Same? {T}\n\nSame? {T}", "It is the same as question 1."),
    ],
)
def test_a_question_that_cannot_be_marked_is_left_out(text, why):
    assert reason(text) == why


def test_a_file_that_stops_within_a_question_is_refused():
    with pytest.raises(Invalid, match="cut short: the question on line 3"):
        read("One? {T}\n\nTwo? {=a ~")
