"""A problem that has every kind of file."""

import io

import numpy as np
from PIL import Image

from gradrill_graders.files.disk import source_of

TEXT = '''\
import numpy as np
from helpers import centred

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Call, Code, Part, Problem, Question

problem = Problem(
    "Column spreads",
    topic="pca",
    minutes=2,
    given=["data/train.csv", "helpers.py"],
    kept=["answers.npy"],
)
ANSWERS = np.load("answers.npy")


def spread(column, scale):
    return scale * ANSWERS[column]


code = Code(
    [spread],
    starter="def spread(column, scale): ...",
    solution="""
        import numpy as np
        from helpers import centred

        def spread(column, scale):
            X = np.loadtxt("data/train.csv", delimiter=",")
            return scale * np.abs(centred(X))[:, column].max()
    """,
)


@code.cases("columns")
def columns(rng):
    return [Call(spread, column, rng.uniform(1, 2)) for column in range(3)]


@problem.ask
def ask():
    options = [true("![A tall bar](tall.png)", "Yes."), false("![A flat bar](flat.svg)", "No.")]
    return Question(
        "Use [the data](data/train.csv). ![The $x$ values](plot.png) `![not one](plot.png)`",
        [Part("Write `spread`.", code), Part("Which is widest?", Choice(options))],
        hints=["![A nudge](plot.png)"],
        solution="![The answer](answer.png)",
    )
'''
HELPERS = b"def centred(X):\n    return X - X.mean(axis=0)\n"
RIGHT = """\
import numpy as np
import helpers

X = np.loadtxt("data/train.csv", delimiter=",")

def spread(column, scale):
    return scale * abs(helpers.centred(X))[:, column].max()
"""
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9z"/></svg>'


def picture(shade, format="PNG"):
    Image.new("RGB", (40, 30), (shade, 90, 160)).save(content := io.BytesIO(), format)
    return content.getvalue()


def saved(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def files(seed=0):
    X = np.random.default_rng(seed).integers(0, 1000, (20, 3))
    return {
        "data/train.csv": "".join(f"{a},{b},{c}\n" for a, b, c in X).encode(),
        "helpers.py": HELPERS,
        "answers.npy": saved(abs(X - X.mean(axis=0)).max(axis=0)),
        "plot.png": picture(1),
        "tall.png": picture(2),
        "answer.png": picture(3),
        "flat.svg": SVG,
    }


def written(folder, text=TEXT, contents=None):
    """The problem's file, with the others in its own folder."""
    for name, content in (files() if contents is None else contents).items():
        (folder / "spreads" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "spreads" / name).write_bytes(content)
    (folder / "spreads.py").write_text(text)
    return folder / "spreads.py"


def pinned(folder, text=TEXT, contents=None):
    return source_of(written(folder, text, contents))
