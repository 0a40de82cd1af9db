from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.authoring import Figure, Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Failure, each
from gradrill_graders.references.backward import conv2d_backward, max_pool2d_backward
from gradrill_graders.references.cnn import conv2d, conv_output_length, max_pool2d
from gradrill_graders.references.networks import (
    leaky_relu,
    leaky_relu_slope,
    mlp_backward,
    mlp_forward,
)

problem = Problem(
    "A convolutional network in PyTorch",
    topic="cnn",
    summary="Turn the description of an architecture into an nn.Module, sizes and all.",
    minutes=15,
    difficulty="medium",
    kind="code",
    source="Extends the CS189 midterm review, part B",
    related=["conv-shape", "conv-params", "code-cnn-stack", "torch-residual-block"],
)


Shape = tuple[int, ...]
POOL = (2, 2)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        # No two layers have the same width, so a parameter's shape says which layer it is in.
        first, second = np.sort(rng.choice([4, 6, 8], 2, replace=False))
        widths = [rng.choice([12, 16, 20]), rng.choice([2, 3, 5])][rng.integers(2) :]
        image = (rng.choice([1, 3]), *rng.choice(range(12, 21), 2, replace=False))
        stride = int(rng.integers(1, 3))  # the second convolution strides, or else is pooled
        convs = [
            Conv(first, rng.choice([3, 5]), 1, int(rng.integers(3)), True),
            Conv(second, 3, stride, int(rng.integers(2)), stride == 1),
        ]
        if min(min(layer.output) for layer in layers_of(image, convs, widths)) > 1:
            return {"image": image, "convolutions": convs, "widths": widths}


@problem.ask
def ask(image: list[int], convolutions: list[list[Any]], widths: list[int]) -> CodeQuestion:
    convs = [Conv(*conv) for conv in convolutions]
    layers = layers_of(tuple(image), convs, widths)
    code = exercise(tuple(image), convs, layers)
    return CodeQuestion(
        code.with_examples(Call(code.functions[0], 1, 0, 1)),
        statement="""
            A classifier takes images of shape $(C, H, W) = <<shape>>$, and gives a logit for each
            of $<<classes>>$ classes. Its layers are, in order:

            <<layers>>

            Every convolution and linear layer has a bias. Padding is with zeros, on each side.
            Pooling has no padding, and drops a last row or column that does not fill a window.
            Flattening keeps the order (C, H, W).
        """,
        task="""
            Write `Net`, a subclass of `nn.Module` that is built with no arguments. Its
            `forward` maps a tensor of shape `(N, C, H, W)` to one of shape `(N, <<classes>>)`,
            for any `N` from 1 up.

            - Name and arrange the layers as you like. We find the parameters by the shapes that
              `nn.Conv2d` and `nn.Linear` give them, and load our own values.
            - Work out the sizes yourself.
            - We compare the logits and a gradient at the input.
        """,
        figures=[diagram(tuple(image), layers)],
        hints=[
            "Create the layers in `__init__`, as attributes, so that their parameters are found.",
            r"A convolution turns a length $n$ into $\lfloor (n + 2p - k) / s \rfloor + 1$. Track "
            "the height and the width separately.",
            "Run `torch.zeros(1, C, H, W)` through your first few layers, and print its shape.",
        ],
        solution="""
            Each layer's inputs are the outputs of the one before, so follow one image's shape:

            | Layer | Output |
            |---|---|
            <<table>>

            Flattening keeps the batch axis. Nothing follows the last linear layer, because the loss
            expects logits.
        """,
        values={
            "shape": tuple(image),
            "classes": widths[-1],
            "layers": "\n".join(f"{i}. {layer.text}" for i, layer in enumerate(layers, 1)),
            "table": "\n".join(
                f"| `{layer.code}` | {' × '.join(map(str, layer.output))} |" for layer in layers
            ),
        },
    )


class Conv(NamedTuple):
    filters: int
    kernel: int
    stride: int
    padding: int
    pooled: bool


class Layer(NamedTuple):
    text: str
    code: str
    output: Shape
    weight: Shape = ()


