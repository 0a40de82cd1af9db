import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from gradrill_graders.authoring import (
    Failure,
    Figure,
    Generator,
    Parameters,
    Problem,
    close,
    each,
    plot,
)
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.backward import batch_norm_backward, conv2d_backward
from gradrill_graders.references.cnn import conv2d
from gradrill_graders.references.normalisation import batch_norm

problem = Problem(
    "A residual block in PyTorch",
    topic="cnn",
    summary="Write a block with batch norm and a skip connection, for training and for evaluation.",
    minutes=20,
    difficulty="hard",
    kind="code",
    source="Extends the CS189 midterm review, part B",
    related=["code-residual-block", "residual-jacobian", "code-batchnorm", "torch-cnn-module"],
)


EPS = 1e-5
NAMES = {"conv1": "Conv 1", "conv2": "Conv 2", "relu": "ReLU"}

Backward = Callable[[Array], Array]


@problem.draw
def draw(rng: Generator) -> Parameters:
    pre, k = rng.random() < 0.5, int(rng.choice([3, 5]))
    settings = [int(rng.integers(3, 6)), int(rng.integers(1, 3)), 1, rng.random() < 0.5]
    x, *rest = case(rng, reference(pre, k), (1, 1, 2, 3), *settings).arguments
    return {"pre": pre, "k": k, "x": x, "settings": rest}


@problem.ask
def ask(pre: bool, k: int, x: list[list[list[list[float]]]], settings: list[int]) -> CodeQuestion:
    code = exercise(pre, k)
    c_mid, c_out, _, training, _ = settings
    steps = {
        "conv1": f"A {k} × {k} convolution to `c_mid` channels, with the block's `stride`",
        "conv2": f"A {k} × {k} convolution to `c_out` channels, with stride 1",
        "relu": "ReLU",
    }
    return CodeQuestion(
        code.with_examples(Call(code.functions[0], np.array(x), *settings)),
        statement=r"""
            A residual block takes $x$, with `c_in` channels, and computes

            $$y = <<formula>>.$$

            The **branch** applies, in order:

            <<branch>>

            Both convolutions pad each side with zeros, to a depth of $<<padding>>$. The **skip** is
            the identity if `c_in == c_out` and `stride == 1`. Otherwise it is a 1 × 1 convolution
            to `c_out` channels, with the block's `stride`, no padding and no batch norm. **No
            convolution has a bias.**
        """,
        task="""
            Write `Block`, a subclass of `nn.Module` that is built as
            `Block(c_in, c_mid, c_out, stride)`. Its `forward` takes a tensor of shape
            `(N, c_in, H, W)`, where any size may be 1.

            - Use `nn.BatchNorm2d`, with its default settings. The block must follow `train()`
              and `eval()`.
            - Name and arrange the layers as you like, but create none that is not used. We find
              them by their shapes and load our own values, so `c_mid` always differs from
              `c_in` and from `c_out`.
            - We compare the output and a gradient at the input.
        """,
        figures=[diagram(pre)],
        hints=[
            "A batch norm's size is the number of channels that reach it.",
            "Decide on the skip in `__init__`. `nn.Identity()` saves an `if` in `forward`.",
            "Layers that are attributes of the block follow its mode with no help from you.",
        ],
        solution=r"""
            The padding makes a convolution of stride $s$ turn a length $H$ into
            $\lceil H / s \rceil$. So does an unpadded 1 × 1 convolution of that stride, which is
            why the two paths can be added. Going backwards, the sum hands its gradient to both,
            so some reaches $x$ however little passes through the branch.

            The example has `c_in = 1`, `c_mid = <<c_mid>>` and `c_out = <<c_out>>`. Its kernels
            have the shapes $<<kernel1>>$ and $<<kernel2>>$, its batch norms have sizes <<sizes>>,
            and its skip is <<skip>>. It is in <<mode>>.
        """,
        values={
            "formula": (r"#" if pre else r"\operatorname{ReLU}(#)").replace(
                "#", r"\operatorname{branch}(x) + \operatorname{skip}(x)"
            ),
            "branch": "\n".join(
                f"{i}. {steps.get(name, 'Batch norm')}" for i, name in enumerate(ORDERS[pre], 1)
            ),
            "padding": k // 2,
            "c_mid": c_mid,
            "c_out": c_out,
            "kernel1": (c_mid, 1, k, k),
            "kernel2": (c_out, c_mid, k, k),
            "sizes": f"1 and {c_mid}" if pre else f"{c_mid} and {c_out}",
            "skip": "the identity" if c_out == 1 else "a 1 × 1 convolution",
            "mode": "training mode, so batch norm uses the batch's own mean and variance"
            if training
            else "evaluation mode, so batch norm uses its running mean and variance",
        },
    )


