import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, Seeded
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem(
    "Inverted dropout",
    topic="networks",
    summary="Drop units at random in training, so that nothing need change at test time.",
    minutes=6,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["code-batchnorm", "mlp-forward"],
)


@problem.ask
def ask() -> Question:
    example = code.call("dropout", np.array([[1.0, -2.0]]), 0.5, False, Seeded(0))
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            In training, dropout sets each entry of a batch of activations to 0 with probability
            $p$, independently of the others. It scales the entries that it keeps by one constant,
            so that each entry's expected value is unchanged. At test time it does nothing.
        """,
        task=r"""
            Write `dropout(X, p, training, rng)`, returning an array of the same shape as `X`.

            - `X` is a float64 array of shape `(n, d)`, and $0 \le p < 1$.
            - `training` is `True` or `False`.
            - `rng` is a NumPy generator. You may draw from it in any way that you like.
        """,
        hints=[
            "An entry $x$ is kept with probability $1 - p$. If it is then $cx$, what is its mean?",
            "`rng.random(X.shape)` has an independent uniform number for each entry.",
        ],
        solution=r"""
            A uniform number is at least $p$ with probability $1 - p$, which gives the mask. A kept
            entry becomes $cx$, so the mean is $(1 - p)cx$, and $c = 1 / (1 - p)$ leaves it at $x$.
            The next layer therefore sees the same mean in training as it does at test time.
        """,
    )


code = Code(
    functions=["dropout"],
    libraries=["numpy", "scipy"],
    solution="""
        import numpy as np

        def dropout(X, p, training, rng):
            if not training:
                return X
            kept = rng.random(X.shape) >= p
            return X * kept / (1 - p)
    """,
)


def batch(rng: Generator, n: int, d: int) -> np.ndarray:
    return rng.choice([-3.0, -1, 1, 2, 4], size=(n, d))


@code.cases("At test time, and with p = 0")
def unchanged(rng: Generator) -> Cases:
    for p, training in ((0.5, False), (0.2, False), (0.0, True)):
        yield code.call("dropout", batch(rng, 2, 3), p, training, Seeded(rng))


@code.random_cases("In training", weight=3)
def dropped(rng: Generator) -> Cases:
    for n, d, p in ((2, 2, 0.75), (4, 5, float(rng.choice([0.1, 0.2, 0.3])))):
        yield code.call("dropout", batch(rng, n, d), p, True, Seeded(rng))


code.mistake(
    "unscaled",
    "The entries that are kept were not scaled up, so the mean falls in training.",
    {" / (1 - p)": ""},
)
code.mistake(
    "kept-with-p",
    "Entries are kept with probability $p$. That is the chance that one is dropped.",
    {">= p": "< p"},
)
code.mistake(
    "shared-mask",
    "A whole row or column is dropped at once. Each entry needs a draw of its own.",
    {"X.shape": "X.shape[1]"},
    {"X.shape": "(len(X), 1)"},
)
code.mistake(
    "scaled-at-test-time",
    "The test-time result was scaled. Inverted dropout does all of its scaling in training.",
    {"return X\n": "return X * (1 - p)\n"},
)

code.equivalent("> p", "A uniform number is almost never exactly p.")

code.alternative(
    "a binomial mask",
    """
    def dropout(X, p, training, rng):
        return X * rng.binomial(1, 1 - p, X.shape) / (1 - p) if training else X
    """,
)
code.alternative(
    "in place",
    """
    def dropout(X, p, training, rng):
        if training:
            X[rng.uniform(size=X.shape) < p] = 0
            X /= 1 - p
        return X
    """,
)