def layers_of(image: Shape, convs: list[Conv], widths: list[int]) -> list[Layer]:
    layers, shape = [], image
    for filters, k, s, p, pooled in convs:
        text = f"Convolution: {filters} filters of {k} × {k}, stride {s}, padding {p}"
        code = f"nn.Conv2d({shape[0]}, {filters}, {k}, stride={s}, padding={p})"
        weight = (filters, shape[0], k, k)
        shape = (filters, *(conv_output_length(size, k, s, p) for size in shape[1:]))
        layers += [Layer(text, code, shape, weight), Layer("ReLU", "nn.ReLU()", shape)]
        if pooled:
            shape = (filters, shape[1] // 2, shape[2] // 2)
            layers.append(Layer("Max pooling: 2 × 2, stride 2", "nn.MaxPool2d(2)", shape))
    layers.append(Layer("Flatten", "nn.Flatten()", (prod(shape),)))
    for a, b in pairwise([prod(shape), *widths]):
        layers.append(Layer(f"Linear: {b} outputs", f"nn.Linear({a}, {b})", (b,), (b, a)))
        layers.append(Layer("ReLU", "nn.ReLU()", (b,)))
    return layers[:-1]


def diagram(image: Shape, layers: list[Layer]) -> Figure:
    """The layers wind from left to right and back, four to a row."""
    names = ["Image\n" + " × ".join(map(str, image))]
    names += [layer.text.partition(",")[0].replace(": ", "\n") for layer in layers]
    at = [(3 - i % 4 if i // 4 % 2 else i % 4, -(i // 4)) for i in range(len(names))]
    return plot.figure(
        "The layers of the list above, each feeding the next.",
        plot.boxes(at, names),
        plot.arrows(at[:-1], at[1:]),
        axes=False,
        xlim=(-0.5, 3.5),
    )


class Result(NamedTuple):
    logits: Array
    input_gradient: Array


def passes(x: Array, upstream: Array, convs: list[Conv], layers: list[list[Array]]) -> Result:
    """`layers` holds each convolution's weight and bias, and then each linear layer's."""
    stored = []
    for conv, (W, b) in zip(convs, layers, strict=False):
        geometry = (conv.stride, conv.stride), (conv.padding, conv.padding)
        h = leaky_relu(conv2d(x, W, b, *geometry))
        stored.append((conv.pooled, x, W, geometry, h))
        x = max_pool2d(h, POOL, POOL) if conv.pooled else h
    weights, biases = zip(*layers[len(convs) :], strict=True)
    head = mlp_forward(x.reshape(len(x), -1), weights, biases, leaky_relu)

    delta = mlp_backward(head, weights, leaky_relu_slope, upstream).deltas[0]
    u = (delta @ weights[0]).reshape(x.shape)
    for pooled, x, W, geometry, h in reversed(stored):
        u = max_pool2d_backward(u, h, POOL, POOL) if pooled else u
        u = conv2d_backward(u * (h > 0), x, W, *geometry)
    return Result(head.pre_activations[-1], u.sum(axis=(1, 2)))


# It gives the total, not each shape, since finding the shapes is the exercise.
HARNESS = """
    import numpy as np
    import torch

    torch.backends.mkldnn.enabled = False  # its set-up costs more than such small arrays do

    def run(batch, seed, scale):
        net, rng = Net(), np.random.default_rng(seed)
        parameters = sorted(net.parameters(), key=lambda p: p.shape)
        shapes, total = [tuple(p.shape) for p in parameters], sum(p.numel() for p in parameters)
        if [shape[0] for shape in shapes] != {leading} or total != {total}:
            raise ValueError(
                "Net should have {total} parameters, in a weight and a bias for each layer. "
                f"Yours has {{total}}, with the shapes {{shapes}}."
            )
        for p in parameters:
            p.data.copy_(torch.tensor(rng.normal(0, 0.3, p.shape)))
        x = torch.tensor(rng.normal(0, scale, (batch, {image})), dtype=p.dtype, requires_grad=True)
        logits = net(x)
        loss = (logits * torch.tensor(rng.normal(size=logits.shape))).sum()
        (gradient,) = torch.autograd.grad(loss, x, materialize_grads=True)
        return logits, gradient.sum(dim=(1, 2))  # summed only to keep it short
"""
STARTER = '''
    import torch
    from torch import nn


    class Net(nn.Module):
        def __init__(self):
            super().__init__()

        def forward(self, x):
            """Map a batch of images to a batch of logits."""
            ...
'''
SOLUTION = """
    from torch import nn


    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.Sequential(
                {layers},
            )

        def forward(self, x):
            return self.layers(x)
"""
BACKWARDS = """
    import torch
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.last_first = nn.ModuleList([{layers}]).double()

        def forward(self, x):
            for layer in reversed(self.last_first):
                x = layer(x)
            return x
"""
FUNCTIONAL = """
    import torch
    import torch.nn.functional as F
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.one, self.two, *head = {layers}
            self.head = nn.ModuleList(head)

        def forward(self, x):
            x = F.relu(F.max_pool2d(self.one(x.float()), 2))
            x = F.max_pool2d(self.two(x).clamp(min=0), {window})
            x = self.head[0](x.view(x.size(0), -1))
            return self.head[1](torch.relu_(x)) if len(self.head) > 1 else x
"""


def exercise(image: Shape, convs: list[Conv], layers: list[Layer]) -> Code:
    weights = [layer.weight for layer in layers if layer.weight]
    shapes = sorted([*weights, *(shape[:1] for shape in weights)])

    def run(batch: int, seed: int, scale: int, nudge: float = 0) -> Result:
        rng = np.random.default_rng(seed)
        drawn = {shape: rng.normal(0, 0.3, shape) for shape in shapes}
        x, upstream = rng.normal(size=(batch, *image)), rng.normal(size=(batch, weights[-1][0]))
        x += nudge * rng.normal(size=x.shape)
        parameters = [[drawn[shape], drawn[shape[:1]]] for shape in weights]
        return passes(scale * x, upstream, convs, parameters)

    def listed(codes: list[str]) -> str:
        return (",\n" + " " * 16).join(codes)

    codes = [layer.code for layer in layers]
    code = Code(
        functions=[run],
        defines={"Net": []},
        libraries=["numpy", "scipy", "torch"],
        forbidden=["torch.nn.LazyLinear", "torch.nn.LazyConv2d"],
        harness=HARNESS.format(
            leading=[shape[0] for shape in shapes],
            total=sum(map(prod, shapes)),
            image=", ".join(map(str, image)),
        ),
        starter=STARTER,
        solution=SOLUTION.format(layers=listed(codes)),
    )
    in_place = ", ".join(reversed(codes)).replace("ReLU()", "ReLU(inplace=True)")
    learnt = ", ".join(layer.code for layer in layers if layer.weight)
    code.alternative("declared last first, in float64", BACKWARDS.format(layers=in_place))
    code.alternative("functional", FUNCTIONAL.format(layers=learnt, window=1 + convs[1].pooled))

    def cases(rng: Generator, *batches: int, scale: int = 1) -> Cases:
        for batch in batches:
            while True:
                # Near a ReLU's kink or a tie in a pool, rounding would decide the gradient.
                seed = int(rng.integers(1000))
                call = Call(run, batch, seed, scale)
                logits, gradient = call.expected
                nudged = (run(batch, seed, scale, e).input_gradient for e in (-1e-4, 1e-4))
                if np.abs(logits).max() > 0.5 * scale and all(
                    np.allclose(g, gradient) for g in nudged
                ):
                    yield call
                    break

    code.cases("One image")(lambda rng: cases(rng, *[1] * 9))
    code.cases("Batches")(lambda rng: cases(rng, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4))
    code.cases("Large pixel values")(lambda rng: cases(rng, 1, scale=10_000))

    def changed(places: list[int], new: str) -> dict[str, str]:
        """An edit that replaces the layers at these places."""
        edited = [new if place in places else old for place, old in enumerate(codes)]
        return {listed(codes).replace("\n    ", "\n"): ", ".join(edited)}

    relus = [place for place, layer in enumerate(layers) if layer.text == "ReLU"]
    pools = [place for place, layer in enumerate(layers) if "Pool" in layer.code]
    flatten = codes.index("nn.Flatten()")
    flat = weights[2][1]

    def only_flat_is_wrong(result: Result | Failure, *_: object) -> bool:
        if not isinstance(result, Failure):
            return False
        return [shape for shape in shapes if str(shape) not in result.message] == [weights[2]]

    def mixes_the_batch(result: Result | Failure, expected: Result, batch: int, *_: int) -> bool:
        if isinstance(result, Failure):
            return f"(1x{batch * flat} and" in result.message
        return batch == 1

    code.mistake(
        "flatten-size",
        "The first linear layer has the wrong number of inputs. Follow the height and the width "
        "through every layer, rounding down, and multiply by the number of channels.",
        *each(f"Linear({flat},", f"Linear({flat // convs[1].filters},", f"Linear({4 * flat},"),
        fits=only_flat_is_wrong,
    )
    code.mistake(
        "batch-flattened",
        "The whole batch was flattened into one row. Keep the first axis.",
        changed([flatten], "nn.Flatten(0), nn.Unflatten(0, (1, -1))"),
        fits=mixes_the_batch,
    )
    code.mistake(
        "activation-lost",
        "A ReLU is missing. One follows every convolution, and every linear layer but the last.",
        *(changed([place], "nn.Identity()") for place in relus),
        changed(relus, "nn.Identity()"),
    )
    code.mistake(
        "activation-on-logits",
        "An activation follows the last layer. Logits are left as they are, since the loss applies "
        "its own softmax.",
        *each(
            "self.layers(x)",
            *(
                f"self.layers(x).{f}"
                for f in ("relu()", "softmax(1)", "log_softmax(1)", "sigmoid()")
            ),
        ),
    )
    code.mistake(
        "mean-for-max",
        "The pooling takes each window's mean. It should take the maximum.",
        changed(pools, "nn.AvgPool2d(2)"),
    )
    code.mistake(
        "channels-last",
        "The maps were flattened with their channels last. Keep the order (C, H, W).",
        {"self.layers(x)": f"self.layers[{flatten}:](self.layers[:{flatten}](x).movedim(1, 3))"},
    )
    code.mistake(
        "gradient-blocked",
        "The logits are right, but no gradient reaches the input, so early layers could not learn. "
        "Avoid `detach`, `.data`, NumPy and wrapping a result in `torch.tensor`.",
        {"self.layers(x)": "self.layers(x.detach())"},
    )
    return code
