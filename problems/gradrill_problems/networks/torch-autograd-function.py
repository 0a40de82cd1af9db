from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Failure, each

problem = Problem(
    "Your own autograd function",
    topic="networks",
    summary="Write the forward and backward passes of an operation that broadcasts a parameter.",
    minutes=15,
    difficulty="medium",
    kind="code",
    source="Extends the CS189 midterm review, part A",
    related=["backprop-two-layer", "code-mlp-backprop", "sigmoid-derivative"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "form": rng.choice(list(FORMS)),
        "curve": rng.choice(list(CURVES)),
        "per_row": rng.random() < 0.5,
        "inputs": rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5], (2, 2), replace=False),
        "weights": rng.choice([-2, -1, 1, 2], 2, replace=False),
        "upstream": rng.choice([-2, -1, 1, 2, 3], (2, 2), replace=False),
    }


@problem.ask
def ask(
    form: str,
    curve: str,
    per_row: bool,
    inputs: list[list[float]],
    weights: list[int],
    upstream: list[list[int]],
) -> CodeQuestion:
    code = exercise(form, curve, per_row)
    x, w = np.array(inputs), np.array(weights, dtype=float).reshape((2, 1) if per_row else 2)
    example = Call(code.functions[0], x, w, np.array(upstream, dtype=float))
    _, dy_dx, dy_dw = local(form, curve, x, w)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Every operation in PyTorch has a forward pass and a backward pass. The backward pass
            receives $\partial L / \partial y$, the gradient of some loss at the operation's output,
            and returns the gradient of that loss at each input.

            Your operation takes an $n \times d$ matrix $x$ and a weight for each <<line>>, giving

            $$y_{ij} = <<formula>>, \qquad f(z) = <<f>>.$$
        """,
        task="""
            Write `Op`, a subclass of `torch.autograd.Function`, with the static methods
            `forward(ctx, x, w)` and `backward(ctx, grad_y)`.

            - `x`, `y` and `grad_y` have shape `(n, d)`, and `w` has shape `<<shape>>`. All are
              float64 tensors, and either size may be 1.
            - The entries of `x` and `w` are at most 2 in size, and those of `w` at least 0.5.
            - `backward` returns `(grad_x, grad_w)`, in **exactly the shapes** of `x` and `w`.
            - Derive the gradients yourself, without automatic differentiation.
        """,
        hints=[
            "Treat one entry as a function of two numbers, and find both partial derivatives.",
            "Keep what you need with `ctx.save_for_backward`; read it from `ctx.saved_tensors`.",
            "Which entries of $y$ does one weight affect? Each of them adds to its gradient.",
        ],
        solution=r"""
            Take one entry, and write $z$ for the argument of $f$, so that $f'(z) = <<slope>>$. The
            product and chain rules give

            $$\partial y / \partial x = <<dx>>, \quad \partial y / \partial w = <<dw>>.$$

            In the example these are, entry by entry,

            $$<<dy_dx>> \quad \text{and} \quad <<dy_dw>>.$$

            Multiply each by `grad_y`, entry by entry. An entry of $x$ affects one output, so the
            first product is `grad_x`. A weight affects its whole <<line>>, so sum each <<line>> of
            the second, which gives $<<grad_w>>$. No Jacobian is ever formed.
        """,
        values={
            "line": "row" if per_row else "column",
            "shape": "(n, 1)" if per_row else "(d,)",
            "formula": FORMS[form].latex.replace("#", "w_i" if per_row else "w_j"),
            "f": CURVES[curve].latex[0],
            "slope": CURVES[curve].latex[1],
            "dx": FORMS[form].derivatives_latex[0],
            "dw": FORMS[form].derivatives_latex[1],
            "dy_dx": dy_dx.round(3),
            "dy_dw": dy_dw.round(3),
            "grad_w": tuple(example.expected.grad_w.ravel().round(3)),
        },
    )


class Curve(NamedTuple):
    """A function f and its slope: as printed, as torch code, and in NumPy."""

    latex: tuple[str, str]
    code: tuple[str, str]
    numpy: Callable[[Array], tuple[Array, Array]]


class Form(NamedTuple):
    """y = outer · f(z). The derivatives are those of y with respect to x, and to w."""

    latex: str
    z: str
    outer: str
    derivatives: tuple[str, str]
    derivatives_latex: tuple[str, str]


CURVES = {
    "tanh": Curve(
        (r"\tanh z", r"1 - \tanh^2 z"),
        ("torch.tanh(z)", "1 - torch.tanh(z) ** 2"),
        lambda z: (np.tanh(z), 1 - np.tanh(z) ** 2),
    ),
    "sine": Curve(
        (r"\sin z", r"\cos z"), ("torch.sin(z)", "torch.cos(z)"), lambda z: (np.sin(z), np.cos(z))
    ),
    "softplus": Curve(
        (r"\ln(1 + e^z)", "1 / (1 + e^{-z})"),
        ("torch.log1p(torch.exp(z))", "torch.sigmoid(z)"),
        lambda z: (np.logaddexp(0, z), 1 / (1 + np.exp(-z))),
    ),
    "bump": Curve(
        ("e^{-z^2}", "-2z e^{-z^2}"),
        ("torch.exp(-z * z)", "-2 * z * torch.exp(-z * z)"),
        lambda z: (np.exp(-z * z), -2 * z * np.exp(-z * z)),
    ),
}
FORMS = {
    "gate": Form(
        "x_{ij} \\, f(# \\, x_{ij})",
        "w * x",
        "x",
        ("f(z) + x * w * slope(z)", "x * x * slope(z)"),
        ("f(z) + xw f'(z)", "x^2 f'(z)"),
    ),
    "shift": Form(
        "# \\, f(x_{ij} - #)",
        "x - w",
        "w",
        ("w * slope(z)", "f(z) - w * slope(z)"),
        ("w f'(z)", "f(z) - w f'(z)"),
    ),
    "stretch": Form(
        "# \\, f(x_{ij} / #)",
        "x / w",
        "w",
        ("slope(z)", "f(z) - z * slope(z)"),
        ("f'(z)", "f(z) - z f'(z)"),
    ),
}


class Passes(NamedTuple):
    y: Array
    grad_x: Array
    grad_w: Array


def local(form: str, curve: str, x: Array, w: Array) -> tuple[Array, Array, Array]:
    """y, ∂y/∂x and ∂y/∂w, entry by entry."""
    z = {"gate": w * x, "shift": x - w, "stretch": x / w}[form]
    f, slope = CURVES[curve].numpy(z)
    return {
        "gate": (x * f, f + x * w * slope, x * x * slope),
        "shift": (w * f, w * slope, f - w * slope),
        "stretch": (w * f, slope, f - z * slope),
    }[form]


# Calling `backward` directly lets autograd be switched off altogether. It also shows a gradient of
# the wrong shape, which autograd would quietly sum.
HARNESS = """
    import torch

    def run(x, w, grad_y):
        if not issubclass(Op, torch.autograd.Function):
            raise TypeError("Op should be a subclass of torch.autograd.Function.")
        y = Op.apply(torch.tensor(x, requires_grad=True), torch.tensor(w, requires_grad=True))
        with torch.no_grad():
            grad_x, grad_w = Op.backward(y.grad_fn, torch.tensor(grad_y))  # grad_fn is your ctx
        return y, grad_x, grad_w
