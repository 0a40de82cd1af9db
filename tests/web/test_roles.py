"""Every route, as everyone who might call it."""

import re
from types import SimpleNamespace

import pytest
import schemathesis
from fastapi.routing import iter_route_contexts
from hypothesis import HealthCheck, given, settings, strategies
from sqlalchemy import select

from gradrill.accounts.models import Endpoints, Provider
from gradrill.base.database import new_id
from gradrill.catalogue import starters
from gradrill.server.application import create_app
from gradrill.work.models.attempts import Submission
from tests.classroom import Classroom, ok, sitting
from tests.support import edited, publish, start, submit
from tests.web.test_course_roles import COURSE_ROUTES

pytestmark = pytest.mark.usefixtures("few_seeds")

# Whatever a student must not see yet has this in it.
SECRET = "31337"
SOURCE = f"# {SECRET}\n" + edited(
    starters.source("matrix"),
    *("Matrix(output)", f"Matrix([{SECRET}, output[1]])", "Each entry is", SECRET),
    *(
        "values={",
        f'hints=["{SECRET}"], solution_figures=[plot.figure("a", arrow)], values={{',
        '{"W"',
        f'{{"hidden": {SECRET}, "W"',
    ),
    *("def ask(", "def ask(hidden, "),
)
WITH_FILES = edited(
    starters.source("number"), "minutes=2", 'minutes=2, given=["data.txt"], kept=["key.txt"]'
)

ANYONE = {"anonymous", "student", "other student", "assistant", "author", "other instructor"}
USERS = ANYONE - {"anonymous"}
INSTRUCTORS, STUDENT, AUTHOR = {"author", "other instructor"}, {"student"}, {"author"}
MEMBERS, ADMINISTRATOR = STUDENT | AUTHOR, {"administrator"}
ANSWERS = {"json": {"answers": {"a": "1, 2"}}}
LOG_IN = {"data": {"email": "new@example.org", "password": "correct horse"}}
WORK = {"kind": "homework", "title": "New", "closes_at": "2099-01-01T09:00"}
WORK_FORM = {"data": WORK | {"title": "Newer", "marks": "1", "problem": "gd-steps"}}
COURSE, PERSON = {"title": "ML", "time_zone": "UTC"}, {"name": "New", "email": "n@example.org"}
ROSTER, OVERRIDE = "name,email\nA,a@example.org", {"points": 1, "reason": "Why."}
COMPOSED = {"kind": "number", "title": "Composed", "topic": "pca", "question": "One?", "key": "1"}
COMPOSED_ANSWERS = {"json": {"fields": COMPOSED, "answers": {"a": "1"}}}
QUIZ, LISTED = b"Is it? {T}", {"source": SOURCE, "name": "a", "role": "given"}
# Nothing is sent to a platform until a course is connected to it.
LMS = "https://lms.invalid"
PLATFORM = {"name": "LMS", "addresses": LMS}
REGISTRATION = {"issuer": LMS, "client_id": "gradrill"}
REGISTRATION |= dict.fromkeys(["authorisation_url", "token_url", "keys_url"], LMS)

