"""The functions that were asked for are graded, and not the file round them."""

from textwrap import dedent

import pytest

from gradrill_graders.code.listing import Listing
from gradrill_graders.code.needs import needs_of
from tests.support import PCA, UNCENTRED_PCA, edited, grade, needing, notebook, pca_that


def centred_by(weight):
    """A PCA that is right only if this expression is 1."""
    return edited(PCA, "X.mean(axis=0)", f"X.mean(axis=0) * {weight}")


def lines_needed(source):
    statements = Listing(dedent(source).strip()).statements
    return [statement.first for statement in needs_of(["f"], statements).statements]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("A = 1\nB = A\nC = 2\ndef f(): return B\nA = 3", [1, 2, 4]),
        ("x = slow()\ndef f(x): return [x for y in x]\ny = slow()", [2]),
        ("data = slow()\ndef f(x): return x.data", [2]),
        ("import pandas as pd\ndef f(x: pd.Series) -> pd.Series:\n y: pd.Series = x", [2]),
        ("def f(): return old\nold = 1\ndef f(): return 2", [3]),
        ("for i in a: slow()\nT = []\nfor i in b: T.append(i)\ndef f(): T", [2, 3, 4]),
        ("def f(): return g()\ndef g(): return h()\ndef h(): f()\ndef unused(): g()", [1, 2, 3]),
        ("E = 1\ndef f(): E\nprint(E)\nassert f() < E\nwhile True: w = f() * E", [1, 2]),
        ("log = []\ndef f(): log.append(1)\ndef train(): f()\ntrain()", [1, 2]),
        ("def go():\n global G\n G = 1\ngo()\ndef f(): G", [1, 4, 5]),
        (
            "def fill(t): t[0] = 1\ndef show(t): t\nT = {}\nfill(T)\nshow(T)\ndef f(): T",
            [1, 3, 4, 6],
        ),
        ("N = 1\nclass f:\n size = N\n def m(self): size\nsize = slow()", [1, 2, 5]),
        ("import a\ndef f(): a.g()\na.seed(0)\na.save(slow())", [1, 2]),
        ("def f(): 1\nfrom library import f", [1]),
    ],
)
def test_only_what_bears_on_the_function_is_needed(source, lines):
    assert lines_needed(source) == lines


CLUTTER = [
    "import pandas as pd, sklearn\nimport otter\ngrader = otter.Notebook()",
    "data = np.loadtxt('missing.csv')\nprint(pca(data, 2))",
    "assert pca(np.eye(3), 1)[2][0] == 7",
    "while True: pca(np.eye(3), 1)",
    "import time\ntime.sleep(60)",
    "import os\nos._exit(0)",
    "k = int(input())",
    "import torch\nmodel = torch.nn.Linear(2, 2).cuda()",
    "def other(x)\n    return x",
    "def other(x):\n    return (x\n",
    "def other(x):\n\n",
    "text = '''never closed",
    "Question 2: what does this show?",
    "np.seterr(all='raise')\nnp.linalg.svd = np.linalg.svd",
    "from sklearn.decomposition import PCA\npca = PCA(n_components=2)",
    "pca = pca(np.eye(3), 1)",
    "del pca",
    "from solutions import pca",
    "from helpers import *",
    "import jax.numpy as np",
    "await something()",
    "from __future__ import annotations",
    "gpu = !nvidia-smi\ntaken = %timeit -o pca(X, 1)",
    "?np.linalg.svd\nnp.linalg.svd??",
    "!pip install numpy \\\n    scipy",
    "%%bash\nls -l | grep 'x",
    "%%html\n<b>Results</b>",
    "    indented = 1\n    print(indented)",
    ">>> print(1)\n1",
]


@pytest.mark.parametrize("clutter", CLUTTER)
def test_clutter_changes_no_mark(grader, clutter):
    wrong = grade(grader, UNCENTRED_PCA).parts[0]
    assert grade(grader, notebook(PCA, clutter)).verdict == "correct"
    assert grade(grader, f"{PCA}# %%\n{clutter}").verdict == "correct"
    assert grade(grader, f"{clutter}\n{PCA}").verdict == "correct"
    (part,) = grade(grader, notebook(UNCENTRED_PCA, clutter)).parts
    assert (part.score, part.mistakes) == (wrong.score, wrong.mistakes)


