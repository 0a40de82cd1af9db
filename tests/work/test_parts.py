"""A long question is worked part by part, and staff can try a paper as a student would."""

import pytest

from gradrill.work.marks.tally import tally_of
from gradrill.work.marks.unaided import Unaided, unaided
from gradrill.work.models.attempts import Attempt
from tests.classroom import THREE_PARTS, from_now, ok
from tests.support import publish, start, submit


@pytest.fixture
def sums(author, few_seeds):
    publish(author, "sums", THREE_PARTS)
    return "sums"


def check(client, attempt, status=201, **answers):
    body = {"answers": answers, "parts": list(answers)}
    response = client.post(f"/api/v1/attempts/{attempt}/submissions?wait=60", json=body)
    assert response.status_code == status, response.text
    return response.json()


def verdicts(submission):
    return [part["verdict"] for part in submission["parts"]]


def unaided_at(context, id):
    with context.database.reading() as session:
        attempt = session.get_one(Attempt, id)
        return unaided(attempt, tally_of(session, attempt))


def test_a_part_is_checked_alone_and_the_others_keep_their_answers(student, sums):
    attempt = start(student, sums)
    assert verdicts(check(student, attempt, a="1")) == ["correct", "unanswered", "unanswered"]
    assert verdicts(check(student, attempt, b="((")) == ["unreadable"]
    body = {"answers": {"a": "9", "c": "9"}, "parts": ["c"]}
    sent = ok(student.post(f"/api/v1/attempts/{attempt}/submissions?wait=60", json=body))
    assert verdicts(sent) == ["correct", "unanswered", "incorrect"]
    assert (sent["answers"], sent["checked"]) == ({"a": "1", "c": "9"}, ["c"])
    assert "(b) has no answer yet" in check(student, attempt, 422, b=" ")["detail"]
    assert "no part 'z'" in check(student, attempt, 422, z="1")["detail"]
    assert ok(student.get(f"/api/v1/attempts/{attempt}"))["tries"] == 1


def test_the_first_answer_to_each_part_counts_and_one_not_reached_does_not(context, student, sums):
    attempt = start(student, sums)
    url = f"/api/v1/attempts/{attempt}"
    assert unaided_at(context, attempt) is None
    submit(student, attempt, {"a": "1"})
    assert unaided_at(context, attempt) == Unaided(0.25, 1, 1, self_marked=False)
    ok(student.post(f"{url}/parts/c/hints/1"))
    check(student, attempt, c="3")
    assert unaided_at(context, attempt) == Unaided(0.75, 1, (1 + 2 * 0.75) / 3, self_marked=False)
    ok(student.post(f"{url}/parts/b/solution"))
    assert check(student, attempt, b="2")["verdict"] == "correct"
    assert unaided_at(context, attempt) == Unaided(1, 0.75, 2.5 / 4, self_marked=False)


def test_help_with_one_part_shows_nothing_of_another(student, sums):
    attempt = start(student, sums)
    url = f"/api/v1/attempts/{attempt}"
    assert student.get(f"{url}/parts/a/solution").status_code == 403
    assert student.post(f"{url}/parts/c/hints/2").status_code == 404
    hints = ok(student.post(f"{url}/parts/a/hints/1"))["part_hints"]
    assert (hints["a"]["hints"], hints["b"]) == (["HINT-a"], {"hints": [], "hints_left": 1})
    check(student, attempt, a="1")
    assert ok(student.get(f"{url}/parts/a/solution"))["solution"] == "SOLUTION-a"
    assert ok(student.post(f"{url}/parts/b/solution"))["key"].startswith("2")
    assert student.get(f"{url}/solution").status_code == 403
    page = student.get(f"/attempts/{attempt}").text
    assert [f"SOLUTION-{id}" in page for id in "abc"] == [True, True, False]
    assert "HINT-c" not in page


def test_in_homework_each_part_has_its_own_tries_and_no_help(course, sums):
    ann = course.enrol("ann")
    homework = course.set(sums, tries=2, retry_penalty=0.5, show_solutions="immediately")
    (question,) = ok(ann.post(f"{homework}/start"))["questions"]
    attempt = question["attempt"]
    check(ann, attempt, a="9")
    check(ann, attempt, a="8")
    assert "no tries left" in check(ann, attempt, 409, a="1")["detail"]
    whole = ann.post(f"/api/v1/attempts/{attempt}/submissions", json={"answers": {"a": "1"}})
    assert whole.status_code == 409
    check(ann, attempt, c="3")  # a first try, so worth all of its 5 marks
    check(ann, attempt, b="9")
    submit(ann, attempt, {"a": "8", "b": "2", "c": "3"})  # a second, worth half of 2.5
    assert ok(ann.get(f"{homework}/work"))["mark"]["points"] == 6.25
    for help in ("parts/a/hints/1", "parts/a/solution"):
        assert ann.post(f"/api/v1/attempts/{attempt}/{help}").status_code == 403
    assert ann.get(f"/api/v1/attempts/{attempt}/parts/c/solution").status_code == 403


def test_untouched_starter_code_uses_no_try(course):
    ann = course.enrol("ann")
    homework = course.set("code-pca", tries=1)
    attempt = ok(ann.post(f"{homework}/start"))["questions"][0]["attempt"]
    starter = ok(ann.get(f"/api/v1/attempts/{attempt}"))["parts"][0]["starter"]
    sent = ok(submit(ann, attempt, starter.replace("\n", "\r\n") + "\n"))
    assert (sent["verdict"], "as it was given" in sent["message"]) == ("unreadable", True)
    assert ok(ann.get(f"{homework}/work"))["questions"][0]["tries_used"] == 0


def test_staff_try_homework_under_its_rules_before_it_opens_and_leave_no_record(course, sums):
    teacher, ann = course.teacher, course.enrol("ann")
    dates = {"opens_at": from_now(days=5), "closes_at": from_now(days=6)}
    homework = course.set(sums, "gd-steps", tries=2, retry_penalty=0.5, **dates)
    before = course.export()
    assert ann.post(f"{homework}/trial").status_code == 403
    attempt = ok(teacher.post(f"{homework}/trial"))["questions"][0]["attempt"]
    submit(teacher, attempt, dict.fromkeys("abc", "9"))
    submit(teacher, attempt, {"a": "1", "b": "2", "c": "9"})
    check(teacher, attempt, 409, c="3")
    assert teacher.post(f"/api/v1/attempts/{attempt}/parts/c/hints/1").status_code == 403
    assert ok(teacher.get(f"{homework}/trial"))["mark"]["points"] == 2.5

    assert course.export() == before
    assert "Best " not in teacher.get("/problems").text
    again = ok(teacher.post(f"{homework}/trial"))
    assert (len(again["questions"]), again["mark"]["points"]) == (2, 0)
    course.change(homework, questions=["gd-steps"])  # nobody has started, so the paper is not fixed
    ok(teacher.delete(homework))


def test_staff_sit_an_exam_against_the_clock_and_leave_no_record(course, sums):
    teacher = course.teacher
    exam = course.set(sums, time_limit_seconds=600)
    trial = ok(teacher.post(f"{exam}/trial"))
    attempt = f"/api/v1/attempts/{trial['questions'][0]['attempt']}"
    assert (trial["status"], trial["mark"]) == ("started", None)
    assert teacher.post(f"{attempt}/solution").status_code == 403
    ok(teacher.put(f"{attempt}/draft", json={"answers": {"c": "3"}}))
    assert ok(teacher.post(f"/api/v1/exams/{trial['exam']}/finish?wait=60"))["score"] == 0.5
    ok(teacher.delete(exam))
