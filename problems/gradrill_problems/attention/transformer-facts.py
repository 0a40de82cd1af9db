from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem(
    "Transformers: find the false claim",
    topic="attention",
    summary="Spot what is wrong among claims about attention and the model built from it.",
    minutes=4,
    kind="concept",
    source="CS189 midterm review, part B",
    related=["attention-shapes", "transformer-order", "positional-encoding", "code-multihead"],
)

ATTENTION = [
    true(
        "A query must have the same width as the keys that it is scored against.",
        "The score is their dot product.",
    ),
    true(
        "There must be exactly as many values as there are keys.",
        "Each key sets the weight of one value.",
    ),
    true(
        "A head's output always lies in the convex hull of its values.",
        "The weights are non-negative and sum to 1.",
    ),
    true(
        "Adding one constant to all of a query's scores leaves its weights unchanged.",
        "It multiplies the softmax's numerator and denominator alike.",
    ),
    true(
        r"Dividing by $\sqrt{d_k}$ helps to keep the softmax from saturating.",
        "With independent entries of mean 0 and variance 1, a dot product has variance $d_k$.",
    ),
    true(
        "Shuffling the keys, together with their values, leaves an unmasked output unchanged.",
        "The output is a sum over the pairs, in whatever order.",
    ),
    true(
        "Doubling a sequence's length quadruples the number of scores in self-attention.",
        "Every position is scored against every position.",
    ),
    true(
        "The heads of one layer can all be computed at the same time.",
        "Each reads the layer's input, and none reads another's output.",
    ),
    false(
        "A value must have the same width as the key that it is paired with.",
        "Values never enter a dot product with a query or a key, so $d_v$ is free.",
        "value-width-tied",
    ),
    false(
        "There must be exactly as many queries as there are keys.",
        "In cross-attention they come from two sequences, of any lengths.",
        "self-attention-assumed",
    ),
    false(
        "In self-attention, token $i$ gives token $j$ the same weight as $j$ gives $i$.",
        "Queries and keys have different projections, and each row is normalised separately.",
        "weights-symmetric",
    ),
    false(
        "The weights that one key receives from all the queries sum to 1.",
        "The softmax runs over the keys, so it is each query's weights that sum to 1.",
        "wrong-axis",
    ),
    false(
        "A key whose score is exactly zero contributes nothing to the output.",
        r"Its weight is proportional to $e^0 = 1$. It takes $-\infty$ to remove a key.",
        "masked-with-zero",
    ),
    false(
        "Doubling all of a query's scores leaves its weights unchanged.",
        "It squares the ratio of any two weights, which sharpens the distribution.",
        "softmax-scale-free",
    ),
    false(
        "In self-attention, a token always gives its largest weight to itself.",
        "Its query and its key are different projections, which need not be aligned.",
        "self-weight-largest",
    ),
]
MODEL = [
    true(
        "A causal mask lets a position attend only to itself and to earlier positions.",
        "So what it predicts cannot depend on the tokens that are still to come.",
    ),
    true(
        "The encoder learns of word order only from the positional encodings.",
        "Unmasked attention and the other sublayers all treat the tokens as a set.",
    ),
    true(
        "Within a layer, the same projection matrices are used at every position.",
        "The weights are shared over positions, as a convolution's are.",
    ),
    true(
        "The feed-forward sublayer never passes information between positions.",
        "It is applied to each position's vector separately.",
    ),
    true(
        "The decoder generates a new sequence one token at a time.",
        "Each token that it chooses is part of the input for the next.",
    ),
    true(
        "The output of each sublayer must be as wide as its input.",
        "The residual connection adds the two.",
    ),
    true(
        "In cross-attention, a target position can see the whole source sentence.",
        "The source is known in full from the start, so it needs no causal mask.",
    ),
    false(
        "An encoder layer needs its output at one position to compute that at the next.",
        "That describes a recurrent network. Attention computes all the positions at once.",
        "attention-is-recurrent",
    ),
    false(
        "Training needs a separate pass through the decoder for each target token.",
        "The true tokens are fed in together, and the mask keeps each prediction honest.",
        "attention-is-recurrent",
    ),
    false(
        "Layer normalisation takes its mean and variance over the examples in a batch.",
        "That is batch normalisation. This uses the features of one token.",
        "batch-for-layer-norm",
    ),
    false(
        "The heads of a layer share one set of query, key and value matrices.",
        "Each has its own. Otherwise they would all compute the same thing.",
        "heads-shared",
    ),
    false(
        "Two distant tokens can affect each other only after several encoder layers.",
        "Every query meets every key, so one layer joins any two positions.",
        "attention-is-local",
    ),
    false(
        "The attention weights are parameters, and never change once training ends.",
        "The projections are the parameters. The weights are computed afresh from each input.",
        "weights-as-parameters",
    ),
    false(
        "The sinusoidal encodings add trainable parameters for each position.",
        "They come from a fixed formula, and nothing in them is learnt.",
        "encodings-learnt",
    ),
]


@problem.ask
def ask() -> Question:
    return Question(
        statement=r"""
            Consider the standard encoder-decoder transformer, with sinusoidal positional encodings
            and no dropout. Each head computes $\operatorname{softmax}(QK^\top / \sqrt{d_k}) V$,
            where the rows of $Q$, $K$ and $V$ are the queries, keys and values. The entries of
            $QK^\top / \sqrt{d_k}$ are the **scores**, and the softmax turns them into **weights**.

            A claim is true only if it holds in general. In each part, exactly one is false.
        """,
        parts=[
            Part(
                "Which claim about attention is **false**?", Choice(ATTENTION, show=4, pick=False)
            ),
            Part("Which claim about the model is **false**?", Choice(MODEL, show=4, pick=False)),
        ],
        hints=[
            "Write down the shapes of $Q$, $K$ and $V$. Which of their sizes have to agree?",
            "Try a claim on two tokens. What does each output depend on, and what is learnt?",
        ],
        solution=r"""
            **Attention.** With $T$ queries and $S$ keys, $QK^\top$ is $T \times S$. So queries and
            keys share a width, keys and values share a count, and nothing else is tied. The softmax
            makes each row a distribution over the keys. It ignores a shift of the scores, but not
            a scaling, and only a score of $-\infty$ gives no weight. The matrix need be neither
            symmetric nor largest on its diagonal.

            **The model.** Nothing is recurrent: a layer computes all its positions and heads at
            once, and joins any two positions directly. Its parameters are shared over positions
            but not over heads, and the weights are recomputed for each input. The feed-forward
            sublayer and layer normalisation act on each token alone. Order therefore has to be
            added, by fixed encodings. The causal mask lets the decoder train on a whole sentence
            in one pass, though it generates one token at a time.
        """,
    )
