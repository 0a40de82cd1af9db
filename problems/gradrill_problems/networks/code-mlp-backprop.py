from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.authoring import Callback, Generator, Parameters, Problem, each
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.networks import (
    Elementwise,
    leaky_relu,
    leaky_relu_slope,
    mlp_backward,
    mlp_forward,
)

problem = Problem(
    "Backpropagation at any depth",
    topic="networks",
    summary="Write a multilayer perceptron's forward and backward passes for a batch, in NumPy.",
    minutes=25,
    difficulty="hard",
    kind="code",
    source="CS189 midterm review, part A",
    related=["backprop-deltas", "backprop-two-layer", "backprop-order", "torch-autograd-function"],
)


# Each activation, and its derivative.
RELU = Callback("lambda z: np.maximum(z, 0)"), Callback("lambda z: 1.0 * (z > 0)")
TANH = Callback("lambda z: np.tanh(z)"), Callback("lambda z: 1 - np.tanh(z) ** 2")
SQUARE = Callback("lambda z: z**2"), Callback("lambda z: 2 * z")
SINE = Callback("lambda z: np.sin(z)"), Callback("lambda z: np.cos(z)")


@problem.draw
def draw(rng: Generator) -> Parameters:
    X, Y, weights, biases, *_ = network(rng, 2, [3, 2, 1], RELU, 1)[0].arguments
    return {"X": X, "Y": Y, "weights": weights, "biases": biases}


