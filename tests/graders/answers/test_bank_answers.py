"""Answers to the bank's problems, as students write them. They are model-labelled.

A case that may be unreadable must still never get the opposite verdict.
"""

import json
from collections import defaultdict
from pathlib import Path

import pytest

from gradrill_graders.checking.text import fault_in
from tests.support import question_of

CASES = defaultdict(list)
for case in json.loads(Path(__file__).with_name("typed-in-bank.json").read_text(encoding="utf-8")):
    CASES[case["problem"], case["seed"]].append(case)


@pytest.mark.parametrize(("problem", "seed"), CASES)
def test_each_answer_is_judged_rightly_and_typeset(problem, seed):
    parts, misjudged = question_of(problem, seed).parts, []
    for case in CASES[problem, seed]:
        part, typed = parts[case["part"]], case["typed"]
        check = part.answer.check(typed, part.mistakes)
        if check.verdict == "unreadable" and case.get("may_be_unreadable"):
            continue
        if check.verdict != case["verdict"]:
            misjudged.append((typed, check))
        else:
            assert fault_in(f"${part.answer.preview(typed)}$") is None, typed
    assert not misjudged
