"""Every route of a course, as each of its members and each outsider.

A route admits someone if it goes on to look at what they sent. `test_roles` has the other routes.
"""

import re

import pytest
from fastapi.routing import iter_route_contexts

from gradrill.lms.models import Column, Connection, Platform, Registration
from gradrill.server.application import create_app
from tests.classroom import Classroom, begin, ok, sitting
from tests.photographs import photograph
from tests.support import edited, publish, submit
from tests.written import WRITTEN, give, take

STUDENT, TEACHER = {"student"}, {"teacher"}
INSTRUCTORS = TEACHER | {"colleague"}  # whose account is a student's
MARKERS = INSTRUCTORS | {"assistant", "section's assistant"}  # of the student
STAFF = MARKERS | {"other section's assistant"}
CLASS = STUDENT | {"classmate"}
MEMBERS = STAFF | CLASS
PROBLEM = {"params": {"problem": "written"}}
MARK = {"revision": "old", "ticked": []}
ROSTER = "name,email\nDi,di@example.org"
PERSON = {"name": "Ed", "email": "ed@example.org"}
OVERRIDE = {"points": 1, "reason": "Agreed."}
WORK = {"kind": "homework", "title": "More", "closes_at": "2099-01-01T12:00"}
WORK_FORM = {"data": WORK | {"problem": "gd-steps"}}
COPY = {"title": "Next", "days": 7}