# Each makes `T[0]` the given value.
BUILT = [
    "T = [0]\nfor i in range(1):\n    T[i] = {}",
    "T = []\nfor i in range(300_000):\n    T.append({})",
    "T = {{0: 7}}\nT.update({{0: {}}})",
    "T = [7]\nother = T\nother[0] = {}",
    "T = [7]\ndef change(table):\n    table[0] = {}\nchange(T)",
    "def prepare():\n    global T\n    T = [{}]\nprepare()",
    "T = []\ndef register(f):\n    T.append(f())\n@register\ndef weight():\n    return {}",
    "try:\n    from missing import T\nexcept ImportError:\n    T = [{}]",
    "import pandas, array\nT = array.array('i', [{}])",
    "class Table: pass\nTable.__getitem__ = lambda self, i: {}\nT = Table()",
    "a = 7; T = [{}]; b = 1 / 0",
    "T = [1]\nfor T in ([7], [{}]):\n    pca(np.eye(3), 1)",
    "exec('T = [{}]')",
    "T = np.zeros(1)\nnp.copyto(T, {})",
    "globals()['T'] = [{}]",
    "%time T = [{}]",
    "%%time\nT = [{}]",
    "%%capture\n!ls\nT = [{}]",
    "%pylab inline\nT = ones(1) * {}",
    "get_ipython().run_cell_magic('time', '', 'T = [{}]\\n')",
    "async def make():\n    return [{}]\nT = await make()",
    "\n  T = [\n  {}]",
    "from tqdm.auto import tqdm, trange\nT = [x for x in tqdm([{}], desc='') for _ in trange(1)]",
    "from rich.progress import track\nT = list(track([{}], description=''))",
    "import torch\n@torch.compile\n@torch.jit.script\ndef f(x): return x\nT = [f({})]",
    "!ls\nT = [  # a separator \u2028 in a comment\n{}]",
    "import numba\n@numba.njit\ndef f(x): return x\n@numba.jit('i8(i8)', cache=True)\n"
    "def g(x): return x\nT = [f(g({})) for _ in numba.prange(1)]",
]


@pytest.mark.parametrize("built", BUILT)
def test_what_the_function_needs_is_run(grader, built):
    right, wrong = (notebook(centred_by("T[0]"), built.format(value)) for value in (1, 0))
    assert grade(grader, right).verdict == "correct"
    assert grade(grader, wrong).verdict == "incorrect"


@pytest.mark.long
def test_a_librarys_setting_is_kept_among_slow_clutter(grader):
    answer = notebook(
        "import torch\ntorch.set_default_dtype(torch.float64)",
        pca_that("X = (torch.eye(len(X)) @ torch.from_numpy(X)).numpy()"),
        "while True: pass",
        *["while True: pca(np.eye(2), 1)"] * 10,
    )
    assert grade(grader, answer).verdict == "correct"


def test_a_builtin_that_the_answer_calls_outlives_a_variable_of_its_name(grader):
    assert grade(grader, centred_by("sum([1])") + "sum = 0").verdict == "correct"


def test_a_training_loop_that_shares_a_generator_costs_no_mark(grader):
    shared = "rng = np.random.default_rng()\nwhile True: rng.shuffle([1, 2])"
    assert grade(grader, pca_that("rng.random()") + shared).verdict == "correct"


@pytest.mark.parametrize("later", [UNCENTRED_PCA, "fit = pca\npca = lambda X, k: fit(X**2, k)"])
def test_the_last_version_is_the_answer(grader, later):
    assert grade(grader, PCA + later).verdict == "incorrect"
    assert grade(grader, UNCENTRED_PCA + later + "\n" + PCA).verdict == "correct"


