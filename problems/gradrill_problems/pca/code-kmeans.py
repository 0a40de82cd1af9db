import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, difference, each, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.clustering import (
    Clustering,
    cluster_means,
    kmeans,
    nearest_centres,
    squared_distances,
)

problem = Problem(
    "k-means clustering",
    topic="pca",
    summary="Run Lloyd's algorithm from given centres until the clusters settle.",
    minutes=15,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["kmeans-step", "code-em-step", "pca-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Two pairs of points. The second centre starts near enough to steal one of the first pair.
    far, up = rng.choice([8, 11]), rng.choice([1, 4])  # so that every mean is whole
    layout = np.array([[0, 0], [2, 2], [far, up], [far, up + 2], [0, 1], [3, 2]])
    placed = layout * rng.choice([-1, 1], 2) + rng.integers(0, 6, size=2)
    return {"points": rng.permutation(placed[:4]), "centres": rng.permutation(placed[4:])}


@problem.ask
def ask(points: list[list[int]], centres: list[list[int]]) -> CodeQuestion:
    X, start = np.array(points, dtype=float), np.array(centres, dtype=float)
    first, final = kmeans(X, start, 1), kmeans(X, start, 10)
    return CodeQuestion(
        code.with_examples(Call(kmeans, X, start, 10)),
        statement=r"""
            k-means looks for $k$ centres that make the **cost** small: the sum, over the points,
            of the squared Euclidean distance to the nearest centre. Each iteration of Lloyd's
            algorithm has two steps.

            1. **Assign** every point to its nearest centre. A tie goes to the lowest index.
            2. **Move** every centre to the mean of the points assigned to it.

            It stops when the centres no longer move, or after `max_iterations` iterations.
        """,
        task=r"""
            Write `kmeans(X, centres, max_iterations)`, returning `(centres, labels, cost)`.

            | Result | Shape | Holds |
            |---|---|---|
            | `centres` | `(k, d)` | The final centres |
            | `labels` | `(n,)` | For each point, the row of the nearest **final** centre |
            | `cost` | `()` | The cost of the final centres |

            - `X`, of shape `(n, d)`, and the starting `centres`, of shape `(k, d)`, are
              float64, with $1 \le k < n$. Points may repeat.
            - `max_iterations` is at least 1. No cluster ever becomes empty.
            - You may return the centres in any order, if the labels, from 0, agree with it.
            - The labels must be exact, and the other results right to within $10^{-4}$ of
              their largest expected magnitude. The data may be on any scale.
        """,
        figures=[
            plot.figure(
                "The example's four points form two pairs. Both centres start beside one pair, "
                "and in two moves they come to rest in the middle of a pair each.",
                plot.points(X, "X"),
                plot.points(start, "starting centres"),
                plot.arrows([*start, *first.centres], [*first.centres, *final.centres], "moves"),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=[
            "`X[:, None] - centres` has shape `(n, k, d)`. Which axis do you sum over, and along "
            "which do you then look for the least?",
            "If you compare the centres with their old values, be sure that those are a copy.",
            "When the iterations run out, are your labels those of the centres that you return?",
        ],
        solution=r"""
            Assigning minimises the cost over the labels, and moving minimises it over the centres,
            so it never rises. Once the labels repeat, so do the means, which makes an exact test
            for stopping that needs no tolerance. The result is a fixed point, but need not be the
            best clustering.

            In the example the first labels are $<<labels>>$, which move the centres to the rows
            of $<<moved>>$. The labels then become $<<relabelled>>$, and the centres $<<final>>$.
            No point changes cluster after that, and the cost is $<<cost>>$.
        """,
        values={
            "labels": tuple(nearest_centres(X, start)),
            "moved": first.centres,
            "relabelled": tuple(first.labels),
            "final": final.centres,
            "cost": final.cost,
        },
    )


def compare(result: Clustering, expected: Clustering, X: Array, *_: object) -> str | None:
    # Clusters may be renumbered, so match each of the student's centres to the nearest of ours.
    ours = nearest_centres(result.centres, expected.centres)
    if len(set(ours)) < len(ours):
        ours = np.arange(len(ours))
    labels = np.argsort(ours)[expected.labels]
    return (
        difference("centres", result.centres, expected.centres[ours])
        or difference("labels", result.labels, labels)
        or difference("cost", np.array(result.cost), np.array(expected.cost))
    )


def iterations(X: Array, centres: Array, max_iterations: int) -> Stages:
    for limit in range(1, min(max_iterations, 20) + 1):
        yield f"iteration {limit}", Call(kmeans, X, centres, limit)


code = Code(
    functions=[kmeans],
    libraries=["numpy", "scipy"],
    forbidden=["scipy.cluster.vq.kmeans", "scipy.cluster.vq.kmeans2"],
    compare=compare,
    canonical=lambda result, *_: [np.sort(result.centres, axis=0), *result[1:]],
    stages=iterations,
    solution='''
        import numpy as np


        def nearest(X, centres):
            return ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


        def kmeans(X, centres, max_iterations):
            """Cluster X, of shape (n, d), starting from centres, of shape (k, d).

            Return (centres, labels, cost), of shapes (k, d), (n,) and ().
            """
            labels = nearest(X, centres)
            for _ in range(max_iterations):
                centres = np.array([X[labels == j].mean(axis=0) for j in range(len(centres))])
                before, labels = labels, nearest(X, centres)
                if np.array_equal(labels, before):
                    break
            cost = np.sum((X - centres[labels]) ** 2)
            return centres, labels, cost
    ''',
)


def moves(X: Array, centres: Array, ties: bool) -> int:
    """The iterations needed, or 0 if a cluster empties or rounding could decide a label.

    With `ties` the first assignment must have one. It is exact, since all the numbers are whole.
    """
    k, before = len(centres), np.full(len(X), -1)
    for count in range(30):
        distances = np.sort(squared_distances(X, centres))
        tied = k > 1 and (distances[:, 1] - distances[:, 0] <= 1e-3 * X.var()).any()
        labels = nearest_centres(X, centres)
        if tied != (ties and count == 0) or len(set(labels)) < k or not distances[:, 0].any():
            return 0
        if np.array_equal(labels, before):
            return count
        before, centres = labels, cluster_means(X, labels, k)
    return 0


def run(
    rng: Generator, n: int, d: int, k: int, needs: int, size: int = 10, ties: bool = False
) -> tuple[Array, Array]:
    """Whole-number points and centres, that take at least `needs` iterations to settle."""
    while True:
        X, centres = np.split(rng.integers(size, size=(n + k, d)).astype(float), [n])
        if moves(X, centres, ties) >= needs:
            return X, centres


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, d, k, needs in ((4, 1, 2, 2), (4, 2, 2, 1), (5, 2, 2, 2), (6, 2, 3, 2)):
        yield Call(kmeans, *run(rng, n, d, k, needs), 20)


@code.cases("Stopping at max_iterations")
def cut_short(rng: Generator) -> Cases:
    for n, d, k, limit in ((6, 1, 2, 1), (8, 2, 2, 1), (15, 2, 3, 2), (30, 3, 4, 3)):
        yield Call(kmeans, *run(rng, n, d, k, limit + 1, size=30), limit)


@code.cases("Tied distances")
def tied(rng: Generator) -> Cases:
    left, gap = rng.integers(0, 5), rng.integers(1, 5)
    X = left + gap * np.array([[0.0], [1], [2]])
    for ends in ([0, 2], [2, 0]):  # the middle point stays with whichever centre gets it first
        yield Call(kmeans, X, X[ends], 20)
    yield Call(kmeans, *run(rng, 7, 2, 3, 1, size=6, ties=True), 1)


@code.cases("One cluster, lone points and repeated points")
def degenerate(rng: Generator) -> Cases:
    yield Call(kmeans, *run(rng, 5, 3, 1, 1), 20)
    yield Call(kmeans, *run(rng, 4, 2, 3, 1), 20)
    while True:
        X, centres = run(rng, 6, 2, 2, 2)
        repeated = np.repeat(X, [3, 1, 2, 1, 1, 4], axis=0)  # unevenly, so that the means shift
        if moves(repeated, centres, ties=False):
            break
    yield Call(kmeans, repeated, centres, 20)
    yield Call(kmeans, X, kmeans(X, centres, 20).centres, 20)  # settled from the start
    far = np.full((1, 2), 50.0)  # one centre never moves, while the others still do
    yield Call(kmeans, np.vstack([X, far]), np.vstack([centres, far]), 20)


# From centres at the first two of these, just one point changes cluster in each of 24 iterations.
CREEPING = [-1000, -631, -561, -485, -441, -408, -381, -359, -339, -321, -305, -289, -274, -259]
CREEPING += [-244, -229, -213, -196, -178, -157, -134, -106, -70, -21, 57, 1000]


@code.cases("Larger data, a long run and extreme scales")
def larger(rng: Generator) -> Cases:
    for n, d, k, needs in ((12, 20, 3, 2), (40, 2, 5, 5), (60, 4, 4, 5)):
        yield Call(kmeans, *run(rng, n, d, k, needs, size=100), 100)
    for scale in (2.0**-40, 2.0**14):
        X, centres = run(rng, 12, 2, 3, 3)
        yield Call(kmeans, (X - 5) * scale, (centres - 5) * scale, 100)
    X = rng.choice([-1.0, 1]) * np.c_[CREEPING] + rng.integers(-50, 50)
    yield Call(kmeans, rng.permutation(X), X[:2], 100)


DISTANCES, MEAN = "((X[:, None] - centres) ** 2).sum(axis=2)", "X[labels == j].mean(axis=0)"
LOOP, STOP = "range(max_iterations)", "np.array_equal(labels, before)"
COST, RESULTS = "np.sum((X - centres[labels]) ** 2)", "return centres, labels, cost"
KEEP_OLD = {"centres = np.array": "old, centres = centres, np.array"}
ONE_STILL = "(centres == old).all(axis=1).any()"

code.mistake(
    "one-pass-only",
    "Only one iteration was run. If you do have a loop, check that its stopping test does not "
    "compare an array with itself: `old = centres` makes no copy.",
    {STOP: "True"},
    {STOP: "True", "cost = ": "labels = before\n    cost = "},
)
code.mistake(
    "iterations-miscounted",
    "The number of iterations is wrong. Unless they settle first, the centres move exactly "
    "`max_iterations` times.",
    *each(LOOP, "range(max_iterations + 1)", "range(1000)"),
)
code.mistake(
    "stale-labels",
    "When the iterations run out, the labels are those from before the last move. Assign the "
    "points once more, to the final centres.",
    {"cost = ": "labels = before\n    cost = "},
    {RESULTS: "return centres, before, cost"},
    KEEP_OLD | {RESULTS: "return centres, before, np.sum((X - old[before]) ** 2)"},
)
code.mistake(
    "stopped-early",
    "The run stopped as soon as one centre stood still. Go on until they all do.",
    KEEP_OLD | {STOP: ONE_STILL},
    KEEP_OLD | {STOP: ONE_STILL, "break": "centres, labels = old, before; break"},
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only when the data are tiny. A fixed tolerance on the centres, as in "
    "`np.allclose`, stops it too soon there. Test instead whether any label has changed.",
    KEEP_OLD | {STOP: "np.abs(centres - old).max() < 1e-6"},
    only_when=lambda X, *_: np.abs(X).max() < 0.01,
)
code.mistake(
    "manhattan-distance",
    "Points were assigned by the sum of absolute differences. Use Euclidean distance.",
    {DISTANCES: "np.abs(X[:, None] - centres).sum(axis=2)"},
)
code.mistake(
    "ties-to-last",
    "A point equally near to two centres went to the later one. It goes to the lowest index.",
    {f"{DISTANCES}.argmin(axis=1)": f"len(centres) - 1 - {DISTANCES}[:, ::-1].argmin(axis=1)"},
)
code.mistake(
    "wrong-axis",
    "A cluster was averaged over all its entries. Average over its points only, with `axis=0`.",
    {MEAN: "np.full(X.shape[1], X[labels == j].mean())"},
)
code.mistake(
    "median-for-mean",
    "The centres moved to medians. It is the mean that minimises squared distance.",
    {MEAN: "np.median(X[labels == j], axis=0)"},
)
code.mistake(
    "unsquared-cost",
    "The cost sums distances, or is the root of the sum. It should sum squared distances.",
    *each(COST, "np.linalg.norm(X - centres[labels], axis=1).sum()", f"np.sqrt({COST})"),
)
code.mistake(
    "mean-for-sum",
    "The cost was averaged. It is a sum over the points.",
    *each(COST, f"{COST} / len(X)", f"{COST} / X.size"),
)

code.equivalent(".mean(axis=2)", "Dividing every distance by d leaves the nearest as it is.")
