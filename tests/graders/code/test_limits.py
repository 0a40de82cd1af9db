import re

import pytest

from gradrill_graders.judging import conversation
from tests.support import grade, source_of, variant_of


@pytest.mark.long
def test_each_timeout_shortens_the_next_wait(grader):
    (part,) = grade(grader, "def pca(X, k):\n    while True: pass").parts
    limits = [re.search(r"limit of (\S+) s", t.message) for t in part.tests if t.status == "failed"]
    assert [float(limit[1]) for limit in limits] == [2, 0.4, 0.08, 0.05, 0.05, 0.05]


def test_a_process_that_runs_out_of_memory_makes_no_more_calls(grader, monkeypatch):
    replies, run = [], conversation._run
    monkeypatch.setattr(conversation, "_run", lambda *a: replies.append(run(*a)) or replies[-1])
    answers = {"a": "def pca(X, k):\n    return bytearray(2**30)"}
    (part,) = grader.verdict(source_of("code-pca"), variant_of("code-pca", 1), answers, 1).parts
    failed = [test for test in part.tests if test.status == "failed"]
    assert len(failed) == len(part.groups)
    assert all("memory limit" in test.message for test in failed)
    assert [sum(b'"memory"' in reply.body for reply in each) for each in replies] == [1] * 6
