from typing import NamedTuple

import numpy as np

from gradrill_graders.answers import Choice, Statement, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Where PCA goes wrong",
    topic="pca",
    summary="Choose a remedy for data that defeat PCA, and say what it does and does not assume.",
    minutes=6,
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-facts", "code-kernel-pca", "tsne-vs-pca"],
)


class Scenario(NamedTuple):
    story: str
    picture: str
    groups: tuple[str, str]  # for the legend
    cause: str
    remedies: list[Statement]
    claims: list[Statement]  # asked only with other scenarios, since they would give this one away


SCENARIOS = {
    "units": Scenario(
        "The masses of some animals are recorded in grams and their lengths in metres. The first "
        "direction is almost exactly the mass axis. You want a score in which both features "
        "count, and which would be the same in any other units.",
        "A rising band of points. Mass spans thousands of grams, and length less than a metre.",
        ("", ""),
        "Variance has units, so the feature with the larger numbers wins. Standardising, which is "
        "the same as using the correlation matrix, takes the units away.",
        [
            true(
                "Divide each feature by its standard deviation first.",
                "Each then has variance 1, whatever its units.",
            ),
            true(
                "Rescale each feature so that it runs from 0 to 1.",
                "The units cancel, though the range is at the mercy of extreme points.",
            ),
            false(
                "Collect many more points of the same kind.",
                "They would estimate the same lopsided covariance more precisely.",
                "more-data",
            ),
            false(
                "Keep the second direction instead of the first.",
                "That is almost exactly the length axis, and depends on the units too.",
                "second-direction",
            ),
        ],
        [
            true(
                "The principal directions depend on the units in which each feature is measured.",
                "A feature's variance is multiplied by the square of the conversion factor.",
            ),
            false(
                "Changing the units of one feature leaves the shares of variance as they were.",
                "A feature that is magnified takes a greater share, and turns the directions.",
                "scale-free",
            ),
        ],
    ),
    "rings": Scenario(
        "Two groups of points lie on rings about the same centre. Their first scores overlap. You "
        "want one number for each point that tells the rings apart.",
        "A small ring of points inside a large one, with the same centre.",
        ("inner ring", "outer ring"),
        "A score is a linear function of the point, and every line of sight lays the outer ring "
        "over the inner. It takes a non-linear feature, made by hand or supplied by a kernel.",
        [
            true(
                "Use a score from kernel PCA, with a Gaussian kernel of a suitable width.",
                "Its scores are non-linear in the point, and one of them can follow the radius.",
            ),
            true(
                "Replace each point by its distance from the mean.",
                "That non-linear feature is just what differs between the rings.",
            ),
            false(
                "Divide each feature by its standard deviation first.",
                "One ring would still surround the other.",
                "standardising-cures-all",
            ),
            false(
                "Keep the second direction instead of the first.",
                "The rings overlap along every straight line.",
                "second-direction",
            ),
        ],
        [
            true(
                "Points on a single curve can have variance along every principal direction.",
                "PCA finds flat subspaces, and a helix lies in no plane.",
            ),
            false(
                "With enough points, the first score can unroll a flat spiral of several turns.",
                "A score is linear in the point, so it lays the turns on top of one another.",
                "non-linear",
            ),
        ],
    ),
    "outlier": Scenario(
        "One faulty reading lies far from the rest, and the first direction points nearly at it. "
        "You want the direction along which the sound readings vary most.",
        "A short, narrow cloud of points, with one point very far off to its side.",
        ("sound readings", "faulty reading"),
        "Distances are squared, so one far point can outweigh all the others. It has to be "
        "removed, or given less weight in the covariance.",
        [
            true(
                "Leave out points that are extremely far from the median, then refit.",
                "The median is hardly moved by the faulty reading, which then stands out.",
            ),
            true(
                "Estimate the covariance in a way that gives distant points little weight.",
                "The faulty reading can then no longer dominate the sum of squares.",
            ),
            false(
                "Subtract the median rather than the mean, and go on as before.",
                "The faulty reading is still far away, and its distance is still squared.",
                "median-cures-outliers",
            ),
            false(
                "Divide each feature by its standard deviation first.",
                "The faulty reading is extreme in both features, and would still be so.",
                "standardising-cures-all",
            ),
        ],
        [
            true(
                "One point, if it is far enough out, sets the first direction almost by itself.",
                "Its term in the covariance grows with the square of its distance.",
            ),
            false(
                "A point's pull on the covariance grows in proportion to its distance from the "
                "mean.",
                "It grows with the square of the distance, which is why outliers matter so much.",
                "robust-to-outliers",
            ),
        ],
    ),
    "classes": Scenario(
        "Two labelled classes form long clouds that lie side by side. Their first scores overlap. "
        "You want one number for each point that tells the classes apart.",
        "Two long, thin, parallel clouds run diagonally, with a narrow gap between them.",
        ("class 0", "class 1"),
        "PCA never sees the labels. Most of the variance is along the clouds, but the classes "
        "differ across them, in the direction that it would discard.",
        [
            true(
                "Keep the second direction instead of the first.",
                "It runs across the clouds, from one class to the other.",
            ),
            true(
                "Project onto the weights of a linear classifier fitted to the labels.",
                "It looks for separation rather than for variance.",
            ),
            false(
                "Divide each feature by its standard deviation first.",
                "The two features have about the same spread already.",
                "standardising-cures-all",
            ),
            false(
                "Collect many more points of the same kind.",
                "The greatest variance would still be along the clouds.",
                "more-data",
            ),
        ],
        [
            true(
                "The direction of least variance can be the only one that predicts a label.",
                "Variance says nothing about relevance.",
            ),
            false(
                "Keeping 99% of the variance ensures that separable classes stay separable.",
                "What separates the classes may lie wholly in the other 1%.",
                "variance-is-relevance",
            ),
        ],
    ),
}
# None of these changes the first score by more than a factor, so they help in no scenario.
FUTILE = [
    false(
        "Find the directions by the SVD, rather than from the covariance.",
        "The two routes give the same directions.",
        "svd-differs",
    ),
    false(
        "Divide all the features by one common constant first.",
        "That scales every variance alike, and leaves the directions as they were.",
        "common-scale",
    ),
    false(
        r"Use the first score from kernel PCA, with the kernel $x^\top z$.",
        "With a linear kernel it is ordinary PCA.",
        "linear-kernel",
    ),
]
CLAIMS = [
    true(
        "Two data sets with the same covariance have the same principal directions.",
        "PCA sees second moments only, whatever the shapes of the two clouds.",
    ),
    true(
        "Scores along two principal directions can be strongly dependent.",
        "They are uncorrelated, which is weaker. On a circle, each fixes the size of the other.",
    ),
    true(
        "If the top two eigenvalues nearly tie, slight noise can swing the first direction widely.",
        "Every direction in their plane then has nearly the same variance.",
    ),
    false(
        "If the data are not Gaussian, another direction can have more variance than the first.",
        "The derivation uses the covariance alone, and assumes no distribution.",
        "needs-gaussian",
    ),
    false(
        "PCA is undefined when there are more features than points.",
        "It works as usual, though at most $n - 1$ directions have any variance.",
        "needs-tall-data",
    ),
    false(
        "Data that fall into separate clusters can give the covariance a negative eigenvalue.",
        "Each eigenvalue is a variance, so none is negative, whatever the shape of the data.",
        "negative-variance",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    name = rng.choice(list(SCENARIOS))
    along, across = rng.uniform(-1, 1, 40), rng.normal(size=40)
    group = np.arange(40) % 2
    diagonals = np.array([[1, 1], [-1, 1]]) * [rng.choice([-1, 1]), 1]
    if name == "units":
        X, group = np.c_[4000 + 2000 * along, 0.6 + 0.2 * along + 0.05 * across], 0 * group
    elif name == "rings":
        angle = np.linspace(0, 2 * np.pi, 40, endpoint=False) + 0.1 * along
        X = np.c_[np.cos(angle), np.sin(angle)] * (1 + 2 * group + 0.08 * across)[:, None]
    elif name == "outlier":
        X, group = np.c_[3 * along, 0.3 * across], (np.arange(40) == 0) * 1
        X[0, 1] = 20
        X = X @ diagonals
    else:
        length = np.linspace(-4, 4, 40) + 0.2 * along
        X = np.c_[length, group - 0.5 + 0.1 * across] @ diagonals
    return {"name": name, "points": X.round(2), "group": group, "picks": rng.integers(2, size=4)}


@problem.ask
def ask(name: str, points: list[list[float]], group: list[int], picks: list[int]) -> Question:
    scenario, X = SCENARIOS[name], np.array(points)
    others = zip(SCENARIOS.values(), picks, strict=True)
    claims = CLAIMS + [other.claims[pick] for other, pick in others if other is not scenario]
    layers = [plot.points(X[np.equal(group, g)], scenario.groups[g]) for g in sorted(set(group))]
    x, y = ("mass (g)", "length (m)") if name == "units" else ("x₁", "x₂")
    return Question(
        statement=f"PCA is run on centred data, with no other preparation. {scenario.story}",
        parts=[
            Part(
                "Which of these changes, each made alone, would give you that?",
                Choice(scenario.remedies + FUTILE, many=True, show=5),
            ),
            Part("Which are true of PCA in general?", Choice(claims, many=True, show=4)),
        ],
        figures=[plot.figure(scenario.picture, *layers, x=x, y=y, equal=name != "units")],
        hints=[
            "PCA sees nothing of the data but their covariance. What does each change do to that?",
            "Sketch the points after the change. Along which line do they now spread most?",
        ],
        solution=f"""
            {scenario.cause}

            In general, PCA is a linear method that looks only at second moments. It needs no
            particular distribution or number of points, but it depends on the features' units, is
            swayed by outliers, ignores labels and cannot follow a curve. Its scores are
            uncorrelated but need not be independent, and its directions are unstable where
            eigenvalues nearly tie.
        """,
    )