# Who is admitted, and what to send, which may depend on who they are.
# Those that change things for others come last.
ROUTES = {
    "GET /": (ANYONE, {}),
    "GET /healthz": (ANYONE, {}),
    "GET /livez": (ANYONE, {}),
    "GET /readyz": (ANYONE, {}),
    "GET /docs": (ANYONE, {}),
    "GET /openapi.json": (ANYONE, {}),
    "GET /help/{name}": (ANYONE, {}),
    "GET /notes/{topic}": (ANYONE, {}),
    "GET /api/v1/me": (USERS, {}),
    "GET /api/v1/tokens": (USERS, {}),
    "POST /api/v1/tokens": (USERS, {"json": {}}),
    "DELETE /api/v1/tokens/{id}": (STUDENT, {}),
    "POST /api/v1/instructors": (INSTRUCTORS, {"json": {"email": "author@example.org"}}),
    "GET /api/v1/problems": (USERS, {}),
    "GET /api/v1/problems/{slug}": (USERS, {}),
    "POST /api/v1/attempts": (USERS, {"json": {"problem": "mine"}}),
    "GET /api/v1/attempts": (USERS, {}),
    "GET /api/v1/attempts/{id}": (STUDENT, {}),
    "GET /api/v1/attempts/{id}/figures/{number}": (STUDENT, {}),
    "PUT /api/v1/attempts/{id}/draft": (STUDENT, ANSWERS),
    "PATCH /api/v1/attempts/{id}/draft": (STUDENT, {"json": {"parts": {}}}),
    "GET /submissions/{id}": (STUDENT, {}),
    "GET /submissions/{id}/explanation": (STUDENT, {}),
    "POST /api/v1/attempts/{id}/preview": (STUDENT, ANSWERS),
    "POST /api/v1/attempts/{id}/examples": (STUDENT, ANSWERS),
    "POST /api/v1/attempts/{id}/submissions": (STUDENT, ANSWERS),
    "GET /api/v1/attempts/{id}/submissions": (STUDENT, {}),
    "GET /api/v1/submissions/{id}": (STUDENT, {}),
    "GET /forgot": (ANYONE, {}),
    "POST /forgot": (ANYONE, lambda role: {"data": {"email": f"{role.split()[0]}@example.org"}}),
    "GET /problems": (ANYONE, {}),
    "GET /today": (USERS, {}),
    "POST /today": (USERS, {}),
    "POST /today/{slug}": (USERS, {}),
    "GET /progress": (USERS, {}),
    "GET /api/v1/today": (USERS, {}),
    "GET /api/v1/progress": (USERS, {}),
    "PUT /api/v1/goal": (USERS, {"json": {}}),
    "POST /goal": (USERS, {"data": {"topics": "pca", "minutes": 20}}),
    "GET /api/v1/me/data": (USERS, {}),
    "GET /attempts/{id}/help": (STUDENT, {}),
    "PUT /api/v1/attempts/{id}/flag": (STUDENT, {"json": {"flagged": True}}),
    "GET /api/v1/papers": (USERS, {}),
    "POST /api/v1/exams": (USERS, {"json": {"problems": ["mine"]}}),
    "GET /api/v1/exams": (USERS, {}),
    "GET /api/v1/exams/{id}": (STUDENT, {}),
    "GET /exams": (USERS, {}),
    "POST /exams": (USERS, {"data": {"problems": "mine"}}),
    "GET /exams/{id}": (STUDENT, {}),
    "GET /exams/{id}/clock": (STUDENT, {}),
    "GET /exams/{id}/paper": (STUDENT, {}),
    "GET /problems/{slug}": (USERS, {}),
    "POST /problems/{slug}": (USERS, {}),
    "GET /attempts/{id}": (STUDENT, {}),
    "GET /attempts/{id}/history": (STUDENT, {}),
    "POST /attempts/{id}/examples": (STUDENT, ANSWERS),
    "GET /submissions/{id}/feedback": (STUDENT, {}),
    "GET /api/v1/problems/{slug}/source": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/files": (AUTHOR, {"content": b"x"}),
    "GET /api/v1/problems/{slug}/files": (AUTHOR, {}),
    "GET /api/v1/problems/{slug}/files/{name:path}": (AUTHOR, {}),
    "GET /api/v1/files": (USERS, {}),
    "GET /api/v1/files/{digest}": (INSTRUCTORS | {"assistant"}, {}),
    "POST /authoring/{slug}/listing": (AUTHOR, {"json": LISTED}),
    "PUT /api/v1/problems/{slug}": (AUTHOR, {"json": {"source": SOURCE}}),
    "GET /api/v1/problems/{slug}/versions": (AUTHOR, {}),
    "GET /api/v1/problems/{slug}/preview": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/try": (AUTHOR, ANSWERS),
    "GET /api/v1/problems/{slug}/check": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/publish": (AUTHOR, {}),
    "DELETE /api/v1/problems/{slug}/check": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/check": (AUTHOR, {}),
    "GET /authoring": (INSTRUCTORS, {}),
    "POST /authoring": (AUTHOR, {"data": {"slug": "copy", "start": "copy:mine"}}),
    "GET /authoring/{slug}": (AUTHOR, {}),
    "GET /authoring/{slug}/state": (AUTHOR, {}),
    "GET /authoring/{slug}/preview": (AUTHOR, {}),
    "POST /authoring/{slug}/read": (AUTHOR, ANSWERS),
    "POST /authoring/{slug}/try": (AUTHOR, ANSWERS),
    "GET /compose": (INSTRUCTORS, {}),
    "POST /compose/preview": (INSTRUCTORS, COMPOSED_ANSWERS),
    "POST /compose/read": (INSTRUCTORS, COMPOSED_ANSWERS),
    "POST /compose/try": (INSTRUCTORS, COMPOSED_ANSWERS),
    "POST /compose": (INSTRUCTORS, lambda role: {"data": COMPOSED | {"title": role}}),
    "POST /api/v1/imports": (INSTRUCTORS, {"content": QUIZ}),
    "GET /imports": (INSTRUCTORS, {}),
    "POST /imports": (INSTRUCTORS, {"files": {"file": ("quiz.gift", QUIZ)}}),
    "POST /imports/file": (INSTRUCTORS, {"content": QUIZ}),
    "POST /api/v1/publications": (AUTHOR, {"json": {"problems": ["mine"]}}),
    "POST /imports/publish": (AUTHOR, {"data": {"problems": "copy"}}),
    "GET /imports/checks": (INSTRUCTORS, {}),
    "GET /api/v1/problems/{slug}/regrades": (AUTHOR, {}),
    "GET /api/v1/regrades/{id}": (AUTHOR, {}),
    "GET /api/v1/regrades/{id}/attempts": (AUTHOR, {}),
    "GET /api/v1/regrades/{id}/marks": (AUTHOR, {}),
    "POST /api/v1/regrades/{id}/apply": (AUTHOR, {"json": {"reason": "A fix."}}),
    "POST /regrades/{id}": (AUTHOR, {"data": {"reason": "A fix."}}),
    "GET /regrades/{id}": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/regrades": (AUTHOR, {"params": {"wait": 120}}),
    "POST /authoring/{slug}/regrades": (AUTHOR, {}),
    # The author teaches the student. The other two teach and take another course.
    "POST /api/v1/courses": (INSTRUCTORS, {"json": COURSE}),
    "POST /courses": (INSTRUCTORS, {"data": COURSE}),
    "GET /api/v1/courses": (USERS, {}),
    "GET /courses": (USERS, {}),
    "GET /api/v1/courses/{id}": (MEMBERS, {}),
    "GET /courses/{id}": (MEMBERS, {}),
    "PATCH /api/v1/courses/{id}": (AUTHOR, {"json": COURSE}),
    "GET /courses/{id}/settings": (AUTHOR, {}),
    "POST /courses/{id}/settings": (AUTHOR, {"data": COURSE}),
    "GET /api/v1/courses/{id}/roster": (AUTHOR, {}),
    "PUT /api/v1/courses/{id}/roster": (AUTHOR, {"content": ROSTER, "params": {"keep_others": 1}}),
    "GET /courses/{id}/roster": (AUTHOR, {}),
    "POST /courses/{id}/roster": (AUTHOR, {"files": {"file": ("roster.csv", ROSTER)}}),
    "POST /api/v1/courses/{id}/members": (AUTHOR, {"json": PERSON}),
    "POST /courses/{id}/members": (AUTHOR, {"data": PERSON | {"role": "instructor"}}),
    "PATCH /api/v1/courses/{id}/members/{member}": (AUTHOR, {"json": {"extra_time": 2}}),
    "GET /courses/{id}/members/{member}": (AUTHOR, {}),
    "POST /courses/{id}/members/{member}": (AUTHOR, {"data": {"extra_time": 3}}),
    "POST /api/v1/courses/{id}/invitations": (AUTHOR, {}),
    "POST /courses/{id}/invitations": (AUTHOR, {}),
    "POST /api/v1/courses/{id}/vouch": (AUTHOR, {"json": {"members": []}}),
    "POST /courses/{id}/vouch": (AUTHOR, {}),
    "GET /assignments/{id}/preview": (AUTHOR, {"params": {"problem": "gd-steps"}}),
    "POST /api/v1/join": (set(), {"json": {"link": "guessed"}}),
    "GET /join/{code}": (set(), {}),
    "POST /join/{code}": (set(), LOG_IN),
    "GET /api/v1/courses/{id}/assignments": (AUTHOR, {}),
    "POST /api/v1/courses/{id}/assignments": (AUTHOR, {"json": WORK | {"questions": ["gd-steps"]}}),
    "GET /courses/{id}/assignments": (AUTHOR, {}),
    "POST /courses/{id}/assignments": (AUTHOR, WORK_FORM),
    "GET /api/v1/assignments/{id}": (AUTHOR, {}),
    "PATCH /api/v1/assignments/{id}": (AUTHOR, {"json": {"tries": 9}}),
    "GET /assignments/{id}/edit": (AUTHOR, {}),
    "POST /assignments/{id}/edit": (AUTHOR, {"data": WORK_FORM["data"] | {"title": "Changed"}}),
    "POST /assignments/{id}/release": (AUTHOR, {"data": {"show_marks": "withheld"}}),
    "PUT /api/v1/assignments/{id}/extensions/{member}": (AUTHOR, {"json": {"days": 1}}),
    "DELETE /api/v1/assignments/{id}/extensions/{member}": (AUTHOR, {}),
    "POST /assignments/{id}/scripts/{member}/extension": (AUTHOR, {"data": {"days": 1}}),
    "POST /api/v1/assignments/{id}/start": (STUDENT, {}),
    "POST /assignments/{id}/start": (STUDENT, {}),
    "GET /assignments/{id}": (MEMBERS, {}),
    "GET /api/v1/assignments/{id}/work": (MEMBERS, {}),
    "GET /api/v1/courses/{id}/work": (MEMBERS, {}),
    "GET /api/v1/courses/{id}/gradebook": (AUTHOR, {"params": {"format": "csv"}}),
    "GET /courses/{id}/gradebook": (AUTHOR, {}),
    "GET /api/v1/courses/{id}/insight": (AUTHOR, {}),
    "GET /courses/{id}/insight": (AUTHOR, {}),
    "GET /api/v1/assignments/{id}/scripts/{member}": (AUTHOR, {}),
    "GET /assignments/{id}/scripts/{member}": (AUTHOR, {}),
    "POST /api/v1/assignments/{id}/scripts/{member}/overrides": (AUTHOR, {"json": OVERRIDE}),
    "POST /assignments/{id}/scripts/{member}/overrides": (AUTHOR, {"data": OVERRIDE}),
    "POST /api/v1/assignments/{id}/faults": (AUTHOR, {}),
    "POST /assignments/{id}/faults": (AUTHOR, {}),
    "POST /api/v1/assignments/{id}/regrades": (AUTHOR, {"json": {"problem": "gd-steps"}}),
    "POST /assignments/{id}/regrades": (AUTHOR, {"data": {"problem": "gd-steps"}}),
    "POST /api/v1/assignments/{id}/scripts/{member}/reopen": (AUTHOR, {"json": {"minutes": 1}}),
    "POST /assignments/{id}/scripts/{member}/reopen": (AUTHOR, {"data": {"minutes": 1}}),
    "DELETE /api/v1/assignments/{id}": (AUTHOR, {}),
    "POST /assignments/{id}/delete": (AUTHOR, {}),
    "POST /api/v1/courses/{id}/members/{member}/unclaim": (AUTHOR, {}),
    "POST /api/v1/problems/{slug}/retire": (AUTHOR, {}),
    # Nobody here has come from a provider or a platform. Their own tests go through these.
    "GET /sso/{provider}/login": (set(), {}),
    "GET /sso/{provider}/confirm": (set(), {}),
    "GET /sso/callback": (set(), {}),
    "GET /sso/choose": (set(), {}),
    "POST /sso/choose": (set(), {}),
    "POST /account/identities": (set(), {}),
    "POST /account/identities/delete": (set(), {}),
    "GET /lti/jwks": (ANYONE, {}),
    "GET /lti/login": (set(), {}),
    "POST /lti/login": (set(), {}),
    "POST /lti/launch": (set(), {}),
    "POST /lti/choose": (set(), {}),
    "POST /lti/enter": (set(), {}),
    "GET /lti/launches/{id}": (set(), {}),
    "POST /lti/launches/{id}": (set(), {}),
    "GET /lti/register/{code}": (set(), {}),
    "POST /lti/register/{code}": (set(), {}),
    # An administrator would have these contact the provider, so none calls them here.
    "POST /admin/providers": (set(), {}),
    "POST /admin/providers/{id}": (set(), {}),
    "POST /api/v1/admin/providers": (set(), {}),
    "PUT /api/v1/admin/providers/{id}": (set(), {}),
    "GET /admin": (ADMINISTRATOR, {}),
    "GET /api/v1/admin/health": (ADMINISTRATOR, {}),
    "GET /admin/people": (ADMINISTRATOR, {}),
    "GET /api/v1/admin/people": (ADMINISTRATOR, {}),
    "POST /admin/people/{id}": (ADMINISTRATOR, {"data": {"role": "instructor"}}),
    "PATCH /api/v1/admin/people/{id}": (ADMINISTRATOR, {"json": {"role": "student"}}),
    "POST /admin/people/{id}/logout": (ADMINISTRATOR, {}),
    "DELETE /api/v1/admin/people/{id}/tokens": (ADMINISTRATOR, {}),
    "GET /admin/providers": (ADMINISTRATOR, {}),
    "GET /api/v1/admin/providers": (ADMINISTRATOR, {}),
    "POST /admin/providers/{id}/delete": (ADMINISTRATOR, {}),
    "DELETE /api/v1/admin/providers/{id}": (ADMINISTRATOR, {}),
    "GET /admin/platforms": (ADMINISTRATOR, {}),
    "GET /api/v1/admin/platforms": (ADMINISTRATOR, {}),
    "POST /admin/platforms": (ADMINISTRATOR, {"data": PLATFORM | {"name": "Second"}}),
    "POST /api/v1/admin/platforms": (ADMINISTRATOR, {"json": PLATFORM | {"name": "Third"}}),
    "GET /admin/platforms/{id}": (ADMINISTRATOR, {}),
    "POST /admin/platforms/{id}": (ADMINISTRATOR, {"data": PLATFORM}),
    "PUT /api/v1/admin/platforms/{id}": (ADMINISTRATOR, {"json": PLATFORM}),
    "POST /api/v1/admin/platforms/{id}/link": (ADMINISTRATOR, {}),
    "POST /api/v1/admin/platforms/{id}/registrations": (ADMINISTRATOR, {"json": REGISTRATION}),
    "DELETE /api/v1/admin/platforms/{id}/registrations/{registration}": (ADMINISTRATOR, {}),
    "DELETE /api/v1/admin/platforms/{id}": (ADMINISTRATOR, {}),
    # From here on the student has asked to be told.
    "POST /api/v1/attempts/{id}/hints/{number}": (STUDENT, {}),
    "POST /api/v1/attempts/{id}/parts/{part}/solution": (STUDENT, {}),
    "GET /api/v1/attempts/{id}/parts/{part}/solution": (STUDENT, {}),
    "POST /api/v1/attempts/{id}/solution": (STUDENT, {}),
    "GET /api/v1/attempts/{id}/solution": (STUDENT, {}),
    "GET /api/v1/attempts/{id}/solution/figures/{number}": (STUDENT, {}),
    "POST /exams/{id}/stop": (STUDENT, {}),
    "POST /api/v1/exams/{id}/finish": (STUDENT, {}),
    "POST /exams/{id}/finish": (STUDENT, {}),
    "GET /exams/{id}/solutions": (STUDENT, {}),
    "GET /account/changed": (USERS, {}),
    "GET /account": (USERS, {}),
    "GET /account/storage": (USERS, {}),
    "POST /account/storage": (set(), {"data": {"days": 30, "current": "guessed"}}),
    "POST /account/tokens": (USERS, {"data": {"label": "laptop"}}),
    "POST /account/tokens/{id}/revoke": (STUDENT, {}),
    "POST /account/instructors": (INSTRUCTORS, {"data": {"email": "author@example.org"}}),
    "GET /signup": (ANYONE, {}),
    "GET /login": (ANYONE, {}),
    "GET /password": (ANYONE, {}),
    "POST /password": (set(), {"data": {"token": "guessed", "password": "correct horse"}}),
    "POST /account/password": (set(), {"data": {"current": "guessed", "password": "long enough"}}),
    "POST /account/delete": (set(), {"data": {"current": "guessed"}}),
    "POST /signup": (ANYONE, LOG_IN),
    "POST /login": (ANYONE, LOG_IN),
    "POST /logout": (ANYONE, {}),
}


