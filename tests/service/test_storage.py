import time

import psutil
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gradrill.database import Base
from tests.support import UNCENTRED_PCA, Server, pca_that, start, submit


def test_the_migrations_make_what_the_models_describe(context):
    with context.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_the_database_is_durable_and_private(context):
    with context.database.engine.connect() as connection:
        names = ("journal_mode", "synchronous", "foreign_keys")
        pragmas = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in names]
    assert pragmas == ["wal", 2, 1]
    folder = context.settings.data
    assert [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077] == []


def test_what_was_acknowledged_is_graded_after_the_server_is_killed(tmp_path):
    slow = pca_that("import time; time.sleep(0.1)")
    with Server(tmp_path) as server, server.client() as client:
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
