from gradrill_graders.answers import Choice, Order, Step, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "A transformer decoder, in order",
    topic="attention",
    summary="Assemble the decoder from its steps, and say what each attention sublayer reads.",
    minutes=6,
    kind="concept",
    source="Extends the CS189 midterm review, part B",
    related=["transformer-facts", "attention-shapes", "code-multihead"],
)

GOALS = {
    "predict": "find, at every target position, the probabilities of the token that follows",
    "generate": "extend the target by one token, greedily",
    "train": "compute the training loss on a known target",
}
UNMASKED = Step(
    "Apply self-attention to the target, with no mask.",
    "Each position could then read the token that it is meant to predict.",
    "future-leaks",
)
DISTRACTORS = [
    Step(
        "Apply cross-attention, with a causal mask on the source.",
        "The whole source is known from the start, so none of it is hidden.",
        "source-masked",
    ),
    Step(
        "Normalise the feed-forward network's output, then add its input.",
        "In a post-norm layer it is the sum that is normalised.",
        "norm-before-add",
    ),
    Step(
        "Pass each position's state on to the next position, in turn.",
        "There is no recurrence. Positions communicate through attention.",
        "attention-is-recurrent",
    ),
    Step(
        "Take a softmax over the positions.",
        "Each position predicts a token, so its distribution is over the vocabulary.",
        "wrong-axis",
    ),
    Step(
        "Add the encoder's output to the target's embeddings.",
        "The two can differ in length. The source comes in through attention.",
        "encoder-added",
    ),
]
ORIGINS = [
    true(
        "Queries from the decoder; keys and values from the encoder.",
        "Each target position asks, and the source is what it looks up.",
    ),
    false(
        "Queries from the encoder; keys and values from the decoder.",
        "There is one output for each query, and the decoder needs one for each target position.",
        "encoder-gives-queries",
    ),
    false(
        "Queries and keys from the encoder; values from the decoder.",
        "The weights would ignore the target, and there would be an output for each source token.",
        "encoder-gives-queries",
    ),
    false(
        "Queries and keys from the decoder; values from the encoder.",
        "Each key is paired with a value, so the two come from the same sequence.",
        "keys-and-values-split",
    ),
    false(
        "Queries and values from the decoder; keys from the encoder.",
        "Each key is paired with a value, so the two come from the same sequence.",
        "keys-and-values-split",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"goal": rng.choice(list(GOALS)), "encoded": rng.random() < 0.5}


def add_and_norm(sublayer: str) -> Step:
    return Step(
        f"Add the {sublayer}'s input to its output, then normalise.",
        "Each sublayer is followed at once by its residual sum and normalisation.",
        "add-and-norm-lost",
    )


@problem.ask
def ask(goal: str, encoded: bool) -> Question:
    steps = [
        Step("Embed the target tokens.", "Tokens must become vectors first."),
        Step(
            "Add positional encodings to the target.",
            "Positions go in before any attention, so that the scores can use them.",
            "positions-late",
        ),
        Step(
            "Apply self-attention to the target, with a causal mask.",
            "The first sublayer lets each position gather the target so far.",
            "sublayers-swapped",
        ),
        add_and_norm("self-attention"),
    ]
    needs = steps[-1:]
    if not encoded:  # the encoder may run at any time before its output is read
        steps.append(Step("Run the encoder on the source.", "The source is not encoded.", after=[]))
        needs.append(steps[-1])
    steps += [
        Step(
            "Apply cross-attention, with the whole source visible.",
            "The source is consulted between the other two sublayers.",
            "sublayers-swapped",
            after=needs,
        ),
        add_and_norm("cross-attention"),
        Step(
            "Apply the feed-forward network to each position.",
            "The layer has a third sublayer, which works on what attention has gathered.",
        ),
        add_and_norm("feed-forward network"),
        Step(
            "Map linearly to one logit for each token in the vocabulary.",
            "The vectors still have the model's width, not the vocabulary's.",
        ),
        Step("Take a softmax over the vocabulary.", "Logits are not yet probabilities."),
    ]
    if goal == "generate":
        steps.append(Step("Append the token with the highest probability at the last position."))
    elif goal == "train":
        steps.append(Step("Sum the negative log-probabilities of the true next tokens."))
    # Generating uses only the last position, which in one layer the mask does not affect.
    distractors = DISTRACTORS if goal == "generate" else [UNMASKED, *DISTRACTORS]

    return Question(
        statement="""
            A standard encoder-decoder transformer translates a **source** sentence into a
            **target** sentence. Its decoder has one layer, in the original **post-norm**
            arrangement. <<start>> You are to <<aim>>.
        """,
        parts=[
            Part(
                "Put the steps in an order that works. Leave out those that do not belong.",
                Order(steps, distractors, show=3),
                marks=3,
            ),
            Part(
                "In the cross-attention, where do the queries, keys and values come from?",
                Choice(ORIGINS, show=4),
            ),
        ],
        hints=[
            "The layer has three sublayers, and the same thing happens after each of them.",
            "A position should know the target so far before it looks into the source.",
            "Attention gives one output for each query. How many outputs does the decoder need?",
        ],
        solution="**(a)** One order that works is:\n\n"
        + "\n".join(f"1. {step.text}" for step in steps)
        + "\n\n**(b)** The decoder needs an output for each target position, so it supplies the "
        "queries. The encoder's output supplies both the keys and the values.",
        values={
            "aim": GOALS[goal],
            "start": f"The source has {'already' if encoded else 'not yet'} been encoded.",
        },
    )
