import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "What PCA finds",
    topic="pca",
    summary="Spot a principal direction by eye, and say what PCA maximises and minimises.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-by-hand", "pca-svd-facts", "pca-limitations", "code-pca"],
)

# Statements in one list would give each other away, so a variant takes one from each.
THEMES = [
    [
        true(
            "Of all lines through the mean, the one along the first direction has the least sum "
            "of squared perpendicular distances to the points.",
            "By Pythagoras, the variance kept and the squared error add up to a constant.",
        ),
        false(
            "Of all lines through the mean, the one along the first direction has the least sum "
            "of squared vertical distances to the points.",
            "That is least-squares regression. PCA measures distance at right angles to the line.",
            "vertical-error",
        ),
    ],
    [
        true(
            "If the scores along the first principal direction have zero variance, all the points "
            "coincide.",
            "No direction has more variance than the first, so there is none in any.",
        ),
        false(
            "If there is any direction along which the scores have zero variance, all the points "
            "coincide.",
            "Points on a line have no variance across it. The claim needs the first direction.",
            "any-direction",
        ),
    ],
    [
        true(
            "The principal directions can always be chosen perpendicular to one another.",
            "The covariance is symmetric, so it has an orthonormal basis of eigenvectors.",
        ),
        false(
            "If two features are correlated, the principal directions meet at an acute angle.",
            "Correlation turns the directions, but they stay perpendicular.",
            "not-orthogonal",
        ),
    ],
    [
        true(
            r"For a unit direction $q$, the projection of a centred point $x$ is $(x^\top q) q$.",
            r"The score $x^\top q$ says how far along $q$ to go.",
        ),
        false(
            r"For a unit direction $q$, the projection of a centred point $x$ is $(x^\top q) x$.",
            "That is a multiple of $x$. The projection has to lie along $q$.",
            "projection-along-point",
        ),
    ],
    [
        true(
            "The variance of the scores along a unit eigenvector of the covariance is its "
            "eigenvalue.",
            r"That variance is $q^\top C q = \lambda q^\top q$.",
        ),
        false(
            "The first principal direction is the eigenvector of the covariance whose eigenvalue "
            "is nearest to zero.",
            "An eigenvalue is the variance along its direction, so take the largest.",
            "smallest-eigenvalue",
        ),
    ],
    [
        true(
            "Adding the same vector to every point leaves the principal directions as they were.",
            "Centring takes it away again.",
        ),
        false(
            "Rotating all the points about their mean can change the share of variance that the "
            "first direction explains.",
            "The directions turn with the data, and the eigenvalues stay as they were.",
            "rotation-matters",
        ),
    ],
    [
        true(
            "With $n$ points, at most $n - 1$ principal directions have any variance.",
            "The centred points sum to zero, so they span at most $n - 1$ dimensions.",
        ),
        false(
            "PCA reduces the dimension by keeping the $k$ original features that vary most.",
            "A direction is a combination of features, and usually involves all of them.",
            "feature-selection",
        ),
    ],
    [
        true(
            "Projecting onto the first $k$ directions never takes two points further apart.",
            "It drops some of the squared terms from their distance, and keeps the rest.",
        ),
        false(
            "With distinct eigenvalues, there is exactly one unit vector that maximises the "
            "variance of the scores.",
            "If $q$ does, so does $-q$. Two libraries may well return opposite signs.",
            "sign-unique",
        ),
    ],
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Coordinates along and across the cloud, made uncorrelated so that its axes are exact.
    noise = rng.uniform(-1, 1, size=(60, 2))
    offsets = np.linalg.qr(noise - noise.mean(axis=0)).Q * [18, 5]
    return {
        "offsets": offsets.round(2),
        "degrees": rng.choice([20, 30, 60, 70, 110, 120, 150, 160]),
        "turns": rng.permutation(4),  # of each arrow from the long axis, in steps of 45°
        "second": rng.random() < 0.5,
        "picks": rng.permutation(len(THEMES)) % 2,
    }


@problem.ask
def ask(
    offsets: list[list[float]], degrees: int, turns: list[int], second: bool, picks: list[int]
) -> Question:
    angles = np.radians(degrees + 45 * np.arange(4))
    units = np.c_[np.cos(angles), np.sin(angles)]
    mean = 6 * units[1]  # so that one arrow is what PCA would drift towards without centring
    X = mean + np.array(offsets) @ units[[0, 2]]

    roles = [
        ("It runs along the cloud, where the variance is greatest.", "first-for-second"),
        ("It points from the origin to the mean, which centring removes.", "uncentred"),
        ("It runs across the cloud, where the variance is least.", "smallest-eigenvalue"),
        ("It is oblique, so its variance is neither greatest nor least.", "any-direction"),
    ]
    wanted = 2 if second else 0
    arrows = [
        true(f"Arrow {name}", roles[turn][0])
        if turn == wanted
        else false(f"Arrow {name}", *roles[turn])
        for name, turn in zip("ABCD", turns, strict=True)
    ]
    pool = [theme[pick] for theme, pick in zip(THEMES, picks, strict=True)]

    return Question(
        statement="""
            PCA centres the data but does not standardise them. Its directions are unit vectors,
            numbered in order of falling variance, and a point's **score** along one is the
            coordinate of the centred point.
        """,
        parts=[
            Part("Which arrow lies along the <<which>> principal direction?", Choice(arrows)),
            Part("Which of these are true in general?", Choice(pool, many=True, show=5), marks=3),
        ],
        figures=[
            plot.figure(
                "A long, narrow cloud of points, stretching from about <<start>> to <<end>>. Four "
                "arrows leave its middle. <<bearings>>.",
                plot.points(X),
                plot.arrows(mean, mean + 4.8 * units[turns], names="ABCD"),
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
        hints=[
            "Picture the shadows of the points on each arrow's line. How spread out are they?",
            "Test a statement on tiny data: two points, or three points on a line.",
        ],
        solution=r"""
            The first direction runs along the cloud, and the second at right angles to it, so the
            <<which>> is arrow <<answer>>. Where the cloud sits makes no difference.

            The scores along a unit vector $q$ have variance $q^\top C q$, where $C$ is the
            covariance. That is greatest, and equal to the largest eigenvalue, at the matching
            eigenvector, of either sign. As $C$ is symmetric, its eigenvectors can be taken
            perpendicular. Each centred point splits into a projection $(x^\top q) q$ and a
            perpendicular residual, so keeping the most variance means losing the least in squared
            perpendicular distance. Zero variance along the first direction leaves none anywhere,
            but along another it only means that the data are flat that way.
        """,
        values={
            "which": "second" if second else "first",
            "answer": "ABCD"[turns.index(wanted)],
            "start": tuple((mean - 4 * units[0]).round(1)),
            "end": tuple((mean + 4 * units[0]).round(1)),
            "bearings": "; ".join(
                f"{name} points along ({x:.1f}, {y:.1f})"
                for name, (x, y) in zip("ABCD", 3 * units[turns], strict=True)
            ),
        },
    )
