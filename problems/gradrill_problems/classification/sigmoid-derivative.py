from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from gradrill_graders.answers import Declaration, Expression, Mistake, Number, Symbol
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.logistic import sigmoid

problem = Problem(
    "Differentiating the sigmoid",
    topic="classification",
    summary="Differentiate a sigmoid and its logarithm through the chain rule.",
    minutes=6,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="derive",
    related=["logistic-by-hand", "code-logistic-loss-grad", "tripos-q1"],
)


class Score(NamedTuple):
    """The sigmoid's argument, z = term + b. Formulas are given as typed, then in LaTeX."""

    term: str
    shown: str
    value: Callable[[int, int], int]
    slopes: dict[str, tuple[str, str]]


class Outer(NamedTuple):
    """A function of p, and its derivative with respect to z."""

    shown: str
    slope: str
    working: str
    slips: list[tuple[str, str, str]]


SCORES = {
    "linear": Score("a x", "ax + b", lambda a, x: a * x, {"x": ("a", "a"), "a": ("x", "x")}),
    "falling": Score("-a x", "b - ax", lambda a, x: -a * x, {"x": ("-a", "-a"), "a": ("-x", "-x")}),
    "quadratic": Score(
        "a x^2", "ax^2 + b", lambda a, x: a * x**2, {"x": ("2 a x", "2ax"), "a": ("x^2", "x^2")}
    ),
}
OUTERS = {
    "log": Outer(
        r"\ln p",
        "1 - p",
        r"\frac{1}{p} \cdot p(1 - p) = 1 - p",
        [("sigmoid-slope-lost", "1/p", "The chain passes through the sigmoid too.")],
    ),
    "log-complement": Outer(
        r"\ln(1 - p)",
        "-p",
        r"-\frac{1}{1 - p} \cdot p(1 - p) = -p",
        [
            ("sigmoid-slope-lost", "-1/(1 - p)", "The chain passes through the sigmoid too."),
            ("inner-sign", "p", "$1 - p$ falls as $p$ rises, which gives a minus sign."),
        ],
    ),
    "cross-entropy": Outer(
        r"-y \ln p - (1 - y) \ln(1 - p)",
        "p - y",
        r"\Bigl( \frac{1 - y}{1 - p} - \frac{y}{p} \Bigr) p(1 - p) = p - y",
        [
            ("loss-sign", "y - p", "That differentiates the log-likelihood, not its negative."),
            (
                "extra-sigmoid-slope",
                "(p - y) p (1 - p)",
                "The sigmoid's slope cancels against the denominators that the logarithms give.",
            ),
        ],
    ),
}
CHAIN = "The chain rule also needs the derivative of $z$ with respect to $<<variable>>$."
TANH = r"One less the square is the slope of $\tanh$, not of the sigmoid."


@problem.draw
def draw(rng: Generator) -> Parameters:
    a, x = rng.choice([-3, -2, 2, 3, 4], 2, replace=False)
    return {
        "score": rng.choice(list(SCORES)),
        "outer": rng.choice(list(OUTERS)),
        "variable": rng.choice(["x", "a"]),
        "a": a,
        "x": x,
        "odds": rng.choice([2, 3, 4]),
    }


