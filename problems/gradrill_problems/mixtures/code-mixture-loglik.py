import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.em import exponential_log_Z, mixture_log_likelihood

problem = Problem(
    "The log-likelihood of a mixture",
    topic="mixtures",
    summary="Sum over components inside the logarithm, when every term may underflow.",
    minutes=12,
    kind="code",
    related=["expfam-natural", "code-em-statistics", "code-em-step", "tripos-q3"],
    source="Cambridge 4F10 Tripos 2019, question 3, with prompts reconstructed from the published "
    "solutions",
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "points": rng.integers(1, 6, size=(2, 2)) / 2,
        "weight": rng.choice([0.125, 0.25, 0.375, 0.625, 0.75]),
        "rates": rng.choice([0.5, 1, 2, 3, 4], (2, 2), replace=False),
    }


@problem.ask
def ask(points: list[list[float]], weight: float, rates: list[list[float]]) -> CodeQuestion:
    X, weights, alpha = np.array(points), np.array([weight, 1 - weight]), -np.array(rates)
    example, log_Z = Call(log_likelihood, X, weights, alpha), exponential_log_Z(alpha)
    log_joint = np.log(weights) + X @ alpha.T - log_Z
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            A mixture has $M$ components with weights $c_m$. Each is a density on vectors of $d$
            non-negative reals, whose entries are independent exponentials with rates
            $-\alpha_{mj} > 0$:

            $$p(x \mid m) = \frac{\exp(\alpha_m^\top x)}{Z_m}, \qquad
            Z_m = \prod_{j=1}^d \frac{1}{-\alpha_{mj}}.$$

            The points $x_1, \dots, x_n$ are drawn independently from the mixture.
        """,
        task=r"""
            Write `log_likelihood(X, weights, alpha)`, returning the natural logarithm of the
            joint density of all $n$ points, as one number.

            | Argument | Shape | Holds, as float64 |
            |---|---|---|
            | `X` | `(n, d)` | The rows $x_i$, with entries of 0 or more |
            | `weights` | `(M,)` | The $c_m$, which are positive and sum to 1 |
            | `alpha` | `(M, d)` | The rows $\alpha_m$, with negative entries |

            - Any of the sizes can be 1, and $n$ and $d$ can be several hundred.
            - Both $\alpha_m^\top x_i$ and $\ln Z_m$ can be in the **thousands**.
        """,
        hints=[
            "Each point has a sum over components, and the points multiply. Which of those does "
            "the logarithm turn into a sum?",
            r"Build the $n \times M$ table of $\ln(c_m p(x_i \mid m))$ without calling `exp`.",
            r"For any $b$, $\ln \sum_m e^{\ell_m} = b + \ln \sum_m e^{\ell_m - b}$. Which $b$ "
            "keeps the sum in range?",
        ],
        solution=r"""
            The points multiply and the components add, so

            $$L = \sum_i \ln \sum_m e^{\ell_{im}}, \qquad
            \ell_{im} = \ln c_m + \alpha_m^\top x_i - \ln Z_m.$$

            Find $\ln Z_m = -\sum_j \ln(-\alpha_{mj})$ as a sum, since the product can overflow.
            Take each row's maximum outside its logarithm, which leaves a sum between 1 and $M$.

            In the example $\ln Z = <<log_Z>>$ and $\ell = <<log_joint>>$. The rows give
            $\ln p(x_i) = <<log_p>>$, which add up to $<<total>>$.
        """,
        values={
            "log_Z": tuple(log_Z),
            "log_joint": log_joint,
            "log_p": tuple(np.logaddexp.reduce(log_joint, axis=1)),
            "total": example.expected,
        },
    )


def log_likelihood(X: Array, weights: Array, alpha: Array) -> float:
    return mixture_log_likelihood(X, np.log(weights), alpha, exponential_log_Z(alpha))


code = Code(
    functions=[log_likelihood],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def log_likelihood(X, weights, alpha):
            """Return the log-likelihood of all the rows of X, as one number."""
            log_Z = -np.log(-alpha).sum(axis=1)
            log_joint = np.log(weights) + X @ alpha.T - log_Z
            top = log_joint.max(axis=1)
            log_p = top + np.log(np.exp(log_joint - top[:, None]).sum(axis=1))
            return log_p.sum()
    ''',
)


def mixture(rng: Generator, n: int, M: int, d: int) -> tuple[Array, Array, Array]:
    shares = rng.choice(np.arange(1, 10), M, replace=False)
    alpha = -rng.integers(1, 13, size=(M, d)) / 4
    return rng.integers(1, 9, size=(n, d)) / 4, shares / shares.sum(), alpha


def fair(rng: Generator, *sizes: int) -> Call:
    """The tolerance is relative, so a total that happens to be near zero is redrawn."""
    while abs((call := Call(log_likelihood, *mixture(rng, *sizes))).expected) < 1:
        pass
    return call


code.case_table("Small enough to do by hand", fair, [(2, 2, 1), (3, 2, 1), (2, 2, 2), (2, 3, 2)])
code.case_table("Larger data", fair, [(4, 4, 4), (7, 3, 5), (20, 6, 2), (30, 2, 3)])


@code.cases("Sizes of 1, zeros and densities above 1")
def edges(rng: Generator) -> Cases:
    for sizes in ((1, 1, 1), (1, 3, 2), (4, 1, 2)):
        yield fair(rng, *sizes)
    X, weights, alpha = mixture(rng, 3, 2, 2)
    yield Call(log_likelihood, X * [[0], [1], [0]] / 64, weights, 64 * alpha)
    yield Call(log_likelihood, X[[0, 0, 1]] + 2, weights, alpha[[0, 0]])  # twin components


@code.cases("Densities too small or large for a float", weight=2)
def extreme(rng: Generator) -> Cases:
    for scales in ([4000, 4000], [1, 4000, 1], [16000, 1, 4000, 1]):
        X, weights, alpha = mixture(rng, len(scales), 3, 2)
        yield Call(log_likelihood, (X + 1) * np.c_[scales], weights, alpha)
    X, weights, _ = mixture(rng, 3, 2, 1)  # one component is thousands behind the other
    yield Call(log_likelihood, X + 2, weights, rng.permutation([[-2.0], [-3000.0]]))
    for scale in (256, 1 / 256):
        X, weights, alpha = mixture(rng, 2, 2, 300)
        yield Call(log_likelihood, X / scale, weights, alpha * scale)
    yield Call(log_likelihood, *mixture(rng, 600, 2, 3))


LOG_P = "top + np.log(np.exp(log_joint - top[:, None]).sum(axis=1))"


def out_of_range(X: Array, weights: Array, alpha: Array) -> bool:
    return bool(np.abs(X @ alpha.T).max() > 80 or abs(log_likelihood(X, weights, alpha)) > 700)


code.mistake(
    "log-inside-sum",
    "The logarithm was taken inside the sum over components. Add the weighted densities first.",
    *each(LOG_P, "log_joint.sum(axis=1)", "(log_joint - np.log(weights)) @ weights"),
    {LOG_P: "log_joint @ weights"},
)
code.mistake(
    "hard-assignments",
    "Only each point's likeliest component was counted. Every component adds to its density.",
    {LOG_P: "top"},
)
code.mistake(
    "one-component-for-all",
    "The points were multiplied within each component. Each point chooses its own component.",
    {LOG_P: "np.logaddexp.reduce(np.log(weights) + (X @ alpha.T - log_Z).sum(axis=0))"},
)
code.mistake(
    "underflow",
    "Your code is right until a density, or a product, leaves the range of a float. Keep Z and "
    "every term in logs, and subtract each row's own maximum before you exponentiate.",
    {"log_joint.max(axis=1)": "np.zeros(len(X))"},
    only_when=out_of_range,
)