def admit(course, client):
    place = ok(course.teacher.post(f"{course.url}/members", json=PERSON | {"email": "s@x.org"}))
    ok(client.post("/api/v1/join", json={"link": place["invitation"]}))
    return place["id"]


def new_provider(context):
    """Straight into the database, since registering it would contact it."""
    endpoints = Endpoints(LMS, LMS, LMS, None, takes_basic=True)
    fields = dict.fromkeys(["id", "name", "issuer", "client_id"], new_id()) | {"domain": ""}
    with context.database.writing() as session:
        session.add(Provider(**fields, client_secret=SECRET, endpoints=endpoints))
    return fields["id"]


@pytest.fixture
def world(author, student, client_for):
    publish(author, "mine", SOURCE)
    attempt = start(student, "mine")
    course = Classroom(author, client_for)
    return SimpleNamespace(
        course=course,
        courses=course.id,
        member=admit(course, student),
        assignments=ok(course.setting("gd-steps"))["id"],
        attempts=attempt,
        submissions=submit(student, attempt, "3, 4").json()["id"],
        exams=student.post("/api/v1/exams", json={"problems": ["mine"]}).json()["id"],
        regrades=author.post("/api/v1/problems/mine/regrades?wait=120").json()["id"],
    )


def test_every_route_is_known(context):
    routes = iter_route_contexts(create_app(context).routes)
    served = {f"{m} {route.path}" for route in routes for m in route.methods or () if m != "HEAD"}
    assert served == {*ROUTES, *COURSE_ROUTES}


