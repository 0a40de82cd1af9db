import io

import openpyxl
import pytest

from tests.classroom import begin, ok, rows_of, slope
from tests.support import submit

TWO = "name,email,student id\nÁ One,one@example.org,007\nB Two,two@example.org,008\n"
MOODLE = 'First name,Surname,ID number,Email address\nÁ,"One, Jr",007,One@Example.org\n'


def counts(response):
    changes = ok(response)
    found = {kind: len(changes[kind]) for kind in ("added", "updated", "restored", "removed")}
    return {kind: n for kind, n in (found | {"unchanged": changes["unchanged"]}).items() if n}


def join_by_link(course, client, name="Typed Name"):
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    return client.post("/api/v1/join", json={"link": link, "name": name})


def test_the_same_class_however_it_was_saved(course):
    assert counts(course.upload(TWO)) == {"added": 2}
    untidy = "Autumn;;\r\n\r\n NAME ; E-mail ;Student ID\r\nÁ One; one@example.org ;007\r\n;;\r\n"
    untidy += "B Two;two@example.org;008\r\n"
    book = openpyxl.Workbook()
    for line in TWO.splitlines():
        book.active.append(line.split(","))
    book.save(workbook := io.BytesIO())
    files = [untidy.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")]
    for file in (*files, workbook.getvalue(), course.export()):
        assert counts(course.upload(file)) == {"unchanged": 2}


def test_bad_rows_are_listed_and_nothing_is_imported(course):
    response = course.upload(TWO + "Again,ONE@example.org,9\n")
    assert (response.status_code, [row["row"] for row in response.json()["rows"]]) == (422, [4])
    many = course.upload(TWO + "".join(f"Row {n},nowhere{n},\n" for n in range(500))).json()
    assert (len(many["rows"]), many["faults"]) == (20, 500)
    assert course.roster() == []


@pytest.mark.database("sqlite")
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Á One,one@example.org,7", "dropped its zeros"),
        ("Á One,one@example.org,008", "two students"),
        ("C Three,three@example.org,007", "another name"),
        ("Á One,one@example.org,\nÁ One,new@example.org,007", "are both"),
    ],
)
def test_a_row_that_might_be_someone_else_is_refused(course, row, cause):
    ok(course.upload(TWO))
    before, response = course.roster(), course.upload(f"name,email,student id\n{row}")
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert course.roster() == before


def test_a_new_address_keeps_the_place_and_voids_the_old_invitation(course, student):
    first, _ = ok(course.upload(TWO))["added"]
    assert counts(course.upload(TWO.replace("one@", "uno@"))) == {"updated": 1, "unchanged": 1}
    assert student.post("/api/v1/join", json={"link": first["invitation"]}).status_code == 404
    canvas = 'Student,ID,SIS User ID,SIS Login ID,Section\n"Two, B",12,,btwo,ML\n'
    assert counts(course.upload(canvas)) == {"updated": 1}
    assert '"Two, B",12,,btwo,ML' in course.export("canvas")


def test_removing_a_student_loses_no_work(course, private):
    one = course.claim(ok(course.upload(TWO))["added"][0])
    (attempt,) = begin(one, homework := course.set("slope"))
    submit(one, attempt, slope(one, attempt))
    without_one = TWO.replace("Á One,one@example.org,007\n", "")
    assert counts(course.upload(without_one, keep_others=False)) == {"removed": 1, "unchanged": 1}
    assert course.marks() == {"B Two": [None]}
    assert (one.get(course.url).status_code, submit(one, attempt, "1").status_code) == (404, 409)
    assert join_by_link(course, one).status_code == 403
    assert ok(course.teacher.get(f"{homework}/scripts/{one.member}"))["mark"]["points"] == 10
    assert counts(course.upload(TWO)) == {"restored": 1, "unchanged": 1}
    assert course.marks() == {"Á One": [10], "B Two": [None]}


@pytest.mark.parametrize("roster_first", [True, False])
def test_an_address_claims_no_place(course, client_for, private, roster_first):
    squatter = client_for("one@example.org")
    added = ok(course.upload(TWO))["added"] if roster_first else None
    assert ok(squatter.get("/api/v1/courses")) == []
    ok(join_by_link(course, squatter))
    place = (added or ok(course.upload(TWO))["added"])[0]
    (attempt,) = begin(squatter, homework := course.set("slope"))
    submit(squatter, attempt, slope(squatter, attempt))
    assert course.marks() == {"Á One": [None], "B Two": [None], "Typed Name": [10]}
    assert [row.get("homework") for row in rows_of(course.export("moodle"))] == [None, None]

    # It was their own address after all.
    (typed,) = (member for member in course.roster() if member["status"] == "joined")
    ok(course.teacher.put(f"{homework}/extensions/{typed['id']}", json={"days": 1}))
    assert ok(course.upload(TWO))["look_alikes"] == [typed]
    if roster_first:
        ok(squatter.post("/api/v1/join", json={"link": place["invitation"]}))
    else:
        ok(course.teacher.post(f"{course.url}/vouch", json={"members": [typed["id"]]}))
    assert course.marks() == {"Á One": [10], "B Two": [None]}
    assert list(ok(course.teacher.get(homework))["extensions"]) == [place["id"]]


