import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.reports.erasing import _erase
from gradrill.work.marks.schemes import keeping_ids
from gradrill.work.models.marking import Query, Sheet
from gradrill_graders.reports import SchemePoint, Variant
from tests.classroom import ok, rows_of
from tests.pages import form_on, said
from tests.support import edited, publish, start, submit
from tests.written import (
    DERIVED,
    SAME_FOR_ALL,
    WRITTEN,
    again,
    give,
    hand_in,
    part_b,
    piles_in,
    sit,
    take,
)

pytestmark = pytest.mark.usefixtures("few_seeds")
one_database = pytest.mark.database("sqlite")


@pytest.fixture
def same(author):
    publish(author, "ridge", SAME_FOR_ALL)


@pytest.fixture
def exam(course, same):
    shown = {"show_marks": "immediately", "show_solutions": "immediately"}
    return course.set("ridge", time_limit_seconds=600, **shown)


@pytest.fixture
def homework(course, same):
    return course.set("ridge", show_marks="immediately", show_solutions="immediately")


@one_database
def test_a_student_marks_their_own_practice_once_they_have_answered(student, client_for, same):
    attempt = start(student, "ridge")
    blank = ok(submit(student, attempt, {"a": "5000"}))
    assert (part_b(student, blank)["scheme"], part_b(student, blank)["model"]) == (None, None)
    sent = ok(submit(student, attempt, {"a": "5000", "b": "It shrinks."}))
    url = f"/api/v1/submissions/{sent['id']}"
    assert sent["verdict"] == "awaiting"
    assert part_b(student, sent)["scheme"][1]["text"] == "The variance over 5000 points falls."

    def mark(*ticked, part="b", who=student):
        return who.put(f"{url}/parts/{part}/mark", json={"ticked": ticked})

    assert [mark("9").status_code, mark(part="a").status_code] == [422, 422]
    assert mark("1", who=client_for("other@example.org")).status_code == 404
    assert ok(mark("3", "1", "1"))["given"]["marks"] == 4
    marked = ok(student.get(url))
    assert marked["score"] == pytest.approx(0.8)
    assert marked["parts"][1]["by_hand"]["marker"] == "student"
    assert student.post(f"{url}/parts/b/queries", json={"text": "Why?"}).status_code == 403
    # Mending another part does not lose the mark.
    changed = ok(submit(student, attempt, {"a": "1", "b": "It shrinks. "}))
    assert changed["score"] == pytest.approx(0.4)


@one_database
def test_no_scheme_is_shown_while_solutions_are_withheld(course, author, same):
    ann = course.enrol("ann")
    practice = ok(submit(ann, start(ann, "ridge"), {"b": "Early."}))
    homework = course.set("ridge", show_marks="immediately", show_solutions="withheld")
    sent = hand_in(ann, homework, "It shrinks.")
    ok(give(author, take(author, homework), 1, comment="Say more."))
    for submission in (practice, sent):
        path = f"/submissions/{submission['id']}/parts/b"
        seen = ann.get(path).text + ann.get(f"/api/v1{path}").text
        assert not re.search("MODEL|bias rises", seen)
        assert ann.put(f"/api/v1{path}/mark", json={"ticked": ["1"]}).status_code == 403
    assert part_b(ann, sent)["given"]["comment"] == "Say more."

    # While they may try again, the scheme comes only with the solution.
    course.change(homework, show_solutions="immediately")
    assert part_b(ann, sent)["scheme"] is None
    ok(ann.post(f"/api/v1/attempts/{sent['attempt']}/solution"))
    assert len(part_b(ann, sent)["scheme"]) == 3
    course.change(homework, show_marks="withheld", show_solutions="withheld")
    path = f"/api/v1/submissions/{sent['id']}/parts/b"
    assert ann.get(path).status_code == 403
    assert ann.post(f"{path}/queries", json={"text": "Why?"}).status_code == 403


