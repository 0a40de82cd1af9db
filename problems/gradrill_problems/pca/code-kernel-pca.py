from collections.abc import Callable
from functools import partial

import numpy as np

from gradrill_graders.authoring import (
    Failure,
    Figure,
    Generator,
    Parameters,
    Problem,
    difference,
    each,
    plot,
)
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.clustering import squared_distances
from gradrill_graders.references.pca import aligned_scores, centred_kernel, kernel_pca

problem = Problem(
    "Kernel PCA",
    topic="pca",
    summary="Find principal scores in a feature space, given only its inner products.",
    minutes=15,
    difficulty="hard",
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["code-pca", "pca-limitations", "code-gram-matrix", "kernel-feature-map"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Three different numbers with a whole mean. With a linear kernel, PCA merely centres them.
    a, b = rng.permutation(np.arange(1, 5))[:2]
    offsets = rng.choice([-1, 1]) * np.array([a, b, -a - b])
    return {"x": rng.permutation(offsets) + rng.integers(1, 6)}


@problem.ask
def ask(x: list[int]) -> CodeQuestion:
    K, centred = np.outer(x, x).astype(float), np.array(x) - np.mean(x)

    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    rings = np.vstack([circle[::2], 4 * circle])
    scores = kernel_pca(gaussian(rings, 0.2), 1)[:, 0]
    # The sign is free, so fix it, or the picture could differ from one machine to the next.
    unrolled = np.c_[np.degrees(np.r_[angles[::2], angles]), scores * np.sign(scores[0])]

    def both(at: Array, alt: str, title: str, x: str, y: str) -> Figure:
        layers = plot.points(at[:12], "inner ring"), plot.points(at[12:], "outer ring")
        return plot.figure(alt, *layers, title=title, x=x, y=y, equal=at is rings)

    return CodeQuestion(
        code.with_examples(Call(kernel_pca, K, 1)),
        statement=r"""
            Kernel PCA is ordinary PCA on feature vectors $\phi(x_i)$ that are never formed. All
            that you have is their inner products, $K_{ij} = \phi(x_i)^\top \phi(x_j)$.

            Stack the features as the rows of $\Phi$, so that $K = \Phi \Phi^\top$. They need not
            have mean zero, but with $H = I - \frac1n \mathbf{1} \mathbf{1}^\top$, the rows of
            $H \Phi$ do. A point's **scores** are the coordinates of its centred feature vector
            along the unit principal directions in feature space.
        """,
        task=r"""
            Write `kernel_pca(K, k)`, returning the training points' scores, of shape `(n, k)`.
            The columns are in order of falling variance.

            - `K` is a symmetric, positive semidefinite float64 array of shape `(n, n)`, which
              may be singular, and on any scale.
            - $k \ge 1$ is at most the rank of the centred features, and any direction left out
              has less variance than those kept.
            - Each column's sign is free, as is the basis of a repeated eigenvalue.
            - The scores must be right to within $10^{-4}$ of the largest expected magnitude.

            The example has the linear kernel $K_{ij} = x_i x_j$, with $x = <<points>>$.
        """,
        figures=[
            both(
                rings, "One ring of points inside another.", "No line separates these", "x₁", "x₂"
            ),
            both(
                unrolled,
                "With a Gaussian kernel, the first score is positive all round the inner ring and "
                "negative all round the outer.",
                "A Gaussian kernel's first score does",
                "angle round the ring (degrees)",
                "first score",
            ),
        ],
        hints=[
            r"Write the inner products of the rows of $H \Phi$ in terms of $K$.",
            r"If $H \Phi = U D V^\top$, the scores are $UD$. What are the eigenvectors and "
            "eigenvalues of that matrix of inner products?",
            "Rounding can make a zero eigenvalue negative, so choose before you take roots.",
        ],
        solution=r"""
            If $H \Phi = U D V^\top$, the scores are $UD$. The centred kernel matrix is
            $HKH = (H \Phi)(H \Phi)^\top = U D^2 U^\top$, so both factors can be had without
            $\Phi$: column $j$ of the scores is $\sqrt{\lambda_j} \, u_j$, for the $j$th largest
            eigenvalue of $HKH$ and its unit eigenvector.

            In the example $HKH = <<HKH>>$. Its one non-zero eigenvalue is $<<value>>$, with
            $u = <<centred>> / \sqrt{<<value>>}$. The scores are $\pm <<centred>>$: just $x$ less
            its mean, as ordinary PCA would give.
        """,
        values={
            "points": tuple(x),
            "HKH": centred_kernel(K),
            "value": centred @ centred,
            "centred": tuple(centred),
        },
    )


def compare(result: Array, expected: Array, K: Array, k: int) -> str | None:
    nearest = aligned_scores(expected, result, expected.var(axis=0))
    if entry := difference("the scores", result, nearest):
        return f"The scores are wrong for any choice of signs. With the nearest choice: {entry}"
    return None


code = Code(
    functions=[kernel_pca],
    libraries=["numpy", "scipy"],
    compare=compare,
    canonical=lambda result, *_: [np.abs(result)],
    solution='''
        import numpy as np


        def kernel_pca(K, k):
            """Return the scores, of shape (n, k), given the kernel matrix K, of shape (n, n)."""
            n = len(K)
            H = np.eye(n) - np.ones((n, n)) / n
            values, vectors = np.linalg.eigh(H @ K @ H)
            top = np.argsort(values)[::-1][:k]
            return vectors[:, top] * np.sqrt(values[top])
    ''',
)


def gaussian(X: Array, gamma: float) -> Array:
    return np.asarray(np.exp(-gamma * squared_distances(X, X)))


def polynomial(rng: Generator, n: int, d: int, degree: int) -> Array:
    X = rng.integers(-2, 4, size=(n, d)).astype(float)
    return np.asarray(X @ X.T if degree == 1 else (1 + X @ X.T) ** degree)


def fair(draw_kernel: Callable[[], Array], k: int) -> Call:
    """Draws until the eigenvalues kept are sizeable and well apart."""
    while True:
        K = draw_kernel()
        values = np.linalg.eigvalsh(centred_kernel(K))[::-1]
        apart = (values[1 : k + 1] < 0.85 * values[:k]).all()
        if apart and values[k - 1] > 0.02 * np.abs(K).max():
            return Call(kernel_pca, K, k)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, d, k in ((3, 1, 1), (2, 2, 1), (3, 2, 1), (3, 2, 2)):
        yield fair(partial(polynomial, rng, n, d, 1), k)


@code.cases("Polynomial kernels")
def polynomials(rng: Generator) -> Cases:
    for n, d, degree, k in ((4, 2, 2, 2), (6, 1, 2, 2), (9, 3, 2, 4), (15, 2, 3, 3)):
        yield fair(partial(polynomial, rng, n, d, degree), k)


@code.cases("Gaussian kernels")
def gaussians(rng: Generator) -> Cases:
    def kernel(n: int, gamma: float) -> Array:
        return gaussian(rng.normal(size=(n, 2)), gamma)

    for n, gamma, k in ((4, 0.5, 3), (7, 1, 1), (12, 0.3, 4), (40, 0.5, 3)):
        yield fair(partial(kernel, n, gamma), k)


@code.cases("Singular kernel matrices")
def singular(rng: Generator) -> Cases:
    yield fair(partial(polynomial, rng, 8, 2, 1), 2)
    yield fair(partial(polynomial, rng, 20, 3, 1), 3)
    rows = np.ix_([0, 1, 0, 2, 1, 0], [0, 1, 0, 2, 1, 0])  # repeated points
    yield fair(lambda: polynomial(rng, 3, 2, 2)[rows], 2)
    K, k = fair(partial(polynomial, rng, 5, 3, 1), 2).arguments
    yield Call(kernel_pca, K + 500, k)  # features with a large mean


@code.cases("Repeated eigenvalues, and extreme scales")
def awkward(rng: Generator) -> Cases:
    # Pairs of opposite points make HKH exactly block diagonal, so even `eig` copes with the ties.
    for lengths, k in (([2, 1, 2, 1], 2), ([2, 3, 1, 2], 3)):
        X = np.kron(np.diag(rng.permutation(lengths)), [[1.0], [-1.0]]) + rng.integers(1, 4, size=4)
        yield Call(kernel_pca, X @ X.T, k)
    for scale in (1e-10, 1e8):
        K, k = fair(partial(polynomial, rng, 5, 2, 2), 2).arguments
        yield Call(kernel_pca, K * scale, k)


CENTRED, TOP = "H @ K @ H", "np.argsort(values)[::-1][:k]"
SCORES, ROOT = "vectors[:, top] * np.sqrt(values[top])", "np.sqrt(values[top])"


def starts_with_nothing(result: Array | Failure, expected: Array, K: Array, k: int) -> bool:
    """The least eigenvalue is zero but for rounding, so its root is tiny or NaN."""
    if isinstance(result, Failure):
        return False
    return not (np.abs(result[:, 0]) > 1e-4 * np.abs(expected).max()).any()


def has_tie(K: Array, k: int) -> bool:
    variances = kernel_pca(K, k).var(axis=0)
    return bool(np.isclose(variances[1:], variances[:-1], rtol=1e-9, atol=0).any())


code.mistake(
    "uncentred",
    "`K` was not centred. The features have a mean, which must go before you look for directions.",
    {CENTRED: "K"},
)
code.mistake(
    "half-centred",
    "`K` was centred wrongly. Both features in each inner product lose their mean, so subtract the "
    "row means and the column means, then add the overall mean back.",
    *each(
        CENTRED,
        "H @ K",
        "K @ H",
        "K - K.mean()",
        "K - 2 * K.mean(axis=0) + K.mean()",
    ),
    {"np.ones((n, n)) / n": "np.ones((n, n))"},
)
code.mistake(
    "root-lost",
    "Those are the unit eigenvectors. The scores along a direction spread as far as the data do, "
    "so each column needs scaling by the root of its eigenvalue.",
    {SCORES: "vectors[:, top]"},
)
code.mistake(
    "divided-by-root",
    "Eigenvectors divided by the root are the coefficients of the directions, not the scores. "
    "They have still to be multiplied by the centred `K`.",
    {SCORES: f"vectors[:, top] / {ROOT}"},
)
code.mistake(
    "scores-uncentred",
    "The directions are right, but the uncentred `K` was projected onto them.",
    {SCORES: f"K @ vectors[:, top] / {ROOT}"},
)
code.mistake(
    "smallest-variances",
    "The first column is zero or NaN, as it is if the smallest eigenvalues are kept. `eigh` "
    "returns them in rising order.",
    {TOP: "np.arange(k)"},
    fits=starts_with_nothing,
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only when `K` is tiny. A fixed guard such as `+ 1e-8` is not negligible "
    "beside a small eigenvalue.",
    {ROOT: "np.sqrt(values[top] + 1e-8)"},
    only_when=lambda K, k: np.abs(K).max() < 1e-4,
)
code.mistake(
    "ties-mishandled",
    "Your code goes wrong only when eigenvalues are equal. Sort by position, as `argsort` does, "
    "rather than looking a vector up by its value.",
    {TOP: "[np.argmax(np.isclose(values / v, 1)) for v in np.sort(values)[::-1][:k]]"},
    only_when=has_tie,
)
