import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.softmax import logsumexp, softmax, softmax_cross_entropy

problem = Problem(
    "Softmax cross-entropy and its gradient",
    topic="networks",
    summary="Compute the mean loss from logits, and its gradient, without overflow or log 0.",
    minutes=15,
    kind="code",
    source="Cambridge 4F10 Tripos 2019, question 2(a), reconstructed from the published solutions",
    related=["code-logistic-loss-grad", "code-mlp-backprop", "torch-training-step", "tripos-q2"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    logits = [rng.choice(range(-2, 4), 3, replace=False) for _ in range(2)]
    return {"logits": logits, "labels": rng.integers(3, size=2)}


@problem.ask
def ask(logits: list[list[int]], labels: list[int]) -> CodeQuestion:
    Z, y = np.array(logits, dtype=float), np.array(labels)
    example = Call(softmax_cross_entropy, Z, y)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A classifier gives each of $n$ examples a row of $K$ logits. Softmax turns the row into
            probabilities, and the loss is their **mean** cross-entropy, with natural logarithms:

            $$P_{ik} = \frac{e^{Z_{ik}}}{\sum_j e^{Z_{ij}}},$$

            $$L = -\frac1n \sum_i \ln P_{i, y_i}.$$
        """,
        task=r"""
            Write `softmax_cross_entropy(Z, y)`, returning `(loss, gradient)`: the number $L$,
            and $\partial L / \partial Z$, of shape `(n, K)`.

            - `Z` is a float64 array of shape `(n, K)`, with $n \ge 1$ and $K \ge 2$.
            - Logits may be as large as $\pm 2000$, so a probability may be too small for a
              float. The loss must be right even then.
            - `y` is an integer array of shape `(n,)`, with labels from $0$ to $K - 1$. Some
              classes may not occur.
        """,
        hints=[
            "Adding a constant to a row leaves its softmax alone. Which constant makes `exp` safe?",
            r"Simplify $\ln P_{ik}$ on paper, so that no probability is ever passed to `log`.",
            r"Differentiate $\ln \sum_j e^{Z_{ij}} - Z_{i, y_i}$ with respect to $Z_{ik}$.",
        ],
        solution=r"""
            Row $i$ has the loss $\ln \sum_j e^{Z_{ij}} - Z_{i, y_i}$. Subtracting the row's maximum
            from its logits changes nothing, and puts the sum between $1$ and $K$, where neither
            `exp` nor `log` can fail. In the example, the rows' losses are $<<losses>>$, whose mean
            is $<<loss>>$.

            The first term has the derivative $P_{ik}$, and the second is $-1$ at the label. With
            one-hot labels $Y$, the gradient is $(P - Y) / n$, which here is

            $$\frac12 \left( <<P>> - <<Y>> \right).$$

            Each of its rows sums to zero, which is a quick check.
        """,
        values={
            "losses": tuple((logsumexp(Z) - Z[[0, 1], y]).round(4)),
            "loss": round(example.expected.loss, 4),
            "P": softmax(Z).round(4),
            "Y": np.eye(3)[y],
        },
    )


code = Code(
    functions=[softmax_cross_entropy],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def softmax_cross_entropy(Z, y):
            """Return the mean loss, and its gradient with respect to Z, of shape (n, K)."""
            n, K = Z.shape
            Y = np.eye(K)[y]
            shifted = Z - Z.max(axis=1, keepdims=True)
            log_P = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
            loss = -log_P[np.arange(n), y].mean()
            return loss, (np.exp(log_P) - Y) / n
    ''',
)


def case(rng: Generator, Z: Array) -> Call:
    """The first label is the least likely, so that the results are never all but zero."""
    y = rng.integers(Z.shape[1], size=len(Z))
    y[-1] = Z.shape[1] - 1  # missing classes have a group of their own
    y[0] = Z[0].argmin()
    return Call(softmax_cross_entropy, Z.astype(float), y)


def moderate(rng: Generator, n: int, K: int) -> Array:
    return rng.uniform(-3, 3, (n, K)).round(1)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, K in ((1, 2), (1, 3), (2, 2), (2, 3), (3, 2)):
        yield case(rng, np.array([rng.choice(5, K, replace=False) - 2 for _ in range(n)]))


@code.cases("Batches of many shapes")
def batches(rng: Generator) -> Cases:
    for n, K in ((4, 4), (7, 3), (3, 8), (1, 10), (40, 5), (25, 30)):
        yield case(rng, moderate(rng, n, K))
    Z = rng.uniform(0, 0.5, (5, 3)).round(1)
    y = rng.permutation(5) % 3
    yield Call(softmax_cross_entropy, Z + 2 * np.eye(3)[y], y)  # every example is classed rightly


@code.cases("Tied logits and missing classes")
def ties(rng: Generator) -> Cases:
    yield case(rng, np.zeros((3, 4)))
    yield case(rng, rng.integers(2, size=(5, 4)))
    for label in (0, 2, 4):
        yield Call(softmax_cross_entropy, moderate(rng, 4, 5), np.full(4, label))


@code.cases("Rows that are far from zero")
def shifted(rng: Generator) -> Cases:
    for offsets in ([1000], [-1000], [1500, 1500], [1900, 0, -1900]):
        yield case(rng, moderate(rng, len(offsets), 4) + np.c_[offsets])


@code.cases("Confidently wrong")
def confident(rng: Generator) -> Cases:
    for n, gap in ((2, 25), (3, 60), (1, 900), (4, 1900)):
        yield case(rng, moderate(rng, n, 3) + [gap * rng.permutation(3) - gap for _ in range(n)])


LOSS = "-log_P[np.arange(n), y].mean()"
CHOSEN = "np.exp(log_P[np.arange(n), y])"
GRADIENT = "(np.exp(log_P) - Y) / n"

code.mistake(
    "mean-over-classes",
    "You averaged over the classes too. Each row has one loss, so divide by $n$ alone.",
    {LOSS: "-(Y * log_P).mean()"},
    {LOSS: "-(Y * log_P).mean()", "Y) / n": "Y) / Z.size"},
)
code.mistake(
    "labels-index-columns",
    "`[:, y]` takes every label's column from every row. Pair each row with its own label.",
    {"np.arange(n), y": ":, y"},
    {"np.eye(K)[y]": "np.isin(range(K), y)"},  # what `P[:, y] -= 1` subtracts
    {"np.arange(n), y": ":, y", "np.eye(K)[y]": "np.isin(range(K), y)"},
)
code.mistake(
    "extra-slope",
    "The gradient has an extra factor $P(1 - P)$. The logarithm cancels the softmax's slope.",
    {GRADIENT: f"{GRADIENT} * np.exp(log_P) * (1 - np.exp(log_P))"},
)
code.mistake(
    "classes-from-labels",
    "The number of classes was taken from the labels, but some may not occur. Take it from `Z`.",
    {"np.eye(K)": "np.eye(y.max() + 1)"},
    only_when=lambda Z, y: y.max() + 1 < Z.shape[1],
)
code.mistake(
    "log-of-probability",
    "Your results are wrong only when a row's logits are far apart. Shift each row by its maximum, "
    "and find the log probability from the logits: the probability itself rounds to zero, and an "
    "epsilon or a clip just caps the loss.",
    {LOSS: f"-np.log({CHOSEN}).mean()"},
    only_when=lambda Z, y: np.ptp(Z, axis=1).max() > 10,
)