"""
AUTOGRAD = [
    "torch.Tensor.backward",
    *(f"torch.autograd.{name}" for name in ("backward", "grad", "forward_ad.make_dual")),
    *(f"torch.autograd.functional.{name}" for name in ("jacobian", "jvp", "vjp")),
    *(f"torch.func.{name}" for name in ("grad", "grad_and_value", "jvp", "vjp")),
    *(f"torch.func.{name}" for name in ("jacfwd", "jacrev")),
]
STARTER = '''
    import torch


    class Op(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, w):
            """Return y, and save on ctx whatever backward will need."""
            ...

        @staticmethod
        def backward(ctx, grad_y):
            """Return the gradients for x and for w."""
            ...
'''
SOLUTION = """
    import torch


    def f(z):
        return {f}


    def slope(z):
        return {slope}


    class Op(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, w):
            z = {z}
            ctx.save_for_backward(x, w, z)
            return {outer} * f(z)

        @staticmethod
        def backward(ctx, grad_y):
            x, w, z = ctx.saved_tensors
            dy_dx = {dx}
            dy_dw = {dw}
            return grad_y * dy_dx, (grad_y * dy_dw).{total}
"""
SLOPES_FIRST = """
    import torch

    class Op(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, w):
            f, slope, z = lambda z: {f}, lambda z: {slope}, {z}
            ctx.slopes, ctx.shapes = ({dx}, {dw}), (x.shape, w.shape)
            return {outer} * f(z)

        @staticmethod
        @torch.autograd.function.once_differentiable
        def backward(ctx, u):
            return tuple((u * s).sum_to_size(shape) for s, shape in zip(ctx.slopes, ctx.shapes))
"""
SEPARATE_CONTEXT = """
    import torch

    f, slope = lambda z: {f}, lambda z: {slope}

    class Op(torch.autograd.Function):
        @staticmethod
        def forward(x, w):
            return {outer} * f({z})

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.save_for_backward(*inputs)

        @staticmethod
        def backward(ctx, u):
            x, w = ctx.saved_tensors
            z = {z}
            grad_x = u * ({dx}) if ctx.needs_input_grad[0] else None
            return grad_x, (u * ({dw})).{total}