@pytest.mark.long
def test_each_route_admits_whom_it_should_and_tells_nothing_early(
    context, world, author, student, visitor, client_for
):
    clients = {
        "anonymous": visitor(),
        "other student": client_for("other@example.org"),
        "other instructor": client_for("colleague@example.org", "instructor"),
        "assistant": world.course.enrol("assistant", "assistant"),
        "student": student,
        "author": author,
        "administrator": (administrator := client_for("admin@example.org", "administrator")),
    }
    platform = ok(administrator.post("/api/v1/admin/platforms", json=PLATFORM))["id"]
    url = f"/api/v1/admin/platforms/{platform}/registrations"
    (registration,) = ok(administrator.post(url, json=REGISTRATION))["registrations"]
    client_for("bystander@example.org")
    (person,) = ok(administrator.get("/api/v1/admin/people?search=bystander"))
    ids = vars(world) | {"people": person["id"], "platforms": platform, "launches": "guessed"}
    files = {
        name: ok(author.post("/api/v1/problems/kept/files", content=text))["digest"]
        for name, text in {"data.txt": "1, 2", "key.txt": SECRET}.items()
    }
    ok(author.put("/api/v1/problems/kept", json={"source": WITH_FILES, "files": files}))
    elsewhere = Classroom(clients["other instructor"], client_for)
    outsider = admit(elsewhere, clients["other student"])
    values = {"slug": "mine", "name": "authoring", "topic": "pca", "number": 1, "part": "a"}
    values |= {"member": world.member, "code": "guessed", "provider": "none"}
    values |= {"registration": registration["id"], "digest": files["data.txt"]}
    trusted = set(AUTHOR)
    for route, (admitted, sent) in ROUTES.items():
        method, path = route.split()
        trusted |= STUDENT if "hints" in path else set()
        if owner := re.search(r"(\w+)/\{id}", path):
            if owner[1] == "tokens":
                ids["tokens"] = ok(student.post("/api/v1/tokens", json={}))["id"]
            elif owner[1] == "providers":
                ids["providers"] = new_provider(context)
            values["id"] = ids[owner[1]]
        if "{name:path}" in path:
            path = path.replace("{slug}", "kept").replace("{name:path}", "key.txt")
        if "assignments" in path and "delete" in route.lower() and "{member}" not in path:
            values["id"] = ok(world.course.setting("gd-steps", title=route))["id"]
        if path.endswith("/reopen"):
            exam = world.course.set("gd-steps", title=route, time_limit_seconds=60)
            values["id"] = ok(student.post(f"{exam}/start"))["id"]
            sitting(student, exam, "/finish")
        if "{member}" in path:  # a course of one's own gives no way to another's student
            stray = author.request(method, path.format(**values | {"member": outsider}), **sent)
            assert stray.status_code == 404, route
        for role, client in clients.items():
            if role == "administrator" and admitted != ADMINISTRATOR:
                continue
            if role == "assistant" and route in COURSE_ROUTES:  # that table has them
                continue
            own = sent(role) if callable(sent) else sent
            response = client.request(method, path.format(**values), **own)
            if role in admitted:
                assert response.status_code < 400 or route == "POST /signup", (route, role)
            elif admitted == STUDENT and path.endswith("/start") and role == "author":
                assert response.status_code == 403
            elif admitted in (STUDENT, MEMBERS):  # another's work looks like none at all
                assert response.status_code == (401 if role == "anonymous" else 404), (route, role)
            else:
                assert response.status_code in (401, 403, 404, 422), (route, role)
                assert response.status_code != 422 or "current password" in response.text
            with context.database.reading() as session:
                secrets = [SECRET, *session.scalars(select(Submission.seed))]
            if role not in trusted:
                assert not re.search(rf"\b({'|'.join(map(str, secrets))})\b", response.text), route


