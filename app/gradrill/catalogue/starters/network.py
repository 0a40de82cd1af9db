from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, Tensor, accuracy
from gradrill_graders.authoring.coding import Call, Code, CodeQuestion

problem = Problem("Train a network on XOR", topic="networks", minutes=20, kind="code")


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code,
        statement="`X` is a tensor of shape `(n, 2)`, and `y` has each row's class, 0 or 1.",
        task="Write `train(X, y)`. It returns an `nn.Module` that gives two logits for each row.",
    )


code = Code(
    functions=["train"],
    libraries=["numpy", "torch"],
    seconds=60,
    solution="""
        import torch
        from torch import nn

        def train(X, y):
            net = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 2))
            optimiser = torch.optim.Adam(net.parameters(), lr=0.05)
            for _ in range(100):
                optimiser.zero_grad()
                nn.functional.cross_entropy(net(X), y).backward()
                optimiser.step()
            return net
    """,
)


@code.scored_cases("Accuracy on new points", accuracy, zero=0.7, full=0.93)
def xor(rng: Generator) -> Iterator[tuple[Call, np.ndarray]]:
    X = rng.normal(size=(1500, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    trained = code.call("train", Tensor(X[:500]), Tensor(y[:500]))
    yield trained.then("eval").then("forward", Tensor(X[500:])), np.eye(2)[y[500:]]
