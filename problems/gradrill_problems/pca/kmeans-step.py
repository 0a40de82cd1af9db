import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.clustering import (
    cluster_means,
    kmeans_cost,
    nearest_centres,
    squared_distances,
)

problem = Problem(
    "One iteration of k-means",
    topic="pca",
    summary="Assign points to centres, move the centres, and see what that does to the cost.",
    minutes=10,
    difficulty="easy",
    source="Extends the CS189 midterm review, part B",
    kind="by-hand",
    related=["code-kmeans", "mixture-responsibilities", "pca-order"],
)

GRID = np.array([(a, b) for a in range(9) for b in range(9)])
NAMES = "ABCDEF"


def untied(X: Array, centres: Array) -> Array:
    """For each point, whether one centre is clearly the nearest, without being on top of it."""
    first, second = np.sort(squared_distances(X, centres)).T[:2]
    clear: Array = (first > 0) & (second >= first + 1)
    return clear


@problem.draw
def draw(rng: Generator) -> Parameters:
    sizes = [(2, 4), (4, 2), (3, 3), (2, 2, 2)][rng.integers(4)]
    while True:
        centres = GRID[rng.permutation(len(GRID))[: len(sizes)]]
        free = GRID[untied(GRID, centres)]
        cells = [free[nearest_centres(free, centres) == j] for j in range(len(sizes))]
        if min(map(len, cells)) < 15:
            continue
        X = rng.permutation(np.vstack([cluster(rng, cells[j], n) for j, n in enumerate(sizes)]))
        labels = nearest_centres(X, centres)
        means = cluster_means(X, labels, len(sizes))
        if untied(X, means).all() and np.sum(nearest_centres(X, means) != labels) == 1:
            return {"points": X, "centres": centres}


def cluster(rng: Generator, cell: Array, size: int) -> Array:
    """Different points of the cell, whose mean is a multiple of a half."""
    while True:
        tries = cell[rng.random((20, len(cell))).argsort()[:, :size]]
        if len(neat := tries[~(2 * tries.sum(axis=1) % size).any(axis=1)]):
            return np.array(neat[0])


