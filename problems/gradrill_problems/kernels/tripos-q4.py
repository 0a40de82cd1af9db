import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gradrill_graders.answers import (
    Answer,
    Choice,
    Declaration,
    Expression,
    Matrix,
    Mistake,
    Symbol,
    false,
    true,
)
from gradrill_graders.authoring import (
    Call,
    Callback,
    Code,
    Generator,
    Parameters,
    Part,
    Problem,
    Question,
    each,
    plot,
)
from gradrill_graders.references import Array
from gradrill_graders.references.perceptron import Kernel, kernel_perceptron, kernel_scores
from gradrill_graders.references.svm import hard_margin_svm

problem = Problem(
    "Tripos question 4: SVMs and the kernel perceptron",
    topic="kernels",
    summary="Derive the maximum-margin weights, compare the perceptron, and kernelise it.",
    minutes=35,
    difficulty="hard",
    kind="derive",
    related=[
        "tripos-q4-written",
        "svm-by-hand",
        "perceptron-trace",
        "kernel-feature-map",
        "code-kernel-perceptron",
    ],
    source="Cambridge 4F10 Tripos 2019, question 4, with prompts reconstructed from the published "
    "solutions",
)

TRICK = [
    true(
        "It applies to any algorithm that sees its inputs only through inner products.",
        r"Each inner product is replaced by $k(x, z) = \phi(x)^\top \phi(z)$.",
    ),
    true(
        "It can be used when the feature space has infinitely many dimensions.",
        "The features are never formed. The Gaussian kernel is an example.",
    ),
    true(
        "A boundary that is flat in feature space can be curved in input space.",
        r"The score is linear in $\phi(x)$, which need not be linear in $x$.",
    ),
    true(
        "A kernel's matrix on a set of points never has a negative eigenvalue.",
        r"$v^\top K v = \|\sum_n v_n \phi(x_n)\|^2 \ge 0$.",
    ),
    true(
        "Distances between feature vectors can be found from kernel values.",
        r"$\|\phi(x) - \phi(z)\|^2 = k(x, x) - 2k(x, z) + k(z, z)$.",
    ),
    true(
        "The sum of two kernels is always a kernel.",
        "Its features are those of the two kernels, one list after the other.",
    ),
    true(
        "It can be used on inputs that are not vectors, such as strings.",
        "Only the features need to be vectors.",
    ),
    false(
        "Any symmetric function of two inputs can be written as an inner product of features.",
        r"It must be positive semidefinite too. $-x^\top z$ is symmetric, and is no kernel.",
        "any-function",
    ),
    false(
        r"It computes $\phi(x)$ once for each point, and stores it for later inner products.",
        r"The point of the trick is that $\phi(x)$ is not computed at all.",
        "explicit-features",
    ),
    false(
        "The kernel matrix has a row and a column for each feature.",
        "It has a row and a column for each training point.",
        "points-for-features",
    ),
    false(
        "A kernel cannot take a negative value.",
        r"$x^\top z$ is a kernel, and is negative for vectors at an obtuse angle.",
        "positive-entries",
    ),
    false(
        "Each kernel corresponds to exactly one feature map.",
        r"Negating or rotating $\phi$ leaves every inner product as it was.",
        "unique-features",
    ),
    false(
        "It gives an approximation to what explicit features would give.",
        "The kernel is the inner product of the features, exactly.",
        "approximate",
    ),
    false(
        "Once an SVM with a Gaussian kernel is trained, all its training inputs can be discarded.",
        "A prediction needs the kernel between the new input and stored training inputs.",
        "data-discarded",
    ),
]
# Wrong constraints, each as what would have to be at least 0.
WRONG_CONSTRAINTS = [
    ("margin-lost", "t_n w^T x_n", "$w = 0$ would meet those, and minimise the objective."),
    ("labels-lost", "w^T x_n - 1", "That puts both classes on the same side."),
    ("constraint-reversed", "1 - t_n w^T x_n", "That allows points on the wrong side."),
    ("inequality-not-flipped", "w^T x_n - t_n", "A negative label reverses the inequality."),
]
FURTHER = [
    true(
        r"$\sum_n <<a>>_n = \|w\|^2$.",
        r"$w^\top w = \sum_n <<a>>_n t_n w^\top x_n$, and $t_n w^\top x_n = 1$ if $<<a>>_n > 0$.",
    ),
    false(
        r"$\sum_n <<a>>_n t_n = 0$.",
        "That comes from differentiating by a bias, and this classifier has none.",
        "bias-constraint",
    ),
    false(
        r"$\sum_n <<a>>_n = 1$.",
        "They are not probabilities: scaling the inputs changes their sum.",
        "multipliers-normalised",
    ),
    false(
        r"$\sum_n <<a>>_n x_n = 0$.",
        "The inputs are fixed data, so we do not differentiate by them.",
        "data-differentiated",
    ),
]
CONTRAST = [
    true(
        "The perceptron's final boundary can depend on the order of the points.",
        "It stops at the first separating boundary that it comes to.",
    ),
    true(
        "The perceptron's margin is never wider than the SVM's.",
        "The SVM's is the widest of any boundary through the origin.",
    ),
    true(
        "Both always end with no errors on these training data.",
        "The data are separable, so the perceptron stops and the SVM's constraints can be met.",
    ),
    true(
        "Halving the perceptron's final $w$ gives weights that also meet its stopping condition.",
        "That condition involves only the signs of the scores.",
    ),
    true(
        "Removing a point that lies beyond the SVM's margin leaves its $w$ as it was.",
        "That point's constraint was not holding the solution in place.",
    ),
    true(
        "The SVM often does better than the perceptron on new data.",
        "A wide margin leaves room for new points to differ a little from the old ones.",
    ),
    false(
        "The two find the same boundary, as both work without a bias.",
        "Many boundaries separate the data, and the perceptron need not find the widest.",
        "same-solution",
    ),
    false(
        "Up to scale, just one $w$ meets the perceptron's stopping condition.",
        "In two or more dimensions, a separating boundary can be turned a little and still work.",
        "unique-solution",
    ),
    false(
        "Further passes after it has separated the data tend to widen the perceptron's margin.",
        "With no mistakes there are no updates.",
        "keeps-learning",
    ),
    false(
        "Several different weight vectors can solve the SVM's problem.",
        "A strictly convex objective has one minimum on a convex set.",
        "svm-not-unique",
    ),
    false(
        "Doubling every input leaves the SVM's $w$ as it was.",
        "The boundary stays, but $w$ halves, as the margin doubles.",
        "scale-free",
    ),
    false(
        "From $w = 0$, smaller updates can lead the perceptron to a wider margin.",
        "A step size scales every $w$ on the way, and changes no sign and no boundary.",
        "step-size-matters",
    ),
]
COEFFICIENTS = [
    true(
        "They include a positive one for the first point visited, wherever that point lies.",
        "It is met with $w = 0$. The counts record the path of training, not the margin.",
    ),
    true(
        "They are the same as they would have been if every input had been doubled.",
        "Every score would be four times as large, and so would keep its sign.",
    ),
    true(
        "They are the same as they would have been with the two classes swapped.",
        "That negates $w$ as well as each label, so the same points are mistakes.",
    ),
    false(
        "They are the Lagrange multipliers of part (b), reached by another route.",
        "The expansions look alike, but these are whole numbers and solve no dual problem.",
        "counts-as-multipliers",
    ),
    false(
        "They are zero for all the points but those that end up nearest to the boundary.",
        "That holds for the SVM's multipliers. Any point can be a mistake along the way.",
        "counts-as-multipliers",
    ),
    false(
        "They are each 0 or 1, as an update puts its point on the right side for good.",
        "One update may not be enough, and later ones can undo it.",
        "counts-capped",
    ),
    false(
        "They can be uneven within a class, but the two classes end with the same total.",
        "Nothing balances them. Even the SVM has such a constraint only if it has a bias.",
        "bias-constraint",
    ),
]

