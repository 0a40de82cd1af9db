"""What the two databases promise alike, and how their failures look to a client."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from sqlalchemy import event, func, select, text
from sqlalchemy.exc import IntegrityError

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.settings import Settings
from gradrill.catalogue.models import Version
from gradrill.server.runtime import running
from gradrill.work.models.attempts import Attempt
from tests.support import PCA, source_of, start, submit


def test_nothing_that_a_transaction_reads_can_change(context, student):
    attempt = start(student)

    def add_one(account_ids):
        with context.database.writing(*account_ids) as session:
            session.get_one(Attempt, attempt).hints_seen += 1

    with ThreadPoolExecutor(30) as threads:
        list(threads.map(add_one, [["mine"], ["mine", "another"], []] * 20))
    with context.database.reading() as session:
        assert session.get_one(Attempt, attempt).hints_seen == 60


@pytest.mark.database("postgresql")
def test_only_another_accounts_transaction_runs_alongside(context):
    def write(*account_ids):
        with context.database.writing(*account_ids):
            pass

    with ThreadPoolExecutor() as threads, context.database.writing("mine"):
        threads.submit(write, "another").result(timeout=20)
        blocked = [threads.submit(write, *ids) for ids in (["mine"], ["another", "mine"], [])]
        assert not wait(blocked, timeout=0.2).done


@pytest.mark.database("postgresql")
def test_threads_that_each_need_a_second_connection_do_not_deadlock(data):
    both = threading.Barrier(2, timeout=20)

    def nested(_):
        with database.reading() as outer:
            outer.execute(select(1))
            both.wait()
            with database.writing() as inner:
                return inner.scalar(select(1))

    with closing(Database(Settings().database, 2)) as database, ThreadPoolExecutor(8) as threads:
        held = []
        event.listen(database.engine, "checkout", lambda *_: held.append(pool.checkedout()))
        pool = database.engine.pool
        assert all(threads.map(nested, range(8)))
    assert max(held) <= 4


@pytest.mark.database("sqlite", "postgresql")
def test_servers_may_start_together_on_an_empty_database(request, data, grader, monkeypatch):
    (file := data / "code-pca.py").write_text(source_of("code-pca"))
    monkeypatch.setattr("gradrill.server.runtime.built_in", lambda: {"code-pca": file})
    if Settings().database_url:
        url = request.getfixturevalue("postgres").create("empty")
        monkeypatch.setenv("GRADRILL_DATABASE_URL", url)
    settings = Settings(data=data / "empty")

    def versions(_):
        with (
            closing(Database(settings.database)) as database,
            running(settings, database, grader),
            database.reading() as session,
        ):
            return session.scalar(select(func.count(Version.id)))

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(versions, range(4))) == [1] * 4


@pytest.mark.database("postgresql")
def test_an_outage_is_refused_politely_and_a_restart_goes_unnoticed(postgres, student):
    attempt = start(student)
    postgres.restart()
    assert student.get(f"/api/v1/attempts/{attempt}").status_code == 200
    postgres.stop()
    try:
        response = submit(student, attempt, PCA)
        assert [student.get(path).status_code for path in ("/livez", "/readyz")] == [200, 503]
    finally:
        postgres.start()
    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert submit(student, attempt, PCA).json()["verdict"] == "correct"


def test_a_full_disk_is_refused_and_spoils_nothing(context, student):
    engine, url = context.database.engine, f"/api/v1/attempts/{start(student)}"
    student.put(f"{url}/draft", json={"answers": {"a": "kept"}})
    large = {"answers": {"a": "#" * 500_000}}

    def allow_pages(count):
        event.listen(engine, "checkout", lambda c, *_: c.execute(f"PRAGMA max_page_count={count}"))

    def execute(statement):
        with context.database.writing() as session:
            session.execute(text(statement))

    if engine.name == "sqlite":
        allow_pages(1)  # that is, no more than it has
    else:  # only root could give it a small disk, so it is made to raise the same error
        execute(
            "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE disk_full; END';"
            "CREATE TRIGGER fill AFTER UPDATE ON attempts EXECUTE FUNCTION fill()"
        )
    response = student.put(f"{url}/draft", json=large)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "30")
    assert "disk is full" in response.json()["detail"]
    assert student.get(url).json()["draft"] == {"a": "kept"}

    allow_pages(10**6) if engine.name == "sqlite" else execute("DROP TRIGGER fill ON attempts")
    assert student.put(f"{url}/draft", json=large).status_code == 200


def test_an_answer_with_a_nul_is_stored_whole(student):
    attempt, answers = start(student), {"a": f"{PCA}# \0 \\u0000 😀"}
    student.put(f"/api/v1/attempts/{attempt}/draft", json={"answers": answers})
    assert submit(student, attempt, answers).json()["status"] == "graded"
    (stored,) = student.get("/api/v1/me/data").json()["attempts"]
    assert stored["draft"] == stored["submissions"][0]["answers"] == answers


@pytest.mark.parametrize(
    ("odd", "quoted"), [("a\0b", "a%00b"), ("a\ud800b", "a%ED%A0%80b")], ids=["nul", "surrogate"]
)
def test_odd_characters_are_never_a_server_error(author, visitor, odd, quoted):
    attempt, raw = start(author), odd.encode(errors="surrogatepass")
    bodies = {
        "POST /attempts": {"problem": odd},
        "POST /tokens": {"label": odd},
        "POST /exams": {"problems": [odd]},
        "PUT /goal": {"time_zone": odd, "topics": [odd]},
        "PUT /problems/mine": {"source": f"# {odd}"},
        f"PUT /attempts/{attempt}/draft": {"answers": {odd: odd}},
    }
    responses = []
    for route, body in bodies.items():
        method, path = route.split()
        kind = {"Content-Type": "application/json"}
        responses += [
            author.request(method, f"/api/v1{path}", content=json.dumps(body), headers=kind)
        ]
    for path in ("problems/", "attempts/", "attempts?problem=", "submissions/", "exams/"):
        responses += [author.get(f"/api/v1/{path}{quoted}")]
    for path in (
        "?q=",
        "problems/",
        "static/",
        "help/",
        "notes/",
        "password?token=",
        "login?next=",
    ):
        responses += [author.get(f"/{path}{quoted}")]
    form, kind = f"email={quoted}@x&password={quoted * 5}", "application/x-www-form-urlencoded"
    for path in ("/signup", "/login"):
        responses += [visitor().post(path, content=form, headers={"Content-Type": kind})]
    for header in (b"Authorization", b"Cookie", b"Idempotency-Key"):
        sent = {header: b"Bearer gradrill_session=" + raw}
        url = f"/api/v1/attempts/{attempt}/submissions"
        responses += [author.post(url, json={"answers": {"a": ""}}, headers=sent)]
    assert [response.request for response in responses if response.status_code >= 500] == []
    assert author.get("/api/v1/me/data").status_code == 200


def test_an_error_quotes_no_parameters(context):
    with pytest.raises(IntegrityError) as caught, context.database.writing() as session:
        session.add_all(Account(email="a@b", role="student", password_hash="hush") for _ in "12")
    assert "hush" not in str(caught.value)
