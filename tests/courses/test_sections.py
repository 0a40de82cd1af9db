"""Sections: where they come from, their dates, and what a change to them may not do."""

from datetime import datetime

import pytest
from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Conflict
from gradrill.work.assignments import outages, timing
from gradrill.work.assignments.schemas import MoreTimeIn
from tests.classroom import begin, from_now, ok, rows_of, sitting, slope, write
from tests.pages import form_on, page_of, parsed, said
from tests.support import submit

pytestmark = pytest.mark.usefixtures("private")

HOUR = {"time_limit_seconds": 3600}


def make(course, *names):
    return [
        ok(course.teacher.post(f"{course.url}/sections", json={"name": n}))["id"] for n in names
    ]


def sections(course):
    return {member["name"]: member["sections"] for member in course.roster()}


def split(course):
    """Ann is in Monday, and Bob in Friday."""
    make(course, "Monday", "Friday")
    ann, bob = course.enrol("ann"), course.enrol("bob")
    course.adjust(ann, sections=["Monday"])
    course.adjust(bob, sections=["friday"])
    return ann, bob


def on_friday(**dates):
    usual = {"section": "Friday", "opens_at": from_now(days=4), "closes_at": from_now(days=4.1)}
    return {"section_dates": [usual | dates]}


def has_key(student, attempt):
    paths = f"/attempts/{attempt}", f"/api/v1/attempts/{attempt}/solution"
    return any("SECRET" in student.get(path).text for path in paths)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Lab 1", " lab  1"], [["Lab 1"], ["Lab 1"]]),
        (["A; B", ""], [["A", "B"], []]),
        (["DIS 1 and LEC 1", "LEC 1"], [["DIS 1", "LEC 1"], ["LEC 1"]]),
        (["A, B, and C", "B"], [["A", "B", "C"], ["B"]]),
        (["Stats and ML 1", "Stats and ML 2"], [["Stats and ML 1"], ["Stats and ML 2"]]),
        (["No groups", "-"], [[], []]),
    ],
)
@pytest.mark.database("sqlite")
def test_a_roster_gives_sections(course, cells, expected):
    rows = (f'{name},{name}@example.org,"{cell}"' for name, cell in zip("ab", cells, strict=True))
    ok(course.upload("\n".join(["name,email,section", *rows])))
    assert list(sections(course).values()) == expected
    assert ok(course.upload(course.export()))["unchanged"] == 2


def test_a_new_roster_moves_people_and_keeps_what_was_set_by_hand(course):
    header = "name,email,section,role\n"
    first = ok(course.upload(f"{header}Ann,a@example.org,A,\nTia,t@example.org,A,TA"))
    assert first["staff"][0]["sections"] == ["A"]
    (resit,) = make(course, "Resit")
    moving = {"add": [first["added"][0]["id"]]}
    ok(course.teacher.post(f"{course.url}/sections/{resit}/members", json=moving))
    second = ok(course.upload(f"{header}Ann,a@example.org,B,\nTia,t@example.org,B,TA"))
    assert [member["sections"] for member in second["updated"]] == [["B", "Resit"], ["B"]]
    assert (
        ok(course.upload(f"{header}Ann,a@example.org,,\nTia,t@example.org,-,TA"))["unchanged"] == 2
    )
    assert rows_of(course.export())[0]["section"] == "B; Resit"
    listed = ok(course.teacher.get(f"{course.url}/sections"))
    assert [(s["name"], s["students"], s["assistants"]) for s in listed] == [
        ("A", 0, []),
        ("B", 1, ["Tia"]),
        ("Resit", 1, []),
    ]


