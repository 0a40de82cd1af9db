from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from gradrill_graders.answers import (
    Choice,
    Declaration,
    Expression,
    Mistake,
    Number,
    Symbol,
    false,
    true,
)
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Gradients through time",
    topic="attention",
    summary="Differentiate through an unrolled RNN, and say when the gradient vanishes.",
    minutes=8,
    kind="derive",
    source="CS189 midterm review, part B",
    related=["code-birnn", "residual-jacobian", "tripos-q2"],
)


class Cell(NamedTuple):
    """A linear update, with its slopes in the old state and in the input."""

    update: str
    gain: str
    intake: str


# Each of these reads both as LaTeX and as a typed formula.
CELLS = {
    "plain": Cell("w h_{t-1} + u x_t", "w", "u"),
    "input-first": Cell("w (h_{t-1} + u x_t)", "w", "w u"),
    "skip": Cell("h_{t-1} + w h_{t-1} + u x_t", "(1 + w)", "u"),
    "leaky": Cell("(1 - a) h_{t-1} + a (w h_{t-1} + u x_t)", "(1 - a + a w)", "a u"),
}
GAINS = ["1/2", "-1/2", "1/4", "3/4", "-3/4", "-1", "3/2", "-3/2", "2", "-2", "3"]
FATES = {
    -1: ("It vanishes: it shrinks geometrically towards 0.", "below 1"),
    0: ("It stays the same, however large $T$ is.", "equal to 1"),
    1: ("It explodes: it grows geometrically, without bound.", "above 1"),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "form": rng.choice(list(CELLS)),
        "gain": rng.choice(GAINS),
        "leak": rng.choice(["1/2", "1/4"]),
        "steps": rng.integers(3, 7),
        "position": rng.choice(["1", "2", "k"]),
    }


def unrolled() -> Figure:
    states = np.c_[np.arange(6), np.ones(6)]
    fed = states[[1, 2, 4, 5]]
    return plot.figure(
        "A chain of states, from h 0 to h T. Each feeds the next, and each after h 0 also "
        "receives the input x with the same index.",
        plot.boxes(states, ["h(0)", "h(1)", "h(2)", "…", "h(T−1)", "h(T)"]),
        plot.boxes(fed - [0, 1], ["x(1)", "x(2)", "x(T−1)", "x(T)"]),
        plot.arrows(np.r_[states[:-1], fed - [0, 1]], np.r_[states[1:], fed]),
        axes=False,
        ylim=(-0.6, 1.6),
    )


