"""Course roles apart from site roles, and who may be dealt or shown which version."""

import pytest

from tests.classroom import MISKEYED, SLOPE, Classroom, begin, ok, slope, write
from tests.support import edited, publish, put, start, submit

pytestmark = pytest.mark.usefixtures("few_seeds")
SECRET = edited(SLOPE, "The slope is", "Next month the slope is")


def version_dealt(course, assignment, name):
    (attempt,) = begin(student := course.enrol(name), assignment)
    return ok(student.get(f"/api/v1/attempts/{attempt}"))["version"]


def owner_of(course, viewer):
    (owner,) = (m for m in ok(viewer.get(f"{course.url}/roster")) if m["is_owner"])
    return owner


def test_a_new_problem_is_for_its_authors_courses_until_they_say_otherwise(author, student):
    ok(put(author, "slope", SLOPE))
    assert ok(author.post("/api/v1/problems/slope/publish?wait=200"))["audience"] == "courses"
    assert student.get("/api/v1/problems/slope").status_code == 404
    publish(author, "slope", MISKEYED, audience="everyone")
    ok(put(author, "slope", SLOPE))
    assert ok(author.post("/api/v1/problems/slope/publish?wait=200"))["audience"] == "everyone"


def test_another_course_keeps_the_last_version_that_it_was_allowed(course, client_for):
    writer = client_for("writer@example.org", "instructor")
    publish(writer, "slope", MISKEYED)
    homework = course.set("slope")
    assert version_dealt(course, homework, "ann") == 1
    publish(writer, "slope", SLOPE)
    publish(writer, "slope", SECRET, audience="courses")
    assert version_dealt(course, homework, "bob") == 2
    preview = course.teacher.get(f"{homework.removeprefix('/api/v1')}/preview?problem=slope")
    assert "The slope is" in preview.text
    assert (
        ok(course.teacher.post(f"{homework}/regrades?wait=60", json={"problem": "slope"}))[
            "version"
        ]
        == 2
    )
    own = Classroom(writer, client_for)
    assert version_dealt(own, own.set("slope"), "cat") == 3


def test_a_course_keeps_its_version_when_the_author_retires_it_or_leaves(course, author):
    publish(author, "slope", MISKEYED, audience="courses")
    homework, colleague = course.set("slope"), course.enrol("col", "instructor")
    assert version_dealt(course, homework, "ann") == 1
    publish(author, "slope", SLOPE, audience="courses")
    ok(author.post("/api/v1/problems/slope/retire"))
    assert version_dealt(course, homework, "bob") == 2
    assert "Regrade 1 attempt" in author.get(homework.removeprefix("/api/v1")).text

    ok(
        author.patch(
            f"{course.url}/members/{owner_of(course, author)['id']}", json={"removed": True}
        )
    )
    publish(author, "slope", SECRET, audience="courses")
    course.teacher = colleague
    assert version_dealt(course, homework, "cat") == 2


def test_teaching_a_course_gives_power_in_that_course_only(course):
    colleague = course.enrol("col", "instructor")
    course.teacher = colleague
    begin(course.enrol("ann"), course.set("gd-steps"))
    assert course.marks() == {"ann": [0]}
    assert ok(colleague.get("/api/v1/me"))["role"] == "student"
    refused = [
        put(colleague, "slope", SLOPE),
        colleague.get("/api/v1/problems/gd-steps/source"),
        colleague.post("/api/v1/courses", json={"title": "Mine", "time_zone": "UTC"}),
        colleague.post("/api/v1/instructors", json={"email": "ann@example.org"}),
    ]
    assert {response.status_code for response in refused} == {403}


def test_only_the_owner_can_remove_or_replace_the_owner(course, author):
    colleague, ann = course.enrol("col", "instructor"), course.enrol("ann")
    founder = f"{course.url}/members/{owner_of(course, author)['id']}"
    second = f"{course.url}/members/{colleague.member}"
    assert colleague.patch(founder, json={"removed": True}).status_code == 403
    assert colleague.patch(second, json={"is_owner": True}).status_code == 403
    assert (
        author.patch(f"{course.url}/members/{ann.member}", json={"is_owner": True}).status_code
        == 409
    )
    ok(author.patch(second, json={"is_owner": True}))
    assert owner_of(course, author)["id"] == colleague.member
    ok(colleague.patch(founder, json={"removed": True}))
    assert colleague.patch(second, json={"removed": True}).status_code == 409


def test_a_dry_run_names_only_the_authors_own_students(course, author, student):
    publish(author, "slope", MISKEYED)
    for person in (student, course.enrol("ann")):
        ok(submit(person, attempt := start(person, "slope"), slope(person, attempt)))
    publish(author, "slope", SLOPE)
    regrade = ok(author.post("/api/v1/problems/slope/regrades?wait=60"))
    listed = ok(author.get(f"/api/v1/regrades/{regrade['id']}/attempts"))
    assert (regrade["attempts"]["changed"], [p["student"] for p in listed]) == (
        2,
        ["ann@example.org"],
    )
    assert "student@example.org" not in author.get(f"/regrades/{regrade['id']}").text


def test_a_regrade_moves_practice_only_to_a_version_that_its_student_may_see(
    course, author, student
):
    publish(author, "slope", MISKEYED)
    ann = course.enrol("ann")
    for person in (student, ann):
        start(person, "slope")
    publish(author, "slope", SECRET, audience="courses")

    def moved():
        return sum(ok(author.post("/api/v1/problems/slope/regrades?wait=60"))["attempts"].values())

    assert moved() == 0
    ok(author.patch(course.url, json={"practice": ["slope"]}))
    assert moved() == 1
    course.set("slope", time_limit_seconds=60)
    assert moved() == 0


def test_an_author_who_has_left_a_course_can_neither_see_nor_change_its_marks(course, author):
    publish(author, "slope", MISKEYED)
    ann, colleague = course.enrol("ann"), course.enrol("col", "instructor")
    (attempt,) = begin(ann, course.set("slope"))
    ok(submit(ann, attempt, slope(ann, attempt)))
    publish(author, "slope", SLOPE)
    regrade = f"/api/v1/regrades/{ok(author.post('/api/v1/problems/slope/regrades?wait=60'))['id']}"
    assert len(ok(author.get(f"{regrade}/marks"))) == 1
    ok(
        author.patch(
            f"{course.url}/members/{owner_of(course, author)['id']}", json={"removed": True}
        )
    )
    assert ok(author.get(f"{regrade}/marks")) == ok(author.get(f"{regrade}/attempts")) == []
    ok(author.post(f"{regrade}/apply?wait=60", json={"reason": "Key."}))
    course.teacher = colleague
    assert course.marks() == {"ann": [0]}


def test_a_removed_student_can_save_nothing_until_they_are_put_back(course):
    ann = course.enrol("ann")
    (attempt,) = begin(ann, course.set("gd-steps", time_limit_seconds=600))
    course.adjust(ann, removed=True)
    assert write(ann, attempt, "1").status_code == 403
    assert ann.put(f"/api/v1/attempts/{attempt}/flag", json={"flagged": True}).status_code == 403
    course.adjust(ann, removed=False)
    assert ok(write(ann, attempt, "1")) == {"revision": 1}
