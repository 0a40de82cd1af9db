import asyncio
import threading
from contextlib import asynccontextmanager

from anyio import to_thread

from gradrill.web.lanes import SAVES, Lane

saving = asynccontextmanager(SAVES)


def test_a_full_lane_keeps_to_its_width_and_holds_up_no_other_work():
    lane, release, begun = Lane("test", 2), threading.Event(), []

    def job(number):
        begun.append(number)
        release.wait(30)
        return number

    async def scene():
        jobs = asyncio.gather(*(lane.run(job, number=number) for number in range(100)))
        while len(begun) < 2:
            await asyncio.sleep(0.01)
        assert await to_thread.run_sync(len, begun) == 2
        release.set()
        assert await jobs == list(range(100))

    asyncio.run(scene())


def test_slow_work_begins_once_the_saves_in_hand_are_done():
    async def scene():
        async with saving():
            async with saving():
                job = asyncio.create_task(Lane("test", 1, patience=60).run(int, "7"))
                await asyncio.sleep(0.05)
            await asyncio.sleep(0.05)
            assert not job.done()
        assert await asyncio.wait_for(job, 30) == 7

    asyncio.run(scene())


def test_saves_that_never_let_up_do_not_stop_it():
    async def scene():
        async with saving():
            assert await Lane("test", 1, patience=0.01).run(int, "7") == 7

    asyncio.run(scene())
