import gc
import os
import shutil
from collections import defaultdict
from contextlib import closing
from itertools import chain

import pytest
from hypothesis import settings
from sqlalchemy import Engine, event
from sqlalchemy.engine.default import DefaultDialect

from benchmarks.topology import Postgres, Redis, postgres_program
from gradrill.base.copying import copy_tables
from gradrill.base.database import Database, new_id
from gradrill.base.settings import Settings
from gradrill.catalogue.versions import synchronise
from gradrill.cli.common import open_database
from gradrill_graders.checking.checker import Checker
from gradrill_graders.judging.backend import LocalBackend
from gradrill_graders.judging.grader import Grader
from gradrill_problems import built_in
from tests.support import program

pytest_plugins = ["tests.fixtures.service", "tests.fixtures.courses"]

# Tests run side by side on tiny arrays, where a BLAS thread pool only gets in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Tests must never reach a database or a broker of the developer's own.
for name in [name for name in os.environ if name.startswith("GRADRILL_")]:
    del os.environ[name]
os.environ["GRADRILL_WARM_UP"] = "false"  # or each server that a test starts would import torch

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Searching torch, SymPy and the rest for garbage would take a quarter of a test process's time.
gc.set_threshold(50_000)


def pytest_generate_tests(metafunc):
    """A test that uses `context` runs on both databases, unless `mark.database` says otherwise."""
    if named := metafunc.definition.get_closest_marker("database"):
        metafunc.parametrize("data", named.args, indirect=True)
    elif "context" in metafunc.fixturenames:
        metafunc.parametrize("data", ["sqlite", "postgresql"], indirect=True)


def pytest_itemcollected(item):
    """Whatever runs on the second database is left to `make test-all`."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if parameters.get("data") == "postgresql" or "postgres" in item.fixturenames:
        item.add_marker("long")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Slow files are dealt first, so that no process is left to finish one alone.

    Those that share a browser stay together.
    """
    files = defaultdict(list)
    for item in items:
        files[item.path].append(item)

    def slowness(tests):
        long = [test for test in tests if test.get_closest_marker("long")]
        return tests[0].path.parent.name == "browser", len(long) / len(tests), len(tests)

    items[:] = chain.from_iterable(sorted(files.values(), key=slowness, reverse=True))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _statements_compiled_once():
    """Each test has an engine of its own, and would spend a sixth of its time compiling SQL."""
    compiled = {}

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=compiled)

    with pytest.MonkeyPatch.context() as patch:  # the dialect is a part of each key
        patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
        patch.setattr(DefaultDialect, "__hash__", lambda one: hash(type(one)))
        yield


@pytest.fixture(scope="session")
def grader():
    with Grader() as grader:
        yield grader


@pytest.fixture(scope="session")
def grader_without_landlock():
    with Grader(LocalBackend(use_landlock=False)) as grader:
        yield grader


@pytest.fixture(params=["grader", "grader_without_landlock"])
def either_grader(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def checker():
    with Checker() as checker:
        yield checker


@pytest.fixture(scope="session")
def stocked(grader, tmp_path_factory):
    """A data folder that has the bank already, which is quicker to copy than to make."""
    settings = Settings(data=tmp_path_factory.mktemp("stocked") / "data")
    with open_database(settings) as database:
        synchronise(database, grader, built_in())
    return settings.data


@pytest.fixture
def data(request, stocked, tmp_path):
    if getattr(request, "param", None) == "postgresql":
        request.getfixturevalue("database_url")
    return shutil.copytree(stocked, tmp_path / "data")


@pytest.fixture(scope="module")
def broker():
    program("redis-server")
    with Redis() as broker:
        yield broker


@pytest.fixture(scope="session")
def postgres(stocked):
    """A server for this test process. Its database `stocked` is a template that has the bank."""
    program(postgres_program("initdb"))
    with Postgres() as server:
        with (
            closing(Database(stocked / "gradrill.sqlite3")) as source,
            closing(Database(server.create("stocked"))) as target,
            source.reading() as old,
            target.writing() as new,
        ):
            copy_tables(old.connection(), new.connection())
        yield server


@pytest.fixture
def database_url(postgres, monkeypatch):
    """A new PostgreSQL database with the bank, which settings and child processes now point to."""
    monkeypatch.setenv("GRADRILL_DATABASE_URL", url := postgres.create(name := new_id(), "stocked"))
    yield url
    postgres.drop(name)
