import json
import time

import msgspec
import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from gradrill.base.database import Base, migrate
from gradrill.catalogue import starters
from tests.support import (
    PCA,
    UNCENTRED_PCA,
    Server,
    pca_that,
    put,
    run,
    source_of,
    start,
    submit,
    variant_of,
)


@pytest.mark.usefixtures("visitor")  # whose routes import every model
def test_the_migrations_make_what_the_models_describe(context):
    with context.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


@pytest.mark.long
def test_what_the_first_schema_stored_is_still_whole(grader, tmp_path):
    source = source_of("code-pca") + "# as it was then"
    variant = msgspec.to_builtins(variant_of("code-pca")) | {"keys": {}}
    for later in ("figures", "solution_figures", "typeset_keys", "explanations"):
        del variant[later]
    info = {"title": "PCA", "topic": "pca", "summary": "", "source": "", "minutes": 5}
    then, grade = "2026-12-01 09:00:00", {"verdict": "partial", "score": 0.5}
    grade["parts"] = [{"id": "a", **grade}]
    rows = {
        "accounts": ("me", "a@example.org", "student", None, then),
        "problems": ("code-pca", 1),
        "versions": (
            1,
            "code-pca",
            1,
            source,
            "x",
            json.dumps(info | {"difficulty": "easy"}),
            then,
        ),
        "attempts": ("at", "me", 1, json.dumps(variant), '{"a": "draft"}', 1, then),
        "submissions": ("sub", "at", '{"a": "def pca(X, k): 0"}', "x", 1, None, then, False),
        "gradings": (1, "sub", "partial", 0.5, json.dumps(grade), then),
    }
    engine = create_engine(f"sqlite:///{tmp_path}/gradrill.sqlite3")
    with engine.begin() as connection:
        migrate(connection, "0001")
        for table, row in rows.items():
            connection.exec_driver_sql(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row
            )
    engine.dispose()

    with Server(tmp_path) as server, server.client("a@example.org") as client:
        attempt = client.get("/api/v1/attempts/at").json()
        assert (attempt["version"], attempt["draft"]) == (1, {"a": "draft"})
        assert client.get("/api/v1/problems/code-pca").json()["version"] == 2
        assert "Best 50%" in client.get("/").text
        assert submit(client, "at", PCA).json()["score"] == 1
        assert run("regrade", "code-pca", "--apply", "New.", "--data", tmp_path).returncode == 0
        history = client.get("/api/v1/submissions/sub").json()["history"]
    assert [grading["score"] for grading in history] == [0.5, 0]


@pytest.mark.database("sqlite")
@pytest.mark.long
def test_a_publication_goes_ahead_after_the_server_is_killed(data):
    with Server(data) as server, server.client(role="instructor") as client:
        put(client, "mine", starters.source("code"))
        assert client.post("/api/v1/problems/mine/publish").status_code == 202
        server.kill()
        server.start()
        for _ in range(1200):  # describing it does not ask for the check
            if (status := client.get("/api/v1/problems/mine").json()["status"]) != "draft":
                break
            time.sleep(0.1)
    assert status == "published"


@pytest.mark.database("sqlite")
def test_the_database_is_durable_and_private(context):
    with context.database.engine.connect() as connection:
        names = ("journal_mode", "synchronous", "foreign_keys")
        pragmas = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in names]
    assert pragmas == ["wal", 2, 1]
    folder = context.settings.data
    assert [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077] == []


@pytest.mark.long
@pytest.mark.database("sqlite", "postgresql")
def test_what_was_acknowledged_is_graded_after_the_server_is_killed(data):
    slow = pca_that("import time; time.sleep(0.05)")
    with Server(data) as server, server.client() as client:
        attempt = start(client)
        answers = [f"{slow}# {number}" for number in range(5)] + [UNCENTRED_PCA]
        sent = [submit(client, attempt, answer, wait=0).json()["id"] for answer in answers]
        descendants = psutil.Process(server.process.pid).children(recursive=True)
        assert client.get(f"/api/v1/submissions/{sent[0]}").json()["status"] == "pending"
        server.kill()
        _, left = psutil.wait_procs(descendants, timeout=3)
        assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []

        server.start()
        # Listing asks for no grading, so this shows that the server resumes by itself.
        for _ in range(600):
            listed = client.get(f"/api/v1/attempts/{attempt}/submissions").json()
            if all(submission["status"] == "graded" for submission in listed):
                break
            time.sleep(0.1)
    verdicts = {submission["id"]: submission["verdict"] for submission in listed}
    assert verdicts == dict(zip(sent, ["correct"] * 5 + ["incorrect"], strict=True))
