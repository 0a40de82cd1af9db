import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.pca import pca

problem = Problem(
    "PCA by hand",
    topic="pca",
    summary="Find the first principal direction of four points, then a score and a projection.",
    minutes=10,
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["pca-facts", "pca-explained-variance", "code-pca"],
)

# Offsets along and across the first direction: each sums to zero, and they are uncorrelated.
OFFSETS = [
    ([2, 2, -2, -2], [1, -1, 1, -1]),
    ([3, 1, -1, -3], [1, -1, -1, 1]),
    ([3, -1, -1, -1], [0, 1, -1, 0]),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    a, b = rng.choice([(1, 1), (1, 2), (2, 1)]) * [1, rng.choice([-1, 1])]
    along, across = np.array(OFFSETS[rng.integers(len(OFFSETS))])
    points = np.outer(along, [a, b]) + np.outer(across, [-b, a]) + rng.integers(1, 6, size=2)
    order = rng.permutation(4)
    return {"points": points[order], "row": rng.choice(np.flatnonzero(across[order]))}


def first_direction(covariance: Array) -> Matrix | None:
    """A matrix that is diagonal, or not symmetric, leaves no fair eigenproblem."""
    if covariance[0, 1] == 0 or not np.allclose(covariance, covariance.T):
        return None
    return Matrix(np.linalg.eigh(covariance).eigenvectors[:, -1], up_to_sign=True)


@problem.ask
def ask(points: list[list[int]], row: int) -> Question:
    X = np.array(points, dtype=float)
    mean = X.mean(axis=0)
    centred = X - mean
    C, point = centred.T @ centred / 4, centred[row]
    q = pca(X, 1).components[0]
    q = q * np.sign(q[0])
    z = point @ q

    covariance = Part(
        "Find the covariance matrix $C$.",
        Matrix(C, called="C"),
        marks=2,
        mistakes=[
            Mistake(
                "uncentred", X.T @ X / 4, "The data were not centred. Subtract the mean first."
            ),
            Mistake("n-minus-one", C * 4 / 3, "This question divides by $n$, not $n - 1$."),
            Mistake("not-averaged", C * 4, "That is the scatter matrix. Divide it by $n$."),
        ],
        hints=["Start with the mean. The centred points are all whole numbers."],
        solution=r"""
            The mean is $<<mean>>$, so

            $$\bar X = <<centred>>, \qquad C = <<C>>.$$

            **Where marks are lost.** Centre the data first, and divide by $n$.

            **The CS189 review** leaves the centring out of its algorithm, and has the covariance
            both with and without $1/n$.
        """,
    )
    direction = Part(
        "Find the first principal direction $q$, as a unit vector. Either sign will do.",
        Matrix(q, up_to_sign=True, called="q"),
        marks=3,
        uses=[covariance],
        carry=first_direction,
        mistakes=[
            Mistake(
                "smallest-eigenvalue",
                [-q[1], q[0]],
                "That is the direction of least variance. Take the larger eigenvalue's vector.",
            ),
            Mistake(
                "not-unit",
                q / np.abs(q).min(),
                "The direction is right, but its length is not 1.",
            ),
        ],
        hints=[r"Solve $\det(C - \lambda I) = 0$. Which root is the greater variance?"],
        solution=r"""
            $C$ has trace $<<trace>>$ and determinant $<<determinant>>$, so its eigenvalues solve
            $\lambda^2 - <<trace>> \lambda + <<determinant>> = 0$. They are $<<larger>>$ and
            $<<smaller>>$. For the larger, $q$ must satisfy

            $$(C - <<larger>> I) q = <<shifted>> q = 0.$$

            Solving either row, and scaling to length 1, gives $q = <<q>>$.

            **Where marks are lost.** Take the larger eigenvalue, and remember to normalise.
        """,
    )
    score = Part(
        "What is the score of the point $<<chosen>>$, along your $q$?",
        Number(z, up_to_sign=True, called="score"),
        marks=2,
        uses=[direction],
        joint=lambda own: Number(z * np.sign(own @ q)),
        carry=lambda own: Number(point @ own) if own.all() else None,
        mistakes=[
            Mistake("score-uncentred", X[row] @ q, "Centre the point before you project it."),
        ],
        hints=["Centre the point, and take a dot product."],
        solution="""
            The centred point is $<<point>>$. Its dot product with $q = <<q>>$ is $<<z>>$. With
            $-q$, the score changes sign.

            **Where marks are lost.** The mean must be subtracted from this point too.
        """,
    )
    projection = Part(
        "Project that centred point onto the line along $q$. Do not add the mean back.",
        Matrix(z * q),
        marks=2,
        uses=[direction, score],
        carry=lambda own, length: Matrix(length * own) if own.all() and abs(length) != 1 else None,
        mistakes=[
            Mistake(
                "score-for-projection",
                [z],
                "That is the score, a number. The projection is the vector that far along $q$.",
            ),
            Mistake("mean-restored", z * q + mean, "The mean was added back. Leave it centred."),
            Mistake("residual", point - z * q, "That is the part that the projection leaves out."),
        ],
        hints=["A score is a number, and a projection is a vector that lies along $q$."],
        solution=r"""
            The projection is the score times $q$, which is $<<z>> \times <<q>> = <<projection>>$.
            It is the same for either sign of $q$.

            **Where marks are lost.** The answer is a vector along $q$. As a check, what is left of
            the point is perpendicular to $q$.
        """,
    )
    data = plot.points(X, "data")
    line = mean + np.outer([-1.1, 1.1], q) * np.abs(centred @ q).max()
    return Question(
        statement=r"""
            The rows of $X$ are $n = 4$ points in the plane:

            $$X = <<X>>.$$

            Write $\bar X$ for the data less their mean, and $C = \frac1n \bar X^\top \bar X$. A
            point's **score** is the coordinate of the centred point along a unit direction.
        """,
        parts=[covariance, direction, score, projection],
        figures=[
            plot.figure(
                "The four rows of X as points in the plane.", data, x="x₁", y="x₂", equal=True
            )
        ],
        solution_figures=[
            plot.figure(
                "The first direction runs through the mean, along the length of the data. The "
                "chosen point drops onto that line at a right angle.",
                data,
                plot.curve(line[:, 0], line[:, 1], "line along q", dashed=True),
                plot.arrows(mean, mean + z * q, "projection"),
                plot.arrows(mean + z * q, X[row], "what is left out"),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=["Look at the figure, and guess the direction before you calculate it."],
        solution="""
            PCA moves the origin to the mean, and turns the axes to the eigenvectors of the
            covariance. The eigenvalues of $C$ are the variances along those axes.
        """,
        values={
            "X": X,
            "chosen": tuple(X[row]),
            "mean": tuple(mean),
            "centred": centred,
            "C": C,
            "trace": np.trace(C),
            "determinant": np.linalg.det(C),
            "shifted": C - (q @ C @ q) * np.eye(2),
            "larger": q @ C @ q,
            "smaller": np.trace(C) - q @ C @ q,
            "q": tuple(q),
            "point": tuple(point),
            "z": z,
            "projection": tuple(z * q),
        },
    )
