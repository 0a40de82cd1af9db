from fractions import Fraction
from functools import partial

import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, Number, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.optimisation import gradient_descent

problem = Problem(
    "Gradient descent on a quadratic",
    topic="classification",
    summary="Take two steps by hand, find the limit on the step size, and say what is guaranteed.",
    minutes=10,
    source="CS189 midterm review, part A",
    kind="by-hand",
    related=["code-gradient-descent", "matrix-gradients", "code-newton-logistic"],
)

GUARANTEES = [
    true(
        "Wherever the gradient is not zero, a short enough step always lowers the function.",
        r"To first order, the change is $-\eta \|\nabla g\|^2$.",
    ),
    true(
        "A run that starts exactly at a saddle point never leaves it.",
        "The gradient is zero there, so every step is too.",
    ),
    true(
        "If the function is convex, every point with a zero gradient is a global minimum.",
        "A convex function lies above its tangent plane, which is level there.",
    ),
    true(
        "Each step is perpendicular to the contour through the point that it leaves.",
        "The function is constant along a contour, so the gradient has no part along it.",
    ),
    true(
        "On a quadratic bowl, a large ratio between the Hessian's eigenvalues can make it slow.",
        "The steepest direction limits the step size, and the flattest then barely moves.",
    ),
    true(
        "Doubling the function and halving the step size leaves every iterate as it was.",
        "Only the product of the step size and the gradient enters the update.",
    ),
    true(
        "On a quadratic bowl, the iterates can overshoot the minimum and still converge.",
        "In one dimension the error may change sign at each step, so long as it shrinks.",
    ),
    false(
        "On a convex function, it converges for any positive step size.",
        "On $x^2$, a step size of $1.1$ multiplies $x$ by $-1.2$ at each step.",
        "any-rate",
    ),
    false(
        "With a small enough step size, it reaches a global minimum whenever there is one.",
        "It follows the local slope. Without convexity it can settle in the wrong valley.",
        "global-guarantee",
    ),
    false(
        "On a quadratic bowl, the negative gradient always points straight at the minimum.",
        "That holds along the bowl's axes, or if its contours are circles, but not elsewhere.",
        "points-at-minimum",
    ),
    false(
        "With a fixed step size, the iterates move the same distance at each step.",
        r"The distance is $\eta \|\nabla g\|$, which shrinks as the slope does.",
        "fixed-length",
    ),
    false(
        "Adding a constant to the function can change the path that the iterates take.",
        "A constant has no gradient, so the steps are the same.",
        "constant-matters",
    ),
    false(
        "Rescaling one coordinate leaves the number of steps that are needed unchanged.",
        "It changes the curvature in that direction, which is why features are standardised.",
        "scale-free",
    ),
    false(
        "A convex function has exactly one minimiser for it to find.",
        "$e^x$ has none, and $(x_1 + x_2)^2$ has a whole line of them.",
        "unique-minimum",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        # The eigenvalues of cI + vvᵀ are c and c + ‖v‖², so they are whole numbers.
        v = rng.choice([(1, 1), (1, 2), (2, 1)]) * [1, rng.choice([-1, 1])]
        A = rng.integers(1, 5) * np.eye(2, dtype=int) + rng.integers(1, 3) * np.outer(v, v)
        start, steps_per_unit = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 2), rng.choice([4, 5, 10])
        slope = A @ start
        bends = slope[0] * start[1] != slope[1] * start[0]
        if bends and np.linalg.eigvalsh(A)[-1] < 1.9 * steps_per_unit:
            return {"A": A, "start": start, "rate": 1 / steps_per_unit}


@problem.ask
def ask(A: list[list[int]], start: list[int], rate: float) -> Question:
    M, x0 = np.array(A), np.array(start)
    smallest, largest = np.rint(np.linalg.eigvalsh(M)).astype(int).tolist()

    def descend(x: Array, steps: int = 1, rate: float = rate) -> Array:
        return gradient_descent(lambda x: M @ x, x, rate, steps)

    path = np.array([descend(x0, steps) for steps in range(9)])
    uphill = "That goes uphill. Descent subtracts the gradient."
    first = Part(
        "Find $x^{(1)}$.",
        Matrix(path[1], called=["x^(1)", "x_1"]),
        marks=2,
        mistakes=[
            Mistake("ascent", descend(x0, rate=-rate), uphill),
            Mistake(
                "half-lost",
                descend(x0, rate=2 * rate),
                r"The $\frac12$ in $f$ cancels the 2 that differentiating gives.",
            ),
            Mistake("rate-lost", descend(x0, rate=1), r"Multiply the gradient by $\eta$."),
        ],
        hints=[r"Find $\nabla f$, using the symmetry of $A$."],
        solution=r"""
            $A$ is symmetric, so $\nabla f = Ax$. At the start that is $<<g0>>$, so
            $x^{(1)} = x^{(0)} - \eta A x^{(0)} = <<x1>>$.

            **Where marks are lost.** The $\frac12$ cancels the 2 from the square, and descent
            subtracts the gradient.
        """,
    )
    second = Part(
        "Find $x^{(2)}$.",
        Matrix(path[2], called=["x^(2)", "x_2"]),
        marks=2,
        uses=[first],
        carry=lambda own: None if np.allclose(own, x0) else Matrix(descend(own)),
        mistakes=[
            Mistake(
                "stale-gradient",
                descend(x0, rate=2 * rate),
                "That uses the first gradient twice. Work it out again at the new point.",
            ),
            Mistake("ascent", descend(x0, 2, -rate), uphill),
        ],
        hints=["The gradient changes from one point to the next."],
        solution=r"""
            The gradient is now $A x^{(1)} = <<g1>>$. Subtracting $\eta$ times that gives
            $x^{(2)} = <<x2>>$.

            **Where marks are lost.** The first gradient cannot be used again.
        """,
    )
    limit = Part(
        r"The iterates converge from every start exactly when $0 < \eta < c$. Find $c$.",
        Number(2 / largest, called="c"),
        marks=2,
        mistakes=[
            Mistake(
                "two-lost",
                1 / largest,
                "Beyond that the iterates overshoot, but for a while they still converge.",
            ),
            Mistake(
                "smallest-eigenvalue",
                2 / smallest,
                "That suits the flattest direction. The steepest one diverges first.",
            ),
            Mistake(
                "diagonal-only",
                2 / M.max(),
                "The greatest curvature is an eigenvalue of $A$, not one of its entries.",
            ),
        ],
        hints=[
            "Each step multiplies $x$ by the same matrix. What does that do to an eigenvector "
            "of $A$, and when does it shrink it?"
        ],
        solution=r"""
            A step multiplies $x$ by $I - \eta A$, and so scales its part along an eigenvector by
            $1 - \eta\lambda$. That shrinks when $0 < \eta < 2/\lambda$. The eigenvalues are
            $<<smallest>>$ and $<<largest>>$, and the larger sets the limit: $c = <<limit>>$.

            **Where marks are lost.** The limit comes from the largest eigenvalue, and not from the
            diagonal. Overshooting is allowed, so there is a 2.
        """,
    )
    facts = Part(
        "Gradient descent with a fixed step size is run on some smooth function $g$. Which of "
        "these are true in general?",
        Choice(GUARANTEES, many=True, show=4),
        marks=3,
        hints=[
            "The gradient knows only about the point where it is taken. Try a saddle, and a "
            "long, thin bowl."
        ],
        solution="""
            The gradient is local. It gives the steepest way down from here, which need not point at
            a minimum, and it vanishes at saddles too. Convexity makes any stationary point a global
            minimum, but does not promise that there is exactly one, and the step size must still
            suit the curvature.

            **Where marks are lost.** Convexity does not make every step size safe. On $x^2$, a step
            size of 1.1 diverges.
        """,
    )

    # The root of f has the same contours as f, and spaces them evenly.
    bowl = plot.contours(lambda at: np.sqrt(np.sum(at @ M * at, axis=1)), (-6, 6), (-6, 6))
    picture = partial(plot.figure, x="x₁", y="x₂", equal=True)
    before = picture(
        "Tilted elliptical contours of f around the origin, and the start, <<x0>>.",
        bowl,
        plot.points([x0], names=["start"]),
    )
    after = picture(
        "Eight steps, each at right angles to a contour, lead towards the origin.",
        bowl,
        plot.curve(path[:, 0], path[:, 1]),
        plot.points(path[:3], names=["0", "1", "2"]),
    )
    return Question(
        statement=r"""
            Gradient descent is used to minimise $f(x) = \frac12 x^\top A x$, from the start
            $x^{(0)}$ and with the fixed step size $\eta$:

            $$A = <<A>>, \qquad x^{(0)} = <<start>>, \qquad \eta = <<eta>>.$$

            Give exact answers, or at least three significant figures.
        """,
        parts=[first, second, limit, facts],
        figures=[before],
        solution_figures=[after],
        hints=["Each step goes at right angles to the contour through its starting point."],
        solution="""
            The steepest direction limits the step size, and the shallowest then sets how many steps
            are needed.
        """,
        values={
            "eta": Fraction(rate).limit_denominator(10),
            "x0": tuple(start),
            "g0": tuple(M @ x0),
            "x1": tuple(path[1]),
            "g1": tuple(M @ path[1]),
            "x2": tuple(path[2]),
            "smallest": smallest,
            "largest": largest,
            "limit": Fraction(2, largest),
        },
    )
