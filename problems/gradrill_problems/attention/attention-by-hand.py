from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.attention import attention_weights
from gradrill_graders.references.softmax import softmax

problem = Problem(
    "Attention by hand",
    topic="attention",
    summary="Take one query through scores, weights and output, and then mask a key.",
    minutes=8,
    source="CS189 midterm review, part B",
    related=["attention-shapes", "code-attention", "transformer-facts"],
)

SCALED = r"the dot product $q^\top k_j$ **divided by** $\sqrt{d_k}$, for keys with $d_k$ entries"
UNSCALED = r"the plain dot product $q^\top k_j$, with **no scaling**"
# The three scores, as multiples of ln 2 or of ln 3, so that the weights are simple fractions.
POWERS = {2: [(0, 1, 2), (1, 2, 3), (0, 1, 3), (0, 2, 3), (-1, 1, 2)], 3: [(0, 1, 2), (1, 1, 2)]}


@problem.draw
def draw(rng: Generator) -> Parameters:
    scaled, base = rng.random() < 0.5, int(rng.choice([2, 2, 3]))
    query = rng.permutation([1, -1, 2, int(rng.integers(2))])
    keys = np.array(list(np.ndindex(4, 4, 4, 4))) - 1
    powers = rng.permutation(rng.choice(np.array(POWERS[base])))
    return {
        "scaled": scaled,
        "base": base,
        "query": query,
        "keys": [rng.choice(keys[keys @ query == power * (1 + scaled)]) for power in powers],
        "values": rng.integers(-3, 7, size=(3, rng.choice([2, 4]))),
        "masked": rng.integers(1, 4),
    }


def fractions(vector: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(entry).limit_denominator(1000) for entry in vector)


