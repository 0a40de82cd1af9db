import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion
from gradrill_graders.references.attention import attention, attention_weights

problem = Problem(
    "Code scaled dot-product attention",
    topic="attention",
    summary="Compute one attention head, with an optional causal mask and without overflow.",
    minutes=12,
    kind="code",
    source="CS189 midterm review, part B",
    related=["attention-by-hand", "attention-shapes", "code-multihead", "torch-self-attention"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    values = rng.choice(np.arange(-4, 9), (2, 2), replace=False)
    while True:
        queries, keys = rng.integers(0, 2, size=(2, 4)), rng.integers(-1, 3, size=(2, 4))
        if np.ptp(queries @ keys.T, axis=1).all():  # tied scores would hide the scaling
            return {"queries": queries, "keys": keys, "values": values}


@problem.ask
def ask(queries: list[list[int]], keys: list[list[int]], values: list[list[int]]) -> CodeQuestion:
    Q, K, V = (np.array(rows, dtype=float) for rows in (queries, keys, values))
    return CodeQuestion(
        code.with_examples(Call(attention, Q, K, V, True)),
        statement=r"""
            Each of $T$ queries scores $S$ keys by a dot product **divided by** $\sqrt{d_k}$. A
            softmax over the keys turns its scores into weights, and its output is the average of
            the values under those weights.

            Under a **causal mask**, query $i$ attends only to the keys $j \le i$, counting both
            from 0. Its weights on those keys still sum to 1.
        """,
        task=r"""
            Write `attention(Q, K, V, causal)`, returning the outputs, of shape `(T, d_v)`.

            - `Q`, `K` and `V` are float64, of shapes `(T, d_k)`, `(S, d_k)` and `(S, d_v)`.
              Any size can be 1.
            - `causal` is `True` or `False`. Either way, `T` and `S` can differ.
            - Scores can reach **2,000**, of either sign.
        """,
        hints=[
            "The scores form a $T \\times S$ matrix. Along which axis must the weights sum to 1?",
            "Which score gives a weight of exactly 0? Put it in before the softmax.",
            "Subtracting one number from a whole row changes no weight. Which is the safe choice?",
        ],
        solution=r"""
            The output is $\operatorname{softmax}(QK^\top / \sqrt{d_k} + M) V$, where $M_{ij}$ is
            $-\infty$ for a hidden key and 0 otherwise. Mask first, and then subtract each row's
            maximum: the largest exponential is then 1, and it belongs to a visible key.

            In the example $\sqrt{d_k} = 2$, so the scores are $<<scores>>$. The mask hides the top
            right entry, and the weights are $<<weights>>$. Multiplying by $V$ gives the output,
            whose first row is simply the first value.
        """,
        values={"scores": Q @ K.T / 2, "weights": attention_weights(Q, K, causal=True)},
        figures=[
            plot.figure(
                "A causal mask for 4 queries and 6 keys. Query 0 sees key 0, query 1 sees keys 0 "
                "and 1, and so on. No query sees key 4 or key 5.",
                plot.heatmap(np.tri(4, 6), rows="0123", columns="012345", numbers=False),
                title="A causal mask: shaded keys are visible",
                x="key j",
                y="query i",
            )
        ],
    )


code = Code(
    functions=[attention],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def attention(Q, K, V, causal):
            """Return one output for each query, as an array of shape (T, d_v)."""
            scores = Q @ K.T / np.sqrt(K.shape[1])
            visible = np.tril(np.ones(scores.shape)) if causal else np.ones(scores.shape)
            scores = np.where(visible, scores, -np.inf)
            powers = np.exp(scores - scores.max(axis=1, keepdims=True))
            weights = powers / powers.sum(axis=1, keepdims=True)
            return weights @ V
    ''',
)


def head(rng: Generator, T: int, S: int, d_k: int, d_v: int) -> tuple[Array, Array, Array]:
    Q, K = (rng.choice([-3, -2, -1, 1, 2, 3], size=(n, d_k)) / 2 for n in (T, S))
    K[-1, 0] = -K[0, 0]  # keys that were all alike would hide the scale
    V = rng.permutation(S * d_v).reshape(S, d_v) + 1.0
    return Q, K, V * rng.choice([-1, 1], V.shape)


def under_a_mask(rng: Generator, *sizes: int) -> Call:
    return Call(attention, *head(rng, *sizes), True)


@code.cases("No mask")
def unmasked(rng: Generator) -> Cases:
    for sizes in ((1, 2, 1, 1), (2, 2, 4, 1), (3, 3, 3, 3), (2, 5, 3, 4), (9, 4, 8, 2)):
        yield Call(attention, *head(rng, *sizes), False)
    Q, K, V = head(rng, 3, 4, 1, 2)
    for scale in (0.1, 1e4):  # values that are not whole, or that any clipping would change
        yield Call(attention, Q, K, scale * V, False)


code.case_table(
    "A causal mask", under_a_mask, [(2, 2, 1, 1), (3, 3, 4, 2), (4, 4, 4, 4), (12, 12, 5, 3)]
)
code.case_table(
    "A causal mask that is not square",
    under_a_mask,
    [(1, 2, 1, 1), (2, 3, 2, 1), (3, 2, 2, 4), (4, 7, 3, 2)],
)


@code.cases("One key, tied scores and scores of zero")
def special(rng: Generator) -> Cases:
    for causal in (False, True):
        Q, K, V = head(rng, 3, 3, 2, 2)
        yield Call(attention, Q, K[:1], V[:1], causal)
        yield Call(attention, Q, K[[0, 0, 1]], V, causal)
        yield Call(attention, Q * [[1], [0], [1]], K * [[0], [1], [1]], V, causal)


@code.cases("Scores in the thousands", weight=2)
def extreme(rng: Generator) -> Cases:
    # The first feature adds exactly its product to the score, since the scale is 2.
    for causal, by_query, by_key in (
        (False, [8, 8], [200, 200]),
        (False, [8, -8, 0], [200, 200, 200]),
        (False, [16, -16], [240, 240, -240]),
        (True, [-16, -16, 16], [240, 240, 240]),
        (True, [16, 16, 16], [-240, -240, 240]),  # the best key is hidden
    ):
        Q, K, V = head(rng, len(by_query), len(by_key), 4, 2)
        Q[:, 0], K[:, 0] = by_query, by_key
        yield Call(attention, Q, K, V, causal)


SCALE = "np.sqrt(K.shape[1])"
MASK = "np.where(visible, scores, -np.inf)"
VISIBLE = "np.tril(np.ones(scores.shape))"

code.mistake("scale-lost", "The scores were not divided by √d_k.", {f" / {SCALE}": ""})
code.mistake(
    "masked-after-softmax",
    "The mask was applied after the softmax, so the weights no longer sum to 1, and hidden keys "
    "still affect them. Mask the scores.",
    {MASK: "scores", "weights @ V": "(weights * visible) @ V"},
)
code.mistake(
    "mask-guessed",
    "Scores of 0 were taken to be hidden, but a visible key can score 0. Mask by position.",
    {VISIBLE: "np.tril(scores)"},
)
