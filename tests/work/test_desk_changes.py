"""What happens to marks by hand when something changes after they were given, or before."""

import json
import re
from contextlib import contextmanager

import pytest
from sqlalchemy import event
from sqlalchemy.orm import Session

from gradrill.work.marking import amending, sorting
from gradrill.work.marks.schemes import amendments_for
from gradrill.work.models.marks import Amendment, HandMark
from gradrill_graders.reports import SchemePoint
from tests.classroom import begin, ok, sitting
from tests.photographs import photograph
from tests.support import edited, eventually, publish, submit
from tests.written import SAME_FOR_ALL, WRITTEN, again, give, hand_in, part_b, sit, take

pytestmark = [pytest.mark.usefixtures("few_seeds"), pytest.mark.long]
one_database = pytest.mark.database("sqlite")


@pytest.fixture
def homework(course, author):
    publish(author, "ridge", SAME_FOR_ALL)
    return course.set("ridge", show_marks="immediately", show_solutions="immediately")


@pytest.fixture
def exam(course, author):
    publish(author, "ridge", SAME_FOR_ALL)
    return course.set("ridge", time_limit_seconds=600, show_marks="immediately")


def take_back(marker, sheet, **more):
    body = {"revision": sheet["revision"], **more}
    return marker.post(f"/api/v1/sheets/{sheet['id']}/take-back", json=body)


def amend(marker, sheet, words, **change):
    sheet = again(marker, sheet)
    points = [point | change if words in point["text"] else point for point in sheet["scheme"]]
    url, body = f"/api/v1/sheets/{sheet['id']}/scheme", {"revision": sheet["revision"]}
    body["points"] = points
    confirmation = ok(marker.post(url, json=body))["confirmation"]
    ok(marker.post(url, json=body | {"confirmation": confirmation}))


def test_a_mark_is_taken_back_to_what_was_beneath_it(course, exam):
    tia, ann = course.enrol("tia", "assistant"), course.enrol("ann")
    sent = sit(ann, exam, "It shrinks.", a="five (thousand")
    sit(course.enrol("bob"), exam, "It shrinks.")
    before = ok(ann.get(sent))["parts"]
    typed = ok(give(tia, take(tia, exam, "a"), marks=1))
    typed = ok(give(tia, typed, marks=3))
    written = ok(give(tia, stale := take(tia, exam), 1, comment="Thin."))
    assert course.marks() == {"ann": [6], "bob": [3]}
    assert take_back(tia, stale).status_code == 409
    for sheet in (typed, written, written):
        assert ok(take_back(tia, sheet))["given"] is None
    assert ok(ann.get(sent))["parts"] == before
    assert course.marks() == {"ann": [None], "bob": [None]}

    written = ok(give(tia, take(tia, exam), 2))
    ok(take_back(tia, written, alone=True))
    assert take(tia, exam)["id"] == written["id"]
    assert {points for (points,) in course.marks().values()} == {None, 2}


@one_database
def test_a_regrade_does_not_bring_back_a_mark_taken_back_since_its_dry_run(course, author, exam):
    sit(course.enrol("ann"), exam, "It shrinks.")
    sheet = ok(give(author, take(author, exam), 1))
    publish(author, "ridge", edited(SAME_FOR_ALL, 'falls.", 2', 'falls.", 4'))
    id = ok(author.post(f"{exam}/regrades?wait=60", json={"problem": "ridge"}))["id"]
    ok(take_back(author, sheet))
    ok(author.post(f"/api/v1/regrades/{id}/apply?wait=60", json={"reason": "A new scheme."}))
    assert course.marks() == {"ann": [None]}


@one_database
def test_no_json_has_a_number_for_what_awaits_staff(course, author, homework):
    sent = hand_in(ann := course.enrol("ann"), homework, "It shrinks.")
    assert (sent["score"], [part["score"] for part in sent["parts"]]) == (None, [1, None, 0])
    work = ok(ann.get(f"{homework}/work"))
    script = ok(author.get(f"{homework}/scripts/{ann.member}"))
    marks = [whose["mark"] for whole in (work, script) for whose in (whole, *whole["questions"])]
    assert [(mark["points"], mark["unsettled"]) for mark in marks] == [(None, "marking")] * 4
    assert course.marks() == {"ann": [None]}


@one_database
def test_a_try_that_leaves_an_essay_out_does_not_withdraw_it(course, author, homework):
    hand_in(ann := course.enrol("ann"), homework, "It shrinks.")
    hand_in(ann, homework, "", a="1")
    assert course.marks() == {"ann": [None]}
    ok(give(author, take(author, homework), 1))
    assert course.marks() == {"ann": [7]}


def test_a_late_twin_is_marked_with_nobody_at_the_desk(course, author, homework):
    hand_in(course.enrol("ann"), homework, "It shrinks.")
    ok(give(author, take(author, homework), 1))
    hand_in(course.enrol("bob"), homework, "It shrinks.")
    eventually(lambda: course.marks() == {"ann": [7], "bob": [7]})


@one_database
def test_a_change_reaches_the_same_point_in_another_version(course, author):
    publish(author, "ridge", WRITTEN)
    exam = course.set("ridge", time_limit_seconds=600)
    sit(ann := course.enrol("ann"), exam, "Old.")
    old = ok(give(author, take(author, exam), 2))
    publish(author, "ridge", edited(WRITTEN, "scheme = [", 'scheme = [Point("It is convex.", 1),'))
    id = ok(author.post(f"{exam}/regrades?wait=60", json={"problem": "ridge"}))["id"]
    ok(author.post(f"/api/v1/regrades/{id}/apply?wait=60", json={"reason": "A new scheme."}))
    sit(course.enrol("bob"), exam, "New.")
    new = take(author, exam)
    assert [[p["id"] for p in again(author, s)["scheme"]] for s in (old, new)] == [
        list("4123"),
        list("1234"),
    ]
    ok(give(author, new, 3))
    amend(author, old, "variance", marks=4)
    assert course.marks() == {"ann": [4], "bob": [4]}
    amend(author, new, "convex", text="It has one minimum.")
    for sheet in (old, new):
        scheme = again(author, sheet)["scheme"]
        assert [point["marks"] for point in scheme] == [1, 3, 4, 1]
        assert scheme[0]["text"] == "It has one minimum."
    assert "It has one minimum." in author.get(f"{exam[7:]}/scripts/{ann.member}").text