@one_database
def test_an_exam_awaits_staff_who_see_each_variant_and_no_name(course, author):
    publish(author, "ridge", WRITTEN)
    exam = course.set("ridge", time_limit_seconds=600, show_marks="immediately")
    students = [course.enrol(name) for name in ("annabel", "roberta")]
    for student in students:
        sit(student, exam, "<b>It</b> shrinks.")
    assert "0" not in {cell for row in rows_of(course.export()) for cell in row.values()}

    first = take(author, exam)
    (n,) = re.findall(r"\d+", first["statement"])
    assert n in first["model"]
    assert n in first["scheme"][1]["text"]
    assert first["identical"] == 1  # the words are the same, but the questions are not
    page = author.get(f"/sheets/{first['id']}").text
    hidden = ["annabel", "roberta", *(student.member for student in students)]
    assert not [word for word in hidden if word in page + json.dumps(first)]
    assert "&lt;b&gt;It" in page
    assert students[0].get(f"/api/v1/sheets/{first['id']}").status_code == 404
    assert students[0].get(f"{exam}/piles").status_code == 403

    assert ok(give(author, first, 1, 2, 3, adjustment=-0.5))["pile"]["marked"] == 1
    second = take(author, exam, after=first)
    assert second["back"] == first["id"]
    ok(give(author, second))
    assert take(author, exam, after=second) is None
    assert sorted(course.marks().values()) == [[0], [5.5]]


def test_identical_answers_are_marked_once(course, author, homework):
    ann, bob, cat, dan = map(course.enrol, ("ann", "bob", "cat", "dan"))
    hand_in(ann, homework, "It shrinks.")
    hand_in(bob, homework, " It\nshrinks.", a="1")
    sheet = take(author, homework)
    assert sheet["identical"] == 2
    ok(give(author, sheet, 1, comment="Bias?"))
    late = hand_in(cat, homework, "It shrinks.")
    assert take(author, homework) is None
    assert part_b(cat, late)["given"]["comment"] == "Bias?"
    assert course.marks() == {"ann": [7], "bob": [3], "cat": [7], "dan": [None]}

    hand_in(dan, homework, "It grows.")
    assert take(author, homework)["comments"] == ["Bias?"]
    reworded = {"old": "Bias?", "new": "What of the bias?"}
    done = author.patch(f"/api/v1/piles/{sheet['pile']['id']}/comments", json=reworded)
    assert ok(done) == {"answers": 3}
    assert part_b(cat, late)["given"]["comment"] == "What of the bias?"
    assert ok(give(author, again(author, sheet), 1, 2, alone=True))["identical"] == 1
    assert sum(points or 0 for (points,) in course.marks().values()) == 7 + 3 + 7 + 2


@one_database
def test_answers_with_attachments_are_never_identical(course, author, homework):
    for name in ("ann", "bob"):
        hand_in(course.enrol(name), homework, f"[attached {'a' * 64}]")
    assert take(author, homework)["identical"] == 1


def test_two_markers_never_have_the_same_answer(course, author, homework, later):
    markers = [author, *(course.enrol(name, "assistant") for name in ("tia", "tom", "ted"))]
    for name, text in {"ann": "One.", "bob": "Two.", "cat": "Two.", "dan": "Three."}.items():
        hand_in(course.enrol(name), homework, text)
    with ThreadPoolExecutor(4) as threads:
        taken = list(threads.map(lambda marker: take(marker, homework), markers))
    assert sorted(sheet["answer"] for sheet in taken if sheet) == ["One.", "Three.", "Two."]
    idle = markers[taken.index(None)]
    holder, sheet = next(pair for pair in zip(markers, taken, strict=True) if pair[1])
    assert take(holder, homework)["id"] == sheet["id"]
    assert "is marking this answer" in give(idle, sheet, 1).json()["detail"]
    assert idle.post(f"/api/v1/sheets/{sheet['id']}/hold").status_code == 409

    later(minutes=11)
    ok(idle.post(f"/api/v1/sheets/{sheet['id']}/hold"))
    assert give(holder, sheet, 2).status_code == 409
    ok(give(idle, sheet, 1))
    ok(give(idle, sheet, 1))  # sent twice
    assert [give(marker, sheet, 2).status_code for marker in (holder, idle)] == [409, 409]
    assert again(holder, sheet)["given"]["ticked"] == ["1"]


