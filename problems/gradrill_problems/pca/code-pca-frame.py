import numpy as np
import pandas as pd

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Call, Code, CodeQuestion

problem = Problem(
    "PCA on a data frame",
    topic="pca",
    summary="Take a table with names, gaps and mixed units to its principal component scores.",
    minutes=15,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["code-pca", "explain-pca-units", "pca-limitations"],
)


@problem.ask
def ask() -> Question:
    columns = {"site": list("ABAB"), "mass": [3.0, 5.0, np.nan, 7.0], "wing": [20, 26, 21, 23]}
    example = code.call("pca_scores", pd.DataFrame(columns, index=[11, 12, 15, 18]), 1)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A survey has a row for each bird. Some columns hold text, and the measurements are in
            different units, with a few missing. Before PCA can be used on it:

            1. Keep only the columns of numbers, and then only the rows with none of those missing.
            2. Give each column a mean of 0 and a variance of 1, dividing by the number of rows.
        """,
        task=r"""
            Write `pca_scores(frame, k)`, returning a data frame of the scores on the first $k$
            principal components. Call its columns `PC1`, `PC2` and so on. Its rows keep their
            order, and their labels in the index. Either sign of each column is right.
        """,
        hints=[
            "`select_dtypes` and `dropna` do the first step. Does their order matter?",
            "pandas divides by $n - 1$ in `std`, unless you give it `ddof=0`.",
        ],
        solution=r"""
            If the standardised table is $Z = U D V^\top$, the scores are the first $k$ columns of
            $UD$. Without standardising, the first component would just be the column with the
            smallest unit. Keeping the index lets the scores be joined back to the survey.
        """,
    )


def signed(scores: pd.DataFrame, *_: object) -> list[np.ndarray]:
    """With the largest entry of each column made positive."""
    values = scores.to_numpy()
    return [values * np.sign(values[np.abs(values).argmax(axis=0), range(values.shape[1])])]


def compare(result: pd.DataFrame, expected: pd.DataFrame, *_: object) -> str | None:
    if not result.index.equals(expected.index):
        return f"The rows should be labelled {expected.index.tolist()}."
    for name, ours in expected.items():
        error = min((sign * result[name] - ours).abs().max() for sign in (1, -1))
        if error > 1e-4 * ours.abs().max():
            return f"The column {name} is wrong, with either sign."
    return None


code = Code(
    functions=["pca_scores"],
    libraries=["numpy", "scipy", "pandas", "sklearn"],
    compare=compare,
    canonical=signed,
    solution="""
        import numpy as np
        import pandas as pd

        def pca_scores(frame, k):
            numbers = frame.select_dtypes("number").dropna()
            Z = (numbers - numbers.mean()) / numbers.std(ddof=0)
            U, D, _ = np.linalg.svd(Z, full_matrices=False)
            names = [f"PC{i + 1}" for i in range(k)]
            return pd.DataFrame((U * D)[:, :k], index=Z.index, columns=names)
    """,
)


def survey(rng: Generator, n: int, d: int, k: int) -> Call:
    """Its last measurement is whole. A different row lacks its site, which is no measurement."""
    values = rng.normal(size=(n, 1)) + rng.normal(0, 0.7, size=(n, d))
    values = ((values + 8) * [0.5, 30, 4, 200][-d:]).round(1)
    frame = pd.DataFrame(values, columns=["beak", "wing", "tail", "mass"][-d:])
    frame["mass"] = frame["mass"].astype(int)
    frame.insert(1, "site", rng.choice(["north", "south"], n))
    frame.iloc[1, 0] = frame.iloc[2, 1] = np.nan
    return code.call("pca_scores", frame.set_axis(rng.permutation(90)[:n] + 10), k)


code.case_table("Small surveys", survey, [(5, 2, 1), (6, 3, 2)])
code.case_table("Larger surveys", survey, [(20, 3, 3), (60, 4, 2)])

code.mistake(
    "not-standardised",
    "The columns were centred but not scaled, so the one with the smallest unit takes over.",
    {" / numbers.std(ddof=0)": ""},
)
code.mistake("unbiased", "pandas divides by $n - 1$ in `std` by default.", {"ddof=0": ""})
code.mistake(
    "dropped-too-soon",
    "A row was dropped because its text was missing. Choose the columns first.",
    {'frame.select_dtypes("number").dropna()': 'frame.dropna().select_dtypes("number")'},
)
code.mistake(
    "floats-only",
    "The column of whole numbers was left out. It is a measurement too.",
    {'"number"': '"float"'},
)
code.mistake(
    "unit-scores",
    "The scores all have length 1. Scale each column of $U$ by its singular value.",
    {"(U * D)": "U"},
)

code.alternative(
    "an eigendecomposition",
    """
    import numpy as np

    def pca_scores(frame, k):
        numbers = frame.select_dtypes(np.number).dropna()
        Z = numbers.apply(lambda column: (column - column.mean()) / np.std(column.to_numpy()))
        scores = Z @ np.linalg.eigh(numbers.corr())[1][:, ::-1][:, :k]
        return scores.rename(columns=lambda place: f"PC{place + 1}")
    """,
)
code.alternative(
    "scikit-learn",
    """
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def pca_scores(frame, k):
        steps = make_pipeline(StandardScaler(), PCA(k)).set_output(transform="pandas")
        scores = steps.fit_transform(frame.select_dtypes("number").dropna())
        return scores.set_axis([f"PC{i + 1}" for i in range(k)], axis=1)
    """,
)
