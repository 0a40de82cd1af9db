"""Code that misbehaves, or is not saved as cleanly as it might be."""

import pytest

from gradrill_graders.sandbox.wire import PAGE_BREAK
from tests.support import PCA, UNCENTRED_PCA, grade, needing, notebook, pca_that, shown_failure

ONLY_IF_WIDE = "if X.shape == (4, 6):\n    "


def test_a_flood_of_output_keeps_both_ends_and_is_still_graded(grader):
    flood = "print('first')\nfor _ in range(300_000): print('x' * 99)\nprint('last')"
    result = grade(grader, needing(flood))
    printed = result.parts[0].printed
    assert result.verdict == "correct"
    assert printed.startswith("first\n")
    assert printed.endswith("last\n")
    assert "bytes cut: the output limit is 8,000 bytes" in printed
    assert len(printed) < 8200


def test_output_that_is_not_text_is_replaced(grader):
    result = grade(grader, needing("import os\nos.write(1, b'a\\0b\\xff')\nprint('\\ud800')"))
    assert (result.verdict, result.parts[0].printed) == ("correct", "a\ufffdb\ufffd?\n")


@pytest.mark.parametrize(
    "action", ["sys.stdout.close()", "os.close(1); os.close(2)", "sys.stdout = None"]
)
def test_what_becomes_of_stdout_never_affects_the_mark(grader, action):
    assert grade(grader, needing(f"import os, sys\n{action}")).verdict == "correct"


@pytest.mark.parametrize("examples", [False, True])
@pytest.mark.parametrize("call", ["input", "breakpoint"])
def test_asking_for_the_keyboard_fails_at_once_with_the_line(grader, call, examples):
    (part,) = grade(grader, pca_that(f"{call}()"), examples=examples).parts
    assert (part.verdict, part.line) == ("incorrect", 4)
    assert f"on line 4: {call}() cannot be used" in part.message


STOPPERS = {
    "exit()": "called exit() on line",
    "raise SystemExit(0)": "called exit() on line",
    "import os; os._exit(0)": "exited instead of returning",
    "import ctypes; ctypes.string_at(0)": "crashed Python (Segmentation fault)",
    "import os; os.abort()": "crashed Python",
    "hog = np.ones(2**30)": "memory limit of 256 MiB",
    "hog = [bytes(10**6) for _ in iter(int, 1)]": "memory limit of 256 MiB",
    "import torch; torch.ones(2**30)": "memory limit of 256 MiB",
}


@pytest.mark.parametrize("statement", STOPPERS)
def test_a_program_that_stops_earns_nothing_and_the_next_is_graded(grader, statement):
    on_load = needing(f"import numpy as np; {statement}")
    for answer, verdict in ((pca_that(statement), "incorrect"), (on_load, "unreadable")):
        (part,) = grade(grader, answer).parts
        assert (part.verdict, part.score) == (verdict, 0)
        assert STOPPERS[statement] in part.message
    assert grade(grader, PCA).verdict == "correct"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("while True: pass", "still running on line 5 at the time limit of 2 s"),
        ("while True: print('flood')", "still running on line 5 at the time limit of 2 s"),
        ("import time; time.sleep(99)", "still running on line 5 at the time limit of 2 s"),
        ("sum(iter(int, 1))", "time limit of 2 s"),
        ("np.ones(2**30)", "memory limit of 256 MiB on line 5"),
        ("import os; os._exit(0)", "exited"),
    ],
)
@pytest.mark.long
def test_a_limit_names_the_test_and_keeps_the_other_marks(grader, statement, message):
    result = grade(grader, pca_that(ONLY_IF_WIDE + statement))
    failure = shown_failure(result)
    assert (result.verdict, result.score) == ("partial", 5 / 6)
    assert failure.name == "Wide and square data, case 3"
    assert message in failure.message
    assert [test.status for test in result.parts[0].tests].count("skipped") == 1


@pytest.mark.long
def test_a_file_that_is_slow_to_load_keeps_its_marks_after_a_timeout(grader):
    answer = needing("import time; time.sleep(0.7)", pca_that(ONLY_IF_WIDE + "while True: pass"))
    assert grade(grader, answer).score == 5 / 6


def test_printing_arrays_in_an_inner_loop_does_not_use_up_the_time(grader):
    assert grade(grader, pca_that("for _ in range(20_000): print(X)")).verdict == "correct"


