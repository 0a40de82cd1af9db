"""Has an old release store a little of everything, and records what its API then answers.

Run it with that release's own Python: `python record.py 7c3be11`. It writes two files in
releases/: the database as SQL, and the answers as JSON. The release is imported by name, since its
modules are not today's.
"""

import json
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

from fastapi.testclient import TestClient

HAS_COURSES = bool(find_spec("gradrill.courses"))
RUNTIME = "gradrill.runtime" if HAS_COURSES else "gradrill.application"
BANK = ("attention-shapes", "code-gaussian-mle", "conv-shape", "pca-order", "pca-svd-facts")
INSTRUCTORS, STUDENTS = ("creator", "colleague"), ("ann", "ben", "cy")

starter = resolve_name("gradrill.authoring.starters:source")
STEP, SPREAD = starter("number"), starter("parts")
MISKEYED_STEP = STEP.replace("Number(after)", "Number(after + 1000)")


class Clock:
    time = datetime(2026, 10, 5, 9, tzinfo=UTC)
    tick = timedelta(microseconds=1)  # at each reading, so that no two rows have the same time

    @classmethod
    def now(cls, _: object) -> datetime:
        cls.time += cls.tick
        return cls.time

    @classmethod
    def move(cls, **delta: float) -> None:
        cls.time += timedelta(**delta)

    @classmethod
    def ahead(cls, **delta: float) -> str:
        return (cls.time + timedelta(**delta)).isoformat()


class Site:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.named: dict[str, Any] = {}  # what the test needs to find again

    @contextmanager
    def serving(self) -> Iterator[None]:
        settings = resolve_name("gradrill.settings:Settings")(data=self.data)
        with (
            resolve_name("gradrill_graders.grader:Grader")() as grader,
            resolve_name("gradrill.cli.common:open_database")(settings) as self.database,
            resolve_name(f"{RUNTIME}:running")(settings, self.database, grader) as context,
        ):
            app = resolve_name("gradrill.application:create_app")(context)
            self.client = TestClient(app, base_url="http://localhost/api/v1")
            yield

    def sign_up(self, who: str, role: str) -> None:
        accounts = import_module("gradrill.accounts.service")
        with self.database.writing() as session:
            account = accounts.create(session, f"{who}@example.org", role, None)
            token, _ = accounts.issue(session, account, "api")
            token.digest = sha256(f"grd_{who}".encode()).hexdigest()

    def ask(self, who: str, route: str, **options: Any) -> Any:
        method, path = route.split()
        headers = {"Authorization": f"Bearer grd_{who}"}
        response = self.client.request(method, path, headers=headers, **options)
        assert response.status_code < 300, (route, response.text)
        is_json = "json" in response.headers.get("content-type", "")
        return response.json() if is_json and response.content else response.text

    def do(self, who: str, route: str, /, **body: object) -> Any:
        Clock.move(seconds=20)
        return self.ask(who, route, json=body or None)

    def rows(self, query: str, *values: str) -> list[Any]:
        with closing(sqlite3.connect(self.data / "gradrill.sqlite3")) as database:
            return database.execute(query, values).fetchall()

    def dump(self) -> str:
        with closing(sqlite3.connect(self.data / "gradrill.sqlite3")) as database:
            return "".join(f"{statement}\n" for statement in database.iterdump())

    def variant(self, attempt: str) -> Any:
        return json.loads(self.rows("SELECT variant FROM attempts WHERE id = ?", attempt)[0][0])

    def right(self, attempt: str) -> dict[str, str]:
        """Even where the key is wrong."""
        variant = self.variant(attempt)
        match variant["parameters"]:
            case {"a": a, "x": x, "rate": rate}:
                return {"a": str(x - rate * 2 * a * x)}
        return dict(variant["keys"])

    def publish(self, slug: str, source: str, audience: str) -> None:
        self.do("creator", f"PUT /problems/{slug}", source=source)
        self.do("creator", f"POST /problems/{slug}/publish?wait=200", audience=audience)

    def start(self, who: str, slug: str) -> str:
        return str(self.do(who, "POST /attempts", problem=slug)["id"])

    def begin(self, who: str, assignment: str) -> list[str]:
        return [q["attempt"] for q in self.do(who, f"POST {assignment}/start")["questions"]]

    def submit(self, who: str, attempt: str, wait: int = 60, **slips: str) -> Any:
        route = f"POST /attempts/{attempt}/submissions?wait={wait}"
        return self.do(who, route, answers=self.right(attempt) | slips)

    def write(self, who: str, attempt: str, **slips: str) -> None:
        self.do(who, f"PUT /attempts/{attempt}/draft", answers=self.right(attempt) | slips)