@pytest.fixture(scope="module")
def generated():
    """The same for each role and database, and slower to generate than to answer."""
    return []


def generate(app):
    """Requests for each operation, with whether to send each to something that exists."""
    schema = schemathesis.openapi.from_asgi("/openapi.json", app, headers={"Host": "localhost"})
    found = []
    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(max_examples=10, suppress_health_check=list(HealthCheck))
        @given(
            strategies.one_of(
                operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
            ),
            strategies.booleans(),
        )
        def keep(case, real):
            found.append((case, real))

        keep()
    return found


# Never an administrator, for whom the server would contact generated addresses.
@pytest.mark.parametrize("role", ["student", "author"])
@pytest.mark.long
def test_no_request_is_a_server_error(request, generated, world, role):
    client = request.getfixturevalue(role)
    token = client.headers["Authorization"]
    headers, statuses = {"Authorization": token, "Host": "localhost"}, set()
    generated[:] = generated or generate(client.app)
    for case, real in generated:
        if real and case.path_parameters:  # or nearly every request would be a 404
            owner = re.search(r"(\w+)/\{id}", case.path)
            case.path_parameters |= (
                {"id": getattr(world, owner[1], "x")} if owner else {"slug": "mine"}
            ) | {"member": world.member}
        if case.query and "wait" in case.query and real:  # a running exam would be waited for
            case.query["wait"] = 0
        response = case.call(app=client.app, headers=headers)
        statuses.add(response.status_code)
        assert response.status_code < 500, (case.as_curl_command(), response.text)
    assert statuses >= {200, 201, 404, 422}