@pytest.mark.long
@pytest.mark.parametrize("release", ["after_close", "immediately"])
@pytest.mark.database("sqlite")
def test_no_key_is_shown_while_a_section_is_still_to_sit(course, later, release):
    ann, bob = split(course)
    rules = HOUR | on_friday() | {"show_marks": release, "show_solutions": release}
    (attempt,) = begin(ann, exam := course.set("slope", **rules))
    assert "This opens on" in bob.post(f"{exam}/start").text
    assert ok(bob.get(f"{exam}/work"))["status"] == "upcoming"
    sitting(ann, exam, "/finish", 60)
    later(days=2)
    course.adjust(bob, sections=[])  # someone may yet be put in it
    assert not has_key(ann, attempt)
    assert course.teacher.delete(f"{course.url}/sections/Friday").status_code == 409
    course.adjust(bob, sections=["Monday", "Friday"], extra_time=2)
    later(days=2.09)
    (bobs,) = begin(bob, exam)
    ok(write(bob, bobs, slope(bob, bobs)))
    assert not has_key(ann, attempt)
    later(minutes=30)  # in which Friday closes, though not for Bob
    assert has_key(ann, attempt) == (release == "immediately")
    later(hours=2)
    assert has_key(ann, attempt)


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_clearing_a_sections_dates_asks_before_it_releases(course, later):
    ann, _ = split(course)
    (attempt,) = begin(ann, exam := course.set("slope", **HOUR, **on_friday()))
    sitting(ann, exam, "/finish", 60)
    later(days=2)
    refused = course.teacher.patch(exam, json={"section_dates": []}, headers={"Confirm": ""})
    assert "the solutions" in refused.text
    assert "find it closed" in refused.text
    assert not has_key(ann, attempt)
    course.change(exam, section_dates=[])
    assert has_key(ann, attempt)


@pytest.mark.long
def test_lateness_and_extensions_follow_the_section(course, later):
    ann, bob = split(course)
    rules = on_friday(opens_at=None) | {"late_until": from_now(days=3)}
    homework = course.set("slope", show_solutions="immediately", **rules)
    later(days=2)
    for student in (ann, bob):
        (attempt,) = begin(student, homework)
        ok(submit(student, attempt, slope(student, attempt)))
    assert course.marks() == {"ann": [5], "bob": [10]}
    course.adjust(ann, sections=["Friday"])
    moving = {"json": {"sections": ["Monday"]}, "headers": {"Confirm": ""}}
    assert "lose marks" in course.teacher.patch(f"{course.url}/members/{bob.member}", **moving).text
    assert course.marks() == {"ann": [10], "bob": [10]}

    def times():
        work = ok(bob.get(f"{homework}/work"))
        return [datetime.fromisoformat(work[name]) for name in ("closes_at", "late_until")]

    closes, late = times()
    assert round((late - closes).total_seconds() / 86400) == 2
    ok(course.teacher.put(f"{homework}/extensions/{bob.member}", json={"days": 3}))
    assert round((times()[0] - closes).total_seconds() / 86400) == 3
    assert datetime.fromisoformat(ok(course.teacher.get(homework))["over_at"]) == times()[1]


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_homework_shows_no_solution_before_every_section_can_open_it(course, later):
    ann, _ = split(course)
    rules = on_friday(opens_at=from_now(hours=5))
    (attempt,) = begin(ann, course.set("slope", show_solutions="immediately", **rules))
    ok(submit(ann, attempt, slope(ann, attempt)))
    assert not has_key(ann, attempt)
    later(hours=6)
    assert has_key(ann, attempt)


def test_a_section_that_opens_first_cannot_practise_its_homework(course):
    ann, bob = split(course)
    rules = on_friday(opens_at=from_now(hours=-1)) | {"opens_at": from_now(hours=5)}
    course.set("gd-steps", **rules)

    def may_see_solution(student):
        attempt = ok(student.post("/api/v1/attempts", json={"problem": "gd-steps"}))["id"]
        return student.post(f"/api/v1/attempts/{attempt}/solution").is_success

    assert (may_see_solution(ann), may_see_solution(bob)) == (True, False)


@pytest.mark.database("sqlite")
def test_a_move_does_not_end_a_sitting(course):
    _, bob = split(course)
    rules = on_friday(opens_at=from_now(hours=-1)) | {"opens_at": from_now(days=-2)}
    begin(bob, course.set("slope", **HOUR, **rules, closes_at=from_now(days=-1)))
    refused = course.teacher.patch(f"{course.url}/members/{bob.member}", json={"sections": []})
    assert "end a sitting" in refused.text
    assert sections(course)["bob"] == ["Friday"]


@pytest.mark.database("sqlite")
def test_dates_and_names_that_make_no_sense_are_refused(course):
    split(course)
    twice = {"section_dates": on_friday()["section_dates"] * 2}
    for rules, words in [
        (on_friday(section="Sunday"), "no section “Sunday”"),
        (on_friday(closes_at=from_now(days=3)), "must close for “Friday” after it opens"),
        (on_friday(late_until=from_now(days=4)), "late work for “Friday”"),
        (on_friday(late_until=from_now(days=5)) | HOUR, "takes no late work"),
        (twice, "dates twice"),
    ]:
        assert words in course.setting("slope", **rules).text
    for name, status in [(" MONDAY", 409), ("A; B", 422), (" ", 422), ("A\0", 422)]:
        assert (
            course.teacher.post(f"{course.url}/sections", json={"name": name}).status_code == status
        )


