from gradrill_graders.answers import Declaration, Milestone, Mistake, Point, Prose, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Written question: training a deep convolutional network",
    topic="cnn",
    summary="Size a network, differentiate batch normalisation, and explain skip connections.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Extends the CS189 midterm review, part B, in the style of a written exam",
    related=["batchnorm-by-hand", "derive-residual-gradient", "explain-weight-sharing"],
)

STATEMENT = r"""
    An image classifier is a deep stack of $3 \times 3$ convolutions, each with <<C>> input
    channels, <<C>> output channels and stride 1. Each is followed by batch normalisation and a
    ReLU.

    In one channel, batch normalisation takes the $n$ values $x_i$ of a batch and computes

    $$m = \frac1n \sum_i x_i, \qquad v = \frac1n \sum_i (x_i - m)^2, \qquad
    s = \sqrt{v + \epsilon}, \qquad z_i = \frac{x_i - m}{s}.$$

    It then multiplies each $z_i$ by a learnt scale, and adds a learnt shift.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "C": rng.choice([10, 20, 32, 64, 100]),
        "layers": rng.integers(2, 6),
        "g": rng.choice(["g", "u"]),
    }


@problem.ask
def ask(C: int, layers: int, g: str) -> Question:
    k = 2 * layers + 1
    symbols: dict[str, Declaration] = {"x": ["n"], "epsilon": "positive"}
    where = {
        "m": "(1/n) sum_i x_i",
        "v": "(1/n) sum_i (x_i - m)^2",
        "s": "sqrt(v + epsilon)",
        "z": "(x - m)/s",
    }
    gradient = f"({g}_j - (1/n) (sum_i {g}_i) - (z_j/n) (sum_i {g}_i z_i))/s"
    parts = [
        Part(
            """
            How large a patch of the input does one output of <<layers>> such convolutions see?
            Compare them with one convolution that sees the same patch, in their numbers of weights
            and in what they can compute. Ignore biases and the normalisation.
            """,
            Prose(
                r"""
                The first layer sees 3 pixels across, and each further one adds 2. So the patch is
                $<<k>> \times <<k>>$. The stack has $<<layers>> \times 9 \times <<C>>^2$ weights,
                which is <<stack>>. One layer would have $<<k>>^2 \times <<C>>^2$, which is
                <<single>>. The stack is therefore cheaper. It also has ReLUs between its layers, so
                it computes non-linear features of the patch, where one convolution is linear.
                """,
                [
                    Point(r"The patch is $<<k>> \times <<k>>$, with a reason.", 6),
                    Point("The stack has <<stack>> weights.", 4),
                    Point("The single layer has <<single>>, which is more.", 4),
                    Point("The ReLUs between the layers make the stack non-linear.", 6),
                ],
            ),
            marks=20,
            id="a",
            label="(a)",
            hints=["Draw two layers in one dimension, and trace one output back to the input."],
            solution="""
                **Where marks are lost.** With stride 1 the patch grows by addition, and not by a
                factor of 3. Each filter spans every input channel, so the count has $<<C>>^2$.
            """,
        ),
        Part(
            r"Show that $\partial s / \partial x_j = z_j / n$.",
            Working(
                find="ds/dx",
                key="z/n",
                symbols=symbols,
                where=where,
                show_that=True,
                model="""
                    dm/dx_j = 1/n
                    dv/dx_j = (2/n) sum_i (x_i - m) (δ_ij - 1/n)
                    sum_i (x_i - m) = 0
                    dv/dx_j = (2/n) (x_j - m)
                    ds/dv = 1/(2 s)
                    ds/dx_j = (x_j - m)/(n s)
                    = z_j/n
                """,
                milestones=[
                    Milestone("dv/dx", marks=10, name="the derivative of the variance"),
                    Milestone("ds/dv", "2 s", marks=4, name="the derivative of the square root"),
                ],
            ),
            marks=20,
            id="b-i",
            label="(b)(i)",
            hints=["Differentiate $v$ first. Every term of it depends on $x_j$, through $m$."],
            solution="""
                The path through $m$ contributes nothing, because deviations from a mean sum to 0.

                **Where marks are lost.** Treating $m$ as a constant happens to give the right
                result. That line is true, so it is accepted here, but an examiner would want to see
                why.
            """,
        ),
        Part(
            r"""
            The gradient of the loss with respect to $z$ is $<<g>>$. To first order, the loss is
            therefore $L = \sum_i <<g>>_i z_i$ and a constant, with $<<g>>$ held fixed. Derive
            $\partial L / \partial x_j$.
            """,
            Working(
                find="dL/dx",
                key=f"({g} - mean({g}) - z ({g}^T z)/n)/s",
                symbols=symbols | {g: ["n"]},
                where=where | {"L": f"sum_i {g}_i z_i"},
                model=f"""
                    dm/dx_j = 1/n
                    ds/dx_j = z_j/n
                    dz_i/dx_j = (δ_ij - 1/n)/s - (x_i - m) z_j/(n s^2)
                    = (δ_ij - 1/n - z_i z_j/n)/s
                    dL/dx_j = sum_i {g}_i (δ_ij - 1/n - z_i z_j/n)/s
                    = {gradient}
                """,
                milestones=[
                    Milestone(
                        "dz/dx",
                        f"-(sum_i {g}_i)/s",
                        f"{g} - mean({g})",
                        marks=7,
                        name="the path through the mean",
                    ),
                    Milestone(
                        "dz/dx", "dL/ds", "dL/dv", marks=8, name="the path through the variance"
                    ),
                ],
            ),
            marks=25,
            id="b-ii",
            label="(b)(ii)",
            mistakes=[Mistake("statistics-constant", f"{g}/s", "$m$ and $s$ depend on $x_j$ too.")],
            hints=["$x_j$ reaches each $z_i$ by up to three paths: directly, by $m$ and by $s$."],
            solution="""
                The quotient rule gives a term for each path. As a check, the answer sums to 0 over
                $j$, since adding a constant to the whole batch changes no $z_i$.

                **Where marks are lost.** Every $z_i$ depends on $x_j$, so the sum over $i$ stays.
            """,
        ),
        Part(
            """
            What are the learnt scale and shift for? How must the layer behave once the network is
            deployed, and why? Does the convolution before it need a bias?
            """,
            Prose(
                """
                Normalising fixes each channel's mean and spread, which limits what the layer can
                pass on. The scale and shift let the network choose them again. The convolution's
                bias is useless, since subtracting $m$ removes it.

                Once deployed, a prediction should not depend on the other images in its batch, and
                there may be none. So $m$ and $v$ are replaced by running averages from training,
                which makes the layer a fixed affine map.
                """,
                [
                    Point("The scale and shift restore the freedom that normalising removes.", 4),
                    Point("When deployed, it uses statistics stored from training.", 4),
                    Point("Otherwise a prediction would depend on the rest of its batch.", 4),
                    Point("No bias is needed, as subtracting the mean cancels it.", 3),
                ],
            ),
            marks=15,
            id="c",
            label="(c)",
            hints=[
                "What would the layer do with a batch of one value? What if every $x_i$ rose by 1?"
            ],
            solution="""
                **Where marks are lost.** The layer is not switched off when deployed. Later layers
                were trained on normalised values, and still need them.
            """,
        ),
        Part(
            """
            Adding many more layers makes the **training** error worse. Explain why that is not
            overfitting, and how skip connections help.
            """,
            Prose(
                r"""
                Overfitting would lower the training error and raise the test error. The deeper
                network could match the shallower one by making its extra layers do nothing, so the
                fault is that the optimiser does not find such weights.

                A residual block computes $x + F(x)$. It does nothing when $F = 0$, which small
                weights nearly give. Its Jacobian is $I + \partial F / \partial x$, so the gradient
                has a path to the early layers on which it is not repeatedly scaled.
                """,
                [
                    Point("Overfitting would not raise the training error.", 4),
                    Point(
                        "The deeper network could match the other, so optimisation is at fault.", 4
                    ),
                    Point("Describes a block as $x + F(x)$.", 3),
                    Point("The identity is then easy to learn, as $F = 0$.", 4),
                    Point("The identity in its Jacobian carries the gradient back.", 5),
                ],
            ),
            marks=20,
            id="d",
            label="(d)",
            hints=["Could the deeper network compute what the shallower one does?"],
            solution="""
                **Where marks are lost.** "Skips stop gradients from vanishing" needs the Jacobian
                behind it. They add no parameters, and their merit is not a larger model.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=["The mean and the variance are functions of the batch, and not constants."],
        solution="""
            Depth gives a wide view for few weights, but it makes training harder. Normalisation and
            skip connections both keep the signals and their gradients at a workable size.
        """,
        values={"k": k, "stack": f"{layers * 9 * C**2:,}", "single": f"{k**2 * C**2:,}"},
    )
