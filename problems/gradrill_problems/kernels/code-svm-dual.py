import numpy as np

from gradrill_graders.authoring import (
    Failure,
    Generator,
    Parameters,
    Problem,
    close,
    difference,
    each,
    plot,
)
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.svm import SVM, hard_margin_svm

problem = Problem(
    "Solving the SVM's dual",
    topic="kernels",
    summary="Maximise the dual of a hard-margin SVM with no bias, and recover its weights.",
    minutes=20,
    difficulty="hard",
    kind="code",
    related=["svm-by-hand", "code-kernel-perceptron", "tripos-q4"],
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    X, t = separable(rng, 4, 2, least=2).arguments
    return {"points": X, "labels": t}


@problem.ask
def ask(points: list[list[float]], labels: list[int]) -> CodeQuestion:
    X, t = np.array(points), np.array(labels)
    example = Call(hard_margin_svm, X, t)
    a, w = example.expected
    along = np.outer([-9, 9], [-w[1], w[0]]) / np.linalg.norm(w)
    edges = np.vstack([along + w / (w @ w), along[::-1] - w / (w @ w)])  # joined out of sight
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A hard-margin support vector machine with **no bias** minimises $\frac12 \|w\|^2$
            subject to $t_n w^\top x_n \ge 1$ for every point. Its dual problem is to maximise

            $$D(a) = \sum_n a_n - \frac12 \Bigl\| \sum_n a_n t_n x_n \Bigr\|^2
            \quad \text{subject to} \quad a_n \ge 0,$$

            and the weights are then $w = \sum_n a_n t_n x_n$.

            Any method will do. A simple one is **coordinate ascent**: start from $a = 0$, and sweep
            through the points, setting each $a_n$ to its best allowed value with the others held
            fixed. On our data, 200 sweeps of that are enough. A general optimiser needs tighter
            tolerances than its default ones.
        """,
        task=r"""
            Write `hard_margin_svm(X, t)`, returning `(a, w)` with shapes `(n,)` and `(d,)`.

            - `X` is a float64 array of shape `(n, d)`, with $1 \le n \le 24$ and
              $1 \le d \le 6$. Rows may repeat. Their scale varies from case to case, between
              about $10^{-2}$ and $10^3$, so the multipliers can be **huge or tiny**.
            - `t` is an integer array of shape `(n,)`, holding labels $\pm 1$, perhaps all the
              same. Some $w$ meets all the constraints.
            - `w` must be right to within $10^{-4}$ of its largest expected magnitude.
            - The best `a` need not be unique, and any maximiser is accepted. Each entry may be
              out by $10^{-4}$ of the sum of them all.
        """,
        figures=[
            plot.figure(
                "The example's four points. A boundary through the origin separates the classes, "
                "and the points with positive multipliers lie on the edges of its margin.",
                plot.points(X[t > 0], "t = +1"),
                plot.points(X[t < 0], "t = −1"),
                plot.curve(along[:, 0], along[:, 1], "boundary"),
                plot.curve(edges[:, 0], edges[:, 1], "margin", dashed=True),
                title="The example",
                equal=True,
                xlim=(-5, 5),
                ylim=(-5, 5),
            )
        ],
        hints=[
            r"Write $D$ with the matrix $G_{mn} = t_m t_n x_m^\top x_n$. What is "
            r"$\partial D / \partial a_n$?",
            "In one multiplier, $D$ is a downward parabola. Where is its peak, and what is the "
            "best that you can do if the peak is at a negative value?",
        ],
        solution=r"""
            With $G_{mn} = t_m t_n x_m^\top x_n$, the dual is $\sum_n a_n - \frac12 a^\top G a$. In
            $a_n$ alone it is a parabola with slope $1 - (Ga)_n$ and second derivative $-G_{nn}$, so
            the best allowed value is

            $$a_n \leftarrow \max\Bigl( 0, \; a_n + \frac{1 - (Ga)_n}{G_{nn}} \Bigr).$$

            The usual constraint $\sum_n a_n t_n = 0$ comes from a bias. Without one it is absent,
            which is why a multiplier can move on its own.

            In the example $G = <<G>>$, and the sweeps settle at $w = <<w>>$, with $a = <<a>>$ as a
            maximiser. The values of $t_n w^\top x_n$ are $<<scores>>$: none is below 1, and
            $a_n = 0$ wherever one is above 1. Those are the conditions for the optimum.
        """,
        values={
            "G": np.outer(t, t) * (X @ X.T),
            "a": tuple(a),
            "w": tuple(w),
            "scores": tuple(t * (X @ w)),
        },
    )


def compare(result: SVM, expected: SVM, X: Array, t: Array) -> str | None:
    """Only w is unique. The multipliers are right if they meet the KKT conditions with it."""
    signed, slack = t[:, None] * X, 1e-4 * expected.a.sum()  # that sum is unique too
    if result.a.min() < -slack:
        return f"Entry [{result.a.argmin()}] of a is negative."
    if fault := difference("w", result.w, expected.w):
        return fault
    if (idle := (signed @ expected.w > 1.01) & (result.a > slack)).any():
        return f"Entry [{idle.argmax()}] of a should be 0, as that point lies beyond the margin."
    if (np.abs(result.a @ signed - expected.w) > slack * np.abs(signed).sum(0) + 1e-12).any():
        return "Your w is right, but it is not the sum of a[n] * t[n] * X[n]."
    return None


code = Code(
    functions=[hard_margin_svm],
    libraries=["numpy", "scipy"],
    compare=compare,
    canonical=lambda result, X, t: [result.w, (result.a * t) @ X, np.abs(result.a).sum()],
    solution='''
        import numpy as np


        def hard_margin_svm(X, t):
            """Return (a, w): the multipliers, of shape (n,), and the weights, of shape (d,)."""
            signed = t[:, None] * X
            G = signed @ signed.T
            a = np.zeros(len(X))
            for sweep in range(200):
                for n in range(len(X)):
                    slope = 1 - G[n] @ a
                    a[n] = max(0, a[n] + slope / G[n, n])
            return a, a @ signed
    ''',
)


def settles(X: Array, t: Array, least: int = 1) -> bool:
    """Does coordinate ascent take from `least` to 80 sweeps, with no point nearly on the margin?"""
    G, a = np.outer(t, t) * (X @ X.T), np.zeros(len(X))
    scores = t * (X @ hard_margin_svm(X, t).w)
    if ((scores > 1 + 1e-9) & (scores < 1.05)).any():
        return False
    for sweeps in range(1, 81):
        for n in range(len(X)):
            a[n] = max(0, a[n] + (1 - G[n] @ a) / G[n, n])
        if close(G @ a, scores, 1e-7):
            return sweeps >= least
    return False


def separable(rng: Generator, n: int, d: int, least: int = 1) -> Call:
    """Distinct points, well clear of some boundary, and of both classes if there is room."""
    while True:
        normal = rng.normal(size=d)
        X = rng.permutation(np.unique(rng.integers(-4, 5, size=(6 * n, d)), axis=0))
        X = X[np.abs(X @ normal) > 0.8 * np.linalg.norm(normal)][:n].astype(float)
        t = np.sign(X @ normal).astype(int)
        if len(X) == n and len(set(t)) == min(n, 2) and settles(X, t, least):
            return Call(hard_margin_svm, X, t)


code.case_table(
    "Small enough to do by hand", separable, [(2, 1, 1), (2, 2, 2), (3, 2, 2), (4, 2, 2)]
)


@code.cases("Larger data")
def larger(rng: Generator) -> Cases:
    for n, d in ((3, 6), (4, 4), (10, 2), (24, 3)):
        yield separable(rng, n, d)
    yield separable(rng, 6, 3, least=40)


@code.cases("One point or one class")
def one_sided(rng: Generator) -> Cases:
    for n, d, label in ((1, 1, -1), (1, 3, 1), (3, 2, 1), (5, 3, -1)):
        X, t = separable(rng, n, d).arguments
        yield Call(hard_margin_svm, label * t[:, None] * X + 0, np.full(n, label))


@code.cases("Multipliers that are not unique")
def degenerate(rng: Generator) -> Cases:
    for sign in (1, -1):  # every point twice, or with its mirror image in the other class
        while True:
            X, t = separable(rng, 3, 2, least=2).arguments
            X, t = np.vstack([X, sign * X + 0]), np.append(t, sign * t)
            if settles(X, t):
                break
        yield Call(hard_margin_svm, X, t)
    height = float(rng.integers(2, 5))  # three points in a row along the margin
    X = np.array([[-2, height], [1, height], [-3, -height], [0, height + 2]])
    yield Call(hard_margin_svm, X, np.array([1, 1, -1, 1]))


@code.cases("Narrow and wide margins")
def scaled(rng: Generator) -> Cases:
    for scale in (1 / 64, 1 / 8, 4, 16, 512):
        X, t = separable(rng, 4, 2, least=2).arguments
        yield Call(hard_margin_svm, scale * X, t)


UPDATE = "max(0, a[n] + slope / G[n, n])"
RETURN = "return a, a @ signed"


def balanced(result: SVM | Failure, expected: SVM, X: Array, t: Array) -> bool:
    if len(set(t)) == 1:  # only a = 0 is then allowed, and a solver may fail in any way
        return True
    return not isinstance(result, Failure) and abs(result.a @ t) < 1e-3 * np.abs(result.a).sum()


def unfinished(result: SVM | Failure, expected: SVM, X: Array, t: Array) -> bool:
    """Allowed multipliers, with their own weights, that get most of the way to the maximum."""
    if isinstance(result, Failure) or result.a.min() < 0:
        return False
    dual, best = (a.sum() - w @ w / 2 for a, w in (result, expected))
    return close(result.w, (result.a * t) @ X) and bool(dual > 0.8 * best)


code.mistake(
    "bias-constraint",
    "Your multipliers obey `sum(a * t) == 0`. That comes from a bias, and there is none here.",
    {RETURN: f"a -= t * (a @ t) / len(t); {RETURN}"},
    fits=balanced,
)
code.mistake(
    "bias",
    "A constant feature was added, which fits a bias. This boundary passes through the origin.",
    {"signed @ signed.T": "signed @ signed.T + np.outer(t, t)"},
)
code.mistake(
    "labels-lost-from-dual",
    "The labels are missing from the dual. Its matrix holds `t[m] * t[n] * (X[m] @ X[n])`.",
    {"signed @ signed.T": "X @ X.T"},
)
code.mistake(
    "signed-multipliers",
    "The labels ended up in the multipliers, which are never negative.",
    {RETURN: "return a * t, a @ signed"},
)
code.mistake(
    "multipliers-unclipped",
    "The multipliers were not kept at 0 or above, so every point is pulled onto the margin. Clip "
    "each one as you update it.",
    {UPDATE: "a[n] + slope / G[n, n]"},
    {UPDATE: "a[n] + slope / G[n, n]", RETURN: f"a = np.maximum(a, 0); {RETURN}"},
)
code.mistake(
    "step-clipped",
    "The step was clipped at 0, not the multiplier. A multiplier must be able to fall again.",
    {UPDATE: "a[n] + max(0, slope / G[n, n])"},
)
code.mistake(
    "soft-margin",
    "The multipliers were capped, as for a soft margin. A hard margin puts no upper limit on them.",
    *each(UPDATE, *(f"min({cap}, {UPDATE})" for cap in (1, 10))),
)
code.mistake(
    "unit-weights",
    "`w` was scaled to length 1. Its length is set by the constraints.",
    {RETURN: f"{RETURN} / np.linalg.norm(a @ signed)"},
)
code.mistake(
    "absolute-threshold",
    "Your code is right until the inputs get large, which makes the multipliers tiny. Do not round "
    "them to 0, or test for stopping, against a fixed threshold.",
    {RETURN: "return a * (a > 1e-5), a @ signed"},
    only_when=lambda X, t: np.abs(X).max() > 10,
)
code.mistake(
    "stopped-early",
    "Your multipliers get near the maximum, but not near enough. Run for longer, or tighten your "
    "test for stopping.",
    {"range(200)": "range(15)"},
    fits=unfinished,
)

code.equivalent("range(201)", "The multipliers have settled long before the last sweep.")
