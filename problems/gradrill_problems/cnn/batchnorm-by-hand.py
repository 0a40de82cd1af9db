import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question
from gradrill_graders.references import Array
from gradrill_graders.references.normalisation import batch_norm

problem = Problem(
    "Batch normalisation by hand",
    topic="cnn",
    summary="Normalise a small batch in training and in evaluation mode, and say what it is for.",
    minutes=12,
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["code-batchnorm", "torch-residual-block", "residual-purpose"],
)

# For each ε, deviations from the mean whose variance plus ε is 4, 16 or 25.
DEVIATIONS = {
    1: [(3, -1, -1, -1), (8, 0, -4, -4)],
    2: [(2, 0, 0, -2), (6, 0, -2, -4)],
    3: [(1, 1, -1, -1), (5, 1, -1, -5), (8, -2, -2, -4)],
    4: [(6, -2, -2, -2), (7, 1, -3, -5)],
}
STATEMENTS = [
    true(
        "It can ease vanishing gradients, by keeping a sigmoid's inputs out of its flat tails.",
        "Inputs of moderate size fall where the activation's slope is not close to zero.",
    ),
    true(
        "In training, a sample's output depends on the other samples in its batch.",
        "They all contribute to the mean and variance that it is normalised by.",
    ),
    true(
        "In evaluation, the layer is always an affine function of its input.",
        "Its statistics are then constants, so it could be merged into the linear layer before it.",
    ),
    true(
        "In training, a bias added just before the layer has no effect on its output.",
        "The bias moves the batch mean by the same amount, and is subtracted with it.",
    ),
    true(
        "After a convolution, it keeps only one mean and one variance for each channel.",
        "The statistics are taken over the batch and over all positions.",
    ),
    true(
        "It often lets a network be trained with a larger learning rate.",
        "The output's scale no longer follows that of the weights, which steadies training.",
    ),
    true(
        "Very small batches make its training statistics noisy.",
        "A mean and variance from a few samples vary a lot between batches.",
    ),
    false(
        "In training, each output feature has mean 0 over the batch, whatever has been learnt.",
        r"That holds before the scale and shift. The output's mean is $\beta$.",
        "affine-lost",
    ),
    false(
        "Its running averages are learnt by gradient descent, along with the weights.",
        "They are averages of the batches' statistics, and get no gradient.",
        "running-values-learnt",
    ),
    false(
        "It removes the correlations between different features.",
        "Each feature is shifted and scaled on its own, so correlations keep their size.",
        "whitening",
    ),
    false(
        "It gives each feature a Gaussian distribution over the batch.",
        "Shifting and scaling keep a distribution's shape: two clusters stay two clusters.",
        "made-gaussian",
    ),
    false(
        "The number of its learnable parameters grows with the batch size.",
        "There is one scale and one shift for each feature, shared by all samples.",
        "times-batch",
    ),
    false(
        "In training, backpropagation can treat the batch's mean and variance as constants.",
        "Both are functions of the inputs, so the gradient flows through them as well.",
        "statistics-detached",
    ),
    false(
        r"The usual purpose of $\varepsilon$ is to correct the bias of the batch variance.",
        "It prevents division by zero when a feature is nearly constant over the batch.",
        "epsilon-purpose",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    eps = int(rng.integers(1, 5))
    deviations = rng.permuted(rng.choice(DEVIATIONS[eps], 2, replace=False), axis=1)
    means = rng.integers(2, 7, size=2)
    return {
        "X": deviations.T * rng.choice([-1, 1], 2) + means,
        "eps": eps,
        "gamma": rng.choice([2, 3, 4], 2, replace=False),
        "beta": rng.choice([-2, -1, 1, 2, 3], 2, replace=False),
        "running_mean": means + rng.choice([-1, 1, 2], 2),  # so that using the wrong one shows
        "running_var": rng.choice([4, 5, 10], 2, replace=False) ** 2 - eps,
        "new": np.c_[rng.choice(10, 2, replace=False), rng.choice(10, 2, replace=False)],
    }


@problem.ask
def ask(
    X: list[list[int]],
    eps: int,
    gamma: list[int],
    beta: list[int],
    running_mean: list[int],
    running_var: list[int],
    new: list[list[int]],
) -> Question:
    batch, later, scale, shift = map(np.array, (X, new, gamma, beta))
    kept_mean, kept_var = np.array(running_mean), np.array(running_var)
    mean, var = batch.mean(axis=0), batch.var(axis=0)

    def output(x: Array, mean: Array, var: Array) -> Array:
        """Evaluation mode normalises by whichever statistics it is given."""
        return batch_norm(x, scale, shift, mean, var, False, 0, eps).y

    def slips(x: Array, mean: Array, var: Array) -> list[Mistake]:
        return [
            Mistake(
                "epsilon-outside-root",
                scale * (x - mean) / (np.sqrt(var) + eps) + shift,
                r"You divided by $\sigma + \varepsilon$. Add $\varepsilon$ before taking the root.",
            ),
            Mistake("epsilon-lost", output(x, mean, var - eps), r"You left out $\varepsilon$."),
            Mistake(
                "root-lost",
                scale * (x - mean) / (var + eps) + shift,
                "The square root is missing. A variance is in squared units.",
            ),
            Mistake(
                "affine-lost",
                (x - mean) / np.sqrt(var + eps),
                r"Those are the normalised values. Now scale by $\gamma$ and shift by $\beta$.",
            ),
        ]

    unbiased = "The variance that normalises a batch divides by $n$, not $n - 1$."
    across = "Statistics are taken down each column, over the batch, and not along each row."
    variances = Part(
        "In training mode, what variance $v$ does the layer use for each feature? Give a vector.",
        Matrix(var, called=["v", "var", "variance"]),
        mistakes=[
            Mistake("n-minus-one", batch.var(axis=0, ddof=1), unbiased),
            Mistake("wrong-axis", batch.var(axis=1), across),
            Mistake("uncentred", np.mean(batch**2, axis=0), "Subtract the mean before squaring."),
            Mistake("sigma-for-variance", np.sqrt(var), "Those are the standard deviations."),
            Mistake("epsilon-included", var + eps, r"Give $v$ itself, without $\varepsilon$."),
        ],
        hints=["Treat each column on its own, and start with its mean."],
        solution=r"""
            The columns have the means $<<mean>>$, so the deviations are $<<centred>>$. Averaging
            their squares down each column gives $v = <<var>>$.

            **Where marks are lost.** Divide by 4 and not by 3. Do not add $\varepsilon$ yet.
        """,
    )
    by_row = (batch.T - batch.mean(axis=1)) / np.sqrt(batch.var(axis=1) + eps)
    training = Part(
        r"Find the layer's $4 \times 2$ output for $X$ in training mode.",
        Matrix(output(batch, mean, var), called=["y", "Y", "output"]),
        marks=3,
        uses=[variances],
        carry=lambda own: Matrix(output(batch, mean, own)) if own.min() > 0 else None,
        mistakes=[
            *slips(batch, mean, var),
            Mistake("n-minus-one", output(batch, mean, batch.var(axis=0, ddof=1)), unbiased),
            Mistake("wrong-axis", scale * by_row.T + shift, across),
        ],
        hints=[
            "Normalise, then scale, then shift. Every square root that you need is a whole number."
        ],
        solution=r"""
            The roots $\sqrt{v + \varepsilon}$ are $<<roots>>$. Divide each column's deviations by
            its root, multiply by its $\gamma$ and add its $\beta$:

            $$<<centred>> \to <<normalised>> \to <<trained>>.$$

            **Where marks are lost.** $\varepsilon$ goes under the root.

            **The CS189 review** divides by $\sigma + \varepsilon$. We use $\sqrt{v + \varepsilon}$,
            as torch does.
        """,
    )
    evaluation = Part(
        r"""
        When training ends, $\gamma$ and $\beta$ are as above, the running means are $<<means>>$ and
        the running variances are $<<variances>>$. Find the $2 \times 2$ output in evaluation mode
        for the batch $<<new>>$.
        """,
        Matrix(output(later, kept_mean, kept_var), called=["y", "Y", "output"]),
        marks=2,
        mistakes=[
            *slips(later, kept_mean, kept_var),
            Mistake(
                "batch-statistics-in-eval",
                output(later, later.mean(axis=0), later.var(axis=0)),
                "You used this batch's own statistics. A prediction should not depend on which "
                "samples come with it, so evaluation uses the running values.",
            ),
            Mistake(
                "training-statistics-in-eval",
                output(later, mean, var),
                "You reused the statistics of $X$. Evaluation uses the running values, which "
                "average over many training batches.",
            ),
        ],
        hints=["At test time a sample may arrive alone. Which mean and variance can be used then?"],
        solution="""
            Evaluation ignores the batch's own statistics. Subtract $<<means>>$, divide by
            $<<kept_roots>>$, then scale and shift as before, to get

            $$<<evaluated>>.$$

            **Where marks are lost.** Neither this batch's statistics nor those of $X$ are used.
        """,
    )
    claims = Part(
        "Which of these are true of batch normalisation in general?",
        Choice(STATEMENTS, many=True, show=4),
        marks=2,
        hints=["Which quantities are learnt, and which are measured? Over which axis?"],
        solution=r"""
            The layer holds each feature at a steady scale, which keeps gradients healthy and allows
            larger steps. It only shifts and scales features, one at a time. In training the
            statistics depend on the whole batch; in evaluation they are constants. Only $\gamma$
            and $\beta$ are learnt by gradient descent.

            **Where marks are lost.** Normalising fixes a mean and a variance. It does not
            decorrelate features or make them Gaussian.
        """,
    )
    return Question(
        statement=r"""
            A batch normalisation layer takes each value $x$ of a feature to

            $$y = \gamma \, \frac{x - \mu}{\sqrt{v + \varepsilon}} + \beta,$$

            where $\mu$ is a mean and $v$ is a variance. A batch's variance divides by its size $n$.
            Here the two features have $\gamma = <<scales>>$ and $\beta = <<shifts>>$, and
            $\varepsilon = <<eps>>$, which is far larger than usual to keep the arithmetic simple.
            Each row of a batch is one sample. The training batch is

            $$X = <<X>>.$$
        """,
        parts=[variances, training, evaluation, claims],
        hints=["The layer treats each feature separately, so work one column at a time."],
        solution="""
            The formula is the same in both modes. Only the source of the mean and the variance
            differs.
        """,
        values={
            "scales": tuple(gamma),
            "shifts": tuple(beta),
            "means": tuple(running_mean),
            "variances": tuple(running_var),
            "mean": tuple(mean),
            "var": tuple(var),
            "roots": tuple(np.sqrt(var + eps)),
            "centred": batch - mean,
            "normalised": (batch - mean) / np.sqrt(var + eps),
            "trained": output(batch, mean, var),
            "kept_roots": tuple(np.sqrt(kept_var + eps)),
            "evaluated": output(later, kept_mean, kept_var),
        },
    )
