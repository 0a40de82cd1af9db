"""An answer in several files."""

import pytest

from gradrill_graders.code.cells import files_in, joined
from tests.tasks import exercise, marked

LAYERS = "import numpy as np\n\ndef relu(x):\n    return np.maximum(x, 0)\n"
MODEL = "from layers import relu\n\ndef forward(X, W1, W2):\n    return relu(X @ W1) @ W2\n"


def with_files(grader, **files):
    texts = {"layers": LAYERS, "model": MODEL} | files
    return marked(grader, "modules", joined({f"{n}.py": t for n, t in texts.items() if t}))


def test_the_starter_has_each_name_in_its_own_file():
    files = files_in(exercise("modules").starter)
    assert files == {
        "layers.py": "import numpy as np\n\n\ndef relu(x):\n    ...\n",
        "model.py": "from layers import relu\n\n\ndef forward(X, W1, W2):\n    ...\n",
    }


@pytest.mark.parametrize(
    "files",
    [
        {"model": "import layers as L\nforward = lambda X, A, B: L.relu(X @ A) @ B"},
        {"model": MODEL.replace("import relu", "import *")},
        {"model": "def forward(X, A, B):\n  from .layers import relu\n  return relu(X @ A) @ B"},
        {"layers": "from tools import clip as relu", "tools": "def clip(x): return x.clip(0)"},
        {"layers": f"K = 0\n{LAYERS.replace('0)', 'K)')}", "model": f"K = 1\n{MODEL}"},
        {"layers": f"{LAYERS}def forward(x): return 0", "notes": "def relu(x): return 0"},
        {"layers": f"import model\n{LAYERS}data = open('none.csv')", "tests": "assert False"},
        {"layers": f"{LAYERS}if __name__ == '__main__':\n    relu = None"},
        {"layers": "", "model": LAYERS + MODEL.partition("\n")[2]},
    ],
)
def test_the_files_are_modules(grader, files):
    assert with_files(grader, **files).verdict == "correct"


def test_a_file_does_not_see_what_it_has_not_imported(grader):
    part = with_files(grader, model=MODEL.partition("\n")[2])
    assert part.score == 0.5
    assert "NameError on model.py, line 3" in part.message


def test_an_error_is_placed_in_the_file_that_has_it(grader):
    part = with_files(grader, layers=LAYERS.replace("0)", "0"))
    assert (part.verdict, part.line) == ("unreadable", 5)
    assert "Syntax error on layers.py, line 4" in part.message


def test_a_mistake_is_named(grader):
    part = with_files(grader, model=MODEL.replace("relu(X @ W1)", "X @ W1"))
    assert [mistake.id for mistake in part.mistakes] == ["linear"]