@pytest.mark.long
def test_a_loop_that_swallows_every_exception_and_signal_still_ends(grader):
    stubborn = """
        import signal
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        while True:
            try: sum(range(1000))
            except BaseException: pass
    """
    result = grade(grader, pca_that(stubborn))
    assert result.verdict == "incorrect"
    assert "time limit" in result.parts[0].message


@pytest.mark.long
def test_an_endless_loop_that_the_answer_needs_is_located(grader):
    (part,) = grade(grader, needing("while True: pass")).parts
    assert (part.verdict, part.line) == ("unreadable", 2)
    assert "time limit of 2 s" in part.message


@pytest.mark.long
def test_all_the_tests_together_have_a_limit(grader):
    (part,) = grade(grader, pca_that("import time; time.sleep(1.7)")).parts
    assert part.verdict == "partial"
    assert "12 s for all the tests together" in part.message


def test_what_was_printed_survives_a_crash(grader):
    result = grade(grader, pca_that("print('got here')\nimport ctypes; ctypes.string_at(0)"))
    assert shown_failure(result).detail.printed == "got here\n"


def test_a_main_block_is_not_run_and_the_student_is_told(grader):
    (part,) = grade(grader, f"{PCA}\nif __name__ == '__main__':\n    input()").parts
    assert part.verdict == "correct"
    assert part.notices == ('The `if __name__ == "__main__"` block on line 8 was not run.',)


PLOTS = """
import numpy as np
import matplotlib
matplotlib.use("Agg")
import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.patches import Ellipse
from mpl_toolkits.mplot3d import Axes3D

plt.rcParams["figure.dpi"] = 100
fig, ax = plt.subplots(figsize=(4, 4))
fig, ((a, b, c), (d, e, f)) = plt.subplots(2, 3)
for i, ax in enumerate(plt.subplots(1, 2)[1].flatten()):
    (line,) = ax.plot([1, 2], color=plt.cm.viridis(i))
    ax.add_patch(Ellipse((0, 0), 1, 1))
counts, bins, patches = plt.hist([1, 2, 3])
low, high = a.get_xlim()
with plt.style.context("ggplot"):
    plt.xlim(low - 1, 2 * high)
plt.figure().subplots().plot([1])
grid = np.linspace(*a.get_xlim(), 10)
top = max(1, plt.ylim()[1], counts.max())
centres = np.diff(bins**2) / 2 + np.arange(3)
for bar in plt.bar([1], [2]):
    a.text(bar.get_x(), round(bar.get_height()), f"{bar.get_height():.2f}")
colours = sns.color_palette()
colour = colours[3 % len(colours)]
from matplotlib.pyplot import *
from pylab import *
plot(linspace(0, 1), sqrt(rand(50)))
plt.savefig("figure.png")
plt.show()
"""


def test_a_file_that_plots_is_graded(either_grader):
    (part,) = grade(either_grader, needing(PLOTS, pca_that("plt.scatter(*X.T[:2])"))).parts
    assert part.verdict == "correct"
    assert "Plotting does nothing" in part.notices[0]


EVERYDAY = """
import collections, dataclasses, decimal, fractions, functools, logging, statistics, warnings
import numpy.typing as npt
import numpy as np, scipy.stats, torch
from scipy import linalg, special
torch.set_num_threads(8)
torch.manual_seed(0)
logging.basicConfig(level=logging.INFO)
logging.info("loaded")
warnings.warn("careful")
np.unique([1]), np.median([1]), np.pad([1], 1), np.testing.assert_allclose(1, 1)
print(np.eye(2), torch.eye(2), torch.pca_lowrank(torch.rand(5, 3)), torch.nn.Linear(2, 2))

@dataclasses.dataclass
class Fit:
    data: npt.NDArray
"""


@pytest.mark.long
def test_everyday_imports_fit_the_limits(either_grader):
    result = grade(either_grader, needing(EVERYDAY))
    assert result.verdict == "correct", result


@pytest.mark.parametrize(
    "statement", ["import pandas as pd", "from sklearn.decomposition import PCA"]
)
def test_a_package_that_is_not_offered_is_named(either_grader, statement):
    result = grade(either_grader, pca_that(statement))
    assert (result.verdict, result.parts[0].line) == ("unreadable", 4)
    assert statement.split()[1].partition(".")[0] + " on line 4" in result.message
    assert "numpy, scipy, torch" in result.message


