from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.authoring import Failure, Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.softmax import softmax_cross_entropy

problem = Problem(
    "A training loop in PyTorch",
    topic="classification",
    summary="Take several steps with a given model, loss and optimiser, and record the losses.",
    minutes=8,
    difficulty="easy",
    kind="code",
    source="Extends the CS189 midterm review, part A",
    related=["code-gradient-descent", "gd-steps", "code-softmax-ce", "backprop-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    points = rng.choice([-2, -1, 1, 2, 3], 4, replace=False).reshape(2, 2)
    return {"points": points, "labels": rng.permutation(2), "steps": rng.integers(2, 5)}


@problem.ask
def ask(points: list[list[int]], labels: list[int], steps: int) -> CodeQuestion:
    X, y, W = np.array(points, dtype=float), np.array(labels), np.zeros((2, 2))
    example = Call(run, W, np.array([1.0, 1.0]), X, y, steps, 0.1, 0.0, "mean")
    gradient = softmax_cross_entropy(X @ W.T, y).gradient.T @ X
    return CodeQuestion(
        code.with_examples(example),
        statement="""
            PyTorch splits training among three objects. The **model** maps inputs to logits, the
            **loss function** compares logits with labels, and the **optimiser** changes the model's
            parameters, using the gradients that are stored with them. You write the loop that
            makes them work together.
        """,
        task="""
            Write `train(model, loss_fn, optimiser, X, y, steps)`. It makes `steps` updates to
            `model`, each from the gradient of the loss on the whole batch at the parameters of
            that moment. It returns a list of `steps` numbers: the loss **before** each update.

            - `X` is a float32 tensor of shape `(n, d)`, and `y` holds `n` integer labels.
            - `loss_fn` is a `torch.nn.CrossEntropyLoss`, and `optimiser` already holds the
              model's parameters. Their settings vary, so use the objects that you are given.
            - `steps` is at least 1. The model has no stored gradients when you receive it.
        """,
        hints=[
            "Which call fills each parameter's `.grad`, and which call reads it?",
            "If only your first step is right, ask what is left over from it.",
            "Look up what `CrossEntropyLoss` expects as its first argument.",
        ],
        solution=r"""
            Each step has four calls. `zero_grad` clears the stored gradients, which matters because
            `backward` adds to them. The forward pass builds a fresh graph. `backward` fills
            `.grad`, and `step` uses it. The loss takes raw logits, as it has its own log-softmax.

            In the example, the logits start equal, so each probability in $P$ is $\frac12$ and the
            first loss is $\ln 2$. With one-hot labels $Y$, the weights' gradient is

            $$\tfrac12 (P - Y)^\top X = <<gradient>>,$$

            so the first step, at rate $0.1$, moves $W$ from zero to $<<moved>>$.
        """,
        values={"gradient": gradient, "moved": -0.1 * gradient},
    )


class Trained(NamedTuple):
    losses: Array
    W: Array
    b: Array


def run(
    W: Array, b: Array, X: Array, y: Array, steps: int, lr: float, momentum: float, reduction: str
) -> Trained:
    """With a column of ones in the data, the bias is one more column of weights."""
    theta, inputs = np.c_[W, b], np.c_[X, np.ones(len(X))]
    velocity, losses = np.zeros_like(theta), []
    scale = len(X) if reduction == "sum" else 1
    for _ in range(steps):
        loss, at_logits = softmax_cross_entropy(inputs @ theta.T, y)
        losses.append(scale * loss)
        velocity = momentum * velocity + scale * at_logits.T @ inputs
        theta = theta - lr * velocity
    return Trained(np.array(losses), theta[:, :-1], theta[:, -1])


def step_by_step(*arguments: Any) -> Stages:
    for step in range(1, arguments[4] + 1):
        yield f"step {step}", Call(run, *arguments[:4], step, *arguments[5:])


code = Code(
    functions=[run],
    defines={"train": ["model", "loss_fn", "optimiser", "X", "y", "steps"]},
    libraries=["numpy", "scipy", "torch"],
    stages=step_by_step,
    harness="""
        import torch

        def run(W, b, X, y, steps, lr, momentum, reduction):
            model = torch.nn.Linear(W.shape[1], W.shape[0])
            model.load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
            loss_fn = torch.nn.CrossEntropyLoss(reduction=reduction)
            optimiser = torch.optim.SGD(model.parameters(), lr, momentum)
            X, y = torch.tensor(X).float(), torch.tensor(y)
            losses = train(model, loss_fn, optimiser, X, y, steps)
            return losses, model.weight, model.bias
    """,
    starter='''
        import torch


        def train(model, loss_fn, optimiser, X, y, steps):
            """Train the model in place, and return the loss before each update."""
            ...
    ''',
    solution="""
        def train(model, loss_fn, optimiser, X, y, steps):
            losses = []
            for _ in range(steps):
                optimiser.zero_grad()
                loss = loss_fn(model(X), y)
                loss.backward()
                optimiser.step()
                losses.append(loss.item())
            return losses
    """,
)


def case(
    rng: Generator,
    sizes: tuple[int, int, int],
    steps: int,
    momentum: float = 0,
    reduction: str = "mean",
) -> Call:
    """Steps are small enough to be stable, so that float32's rounding does not grow."""
    n, d, classes = sizes
    W, X = (rng.choice([-1, -0.5, 0.5, 1], (rows, d)) for rows in (classes, n))
    b, y = rng.choice([-1, -0.5, 0.5, 1], classes), rng.integers(classes, size=n)
    y[0] = (W @ X[0] + b).argmin()  # so that there is something to learn
    lr = rng.choice([0.1, 0.2, 0.3]) / (n if reduction == "sum" else 1)
    return Call(run, W, b, X, y, steps, round(lr, 3), momentum, reduction)


@code.cases("One step")
def one_step(rng: Generator) -> Cases:
    for sizes in ((1, 1, 2), (2, 1, 2), (2, 2, 2), (3, 2, 4), (6, 4, 3)):
        yield case(rng, sizes, 1)


@code.cases("Several steps", weight=2)
def several(rng: Generator) -> Cases:
    for sizes, steps in (((1, 1, 2), 2), ((2, 2, 2), 3), ((4, 1, 3), 4), ((5, 3, 3), 6)):
        yield case(rng, sizes, steps)
    yield case(rng, (40, 5, 4), 25)


@code.cases("An optimiser with momentum")
def with_momentum(rng: Generator) -> Cases:
    for n, steps, momentum in ((2, 2, 0.5), (3, 3, 0.9), (5, 5, 0.5), (8, 6, 0.9), (20, 12, 0.8)):
        yield case(rng, (n, 2, 3), steps, momentum)


@code.cases("A loss that is summed")
def summed(rng: Generator) -> Cases:
    for n, steps, momentum in ((2, 1, 0), (2, 3, 0), (4, 2, 0), (5, 4, 0.5), (10, 8, 0.9)):
        yield case(rng, (n, 3, 2), steps, momentum, "sum")


@code.cases("Steep, flat and very large losses")
def extreme(rng: Generator) -> Cases:
    # Large features and small weights give the usual logits, and a gradient of 2,500 or more.
    W, b, X, y, steps, lr, *settings = case(rng, (1, 2, 3), 2).arguments
    yield Call(run, W / 1e4, b, 1e4 * X, y, steps, lr / 1e8, *settings)
    yield Call(run, W, b, X, y, 12, 1e-9, *settings)  # the loss stands still, but training goes on
    W = rng.integers(600, 900) * np.array([[1.0], [-1]])
    yield Call(run, W, np.array([1.0, -1]), np.ones((1, 1)), np.array([1]), 2, 20.0, *settings)


ZERO, BACKWARD, STEP = "optimiser.zero_grad()", "loss.backward()", "optimiser.step()"
LOSS = "loss_fn(model(X), y)"


def reuses_the_graph(result: Trained | Failure, expected: Trained, *_: object) -> bool:
    if isinstance(result, Failure):
        return "through the graph a second time" in result.message
    return len(expected.losses) == 1


code.mistake(
    "gradients-accumulate",
    "Gradients from earlier steps were still there. `backward` adds to `.grad`, so clear it for "
    "each step.",
    {ZERO: "pass"},
)
code.mistake(
    "softmax-before-loss",
    "The loss was given probabilities. `CrossEntropyLoss` takes logits and applies the softmax "
    "itself, so it was applied twice.",
    {LOSS: "loss_fn(model(X).softmax(dim=1), y)"},
)
code.mistake(
    "stale-gradient",
    "The updates lag one step behind. In each step, call `backward` before `step`.",
    {STEP: "pass", ZERO: f"{STEP}; {ZERO}"},
    {STEP: "pass", ZERO: "pass", BACKWARD: f"{STEP}; {ZERO}; {BACKWARD}"},
)
code.mistake(
    "loss-after-update",
    "The training is right, but each loss was recorded after its update, not before it.",
    {"loss.item()": f"{LOSS}.item()"},
)
code.mistake(
    "forward-outside-loop",
    "The forward pass ran only once. The parameters change, so every step needs a new one.",
    {"losses = []": "losses, logits = [], model(X)", LOSS: "loss_fn(logits, y)"},
    fits=reuses_the_graph,
)
code.mistake(
    "own-loss",
    "You used a loss of your own, which takes the mean. Use `loss_fn`, whose settings vary.",
    {LOSS: "type(loss_fn)()(model(X), y)"},
)
code.mistake(
    "optimiser-state-lost",
    "The optimiser's momentum was lost. Use the one that you are given, for every step.",
    {STEP: f"{STEP}; optimiser.state.clear()"},
)
