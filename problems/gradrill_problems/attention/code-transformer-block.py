import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question
from gradrill_graders.authoring.coding import Call, Code, CodeQuestion

problem = Problem(
    "A transformer block, in two files",
    topic="attention",
    summary="Write the layers in one file, and a class that puts them together in another.",
    minutes=20,
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["code-attention", "transformer-order", "code-residual-block"],
)


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code.with_examples(code.call("layer_norm", np.array([[1.0, 2.0, 6.0]]))),
        statement=r"""
            A sequence $X$ has a row for each position. A post-norm encoder block computes

            $$H = \mathrm{norm}(X + \mathrm{attend}(XW_q, XW_k, XW_v)), \qquad
            Y = \mathrm{norm}(H + \mathrm{relu}(HW_1)W_2).$$

            Here $\mathrm{attend}(Q, K, V) = \mathrm{softmax}(QK^\top / \sqrt{d_k})V$, where $d_k$
            is the width of $K$. And $\mathrm{norm}$ takes each row $x$ to
            $(x - \mu) / \sqrt{\sigma^2 + 10^{-5}}$, where $\mu$ and $\sigma^2$ are the mean and the
            variance of that row, dividing by its length.
        """,
        task=r"""
            In `layers.py`, write `layer_norm(X)` and `attend(Q, K, V)`. In `block.py`, write the
            class `Block(Wq, Wk, Wv, W1, W2)`, whose method `forward(X)` returns $Y$. Every argument
            is a float64 matrix.
        """,
        hints=[
            "Both the softmax and the norm work along each row, so use `axis=1, keepdims=True`.",
            "Each of the two steps adds its own input back before it is normalised.",
        ],
        solution=r"""
            Attention is the only step that mixes positions. The feed-forward step and the norm
            treat each row alone, so the block works for a sequence of any length. The second
            residual adds $H$, which is what that step was given, and not $X$.
        """,
    )


code = Code(
    functions=["layer_norm", "attend", "Block"],
    libraries=["numpy", "scipy"],
    solution="""
        # %% file: layers.py
        import numpy as np

        def layer_norm(X):
            centred = X - X.mean(axis=1, keepdims=True)
            return centred / np.sqrt(X.var(axis=1, keepdims=True) + 1e-5)

        def attend(Q, K, V):
            weights = np.exp(Q @ K.T / np.sqrt(K.shape[1]))
            return weights / weights.sum(axis=1, keepdims=True) @ V

        # %% file: block.py
        import numpy as np
        from layers import attend, layer_norm

        class Block:
            def __init__(self, Wq, Wk, Wv, W1, W2):
                self.projections, self.W1, self.W2 = (Wq, Wk, Wv), W1, W2

            def forward(self, X):
                H = layer_norm(X + attend(*(X @ W for W in self.projections)))
                return layer_norm(H + np.maximum(H @ self.W1, 0) @ self.W2)
    """,
)


def matrices(rng: Generator, *shapes: tuple[int, int]) -> list[np.ndarray]:
    return [rng.uniform(-1, 1, shape).round(2) for shape in shapes]


def norm(rng: Generator, n: int, d: int, scale: float) -> Call:
    return code.call("layer_norm", scale * rng.permutation(40)[: n * d].reshape(n, d))


def attention(rng: Generator, queries: int, keys: int, dk: int, dv: int) -> Call:
    return code.call("attend", *matrices(rng, (queries, dk), (keys, dk), (keys, dv)))


def block(rng: Generator, n: int, d: int, dk: int, hidden: int) -> Call:
    X, *weights = matrices(rng, (n, d), (d, dk), (d, dk), (d, d), (d, hidden), (hidden, d))
    return code.call("Block", *weights).then("forward", X)


code.case_table("Layer norm", norm, [(2, 3, 1.0), (4, 4, 0.5), (3, 5, 2.0**-12)])
code.case_table("Attention", attention, [(1, 2, 2, 1), (3, 3, 2, 4), (2, 5, 4, 3)])
code.case_table("The block", block, [(2, 3, 2, 3), (5, 4, 3, 8)], weight=2)

code.mistake(
    "batch-norm",
    "Each column was normalised over the positions. Layer norm works within each row.",
    {"mean(axis=1": "mean(axis=0", "var(axis=1": "var(axis=0"},
)
code.mistake("unscaled", r"The scores lack their $\sqrt{d_k}$.", {" / np.sqrt(K.shape[1])": ""})
code.mistake(
    "residual-lost",
    "A residual connection is missing. Each step adds its input back.",
    {"X + attend": "attend"},
    {"H + np.max": "np.max"},
)
code.mistake(
    "residual-from-the-input",
    "The second residual adds $X$. It should add $H$, which is that step's own input.",
    {"H + np.max": "X + np.max"},
)

LAYERS = """
    import numpy as np

    def layer_norm(X):
        return np.array([(x - x.mean()) / (x.var() + 1e-5) ** 0.5 for x in X])

    def attend(Q, K, V):
        scores = np.einsum("qd,kd->qk", Q, K) / len(K.T) ** 0.5
        return np.array([np.average(V, axis=0, weights=np.exp(s - s.max())) for s in scores])
"""
BLOCK = """
    class Block:
        def __init__(self, *weights):
            self.weights = weights

        def forward(self, X):
            Wq, Wk, Wv, W1, W2 = self.weights
            H = layer_norm(X + attend(X @ Wq, X @ Wk, X @ Wv))
            return layer_norm(H + (H @ W1).clip(0) @ W2)
"""
code.alternative("in one file", LAYERS + BLOCK)
code.alternative(
    "row by row",
    f"    # %% file: block.py\n    from layers import *{BLOCK}    # %% file: layers.py{LAYERS}",
)
