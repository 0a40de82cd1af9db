import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from limits import parse

from gradrill.base.errors import TooOften
from gradrill.base.throttle import Throttle

LIMIT = parse("50 per minute")


def admitted(throttle, who):
    try:
        throttle.count(LIMIT, "tries", who)
    except TooOften:
        return False
    return True


def test_a_limit_holds_across_threads_and_ends_with_its_minute(monkeypatch):
    throttle = Throttle()
    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(admitted, [throttle] * 400, "ab" * 200)) == 100
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert admitted(throttle, "a")
    assert list(throttle._own.storage.storage.values()) == [1]  # the other is forgotten


def test_counting_starts_no_thread(monkeypatch):
    throttle = Throttle()
    throttle._own.storage.timer.join()
    monkeypatch.setattr(threading, "Timer", lambda *_: pytest.fail("A timer was made."))
    assert admitted(throttle, "a")