@problem.ask
def ask(points: list[list[int]], centres: list[list[int]]) -> Question:
    X, start, k = np.array(points), np.array(centres), len(centres)
    labels = nearest_centres(X, start)
    means = cluster_means(X, labels, k)
    cost, stale = kmeans_cost(X, means, labels), kmeans_cost(X, start, labels)
    again = nearest_centres(X, means)
    (mover,) = np.flatnonzero(again != labels)
    sizes = np.bincount(labels)[:, None]

    def from_zero(own: Array) -> Array:
        """The student's labels as indices. They are worth following if they use every cluster."""
        if set(own - own.min()) != set(range(k)):
            raise ValueError("These are not k clusters.")
        return np.array(own - own.min(), dtype=int)

    assignment = Part(
        "Assign the points. Give the number of each one's centre, as a vector in the order A to F.",
        Matrix(labels + 1, exact=True),
        marks=2,
        mistakes=[
            Mistake("numbered-from-zero", labels, "Here the centres are numbered from 1."),
            Mistake(
                "farthest-centre",
                squared_distances(X, start).argmax(axis=1) + 1,
                "Those are the farthest centres. Each point goes to its nearest.",
            ),
        ],
        hints=["Make a table of squared distances. You need no roots to see which is nearest."],
        solution="""
            <<before>>

            The least entry of each column gives the assignment $<<labels>>$.

            **Where marks are lost.** The centres are numbered from 1, and none moves until every
            point is assigned.
        """,
    )
    update = Part(
        r"Move the centres. Give them as a $<<k>> \times 2$ matrix, with centre $j$ in row $j$.",
        Matrix(means),
        marks=2,
        mistakes=[
            Mistake("not-averaged", means * sizes, "Those are sums. Divide each by its count."),
            Mistake(
                "n-for-cluster-size",
                means * sizes / len(X),
                "Divide each sum by the number of points in that cluster, not by all six.",
            ),
            Mistake(
                "centre-as-point",
                (means * sizes + start) / (sizes + 1),
                "The old centre is not a data point, so leave it out of the mean.",
            ),
        ],
        uses=[assignment],
        carry=lambda own: Matrix(cluster_means(X, from_zero(own), k)),
        hints=["Average each cluster's points, one coordinate at a time."],
        solution="""
            The assignment is $<<labels>>$. Adding each cluster's points and dividing by their
            number gives the rows of $<<means>>$.

            **Where marks are lost.** The old centre is not one of the points, and each cluster has
            its own divisor.
        """,
    )
    objective = Part(
        "What is $J$ now, with the centres moved but the points not yet reassigned?",
        Number(cost, called=["J", "cost"]),
        marks=2,
        mistakes=[
            Mistake("stale-centres", stale, "That is the cost before the centres moved."),
            Mistake(
                "unsquared-cost",
                np.linalg.norm(X - means[labels], axis=1).sum(),
                "That sums the distances. The cost sums their squares, so no roots are needed.",
            ),
            Mistake("mean-for-sum", cost / len(X), "$J$ is a sum over the points, not a mean."),
            Mistake(
                "reassigned-early",
                kmeans_cost(X, means, again),
                "That is the cost after the next assignment. Keep the clusters as they were.",
            ),
        ],
        uses=[assignment, update],
        carry=lambda own, moved: Number(kmeans_cost(X, moved, from_zero(own))),
        hints=["The centres have moved, so the old distances are out of date."],
        solution="""
            From each point to its own cluster's new centre, the squared distances add up to
            $J = <<terms>> = <<cost>>$. Before the move the cost was $<<stale>>$.

            **Where marks are lost.** Keep the old assignment, even where another centre is now
            nearer.
        """,
    )
    reassignment = Part(
        "The next iteration begins by assigning the points again. Give the new vector of numbers.",
        Matrix(again + 1, exact=True),
        marks=2,
        mistakes=[
            Mistake(
                "stale-centres",
                labels + 1,
                "Those are the old clusters. Measure the distances to the centres as they now are.",
            ),
            Mistake("numbered-from-zero", again, "Here the centres are numbered from 1."),
        ],
        uses=[update],
        carry=lambda own: (
            Matrix(nearest_centres(X, own) + 1, exact=True)
            if len(set(nearest_centres(X, own))) == k and not np.allclose(own, start)
            else None
        ),
        hints=["Compare each point's distances to all the new centres."],
        solution="""
            With the same assignment, $J = <<terms>> = <<cost>>$. Point <<mover>> is now nearer to
            another centre, so the next assignment is $<<again>>$ and the cost falls again, to
            $<<next>>$. Neither step can raise $J$, which is why the algorithm stops.

            Point <<mover>> is now nearer to another centre, so the assignment is $<<again>>$. The
            cost falls again, to $<<next>>$.

            **Where marks are lost.** Every point must be checked against every new centre.
        """,
    )

    def table(corner: str, rows: dict[str, list[str]]) -> str:
        lines = [[corner, *NAMES], ["---"] * 7, *([name, *row] for name, row in rows.items())]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def distances(to: Array) -> str:
        rows = enumerate(squared_distances(X, to).T, 1)
        return table("Squared distance", {f"to $c_{j}$": [f"{d:g}" for d in r] for j, r in rows})

    data = plot.points(X, "points", NAMES)
    return Question(
        statement=r"""
            Six points are to be put into $k = <<k>>$ clusters.

            <<table>>

            The centres start at <<starts>>. An iteration of k-means first **assigns** each point
            to its nearest centre, by Euclidean distance, and then **moves** each centre to the
            mean of its points. The cost $J$ is the sum, over the points, of the squared distance
            to the centre to which the point is assigned.
        """,
        parts=[assignment, update, objective, reassignment],
        figures=[
            plot.figure(
                "The six points and the starting centres, at the positions given above.",
                data,
                plot.points(start, "starting centres", ["c₁", "c₂", "c₃"][:k]),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        solution_figures=[
            plot.figure(
                "Each centre moves to the mean of its points. Point <<mover>> is then nearer to "
                "another centre than to its own.",
                data,
                plot.points(means, "new centres"),
                plot.arrows(start, means, "moves"),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=["Sketch the points and centres, and use the sketch to check each step."],
        solution="""
            Neither step can raise $J$, and there are finitely many assignments, which is why the
            algorithm stops.
        """,
        values={
            "k": k,
            "table": table("Point", {"Position": [f"$({a}, {b})$" for a, b in X]}),
            "starts": ", ".join(f"$c_{j} = ({a}, {b})$" for j, (a, b) in enumerate(start, 1)),
            "before": distances(start),
            "after": distances(means),
            "labels": tuple(labels + 1),
            "again": tuple(again + 1),
            "means": means,
            "stale": stale,
            "terms": " + ".join(f"{d:g}" for d in ((X - means[labels]) ** 2).sum(axis=1)),
            "cost": cost,
            "next": kmeans_cost(X, means, again),
            "mover": NAMES[mover],
        },
    )
