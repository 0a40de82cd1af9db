"""Times one `gradrill grade` from cold, and `grade-class` beside Otter-Grader on the same cores."""

import statistics
import subprocess
import tempfile
import time
import timeit
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.submit_to_verdict import time_otter_on_every_core
from benchmarks.topology import GRADRILL


@click.command()
@click.option("--otter", required=True, help="The Python of an environment that has otter-grader.")
def main(otter: str) -> None:
    each = time_otter_on_every_core(otter)
    print(f"Otter-Grader on every core at once: {1000 * each:.0f} ms a submission")

    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "pca.py")).write_text(NUMPY)
        command: list[str | Path] = [GRADRILL, "grade", "code-pca", file]
        cold = timeit.repeat(lambda: subprocess.check_output(command), number=1, repeat=9)
        print(f"One submission, from a cold start: {statistics.median(cold):.2f} s")
        for count, wrong in ((500, 0), (500, 0.3), (5000, 0)):
            seconds, memory = grade_class(Path(tempfile.mkdtemp(dir=scratch)), count, wrong)
            print(
                f"{count} submissions, {wrong:.0%} wrong: {seconds:.1f} s, "
                f"{each * count / seconds:.0f} times faster, {memory:.0f} MiB at most"
            )


def grade_class(folder: Path, count: int, wrong: float) -> tuple[float, float]:
    """The seconds taken, and the peak memory of all its processes (PSS, sampled each second)."""
    (folder / "in").mkdir()
    for number in range(count):
        code = UNCENTRED if number % 10 < 10 * wrong else NUMPY
        (folder / "in" / f"{number}.py").write_text(f"{code}# {number}")
    started, memory = time.perf_counter(), []
    run = psutil.Popen(
        [GRADRILL, "grade-class", "code-pca", "in"], cwd=folder, stdout=subprocess.DEVNULL
    )
    while True:
        with suppress(psutil.TimeoutExpired):
            assert run.wait(1) == 0
            break
        memory.append(0.0)
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):  # a student's process lasts milliseconds
                memory[-1] += process.memory_full_info().pss / 2**20
    seconds = time.perf_counter() - started
    rows = (folder / "marks/marks.csv").read_text().splitlines()[1:]
    assert sum(row.split(",")[1] == "1" for row in rows) == round(count * (1 - wrong))
    return seconds, max(memory)


if __name__ == "__main__":
    main()