def practise(site: Site) -> None:
    """Practice over two days, a finished mock, and a regrade of a public problem."""
    site.do("ann", "PUT /goal", exam_date="2026-12-01", minutes=30, time_zone="Europe/London")
    hinted = site.start("ann", "conv-shape")
    site.submit("ann", hinted, a="1 x 1 x 1")
    site.do("ann", f"POST /attempts/{hinted}/hints/1")
    site.submit("ann", hinted, a="((")
    site.submit("ann", hinted)
    site.do("ben", f"POST /attempts/{site.start('ben', 'attention-shapes')}/solution")
    site.publish("public-step", MISKEYED_STEP, "everyone")
    site.submit("ben", site.start("ben", "public-step"))
    site.publish("public-step", STEP, "everyone")
    regrade = site.do("creator", "POST /problems/public-step/regrades?wait=60")["id"]
    site.do("creator", f"POST /regrades/{regrade}/apply?wait=60", reason="The key was wrong.")

    Clock.move(days=1)
    problems = ["pca-order", "conv-shape", "pca-svd-facts"]
    mock = site.do("ann", "POST /exams", problems=problems, time_limit_seconds=900)
    site.write("ann", mock["attempts"][0]["id"])
    site.write("ann", mock["attempts"][1]["id"], a="2 x 2 x 2")
    site.do("ann", f"POST /exams/{mock['id']}/finish?wait=60")


def teach(site: Site) -> str:
    """A course, up to the middle of its final exam. Returns homework that Cy will try again."""
    course = site.do("creator", "POST /courses", title="ML", time_zone="Europe/London")["id"]
    course = site.named["course"] = f"/courses/{course}"
    roster = "Student,ID,SIS User ID,SIS Login ID,Section\n" + "".join(
        f'"Student, {who.title()}",{n},00{n},{who}@example.org,ML 1\n'
        for n, who in enumerate((*STUDENTS, "absent"), 11)
    )
    places = site.ask("creator", f"PUT {course}/roster", content=roster)["added"]
    colleague = {"name": "Colleague", "email": "colleague@example.org", "role": "instructor"}
    places.append(site.do("creator", f"POST {course}/members", **colleague))
    member = site.named["members"] = {}
    for place in places:
        member[who := place["email"].partition("@")[0]] = place["id"]
        if who != "absent":
            site.do(who, "POST /join", link=place["invitation"])
    site.do("creator", f"PATCH {course}/members/{member['ben']}", extra_time=1.5)

    site.publish("spread", SPREAD, "courses")
    site.publish("retired", STEP, "courses")
    site.publish("regraded", MISKEYED_STEP, "courses")
    site.publish("miskeyed", MISKEYED_STEP, "courses")
    site.publish("unseen", SPREAD, "courses")

    def assign(name: str, *slugs: str, **rules: object) -> str:
        given = {"title": name, "questions": [{"problems": [s], "marks": 10} for s in slugs]}
        kind = "exam" if "time_limit_seconds" in rules else "homework"
        id = site.do("creator", f"POST {course}/assignments", kind=kind, **given, **rules)["id"]
        site.named[name] = f"/assignments/{id}"
        return f"/assignments/{id}"

    def override(by: str, assignment: str, who: str, **body: object) -> None:
        site.do(by, f"POST {assignment}/scripts/{member[who]}/overrides", **body)

    rules = {"tries": 3, "retry_penalty": 0.25, "late_until": Clock.ahead(days=30)}
    homework = assign(
        "homework", "spread", "retired", "regraded", closes_at=Clock.ahead(days=1), **rules
    )
    site.do("colleague", f"PUT {homework}/extensions/{member['ben']}", days=3)
    spread, retired, regraded = site.begin("ann", homework)
    site.submit("ann", spread, b="1000")
    site.submit("ann", spread, b="((")
    site.submit("ann", spread)
    site.submit("ann", retired)
    site.submit("ann", regraded)
    site.publish("spread", SPREAD.replace("A sample is", "The data are"), "courses")
    site.do("creator", "PUT /problems/spread", source=SPREAD.replace("A sample", "A draft"))
    site.do("creator", "POST /problems/retired/retire")

    Clock.move(days=2)  # late for all but Ben
    spread, retired, regraded = site.begin("ben", homework)
    for _ in range(3):
        site.submit("ben", retired, a="1000")
    site.submit("ben", spread)
    site.submit("ben", regraded, a="-1000")
    site.submit("ben", regraded)
    spread, site.named["unanswered"], regraded = site.begin("cy", homework)
    site.submit("cy", spread, b="1000")
    site.publish("regraded", STEP, "courses")
    regrade = site.do("creator", f"POST {homework}/regrades?wait=60", problem="regraded")["id"]
    site.do("creator", f"POST /regrades/{regrade}/apply?wait=60", reason="The key was wrong.")
    override("colleague", homework, "ben", place=2, points=4.5, reason="The method was right.")
    override("creator", homework, "ann", place=1, points=1, reason="Copied.")
    override("creator", homework, "ann", place=1, points=None, reason="Not copied after all.")

    midterm = assign(
        "midterm", "miskeyed", "spread", time_limit_seconds=600, closes_at=Clock.ahead(hours=1)
    )
    for attempt in site.begin("ann", midterm):
        site.write("ann", attempt)
    site.do("ann", f"POST /exams/{site.ask('ann', f'GET {midterm}/work')['exam']}/finish?wait=60")
    site.write("ben", site.begin("ben", midterm)[1], b="1000")
    Clock.move(days=1)  # so that Ben's time runs out
    site.ask("ben", f"GET /exams/{site.ask('ben', f'GET {midterm}/work')['exam']}?wait=60")
    override("colleague", midterm, "ben", points=12, reason="A fire alarm went off.")
    override("creator", midterm, "cy", points=15, reason="Sat on paper.")
    site.publish("miskeyed", STEP, "courses")
    dry_run = site.do("creator", f"POST {midterm}/regrades?wait=60", problem="miskeyed")
    site.named["dry run"] = f"/regrades/{dry_run['id']}"

    final = assign(
        "final", "unseen", "miskeyed", time_limit_seconds=3600, closes_at=Clock.ahead(hours=2)
    )
    site.write("ann", site.begin("ann", final)[0])
    site.write("ben", site.begin("ben", final)[0], b="1000")
    site.submit("cy", regraded)  # which the summaries will not have taken in
    return spread


