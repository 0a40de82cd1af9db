from functools import partial

import numpy as np

from gradrill_graders.answers import Mistake, Shape
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Shapes in an attention layer",
    topic="attention",
    summary="Follow the shapes through one head, and then through all the heads together.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    related=["attention-by-hand", "code-multihead", "transformer-facts"],
)

# The system, what does the attending, and what is attended to.
SETTINGS = [
    ("a translation model", "target words", "source words"),
    ("an image captioner", "caption words", "image patches"),
    ("a speech recogniser", "transcript tokens", "audio frames"),
    ("a reading model", "question words", "passage words"),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    # No two sizes are equal, so that a shape shows where each of its lengths came from.
    T, S = rng.choice([7, 9, 10, 11, 13, 15, 20, 25], 2, replace=False)
    d_k, d_v = rng.choice([16, 24, 32, 48, 64], 2, replace=False)
    return {
        "setting": rng.integers(len(SETTINGS)),
        "T": T,
        "S": S,
        "d": rng.choice([100, 200, 300]),
        "d_k": d_k,
        "d_v": d_v,
        "h": rng.choice([4, 6, 8]),
    }


def head() -> Figure:
    at = {"X": (0, 2), "Y": (0, 0.5), "Q": (1, 2), "K": (1, 1), "V": (1, 0)}
    at |= {"weights": (2, 1.5), "output": (3, 0.75)}
    edges = ["X Q", "Y K", "Y V", "Q weights", "K weights", "weights output", "V output"]
    starts, ends = np.array([[at[name] for name in edge.split()] for edge in edges]).swapaxes(0, 1)
    return plot.figure(
        "One head. X gives Q, and Y gives K and V. Q and K give the weights, and the weights and "
        "V give the output.",
        plot.boxes(list(at.values()), at),
        plot.arrows(starts, ends),
        title="One head",
        axes=False,
    )


@problem.ask
def ask(setting: int, T: int, S: int, d: int, d_k: int, d_v: int, h: int) -> Question:
    shape = partial(Shape, symbols={"T": T, "S": S, "d": d, "d_k": d_k, "d_v": d_v, "h": h})
    system, askers, sources = SETTINGS[setting]
    key_width = "The keys' width is summed away in the scores. What gets mixed is the values."
    per_query = "There is one output for each query, however many keys it looks at."

    keys = Part(
        "What is the shape of $K$ in one head?",
        shape([S, d_k]),
        mistakes=[
            Mistake("queries-for-keys", [T, d_k], "The keys come from what is attended to."),
            Mistake("projection-lost", [S, d], "That is $Y$, before it is projected."),
            Mistake("weights-for-activations", [d, d_k], "That is $W_K$, which multiplies $Y$."),
        ],
        hints=["Which sequence gives the keys? What must a key's width match?"],
        solution=r"""
            There is a key for each of the <<S>> rows of $Y$. It must be as wide as a query, so that
            the two have a dot product. So $K$ is $<<S>> \times <<d_k>>$.

            **Where marks are lost.** The keys come from what is attended to, and $W_K$ has changed
            their width.
        """,
    )
    weights = Part(
        "What is the shape of one head's matrix of attention weights, whose rows sum to 1?",
        shape([T, S]),
        marks=2,
        mistakes=[
            Mistake(
                "keys-by-queries",
                [S, T],
                "A row holds one query's weights, and has an entry for each key.",
            ),
            Mistake("self-attention-assumed", [T, T], "Here the keys come from another sequence."),
            Mistake("features-compared", [d_k, d_k], "Attention compares positions, not features."),
        ],
        hints=["Every query is scored against every key."],
        solution=r"""
            $Q$ is $<<T>> \times <<d_k>>$ and $K^\top$ is $<<d_k>> \times <<S>>$. So the scores
            $QK^\top$ are $<<T>> \times <<S>>$, and the softmax keeps that shape.

            **Where marks are lost.** A row sums to 1 over the keys, so it is the queries that index
            the rows.
        """,
    )
    output = Part(
        "What is the shape of one head's output?",
        shape([T, d_v]),
        marks=2,
        mistakes=[
            Mistake("key-width-for-value-width", [T, d_k], key_width),
            Mistake("keys-for-queries", [S, d_v], per_query),
            Mistake("projection-lost", [T, d], "A head returns to width $d$ only through $W_O$."),
        ],
        hints=["Each query takes an average of the values."],
        solution=r"""
            $V$ is $<<S>> \times <<d_v>>$, so the weights times $V$ are $<<T>> \times <<d_v>>$.
            There is one row for each query.

            **Where marks are lost.** The width is that of a value. The keys' width was summed away
            in the scores.
        """,
    )
    merging = Part(
        "What is the shape of $W_O$?",
        shape([h * d_v, d]),
        uses=[output],
        carry=lambda own: shape([h * own[1], d]),
        mistakes=[
            Mistake("key-width-for-value-width", [h * d_k, d], key_width),
            Mistake("heads-lost", [d_v, d], "$W_O$ acts on all the heads' outputs side by side."),
            Mistake("square-assumed", [d, d], "Here the heads' widths do not add up to $d$."),
        ],
        hints=["How wide are all the heads' outputs, side by side?"],
        solution=r"""
            Side by side the heads have width $h d_v = <<width>>$, so $W_O$ is
            $<<width>> \times <<d>>$.

            **Where marks are lost.** Here the heads' widths do not add up to $d$, so $W_O$ is not
            square.
        """,
    )
    itself = Part(
        "The same layer is now used for **self**-attention over the <<sources>>. What is the shape "
        "of one head's matrix of attention weights?",
        shape([S, S]),
        mistakes=[
            Mistake("queries-for-keys", [T, T], "The <<askers>> play no part now."),
            Mistake("output-for-weights", [S, d_v], "That is the head's output."),
        ],
        hints=["Where do the queries come from now?"],
        solution=r"""
            Queries and keys now both come from $Y$, giving $<<S>> \times <<S>>$. The layer's
            parameters still fit, because none of them depends on a sequence's length.

            **Where marks are lost.** The length $T$ plays no part now.
        """,
    )
    return Question(
        statement=r"""
            In <<system>>, $T = <<T>>$ <<askers>> attend to $S = <<S>>$ <<sources>>. Each is a row
            of width $d = <<d>>$: the <<askers>> in $X$, and the <<sources>> in $Y$.

            The layer has $h = <<h>>$ heads. Each forms $Q = XW_Q$, $K = YW_K$ and $V = YW_V$,
            with queries of width $d_k = <<d_k>>$ and values of width $d_v = <<d_v>>$. The heads'
            outputs are put side by side, and multiplied on the right by $W_O$ to restore the
            width $d$.

            There is no batch axis. Give each shape as (rows, columns), in numbers or symbols.
        """,
        parts=[keys, weights, output, merging, itself],
        hints=["Write down the shapes of $Q$, $K$ and $V$ first. Which two must share a width?"],
        solution="""
            Queries and keys must share a width, and keys and values must share a length. Every
            other size is free.
        """,
        values={"system": system, "askers": askers, "sources": sources, "width": h * d_v},
        figures=[head()],
    )
