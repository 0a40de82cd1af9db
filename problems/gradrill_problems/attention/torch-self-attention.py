from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Failure, each
from gradrill_graders.references.attention import attention, attention_weights
from gradrill_graders.references.backward import attention_backward

problem = Problem(
    "Causal self-attention in PyTorch",
    topic="attention",
    summary="Build batched, masked self-attention from matrix products and a softmax.",
    minutes=15,
    difficulty="medium",
    kind="code",
    source="Extends the CS189 midterm review, part B",
    related=["code-attention", "attention-by-hand", "attention-shapes", "code-multihead"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        X, W_q, W_k, W_v, upstream = case(rng, 1, 3, 2, 1, 2, unit=1).arguments
        if np.ptp(X @ W_k) and (X @ W_q)[0, -1].all() and np.ptp(X @ W_v, axis=1).all():
            return {"arrays": [X, W_q, W_k, W_v, upstream]}


@problem.ask
def ask(arrays: list[list[Any]]) -> CodeQuestion:
    X, W_q, W_k, W_v, upstream = map(np.array, arrays)
    Q, K, V = X[0] @ W_q, X[0] @ W_k, X[0] @ W_v
    weights = attention_weights(Q, K, causal=True)
    example = Call(run, X, W_q, W_k, W_v, upstream)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            In self-attention, a sequence $X$, with one position in each row, supplies its own
            queries, keys and values: $Q = XW_q$, $K = XW_k$ and $V = XW_v$. The output is

            $$\operatorname{softmax}\left(\frac{QK^\top}{\sqrt{d_k}} + M\right) V,$$

            where the softmax runs over the keys. The **causal** mask $M$ lets each position attend
            to itself and to earlier ones: $M_{ij}$ is $0$ if $j \le i$, and $-\infty$ otherwise.
        """,
        task=r"""
            Write `self_attention(X, W_q, W_k, W_v)` for a batch of `B` separate sequences,
            returning a tensor of shape `(B, T, d_v)`.

            - `X` has shape `(B, T, d)`. `W_q` and `W_k` have shape `(d, d_k)`, and `W_v` has
              shape `(d, d_v)`. All are float64 tensors, and any size may be 1.
            - The scaled scores may be as large as $\pm 4000$.
            - Autograd must be able to differentiate your result with respect to all four. We
              compare the output and the gradients.
        """,
        hints=[
            "The scores have shape `(B, T, T)`. Which two axes of `K` must be swapped to get that?",
            "Mask the scores before the softmax, so that the weights that remain still sum to 1.",
            "One `(T, T)` mask broadcasts over the batch. Does yours leave the diagonal alone?",
        ],
        solution=r"""
            `@` multiplies the last two axes and treats the first as a batch, so only those two axes
            of $K$ are swapped. A score of $-\infty$ gets a weight of exactly zero, and no gradient.
            Every row keeps its diagonal entry, so the softmax is always defined.

            In the example $d_k = 1$, and the scores and the masked weights are

            $$QK^\top = <<scores>>, \qquad A = <<weights>>.$$

            The output is $AV$, with $V = <<V>>$. Its first row is the first value, as that position
            can see nothing else.
        """,
        values={"scores": Q @ K.T, "weights": weights.round(3), "V": V},
        solution_figures=[
            plot.figure(
                "The example's attention weights, which are zero above the diagonal.",
                plot.heatmap(weights.round(3), ["q₁", "q₂", "q₃"], ["k₁", "k₂", "k₃"]),
                title="Attention weights",
            )
        ],
    )


def case(rng: Generator, B: int, T: int, d: int, d_k: int, d_v: int, unit: float = 0.25) -> Call:
    """Numbers are multiples of `unit`, up to 1 in size."""

    def numbers(*shape: int) -> Array:
        return rng.choice(np.arange(-1.0, 1 + unit, unit), shape)

    while True:
        weights = [numbers(d, width) for width in (d_k, d_k, d_v)]
        call = Call(run, numbers(B, T, d), *weights, numbers(B, T, d_v))
        if all(np.abs(array).max() > 0.01 for array in (*call.expected, *weights)):
            return call


class Attended(NamedTuple):
    output: Array
    X_gradient: Array
    W_gradients: Array  # side by side, since a query's alone is zero when there is one position


def run(X: Array, W_q: Array, W_k: Array, W_v: Array, upstream: Array) -> Attended:
    Q, K, V = X @ W_q, X @ W_k, X @ W_v
    back = np.concatenate(attention_backward(upstream, Q, K, V, causal=True), axis=-1)
    return Attended(
        attention(Q, K, V, causal=True),
        back @ np.hstack([W_q, W_k, W_v]).T,
        np.einsum("btd,btk->dk", X, back),
    )


code = Code(
    functions=[run],
    defines={"self_attention": ["X", "W_q", "W_k", "W_v"]},
    libraries=["numpy", "scipy", "torch"],
    forbidden=[
        "torch.nn.functional.scaled_dot_product_attention",
        "torch.nn.functional.multi_head_attention_forward",
        "torch.nn.MultiheadAttention",
        "torch.nn.TransformerEncoderLayer",
        "torch.ops.aten.scaled_dot_product_attention",
    ],
    harness="""
        import torch

        def run(X, W_q, W_k, W_v, upstream):
            inputs = [torch.tensor(a, requires_grad=True) for a in (X, W_q, W_k, W_v)]
            output = self_attention(*inputs)
            found = tuple(output.shape) if torch.is_tensor(output) else type(output).__name__
            if found != upstream.shape:
                raise ValueError(f"Return a tensor of shape {upstream.shape}, not {found}.")
            loss = (output * torch.tensor(upstream)).sum()
            dX, *dWs = torch.autograd.grad(loss, inputs, materialize_grads=True)
            return output, dX, torch.hstack(dWs)
    """,
    solution='''
        import torch


        def self_attention(X, W_q, W_k, W_v):
            """Map X, of shape (B, T, d), to a tensor of shape (B, T, d_v)."""
            Q, K, V = X @ W_q, X @ W_k, X @ W_v
            T, d_k = Q.shape[1:]
            scores = Q @ K.mT / d_k**0.5
            future = torch.ones(T, T).triu(1).bool()
            weights = scores.masked_fill(future, -torch.inf).softmax(dim=-1)
            return weights @ V
    ''',
)


@code.cases("One short sequence")
def short(rng: Generator) -> Cases:
    for sizes in ((2, 1, 1, 1), (2, 2, 1, 2), (2, 1, 4, 1), (3, 2, 4, 3), (4, 3, 2, 1)):
        yield case(rng, 1, *sizes, unit=1)


@code.cases("Batches", weight=2)
def batches(rng: Generator) -> Cases:
    for size in (2, 3):  # with every size the same, a wrong axis raises no error
        yield case(rng, size, size, size, size, size)
    for sizes in ((2, 3, 4, 5, 6), (5, 4, 6, 3, 2), (3, 7, 5, 2, 4), (2, 20, 6, 8, 3)):
        yield case(rng, *sizes)
    # Large rows and small weights give the usual scores, and results that clipping would change.
    X, W_q, W_k, W_v, upstream = case(rng, 2, 3, 2, 2, 3).arguments
    yield Call(run, 4096 * X, W_q / 4096, W_k / 4096, W_v, 4096 * upstream)


@code.cases("Sizes of 1")
def narrow(rng: Generator) -> Cases:
    for sizes in np.where(np.eye(5), 1, [2, 4, 3, 5, 6]):
        yield case(rng, *sizes)


@code.cases("Scores that are zero or very large")
def extreme(rng: Generator) -> Cases:
    X, W_q, W_k, W_v, upstream = case(rng, 2, 4, 3, 2, 3).arguments
    yield Call(run, X, 0 * W_q, W_k, W_v, upstream)
    # A constant feature adds ±800 or ±3200 to every score, which leaves the weights as they were.
    for size, sign in ((40, 1), (40, -1), (80, 1), (80, -1)):
        X, W_q, W_k, W_v, upstream = case(rng, 2, 4, 3, 4, 2).arguments
        X[..., 0] = 1
        W_q[:, 0] = W_k[:, 0] = 0
        W_q[0, 0], W_k[0, 0] = size, sign * size
        yield Call(run, X, W_q, W_k, W_v, upstream)


MASKED = "scores.masked_fill(future, -torch.inf)"
WEIGHTS = f"{MASKED}.softmax(dim=-1)"


def is_banned(result: Attended | Failure, *_: object) -> bool:
    return isinstance(result, Failure) and "is not allowed here" in result.message


def transposes_the_batch(result: Attended | Failure, expected: Attended, X: Array, *_: Any) -> bool:
    """It raises an error on a line that shows the cause, unless sizes are 1 or are equal."""
    if 1 in X.shape or len(set(X.shape)) < 3:
        return True
    signs = (".T", ".t()", "transpose(0,")
    return isinstance(result, Failure) and any(sign in result.traceback for sign in signs)


code.mistake(
    "masked-with-zero",
    "Masked scores were set to 0, but $e^0 = 1$, so the future still gets weight. Use $-\\infty$.",
    {"-torch.inf": "0"},
)
code.mistake(
    "masked-after-softmax",
    "The mask came after the softmax, so the future still takes its share of each row's total.",
    {WEIGHTS: "scores.softmax(dim=-1).tril()"},
)
code.mistake(
    "zero-scores-masked",
    "A score that happens to be 0 was masked too. Build the mask from positions, not from scores.",
    {"(future,": "(scores.tril() == 0,"},
)
code.mistake(
    "gradient-blocked",
    "The output is right, but part of it is cut off from autograd. Avoid `detach`, `.data`, NumPy "
    "and wrapping a result in `torch.tensor`.",
    *each("weights @ V", "weights.detach() @ V", "weights @ V.detach()"),
)
code.mistake(
    "batch-axis-transposed",
    "The batch axis was moved: `.T` reverses all three axes. Swap just the last two.",
    {"K.mT": "K.T"},
    fits=transposes_the_batch,
)
code.mistake(
    "built-in-attention",
    "Build attention from matrix products and a softmax. PyTorch's own is not allowed here.",
    {"weights @ V": "torch.nn.functional.scaled_dot_product_attention(Q, K, V, is_causal=True)"},
    fits=is_banned,
)
code.mistake(
    "overflow",
    "Your results are wrong only for scores far from zero. Use `softmax`, which shifts them before "
    "`exp`, and mask with $-\\infty$, not with a number that a real score can reach.",
    {WEIGHTS: "scores.exp().tril() / scores.exp().tril().sum(dim=-1, keepdim=True)"},
    only_when=lambda X, W_q, *_: np.abs(W_q).max() > 10,
)