def test_deleting_a_section_does_not_show_its_assistant_the_whole_class(course):
    split(course)
    course.adjust(course.enrol("tia", "assistant"), sections=["Monday"])
    assert "whole class" in course.teacher.delete(f"{course.url}/sections/Monday").text
    ok(course.teacher.delete(f"{course.url}/sections/Friday"))
    assert sections(course) == {"ann": ["Monday"], "bob": []}


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_sections_dates_and_instructions_by_their_forms(course):
    teacher, ann = course.teacher, course.enrol("ann")
    form_on(teacher, f"{page_of(course.url)}/sections", "Add").send(name="<b>Lab</b>")
    lab = ok(teacher.get(f"{course.url}/sections"))[0]["id"]
    form_on(teacher, f"{page_of(course.url)}/sections/{lab}", "Put in").send(add=ann.member)
    assert ok(ann.get(course.url))["sections"] == ["<b>Lab</b>"]

    homework = course.set("slope")
    stale = form_on(teacher, edit := f"{page_of(homework)}/edit", "Save")
    typed = {f"closes_at.{lab}": "2099-07-01T17:00", "instructions": "Use **ink**.\r\n<script>"}
    assert form_on(teacher, edit, "Save").send(**typed).status_code == 303
    assert "Nothing was saved" in said(stale.send(title="Other"))
    assert form_on(teacher, edit, "Save").send(title="Other").status_code == 303
    work = ok(ann.get(f"{homework}/work"))
    assert (work["closes_at"], work["instructions"]) == (
        "2099-07-01T16:00:00Z",
        "Use **ink**.\n<script>",
    )
    shown = parsed(ann.get(page_of(homework))).select_one(".instructions")
    assert (shown.strong.text, shown.script) == ("ink", None)
    assert "&lt;b&gt;Lab" in teacher.get(page_of(homework)).text

    form_on(teacher, f"{page_of(course.url)}/members/{ann.member}", "Save").send(sections="")
    assert sections(course) == {"ann": []}


@pytest.mark.long
def test_more_time_for_everyone_reaches_those_who_can_use_it_now(course, context, later):
    (ann, bob), others = split(course), map(course.enrol, ("cy", "di", "ed"))
    done, reopened, to_start = others
    exam = course.set("slope", **HOUR, **on_friday(), closes_at=from_now(hours=1.5))
    for student in (ann, done, reopened):
        begin(student, exam)
    for student in (done, reopened):
        sitting(student, exam, "/finish", 60)
    ok(course.teacher.post(f"{exam}/scripts/{reopened.member}/reopen", json={"minutes": 120}))
    with context.database.reading() as session:
        teacher = session.scalar(select(Account).filter_by(email="author@example.org"))

    def give(**given):
        id = exam.rpartition("/")[2]
        return timing.give_more_time(context.database, teacher, id, MoreTimeIn(**given))

    assert (give(minutes=10), give(minutes=5, section="Monday")) == (3, 1)
    course.change(exam, title="Final")  # which works out every end again
    left = [round(sitting(s, exam)["seconds_left"] / 300) * 5 for s in (ann, done, reopened)]
    assert left == [75, 0, 130]
    limits = [ok(s.get(f"{exam}/work"))["time_limit_seconds"] for s in (to_start, bob)]
    assert limits == [4200, 3600]
    later(days=1)
    with pytest.raises(Conflict, match="Nobody is sitting"):
        give(minutes=5)


@pytest.mark.database("sqlite")
def test_an_outage_costs_only_the_section_that_was_sitting(course, context, later):
    _, bob = split(course)
    exam = course.set(
        "slope", **HOUR, **on_friday(opens_at=from_now(hours=-1)) | {"opens_at": from_now(hours=9)}
    )
    course.adjust(tia := course.enrol("tia", "assistant"), sections=["Monday"])
    begin(bob, exam)
    began_at = now()
    later(minutes=10)
    with context.database.writing() as session:
        outages.record(session, began_at, now())
    affected = [ok(staff.get(f"{exam}/outages"))["affected"] for staff in (course.teacher, tia)]
    assert [[one["name"] for one in each] for each in affected] == [["bob"], []]
