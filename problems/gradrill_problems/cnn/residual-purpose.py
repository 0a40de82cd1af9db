from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Why skip connections help",
    topic="cnn",
    summary="Tell the real benefits of residual connections from plausible false ones.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["residual-jacobian", "code-residual-block", "torch-residual-block"],
)

# Either of these would answer the other, so a variant's pool has just one.
IDENTITY = [
    true(
        "They make it easy for a block to learn the identity, if it is not needed.",
        "The branch has only to output zero, which is easier than copying its input.",
    ),
    false(
        "They stop a block from learning the identity, so that no layer is wasted.",
        "They make the identity easy: the branch has only to output zero.",
        "blocks-identity",
    ),
]
STATEMENTS = [
    true(
        "They give the gradient a route to early layers that passes through no weights.",
        "The sum hands its gradient unchanged to the skip, as well as to the branch.",
    ),
    true(
        "They let the branch learn only a correction to its input, not the whole output.",
        "The branch has to supply just the residual, $y - x$, which gives the block its name.",
    ),
    true(
        "In experiments, they make the loss surface of a deep network smoother.",
        "Slices through the loss look far less chaotic with skips, which suits gradient descent.",
    ),
    true(
        "They make it practical to train networks with a hundred layers or more.",
        "Plain stacks tend to train worse beyond a few dozen layers. Residual ones keep improving.",
    ),
    true(
        "They keep a signal flowing through a block even when all its ReLUs are off.",
        "The branch then gives a constant, but the input still reaches the output by the skip.",
    ),
    true(
        "They make the stack's output the sum of its input and all its branches' outputs.",
        "Each block adds its branch's output to what it is given, and passes the total on.",
    ),
    false(
        "They shrink the gradient at each block, which keeps it from exploding.",
        "A skip adds a term to the gradient. It guards against vanishing, not against growth.",
        "shrinks-gradients",
    ),
    false(
        "They let the weights at different positions of one filter exchange information.",
        "A skip joins a block's input to its output. It does nothing within a filter.",
        "mixes-filter-positions",
    ),
    false(
        "They reduce the number of parameters, since some layers can be bypassed.",
        "The branch keeps all its weights. An identity skip adds none and removes none.",
        "fewer-parameters",
    ),
    false(
        "They make the loss convex in the weights, so that it has no poor local minima.",
        "The weights of different layers still multiply one another, so the loss is not convex.",
        "made-convex",
    ),
    false(
        "They save time in the forward pass, since a skipped branch is not evaluated.",
        "Both routes are evaluated for each input, and the results are added.",
        "branch-not-run",
    ),
    false(
        "They can stand in for the activations, as the sum makes the block non-linear.",
        "If the branch is affine, so is its sum with the input. Activations are still needed.",
        "sum-non-linear",
    ),
    false(
        "They widen the output, by placing the block's input beside the branch's channels.",
        "That is concatenation. A residual block adds, so its output has the shape of its input.",
        "concatenated",
    ),
    false(
        "They keep the variance of the activations the same from one block to the next.",
        "Adding a branch usually raises the variance, which is one reason to normalise as well.",
        "variance-kept",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"identity": rng.integers(len(IDENTITY))}


@problem.ask
def ask(identity: int) -> Question:
    x, branch, skip, join, y = (0, 0), (1.5, -1), (1.5, 1), (3, 0), (4, 0)
    return Question(
        statement="""
            A residual block computes $y = x + F(x)$. The **branch** $F$ is a few layers with
            weights and ReLUs, and ends in a linear layer. The term $x$ is the **skip connection**.
            Compare a deep stack of these blocks with the same stack without the skips.
        """,
        parts=[
            Part(
                "Which of these are true of skip connections?",
                Choice([IDENTITY[identity], *STATEMENTS], many=True, show=5),
            )
        ],
        figures=[
            plot.figure(
                "The input x goes through the branch F to a sum, and also round the branch, "
                "straight to that sum. The sum gives y.",
                plot.boxes([x, branch, skip, join, y], ["x", "branch F", "skip", "+", "y"]),
                plot.arrows([x, x, branch, skip, join], [branch, skip, join, join, y]),
                axes=False,
            )
        ],
        hints=[
            "What does the block compute if the branch outputs zero?",
            "Differentiate $x + F(x)$. Which term does not depend on the weights?",
        ],
        solution=r"""
            Skip connections help mainly by making a deep network easier to **optimise**.

            **Forwards,** a block whose branch gives zero is the identity. So extra depth need do
            no harm, and each branch learns only a correction to what it is given.

            **Backwards,** the block's Jacobian is $I + \partial F / \partial x$. The $I$ carries
            the gradient to early layers even when the branches pass on very little. In practice
            the loss is smoother too, though still not convex.

            The skip is just an addition. It has no parameters, saves no work, supplies no
            non-linearity and does not change what happens inside a filter. Nor does it stop
            activations or gradients from growing.
        """,
    )
