"""A roster file only adds, and gives or takes no power by itself."""

import pytest

from tests.classroom import begin, from_now, ok, rows_of, write
from tests.courses.test_reading import read, refused, students
from tests.courses.test_rosters import TWO, counts

ROLES = """\
Name,Email,SID,Role
Student A,a@example.org,0071,Student
Assistant B,b@example.org,,TA
Lecturer C,c@example.org,,Instructor
"""
SECTIONS = """\
name,email,section
Student A,a@example.org,LEC 001
Student A,a@example.org,DIS 101
Student B,b@example.org,LEC 001
"""


def roles(course):
    everyone = ok(course.teacher.get(f"{course.url}/roster"))
    return {m["name"]: m["role"] for m in everyone if m["name"] and m["status"] != "removed"}


def test_an_import_only_adds_unless_removal_is_asked_for(course):
    ok(course.upload(TWO))
    assert counts(course.upload(SECTIONS)) == {"added": 2}
    page = course.teacher.post(f"/courses/{course.id}/roster", files={"file": TWO.encode()})
    assert "0 removed" in page.text
    assert len(course.marks()) == 4
    assert counts(course.upload(TWO, keep_others=False)) == {"removed": 2, "unchanged": 2}


def test_an_import_removes_nobody_from_an_exam_that_they_are_sitting(course):
    ann = course.enrol("ann")
    (attempt,) = begin(ann, course.set("gd-steps", time_limit_seconds=600))
    assert "ann in the middle of an exam" in course.upload(TWO, keep_others=False).text
    ok(write(ann, attempt, "1"))
    assert list(course.marks()) == ["ann"]


@pytest.mark.parametrize("how", ["file", "one by one"])
def test_removing_the_student_with_an_extension_releases_nothing(course, private, later, how):
    ann, bob = course.enrol("ann"), course.enrol("bob")
    homework = course.set("slope", closes_at=from_now(hours=1))
    (attempt,) = begin(ann, homework)
    ok(course.teacher.put(f"{homework}/extensions/{bob.member}", json={"days": 7}))
    later(hours=2)
    if how == "file":
        ok(course.upload("name,email\nann,ann@example.org", keep_others=False))
    else:
        course.adjust(bob, removed=True)
    assert ann.post(f"/api/v1/attempts/{attempt}/solution").status_code == 403


def test_staff_in_a_file_get_a_place_but_no_way_to_claim_it(course):
    changes = ok(course.upload(ROLES))
    assert [member["name"] for member in changes["added"]] == ["Student A"]
    assert [(m["role"], m["mail_outcome"], "invitation" in m) for m in changes["staff"]] == [
        ("assistant", "", False),
        ("instructor", "", False),
    ]
    invitations = f"{course.url}/invitations"
    assert [member["name"] for member in ok(course.teacher.post(invitations))] == ["Student A"]
    (place,) = ok(course.teacher.post(invitations, json={"members": [changes["staff"][0]["id"]]}))
    assert ok(course.claim(place).get(course.url))["role"] == "assistant"
    assert list(course.marks()) == ["Student A"]
    for format in ("csv", "canvas", "moodle"):
        assert "b@example.org" not in course.export(format)
    assert counts(course.upload(ROLES, keep_others=False)) == {"unchanged": 3}


def test_a_file_changes_nobodys_role_and_says_so(course):
    ok(course.upload(ROLES))
    before = roles(course)
    swapped = ROLES.replace(",Student\n", ",Teacher\n").replace(",TA\n", ",\n")
    changes = ok(course.upload(swapped.replace(",Instructor", ",Observer"), keep_others=False))
    assert [note["row"] for note in changes["skipped"]] == [2, 3, 4]
    assert "listed as an instructor, but stays a student" in changes["skipped"][0]["message"]
    assert roles(course) == before
    ok(course.upload(TWO, keep_others=False))
    assert {"Assistant B", "Lecturer C"} < roles(course).keys()


def test_a_file_does_not_bring_back_staff_who_were_removed(course):
    assistant, _ = ok(course.upload(ROLES))["staff"]
    ok(course.teacher.patch(f"{course.url}/members/{assistant['id']}", json={"removed": True}))
    assert "stays so" in ok(course.upload(ROLES))["skipped"][0]["message"]
    assert "Assistant B" not in roles(course)


@pytest.mark.parametrize(
    ("cell", "role"),
    [
        ("", "student"),
        ("StudentEnrollment", "student"),
        ("Teilnehmer/in", "student"),
        (" t.a. ", "assistant"),
        ("Non-editing teacher", "assistant"),
        ("Teacher, Non-editing teacher", "instructor"),
        ("Manager, Teacher", "instructor"),
        ("Observer", "guest"),
    ],
)
def test_a_role_is_read_in_other_systems_words(cell, role):
    (entry,) = read(f'name,email,Roles\nA,a@example.org,"{cell}"')
    assert (entry.role, entry.identifiers) == (role, {"email": "a@example.org"})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,a@x.org,1,Wizard", "“Wizard” is not known"),
        ('A,a@x.org,1,"Student, TA"', "both a student and staff"),
        ("A,a@x.org,1,Student\nA,a@x.org,1,TA", "with another role"),
        ("A,a@x.org,1,\nA,a@x.org,2,", "in row 2, with another ID"),
        ("A,a@x.org,1,\nB,a@x.org,1,", "in row 2, with another name"),
        ("A,a@x.org,1,\nTotal,,1.5k,", "If “Total” is not a student"),
        ("A,a@x.org,,\nA,b@x.org,2,\nA,a@x.org,2,", "also in row"),
    ],
)
def test_a_doubt_about_who_someone_is_refuses_the_file(rows, cause):
    assert cause in str(refused(f"name,email,id,role\n{rows}"))


def test_a_student_may_have_a_row_for_each_section(course):
    header, *rows = SECTIONS.splitlines()
    assert counts(course.upload(SECTIONS)) == {"added": 2}
    assert [row["section"] for row in rows_of(course.export())] == ["DIS 101; LEC 001", "LEC 001"]
    for same in ("\n".join([header, *reversed(rows)]), course.export()):
        assert counts(course.upload(same)) == {"unchanged": 2}


def test_one_students_rows_may_differ_in_case_and_in_what_they_leave_out():
    file = 'name,email,id,section\nAda King,Ada@x.org,,1\n"King, Ada",ada@x.org,007,2'
    known = {"email": "Ada@x.org", "id_number": "007", "section": "1; 2"}
    assert students(file) == [("Ada King", "ada@x.org", known)]
