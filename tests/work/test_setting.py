"""What an instructor is told when setting work, and when reading a student's script."""

import pytest

from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import answer_digest
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import ByHand
from tests.classroom import SLOPE, begin, from_now, ok, sitting
from tests.pages import HTML, form_on, forms_in, page_of, parsed, said
from tests.support import edited, publish

pytestmark = pytest.mark.database("sqlite")

ESSAY = """
from gradrill_graders.answers import Number, Point, Prose
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("A long step", topic="pca", minutes=4, summary="Say why.")

@problem.draw
def draw(rng):
    return {"n": rng.integers(10**6)}

@problem.ask
def ask(n):
    why = Prose("It goes too far.", [Point("It overshoots.", 1), Point("It diverges.", 1)])
    parts = [Part("Why is that bad?", why, 2), Part("How long is it?", Number(n), 2)]
    return Question("A step is <<n>> long.", parts, solution="It is $<<n>>$.")
"""


def warnings(course, work):
    return " ".join(ok(course.teacher.get(work))["warnings"])


def text(client, address):
    return parsed(client.get(page_of(address), headers=HTML)).get_text(" ", strip=True)


def test_a_problem_whose_solution_the_class_can_have_is_named(course, few_seeds):
    publish(course.teacher, "slope", SLOPE)
    work = course.set("slope", "gd-steps", tries=1)
    assert "About gd-steps: your own students can practise" in warnings(course, work)
    assert "About slope: this is published to everyone, so your own" in text(course.teacher, work)
    publish(course.teacher, "slope", f"{SLOPE}\n", audience="courses")
    assert "About slope: an earlier version was published" in warnings(course, work)


def test_an_exam_is_told_of_homework_that_shares_its_problem(course, private):
    homework = course.set("slope")
    exam = course.set("slope", time_limit_seconds=60, closes_at=from_now(days=9))
    assert "also in earlier work" in warnings(course, exam)
    assert warnings(course, homework) == ""


def test_free_guesses_are_pointed_out(course):
    work = course.set("gaussian-marginal-vs-joint")
    assert "can be guessed" in warnings(course, work)
    course.change(work, tries=2)
    assert "can be guessed" not in warnings(course, work)


def test_a_time_limit_longer_than_the_window_is_pointed_out(course):
    times = {"opens_at": "2099-01-01T09:00", "closes_at": "2099-01-01T09:30"}
    exam = course.set("gd-steps", time_limit_seconds=5400, **times)
    assert "limit is 90 minutes, but it is open for only 30 minutes" in text(course.teacher, exam)
    course.change(exam, time_limit_seconds=1800)
    assert "time limit" not in warnings(course, exam)


def test_homework_that_becomes_an_exam_is_released_as_an_exam(course):
    work = course.set("gd-steps", show_solutions="immediately")
    exam = course.change(work, kind="exam", time_limit_seconds=60)
    assert (exam["show_marks"], exam["show_solutions"]) == ("after_close", "after_close")


def test_a_question_that_moves_keeps_its_marks(course):
    work = course.set("gd-steps", "conv-shape")
    assert course.change(work, questions=["conv-shape", "gd-steps"])["out_of"] == 20


def test_an_exam_that_would_be_open_for_weeks_asks_first(course):
    del course.teacher.headers["Confirm"]
    course.enrol("a")
    form = form_on(course.teacher, f"/courses/{course.id}/assignments?exam=true", "Set it")
    typed = {"title": "Final", "problem": "gd-steps", "minutes": "60"}
    asked = form.send(**typed, closes_at=from_now(days=30))
    assert "1 student will be able to start it, and read its questions" in said(asked)
    assert ok(course.teacher.get(f"{course.url}/assignments")) == []
    assert form_on(course.teacher, asked, "Go ahead").send().status_code == 303
    soon = typed | {"title": "Quiz", "closes_at": from_now(minutes=90)}
    assert form.send(**soon).status_code == 303


