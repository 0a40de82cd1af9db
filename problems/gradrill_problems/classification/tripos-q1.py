import re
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
    Shape,
    Symbol,
    false,
    true,
)
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.logistic import (
    log_likelihood_gradient,
    log_likelihood_hessian,
    sigmoid,
)

problem = Problem(
    "Tripos question 1: logistic regression and its Hessian",
    topic="classification",
    summary="Derive the gradient and Hessian, apply Newton's method, and add a penalty.",
    minutes=30,
    difficulty="hard",
    source="Cambridge 4F10 Tripos 2019, question 1",
    kind="derive",
    related=["tripos-q1-written", "sigmoid-derivative", "logistic-by-hand", "code-newton-logistic"],
)

BOUNDARY = [
    true(
        "A hyperplane through the origin.",
        r"The probability is $\frac12$ exactly where $<<w>>^\top x = 0$.",
    ),
    true(
        "The set of all $x$ perpendicular to $<<w>>$.",
        r"Those are the points with $<<w>>^\top x = 0$.",
    ),
    true(
        r"The set on which the log odds, $\ln(p / (1 - p))$, are zero.",
        r"The log odds are $<<w>>^\top x$, so this is a hyperplane through the origin.",
    ),
    true(
        "A subspace of dimension $d - 1$.",
        r"It is given by one homogeneous linear equation, $<<w>>^\top x = 0$.",
    ),
    false(
        r"The set on which $s(<<w>>^\top x)$ is zero.",
        r"The sigmoid is never zero. The classes are equally probable where it is $\frac12$.",
        "zero-for-half",
    ),
    false(
        r"A sphere about the origin, of radius $\|<<w>>\|$.",
        "The probability depends on the part of $x$ along the weights, not on its length.",
        "curved-boundary",
    ),
    false(
        r"A hyperplane at a distance of $1 / \|<<w>>\|$ from the origin.",
        r"The score is $\pm 1$ there. The boundary is where it is 0.",
        "margin-for-boundary",
    ),
    false(
        "The hyperplane that passes through $<<w>>$ and is perpendicular to it.",
        r"Its direction is right, but the score on it is $\|<<w>>\|^2$, not 0.",
        "any-hyperplane",
    ),
    false(
        "A hyperplane, which can lie anywhere.",
        "With no bias it has to contain the origin.",
        "any-hyperplane",
    ),
    false(
        "An S-shaped surface through the origin.",
        "The probability is S-shaped, but its level sets are flat.",
        "s-shaped",
    ),
    false(
        "The set of all multiples of $<<w>>$.",
        "The weights are normal to the boundary, not along it.",
        "along-weights",
    ),
    false(
        r"The hyperplane on which $<<w>>^\top x = \frac12$.",
        r"It is the sigmoid that equals $\frac12$, which it does at 0.",
        "half-for-zero",
    ),
]
NEWTON = [
    true("It needs no learning rate to be chosen.", "The curvature sets the length of the step."),
    true(
        "It would always reach the maximum of a strictly concave quadratic in one step.",
        "It maximises a quadratic model, which is then exact.",
    ),
    true(
        "Doubling the number of features quadruples the memory that the Hessian takes.",
        r"It is a $d \times d$ matrix.",
    ),
    true(
        r"Given $H$ and $\nabla L$, solving directly for a step takes time of order $d^3$.",
        "That is the cost of factorising the Hessian.",
    ),
    true(
        "Close to the maximum it usually needs far fewer steps than gradient ascent.",
        "Its convergence there is quadratic.",
    ),
    true(
        "From zero weights, it leads to the same probabilities however a feature is rescaled.",
        "The inverse Hessian undoes any invertible linear change of features.",
    ),
    false(
        "It reaches the maximum of $L$ in one step, when there is one.",
        "$L$ is not quadratic, so the step must be repeated.",
        "one-step",
    ),
    false(
        "For large $d$, a step usually costs about as much as one of gradient ascent.",
        "Forming the Hessian alone takes order $nd^2$, against $nd$.",
        "cost-ignored",
    ),
    false(
        "The Hessian can be computed once, as it does not depend on $<<w>>$.",
        "It depends on the weights through every $p_i$.",
        "stale-hessian",
    ),
    false(
        "Doubling the number of points quadruples the time that a step takes.",
        "The Hessian is a sum over the points, so its cost is linear in $n$.",
        "points-for-features",
    ),
    false(
        "A full step cannot lower $L$, as it allows for the curvature.",
        "Far from the maximum it can overshoot.",
        "always-ascends",
    ),
    false(
        "It makes no use of the gradient.",
        "The step is the gradient, multiplied by the inverse Hessian.",
        "gradient-unused",
    ),
]
IMPLICATIONS = [
    true(
        "$L$ never rises above any of its tangent planes.",
        r"It is concave: for any $v$, $v^\top H v = -\sum_i p_i(1 - p_i)(x_i^\top v)^2 \le 0$.",
    ),
    true("Every local maximum of $L$ is a global one.", "That holds for any concave function."),
    true(
        "If $X$ has full column rank, $L$ has at most one maximum.",
        "$H$ is then negative definite, so $L$ is strictly concave.",
    ),
    true(
        "If two features are identical, $H$ is singular.",
        "Their difference is a direction that changes no probability.",
    ),
    true(
        "If $<<w>>$ puts every point strictly on its correct side, doubling it raises $L$.",
        "Every label becomes more probable. That goes on for ever, so $L$ then has no maximum.",
    ),
    true("No eigenvalue of $H$ is positive, whatever the data.", "$H$ is negative semidefinite."),
    false(
        "$L$ is convex.",
        "$H$ is negative semidefinite. It is the loss $-L$ that is convex.",
        "convex",
    ),
    false(
        "$L$ is bounded above by 0, so it attains a maximum.",
        "On separable data it only approaches 0 as the weights grow.",
        "maximum-always-exists",
    ),
    false(
        "If there are more points than features, $H$ is negative definite.",
        "It is singular unless $X$ has full column rank, however many points there are.",
        "always-definite",
    ),
    false(
        "Gradient ascent can stall at a saddle point of $L$.",
        "A concave function has none: wherever its gradient is zero, it is at a maximum.",
        "local-maxima",
    ),
    false(
        "If any label is flipped, $H$ changes at the same $<<w>>$.",
        "The labels do not appear in $H$.",
        "labels-in-hessian",
    ),
    false(
        "Gradient ascent converges for every positive learning rate.",
        "Too long a step can overshoot, even on a concave function.",
        "any-rate",
    ),
]
PENALTY = [
    true(
        r"$\lambda < 0$, which pulls the weights towards zero.",
        "The objective is maximised, so large weights have to lower it.",
    ),
    true(
        r"$\lambda < 0$, which keeps the weights finite on separable data.",
        "$L$ is below 0, and the penalty falls without bound as the weights grow.",
    ),
    true(
        r"$\lambda < 0$, which acts as a zero-mean Gaussian prior on the weights.",
        r"That prior's log density is $-<<w>>^\top <<w>> / (2\tau^2)$, up to a constant.",
    ),
    true(
        r"$\lambda < 0$, which makes the objective strictly concave.",
        "It adds a strictly concave function to a concave one.",
    ),
    false(
        r"$\lambda > 0$, which pulls the weights towards zero.",
        "That suits a loss. Added to something maximised, it rewards large weights.",
        "penalty-sign",
    ),
    false(
        r"$\lambda > 0$, which guarantees that the objective has one maximum.",
        "The added term then outgrows $L$, so there is no greatest value at all.",
        "penalty-sign",
    ),
    false(
        r"$\lambda > 0$, which keeps the probabilities away from 0 and 1.",
        "It rewards large weights, which drive the probabilities towards 0 and 1.",
        "penalty-sign",
    ),
    false(
        r"$\lambda > 0$, which acts as a zero-mean Gaussian prior on the weights.",
        "That prior's log density falls as the weights grow. This term rises.",
        "penalty-sign",
    ),
    false(
        r"$\lambda > 0$, which keeps the weights finite on separable data.",
        "Both terms then rise as separating weights grow.",
        "penalty-sign",
    ),
    false(
        r"$\lambda > 0$, which makes the objective strictly concave.",
        "The added term is then convex, and for large weights it outgrows $L$.",
        "penalty-sign",
    ),
    false(
        r"$\lambda < 0$, which pushes the weights away from zero.",
        r"With $\lambda < 0$, larger weights lower the objective.",
        "penalty-effect",
    ),
    false(
        r"$\lambda < 0$, which sets the least useful weights exactly to zero.",
        "A squared penalty shrinks weights. It is the sum of their magnitudes that zeroes them.",
        "ridge-for-lasso",
    ),
    false(
        r"$\lambda < 0$, which raises the likelihood of the training labels.",
        "A penalty gives up some of $L$ in return for smaller weights.",
        "penalty-effect",
    ),
    false(
        r"$\lambda < 0$, which acts as a zero-mean Laplace prior on the weights.",
        "That prior penalises the weights' magnitudes, not their squares.",
        "ridge-for-lasso",
    ),
    false(
        r"Either sign, as only the size of $\lambda$ matters.",
        r"With $\lambda > 0$ the objective grows without bound.",
        "penalty-sign",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    # The weights are multiples of ln(odds), and each score is 0 or ±ln(odds), so p is a fraction.
    weights = rng.permutation([1, int(rng.integers(-1, 2))])
    grid = np.array([(a, b) for a in range(-2, 4) for b in range(-2, 4) if a and b])
    near = grid[np.abs(grid @ weights) <= 1]
    while not ((points := rng.choice(near, 3, replace=False)) @ weights).any():
        pass  # with every p equal to ½, the weights would play no part
    return {
        "letter": rng.choice(["b", "w", "theta"]),
        "odds": rng.choice([3, 4]),
        "multiples": weights,
        "points": points,
        "labels": rng.permutation([0, 1, int(rng.integers(2))]),
    }


@problem.ask
def ask(
    letter: str, odds: int, multiples: list[int], points: list[list[int]], labels: list[int]
) -> Question:
    X, y, w = np.array(points), np.array(labels), np.log(odds) * np.array(multiples)
    p, g, H = sigmoid(X @ w), log_likelihood_gradient(X, y, w), log_likelihood_hessian(X, w)

    model: dict[str, Declaration] = {
        "X": ["n", "d"],
        "y": Symbol(["n"], "binary"),
        letter: ["d"],
        "p": Symbol(equals=f"s(X {letter})"),
    }
    formula = partial(
        Expression, symbols=model, functions={"s": "sigmoid", "s'": "sigmoid(x) sigmoid(-x)"}
    )
    # Later parts may be answered with ∇L and H, or with what those stand for.
    derivatives = model | {
        letter: Symbol(["d"], iterate=True),
        "grad_L": Symbol(equals="X^T (y - p)"),
    }
    curvature = Symbol(
        equals="-X^T diag(p .* (1 - p)) X",
        iterate=True,
        aliases=["∇²L", "∇^2L", "∇^2 L", f"∂²L/∂{letter}²"],
    )
    ascent = partial(formula, symbols=derivatives | {"eta": "positive"}, called=letter)
    newton = partial(formula, symbols=derivatives | {"H": curvature}, called=letter)
    penalised = partial(formula, symbols=derivatives | {"H": curvature, "lambda": "real"})

    slope = ["∇L", f"∇_{letter} L", f"∂L/∂{letter}", "gradient"]

    def evaluated(own: str) -> Matrix | None:
        """The student's own formula on the data, unless it ignores the inputs or the weights."""
        points = ((X, w), (X, 0 * w), (0 * X, w))
        here, *others = (formula(own).at(X=inputs, y=y, **{letter: at}) for inputs, at in points)
        ignores = any(np.allclose(here, other) for other in others)
        return None if ignores else Matrix(here)

    def differentiated(own: str) -> Expression | None:
        for factor in (1, -1, -2):
            if penalised(f"grad_L + ({factor}) lambda {letter}").check(own).score:
                return penalised(f"H + ({factor}) lambda I")
        return None

    gradient = part(
        "(b)(i).2",
        r"Find the gradient $\nabla L$ with respect to $<<w>>$.",
        formula("X^T (y - p)", gradient_of=letter, called=slope),
        9,
        Mistake("descent", "X^T (p - y)", "That is the gradient of the loss, $-L$."),
        Mistake(
            "extra-sigmoid-slope",
            "sum_i (y_i - p_i) p_i (1 - p_i) x_i",
            "The sigmoid's slope cancels against the denominators that the logarithms give.",
        ),
        hints=[
            r"Differentiate each term by $p_i$, and multiply by $\nabla p_i$. Most of it "
            "cancels."
        ],
        solution=r"""
            By the chain rule,

            $$\nabla L = \sum_i \Bigl( \frac{y_i}{p_i} - \frac{1 - y_i}{1 - p_i} \Bigr) p_i (1 -
            p_i) x_i = \sum_i \bigl( y_i (1 - p_i) - (1 - y_i) p_i \bigr) x_i.$$

            The two terms in $y_i p_i$ cancel, which leaves $\nabla L = \sum_i (y_i - p_i) x_i =
            X^\top (y - p)$.

            **Where marks are lost.** The derivative of $\ln(1 - p_i)$ has a minus sign. The
            familiar $p_i - y_i$ belongs to the loss, $-L$.
        """,
    )
    hessian = part(
        "(b)(ii).1",
        "Find the Hessian $H$ of $L$.",
        formula("-sum_i p_i (1 - p_i) x_i x_i^T", called=["H", "Hessian"]),
        11,
        Mistake(
            "hessian-sign",
            "sum_i p_i (1 - p_i) x_i x_i^T",
            r"The sign is wrong: $p_i$ enters $\nabla L$ with a minus.",
        ),
        Mistake(
            "points-for-features",
            "-diag(p .* (1 - p)) X X^T",
            r"That is $n \times n$. The Hessian has a row and a column for each weight.",
        ),
        Mistake(
            "inner-for-outer",
            "-sum_i p_i (1 - p_i) x_i^T x_i",
            r"$x_i^\top x_i$ is a number. The Hessian needs the outer product.",
        ),
        hints=[
            r"In $\nabla L$, only $p_i$ depends on the weights. Take one entry, and "
            "differentiate it."
        ],
        solution=r"""
            Entry $k$ of the gradient is $\sum_i (y_i - p_i) x_{ik}$. Only $p_i$ depends on the
            weights, and $\partial p_i / \partial <<w>>_j = p_i (1 - p_i) x_{ij}$. So

            $$H_{jk} = -\sum_i x_{ik} \frac{\partial p_i}{\partial <<w>>_j} = -\sum_i p_i (1 - p_i)
            x_{ij} x_{ik}.$$

            The product $x_{ij} x_{ik}$ is entry $(j, k)$ of $x_i x_i^\top$, so
            $H = -\sum_i p_i(1 - p_i) x_i x_i^\top$.

            **Where marks are lost.** The minus sign is easily dropped. Writing $x_i^\top x_i$ gives
            a number, where a matrix is needed.
        """,
    )
    penalty = part(
        "(c).1",
        r"The objective is now $L + \lambda <<w>>^\top <<w>>$, still to be maximised. "
        "What is its gradient?",
        penalised(f"grad_L + 2 lambda {letter}", gradient_of=letter),
        5,
        Mistake("two-lost", f"grad_L + lambda {letter}", "Differentiating a square gives a 2."),
        hints=[r"Write $<<w>>^\top <<w>>$ as a sum of squares."],
        solution=r"""
            The new term is $\lambda \sum_k <<w>>_k^2$, whose derivative by $<<w>>_k$ is
            $2 \lambda <<w>>_k$. Gradients add, so the objective's is $\nabla L + 2\lambda <<w>>$.

            **Where marks are lost.** There is no $\frac12$ in this penalty, so the 2 stays.
        """,
    )
    parts = [
        part(
            "(a)",
            r"For $<<w>> \ne 0$, what is the decision boundary, where $p = \frac12$?",
            Choice(BOUNDARY, show=4),
            10,
            hints=[r"For which score is the sigmoid equal to $\frac12$?"],
            solution=r"""
                $1/(1 + e^{-z}) = \frac12$ exactly when $e^{-z} = 1$, which is when $z = 0$. So the
                boundary is $<<w>>^\top x = 0$. That is a hyperplane with normal $<<w>>$, and with
                no bias it contains the origin.

                **Where marks are lost.** The probability is S-shaped, but the boundary is one of
                its level sets, and those are flat.
            """,
        ),
        part(
            "(b)(i).1",
            "Find the gradient of $p_i$ with respect to $<<w>>$.",
            formula("p_i (1 - p_i) x_i"),
            5,
            Mistake(
                "chain-factor-lost",
                "p_i (1 - p_i)",
                r"The chain rule also needs the gradient of $<<w>>^\top x_i$.",
            ),
            Mistake("tanh-slope", "(1 - p_i^2) x_i", r"$1 - s^2$ is the slope of $\tanh$."),
            hints=["Find $s'(z)$ and write it in terms of $s(z)$. Then use the chain rule."],
            solution=r"""
                Differentiate $s(z) = (1 + e^{-z})^{-1}$, and split the fraction:

                $$s'(z) = \frac{e^{-z}}{(1 + e^{-z})^2} = \frac{1}{1 + e^{-z}} \cdot
                \frac{e^{-z}}{1 + e^{-z}} = s(z) (1 - s(z)).$$

                The gradient of the score $<<w>>^\top x_i$ is $x_i$, so
                $\nabla p_i = p_i(1 - p_i) x_i$.

                **Where marks are lost.** Without the factor $x_i$ the answer is a number, and a
                gradient must be a vector.
            """,
        ),
        gradient,
        part(
            "(b)(i).3",
            r"What is the new $<<w>>$ after one first-order step with learning rate $\eta > 0$?",
            ascent(f"{letter} + eta grad_L"),
            4,
            Mistake(
                "descent", f"{letter} - eta grad_L", "$L$ is maximised, so go up its gradient."
            ),
            hints=["Is $L$ to go up or down? Which way does a gradient point?"],
            solution=r"""
                A small step $u$ changes $L$ by about $u^\top \nabla L$. For a given length that is
                greatest along $\nabla L$, so the new weights are $<<w>> + \eta \nabla L$.

                **Where marks are lost.** A minus sign, from habit, would minimise the likelihood.
            """,
        ),
        part(
            "(b)(i).4",
            r"Evaluate $\nabla L$ for $X = <<X>>$, $y = <<y>>$ and $<<w>> = <<weights>>$.",
            Matrix(g, called=slope),
            7,
            Mistake("descent", -g, "That is the gradient of the loss, $-L$."),
            uses=[gradient],
            carry=evaluated,
            hints=[r"Find the three scores first. Note that $s(\ln r) = r / (1 + r)$."],
            solution=r"""
                The scores are $X <<w>> = <<scores>> \ln <<odds>>$. As $s(\ln r) = r/(1 + r)$,
                $p = <<p>>$, and the errors are $y - p = <<errors>>$. Weighting each row of $X$ by
                its error and adding gives $\nabla L = <<g>>$.

                **Where marks are lost.** There is one entry for each feature, so combine the rows
                of $X$ and not its columns.
            """,
        ),
        hessian,
        part(
            "(b)(ii).2",
            r"$H$ can be written as $\pm S^\top R S$, where $S$ holds the inputs and $R$ is "
            "diagonal and positive. What is the shape of $S$, in terms of $n$ and $d$?",
            Shape(["n", "d"], symbols=["n", "d"]),
            3,
            Mistake("points-for-features", ["d", "n"], r"Then $S^\top R S$ would be $n \times n$."),
            hints=["$H$ has a row and a column for each weight. What does the product sum over?"],
            solution=r"""
                Entry $(j, k)$ of $S^\top R S$ is $\sum_i S_{ij} R_{ii} S_{ik}$. To match the
                Hessian, $i$ must run over the points and $S_{ij} = x_{ij}$. So $S = X$, which is
                $n \times d$.

                **Where marks are lost.** With the points in its columns, the product would be
                $n \times n$.

                **The official solution** has a surplus transpose on the last factor. That product
                is not defined unless $n = d$.
            """,
        ),
        part(
            "(b)(ii).3",
            "What is the diagonal entry $R_{ii}$?",
            formula("p_i (1 - p_i)", called="R_ii"),
            4,
            Mistake("hessian-sign", "-p_i (1 - p_i)", "That is negative. The sign goes outside."),
            hints=[r"Compare $\sum_i S_{ij} R_{ii} S_{ik}$ with entry $(j, k)$ of your Hessian."],
            solution=r"""
                In $H_{jk}$, the product $x_{ij} x_{ik}$ has the coefficient $-p_i(1 - p_i)$. $R$ is
                to be positive, so $R_{ii} = p_i(1 - p_i)$ and $H = -S^\top R S$.

                **Where marks are lost.** The sign goes outside the product, and not into $R$.
            """,
        ),
        part(
            "(b)(ii).4",
            "Evaluate $H$ for the data and weights of (b)(i).4.",
            Matrix(H, called="H"),
            7,
            Mistake("hessian-sign", -H, "The diagonal of $H$ cannot be positive."),
            uses=[hessian],
            carry=evaluated,
            hints=[
                "Find each point's weight from its $p_i$. The matrix is symmetric, so there are "
                "three sums to do."
            ],
            solution=r"""
                With $p = <<p>>$, the weights $p_i(1 - p_i)$ are $<<slopes>>$. Scaling each row of
                $X$ by its weight gives $RX$, and then

                $$H = -X^\top (RX) = -<<transposed>> <<scaled>> = <<H>>.$$

                **Where marks are lost.** The labels play no part. As a check, the diagonal must be
                negative.
            """,
        ),
        part(
            "(b)(iii).1",
            "What is the new $<<w>>$ after one step of Newton's method, if $H$ is invertible?",
            newton(f"{letter} - H^-1 grad_L"),
            7,
            Mistake(
                "newton-sign",
                f"{letter} + H^-1 grad_L",
                "The step zeroes the gradient of a quadratic model, so it has a minus sign for a "
                "maximum too. The sign of $H$ turns it uphill.",
            ),
            Mistake(
                "not-inverted", f"{letter} - H grad_L", "Greater curvature means a shorter step."
            ),
            hints=[
                "Expand $L$ to second order about the current weights, and find where that is "
                "stationary."
            ],
            solution=r"""
                For a step $u$, the quadratic model of $L$ is
                $L + u^\top \nabla L + \frac12 u^\top H u$. Its gradient is $\nabla L + Hu$, which
                is zero at $u = -H^{-1} \nabla L$. So the new weights are $<<w>> - H^{-1} \nabla L$.

                **Where marks are lost.** The minus sign stays when maximising. It is the sign of
                $H$ that turns the step uphill.
            """,
        ),
        part(
            "(b)(iii).2",
            "Which are true of Newton's method here?",
            Choice(NEWTON, many=True, show=4),
            8,
            hints=[
                "What does the method assume about $L$? How large is $H$, and what must be done "
                "with it?"
            ],
            solution="""
                The curvature sets the step, so there is no learning rate, and the method is exact
                on a quadratic. $L$ is not one, so the step is repeated with a new $H$. It converges
                fast near the maximum, but can overshoot far from it. $H$ takes order $nd^2$ to
                form, $d^2$ to store and $d^3$ to solve with.

                **Where marks are lost.** Fewer steps need not mean less time.
            """,
        ),
        part(
            "(b)(iv)",
            "Which of these are true of $L$ and its Hessian?",
            Choice(IMPLICATIONS, many=True, show=5),
            10,
            hints=[r"Look at the sign of $v^\top H v$ for any $v$. When is it zero?"],
            solution=r"""
                For any $v$, $v^\top H v = -\sum_i p_i(1 - p_i)(x_i^\top v)^2 \le 0$. So $L$ is
                concave, and any local maximum is global. The sum is zero only if $Xv = 0$, so there
                is at most one maximum if $X$ has full column rank. On separable data there is none,
                as $L$ keeps rising while the weights grow.

                **Where marks are lost.** $L$ is concave. It is the loss $-L$ that is convex.

                **The official solution** calls $H$ negative definite and the maximum unique,
                without those two conditions.
            """,
        ),
        penalty,
        part(
            "(c).2",
            "What is its Hessian?",
            penalised("H + 2 lambda I"),
            5,
            Mistake("two-lost", "H + lambda I", "Differentiating a square gives a 2."),
            Mistake(
                "missing-identity",
                "H + 2 lambda",
                "That adds to every entry of $H$. The penalty does not couple different weights.",
            ),
            uses=[penalty],
            carry=differentiated,
            hints=["Which weights does entry $k$ of the new term's gradient depend on?"],
            solution=r"""
                The derivative of $2 \lambda <<w>>_k$ by $<<w>>_j$ is $2\lambda$ if $j = k$, and 0
                otherwise. So the Hessian is $H + 2\lambda I$.

                **Where marks are lost.** Without the $I$, the number would be added to every entry.
            """,
        ),
        part(
            "(c).3",
            r"Which sign of $\lambda$ regularises the model, and how?",
            Choice(PENALTY, show=4),
            5,
            hints=[r"If $\lambda > 0$, what happens to the objective as the weights grow?"],
            solution=r"""
                The objective is maximised, so large weights must lower it, which needs
                $\lambda < 0$. The term is then the log of a zero-mean Gaussian prior. It pulls the
                weights towards zero and makes the Hessian negative definite, so there is one finite
                maximum even on separable data.

                **Where marks are lost.** The familiar $\lambda > 0$ is for a penalty added to a
                loss. The official solution's $\lambda < 0$ is not a misprint.
            """,
        ),
    ]
    multiple = {1: rf"\ln {odds}", 0: "0", -1: rf"-\ln {odds}"}
    return Question(
        statement=r"""
            A classifier with weights $<<w>> \in \mathbb R^d$ and no bias gives the input $x_i$ a
            probability $p_i = s(<<w>>^\top x_i)$ of being in class 1, where
            $s(z) = 1/(1 + e^{-z})$. Each of the $n$ inputs is a column vector, and the
            $n \times d$ matrix $X$ has the rows $x_i^\top$. The labels $y_i$ are 0 or 1.
            Training **maximises**

            $$L = \sum_{i=1}^n \bigl[ y_i \ln p_i + (1 - y_i) \ln(1 - p_i) \bigr].$$

            A gradient is a column. You may answer with sums over $i$ or with matrices, and
            with $\nabla L$ and $H$ where a part lists them. Give numbers exactly, or to at least
            three significant figures. The prompts are reconstructed from the published solutions.
        """,
        parts=parts,
        figures=[diagram("θ" if letter == "theta" else letter)],
        solution_figures=[boundary(X, y, w)],
        hints=["Keep in mind throughout that $L$ is maximised. Several signs depend on it."],
        solution="""
            Everything follows from the sigmoid's slope. It cancels in the gradient and returns in
            the Hessian, where its sign makes $L$ concave.
        """,
        values={
            "w": r"\theta" if letter == "theta" else letter,
            "weights": [multiple[count] for count in multiples],
            "X": X,
            "y": y,
            "p": tuple(p),
            "scores": tuple(X @ multiples),
            "errors": tuple(y - p),
            "g": tuple(g),
            "slopes": tuple(p * (1 - p)),
            "transposed": X.T,
            "scaled": (p * (1 - p))[:, None] * X,
            "H": H,
        },
    )


def diagram(weights: str) -> Figure:
    inputs, score, output = [(0, 1), (0, 0), (0, -1)], (2, 0), (4, 0)
    return plot.figure(
        "Each feature of the input feeds one weighted sum, whose sigmoid is the probability p.",
        plot.boxes(
            [*inputs, score, output],
            ["feature 1", "⋮", "feature d", f"z = {weights}ᵀx", "p = s(z)"],
        ),
        plot.arrows([*inputs, score], [score, score, score, output]),
        axes=False,
    )


def boundary(X: Array, y: Array, w: Array) -> Figure:
    ends = np.outer([-9, 9], [-w[1], w[0]])
    return plot.figure(
        "The points, and the boundary: a line through the origin, normal to the weights.",
        *(plot.points(X[y == label], f"class {label}") for label in (0, 1)),
        plot.curve(ends[:, 0], ends[:, 1], "p = ½", dashed=True),
        plot.arrows((0, 0), w, names=["weights"]),
        x="feature 1",
        y="feature 2",
        equal=True,
        xlim=(-3, 4),
        ylim=(-3, 4),
    )


def part(
    label: str, prompt: str, answer: Answer, marks: int, *mistakes: Mistake, **following: Any
) -> Part:
    """The part labelled (b)(ii).1 has the id q1-b-ii-1."""
    id = "-".join(["q1", *re.findall(r"\w+", label)])
    return Part(prompt, answer, marks, id=id, label=label, mistakes=mistakes, **following)
