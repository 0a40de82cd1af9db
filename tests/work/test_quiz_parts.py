"""Short texts, matching and blanks, everywhere that a part is shown or answered."""

import pytest
from bs4 import BeautifulSoup

from gradrill.cli.pipeline.answers_file import typed_answers
from gradrill.cli.pipeline.handout import handout
from gradrill.reports.insight.likeness import describe
from gradrill.web.gaps import in_sentence
from gradrill_graders.flaws import Flaw
from gradrill_graders.judging.judge import load
from gradrill_graders.judging.restating import restate
from gradrill_graders.reports import ShownGap, ShownPart
from gradrill_graders.verdicts import Unreadable
from tests.classroom import begin, ok, sitting, write
from tests.quiz import QUIZ, RIGHT, id_of
from tests.support import edited, publish, start

VARIANT = load(QUIZ).variant(0)


def letter(options, text):
    return "ABC"[[option.text for option in options].index(text)]


@pytest.mark.long
def test_nothing_that_a_student_is_sent_has_the_key_until_it_is_released(course, author):
    publish(author, "quiz", QUIZ)
    student, exam = course.enrol("Ada"), course.set("quiz", time_limit_seconds=600)
    (attempt,) = begin(student, exam)
    id = sitting(student, exam)["id"]
    paths = (f"/api/v1/attempts/{attempt}", f"/exams/{id}", f"/exams/{id}/paper")
    for page in map(student.get, paths):
        assert "the variance" in page.text
        assert [key for key in ("KEYlasso", "KEYweight", "WHY:") if key in page.text] == []

    ok(write(student, attempt, RIGHT | {"c": "<b>", "e": "1: keyweight-decay\n3: (("}))
    sitting(student, exam, "/finish", 60)
    assert course.marks() == {"Ada": [6.5]}
    course.change(exam, show_marks="immediately", show_solutions="immediately")
    review = BeautifulSoup(student.get(f"/exams/{id}").text, "html.parser")
    filled = [gap.text for gap in review.select(".sentence .filled")]
    assert filled == ["keyweight-decay", "empty", "((", "KEYweight decay", "falls", "7"]
    assert "KEYlasso" in student.get(f"/exams/{id}/solutions").text
    piles = ok(author.get(f"{exam}/piles"))
    assert [pile["part"] for pile in piles] == ["e"]


def test_practice_takes_the_same_text_that_the_keys_are_in(author, student):
    publish(author, "quiz", QUIZ)
    url = f"/api/v1/attempts/{start(student, 'quiz')}/submissions?wait=60"
    assert ok(student.post(url, json={"answers": RIGHT}))["score"] == 1
    assert VARIANT.keys == RIGHT


@pytest.mark.parametrize(
    ("sentence", "html"),
    [
        ("**⟦1⟧**s", "<strong>[field]</strong>s"),
        ("|a|\n|-|\n|⟦1⟧|", "<td>[field]</td>"),
        ("```python\nx = ⟦1⟧\n```", ">[field]</span>"),
        ("$x^⟦1⟧$.", r"x^{\square_{1}}</span> [field]."),
        ("[a](/⟦1⟧)", "</p>\n[field]"),
    ],
)
def test_a_blank_is_shown_once_wherever_it_is(sentence, html):
    part = ShownPart("a", "blanks", "", 1, sentence=sentence, gaps=(ShownGap("1", "text"),))
    shown = in_sentence(part, lambda gap: "[field]")
    assert (html in shown, shown.count("[field]"), "gradrillgap" in shown) == (True, 1, False)


def test_an_answers_file_takes_letters_and_words():
    *_, matching, blanks = VARIANT.parts
    one, two = (letter(matching.options, text) for text in ("$L_1$", "$L_2$"))
    up = letter(blanks.gaps[1].options, "falls")
    for text in (
        f"a: B\nb: 1\nc: KEYlasso\nd:\n  1: {one}\n  2: {two}\n"
        f"e:\n1: KEYweight decay\n2: {up}\n3: 7",
        f"a: 2\nb: true\nc: KEYlasso # so\nd: 2-{two.lower()}, 1-{one}\n"
        "e: (1) KEYweight decay\n# A remark.\n2. Falls\nBlank 3 = 7",
    ):
        given = typed_answers(text, VARIANT.parts)
        assert {id: sorted(each.split("\n")) for id, each in given.items()} == {
            id: each.split("\n") for id, each in RIGHT.items()
        }
    assert typed_answers("a: B\nc: #1", VARIANT.parts)["c"] == "#1"


@pytest.mark.parametrize("text", ["d: 1: Z", "d: 3: A", "d: A B", "e: 1: x\n1: y"])
def test_an_answers_file_that_does_not_fit_is_refused(text):
    with pytest.raises(Unreadable):
        typed_answers(text, VARIANT.parts)


def test_a_handout_has_the_question_and_an_empty_answer_for_each_gap():
    answers, statement = handout("quiz", "", "", VARIANT.parts, [], "", "quiz").values()
    assert not any(typed_answers(answers, VARIANT.parts).values())
    assert ("the variance ⟦2⟧" in statement, "KEY" in statement + answers) == (True, False)


def test_insight_names_the_first_gap_that_is_wrong(grader):
    typed = f"1: keyweight-decay\n2: {id_of('falls')}\n3: 8"
    grade = grader.mark(QUIZ, VARIANT, {"e": typed}, 0).parts[-1]
    assert describe(VARIANT.parts[-1], typed, RIGHT["e"], grade) == "Blank 3. One too many"


def test_a_key_can_be_corrected_but_gaps_cannot_be_moved():
    def restated(*changes):
        return restate(load(edited(QUIZ, *changes)).question({}), VARIANT)

    assert restated("Number(7)", "Number(8)").keys["e"].endswith("3: 8")
    for changes in (
        ("Number(7)", 'Text("7")'),
        ('"rises"', '"grows"'),
        ("Matching(pairs", "Matching(pairs[::-1]"),
    ):
        with pytest.raises(Flaw):
            restated(*changes)
