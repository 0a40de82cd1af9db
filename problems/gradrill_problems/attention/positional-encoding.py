from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, Number, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.attention import positional_encoding

problem = Problem(
    "Sinusoidal positional encodings",
    topic="attention",
    summary="Encode one position, compare two, and say why a transformer needs to.",
    minutes=8,
    source="CS189 midterm review, part B",
    related=["code-positional-encoding", "transformer-facts", "transformer-order"],
)

# Widths and bases for which each frequency is a whole fraction of the one before.
SIZES = [(4, 10000), (8, 10000), (4, 100), (6, 1000), (6, 64)]
GAPS = [2, 4, 5, 6, 7, 8]  # none makes a dot product close to zero
PURPOSE = [
    true(
        "Without it, shuffling the tokens would merely shuffle their outputs.",
        "Each output is a sum over all the tokens, and a sum has no order.",
    ),
    true(
        "Without it, two copies of a word in a sentence would get the same output.",
        "They would have the same query, and would see the same keys and values.",
    ),
    true(
        "Without it, a score could not depend on how far apart two tokens are.",
        "A score is computed from the two tokens' vectors and from nothing else.",
    ),
    true(
        "Without it, the mean output would be the same for a sentence and its reverse.",
        "Reversing the tokens reverses the outputs, which leaves their mean as it was.",
    ),
    false(
        "Without it, a token could attend only to the tokens that come before it.",
        "It sees them all, with or without the encoding. Hiding the future is the job of a mask.",
        "encoding-as-mask",
    ),
    false(
        "Without it, the attention weights of a query would not sum to 1.",
        "The softmax makes them sum to 1, whatever the scores are.",
        "encoding-as-normaliser",
    ),
    false(
        "Without it, the layer could not accept sentences of different lengths.",
        "The same projections serve every position, so any length fits already.",
        "encoding-as-padding",
    ),
    false(
        "Without it, the tokens would have to be processed one after another.",
        "Attention treats all the positions at once, with or without it.",
        "attention-is-recurrent",
    ),
    false(
        "Without it, a token could attend only to its nearest neighbours.",
        "Every query meets every key. The layer would not even know which are near.",
        "attention-is-local",
    ),
    false(
        "Without it, every token in a sentence would get the same weight.",
        "The scores would still depend on the tokens' content.",
        "content-ignored",
    ),
    false(
        "Without it, the queries and the keys would have different widths.",
        "Their widths are set by the projections. Adding a vector changes no width.",
        "encoding-changes-width",
    ),
    false(
        "Without it, the last tokens of a sentence would outweigh the first.",
        "That is a habit of recurrent networks. Attention would treat all positions alike.",
        "attention-is-recurrent",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    d, base = SIZES[rng.choice(len(SIZES), p=[0.4, 0.3, 0.1, 0.1, 0.1])]
    return {"d": d, "base": base, "t": rng.integers(2, 41), "gap": rng.choice(GAPS)}


def interleaved(angles: Array) -> Array:
    return np.column_stack([np.sin(angles), np.cos(angles)]).ravel()


@problem.ask
def ask(d: int, base: int, t: int, gap: int) -> Question:
    table, ratio = positional_encoding(t + gap + 1, d, base), round(base ** (2 / d))
    exact = [Fraction(1, ratio**i) for i in range(d // 2)]
    omega = np.array(exact, dtype=float)
    slips = [
        ("index-from-one", omega / ratio, "Here the index $i$ starts at 0, not at 1."),
        ("exponent-halved", np.sqrt(omega), "The exponent is $2i/d$, not $i/d$."),
        ("frequency-inverted", 1 / omega, "The power of the base divides. It does not multiply."),
    ]

    frequencies = Part(
        r"List the frequencies $\omega_i$, in order of $i$.",
        Matrix(omega),
        mistakes=[Mistake(*slip) for slip in slips],
        hints=[
            "Each frequency fills two entries. How many frequencies are there, and which is first?"
        ],
        solution=r"""
            The index runs from 0 to <<last>>, and each step divides by
            $<<base>>^{2/<<d>>} = <<ratio>>$, so $\omega = <<omega>>$.

            **Where marks are lost.** The exponent is $2i/d$, and there are only $d/2$ frequencies.

            **The CS189 review** counts $i$ from 1. We count from 0, as is usual, so the first
            frequency is 1.
        """,
    )
    vector = Part(
        "Find $p(<<t>>)$.",
        Matrix(table[t]),
        marks=2,
        uses=[frequencies],
        carry=lambda own: Matrix(interleaved(t * own)) if own.all() else None,
        mistakes=[
            *(Mistake(id, interleaved(t * wrong), why) for id, wrong, why in slips),
            Mistake(
                "halves",
                np.r_[table[t, ::2], table[t, 1::2]],
                "The sines and cosines alternate. They do not fill a half each.",
            ),
            Mistake(
                "sin-cos-swapped",
                table[t].reshape(-1, 2)[:, ::-1].ravel(),
                "Entries count from 0, so each pair starts with its sine.",
            ),
            Mistake("degrees", interleaved(np.radians(t * omega)), "The angles are in radians."),
        ],
        hints=[
            "Multiply each frequency by the position. Each angle gives two entries, side by side."
        ],
        solution=r"""
            The angles $\omega_i t$ are $<<angles>>$. Taking the sine and then the cosine of each
            gives

            $$p(<<t>>) = <<vector>>.$$

            **Where marks are lost.** The sines and cosines alternate, and the angles are in
            radians.
        """,
    )
    similarity = Part(
        "Find the dot product of $p(<<t>>)$ and $p(<<later>>)$.",
        # The allowance is for adding up terms that were each rounded to three decimals.
        Number(table[t] @ table[t + gap], absolute=0.01, called="dot product"),
        marks=2,
        uses=[frequencies],
        carry=lambda own: Number(np.cos(gap * own).sum(), absolute=0.01) if own.all() else None,
        mistakes=[
            Mistake(
                "angles-added",
                np.cos((2 * t + gap) * omega).sum(),
                r"Check the identity: $\cos(A + B)$ has a minus between its two products.",
            ),
            Mistake("degrees", np.cos(np.radians(gap * omega)).sum(), "The angles are in radians."),
        ],
        hints=[
            r"For the dot product, take one pair at a time: what is $\sin A \sin B + \cos A \cos "
            "B$?"
        ],
        solution=r"""
            Each pair contributes $\sin A \sin B + \cos A \cos B = \cos(A - B)$, so the dot product
            is $\sum_i \cos(<<gap>> \omega_i) = <<similarity>>$. It depends on the distance between
            the positions, and not on where they are.

            **Where marks are lost.** The identity has the difference of the angles, and not their
            sum.
        """,
    )
    purpose = Part(
        "The encoded tokens go into self-attention with no mask. Why is the encoding needed?",
        Choice(PURPOSE, show=4),
        hints=["What happens to the outputs if the tokens are shuffled?"],
        solution="""
            Unmasked attention treats its input as a set: shuffle the tokens, and the outputs are
            shuffled to match. Order has to be written into the vectors themselves.

            **Where marks are lost.** Attention can already reach any token and take any length.
            What it lacks is order.
        """,
    )
    return Question(
        statement=r"""
            A transformer of width $d = <<d>>$ adds the vector $p(t)$ to the embedding of the token
            at position $t$. Its entries come in pairs:

            $$p(t)_{2i} = \sin(\omega_i t), \qquad p(t)_{2i+1} = \cos(\omega_i t), \qquad
            \omega_i = \frac{1}{<<base>>^{2i/d}}.$$

            Positions, entries and the index $i$ all **count from 0**, and angles are in radians.
            Give three significant figures, or leave terms such as `sin(0.5)` unevaluated.
        """,
        parts=[frequencies, vector, similarity, purpose],
        hints=[
            "Think of each pair of entries as the hand of a clock, which turns at its own speed."
        ],
        solution="""
            Fast pairs tell neighbouring positions apart, and slow pairs tell distant ones apart.
        """,
        values={
            "later": t + gap,
            "last": d // 2 - 1,
            "ratio": ratio,
            "omega": tuple(exact),
            "angles": tuple(t * omega),
            "vector": tuple(table[t]),
            "similarity": table[t] @ table[t + gap],
        },
        figures=[
            plot.figure(
                "The encodings of a wider model as a table, with a row for each position. The "
                "first columns oscillate quickly down the table, and later ones ever more slowly.",
                plot.heatmap(positional_encoding(40, 32, base), numbers=False),
                title="A wider model, d = 32 (blue is positive)",
                x="entry, from 0 at the left",
                y="position, from 0 at the top",
            )
        ],
    )
