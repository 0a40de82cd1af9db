from functools import partial

from gradrill_graders.answers import Declaration, Milestone, Mistake, Point, Prose, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Written question: regression with unequal noise",
    topic="regression",
    summary="Derive weighted least squares and the noise level, then add a prior.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Extends the CS189 midterm review, part A, in the style of a written exam",
    related=["ols-from-likelihood", "derive-ridge", "explain-prior"],
)

STATEMENT = r"""
    Each of $n$ readings comes from a sensor of known quality $r_i > 0$. Given its input $x_i$,
    reading $y_i$ is Gaussian with mean $w^\top x_i$ and variance $v / r_i$, independently of the
    others. The weights $w \in \mathbb R^d$ and the noise level $v$ are unknown.

    Vectors are columns. The matrix $X$ has the rows $x_i^\top$ and full column rank, and
    $R = \mathrm{diag}(r)$. Let $L$ be the log-likelihood of all the readings.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"times": rng.integers(2, 7), "c": rng.integers(2, 10)}


@problem.ask
def ask(times: int, c: int) -> Question:
    symbols: dict[str, Declaration] = {
        "X": ["n", "d"],
        "y": ["n"],
        "r": Symbol(["n"], "positive"),
        "w": ["d"],
        "v": "positive",
    }
    error = "sum_i r_i (y_i - w^T x_i)^2"
    likelihood = f"(1/2) (sum_i ln(r_i/(2 pi v))) - (1/(2 v)) {error}"
    where = {"R": "diag(r)", "L": likelihood}
    solved = partial(Working, symbols=symbols, where=where, solve=True)
    parts = [
        Part(
            """
            Show that maximising $L$ over $w$ is a weighted least-squares problem. How much does a
            reading count if its noise has <<times>> times the standard deviation of another's?
            """,
            Prose(
                r"""
                The readings are independent, so their log densities add:

                $$L = \frac12 \sum_i \ln \frac{r_i}{2\pi v}
                - \frac1{2v} \sum_i r_i (y_i - w^\top x_i)^2.$$

                The first sum has no $w$ in it and $v > 0$, so maximising $L$ minimises the second.
                Each squared error is weighted in inverse proportion to its variance. A reading with
                <<times>> times the standard deviation has $1/<<squared>>$ of the weight.
                """,
                [
                    Point("Uses independence to add the log densities.", 4),
                    Point("Writes the Gaussian log density with the variance $v / r_i$.", 6),
                    Point(r"Reduces it to minimising $\sum_i r_i (y_i - w^\top x_i)^2$.", 6),
                    Point("The noisier reading has $1/<<squared>>$ of the weight.", 4),
                ],
            ),
            marks=20,
            id="a",
            label="(a)",
            hints=["Write the log density of one reading. Which of its terms involve $w$?"],
            solution="""
                **Where marks are lost.** The weight goes with the variance, and not with the
                standard deviation. It is the noise that is Gaussian: nothing is assumed of $X$.
            """,
        ),
        Part(
            "Derive the maximum-likelihood estimate of $w$.",
            solved(
                find="w",
                key="(X^T R X)^-1 X^T R y",
                model="""
                    dL/dw = (1/v) sum_i r_i (y_i - w^T x_i) x_i
                    = (1/v) X^T R (y - X w)
                    set this to zero
                    X^T R X w = X^T R y
                    w = (X^T R X)^-1 X^T R y
                """,
                milestones=[
                    Milestone(
                        "dL/dw",
                        "-2 X^T R (y - X w)",
                        "X^T R X w = X^T R y",
                        marks=14,
                        name="the condition for a maximum",
                    )
                ],
            ),
            marks=25,
            id="b-i",
            label="(b)(i)",
            mistakes=[Mistake("unweighted", "(X^T X)^-1 X^T y", "That ignores the qualities.")],
            hints=[r"A sum $\sum_i r_i e_i x_i$ can be written as $X^\top R e$."],
            solution=r"""
                The inner derivative, $-x_i$, cancels the minus sign in $L$. The matrix $X^\top R X$
                is positive definite, so it has an inverse and the solution is a maximum. It does
                not depend on $v$.

                **Where marks are lost.** $R$ cannot be cancelled, since $X$ is not square.
            """,
        ),
        Part(
            "For a given $w$, derive the maximum-likelihood estimate of $v$.",
            solved(
                find="v",
                key=f"(1/n) {error}",
                model=f"""
                    let E = {error}
                    L = (1/2) (sum_i ln(r_i/(2 pi))) - (n/2) ln(v) - E/(2 v)
                    dL/dv = -n/(2 v) + E/(2 v^2)
                    set this to zero
                    n v = E
                    v = (1/n) {error}
                """,
                milestones=[
                    Milestone(
                        "dL/dv", f"n v = {error}", marks=12, name="the condition for a maximum"
                    )
                ],
            ),
            marks=20,
            id="b-ii",
            label="(b)(ii)",
            mistakes=[
                Mistake(
                    "weights-as-counts",
                    f"({error})/(sum_i r_i)",
                    r"Each reading gives one $\ln v$, whatever its quality.",
                )
            ],
            hints=["The normalisers did not matter for $w$, but they do contain $v$."],
            solution=r"""
                Multiplying an error by $\sqrt{r_i}$ gives it the variance $v$, and the estimate is
                the mean square of those rescaled errors.

                **Where marks are lost.** The divisor is $n$, and not the sum of the qualities.
            """,
        ),
        Part(
            r"""
            Now $v$ is known, and the weights have independent Gaussian priors with mean 0 and
            variance $1/<<c>>$. Let $J$ be $L$ plus the log prior, without the prior's constant.
            Derive the MAP estimate of $w$.
            """,
            solved(
                find="w",
                key=f"(X^T R X + {c} v I)^-1 X^T R y",
                where=where | {"J": f"L - ({c}/2) w^T w"},
                model=f"""
                    J = L - ({c}/2) w^T w
                    dJ/dw = (1/v) X^T R (y - X w) - {c} w
                    set this to zero
                    X^T R X w + {c} v w = X^T R y
                    w = (X^T R X + {c} v I)^-1 X^T R y
                """,
                milestones=[
                    Milestone(
                        "dJ/dw",
                        f"X^T R X w + {c} v w = X^T R y",
                        marks=12,
                        name="the condition for a maximum",
                    )
                ],
            ),
            marks=20,
            id="c-i",
            label="(c)(i)",
            mistakes=[
                Mistake("noise-lost", f"(X^T R X + {c} I)^-1 X^T R y", "$v$ no longer cancels.")
            ],
            hints=["Add the log prior's gradient to the one that you found in (b)(i)."],
            solution=r"""
                The log prior is $-\frac{<<c>>}{2} w^\top w$ and a constant. Multiplying the
                gradient by $v$ moves the noise level on to the penalty.

                **Where marks are lost.** The factor $1/v$ could be dropped in (b)(i), but not here.
            """,
        ),
        Part(
            """
            Discuss how the MAP estimate behaves as $v$ grows, as $n$ grows, and if two features are
            nearly identical. What would change with a Laplace prior?
            """,
            Prose(
                r"""
                The penalty has the weight $<<c>> v$, so noisier data shrink the estimate towards
                the prior's mean, 0. As $n$ grows, $X^\top R X$ grows while the penalty does not,
                and the estimate approaches the maximum-likelihood one.

                Nearly identical features make $X^\top R X$ nearly singular, so maximum likelihood
                gives them large, opposite weights. The prior adds $<<c>> v$ to every eigenvalue,
                which prevents that. A Laplace prior penalises $\sum_j |w_j|$. It sets some weights
                exactly to 0, and has no closed form.
                """,
                [
                    Point("More noise shrinks the estimate towards 0.", 3),
                    Point("With more data it approaches the maximum-likelihood estimate.", 3),
                    Point("The prior steadies an inverse that would be nearly singular.", 4),
                    Point("A Laplace prior gives a penalty on absolute values.", 2),
                    Point("That makes some weights exactly 0.", 3),
                ],
            ),
            marks=15,
            id="c-ii",
            label="(c)(ii)",
            hints=["In each case, compare the sizes of the two terms inside the inverse."],
            solution="""
                **Where marks are lost.** Each claim needs its reason from the formula. A Gaussian
                prior makes weights small, but does not make them zero.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=["Write $L$ out in full once. Every part uses it."],
        solution="""
            Each source of information is weighted by its precision: a reading by $r_i / v$, and the
            prior by <<c>>.
        """,
        values={"squared": times**2},
    )
