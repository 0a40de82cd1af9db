"""Archiving a course and deleting one."""

import pytest
from sqlalchemy import select, true

from gradrill.base.cascade import hanging_from
from gradrill.base.database import Base
from tests.classroom import MISKEYED, Classroom, begin, ok, sitting, slope, write
from tests.pages import form_on, forms_in, page_of
from tests.support import publish, start, submit
from tests.work.test_outages import beat, hall, no_timer  # noqa: F401

TABLES = Base.metadata.tables


def taught(course, name):
    """A course with something of every kind in it."""
    student = course.enrol(name)
    ok(course.upload(f"name,email\nAbsent,absent-{name}@example.org"))
    ok(course.teacher.patch(course.url, json={"practice": ["slope"]}))
    homework = course.set("slope", show_solutions="withheld")
    exam = course.set("slope", time_limit_seconds=600, show_marks="withheld")
    (attempt,) = begin(student, homework)
    ok(submit(student, attempt, slope(student, attempt)))
    ok(write(student, begin(student, exam)[0], "1"))
    sitting(student, exam, "/finish", wait=60)
    ok(course.teacher.put(f"{homework}/extensions/{student.member}", json={"days": 1}))
    override = {"points": 4, "reason": "Agreed."}
    ok(course.teacher.post(f"{exam}/scripts/{student.member}/overrides", json=override))
    return student, homework, exam, attempt


def delete(course, client=None, title="ML"):
    return (client or course.teacher).delete(course.url, params={"title": title})


def tables_with(context, id):
    with context.database.reading() as session:
        rows = {name: session.execute(select(table)).all() for name, table in TABLES.items()}
    return {name for name in rows if any(id in str(tuple(row)) for row in rows[name])}


@pytest.mark.long
def test_a_course_with_work_still_to_do_is_neither_archived_nor_deleted(course):
    course.enrol("ann")
    course.set("gd-steps", title="Week 1")
    for response in (course.teacher.post(f"{course.url}/archive"), delete(course)):
        assert (response.status_code, "“Week 1” has not closed" in response.text) == (409, True)


@pytest.mark.long
def test_an_archived_course_is_read_as_it_was_and_cannot_change(course, private, later, student):
    ann, homework, exam, _ = taught(course, "ann")
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    later(days=3)

    def seen():
        return course.export(), ok(ann.get(f"{homework}/work")), ok(ann.get(f"{exam}/work"))

    before = seen()
    assert ok(course.teacher.post(f"{course.url}/archive"))["archived"]
    override = {"points": 1, "reason": "No."}
    refused = [
        course.setting("slope"),
        course.upload("name,email\nNew,new@example.org"),
        course.teacher.patch(course.url, json={"title": "Other"}),
        course.teacher.patch(exam, json={"show_marks": "immediately"}),
        course.teacher.put(f"{homework}/extensions/{ann.member}", json={"days": 30}),
        course.teacher.post(f"{exam}/scripts/{ann.member}/overrides", json=override),
        student.post("/api/v1/join", json={"link": link}),
    ]
    assert {(r.status_code, "is archived" in r.text) for r in refused} == {(409, True)}
    assert seen() == before
    scripts = [f"{work}/scripts/{ann.member}" for work in (homework, exam)]
    for address in (homework, *scripts, f"{course.url}/members/{ann.member}"):
        assert forms_in(course.teacher, course.teacher.get(page_of(address))) == []
    assert before[2]["mark"] is None
    assert not ok(course.teacher.post(f"{course.url}/restore"))["archived"]
    ok(student.post("/api/v1/join", json={"link": link}))


def test_regrading_a_problem_leaves_an_archived_course_alone(course, author, private, later):
    taught(course, "ann")
    later(days=3)
    ok(author.post(f"{course.url}/archive"))
    publish(author, "slope", MISKEYED, audience="courses")
    regrade = ok(author.post("/api/v1/problems/slope/regrades?wait=60"))
    assert sum(regrade["attempts"].values()) == 0


def test_an_outage_is_shown_and_must_be_decided_first(course, hall, jump, beat):  # noqa: F811
    jump(days=1)
    beat()
    for path in ("/courses", f"/courses/{course.id}"):
        assert "An outage interrupted" in course.teacher.get(path).text
        assert "An outage interrupted" not in hall.ann.get(path).text
    assert "Decide what to do" in course.teacher.post(f"{course.url}/archive").text
    assert delete(course).status_code == 409
    ok(hall.decide("let_stand"))
    hall.marks()
    ok(delete(course))


def test_only_the_owner_deletes_a_course_and_only_by_its_title(course):
    colleague = course.enrol("colleague", "instructor")
    assert delete(course, colleague).status_code == 403
    assert {
        course.teacher.delete(course.url).status_code,
        delete(course, title="x").status_code,
    } == {409}
    ok(colleague.get(course.url))


def test_the_form_that_deletes_a_course_may_be_sent_twice(course, private, later):
    taught(course, "ann")
    later(days=3)
    form = form_on(course.teacher, f"/courses/{course.id}/settings", "Delete")
    assert [form.send(typed_title="ML").headers["location"] for _ in range(2)] == ["/courses"] * 2


@pytest.mark.long
def test_deleting_a_course_leaves_nothing_of_it_and_all_else(
    context, course, author, client_for, private, later
):
    ann, homework, exam, attempt = taught(course, "ann")
    other = Classroom(author, client_for)
    taught(other, "bob")
    practice = start(ann, "gd-steps")
    ok(submit(ann, practice, "1"))
    (same_problem,) = begin(ann, course.set("gd-steps", title="Steps"))
    ok(submit(ann, same_problem, "1"))
    for assignment in (homework, exam):
        ok(author.post(f"{assignment}/trial"))
    publish(author, "slope", MISKEYED, audience="courses")
    regrade = ok(author.post(f"{homework}/regrades?wait=60", json={"problem": "slope"}))
    ok(author.get(f"{course.url}/insight"))
    ids = [course.id, ann.member, attempt, regrade["id"], sitting(ann, exam)["id"]]
    ids += [url.rpartition("/")[2] for url in (homework, exam)]
    later(days=3)
    ids.append(same_problem)
    ann.get("/today")  # which brings her standings up to date
    marks = other.export()
    assert all(tables_with(context, id) for id in ids)

    ok(delete(course))
    assert [tables_with(context, id) for id in ids] == [set()] * len(ids)
    assert (other.export(), ok(ann.get("/api/v1/courses"))) == (marks, [])
    ok(ann.get(f"/api/v1/attempts/{practice}"))
    ok(author.get("/api/v1/problems/slope/source"))
    assert ann.post("/api/v1/attempts", json={"problem": "slope"}).status_code == 404
    assert {ann.get(path).status_code for path in ("/today", "/progress")} == {200}
    assert "standings" in tables_with(context, practice)


@pytest.mark.parametrize("name", TABLES)
def test_the_schema_says_what_belongs_to_a_course(name):
    """A table that points into a course without a foreign key would be left behind."""
    reached = {table.name for table, _ in hanging_from(TABLES["courses"], true())}
    pointers = {f"{table.removesuffix('s')}_id" for table in reached}
    assert name in reached or pointers.isdisjoint(TABLES[name].c.keys())
    assert name not in reached & {"accounts", "tokens", "problems", "versions", "goals"}
