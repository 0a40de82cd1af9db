"""The live view, announcements and more time for everyone."""

import pytest
from sqlalchemy import event

from gradrill.work.exams import announcements, presence
from tests.classroom import begin, ok, sitting, write


@pytest.fixture
def exam(course):
    return course.set("gd-steps", time_limit_seconds=3600)


def live(course, exam, **options):
    found = ok(course.teacher.get(f"{exam}/live", params=options))
    return {student["name"]: student for student in found["students"]}


def states(course, exam):
    return [(name, student["state"]) for name, student in live(course, exam).items()]


def test_it_shows_who_has_started_who_saved_and_who_is_offline(course, exam, later):
    ann, bob, cat, dan, _ = map(course.enrol, ["ann", "bob", "cat", "dan", "eve"])
    (attempt,), *_ = [begin(student, exam) for student in (ann, bob, cat, dan)]
    sitting(dan, exam, "/finish")
    later(minutes=2)
    ok(write(ann, attempt, "1"))
    ok(bob.get(f"/exams/{sitting(bob, exam)['id']}/clock"))
    assert states(course, exam) == [
        ("cat", "offline"),
        ("ann", "sitting"),
        ("bob", "sitting"),
        ("eve", "not_started"),
        ("dan", "finished"),
    ]
    assert [name for name, row in live(course, exam).items() if row["saved_at"]] == ["ann"]
    later(hours=1)
    assert ok(course.teacher.get(f"{exam}/live"))["counts"]["finished"] == 4


@pytest.mark.database("sqlite")
def test_a_browser_that_saves_costs_no_write_when_it_asks_the_time(context, course, exam, later):
    ann = course.enrol("ann")
    (attempt,), clock = begin(ann, exam), f"/exams/{sitting(ann, exam)['id']}/clock"
    later(minutes=2)
    ok(write(ann, attempt, "1"))
    sent = []
    event.listen(context.database.engine, "before_cursor_execute", lambda *a: sent.append(a[2]))
    ok(ann.get(clock))
    assert [sql for sql in sent if sql.startswith("UPDATE exams")] == []


@pytest.mark.database("sqlite")
def test_a_large_class_is_paged_and_counted_whole(course, exam, monkeypatch):
    monkeypatch.setattr(presence, "PAGE", 2)
    ok(course.upload("name,email\n" + "".join(f"{n},{n}@example.org\n" for n in "abc")))
    first = ok(course.teacher.get(f"{exam}/live"))
    assert (first["counts"]["not_started"], first["has_more"]) == (3, True)
    assert list(live(course, exam, page=2)) == ["c"]


def test_an_announcement_reaches_sittings_of_its_exam_alone_until_withdrawn(course, exam):
    ann, bob = course.enrol("ann"), course.enrol("bob")
    other = course.set("gd-steps", time_limit_seconds=60, title="Other")
    begin(ann, exam), begin(ann, other)
    text = "<script>x</script> Take $a = 1$."
    made = ok(course.teacher.post(f"{exam}/announcements", json={"text": text}))
    assert bob.get(f"{exam}/announcements").status_code == 403  # it may give the paper away
    begin(bob, exam)

    def heard(student, work):
        id = sitting(student, work)["id"]
        shown = ok(student.get(f"/exams/{id}/clock"))["announced"]
        assert not any("<script" in each["html"] for each in shown)
        return [each["text"] for each in ok(student.get(f"/api/v1/exams/{id}/announcements"))]

    assert (heard(ann, exam), heard(bob, exam), heard(ann, other)) == ([text], [text], [])
    ok(course.teacher.delete(f"{other}/announcements/{made['id']}"))
    assert heard(ann, exam) == [text]
    for _ in range(2):
        ok(course.teacher.delete(f"{exam}/announcements/{made['id']}"))
    assert heard(ann, exam) == []


@pytest.mark.database("sqlite")
def test_announcements_have_limits_and_homework_has_none(course, exam, monkeypatch):
    monkeypatch.setattr(announcements, "MAX_ANNOUNCEMENTS", 1)
    homework = course.set("gd-steps")
    sent = [(exam, " "), (exam, "x" * 2001), (homework, "x"), (exam, "x"), (exam, "y")]
    replies = [course.teacher.post(f"{at}/announcements", json={"text": text}) for at, text in sent]
    assert [reply.status_code for reply in replies] == [422, 422, 422, 201, 409]
    assert course.teacher.get(f"{homework}/live").status_code == 422
