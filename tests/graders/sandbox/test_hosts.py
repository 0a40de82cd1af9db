"""The sandbox on hosts that differ from this one, and when its processes are killed."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError
from tests.support import GRADRILL, PCA, UNCENTRED_PCA, grade, needing, program, run, source_of

# Runs a command on a kernel that answers one system call with the given errno. With 0, the call
# seems to succeed but does nothing.
ALTERED_KERNEL = """
import os, sys, pyseccomp as s
name, errno, first = sys.argv[1:4]
rules = s.SyscallFilter(s.ALLOW)
rules.add_rule(s.ERRNO(int(errno)), name, *([s.Arg(0, s.EQ, int(first))] if first else []))
rules.load()
os.execv(sys.argv[4], sys.argv[4:])
"""
PR_SET_SECCOMP = 22


def on_kernel(call, errno, first, *arguments):
    return run(
        "-c", ALTERED_KERNEL, call, errno, first, GRADRILL, *arguments, command=sys.executable
    )


@pytest.fixture
def solution(tmp_path):
    (tmp_path / "pca.py").write_text(needing("print('it ran')"))
    return tmp_path / "pca.py"


@pytest.mark.long
def test_doctor_finds_this_host_fit():
    result = run("doctor")
    assert result.returncode == 0, result.stderr
    assert "cannot open a connection" in result.stdout
    assert "torch loads" in result.stdout


def test_a_kernel_without_landlock_grades(solution):
    result = on_kernel("landlock_create_ruleset", 38, "", "grade", "code-pca", solution)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("call", "errno", "first", "reason"),
    [
        ("prctl", 22, PR_SET_SECCOMP, "could not confine itself"),
        ("prctl", 0, PR_SET_SECCOMP, "confined code could change a file's mode, open a connection"),
        ("landlock_restrict_self", 0, "", "confined code could read a private file"),
    ],
)
@pytest.mark.long
def test_nothing_runs_if_a_guard_does_not_hold(solution, tmp_path, call, errno, first, reason):
    serve = ["serve", "--port", 0, "--data", tmp_path]
    for command in (["doctor"], ["grade", "code-pca", solution], serve):
        result = on_kernel(call, errno, first, *command)
        assert result.returncode == 3
        assert reason in result.stderr
        assert "it ran" not in result.stdout


def test_an_ordinary_user_can_grade(tmp_path):
    (tmp_path / "pca.py").write_text(needing("import os\nprint('user', os.getuid())"))
    words, user = [GRADRILL, "grade", "code-pca", tmp_path / "pca.py"], os.getuid()
    if user == 0:
        # The one capability lets it reach an interpreter under root's home. Children drop it.
        keep = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        words = [
            program("setpriv"),
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            *keep,
            *words,
        ]
        user = 65534
    result = run(*words[1:], command=words[0])
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"user {user}" in result.stdout


def test_other_systems_are_told_what_to_use(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Grader() as grader, pytest.raises(SandboxError, match="Docker or WSL2"):
        grader.start()


def test_a_module_that_cannot_load_without_landlock_is_our_fault(grader, grader_without_landlock):
    answer = needing("import colorsys")
    assert grade(grader, answer).verdict == "correct"
    result = grade(grader_without_landlock, answer)
    assert result.verdict == "fault"
    assert "colorsys" in result.message


@pytest.mark.long
def test_concurrent_jobs_keep_apart_and_leave_nothing_behind():
    me = psutil.Process()
    before = set(me.children()), me.num_fds()
    with Grader() as grader, ThreadPoolExecutor(8) as threads:
        grades = threads.map(lambda answer: grade(grader, answer), [PCA, UNCENTRED_PCA] * 12)
        assert [result.verdict for result in grades] == ["correct", "incorrect"] * 12
        children = [
            child for server in set(me.children()) - before[0] for child in server.children()
        ]
    assert children
    assert set(me.children()) <= before[0]
    for child in psutil.wait_procs(children, timeout=3)[1]:
        with suppress(psutil.NoSuchProcess):  # or else nothing on this host reaps orphans
            assert child.status() == psutil.STATUS_ZOMBIE
    assert me.num_fds() <= before[1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ny = (", "line 2: SyntaxError"),
        ("x = 1\n1 / 0", "line 2: ZeroDivisionError"),
        ("x = 1", "must set `problem"),
        ("import os; os._exit(0)", "ended its process"),
        ("x = bytearray(2**30)", "line 1: The problem ran out of memory"),
    ],
)
def test_a_broken_problem_is_reported_with_its_line(grader, source, message):
    with pytest.raises(ProblemError, match=message):
        grader.describe(source)


@pytest.mark.parametrize(
    "damage",
    ["code.groups.clear()", "code.compare = lambda *_: 1 / 0", "code.cases('None')(lambda _: [])"],
)
def test_a_problem_that_fails_or_has_no_tests_gives_no_mark(grader, damage):
    source = f"{source_of('code-pca')}\n{damage}"
    result = grader.grade(source, grader.draw(source, 0), {"a": PCA}, 0)
    assert (result.verdict, result.score, result.parts) == ("fault", 0, ())


def test_a_default_timeout_for_sockets_does_not_reach_a_child():
    """Celery sets one as it reconnects, and its threads can leave it set."""
    socket.setdefaulttimeout(5)
    try:
        with Grader() as grader:
            assert [grade(grader, PCA, seed=seed).verdict for seed in range(4)] == ["correct"] * 4
    finally:
        socket.setdefaulttimeout(None)
