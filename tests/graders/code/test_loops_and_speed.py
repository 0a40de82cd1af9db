"""The rule of no loops, and speed against the model solution."""

from textwrap import dedent, indent

import pytest

from gradrill.catalogue import starters
from gradrill_graders.code import timing
from gradrill_graders.code.listing import Listing
from tests.support import edited
from tests.tasks import exercise, marked

ROW = "lambda a: np.linalg.norm(a - B, axis=1).min()"
WHOLE = "return np.linalg.norm(A[:, None] - B, axis=2).min(axis=1)"
# No test may rest on this machine's speed, so any answer is fast enough here.
UNTIMED = edited(starters.source("no-loops"), "within=10", "within=1e6")


def nearest(body, before="", after=""):
    body = indent(dedent(body).strip(), "    ")
    return f"import numpy as np\n{before}\ndef nearest(A, B):\n{body}\n{after}"


@pytest.mark.parametrize(
    "answer",
    [
        nearest("return np.sqrt(((A**2).sum(1)[:, None] - 2 * A @ B.T + (B**2).sum(1)).min(1))"),
        nearest(WHOLE, after="for n in range(3):\n    print([nearest(np.eye(2), np.eye(2))])"),
        nearest(WHOLE, before="def slow(A, B):\n    return [a for a in A]"),
        nearest(WHOLE, before="def nearest(A, B):\n    while True: pass"),
        nearest(f"# for each row\nmap, filter = 'for', 2\n{WHOLE}"),
        nearest(
            f"if A.shape[1] == 2: return nearest(A @ UP, B @ UP)\n{WHOLE}", "UP = np.eye(2, 3)"
        ),
        nearest(f"A = A * ONES[0]\n{WHOLE}", "ONES = [1 for _ in range(50)]"),
    ],
)
def test_what_only_looks_like_a_loop_is_allowed(grader, answer):
    assert marked(grader, UNTIMED, answer).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        (nearest(f"for _ in range(1): pass\n{WHOLE}"), 4),
        (nearest(f"return [({ROW})(a) for a in A]"), 4),
        (nearest(f"return list(map({ROW}, A))"), 4),
        (nearest(f"return np.apply_along_axis({ROW}, 1, A)"), 4),
        (
            nearest(f"return v({ROW}, signature='(d)->()')(A)", "from numpy import vectorize as v"),
            4,
        ),
        (nearest("return rows(A, B)", f"def rows(A, B): return [({ROW})(a) for a in A]"), 2),
        (nearest(f"return [({ROW})(A[0]), *nearest(A[1:], B)] if len(A) else []"), 4),
        (nearest(f"return list(getattr(np, 'apply_along' + '_axis')({ROW}, 1, A))"), 4),
        (nearest(f"return eval('lambda A, B: [({ROW})(a) for a in A]')(np.array(A), B)"), None),
    ],
)
def test_a_loop_in_any_guise_earns_nothing(grader, answer, line):
    part = marked(grader, UNTIMED, answer)
    assert (part.verdict, part.score, part.line) == ("incorrect", 0, line)
    assert "allows no loops" in part.message


@pytest.mark.parametrize(
    ("ours", "theirs", "is_slow"),
    [
        ([1], [2], False),
        ([50], [100], False),  # a slow host
        ([1, 1, 1, 1], [14, 25, 9, 12], False),  # a busy one
        ([1, 2, 2, 2], [15, 15, 15, 15], True),
        ([1, 1], [90, 90], True),
    ],
)
def test_each_program_is_judged_by_its_quickest_run(monkeypatch, ours, theirs, is_slow):
    times = [seconds for pair in zip(ours, theirs, strict=True) for seconds in pair]
    monkeypatch.setattr(timing, "seconds_for", lambda *_: times.pop(0))
    code = exercise("no-loops")
    answer = timing.Execution(Listing(code.solution), code, None, 1)
    assert bool(timing.slowness(code, answer, [], 10, None)) == is_slow
    assert not times


@pytest.mark.long
def test_processor_time_counts_whatever_the_code_says_and_waiting_does_not(grader):
    source = edited(starters.source("no-loops"), "loops=False", "seconds=12", "400, 3", "40, 3")
    burning = f"""
        until, time.process_time = time.thread_time() + 0.5 * (len(B) > 9), float
        while time.thread_time() < until: pass
        {WHOLE}
    """
    part = marked(grader, source, nearest(burning, "import time"))
    assert (part.score, "took too long" in part.message) == (0.5, True)
    waiting = nearest(f"time.sleep(0.5 * (len(B) > 9))\n{WHOLE}", "import time")
    assert marked(grader, edited(source, "within=10", "within=30"), waiting).verdict == "correct"