# On small whole numbers these are exact, so all right programs see the same ties.
LINEAR = Callback("lambda x, z: float(np.dot(x, z))")
QUADRATIC = Callback("lambda x, z: (1 + float(np.dot(x, z))) ** 2")
LAPLACIAN = Callback("lambda x, z: 0.5 ** float(sum(abs(p - q) for p, q in zip(x, z)))")


def train_and_score(X: Array, t: Array, kernel: Kernel, max_epochs: int, X_new: Array) -> Array:
    return kernel_scores(X, t, kernel_perceptron(X, t, kernel, max_epochs), kernel, X_new)


def epochs(
    X: Array, t: Array, kernel: Callback, max_epochs: int, X_new: Array
) -> Iterator[tuple[str, Call]]:
    for epoch in range(1, min(max_epochs, 40) + 1):
        yield f"pass {epoch}", Call(train_and_score, X, t, kernel, epoch, X_new)


code = Code(
    functions=[train_and_score],
    libraries=["numpy", "scipy"],
    stages=epochs,
    starter='''
        import numpy as np


        def train_and_score(X, t, kernel, max_epochs, X_new):
            """Train a kernel perceptron on (X, t), and return its score for each row of X_new."""
            ...
    ''',
    solution="""
        import numpy as np


        def train_and_score(X, t, kernel, max_epochs, X_new):
            K = np.array([[kernel(x, z) for z in X] for x in X])
            c = np.zeros(len(X))
            for epoch in range(max_epochs):
                before = c.copy()
                for n in range(len(X)):
                    y = (c * t) @ K[n]
                    if t[n] * y <= 0:
                        c[n] += 1
                if np.array_equal(c, before):
                    break
            K_new = np.array([[kernel(x, z) for z in X] for x in X_new])
            return K_new @ (c * t)
    """,
)
code.equivalent("(c / t)", "Dividing by ±1 is the same as multiplying by it.")


