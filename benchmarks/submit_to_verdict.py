"""Times code-pca from POST to verdict against a real server, beside Otter-Grader."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import httpx2
import psutil

GRADRILL = Path(sys.executable).with_name("gradrill")
NUMPY = """
import numpy as np

def pca(X, k):
    X = X - X.mean(axis=0)
    _, S, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt[:k], X @ Vt[:k].T, (S**2 / (S**2).sum())[:k]
"""
UNCENTRED = NUMPY.replace("X - X.mean(axis=0)", "X")
SCIPY = NUMPY.replace("numpy as np", "scipy.linalg").replace("np.", "scipy.")
TORCH = NUMPY.replace("numpy as np", "torch").replace("np.", "torch.")
TORCH = TORCH.replace("X - X.mean(axis=0)", "torch.tensor(X - X.mean(axis=0))")


@click.command()
@click.option("--otter", help="The Python of an environment that has otter-grader.")
@click.option("--runs", default=200, show_default=True)
def main(otter: str | None, runs: int) -> None:
    otter_seconds = time_otter(otter) if otter else None
    with serving() as (client, server):
        report("NumPy, right", latencies(client, NUMPY, "correct", runs), otter_seconds)
        report("NumPy, wrong", latencies(client, UNCENTRED, "incorrect", runs), otter_seconds)
        report_memory(server)
        report("SciPy, right", latencies(client, SCIPY, "correct", runs), otter_seconds)
        report_memory(server)
        report("torch, right", latencies(client, TORCH, "correct", runs), otter_seconds)


@contextmanager
def serving() -> Iterator[tuple[httpx2.Client, psutil.Process]]:
    os.environ["GRADRILL_SUBMISSIONS_PER_MINUTE"] = "100000"  # one account sends them all
    # Beside the checkout, since a temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as data:
        started = time.perf_counter()
        serve: list[str | Path] = [GRADRILL, "serve", "--port", "0", "--data", data]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                client = httpx2.Client(base_url=server.stdout.readline().split()[-1], timeout=60)
                client.get("/healthz").raise_for_status()
                print(f"Ready, on an empty database: {time.perf_counter() - started:.1f} s")
                token = subprocess.check_output(
                    [GRADRILL, "token", "a@example.org", "--role", "instructor", "--data", data]
                )
                client.headers["Authorization"] = f"Bearer {token.decode().strip()}"
                yield client, psutil.Process(server.pid)
            finally:
                server.terminate()


def time_otter(python: str) -> float:
    script = Path(__file__).with_name("otter_pca.py")
    seconds = float(subprocess.check_output([python, script, "7"], input=NUMPY, text=True))
    print(f"Otter-Grader: median {1000 * seconds:.0f} ms")
    return seconds


def latencies(client: httpx2.Client, code: str, verdict: str, runs: int) -> list[float]:
    """Each run is a new attempt, so that no grade is reused."""
    seconds = []
    for _ in range(runs + 1):
        attempt = client.post("/api/v1/attempts", json={"problem": "code-pca"}).json()
        url = f"/api/v1/attempts/{attempt['id']}/submissions?wait=60"
        started = time.perf_counter()
        result = client.post(url, json={"answers": {"a": code}}).json()
        seconds.append(time.perf_counter() - started)
        if result.get("verdict") != verdict:
            raise SystemExit(f"Expected {verdict}: {result}")
    return seconds


def report(name: str, seconds: list[float], otter_seconds: float | None) -> None:
    first, *rest = (1000 * value for value in seconds)
    median, p95 = statistics.median(rest), statistics.quantiles(rest, n=20)[-1]
    ratio = f", {1000 * otter_seconds / median:.0f} times faster" if otter_seconds else ""
    print(f"{name}: first {first:.0f} ms, median {median:.1f} ms, p95 {p95:.1f} ms{ratio}")


def report_memory(server: psutil.Process) -> None:
    time.sleep(1)
    usage = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            usage.append(process.memory_full_info())
    # Forks share most of their pages, which resident sizes count once for each.
    own, resident = sum(u.pss for u in usage) / 2**20, sum(u.rss for u in usage) / 2**20
    print(f"Idle: {own:.0f} MiB in all; resident sizes add up to {resident:.0f} MiB")


if __name__ == "__main__":
    main()