@one_database
def test_homework_is_marked_on_its_last_answer_and_removed_students_not_at_all(
    course, author, homework
):
    ann, bob = course.enrol("ann"), course.enrol("bob")
    hand_in(ann, homework, "First.")
    old = take(author, homework)
    hand_in(ann, homework, "Second.")
    hand_in(bob, homework, "Gone.")
    course.adjust(bob, removed=True)
    sheet = take(author, homework)
    assert (sheet["answer"], sheet["pile"]["answers"]) == ("Second.", 1)
    assert again(author, old)["replaced"]
    assert ok(author.get(f"{course.url}/marking"))[0]["students"] == 1
    for bad in ({"marks": 1}, {"adjustment": 7}, {"comment": "x" * 2001}):
        assert give(author, sheet, **bad).status_code == 422
    ok(give(author, sheet, 3))
    assert course.marks()["ann"] == [5]
    assert ok(author.get(f"{course.url}/marking"))[0]["students"] == 0


@pytest.mark.long
@one_database
@pytest.mark.parametrize("kind", ["exam", "homework"])
def test_what_could_not_be_read_is_marked_by_hand_and_outlasts_a_regrade(
    request, course, author, kind
):
    work, ann = request.getfixturevalue(kind), course.enrol("ann")
    (sit if kind == "exam" else hand_in)(ann, work, "It shrinks.", a="five (thousand")
    sheet = take(author, work, "a")
    assert sheet["grade"]["verdict"] == "unreadable"
    assert [give(author, sheet, **bad).status_code for bad in ({}, {"marks": 5})] == [422, 422]
    ok(give(author, sheet, marks=3))
    ok(give(author, take(author, work), 2))
    assert course.marks()["ann"] == [5]
    assert [(p["answers"], p["marked"]) for p in piles_in(author, work).values()] == [(1, 1)] * 2

    publish(author, "ridge", edited(SAME_FOR_ALL, 'falls.", 2', 'falls.", 4'))
    regrade(author, work)
    assert course.marks()["ann"] == [7]


@pytest.mark.long
@one_database
@pytest.mark.parametrize("rules", [{}, {"time_limit_seconds": 600}])
def test_a_working_with_an_unreadable_line_is_marked_by_hand(course, author, rules):
    publish(author, "ridge", DERIVED)
    work, ann = course.set("ridge", show_marks="immediately", **rules), course.enrol("ann")
    working = "dL/dw = 2 (w - 1) + 0\n= 2 w - (2"
    (sit if rules else hand_in)(ann, work, "It shrinks.", a=working)
    sheet = take(author, work, "a")
    assert sheet["grade"]["lines"][1]["status"] == "unreadable"
    assert "= 2 w - (2" in author.get(f"/sheets/{sheet['id']}").text
    ok(give(author, sheet, marks=3.5))
    ok(give(author, take(author, work), 3))
    assert course.marks()["ann"] == [4.5]
    if not rules:  # mending it makes another answer, which no hand mark covers
        hand_in(ann, work, "It shrinks.", a=f"{working})")
        assert course.marks()["ann"] == [5]


def regrade(author, work):
    """Gives what its dry run said."""
    url = ok(author.post(f"{work}/regrades?wait=60", json={"problem": "ridge"}))["id"]
    told = ok(author.get(f"/api/v1/regrades/{url}/marks"))
    ok(author.post(f"/api/v1/regrades/{url}/apply?wait=60", json={"reason": "A new scheme."}))
    return [(change["student"], change["before"], change["after"]) for change in told]


