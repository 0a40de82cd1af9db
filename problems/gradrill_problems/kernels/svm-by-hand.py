from fractions import Fraction
from itertools import product

import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.svm import hard_margin_svm

problem = Problem(
    "A maximum margin by hand",
    topic="kernels",
    summary="Pick out two support vectors, then find the weights, the multipliers and the margin.",
    minutes=12,
    kind="by-hand",
    related=["code-svm-dual", "perceptron-trace", "tripos-q4"],
    source="Cambridge 4F10 Tripos 2019, question 4, with prompts reconstructed from the published "
    "solutions",
)

GRID = np.array([(p, q) for p in range(-4, 5) for q in range(-4, 5) if p or q])
NAMES = np.array(["x₁", "x₂", "x₃", "x₄", "x₅"])
CLASSES = [(1, "+1"), (-1, "−1")]


def exact(values: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(value).limit_denominator(10**4) for value in values)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """Works with the signed points t x: two on the margin first, and then three well beyond it."""
    while True:
        support = rng.choice(GRID[np.abs(GRID).max(axis=1) <= 3], 2)
        if not 2 <= abs(round(np.linalg.det(support))) <= 8:
            continue
        w = np.linalg.solve(support, [1, 1])
        a = np.linalg.solve(support.T, w)
        beyond = GRID[GRID @ w > 1.45]
        if a.min() > 0.02 and np.abs(w).min() > 0.01 and len(beyond) >= 3:
            signed = np.vstack([support, rng.choice(beyond, 3, replace=False)])
            t, order = np.array([1, -1, 1, -1, rng.choice([1, -1])]), rng.permutation(5)
            return {"points": (t[:, None] * signed)[order], "labels": t[order]}


