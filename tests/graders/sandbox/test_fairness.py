"""What the host does to our processes never shows in a mark."""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from signal import SIGCONT, SIGKILL, SIGSTOP
from unittest.mock import Mock

import msgspec
import psutil
import pytest

from gradrill_graders.code.messages import Execute
from gradrill_graders.judging import conversation, lulls
from gradrill_graders.judging.places import Places
from gradrill_graders.sandbox import LOW_PRIORITY, SandboxError, clock
from gradrill_graders.sandbox.supervisor import ForkServer
from tests.support import (
    PCA,
    UNCENTRED_PCA,
    eventually,
    grade,
    needing,
    pca_that,
    source_of,
    variant_of,
)

RUNNER = "gradrill_graders.code.runner"
HURRIED = f"{source_of('code-pca')}\ncode.seconds = 0.5\n"
BUSY = "import time\nstart = time.process_time()\nwhile time.process_time() - start < {}: pass\n"


def mark(grader, answer, source=HURRIED):
    return grader.mark(source, variant_of("code-pca"), {"a": answer}, 1)


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor() as threads:
        yield threads.submit


def at_work(watched, kind):
    """Waits for a process that is well into its job."""
    before = {child: sum(child.cpu_times()[:2]) for child in watched.living(kind)}
    for _ in range(2000):
        for child in watched.living(kind):
            with suppress(psutil.NoSuchProcess):
                if sum(child.cpu_times()[:2]) - before.get(child, 0) > 0.06:
                    return child
        time.sleep(0.005)
    pytest.fail("No process got to work.")


@pytest.mark.long
def test_a_right_answer_finishes_on_a_saturated_core_although_demoted(watched, meanwhile):
    core = [min(os.sched_getaffinity(0))]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            psutil.Process(hog.pid).cpu_affinity(core)
            marking = meanwhile(mark, watched, needing(BUSY.format(0.35)))
            at_work(watched, "students").cpu_affinity(core)
            assert marking.result().verdict == "correct"
        finally:
            hog.kill()


@pytest.mark.parametrize("kind", ["students", "judges"])
def test_time_spent_stopped_does_not_count(watched, meanwhile, monkeypatch, kind):
    monkeypatch.setattr(conversation, "JUDGE_SECONDS", 0.5)
    slow = BUSY.format(0.2)
    arguments = (needing(slow), HURRIED) if kind == "students" else (PCA, HURRIED + slow)
    marking = meanwhile(mark, watched, *arguments)
    (process := at_work(watched, kind)).suspend()
    time.sleep(0.8)
    process.resume()
    assert marking.result().verdict == "correct"


@pytest.mark.parametrize("kind", ["students", "judges"])
def test_a_process_that_never_gets_to_run_is_our_failure(watched, meanwhile, monkeypatch, kind):
    monkeypatch.setattr(clock, "STARVED_SECONDS", 0.3)
    marking = meanwhile(mark, watched, needing(BUSY.format(0.3)), HURRIED + BUSY.format(0.3))
    while not marking.done():
        watched.signal(kind, SIGSTOP)
        time.sleep(0.01)
    watched.signal(kind, SIGCONT)
    with pytest.raises(SandboxError, match="too busy"):
        marking.result()


@pytest.mark.parametrize("step", ["time.sleep(1e-4)", "print('.'); time.sleep(1e-3)"])
def test_short_sleeps_add_up_to_a_timeout(grader, step):
    (part,) = mark(grader, needing(f"import time\nwhile True: {step}")).parts
    assert (part.verdict, part.line) == ("unreadable", 3)
    assert "time limit of 0.5 s" in part.message


def test_an_endless_loop_gives_way_to_other_work(watched, meanwhile):
    marking = meanwhile(mark, watched, pca_that("while True: pass"))
    student, nicenesses = at_work(watched, "students"), []
    # Or the kernel would share time between the sessions, whatever the niceness within each.
    assert os.getsid(student.pid) == os.getsid(0)
    with suppress(psutil.NoSuchProcess):
        while not marking.done():
            nicenesses.append(student.nice())
            time.sleep(0.01)
    assert nicenesses == sorted(nicenesses)  # its priority keeps falling
    assert nicenesses[-1] >= LOW_PRIORITY
    assert marking.result().verdict == "incorrect"


