from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, accuracy
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion

problem = Problem(
    "A classifier, scored on held-out data",
    topic="classification",
    summary="Give logistic regression a curved boundary, and see how it does on new points.",
    minutes=25,
    source="Extends the CS189 midterm review, part A",
    kind="code",
    related=["code-logistic-loss-grad", "code-gda", "generative-vs-discriminative"],
)


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code.with_examples(code.call("features", np.array([[2.0, 3.0]]))),
        statement=r"""
            Two classes of points in the plane are Gaussian, with the same mean but different
            covariances. No line separates them, but the log-odds are a quadratic in $x$, and so
            are linear in the features $(1, x_1, x_2, x_1^2, x_1 x_2, x_2^2)$.
        """,
        task=r"""
            1. Write `features(X)`. It takes shape `(n, 2)`, and gives those features, in that
               order, with shape `(n, 6)`.
            2. Write the class `Classifier`, by any method. We make one with no arguments, and call
               `fit(X, y)` with 400 points and their classes, 0 or 1. Then `predict(X)` must give
               the class of each of 2,000 new points, with shape `(2000,)`.
        """,
        hints=[
            r"The gradient of the logistic loss is $\Phi^\top (p - y)$, for the features $\Phi$.",
            "The features differ in scale, so gradient descent is slow. Newton's method is not.",
        ],
        solution=r"""
            Logistic regression on the features can represent the true log-odds, and Newton's
            method fits it in a few steps. A small penalty keeps the Hessian invertible. Fitting a
            Gaussian to each class gives a boundary of the same form. The classes overlap, so even
            the best classifier is right only about 89% of the time.
        """,
    )


code = Code(
    functions=["features", "Classifier"],
    libraries=["numpy", "scipy", "sklearn"],
    seconds=8,
    solution="""
        import numpy as np

        def features(X):
            u, v = X.T
            return np.column_stack([np.ones(len(X)), u, v, u**2, u * v, v**2])

        class Classifier:
            def fit(self, X, y):
                F = features(X)
                self.w = np.zeros(F.shape[1])
                for _ in range(10):
                    p = 0.5 + np.tanh(F @ self.w / 2) / 2
                    hessian = (F.T * p * (1 - p)) @ F + 0.1 * np.eye(len(self.w))
                    self.w -= np.linalg.solve(hessian, F.T @ (p - y) + 0.1 * self.w)

            def predict(self, X):
                return (features(X) @ self.w > 0).astype(int)
    """,
)


@code.cases("The features")
def quadratic(rng: Generator) -> Cases:
    for n in (1, 2, 7):
        yield code.call("features", (rng.permutation(20)[: 2 * n] - 9.5).reshape(n, 2))


@code.scored_cases("Held-out accuracy", accuracy, zero=0.65, full=0.84, weight=3)
def held_out(rng: Generator) -> Iterator[tuple[Call, np.ndarray]]:
    y, angle = rng.integers(2, size=2400), rng.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    spread = np.where(y[:, None], [1.5, 0.25], [0.25, 1.5])
    X = (spread * rng.normal(size=(2400, 2))) @ turn + rng.uniform(-0.5, 0.5, 2)
    yield code.call("Classifier").then("fit", X[:400], y[:400]).then("predict", X[400:]), y[400:]


code.mistake(
    "no-constant",
    "The constant feature is missing. Without it, the boundary must pass through the origin.",
    {"np.ones(len(X)), ": ""},
)
code.mistake(
    "no-cross-term",
    "The product $x_1 x_2$ is missing. It is what lets the boundary tilt.",
    {" u * v,": ""},
)
code.mistake(
    "cross-term-scaled",
    "The product $x_1 x_2$ has a factor. The weight can supply that, so none is asked for.",
    {"u * v": "2 * u * v"},
    {"u * v": "2**0.5 * u * v"},
)
code.mistake(
    "squares-together",
    "The product $x_1 x_2$ comes between the two squares, and not after them.",
    {"u * v, v**2": "v**2, u * v"},
)

FEATURES = """
    import numpy as np

    def features(X):
        return np.array([[1, u, v, u * u, u * v, v * v] for u, v in X])
"""
code.alternative(
    "a Gaussian for each class",
    f"""{FEATURES}
    class Classifier:
        def fit(self, X, y):
            self.fits = [(X[y == k].mean(axis=0), np.cov(X[y == k].T)) for k in (0, 1)]

        def predict(self, X):
            costs = [
                ((X - mean) @ np.linalg.inv(S) * (X - mean)).sum(axis=1) + np.linalg.slogdet(S)[1]
                for mean, S in self.fits
            ]
            return np.argmin(costs, axis=0)
    """,
)
code.alternative(
    "gradient descent",
    f"""{FEATURES}
    class Classifier:
        def fit(self, X, y):
            F, self.w = features(X), np.zeros(6)
            for _ in range(500):
                self.w -= 0.5 * F.T @ (1 / (1 + np.exp(-F @ self.w)) - y) / len(y)
            return self

        def predict(self, X):
            return features(X) @ self.w > 0
    """,
)