@problem.ask
def ask(form: str, gain: str, leak: str, steps: int, position: str) -> Question:
    update, g, intake = CELLS[form]
    factor, a = Fraction(gain), Fraction(leak)
    w = {"skip": factor - 1, "leaky": (factor - 1 + a) / a}.get(form, factor)
    size = int(np.sign(float(abs(factor) - 1)))

    weights: dict[str, Declaration] = {"w": "real", "u": "real"}
    weights |= {"a": "probability"} if form == "leaky" else {}
    formula = partial(Expression, symbols=weights | {"T": "count"})
    squashed = weights | {"h_{t-1}": "real", "x_t": "real"}
    squashed["h_t"] = Symbol(equals=f"tanh({update})")

    def evaluated(own: str) -> Number | None:
        """The student's own formula, unless it ignores the number of steps."""
        numbers = {"w": float(w), "u": 1.0} | ({"a": float(a)} if form == "leaky" else {})
        here, later = (float(formula(own).at(T=T, **numbers)) for T in (steps, steps + 1))
        return Number(here) if here != later else None

    slips = [
        Mistake(
            "factors-added",
            f"T {g}",
            "The chain rule multiplies the factors of successive steps. It does not add them.",
        ),
        Mistake("off-by-one", f"{g}^(T - 1)", "Count the steps that lead from $h_0$ to $h_T$."),
        Mistake("off-by-one", f"{g}^(T + 1)", "Count the steps, not the states that they join."),
        Mistake("one-step-only", g, "That is the effect of one step, and there are $T$ of them."),
        Mistake(
            "wrong-variable",
            f"T {g}^(T - 1)",
            "The power rule does not apply: the derivative is in $h_0$, and $h_T$ is linear in it.",
        ),
    ]
    if g != "w":
        slips.append(
            Mistake("skip-lost", "w^T", "The old state appears twice in the update. Use both.")
        )
    through_time = Part(
        r"Find $\partial h_T / \partial h_0$.",
        formula(f"{g}^T", called="∂h_T/∂h_0"),
        marks=3,
        mistakes=slips,
        hints=[r"Start with one step: what is $\partial h_t / \partial h_{t-1}$?"],
        solution=r"""
            Each step has $\partial h_t / \partial h_{t-1} = <<g>>$, and the chain rule multiplies
            $T$ of these, giving $<<g>>^T$.

            **Where marks are lost.** The factors multiply rather than add. Count the steps, and not
            the states.
        """,
    )
    to_input = Part(
        r"Find $\partial h_T / \partial x_<<position>>$<<proviso>>.",
        Expression(
            f"{intake} {g}^(T - {position})",
            weights | {"T": "count"} | ({"k": "count"} if position == "k" else {}),
            called=f"∂h_T/∂x_{position}",
        ),
        marks=2,
        mistakes=[
            Mistake(
                "off-by-one",
                f"{intake} {g}^(T - {position} {shift})",
                "The input enters $h_<<position>>$. Count the steps that are left after that.",
            )
            for shift in ("+ 1", "- 1")
        ]
        + [
            Mistake(
                "chain-factor-lost",
                f"{g}^(T - {position})",
                "That is the derivative in $h_<<position>>$. The chain has one more link.",
            )
        ],
        hints=["Which state does that input enter first? How many steps follow?"],
        solution=r"""
            The input enters $h_<<position>>$ with slope $<<intake>>$, and $T - <<position>>$ steps
            remain, giving $<<intake>> \, <<g>>^{T - <<position>>}$.

            **Where marks are lost.** The step at which the input enters gives its own slope, and
            not the state's.
        """,
    )
    value = Part(
        r"Evaluate $\partial h_T / \partial h_0$ for <<setting>> and $T = <<steps>>$.",
        Number(float(factor**steps), called="∂h_T/∂h_0"),
        uses=[through_time],
        carry=evaluated,
        hints=["Evaluate one step's factor first."],
        solution=r"""
            One step's factor is $<<factor>>$, and $\left(<<factor>>\right)^{<<steps>>} =
            <<power>>$.

            **Where marks are lost.** Keep the sign inside the power.
        """,
    )
    fates = [
        (true if sign == size else false)(
            text, f"That happens when one step's factor has a magnitude {where}.", "wrong-regime"
        )
        for sign, (text, where) in FATES.items()
    ]
    linear = false(
        "It drifts: it grows in direct proportion to $T$.",
        "The steps' factors are multiplied, not added.",
        "factors-added",
    )
    fate = Part(
        r"With <<setting>>, what happens to $|\partial h_T / \partial h_0|$ as $T$ grows?",
        Choice([*fates, linear]),
        hints=["Compare the magnitude of one step's factor with 1."],
        solution="""
            The factor's magnitude is <<where>>. <<fate>>

            **Where marks are lost.** It is the whole factor that matters, and only its magnitude.
        """,
    )
    with_tanh = Part(
        r"The update is changed to $h_t = \tanh\bigl(<<update>>\bigr)$. Find the factor for one "
        r"step, $\partial h_t / \partial h_{t-1}$.",
        Expression(f"{g} (1 - h_t^2)", squashed, called="∂h_t/∂h_{t-1}"),
        marks=2,
        mistakes=[
            Mistake("chain-factor-lost", "1 - h_t^2", r"Differentiate inside the $\tanh$ too."),
            Mistake("sigmoid-slope", f"{g} h_t (1 - h_t)", "That uses the slope of the sigmoid."),
            Mistake(
                "slope-at-wrong-point",
                f"{g} (1 - h_{{t-1}}^2)",
                r"The slope of $\tanh$ comes from its own output, which is the new state.",
            ),
            Mistake(
                "slope-at-wrong-point",
                f"{g} (1 - tanh(h_t)^2)",
                r"$h_t$ has been through the $\tanh$ already.",
            ),
        ],
        hints=[r"Write the slope of $\tanh$ in terms of its output."],
        solution=r"""
            As $\tanh' = 1 - \tanh^2$, the factor becomes $<<g>> (1 - h_t^2)$. The new term is at
            most 1, and near 0 if the unit is saturated, so it can only shrink the gradient.

            **Where marks are lost.** The slope uses the new state $h_t$, and the chain rule still
            needs the inner derivative.
        """,
    )
    return Question(
        statement=r"""
            A recurrent network with one linear unit reads the scalars $x_1, \dots, x_T$, with the
            same weights at every step:

            $$h_t = <<update>>, \qquad t = 1, \dots, T.$$

            Treat the initial state $h_0$ as a variable. Give each derivative as a formula in the
            symbols that its part lists.
        """,
        parts=[through_time, to_input, value, fate, with_tanh],
        hints=["Follow the arrows from the variable to $h_T$. Each arrow gives one factor."],
        solution="""
            A gradient through time is a product with one factor for each step, so it tends to
            vanish or explode geometrically.
        """,
        values={
            "update": update,
            "g": g,
            "intake": intake,
            "proviso": {"1": "", "2": r", for $T \ge 2$", "k": r", for $1 \le k \le T$"}[position],
            "setting": f"$a = {a}$, $w = {w}$" if form == "leaky" else f"$w = {w}$",
            "factor": factor,
            "power": factor**steps,
            "fate": FATES[size][0].replace("It", "The gradient", 1),
            "where": FATES[size][1],
        },
        figures=[unrolled()],
    )
