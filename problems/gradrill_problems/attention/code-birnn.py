import numpy as np

from gradrill_graders.authoring import Figure, Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Stages
from gradrill_graders.references.recurrent import birnn_summary, rnn_states

problem = Problem(
    "Code a bidirectional RNN",
    topic="attention",
    summary="Read a sequence in both directions, and return one summary of fixed length.",
    minutes=12,
    kind="code",
    source="Cambridge 4F10 Tripos 2019, question 2, reconstructed from the published solutions",
    related=["tripos-q2", "rnn-gradient", "code-attention-pooling"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "words": rng.choice([-2, -1, 1, 2], 3, replace=False) / 2,
        "weights": rng.choice([-1, -0.5, 0.5, 1], 4, replace=False),
        "biases": rng.choice([-0.25, 0, 0.25], 2, replace=False),
    }


@problem.ask
def ask(words: list[float], weights: list[float], biases: list[float]) -> CodeQuestion:
    X = np.array([words]).T
    W_r, W_f, U_r, U_f = np.reshape(weights, (4, 1, 1))
    b, c = np.reshape(biases, (2, 1))
    return CodeQuestion(
        code.with_examples(Call(birnn_summary, X, W_r, W_f, b, U_r, U_f, c)),
        statement=r"""
            A bidirectional RNN reads the word vectors $x_1, \dots, x_L$ once in each direction,
            with separate parameters:

            $$h_t = \tanh(W_r h_{t-1} + W_f x_t + b), \qquad
            g_t = \tanh(U_r g_{t+1} + U_f x_t + c).$$

            Both start from zero: $h_0 = g_{L+1} = 0$. The **summary** joins two states, one from
            each direction: those that have read the whole sequence, with the forward one first.
        """,
        task=r"""
            Write `birnn_summary(X, W_r, W_f, b, U_r, U_f, c)`, returning the summary, of shape
            `(2H,)`.

            | Argument | Shape | Holds |
            |---|---|---|
            | `X` | `(L, d)` | The words, one in each row |
            | `W_r`, `U_r` | `(H, H)` | The recurrent weights |
            | `W_f`, `U_f` | `(H, d)` | The input weights |
            | `b`, `c` | `(H,)` | The biases |

            - All are float64, with entries between −3 and 3. Any size can be 1.
        """,
        hints=[
            "The backward pass is an ordinary RNN, run on the rows of `X` in reverse.",
            "Which words has $g_L$ seen? Which has $g_1$?",
        ],
        solution=r"""
            One loop serves both directions: start from zero, and update the state for each word.
            In the example, the forward pass gives $(h_1, h_2, h_3) = <<forward>>$. The backward
            pass starts afresh from $x_3$, and gives $(g_3, g_2, g_1) = <<backward>>$.

            The last state that each pass **computes** has read everything, so the summary is
            $[h_3; g_1]$. The state $g_3$ stands at the last position, but has seen only one word.
        """,
        values={
            "forward": tuple(rnn_states(X, W_r, W_f, b).ravel()),
            "backward": tuple(rnn_states(X[::-1], U_r, U_f, c).ravel()),
        },
        figures=[unrolled()],
    )


def unrolled() -> Figure:
    words = np.c_[np.arange(1, 4), np.zeros(3)]
    forward, backward = words + np.array([0, 1]), words - np.array([0, 1])
    return plot.figure(
        "Three words, each feeding a forward state h and a backward state g. The forward states "
        "are chained from left to right, and the backward states from right to left.",
        *(
            plot.boxes(row, [letter + index for index in "₁₂₃"])
            for letter, row in (("x", words), ("h", forward), ("g", backward))
        ),
        plot.arrows(np.r_[words, forward[:-1]], np.r_[forward, forward[1:]], "forward"),
        plot.arrows(np.r_[words, backward[1:]], np.r_[backward, backward[:-1]], "backward"),
        axes=False,
        xlim=(0.4, 3.6),
    )


def prefixes(X: Array, *parameters: Array) -> Stages:
    for t in range(1, len(X) + 1):
        yield f"the sequence cut short to `X[:{t}]`", Call(birnn_summary, X[:t], *parameters)


code = Code(
    functions=[birnn_summary],
    libraries=["numpy", "scipy"],
    stages=prefixes,
    solution='''
        import numpy as np


        def final_state(words, recurrent, incoming, bias):
            h = np.zeros(len(bias))
            for x in words:
                h = np.tanh(recurrent @ h + incoming @ x + bias)
            return h


        def birnn_summary(X, W_r, W_f, b, U_r, U_f, c):
            """Return the summary, of shape (2H,), with the forward half first."""
            forward = final_state(X, W_r, W_f, b)
            backward = final_state(X[::-1], U_r, U_f, c)
            return np.concatenate([forward, backward])
    ''',
)


def network(rng: Generator, L: int, d: int, H: int) -> Call:
    """Recurrent weights of norm about 1 remember early words, but do not magnify rounding."""

    def direction() -> tuple[Array, Array, Array]:
        rotation = np.linalg.qr(rng.normal(size=(H, H))).Q * rng.choice([-0.9, 0.9], H)
        signed = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], size=(H, d + 1)) / 10
        return rotation.round(1 if H < 4 else 2), signed[:, 1:], signed[:, 0] / 2

    while True:
        X = rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5], size=(L, d))
        call = Call(birnn_summary, X, *direction(), *direction())
        if np.abs(call.expected).max() > 0.1:
            return call


code.case_table(
    "Small enough to do by hand", network, [(2, 1, 1), (3, 1, 1), (2, 1, 2), (3, 2, 1), (2, 2, 2)]
)
code.case_table("One word", network, [(1, 1, 1), (1, 3, 1), (1, 1, 3), (1, 2, 4)])
code.case_table(
    "Equal and unequal sizes",
    network,
    [(3, 3, 3), (4, 4, 4), (5, 2, 3), (4, 6, 2), (3, 4, 8), (12, 3, 5), (40, 2, 6)],
    weight=2,
)


@code.cases("Zero words, palindromes and saturated units")
def special(rng: Generator) -> Cases:
    X, *parameters = network(rng, 4, 2, 3).arguments
    for words in (X * [[1], [0], [1], [0]], X * [[0], [1], [1], [1]], X[[0, 1, 2, 1, 0]]):
        yield Call(birnn_summary, words, *parameters)
    yield Call(birnn_summary, 2 * X, *(3 * parameter for parameter in parameters))
    # The largest words allowed, and then the largest input weights, with no unit saturated.
    X, W_r, W_f, b, U_r, U_f, c = network(rng, 3, 1, 2).arguments
    signs = np.array([[1.0], [-1], [1]])
    yield Call(birnn_summary, 3 * signs, W_r, W_f / 2, b, U_r, U_f / 2, c)
    yield Call(birnn_summary, signs / 5, W_r, 3 * np.sign(W_f), b, U_r, 3 * np.sign(U_f), c)


code.mistake(
    "backward-state-at-end",
    "The backward half is the state at the last position, which has read only the last word. "
    "The backward pass finishes at the first position.",
    {"X[::-1]": "X[-1:]"},
)
code.mistake(
    "state-not-reset",
    "The backward pass starts from the forward pass's last state. It should start from zero.",
    {"bias):": "bias, h=0):", "h = np.zeros": "h = h + np.zeros", "c)\n": "c, forward)\n"},
)
code.mistake(
    "negative-zero-index",
    "The backward pass reads the first word first, as `X[-0]` is `X[0]`. The last is `X[-1]`.",
    {"X[::-1]": "X[-np.arange(len(X))]"},
)
