from collections.abc import Callable
from functools import partial
from itertools import permutations

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, close, difference, each
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.em import (
    ExponentialMixture,
    exponential_em_step,
    exponential_log_Z,
    responsibilities,
)

problem = Problem(
    "One step of EM",
    topic="mixtures",
    summary="Derive the M-step for a mixture of exponentials, and code a whole EM step.",
    minutes=20,
    difficulty="hard",
    kind="code",
    related=["mixture-responsibilities", "code-em-statistics", "code-mixture-loglik", "tripos-q3"],
    source="Extends Cambridge 4F10 Tripos 2019, question 3",
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "waits": rng.choice(np.arange(1, 9) / 4, 3, replace=False),
        "weight": rng.choice([0.25, 0.375, 0.625, 0.75]),
        "rates": rng.choice([0.5, 1, 2, 3], 2, replace=False),
    }


@problem.ask
def ask(waits: list[float], weight: float, rates: list[float]) -> CodeQuestion:
    X, weights, alpha = np.array([waits]).T, np.array([weight, 1 - weight]), -np.array([rates]).T
    example, gamma = Call(em_step, X, weights, alpha), posterior(X, weights, alpha)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A mixture has $M$ components with weights $c_m$. Each is a density on vectors of $d$
            non-negative reals, whose entries are independent exponentials with rates
            $-\alpha_{mj} > 0$:

            $$p(x \mid m) = \frac{\exp(\alpha_m^\top x)}{Z_m}, \qquad
            Z_m = \prod_{j=1}^d \frac{1}{-\alpha_{mj}}.$$

            A step of EM finds $\gamma_{im} = P(m \mid x_i)$ under the current parameters. Holding
            those fixed, it then chooses the weights and the $\alpha_m$ that maximise

            $$Q = \sum_{i=1}^n \sum_{m=1}^M \gamma_{im} \ln \bigl( c_m \, p(x_i \mid m) \bigr).$$
        """,
        task=r"""
            Write `em_step(X, weights, alpha)`, returning the new `(weights, alpha)` after one
            step, in the same shapes. The maximum has a closed form.

            | Argument | Shape | Holds, as float64 |
            |---|---|---|
            | `X` | `(n, d)` | The rows $x_i$, with entries of 0 or more |
            | `weights` | `(M,)` | The $c_m$, which are positive and sum to 1 |
            | `alpha` | `(M, d)` | The rows $\alpha_m$, with negative entries |

            - Any of the sizes can be 1, and $d$ can be several hundred.
            - Both $\alpha_m^\top x_i$ and $\ln Z_m$ can be in the **thousands**, and the data
              can be on a scale as small as $10^{-6}$.
            - No component is left empty, and no new parameter is infinite.
            - The components may come back in any order, if it is the same in both results.
            - Each result must be right to within $10^{-4}$ of its largest expected magnitude.
        """,
        hints=[
            "Find the responsibilities in logs, and subtract each row's maximum before `exp`.",
            r"$Q$ sees the data only through $N_m = \sum_i \gamma_{im}$ and "
            r"$s_m = \sum_i \gamma_{im} x_i$. Write it in terms of those.",
            r"Differentiate with respect to one $\alpha_{mj}$, remembering that $Z_m$ depends on "
            "it. The weights must still sum to 1.",
        ],
        solution=r"""
            The E-step is Bayes' rule, $\gamma_{im} \propto c_m \exp(\alpha_m^\top x_i) / Z_m$,
            worked in logs. With $N_m = \sum_i \gamma_{im}$ and $s_m = \sum_i \gamma_{im} x_i$,

            $$Q = \sum_m \Bigl( N_m \ln c_m + \alpha_m^\top s_m +
            N_m \sum_j \ln(-\alpha_{mj}) \Bigr).$$

            Setting $s_{mj} + N_m / \alpha_{mj}$ to zero gives $\alpha_{mj} = -N_m / s_{mj}$: each
            rate is one over a weighted mean. A Lagrange multiplier for $\sum_m c_m = 1$ gives
            $c_m = N_m / n$.

            In the example $\gamma = <<gamma>>$, so $N = <<counts>>$ and $s = <<sums>>$. The new
            weights are $<<new_weights>>$, and the new $\alpha$ is $<<new_alpha>>$.
        """,
        values={
            "gamma": gamma.round(4),
            "counts": tuple(gamma.sum(axis=0)),
            "sums": tuple(waits @ gamma),
            "new_weights": tuple(example.expected.weights),
            "new_alpha": tuple(example.expected.alpha[:, 0]),
        },
    )


def posterior(X: Array, weights: Array, alpha: Array) -> Array:
    return responsibilities(X, np.log(weights), alpha, exponential_log_Z(alpha))


def em_step(X: Array, weights: Array, alpha: Array) -> ExponentialMixture:
    return exponential_em_step(X, weights, alpha)


def compare(result: ExponentialMixture, expected: ExponentialMixture, *_: Array) -> str | None:
    """A mixture is the same in any order, so long as each weight keeps its own parameters."""
    for order in map(list, permutations(range(len(expected.weights)))):
        if all(close(ours[order], theirs) for ours, theirs in zip(result, expected, strict=True)):
            return None
    weights = difference("weights", result.weights, expected.weights)
    return f"{weights or difference('alpha', result.alpha, expected.alpha)} No other order fits."


def canonical(result: ExponentialMixture, *_: Array) -> list[Array]:
    order = np.argsort(np.pi * result.weights + result.alpha.sum(axis=1))  # π, so that none tie
    return [result.weights[order], result.alpha[order]]


code = Code(
    functions=[em_step],
    libraries=["numpy", "scipy"],
    compare=compare,
    canonical=canonical,
    solution='''
        import numpy as np


        def em_step(X, weights, alpha):
            """Return the new (weights, alpha), of shapes (M,) and (M, d)."""
            log_joint = np.log(weights) + X @ alpha.T + np.log(-alpha).sum(axis=1)
            joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
            gamma = joint / joint.sum(axis=1, keepdims=True)
            counts, sums = gamma.sum(axis=0), gamma.T @ X
            return counts / len(X), -counts[:, None] / sums
    ''',
)


Mixture = tuple[Array, Array, Array]


def mixture(rng: Generator, n: int, M: int, d: int, steep: int = 0) -> Mixture:
    """Adding `steep` to every rate lowers each row's exponents together, so points stay shared."""
    shares = rng.choice(np.arange(1, 10), M, replace=False)
    alpha = -rng.choice(np.arange(2, 25), (M, d), replace=False) / 8 - steep
    return rng.integers(1, 9, size=(n, d)) / 4, shares / shares.sum(), alpha


