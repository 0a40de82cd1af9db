from typing import NamedTuple

import numpy as np

from gradrill_graders.authoring import Callback, Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.optimisation import Derivative, gradient_descent

problem = Problem(
    "Gradient descent",
    topic="classification",
    summary="Take a fixed number of steps down any gradient, leaving the start as it was.",
    minutes=6,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="code",
    related=["gd-steps", "code-newton-logistic", "torch-training-step"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    centre = rng.integers(1, 5, size=2)
    curvatures, away = rng.choice([1, 2, 6], 2, replace=False), rng.choice([-8, -4, 4, 8], 2)
    return {"curvatures": curvatures, "centre": centre, "start": centre + away}


@problem.ask
def ask(curvatures: list[int], centre: list[int], start: list[int]) -> CodeQuestion:
    gradient, x0 = bowl(np.array(curvatures), np.array(centre)), np.array(start, dtype=float)
    x1, x2 = (gradient_descent(gradient.function, x0, 0.25, steps) for steps in (1, 2))
    return CodeQuestion(
        code.with_examples(Call(run, gradient, x0, 0.25, 2)),
        statement=r"""
            Gradient descent minimises a function $f$ by stepping against its gradient. With the
            step size $\eta$, one **update** is

            $$x \leftarrow x - \eta \nabla f(x).$$
        """,
        task=r"""
            Write `gradient_descent(gradient, x0, rate, steps)`, returning the point that is
            reached from `x0` after exactly `steps` updates.

            - `x0` is a float64 vector or matrix, and the result has its shape. The caller still
              needs `x0`, so you must **not** change it.
            - `gradient(x)` takes such an array, and returns $\nabla f(x)$ as a new one.
            - `rate` is $\eta > 0$, and `steps` is an integer from 0 to 500.
            - Do not stop early or adapt the step, even if the gradient or the update is tiny,
              or the run diverges.
        """,
        hints=[
            "The gradient changes as $x$ moves. Where does the call to `gradient` belong?",
            "`x = x0` gives the same array a second name, and `-=` changes an array in place.",
        ],
        solution=r"""
            Loop `steps` times, and call `gradient` at the current point each time. Either copy
            `x0` first, or write `x = x - ...`, which makes a new array. With no steps the loop does
            not run, and the start is returned.

            In the example the gradient at the start is $<<g0>>$, so the first update gives
            $<<x1>>$. The gradient there is $<<g1>>$, and the second update gives $<<x2>>$.
        """,
        values={
            "g0": tuple(gradient.function(x0)),
            "x1": tuple(x1),
            "g1": tuple(gradient.function(x1)),
            "x2": tuple(x2),
        },
    )


def bowl(curvatures: Array, centre: Array) -> Callback:
    """The gradient of a quadratic with its axes along the coordinates."""
    return Callback(f"lambda x: np.array({curvatures.tolist()}) * (x - {centre.tolist()})")


class Run(NamedTuple):
    x: Array
    x0: Array


def run(gradient: Derivative, x0: Array, rate: float, steps: int) -> Run:
    """The start is returned too, since only then can a change to it be seen."""
    return Run(gradient_descent(gradient, x0, rate, steps), x0)


def stages(gradient: Callback, x0: Array, rate: float, steps: int) -> Stages:
    for step in range(1, min(steps, 20) + 1):
        yield f"step {step}", Call(run, gradient, x0, rate, step)


code = Code(
    functions=[run],
    libraries=["numpy", "scipy"],
    defines={"gradient_descent": ["gradient", "x0", "rate", "steps"]},
    harness="""
        def run(gradient, x0, rate, steps):
            x = gradient_descent(gradient, x0, rate, steps)
            return x, x0  # x0 must be as it was
    """,
    stages=stages,
    solution='''
        import numpy as np


        def gradient_descent(gradient, x0, rate, steps):
            """Return the point that is reached after `steps` updates, with the shape of x0.

            gradient(x) gives the gradient at x. Do not change x0.
            """
            x = x0.copy()
            for _ in range(steps):
                x -= rate * gradient(x)
            return x
    ''',
)


def on_a_bowl(rng: Generator, shape: int | tuple[int, ...], steps: int, rate: float = 0.25) -> Call:
    """The minimum is away from the origin, so that no result is nearly zero."""
    centre = rng.integers(5, 10, size=shape)
    x0 = centre + rng.choice([-4.0, -2, 2, 4], shape)
    return Call(run, bowl(rng.integers(1, 4, size=shape), centre), x0, rate, steps)


code.case_table("Small enough to do by hand", on_a_bowl, [(1, 1), (1, 2), (2, 1), (2, 2), (3, 3)])


@code.cases("Coupled coordinates")
def coupled(rng: Generator) -> Cases:
    for d, steps in ((2, 2), (3, 5), (4, 12), (6, 30)):
        factor = rng.integers(-1, 2, size=(d, d))
        A, b = factor @ factor.T + np.eye(d, dtype=int) + 1, rng.integers(1, 9, size=d)
        gradient = Callback(f"lambda x: np.array({A.tolist()}) @ x - {b.tolist()}")
        yield Call(run, gradient, rng.integers(3, 7, size=d).astype(float), 0.02, steps)


@code.cases("Functions that are not quadratic")
def curved(rng: Generator) -> Cases:
    for slope, steps in (("x**3 - x", 4), ("np.sin(3 * x)", 7), ("np.tanh(x - 5)", 15)):
        x0 = np.round(rng.uniform(1.3, 2, size=3), 2)
        yield Call(run, Callback(f"lambda x: {slope}"), x0, 0.1, steps)


@code.cases("Matrices, and no steps at all")
def shapes(rng: Generator) -> Cases:
    for shape, steps in (((2,), 0), ((2, 2), 0), ((3, 1), 2), ((2, 3), 4)):
        yield on_a_bowl(rng, shape, steps, 0.125)


@code.cases("Long, flat and diverging runs")
def awkward(rng: Generator) -> Cases:
    yield on_a_bowl(rng, 2, 500, 0.001)
    yield on_a_bowl(rng, 2, 9, 5.0)  # each step is at least four times the last
    x0 = rng.integers(4, 9, size=2).astype(float)
    yield Call(run, Callback("lambda x: 1e-12 * (x - 1)"), x0, 1e11, 5)
    yield Call(run, Callback("lambda x: 1e9 * (x + 1)"), -x0, 1e-10, 5)  # huge gradients
    yield Call(run, Callback("lambda x: 1e12 * x"), 1e-12 * x0, 1e-13, 5)  # tiny updates
    yield Call(run, Callback("lambda x: 2 * (x - 3)"), np.full(2, 3.0), 0.1, 3)  # at the minimum


UPDATE = "x -= rate * gradient(x)"

code.mistake(
    "stale-gradient",
    "Every update uses the gradient at the start. Work it out again at each new point.",
    {"* gradient(x)": "* gradient(x0)"},
)
code.mistake(
    "stopped-early",
    "The run stopped because the gradient or the update was small. Take every one of the steps.",
    {UPDATE: f"{UPDATE} * (np.linalg.norm(gradient(x)) > 1e-8)"},
    {UPDATE: f"{UPDATE} * (not np.allclose(x, x - rate * gradient(x)))"},
)
code.mistake(
    "sequential-update",
    "The coordinates move one at a time, so later ones see a changed x. Move them all at once.",
    {UPDATE: "for j in range(len(x)): x[j] -= rate * gradient(x)[j]"},
)
