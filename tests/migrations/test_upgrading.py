"""What a release stored opens with the same marks. tests/migrations/record.py made the data."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import text, update

from gradrill.base import database
from gradrill.base.copying import copy_tables
from gradrill.base.database import engine_for, migrate, new_id
from gradrill.work.models.outages import Heartbeat
from tests.accounts.test_strangers import account_id
from tests.classroom import SLOPE, Classroom, begin, ok, sitting, write
from tests.support import ROOT, publish, submit

RELEASES = ROOT / "tests/migrations/releases"

every_release = pytest.mark.parametrize("release", ["eae5d02", "7c3be11"], indirect=True)
with_courses = pytest.mark.parametrize("release", ["7c3be11"], indirect=True)


@pytest.fixture
def release(request):
    recorded = json.loads((RELEASES / f"{request.param}.json").read_text("utf-8"))
    return SimpleNamespace(sql=(RELEASES / f"{request.param}.sql").read_text("utf-8"), **recorded)


@pytest.fixture
def clock(release, monkeypatch):
    """It stands at the moment when the release's answers were recorded."""
    clock = SimpleNamespace(time=datetime.fromisoformat(release.now), now=lambda _: clock.time)
    monkeypatch.setattr(database, "datetime", clock)
    return clock


@pytest.fixture
def data(request, release, clock, tmp_path, monkeypatch):
    """The release's database, not yet migrated."""
    with closing(sqlite3.connect(file := tmp_path / "gradrill.sqlite3")) as stored:
        stored.executescript(release.sql)
        query = "SELECT slug, source FROM versions JOIN problems USING (slug) WHERE owner_id ISNULL"
        # Today's bank would change what is left to practise, so the old one stands in for it.
        bank = {}
        for slug, source in stored.execute(query):
            bank[slug] = tmp_path / f"{slug}.py"
            bank[slug].write_text(source, "utf-8")
    monkeypatch.setattr("gradrill.server.runtime.built_in", lambda: bank)

    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").create(new_id())
        old, new = engine_for(file, 1), engine_for(url, 1)
        with old.engine.connect() as source, new.engine.begin() as target:
            new.begin(target, ())
            migrate(target, release.revision)
            copy_tables(source, target)
            assert target.scalar(text("TABLE alembic_version")) == release.revision
        old.engine.dispose(), new.engine.dispose()
        file.unlink()
        monkeypatch.setenv("GRADRILL_DATABASE_URL", url)
    return tmp_path


@pytest.fixture
def person(visitor):
    def with_their_old_token(who):
        client = visitor()
        client.headers["Authorization"] = f"Bearer grd_{who}"
        return client

    return with_their_old_token


@pytest.fixture
def url(release):
    return lambda name: f"/api/v1{release.named[name]}"


@pytest.fixture
def points(person, url):
    """Each student's, in one assignment, as the gradebook has them."""

    def in_assignment(title):
        book = ok(person("creator").get(f"{url('course')}/gradebook"))
        column = [assignment["title"] for assignment in book["assignments"]].index(title)
        return {
            row["member"]["email"].partition("@")[0]: row["marks"][column]["points"]
            for row in book["students"]
        }

    return in_assignment