def exact(values: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(value).limit_denominator(10**4) for value in values)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        X = rng.integers(-3, 4, size=(3, 2))
        t = np.sign(X @ rng.normal(size=2)).astype(int)
        if not t.all() or abs(t.sum()) == 3 or len(np.unique(X, axis=0)) < 3:
            continue
        a, w = hard_margin_svm(X, t)
        simple = max(multiplier.denominator for multiplier in exact(a)) <= 25
        if simple and sorted(t[a > 1e-9]) == [-1, 1] and np.abs(w).min() > 0.01:
            return {
                "letter": rng.choice(["a", "alpha", "lambda", "mu"]),
                "points": X,
                "labels": t,
                "new_points": rng.choice([-2, -1, 1, 2], (2, 2), replace=False),
            }


@problem.ask
def ask(
    letter: str, points: list[list[int]], labels: list[int], new_points: list[list[int]]
) -> Question:
    X, t, X_new = np.array(points, dtype=float), np.array(labels), np.array(new_points, dtype=float)
    a, w = hard_margin_svm(X, t)
    example = Call(train_and_score, X, t, QUADRATIC, 10, X_new)

    data: dict[str, Declaration] = {"X": ["N", "d"], "t": Symbol(["N"], "sign")}
    dual = data | {letter: Symbol(["N"], "positive")}
    with_weights = partial(Expression, symbols=dual | {"w": ["d"]})
    of_a_point = partial(Expression, symbols=data | {"w": ["d"]}, called="g_n")
    counted = data | {"c": Symbol(["N"], "count")}
    expansion = f"sum_n {letter}_n t_n x_n"
    unlabelled = f"sum_n {letter}_n x_n"

    def relaxed(term: str) -> str:
        return f"(1/2) w^T w - sum_n {letter}_n ({term})"

    def constrained(own: str) -> Expression | None:
        for _, term, _ in WRONG_CONSTRAINTS:
            if of_a_point(term).check(own).score:
                return with_weights(relaxed(term))
        return None

    def differentiated(own: str) -> Expression | None:
        for term, weights in (("1 - t_n w^T x_n", f"-{expansion}"), ("w^T x_n", unlabelled)):
            if with_weights(relaxed(term), up_to_constant=["w"]).check(own).score:
                return Expression(weights, dual)
        return None

    def evaluated(own: str) -> Matrix | None:
        """The student's own formula on the data, unless it ignores the multipliers."""
        here, other = (Expression(own, dual).at(X=X, t=t, **{letter: at}) for at in (a, a + 1))
        return None if np.shape(here) != w.shape or np.allclose(here, other) else Matrix(here)

    constraints = part(
        "(b)(i)",
        r"""
        A support vector machine minimises $\frac12 \|w\|^2$, with $w$ scaled so that the margin is
        $1 / \|w\|$. Each point gives a constraint $g_n \ge 0$. Write just $g_n$, as a formula
        with no division.
        """,
        of_a_point("t_n w^T x_n - 1"),
        10,
        *(Mistake(*slip) for slip in WRONG_CONSTRAINTS),
        hints=[
            r"A point's distance from the boundary is $|w^\top x_n| / \|w\|$. Use its label to "
            "say which side it must be on."
        ],
        solution=r"""
            Point $n$ is a distance $t_n w^\top x_n / \|w\|$ inside its own side. That must be at
            least the margin, $1/\|w\|$, so $g_n = t_n w^\top x_n - 1$. Scaling $w$ does not move
            the boundary, which is why we were free to fix the margin in this way.

            **Where marks are lost.** Without the 1, $w = 0$ would win. Without $t_n$, both classes
            would have to be on the same side.
        """,
    )
    lagrangian = part(
        "(b)(ii)",
        r"Write the Lagrangian, with a multiplier $<<a>>_n \ge 0$ for each constraint. It is to be "
        "minimised over $w$, and maximised over the multipliers.",
        with_weights(relaxed("t_n w^T x_n - 1")),
        10,
        Mistake(
            "multiplier-sign",
            relaxed("1 - t_n w^T x_n"),
            "With multipliers that are not negative, breaking a constraint must raise the value.",
        ),
        Mistake("margin-lost", relaxed("t_n w^T x_n"), "The constraint's constant is missing."),
        Mistake("labels-lost", relaxed("w^T x_n - 1"), "Each constraint involves its label."),
        Mistake(
            "half-lost",
            f"w^T w - sum_n {letter}_n (t_n w^T x_n - 1)",
            r"The objective has a $\frac12$ in it.",
        ),
        uses=[constraints],
        carry=constrained,
        hints=["Breaking a constraint should raise the Lagrangian."],
        solution=r"""
            A broken constraint has $g_n < 0$, so subtracting $<<a>>_n g_n$ from the objective
            penalises it. The Lagrangian is $\frac12 \|w\|^2 - \sum_n <<a>>_n (t_n w^\top x_n - 1)$.

            **Where marks are lost.** A plus sign before the sum would reward a broken constraint.

            **The official solution** does not state that $<<a>>_n \ge 0$, on which that sign
            depends.
        """,
    )
    stationary = part(
        "(b)(iii).1",
        "Find the $w$ at which the Lagrangian is stationary, for given multipliers.",
        Expression(expansion, dual, called="w"),
        8,
        Mistake(
            "labels-lost", unlabelled, "The label multiplies $w$, so it stays in the gradient."
        ),
        Mistake("multiplier-sign", f"-{expansion}", "Check the sign as you move the sum across."),
        Mistake("half-lost", f"(1/2) {expansion}", r"The $\frac12$ cancels a 2 from the square."),
        uses=[lagrangian],
        carry=differentiated,
        hints=[r"The gradient of $w^\top u$ is $u$, and that of $w^\top w$ is $2w$."],
        solution=r"""
            The first term has the gradient $w$, and term $n$ of the sum has $<<a>>_n t_n x_n$. So
            the Lagrangian's is $w - \sum_n <<a>>_n t_n x_n$, which is zero at
            $w = \sum_n <<a>>_n t_n x_n$.

            **Where marks are lost.** The label multiplies $w$, so it stays in the gradient.
        """,
    )
    parts = [
        part(
            "(a)",
            "Which are true of the kernel trick?",
            Choice(TRICK, many=True, show=5),
            15,
            hints=[
                "What must be true of an algorithm for the trick to apply, and what is never "
                "computed?"
            ],
            solution=r"""
                If an algorithm uses its inputs only through inner products, replacing each by
                $k(x, z)$ runs it exactly on the features $\phi(x)$, without forming them. The work
                then depends on the number of points, and not of features. A function can serve as
                $k$ only if it is symmetric and positive semidefinite.

                **Where marks are lost.** Mapping to more dimensions is not the trick. The trick is
                to get the same result without doing so.
            """,
        ),
        constraints,
        lagrangian,
        stationary,
        part(
            "(b)(iii).2",
            "The points in the figure have $X = <<X>>$ and $t = <<t>>$. The best multipliers are "
            "$<<a>> = <<multipliers>>$. Evaluate $w$.",
            Matrix(w, called="w"),
            4,
            Mistake("labels-lost", a @ X, "Points of the negative class pull the other way."),
            uses=[stationary],
            carry=evaluated,
            hints=["Find each point's coefficient first, with its sign."],
            solution=r"""
                The coefficients $<<a>>_n t_n$ are $<<signed>>$. Weighting the rows of $X$ by these
                and adding gives $w = <<w>>$.

                **Where marks are lost.** A point of the negative class is subtracted. As a check, a
                point with a positive multiplier has a score of $\pm 1$.
            """,
        ),
        part(
            "(b)(iii).3",
            "Which of these must also hold at the solution, whatever the data?",
            Choice(FURTHER, show=3, none=True),
            3,
            hints=[
                r"Multiply your formula for $w$ by $w^\top$. Which points have a positive "
                "multiplier?"
            ],
            solution=r"""
                A multiplier is positive only if its point has $t_n w^\top x_n = 1$. So $w^\top w =
                \sum_n <<a>>_n t_n w^\top x_n = \sum_n <<a>>_n$.

                **Where marks are lost.** The familiar $\sum_n <<a>>_n t_n = 0$ comes from
                differentiating by a bias, and there is none.
            """,
        ),
        part(
            "(c)(i).1",
            r"""
            A perceptron starts from $w = 0$, and passes through the points in order. It updates $w$
            at once on each mistake, which is any point not strictly on its own side. It stops after
            a pass with no mistakes, when $g_n > 0$ for every $n$. Write just this $g_n$.
            """,
            of_a_point("t_n w^T x_n", up_to_factor=["X", "t"]),
            8,
            Mistake("margin", "t_n w^T x_n - 1", "The perceptron asks for no margin."),
            Mistake("labels-lost", "w^T x_n", "That puts both classes on the same side."),
            hints=["A point is on its own side when its score and its label have the same sign."],
            solution=r"""
                The score and the label have the same sign exactly when their product is positive.
                So it stops when $t_n w^\top x_n > 0$ for every $n$.

                **Where marks are lost.** The perceptron asks for no margin, so there is no 1.

                **The official solution** has $\ge 0$. The start, $w = 0$, meets that, so nothing
                would be learnt.
            """,
        ),
        part(
            "(c)(i).2",
            "Which are true of the perceptron and the SVM, on separable data?",
            Choice(CONTRAST, many=True, show=5),
            12,
            hints=[
                "Sketch two boundaries at which the perceptron would stop. Which would the SVM "
                "choose?"
            ],
            solution="""
                The perceptron's condition is free of scale, and many boundaries meet it. The order
                of the points decides which is found. The SVM picks the one with the widest margin,
                which depends only on the nearest points and often generalises better.

                **Where marks are lost.** Neither has training errors, so that is no contrast.
            """,
        ),
        part(
            "(c)(ii).1",
            "The perceptron's step size is 1, and so far it has made $c_n$ mistakes on point $n$. "
            "Write its $w$ in terms of the data.",
            Expression("sum_n c_n t_n x_n", counted, called="w"),
            9,
            Mistake(
                "labels-lost", "sum_n c_n x_n", "The direction of an update is set by a label."
            ),
            Mistake(
                "counts-lost", "sum_n t_n x_n", "A point is added once for each mistake on it."
            ),
            Mistake("update-sign", "-sum_n c_n t_n x_n", "Those updates make each mistake worse."),
            hints=["What does one update add to $w$? Add them all up."],
            solution=r"""
                The weights start at 0, and each mistake on point $n$ adds $t_n x_n$, which moves
                that point's score towards its label. After $c_n$ such mistakes on each point,
                $w = \sum_n c_n t_n x_n$.

                **Where marks are lost.** A point can be added many times, and always with its
                label.
            """,
        ),
        part(
            "(c)(ii).2",
            "Which is true of the $c_n$?",
            Choice(COEFFICIENTS, show=4),
            6,
            hints=["Follow the first few updates. What decides whether a point is a mistake?"],
            solution=r"""
                The form is the SVM's, but the $c_n$ are counts that record the course of training.
                They depend only on the signs of the products $t_n w^\top x_n$ along the way, and
                the first point is always a mistake.

                **Where marks are lost.** They are not Lagrange multipliers, and need not vanish
                away from the boundary.
            """,
        ),
        part(
            "(c)(iii).1",
            r"The perceptron is now to work on features $\phi(x)$, too many to store. Write the "
            r"score $w^\top \phi(z)$ of a new input $z$, using the kernel $k$ and not $\phi$.",
            Expression(
                "sum_n c_n t_n k(x_n, z)", counted | {"z": ["d"]}, functions={"k": "kernel"}
            ),
            6,
            Mistake("labels-lost-from-score", "sum_n c_n k(x_n, z)", "Each term needs its label."),
            Mistake("counts-lost", "sum_n t_n k(x_n, z)", "Each term needs its count."),
            Mistake("kernel-ignored", "sum_n c_n t_n x_n^T z", "That has no features in it."),
            hints=["Write $w$ with features in place of inputs, and substitute it into the score."],
            solution=r"""
                In feature space $w = \sum_n c_n t_n \phi(x_n)$. So the score is $\sum_n c_n t_n
                \phi(x_n)^\top \phi(z) = \sum_n c_n t_n k(x_n, z)$.

                **Where marks are lost.** Neither $w$ nor $\phi$ may be left in the answer.
            """,
        ),
        part(
            "(c)(iii).2",
            r"""
            Write `train_and_score(X, t, kernel, max_epochs, X_new)`. It trains the perceptron of
            (c)(i).1 on the features, using only the kernel. It returns the **score**
            $w^\top \phi(x)$ of each row of `X_new`, in shape `(M,)`.

            - `X` and `X_new` are float64 arrays of shapes `(N, d)` and `(M, d)`, and `t` holds
              integers $\pm 1$. Any of the sizes can be 1, and rows may repeat.
            - `kernel(x, z)` takes **two vectors** and returns a float.
            - These data need not be separable, so stop after `max_epochs` passes at most. It is 1
              or more.
            """,
            code.with_examples(example),
            9,
            hints=["Store the counts in place of $w$. What does an update do to them?"],
            solution=r"""
                Start with every count at 0. For each $n$ in turn, find the score
                $y_n = \sum_m c_m t_m k(x_m, x_n)$, and add 1 to $c_n$ if $t_n y_n \le 0$. Stop
                after a pass that changes nothing. In the example the counts end at $<<counts>>$,
                and the new points score $<<scores>>$.

                **Where marks are lost.** Each update must affect the very next point, and not wait
                for the end of the pass.

                **The official solution** updates when $t_n y_n < 0$. Every score starts at 0, so
                that version never makes an update.
            """,
        ),
    ]
    names = np.array(["x₁", "x₂", "x₃"])
    return Question(
        statement=r"""
            There are $N$ training inputs $x_n \in \mathbb R^d$, with $d \ge 2$ and labels
            $t_n = \pm 1$. The $N \times d$ matrix $X$ has rows $x_n^\top$. A linear classifier with
            **no bias** predicts the sign of the score $w^\top x$, and some $w$ classifies every
            training point correctly. A kernel is an inner product of features,
            $k(x, z) = \phi(x)^\top \phi(z)$.

            Vectors are columns. You may answer with sums over $n$ or with matrices. The prompts are
            reconstructed from the published solutions.
        """,
        parts=parts,
        figures=[
            plot.figure(
                "The three points listed in part (b)(iii).2, marked by class. A line through the "
                "origin can separate them.",
                plot.points(X[t > 0], "t = +1", names[t > 0].tolist()),
                plot.points(X[t < 0], "t = −1", names[t < 0].tolist()),
                title="The data of (b)(iii).2",
                equal=True,
                xlim=(-4, 4),
                ylim=(-4, 4),
            )
        ],
        hints=[
            "Sketch a few points and a boundary through the origin, and test each formula on them."
        ],
        solution="""
            Both methods end with weights that are a combination of the training inputs. Their
            scores therefore need only inner products, which is what lets each use a kernel.
        """,
        values={
            "a": "a" if letter == "a" else f"\\{letter}",
            "X": X,
            "t": tuple(t),
            "multipliers": exact(a),
            "signed": exact(a * t),
            "w": exact(w),
            "counts": tuple(kernel_perceptron(X, t, QUADRATIC.function, 10)),
            "scores": tuple(example.expected),
        },
    )


