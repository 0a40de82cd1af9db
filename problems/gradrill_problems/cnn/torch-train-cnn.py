from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, Tensor, accuracy, plot
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion

problem = Problem(
    "Train a CNN on small images",
    topic="cnn",
    summary="Recognise a stroke wherever it lies, from a few hundred noisy images.",
    minutes=25,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["torch-cnn-module", "torch-training-step", "explain-weight-sharing"],
)


@problem.ask
def ask() -> Question:
    sample = images(np.random.default_rng(0), np.array([2]))[0, 0]
    return CodeQuestion(
        code.with_examples(Call(standardise, Tensor([[[[1.0, 3.0], [3.0, 1.0]]]]))),
        statement=r"""
            Each image has $8 \times 8$ noisy pixels, and one bright stroke of three pixels that may
            lie anywhere. Its class is the stroke's direction: 0 for across, 1 for down, and 2 and
            3 for the two diagonals. The images differ in brightness and in contrast.
        """,
        task=r"""
            1. Write `standardise(X)`. `X` is a float32 tensor of shape `(n, 1, h, w)`. Give each
               image a mean of 0 and a variance of 1, dividing by its number of pixels.
            2. Write `train(X, y)`. It is given 240 images, which we have standardised, and their
               classes. It returns an `nn.Module` that maps a batch of images to four logits each.
               We put that in evaluation mode, and score it on 600 new images. You have a minute.
        """,
        hints=[
            "A 3 × 3 filter can match a whole stroke. Which layer then forgets where it was?",
            "Adam with a step size near 0.03 needs fewer than 100 steps on the whole batch.",
        ],
        solution=r"""
            One convolution learns a filter for each direction, and the maximum over positions
            keeps its best match. The weights are shared, so a stroke that is seen in one place is
            known in all of them. A dense network must learn each place apart, and 240 images are
            too few for that.
        """,
        figures=[plot.figure("A noisy image with a short diagonal stroke", plot.heatmap(sample))],
    )


def standardise(X: np.ndarray) -> np.ndarray:
    centred: np.ndarray = X - X.mean(axis=(1, 2, 3), keepdims=True)
    return np.asarray(centred / X.std(axis=(1, 2, 3), keepdims=True))


code = Code(
    functions=[standardise, "train"],
    libraries=["numpy", "scipy", "torch"],
    seconds=60,
    solution="""
        import torch
        from torch import nn

        def standardise(X):
            pixels = (1, 2, 3)
            centred = X - X.mean(pixels, keepdim=True)
            return centred / X.std(pixels, correction=0, keepdim=True)

        def train(X, y):
            net = nn.Sequential(
                nn.Conv2d(1, 16, 3), nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(16, 4)
            )
            optimiser = torch.optim.Adam(net.parameters(), lr=0.03)
            for _ in range(50):
                optimiser.zero_grad()
                nn.functional.cross_entropy(net(X), y).backward()
                optimiser.step()
            return net
    """,
)


def images(rng: Generator, y: np.ndarray) -> np.ndarray:
    X, centres = rng.normal(0, 0.2, (len(y), 1, 8, 8)), rng.integers(1, 7, (len(y), 2))
    directions = np.array([[0, 1], [1, 0], [1, 1], [1, -1]])[y]
    for step in (-1, 0, 1):
        rows, columns = (centres + step * directions).T
        X[np.arange(len(y)), 0, rows, columns] += 1
    return X * rng.uniform(0.5, 3, (len(y), 1, 1, 1)) + rng.uniform(1, 4, (len(y), 1, 1, 1))


@code.cases("Standardising")
def standardising(rng: Generator) -> Cases:
    yield Call(standardise, Tensor(rng.permutation(20)[:8].reshape(2, 1, 2, 2) / 2))
    yield Call(standardise, Tensor(images(rng, np.arange(3))[..., :5].round(2)))


@code.scored_cases("Accuracy on new images", accuracy, zero=0.6, full=0.9, weight=4)
def recognising(rng: Generator) -> Iterator[tuple[Call, np.ndarray]]:
    X = standardise(images(rng, y := rng.integers(4, size=840)))
    trained = code.call("train", Tensor(X[:240]), Tensor(y[:240]))
    yield trained.then("eval").then("forward", Tensor(X[240:])), np.eye(4)[y[240:]]


code.mistake("unbiased", "torch's `std` divides by $n - 1$ by default.", {"correction=0, ": ""})
code.mistake("by-variance", "Divide by the root of the variance.", {"X.std(": "X.var("})
code.mistake(
    "whole-batch",
    "The batch was standardised as a whole. Each image has its own mean and variance.",
    {"(1, 2, 3)": "(0, 1, 2, 3)"},
)
code.mistake(
    "each-pixel",
    "Each pixel was standardised across the batch. Work across each image's pixels instead.",
    {"(1, 2, 3)": "0"},
)

OTHERWISE = """
    import torch
    from torch import nn

    def standardise(X):
        return nn.functional.layer_norm(X, X.shape[1:], eps=0)

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.filters, self.head = nn.Conv2d(1, 24, 3), nn.Linear(24, 4)

        def forward(self, X):
            return self.head(self.filters(X).flatten(2).max(dim=2).values.relu())

    def train(X, y):
        net = Net()
        optimiser = {optimiser}
        for _ in range(12):
            for batch in torch.randperm(len(y)).split(40):
                optimiser.zero_grad()
                nn.CrossEntropyLoss()(net(X[batch]), y[batch]).backward()
                optimiser.step()
        return net
"""
for style, optimiser in {
    "minibatches and momentum": "torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9)",
    "minibatches and AdamW": "torch.optim.AdamW(net.parameters(), lr=0.02)",
}.items():
    code.alternative(style, OTHERWISE.format(optimiser=optimiser))
