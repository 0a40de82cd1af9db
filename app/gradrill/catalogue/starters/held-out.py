from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, accuracy
from gradrill_graders.authoring.coding import Call, Code, CodeQuestion

problem = Problem("Classify new points", topic="classification", minutes=20, kind="code")


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code,
        statement="Each row of `X` is a point in the plane, and `y` has its class, 0 or 1.",
        task="Write `Classifier`, by any method. It is scored by its accuracy on new points.",
    )


code = Code(
    functions=["Classifier"],
    libraries=["numpy", "scipy", "sklearn"],
    solution="""
        import numpy as np

        class Classifier:
            def fit(self, X, y):
                self.X, self.y = X, y

            def predict(self, X):
                distances = np.linalg.norm(X[:, None] - self.X, axis=2)
                nearest = np.argsort(distances, axis=1)[:, :9]
                return self.y[nearest].mean(axis=1) > 0.5
    """,
)


@code.scored_cases("Held-out accuracy", accuracy, zero=0.7, full=0.9)
def rings(rng: Generator) -> Iterator[tuple[Call, np.ndarray]]:
    y, angle = rng.integers(2, size=1400), rng.uniform(0, 2 * np.pi, size=1400)
    X = (1 + y[:, None]) * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.27, (1400, 2))
    call = code.call("Classifier").then("fit", X[:400], y[:400]).then("predict", X[400:])
    yield call, y[400:]  # only the judge has these labels