def fair(draw: Callable[[], Mixture]) -> Call:
    """Redraws until every component has a real share of the data."""
    while posterior(*(arrays := draw())).sum(axis=0).min() < 0.2:
        pass
    return Call(em_step, *arrays)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for sizes in ((2, 2, 1), (3, 2, 1), (2, 2, 2), (4, 3, 2)):
        yield fair(partial(mixture, rng, *sizes))


@code.cases("Larger data")
def larger(rng: Generator) -> Cases:
    for sizes in ((3, 3, 3), (8, 2, 5), (20, 4, 2), (40, 3, 1), (150, 4, 4)):
        yield fair(partial(mixture, rng, *sizes))


@code.cases("Sizes of 1, zeros, twin components and other scales")
def edges(rng: Generator) -> Cases:
    for sizes in ((1, 1, 1), (1, 2, 3), (4, 1, 2)):
        yield fair(partial(mixture, rng, *sizes))
    X, weights, alpha = fair(partial(mixture, rng, 3, 2, 2)).arguments
    yield Call(em_step, np.vstack([X, [0, 0], X[0]]), weights, alpha)
    yield Call(em_step, X, weights, alpha[[0, 0]])
    for scale in (64, 1e-6):
        yield Call(em_step, X * scale, weights, alpha / scale)


