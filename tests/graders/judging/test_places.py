"""Slow and greedy code steps aside, and its mark is the same."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gradrill_graders.judging import places
from gradrill_graders.judging.backend import LocalBackend
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import clock
from gradrill_problems import built_in
from tests.support import PCA, pca_that


@pytest.fixture
def verdict():
    """From a host with one place."""
    source = built_in()["code-pca"].read_text("utf-8")
    with Grader(LocalBackend(places=places.Places(1))) as grader:
        variant = grader.draw(source, 0)
        yield lambda code: grader.verdict(source, variant, {"a": code}, 1).verdict


@pytest.mark.long
def test_a_quick_answer_is_marked_while_slow_ones_still_run(verdict, monkeypatch):
    aside, release, give_way = threading.Semaphore(0), threading.Event(), places.give_way

    def held(pid, niceness):
        give_way(pid, niceness)
        if threading.current_thread() is not threading.main_thread() and not release.is_set():
            aside.release()
            release.wait(60)

    monkeypatch.setattr(places, "give_way", held)
    slow = pca_that("import time; time.sleep(0.01)")
    with ThreadPoolExecutor(3) as threads:
        others = threads.map(verdict, [slow] * 3)
        assert all(aside.acquire(timeout=60) for _ in range(3))
        assert verdict(PCA) == "correct"
        release.set()
        assert list(others) == ["correct"] * 3


@pytest.mark.long
def test_large_answers_pause_for_room_and_keep_their_marks(verdict, monkeypatch):
    signals, send = [], clock.tell
    monkeypatch.setattr(clock, "tell", lambda pid, s: signals.append(s.name) or send(pid, s))
    grown, watch = threading.Barrier(2), places.Places._make_room
    met = threading.local()

    def together(self, job, usage):
        """Both are counted, as over the budget, before either goes on."""
        if not hasattr(met, "once"):
            met.once = True
            self._large[job] = places.MIB_PER_PLACE + 1
            grown.wait(60)
        return watch(self, job, usage._replace(grown_mib=places.MIB_PER_PLACE + 1))

    monkeypatch.setattr(places.Places, "_make_room", together)
    growing = """import time
kept = []
def grow():
    if not kept:
        time.sleep(0.3)
        kept.append(bytearray(b"x") * 50 * 2**20)
        time.sleep(0.3)
"""
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(verdict, [growing + pca_that("grow()")] * 2)) == ["correct"] * 2
    assert signals[:2] == ["SIGSTOP", "SIGCONT"]