@pytest.mark.long
@one_database
def test_a_new_version_rescores_the_points_that_were_ticked(course, author, exam):
    sit(course.enrol("ann"), exam, "It shrinks, with bias.")
    ok(give(author, sheet := take(author, exam), 1, 3))
    old = 'Point("It shrinks the weights.", 3),'
    new = 'Point("It is convex.", 2), Point("It shrinks all the weights.", 1),'
    publish(author, "ridge", edited(SAME_FOR_ALL, old, new))
    assert regrade(author, exam) == [("ann", 4, 2)]
    sheet = again(author, sheet)
    ticked = [p["text"] for p in sheet["scheme"] if p["id"] in sheet["given"]["ticked"]]
    assert ticked == ["It shrinks all the weights.", "The bias rises."]


@pytest.mark.parametrize(
    ("new", "ids"),
    [
        ("apples bananas cherries", "1 2 3"),
        ("cherries apples", "3 1"),
        ("dates apples bananas cherries", "4 1 2 3"),
        ("apples bananas cherries dates", "1 2 3 4"),
        ("apples plantain cherries", "1 2 3"),
        ("banana cherries", "2 3"),
    ],
)
def test_a_point_keeps_its_id_when_its_place_changes(new, ids):
    def variant(texts):
        points = (SchemePoint(str(n), text, 1) for n, text in enumerate(texts.split(), 1))
        return Variant({}, "", (), (), "", {}, schemes={"a": tuple(points)})

    kept = keeping_ids(variant("apples bananas cherries"), variant(new))
    assert [point.id for point in kept.schemes["a"]] == ids.split()


@pytest.mark.long
def test_changing_the_scheme_says_who_loses_and_then_rescores(course, author):
    publish(author, "ridge", WRITTEN)
    exam = course.set("ridge", time_limit_seconds=600, show_marks="immediately")
    for name in ("ann", "bob", "cat"):
        sit(course.enrol(name), exam, name)
    loser = ok(give(author, take(author, exam), 1, 3))
    gainer = ok(give(author, take(author, exam), 2))
    first, second, _ = loser["scheme"]
    points = [first | {"marks": 2, "text": "Shrinks."}, second | {"marks": 3}]

    def change(*more, **confirmed):
        body = {"revision": loser["revision"], "points": [*points, *more], **confirmed}
        return author.post(f"/api/v1/sheets/{loser['id']}/scheme", json=body)

    assert "add up to 5" in change().json()["detail"]
    added = {"text": "It is convex.", "marks": 1}
    told = ok(change(added))
    assert [tuple(c.values()) for c in told["changes"]] == [
        (loser["id"], 4, 2),
        (gainer["id"], 2, 3),
    ]
    assert again(author, loser)["given"]["marks"] == 4
    last = ok(give(author, take(author, exam), 3))
    assert change(added, confirmation=told["confirmation"]).status_code == 409
    told = ok(change(added))
    for _ in range(2):
        assert ok(change(added, confirmation=told["confirmation"]))["applied"]
    assert sorted(course.marks().values()) == [[0], [2], [3]]
    assert give(author, last, 1).status_code == 409

    last = again(author, last)
    texts = ["Shrinks.", f"The variance over {last['parameters']['n']} points falls."]
    assert [point["text"] for point in last["scheme"]] == [*texts, "It is convex."]
    assert ok(give(author, last, last["scheme"][2]["id"]))["given"]["marks"] == 1