@pytest.mark.parametrize("kind", ["students", "judges"])
@pytest.mark.long
def test_a_killed_fork_server_costs_no_mark(watched, meanwhile, kind):
    marking = meanwhile(mark, watched, needing(BUSY.format(0.2)))
    at_work(watched, "students")
    watched.server(kind).kill()
    assert marking.result().verdict == "correct"


@pytest.mark.parametrize("kind", ["students", "judges"])
@pytest.mark.long
def test_kills_at_any_moment_give_the_right_grade_or_none(watched, meanwhile, kind):
    # With a harness, each wrong solution that might explain an answer runs in a process of its own.
    source = f"{source_of('code-pca')}\ncode.harness = 'pass'"
    answers = [PCA, UNCENTRED_PCA, pca_that("import os; os._exit(3)")]
    expected = [mark(watched, answer, source) for answer in answers]
    assert [mistake.id for mistake in expected[1].mistakes] == ["uncentred"]
    unexplained = [watched.verdict(source, variant_of("code-pca"), {"a": a}, 1) for a in answers]
    for moment in range(24):
        marking = meanwhile(mark, watched, answers[moment % 3], source)
        for _ in range(1 + moment % 2):
            time.sleep(random.Random(moment).uniform(0, 0.05))
            watched.signal(kind, SIGKILL)
        with suppress(SandboxError):
            assert marking.result() in (expected[moment % 3], unexplained[moment % 3])
    assert [mark(watched, answer, source) for answer in answers] == expected


def test_descriptors_and_processes_do_not_pile_up(watched):
    def after(jobs):
        for seed in range(jobs):
            assert grade(watched, PCA, seed=seed).verdict == "correct"
        server = watched.server("students")
        return psutil.Process().num_fds(), server.num_fds(), len(server.children())

    for before, later in zip(after(3), after(40), strict=True):
        assert later <= before + 10


def test_work_in_the_background_runs_in_a_lull_or_else_in_short_turns(monkeypatch):
    def expect(seconds, *, paused):
        watch.monotonic.return_value, looks = seconds, watch.sleep.call_count
        eventually(lambda: watch.sleep.call_count > looks + 1)
        eventually(lambda: is_paused() == paused)

    def is_paused():
        return psutil.Process(child.pid).status() == psutil.STATUS_STOPPED

    watch = Mock(monotonic=Mock(return_value=0), sleep=Mock(wraps=time.sleep))
    monkeypatch.setattr(lulls, "time", watch)
    places, server = Places(2), ForkServer(RUNNER, ("numpy",), use_landlock=True)
    places.lulls = lulls.Lulls(spare=1)
    with closing(server), server.child() as child, places.place():
        with places.lulls.only_for(child):
            expect(10, paused=False)
            with places.place():
                for seconds, paused in [(11.8, True), (11.95, False), (12.1, True)]:
                    expect(seconds, paused=paused)
            expect(12.15, paused=True)
            expect(12.25, paused=False)
        with places.place():
            with places.lulls.only_for(child):
                expect(13, paused=True)
            eventually(lambda: not is_paused())


def test_a_long_pause_of_ours_is_not_taken_for_starvation(monkeypatch, meanwhile):
    with closing(ForkServer(RUNNER, ("numpy",), use_landlock=True)) as server:
        (child := server.spawn()).pause()
        monkeypatch.setattr(clock, "STARVED_SECONDS", 0.3)
        child.send(msgspec.json.encode(Execute("pass", 1, [], [])))
        reply = meanwhile(child.receive, 60)
        time.sleep(0.6)
        assert not reply.done()
        monkeypatch.undo()
        child.resume()
        assert reply.result()
        child.stop()


def test_short_pauses_are_not_taken_for_sleep():
    with closing(ForkServer(RUNNER, ("numpy",), use_landlock=True)) as server:
        child = server.spawn()
        child.send(msgspec.json.encode(Execute("while True: pass", 1, [], [])))
        began = child.processor_seconds()
        for _ in range(30):
            child.pause()
            time.sleep(clock.TICK_SECONDS)
            child.resume()
            time.sleep(0.002)
            used = child.clock.read()
        assert used < child.processor_seconds() - began + 0.1
        child.stop()