COURSE_ROUTES = {
    "POST /api/v1/attempts/{id}/uploads": (STUDENT, {"content": b"no picture"}),
    "GET /api/v1/attempts/{id}/uploads/{digest}": (STUDENT | MARKERS, {}),
    "GET /api/v1/attempts/{id}/uploads/{digest}/pages/{number}": (STUDENT | MARKERS, {}),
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
    "GET /courses/{id}/insight/answers/{submission_id}": (MARKERS, {}),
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
    "GET /api/v1/sheets/{id}": (MARKERS, {}),
    "GET /sheets/{id}": (MARKERS, {}),
    "POST /api/v1/sheets/{id}/hold": (MARKERS, {}),
    "PUT /api/v1/sheets/{id}/mark": (MARKERS, {"json": MARK}),
    "POST /sheets/{id}": (MARKERS, {"data": {"revision": "old", "none": "on"}}),
    "POST /api/v1/sheets/{id}/take-back": (MARKERS, {"json": {"revision": "old"}}),
    "POST /sheets/{id}/take-back": (MARKERS, {"data": {"revision": "old"}}),
    "GET /api/v1/sheets/{id}/uploads/{digest}": (MARKERS, {}),
    "GET /api/v1/sheets/{id}/uploads/{digest}/pages/{number}": (MARKERS, {}),
    "GET /api/v1/sheets/{id}/figures/{number}": (MARKERS, {}),
    "GET /sheets/{id}/scheme": (INSTRUCTORS | {"assistant"}, {}),
    "POST /api/v1/sheets/{id}/scheme": (
        INSTRUCTORS | {"assistant"},
        {"json": {"revision": "old", "points": [{"text": "Any.", "marks": 6}]}},
    ),
    "POST /sheets/{id}/scheme": (INSTRUCTORS | {"assistant"}, {"data": {"revision": "old"}}),
    "GET /api/v1/assignments/{id}/queries": (STAFF, {}),
    "GET /queries/{id}": (MARKERS, {}),
    "PUT /api/v1/queries/{id}/reply": (MARKERS, {"json": {"reply": "It stands."}}),
    "POST /queries/{id}": (MARKERS, {"data": {"revision": "old", "none": "on", "reply": "No."}}),
    "GET /api/v1/assignments/{id}/outages": (STAFF, {}),
    "GET /assignments/{id}/outages": (STAFF, {}),
    "POST /api/v1/assignments/{id}/outages": (INSTRUCTORS, {"json": {"decision": "let_stand"}}),
    "POST /assignments/{id}/outages": (INSTRUCTORS, {"data": {"decision": "let_stand"}}),
    "GET /api/v1/assignments/{id}/live": (STAFF, {}),
    "GET /assignments/{id}/live": (STAFF, {}),
    "POST /api/v1/assignments/{id}/more-time": (INSTRUCTORS, {"json": {"minutes": 5}}),
    "POST /assignments/{id}/more-time": (INSTRUCTORS, {"data": {"minutes": 5}}),
    "GET /api/v1/assignments/{id}/announcements": (STAFF, {}),
    "POST /api/v1/assignments/{id}/announcements": (INSTRUCTORS, {"json": {"text": "Hush."}}),
    "POST /assignments/{id}/announcements": (INSTRUCTORS, {"data": {"text": "Hush."}}),
    "DELETE /api/v1/assignments/{id}/announcements/{announcement}": (INSTRUCTORS, {}),
    "POST /assignments/{id}/announcements/{announcement}/delete": (INSTRUCTORS, {}),
    "GET /api/v1/exams/{id}/announcements": (STUDENT, {}),
    "GET /api/v1/courses/{id}/platform": (STAFF, {}),
    "GET /courses/{id}/platform": (STAFF, {}),
    "POST /courses/{id}/platform": (INSTRUCTORS, {"data": {"column": "column"}}),
    "POST /api/v1/courses/{id}/platform/roster": (INSTRUCTORS, {}),
    "POST /api/v1/courses/{id}/platform/columns/{column}/resend": (INSTRUCTORS, {"json": {}}),
    "DELETE /api/v1/courses/{id}/platform": (INSTRUCTORS, {}),
    "POST /api/v1/assignments/{id}/trial": (INSTRUCTORS, {}),
    "POST /assignments/{id}/trial": (INSTRUCTORS, {}),
    "GET /api/v1/assignments/{id}/trial": (INSTRUCTORS, {}),
    "GET /assignments/{id}/trial": (INSTRUCTORS, {}),
    "GET /api/v1/courses/{id}": (MEMBERS, {}),
    "GET /courses/{id}": (MEMBERS, {}),
    "PATCH /api/v1/courses/{id}": (INSTRUCTORS, {"json": {}}),
    "GET /courses/{id}/settings": (INSTRUCTORS, {}),
    "POST /courses/{id}/settings": (INSTRUCTORS, {"data": {"join_link": "closed"}}),
    "POST /api/v1/courses/{id}/copy": (TEACHER, {"json": COPY}),
    "POST /courses/{id}/copy": (TEACHER, {"data": COPY}),
    "GET /api/v1/courses/{id}/roster": (INSTRUCTORS, {}),
    "PUT /api/v1/courses/{id}/roster": (INSTRUCTORS, {"content": ROSTER}),
    "GET /courses/{id}/roster": (INSTRUCTORS, {}),
    "POST /courses/{id}/roster": (INSTRUCTORS, {"files": {"file": ("roster.csv", ROSTER)}}),
    "POST /api/v1/courses/{id}/members": (INSTRUCTORS, {"json": PERSON}),
    "POST /courses/{id}/members": (INSTRUCTORS, {"data": PERSON}),
    "PATCH /api/v1/courses/{id}/members/{member}": (INSTRUCTORS, {"json": {"sections": ["A"]}}),
    "GET /courses/{id}/members/{member}": (INSTRUCTORS, {}),
    "POST /courses/{id}/members/{member}": (INSTRUCTORS, {"data": {"extra_time": 2}}),
    "POST /api/v1/courses/{id}/invitations": (INSTRUCTORS, {}),
    "POST /courses/{id}/invitations": (INSTRUCTORS, {}),
    "POST /api/v1/courses/{id}/vouch": (INSTRUCTORS, {"json": {"members": []}}),
    "POST /courses/{id}/vouch": (INSTRUCTORS, {}),
    "GET /api/v1/courses/{id}/sections": (STAFF, {}),
    "POST /api/v1/courses/{id}/sections": (INSTRUCTORS, {"json": {"name": "C"}}),
    "GET /courses/{id}/sections": (INSTRUCTORS, {}),
    "POST /courses/{id}/sections": (INSTRUCTORS, {"data": {"name": "D"}}),
    "PATCH /api/v1/courses/{id}/sections/{section}": (INSTRUCTORS, {"json": {"name": "A"}}),
    "POST /api/v1/courses/{id}/sections/{section}/members": (INSTRUCTORS, {"json": {}}),
    "DELETE /api/v1/courses/{id}/sections/{section}": (INSTRUCTORS, {}),
    "GET /courses/{id}/sections/{section}": (INSTRUCTORS, {}),
    "POST /courses/{id}/sections/{section}": (INSTRUCTORS, {"data": {"name": "A"}}),
    "GET /api/v1/courses/{id}/problems": (INSTRUCTORS, {}),
    "GET /courses/{id}/problems": (INSTRUCTORS, {}),
    "POST /courses/{id}/problems": (INSTRUCTORS, {"data": {"slug": "written"}}),
    "PUT /api/v1/courses/{id}/problems/{slug}": (INSTRUCTORS, {}),
    "DELETE /api/v1/courses/{id}/problems/{slug}": (INSTRUCTORS, {}),
    "GET /api/v1/courses/{id}/assignments": (STAFF, {}),
    "POST /api/v1/courses/{id}/assignments": (
        INSTRUCTORS,
        {"json": WORK | {"questions": ["gd-steps"]}},
    ),
    "GET /courses/{id}/assignments": (INSTRUCTORS, {}),
    "POST /courses/{id}/assignments": (INSTRUCTORS, WORK_FORM),
    "GET /api/v1/assignments/{id}": (STAFF, {}),
    "GET /assignments/{id}": (MEMBERS, {}),
    "GET /assignments/{id}/preview": (INSTRUCTORS, PROBLEM),
    "PATCH /api/v1/assignments/{id}": (INSTRUCTORS, {"json": {"instructions": "Ink."}}),
    "GET /assignments/{id}/edit": (INSTRUCTORS, {}),
    "POST /assignments/{id}/edit": (INSTRUCTORS, WORK_FORM),
    "POST /assignments/{id}/release": (INSTRUCTORS, {"data": {"show_solutions": "withheld"}}),
    "DELETE /api/v1/assignments/{id}": (INSTRUCTORS, {}),
    "POST /assignments/{id}/delete": (INSTRUCTORS, {}),
    "PUT /api/v1/assignments/{id}/extensions/{member}": (INSTRUCTORS, {"json": {"days": 1}}),
    "DELETE /api/v1/assignments/{id}/extensions/{member}": (INSTRUCTORS, {}),
    "POST /assignments/{id}/scripts/{member}/extension": (INSTRUCTORS, {"data": {"days": 1}}),
    "POST /api/v1/assignments/{id}/scripts/{member}/reopen": (
        INSTRUCTORS,
        {"json": {"minutes": 1}},
    ),
    "POST /assignments/{id}/scripts/{member}/reopen": (INSTRUCTORS, {"data": {"minutes": 1}}),
    "POST /api/v1/assignments/{id}/regrades": (INSTRUCTORS, {"json": {"problem": "written"}}),
    "POST /assignments/{id}/regrades": (INSTRUCTORS, {"data": {"problem": "written"}}),
    "POST /api/v1/assignments/{id}/start": (CLASS, {}),
    "POST /assignments/{id}/start": (CLASS, {}),
    "GET /api/v1/assignments/{id}/work": (MEMBERS, {}),
    "GET /api/v1/courses/{id}/work": (MEMBERS, {}),
    "GET /api/v1/courses/{id}/gradebook": (STAFF, {}),
    "GET /courses/{id}/gradebook": (STAFF, {}),
    "GET /api/v1/courses/{id}/insight": (STAFF, {}),
    "GET /courses/{id}/insight": (STAFF, {}),
    "GET /api/v1/assignments/{id}/scripts/{member}": (MARKERS, {}),
    "GET /assignments/{id}/scripts/{member}": (MARKERS, {}),
    "POST /api/v1/assignments/{id}/scripts/{member}/overrides": (MARKERS, {"json": OVERRIDE}),
    "POST /assignments/{id}/scripts/{member}/overrides": (MARKERS, {"data": OVERRIDE}),
    "POST /api/v1/assignments/{id}/faults": (STAFF, {}),
    "POST /assignments/{id}/faults": (STAFF, {}),
    "GET /api/v1/attempts/{id}/figures/{number}": (STUDENT | MARKERS, {}),
    "POST /api/v1/courses/{id}/members/{member}/unclaim": (INSTRUCTORS, {}),
    "POST /api/v1/courses/{id}/archive": (INSTRUCTORS, {}),
    "POST /api/v1/courses/{id}/restore": (INSTRUCTORS, {}),
    "POST /courses/{id}/archive": (INSTRUCTORS, {"data": {"archived": "false"}}),
    "POST /courses/{id}/delete": (TEACHER, {"data": {"typed_title": "Not its title"}}),
    "DELETE /api/v1/courses/{id}": (TEACHER, {"params": {"title": "Not its title"}}),
}


