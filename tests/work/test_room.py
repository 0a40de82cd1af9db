"""What one account can store. The limits are made small, so that they are soon reached."""

import pytest

from gradrill.accounts import directory, quota
from gradrill.accounts.passwords import hashed
from gradrill.work.rules import room
from tests.classroom import SLOPE, begin, ok, sitting, slope, write
from tests.support import publish, put, start, submit

LIMIT = 200_000
PASSWORD = "correct horse"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(quota, "MAX_BYTES", LIMIT)


def used(context, client):
    with context.database.reading() as session:
        return quota.used(
            session, directory.find(session, ok(client.get("/api/v1/me"))["email"]).id
        )


def fill(client):
    """Returns the attempt that holds it all."""
    ok(write(client, attempt := start(client, "gd-steps"), "1" * LIMIT))
    return attempt


def make_room(context, client, days):
    with context.database.writing() as session:
        account = directory.find(session, ok(client.get("/api/v1/me"))["email"])
        account.password_hash = hashed(PASSWORD)
    return client.post("/account/storage", data={"days": days, "current": PASSWORD})


@pytest.mark.database("sqlite")
def test_a_full_account_stores_no_more_practice_and_is_told_what_to_do(student, client_for):
    other, attempt = start(student), fill(student)
    for refused in (
        write(student, other, "more"),
        submit(student, other, "more"),
        student.post("/api/v1/attempts", json={"problem": "code-pca"}),
        student.post("/api/v1/exams", json={"problems": ["code-pca"]}),
    ):
        assert (refused.status_code, "account page" in refused.json()["detail"]) == (413, True)
    ok(write(student, attempt, "shorter"))
    start(client_for("other@example.org"))


@pytest.mark.database("sqlite")
@pytest.mark.parametrize("kind", ["drafts", "late drafts", "submissions", "attempts"])
def test_each_kind_of_text_counts_in_bytes(context, student, kind):
    attempt = start(student, "gd-steps")
    if kind == "late drafts":
        exam = ok(student.post("/api/v1/exams", json={"problems": ["gd-steps"]}))
        ok(student.post(f"/api/v1/exams/{exam['id']}/finish"))
        attempt = exam["attempts"][0]["id"]
    store = {
        "drafts": lambda n: write(student, attempt, "é" * 30_000 * n),
        "late drafts": lambda n: write(student, attempt, "é" * 30_000 + str(n)),
        "submissions": lambda n: submit(student, attempt, "é" * 30_000),
        "attempts": lambda n: student.post("/api/v1/attempts", json={"problem": "tripos-q1"}),
    }[kind]
    assert any(store(n).status_code == 413 for n in range(1, 40))
    assert LIMIT <= used(context, student) < LIMIT + 130_000


@pytest.mark.long
def test_an_authors_problems_count_and_unused_ones_can_go(context, author, few_seeds):
    publish(author, "slope", SLOPE)
    saves = [put(author, "slope", f"{SLOPE}\n# {letter * 90_000}") for letter in "abcd"]
    assert [response.status_code for response in saves] == [200, 200, 200, 413]
    assert make_room(context, author, 0).status_code == 303
    assert [v["version"] for v in ok(author.get("/api/v1/problems/slope/versions"))] == [4, 1]
    ok(put(author, "slope", f"{SLOPE}\n# more"))


@pytest.mark.long
def test_work_for_credit_is_taken_from_a_full_account_and_outlasts_making_room(
    context, course, private
):
    ann = course.enrol("ann")
    homework, exam = course.set("slope"), course.set("gd-steps", time_limit_seconds=600)
    fill(ann)
    before = used(context, ann)
    (first,), (second,) = begin(ann, homework), begin(ann, exam)
    ok(write(ann, first, "1" * LIMIT)), ok(write(ann, second, "1" * LIMIT))
    sitting(ann, exam, "/finish", wait=60)
    assert ok(submit(ann, first, slope(ann, first)))["score"] == 1
    assert used(context, ann) == before
    marks = course.marks()
    assert make_room(context, ann, 0).status_code == 303
    assert {attempt["id"] for attempt in ok(ann.get("/api/v1/attempts"))} == {first, second}
    assert course.marks() == marks


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_one_question_holds_only_so_much_and_takes_short_answers_longest(
    course, private, monkeypatch
):
    monkeypatch.setattr(room, "MAX_HISTORY_BYTES", 400_000)
    (attempt,) = begin(ann := course.enrol("ann"), course.set("slope"))
    long = [submit(ann, attempt, "1" * 110_000) for _ in range(3)]
    assert [response.status_code for response in long] == [201, 201, 413]
    assert "under 50 kB" in long[-1].json()["detail"]
    assert ok(submit(ann, attempt, slope(ann, attempt)))["score"] == 1
    assert [submit(ann, attempt, "1" * 49_000).status_code for _ in range(5)] == [201] * 4 + [413]


@pytest.mark.database("sqlite")
def test_making_room_needs_the_password_and_keeps_what_is_recent(context, student, later):
    old = fill(student)
    assert "0.2 of" in student.get("/account/storage").text
    assert student.post("/account/storage", data={"days": 0, "current": "no"}).status_code == 422
    make_room(context, student, 30)
    ok(student.get(f"/api/v1/attempts/{old}"))
    later(days=31)
    make_room(context, student, 30)
    assert used(context, student) == 0
    start(student)


@pytest.mark.database("sqlite")
def test_ordinary_work_is_not_measured_each_time(student, monkeypatch):
    monkeypatch.setattr(quota, "MAX_BYTES", 250 * 10**6)
    start(student)
    monkeypatch.delattr(quota, "used")
    monkeypatch.delattr(room, "history_size")
    for number in range(3):
        ok(write(student, attempt := start(student, "gd-steps"), str(number)))
        ok(submit(student, attempt, str(number)))
