"""An exam survives an outage, of whatever kind."""

import signal
import sqlite3
import time
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from gradrill.base.database import now
from gradrill.base.settings import Settings
from gradrill.cli.common import open_database
from gradrill.work.assignments import watching
from gradrill.work.assignments.watching import Watch
from gradrill.work.exams.sittings import close_due
from gradrill.work.models.exams import Exam
from gradrill.work.models.outages import SERVED_UNTIL
from tests.classroom import SLOPE, Classroom, begin, from_now, ok, rows_of, sitting, slope, write
from tests.pages import form_on, page_of
from tests.support import Server, eventually, keys_of, publish, start, submit
from tests.work.test_withholding import SOLUTION, VERDICT, all_that_is_shown

pytestmark = pytest.mark.database("sqlite")
on_both = pytest.mark.database("sqlite", "postgresql")


@pytest.fixture(autouse=True)
def no_timer(monkeypatch):
    """The tests say when the server beats, so that they can ask it things before it has."""
    monkeypatch.setattr(watching, "BEAT_SECONDS", 3600)
    for name in ("GAP_SECONDS", "_RESTART_SECONDS"):  # which no stall of a test will reach
        monkeypatch.setattr(watching, name, 18)


@pytest.fixture
def beat(context):
    def as_a_new_process():
        with closing(Watch(context.database)) as watch:
            watch.beat()
        close_due(context.database)

    return as_a_new_process


@pytest.fixture
def hall(course, private, later):
    """Ann and Ben are 8 minutes into 10, with a wrong answer saved. Cy has finished."""
    exam = course.set("slope", time_limit_seconds=600, closes_at=from_now(minutes=11))
    ann, ben, cy = students = list(map(course.enrol, ("ann", "ben", "cy")))
    for student in students:
        (student.attempt,) = begin(student, exam)
        student.right = slope(student, student.attempt)
        ok(write(student, student.attempt, student.right if student is cy else "1234"))
    sitting(cy, exam, "/finish", wait=60)
    later(minutes=8)

    def decide(decision, **more):
        return course.teacher.post(f"{exam}/outages", json={"decision": decision, **more})

    def report():
        return ok(course.teacher.get(f"{exam}/outages"))

    def lost():
        return {a["name"]: (a["situation"], a["minutes_lost"]) for a in report()["affected"]}

    def marks():
        for student in students:
            sitting(student, exam, wait=60)
        return [course.marks()[name][0] for name in ("ann", "ben", "cy")]

    def nothing_is_out():
        shown = "".join(all_that_is_shown(s, course, [s.attempt]) for s in (ann, cy))
        return not SOLUTION.search(shown) and not VERDICT.search(shown)

    return SimpleNamespace(**locals())


def solution(student):
    return student.get(f"/api/v1/attempts/{student.attempt}/solution").status_code


@pytest.mark.long
@on_both
def test_nothing_closes_or_is_released_before_or_after_an_outage_is_known(
    context, course, hall, jump, beat
):
    jump(minutes=5)
    close_due(context.database)
    assert write(hall.ann, hall.ann.attempt, hall.ann.right).json()["late"]
    assert sitting(hall.ann, hall.exam, "/finish")["status"] == "grading"
    course.adjust(hall.cy, extra_time=1.01)
    assert hall.nothing_is_out()

    beat()
    assert sitting(hall.ann, hall.exam, "/finish", wait=60)["interrupted"]
    course.change(hall.exam, show_marks="immediately", show_solutions="immediately")
    assert hall.nothing_is_out()
    assert hall.lost() == {"ann": ("interrupted", 2), "ben": ("interrupted", 2)}
    assert [a["held_questions"] for a in hall.report()["affected"]] == [[1], []]
    assert course.marks() == {"ann": [None], "ben": [None], "cy": [10]}
    row = rows_of(course.export())[0]
    assert (row["exam (out of 10)"], "interrupted" in row["notes"]) == ("", True)