@code.cases("Exponents in the thousands", weight=2)
def extreme(rng: Generator) -> Cases:
    for sizes in ((3, 2, 1), (4, 2, 2), (12, 3, 3)):
        yield fair(partial(mixture, rng, *sizes, steep=3000))
    X, weights, alpha = fair(partial(mixture, rng, 4, 2, 1)).arguments
    yield Call(em_step, np.vstack([X, [8000]]), weights, alpha)  # an outlier
    yield Call(em_step, np.vstack([X / 4096, X]), weights, np.array([[-4096.0], [-1]]))

    def wide(scale: float) -> Mixture:
        """So many entries that Z itself is out of range."""
        X, weights, alpha = mixture(rng, 4, 2, 2)
        return np.tile(X, 150) * scale, weights, np.tile(alpha, 150) / scale

    for scale in (256, 1 / 256):
        yield fair(partial(wide, scale))


NORMALISER = " + np.log(-alpha).sum(axis=1)"
SHIFT = "log_joint.max(axis=1, keepdims=True)"
TOTAL = "joint.sum(axis=1, keepdims=True)"
ALPHA = "-counts[:, None] / sums"

code.mistake(
    "hard-assignments",
    "Each point was given wholly to its likeliest component. EM shares it out by the posterior.",
    {f"joint / {TOTAL}": "np.eye(len(alpha))[joint.argmax(axis=1)]"},
)
code.mistake(
    "n-for-counts",
    "The new `alpha` uses the number of points, n. A component has only its own share of them.",
    {ALPHA: "-len(X) / sums"},
)
code.mistake(
    "rate-for-mean",
    "The new `alpha` holds the weighted means. An exponential's rate is one over its mean.",
    *each(ALPHA, "-sums / counts[:, None]", "sums / counts[:, None]"),
)
code.mistake(
    "mean-of-reciprocals",
    "The new rates are weighted means of 1/x. Take the weighted mean first, and then invert it.",
    {ALPHA: "-(gamma.T @ (1 / X)) / counts[:, None]"},
)
code.mistake(
    "sums-shared",
    "The points were summed without their responsibilities. Weight them for each component.",
    {"gamma.T @ X": "np.ones_like(gamma).T @ X"},
)
code.mistake(
    "counts-for-weights",
    "The new weights are the counts, which sum to n. Weights must sum to 1.",
    {"counts / len(X)": "counts"},
)
code.mistake(
    "weights-not-updated",
    "The old weights were returned. The M-step chooses them afresh too.",
    {"counts / len(X)": "weights"},
)
code.mistake(
    "weights-omitted",
    "The old weights were left out of the E-step. They are the prior in Bayes' rule.",
    {"np.log(weights) + ": ""},
)
code.mistake(
    "normalisers-omitted",
    "The normalisers were left out of the E-step, or one was shared by all the components. Each "
    "has its own Z.",
    {NORMALISER: ""},
)
code.mistake(
    "normalised-over-points",
    "The responsibilities were normalised over the points. Each point's should sum to 1.",
    {TOTAL: "joint.sum(axis=0)"},
    {SHIFT: "log_joint.max(axis=0)", TOTAL: "joint.sum(axis=0)"},
)
code.mistake(
    "absolute-threshold",
    "Your code goes wrong only when the data are tiny. A fixed guard such as `+ 1e-8` is not "
    "negligible beside a small sum.",
    {"/ sums": "/ (sums + 1e-8)"},
    only_when=lambda X, *_: X.max() < 1e-4,
)
code.mistake(
    "underflow",
    "Your code is right until a density, or Z, leaves the range of a float. Keep Z and every term "
    "in logs, and subtract each row's own maximum before you exponentiate.",
    {SHIFT: "0"},
    only_when=lambda X, _, alpha: (X @ alpha.T).min() < -80,
)
