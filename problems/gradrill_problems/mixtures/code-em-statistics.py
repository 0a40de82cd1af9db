from collections.abc import Callable
from functools import partial

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.em import em_statistics, responsibilities

problem = Problem(
    "Sufficient statistics for EM",
    topic="mixtures",
    summary="Carry out the E-step for an exponential-family mixture, without overflow.",
    minutes=15,
    difficulty="hard",
    kind="code",
    related=["mixture-responsibilities", "code-mixture-loglik", "code-em-step", "tripos-q3"],
    source="Cambridge 4F10 Tripos 2019, question 3, with prompts reconstructed from the published "
    "solutions",
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "waits": rng.choice(np.arange(1, 13) / 4, 3, replace=False),
        "rates": rng.choice([0.5, 1, 2, 3], 2, replace=False),
        "weight": rng.choice([0.2, 0.3, 0.4, 0.6, 0.7]),
    }


@problem.ask
def ask(waits: list[float], rates: list[float], weight: float) -> CodeQuestion:
    # Two exponential densities, for which f(x) = x, α = −rate and Z = 1/rate.
    F, alpha = np.array([waits]).T, -np.array([rates]).T
    log_weights, log_Z = np.log([weight, 1 - weight]).round(3), np.log(1 / np.array(rates)).round(3)
    example = Call(em_statistics, F, log_weights, alpha, log_Z)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A mixture has $M$ components with weights $c_m$. Each is in the exponential family, with
            the same $p$ features $f(x)$:

            $$p(x \mid m) = \frac{\exp(\alpha_m^\top f(x))}{Z_m}.$$

            Given points $x_1, \dots, x_n$, all that the M-step of EM needs from them is

            $$\text{counts}_m = \sum_i P(m \mid x_i), \qquad
            \text{sums}_m = \sum_i P(m \mid x_i) \, f(x_i).$$
        """,
        task=r"""
            Write `em_statistics(F, log_weights, alpha, log_Z)`, returning `(counts, sums)`
            with shapes `(M,)` and `(M, p)`.

            | Argument | Shape | Holds |
            |---|---|---|
            | `F` | `(n, p)` | The rows $f(x_i)$, as reals or as integers |
            | `log_weights` | `(M,)` | $\ln c_m$, all finite |
            | `alpha` | `(M, p)` | The rows $\alpha_m$ |
            | `log_Z` | `(M,)` | $\ln Z_m$, all finite |

            - Exponents can reach the **thousands**, of either sign, and can differ as much
              from one row to the next.
              Use float64, though float32 passes if it is that accurate.
        """,
        hints=[
            r"Use Bayes' rule to write $P(m \mid x_i)$. What does the denominator sum over?",
            r"What happens to $P(m \mid x_i)$ if you subtract one number from all $M$ exponents "
            "of a point? Which number would keep them in range?",
        ],
        solution=r"""
            By Bayes' rule $P(m \mid x_i) \propto \exp \ell_{im}$, where
            $\ell_{im} = \ln c_m + \alpha_m^\top f(x_i) - \ln Z_m$. Subtracting each row's own
            maximum changes nothing, and leaves a largest term of exactly 1. Normalise the rows to
            get an $n \times M$ matrix $\Gamma$. The counts are its column sums, and the sums are
            $\Gamma^\top F$. In the example,

            $$\ell = <<log_joint>>, \qquad \Gamma = <<posterior>>,$$

            so the counts are $<<counts>>$ and the sums are $<<sums>>$.
        """,
        values={
            "log_joint": log_weights + F @ alpha.T - log_Z,
            "posterior": responsibilities(*example.arguments).round(4),
            "counts": tuple(example.expected.counts),
            "sums": tuple(example.expected.sums[:, 0]),
        },
    )


code = Code(
    functions=[em_statistics],
    libraries=["numpy", "scipy", "torch"],
    solution='''
        import numpy as np


        def em_statistics(F, log_weights, alpha, log_Z):
            """Return (counts, sums), of shapes (M,) and (M, p)."""
            log_joint = log_weights + F @ alpha.T - log_Z
            joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
            posterior = joint / joint.sum(axis=1, keepdims=True)
            counts = posterior.sum(axis=0)
            sums = posterior.T @ F
            return counts, sums
    ''',
)


Mixture = tuple[Array, Array, Array, Array]


def mixture(rng: Generator, n: int, M: int, p: int) -> Mixture:
    """In eighths, so that the exponents stay exact in float32 however they are shifted later."""
    F = rng.integers(-12, 21, size=(n, p)) / 8
    alpha = rng.integers(-8, 9, size=(M, p)) / 8
    log_Z = rng.choice(np.arange(-12, 13), M, replace=False) / 8
    weights = rng.choice(np.arange(1, 12), M, replace=False)
    return F, np.log(weights / weights.sum()).round(6), alpha, log_Z


def fair(draw: Callable[[], Mixture]) -> Call:
    """Redraws until components share a point, and float32 is sure to be accurate enough."""
    while True:
        F, log_weights, alpha, log_Z = arrays = draw()
        call, posterior = Call(em_statistics, *arrays), responsibilities(*arrays)
        # Rounding a row's log-sum-exp puts this relative error on all of its posterior.
        largest = np.abs((log_weights + F @ alpha.T - log_Z).max(axis=1)) + 8
        error = (posterior.T * np.spacing(largest.astype(np.float32)) / 2) @ np.abs(F)
        scale = np.abs(call.expected.sums).max()
        shared = len(alpha) == 1 or posterior.max(axis=1).min() < 0.9
        if shared and scale > 0.5 and error.max() < 6e-5 * scale:
            return call


def shifted(rng: Generator, shifts: list[int], M: int, p: int) -> Mixture:
    """A first feature that adds about 100 × `shifts[i]` to every exponent of row i."""
    F, log_weights, alpha, log_Z = mixture(rng, len(shifts), M, p)
    F[:, 0], alpha[:, 0] = shifts, rng.integers(96, 105)
    return F, np.round(8 * log_weights) / 8, alpha, log_Z


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for sizes in ((2, 2, 1), (3, 2, 1), (2, 2, 2), (2, 3, 2)):
        yield fair(partial(mixture, rng, *sizes))


@code.cases("Larger data")
def larger(rng: Generator) -> Cases:
    for sizes in ((4, 4, 4), (7, 3, 5), (20, 6, 2), (150, 5, 4)):
        yield fair(partial(mixture, rng, *sizes))


@code.cases("One point, one component and repeats")
def single(rng: Generator) -> Cases:
    for sizes in ((1, 1, 1), (1, 3, 2), (4, 1, 2)):
        yield fair(partial(mixture, rng, *sizes))
    F, log_weights, alpha, log_Z = fair(partial(mixture, rng, 2, 2, 2)).arguments
    twins = [0, 1, 0]
    yield Call(em_statistics, F[[0, 1, 0, 0]], log_weights[twins], alpha[twins], log_Z[twins])


@code.cases("Integer features")
def integers(rng: Generator) -> Cases:
    def counted(n: int, M: int, p: int) -> Mixture:
        return rng.integers(0, 5, size=(n, p)), *mixture(rng, n, M, p)[1:]

    for sizes in ((3, 2, 2), (5, 3, 2), (12, 2, 3)):
        yield fair(partial(counted, *sizes))


@code.cases("Exponents in the thousands", weight=2)
def extreme(rng: Generator) -> Cases:
    def offset(weights: list[int], normalisers: list[int]) -> Mixture:
        F, log_weights, alpha, log_Z = mixture(rng, 3, 3, 2)
        return F, np.round(8 * log_weights) / 8 + weights, alpha, log_Z + normalisers

    for shift in (9, -9):
        yield fair(partial(shifted, rng, [shift] * 3, 2, 2))
    yield fair(partial(offset, [0, 0, 0], [900, 900, 4000]))
    yield fair(partial(offset, [0, -1500, 0], [0, -1500, 0]))  # a tiny weight, made up for by Z


@code.cases("Rows that differ by thousands", weight=2)
def spread(rng: Generator) -> Cases:
    yield fair(partial(shifted, rng, [9, -9], 2, 2))
    yield fair(partial(shifted, rng, [0, 9, -9, 0, 8, 1], 3, 3))
    # Each of these points belongs wholly to one component, and by a margin of thousands.
    _, log_weights, _, log_Z = mixture(rng, 4, 3, 1)
    F = rng.permutation([[-40.0], [-25.0], [30.0], [45.0]]) + rng.integers(0, 4, size=(4, 1))
    yield Call(em_statistics, F, log_weights, np.array([[40.0], [-90], [100]]), log_Z)
    # Here even the losing exponents are huge, or even the winning ones are tiny.
    F = np.array([[-42.0], [-21], [-9], [9], [21], [42]]) + rng.integers(0, 3, size=(6, 1))
    yield Call(em_statistics, F, log_weights, rng.permutation([[200.0], [210.0], [220.0]]), log_Z)


LOG_JOINT = "log_weights + F @ alpha.T - log_Z"
SHIFT = "log_joint.max(axis=1, keepdims=True)"
TOTAL = "joint.sum(axis=1, keepdims=True)"
POSTERIOR = f"joint / {TOTAL}"
COUNTS = "posterior.sum(axis=0)"
SUMS = "posterior.T @ F"


def exponents(F: Array, log_weights: Array, alpha: Array, log_Z: Array) -> Array:
    return np.append(F @ alpha.T, [log_weights, log_Z])


code.mistake(
    "weights-omitted",
    "The mixture weights were left out. The posterior is the weight times the density.",
    {"log_weights + F": "F"},
)
code.mistake(
    "normalisers-omitted",
    "The normalisers were left out. Each component has its own Z, so they do not cancel.",
    {" - log_Z": ""},
)
code.mistake(
    "logs-mixed-with-values",
    "Logarithms and plain values were mixed. `log_weights` and `log_Z` are logs already, and "
    "belong in the exponent as they are.",
    *each("log_weights + F", "np.exp(log_weights) + F", "log_weights * F"),
    *each(
        LOG_JOINT,
        "log_weights * (F @ alpha.T - log_Z)",
        "np.exp(log_weights) * (F @ alpha.T - log_Z)",
        "log_weights + F @ alpha.T / log_Z",
        "log_weights + F @ alpha.T - np.exp(log_Z)",
    ),
    {"log_weights + F": "F", "joint = np.exp(": "joint = log_weights * np.exp("},
)
code.mistake(
    "posterior-left-in-logs",
    "The posterior was left as a logarithm. Exponentiate it before you sum.",
    {POSTERIOR: f"log_joint - {SHIFT} - np.log({TOTAL})"},
    {POSTERIOR: f"np.log({POSTERIOR})"},
    {POSTERIOR: "log_joint / log_joint.sum(axis=1, keepdims=True)"},
)
code.mistake(
    "weights-misplaced",
    "The weights were applied twice, or after normalising. They go in once, before it.",
    {"log_weights + F": "2 * log_weights + F"},
    {"log_weights + F": "F", POSTERIOR: f"np.exp(log_weights) * {POSTERIOR}"},
    {POSTERIOR: f"np.exp(log_weights) * {POSTERIOR}"},
)
code.mistake(
    "normalised-over-points",
    "The posterior was normalised over the wrong axis. For each point, it sums to 1 over the "
    "components.",
    {SHIFT: "log_joint.max(axis=0)", TOTAL: "joint.sum(axis=0)"},
    {TOTAL: "joint.sum(axis=0)"},
    {SHIFT: "log_joint.max()", TOTAL: "joint.sum()"},
    {TOTAL: "joint.sum()"},
)
code.mistake(
    "shifted-by-component",
    "A different maximum was subtracted for each component, which does not cancel. Subtract "
    "each point's own.",
    {SHIFT: "log_joint.max(axis=0)"},
)
code.mistake(
    "unnormalised",
    "The posterior was not normalised. Divide by its sum over the components.",
    *each(POSTERIOR, "joint", "np.exp(log_joint)", f"np.exp(log_joint - np.log({TOTAL}))"),
)
code.mistake(
    "hard-assignments",
    "Each point was given wholly to its likeliest component. EM shares it out by the posterior.",
    *each(POSTERIOR, "np.eye(len(alpha))[joint.argmax(axis=1)]", "1.0 * (joint == 1)"),
)
code.mistake(
    "means-for-sums",
    "The sums were divided by the counts, which is part of the M-step. Return them undivided.",
    *each(SUMS, *(f"{SUMS} / (counts[:, None] + {guard})" for guard in (0, 1e-12))),
)
code.mistake(
    "sums-shared",
    "Every component got the plain sum of `F`. Either the posterior weights are missing, or the "
    "rows are one shared list, as `[[0] * p] * M` makes them.",
    {SUMS: "np.ones_like(posterior).T @ F"},
)
code.mistake(
    "sums-misweighted",
    "The sums do not weight each row of `F` by that point's posterior.",
    *each(
        SUMS,
        "joint.T @ F",
        "np.outer(counts, F.mean(axis=0))",
        "np.outer(counts, F.sum(axis=0))",
        "np.eye(len(alpha))[joint.argmax(axis=1)].T @ F",
        "counts[:, None] * alpha",
    ),
)
code.mistake(
    "points-lost",
    "Not every point was added in. Check the loop's range, and that it uses `+=` and not `=`.",
    {SUMS: "posterior[-1:].T @ F[-1:]"},
    {COUNTS: "posterior[-1]"},
    *(
        {COUNTS: f"posterior[{rows}].sum(axis=0)", SUMS: f"posterior[{rows}].T @ F[{rows}]"}
        for rows in ("-1:", ":1", "1:", ":-1")
    ),
)
code.mistake(
    "integer-features",
    "Your code goes wrong only when `F` holds integers. An array that takes its dtype from `F` "
    "drops fractions, so convert `F` to float first.",
    {SUMS: f"({SUMS}).astype(F.dtype)"},
    only_when=lambda F, *_: F.dtype.kind == "i",
)
code.mistake(
    "one-shift-for-all",
    "One maximum was subtracted from every row, so rows far below it underflow to 0/0. Subtract "
    "each row's own.",
    {SHIFT: "log_joint.max()"},
    {SHIFT: "log_joint.max()", TOTAL: f"({TOTAL} + 1e-300)"},
)
code.mistake(
    "overflow",
    "Your code is right until the exponents get large, and then `exp` overflows or underflows. "
    "Add up all the logs first, and subtract each row's maximum before you exponentiate.",
    {SHIFT: "0"},
    only_when=lambda *mixture: np.abs(exponents(*mixture)).max() > 80,
)