def part(
    label: str, prompt: str, answer: Answer | Code, marks: int, *mistakes: Mistake, **following: Any
) -> Part:
    """The part labelled (c)(iii).1 has the id q4-c-iii-1."""
    id = "-".join(["q4", *re.findall(r"\w+", label)])
    return Part(prompt, answer, marks, id=id, label=label, mistakes=mistakes, **following)


def case(rng: Generator, N: int, M: int, d: int, kernel: Callback, passes: int, limit: int) -> Call:
    """Data on which pass number `passes` still changes the scores, and they are not all zero."""
    while True:
        X, X_new = (rng.integers(-2, 3, size=(rows, d)).astype(float) for rows in (N, M))
        t = rng.choice([-1, 1], N)
        earlier, later, final = (
            train_and_score(X, t, kernel.function, k, X_new) for k in (passes - 1, passes, limit)
        )
        if (earlier != later).any() and final.any():
            return Call(train_and_score, X, t, kernel, limit, X_new)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Iterator[Call]:
    for sizes, kernel in (((2, 1, 2), LINEAR), ((3, 2, 2), LINEAR), ((3, 3, 1), QUADRATIC)):
        yield case(rng, *sizes, kernel, passes=2, limit=4)
    yield case(rng, 4, 2, 2, QUADRATIC, passes=3, limit=10)


