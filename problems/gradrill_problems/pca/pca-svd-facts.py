from gradrill_graders.answers import Choice, Mistake, Shape, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "PCA and the SVD",
    topic="pca",
    summary="Say what each factor of the centred data's SVD holds, and what shape it has.",
    minutes=5,
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-facts", "pca-explained-variance", "code-pca"],
)

# Statements within one of these three lists would give each other away, so a variant takes one.
DIRECTIONS = [
    true(
        "The columns of $V$ are the principal directions.",
        r"$\bar X^\top \bar X = V D^2 V^\top$, so they are the covariance's eigenvectors.",
    ),
    false(
        "The columns of $U$ are the principal directions.",
        "They have an entry for each point, and a direction has one for each feature.",
        "points-for-features",
    ),
    true(
        r"The first row of $V^\top$ is a direction of greatest variance.",
        "It is the first column of $V$, and goes with the largest singular value.",
    ),
    false(
        "The rows of $V$ are the eigenvectors of the covariance.",
        r"The eigenvectors are the columns of $V$, which are the rows of $V^\top$.",
        "rows-for-columns",
    ),
]
SCORES = [
    true(
        "Row $i$ of $UD$ holds the scores of point $i$.",
        r"The scores are $\bar X V$, and $V^\top V = I$ turns that into $UD$.",
    ),
    false(
        "Row $i$ of $V$ holds the scores of point $i$.",
        "$V$ has a row for each feature. The points' scores are the rows of $UD$.",
        "scores-in-v",
    ),
]
VARIANCES = [
    true(
        "The variance along direction $j$ is $D_{jj}^2 / n$.",
        r"The covariance is $V (D^2 / n) V^\top$.",
    ),
    false(
        "The diagonal of $D$ holds the eigenvalues of the covariance.",
        "It holds singular values. The eigenvalues are $D_{jj}^2 / n$.",
        "singular-values-unsquared",
    ),
    true(
        r"The total variance is $\frac1n \sum_j D_{jj}^2$.",
        "It is the covariance's trace, the sum of its eigenvalues.",
    ),
    false(
        r"Direction $j$ explains a share $D_{jj} / \sum_i D_{ii}$ of the variance.",
        "Variance goes with the squares of the singular values.",
        "singular-values-unsquared",
    ),
]
ROLES = [DIRECTIONS, SCORES, VARIANCES]
OTHERS = [
    true(
        "Scores along two different principal directions are uncorrelated.",
        r"Their covariance, $(UD)^\top UD / n = D^2 / n$, is diagonal.",
    ),
    true(
        r"The columns of $U$ are eigenvectors of $\bar X \bar X^\top$.",
        r"$\bar X \bar X^\top = U D^2 U^\top$.",
    ),
    true(
        "Negating column $j$ of both $U$ and $V$ gives another valid SVD.",
        "The two signs cancel, which is why a direction's sign is free.",
    ),
    true(
        r"For $k \ll d$, finding $k$ directions by a partial SVD can be cheaper than forming the "
        "covariance.",
        "It takes about $ndk$ operations, against $nd^2$.",
    ),
    true(
        "If one feature is a copy of another, the last singular value is zero.",
        r"The columns of $\bar X$ are then dependent, so its rank is less than $d$.",
    ),
    false(
        "The SVD of the data before centring has the same $V$.",
        "Without centring, the first column is pulled towards the mean.",
        "uncentred",
    ),
    false(
        "Doubling one feature changes $D$ but leaves $V$ as it was.",
        "That feature's variance grows fourfold, and the directions turn towards it.",
        "scale-free",
    ),
    false(
        r"Both $U^\top U$ and $U U^\top$ are identity matrices.",
        r"$U U^\top$ is $n \times n$ but has rank $d$. It is a projection.",
        "thin-factor-orthogonal",
    ),
    false(
        "If two features are negatively correlated, some singular value is negative.",
        "No singular value is negative. The signs are in $U$ and $V$.",
        "negative-variance",
    ),
    false(
        r"Listing the same points in another order can change the diagonal of $D$.",
        r"It reorders the rows of $U$, and leaves $\bar X^\top \bar X$ as it was.",
        "order-matters",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "n": 100 * rng.integers(2, 10),
        "d": 10 * rng.integers(2, 10),
        "k": rng.integers(2, 10),
        "factor": rng.choice(["V", r"V^\top"]),
        "picks": [rng.integers(len(role)) for role in ROLES],
        "others": rng.permutation(len(OTHERS))[:4],
    }


@problem.ask
def ask(n: int, d: int, k: int, factor: str, picks: list[int], others: list[int]) -> Question:
    sizes, turn = {"n": n, "d": d, "k": k}, 1 if factor == "V" else -1
    pool = [role[pick] for role, pick in zip(ROLES, picks, strict=True)]
    pool += [OTHERS[i] for i in others]
    return Question(
        statement=r"""
            The rows of $\bar X$ are $n = <<n>>$ centred points, each with $d = <<d>>$ features.
            Their covariance is $\frac1n \bar X^\top \bar X$. The thin singular value decomposition
            is $\bar X = UDV^\top$, where $D$ is square and its diagonal falls.
        """,
        parts=[
            Part(
                "Which of these are true in general?",
                Choice(pool, many=True, show=6),
                marks=3,
            ),
            Part(
                "What is the shape of $<<factor>>$, once it is cut down to the first $k = <<k>>$ "
                "singular values?",
                Shape([d, k][::turn], symbols=sizes),
                mistakes=[
                    Mistake(
                        "points-for-features",
                        [n, k][::turn],
                        "$U$ has a row for each point, and $V$ a row for each feature.",
                    )
                ],
            ),
            Part(
                "What is the shape of the matrix that holds every point's scores along those $k$ "
                r"directions, laid out as $\bar X$ is?",
                Shape([n, k], symbols=sizes),
                mistakes=[
                    Mistake("scores-in-v", [d, k], "That is the shape of the directions."),
                    Mistake("reconstruction-for-scores", [n, d], "Each point has only $k$ scores."),
                ],
            ),
        ],
        hints=[
            r"Substitute $UDV^\top$ into $\bar X^\top \bar X$, and use $U^\top U = I$.",
            "A direction has an entry for each feature. Which factor has $d$ rows?",
        ],
        solution=r"""
            Since $\bar X^\top \bar X = V D^2 V^\top$, the columns of $V$ are the covariance's
            eigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\bar X V = UD$.

            Keeping $<<k>>$ singular values leaves $U$ as $<<n>> \times <<k>>$ and $V$ as
            $<<d>> \times <<k>>$, so the scores are $<<n>> \times <<k>>$.
        """,
    )
