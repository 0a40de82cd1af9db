from concurrent.futures import ThreadPoolExecutor

import pytest

from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Submission
from gradrill_graders.reports import Grade
from tests.classroom import MISKEYED, SLOPE, Classroom, begin, from_now, ok, rows_of, slope
from tests.support import needing, publish, submit


@pytest.fixture
def ann(course):
    return course.enrol("ann")


def points(course):
    return course.marks()["ann"][0]


def test_later_tries_are_worth_less_and_never_lower_a_mark(course, ann, keys):
    (attempt,) = begin(ann, course.set("attention-shapes", tries=4, retry_penalty=0.25))
    key = keys(attempt)
    two, one = {"a": key["a"], "b": key["b"]}, {"a": key["a"]}
    again = two | {"a": f" {key['a']} ", "c": ""}
    earned = []
    for answers in (two, again, {"a": "(("}, one, key):  # a repeat and an unreadable one are free
        score = submit(ann, attempt, answers).json()["score"]
        earned.append((score, points(course)))
    first = earned[0][0]
    assert [mark for _, mark in earned[:4]] == pytest.approx([10 * first] * 4)
    assert earned[4] == pytest.approx((1, 10 * (first + (1 - first) * 0.5)))
    ok(submit(ann, attempt, {"b": key["b"]}))
    assert "no tries left" in submit(ann, attempt, {"c": key["c"]}).json()["detail"]
    assert (submit(ann, attempt, key).status_code, points(course)) == (201, earned[4][1])


def test_double_clicks_and_two_tabs_start_once_and_cannot_pass_the_limit(course, ann, private):
    homework = course.set("slope", tries=2)
    with ThreadPoolExecutor(4) as tabs:
        ((attempt,),) = set(tabs.map(lambda _: tuple(begin(ann, homework)), range(4)))
        sent = list(tabs.map(lambda n: submit(ann, attempt, str(-n)).status_code, range(6)))
    assert sorted(sent) == [201] * 2 + [409] * 4


def test_lateness_follows_the_deadline(course, ann, private, later):
    homework = course.set("slope", late_until=from_now(days=3), late_credit=0.4)
    (attempt,) = begin(ann, homework)
    later(days=2)
    submit(ann, attempt, slope(ann, attempt), **{"Idempotency-Key": "once"})
    assert points(course) == 4
    extension = f"{homework}/extensions/{ann.member}"
    ok(course.teacher.put(extension, json={"days": 2}))
    assert points(course) == 10
    ok(course.teacher.delete(extension))
    assert points(course) == 4
    course.change(homework, closes_at=from_now(days=2.5))
    assert points(course) == 10
    course.change(homework, closes_at=from_now(days=1), late_until=None)
    assert points(course) == 0
    assert "closed on" in submit(ann, attempt, "1").json()["detail"]
    ok(submit(ann, attempt, slope(ann, attempt), **{"Idempotency-Key": "once"}))  # a retry


def test_what_was_sent_in_time_counts_whenever_it_is_graded(course, ann, later):
    (attempt,) = begin(ann, course.set("code-pca"))
    slow = needing("import time; time.sleep(0.5)")
    sent = submit(ann, attempt, slow, wait=0).json()
    later(days=2)
    assert ok(ann.get(f"/api/v1/submissions/{sent['id']}?wait=60"))["verdict"] == "correct"
    assert points(course) == 10
    assert "svd" not in course.export()


def test_times_are_the_courses_and_an_extension_keeps_the_time_of_day(course, ann):
    homework = course.set("gd-steps", closes_at="2097-03-29T17:00")  # the clocks change on the 31st
    assert ok(ann.get(f"{homework}/work"))["closes_at"] == "2097-03-29T17:00:00Z"
    ok(course.teacher.put(f"{homework}/extensions/{ann.member}", json={"days": 3}))
    assert ok(ann.get(f"{homework}/work"))["closes_at"] == "2097-04-01T16:00:00Z"
    assert "Mon 1 Apr 2097, 17:00 BST" in ann.get(homework.removeprefix("/api/v1")).text
    refused = {
        "2097-03-31T01:30": "does not happen",
        "2097-10-27T01:30": "happens twice",
        "2097-03-29": "time of day",
        "2001-01-01T09:00": "close after it opens",
    }
    for closes_at, cause in refused.items():
        assert cause in course.setting("gd-steps", title="2", closes_at=closes_at).json()["detail"]
    assert course.setting("gd-steps", title="2", max_tries=3).status_code == 422


def test_it_opens_and_closes(course, ann, later):
    homework = course.set("gd-steps", opens_at=from_now(hours=1))
    assert "opens on" in ann.post(f"{homework}/start").json()["detail"]
    assert "gd-steps" not in ann.get(f"{homework}/work").text
    later(days=2)
    assert "closed on" in ann.post(f"{homework}/start").json()["detail"]
    assert ok(ann.get(f"{course.url}/work"))[0]["status"] == "missed"
    ok(course.teacher.delete(homework))