@problem.ask
def ask(
    scaled: bool,
    base: int,
    query: list[int],
    keys: list[list[int]],
    values: list[list[int]],
    masked: int,
) -> Question:
    q, K, V = np.log(base) * np.array(query), np.array(keys), np.array(values)
    divisor, seen = 2 if scaled else 1, np.arange(1, 4) != masked
    e = K @ q / divisor
    (alpha,) = attention_weights(q[None], K, scaled=scaled)
    (remaining,) = attention_weights(q[None], K[seen], scaled=scaled)

    scalings = [
        Mistake("scale-lost", K @ q, r"This question divides the dot products by $\sqrt{d_k}$."),
        Mistake("root-lost", K @ q / 4, "Divide by the square root of $d_k$, not by $d_k$."),
    ]
    unasked = Mistake("scaled-unasked", e / 2, "This question does not scale the dot products.")
    scores = Part(
        "Find the three scores.",
        Matrix(e, called="scores"),
        mistakes=[
            *(scalings if scaled else [unasked]),
            Mistake("factor-lost", e / np.log(base), r"Keep the factor $\ln <<base>>$ of $q$."),
        ],
        hints=[
            "Take the dot product of $q$ with each row of $K$, and leave it as a multiple of "
            r"$\ln <<base>>$."
        ],
        solution=r"""
            The dot products are $<<products>> \ln <<base>>$.<<halving>>

            **Where marks are lost.** Read whether the question scales its scores. The CS189 review
            does not, and a transformer does.
        """,
    )
    weights = Part(
        "Find the three attention weights.",
        Matrix(alpha, called="weights"),
        marks=2,
        uses=[scores],
        carry=lambda own: Matrix(softmax(own)) if np.ptp(own) else None,
        mistakes=[
            Mistake("no-softmax", e / e.sum(), "Exponentiate the scores before you normalise."),
            Mistake("unnormalised", np.exp(e), "The weights must sum to 1."),
            Mistake("exponent-sign", softmax(-e), "A higher score earns a greater weight."),
        ],
        hints=[r"Note that $e^{m \ln <<base>>} = <<base>>^m$."],
        solution=r"""
            The scores have the exponentials $<<exponentials>>$. Dividing by their sum gives
            $\alpha = <<alpha>>$.

            **Where marks are lost.** Exponentiate first, and then normalise. A score of 0 still
            gets some weight.
        """,
    )
    output = Part(
        "Find the output.",
        Matrix(alpha @ V, called="output"),
        marks=2,
        uses=[weights],
        carry=lambda own: Matrix(own @ V) if np.count_nonzero(own) > 1 else None,
        mistakes=[
            Mistake(
                "keys-averaged",
                alpha @ K,
                "You averaged the keys. They only set the weights, which then mix the values.",
            ),
            Mistake("no-softmax", e @ V, "Mix the values by their weights, not by the raw scores."),
            Mistake(
                "hard-attention",
                V[e.argmax()],
                "That is the best key's value alone. Every value contributes, by its weight.",
            ),
            Mistake(
                "averaged-twice", alpha @ V / 3, "The weights sum to 1, so do not divide by 3."
            ),
        ],
        hints=["The output is a weighted average, so it has as many entries as one value."],
        solution=r"""
            The output is $V^\top \alpha = \sum_j \alpha_j v_j = <<output>>$.

            **Where marks are lost.** It is the values that are averaged, and not the keys. The
            weights already sum to 1.
        """,
    )
    masking = Part(
        "Key <<masked>> is now masked, so that the query cannot attend to it. Find the output.",
        Matrix(remaining @ V[seen], called="output"),
        marks=2,
        uses=[weights],
        carry=lambda own: Matrix(own[seen] @ V[seen] / own[seen].sum()) if own.all() else None,
        mistakes=[
            Mistake(
                "masked-after-softmax",
                alpha[seen] @ V[seen],
                "The weights that remain no longer sum to 1. Mask before the softmax.",
            ),
            Mistake(
                "masked-with-zero",
                softmax(e * seen) @ V,
                r"A score of 0 still earns weight, as $e^0 = 1$. A masked score is $-\infty$.",
            ),
        ],
        hints=[
            "Which score would give a key a weight of exactly 0? What of the other weights then?"
        ],
        solution=r"""
            Score <<masked>> becomes $-\infty$, whose exponential is 0. The other two keys share all
            the weight, as $<<remaining>>$, and the output is $<<masked_output>>$.

            **Where marks are lost.** A score of 0 is not a mask. Zeroing a weight after the softmax
            leaves the rest summing to less than 1.
        """,
    )
    return Question(
        statement=r"""
            A query $q$ attends to three keys $k_j$, the rows of $K$. Their values are the rows
            of $V$:

            $$q = (\ln <<base>>) <<query>>, \qquad K = <<K>>, \qquad V = <<V>>.$$

            The score of key $j$ is <<rule>>. The softmax runs over the keys. Give each answer as a
            vector, exactly or to three significant figures.
        """,
        parts=[scores, weights, output, masking],
        hints=["Attention is a weighted average, whose weights are positive and sum to 1."],
        solution="""
            The keys decide how much weight each position gets, and the values are what is averaged.
        """,
        values={
            "K": K,
            "V": V,
            "rule": SCALED if scaled else UNSCALED,
            "products": tuple(K @ query),
            "halving": r" The scores are half of these, as $\sqrt{d_k} = 2$." * scaled,
            "exponentials": fractions(np.exp(e)),
            "alpha": fractions(alpha),
            "output": fractions(alpha @ V),
            "remaining": fractions(remaining),
            "masked_output": fractions(remaining @ V[seen]),
        },
        solution_figures=[
            plot.figure(
                "The weights of the three keys, with and without the mask. Masking a key raises "
                "the other two in proportion.",
                plot.heatmap(
                    [alpha, np.insert(remaining, masked - 1, 0)],
                    rows=["no mask", "masked"],
                    columns=["key 1", "key 2", "key 3"],
                ),
                title="Attention weights",
            )
        ],
    )
