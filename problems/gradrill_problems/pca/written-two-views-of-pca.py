from gradrill_graders.answers import Declaration, Milestone, Mistake, Point, Prose, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Written question: two views of PCA",
    topic="pca",
    summary="Link reconstruction error to variance and eigenvectors, and compare t-SNE.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Extends the CS189 midterm review, part B, in the style of a written exam",
    related=["derive-projected-variance", "pca-explained-variance", "explain-tsne-plot"],
)

STATEMENT = r"""
    The columns $x_1, \dots, x_n \in \mathbb R^d$ have been centred. The matrix $X$ has the rows
    $x_i^\top$, and their covariance is $C = \frac1n X^\top X$. For a direction $w \ne 0$, which
    need not have length 1, the variance of the points along it is

    $$V = \frac{w^\top C w}{w^\top w}.$$
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    first, second, third = rng.integers(45, 56), rng.integers(22, 30), rng.integers(10, 14)
    return {"largest": [first, second, third], "z": rng.choice(["z", "a", "c"])}


@problem.ask
def ask(largest: list[int], z: str) -> Question:
    symbols: dict[str, Declaration] = {"X": ["n", "d"], "w": ["d"]}
    where = {"C": "X^T X/n", "V": "(w^T C w)/(w^T w)"}
    parts = [
        Part(
            r"""
            A point $p$ is to be approximated by $<<z>> w$. Derive the number $<<z>>$ that minimises
            $D = \|p - <<z>> w\|^2$.
            """,
            Working(
                find=z,
                key="(w^T p)/(w^T w)",
                symbols={"p": ["d"], "w": ["d"], z: "real"},
                where={"D": f"norm(p - {z} w)^2"},
                solve=True,
                model=f"""
                    D = p^T p - 2 {z} w^T p + {z}^2 w^T w
                    dD/d{z} = -2 w^T p + 2 {z} w^T w
                    set this to zero
                    {z} = (w^T p)/(w^T w)
                """,
                milestones=[
                    Milestone(
                        f"dD/d{z}",
                        f"{z} w^T w = w^T p",
                        marks=8,
                        name="the condition for a minimum",
                    )
                ],
            ),
            marks=15,
            id="a-i",
            label="(a)(i)",
            mistakes=[Mistake("taken-as-unit", "w^T p", "$w$ need not have length 1.")],
            hints=["Expand $D$ as a quadratic in $<<z>>$."],
            solution=r"""
                The condition says that the error $p - <<z>> w$ is perpendicular to $w$, which is
                another way to start.

                **Where marks are lost.** The divisor is the squared length of $w$.
            """,
        ),
        Part(
            r"""
            Each $x_i$ is approximated in that way, with its own best $<<z>>_i$. Show that the mean
            squared error, $E = \frac1n \sum_i \|x_i - <<z>>_i w\|^2$, is $\mathrm{tr}(C) - V$.
            """,
            Working(
                find="E",
                key="tr(C) - V",
                symbols=symbols,
                where=where | {z: "X w/(w^T w)", "E": f"(1/n) sum_i norm(x_i - {z}_i w)^2"},
                show_that=True,
                in_terms_of=["C", "V"],
                model=f"""
                    {z}_i = (w^T x_i)/(w^T w)
                    norm(x_i - {z}_i w)^2 = x_i^T x_i - 2 {z}_i w^T x_i + {z}_i^2 w^T w
                    = x_i^T x_i - (w^T x_i)^2/(w^T w)
                    (1/n) sum_i x_i^T x_i = tr(X^T X)/n = tr(C)
                    (1/n) sum_i (w^T x_i)^2 = w^T X^T X w/n = w^T C w
                    E = tr(C) - (w^T C w)/(w^T w)
                    = tr(C) - V
                """,
                milestones=[
                    Milestone(z, f"norm(x_i - {z}_i w)^2", marks=4, name="the best scores"),
                    Milestone("tr(C)", "n tr(C)", marks=4, name="the points' squared lengths"),
                    Milestone(
                        "w^T C w", "n w^T C w", "V", marks=5, name="the projections' lengths"
                    ),
                ],
            ),
            marks=20,
            id="a-ii",
            label="(a)(ii)",
            hints=["Expand the square, and substitute for $<<z>>_i$. Two of the terms combine."],
            solution=r"""
                This is Pythagoras' theorem, averaged over the points. The trace does not depend on
                $w$, so the direction with the least error is the one with the most variance.

                **Where marks are lost.** The cross term is $-2$ times the last one, so they do not
                cancel. Say why the mean of $x_i^\top x_i$ is the trace.
            """,
        ),
        Part(
            "Derive the gradient of $V$ with respect to $w$, as a column.",
            Working(
                find="dV/dw",
                key="2 (C w - V w)/(w^T w)",
                symbols=symbols,
                where=where,
                model="""
                    let A = w^T C w
                    let B = w^T w
                    dA/dw = (C + C^T) w = 2 C w
                    dB/dw = 2 w
                    dV/dw = (2 B C w - 2 A w)/B^2
                    = 2 (C w - V w)/(w^T w)
                """,
                milestones=[
                    Milestone(
                        "2 C w",
                        "2 C w/(w^T C w)",
                        "(dV/dw)/V",
                        marks=6,
                        name="the numerator's gradient",
                    ),
                    Milestone(
                        "2 w",
                        "2 w/(w^T w)",
                        "(dV/dw)/V",
                        marks=4,
                        name="the denominator's gradient",
                    ),
                ],
            ),
            marks=20,
            id="b-i",
            label="(b)(i)",
            mistakes=[
                Mistake("length-constant", "2 C w/(w^T w)", "The denominator depends on $w$ too.")
            ],
            hints=["Use the quotient rule, and the symmetry of $C$."],
            solution="""
                As a check, the gradient is perpendicular to $w$, since scaling $w$ leaves $V$
                alone.

                **Where marks are lost.** The numerator's gradient is $2Cw$ only because $C$ is
                symmetric, so say that it is.
            """,
        ),
        Part(
            """
            Deduce which direction is best. For one data set, $C$ has trace 100 and its largest
            eigenvalues are <<first>>, <<second>> and <<third>>. Which two directions should be kept
            for a plot, and what is the mean squared error then?
            """,
            Prose(
                """
                The gradient is zero when $Cw = Vw$, so $w$ is an eigenvector of $C$, and the
                variance along it is its eigenvalue. The best has the largest eigenvalue, <<first>>.

                $C$ is symmetric, so its eigenvectors are perpendicular and their variances add.
                Keep those with the eigenvalues <<first>> and <<second>>. The error is the variance
                that is left, $100 - <<first>> - <<second>> = <<left>>$.
                """,
                [
                    Point("A zero gradient means that $w$ is an eigenvector of $C$.", 6),
                    Point("$V$ is then its eigenvalue, so the largest is best.", 6),
                    Point(
                        "The second direction is the next eigenvector, at right angles to it.", 4
                    ),
                    Point("The error is <<left>>, the sum of the other eigenvalues.", 4),
                ],
            ),
            marks=20,
            id="b-ii",
            label="(b)(ii)",
            hints=["Set the gradient to zero. What kind of equation is that?"],
            solution="""
                **Where marks are lost.** Every eigenvector is stationary, so say why the largest
                wins. The error includes all the eigenvalues that are dropped, not only the third.
            """,
        ),
        Part(
            """
            The points in fact lie near a curved surface. Explain how t-SNE would make a plot of
            them, and discuss when you would prefer it to PCA.
            """,
            Prose(
                r"""
                PCA can only project linearly, so distant parts of a curved surface may land on one
                another. t-SNE gives each pair of points a neighbour probability $P_{ij}$, from
                Gaussians in the data. It gives their images $Q_{ij} \propto 1/(1 + d_{ij}^2)$, and
                moves them by gradient descent to minimise $\sum P_{ij} \ln(P_{ij} / Q_{ij})$. The
                heavy tail lets moderately distant points move apart, which relieves crowding.

                That keeps neighbours together, so I would prefer it for seeing clusters. But large
                distances mean little, the result depends on the start, and it gives no map for new
                points. For compression, or for features, I would use PCA.
                """,
                [
                    Point("PCA is linear, and cannot unfold the surface.", 4),
                    Point(
                        "t-SNE matches neighbour probabilities by minimising a KL divergence.", 6
                    ),
                    Point("It uses a heavy-tailed kernel in the plot, to relieve crowding.", 5),
                    Point("It keeps local structure, and so suits looking for clusters.", 4),
                    Point("Gives a drawback: distorted distances, or dependence on the start.", 3),
                    Point("PCA gives a map that applies to new points, and t-SNE does not.", 3),
                ],
            ),
            marks=25,
            id="c",
            label="(c)",
            hints=["What does each method try to preserve? What can each do with a new point?"],
            solution="""
                **Where marks are lost.** "Discuss" asks for both sides, and for a recommendation.
                t-SNE optimises the plotted positions themselves, and learns no function.
            """,
        ),
    ]
    first, second, third = largest
    return Question(
        STATEMENT,
        parts,
        hints=[r"Write squared lengths as inner products, and do not assume that $w^\top w = 1$."],
        solution="""
            The total variance is fixed, so keeping the most of it and losing the least are one
            problem. The leading eigenvectors of the covariance solve both.
        """,
        values={"first": first, "second": second, "third": third, "left": 100 - first - second},
    )
