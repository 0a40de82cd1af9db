"""The fault run of `benchmarks/faults.py`, with each fault once."""

import asyncio

import pytest

from benchmarks.crowd import set_up
from benchmarks.faults import audit, fault_run
from benchmarks.topology import postgres_program
from tests.support import program


@pytest.mark.long
def test_every_acknowledged_submission_gets_one_grade_and_the_right_one():
    program("redis-server"), program(postgres_program("initdb"))
    with set_up("cluster", durable=False) as topology:
        run = asyncio.run(fault_run(topology, count=200, rounds=1))
        stored = audit(run)
    assert (len(run.expected), len(run.done)) == (200, 11)
    assert stored == {id: [verdict] for id, verdict in run.expected.items()}
