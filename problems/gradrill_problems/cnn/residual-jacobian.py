from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gradrill_graders.answers import Declaration, Expression, Mistake, Number, Symbol
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Gradients through a residual block",
    topic="cnn",
    summary="Differentiate a residual block, and see what the skips do to a deep stack's gradient.",
    minutes=10,
    source="Extends the CS189 midterm review, part B",
    kind="derive",
    related=["residual-purpose", "code-residual-block", "backprop-two-layer", "rnn-gradient"],
)


class Block(NamedTuple):
    """y = skip·x + outer·g(z), where z = inner·x + bias. The text reads as LaTeX and as a key."""

    skip: str
    outer: str
    inner: str
    bias: str
    shapes: dict[str, list[str]]


TWO_LAYERS = {"W_1": ["m", "d"], "W_2": ["d", "m"]}
BLOCKS = {
    "two-layer": Block("I", "W_2", "W_1", "", TWO_LAYERS),
    "biased": Block("I", "W_2", "W_1", " + b", TWO_LAYERS | {"b": ["m"]}),
    "one-layer": Block("I", "", "W", " + b", {"W": ["d", "d"], "b": ["d"]}),
    "scaled": Block("I", r"\alpha W_2", "W_1", "", TWO_LAYERS | {"alpha": []}),
    "projected": Block("P", "W_2", "W_1", "", TWO_LAYERS | {"W_2": ["k", "m"], "P": ["k", "d"]}),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "form": rng.choice(list(BLOCKS)),
        "divisor": rng.choice([-10, -5, -4, -3, 2, 3, 4, 5, 10]),
        "depth": rng.integers(3, 7),
    }


def described(name: str, shape: list[str]) -> str:
    if not shape:
        return rf"$\{name}$ is a scalar"
    size = r" \times ".join(shape)
    return f"${name}$ {'is' if shape[1:] else 'has length'} ${size}$"


