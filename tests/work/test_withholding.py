"""What a student must not learn yet, asked for in every way that there is."""

import re

import pytest

from tests.classroom import SLOPE, begin, from_now, ok, sitting, slope, write
from tests.support import publish, start, submit

# The solution, the hint, the mistake's message and any verdict.
SOLUTION = re.compile(r"SECRET|Find \$?f|Find <span")
VERDICT = re.compile(r'uphill|ascent|"verdict":"|Not right yet|Correct|Solved|"score":[01]')


@pytest.fixture
def ann(course):
    return course.enrol("ann")


@pytest.fixture
def public(author, few_seeds):
    publish(author, "slope", SLOPE)


def all_that_is_shown(student, course, attempts):
    paths = ["/api/v1/me/data", "/api/v1/exams", "/exams", "/api/v1/today", f"{course.url}/work"]
    paths += [f"/courses/{course.id}"]
    for id in attempts:
        attempt = ok(student.get(f"/api/v1/attempts/{id}"))
        paths += [f"/api/v1/attempts/{id}{end}" for end in ("", "/solution", "/submissions")]
        paths += [f"/attempts/{id}{end}" for end in ("", "/help", "/history")]
        for sent in ok(student.get(f"/api/v1/attempts/{id}/submissions")):
            paths += [f"/api/v1/submissions/{sent['id']}", f"/submissions/{sent['id']}/feedback"]
        if exam := attempt["exam"]:
            paths += [f"/api/v1/exams/{exam}", *(f"/exams/{exam}{e}" for e in ("", "/solutions"))]
        if assignment := attempt["assignment"]:
            paths += [f"/assignments/{assignment}"]
    responses = [student.get(path) for path in paths]
    assert all(response.status_code < 500 for response in responses)
    return "\n".join(response.text for response in responses)


def is_in_the_plan(student):
    return ok(student.get("/api/v1/progress"))["readiness"]["tried"] > 0


def test_open_homework_withholds_practice_mocks_and_printing(course, ann, public, later, student):
    practice = start(ann, "slope")
    course.set("slope gd-steps")
    mock, printed = (
        ok(ann.post("/api/v1/exams", json={"problems": ["slope", "conv-shape"], "on_paper": paper}))
        for paper in (False, True)
    )
    attempts = [practice, *(exam["attempts"][0]["id"] for exam in (mock, printed))]
    ok(write(ann, attempts[1], f"-{slope(ann, attempts[1])}"))
    assert ok(ann.post(f"/api/v1/exams/{mock['id']}/finish?wait=60"))["score"] is None
    assert "withheld" in submit(ann, practice, "1").json()["detail"]
    for ask in ("hints/1", "solution"):
        assert ann.post(f"/api/v1/attempts/{practice}/{ask}").status_code == 403
    shown = all_that_is_shown(ann, course, attempts)
    assert (SOLUTION.search(shown), VERDICT.search(shown), is_in_the_plan(ann)) == (
        None,
        None,
        False,
    )
    ok(ann.get(f"/api/v1/attempts/{printed['attempts'][1]['id']}/solution"))  # another problem
    assert submit(student, start(student, "slope"), "1").json()["verdict"]  # another student

    later(days=2)
    shown = all_that_is_shown(ann, course, attempts)
    assert all([SOLUTION.search(shown), "uphill" in shown, is_in_the_plan(ann)])


@pytest.mark.parametrize("rules", [{}, {"time_limit_seconds": 600}], ids=["homework", "exam"])
def test_marks_and_solutions_wait_for_their_release(course, ann, private, rules):
    work = course.set("slope", "slope", show_marks="withheld", show_solutions="withheld", **rules)
    attempts = begin(ann, work)
    for attempt, sign in zip(attempts, "+-", strict=True):
        ok((write if rules else submit)(ann, attempt, sign + slope(ann, attempt)))
    if rules:
        sitting(ann, work, "/finish", wait=60)
    ok(
        course.teacher.post(
            f"{work}/scripts/{ann.member}/overrides", json={"points": 17.25, "reason": "Why"}
        )
    )
    shown = all_that_is_shown(ann, course, attempts) + ann.get("/api/v1/progress").text
    assert (SOLUTION.search(shown), VERDICT.search(shown)) == (None, None)
    assert not re.search(r"\b17\.25\b(?!\d*Z)", shown)

    course.change(work, show_marks="immediately")
    shown = all_that_is_shown(ann, course, attempts)
    assert ("uphill" in shown, "17.25" in shown, SOLUTION.search(shown)) == (True, True, None)
    assert ann.post(f"/api/v1/attempts/{attempts[1]}/solution").status_code == 403
    course.change(work, show_solutions="immediately")
    assert "SECRET" in ok(ann.get(f"/api/v1/attempts/{attempts[0]}/solution"))["solution"]