@problem.ask
def ask(points: list[list[int]], labels: list[int]) -> Question:
    X, t = np.array(points), np.array(labels)
    signed, (a, w) = t[:, None] * X, hard_margin_svm(X, t)
    i, j = support = np.flatnonzero(a > 1e-9)
    length = float(np.linalg.norm(w))
    # A bias cancels from the difference of a positive point's constraint and a negative one's.
    halves = (X[t > 0, None] - X[t < 0]).reshape(-1, 2) / 2
    with_bias = hard_margin_svm(halves, np.ones(len(halves))).w

    other_pairs = [
        [m, n]
        for m, n in product(np.flatnonzero(t > 0), np.flatnonzero(t < 0))
        if {m, n} != {i, j} and round(np.linalg.det(X[[m, n]]))
    ]

    def multipliers_for(own: Array) -> Matrix | None:
        active = np.isclose(signed @ own, 1, atol=0.01)
        if active.sum() != 2:
            return None
        own_a = np.zeros(len(X))
        own_a[active] = np.linalg.solve(signed[active].T, own)
        return Matrix(own_a) if own_a.min() >= 0 else None

    weights = Part(
        "Find $w$.",
        Matrix(w, called="w"),
        marks=3,
        mistakes=[
            Mistake("bias", with_bias, "That fits a bias. This boundary must contain the origin."),
            Mistake(
                "labels-lost",
                np.linalg.solve(X[support], [1, 1]),
                r"A support vector has $w^\top x_n = t_n$, which is $-1$ in the negative class.",
            ),
            Mistake(
                "unit-weights",
                w / length,
                "The direction is right, but it is the constraints that set the length of $w$.",
            ),
            *(
                Mistake(
                    "wrong-support-vectors",
                    np.linalg.solve(X[pair], t[pair]),
                    "That puts the wrong pair on the margin. Check all five constraints, and that "
                    "neither multiplier comes out negative.",
                )
                for pair in other_pairs
            ),
        ],
    )
    multipliers = Part(
        r"Find the multipliers, as one vector $(a_1, \dots, a_5)$.",
        Matrix(a, called="a"),
        marks=3,
        uses=[weights],
        carry=multipliers_for,
        mistakes=[
            Mistake(
                "signed-multipliers",
                a * t,
                "A multiplier cannot be negative. The labels appear separately in the sum for $w$.",
            ),
            Mistake("half-lost", 2 * a, r"Those suit $\|w\|^2$. The objective has a $\frac12$."),
        ],
    )
    margin = Part(
        "Find the margin: the distance from the decision boundary to the nearest point.",
        Number(1 / length, called="margin"),
        uses=[weights],
        carry=lambda own: Number(1 / np.linalg.norm(own)) if own.all() else None,
        mistakes=[
            Mistake(
                "full-width", 2 / length, "That is the whole gap, from one class to the other."
            ),
            Mistake("margin-inverted", length, "Smaller weights mean a wider margin."),
            Mistake("norm-squared", 1 / length**2, "That is the square of the distance."),
        ],
    )

    classes = [plot.points(X[t == s], f"t = {name}", NAMES[t == s].tolist()) for s, name in CLASSES]
    along = np.outer([-8, 8], [-w[1], w[0]]) / length
    boundary, upper, lower = (along + level * w / length**2 for level in (0, 1, -1))
    # One dashed path draws both edges of the margin, joined outside the picture.
    edges = np.vstack([upper, lower[::-1]])
    return Question(
        statement=r"""
            A support vector machine with **no bias** minimises $\frac12 \|w\|^2$ subject to
            $t_n w^\top x_n \ge 1$ for every point. With multipliers $a_n \ge 0$, its Lagrangian is

            $$\tfrac12 \|w\|^2 - \sum_n a_n (t_n w^\top x_n - 1).$$

            | $n$ | 1 | 2 | 3 | 4 | 5 |
            |---|---|---|---|---|---|
            | $x_n$ | <<point_cells>> |
            | $t_n$ | <<label_cells>> |

            For these data exactly two constraints hold with equality, one from each class. Give
            exact answers, or three significant figures.
        """,
        parts=[weights, multipliers, margin],
        figures=[
            plot.figure(
                "The five points of the table in the plane, marked by class.",
                *classes,
                equal=True,
                xlim=(-5, 5),
                ylim=(-5, 5),
            )
        ],
        hints=[
            "Sketch the line through the origin that keeps furthest from both classes. Which "
            "points hold it in place?",
            "Their constraints are two linear equations for $w$. Check the other three afterwards.",
            "Set the Lagrangian's gradient to zero. A constraint with slack has a multiplier of 0, "
            "and a negative multiplier means that you chose the wrong pair.",
        ],
        solution=r"""
            **(a)** The sketch suggests that $x_<<i>>$ and $x_<<j>>$ are the support vectors. Their
            constraints are

            $$<<rows>> w = <<ones>>, \qquad \text{so} \qquad w = <<w>>.$$

            The values of $t_n w^\top x_n$ are then $<<scores>>$, so every constraint holds.

            **(b)** The Lagrangian is stationary at $w = \sum_n a_n t_n x_n$, and $a_n = 0$ for the
            points beyond the margin. Solving $a_<<i>> <<u>> + a_<<j>> <<v>> = w$ gives $a = <<a>>$.
            No multiplier is negative, which proves that the pair was the right one.

            **(c)** A support vector is $|w^\top x_n| / \|w\| = 1/\|w\|$ from the boundary. Here
            $\|w\|^2 = <<square>>$, which is also $\sum_n a_n$, so the margin is $<<margin>>$.
        """,
        solution_figures=[
            plot.figure(
                "The boundary passes through the origin. The edges of the margin run parallel to "
                "it, through points <<i>> and <<j>>.",
                *classes,
                plot.curve(boundary[:, 0], boundary[:, 1], "boundary"),
                plot.curve(edges[:, 0], edges[:, 1], "margin", dashed=True),
                equal=True,
                xlim=(-5, 5),
                ylim=(-5, 5),
            )
        ],
        values={
            "point_cells": " | ".join(f"$({p}, {q})$" for p, q in points),
            "label_cells": " | ".join(f"${label:+}$" for label in labels),
            "i": i + 1,
            "j": j + 1,
            "rows": signed[support],
            "ones": [1, 1],
            "u": tuple(signed[i]),
            "v": tuple(signed[j]),
            "w": exact(w),
            "a": exact(a),
            "scores": exact(signed @ w),
            "square": sum(exact(a)),
            "margin": 1 / length,
        },
    )
