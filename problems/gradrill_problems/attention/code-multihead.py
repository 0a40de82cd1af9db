from functools import partial

import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.attention import attention_weights, multihead_attention

problem = Problem(
    "Code multi-head attention",
    topic="attention",
    summary="Project, split into heads, attend in each, and merge the results.",
    minutes=18,
    difficulty="hard",
    kind="code",
    source="Extends the CS189 midterm review, part B",
    related=["code-attention", "attention-shapes", "transformer-facts", "transformer-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    query, sources = rng.choice([-1, 1], size=(1, 2)), rng.permutation([-1, 0, 1, 2])
    return {"query": query, "sources": sources.reshape(2, 2), "scale": rng.integers(2, 5)}


@problem.ask
def ask(query: list[list[int]], sources: list[list[int]], scale: int) -> CodeQuestion:
    X, Y, identity = np.array(query, dtype=float), np.array(sources, dtype=float), np.eye(2)
    W_v, W_o = scale * identity, np.tri(2)
    first, second = (attention_weights(X[:, [i]], Y[:, [i]])[0] for i in range(2))
    merged = scale * np.array([first @ Y[:, 0], second @ Y[:, 1]])
    return CodeQuestion(
        code.with_examples(Call(multihead_attention, X, Y, identity, identity, W_v, W_o, 2)),
        statement=r"""
            The $T$ rows of $X$ attend to the $S$ rows of $Y$, all of width $d$. For self-attention,
            $Y$ is $X$. With no biases and no mask,

            $$Q = XW_q, \qquad K = YW_k, \qquad V = YW_v.$$

            Each of these is cut into $h$ **contiguous** blocks of $d_k = d/h$ columns. Head $i$
            takes block $i$ of each, and applies a softmax over the keys:

            $$\text{head}_i = \operatorname{softmax}\bigl(Q_i K_i^\top / \sqrt{d_k}\bigr) V_i.$$

            The heads' outputs are put side by side, in order, and multiplied on the right by $W_o$.
        """,
        task=r"""
            Write `multihead_attention(X, Y, W_q, W_k, W_v, W_o, heads)`, returning an array of
            shape `(T, d)`.

            - `X` is `(T, d)`, `Y` is `(S, d)`, and each weight matrix is `(d, d)`. All are
              float64. Any size can be 1.
            - `heads` is the integer $h$, which divides $d$.
            - Scores can reach **2,000**, of either sign.
        """,
        hints=[
            "Start with a loop over the heads, slicing the columns of $Q$, $K$ and $V$.",
            "To lose the loop, remember that `reshape` never reorders entries. Which new axis "
            "counts the heads, and how will you bring it to the front, and back again?",
        ],
        solution=r"""
            Reshaping $(T, d)$ to $(T, h, d_k)$ cuts each row into its blocks. Swapping the first
            two axes then gives each head its own matrix, and `@` treats them as a batch. Undo the
            two steps in reverse order to merge. Reshaping straight to $(h, T, d_k)$ would deal
            whole positions out to the heads instead.

            In the example $Q = X$ and $K = Y$, and each head has one column, so $\sqrt{d_k} = 1$.
            The first head's weights are $<<first>>$ and the second's are $<<second>>$. Each
            averages its own column of $V = <<scale>>Y$, giving $<<merged>>$ before $W_o$.
        """,
        values={"first": tuple(first), "second": tuple(second), "merged": tuple(merged)},
        figures=[
            plot.figure(
                "A matrix with 4 rows and 6 columns, shared among 3 heads. In every row, columns 0 "
                "and 1 go to head 1, columns 2 and 3 to head 2, and columns 4 and 5 to head 3.",
                plot.heatmap(np.tile([1, 1, 2, 2, 3, 3], (4, 1)), rows="0123", columns="012345"),
                title="Which head gets each entry, for d = 6 and h = 3",
                x="column",
                y="position",
            )
        ],
    )


def layers(
    X: Array, Y: Array, W_q: Array, W_k: Array, W_v: Array, W_o: Array, heads: int
) -> Stages:
    """Simpler layers, each of which brings in one more step."""
    identity, trial = np.eye(len(W_o)), partial(Call, multihead_attention, X, Y)
    yield "attention itself (tried with one head and identity weights)", trial(*[identity] * 4, 1)
    yield "the projections (tried with one head and W_o = I)", trial(W_q, W_k, W_v, identity, 1)
    yield "handling several heads (tried with W_o = I)", trial(W_q, W_k, W_v, identity, heads)
    yield "the output projection", trial(W_q, W_k, W_v, W_o, heads)


code = Code(
    functions=[multihead_attention],
    libraries=["numpy", "scipy"],
    stages=layers,
    solution='''
        import numpy as np


        def multihead_attention(X, Y, W_q, W_k, W_v, W_o, heads):
            """Return one output for each row of X, as an array of shape (T, d)."""
            T, d = X.shape
            width = d // heads

            def split(M):
                return M.reshape(len(M), heads, width).swapaxes(0, 1)

            Q, K, V = split(X @ W_q), split(Y @ W_k), split(Y @ W_v)
            scores = Q @ K.swapaxes(1, 2) / np.sqrt(width)
            powers = np.exp(scores - scores.max(axis=2, keepdims=True))
            outputs = powers / powers.sum(axis=2, keepdims=True) @ V
            return outputs.swapaxes(0, 1).reshape(T, d) @ W_o
    ''',
)


def layer(rng: Generator, T: int, S: int, d: int, heads: int, *, itself: bool = False) -> Call:
    """Weights shrink with the width, so that the softmax is neither flat nor saturated."""
    while True:
        X, Y = (rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5], size=(n, d)) for n in (T, S))
        weights = rng.choice([-3, -2, -1, 1, 2, 3], size=(4, d, d)) / (4 if d <= 6 else 8)
        call = Call(multihead_attention, X, X if itself else Y, *weights, heads)
        if np.abs(call.expected).max() > 0.1:
            return call


