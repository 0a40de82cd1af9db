import numpy as np

from gradrill_graders.authoring import (
    Failure,
    Generator,
    Parameters,
    Problem,
    close,
    difference,
    each,
    plot,
)
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.pca import PCA, pca

problem = Problem(
    "Principal component analysis",
    topic="pca",
    summary="Find the directions of greatest variance, the scores along them and their shares.",
    minutes=15,
    source="CS189 midterm review, part B",
    kind="code",
    related=["pca-by-hand", "pca-svd-facts", "code-pca-reconstruct", "code-kernel-pca"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Four points on the axes of a 3-4-5 triangle, so that every number is a short decimal.
    x, y = rng.permutation([3, 4]) * [1, rng.choice([-1, 1])]
    long, short = rng.integers(2, 4) * np.array([x, y]), np.array([-y, x])
    points = np.array([long, short, -long, -short]) + rng.integers(1, 10, size=2)
    return {"points": rng.permutation(points), "k": rng.integers(1, 3)}


@problem.ask
def ask(points: list[list[int]], k: int) -> CodeQuestion:
    X = np.array(points, dtype=float)
    mean, variances, answer = X.mean(axis=0), spectrum(X)[0], pca(X, k)
    tips = mean + answer.components * answer.scores.std(axis=0)[:, None]
    return CodeQuestion(
        code.with_examples(Call(pca, X, k)),
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are data points. Subtracting their mean
            gives the centred data $\bar X$, with covariance
            $C = \frac{1}{n} \bar X^\top \bar X$. Principal component analysis finds the $k$
            perpendicular directions along which $\bar X$ varies most.
        """,
        task=r"""
            Write `pca(X, k)`, returning `(components, scores, explained_variance_ratio)`.

            | Result | Shape | Holds |
            |---|---|---|
            | `components` | `(k, d)` | Unit directions as rows, in order of falling variance |
            | `scores` | `(n, k)` | The centred data's coordinates along those directions |
            | `explained_variance_ratio` | `(k,)` | Their shares of the **total** variance |

            - `X` is a float64 array with $d \ge 2$, tall or wide. Centre it, but do not
              standardise it.
            - $k \ge 1$ is at most the rank of the centred data.
            - Signs are free, as is the basis of a repeated eigenvalue, but the scores must
              agree with the directions that you return.
            - Each result must be right to within $10^{-4}$ of its largest expected magnitude.
              Use float64, though float32 passes if it is that accurate.
        """,
        figures=[
            plot.figure(
                "The example's four points, at the corners of a rhombus. An arrow from their mean "
                "shows each direction that is kept, and is one standard deviation long.",
                plot.points(X, "the example's X"),
                plot.arrows(mean, tips, "directions kept"),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=[
            r"The variance along a unit vector $q$ is $q^\top C q$. Which $q$ makes that largest?",
            "Check the order in which your routine returns its values, and whether the vectors "
            "that go with them are its rows or its columns.",
            "The total variance is the sum over all $d$ directions, kept or not.",
        ],
        solution=r"""
            Maximising $q^\top C q$ over unit vectors gives $Cq = \lambda q$, with $\lambda$ the
            variance along $q$. So the rows of $Q$ are the eigenvectors of $C$ with the $k$ largest
            eigenvalues, the scores are $\bar X Q^\top$ and the shares are
            $\lambda_i / \sum_j \lambda_j$. Equivalently, if $\bar X = U D V^\top$, the directions
            are columns of $V$ and $\lambda_i = D_{ii}^2 / n$.

            In the example the mean is $<<mean>>$ and $C = <<C>>$, with eigenvalues $<<larger>>$
            and $<<smaller>>$. The larger has the eigenvector $<<q>>$, and a share of
            $<<larger>> / <<total>> = <<share>>$.
        """,
        values={
            "mean": tuple(mean),
            "C": (X - mean).T @ (X - mean) / len(X),
            "larger": variances[0],
            "smaller": variances[1],
            "total": variances.sum(),
            "q": tuple(answer.components[0]),
            "share": answer.explained_variance_ratio[0],
        },
    )


def spectrum(X: Array) -> tuple[Array, Array]:
    """All d variances, falling, and their directions as columns."""
    centred = X - X.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(X))
    return variances[::-1], axes[:, ::-1]


def misplaced(row: int, along: Array, wanted: Array) -> str:
    """`along` has the variance along each direction that was given."""
    if not close(along, wanted) and close(np.sort(along)[::-1], wanted):
        return "The directions are in the wrong order: the variance along them must fall."
    if close(along[row], wanted[row], 1e-3):
        return f"Row {row} of components is near the principal direction, but not within 1e-4."
    return (
        f"Row {row} of components is not principal direction {row + 1}: the variance along it "
        f"is {along[row]:.4g}, and should be {wanted[row]:.4g}."
    )


def compare(result: PCA, expected: PCA, X: Array, k: int) -> str | None:
    Q = result.components
    signs = np.sign((Q * expected.components).sum(axis=1))
    if all(map(close, (Q * signs[:, None], result.scores * signs, result[2]), expected)):
        return None  # the usual right answer: the reference's, up to signs

    if not close(np.linalg.norm(Q, axis=1), np.ones(k), 1e-3):
        return "The directions are not orthonormal: a row of components is not of unit length."
    if not close(Q @ Q.T, np.eye(k), 1e-3):
        overlap = np.abs(Q @ Q.T - np.eye(k)).max()
        return f"The directions are not orthonormal: two rows have a dot product of {overlap:.2g}."

    centred = X - X.mean(axis=0)
    along, wanted = (
        (scores**2).sum(axis=0) / len(X) for scores in (centred @ Q.T, expected.scores)
    )
    if not close(along, wanted, 1e-2):  # which is far quicker to tell than what follows
        return misplaced(int(np.argmax(np.abs(along - wanted) > 1e-2 * wanted[0])), along, wanted)

    # The right answer nearest to Q: keep each row's part in its own eigenspace, and orthonormalise.
    variances, axes = spectrum(X)
    own = np.isclose(variances[:k, None], variances, rtol=1e-9, atol=0)
    U, _, Vt = np.linalg.svd(Q @ axes * own, full_matrices=False)
    nearest = (U @ Vt * own) @ axes.T
    if not close(Q, nearest):
        row = int(np.argmax(np.abs(Q - nearest).max(axis=1) > 1e-4 * np.abs(nearest).max()))
        return misplaced(row, along, wanted)

    if not close(result.scores, centred @ nearest.T) and (
        entry := difference("scores", result.scores, centred @ Q.T)
    ):
        return (
            f"Your directions are right for this input, but the scores disagree with them. {entry}"
        )
    return difference(
        "explained_variance_ratio",
        result.explained_variance_ratio,
        expected.explained_variance_ratio,
    )


def canonical(result: PCA, X: Array, k: int) -> list[Array]:
    """Signs are dropped, and so are scores that follow from the directions."""
    Q, scores, ratio = result
    if Q.shape[1:] != X.shape[1:]:
        return [np.abs(array) for array in result]
    follow = close(scores, (X - X.mean(axis=0)) @ Q.T)
    return [np.abs(Q), np.abs(Q @ Q.T), 0 * scores if follow else np.abs(scores), ratio]


code = Code(
    functions=[pca],
    libraries=["numpy", "scipy", "torch"],
    compare=compare,
    canonical=canonical,
    solution='''
        import numpy as np


        def pca(X, k):
            """Return (components, scores, explained_variance_ratio).

            X has shape (n, d). The results have shapes (k, d), (n, k) and (k,).
            """
            n, d = X.shape
            centred = X - X.mean(axis=0)
            covariance = centred.T @ centred / n
            variances, directions = np.linalg.eigh(covariance)
            top = np.argsort(variances)[::-1][:k]
            components = directions[:, top].T
            scores = centred @ components.T
            ratio = variances[top] / variances.sum()
            return components, scores, ratio
    ''',
)


def by_hand(rng: Generator, n: int, d: int, k: int) -> Call:
    """Small integers with whole means, none zero, and variances that rounding cannot confuse."""
    while True:
        X = rng.integers(-4, 5, size=(n, d)).astype(float)
        X[-1] = -X[:-1].sum(axis=0)
        variances = np.append(spectrum(X)[0], 0)
        apart = variances[1 : k + 1] < 0.6 * variances[:k]
        if apart.all() and variances[k - 1] > 0.05 * variances[0] and X.any(axis=0).all():
            return Call(pca, X + rng.permutation(6)[:d] + 1, k)


def cloud(rng: Generator, n: int, d: int, rank: int = 0) -> Array:
    """Off-centre data with total variance 1, in which each variance is well below the last."""
    rank = rank or min(n - 1, d)
    variances = np.cumprod(rng.uniform(0.55, 0.7, rank))
    noise = rng.normal(size=(n, rank))
    U, V = np.linalg.qr(noise - noise.mean(axis=0)).Q, np.linalg.qr(rng.normal(size=(d, rank))).Q
    mean = rng.choice([-1, 1], d) * rng.uniform(0.3, 1.5, d)
    return np.asarray(mean + U * np.sqrt(n * variances / variances.sum()) @ V.T)


def rounded(rng: Generator, n: int, d: int, k: int) -> Call:
    return Call(pca, np.round(20 * cloud(rng, n, d), 2), k)


code.case_table("Small enough to do by hand", by_hand, [(3, 2, 1), (3, 2, 2), (4, 3, 2), (5, 3, 3)])
code.case_table("Tall data", rounded, [(8, 4, 1), (12, 5, 3), (30, 7, 4), (110, 12, 6)])


@code.cases("Wide and square data")
def wide(rng: Generator) -> Cases:
    yield by_hand(rng, 2, 3, 1)
    for n, d, k in ((4, 4, 2), (4, 6, 3), (9, 20, 3)):
        yield rounded(rng, n, d, k)


@code.cases("Degenerate data")
def degenerate(rng: Generator) -> Cases:
    X, k = by_hand(rng, 4, 2, 2).arguments
    yield Call(pca, np.insert(X, 1, rng.integers(1, 9), axis=1), k)  # a constant column
    yield Call(pca, cloud(rng, 7, 5, rank=2), 2)
    while True:
        repeated = by_hand(rng, 3, 2, 2).arguments[0][[0, 1, 0, 2, 0]]
        first, second = spectrum(repeated)[0]
        if 0.05 < second / first < 0.6:
            break
    yield Call(pca, repeated, 1)
    yield rounded(rng, 9, 6, 6)


@code.cases("Repeated eigenvalues")
def tied(rng: Generator) -> Cases:
    # The ties lie along the axes, so that they are exact and even `eig` keeps them perpendicular.
    for lengths, k in (([1, 1], 2), ([1, 2, 2], 1), ([2, 1, 3, 2], 3), ([1, 3, 2, 2, 2], 3)):
        arms = np.diag(lengths) * float(rng.integers(1, 4))
        offset = rng.permutation(6)[: len(lengths)] + 1
        yield Call(pca, rng.permutation(np.vstack([arms, -arms])) + offset, k)


@code.cases("Very small and very large numbers")
def scaled(rng: Generator) -> Cases:
    yield Call(pca, np.round(1.5e-3 * cloud(rng, 6, 3), 7), 3)
    yield Call(pca, np.round(1e5 * cloud(rng, 6, 3)), 2)
    yield Call(pca, np.round(cloud(rng, 10, 4) + 8, 3), 2)


CENTRED = "X - X.mean(axis=0)"
COVARIANCE = "centred.T @ centred / n"
TOP = "np.argsort(variances)[::-1][:k]"
COMPONENTS = "directions[:, top].T"
SCORES = "centred @ components.T"
RATIO = "variances[top] / variances.sum()"
RESULTS = "components, scores, ratio"
SVD = "np.linalg.svd(centred, full_matrices=False)"


def wrong_signs(result: PCA | Failure, expected: PCA, X: Array, k: int) -> bool:
    if isinstance(result, Failure):
        return False
    scores = (X - X.mean(axis=0)) @ result.components.T
    signs = np.sign(np.sum(scores * result.scores, axis=0))
    return not compare(result._replace(scores=result.scores * signs), expected, X, k)


def has_tie(X: Array, k: int) -> bool:
    variances = spectrum(X)[0][: k + 1]
    return bool(np.isclose(variances[1:], variances[:-1], rtol=1e-9, atol=0).any())


def roughly_right(result: PCA | Failure, expected: PCA, X: Array, k: int) -> bool:
    """Unit directions with their own scores, that capture nearly the variance that they should."""
    if isinstance(result, Failure):
        return False
    Q, scores, ratio = result
    if not compare(PCA(Q, scores, expected.explained_variance_ratio), expected, X, k):
        return close(ratio, expected.explained_variance_ratio)
    projected = (X - X.mean(axis=0)) @ Q.T
    return (
        close(np.linalg.norm(Q, axis=1), np.ones(k))
        and close(scores, projected)
        and close(ratio, projected.var(axis=0) / X.var(axis=0).sum(), 1e-2)
        and close(projected.var(axis=0), expected.scores.var(axis=0), 2e-2)
    )


code.mistake(
    "uncentred",
    "The data were not centred. Subtract each column's mean before you look for directions.",
    {CENTRED: "X"},
    {COVARIANCE: "X.T @ X / n"},
    {CENTRED: "X", "variances.sum()": "X.var(axis=0).sum()"},
)
code.mistake(
    "scores-uncentred",
    "The scores come from the raw data. Project the centred data, as you did to find the "
    "directions.",
    {SCORES: "X @ components.T"},
)
code.mistake(
    "standardised",
    "The columns were standardised, which changes the directions. Centre them, but do not scale.",
    *each(
        CENTRED,
        *(f"({CENTRED}) / (X.std(axis=0, ddof={ddof}) + 1e-12)" for ddof in (0, 1)),
        *(f"({CENTRED}) / (X.std(axis=0, ddof={ddof}) + 1e-8)" for ddof in (0, 1)),
        *(f"({CENTRED}) / X.std(axis=0, ddof={ddof})" for ddof in (0, 1)),
    ),
    *each(COVARIANCE, "np.corrcoef(X.T)", "np.nan_to_num(np.corrcoef(X.T))"),
)
code.mistake(
    "points-for-features",
    "The directions have an entry for each point, not each feature. Use the d×d covariance "
    "(`np.cov` needs `rowvar=False`), or `Vt` rather than `U` from the SVD.",
    *each(COVARIANCE, "np.cov(centred)", "centred @ centred.T / n"),
)
code.mistake(
    "smallest-variances",
    "The directions of least variance were kept. `eigh` returns them in rising order, so "
    "reorder the vectors as well as the eigenvalues.",
    {TOP: "np.arange(k)"},
    {COMPONENTS: "directions[:, :k].T"},
    {COMPONENTS: f"{SVD}[2][::-1][:k]", RATIO: f"{SVD}[1][::-1][:k] ** 2 / n / variances.sum()"},
    {COMPONENTS: f"{SVD}[2][-k:]", RATIO: f"{SVD}[1][-k:] ** 2 / n / variances.sum()"},
    {COMPONENTS: f"{SVD}[2][-k:]"},
)
code.mistake(
    "rising-order",
    "The right directions were kept, but in order of rising variance. The largest comes first.",
    {TOP: "np.argsort(variances)[-k:]"},
    {COMPONENTS: "directions[:, -k:].T"},
)
code.mistake(
    "unsorted",
    "The eigenvalues were not sorted. `eig` returns them in no particular order.",
    *(
        {COVARIANCE: covariance, "eigh(": "eig(", **unsorted}
        for covariance in (COVARIANCE, "np.cov(centred.T)", "centred.T @ centred")
        for unsorted in ({TOP: "np.arange(k)"}, {COMPONENTS: "directions[:, :k].T"})
    ),
)
code.mistake(
    "first-skipped",
    "The first direction was skipped. Keep positions 0 to k − 1.",
    {TOP: "np.argsort(variances)[::-1][1 : k + 1]"},
)
code.mistake(
    "rows-for-columns",
    "Rows and columns were confused. Directions are the columns of `eigh`'s matrix, and the "
    "rows of the `Vt` from `svd`.",
    *each(
        COMPONENTS,
        "directions[top]",
        "directions[:, ::-1][:k]",
        "directions[::-1][:, :k].T",
        f"{SVD}[2][:, :k].T",
        "np.linalg.svd(centred)[2][:, :k].T",
    ),
)
code.mistake(
    "directions-scaled",
    "The directions were scaled by their spread. Each must have unit length.",
    *(
        edit
        for scale in ("np.sqrt(v)", "np.sqrt(v * n)", "np.sqrt(v * n / (n - 1))", "v")
        for by in [scale.replace("v", "variances[top, None]")]
        for edit in (
            {COMPONENTS: f"{COMPONENTS} * {by}"},
            {RESULTS: f"components * {by}, scores, ratio"},
        )
    ),
)
code.mistake(
    "scores-scaled",
    "The scores were rescaled, as in whitening. They are plain coordinates: U times the singular "
    "values, or the centred data times the directions.",
    *(
        {SCORES: f"{SCORES} * ({size} * variances[top]) ** {power}"}
        for size in ("n", "1", "n / (n - 1)")
        for power in (-0.5, 0.5)
    ),
    *each(SCORES, f"{SCORES} / n**0.5", f"{SCORES} / (n - 1) ** 0.5"),
    *each(SCORES, *(f"{SCORES} * np.sqrt(n * variances[top]) / {m}" for m in ("n", "(n - 1)"))),
)
code.mistake(
    "reconstruction-for-scores",
    "The points were mapped back to d dimensions. The scores are their k coordinates.",
    *each(SCORES, f"{SCORES} @ components", f"{SCORES} @ components + X.mean(axis=0)"),
)
code.mistake(
    "signs-disagree",
    "A direction and its scores have opposite signs. If you flip one, flip the other too.",
    {RESULTS: "-components, scores, ratio"},
    fits=wrong_signs,
)
code.mistake(
    "share-of-kept",
    "The shares are of the k variances that were kept. Divide by the total over all directions.",
    {"variances.sum()": "variances[top].sum()"},
)
code.mistake(
    "singular-values-unsquared",
    "The shares use singular values. Variance goes with their squares.",
    {RATIO: f"{SVD}[1][:k] / {SVD}[1].sum()"},
    {RATIO: f"{SVD}[1][:k] / {SVD}[1][:k].sum()"},
    {RATIO: f"{SVD}[1][:k] / (n * variances.sum())"},
    {RATIO: f"{SVD}[1][:k] ** 2 / {SVD}[1].sum()"},
    {RATIO: f"({SVD}[1][:k] / {SVD}[1].sum()) ** 2"},
)
code.mistake(
    "variances-for-shares",
    "The variances themselves were returned. Divide them by the total variance.",
    *each(RATIO, "variances[top]", "variances[top] * n", "variances[top] * n / (n - 1)"),
)
code.mistake(
    "not-cut-to-k",
    "A result was not cut down to the first k directions.",
    {TOP: "np.argsort(variances)[::-1]"},
    *each(RATIO, "variances[::-1] / variances.sum()", "variances[::-1][:n] / variances.sum()"),
    *each(RESULTS, "directions.T[::-1], scores, ratio", "directions.T[::-1][:n], scores, ratio"),
)
code.mistake(
    "rounded",
    "The results were rounded. Return them at full precision.",
    *each(RESULTS, *(f"[np.round(x, {places}) for x in ({RESULTS})]" for places in (2, 3, 4))),
    *each(RATIO, *(f"np.round({RATIO}, {places})" for places in (2, 3))),
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only when the data are tiny. A fixed guard such as `+ 1e-8` is not "
    "negligible beside a small variance.",
    {"variances.sum()": "(variances.sum() + 1e-8)"},
    only_when=lambda X, k: X.std(axis=0).max() < 0.01,
)
code.mistake(
    "ties-mishandled",
    "Your code goes wrong only when eigenvalues are equal. Sort by position, as `argsort` does, "
    "rather than looking a vector up by its value.",
    {TOP: "[list(variances).index(value) for value in sorted(variances)[::-1][:k]]"},
    only_when=has_tie,
)
code.mistake(
    "gram-directions-unnormalised",
    "On wide data the directions are not of unit length. Those recovered from the n×n Gram matrix "
    "need normalising.",
    *each(
        COMPONENTS,
        *(
            f"{COMPONENTS} * np.sqrt(n * variances[top, None]) ** (n {wide} d)"
            for wide in ("<", "<=")
        ),
    ),
)
code.mistake(
    "not-converged",
    "The directions are only roughly right. If you find them by iteration, run it for longer.",
    {COMPONENTS: "np.linalg.qr(directions[:, top] + 0.003)[0].T"},
    fits=roughly_right,
)

code.equivalent("centred * n", "Scaling the covariance changes neither directions nor shares.")