@problem.ask
def ask(form: str, divisor: int, depth: int) -> Question:
    skip, outer, inner, bias, shapes = BLOCKS[form]
    symbols: dict[str, Declaration] = {name: shape or "real" for name, shape in shapes.items()}
    symbols |= {"x": ["d"], "z": Symbol(equals=f"{inner} x{bias}")}
    upstream = symbols | {"u": Symbol(["k" if skip == "P" else "d"], aliases=["∂ℓ/∂y"])}
    functions = {"g": "activation"}

    def branch(slope: str = "diag(g'(z))") -> str:
        return " ".join(filter(None, (outer, slope, inner)))

    slips = [
        ("skip-lost", branch(), "That is the branch alone. The skip depends on $x$ too."),
        (
            "activation-lost",
            f"{skip} + {branch('')}",
            "The activation's derivative is missing from the chain.",
        ),
        (
            "derivative-not-taken",
            f"{skip} + {branch('diag(g(z))')}",
            "The chain rule needs the slope $g'$, not the value $g$.",
        ),
        (
            "slope-at-output",
            f"{skip} + " + branch("diag(g'(g(z)))"),
            "The slope is taken at the activation's input, not at its output.",
        ),
    ]
    if not outer:  # with square matrices, the shapes do not force the order
        order = "Each later step multiplies on the left, and the activation comes after $W$."
        slips.append(("chain-reversed", "I + W diag(g'(z))", order))
    key = f"{skip} + {branch()}"
    ones = Mistake(
        "one-for-identity",
        f"1 + {branch()}",
        "Adding 1 changes every entry. Along the skip, $y_i$ depends on $x_i$ alone.",
    )
    jacobian = Part(
        r"Find the Jacobian $J$, whose entries are $J_{ij} = \partial y_i / \partial x_j$.",
        Expression(key, symbols, functions=functions, called="J"),
        marks=3,
        mistakes=[Mistake(*slip) for slip in slips] + [ones] * (skip == "I"),
    )

    def pulled_back(J: str) -> Expression:
        return Expression(
            f"({J})^T u", upstream, functions=functions, gradient_of="x", called=["∇_x l", "∂l/∂x"]
        )

    backward = [Mistake(id, f"({wrong})^T u", message) for id, wrong, message in slips]
    if skip == "I":
        turned = "That is $Ju$. Each $x_j$ collects from all the outputs, which is a column of $J$."
        backward.append(Mistake("not-transposed", f"({key}) u", turned))
    gradient = Part(
        r"""
        A loss $\ell$ depends on $x$ only through $y$, and has the gradient $u = \nabla_y \ell$.
        Find the column vector $\nabla_x \ell$. Write it out in full, without using $J$.
        """,
        pulled_back(key),
        marks=2,
        mistakes=backward,
        uses=[jacobian],
        # A Jacobian without the branch's weights leaves too little to do.
        carry=lambda own: pulled_back(own) if "W" in own else None,
    )

    a = Fraction(1, divisor)
    gain = Part(
        r"""
        Now take scalars. A stack of $L = <<depth>>$ blocks computes $h_l = h_{l-1} + f_l(h_{l-1})$,
        and each branch has the slope $f_l' = <<a>>$ at its input. Find
        $\partial h_L / \partial h_0$, exactly or to three significant figures.
        """,
        Number(float((1 + a) ** depth), called="∂h_L/∂h_0"),
        marks=2,
        mistakes=[
            Mistake("skip-lost", float(a**depth), "That is the stack without its skips."),
            Mistake(
                "one-long-skip",
                float(1 + a**depth),
                "That has one skip round the whole stack. Here each block has its own.",
            ),
            Mistake(
                "first-order-only",
                float(1 + depth * a),
                "That leaves out the routes that pass through more than one branch.",
            ),
            Mistake(
                "slopes-added",
                float(depth * (1 + a)),
                "Along a chain, the blocks' derivatives multiply. They do not add.",
            ),
        ],
    )

    x, top, bottom, join, y = (0, 0), (1.5, 1), (1.5, -1), (3, 0), (4, 0)
    names = ["x", "skip" if skip == "I" else "skip: P", "branch", "+", "y"]
    levels = np.arange(depth + 1)
    sizes = [described(*entry) for entry in shapes.items()]
    return Question(
        statement=r"""
            A residual block takes a column vector $x$ of length $d$ to

            $$y = <<direct>> + <<outer>> \, g(z), \qquad z = <<inner>> x<<bias>>.$$

            Here <<sizes>>. The differentiable activation $g$ acts on each entry. In your answers,
            write `g'` for its derivative, `diag(v)` for a diagonal matrix, `I` for the identity and
            `.*` for a product entry by entry.
        """,
        parts=[jacobian, gradient, gain],
        figures=[
            plot.figure(
                "The input x reaches a sum by the skip and by the branch. The sum gives y.",
                plot.boxes([x, top, bottom, join, y], names),
                plot.arrows([x, x, top, bottom, join], [top, bottom, join, join, y]),
                axes=False,
            )
        ],
        hints=[
            "Differentiate the two terms separately. Which entries of $z$ affect $g(z)_i$?",
            r"By the chain rule, $\partial \ell / \partial x_j = \sum_i u_i J_{ij}$.",
            "For the stack, find the derivative of one block first.",
        ],
        solution=r"""
            **(a)** The skip has the Jacobian $<<skip>>$. In the branch, $z$ has the Jacobian
            $<<inner>>$, and $g$ has a diagonal one, since it acts on each entry. Later steps
            multiply on the left, so

            $$J = <<skip>> + <<outer>> \operatorname{diag}(g'(z)) \, <<inner>>.$$

            **(b)** The chain rule gives $J^\top u$, and transposing reverses the product:

            $$\nabla_x \ell = <<passed>> + <<inner>>^\top \big(g'(z) \odot <<returned>>\big).$$

            The first term survives however small the branch's slopes are.

            **(c)** Each block has the derivative $1 <<+a>>$, and these multiply to give
            $\left(<<step>>\right)^{<<depth>>} \approx <<gain>>$. Without the skips it would be
            $\left(<<a>>\right)^{<<depth>>} \approx <<plain>>$.
        """,
        solution_figures=[
            plot.figure(
                "The size of the derivative against depth. Without skips it falls steeply. "
                f"With them it {'rises' if a > 0 else 'falls gently'}.",
                plot.curve(levels, levels * np.log10(float(1 + a)), "with skips"),
                plot.curve(levels, levels * np.log10(float(abs(a))), "without", dashed=True),
                x="blocks",
                y="log₁₀ of the derivative's size",
            )
        ],
        values={
            "skip": skip,
            "outer": outer,
            "inner": inner,
            "bias": bias,
            "direct": "x" if skip == "I" else "Px",
            "sizes": f"{', '.join(sizes[:-1])} and {sizes[-1]}",
            "passed": "u" if skip == "I" else r"P^\top u",
            "returned": rf"({outer}^\top u)" if outer else "u",
            "a": a,
            "step": 1 + a,
            "gain": float((1 + a) ** depth),
            "plain": float(a**depth),
        },
    )