def test_an_invitation_works_once_and_not_for_ever(course, student, later):
    first, second = ok(course.upload(TWO))["added"]
    spare, _ = sorted(
        ok(course.teacher.post(f"{course.url}/invitations")), key=lambda m: m["email"]
    )
    assert (
        course.teacher.post("/api/v1/join", json={"link": first["invitation"]}).status_code == 409
    )
    wrong = course.claim(first, "stranger@example.org")
    for link in (first["invitation"], spare["invitation"]):
        assert student.post("/api/v1/join", json={"link": link}).status_code == 404
    assert wrong.post("/api/v1/join", json={"link": second["invitation"]}).status_code == 409

    script = f"{course.set('gd-steps')}/scripts/{first['id']}"
    ok(course.teacher.post(f"{script}/overrides", json={"points": 2, "reason": "Theirs."}))
    ok(course.teacher.post(f"{course.url}/members/{first['id']}/unclaim"))
    assert course.marks()["Á One"] == [None]
    assert wrong.get(course.url).status_code == 404
    later(days=31)
    assert student.post("/api/v1/join", json={"link": second["invitation"]}).status_code == 404
    again = ok(course.teacher.post(f"{course.url}/invitations", json={"members": [first["id"]]}))
    assert (
        ok(student.post("/api/v1/join", json={"link": again[0]["invitation"]}))["role"] == "student"
    )


def test_the_join_link_starts_closed_and_can_be_closed_again(course, student):
    assert ok(course.teacher.get(course.url))["join_link"] is None
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    assert ok(course.teacher.patch(course.url, json={"join_link": "closed"}))["join_link"] is None
    assert student.post("/api/v1/join", json={"link": link}).status_code == 404
    assert ok(join_by_link(course, student))["join_link"] is None


def test_a_co_instructor_can_do_everything_but_leave_it_untaught(course, private):
    homework, colleague = course.set("slope"), course.client_for("colleague@example.org")
    ok(join_by_link(course, colleague))  # by mistake
    invited = {"name": "Colleague", "email": "colleague@example.org", "role": "instructor"}
    place = ok(course.teacher.post(f"{course.url}/members", json=invited))
    ok(colleague.post("/api/v1/join", json={"link": place["invitation"]}))
    colleague.member = place["id"]
    assert (
        "SECRET" in colleague.get(f"{homework.removeprefix('/api/v1')}/preview?problem=slope").text
    )
    ok(colleague.patch(homework, json={"tries": 3}))
    (founder,) = (
        m for m in ok(colleague.get(f"{course.url}/roster")) if m["id"] != colleague.member
    )
    ok(course.teacher.patch(f"{course.url}/members/{founder['id']}", json={"removed": True}))
    assert course.teacher.get(homework).status_code == 404
    leaving = colleague.patch(f"{course.url}/members/{colleague.member}", json={"removed": True})
    assert leaving.status_code == 409


@pytest.mark.database("sqlite")
def test_names_survive_an_export_and_run_no_formula(course):
    names = ['Zoë "Z", Jr', "Two\nLines", "=HYPERLINK(1)", "+1", "-1", "@home"]
    quoted = [name.replace('"', '""') for name in names]
    ok(course.upload("name,email\n" + "".join(f'"{n}",{i}@x.org\n' for i, n in enumerate(quoted))))
    course.set("gd-steps", title="=Final Score (2)")
    for format in ("csv", "canvas", "moodle"):
        cells = [c for row in rows_of(course.export(format)) for c in (*row, *row.values())]
        assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []
    assert "=Final-Score [2]" in course.export("canvas")
    assert counts(course.upload(course.export())) == {"unchanged": 6}
    assert {member["name"] for member in course.roster()} == set(names)
    page = course.teacher.get(f"/courses/{course.id}/gradebook?format=csv")
    assert page.content == b"\xef\xbb\xbf" + course.export().encode()


def test_moodle_gets_back_what_it_matches_on(course):
    ok(course.upload(MOODLE))
    (row,) = rows_of(course.export("moodle"))
    assert list(row.values()) == ["Á", "One, Jr", "007", "", "One@Example.org"]