def test_a_pile_says_who_was_given_each_point_and_by_whom(course, author, homework):
    tia = course.enrol("tia", "assistant")
    for name in ("ann", "bob"):
        hand_in(course.enrol(name), homework, name)
    one = ok(give(author, take(author, homework), 1, 3))
    other = ok(give(tia, take(tia, homework), 1))

    def listed(only):
        page = author.get(f"/piles/{one['pile']['id']}", params={"only": only}).text
        assert re.findall(r">(\d) of 2</a>", page)[:3] == ["2", "0", "1"]
        assert "<td>tia@example.org</td><td>50%</td>" in page
        return [sheet for sheet in (one, other) if sheet["id"] in page]

    assert [listed(only) for only in ("point-3", "tia@example.org")] == [[one], [other]]
    assert listed("") == [one, other]


@pytest.mark.parametrize(
    ("theirs", "id"),
    [
        ("It is 4; It is 5; Bias", "2"),
        ("Convex; It is 7; It is 8; Bias", "3"),
        ("Convex; It is 7; It is 8", "3"),
        ("It is 7; Bias", None),
    ],
)
def test_a_point_is_found_among_another_students_values(theirs, id):
    def scheme(texts):
        return tuple(SchemePoint(str(n), text, 1) for n, text in enumerate(texts.split("; "), 1))

    change = Amendment("2", marks=2, among=scheme("It is 3; It is 4; Bias"))
    assert amendments_for(scheme(theirs), [change]) == ((Amendment(id, marks=2),) if id else ())


@contextmanager
def marks_written():
    """The transaction of each change to a hand mark."""
    transactions = []

    def note(mapper, connection, mark):
        transactions.append(Session.object_session(mark))

    event.listen(HandMark, "after_update", note)
    try:
        yield transactions
    finally:
        event.remove(HandMark, "after_update", note)


def test_a_class_is_rescored_in_batches_even_after_a_crash(
    context, course, author, homework, monkeypatch
):
    for name in ("ann", "bob", "cat"):
        hand_in(course.enrol(name), homework, "It shrinks.")
    sheet = ok(give(author, take(author, homework), 1))
    monkeypatch.setattr(sorting, "BATCH", 1)
    monkeypatch.setattr(amending, "catch_up", lambda *_: None)  # as if the server had died there
    with marks_written() as transactions:
        amend(author, sheet, "shrinks", marks=4)
        sorting.Sweep(context.database)()
    assert list(course.marks().values()) == [[8]] * 3
    assert len(set(transactions)) == 3


@one_database
def test_no_address_at_the_desk_has_the_attempts_id(course, author, homework):
    (attempt,) = begin(ann := course.enrol("ann"), homework)
    upload = ok(ann.post(f"/api/v1/attempts/{attempt}/uploads", content=photograph()))
    ok(submit(ann, attempt, {"b": upload["line"]}))
    sheet = take(author, homework)
    page = author.get(f"/sheets/{sheet['id']}").text
    address = f"/api/v1/sheets/{sheet['id']}/uploads/{upload['digest']}"
    assert address in page
    file = ok(author.get(address))
    assert attempt not in page + json.dumps([sheet, file])
    assert author.get(file["pages"][0]["url"]).content == ann.get(upload["pages"][0]["url"]).content


@one_database
def test_a_part_that_counts_as_not_answered_can_be_queried(course, author, exam, homework, later):
    ann = course.enrol("ann")
    panel = f"{sit(ann, exam, '')[7:]}/parts/b"
    assert panel in ann.get(f"/exams/{sitting(ann, exam)['id']}").text
    sent = hand_in(ann, homework, "")
    panel, listing = f"/submissions/{sent['id']}/parts/b", f"{homework[7:]}/work/queries"
    assert panel not in ann.get(listing).text  # they can still answer it
    later(days=2)
    assert panel in ann.get(listing).text
    ok(ann.post(f"/api/v1{panel}/queries", json={"text": "It is in the first box."}))
    (query,) = ok(author.get(f"{homework}/queries"))
    mark = {"revision": again(author, {"id": query["sheet"]})["revision"], "ticked": ["1"]}
    ok(author.put(f"/api/v1/queries/{query['id']}/reply", json={"reply": "Yes.", "mark": mark}))
    assert part_b(ann, sent)["given"]["marks"] == 3
    assert ok(ann.get(f"{homework}/work"))["mark"]["points"] == 7


@one_database
def test_a_student_is_told_only_of_changes_after_release(course, author, exam):
    course.change(exam, show_marks="withheld", show_solutions="withheld")
    sent = sit(ann := course.enrol("ann"), exam, "It shrinks.")
    sheet = ok(give(author, ok(give(author, take(author, exam), 1, 2, 3)), 3))
    course.change(exam, show_marks="immediately")
    review = f"/exams/{sitting(ann, exam)['id']}"
    assert "Regraded" not in ann.get(review).text
    ok(give(author, sheet, 2))
    assert "Regraded from" in ann.get(review).text
    assert [grade["score"] for grade in ok(ann.get(sent))["history"]] == pytest.approx([0.1, 0.2])
