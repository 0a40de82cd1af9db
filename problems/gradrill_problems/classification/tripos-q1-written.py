from functools import partial

from gradrill_graders.answers import Declaration, Milestone, Mistake, Point, Prose, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Tripos question 1, written: logistic regression and its Hessian",
    topic="classification",
    summary="Derive the gradient and Hessian line by line, and discuss how to use them.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Cambridge 4F10 Tripos 2019, question 1",
    related=["tripos-q1", "derive-sigmoid-slope", "code-newton-logistic"],
)

STATEMENT = r"""
    A classifier with weights $<<w>> \in \mathbb R^d$ and no bias gives the input $x_i$ the
    probability $p_i = s(z_i)$ of being in class 1, where $z_i = <<w>>^\top x_i$ and
    $s(z) = 1/(1 + e^{-z})$. The $n$ training inputs are columns, and the matrix $X$ has the rows
    $x_i^\top$. The labels $y_i$ are 0 or 1. Training **maximises** the log-likelihood

    $$L = \sum_{i=1}^n \bigl[ y_i \ln p_i + (1 - y_i) \ln(1 - p_i) \bigr].$$

    The prompts are reconstructed from the published solutions.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"letter": rng.choice(["b", "w", "theta"]), "d": 10_000 * rng.integers(2, 10)}


@problem.ask
def ask(letter: str, d: int) -> Question:
    w = letter
    symbols: dict[str, Declaration] = {"X": ["n", "d"], "y": Symbol(["n"], "binary"), w: ["d"]}
    where = {"z": f"X {w}", "p": "s(z)", "L": "sum_i (y_i ln(p_i) + (1 - y_i) ln(1 - p_i))"}
    working = partial(Working, symbols=symbols, where=where, functions={"s": "sigmoid"})
    penalised = partial(
        working,
        symbols=symbols | {"lambda": "real"},
        where=where
        | {"g": "X^T (y - p)", "H": "-X^T diag(p .* (1 - p)) X", "J": f"L + lambda {w}^T {w}"},
    )
    parts = [
        Part(
            "What form does this classifier's decision boundary take? Justify your answer.",
            Prose(
                r"""
                The classes are equally probable where $s(<<w>>^\top x) = \frac12$, which is where
                $<<w>>^\top x = 0$. That is a hyperplane with normal $<<w>>$. As there is no bias,
                it passes through the origin.
                """,
                [
                    Point(r"The boundary is where $p = \frac12$, so $<<w>>^\top x = 0$.", 4),
                    Point("It is linear: a hyperplane with normal $<<w>>$.", 4),
                    Point("It passes through the origin.", 2),
                ],
            ),
            marks=10,
            id="a",
            label="(a)",
            hints=[r"For which $z$ is $s(z) = \frac12$?"],
            solution="""
                **Where marks are lost.** The probability is S-shaped, but the boundary is one of
                its level sets, and those are flat. Say that it contains the origin.
            """,
        ),
        Part(
            "Derive the gradient of $L$ with respect to $<<w>>$, as a column.",
            working(
                find=f"dL/d{w}",
                key="X^T (y - p)",
                model=f"""
                    dp_i/dz_i = exp(-z_i)/(1 + exp(-z_i))^2 = p_i (1 - p_i)
                    dL/dp_i = y_i/p_i - (1 - y_i)/(1 - p_i)
                    dL/dz_i = y_i (1 - p_i) - (1 - y_i) p_i
                    = y_i - p_i
                    dL/d{w} = sum_i (y_i - p_i) x_i
                    = X^T (y - p)
                """,
                milestones=[
                    Milestone(
                        "p .* (1 - p)", f"dp/d{w}", "dL/dz", marks=6, name="the sigmoid's slope"
                    ),
                    Milestone("dL/dp", "dL/dz", marks=6, name="differentiating the logarithms"),
                ],
            ),
            marks=18,
            id="b-i-1",
            label="(b)(i).1",
            mistakes=[Mistake("descent", "X^T (p - y)", "That is the gradient of $-L$.")],
            hints=["Use the chain rule from $L$ to $p_i$, to $z_i$, to $<<w>>$."],
            solution=r"""
                The sigmoid's slope cancels both denominators, and then the two terms in $y_i p_i$
                cancel. The gradient of $z_i$ is $x_i$, so each input is weighted by its error.

                **Where marks are lost.** The derivative of $\ln(1 - p_i)$ has a minus sign. A
                factor $p_i(1 - p_i)$ left in the answer belongs to the squared error, not to $L$.
            """,
        ),
        Part(
            "Describe how that gradient can be used to train the classifier.",
            Prose(
                r"""
                Setting it to zero has no closed-form solution, so we iterate. From some start, such
                as 0, repeat $<<w>> \leftarrow <<w>> + \eta \nabla L$ until the gradient is small.
                The learning rate $\eta > 0$ must be chosen: too small is slow, and too large
                overshoots.
                """,
                [
                    Point(
                        r"Gives $<<w>> \leftarrow <<w>> + \eta \nabla L$, with the plus sign.", 4
                    ),
                    Point("Repeats the step from a starting value until it converges.", 2),
                    Point("Says how the learning rate matters.", 1),
                ],
            ),
            marks=7,
            id="b-i-2",
            label="(b)(i).2",
            hints=["Is $L$ to go up or down? Which way does a gradient point?"],
            solution="**Where marks are lost.** A minus sign, from habit, would minimise $L$.",
        ),
        Part(
            "Derive the Hessian of $L$ with respect to $<<w>>$.",
            working(
                find=f"d^2L/d{w}^2",
                key="-X^T diag(p .* (1 - p)) X",
                model=f"""
                    dL/d{w}_k = sum_i (y_i - p_i) x_ik
                    dp_i/d{w}_j = p_i (1 - p_i) x_ij
                    d^2L/d{w}_j d{w}_k = -sum_i x_ik dp_i/d{w}_j
                    = -sum_i p_i (1 - p_i) x_ij x_ik
                    d^2L/d{w}^2 = -sum_i p_i (1 - p_i) x_i x_i^T
                """,
                milestones=[
                    Milestone(
                        f"dp/d{w}",
                        "p .* (1 - p)",
                        "-p .* (1 - p)",
                        "dp/dz",
                        "d^2L/dz^2",
                        marks=8,
                        name="how the probabilities change",
                    )
                ],
            ),
            marks=17,
            id="b-ii-1",
            label="(b)(ii).1",
            mistakes=[
                Mistake("hessian-sign", "X^T diag(p .* (1 - p)) X", "That is the Hessian of $-L$.")
            ],
            hints=["Take entry $k$ of the gradient, and differentiate it by $<<w>>_j$."],
            solution=r"""
                In the gradient only $p_i$ depends on the weights, and it has a minus sign. The
                product $x_{ij} x_{ik}$ is entry $(j, k)$ of the outer product $x_i x_i^\top$.

                **Where marks are lost.** Using one index for both derivatives gives only the
                diagonal. Writing $x_i^\top x_i$ gives a number, where a matrix is needed.
            """,
        ),
        Part(
            r"""
            Show that the Hessian can be written as $\pm S^\top R S$, with $R$ diagonal and
            positive. Give the sign, and the size and entries of $S$ and $R$.
            """,
            Prose(
                r"""
                Let $S = X$, which is $n \times d$, and let $R$ be $n \times n$ and diagonal, with
                $R_{ii} = p_i(1 - p_i)$. Entry $(j, k)$ of $S^\top R S$ is
                $\sum_i x_{ij} R_{ii} x_{ik}$, which is minus that of the Hessian. So
                $H = -S^\top R S$.
                """,
                [
                    Point(r"$S$ is $n \times d$, with the rows $x_i^\top$.", 3),
                    Point(r"$R$ is $n \times n$, with $R_{ii} = p_i(1 - p_i)$.", 3),
                    Point("Multiplies out to match the Hessian, with the minus sign.", 2),
                ],
            ),
            marks=8,
            id="b-ii-2",
            label="(b)(ii).2",
            hints=[r"Write entry $(j, k)$ of $S^\top R S$ as a sum, and compare."],
            solution=r"""
                **Where marks are lost.** $R$ has an entry for each point, not for each feature.

                **The official solution** has a surplus transpose on the last factor. That product
                is not defined unless $n = d$.
            """,
        ),
        Part(
            """
            How can the Hessian be used in training? Discuss the merits and drawbacks of doing so,
            when there are <<features>> features.
            """,
            Prose(
                r"""
                Newton's method fits a quadratic to $L$ at the current weights and moves to its
                maximum: $<<w>> \leftarrow <<w>> - H^{-1} \nabla L$. The curvature sets the step,
                so there is no learning rate. It would solve a quadratic at once. $L$ is not one,
                so the step is repeated, but near the maximum few steps are needed.

                Each is costly. $H$ has $d^2 = <<entries>>$ entries, and solving with it takes order
                $d^3$ operations. It is also singular if there are fewer points than features. At
                this size a diagonal or quasi-Newton approximation is better.
                """,
                [
                    Point(r"Gives $<<w>> \leftarrow <<w>> - H^{-1} \nabla L$.", 5),
                    Point("It maximises a local quadratic model, and is repeated.", 3),
                    Point("It needs no learning rate, or far fewer steps.", 3),
                    Point("Storing $H$ takes $d^2 = <<entries>>$ numbers.", 2),
                    Point("Solving with it takes order $d^3$ operations.", 2),
                    Point("$H$ may be singular, as it is whenever $n < d$.", 1),
                    Point("Suggests a cheaper method, such as a quasi-Newton one.", 1),
                ],
            ),
            marks=15,
            id="b-iii",
            label="(b)(iii)",
            hints=["Expand $L$ to second order about the current weights, and maximise that."],
            solution=r"""
                For a step $u$, the model is $L + u^\top \nabla L + \frac12 u^\top H u$. Its
                gradient is $\nabla L + Hu$, which is zero at $u = -H^{-1} \nabla L$.

                **Where marks are lost.** The minus sign stays when maximising, since the sign of
                $H$ turns the step uphill. "It is expensive" needs the orders of the costs.
            """,
        ),
        Part(
            "What does the form of the Hessian imply about the maxima of $L$?",
            Prose(
                r"""
                For any $v$, $v^\top H v = -\sum_i p_i(1 - p_i)(x_i^\top v)^2 \le 0$. So $H$ is
                negative semidefinite everywhere, $L$ is concave, and any local maximum is global.
                If $X$ has full column rank, $H$ is negative definite and there is at most one. On
                separable data there is none, as $L$ keeps rising while the weights grow.
                """,
                [
                    Point(r"Shows that $v^\top H v \le 0$, as $p_i(1 - p_i) > 0$.", 4),
                    Point("So $L$ is concave, and any local maximum is global.", 4),
                    Point("Uniqueness needs full column rank, or existence needs overlap.", 2),
                ],
            ),
            marks=10,
            id="b-iv",
            label="(b)(iv)",
            hints=[r"What is the sign of $v^\top H v$, for any $v$?"],
            solution="""
                **Where marks are lost.** $L$ is concave. It is the loss $-L$ that is convex.

                **The official solution** calls $H$ negative definite and the maximum unique. Two
                identical features make $H$ singular, and separable data leave no maximum at all.
            """,
        ),
        Part(
            r"""
            The objective is changed to $J = L + \lambda <<w>>^\top <<w>>$, still to be maximised.
            Derive its gradient and then its Hessian, and end with the Hessian. You may write $g$
            and $H$ for those of $L$.
            """,
            penalised(
                find=f"d^2J/d{w}^2",
                key="H + 2 lambda I",
                model=f"""
                    J = L + lambda sum_k {w}_k^2
                    dJ/d{w} = g + 2 lambda {w}
                    d^2J/d{w}^2 = H + 2 lambda I
                """,
                milestones=[Milestone(f"dJ/d{w}", marks=4, name="the new gradient")],
            ),
            marks=8,
            id="c-1",
            label="(c).1",
            hints=[r"Write $<<w>>^\top <<w>>$ as a sum of squares."],
            solution=r"""
                Entry $k$ of the new term's gradient is $2 \lambda <<w>>_k$. That depends on no
                other weight, so only the diagonal of the Hessian changes.

                **Where marks are lost.** Both results have a 2, and the second needs the $I$.
            """,
        ),
        Part(
            r"What sign should $\lambda$ have, and what effect does the new term then have?",
            Prose(
                r"""
                $J$ is maximised, so we need $\lambda < 0$ for large weights to be penalised. Each
                step then pulls the weights towards 0, as a zero-mean Gaussian prior would, which
                reduces overfitting. The Hessian becomes negative definite, so Newton's step always
                exists, and there is exactly one maximum even on separable data.
                """,
                [
                    Point(r"$\lambda < 0$, because the objective is maximised.", 3),
                    Point("The weights shrink towards 0, which reduces overfitting.", 2),
                    Point("The Hessian is then invertible, or the maximum finite and unique.", 2),
                ],
            ),
            marks=7,
            id="c-2",
            label="(c).2",
            hints=[r"If $\lambda > 0$, what happens to $J$ as the weights grow?"],
            solution=r"""
                **Where marks are lost.** The familiar $\lambda > 0$ is for a penalty added to a
                loss. The official solution's $\lambda < 0$ is not a misprint.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=["Keep in mind throughout that $L$ is maximised. Several signs depend on it."],
        solution="""
            Everything follows from the sigmoid's slope, $p(1 - p)$. It cancels in the gradient and
            returns in the Hessian, where its sign makes $L$ concave.
        """,
        values={
            "w": r"\theta" if w == "theta" else w,
            "features": f"{d:,}",
            "entries": float(d**2),
        },
    )
