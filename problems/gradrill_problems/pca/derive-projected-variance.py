from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the variance along a direction",
    topic="pca",
    summary="Write the variance of projected data with the covariance matrix.",
    minutes=6,
    kind="derive",
    source="CS189 midterm review, part B",
    related=["pca-by-hand", "explain-pca-units"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 7), "b": rng.integers(1, 10)}


@problem.ask
def ask(a: int, b: int) -> Question:
    statement = r"""
        The points $x_1, \dots, x_n$ are columns, and $X$ has the rows $x_i^\top$. Their mean is
        $m$, and their covariance is $C = \frac1n \sum_i (x_i - m)(x_i - m)^\top$. Each is given the
        score $z_i = <<a>> \, w^\top x_i + <<b>>$. The scores have mean $\bar z$ and variance
        $V = \frac1n \sum_i (z_i - \bar z)^2$.
    """
    working = Working(
        find="V",
        key=f"{a**2} w^T C w",
        symbols={"X": ["n", "d"], "w": ["d"]},
        where={
            "m": "(1/n) sum_i x_i",
            "C": "(1/n) sum_i (x_i - m) (x_i - m)^T",
            "z": f"{a} X w + {b}",
            "zbar": "mean(z)",
            "V": "(1/n) sum_i (z_i - zbar)^2",
        },
        in_terms_of=["w", "C"],
        model=f"""
            zbar = (1/n) sum_i ({a} w^T x_i + {b}) = {a} w^T m + {b}
            z_i - zbar = {a} w^T (x_i - m)
            V = ({a**2}/n) sum_i (w^T (x_i - m))^2
            = ({a**2}/n) sum_i w^T (x_i - m) (x_i - m)^T w
            = {a**2} w^T C w
        """,
        milestones=[Milestone("zbar", "z - zbar", name="the mean of the scores")],
    )
    unsquared = Mistake("scale-unsquared", f"{a} w^T C w", "A variance is in squared units.")
    return Question(
        statement,
        [Part("Derive $V$ in terms of $w$ and $C$ alone.", working, marks=3, mistakes=[unsquared])],
        hints=[
            r"Find $\bar z$ in terms of $m$, and subtract it from $z_i$.",
            r"A scalar is its own transpose, so $(w^\top u)^2 = w^\top u \, u^\top w$.",
        ],
        solution=r"""
            The offset <<b>> moves the mean with the scores, and cancels. Writing each square as a
            scalar times its transpose puts $w$ at both ends, where it can leave the sum. PCA
            maximises $w^\top C w$ over unit vectors, since lengthening $w$ would raise it for free.

            **Where marks are lost.** The middle factor is the outer product, a matrix, and not the
            inner product. The points have not been centred, so $m$ cannot be dropped.
        """,
    )