@problem.ask
def ask(X: list[Any], Y: list[Any], weights: list[Any], biases: list[Any]) -> CodeQuestion:
    Ws, bs = [np.array(W) for W in weights], [np.array(b) for b in biases]
    forward = mlp_forward(np.array(X), Ws, bs, leaky_relu)
    backward = mlp_backward(forward, Ws, leaky_relu_slope, forward.pre_activations[-1] - Y)
    example = Call(check_layer, np.array(X), np.array(Y), Ws, bs, *RELU, 0)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A multilayer perceptron has $L \ge 1$ layers, counted from 0. It takes a batch
            $H_0 = X$, with one example in each row, and computes

            $$Z_l = H_l W_l^\top + b_l, \qquad H_{l+1} = g(Z_l),$$

            where $b_l$ is added to every row and $g$ acts on each entry. **The last layer has no
            activation**, so the output is $\hat Y = Z_{L-1}$. The loss is a **sum** over the batch:

            $$\ell = \frac12 \sum_{i,k} (\hat Y_{ik} - Y_{ik})^2.$$
        """,
        task=r"""
            Write `backprop(X, Y, weights, biases, g, dg)`, returning `(output, dWs, dbs)`.

            - `X` has shape `(n, d)`. `Y` and `output` have shape `(n, k)`.
            - `weights` and `biases` are lists of $L$ arrays, first layer first. A layer's
              weights have shape `(outputs, inputs)`, and its bias `(outputs,)`.
            - `g` and `dg` take an array, and give $g$ and $g'$ of each entry.
            - `dWs` and `dbs` list the gradients of $\ell$, in the order and shapes of `weights`
              and `biases`.
            - Arrays are float64, and any size may be 1.
        """,
        hints=[
            "On the way forward, keep each layer's input and its pre-activation.",
            r"Carry $\Delta_l = \partial\ell / \partial Z_l$ back from the last layer. It has the "
            "shape of $Z_l$, and the shapes then leave one way to write each product.",
            "A bias is used once for each row, so what happens to those rows' gradients?",
        ],
        solution=r"""
            Write $\Delta_l = \partial\ell / \partial Z_l$. The last is $\hat Y - Y$, and the others
            follow from $\Delta_{l-1} = g'(Z_{l-1}) \odot (\Delta_l W_l)$. Every row shares the
            parameters, so their gradients sum over the rows: $W_l$ has $\Delta_l^\top H_l$, and
            $b_l$ has the sum of the rows of $\Delta_l$.

            In the example,

            $$Z_0 = <<Z>>, \qquad \hat Y = <<output>>,$$

            $$\Delta_1 = <<last>>, \qquad \Delta_0 = <<first>>.$$

            So layer 0 has the gradients $\Delta_0^\top X = <<dW>>$ and $<<db>>$.
        """,
        values={
            "Z": forward.pre_activations[0],
            "output": forward.pre_activations[1],
            "last": backward.deltas[1],
            "first": backward.deltas[0],
            "dW": backward.weights[0],
            "db": tuple(backward.biases[0]),
        },
    )


class Layer(NamedTuple):
    output: Array
    weight_gradient: Array
    bias_gradient: Array


def check_layer(
    X: Array,
    Y: Array,
    weights: list[Array],
    biases: list[Array],
    g: Elementwise,
    dg: Elementwise,
    layer: int,
) -> Layer:
    """The layers' gradients differ in shape and in scale, so each case compares one layer's."""
    forward = mlp_forward(X, weights, biases, g)
    output = forward.pre_activations[-1]
    backward = mlp_backward(forward, weights, dg, output - Y)
    return Layer(output, backward.weights[layer], backward.biases[layer])


def from_the_output(*arguments: Any) -> Stages:
    network, depth = arguments[:-1], len(arguments[2])
    for layer in reversed(range(depth)):
        yield f"layer {layer}", Call(check_layer, *network, layer)


def network(
    rng: Generator, n: int, widths: list[int], activation: tuple[Callback, Callback], unit: float
) -> list[Call]:
    """A case for each layer. Numbers are multiples of `unit`, which keeps small ones readable."""
    top = 2 if unit == 1 else 1

    def numbers(*shape: int) -> Array:
        return (rng.uniform(-top, top, shape) / unit).round() * unit + 0

    while True:
        X, Y = numbers(n, widths[0]), numbers(n, widths[-1])
        weights = [numbers(after, before) for before, after in pairwise(widths)]
        biases = [numbers(width) for width in widths[1:]]
        hidden = mlp_forward(X, weights, biases, activation[0].function).pre_activations[:-1]
        calls = [
            Call(check_layer, X, Y, weights, biases, *activation, i) for i in range(len(biases))
        ]
        # Nothing sits on a kink, both signs occur, and no result is all but zero.
        if all(Z.all() and (Z.size == 1 or Z.min() < 0 < Z.max()) for Z in hidden) and all(
            np.abs(result).max() > 0.01 for call in calls for result in call.expected
        ):
            return calls


code = Code(
    functions=[check_layer],
    libraries=["numpy", "scipy"],
    defines={"backprop": ["X", "Y", "weights", "biases", "g", "dg"]},
    stages=from_the_output,
    harness="""
        def check_layer(X, Y, weights, biases, g, dg, layer):
            depth = len(weights)
            output, dWs, dbs = backprop(X, Y, weights, biases, g, dg)
            if not len(dWs) == len(dbs) == depth:
                raise ValueError(f"Each list of gradients should have length {depth}.")
            return output, dWs[layer], dbs[layer]
    """,
    solution='''
        import numpy as np


        def backprop(X, Y, weights, biases, g, dg):
            """Return the output, the list of weight gradients and the list of bias gradients."""
            inputs, Zs, H = [], [], X
            for W, b in zip(weights, biases):
                inputs.append(H)
                Zs.append(H @ W.T + b)
                H = g(Zs[-1])
            output = Zs[-1]

            dWs, dbs, delta = [], [], output - Y
            for l in reversed(range(len(weights))):
                dWs.insert(0, delta.T @ inputs[l])
                dbs.insert(0, delta.sum(axis=0))
                if l:
                    delta = dg(Zs[l - 1]) * (delta @ weights[l])
            return output, dWs, dbs
    ''',
)


@code.cases("One layer")
def one_layer(rng: Generator) -> Cases:
    for n, widths in ((1, [2, 1]), (2, [2, 2]), (4, [3, 2])):
        yield from network(rng, n, widths, RELU, 1)


@code.cases("Two layers, small enough to do by hand")
def two_layers(rng: Generator) -> Cases:
    yield from network(rng, 1, [2, 2, 1], RELU, 1)
    yield from network(rng, 2, [2, 2, 2], SQUARE, 1)
    yield from network(rng, 3, [2, 4, 2], RELU, 1)


@code.cases("Sizes of 1")
def narrow(rng: Generator) -> Cases:
    yield from network(rng, 1, [1, 1, 1], TANH, 1 / 8)
    yield from network(rng, 4, [3, 1, 2, 1], SINE, 1 / 8)


@code.cases("Deep networks", weight=2)
def deep(rng: Generator) -> Cases:
    yield from network(rng, 3, [3, 3, 3, 3], TANH, 1 / 16)
    yield from network(rng, 7, [4, 6, 5, 3, 2], RELU, 1 / 16)
    yield from network(rng, 5, [2, 4, 3, 5, 4, 3, 2], SINE, 1 / 16)
    # With ReLU, this scales up every layer's values and gradients, so that clipping shows.
    for call in network(rng, 3, [2, 3, 2], RELU, 1):
        X, Y, weights, biases, *rest = call.arguments
        yield Call(check_layer, 1e4 * X, 1e4 * Y, weights, [1e4 * b for b in biases], *rest)


SLOPE = "dg(Zs[l - 1])"
START = "[], [], output - Y"

code.mistake(
    "bias-not-summed",
    "A bias's gradient is not the sum over the batch. Every row uses the same bias, so add up the "
    "rows of $\\Delta$.",
    *each("delta.sum(axis=0)", "delta", "delta[0]", "delta[-1]", "delta.mean(axis=0)"),
)
code.mistake(
    "mean-for-sum",
    "The gradients were averaged, but this loss is a sum.",
    *each(START, "[], [], (output - Y) / len(X)", "[], [], (output - Y) / Y.size"),
)
code.mistake(
    "activation-on-output",
    "The last layer has no activation, so neither `g` nor `dg` is applied to it.",
    {"output = Zs[-1]": "output = H"},
    {START: "[], [], dg(output) * (output - Y)"},
    {"output = Zs[-1]": "output = H", START: "[], [], dg(Zs[-1]) * (output - Y)"},
)
code.mistake(
    "slope-lost",
    "The error was passed back through the weights, but not through the activation.",
    {f"{SLOPE} * ": ""},
)
code.mistake(
    "slope-at-output",
    "`dg` was given a layer's activations. It belongs at the pre-activations, the input of `g`.",
    {SLOPE: "dg(inputs[l])"},
)
code.mistake(
    "relu-assumed",
    "Your code is right only for a ReLU. The activation varies, so call `g` and `dg`.",
    {SLOPE: "(Zs[l - 1] > 0)"},
    {SLOPE: "(Zs[l - 1] > 0)", "g(Zs[-1])": "np.maximum(Zs[-1], 0)"},
)
code.mistake(
    "wrong-layer",
    "`dg` was given another layer's pre-activations. Going back through a layer's weights leads "
    "to the layer just before it.",
    *each(SLOPE, "dg(Zs[l])", "dg(Zs[0])"),
)
code.mistake(
    "pre-activation-for-input",
    "A weight's gradient uses its layer's input, which is the previous layer's output after `g`.",
    {"delta.T @ inputs[l]": "delta.T @ (Zs[l - 1] if l else X)"},
)