code.case_table("One head", layer, [(1, 2, 1, 1), (2, 2, 2, 1), (3, 2, 4, 1), (2, 5, 3, 1)])
code.case_table("One query or key", layer, [(1, 1, 1, 1), (1, 1, 4, 2), (1, 3, 6, 2), (3, 1, 6, 3)])


@code.cases("Self-attention", weight=2)
def self_attention(rng: Generator) -> Cases:
    for T, d, heads in ((2, 2, 2), (2, 4, 2), (4, 4, 2), (3, 9, 3), (5, 6, 2), (10, 16, 4)):
        yield layer(rng, T, T, d, heads, itself=True)


@code.cases("Cross-attention", weight=2)
def cross_attention(rng: Generator) -> Cases:
    for sizes in ((2, 3, 2, 2), (3, 3, 4, 2), (5, 2, 6, 3), (4, 7, 10, 2), (3, 4, 5, 5)):
        yield layer(rng, *sizes)
    # Large rows and small weights give the usual scores, and outputs that clipping would change.
    X, Y, W_q, W_k, *rest = layer(rng, 3, 5, 4, 2).arguments
    yield Call(multihead_attention, 1e5 * X, 1e5 * Y, W_q / 1e5, W_k / 1e5, *rest)


@code.cases("Scores in the thousands")
def extreme(rng: Generator) -> Cases:
    # Feature 0 moves scores by about a thousand, in the first head alone.
    for shifts, signs in (([40], [1, 1, 1]), ([40, -40, 0], [1, 1, 1]), ([40, -40], [1, -1, 1])):
        X, Y, _, _, W_v, W_o, heads = layer(rng, len(shifts), 3, 4, 2).arguments
        X[:, 0], Y[:, 0], W_v[0] = shifts, 40 * np.array(signs), 0
        yield Call(multihead_attention, X, Y, np.eye(4), np.eye(4), W_v, W_o, heads)


code.mistake(
    "scaled-by-model-width",
    "The scores were divided by √d. A head's dot products have only d/h terms: use √d_k.",
    {"np.sqrt(width)": "np.sqrt(d)"},
)
code.mistake(
    "heads-interleaved",
    "The columns were dealt out to the heads in turn. Each head takes a contiguous block.",
    {
        "heads, width).swapaxes(0, 1)": "width, heads).transpose(2, 0, 1)",
        "outputs.swapaxes(0, 1)": "outputs.transpose(1, 2, 0)",
    },
)
code.mistake(
    "heads-lost",
    "One softmax serves all the columns. Each head has its own scores and its own weights.",
    {"T, d = X.shape": "(T, d), heads = X.shape, 1"},
    {"Q @ K.swapaxes(1, 2)": "(Q @ K.swapaxes(1, 2)).sum(axis=0, keepdims=True)"},
)
