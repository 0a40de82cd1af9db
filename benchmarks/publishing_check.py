"""Times `gradrill check`, and how long students wait while a server runs the same check."""

import asyncio
import subprocess
import time

from benchmarks.crowd import crowd_at, set_up, spread, tokens_for
from benchmarks.solutions import NUMPY
from benchmarks.topology import GRADRILL, Web

PROBLEMS = ["code-pca", "pca-by-hand", "conv-shape", "map-ridge", "tripos-q1"]
RUNS = 100


def main() -> None:
    for slug in PROBLEMS:
        started = time.perf_counter()
        subprocess.run([GRADRILL, "check", slug], check=True, capture_output=True)
        print(f"gradrill check {slug}: {time.perf_counter() - started:.1f} s")
    with set_up("embedded") as topology:
        asyncio.run(beside_a_check(topology.web))


async def beside_a_check(web: Web) -> None:
    (token,) = tokens_for(web, 1, "instructor")
    async with crowd_at(web) as crowd:
        source = await crowd.call(token, "GET /api/v1/problems/code-pca/source")
        await crowd.call(token, "PUT /api/v1/problems/copy", json=source)
        for name in ("Alone", "Beside a check"):
            for _ in range(RUNS):
                await crowd.submit(token, NUMPY, "correct", name)
            print(f"{name}, a submission takes: {spread(crowd.seconds[name])}")
            state = await crowd.call(token, "POST /api/v1/problems/copy/publish")
            assert state["check"] == "running"


if __name__ == "__main__":
    main()