@code.cases("Single points and scores of zero")
def ties(rng: Generator) -> Iterator[Call]:
    for sizes in ((1, 1, 1), (1, 3, 2), (4, 1, 2)):
        yield case(rng, *sizes, QUADRATIC, passes=1, limit=5)
    for sign in (1, -1):  # perpendicular points all score zero when first met
        X = np.diag(rng.integers(1, 4, size=3)).astype(float)
        yield Call(train_and_score, X, sign * np.array([1, -1, 1]), LINEAR, 5, X + 1)


@code.cases("Stopping at max_epochs")
def capped(rng: Generator) -> Iterator[Call]:
    for limit, kernel in ((1, LAPLACIAN), (2, QUADRATIC), (3, LINEAR), (4, QUADRATIC), (7, LINEAR)):
        yield case(rng, 7, 3, 2, kernel, passes=limit + 1, limit=limit)
    yield case(rng, 7, 3, 2, QUADRATIC, passes=5, limit=5)
    # The far point throws w a long way, and each pass brings it back by just one step.
    X = np.array([[0.5], [rng.integers(100, 150)]])
    yield Call(train_and_score, X, np.array([1, -1]), LINEAR, int(rng.integers(110, 150)), X)


@code.cases("Larger data and fractional kernels")
def larger(rng: Generator) -> Iterator[Call]:
    for sizes in ((5, 5, 1), (8, 4, 2), (12, 6, 2)):
        yield case(rng, *sizes, LAPLACIAN, passes=2, limit=12)
    for sizes in ((6, 9, 3), (16, 5, 3)):
        yield case(rng, *sizes, QUADRATIC, passes=2, limit=12)