def test_a_late_sitting_asks_first_and_hides_what_was_released(course, later):
    del course.teacher.headers["Confirm"]
    sitter, absent = course.enrol("a"), course.enrol("b")
    exam = course.set("gd-steps", time_limit_seconds=60, show_marks="withheld")
    begin(sitter, exam)
    sitting(sitter, exam, "/finish", wait=60)
    later(days=2)
    asked = form_on(course.teacher, page_of(exam), "Release marks").send()
    form_on(course.teacher, asked, "Go ahead").send()
    assert ok(sitter.get(f"{exam}/work"))["mark"]
    script = f"{page_of(exam)}/scripts/{absent.member}"
    asked = form_on(course.teacher, script, "Extend").send(days="5")
    assert "although the class has been shown its solutions" in said(asked)
    form_on(course.teacher, asked, "Go ahead").send()
    assert ok(sitter.get(f"{exam}/work"))["mark"] is None
    assert "will find it closed" in said(form_on(course.teacher, script, "Withdraw").send())


def test_a_question_with_marks_and_no_problem_is_not_dropped(course):
    form = form_on(course.teacher, f"/courses/{course.id}/assignments", "Set it")
    form.order = ["marks", "problem"] * 3
    typed = {"title": "Week 1", "closes_at": from_now(days=1), "problem": ["", "gd-steps", ""]}
    refused = form.send(**typed, marks=["", "5", "7"])
    assert "Question 3 has marks but no problem" in said(refused)
    again = form_on(course.teacher, refused, "Set it")
    assert (again.values["marks"], again.values["problem"]) == (["", "5", "7"], typed["problem"])
    assert again.send(marks=["", "5", ""]).status_code == 303


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"kind": "exam", "minutes": "900"}, "The time limit must be at most 720 minutes."),
        ({"kind": "exam", "minutes": "0"}, "The time limit must be more than 0 minutes."),
        ({"late_percent": "150"}, "What late work is worth must be at most 100%."),
        ({"marks": "1.5"}, "A question's marks must be a whole number."),
        ({"closes_at": ""}, "The closing time is needed."),
    ],
)
def test_a_refusal_is_in_the_words_and_units_of_the_form(course, typed, message):
    form = form_on(course.teacher, f"/courses/{course.id}/assignments", "Set it")
    usual = {"title": "Week 1", "closes_at": from_now(days=1), "problem": "gd-steps"}
    assert said(form.send(**usual | typed)) == message


def test_a_removed_student_is_not_counted_as_started_but_fixes_the_paper(course):
    leaver, work = course.enrol("a"), course.set("gd-steps")
    course.enrol("b")
    begin(leaver, work)
    course.adjust(leaver, removed=True)
    assert "0 of 1 student started" in text(course.teacher, work)
    assert "Delete" not in text(course.teacher, work)
    assert course.teacher.delete(work).status_code == 409


def test_an_assignment_has_a_problems_new_title(course, private):
    student, work = course.enrol("a"), course.set("slope")
    begin(student, work)
    old = ok(student.get(f"{work}/work"))["questions"][0]["title"]
    publish(course.teacher, "slope", edited(SLOPE, old, "A new title"), audience="courses")
    for address in (work, f"{work}/preview?problem=slope"):
        assert "A new title" in text(course.teacher, address)
        assert old not in text(course.teacher, address)


def test_an_assistant_is_offered_only_what_they_may_do(course):
    student, assistant = course.enrol("a"), course.enrol("b", "assistant")
    work = course.set("gd-steps")

    def buttons(address):
        return [label for label, _ in forms_in(assistant, assistant.get(page_of(address)))]

    assert "0 of 1 student started" in text(assistant, work)
    assert buttons(work) == []
    assert buttons(f"{work}/scripts/{student.member}") == ["Override"]


def test_a_script_shows_what_awaits_a_person_and_what_they_gave(context, course, few_seeds):
    publish(course.teacher, "essay", ESSAY, audience="courses")
    student, work = course.enrol("a"), course.set("essay")
    (attempt,) = begin(student, work)
    body = {"answers": {"a": "It overshoots."}}
    ok(student.post(f"/api/v1/attempts/{attempt}/submissions?wait=60", json=body))
    script = f"{work}/scripts/{student.member}"
    assert "To be marked by hand Its 5 marks are not counted yet." in text(course.teacher, script)
    how = ByHand("staff", ("1",), "Say <why>.")
    digest = answer_digest("It overshoots.")
    with context.database.writing() as session:
        mark = HandMark(attempt_id=attempt, part="a", digest=digest, score=0.5, how=how)
        ledger.add_hand_marks(session, [mark])
    shown = "2.5 of 5, given by hand. ✓ It overshoots. ✗ It diverges. Comment: Say <why>."
    assert shown in text(course.teacher, script)
