import numpy as np
import pandas as pd

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem("Class means of a data frame", topic="classification", minutes=4, kind="code")


@problem.ask
def ask() -> Question:
    example = pd.DataFrame({"label": ["cat", "dog", "cat"], "mass": [3.0, 20.0, 5.0]})
    return CodeQuestion(
        code.with_examples(code.call("class_means", example)),
        statement="A data frame has a column `label`, and columns of numbers with some missing.",
        task="Write `class_means(frame)`: the mean of each column, with a row for each label, "
        "sorted by label. Leave the missing values out of each mean.",
    )


code = Code(
    functions=["class_means"],
    libraries=["numpy", "pandas"],
    solution="""
        import pandas as pd

        def class_means(frame):
            return frame.groupby("label").mean()
    """,
)


@code.cases("Tables with gaps")
def tables(rng: Generator) -> Cases:
    for n in (2, 10):
        labels = np.tile(rng.permutation(["cat", "dog", "hen"]), n)
        frame = pd.DataFrame(rng.uniform(1, 9, (3 * n, 2)).round(1), columns=["mass", "age"])
        frame.loc[rng.integers(3 * n), "age"] = np.nan
        yield code.call("class_means", frame.assign(label=labels))


code.mistake("gaps-as-zero", "A missing value is not 0.", {"frame.gr": "frame.fillna(0).gr"})