"""


def calls_autograd(result: Passes | Failure, *_: object) -> bool:
    return isinstance(result, Failure) and "is not allowed here" in result.message


@cache
def exercise(form: str, curve: str, per_row: bool) -> Code:
    def run(x: Array, w: Array, grad_y: Array) -> Passes:
        y, dy_dx, dy_dw = local(form, curve, x, w)
        return Passes(y, grad_y * dy_dx, (grad_y * dy_dw).sum(axis=int(per_row)).reshape(w.shape))

    (f, slope), (_, z, outer, (dx, dw), _) = CURVES[curve].code, FORMS[form]
    total = "sum(dim=1, keepdim=True)" if per_row else "sum(dim=0)"
    pieces = {"f": f, "slope": slope, "z": z, "outer": outer, "dx": dx, "dw": dw, "total": total}
    code = Code(
        functions=[run],
        defines={"Op": []},
        libraries=["numpy", "scipy", "torch"],
        forbidden=AUTOGRAD,
        harness=HARNESS,
        starter=STARTER,
        solution=SOLUTION.format(**pieces),
    )
    code.alternative("slopes found on the way forward", SLOPES_FIRST.format(**pieces))
    code.alternative("setup_context", SEPARATE_CONTEXT.format(**pieces))

    def cases(
        rng: Generator, *shapes: tuple[int, int], plain: bool = False, scale: float = 1
    ) -> Cases:
        for n, d in shapes:
            while True:
                x, grad_y = rng.uniform(-2, 2, (2, n, d)).round(1)
                w = rng.choice([-2, -1.5, -0.5, 0.5, 1.5, 2], (n, 1) if per_row else d)
                upstream = np.ones((n, d)) if plain else grad_y
                if all(np.abs(result).max() > 0.05 for result in run(x, w, upstream)):
                    yield Call(run, x, w, scale * upstream)
                    break

    code.cases("An upstream gradient of ones")(
        lambda rng: cases(rng, (1, 1), (1, 2), (2, 1), (2, 2), (3, 4), plain=True)
    )
    code.cases("One row or one column")(
        lambda rng: cases(rng, (1, 1), (1, 3), (3, 1), (1, 8), (7, 1))
    )
    code.cases("Square inputs")(lambda rng: cases(rng, *((n, n) for n in range(2, 6))))
    code.cases("Rectangular inputs")(
        lambda rng: cases(rng, (2, 3), (3, 2), (5, 4), (4, 9), (30, 6), (12, 20))
    )
    code.cases("A large upstream gradient")(lambda rng: cases(rng, (2, 3), (3, 2), scale=1e5))

    def in_both(old: str, new: str) -> dict[str, str]:
        """The same slip in each of the two derivatives."""
        lines = (f"dy_dx = {dx}", f"dy_dw = {dw}")
        return {line: line.replace(old, new) for line in lines}

    code.mistake(
        "upstream-ignored",
        "`grad_y` was left out. `backward` returns the gradient of the loss, not of $y$, so each "
        "local derivative is multiplied by the gradient that arrives.",
        {"grad_y * dy_dx": "dy_dx", "grad_y * dy_dw": "dy_dw"},
        {"grad_y * dy_dx": "dy_dx"},
        {"grad_y * dy_dw": "dy_dw"},
    )
    code.mistake(
        "broadcast-not-summed",
        "Each entry of `w` is used many times, so its gradient is the sum over those uses.",
        *each(f".{total}", "", f".{total}".replace("sum", "mean")),
    )
    code.mistake(
        "wrong-axis",
        "The gradient of `w` must have the shape of `w`. Sum over just the axis that `w` was "
        "broadcast along.",
        *each(total, "sum()", "sum(dim=1)", *["sum(dim=0)"] * per_row),
    )
    code.mistake(
        "summed-too-early",
        "A sum came before the product with `grad_y`. Multiply entry by entry, and then sum.",
        {f"(grad_y * dy_dw).{total}": f"grad_y.{total} * dy_dw.{total}"},
    )
    code.mistake(
        "product-rule-lost",
        f"`{outer}` appears both inside $f$ and in front of it, so its derivative has two terms.",
        in_both("f(z) ", "0 "),
        {f"dy_d{outer} = {dx if outer == 'x' else dw}": f"dy_d{outer} = f(z)"},
    )
    if form == "stretch":
        code.mistake(
            "wrong-sign",
            "A sign is wrong in the gradient of `w`. Check the derivative of $x / w$.",
            {"f(z) - z": "f(z) + z"},
        )
    code.mistake(
        "chain-factor-lost",
        "The derivative of $f$'s argument is missing. The chain rule multiplies $f'$ by it.",
        {
            f"dy_dx = {dx}": f"dy_dx = {'f(z) + ' * (outer == 'x')}{outer} * slope(z)",
            f"dy_dw = {dw}": f"dy_dw = {'f(z) + ' * (outer == 'w')}{outer} * slope(z)",
        },
    )
    code.mistake(
        "slope-at-output",
        "$f'$ was evaluated in the wrong place. It takes the same argument that $f$ took.",
        in_both("slope(z)", "slope(f(z))"),
        in_both("slope(z)", "slope(x)"),
    )
    code.mistake(
        "autograd-called",
        "Autograd is switched off here. Differentiate on paper, and put the result in `backward`.",
        {f"dy_dx = {dx}": f"return torch.func.vjp(lambda x, w: {outer} * f({z}), x, w)[1](grad_y)"},
        fits=calls_autograd,
    )
    return code
