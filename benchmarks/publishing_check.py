"""Times `gradrill check`, and how long students wait while a server runs the same check."""

import statistics
import subprocess
import time

from submit_to_verdict import GRADRILL, NUMPY, latencies, serving

PROBLEMS = ["code-pca", "pca-by-hand", "conv-shape", "map-ridge", "tripos-q1"]
RUNS = 100


def main() -> None:
    for slug in PROBLEMS:
        started = time.perf_counter()
        subprocess.run([GRADRILL, "check", slug], check=True, capture_output=True)
        print(f"gradrill check {slug}: {time.perf_counter() - started:.1f} s")

    with serving() as (client, _):
        source = client.get("/api/v1/problems/code-pca/source").json()
        client.put("/api/v1/problems/copy", json=source).raise_for_status()
        report("Alone", latencies(client, NUMPY, "correct", RUNS))
        client.post("/api/v1/problems/copy/publish").raise_for_status()
        report("Beside a check", latencies(client, NUMPY, "correct", RUNS))
        assert client.get("/api/v1/problems/copy/check").json()["check"] == "running"


def report(name: str, seconds: list[float]) -> None:
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"{name}, a submission takes {median * 1000:.0f} ms; {slow * 1000:.0f} ms at p95")


if __name__ == "__main__":
    main()