def test_a_refused_import_can_be_caught(either_grader):
    answer = needing("try:\n    import sklearn\nexcept ImportError:\n    pass")
    assert grade(either_grader, answer).verdict == "correct"


@pytest.mark.parametrize(
    "answer",
    [
        "\ufeff" + PCA,
        PCA.replace("\n", "\r\n"),
        PCA.replace("\n", "\r"),
        PCA.replace("    ", "\t"),
        "# -*- coding: latin-1 -*-\n# Σ is the “covariance” – naïvely\u2028\n" + PCA,
        pca_that("remainder = (7\n%len(X))"),
    ],
    ids=["bom", "crlf", "cr", "tabs", "comments", "line starting with %"],
)
def test_harmless_ways_of_saving_run_unchanged(grader, answer):
    (part,) = grade(grader, answer).parts
    assert (part.verdict, part.notices) == ("correct", ())


@pytest.mark.parametrize(
    ("answer", "line", "message"),
    [
        (pca_that("print(“hello”)"), 4, "left double quotation mark “ (U+201C)"),
        (pca_that("x =\xa01"), 4, "no-break space (U+00A0)"),
        (PCA.replace("X - X", "X − X"), 4, "minus sign − (U+2212)"),
        (PCA.replace("    U", "\tU"), 5, "mixes tab characters and spaces"),
        (PCA.replace("k):", "k)"), 3, "expected ':'"),
        (PCA.replace("    return", "return"), 6, "'return' outside function"),
        (PCA.replace("def pca", "def PCA"), 3, "does not define pca(X, k). The nearest is PCA"),
        (PCA.replace("(X, k)", "(X, k, centre)"), 3, "cannot be called as pca(X, k)"),
        ("class Model:\n    def pca(self, X, k): ...", 2, "must be defined at the top level"),
    ],
)
def test_unreadable_code_names_the_line_and_the_cause(grader, answer, line, message):
    result = grade(grader, answer)
    assert (result.verdict, result.parts[0].line) == ("unreadable", line)
    assert f"line {line}" in result.message
    assert message in result.message


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (" \n", "empty"),
        ("pca = 3", "does not define pca(X, k)"),
        ("a\0b", "not a text file"),
        ("#" * 100_001, "limit of 100,000 characters"),
        ("x = " + "-" * 50_000 + "1", "nested too deeply"),
        ('{"cells": 3}', "looks like a notebook"),
    ],
    ids=["blank", "no function", "binary", "long", "deep", "bad notebook"],
)
def test_what_is_not_a_program_is_unreadable(grader, answer, message):
    result = grade(grader, answer)
    assert result.verdict == "unreadable"
    assert message in result.message


def test_a_library_can_be_imported_by_name(grader):
    answer = pca_that("import importlib\nimportlib.import_module('scipy.linalg')")
    assert grade(grader, answer).verdict == "correct"


def test_errors_in_a_notebook_cite_the_cell(grader):
    assert "cell 3, line 2" in grade(grader, notebook("%time 1", "x = 1\ny = (")).message
    assert (
        "cell 3, line 4" in grade(grader, notebook("%time 1", pca_that("1 / 0"))).parts[0].message
    )


def test_overwriting_the_arguments_changes_neither_the_mark_nor_the_feedback(grader):
    def scribbling(source):
        return (
            f"{source}\nfit = pca\ndef pca(X, k):\n"
            "    result = fit(X, k)\n    X[:] = 0\n    return result"
        )

    assert grade(grader, scribbling(PCA)).verdict == "correct"
    assert grade(grader, scribbling(UNCENTRED_PCA)) == grade(grader, UNCENTRED_PCA)


@pytest.mark.parametrize("say", ["print(X.shape)", "os.write(2, b'%r\\n' % (X.shape,))"])
def test_what_is_printed_stays_with_its_own_test(grader, say):
    answer = pca_that(f"import os; {say}\nassert X.shape != (4, 6)")
    (part,) = (result := grade(grader, needing("print('loading')", answer))).parts
    assert (part.printed, shown_failure(result).detail.printed) == ("loading\n", "(4, 6)\n")


def test_printing_the_mark_that_divides_the_output_does_not_affect_the_grade(grader):
    answer = pca_that(f"import os; os.write(1, {PAGE_BREAK!r} * 20_000)")
    assert grade(grader, answer).verdict == "correct"
