"""Prints Otter-Grader's median seconds on a ten-case PCA question. Run it in Otter's environment.

This is Otter at its quickest: the Python API, in a warm process, with no container.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from contextlib import chdir, redirect_stdout
from pathlib import Path

from otter.api import grade_submission

CASES = 10
PREAMBLE = "from otter.test_files import test_case\n\nOK_FORMAT = False\nname = 'pca'\n"
TEST = """
@test_case(points=1)
def test_seed_{seed}(pca):
    import numpy as np

    X = np.random.default_rng({seed}).normal(size=(30, 6)) + 1
    directions = np.linalg.eigh(np.cov(X.T))[1].T[::-1][:3]
    assert np.allclose(abs(pca(X, 3)[0]), abs(directions))
"""


def main(solution: str, runs: int) -> None:
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), redirect_stdout(sys.stderr):
        os.environ["IPYTHONDIR"] = os.environ["JUPYTER_RUNTIME_DIR"] = scratch
        Path("tests").mkdir()
        tests = (TEST.format(seed=seed) for seed in range(CASES))
        Path("tests", "pca.py").write_text("".join([PREAMBLE, *tests]))
        Path("answer.py").write_text(solution)
        subprocess.run(["otter", "generate", "-o", "grader.zip"], check=True, capture_output=True)

        def grade() -> None:
            if grade_submission("answer.py", "grader.zip", quiet=True).total != CASES:
                raise SystemExit("Otter did not give full marks.")

        _warm_up, *seconds = timeit.repeat(grade, number=1, repeat=runs + 1)
    print(statistics.median(seconds))


if __name__ == "__main__":
    main(sys.stdin.read(), int(sys.argv[1]))
