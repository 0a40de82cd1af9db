from collections.abc import Iterator

import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.perceptron import kernel_perceptron

problem = Problem(
    "Tracing the perceptron",
    topic="kernels",
    summary="Run the perceptron on four points, keeping both its weights and its mistake counts.",
    minutes=8,
    difficulty="easy",
    kind="by-hand",
    related=["code-kernel-perceptron", "svm-by-hand", "tripos-q4"],
    source="Cambridge 4F10 Tripos 2019, question 4, with prompts reconstructed from the published "
    "solutions",
)

GRID = np.array([(p, q) for p in range(-3, 4) for q in range(-3, 4) if p or q])
NAMES = np.array(["x₁", "x₂", "x₃", "x₄"])
CLASSES = [(1, "+1"), (-1, "−1")]


def visits(
    X: Array, t: Array, passes: int, *, zero_is: int = 0
) -> Iterator[tuple[int, int, bool, Array]]:
    """Each point in turn, its score, whether that is a mistake, and the weights afterwards.

    A score of zero predicts the class `zero_is`, which should be neither.
    """
    w = np.zeros(2, dtype=int)
    for n in list(range(len(X))) * passes:
        score = w @ X[n]
        wrong = (np.sign(score) or zero_is) != t[n]
        w = w + wrong * t[n] * X[n]
        yield n, score, wrong, w


def distinct(key: Array, *slips: tuple[str, Array, str]) -> list[Mistake]:
    """Some slips make no difference on some data. Those are left out, rather than redrawn."""
    seen = {tuple(key)}
    mistakes = []
    for id, wrong, message in slips:
        if tuple(wrong) not in seen:
            seen.add(tuple(wrong))
            mistakes.append(Mistake(id, wrong, message))
    return mistakes


@problem.draw
def draw(rng: Generator) -> Parameters:
    passes = int(rng.integers(2, 4))
    while True:
        X = rng.choice(GRID, 4, replace=False)
        t = np.sign(X @ rng.normal(size=2)).astype(int)  # separable through the origin
        before, a = (kernel_perceptron(X, t, np.dot, k) for k in (passes - 1, passes))
        # The last pass must matter, and some point must be got wrong more than once.
        if abs(t.sum()) < 4 and a.sum() > before.sum() and a.max() > 1 and ((a * t) @ X).any():
            return {"points": X, "labels": t, "passes": passes}


@problem.ask
def ask(points: list[list[int]], labels: list[int], passes: int) -> Question:
    X, t = np.array(points), np.array(labels)
    signed = t[:, None] * X

    def slips(k: int) -> list[tuple[str, Array, str]]:
        """The counts that each wrong rule gives after k passes."""
        batch = np.zeros(4, dtype=int)
        for _ in range(k):
            batch += signed @ (batch @ signed) <= 0
        ties = (
            np.reshape([wrong for _, _, wrong, _ in visits(X, t, k, zero_is=s)], (k, 4)).sum(axis=0)
            for s in (1, -1)
        )
        zero = "A score of exactly zero is a mistake, whatever the label."
        return [
            ("strict-inequality", 0 * batch, f"{zero} Otherwise $w = 0$ would never be left."),
            *(("zero-given-a-class", counts, zero) for counts in ties),
            ("batch-updates", batch, "Each update must already affect the next point's score."),
        ]

    def weights_after(k: int, counts: Array) -> tuple[Matrix, list[Mistake]]:
        w = counts @ signed
        return Matrix(w, exact=True), distinct(
            w,
            ("labels-lost", counts @ X, "A mistake adds $t_n x_n$, so the label sets the sign."),
            *((id, wrong @ signed, message) for id, wrong, message in slips(k)),
        )

    first, a = (kernel_perceptron(X, t, np.dot, k) for k in (1, passes))
    w = a @ signed
    early_key, early_mistakes = weights_after(1, first)
    final_key, final_mistakes = weights_after(passes, a)
    early = Part("Find $w$ after the first pass.", early_key, marks=2, mistakes=early_mistakes)
    counts = Part(
        r"""
        Let $a_n$ be the number of mistakes made on point $n$. Find $(a_1, \dots, a_4)$ after
        $<<passes>>$ passes in all.
        """,
        Matrix(a, exact=True, called="a"),
        marks=3,
        mistakes=distinct(
            a,
            *slips(passes),
            ("signed-counts", a * t, "A count is not negative. The label stays out of it."),
            ("one-pass-only", first, "Those are the counts after the first pass."),
            ("counts-capped", np.minimum(a, 1), "A point counts each time that it is got wrong."),
        ),
    )
    final = Part(
        "Find $w$ after those $<<passes>>$ passes.",
        final_key,
        marks=2,
        uses=[counts],
        carry=lambda own: Matrix(own @ signed, exact=True) if own.sum() > 1 else None,
        mistakes=final_mistakes,
    )

    rows = (
        f"| {step // 4 + 1} | {n + 1} | ${t[n] * score}$ | {'yes' if wrong else 'no'} "
        f"| $({now[0]}, {now[1]})$ |"
        for step, (n, score, wrong, now) in enumerate(visits(X, t, passes))
    )
    classes = [plot.points(X[t == s], f"t = {name}", NAMES[t == s].tolist()) for s, name in CLASSES]
    along = np.outer([-6, 6], [-w[1], w[0]]) / np.linalg.norm(w)
    return Question(
        statement=r"""
            A perceptron with no bias starts from $w = 0$. Each pass visits the points in order. If
            $t_n w^\top x_n \le 0$ it has made a mistake, and at once adds $t_n x_n$ to $w$.

            | $n$ | 1 | 2 | 3 | 4 |
            |---|---|---|---|---|
            | $x_n$ | <<point_cells>> |
            | $t_n$ | <<label_cells>> |

            Each answer is a vector of whole numbers.
        """,
        parts=[early, counts, final],
        figures=[
            plot.figure(
                "The four points of the table in the plane, marked by class.",
                *classes,
                equal=True,
                xlim=(-4, 4),
                ylim=(-4, 4),
            )
        ],
        hints=[
            r"Write down the four vectors $t_n x_n$ first. Both the test and the update use them.",
            "What is the very first score, and does it count as a mistake?",
            "To check your work, rebuild the final $w$ from the counts alone.",
        ],
        solution=r"""
            | Pass | $n$ | $t_n w^\top x_n$ | Mistake? | $w$ afterwards |
            |---|---|---|---|---|
            <<trace>>

            The first pass ends at $w = <<early>>$. In all, the counts are $a = <<a>>$. Every update
            added one $t_n x_n$, so $w = \sum_n a_n t_n x_n = <<w>>$. <<outcome>>
        """,
        solution_figures=[
            plot.figure(
                "The points, with the boundary of the final weights <<w>>. <<outcome>>",
                *classes,
                plot.curve(along[:, 0], along[:, 1], "final boundary"),
                equal=True,
                xlim=(-4, 4),
                ylim=(-4, 4),
            )
        ],
        values={
            "point_cells": " | ".join(f"$({p}, {q})$" for p, q in points),
            "label_cells": " | ".join(f"${label:+}$" for label in labels),
            "trace": "\n".join(rows),
            "early": tuple(first @ signed),
            "a": tuple(a),
            "w": tuple(w),
            "outcome": "These weights get every point right, so further passes change nothing."
            if (signed @ w > 0).all()
            else "These weights still make a mistake, so training would go on.",
        },
    )