def test_solutions_wait_for_the_last_extension_and_end_a_question(course, ann, private, later):
    homework, ben = course.set("slope"), course.enrol("ben")
    ok(course.teacher.put(f"{homework}/extensions/{ben.member}", json={"until": from_now(days=3)}))
    (attempt,) = begin(ann, homework)
    assert ann.post(f"/api/v1/attempts/{attempt}/hints/1").status_code == 403
    later(days=2)
    assert ann.post(f"/api/v1/attempts/{attempt}/solution").status_code == 403
    later(days=2)
    key = ok(ann.post(f"/api/v1/attempts/{attempt}/solution"))["keys"]
    ok(course.teacher.put(f"{homework}/extensions/{ann.member}", json={"days": 9}))
    assert "seen the solution" in submit(ann, attempt, key).json()["detail"]


def test_an_exam_hides_its_problems_only_while_it_is_sat(course, ann, public):
    exam = course.set("slope", time_limit_seconds=600)
    practice = start(ann, "slope")
    assert submit(ann, practice, slope(ann, practice)).json()["verdict"] == "correct"  # no tell
    homework = course.set("slope", closes_at=from_now(days=9), show_solutions="immediately")
    (set_earlier,) = begin(ann, homework)
    begin(ann, exam)
    assert submit(ann, set_earlier, slope(ann, set_earlier)).json()["withheld"]
    assert ok(ann.get(f"{homework}/work"))["mark"] is None
    assert not SOLUTION.search(all_that_is_shown(ann, course, [practice, set_earlier]))
    sitting(ann, exam, "/finish")
    assert ok(ann.get(f"{homework}/work"))["mark"]["points"] == 10


def test_a_private_problem_is_reached_only_as_the_course_allows(course, ann, private, student):
    def reaches(client):
        ways = [
            client.get("/api/v1/problems/slope").status_code < 400,
            client.post("/api/v1/attempts", json={"problem": "slope"}).status_code < 400,
            client.post("/api/v1/exams", json={"problems": ["slope"]}).status_code < 400,
            "slope" in [problem["slug"] for problem in ok(client.get("/api/v1/problems"))],
            "/problems/slope" in client.get(f"/courses/{course.id}").text,
        ]
        assert len(set(ways)) == 1, ways
        return ways[0]

    assert not reaches(ann)
    ok(course.teacher.patch(course.url, json={"practice": ["slope"]}))
    assert (reaches(ann), reaches(student)) == (True, False)
    exam = course.set("slope", time_limit_seconds=600)
    assert (reaches(ann), ok(ann.get(course.url))["practice"]) == (False, [])
    assert len(begin(ann, exam)) == 1


@pytest.mark.parametrize("change", [{"removed": True}, {"extra_time": 1}])
def test_no_change_to_the_roster_releases_anything(course, ann, private, later, change):
    exam = course.set("slope", time_limit_seconds=3600, closes_at=from_now(hours=1))
    course.adjust(ben := course.enrol("ben"), extra_time=2)
    (attempt,) = begin(ann, exam)
    later(minutes=70)
    sitting(ann, exam, wait=60)
    course.adjust(ben, **change)
    course.change(exam, title="Renamed")
    assert not SOLUTION.search(all_that_is_shown(ann, course, [attempt]))
    later(hours=1)
    assert SOLUTION.search(all_that_is_shown(ann, course, [attempt]))


def test_a_removed_students_extension_holds_until_it_is_withdrawn(course, ann, private, later):
    homework, ben = course.set("slope"), course.enrol("ben")
    ok(course.teacher.put(extension := f"{homework}/extensions/{ben.member}", json={"days": 5}))
    (attempt,) = begin(ann, homework)
    course.adjust(ben, removed=True)
    course.change(homework, closes_at=from_now(hours=1))
    later(days=2)
    assert ann.post(f"/api/v1/attempts/{attempt}/solution").status_code == 403
    asked = course.teacher.delete(extension, headers={"Confirm": ""})
    assert (asked.status_code, "1 student will see the solutions" in asked.text) == (409, True)
    ok(course.teacher.delete(extension))
    ok(ann.post(f"/api/v1/attempts/{attempt}/solution"))


def test_being_removed_does_not_open_up_set_problems_for_practice(course, ann, public):
    practice = start(ann, "slope")
    course.set("slope")
    course.adjust(ann, removed=True)
    assert ann.post(f"/api/v1/attempts/{practice}/solution").status_code == 403
