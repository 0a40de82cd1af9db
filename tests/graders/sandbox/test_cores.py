import os
import threading

import psutil
import pytest

from gradrill_graders.sandbox.cores import best_core, on_any_core, on_one_core
from gradrill_graders.sandbox.supervisor import ForkServer
from tests.support import eventually

CORES = os.sched_getaffinity(0)


@pytest.mark.parametrize(
    ("loads", "best"),
    [
        ({0: 0.0, 1: 0.0}, 0),
        ({0: 0.2, 1: 0.0}, 0),
        ({0: 0.5, 1: 1.0}, 0),
        ({0: 0.5, 1: 0.1}, 1),
        ({0: 0.5, 4: 0.2, 7: 0.0}, 7),
    ],
)
def test_a_process_moves_only_to_a_core_with_much_more_room(loads, best):
    assert best_core(0, loads) == best


def test_threads_stay_together_and_what_they_start_may_use_any_core():
    done = threading.Event()
    (other := threading.Thread(target=done.wait, daemon=True)).start()

    def are_together():
        own = os.sched_getaffinity(0)
        return len(own) == 1 and os.sched_getaffinity(other.native_id) == own

    with on_one_core():
        eventually(are_together)
        with on_any_core():
            assert os.sched_getaffinity(0) == CORES
        assert len(os.sched_getaffinity(0)) == 1
        server = ForkServer("gradrill_graders.code.runner", ("numpy",), use_landlock=True)
        try:
            with server.child() as child:
                assert set(psutil.Process(child.pid).cpu_affinity()) == CORES
        finally:
            server.close()
    assert os.sched_getaffinity(0) == os.sched_getaffinity(other.native_id) == CORES
    done.set()