TEST = "t[n] * y <= 0"
SCORE = "(c * t) @ K[n]"
RESULT = "K_new @ (c * t)"

code.mistake(
    "strict-inequality",
    "A score of exactly zero was not counted as a mistake, so training never gets started.",
    {TEST: "t[n] * y < 0"},
)
code.mistake(
    "zero-given-a-class",
    "A score of exactly zero was sometimes taken as right. It is a mistake, whatever the label.",
    *each(TEST, "(1 if y >= 0 else -1) != t[n]", "(1 if y > 0 else -1) != t[n]"),
)
code.mistake(
    "labels-lost-from-score",
    "A score does not weight each term by that term's label, in training or in prediction.",
    {SCORE: "c @ K[n]"},
    {RESULT: "K_new @ c"},
    {SCORE: "c @ K[n]", RESULT: "K_new @ c"},
)
code.mistake(
    "kernel-ignored",
    "The new points were scored with weights in the input space. Prediction needs the kernel too.",
    {RESULT: "X_new @ ((c * t) @ X)"},
)
code.mistake(
    "signs-for-scores",
    "The predicted classes were returned. Return the scores themselves.",
    *each(RESULT, f"np.sign({RESULT})", f"np.where({RESULT} > 0, 1, -1)"),
)
code.mistake(
    "batch-updates",
    "Updates were held back until the end of the pass. Each must affect the very next point.",
    {SCORE: "(before * t) @ K[n]"},
)
code.mistake(
    "counts-capped",
    "A count never rises above 1. The same point can be got wrong many times.",
    {"c[n] += 1": "c[n] = 1"},
)
code.mistake(
    "counts-lost-from-score",
    "A new point's score does not weight each term by that term's count.",
    *each(RESULT, "K_new @ t", "K_new @ ((c > 0) * t)"),
)
code.mistake(
    "pass-cut-short",
    "The pass was abandoned at its first mistake. Carry on with the next point.",
    {"c[n] += 1": "c[n] += 1; break"},
)
code.mistake(
    "one-pass-only",
    "Training stopped after one pass. Go on until a pass has no mistake, or `max_epochs` is up.",
    {"np.array_equal(c, before)": "True"},
)
code.mistake(
    "epochs-miscounted",
    "The number of passes is out by one. Data that are never learnt get exactly `max_epochs`.",
    *each("range(max_epochs)", "range(max_epochs + 1)", "range(max_epochs - 1)"),
)

code.alternative(
    "a list of the mistakes",
    """
    def train_and_score(X, t, kernel, max_epochs, X_new):
        mistakes = []

        def score(x):
            return sum(label * kernel(point, x) for point, label in mistakes)

        for _ in range(max_epochs):
            for x, label in zip(X, t):
                if label * score(x) <= 0:
                    mistakes.append((x, label))
        return [score(x) for x in X_new]
    """,
)
code.alternative(
    "running scores for old and new points together",
    """
    import numpy as np

    def train_and_score(X, t, kernel, max_epochs, X_new):
        points = np.vstack([X, X_new])
        y = np.zeros(len(points))
        for n in list(range(len(X))) * max_epochs:
            if np.sign(y[n]) != t[n]:
                y += t[n] * np.array([kernel(X[n], x) for x in points])
        return y[len(X) :]
    """,
)