@pytest.mark.parametrize(
    ("needed", "line", "words"),
    [
        ("T = np.load('table.npy')", 7, "needs line 7, which failed. FileNotFoundError on line 7"),
        ("A = 1 / 0\nB = A\nT = [B]", 7, "ZeroDivisionError"),
        ("T = [0]\nfor i in range(2):\n    T[i] = 1", 9, "needs lines 8 to 9"),
        ("T = []\nT.append(1 / 0)", 8, "ZeroDivisionError"),
        ("T = [1]\nT = [1 / 0]", 8, "ZeroDivisionError"),
        ("from helpers import T", 7, "The import of helpers on line 7 is not available"),
        ("from helpers import *", 7, "The import of helpers on line 7 is not available"),
        ("T = [1,\nprint(T)", 7, "Syntax error on line 7: '[' was never closed"),
        ("T = [1]\ndef pca(X, k)\n    pass", 8, "Syntax error on line 8"),
        ("T = [1]\ndef pca(X, k):\n    break", 9, "'break' outside loop"),
        ("T = [1]\ndef pca(X, k):\n    a = 1\nb = 2\n    return b", 11, "unexpected indent"),
        ("T = [1]\n@missing\ndef pca(X, k): pass", 8, "'missing' is not defined"),
    ],
)
def test_a_need_that_fails_gives_its_line_and_no_mark(grader, needed, line, words):
    (part,) = grade(grader, centred_by("T[0]") + needed).parts
    assert (part.verdict, part.line) == ("unreadable", line)
    assert words in part.message


def test_a_failure_that_no_test_misses_buys_no_free_try(grader):
    unused = "import pandas\nLOG = []\nLOG.append(1 / 0)\n"
    assert grade(grader, unused + centred_by("(1 or pandas or LOG)")).verdict == "correct"
    assert grade(grader, unused + centred_by("(0 and pandas and LOG)")).verdict == "incorrect"


@pytest.mark.parametrize(
    "guard", ["if __name__ == '__main__':", "def main():", "class Model:", "if False:"]
)
def test_a_function_that_cannot_be_reached_is_unreadable(grader, guard):
    (part,) = grade(grader, f"x = 1\n{guard}\n    def pca(X, k): pass").parts
    assert (part.verdict, part.line) == ("unreadable", 3)
    assert "must be defined at the top level" in part.message


def test_a_notice_says_what_was_left_out(grader):
    answer = notebook("import pandas, numpy", PCA, "X = load()\nprint(pca(X, 1))", "!ls")
    assert grade(grader, answer).parts[0].notices == (
        "Left out, as your answer does not need it: cell 2, line 1 (import pandas); "
        "cell 4, line 1 to cell 5, line 1 (X = load() …).",
    )


def test_the_starters_import_is_not_remarked_on(grader):
    assert grade(grader, "import numpy as np\ndef pca(X, k): pass").parts[0].notices == ()


def test_lines_keep_their_places_after_notebook_syntax(grader):
    cell = "\n\n!pip install \\\n  numpy\n" + pca_that("!ls \\\n -l\n1 / 0")
    (part,) = grade(grader, notebook(cell)).parts
    assert "ZeroDivisionError on cell 2, line 10" in part.message


def test_running_the_examples_runs_the_rest_where_it_can(grader):
    rest = "print('one')\nopen('missing')\nwhile True: pass\nprint(pca(np.eye(2), 1)[2])\npca = 0"
    (part,) = grade(grader, PCA + rest, examples=True).parts
    assert (part.verdict, part.printed) == ("correct", "one\n[1.]\n")
    failed, endless = part.notices
    assert failed.startswith("Carried on without line 8. FileNotFoundError")
    assert "still running on line 9 at the time limit of 0.5 s" in endless


def test_what_many_statements_print_is_bounded(grader):
    (part,) = grade(grader, PCA + "print('x' * 5000)\n" * 500, examples=True).parts
    assert part.verdict == "correct"
    assert len(part.printed) < 8200


def test_displays_and_progress_bars_do_nothing(either_grader):
    shows = """
        import tqdm
        from IPython.display import Math, clear_output, display
        with tqdm.tqdm(total=3) as bar:
            bar.update(1), bar.set_postfix(loss=1), tqdm.tqdm.write("text")
        assert list(tqdm.notebook.tqdm(iter("ab"))) == ["a", "b"]
        clear_output(wait=True), display(Math("x"))
    """
    (part,) = grade(either_grader, needing(shows)).parts
    assert (part.verdict, part.printed) == ("correct", "")


@pytest.mark.parametrize(
    ("clutter", "words"),
    [
        ("x = 1\n" * 2001, "2,000 top-level statements"),
        ("a b\n" * 20_000, "too many syntax errors"),
    ],
    ids=["statements", "errors"],
)
def test_clutter_past_a_limit_is_refused(grader, clutter, words):
    assert words in grade(grader, PCA + clutter).message