def connect(context, course):
    """To a platform that offers no service, and a column for no assignment, so nothing is sent."""
    urls = dict.fromkeys(["authorisation_url", "token_url", "keys_url"], "https://lms.invalid")
    with context.database.writing() as session:
        for row in (
            Platform(id="lms", name="LMS", addresses=[], appoints=False),
            Registration(
                id="tool", platform_id="lms", issuer="", client_id="", deployments=[], **urls
            ),
            Connection(id="ml", course_id=course.id, platform_id="lms", context="", title="ML"),
            Column(id="column", connection_id="ml", registration_id="tool", url=""),
        ):
            session.merge(row)
            session.flush()


@pytest.mark.database("sqlite")
def test_no_route_of_a_course_is_left_out(context):
    routes = iter_route_contexts(create_app(context).routes)
    served = {f"{m} {route.path}" for route in routes for m in route.methods or () if m != "HEAD"}
    of_a_course = re.compile(r"\w+ (/api/v1)?/(courses|assignments|piles|sheets|queries)/\{")
    assert set(filter(of_a_course.match, served)) <= COURSE_ROUTES.keys()


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_each_route_admits_whom_it_should(context, course, client_for, visitor, few_seeds):
    teacher, student = course.teacher, course.enrol("ann")
    outsider = client_for("outsider@example.org", "instructor")
    Classroom(outsider, client_for)
    clients = {
        "anonymous": visitor(),
        "outsider": outsider,
        "classmate": course.enrol("bob"),
        "student": student,
        "assistant": course.enrol("cy", "assistant"),
        "section's assistant": course.enrol("tia", "assistant"),
        "other section's assistant": course.enrol("zed", "assistant"),
        "colleague": course.enrol("col", "instructor"),
        "teacher": teacher,
    }
    for name, roles in {
        "A": ["student", "section's assistant"],
        "B": ["other section's assistant"],
    }.items():
        ok(teacher.post(f"{course.url}/sections", json={"name": name}))
        for role in roles:
            course.adjust(clients[role], sections=[name])
    source = edited(WRITTEN, "scheme), 6)]", 'scheme), 6, hints=["Think."])]')
    figure = 'figures=[plot.figure("An arrow.", plot.arrows([0, 0], [1, 1]))], solution='
    source = edited(source, "Problem, Question", "Problem, Question, plot", "solution=", figure)
    publish(teacher, "written", source, audience="courses")
    ok(teacher.put(f"{course.url}/problems/written"))
    (attempt,) = begin(student, homework := course.set("written"))
    upload = ok(student.post(f"/api/v1/attempts/{attempt}/uploads", content=photograph()))
    sent = ok(submit(student, attempt, {"a": "1", "b": f"It shrinks.\n{upload['line']}"}))
    ok(give(teacher, sheet := take(teacher, homework), 1, comment="Thin."))
    ok(student.post(f"/api/v1/submissions/{sent['id']}/parts/b/queries", json={"text": "Why?"}))
    begin(student, exam := course.set("gd-steps", time_limit_seconds=600))
    announcement = ok(teacher.post(f"{exam}/announcements", json={"text": "Begin."}))["id"]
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
    values |= {"member": student.member, "section": "A", "slug": "written"}
    values |= {"announcement": announcement, "column": "column"}
    found = {}
    for route, (_, body) in COURSE_ROUTES.items():
        method, path = route.split()
        id = ids[re.search(r"(\w+)/\{id}", path)[1]]
        is_of_an_exam = re.search(r"assignments/.*/(live|more-time|announcements)", path)
        url = path.format(id=exam.rpartition("/")[2] if is_of_an_exam else id, **values)
        responses = {}
        for role, client in clients.items():
            if "/platform" in path:  # from which the last may have disconnected it
                connect(context, course)
            responses[role] = client.request(method, url, **body)
        statuses = {role: response.status_code for role, response in responses.items()}
        assert max(statuses.values()) < 500, route
        named = re.compile(rf"\bann\b|{student.member}")
        if method == "GET" and "{member}" not in path:
            assert not named.search(responses["other section's assistant"].text), route
        found[route] = {role for role, status in statuses.items() if status not in (401, 403, 404)}
    assert found == {route: admitted for route, (admitted, _) in COURSE_ROUTES.items()}
