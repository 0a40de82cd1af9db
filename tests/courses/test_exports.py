"""No file passes off an unsettled mark as final, and Moodle's can be imported safely."""

from typing import get_args

import pytest
from sqlalchemy import update

from gradrill.work.models.marks import Result, Unsettled
from tests.classroom import begin, ok, rows_of, slope
from tests.courses.test_rosters import MOODLE, join_by_link
from tests.support import submit


def solve(student, *assignments):
    for assignment in assignments:
        (attempt,) = begin(student, assignment)
        ok(submit(student, attempt, slope(student, attempt)))
    return attempt


def for_moodle(course, assignment):
    asked = {"format": "moodle", "assignment": assignment.rpartition("/")[2]}
    return rows_of(course.teacher.get(f"{course.url}/gradebook", params=asked).text)


def names(course):
    return [(row["First name"], row["Last name"]) for row in rows_of(course.export("moodle"))]


@pytest.mark.long
def test_an_unsettled_mark_is_no_zero_no_total_and_no_blank_for_moodle(course, context, private):
    ann, bob = course.enrol("ann"), course.enrol("bob")
    one, two = course.set("slope", title="One"), course.set("slope", title="Two")
    solve(bob, one, two)
    attempt = solve(ann, one, two)
    for state in get_args(Unsettled):
        with context.database.writing() as session:
            own = update(Result).filter_by(attempt_id=attempt)
            session.execute(own.values(unsettled=state, points=0))
        row = rows_of(course.export())[0]
        assert (row["Two (out of 10)"], row["total"], row["notes"][:5]) == ("", "", "Two: ")
        assert rows_of(course.export("canvas"))[1]["Two"] == ""
        assert (names(course), len(for_moodle(course, two))) == ([("bob", "")], 1)
        assert [row["One"] for row in for_moodle(course, one)] == ["10", "10"]
        assert "Not final" in course.teacher.get(f"/courses/{course.id}/gradebook").text


def test_a_file_for_moodle_has_no_empty_mark(course, private):
    ann, bob, _ = course.enrol("ann"), course.enrol("bob"), course.enrol("absent")
    one, two = course.set("slope", title="One"), course.set("slope", title="Two")
    solve(ann, one, two), solve(bob, one)
    assert [(row["First name"], row["Two"]) for row in for_moodle(course, two)] == [("ann", "10")]
    course.set("slope", title="Not started")
    assert names(course) == [("ann", "")]  # Bob's empty cell would erase his mark in Two
    assert (
        "for those who have every mark"
        in course.teacher.get(f"/courses/{course.id}/gradebook").text
    )
    assert "Not started" not in course.export("moodle")
    assert course.teacher.get(f"{course.url}/gradebook?assignment=none").status_code == 404


def test_moodle_gets_nobody_whom_it_cannot_find(course, student):
    ok(join_by_link(course, student, "Typed Name"))
    assert names(course) == [("Typed", "Name")]  # there is no roster to go by
    canvas = 'Student,ID,SIS User ID,SIS Login ID\n"King, Ada",1,007,aking\n"Lee, Bo",2,,\n'
    ok(course.upload(canvas))
    (row,) = rows_of(course.export("moodle"))
    assert list(row.values()) == ["Ada", "King", "007", "aking", ""]
    course.set("gd-steps")
    assert "Lee, Bo; Typed Name" in course.teacher.get(f"/courses/{course.id}/gradebook").text


def test_no_empty_key_can_give_a_mark_to_the_student_above(course):
    ok(course.upload("name,email,id,username\nA,a@x.org,1,a\nB,b@x.org,,b\nC,c@x.org,3,\n"))
    rows = rows_of(course.export("moodle"))
    assert len(rows) == 3
    for key in ("ID number", "Username", "Email address"):
        assert all(row[key] for row in rows) or not rows[0][key]


@pytest.mark.parametrize(
    ("name", "halves"),
    [("Ana One, Jr", ("Ana", "One, Jr")), ("Á B. Uno", ("Á B.", "Uno")), ("Uno, Á", ("Á", "Uno"))],
)
def test_a_corrected_name_reaches_every_file(course, name, halves):
    (place,) = ok(course.upload(MOODLE))["added"]
    ok(course.teacher.patch(f"{course.url}/members/{place['id']}", json={"name": name}))
    assert names(course) == [halves]
    (row,) = rows_of(course.export())
    assert row["name"] == name
    assert all(row.get(half, "") in name for half in ("first_name", "last_name"))
