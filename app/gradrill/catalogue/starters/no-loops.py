import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem("Nearest neighbours, with no loops", topic="pca", minutes=8, kind="code")


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code.with_examples(code.call("nearest", np.array([[0.0, 0.0]]), np.array([[3.0, 4.0]]))),
        statement="`A` and `B` have one point in each row.",
        task="Write `nearest(A, B)`: for each point of `A`, the distance to the nearest of `B`.",
    )


code = Code(
    functions=["nearest"],
    loops=False,
    solution="""
        import numpy as np

        def nearest(A, B):
            return np.linalg.norm(A[:, None] - B, axis=2).min(axis=1)
    """,
)


@code.cases("Small sets")
def small(rng: Generator) -> Cases:
    for n, m, d in ((2, 3, 2), (5, 4, 3)):
        yield code.call(
            "nearest", rng.normal(size=(n, d)).round(1), rng.normal(size=(m, d)).round(1)
        )


@code.timed_cases("Fast enough", within=10)
def large(rng: Generator) -> Cases:
    yield code.call("nearest", rng.normal(size=(400, 3)), rng.normal(size=(500, 3)))
