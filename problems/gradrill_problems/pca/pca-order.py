from gradrill_graders.answers import Order, Step
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "The steps of PCA, in order",
    topic="pca",
    summary="Assemble PCA from its steps, by eigenvectors or by the SVD, and put it to use.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-by-hand", "pca-svd-facts", "code-pca", "kmeans-step"],
)

GOALS = {
    "cluster": "cluster the points in $k$ dimensions",
    "reconstruct": "approximate each point from $k$ numbers, in the original coordinates",
    "cluster-new": "cluster the points in $k$ dimensions, and assign a new point $x$ to a cluster",
}
REASON = (
    "Variance is spread about the mean, so centring comes before any decomposition. The scores "
    "need the directions, and whatever you go on to do works on the scores."
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "by_svd": rng.random() < 0.5,
        "goal": rng.choice(list(GOALS)),
        "percent": rng.choice([0, 90, 95, 99]),  # 0 if k is given
    }


@problem.ask
def ask(by_svd: bool, goal: str, percent: int) -> Question:
    steps = [
        Step(r"Compute the mean point $\mu$.", "Centring needs the mean.", "uncentred"),
        Step(
            r"Subtract $\mu$ from every row, giving $\bar X$.",
            "Until the data are centred, the leading direction mostly points at their mean.",
            "uncentred",
        ),
    ]
    if by_svd:
        steps.append(
            Step(
                r"Factorise $\bar X = UDV^\top$, with singular values falling.",
                "Nothing has been factorised yet.",
            )
        )
        amounts, vectors = "squared singular values", "columns of $V$"
        distractors = [
            Step(
                r"Factorise $X = UDV^\top$, with singular values falling.",
                "The data must be centred first.",
                "uncentred",
            ),
            Step(
                "Keep the first $k$ columns of $U$ as $Q$.",
                "Those have an entry for each point. Directions have one for each feature.",
                "points-for-features",
            ),
            Step(
                "Keep the last $k$ columns of $V$ as $Q$.",
                "Those are the directions of least variance.",
                "smallest-eigenvalue",
            ),
        ]
    else:
        steps += [
            Step(
                r"Form $C = \frac1n \bar X^\top \bar X$.",
                "The directions come from the covariance.",
            ),
            Step(
                "Find the eigenvectors of $C$, and sort them by falling eigenvalue.",
                "There are no eigenvalues or eigenvectors yet.",
            ),
        ]
        amounts, vectors = "eigenvalues", "eigenvectors"
        distractors = [
            Step(r"Form $C = \frac1n X^\top X$.", "The data must be centred first.", "uncentred"),
            Step(
                r"Form $C = \frac1n \bar X \bar X^\top$.",
                r"That is $n \times n$, so its eigenvectors are not directions among the features.",
                "points-for-features",
            ),
            Step(
                "Keep the last $k$ eigenvectors as $Q$.",
                "Those are the directions of least variance.",
                "smallest-eigenvalue",
            ),
        ]
    distractors += [
        Step(
            r"Compute the scores $Z = \bar X Q^\top$.",
            r"The directions are the columns of $Q$, so the shapes call for $\bar X Q$.",
            "rows-for-columns",
        ),
        Step(
            "Subtract from each row the mean of its own entries.",
            "Centring uses each feature's mean over the points.",
            "wrong-mean",
        ),
    ]

    if percent:
        steps.append(
            Step(
                f"Take the least $k$ for which the first $k$ {amounts} reach <<percent>>% of "
                "their total.",
                "How many directions to keep has to be settled first.",
            )
        )
    keep = Step(f"Keep the first $k$ {vectors} as $Q$.", "Projecting needs the directions.")
    scores = Step(r"Compute the scores $Z = \bar X Q$.", "What follows works on the scores.")
    cluster = Step("Run k-means on the rows of $Z$.", "There are no clusters yet.")
    steps += [keep, scores]
    if goal == "reconstruct":
        steps += [
            Step(r"Map back, giving $ZQ^\top$.", "The mean has $d$ entries, not $k$."),
            Step(r"Add $\mu$ to every row of that."),
        ]
    elif goal == "cluster":
        steps.append(cluster)
    else:
        new = Step(
            r"Compute $z = Q^\top(x - \mu)$.", "The new point needs scores too.", after=[keep]
        )
        steps += [cluster, new, Step("Assign $z$ to the nearest centre.", after=[cluster, new])]

    listed = "\n".join(f"1. {step.text}" for step in steps)
    return Question(
        statement=r"""
            The rows of the $n \times d$ matrix $X$ are data points. You are to <<aim>>. Use PCA,
            by way of <<route>>, with the directions as the columns of a $d \times k$ matrix $Q$.
            <<size>>
        """,
        parts=[
            Part(
                "Put the steps in an order that works. Leave out those that do not belong.",
                Order(steps, distractors, show=3),
            )
        ],
        hints=[
            "For each step, ask which symbols it uses, and which step produces each of them.",
            "Where two steps look alike, check the shapes, and check which data they use.",
        ],
        solution=f"One order that works is:\n\n{listed}\n\n{REASON}",
        values={
            "aim": GOALS[goal],
            "route": "the singular value decomposition" if by_svd else "the covariance matrix",
            "size": f"Keep at least {percent}% of the variance."
            if percent
            else "You are given $k$.",
        },
    )