@pytest.mark.long
def test_a_query_is_answered_from_a_queue_and_may_change_the_mark(context, course, author, exam):
    ann, bob, tia = course.enrol("ann"), course.enrol("bob"), course.enrol("tia", "assistant")
    sent = sit(ann, exam, "It shrinks.")
    sit(bob, exam, "It shrinks.")

    def ask(part, text="Please look again."):
        return ann.post(f"{sent}/parts/{part}/queries", json={"text": text})

    def reply(query, marker=tia, **mark):
        sheet = ok(marker.get(f"/api/v1/sheets/{query['sheet']}"))
        body = {"reply": "Agreed.", "mark": {"revision": sheet["revision"], **mark}}
        return marker.put(f"/api/v1/queries/{query['id']}/reply", json=body)

    assert ask("b").status_code == 403
    ok(give(author, take(author, exam), 1))
    assert [ask("b").status_code, ask("b").status_code, ask("a").status_code] == [201] * 3
    assert [ask("b", "And?").status_code, ask("b", " ").status_code] == [409, 422]
    written, typed = ok(tia.get(f"{exam}/queries"))
    assert ann.put(f"/api/v1/queries/{written['id']}/reply", json={"reply": "x"}).status_code == 404

    ok(reply(written, ticked=["1", "2"]))
    assert reply(written, author, ticked=[]).status_code == 409
    assert [query["reply"] for query in ok(tia.get(f"{exam}/queries"))] == [None, "Agreed."]
    ok(reply(typed, marks=0))
    assert ok(ann.get(f"{sent}/parts/a"))["given"] is None
    ok(ask("a", "It was a slip of the pen."))
    ok(reply(ok(tia.get(f"{exam}/queries"))[0], marks=1))
    assert course.marks() == {"ann": [6], "bob": [3]}
    assert "Agreed." in ann.get(f"{sent[7:]}/parts/b").text
    assert ann.get(f"{exam[7:]}/work/queries").text.count("Agreed.") == 3
    assert ok(bob.get(f"{exam}/work/queries")) == []

    # The desk keeps nothing of a student who goes, and a marker can go without their marks.
    course.adjust(ann, removed=True)
    for name in ("ann", "tia"):
        with context.database.writing() as session:
            _erase(session, session.scalar(select(Account).filter_by(email=f"{name}@example.org")))
    with context.database.reading() as session:
        assert [len(session.scalars(select(table)).all()) for table in (Query, Sheet)] == [0, 1]
    assert course.marks() == {"bob": [3]}


@one_database
def test_every_page_of_the_desk_opens_and_a_zero_must_be_chosen(course, author, exam):
    sit(course.enrol("ann"), exam, "It shrinks.")
    sheet = take(author, exam)
    here, pile = f"/sheets/{sheet['id']}", f"/piles/{sheet['pile']['id']}"
    for path in (f"{course.url[7:]}/marking", f"{exam[7:]}/marking", pile, f"{here}/scheme"):
        assert author.get(path).status_code == 200
    form = {"revision": sheet["revision"]}
    assert author.post(here, data=form).status_code == 422
    assert author.post(here, data=form | {"none": "on"}).headers["location"] == pile
    assert course.marks() == {"ann": [0]}


@pytest.mark.long
@one_database
def test_a_point_is_dropped_and_restored_on_the_schemes_page(course, author, exam):
    sit(course.enrol("ann"), exam, "It shrinks, with bias.")
    sheet = ok(give(author, take(author, exam), 1, 3))
    page = f"/sheets/{sheet['id']}/scheme"

    def propose(**typed):
        return form_on(author, page, "See what").send(**typed)

    refused = propose(kept=["1", "2"], marks=["3", "2.5", "1", "1"])
    assert "add up to 5.5" in said(refused)
    assert form_on(author, refused, "See what").values["marks"] == ["3", "2.5", "1", "1"]
    asked = propose(kept=["1", "2"], marks=["3", "3", "1", "1"])
    assert "1 answer would lose marks" in asked.text
    assert course.marks() == {"ann": [4]}
    assert form_on(author, asked, "Change the scheme").send().status_code == 303
    assert course.marks() == {"ann": [3]}
    form_on(author, propose(kept=["1", "2", "3"]), "Change the scheme").send()
    assert course.marks() == {"ann": [4]}


@one_database
def test_an_archived_course_can_be_read_at_the_desk_but_not_marked(course, author, exam, later):
    ann = course.enrol("ann")
    sent = sit(ann, exam, "It shrinks.")
    sheet = ok(give(author, take(author, exam), 1))
    later(days=2)
    ok(author.post(f"{course.url}/archive"))
    assert piles_in(author, exam)["b"]["marked"] == 1
    assert give(author, again(author, sheet), 2).status_code == 409
    assert ann.post(f"{sent}/parts/b/queries", json={"text": "Why?"}).status_code == 409
