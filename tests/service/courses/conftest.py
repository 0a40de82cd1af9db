"""Fixtures for tests of a course."""

from datetime import datetime, timedelta

import pytest

from gradrill.base import database
from tests.classroom import SLOPE, Classroom
from tests.support import publish


@pytest.fixture
def course(author, client_for):
    return Classroom(author, client_for)


@pytest.fixture
def private(author, few_seeds):
    publish(author, "slope", SLOPE, audience="courses")


@pytest.fixture
def later(monkeypatch):
    """Moves the server's clock on."""

    class Clock:
        ahead = timedelta()

        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + cls.ahead

    def move(**delta):
        Clock.ahead += timedelta(**delta)

    monkeypatch.setattr(database, "datetime", Clock)
    return move