@pytest.mark.parametrize(("decision", "marks"), [("mark", [10, 0, 10]), ("let_stand", [0, 0, 10])])
def test_one_decision_settles_the_class(hall, jump, beat, decision, marks):
    jump(minutes=5)
    beat()
    write(hall.ann, hall.ann.attempt, hall.ann.right)
    unasked = {"json": {"decision": decision}, "headers": {"Confirm": ""}}
    assert (
        "will see their marks" in hall.course.teacher.post(f"{hall.exam}/outages", **unasked).text
    )
    assert not ok(hall.decide(decision))["held"]
    write(hall.ben, hall.ben.attempt, hall.ben.right)  # too late, now that the keys are out
    assert (hall.marks(), solution(hall.cy)) == (marks, 200)
    assert hall.decide(decision).status_code == 409


@on_both
def test_time_is_given_back_with_the_held_text(hall, jump, later, beat):
    jump(minutes=5)
    beat()
    write(hall.ann, hall.ann.attempt, hall.ann.right)
    ok(hall.decide("give_time"))
    back = sitting(hall.ann, hall.exam)
    assert back["seconds_left"] == pytest.approx(120, abs=30)
    assert (back["attempts"][0]["draft"], back["attempts"][0]["late_drafts"]) == (
        {"a": hall.ann.right},
        [],
    )
    ok(write(hall.ben, hall.ben.attempt, hall.ben.right))
    assert solution(hall.cy) == 403
    later(minutes=3)
    assert (hall.marks(), solution(hall.cy)) == ([10, 10, 10], 200)


def test_a_student_who_merely_goes_offline_gains_nothing(hall, later, beat):
    later(minutes=5)
    beat()
    assert write(hall.ann, hall.ann.attempt, hall.ann.right).json()["late"]
    assert (hall.report()["outages"], hall.decide("mark").status_code) == ([], 409)
    assert (
        hall.ann.post(f"/exams/{sitting(hall.ann, hall.exam)['id']}/late-text").status_code == 409
    )
    assert (hall.marks(), solution(hall.cy)) == ([0, 0, 10], 200)


@pytest.mark.long
@on_both
def test_a_clock_that_jumps_on_and_is_corrected_loses_and_shows_nothing(hall, jump, later, beat):
    for hours in (1, -1):
        jump(hours=hours)
        assert hall.nothing_is_out()
        beat()
    assert write(hall.ann, hall.ann.attempt, hall.ann.right).json()["late"]
    assert hall.lost() == {"ann": ("interrupted", 2), "ben": ("interrupted", 2)}
    reopen = f"{hall.exam}/scripts/{hall.ben.member}/reopen"
    ok(hall.course.teacher.post(reopen, json={"minutes": 1}))
    ok(hall.decide("mark"))
    assert write(hall.ann, hall.ann.attempt, "0").json()["late"]
    ok(write(hall.ben, hall.ben.attempt, hall.ben.right))
    later(minutes=5)
    assert hall.marks() == [10, 10, 10]


@pytest.mark.parametrize("jumps", [[-3600], [70, -70]])
def test_a_clock_that_goes_back_gives_and_takes_no_time(hall, jump, beat, jumps):
    for seconds in jumps:
        jump(seconds=seconds)
        beat()
    assert sitting(hall.ann, hall.exam)["seconds_left"] == pytest.approx(90, abs=30)
    assert not hall.report()["held"]
    assert write(hall.cy, hall.cy.attempt, "0").json()["late"]


@pytest.mark.parametrize(("seconds", "held"), [(20, False), (70, True)])
def test_an_outage_within_a_sitting_holds_the_release_only_if_it_was_long(
    hall, jump, later, beat, seconds, held
):
    jump(seconds=seconds)
    beat()
    assert hall.lost()["ann"] == ("sitting", 1 + held)
    ok(write(hall.ann, hall.ann.attempt, hall.ann.right))
    sitting(hall.ann, hall.exam, "/finish")
    later(minutes=5)
    assert (hall.marks(), solution(hall.cy)) == ([10, 0, 10], 403 if held else 200)
    assert hall.lost() == ({"ben": ("ended", 2)} if held else {})
    ok(hall.decide("give_time", minutes=7))
    assert sitting(hall.ben, hall.exam)["seconds_left"] == pytest.approx(420 * held, abs=30)