def differences(then, now, place):
    """Fields may have been added, but none may have gone or changed."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now.get(key, "(gone)"), f"{place} {key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place} {index}")
    elif place.endswith(" warnings") and not then:
        pass  # there is more advice than there was
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield f"{place}: was {then!r:.300}, is {now!r:.300}"


@every_release
def test_everything_that_the_release_answered_is_still_answered(release, person):
    changed = []
    for asked, then in release.answers.items():
        who, path = asked.split()
        if path.endswith("format=moodle"):  # it had empty cells, which erase marks there
            continue
        response = person(who).get(f"/api/v1{path}")
        changed += differences(
            then, response.text if isinstance(then, str) else ok(response), asked
        )
    assert not changed, "\n".join(changed)


@every_release
def test_a_running_mock_is_carried_on(release, person, url):
    cy, mock = person("cy"), url("running mock")
    _, unanswered = (attempt["id"] for attempt in ok(cy.get(mock))["attempts"])
    ok(write(cy, unanswered, release.right[unanswered]))
    assert ok(cy.post(f"{mock}/finish?wait=60"))["score"] == 1


@every_release
def test_code_is_graded_by_the_problem_as_it_was_stored(release, person):
    attempt = release.named["code"]
    assert ok(submit(person("ann"), attempt, release.right[attempt]))["verdict"] == "correct"


@with_courses
def test_a_running_exam_is_carried_on_to_its_end(context, release, clock, person, url, points):
    def serve_for(**delta):
        with context.database.writing() as session:
            clock.time += timedelta(**delta)
            session.execute(update(Heartbeat).values(at=clock.time))

    ann, ben, cy, final = *map(person, ("ann", "ben", "cy")), url("final")
    ok(write(ann, second := begin(ann, final)[1], release.right[second]))
    finished = sitting(ann, final, "/finish", wait=60)
    assert (finished["status"], finished["score"]) == ("finished", None)
    assert len(begin(cy, final)) == 2

    serve_for(minutes=70)  # which only Ben's extra time allows
    ok(write(ben, second := begin(ben, final)[1], release.right[second]))
    serve_for(hours=2)
    scores = [sitting(student, final, wait=60)["score"] for student in (ann, ben, cy)]
    assert scores == pytest.approx([1, 2 / 3, 0])
    assert points("final") == pytest.approx({"ann": 20, "ben": 40 / 3, "cy": 0, "absent": None})


@with_courses
def test_late_homework_on_a_retired_problem_is_carried_on(release, person, points):
    ok(person("cy").get(f"/api/v1/submissions/{release.named['pending']['cy']}?wait=60"))
    before, attempt = points("homework"), release.named["unanswered"]
    assert ok(submit(person("cy"), attempt, release.right[attempt]))["verdict"] == "correct"
    assert points("homework") == pytest.approx(before | {"cy": before["cy"] + 5})


@with_courses
def test_a_dry_run_is_applied_and_overrides_stand(person, url, points):
    assert points("midterm") == {"ann": 10, "ben": 12, "cy": 15, "absent": None}
    applied = person("creator").post(f"{url('dry run')}/apply?wait=60", json={"reason": "Bad key."})
    assert ok(applied)["status"] == "applied"
    assert points("midterm") == {"ann": 20, "ben": 12, "cy": 15, "absent": None}


@with_courses
@pytest.mark.parametrize("who", ["creator", "colleague"])
@pytest.mark.usefixtures("few_seeds")
def test_instructors_can_do_what_they_could(release, clock, person, url, points, client_for, who):
    teacher, members, homework = person(who), release.named["members"], url("homework")
    clock.time += timedelta(minutes=1)
    override = {"place": 2, "points": None, "reason": "It was not."}
    before = points("homework")["ben"]
    ok(teacher.post(f"{homework}/scripts/{members['ben']}/overrides", json=override))
    assert points("homework")["ben"] == before - 4.5
    ok(teacher.put(f"{homework}/extensions/{members['cy']}", json={"days": 7}))
    ok(teacher.patch(homework, json={"title": "Week 1"}))
    ok(teacher.post(f"{homework}/regrades?wait=60", json={"problem": "spread"}))
    ok(teacher.patch(url("course"), json={"title": "ML 2"}))
    ok(teacher.patch(f"{url('course')}/members/{members['absent']}", json={"removed": True}))
    invited = {"name": "Third", "email": "third@example.org", "role": "instructor"}
    ok(teacher.post(f"{url('course')}/members", json=invited))
    appointed = {"email": "cy@example.org", "id": account_id(person("cy"))}
    ok(teacher.post("/api/v1/instructors", json=appointed))

    publish(teacher, "slope", SLOPE, audience="courses")
    course = Classroom(teacher, client_for)
    closes = (clock.time + timedelta(days=1)).isoformat()
    assert begin(course.enrol("new"), course.set("slope", closes_at=closes))


@with_courses
def test_a_private_problem_stays_private(person):
    assert "A draft" in ok(person("creator").get("/api/v1/problems/spread/source"))["source"]
    assert person("colleague").get("/api/v1/problems/spread/source").status_code == 404
    assert person("cy").post("/api/v1/attempts", json={"problem": "unseen"}).status_code == 404


@with_courses
def test_students_get_the_sections_that_their_roster_gave(release, person, url):
    sections = ok(person("creator").get(f"{url('course')}/sections"))
    students = ok(person("creator").get(f"{url('course')}/gradebook"))["students"]
    listed = sum("section" in row["member"]["identifiers"] for row in students)
    assert [(section["name"], section["students"]) for section in sections] == [("ML 1", listed)]