def diagram(pre: bool) -> Figure:
    names = [NAMES.get(name, "Batch\nnorm") for name in ORDERS[pre]]
    names = ["x", *names, "+", *["ReLU"] * (not pre), "y"]
    at, plus = [(i, 0) for i in range(len(names))], (names.index("+"), 0)
    skip = (plus[0] / 2, 1)
    return plot.figure(
        "Two paths lead from x to a sum: the branch, through its layers in the order listed, and "
        f"the skip. The sum {'is' if pre else 'passes through a ReLU to give'} the output y.",
        plot.boxes([*at, skip], [*names, "identity, or 1 × 1 convolution"]),
        plot.arrows(at[:-1], at[1:]),
        plot.arrows([at[0], skip], [skip, plus], "skip"),
        axes=False,
        xlim=(-0.3, len(names) - 0.7),
        ylim=(-0.6, 1.4),
    )


# The branch's layers, by whether the block is of the pre-activation kind.
ORDERS = {
    False: ["conv1", "norm1", "relu", "conv2", "norm2"],
    True: ["norm1", "relu", "conv1", "norm2", "relu", "conv2"],
}


class Result(NamedTuple):
    y: Array
    input_gradient: Array


# Each layer gives its output, and its backward pass.
def relu(x: Array) -> tuple[Array, Backward]:
    return np.maximum(x, 0), lambda u: u * (x > 0)


