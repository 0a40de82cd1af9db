from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx2
import pytest

from gradrill.cli import remote
from gradrill.cli.common import Fault


@pytest.fixture
def waits(monkeypatch):
    """The pauses that a request makes when it is first refused with this Retry-After."""

    def after(header):
        slept = []
        monkeypatch.setattr(remote.time, "sleep", slept.append)
        answers = [
            httpx2.Response(429, headers={"Retry-After": header}),
            httpx2.Response(200, json=1),
        ]
        with httpx2.Client(
            transport=httpx2.MockTransport(lambda _: answers.pop(0)),
            event_hooks={"response": [remote._raise_unless_done]},
        ) as client:
            assert remote.persistently(lambda: client.get("http://127.0.0.1/")).json() == 1
        return slept

    return after


@pytest.mark.parametrize(("header", "seconds"), [("47", 47), ("0", 1), ("", 1), ("soon", 1)])
def test_it_waits_as_long_as_the_server_asks(waits, header, seconds):
    assert waits(header) == [seconds]


def test_the_wait_may_be_a_date(waits):
    (seconds,) = waits(format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True))
    assert 100 < seconds <= 200


def test_a_long_wait_is_refused_at_once(waits):
    with pytest.raises(Fault, match="a wait of 3600 s"):
        waits("3600")
