import re

import numpy as np

from gradrill_graders.authoring import Callback, Failure, Generator, Parameters, Problem, each
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.perceptron import Kernel, gram_matrix, kernel_perceptron

problem = Problem(
    "The kernel perceptron",
    topic="kernels",
    summary="Train a perceptron in its dual form, counting the mistakes made on each point.",
    minutes=12,
    kind="code",
    related=["perceptron-trace", "kernel-feature-map", "code-gram-matrix", "tripos-q4"],
    source="Cambridge 4F10 Tripos 2019, question 4, with prompts reconstructed from the published "
    "solutions",
)


# On small dyadic inputs these are exact even in float32, so all right programs see the same ties.
LINEAR = Callback("lambda x, z: float(np.dot(x, z))")
QUADRATIC = Callback("lambda x, z: (1 + float(np.dot(x, z))) ** 2")
LAPLACIAN = Callback("lambda x, z: 0.5 ** float(sum(abs(p - q) for p, q in zip(x, z)))")
INDEFINITE = Callback("lambda x, z: float(np.dot(x, z)) - 2")
TINY = Callback("lambda x, z: float(np.dot(x, z)) / 2**70")


@problem.draw
def draw(rng: Generator) -> Parameters:
    X, t, _, _ = learnable(rng, 4, 2, QUADRATIC, passes=2).arguments
    return {"points": X, "labels": t, "max_epochs": rng.integers(5, 11)}


