import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, Question
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion

problem = Problem(
    "A kernel machine's scores, with no loops",
    topic="kernels",
    summary="Score many new points against all the support vectors at once.",
    minutes=8,
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
    kind="code",
    related=["code-gram-matrix", "code-kernel-perceptron"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"points": rng.permutation(6).reshape(3, 2) / 2}


@problem.ask
def ask(points: list[list[float]]) -> Question:
    X, Z = np.array(points[:2]), np.array(points[2:])
    example = code.call("scores", X, np.array([1.0, -1.0]), np.array([2.0, 1.0]), Z, 0.5)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A kernel machine has support vectors $x_n$, with labels $t_n = \pm 1$ and multipliers
            $a_n$. With a Gaussian kernel, it gives a new point $z$ the score

            $$y(z) = \sum_n a_n t_n \exp(-\gamma \|x_n - z\|^2).$$
        """,
        task=r"""
            Write `scores(X, t, a, Z, gamma)`, returning the score of each row of `Z`.

            `X` has shape `(n, d)`, `t` and `a` have shape `(n,)`, and `Z` has shape `(m, d)`. All
            are float64, and the result has shape `(m,)`.
        """,
        hints=[
            "`Z[:, None] - X` has shape `(m, n, d)`. Which axis does a squared distance sum over?",
            "The sum over $n$ is an `(m, n)` matrix times a vector.",
        ],
        solution=r"""
            Broadcasting gives every difference at once, and summing their squares over the last
            axis gives the squared distances. The kernel matrix $K$ then has a row for each new
            point, and the scores are $K(a \odot t)$. Where $d$ is large, it takes less memory to
            expand the square as $\|z\|^2 - 2z^\top x + \|x\|^2$.
        """,
    )


code = Code(
    functions=["scores"],
    libraries=["numpy", "scipy"],
    loops=False,
    solution="""
        import numpy as np

        def scores(X, t, a, Z, gamma):
            squared = ((Z[:, None] - X) ** 2).sum(axis=2)
            return np.exp(-gamma * squared) @ (a * t)
    """,
)


def case(rng: Generator, n: int, m: int, d: int) -> Call:
    X, Z = rng.uniform(-1, 1, (n, d)).round(2), rng.uniform(-1, 1, (m, d)).round(2)
    t, a = np.resize([-1.0, 1.0], n), rng.uniform(1.5, 4, n).round(1)
    return code.call("scores", X, t, a, Z, float(rng.choice([0.3, 0.7, 1.5])))


code.case_table("Small machines", case, [(1, 1, 2), (2, 3, 1), (3, 2, 2), (4, 4, 4), (9, 5, 3)])


@code.timed_cases("Fast enough", within=10)
def large(rng: Generator) -> Cases:
    yield case(rng, 400, 500, 3)


code.mistake(
    "unsquared",
    "The kernel has the distance in its exponent. It should have the squared distance.",
    {"-gamma * squared": "-gamma * np.sqrt(squared)"},
)
code.mistake(
    "gamma-as-width",
    r"The squared distance was divided by something. Here $\gamma$ multiplies it.",
    {"-gamma * squared": "-squared / gamma"},
    {"-gamma * squared": "-squared / (2 * gamma**2)"},
)
code.mistake("labels-lost", "The labels are missing, so every term is positive.", {"(a * t)": "a"})
code.mistake(
    "sign-for-score",
    "You returned the predicted class. Return the score, before its sign is taken.",
    {"np.exp(-gamma * squared) @ (a * t)": "np.sign(np.exp(-gamma * squared) @ (a * t))"},
)

code.equivalent("a / t", "Each label is its own reciprocal.")

code.alternative(
    "the expanded square",
    """
    import numpy as np

    def scores(X, t, a, Z, gamma):
        squared = (X**2).sum(axis=1)[:, None] - 2 * X @ Z.T + (Z**2).sum(axis=1)
        return (a * t) @ np.exp(-gamma * squared)
    """,
)
code.alternative(
    "einsum",
    """
    import numpy as np

    def scores(X, t, a, Z, gamma):
        gaps = X[:, None] - Z
        return np.einsum("n,n,nm", a, t, np.exp(-gamma * np.einsum("nmd,nmd->nm", gaps, gaps)))
    """,
)
