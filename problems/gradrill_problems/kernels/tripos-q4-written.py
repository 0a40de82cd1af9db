from gradrill_graders.answers import (
    Declaration,
    Expression,
    Milestone,
    Mistake,
    Point,
    Prose,
    Symbol,
    Working,
)
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Tripos question 4, written: SVMs and the kernel perceptron",
    topic="kernels",
    summary="Derive the maximum-margin weights, and write the perceptron with kernels.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Cambridge 4F10 Tripos 2019, question 4",
    related=["tripos-q4", "derive-svm-dual", "explain-kernel-trick"],
)

STATEMENT = r"""
    There are $N$ training inputs $x_n \in \mathbb R^d$, with labels $t_n = \pm 1$. They are
    columns, and the matrix $X$ has the rows $x_n^\top$. A linear classifier with **no bias**
    predicts the sign of $w^\top x$, and some $w$ classifies every training point correctly.

    The prompts are reconstructed from the published solutions.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"letter": rng.choice(["a", "alpha", "lambda", "mu"]), "degree": rng.integers(2, 9)}


@problem.ask
def ask(letter: str, degree: int) -> Question:
    a = letter
    symbols: dict[str, Declaration] = {
        "X": ["N", "d"],
        "t": Symbol(["N"], "sign"),
        a: Symbol(["N"], "positive"),
        "w": ["d"],
    }
    lagrangian = f"(1/2) w^T w - sum_n {a}_n (t_n w^T x_n - 1)"
    parts = [
        Part(
            r"""
            What is the kernel trick, and why is it useful? You may take
            $k(x, z) = (1 + x^\top z)^{<<degree>>}$ as an example.
            """,
            Prose(
                r"""
                A kernel is an inner product of features, $k(x, z) = \phi(x)^\top \phi(z)$. If an
                algorithm uses its inputs only through inner products, replacing each with $k$ runs
                it on the features without ever forming them. A linear method then gives boundaries
                that are non-linear in $x$. The example stands for all the monomials of degree up to
                <<degree>>, of which there are order $d^{<<degree>>}$, yet costs only order $d$.
                """,
                [
                    Point(r"Defines a kernel as $\phi(x)^\top \phi(z)$.", 4),
                    Point("An algorithm written with inner products has each replaced by $k$.", 5),
                    Point("The features, which may be very many, are never computed.", 3),
                    Point("A linear method gains non-linear boundaries.", 3),
                ],
            ),
            marks=15,
            id="a",
            label="(a)",
            hints=["What must be true of an algorithm for the trick to apply, and what is saved?"],
            solution="""
                **Where marks are lost.** Mapping to more dimensions is not the trick. The trick is
                to get the same result without doing so. Not every function is a kernel: it must be
                symmetric and positive semidefinite.
            """,
        ),
        Part(
            "State the optimisation problem that gives the widest margin, and justify it.",
            Prose(
                r"""
                A correctly classified point is at a distance $t_n w^\top x_n / \|w\|$ from the
                boundary. Scaling $w$ does not move the boundary, so we may fix the smallest
                $t_n w^\top x_n$ at 1. The margin is then $1 / \|w\|$. So we minimise
                $\frac12 \|w\|^2$, subject to $t_n w^\top x_n \ge 1$ for every $n$.
                """,
                [
                    Point(r"Minimises $\frac12 \|w\|^2$, or an equivalent.", 3),
                    Point(r"The constraints are $t_n w^\top x_n \ge 1$ for every $n$.", 4),
                    Point(r"Fixing the scale of $w$ in this way makes the margin $1 / \|w\|$.", 3),
                ],
            ),
            marks=10,
            id="b-i",
            label="(b)(i)",
            hints=["How far is a point from the boundary? Does that change if $w$ is doubled?"],
            solution=r"""
                **Where marks are lost.** With $\ge 0$ in the constraints, $w = 0$ would win.
                Without $t_n$, both classes would have to be on the same side.
            """,
        ),
        Part(
            r"""
            Write its Lagrangian $L$, with a multiplier $<<a>>_n \ge 0$ for each point. Use the
            usual scaling, in which differentiating the quadratic term leaves no numerical factor,
            and the constant in each constraint is 1.
            """,
            Expression(lagrangian, symbols, called="L"),
            marks=10,
            id="b-ii",
            label="(b)(ii)",
            mistakes=[
                Mistake(
                    "multiplier-sign",
                    f"(1/2) w^T w + sum_n {a}_n (t_n w^T x_n - 1)",
                    "Breaking a constraint must raise the value.",
                ),
                Mistake(
                    "margin-lost",
                    f"(1/2) w^T w - sum_n {a}_n t_n w^T x_n",
                    "The constraint's constant is missing.",
                ),
            ],
            hints=[r"Write each constraint as $g_n(w) \ge 0$. Breaking it should raise $L$."],
            solution=r"""
                Each constraint is $t_n w^\top x_n - 1 \ge 0$. Subtracting $<<a>>_n$ times this from
                the objective penalises any $w$ that breaks it.

                **The official solution** does not state that $<<a>>_n \ge 0$. The sign in front of
                the sum depends on that.
            """,
        ),
        Part(
            "Derive the $w$ at which $L$ is stationary, in terms of the multipliers and the data.",
            Working(
                find="w",
                key=f"sum_n {a}_n t_n x_n",
                symbols=symbols,
                where={"L": lagrangian},
                solve=True,
                model=f"""
                    L = (1/2) w^T w - w^T (sum_n {a}_n t_n x_n) + sum_n {a}_n
                    dL/dw = w - sum_n {a}_n t_n x_n
                    set this to zero
                    w = sum_n {a}_n t_n x_n
                """,
                milestones=[Milestone("dL/dw", marks=8, name="the gradient of the Lagrangian")],
            ),
            marks=15,
            id="b-iii",
            label="(b)(iii)",
            mistakes=[Mistake("labels-lost", f"sum_n {a}_n x_n", "The labels are missing.")],
            hints=[r"The gradient of $w^\top u$ is $u$, and that of $w^\top w$ is $2w$."],
            solution=r"""
                The weights are a combination of the inputs. Only points on the margin can have
                $<<a>>_n > 0$, and those are the support vectors.

                **Where marks are lost.** The condition $\sum_n <<a>>_n t_n = 0$ comes from
                differentiating by a bias, and there is none here.
            """,
        ),
        Part(
            r"""
            A perceptron starts from $w = 0$ and passes repeatedly through the points, adding
            $t_n x_n$ to $w$ whenever it makes a mistake. What condition does its final $w$ meet?
            Contrast that solution with the SVM's.
            """,
            Prose(
                r"""
                It stops when a pass has no mistakes, so $t_n w^\top x_n > 0$ for every $n$. That
                asks only for the right sign, and holds for any positive multiple of $w$. Many
                boundaries meet it, and the order of the points decides which is found. It may pass
                very close to a point.

                The SVM's solution also separates the data, but it is the one boundary with the
                widest margin. That leaves room for new points to differ from the old, so it often
                generalises better.
                """,
                [
                    Point(r"Gives $t_n w^\top x_n > 0$ for every $n$.", 6),
                    Point("That sets no margin, and no scale for $w$.", 4),
                    Point("Many solutions exist, and the order of the points picks one.", 4),
                    Point("The SVM's is unique, and has the widest margin.", 3),
                    Point("The SVM therefore tends to generalise better.", 3),
                ],
            ),
            marks=20,
            id="c-i",
            label="(c)(i)",
            hints=["When do the updates stop? Sketch two boundaries at which they would."],
            solution=r"""
                **Where marks are lost.** Both have no training errors, so that is no contrast.

                **The official solution** has $\ge 0$. The start, $w = 0$, meets that, so a score of
                zero has to count as a mistake.
            """,
        ),
        Part(
            """
            Show that the perceptron's $w$ is always a combination of the training inputs. What do
            the coefficients mean, and how do they compare with the SVM's?
            """,
            Prose(
                r"""
                It starts at 0, and each update adds some $t_n x_n$. By induction,
                $w = \sum_n c_n t_n x_n$, where $c_n$ is the number of mistakes so far on point $n$.
                This has the SVM's form. But the $c_n$ are whole numbers that record the course of
                training, whereas the $<<a>>_n$ solve an optimisation and vanish off the margin.
                """,
                [
                    Point("Argues from the zero start and the form of each update.", 4),
                    Point(r"Gives $w = \sum_n c_n t_n x_n$.", 5),
                    Point("Each $c_n$ counts the mistakes on point $n$.", 4),
                    Point("The form is the SVM's, but they are not Lagrange multipliers.", 2),
                ],
            ),
            marks=15,
            id="c-ii",
            label="(c)(ii)",
            hints=["Write out $w$ after mistakes on points 1, 3 and 1, in that order."],
            solution="**Where marks are lost.** A point can be added many times, not only once.",
        ),
        Part(
            "Hence give an algorithm that trains a perceptron, and predicts, using only a kernel.",
            Prose(
                r"""
                In feature space $w = \sum_m c_m t_m \phi(x_m)$, so the score of $x$ is
                $y(x) = w^\top \phi(x) = \sum_m c_m t_m k(x_m, x)$. We store the counts, and not
                $w$.

                1. Set every $c_n$ to 0.
                2. For each $n$ in turn, if $t_n y(x_n) \le 0$, add 1 to $c_n$.
                3. Repeat step 2 until a pass changes nothing.
                4. Classify a new $x$ by the sign of $y(x)$.
                """,
                [
                    Point(r"Derives the score $\sum_m c_m t_m k(x_m, x)$.", 5),
                    Point("Starts the counts at 0, and adds 1 to $c_n$ on a mistake.", 4),
                    Point(r"Tests $t_n y(x_n) \le 0$, so that zero is a mistake.", 2),
                    Point("Stops after a pass with no mistakes.", 2),
                    Point("Predicts by the sign of the score.", 2),
                ],
            ),
            marks=15,
            id="c-iii",
            label="(c)(iii)",
            hints=[r"Substitute your sum into $w^\top \phi(x)$. What does an update do to it?"],
            solution=r"""
                **Where marks are lost.** No step may use $w$ or $\phi(x)$ itself.

                **The official solution** updates when $t_n y(x_n) < 0$. Every score starts at 0, so
                that version never makes an update.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=[
            r"Point $n$ is classified correctly when $t_n$ and $w^\top x_n$ have the same sign."
        ],
        solution="""
            Both methods end with weights that are a combination of the training inputs. Their
            scores therefore need only inner products, which is what lets each use a kernel.
        """,
        values={"a": "a" if a == "a" else f"\\{a}"},
    )
