"""Fixtures that run the service in the test's own process."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from gradrill.accounts import directory, tokens
from gradrill.base.settings import Settings
from gradrill.catalogue import publishing
from gradrill.cli.common import open_database
from gradrill.server.application import create_app
from gradrill.server.runtime import running
from gradrill.work.grading import claims
from gradrill.work.models.attempts import Attempt


@pytest.fixture(scope="session")
def background(checker):
    """One backend for drafts, checks and regrades, since its fork servers are slow to start."""
    backend = checker.backend
    return SimpleNamespace(start=backend.start, do=backend.do, close=lambda: None)


@pytest.fixture
def context(grader, background, data, monkeypatch):
    monkeypatch.setattr("gradrill.server.runtime.background_backend", lambda _: background)
    settings = Settings(data=data)
    with open_database(settings) as database, running(settings, database, grader) as context:
        yield context


@pytest.fixture
def visitor(context):
    """Makes a client with no credentials, and a cookie jar of its own."""
    app = create_app(context)
    return lambda: TestClient(app, base_url="http://localhost", follow_redirects=False)


@pytest.fixture
def client_for(context, visitor):
    def make(email, role="student"):
        with context.database.writing() as session:
            _, secret = tokens.issue(session, directory.create(session, email, role, None), "api")
        client = visitor()
        client.headers["Authorization"] = f"Bearer {secret}"
        return client

    return make


@pytest.fixture
def student(client_for):
    return client_for("student@example.org")


@pytest.fixture
def author(client_for):
    return client_for("author@example.org", "instructor")


@pytest.fixture
def keys(context):
    def keys_of(attempt):
        with context.database.reading() as session:
            return session.get_one(Attempt, attempt).variant.keys

    return keys_of


@pytest.fixture
def lasting_claims(monkeypatch):
    """So that a test fails if it has to wait for one to run out."""
    monkeypatch.setattr(claims, "CLAIM", timedelta(hours=1))


@pytest.fixture
def few_seeds(monkeypatch):
    """For tests that publish only to get on to something else."""
    monkeypatch.setattr(publishing, "SEEDS", 5)