def test_someone_who_could_not_start_holds_the_release_and_gets_their_chance(hall, jump, beat):
    dee = hall.course.enrol("dee")
    for student in (hall.ann, hall.ben):
        sitting(student, hall.exam, "/finish")
    jump(minutes=5)
    beat()
    assert (hall.lost(), solution(hall.cy)) == ({"dee": ("shut_out", 3)}, 403)
    assert dee.post(f"{hall.exam}/start").status_code == 409
    ok(hall.decide("give_time", minutes=10))
    assert (len(begin(dee, hall.exam)), solution(hall.cy)) == (1, 403)


def test_an_outage_that_cost_nobody_anything_holds_nothing(hall, jump, beat):
    for student in (hall.ann, hall.ben):
        sitting(student, hall.exam, "/finish")
    jump(minutes=5)
    beat()
    assert (hall.report()["outages"], solution(hall.cy)) == ([], 200)


def test_a_decision_made_before_the_last_outage_is_refused(hall, jump, later, beat):
    jump(seconds=20)
    beat()
    seen = hall.report()["outages"][-1]["id"]
    later(seconds=20)
    jump(minutes=5)
    beat()
    assert hall.decide("let_stand", outage=seen).status_code == 409
    assert hall.decide("mark", minutes=5).status_code == 422


def test_an_interrupted_student_cannot_look_the_problem_up(course, author, few_seeds, jump, beat):
    publish(author, "slope", SLOPE)
    exam = course.set("slope", time_limit_seconds=60, closes_at=from_now(minutes=1))
    practice = start(ann := course.enrol("ann"), "slope")
    begin(ann, exam)
    for step in (lambda: jump(minutes=5), beat):
        step()
        assert ann.post(f"/api/v1/attempts/{practice}/solution").status_code == 403
        assert submit(ann, practice, "1").status_code == 409


def test_a_mock_ends_as_usual_and_its_student_may_have_the_late_text_marked(student, keys, jump):
    exam = ok(student.post("/api/v1/exams", json={"problems": ["conv-shape"]}))
    url, attempt = f"/exams/{exam['id']}", exam["attempts"][0]["id"]
    jump(hours=1)
    assert write(student, attempt, keys(attempt)).json()["late"]
    assert ok(student.get(f"/api/v1{url}?wait=60"))["score"] == 0
    jump(hours=-1)
    assert write(student, attempt, keys(attempt)).json()["late"]
    assert "Mark the late text too" in student.get(url).text
    student.post(f"{url}/late-text")
    assert ok(student.get(f"/api/v1{url}?wait=60"))["score"] == 1


def test_whoever_a_wrong_clock_let_in_early_is_named(course, private, jump, beat):
    exam = course.set("slope", time_limit_seconds=600, opens_at=from_now(minutes=30))
    ann, _ = course.enrol("ann"), course.enrol("ben")
    jump(hours=1)
    beat()
    begin(ann, exam)
    assert ok(course.teacher.get(exam))["warnings"] == []
    jump(hours=-1)
    beat()
    assert "before the opening time, by ann." in ok(course.teacher.get(exam))["warnings"][0]


@pytest.fixture
def homework(course, private, later):
    """It is due in 10 minutes. Ann has started and Cy has full marks."""

    def set(**rules):
        url = course.set("slope", closes_at=from_now(minutes=10), **rules)
        ann, cy = students = list(map(course.enrol, ("ann", "cy")))
        for student in students:
            (student.attempt,) = begin(student, url)
        ok(submit(cy, cy.attempt, slope(cy, cy.attempt)))
        later()

        def decide(decision):
            return course.teacher.post(f"{url}/outages", json={"decision": decision})

        def lost():
            affected = ok(course.teacher.get(f"{url}/outages"))["affected"]
            return {a["name"]: (a["situation"], a["minutes_lost"]) for a in affected}

        return SimpleNamespace(**locals())

    return set


@on_both
def test_a_deadline_of_homework_in_an_outage_waits_for_a_decision(course, homework, jump, beat):
    work = homework()
    jump(minutes=30)
    assert solution(work.cy) == 403
    beat()
    assert (work.lost(), solution(work.cy)) == ({"ann": ("deadline", 10)}, 403)
    assert ok(work.cy.get(f"{work.url}/work"))["mark"]["points"] == 10
    assert "An outage cost students time" in course.teacher.get(f"/courses/{course.id}").text
    assert work.decide("mark").status_code == 422
    page = f"{page_of(work.url)}/outages"
    first, stale = (form_on(course.teacher, page, words) for words in ("Let it stand", "Give"))
    first.send()
    assert solution(work.cy) == 200
    assert "It was left to stand" in stale.send().text


