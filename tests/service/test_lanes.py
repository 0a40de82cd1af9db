import asyncio
from contextlib import asynccontextmanager

from gradrill.web.lanes import SAVES, Lane

saving = asynccontextmanager(SAVES)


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
