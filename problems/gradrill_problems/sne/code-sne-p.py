import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages, each
from gradrill_graders.references.sne import (
    bandwidths,
    conditional_affinities,
    joint_affinities,
    perplexities,
    squared_distances,
)

problem = Problem(
    "SNE's affinities at a given perplexity",
    topic="sne",
    summary="Search for each point's width, and build the joint matrix P that a map must match.",
    minutes=25,
    difficulty="hard",
    source="CS189 midterm review, part B",
    kind="code",
    related=["sne-affinities", "code-tsne-kl", "tsne-q-kl"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    near, far = np.sort(rng.choice(np.arange(1, 5), 2, replace=False))
    positions = rng.permutation([0, near, near + far]) + rng.integers(0, 4)
    return {"positions": positions, "share": rng.choice([0.7, 0.75, 0.8, 0.85, 0.9])}


@problem.ask
def ask(positions: list[int], share: float) -> CodeQuestion:
    # With two neighbours, the perplexity alone says what share the nearer one gets.
    X = np.array(positions, dtype=float)[:, None]
    perplexity = float(perplexities(np.array([share, 1 - share])))
    sigmas, widths = bandwidths(X, perplexity), np.geomspace(0.3, 10, 50)
    curves = np.array([perplexities(conditional_affinities(X, np.full(3, s))) for s in widths])
    examples = (
        Call(conditional_affinities, X, np.array([2.0, 3, 4])),
        Call(joint_affinities, X, perplexity),
    )
    return CodeQuestion(
        code.with_examples(*examples),
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are data points. In SNE, point $i$ picks
            another point $j$ as its neighbour with probability

            $$p_{j \mid i} \propto \exp\left(-\frac{\|x_i - x_j\|^2}{2\sigma_i^2}\right),
            \qquad p_{i \mid i} = 0.$$

            Each $\sigma_i$ is chosen so that this distribution has a given **perplexity**, $e^H$,
            where $H$ is its entropy, with natural logs. The joint affinities are then
            $P_{ij} = (p_{j \mid i} + p_{i \mid j}) / (2n)$.
        """,
        task=r"""
            Write two functions, each returning an array of shape `(n, n)`.

            | Function | Entry `[i, j]` |
            |---|---|
            | `conditional_affinities(X, sigmas)` | $p_{j \mid i}$, given the `(n,)` widths |
            | `joint_affinities(X, perplexity)` | $P_{ij}$, given a float |

            - The arrays are float64, with $3 \le n \le 30$ and $d \ge 1$. Points may coincide.
            - The perplexity can always be reached. Every $\sigma_i$, given or sought, lies
              between $10^{-3}$ and $10^3$.
            - A point may be so far from others that `exp` underflows to 0, even for all its
              neighbours. Take $0 \ln 0 = 0$.
              Any search will do: getting each entropy to within $10^{-6}$ is enough.
        """,
        hints=[
            "A row is a softmax. What can you subtract from its exponents without changing it?",
            r"Perplexity rises with $\sigma_i$. If a guess gives too much, where is the answer?",
            "Keep a lower and an upper bound for each point, and halve the gap a few dozen times.",
        ],
        solution=r"""
            Row $i$ is the softmax of $-\|x_i - x_j\|^2 / (2\sigma_i^2)$, with $-\infty$ on the
            diagonal. Subtracting the row's largest exponent keeps one weight at 1, so the sum
            cannot underflow. The entropy rises with $\sigma_i$, so bisect: if it is above the log
            of the perplexity, the guess is the new upper bound, and otherwise the new lower one.

            In the second example each point has two neighbours, and a perplexity of
            $<<perplexity>>$ means that the nearer gets $<<share>>$. That takes the widths
            $<<sigmas>>$, and gives the rows

            $$<<rows>>.$$

            Adding the transpose and dividing by $2n = 6$ gives $P$.
        """,
        values={
            "perplexity": perplexity,
            "sigmas": tuple(sigmas.round(3)),
            "rows": conditional_affinities(X, sigmas),
        },
        figures=[
            plot.figure(
                "For each of the example's three points, perplexity rises from 1 towards 2 as σ "
                "grows. Each crosses the target, <<perplexity>>, at its own σ.",
                *(plot.curve(widths, curves[:, k], f"point at {positions[k]}") for k in range(3)),
                plot.curve([0, 10], [perplexity] * 2, "target", dashed=True),
                title="The second example",
                x="σ",
                y="perplexity",
            )
        ],
    )


def stages(X: Array, setting: Array | float) -> Stages:
    """Tells a fault in the rows from one in the search. `setting` is the widths or a perplexity."""
    if not isinstance(setting, np.ndarray):
        rows = Call(conditional_affinities, X, bandwidths(X, setting))
        yield "`conditional_affinities`, even when it is given the right widths", rows
        yield "the search for the widths, or the symmetrising", Call(joint_affinities, X, setting)


code = Code(
    functions=[conditional_affinities, joint_affinities],
    libraries=["numpy", "scipy"],
    stages=stages,
    solution='''
        import numpy as np


        def conditional_affinities(X, sigmas):
            """Return the (n, n) matrix whose entry [i, j] is p(j|i). sigmas has shape (n,)."""
            squared = np.sum((X[:, None] - X[None]) ** 2, axis=2)
            logits = -squared / (2 * sigmas[:, None] ** 2)
            np.fill_diagonal(logits, -np.inf)
            weights = np.exp(logits - logits.max(axis=1, keepdims=True))
            return weights / weights.sum(axis=1, keepdims=True)


        def joint_affinities(X, perplexity):
            """Return P, of shape (n, n), with each sigma chosen to give this perplexity."""
            n = len(X)
            low, high = np.full(n, 1e-3), np.full(n, 1e3)
            for _ in range(40):
                sigmas = np.sqrt(low * high)
                rows = conditional_affinities(X, sigmas)
                entropy = -np.sum(rows * np.log(np.where(rows > 0, rows, 1)), axis=1)
                too_wide = entropy > np.log(perplexity)
                low = np.where(too_wide, low, sigmas)
                high = np.where(too_wide, sigmas, high)
            return (rows + rows.T) / (2 * n)
    ''',
)


def cloud(rng: Generator, n: int, d: int) -> Array:
    """No two points are very close, and none nearly ties for its nearest neighbour."""
    while True:
        X = rng.normal(size=(n, d)).round(2)
        nearest = np.sort(squared_distances(X), axis=1)
        if nearest[:, 1].min() > 0.02 and (nearest[:, 2] - nearest[:, 1]).min() > 0.02:
            return X


def both(X: Array, perplexity: float) -> Cases:
    """The rows are asked for at widths of the size that the search would find."""
    sigmas = np.array([float(f"{sigma:.2g}") for sigma in bandwidths(X, perplexity)])
    yield Call(conditional_affinities, X, sigmas)
    yield Call(joint_affinities, X, perplexity)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for positions, perplexity in (([0.0, 1, 3], 1.5), ([0.0, 1, 3, 7], 2.0)):
        yield from both(rng.permutation(positions)[:, None] + rng.integers(4), perplexity)


@code.cases("Clouds of points")
def clouds(rng: Generator) -> Cases:
    for n, d, perplexity in ((5, 2, 2.5), (4, 4, 2.0), (6, 9, 1.3), (12, 3, 10.0), (30, 6, 8.0)):
        yield from both(cloud(rng, n, d), perplexity)


@code.cases("Ties and coincident points")
def ties(rng: Generator) -> Cases:
    yield from both(rng.permutation(np.argwhere(np.ones((2, 3)))).astype(float), 4.0)
    yield from both(cloud(rng, 6, 2)[[0, 1, 2, 0, 3, 4, 5]], 3.5)


@code.cases("Very small and very large widths")
def scaled(rng: Generator) -> Cases:
    # Scaling the data scales the widths, which are taken close to each end of their range.
    X = cloud(rng, 7, 3)
    sigmas = bandwidths(X, 4.0)
    for scale in (1.5e-3 / sigmas.min(), 700 / sigmas.max()):
        yield from both(scale * X, 4.0)


@code.cases("Distant points")
def distant(rng: Generator) -> Cases:
    X = cloud(rng, 10, 3)
    yield from both(np.r_[X[:5], X[5:] + 100], 2.5)
    yield from both(np.r_[X[:6], X[6:7] + 10_000], 2.5)


def raw_weights(X: Array, setting: Array | float) -> Array:
    """Each row's unshifted weights off the diagonal, at the widths given or sought."""
    sigmas = setting if isinstance(setting, np.ndarray) else bandwidths(X, setting)
    weights = np.exp(-squared_distances(X) / (2 * sigmas[:, None] ** 2))
    return np.asarray(weights[~np.eye(len(X), dtype=bool)].reshape(len(X), -1))


ENTROPY, TARGET = (
    "-np.sum(rows * np.log(np.where(rows > 0, rows, 1)), axis=1)",
    "np.log(perplexity)",
)
WIDTH, SAFE_ROWS = "(2 * sigmas[:, None] ** 2)", "np.where(rows > 0, rows, 1)"

code.mistake(
    "self-included",
    "Each point was counted as its own neighbour. Remove the diagonal before you normalise.",
    {"np.fill_diagonal(logits, -np.inf)": "pass"},
    {
        "np.fill_diagonal(logits, -np.inf)": "pass",
        "return weights /": "return (weights - np.eye(len(X))) /",
    },
)
code.mistake(
    "coincident-dropped",
    "Every pair at distance 0 was left out. Only the diagonal should be: two points that coincide "
    "are each other's nearest neighbours.",
    {"np.fill_diagonal(logits, -np.inf)": "logits[squared == 0] = -np.inf"},
)
code.mistake(
    "wrong-width",
    "The exponent must divide by 2σ². Check the 2 and the square.",
    *each(WIDTH, "sigmas[:, None] ** 2", "(2 * sigmas[:, None])", "(2 * sigmas[:, None]) ** 2"),
)
code.mistake(
    "wrong-axis",
    "The widths or the sums were broadcast along the wrong axis. Row i uses σᵢ and its own total, "
    "so both need shape (n, 1).",
    {WIDTH: "(2 * sigmas**2)"},
    {
        "weights.sum(axis=1, keepdims=True)": "weights.sum(axis=1)",
        " - logits.max(axis=1, keepdims=True)": "",
    },
)
code.mistake(
    "one-sigma",
    "All the points share one σ. Each needs its own, so that every row has the given perplexity.",
    *each("entropy >", "entropy.mean() >", "np.log(np.exp(entropy).mean()) >"),
)
code.mistake(
    "bits-and-nats",
    "Bits were mixed with nats. The entropy and the log of the perplexity need the same base.",
    {TARGET: "np.log2(perplexity)"},
    {"np.log(np.where": "np.log2(np.where"},
)
code.mistake(
    "entropy-sign",
    "The search runs off to one end of its range. Check that the diagonal's 0 · ln 0 does not make "
    "the entropy NaN. Then check its minus sign, that it is compared with the log of the "
    "perplexity, and which bound moves.",
    {"-np.sum(rows": "np.sum(rows"},
    {TARGET: "perplexity"},
    {"entropy >": "entropy <"},
    # A NaN fails every comparison, so the end that is reached depends on how the test is put.
    {SAFE_ROWS: "rows"},
    {SAFE_ROWS: "rows", f"entropy > {TARGET}": f"~(entropy < {TARGET})"},
)
code.mistake(
    "not-symmetrised",
    "The rows were not symmetrised. Each entry of P combines both directions of its pair.",
    *each("(rows + rows.T) / (2 * n)", "rows", "rows / n"),
)
code.mistake(
    "underflow",
    "Your code goes wrong only when a point is far from all the others, so that its weights all "
    "underflow. Subtract each row's largest exponent first.",
    {" - logits.max(axis=1, keepdims=True)": ""},
    only_when=lambda X, setting: not raw_weights(X, setting).any(axis=1).all(),
)
code.mistake(
    "zero-log-zero",
    "Your search goes wrong only when some probabilities underflow to 0. NumPy makes 0 · ln 0 a "
    "NaN, so leave those terms out of the entropy.",
    {ENTROPY: "-np.sum(rows * np.log(rows + np.eye(n)), axis=1)"},
    only_when=lambda X, setting: np.ndim(setting) == 0 and not raw_weights(X, setting).all(),
)
code.mistake(
    "narrow-search",
    "Your search goes wrong only when a width is very small or very large. It must cover the whole "
    "of the stated range, in enough steps to be accurate at both ends.",
    {"np.full(n, 1e3)": "np.full(n, 1e2)"},
    only_when=lambda X, setting: (
        np.ndim(setting) == 0 and np.abs(np.log10(bandwidths(X, setting))).max() > 1.5
    ),
)

code.equivalent("range(41)", "More steps only refine the widths.")
code.equivalent("np.full(n, 2000.0)", "A wider bracket holds the same widths.")
code.equivalent("entropy >= np.log", "An exact hit may become either bound.")
code.equivalent("np.where(rows > 0, rows, 2)", "That log is multiplied by zero.")
