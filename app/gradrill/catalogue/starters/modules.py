import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem("A network in two files", topic="networks", minutes=8, kind="code")


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code.with_examples(code.call("relu", np.array([-1.0, 2.0]))),
        statement=r"A network computes $\mathrm{relu}(X W_1) W_2$.",
        task="Write `relu(x)` in `layers.py`, and `forward(X, W1, W2)` in `model.py`.",
    )


code = Code(
    functions=["relu", "forward"],
    solution="""
        # %% file: layers.py
        import numpy as np

        def relu(x):
            return np.maximum(x, 0)

        # %% file: model.py
        from layers import relu

        def forward(X, W1, W2):
            return relu(X @ W1) @ W2
    """,
)


@code.cases("The layer")
def layer(rng: Generator) -> Cases:
    yield code.call("relu", rng.permutation(6) - 2.5)


@code.cases("The network")
def network(rng: Generator) -> Cases:
    for n, d, h in ((2, 2, 3), (20, 4, 8)):
        X, W1, W2 = (rng.normal(size=shape).round(1) for shape in ((n, d), (d, h), (h, 2)))
        yield code.call("forward", X, W1, W2)


code.mistake("linear", "The hidden layer has no ReLU.", {"relu(X @ W1)": "X @ W1"})
