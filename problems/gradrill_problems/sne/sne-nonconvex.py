import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.sne import kl_divergence, map_affinities

problem = Problem(
    "Why two runs give two maps",
    topic="sne",
    summary="Explain why SNE and t-SNE do not repeat themselves, and what can be done about it.",
    minutes=3,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["tsne-vs-pca", "tsne-q-kl", "code-tsne-kl", "gd-steps"],
)

CAUSES = [
    true(
        "The runs began at different random maps, and the loss is not convex.",
        "Gradient descent settles in whichever basin it starts in.",
    ),
    true(
        "The loss has several local minima, and each run settled in a different one.",
        "Which one a run reaches depends on its random start.",
    ),
    false(
        "The affinities $P$ are sampled at random, so each run had a different target.",
        "They are probabilities, but are computed exactly from the data.",
        "p-is-random",
    ),
    false(
        "One map is a rotation of the other, and rotating a map changes its loss.",
        "The loss depends only on distances, which a rotation keeps.",
        "rotation-changes-loss",
    ),
    false(
        "The loss is convex, but has many global minima for the runs to choose from.",
        "Global minima would all have the same loss, and these runs do not.",
        "sne-convex",
    ),
    false(
        r"Many widths $\sigma_i$ give the same perplexity, and each run chose its own.",
        "Perplexity rises steadily with the width, so both runs found the same widths.",
        "sigma-not-unique",
    ),
    false(
        "The divergence is not symmetric, and each run picks a direction at random.",
        r"Every run minimises $\mathrm{KL}(P \,\|\, Q)$.",
        "kl-reversed",
    ),
    false(
        "Each run projects the data onto its own random pair of directions.",
        "There is no projection. The map points are free parameters.",
        "sne-linear",
    ),
]

REMEDIES = [
    true(
        "Fixing the random seed would make the runs agree, without making the map any better.",
        "Every run would take the same path, to the same local minimum.",
    ),
    true(
        "Of several runs at one perplexity, it is fair to keep the one with the lowest loss.",
        "They all minimise the same function, so their losses can be compared.",
    ),
    true(
        "Groups that appear in every run deserve more trust than their positions on the page.",
        "Neighbourhoods come from the data, and their arrangement partly from the start.",
    ),
    true(
        "Two runs that began at the very same map would be certain to end at the same loss.",
        "Nothing after the start is random, so they would take the same steps.",
    ),
    false(
        "Given more iterations, the worse run might yet come down to the better one's loss.",
        "Its gradient has vanished, so further steps leave it where it is.",
        "iterations-cure",
    ),
    false(
        "Of several runs at different perplexities, the lowest loss marks the most faithful map.",
        "Each perplexity gives another $P$, so those losses measure different things.",
        "losses-comparable",
    ),
    false(
        "Switching to <<other>> would remove the risk that two runs end at different losses.",
        "Both methods have local minima. Heavy tails change the crowding, not that.",
        "other-kernel-cures",
    ),
    false(
        "Reducing the data by PCA first would ensure that the runs end at the same loss.",
        "That changes $P$, but the loss is still a non-convex function of the map.",
        "pca-cures",
    ),
    false(
        "PCA would find the global minimum of this same loss, by solving an eigenproblem.",
        "PCA is repeatable because it minimises something else: the squared projection error.",
        "pca-cures",
    ),
    false(
        "With a small enough step size, every run would end at the global minimum.",
        "Small steps follow the slope more closely, down to the same local minimum.",
        "step-size-cures",
    ),
    false(
        "Averaging two maps, point by point, gives a loss no higher than the worse of theirs.",
        "That is a property of convex losses. A map and its half-turn average to a single point.",
        "sne-convex",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "heavy_tails": rng.random() < 0.5,
        "losses": rng.choice(np.arange(40, 100, 7), 2, replace=False) / 100,
        "scatter": rng.normal(0, 0.3, size=(2, 3, 8, 2)).round(2),  # by run, group and point
    }


def loss_along_a_line(heavy_tails: bool) -> Figure:
    """One of four points slides along a line, past the middle one, which repels it."""
    P = np.array([[0, 4, 0, 3], [4, 0, 8, 0], [0, 8, 0, 8], [3, 0, 8, 0]]) / 46
    positions = np.linspace(-2, 2, 61)
    maps = (np.array([[y], [-2.5], [0], [2.5]]) for y in positions)
    losses = [kl_divergence(P, map_affinities(Y, heavy_tails=heavy_tails)) for Y in maps]
    return plot.figure(
        "The loss of a small map as one point slides along a line. It has two unequal dips.",
        plot.curve(positions, losses),
        x="position of one point",
        y="loss",
    )


@problem.ask
def ask(heavy_tails: bool, losses: list[float], scatter: list[list[list[list[float]]]]) -> Question:
    layouts = np.array([[(-2, -1), (0, 1.5), (2, -1)], [(0, 0), (-2.3, 1), (2.3, -1)]])
    runs = layouts[:, :, None] + np.array(scatter)
    arrangements = ["form a triangle", "lie in a row, with A in the middle"]
    return Question(
        statement=r"""
            You run <<method>> twice on the same data, with the same perplexity. It is the textbook
            algorithm: plain gradient descent on the exact loss, $\mathrm{KL}(P \,\|\, Q)$, until
            the gradient vanishes. The two maps, sketched here, differ. So do their losses, which
            are $<<first>>$ and $<<second>>$.
        """,
        parts=[
            Part("What explains the difference?", Choice(CAUSES, show=4)),
            Part("Which of these is true?", Choice(REMEDIES, show=4)),
        ],
        hints=[
            "Go through the algorithm step by step. Which steps are fixed by the data?",
            "Swap two points of a map. Would the maps on the way between be as good?",
        ],
        solution="""
            The data and the perplexity fix $P$, so both runs minimise the same function. Only the
            initial map is random. The loss is not convex in the map points: to reach a better
            place, a point may have to pass others that repel it. So each run stops in the local
            minimum below its start.

            This holds for both SNE and t-SNE. A fixed start makes a run repeatable, and restarts
            may find a lower loss, but neither guarantees the best map. PCA is repeatable because
            it solves a different problem.
        """,
        values={
            "method": "t-SNE" if heavy_tails else "SNE",
            "other": "SNE" if heavy_tails else "t-SNE",
            "first": f"{losses[0]:.2f}",
            "second": f"{losses[1]:.2f}",
        },
        figures=[
            plot.figure(
                f"In run {number}, the groups A, B and C {arrangement}.",
                *(plot.points(group, name) for group, name in zip(run, "ABC", strict=True)),
                title=f"Run {number}",
                equal=True,
                xlim=(-3.5, 3.5),
                ylim=(-2.5, 2.5),
            )
            for number, run, arrangement in zip((1, 2), runs, arrangements, strict=True)
        ],
        solution_figures=[loss_along_a_line(heavy_tails)],
    )