@pytest.mark.database("sqlite")
def test_each_student_has_their_own_variants_from_the_pools(course):
    homework = course.set("conv-shape conv-params", "conv-shape conv-params", "gd-steps")
    papers = [
        [ok(student.get(f"/api/v1/attempts/{id}")) for id in begin(student, homework)]
        for student in (course.enrol(f"s{number}") for number in range(4))
    ]
    for paper in papers:
        assert sorted(q["problem"] for q in paper) == ["conv-params", "conv-shape", "gd-steps"]
    assert len({str(sorted(q["statement"] for q in paper)) for paper in papers}) == 4
    assert "ships in the Gradrill package" in ok(course.teacher.get(homework))["warnings"][0]


def test_once_started_only_the_marks_of_questions_change(course, ann, private, author):
    homework = course.set("slope")
    ok(author.post("/api/v1/problems/slope/retire"))  # which must not stop the class
    (attempt,) = begin(ann, homework)
    submit(ann, attempt, slope(ann, attempt))
    assert course.teacher.patch(homework, json={"questions": ["gd-steps"]}).status_code == 409
    assert course.teacher.delete(homework).status_code == 409
    assert (
        course.change(homework, questions=[{"problems": ["slope"], "marks": 3}])["warnings"] == []
    )
    assert points(course) == 3


def test_overrides_are_recorded_and_can_be_taken_back(course, ann, private):
    script = f"{(homework := course.set('slope', 'gd-steps'))}/scripts/{ann.member}"

    def override(**change):
        return course.teacher.post(f"{script}/overrides", json={"reason": "Why."} | change)

    ok(override(points=12))  # done on paper
    attempt, _ = begin(ann, homework)
    submit(ann, attempt, slope(ann, attempt))
    assert points(course) == 12
    assert override(place=2, points=1).status_code == 409
    ok(override(points=None))
    ok(override(place=2, points=2.5))
    assert points(course) == 12.5
    for wrong in ({"points": 21}, {"place": 3, "points": 1}, {"points": 1, "reason": " "}):
        assert override(**wrong).status_code == 422
    found = ok(course.teacher.get(script))
    assert [(o["points"], o["by"]) for o in found["overrides"]] == [
        (mark, "author@example.org") for mark in (12, None, 2.5)
    ]
    assert found["questions"][0]["submissions"] == ok(
        ann.get(f"/api/v1/attempts/{attempt}/submissions")
    )


@pytest.mark.usefixtures("lasting_claims")
def test_a_fault_of_ours_is_blank_and_costs_no_try(course, ann, private, context):
    (attempt,) = begin(ann, homework := course.set("slope", title="Week 1", tries=1))
    sent = submit(ann, attempt, slope(ann, attempt)).json()
    with context.database.writing() as session:
        (grading,) = session.get_one(Submission, sent["id"]).gradings
        grading.verdict, grading.score, grading.grade = "fault", 0, Grade("fault")
        ledger.recount(session, [session.get_one(Attempt, attempt)])
    assert ok(ann.get(f"{homework}/work"))["questions"][0]["tries_used"] == 0
    (row,) = rows_of(course.export())
    assert (row["Week 1 (out of 10)"], row["total"], row["notes"]) == ("", "", "Week 1: not marked")
    assert ok(course.teacher.post(f"{homework}/faults")) == {"submissions": 1}
    assert ok(ann.get(f"/api/v1/submissions/{sent['id']}?wait=60"))["verdict"] == "correct"
    assert points(course) == 10


def test_an_author_regrades_nobody_elses_course(course, ann, client_for, few_seeds):
    writer = client_for("writer@example.org", "instructor")
    publish(writer, "theirs", MISKEYED)
    publish(writer, "hidden", SLOPE, audience="courses")
    assert course.setting("hidden").status_code == 404
    (attempt,) = begin(ann, homework := course.set("theirs"))
    submit(ann, attempt, slope(ann, attempt))
    publish(writer, "theirs", SLOPE)
    theirs = ok(writer.post("/api/v1/problems/theirs/regrades?wait=60"))
    ours = ok(course.teacher.post(f"{homework}/regrades?wait=60", json={"problem": "theirs"}))
    assert (theirs["attempts"]["changed"], ours["attempts"]["changed"]) == (0, 1)
    assert writer.get(f"/api/v1/regrades/{ours['id']}").status_code == 404
    assert Classroom(writer, client_for).setting("hidden").status_code == 201


def test_a_fix_stays_private_and_its_key_is_not_handed_out(course, ann, author, keys, few_seeds):
    publish(author, "mine", MISKEYED, audience="courses")
    (attempt,) = begin(ann, homework := course.set("mine", show_solutions="immediately"))
    submit(ann, attempt, keys(attempt))
    assert ok(author.post("/api/v1/problems/mine/publish"))["audience"] == "courses"
    publish(author, "mine", SLOPE, audience="courses")
    regrade = ok(author.post(f"{homework}/regrades?wait=60", json={"problem": "mine"}))
    ok(author.post(f"/api/v1/regrades/{regrade['id']}/apply?wait=60", json={"reason": "Bad key."}))
    assert (points(course), ann.get(f"/api/v1/attempts/{attempt}/solution").status_code) == (0, 403)
