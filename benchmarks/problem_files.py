"""What a 20 MB data set adds to a submission, from POST to verdict, beyond its own computation."""

import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import cast

import click
import httpx2
import numpy as np
from redis import Redis

from benchmarks.crowd import set_up, setup_option, spread
from benchmarks.solutions import NUMPY

_ROWS, _COLUMNS = 50_000, 50  # 20 MB of float64
_TARGET_MS = 50
_SLUG = "mean-score"

_ANSWER = """
import numpy as np

X = np.load("train.npy")

def mean_score(w):
    return (X @ w).mean()
"""
_PROBLEM = f'''
import numpy as np

from gradrill_graders.authoring import Call, Code, Part, Problem, Question

problem = Problem("Mean score", topic="pca", minutes=1, given=["train.npy"], kept=["mean.npy"])
MEAN = np.load("mean.npy")

def mean_score(w):
    return MEAN @ w

code = Code([mean_score], starter="def mean_score(w): ...", solution="""{_ANSWER}""")

@code.cases("weights")
def weights(rng):
    return [Call(mean_score, rng.uniform(1, 2, {_COLUMNS})) for _ in range(5)]

@problem.ask
def ask():
    return Question("The rows are in `train.npy`.", [Part("Write `mean_score(w)`.", code)])
'''
# The answer on five cases, in a process that is neither confined nor waited for.
_ALONE = f"""
import time
import numpy as np
np.ones((99, 99)) @ np.ones(99)
started = time.perf_counter()
{_ANSWER}
for _ in range(5):
    mean_score(np.ones({_COLUMNS}))
print(time.perf_counter() - started)
"""


@click.command()
@setup_option
@click.option("--runs", default=100, show_default=True)
def main(setup: str, runs: int) -> None:
    X = np.random.default_rng(0).uniform(size=(_ROWS, _COLUMNS))
    files = {"train.npy": _saved(X), "mean.npy": _saved(X.mean(axis=0))}
    with set_up(setup) as topology:
        publish(topology.web.client("author@example.org", "instructor"), files)
        student = topology.web.client()
        first = submit(student, 0)
        sent_before = _bytes_sent(topology.redis.client()) if topology.redis else 0
        times = {}
        for pace, pause in {"back to back": 0, "with pauses": 0.1}.items():
            times[pace] = [submit(student, number, pause) for number in range(runs)]
        if topology.redis:
            each = (_bytes_sent(topology.redis.client()) - sent_before) / (2 * runs)
            print(f"Redis sent {each / 1000:.0f} kB for each attempt and its submission")
        control = [submit(student, n, 0.1, "code-pca", NUMPY) for n in range(runs)]
        alone = time_alone(files["train.npy"])
    print(f"Its own computation, reading the file included: median {1000 * alone:.1f} ms")
    print(f"The first submission: {1000 * first:.0f} ms")
    for pace, seconds in times.items():
        more = 1000 * (statistics.median(seconds) - alone)
        print(f"{pace}: {spread(seconds)}; {more:.1f} ms more, against a target of {_TARGET_MS}")
    print(f"For comparison, code-pca, which has no files, with pauses: {spread(control)}")


def publish(author: httpx2.Client, files: dict[str, bytes]) -> None:
    address, started = f"/api/v1/problems/{_SLUG}", time.perf_counter()
    digests = {
        name: author.post(f"{address}/files", content=content).raise_for_status().json()["digest"]
        for name, content in files.items()
    }
    author.put(address, json={"source": _PROBLEM, "files": digests}).raise_for_status()
    print(f"Sending and saving it: {time.perf_counter() - started:.1f} s")
    published = False
    while not published:
        asked = author.post(f"{address}/publish?wait=60", json={"audience": "everyone"})
        published = asked.raise_for_status().json()["published"]


def submit(
    student: httpx2.Client, number: int, pause: float = 0, slug: str = _SLUG, code: str = _ANSWER
) -> float:
    attempt = student.post("/api/v1/attempts", json={"problem": slug}).json()["id"]
    address = f"/api/v1/attempts/{attempt}/submissions?wait=60"
    time.sleep(pause)
    started = time.perf_counter()
    graded = student.post(address, json={"answers": {"a": f"{code}# {number}"}}).json()
    seconds = time.perf_counter() - started
    if graded.get("verdict") != "correct":
        raise click.ClickException(f"A right answer got {graded}")
    return seconds


def time_alone(data: bytes) -> float:
    """On one thread, as in the sandbox."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.npy").write_bytes(data)
        words = [sys.executable, "-c", _ALONE]
        runs = (subprocess.check_output(words, cwd=folder, env=environment) for _ in range(15))
        return statistics.median(map(float, runs))


def _saved(array: np.ndarray) -> bytes:
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def _bytes_sent(redis: Redis) -> int:
    return int(cast(dict[str, int], redis.info("stats"))["total_net_output_bytes"])


if __name__ == "__main__":
    main()