def conv(x: Array, W: Array, stride: int) -> tuple[Array, Backward]:
    geometry = (stride, stride), (W.shape[2] // 2, W.shape[3] // 2)
    return conv2d(x, W, np.zeros(len(W)), *geometry), lambda u: conv2d_backward(u, x, W, *geometry)


def norm(x: Array, state: Array, training: bool) -> tuple[Array, Backward]:
    gamma, var, beta, mean = state
    y = batch_norm(x, gamma, beta, mean, var, training, 0.1, EPS)[0]
    return y, lambda u: batch_norm_backward(u, x, gamma, var, training, EPS)


def reference(pre: bool, k: int) -> Callable[..., Result]:
    def run(x: Array, c_mid: int, c_out: int, stride: int, training: bool, seed: int) -> Result:
        rng, c_in = np.random.default_rng(seed), x.shape[1]
        shapes = [(c_mid, c_in, k, k), (c_out, c_mid, k, k)]
        shapes += [(c_out, c_in, 1, 1)] * (c_in != c_out or stride > 1)
        W1, W2, *projection = [rng.normal(0, 0.5, shape) for shape in shapes]
        first, second = (
            rng.uniform(0.5, 1.5, (4, c)) - [[0], [0], [1], [1]]
            for c in ((c_in, c_mid) if pre else (c_mid, c_out))
        )
        layers: dict[str, Callable[[Array], tuple[Array, Backward]]] = {
            "conv1": lambda h: conv(h, W1, stride),
            "conv2": lambda h: conv(h, W2, 1),
            "norm1": lambda h: norm(h, first, training),
            "norm2": lambda h: norm(h, second, training),
            "relu": relu,
        }
        branch, tape = x, []
        for name in ORDERS[pre]:
            branch, backward = layers[name](branch)
            tape.append(backward)
        skip, skip_back = conv(x, projection[0], stride) if projection else (x, np.asarray)
        y, last_back = (branch + skip, np.asarray) if pre else relu(branch + skip)

        u = at_sum = last_back(rng.normal(size=y.shape))
        for backward in reversed(tape):
            u = backward(u)
        return Result(y, u + skip_back(at_sum))

    return run


HARNESS = """
    import numpy as np
    import torch
    from torch import nn

    torch.backends.mkldnn.enabled = False  # its set-up costs more than such small arrays do

    def run(x, c_mid, c_out, stride, training, seed):
        rng, c_in = np.random.default_rng(seed), x.shape[1]
        block = Block(c_in, c_mid, c_out, stride).train(training)
        kernels = [(c_mid, c_in, {k}, {k}), (c_out, c_mid, {k}, {k})]
        kernels += [(c_out, c_in, 1, 1)] * (c_in != c_out or stride > 1)
        wanted = sorted(kernels + 2 * [({first},), ({second},)])
        found = sorted(tuple(p.shape) for p in block.parameters())
        if found != wanted:
            raise ValueError(f"The parameters should have the shapes {{wanted}}, not {{found}}.")

        weights = {{p.shape: p for p in block.parameters()}}
        for shape in kernels:
            weights[shape].data.copy_(torch.tensor(rng.normal(0, 0.5, shape)))
        norms = {{m.num_features: m for m in block.modules() if isinstance(m, nn.BatchNorm2d)}}
        if [m.momentum for m in norms.values()] != [0.1, 0.1]:
            raise ValueError("The block should have two nn.BatchNorm2d, with default settings.")
        for c in ({first}, {second}):
            gamma, var, beta, mean = torch.tensor(rng.uniform(0.5, 1.5, (4, c)))
            state = dict(weight=gamma, running_var=var, bias=beta - 1, running_mean=mean - 1)
            norms[c].load_state_dict(state, strict=False)

        x = torch.tensor(x, dtype=weights[shape].dtype, requires_grad=True)
        y = block(x)
        loss = (y * torch.tensor(rng.normal(size=y.shape))).sum()
        return y, *torch.autograd.grad(loss, x, materialize_grads=True)
"""
STARTER = '''
    import torch
    from torch import nn


    class Block(nn.Module):
        def __init__(self, c_in, c_mid, c_out, stride):
            super().__init__()

        def forward(self, x):
            """Map (N, c_in, H, W) to (N, c_out, ceil(H / stride), ceil(W / stride))."""
            ...
'''
SOLUTION = """
    from torch import nn


    class Block(nn.Module):
        def __init__(self, c_in, c_mid, c_out, stride):
            super().__init__()
            conv1 = nn.Conv2d(c_in, c_mid, {k}, stride, padding={p}, bias=False)
            conv2 = nn.Conv2d(c_mid, c_out, {k}, padding={p}, bias=False)
            norm1, norm2, relu = nn.BatchNorm2d({first}), nn.BatchNorm2d({second}), nn.ReLU()
            self.branch = nn.Sequential({order})
            self.skip = nn.Identity()
            if c_in != c_out or stride > 1:
                self.skip = nn.Conv2d(c_in, c_out, 1, stride, bias=False)

        def forward(self, x):
            return {output}
"""
PROJECTION = "nn.Conv2d(c_in, c_out, 1, stride, bias=False)"
IN_PLACE = """
    import torch.nn.functional as F
    from torch import nn

    class Block(nn.Module):
        def __init__(self, c_in, c_mid, c_out, stride=1):
            super().__init__()
            same = (c_in, stride) == (c_out, 1)
            self.down = None if same else nn.Conv2d(c_in, c_out, 1, stride, bias=False)
            self.norm2, self.norm1 = nn.BatchNorm2d({second}), nn.BatchNorm2d({first})
            self.conv2 = nn.Conv2d(c_mid, c_out, {k}, padding="same", bias=False)
            self.conv1 = nn.Conv2d(c_in, c_mid, {k}, stride, {p}, bias=False)
            self.relu = nn.ReLU(inplace=True)

        def forward(self, x):
            out = x
            for name in "{order}".split(", "):
                out = getattr(self, name)(out)
            out += x if self.down is None else self.down(x)
            return out if {pre} else F.relu(out, inplace=True)
"""
FUNCTIONAL = """
    import torch
    import torch.nn.functional as F
    from torch import nn

    class Block(nn.Module):
        def __init__(self, c_in, c_mid, c_out, stride):
            super().__init__()
            shapes = [(c_mid, c_in, {k}, {k}), (c_out, c_mid, {k}, {k}), (c_out, c_in, 1, 1)]
            self.W = nn.ParameterList(map(torch.zeros, shapes[: 2 + (c_in != c_out or stride > 1)]))
            self.norms = nn.ModuleList(map(nn.BatchNorm2d, ({first}, {second})))
            self.stride = stride
            self.double()

        def forward(self, x):
            conv1 = lambda h: F.conv2d(h, self.W[0], None, self.stride, {p})
            conv2 = lambda h: F.conv2d(h, self.W[1], None, 1, {p})
            (norm1, norm2), relu, h = self.norms, torch.relu, x
            for layer in ({order}):
                h = layer(h)
            if len(self.W) == 3:
                x = F.conv2d(x[:, :, :: self.stride, :: self.stride], self.W[2])
            return x + h if {pre} else relu(x + h)
"""


def case(
    rng: Generator,
    run: Callable[..., Result],
    shape: tuple[int, ...],
    *settings: int,
    scale: int = 1,
) -> Call:
    """Near a ReLU's kink, or with a tiny variance, rounding would decide the gradient."""
    while True:
        x, seed = scale * rng.uniform(-2, 2, shape).round(1), int(rng.integers(1000))
        call, nudge = Call(run, x, *settings, seed), 1e-4 * scale * rng.normal(size=shape)
        y, gradient = call.expected
        nudged = (run(x + step, *settings, seed).input_gradient for step in (nudge, -nudge))
        moved = max(np.abs(other - gradient).max() for other in nudged)
        if min(y.max() / scale, gradient.max()) > 0.1 and moved < 1e-3 * np.abs(gradient).max():
            return call


def refused_if(sign: Callable[[str], bool]) -> Callable[..., bool]:
    """Fits a block that is right, except where the harness refuses it with such a message."""

    def fits(result: Result | Failure, expected: Result, *_: object) -> bool:
        if isinstance(result, Failure):
            return sign(result.message)
        return all(map(close, result, expected))

    return fits


def vectors(message: str) -> Counter[str]:
    """The block's parameters with one axis, by length. A batch norm has two, and a bias is one."""
    return Counter(re.findall(r"\((\d+),\)", message.partition(", not ")[2]))


@cache
def exercise(pre: bool, k: int) -> Code:
    run, order = reference(pre, k), ", ".join(ORDERS[pre])
    first, second = ("c_in", "c_mid") if pre else ("c_mid", "c_out")
    total = "self.branch(x) + self.skip(x)"
    output = total if pre else f"({total}).relu()"
    pieces = {"k": k, "p": k // 2, "first": first, "second": second, "order": order, "pre": pre}
    code = Code(
        functions=[run],
        defines={"Block": ["c_in", "c_mid", "c_out", "stride"]},
        libraries=["numpy", "scipy", "torch"],
        harness=HARNESS.format(**pieces),
        starter=STARTER,
        solution=SOLUTION.format(**pieces, output=output),
    )
    code.alternative("in place, and declared in another order", IN_PLACE.format(**pieces))
    code.alternative("functional, in float64", FUNCTIONAL.format(**pieces))

    def group(name: str, training: bool, *blocks: tuple[tuple[int, ...], int, int, int]) -> None:
        @code.cases(name)
        def cases(rng: Generator) -> Cases:
            return (case(rng, run, *block, training) for block in blocks)

    # The input's shape, then c_mid, c_out and the stride.
    same = [((1, 1, 2, 3), 2, 1, 1), ((2, 2, 2, 2), 1, 2, 1), ((3, 3, 4, 5), 2, 3, 1)]
    same += [((2, 2, 6, 3), 5, 2, 1), ((6, 4, 1, 1), 3, 4, 1)]
    other = [((1, 1, 2, 3), 3, 2, 1), ((2, 3, 3, 4), 2, 1, 1), ((2, 2, 4, 4), 3, 2, 2)]
    other += [((3, 2, 5, 6), 3, 4, 2), ((2, 3, 7, 5), 4, 3, 3)]
    for mode, training in (("evaluation", False), ("training", True)):
        group(f"An identity skip, in {mode}", training, *same)
        group(f"A projection, in {mode}", training, *other)

    @code.cases("Large inputs, in evaluation")
    def large(rng: Generator) -> Cases:
        yield case(rng, run, (2, 3, 3, 3), 4, 3, 1, False, scale=10_000)

    code.mistake(
        "skip-lost",
        "The output is the branch alone. Add the skip path to it.",
        {total: "self.branch(x)"},
    )
    code.mistake(
        "skip-detached",
        "The output is right, but no gradient flows back along the skip path, which is its whole "
        "purpose. Do not detach `x`, or copy it with `.data` or `torch.tensor`.",
        {"self.skip(x)": "self.skip(x.detach())"},
    )
    code.mistake(
        "mode-ignored",
        "Batch norm does the same in both modes. It should use the batch's statistics in training "
        "and the running ones in evaluation. Leave the mode to the caller, and keep the defaults.",
        *each("self.branch(x)", "self.branch.train()(x)", "self.branch.eval()(x)"),
        *({f"2d({size})": f"2d({size}, track_running_stats=False)"} for size in (first, second)),
    )
    if pre:
        advice = "In this block nothing follows the sum, and the skip takes `x` as it arrives."
        wrong = [f"({total}).relu()", "self.branch(x) + self.skip(self.branch[:2](x))"]
    else:
        advice = "The last ReLU comes after the sum, and not at the end of the branch."
        early = "self.branch(x).relu() + self.skip(x)"
        wrong = [total, early, f"({early}).relu()"]
    code.mistake("activation-misplaced", advice, *each(output, *wrong))
    code.mistake(
        "activation-lost",
        "A ReLU is missing from the branch.",
        {order: order.replace("relu, ", "", 1)},
        *[{order: order.replace("relu, ", "")}, {"relu, conv2": "conv2"}] * pre,
    )
    code.mistake(
        "activation-before-norm",
        "A ReLU comes before its batch norm. Normalise first.",
        {order: order.replace("norm1, relu", "relu, norm1").replace("norm2, relu", "relu, norm2")},
    )
    code.mistake(
        "stride-misplaced",
        "The stride is on the second convolution. It belongs on the first.",
        {f"{k}, stride, padding": f"{k}, 1, padding", f"c_out, {k},": f"c_out, {k}, stride,"},
    )
    code.mistake(
        "bias-kept",
        "`nn.Conv2d` has a bias unless you turn it off. These convolutions have none.",
        {f"stride, padding={k // 2}, bias=False": f"stride, padding={k // 2}"},
        {"1, stride, bias=False": "1, stride"},
        fits=refused_if(lambda message: any(count % 2 for count in vectors(message).values())),
    )
    code.mistake(
        "norm-on-skip",
        "There is a third batch norm. Many ResNets have one on the projection, but not this block.",
        {PROJECTION: f"nn.Sequential({PROJECTION}, nn.BatchNorm2d(c_out))"},
        fits=refused_if(lambda message: vectors(message).total() == 6),
    )
    code.mistake(
        "projection-condition",
        "Create the projection exactly when it is needed: if the channels change, or the stride is "
        "above 1.",
        *each("c_in != c_out or stride > 1", "c_in != c_out", "stride > 1", "True"),
        # A 1 × 1 kernel is among the shapes wanted, or those found, but not both.
        fits=refused_if(lambda message: message.count(", 1, 1)") == 1),
    )
    return code