@problem.ask
def ask(points: list[list[float]], labels: list[int], max_epochs: int) -> CodeQuestion:
    X, t = np.array(points), np.array(labels)
    example = Call(kernel_perceptron, X, t, QUADRATIC, max_epochs)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A kernel perceptron never forms its weight vector. It keeps a count $a_n$ of the
            mistakes made on each training point $(x_n, t_n)$, and scores a point, with no bias, by

            $$y(x) = \sum_m a_m t_m \, k(x_m, x).$$

            Training starts from $a = 0$. Each pass visits the points in order, and whenever
            $t_n \, y(x_n) \le 0$ it adds 1 to $a_n$ **at once**. Training stops after a pass with
            no mistake, or after `max_epochs` passes.
        """,
        task=r"""
            Write `kernel_perceptron(X, t, kernel, max_epochs)`, returning the mistake counts
            `a`, of shape `(n,)`. They must be exact.

            - `X` is a float64 array of shape `(n, d)`. Rows may repeat, and the data need not
              be separable.
            - `t` is an integer array of shape `(n,)`, holding labels $\pm 1$.
            - `kernel(x, z)` is a symmetric function of **two vectors** that returns a float.
            - `max_epochs` is at least 1.
        """,
        hints=[
            "What is the score of the very first point? Does your test count that as a mistake?",
            "A count that you have just raised must already affect the next point's score.",
        ],
        solution=r"""
            The ordinary perceptron adds $t_n \phi(x_n)$ to $w$ on each mistake, so from $w = 0$ it
            always has $w = \sum_m a_m t_m \phi(x_m)$. Then $w^\top \phi(x)$ needs only the inner
            products $k(x_m, x)$, which can be computed once for all pairs of training points.

            In the example they are $K = <<K>>$. The first point scores 0, which is a mistake, so
            $a_1$ becomes 1. The second then scores $t_1 K_{12} = <<second>>$ against its label of
            $<<label>>$, and so on. The counts are $<<first_pass>>$ after one pass, and $<<counts>>$
            when training stops.
        """,
        values={
            "K": (K := gram_matrix(X, QUADRATIC.function)),
            "second": t[0] * K[0, 1],
            "label": f"{t[1]:+}",
            "first_pass": tuple(kernel_perceptron(X, t, QUADRATIC.function, 1)),
            "counts": tuple(example.expected),
        },
    )


def epochs(X: Array, t: Array, kernel: Callback, max_epochs: int) -> Stages:
    for epoch in range(1, min(max_epochs, 40) + 1):
        yield f"epoch {epoch}", Call(kernel_perceptron, X, t, kernel, epoch)


code = Code(
    functions=[kernel_perceptron],
    libraries=["numpy", "scipy", "torch"],
    stages=epochs,
    solution='''
        import numpy as np


        def kernel_perceptron(X, t, kernel, max_epochs):
            """Return the mistake counts a, of shape (n,)."""
            K = np.array([[kernel(x, z) for z in X] for x in X])
            a = np.zeros(len(X))
            for epoch in range(max_epochs):
                before = a.copy()
                for n in range(len(X)):
                    y = (a * t) @ K[n]
                    if t[n] * y <= 0:
                        a[n] += 1
                if np.array_equal(a, before):
                    break
            return a
    ''',
)


def points(rng: Generator, n: int, d: int) -> Array:
    return rng.integers(-2, 3, size=(n, d)).astype(float)


def labels(rng: Generator, n: int) -> Array:
    """Both labels, in a random order."""
    return rng.permutation(np.resize([1, -1], n))


def learnable(rng: Generator, n: int, d: int, kernel: Callback, passes: int) -> Call:
    """Data that are learnt within 12 passes, and still draw a mistake in pass number `passes`."""
    while True:
        X = points(rng, n, d)
        t = np.where(X @ rng.normal(size=d) > 0, 1, -1) if kernel is LINEAR else labels(rng, n)
        early, final, later = (
            kernel_perceptron(X, t, kernel.function, limit) for limit in (passes - 1, 12, 13)
        )
        if early.sum() < final.sum() == later.sum() and len(set(t)) == 2:
            return Call(kernel_perceptron, X, t, kernel, int(rng.integers(15, 30)))


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    yield learnable(rng, 3, 2, LINEAR, passes=2)
    yield learnable(rng, 4, 2, LINEAR, passes=2)
    yield learnable(rng, 3, 1, QUADRATIC, passes=2)
    yield learnable(rng, 4, 2, QUADRATIC, passes=3)


@code.cases("Scores of exactly zero")
def ties(rng: Generator) -> Cases:
    # Perpendicular points all score zero when first met, and the origin always does.
    for sign in (1, -1):
        X = np.diag(rng.integers(1, 4, size=3)).astype(float)
        yield Call(kernel_perceptron, X, sign * np.array([1, -1, 1]), LINEAR, 5)
        X = np.array([[rng.integers(1, 4), 1.0], [0, 0]])
        yield Call(kernel_perceptron, X, np.array([1, sign]), LINEAR, int(rng.integers(3, 7)))


@code.cases("Stopping at max_epochs")
def inseparable(rng: Generator) -> Cases:
    for n, kernel, max_epochs in (
        (4, LINEAR, 1),
        (5, QUADRATIC, 2),
        (6, LINEAR, 7),
        (3, LINEAR, 9),
    ):
        X, t = points(rng, n, 2), labels(rng, n)
        X[-1], t[-1] = X[0], -t[0]  # one point with both labels
        yield Call(kernel_perceptron, X, t, kernel, max_epochs)
    twins = np.full((2, 1), float(rng.integers(1, 4)))  # both are wrong in every pass
    yield Call(kernel_perceptron, twins, labels(rng, 2), LINEAR, int(rng.integers(260, 300)))


@code.cases("Repeated rows and a single class")
def repeated(rng: Generator) -> Cases:
    X, t, kernel, max_epochs = learnable(rng, 3, 2, QUADRATIC, passes=2).arguments
    for rows in ([0, 0, 1, 2, 1, 2], [2, 1, 0, 1, 2, 0]):
        yield Call(kernel_perceptron, X[rows], t[rows], kernel, max_epochs)
    yield Call(kernel_perceptron, X[:1], t[:1], kernel, max_epochs)
    yield Call(kernel_perceptron, np.vstack([X, -X]), np.full(6, t[0]), LINEAR, 4)


@code.cases("Fractional, tiny, huge and indefinite kernels")
def kernels(rng: Generator) -> Cases:
    yield Call(kernel_perceptron, points(rng, 6, 2), labels(rng, 6), LAPLACIAN, 10)
    yield Call(kernel_perceptron, points(rng, 6, 2), labels(rng, 6), INDEFINITE, 6)
    X, t, _, max_epochs = learnable(rng, 4, 2, LINEAR, passes=2).arguments
    yield Call(kernel_perceptron, X / 8, t, LINEAR, max_epochs)
    yield Call(kernel_perceptron, X, t, TINY, max_epochs)
    # The nearer point is wrong more often, which only the sizes of the kernel's values can tell.
    X = np.array([[1.0], [rng.integers(3, 6)]])
    for scale in (1 / 512, 512):
        yield Call(kernel_perceptron, scale * X, np.array([1, -1]), LINEAR, 8)


@code.cases("Larger data")
def larger(rng: Generator) -> Cases:
    for n, d, kernel in (
        (10, 2, QUADRATIC),
        (12, 3, LAPLACIAN),
        (16, 5, LINEAR),
        (24, 3, QUADRATIC),
    ):
        X = points(rng, n, d) / (2 if kernel is QUADRATIC else 1)
        yield Call(kernel_perceptron, X, labels(rng, n), kernel, int(rng.integers(6, 11)))


GRAM = "np.array([[kernel(x, z) for z in X] for x in X])"
SCORE = "(a * t) @ K[n]"
TEST = "t[n] * y <= 0"
UPDATE = "a[n] += 1"
STOP = "np.array_equal(a, before)"
NEXT_LINE = "\n" + " " * 16


def never_stops(
    result: Array | Failure, expected: Array, X: Array, t: Array, kernel: Kernel, max_epochs: int
) -> bool:
    learnt = kernel_perceptron(X, t, kernel, 400)
    if isinstance(result, Failure):
        return result.cause == "time" and learnt.sum() >= 400  # a mistake in every pass
    return np.array_equal(result, learnt)


def passes_matrices(result: Array | Failure, expected: Array, X: Array, *_: object) -> bool:
    if not isinstance(result, Failure):
        return len(X) == 1 or X.shape[1] == 1  # such a matrix can pass for a vector
    return bool(re.search(r"kernel\((X(\.T)?,.*|.*, *X(\.T)?)\)", result.traceback))


code.mistake(
    "strict-inequality",
    "A score of exactly zero was not counted as a mistake. Every score starts at zero, so nothing "
    "is ever learnt. Test with `<= 0`.",
    {TEST: "t[n] * y < 0"},
)
code.mistake(
    "zero-given-a-class",
    "A score of exactly zero was sometimes taken as right. It is a mistake, whatever the label.",
    *each(
        TEST,
        "(1 if y >= 0 else -1) != t[n]",
        "(1 if y > 0 else -1) != t[n]",
        "t[n] * y < 0 or not a.any()",
        "t[n] * y < 0 or (y == 0 and not a[n])",
    ),
)
code.mistake(
    "margin",
    "Points with a small positive margin were updated too. Only `t[n] * y <= 0` is a mistake, "
    "with no tolerance and no rounding of the score.",
    *each(TEST, "t[n] * y < 1", "t[n] * y <= 1", "y != t[n]"),
    *each(TEST, *(f"t[n] * y <= {slack}" for slack in (1e-15, 1e-9, 1e-8, 1e-6, 1e-3))),
)
code.mistake(
    "labels-lost-from-score",
    "The score does not weight each term by that term's label. Sum `a[m] * t[m] * k(x_m, x)`.",
    *each(SCORE, "a @ K[n]", "t[n] * a @ K[n]"),
)
code.mistake(
    "counts-lost-from-score",
    "The score does not weight each term by that term's count `a[m]`.",
    *each(SCORE, "t @ K[n]", "(a[n] * t) @ K[n]", "((a > 0) * t) @ K[n]"),
)
code.mistake(
    "terms-left-out",
    "The score leaves out some of the points. It sums over all of them, the current one included.",
    *each(
        SCORE,
        f"{SCORE} - a[n] * t[n] * K[n, n]",
        "(a * t)[:n] @ K[n, :n]",
        "(a * t)[: n + 1] @ K[n, : n + 1]",
        "(a * t)[:-1] @ K[n, :-1]",
        "a[-1] * t[-1] * K[n, -1]",
    ),
)
code.mistake(
    "bias",
    "A bias was added to the score. This perceptron has none.",
    *each(SCORE, f"{SCORE} + a @ t", "(a * t) @ (K[n] + 1)", f"{SCORE} + 1"),
)
code.mistake(
    "kernel-ignored",
    "The kernel that was passed in was not used on each pair of points.",
    *each(
        GRAM, "X @ X.T", "(1 + X @ X.T) ** 2", "np.array([[kernel(x, x) for z in X] for x in X])"
    ),
    *each(GRAM, "np.array([[kernel(z, z) for z in X] for x in X])"),
)
code.mistake(
    "kernel-given-matrices",
    "`kernel` was given whole matrices. It takes two vectors, so call it for each pair of rows.",
    {GRAM: "kernel(X, X)"},
    fits=passes_matrices,
)
code.mistake(
    "half-a-gram-matrix",
    "The Gram matrix was mirrored wrongly: either half of it is missing, or its diagonal was "
    "counted twice.",
    *each(GRAM, f"np.triu({GRAM})", f"np.triu({GRAM}) + np.triu({GRAM}).T"),
)
code.mistake(
    "batch-updates",
    "Updates were held back until the end of the pass. Each must affect the very next point.",
    {SCORE: "(before * t) @ K[n]"},
)
code.mistake(
    "signed-counts",
    "The labels ended up in the counts. Add 1 for a mistake, and apply `t` only in the score.",
    {UPDATE: "a[n] += t[n]"},
    {"return a": "return a * t"},
)
code.mistake(
    "counts-capped",
    "A count never rises above 1. The same point can be got wrong many times.",
    {UPDATE: "a[n] = 1"},
    {"return a": "return a > 0"},
)
code.mistake(
    "pass-cut-short",
    "The pass was abandoned at its first mistake. Carry on with the next point.",
    {UPDATE: f"{UPDATE}{NEXT_LINE}break"},
    {UPDATE: f"{UPDATE}{NEXT_LINE}return a"},
)
code.mistake(
    "point-repeated",
    "One point was updated again and again in a single visit. Add 1, then move on.",
    {UPDATE: f"{UPDATE}{NEXT_LINE}while K[n, n] > 0 >= t[n] * {SCORE}: {UPDATE}"},
)
code.mistake(
    "repeats-merged",
    "Repeated rows were treated as one point. Each row has its own count.",
    {UPDATE: "a[X.tolist().index(X[n].tolist())] += 1"},
    {UPDATE: "a[(X == X[n]).all(axis=1)] += 1"},
)
code.mistake(
    "stopped-early",
    "Training stopped too soon. Go on until a whole pass has no mistake, or `max_epochs` is up.",
    *each(
        STOP,
        "a[-1] == before[-1]",
        "(a == before).any()",
        "np.sum(a - before) in (0, len(X))",
        "np.sum(a - before) <= 1",
        "((K @ (a * t) * t) >= 0).all()",
        "(np.where(K @ (a * t) >= 0, 1, -1) == t).all()",
        "(np.where(K @ (a * t) > 0, 1, -1) == t).all()",
    ),
    {UPDATE: f"{UPDATE}\n            else:{NEXT_LINE}break"},
    {UPDATE: f"{UPDATE}\n            else:{NEXT_LINE}return a"},
    {"before = a.copy()": "last, before = (a - before).sum() if epoch else 0, a.copy()"}
    | {STOP: "(a - before).sum() in (0, last)"},
)
code.mistake(
    "epochs-miscounted",
    "The number of passes is wrong. On data that are never learnt there are exactly `max_epochs`.",
    *each(
        "range(max_epochs)",
        "range(max_epochs + 1)",
        "range(max_epochs - 1)",
        *(f"range({limit})" for limit in (10, 100, 1000, "len(X)", "min(max_epochs, 100)")),
    ),
    {UPDATE: f"{UPDATE}{NEXT_LINE}if a.sum() >= max_epochs: return a"},
)
code.mistake(
    "max-epochs-ignored",
    "Training never ends on data that cannot be separated. Stop after `max_epochs` passes.",
    {"range(max_epochs)": "iter(int, 1)"},
    fits=never_stops,
)

code.equivalent("(a / t)", "Dividing by ±1 is the same as multiplying by it.")