def leave_unfinished(site: Site, waiting: dict[str, str]) -> None:
    """A running mock, and a submission that is not yet graded for each attempt in `waiting`."""
    mock = site.do("cy", "POST /exams", problems=["conv-shape"] * 2, time_limit_seconds=3600)
    site.named["running mock"] = f"/exams/{mock['id']}"
    site.write("cy", mock["attempts"][0]["id"])
    site.do("cy", f"PUT /attempts/{mock['attempts'][1]['id']}/flag", flagged=True)
    site.named["code"] = site.start("ann", "code-gaussian-mle")
    site.submit("ann", site.named["code"], a="import math")
    waiting = {"ann": site.start("ann", "pca-svd-facts"), **waiting}
    with patch("gradrill.jobs.pool.grade_submission", return_value=None):
        site.named["pending"] = {
            who: site.submit(who, attempt, wait=1)["id"] for who, attempt in waiting.items()
        }


def answers(site: Site) -> dict[str, Any]:
    """By who asks, and for what."""
    given: dict[str, Any] = {}

    def get(who: str, path: str) -> Any:
        return given.setdefault(f"{who} {path}", site.ask(who, f"GET {path}"))

    for who, submission in site.named["pending"].items():
        get(who, f"/submissions/{submission}?wait=60")
    if course := site.named.get("course"):
        for format in ("json", "csv", "canvas", "moodle"):
            get("creator", f"{course}/gradebook?format={format}")
        for path in ("", "/roster", "/insight"):
            get("colleague", f"{course}{path}")
        for assignment in get("colleague", f"{course}/assignments"):
            for who in STUDENTS:
                member = site.named["members"][who]
                get("colleague", f"/assignments/{assignment['id']}/scripts/{member}")
        for who in STUDENTS:
            get(who, f"{course}/work")
    for who in STUDENTS:
        get(who, "/progress")
        for exam in get(who, "/exams"):
            get(who, f"/exams/{exam['id']}")
        for attempt in get(who, "/attempts"):
            get(who, f"/attempts/{attempt['id']}")
            get(who, f"/attempts/{attempt['id']}/submissions")
    for who in (*INSTRUCTORS, "ann"):
        get(who, "/me")
        get(who, "/problems")
    for (slug,) in site.rows("SELECT slug FROM problems WHERE owner_id IS NOT NULL"):
        get("creator", f"/problems/{slug}/versions")
        get("creator", f"/problems/{slug}/regrades")
    return given


def record(release: str, site: Site) -> None:
    bank = {slug: resolve_name("gradrill_problems:built_in")()[slug] for slug in BANK}
    patch(f"{RUNTIME}.built_in", return_value=bank).start()
    patch("gradrill.database.datetime", Clock).start()
    if HAS_COURSES:  # summaries then catch up only when they are read
        patch(f"{RUNTIME}.catch_up").start()

    with site.serving():
        for who in (*INSTRUCTORS, *STUDENTS):
            site.sign_up(who, "instructor" if who in INSTRUCTORS else "student")
        practise(site)
        leave_unfinished(site, {"cy": teach(site)} if HAS_COURSES else {})
    assert site.rows("SELECT id FROM submissions WHERE pending")
    assert not HAS_COURSES or site.rows("SELECT id FROM attempts WHERE NOT noted")
    folder = Path(__file__).with_name("releases")
    (folder / f"{release}.sql").write_text(site.dump(), "utf-8")

    Clock.move(minutes=5)
    Clock.tick = timedelta()  # so that the answers can be given again exactly
    with site.serving():
        recorded = {
            "revision": site.rows("SELECT version_num FROM alembic_version")[0][0],
            "now": Clock.time.isoformat(),
            "named": site.named,
            "right": {id: site.right(id) for (id,) in site.rows("SELECT id FROM attempts")},
        }
        given = answers(site)
    # A line for each answer keeps the file small, and still fit to search.
    lines = ",\n".join(f"{json.dumps(asked)}: {json.dumps(given[asked])}" for asked in given)
    text = f'{json.dumps(recorded)[:-1]}, "answers": {{\n{lines}\n}}}}\n'
    (folder / f"{release}.json").write_text(text, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        record(sys.argv[1], Site(Path(data)))
