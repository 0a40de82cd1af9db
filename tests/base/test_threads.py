import asyncio
import threading
from contextlib import closing

from gradrill.base.threads import FairThreads
from gradrill.web.lanes import Lane


def test_urgent_work_goes_first_even_past_its_owners_own():
    order, busy, release = [], threading.Event(), threading.Event()
    with closing(FairThreads(1)) as threads:
        threads.submit("a", lambda: busy.set() or release.wait(60))
        busy.wait(60)
        jobs = [("b", "practice", False), ("a", "practice", False), ("a", "exam", True)]
        jobs += [("c", "exam", True)]
        futures = [
            threads.submit(owner, lambda name=f"{owner}'s {kind}": order.append(name), urgent=first)
            for owner, kind, first in jobs
        ]
        release.set()
        for future in futures:
            future.result(60)
    assert order == ["c's exam", "a's exam", "b's practice", "a's practice"]


def test_one_owner_cannot_fill_a_lane():
    lane, release = Lane("tests", 2), threading.Event()

    async def crowd():
        greedy = [asyncio.create_task(lane.run_for("a", release.wait, 60)) for _ in range(5)]
        await asyncio.sleep(0)
        await lane.run_for("b", release.set)
        return await asyncio.gather(*greedy)

    assert asyncio.run(crowd()) == [True] * 5
