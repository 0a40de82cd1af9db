import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion
from gradrill_graders.references.attention import attention_pool

problem = Problem(
    "Code attention pooling",
    topic="attention",
    summary="Summarise a padded batch of sequences by attention, giving the padding no weight.",
    minutes=15,
    kind="code",
    source="Cambridge 4F10 Tripos 2019, question 2, reconstructed from the published solutions",
    related=["tripos-q2", "attention-by-hand", "code-attention", "code-birnn"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    words, lengths = rng.choice(np.arange(-4, 6), (2, 3, 1), replace=False), rng.permutation([2, 3])
    bias, gain = rng.choice([-0.5, 0.5]), rng.choice([-2, -1, 1, 2])
    return {"words": words, "lengths": lengths, "bias": bias, "gain": gain}


@problem.ask
def ask(words: list[list[list[int]]], lengths: list[int], bias: float, gain: int) -> CodeQuestion:
    X, short = np.array(words, dtype=float), lengths.index(2)
    W, b, v = np.array([[0.5]]), np.array([bias]), np.array([float(gain)])
    example = Call(attention_pool, X, np.array(lengths), W, b, v)
    return CodeQuestion(
        code.with_examples(example),
        statement=r"""
            Attention pooling turns a sequence of word vectors $x_j$ into one summary $h$:

            $$e_j = v^\top \tanh(W x_j + b), \qquad \alpha = \operatorname{softmax}(e), \qquad
            h = \sum_j \alpha_j x_j.$$

            The scores are not scaled, and the softmax runs over the words of one sequence. To fit
            $n$ sequences into one array, the shorter ones are **padded** at the end. Padding gets
            a weight of 0, and must have no effect on the results.
        """,
        task=r"""
            Write `attention_pool(X, lengths, W, b, v)`, returning `(summaries, weights)` with
            shapes `(n, d)` and `(n, L)`.

            - `X` is `(n, L, d)`. Sequence `i` is `X[i, :lengths[i]]`, and the rest is padding.
            - `lengths` has `n` integers from 1 to `L`. `W` is `(m, d)`, and `b` and `v` are `(m,)`.
            - All but `lengths` are float64. Any size can be 1.
            - Padding is finite, but **need not be zero**, and a real word can be zero.
            - Scores can reach **2,000**, of either sign.
        """,
        hints=[
            "Each word has one score, so the scores should have the shape `(n, L)`.",
            "Comparing `np.arange(L)` with a column of lengths marks the real words.",
            "Which score gives a weight of exactly 0? Put it in before you subtract any maximum.",
        ],
        solution=r"""
            The product with $v$ reduces each word's $m$ hidden units to one score. Replace the
            padding's scores by $-\infty$, subtract each sequence's maximum, and take the softmax
            along the words. Zeroing the padding or its scores is not enough, since $e^0 = 1$.

            In the example, sequence <<short>> has the two words $<<pair>>$. Their scores are
            $<<scores>>$, so its weights are $<<weights>>$ and its summary is $<<summary>>$.
        """,
        values={
            "short": short,
            "pair": tuple(X[short, :2, 0]),
            "scores": tuple(np.tanh(X[short, :2] @ W.T + b) @ v),
            "weights": tuple(example.expected.weights[short]),
            "summary": example.expected.summaries[short, 0],
        },
        solution_figures=[
            plot.figure(
                "The example's weights, with a row for each sequence. Each row sums to 1, and the "
                "padded place in row <<short>> has 0.",
                plot.heatmap(example.expected.weights, rows="01", columns="012"),
                title="The example's weights",
                x="position",
                y="sequence",
            )
        ],
    )


code = Code(
    functions=[attention_pool],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def attention_pool(X, lengths, W, b, v):
            """Return (summaries, weights), of shapes (n, d) and (n, L)."""
            scores = np.tanh(X @ W.T + b) @ v
            is_word = np.arange(X.shape[1]) < lengths[:, None]
            scores = np.where(is_word, scores, -np.inf)
            powers = np.exp(scores - scores.max(axis=1, keepdims=True))
            weights = powers / powers.sum(axis=1, keepdims=True)
            summaries = (weights[:, :, None] * X).sum(axis=1)
            return summaries, weights
    ''',
)


def batch(rng: Generator, lengths: list[int], L: int, d: int, m: int) -> Call:
    """Redraws until the summaries are large enough for a relative tolerance to be fair."""
    while True:
        X = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], size=(len(lengths), L, d)) / 2
        W, b, v = (rng.choice([-3, -2, -1, 1, 2, 3], size) / 4 for size in ((m, d), m, m))
        call = Call(attention_pool, X, np.array(lengths), W, b, 2 * v)
        if np.abs(call.expected.summaries).max() > 0.2:
            return call


@code.cases("No padding")
def full(rng: Generator) -> Cases:
    for n, L, d, m in ((1, 2, 1, 1), (1, 3, 2, 2), (2, 3, 4, 5), (3, 3, 3, 3), (4, 6, 3, 2)):
        yield batch(rng, [L] * n, L, d, m)


@code.cases("Padded sequences", weight=2)
def padded(rng: Generator) -> Cases:
    for lengths, *sizes in (([2], 3, 1, 1), ([3, 2], 3, 2, 1), ([2, 3, 1], 3, 3, 3)):
        yield batch(rng, lengths, *sizes)
    yield batch(rng, [4, 2, 3], 6, 2, 4)  # no sequence fills the array
    yield batch(rng, rng.permutation([1, 12, *rng.integers(2, 12, size=6)]).tolist(), 12, 5, 3)


@code.cases("Single words, zero words, large words and ties")
def special(rng: Generator) -> Cases:
    yield from (batch(rng, [1], 1, 1, 1), batch(rng, [1] * 3, 1, 2, 3), batch(rng, [1, 1], 3, 2, 2))
    X, counts, W, b, v = batch(rng, [3, 2], 4, 3, 2).arguments
    yield Call(attention_pool, X * [[1], [0], [1], [0]], counts, W, b, v)
    yield Call(attention_pool, X[:, [0, 0, 1, 1]], counts, W, b, v)
    yield Call(attention_pool, np.abs(X), counts, W, b, 0 * v)
    yield Call(attention_pool, 8192 * X, counts, W / 8192, b, v)


@code.cases("Scores in the thousands")
def extreme(rng: Generator) -> Cases:
    # Hidden unit 0 saturates at the sign of feature 0, and so moves a score by ±1900.
    for lengths, signs in (
        ([2], [[1, 1]]),
        ([3, 2], [[1, 1, 1], [-1, -1, -1]]),
        ([2, 3], [[-1, -1, 1], [1, -1, 1]]),  # the best score belongs to padding
    ):
        X, counts, W, b, v = batch(rng, lengths, len(signs[0]), 2, 2).arguments
        X[:, :, 0], W[0], v[0] = signs, [30, 0], 1900
        yield Call(attention_pool, X, counts, W, b, v)


MASK = "np.where(is_word, scores, -np.inf)"
BY_UNIT = {"(is_word,": "(is_word[:, :, None],", "weights[:, :, None]": "weights"}

code.mistake(
    "masked-with-zero",
    "The padding, or its score, was set to 0. That still earns weight, as exp(0) = 1. Use −∞.",
    {MASK: "scores * is_word"},
    {MASK: "np.where(is_word, scores, np.tanh(b) @ v)", "* X)": "* X * is_word[:, :, None])"},
)
code.mistake(
    "masked-after-softmax",
    "The padding was removed after the softmax, so the weights no longer sum to 1.",
    {MASK: "scores", "weights = powers": "weights = is_word * powers"},
)
code.mistake(
    "padding-guessed",
    "Padding was recognised by being zero. It need not be, and a word can be: use `lengths`.",
    {"np.arange(X.shape[1]) < lengths[:, None]": "X.any(axis=2)"},
)
code.mistake(
    "vector-scores",
    "Each word has a vector of scores. The dot product with `v` sums the hidden units to one.",
    *({"@ v": product} | BY_UNIT for product in ("* v", "")),
)
code.mistake(
    "hidden-units-pooled",
    "The hidden units were averaged. They only set the weights: the summary mixes the words.",
    {"* X)": "* np.tanh(X @ W.T + b))"},
)