@problem.ask
def ask(score: str, outer: str, variable: str, a: int, x: int, odds: int) -> Question:
    z, f = SCORES[score], OUTERS[outer]
    inner, inner_shown = z.slopes[variable]
    symbols: dict[str, Declaration] = {
        **dict.fromkeys("abx", "real"),
        "z": Symbol(equals=f"{z.term} + b"),
        "p": Symbol(equals="s(z)"),
    }
    functions = {"s": "sigmoid", "s'": "sigmoid(x) sigmoid(-x)"}
    formula = partial(Expression, symbols=symbols, functions=functions)
    label: dict[str, Declaration] = {"y": "binary"} if outer == "cross-entropy" else {}
    # b cancels the other term, so that z = ln(odds) and p is a fraction.
    point = {"a": a, "x": x, "b": np.log(odds) - z.value(a, x)}
    p, factor = Fraction(odds, odds + 1), int(formula(inner).at(**point))

    slope = Part(
        r"Find $\partial p / \partial <<variable>>$.",
        formula(f"{inner} p (1 - p)", called=f"∂p/∂{variable}"),
        marks=2,
        mistakes=[
            Mistake("chain-factor-lost", "p (1 - p)", CHAIN),
            Mistake("tanh-slope", f"({inner}) (1 - p^2)", TANH),
            Mistake(
                "inner-sign",
                f"({inner}) p (p - 1)",
                "Check the signs: the power $-1$ gives one minus, $e^{-z}$ another, and $z$ may "
                "have its own.",
            ),
        ],
    )
    value = Part(
        r"Evaluate it at $a = <<a>>$, $x = <<x>>$ and $b = \ln <<odds>> <<+shift>>$.",
        Number(float(factor * p * (1 - p))),
        uses=[slope],
        carry=lambda own: None if (e := formula(own)).trivial else Number(e.at(**point)),
        mistakes=[
            Mistake("chain-factor-lost", float(p * (1 - p)), CHAIN),
            Mistake("tanh-slope", float(factor * (1 - p**2)), TANH),
        ],
    )
    logarithm = Part(
        r"Let $f = <<f>>$<<where>>. Find $\partial f / \partial <<variable>>$.",
        formula(f"{inner} ({f.slope})", symbols=symbols | label, called=f"∂f/∂{variable}"),
        marks=3,
        mistakes=[
            Mistake("chain-factor-lost", f.slope, CHAIN),
            *(Mistake(id, f"({inner}) ({wrong})", message) for id, wrong, message in f.slips),
        ],
    )
    grid = np.linspace(-6, 6, 97)
    curve = plot.curve(grid, s := sigmoid(grid), "s(z)")
    return Question(
        statement=r"""
            The sigmoid is $s(z) = 1/(1 + e^{-z})$. Let $p = s(z)$, where $z = <<z>>$ and $a$, $b$
            and $x$ are real. Logarithms are natural. Give each derivative as a formula, in which
            you may use $p$.
        """,
        parts=[slope, value, logarithm],
        figures=[plot.figure("The sigmoid rises from 0 to 1 in an S shape.", curve, x="z")],
        solution_figures=[
            plot.figure(
                "The sigmoid's slope is a bell, which peaks at a quarter where z is 0.",
                curve,
                plot.curve(grid, s * (1 - s), "s′(z)", dashed=True),
                x="z",
            )
        ],
        hints=[
            "Differentiate $(1 + e^{-z})^{-1}$, and then write $1 - s(z)$ as one fraction.",
            "The chain runs from $<<variable>>$ to $z$ to $p$ to $f$, with a factor for each link.",
        ],
        solution=r"""
            **(a)** The sigmoid's slope is

            $$s'(z) = \frac{e^{-z}}{(1 + e^{-z})^2}
            = \frac{1}{1 + e^{-z}} \cdot \frac{e^{-z}}{1 + e^{-z}} = p(1 - p).$$

            As $\partial z / \partial <<variable>> = <<inner>>$, the derivative is
            $<<inner>> \, p(1 - p)$.

            **(b)** Here $z = \ln <<odds>>$, so $p = <<p>>$. With $<<inner>> = <<factor>>$, the
            derivative is $<<value>>$.

            **(c)** The sigmoid's slope cancels what the logarithm divides by:

            $$\frac{\partial f}{\partial z} = <<working>>.$$

            So $\partial f / \partial <<variable>> = <<inner>> \cdot (<<slope>>)$.
        """,
        values={
            "z": z.shown,
            "f": f.shown,
            "where": ", where the label $y$ is 0 or 1" if label else "",
            "shift": -z.value(a, x),
            "inner": inner_shown,
            "p": p,
            "factor": factor,
            "value": factor * p * (1 - p),
            "working": f.working,
            "slope": f.slope,
        },
    )
