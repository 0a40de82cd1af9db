import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, difference, each, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.pca import (
    Reconstruction,
    aligned_scores,
    pca,
    pca_reconstruct,
    principal_variances,
)

problem = Problem(
    "Compressing new points with PCA",
    topic="pca",
    summary="Fit PCA to one data set, then encode and reconstruct points that it has not seen.",
    minutes=12,
    source="CS189 midterm review, part B",
    kind="code",
    related=["code-pca", "pca-by-hand", "pca-explained-variance", "pca-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # The axes are those of a 3-4-5 triangle, so that every number is a short decimal.
    x, y = rng.permutation([3, 4]) * [1, rng.choice([-1, 1])]
    axes, mean = np.array([[x, y], [-y, x]]), rng.integers(1, 10, size=2)
    points = mean + np.array([[2, 0], [0, 1], [-2, 0], [0, -1]]) @ axes
    new = mean + np.array([[1, 1], [-1, -1]]) @ axes + rng.integers(1, 4, size=(2, 2))
    return {"points": rng.permutation(points), "new": new}


@problem.ask
def ask(points: list[list[int]], new: list[list[int]]) -> CodeQuestion:
    X, X_new = np.array(points, dtype=float), np.array(new, dtype=float)
    mean, q = X.mean(axis=0), pca(X, 1).components[0]
    scores, reconstruction = pca_reconstruct(X, X_new, 1)
    line = mean + np.outer([-11, 11], q)
    return CodeQuestion(
        code.with_examples(Call(pca_reconstruct, X, X_new, 1)),
        statement="""
            PCA can compress a point to $k$ numbers, its **scores** along the first $k$ principal
            directions. Its **reconstruction** is the nearest point to it on the flat subspace that
            runs along those directions through the mean. The mean and the directions are learnt
            once, from the training data, and then serve for any new point.
        """,
        task=r"""
            Write `pca_reconstruct(X, X_new, k)`, returning `(scores, reconstruction)`.

            | Result | Shape | Holds, for each row of `X_new` |
            |---|---|---|
            | `scores` | `(m, k)` | Its coordinates from the mean, by falling variance |
            | `reconstruction` | `(m, d)` | Its approximation, in the original coordinates |

            - `X`, of shape `(n, d)`, is the training data, tall or wide. Centre it, but do
              not standardise it. `X_new` has shape `(m, d)`, with $m \ge 1$.
            - Both are float64, with a point in each row.
            - $k \ge 1$ is at most the rank of the centred `X`, and any direction left out has
              less variance than those kept.
            - Each direction is a unit vector whose sign is free, as is the basis of a repeated
              eigenvalue.
            - Each result must be right to within $10^{-4}$ of its largest expected magnitude.
        """,
        figures=[
            plot.figure(
                "The example. A line runs through the training points' mean, along their first "
                "direction. Each new point drops at a right angle onto its reconstruction there.",
                plot.points(X, "X"),
                plot.points(X_new, "X_new"),
                plot.points(reconstruction, "reconstruction"),
                plot.curve(line[:, 0], line[:, 1], dashed=True),
                plot.arrows(X_new, reconstruction),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=[
            "A new point's result should not depend on which other new points come with it.",
            "Encoding takes two steps. Reconstructing undoes both, in the reverse order.",
        ],
        solution=r"""
            Take the mean $\mu$ and the top $k$ directions, as the columns of $V$, from `X` alone.
            Then the scores are $Z = (X_\text{new} - \mu) V$ and the reconstruction is
            $Z V^\top + \mu$. Flipping a direction flips its scores too, so the two signs cancel.

            In the example $\mu = <<mean>>$ and the direction is $q = <<q>>$. The first new point,
            less $\mu$, is $<<centred>>$. Its score is $<<z>>$, and going that far along $q$ from
            $\mu$ gives $<<back>>$.
        """,
        values={
            "mean": tuple(mean),
            "q": tuple(q),
            "centred": tuple(X_new[0] - mean),
            "z": scores[0, 0],
            "back": tuple(reconstruction[0]),
        },
    )


def compare(
    result: Reconstruction, expected: Reconstruction, X: Array, X_new: Array, k: int
) -> str | None:
    nearest = aligned_scores(expected.scores, result.scores, principal_variances(X)[:k])
    if entry := difference("scores", result.scores, nearest):
        return f"The scores are wrong for any choice of signs. With the nearest choice: {entry}"
    return difference("reconstruction", result.reconstruction, expected.reconstruction)


code = Code(
    functions=[pca_reconstruct],
    libraries=["numpy", "scipy"],
    compare=compare,
    canonical=lambda result, *_: [np.abs(result.scores), result.reconstruction],
    solution='''
        import numpy as np


        def pca_reconstruct(X, X_new, k):
            """Fit PCA to X, of shape (n, d), and apply it to X_new, of shape (m, d).

            Return (scores, reconstruction), of shapes (m, k) and (m, d).
            """
            mean = X.mean(axis=0)
            Vt = np.linalg.svd(X - mean, full_matrices=False).Vh
            V = Vt[:k].T
            scores = (X_new - mean) @ V
            reconstruction = scores @ V.T + mean
            return scores, reconstruction
    ''',
)


def with_new_points(rng: Generator, X: Array, m: int, k: int) -> Call:
    """Whole numbers, well off the mean along every direction kept, so that each one is tested."""
    while True:
        X_new = np.round(X.mean(axis=0) + 2 * X.std(axis=0).max() * rng.normal(size=(m, len(X.T))))
        scores, reconstruction = pca_reconstruct(X, X_new, k)
        if np.abs(scores).max(axis=0).min() > 0.5 and np.abs(reconstruction).max() > 0.5:
            return Call(pca_reconstruct, X, X_new, k)


def by_hand(rng: Generator, n: int, d: int, k: int) -> Array:
    """Small integers with whole means, and variances that rounding cannot confuse."""
    while True:
        X = rng.integers(-4, 5, size=(n, d)).astype(float)
        X[-1] = -X[:-1].sum(axis=0)
        variances = np.append(principal_variances(X), 0)
        apart = variances[1 : k + 1] < 0.6 * variances[:k]
        if apart.all() and variances[k - 1] > 0.5 and X.any(axis=0).all():
            return np.asarray(X + rng.permutation(6)[:d] + 1)


def cloud(rng: Generator, n: int, d: int, rank: int) -> Array:
    """Off-centre data in which each variance is well below the last."""
    spreads = 10 * np.sqrt(n * np.cumprod(rng.uniform(0.5, 0.7, rank)))
    noise = rng.normal(size=(n, rank))
    U, V = np.linalg.qr(noise - noise.mean(axis=0)).Q, np.linalg.qr(rng.normal(size=(d, rank))).Q
    return np.asarray(U * spreads @ V.T + rng.uniform(-9, 9, d)).round(2)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, d, m, k in ((3, 2, 2, 1), (4, 2, 3, 1), (4, 3, 2, 2), (5, 3, 4, 1)):
        yield with_new_points(rng, by_hand(rng, n, d, k), m, k)


@code.cases("A single new point")
def single(rng: Generator) -> Cases:
    for n, d, k in ((3, 2, 1), (2, 3, 1), (5, 3, 2), (3, 1, 1)):
        yield with_new_points(rng, by_hand(rng, n, d, k), 1, k)


@code.cases("Tall and wide data")
def larger(rng: Generator) -> Cases:
    for n, d, m, k in ((12, 5, 3, 3), (40, 8, 50, 4), (5, 5, 5, 2), (4, 7, 6, 2), (8, 20, 3, 5)):
        yield with_new_points(rng, cloud(rng, n, d, min(n - 1, d)), m, k)


@code.cases("Keeping all the variance")
def lossless(rng: Generator) -> Cases:
    yield with_new_points(rng, cloud(rng, 7, 3, 3), 4, 3)
    yield with_new_points(rng, cloud(rng, 4, 6, 3), 2, 3)  # the new points still lose something
    yield with_new_points(rng, np.insert(by_hand(rng, 4, 2, 2), 1, 5, axis=1), 3, 2)
    X = cloud(rng, 6, 2, 2)
    yield Call(pca_reconstruct, X, X.copy(), 2)


@code.cases("Repeated eigenvalues, and extreme scales")
def awkward(rng: Generator) -> Cases:
    # The ties lie along the axes, so that they are exact and even `eig` keeps them perpendicular.
    for lengths, k in (([2, 1, 2], 2), ([2, 3, 1, 2], 3)):
        arms = np.diag(lengths) * float(rng.integers(1, 4))
        X = rng.permutation(np.vstack([arms, -arms])) + rng.integers(1, 7, size=len(lengths))
        yield with_new_points(rng, X, 5, k)
    for scale in (1e-5, 1e4):
        X, X_new, k = with_new_points(rng, cloud(rng, 6, 3, 3), 2, 2).arguments
        yield Call(pca_reconstruct, X * scale, X_new * scale, k)


FIT, KEEP = "svd(X - mean,", "Vt[:k].T"
ENCODE, DECODE = "(X_new - mean) @ V", "scores @ V.T + mean"
NEW_MEAN = "X_new.mean(axis=0)"

code.mistake(
    "new-data-mean",
    "The new points' own mean was used. Subtract, and add back, the mean of the training data.",
    {ENCODE: f"(X_new - {NEW_MEAN}) @ V"},
    {DECODE: f"scores @ V.T + {NEW_MEAN}"},
    {ENCODE: f"(X_new - {NEW_MEAN}) @ V", DECODE: f"scores @ V.T + {NEW_MEAN}"},
)
code.mistake(
    "uncentred",
    "The directions were fitted to uncentred data. Subtract each column's mean first.",
    {FIT: "svd(X,"},
    {"X.mean(axis=0)": "0"},
)
code.mistake(
    "refitted",
    "The new points took part in the fit. The mean and the directions come from `X` alone.",
    {"    mean = ": "    X = np.vstack([X, X_new])\n    mean = "},
    {"    mean = ": "    X = X_new\n    mean = "},
    *each(FIT, "svd(np.vstack([X, X_new]) - mean,", "svd(X_new - mean,"),
)
code.mistake(
    "smallest-variances",
    "The directions of least variance were kept. `eigh` sorts them rising, and `svd` falling.",
    *each(KEEP, "np.linalg.eigh((X - mean).T @ (X - mean))[1][:, :k]", "Vt[-k:].T"),
)
code.mistake(
    "rows-for-columns",
    "Rows and columns were confused. The directions are the rows of the `Vt` from `svd`.",
    {KEEP: "Vt[:, :k]"},
)

code.equivalent("full_matrices=True", "The extra rows of Vt come after those that are kept.")
