import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.normalisation import batch_norm

problem = Problem(
    "Batch normalisation from scratch",
    topic="cnn",
    summary="Write batch norm for vectors and images, with both modes and the running averages.",
    minutes=20,
    source="CS189 midterm review, part B",
    kind="code",
    related=["batchnorm-by-hand", "torch-residual-block", "code-cnn-stack"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    centres, gamma = rng.integers(1, 9, size=2), rng.choice([2, 3, 4], 2, replace=False)
    return {"centres": centres, "gamma": gamma, "beta": rng.choice([-1, 1, 2], 2, replace=False)}


@problem.ask
def ask(centres: list[int], gamma: list[int], beta: list[int]) -> CodeQuestion:
    x = np.array([[-1.0, 7], [1, -7]]) + centres
    vectors = np.array([gamma, beta, [0, 0], [1, 1]], dtype=float)
    y = beta[0] - gamma[0], beta[0] + gamma[0]
    return CodeQuestion(
        code.with_examples(Call(batch_norm, x, *vectors, True, 0.1, 1e-5)),
        statement=r"""
            Batch normalisation treats each channel separately:

            $$y = \gamma \, \frac{x - \mu}{\sqrt{v + \varepsilon}} + \beta.$$

            **In training,** $\mu$ and $v$ are the mean and variance of the channel's $n$ values,
            over the whole batch and every position. This $v$ divides by $n$. The running mean and
            running variance each become $(1 - m) \cdot \text{old} + m \cdot \text{batch}$, where
            $m$ is the momentum. As in PyTorch, the batch variance in that update is the
            **unbiased** one, which divides by $n - 1$.

            **In evaluation,** $\mu$ and $v$ are the running values, which do not change.
        """,
        task="""
            Write `batch_norm(x, gamma, beta, running_mean, running_var, training, momentum,
            eps)`. It returns `(y, running_mean, running_var)`: the output, with the shape of
            `x`, and the running values after the call, each of shape `(C,)`.

            - `x` is `(N, C)` or `(N, C, H, W)`, and the four vectors are `(C,)`. All are
              float64. Any size may be 1, except that $n \\ge 2$ in training.
            - `training` is a bool, `momentum` is from 0 to 1, and `eps` is positive. A channel
              may be constant, and a running variance may be 0.
        """,
        hints=[
            "For images, which three axes does a channel's mean run over? What is $n$ then?",
            "A vector of shape `(C,)` broadcasts along the last axis. Reshape it to meet axis 1.",
            "Training needs two variances: one to normalise with, and one for the running value.",
        ],
        solution=r"""
            Choose the statistics first, and then both modes share one formula. In training, reduce
            over every axis but the channels, so that $n = N$ or $n = NHW$. Multiplying $v$ by
            $n/(n - 1)$ gives the unbiased variance for the update.

            In the example, the first channel holds $<<column>>$, so $\mu = <<mean>>$ and $v = 1$.
            As $\varepsilon$ is tiny, it normalises to nearly $(-1, 1)$, and the first entries of
            $\gamma$ and $\beta$ take that to nearly $<<y>>$. Its running mean becomes
            $0.9 \cdot 0 + 0.1 \cdot <<mean>> = <<running>>$. With $n = 2$ the unbiased variance is
            2, so its running variance becomes $0.9 \cdot 1 + 0.1 \cdot 2 = 1.1$.
        """,
        values={"column": tuple(x[:, 0]), "mean": centres[0], "y": y, "running": centres[0] / 10},
    )


code = Code(
    functions=[batch_norm],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def batch_norm(x, gamma, beta, running_mean, running_var, training, momentum, eps):
            """Normalise x, (N, C) or (N, C, H, W). Return (y, running_mean, running_var)."""
            axes = (0,) if x.ndim == 2 else (0, 2, 3)  # all but the channels
            if training:
                mean, var = x.mean(axis=axes), x.var(axis=axes)
                n = x.size / len(gamma)
                unbiased = var * n / (n - 1)
                running_mean = (1 - momentum) * running_mean + momentum * mean
                running_var = (1 - momentum) * running_var + momentum * unbiased
            else:
                mean, var = running_mean, running_var

            def spread(vector):  # lines it up with the channel axis
                return np.expand_dims(vector, axes)

            normalised = (x - spread(mean)) / spread(np.sqrt(var + eps))
            return spread(gamma) * normalised + spread(beta), running_mean, running_var
    ''',
)


def batch(rng: Generator, *shape: int) -> Array:
    """Different positive numbers, so that no mean or variance is 0."""
    return rng.choice(np.arange(1, np.prod(shape) + 4) / 2, shape, replace=False)


def layer(rng: Generator, x: Array, training: bool, m: float = 0.1, eps: float = 0.5) -> Call:
    gamma, beta, mean, var = (2 * batch(rng, x.shape[1]) for _ in range(4))
    gamma[1::2] *= -1
    return Call(batch_norm, x, gamma + 0.5, beta, mean + 0.25, var, training, m, eps)


def trained(rng: Generator, *shape: int) -> Call:
    return layer(rng, batch(rng, *shape), True, m=0.1 if len(shape) == 2 else 0.25)


IMAGES = (2, 1, 1, 2), (2, 2, 2, 2), (1, 2, 2, 3), (3, 2, 1, 1), (4, 3, 2, 5)
code.case_table("Training on vectors", trained, [(2, 1), (3, 2), (2, 4), (3, 3), (16, 5)], weight=2)
code.case_table("Training on images", trained, IMAGES, weight=2)
EITHER = (2, 1), (1, 3), (4, 2), (1, 2, 1, 1), (3, 3, 3, 3), (2, 3, 4, 2)
code.case_table("Evaluation", lambda rng, *s: layer(rng, -batch(rng, *s), False), EITHER, weight=2)


@code.cases("Extreme values, variances and momenta")
def extremes(rng: Generator) -> Cases:
    yield layer(rng, batch(rng, 2, 1) / 500, True, eps=1e-5)
    yield layer(rng, np.c_[batch(rng, 4, 1), np.full(4, 3.0)], True, eps=1e-3)
    for momentum in (0.0, 0.9, 1.0):
        yield layer(rng, batch(rng, 3, 2), True, momentum, eps=1e-5)
    x, ones = batch(rng, 2, 2) / 10, np.ones(2)
    yield Call(batch_norm, x, 2 * ones, ones, ones, np.array([0, 0.02]), False, 0.1, 0.01)
    for training in (True, False):  # x, beta and the running mean are all large and negative
        x, gamma, beta, mean, *rest = layer(rng, batch(rng, 3, 2), training).arguments
        yield Call(batch_norm, -1e4 * x, 1e3 * gamma, -1e3 * beta, -1e3 * mean, *rest)


code.mistake(
    "n-minus-one",
    "Training needs two variances: the output's divides by n, and the running value's by n − 1.",
    {"    else:": "        var = unbiased\n    else:"},
    {"momentum * unbiased": "momentum * var"},
)
code.mistake(
    "positions-not-counted",
    "The correction n / (n − 1) used the batch size. For images, n counts every position too.",
    *each("x.size / len(gamma)", "len(x)", "max(len(x), 2)"),
)
code.mistake(
    "batch-statistics-in-eval",
    "Evaluation used the batch's own statistics. It must use the running values.",
    {"= running_mean, running_var": "= x.mean(axis=axes), x.var(axis=axes)"},
    {"if training:": "if True:"},
)
code.mistake(
    "running-statistics-in-training",
    "Training normalised by the running values. It updates them, but uses the batch's own.",
    {"    else:\n    ": ""},
)
code.mistake(
    "running-values-updated-in-eval",
    "The running values changed in evaluation mode. Only training updates them.",
    {
        "= running_mean, running_var": """= running_mean, running_var
        running_mean = mean + momentum * (x.mean(axis=axes) - mean)
        running_var = var + momentum * (x.var(axis=axes, ddof=1) - var)"""
    },
)
code.mistake(
    "wrong-axis",
    "The statistics ran over the wrong axes. Each channel has its own, over batch and positions.",
    {"x.mean(axis=axes), x.var(axis=axes)": "x.mean() + 0 * gamma, x.var() + 0 * gamma"},
    {"x.var(axis=axes)": "x.var(axis=0).reshape(len(gamma), -1).mean(axis=1)"},
)
code.mistake(
    "images-mishandled",
    "Batches of vectors are right, but images are not. Reduce over axes `(0, 2, 3)`, and line each "
    "vector up with axis 1 before you broadcast it.",
    {"(0,) if x.ndim == 2 else (0, 2, 3)": "(0,)"},
    only_when=lambda x, *_: x.ndim == 4,
)
