import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem("A ridge regression class", topic="regression", minutes=10, kind="code")


@problem.ask
def ask() -> Question:
    model = code.call("Ridge", 1.0).then("fit", np.array([[1.0], [2.0]]), np.array([2.0, 5.0]))
    return CodeQuestion(
        code.with_examples(model.then("predict", np.array([[3.0]]))),
        statement=r"The prediction is $Xw$, where $w = (X^\top X + \lambda I)^{-1} X^\top y$.",
        task="Write the class `Ridge(penalty)`. Its `fit` keeps $w$ in the attribute `weights`.",
    )


code = Code(
    functions=["Ridge"],  # a name alone makes the solution the reference too
    solution="""
        import numpy as np

        class Ridge:
            def __init__(self, penalty):
                self.penalty = penalty

            def fit(self, X, y):
                A = X.T @ X + self.penalty * np.eye(X.shape[1])
                self.weights = np.linalg.solve(A, X.T @ y)

            def predict(self, X):
                return X @ self.weights
    """,
)


@code.cases("Weights and predictions")
def fitted(rng: Generator) -> Cases:
    for n, d in ((3, 2), (4, 6), (30, 5)):
        X, y, penalty = rng.normal(size=(n, d)).round(1), rng.normal(size=n).round(1), n / 2
        model = code.call("Ridge", penalty).then("fit", X, y)
        yield model.read("weights")
        yield model.then("predict", rng.normal(size=(2, d)).round(1))


code.mistake("squared-penalty", "The penalty was squared.", {"penalty *": "penalty**2 *"})
