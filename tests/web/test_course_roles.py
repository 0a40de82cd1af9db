"""The routes around written work, as each member of a course and each outsider.

A route admits someone if it goes on to look at what they sent. `test_roles` has the other routes.
"""

import re

import pytest

from tests.classroom import Classroom, begin, ok, sitting
from tests.photographs import photograph
from tests.support import edited, publish, submit
from tests.written import WRITTEN, give, take

STUDENT, TEACHER = {"student"}, {"teacher"}
STAFF = {"teacher", "assistant"}
MEMBERS = STAFF | STUDENT | {"classmate"}
PROBLEM = {"params": {"problem": "written"}}
MARK = {"revision": "old", "ticked": []}

COURSE_ROUTES = {
    "POST /api/v1/attempts/{id}/uploads": (STUDENT, {"content": b"no picture"}),
    "GET /api/v1/attempts/{id}/uploads/{digest}": (STUDENT | STAFF, {}),
    "GET /api/v1/attempts/{id}/uploads/{digest}/pages/{number}": (STUDENT | STAFF, {}),
    "POST /api/v1/attempts/{id}/parts/{part}/run": (STUDENT, {"json": {"code": ""}}),
    "GET /api/v1/submissions/{id}/parts/{part}": (STUDENT, {}),
    "GET /submissions/{id}/parts/{part}": (STUDENT, {}),
    "POST /api/v1/submissions/{id}/parts/{part}/queries": (STUDENT, {"json": {"text": "Why?"}}),
    # Nobody marks their own work for credit, or gets hints with it.
    "PUT /api/v1/submissions/{id}/parts/{part}/mark": (set(), {"json": {"ticked": ["1"]}}),
    "POST /api/v1/attempts/{id}/parts/{part}/hints/{number}": (set(), {}),
    "GET /api/v1/assignments/{id}/work/queries": (MEMBERS, {}),
    "GET /assignments/{id}/work/queries": (MEMBERS, {}),
    "POST /exams/{id}/handed-over": (STUDENT, {}),
    "POST /exams/{id}/late-text": (STUDENT, {}),
    "GET /api/v1/courses/{id}/insight/answers": (STAFF, PROBLEM),
    "GET /courses/{id}/insight/answers": (STAFF, PROBLEM),
    "GET /courses/{id}/insight/answers/{submission_id}": (STAFF, {}),
    "GET /api/v1/courses/{id}/insight/behind": (STAFF, {}),
    "GET /courses/{id}/insight/behind": (STAFF, {}),
    "GET /api/v1/courses/{id}/marking": (STAFF, {}),
    "GET /courses/{id}/marking": (STAFF, {}),
    "GET /api/v1/assignments/{id}/piles": (STAFF, {}),
    "GET /assignments/{id}/marking": (STAFF, {}),
    "GET /api/v1/piles/{id}/sheets": (STAFF, {}),
    "GET /piles/{id}": (STAFF, {}),
    "POST /api/v1/piles/{id}/next": (STAFF, {"json": {}}),
    "POST /piles/{id}/next": (STAFF, {}),
    "PATCH /api/v1/piles/{id}/comments": (STAFF, {"json": {"old": "Thin.", "new": "Thin."}}),
    "POST /piles/{id}/comments": (STAFF, {"data": {"old": "Thin.", "new": "Thin."}}),
    "GET /api/v1/sheets/{id}": (STAFF, {}),
    "GET /sheets/{id}": (STAFF, {}),
    "POST /api/v1/sheets/{id}/hold": (STAFF, {}),
    "PUT /api/v1/sheets/{id}/mark": (STAFF, {"json": MARK}),
    "POST /sheets/{id}": (STAFF, {"data": {"revision": "old", "none": "on"}}),
    "POST /api/v1/sheets/{id}/take-back": (STAFF, {"json": {"revision": "old"}}),
    "POST /sheets/{id}/take-back": (STAFF, {"data": {"revision": "old"}}),
    "GET /api/v1/sheets/{id}/uploads/{digest}": (STAFF, {}),
    "GET /api/v1/sheets/{id}/uploads/{digest}/pages/{number}": (STAFF, {}),
    "GET /api/v1/sheets/{id}/figures/{number}": (STAFF, {}),
    "GET /sheets/{id}/scheme": (STAFF, {}),
    "POST /api/v1/sheets/{id}/scheme": (
        STAFF,
        {"json": {"revision": "old", "points": [{"text": "Any.", "marks": 6}]}},
    ),
    "POST /sheets/{id}/scheme": (STAFF, {"data": {"revision": "old"}}),
    "GET /api/v1/assignments/{id}/queries": (STAFF, {}),
    "GET /queries/{id}": (STAFF, {}),
    "PUT /api/v1/queries/{id}/reply": (STAFF, {"json": {"reply": "It stands."}}),
    "POST /queries/{id}": (STAFF, {"data": {"revision": "old", "none": "on", "reply": "No."}}),
    "GET /api/v1/assignments/{id}/outages": (STAFF, {}),
    "GET /assignments/{id}/outages": (STAFF, {}),
    "POST /api/v1/assignments/{id}/outages": (TEACHER, {"json": {"decision": "let_stand"}}),
    "POST /assignments/{id}/outages": (TEACHER, {"data": {"decision": "let_stand"}}),
    "POST /api/v1/assignments/{id}/trial": (TEACHER, {}),
    "POST /assignments/{id}/trial": (TEACHER, {}),
    "GET /api/v1/assignments/{id}/trial": (TEACHER, {}),
    "GET /assignments/{id}/trial": (TEACHER, {}),
    "POST /api/v1/courses/{id}/archive": (TEACHER, {}),
    "POST /api/v1/courses/{id}/restore": (TEACHER, {}),
    "POST /courses/{id}/archive": (TEACHER, {"data": {"archived": "false"}}),
    "POST /courses/{id}/delete": (TEACHER, {"data": {"typed_title": "Not its title"}}),
    "DELETE /api/v1/courses/{id}": (TEACHER, {"params": {"title": "Not its title"}}),
}


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_each_route_admits_whom_it_should(course, client_for, visitor, few_seeds):
    teacher, student = course.teacher, course.enrol("ann")
    outsider = client_for("outsider@example.org", "instructor")
    Classroom(outsider, client_for)
    clients = {
        "anonymous": visitor(),
        "outsider": outsider,
        "classmate": course.enrol("bob"),
        "student": student,
        "assistant": course.enrol("cy", "assistant"),
        "teacher": teacher,
    }
    source = edited(WRITTEN, "scheme), 6)]", 'scheme), 6, hints=["Think."])]')
    figure = 'figures=[plot.figure("An arrow.", plot.arrows([0, 0], [1, 1]))], solution='
    source = edited(source, "Problem, Question", "Problem, Question, plot", "solution=", figure)
    publish(teacher, "written", source, audience="courses")
    (attempt,) = begin(student, homework := course.set("written"))
    upload = ok(student.post(f"/api/v1/attempts/{attempt}/uploads", content=photograph()))
    sent = ok(submit(student, attempt, {"a": "1", "b": f"It shrinks.\n{upload['line']}"}))
    ok(give(teacher, sheet := take(teacher, homework), 1, comment="Thin."))
    ok(student.post(f"/api/v1/submissions/{sent['id']}/parts/b/queries", json={"text": "Why?"}))
    begin(student, exam := course.set("gd-steps", time_limit_seconds=600))
    ids = {
        "courses": course.id,
        "assignments": homework.rpartition("/")[2],
        "attempts": attempt,
        "submissions": sent["id"],
        "exams": sitting(student, exam)["id"],
        "piles": ok(teacher.get(f"{homework}/piles"))[0]["id"],
        "sheets": sheet["id"],
        "queries": ok(teacher.get(f"{homework}/queries"))[0]["id"],
    }
    values = {"part": "b", "number": 1, "digest": upload["digest"], "submission_id": sent["id"]}
    found = {}
    for route, (_, body) in COURSE_ROUTES.items():
        method, path = route.split()
        url = path.format(id=ids[re.search(r"(\w+)/\{id}", path)[1]], **values)
        statuses = {r: c.request(method, url, **body).status_code for r, c in clients.items()}
        assert max(statuses.values()) < 500, route
        found[route] = {role for role, status in statuses.items() if status not in (401, 403, 404)}
    assert found == {route: admitted for route, (admitted, _) in COURSE_ROUTES.items()}