@pytest.mark.parametrize(("minutes_before", "mark"), [(0, 10), (100, 5)])
def test_time_given_back_excuses_only_the_lateness_that_an_outage_caused(
    course, homework, jump, later, beat, minutes_before, mark
):
    work = homework(late_until=from_now(minutes=110), late_credit=0.5)
    later(minutes=minutes_before)
    jump(minutes=30)
    beat()
    submit(work.ann, work.ann.attempt, "1234")
    ok(work.decide("give_time"))
    later(hours=23)
    ok(submit(work.ann, work.ann.attempt, slope(work.ann, work.ann.attempt)))
    assert (course.marks()["ann"], solution(work.cy)) == ([mark], 403)
    later(hours=2)
    assert solution(work.cy) == 200


def test_only_the_last_hour_of_homework_is_a_loss(course, homework, jump, later, beat):
    work = homework()
    course.change(work.url, closes_at=from_now(hours=5))
    jump(hours=3)
    beat()
    assert work.lost() == {}
    later(minutes=70)
    jump(minutes=19.5)
    beat()
    assert work.lost() == {"ann": ("near_deadline", 20)}


@pytest.fixture
def watch(context, hall, monkeypatch):
    """Another process, whose steady clock is moved by the test."""
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(watching, "time", clock)
    monkeypatch.setattr(watching, "BEAT_SECONDS", 1)
    monkeypatch.setattr(watching, "GAP_SECONDS", 30)
    with open_database(context.settings) as database, closing(Watch(database)) as watch:
        watch.beat()
        yield SimpleNamespace(beat=watch.beat, database=database, clock=clock)


def test_a_beat_that_is_late_among_other_writes_is_no_outage(hall, watch, jump):
    for writes, outages in ((True, 0), (False, 1)):
        for _ in range(2):
            jump(seconds=20)
            watch.clock.seconds += 20
            if writes:
                with watch.database.writing():
                    pass
        watch.clock.seconds += 20  # more than the test itself has really taken
        watch.beat()
        assert len(hall.report()["outages"]) == outages


@on_both
def test_one_living_process_means_no_outage(context, hall, watch, jump):
    with closing(Watch(context.database)) as frozen:
        frozen.beat()
        for _ in range(15):
            jump(seconds=15)
            watch.clock.seconds += 15
            watch.beat()
        frozen.beat()
    assert (hall.report()["outages"], hall.marks()) == ([], [0, 0, 10])


def test_an_idle_server_writes_nothing(context):
    def served_until():
        watch.beat()
        with context.database.reading() as session:
            return session.scalar(select(SERVED_UNTIL))

    with closing(Watch(context.database)) as watch:
        assert served_until() == served_until()


def frozen(server, while_down):
    server.process.send_signal(signal.SIGSTOP)
    try:
        while_down()
    finally:
        server.process.send_signal(signal.SIGCONT)


def locked_out(server, while_down):
    with closing(sqlite3.connect(server.data / "gradrill.sqlite3", timeout=30)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        while_down()


@pytest.mark.long
@pytest.mark.parametrize("fault", [frozen, locked_out])
def test_a_real_server_knows_that_it_was_not_serving(data, fault):
    with Server(data) as server, open_database(Settings(data=data)) as database:
        course = Classroom(server.client("teacher@example.org", "instructor"), server.client)
        exam = course.set("conv-shape", time_limit_seconds=3600, show_marks="immediately")
        (attempt,) = begin(ann := course.enrol("ann"), exam)
        with database.writing() as session:
            session.execute(update(Exam).values(ends_at=now() + timedelta(seconds=9)))
        fault(server, lambda: time.sleep(9))
        assert write(ann, attempt, keys_of(data, attempt)).json()["late"]
        assert sitting(ann, exam, wait=60)["interrupted"]
        eventually(lambda: ok(course.teacher.get(f"{exam}/outages"))["held"])
        ok(course.teacher.post(f"{exam}/outages", json={"decision": "mark"}))
        assert sitting(ann, exam, wait=60)["score"] == 1
