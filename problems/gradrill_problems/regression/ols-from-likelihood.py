import numpy as np

from gradrill_graders.answers import Choice, Declaration, Expression, Mistake, Symbol, false, true
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Least squares from a likelihood",
    topic="regression",
    summary="Turn Gaussian noise into a squared error, and solve for the weights and the noise.",
    minutes=10,
    source="CS189 midterm review, part A",
    kind="derive",
    related=["code-ols", "map-ridge", "mle-derivation-order", "matrix-gradients"],
)

# The inputs, the targets and the weights.
NOTATIONS = [("X", "y", "w"), ("X", "y", "theta"), ("Phi", "t", "w"), ("A", "y", "w")]

STATEMENTS = [
    true(
        "Averaged over the noise, the fitted weights equal the true ones.",
        "They are the true weights plus a linear function of the noise, whose mean is zero.",
    ),
    true(
        "Doubling one column of $<<X>>$ would halve its weight, and change no prediction.",
        "The columns would span the same space, so the best fit is the same vector.",
    ),
    true(
        "The residual vector of the fit is orthogonal to every column of $<<X>>$.",
        r"That is what a zero gradient says: $<<X>>^\top$ times the residual is zero.",
    ),
    true(
        "Adding a column to $<<X>>$ could never lower the greatest likelihood.",
        "A zero weight on the new column gives the old fit, so the best is at least as good.",
    ),
    false(
        "The argument assumes that the inputs are drawn from a Gaussian.",
        "The likelihood is conditional on the inputs. It is the noise that is Gaussian.",
        "inputs-gaussian",
    ),
    false(
        "For the same data, a larger noise variance shrinks the fitted weights.",
        "With no prior to weigh it against, the variance only scales the squared error.",
        "weights-depend-on-noise",
    ),
    false(
        "Laplace noise of the same variance would lead to the same estimator.",
        "Its log density is an absolute error, which has a different minimiser.",
        "any-noise",
    ),
    false(
        "If the columns of $<<X>>$ were dependent, no weights would maximise the likelihood.",
        "Many would. It is uniqueness that fails, and with it the inverse.",
        "singular-has-no-solution",
    ),
    false(
        "The argument assumes that the columns of $<<X>>$ are uncorrelated.",
        "They need only be linearly independent.",
        "features-uncorrelated",
    ),
    false(
        "The residuals of the fit sum to zero, whatever the columns of $<<X>>$ are.",
        "That is guaranteed only if some combination of the columns is a column of ones.",
        "intercept-assumed",
    ),
    false(
        "The fit minimises the squared perpendicular distances from points to a hyperplane.",
        "The noise is in the targets, so errors are measured along the target's axis.",
        "perpendicular-error",
    ),
    false(
        "The same estimator would result if each target had its own known noise variance.",
        "Each squared error would be divided by its own variance, giving weighted least squares.",
        "unequal-noise",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "notation": NOTATIONS[rng.integers(len(NOTATIONS))],
        "by_precision": rng.random() < 0.5,
        "offset": rng.random() < 0.4,
        "noise": rng.normal(0, 0.5, 12).round(2),  # for the figure
    }


def sketch(noise: list[float]) -> Figure:
    x, spread = np.linspace(0.4, 5.6, len(noise)), np.linspace(-1.5, 1.5, 41)
    bell = 0.7 * np.exp(-2 * spread**2)
    return plot.figure(
        "Points scatter about a line through the origin. At one input, a bell curve centred on the "
        "line shows the density of the target.",
        plot.points(np.c_[x, 0.8 * x + noise], "data"),
        plot.curve([0, 6], [0, 4.8], "mean"),
        plot.curve(3 + bell, 2.4 + spread, "density at one input", dashed=True),
        title="The model, with one feature",
        x="input",
        y="target, less any offset",
    )


@problem.ask
def ask(notation: list[str], by_precision: bool, offset: bool, noise: list[float]) -> Question:
    X, y, w = notation
    spread, variance = ("beta", "(1/beta)") if by_precision else ("sigma", "sigma^2")
    target = f"({y} - c)" if offset else y
    data: dict[str, Declaration] = {X: Symbol(["n", "d"], rows=X.lower()), y: ["n"]}
    if offset:
        data["c"] = ["n"]

    error = f"norm({y}{' - c' * offset} - {X} {w})^2"
    misfit = f"beta {error}/2" if by_precision else f"{error}/(2 sigma^2)"
    normaliser = "(n/2) ln(2 pi/beta)" if by_precision else "(n/2) ln(2 pi sigma^2)"
    loss = Part(
        r"Write $-\ln p(<<y>> \mid <<w>>)$ in full, with every constant.",
        Expression(f"{misfit} + {normaliser}", data | {w: ["d"], spread: "positive"}),
        marks=3,
        mistakes=[
            Mistake("normaliser-lost", misfit, "The density has a factor before its exponential."),
            Mistake(
                "n-lost",
                f"{misfit} + ln(2 pi {variance})/2",
                "Each of the $n$ targets brings its own normalising factor.",
            ),
            Mistake(
                "root-lost",
                f"{misfit} + 2 {normaliser}",
                "The normalising factor has a square root, which halves its log.",
            ),
            Mistake("half-lost", f"2 {misfit} + {normaliser}", "A Gaussian's exponent has a half."),
            Mistake(
                "normaliser-sign",
                f"{misfit} - {normaliser}",
                "The density is divided by its normaliser, and then the log is negated.",
            ),
            Mistake(
                "not-negated",
                f"-{misfit} - {normaliser}",
                "That is the log-likelihood. The question asks for its negative.",
            ),
        ],
        hints=[
            "A diagonal covariance makes the targets independent: multiply $n$ scalar densities."
        ],
        solution=r"""
            Each target has a Gaussian density with variance $<<variance>>$. The negative log of
            their product is

            $$<<scale>> \|<<y>><<minus>> - <<X>> <<w>>\|^2 + \frac n2 \ln(2\pi<<variance>>).$$

            **Where marks are lost.** Each of the $n$ targets brings a normaliser, and the square
            root in it gives the $\frac12$.
        """,
    )

    solved = f"inv({X}^T {X}) {X}^T {target}"
    outer = r"$<<X>><<X>>^\top$ is $n \times n$ and singular. The system for $<<w>>$ is smaller."
    wrong_weights = [
        Mistake("outer-for-inner", f"inv({X} {X}^T) {X}^T {target}", outer),
        Mistake("outer-for-inner", f"{X}^T inv({X} {X}^T) {target}", outer),
        Mistake("not-square", f"inv({X}) {target}", "$<<X>>$ is not square, so it has no inverse."),
        Mistake(
            "inverse-lost", f"{X}^T {target}", "That is one side of the equation to be solved."
        ),
        *(
            Mistake(
                "weights-depend-on-noise",
                formula,
                "The noise level multiplies every term of the gradient, so it cancels.",
            )
            for formula in (f"{solved}/{variance}", f"{variance} {solved}")
        ),
    ]
    if offset:
        message = "The weights have to explain only what the offset does not."
        wrong_weights.append(Mistake("offset-lost", f"inv({X}^T {X}) {X}^T {y}", message))
    weights = Part(
        r"Give the maximum-likelihood weights, $\hat <<w>>$, in closed form.",
        Expression(solved, data | {spread: "positive"}, called=w),
        marks=3,
        mistakes=wrong_weights,
        hints=[r"The gradient of $\|u - Mv\|^2$ with respect to $v$ is $-2M^\top(u - Mv)$."],
        solution=r"""
            Only the squared error involves $<<w>>$. It is convex, and its gradient is zero when
            $<<X>>^\top <<X>> <<w>> = <<X>>^\top <<target>>$. Independent columns make $<<X>>^\top
            <<X>>$ invertible, so

            $$\hat <<w>> = (<<X>>^\top <<X>>)^{-1} <<X>>^\top <<target>>.$$

            **Where marks are lost.** $<<X>>$ is not square, so it has no inverse of its own. The
            noise level cancels.
        """,
    )

    residual = f"norm({y}{' - c' * offset} - {X} {w}hat)^2"

    def level(count: str) -> str:
        return f"{count}/{residual}" if by_precision else f"{residual}/{count}"

    unbiased = "That corrects for bias, which maximum likelihood does not do."
    noise_level = Part(
        r"Give the maximum-likelihood estimate of $<<level>>$. You may use $\hat <<w>>$.",
        Expression(
            level("n"),
            data | {f"{w}hat": Symbol(equals=solved, aliases=[w])},
            called="β" if by_precision else "σ^2",
        ),
        marks=2,
        mistakes=[
            Mistake("n-minus-one", level("(n - 1)"), unbiased),
            Mistake("n-minus-d", level("(n - d)"), unbiased),
            Mistake("not-averaged", level("1"), "The normaliser's term carries a factor $n$."),
            Mistake("ratio-inverted", f"1/({level('n')})", "A precision is one over a variance."),
            Mistake(
                "deviation-for-variance",
                f"sqrt({level('n')})",
                "That is the square root of the estimate that was asked for.",
            ),
        ],
        hints=["Treat $<<level>>$ as one variable. Both terms of (a) depend on it."],
        solution=r"""
            Write $v$ for the variance, and $E$ for the squared error at $\hat <<w>>$. The
            derivative of $E/(2v) + \frac n2 \ln(2\pi v)$ is $-E/(2v^2) + n/(2v)$, which is zero at
            $v = E/n$. So $<<variance>> = \frac1n \|<<y>><<minus>> - <<X>> \hat <<w>>\|^2$, the mean
            squared residual<<invert>>.

            **Where marks are lost.** Dividing by $n - d$ removes the bias, but does not maximise
            the likelihood.
        """,
    )
    shown = {"Phi": r"\Phi", "theta": r"\theta"}
    return Question(
        statement=r"""
            The rows of the $n \times d$ matrix $<<X>>$ are inputs. Its columns are linearly
            independent, and $n > d$. The $n$ targets are modelled as

            $$<<y>> \sim \mathcal N(<<X>> <<w>><<plus>>, <<variance>> I),$$

            where the second argument is a covariance<<known>>. Logs are natural.
        """,
        parts=[
            loss,
            weights,
            noise_level,
            Part(
                "Which of these is true?",
                Choice(STATEMENTS, show=4),
                hints=["Go back through the derivation. What did each step assume?"],
                solution="""
                    The fit projects the targets, less any offset, on to the columns of $<<X>>$, so
                    the residual is perpendicular to each column. The derivation needs noise that is
                    Gaussian, independent and of one variance. The inputs are only conditioned on.

                    **Where marks are lost.** Nothing is assumed about the distribution of the
                    inputs.
                """,
            ),
        ],
        hints=["Maximising a likelihood is minimising its negative logarithm."],
        solution="""
            Least squares is maximum likelihood under Gaussian noise, whatever the level of that
            noise.
        """,
        values={
            "X": shown.get(X, X),
            "y": y,
            "w": shown.get(w, w),
            "target": target,
            "plus": " + c" * offset,
            "minus": " - c" * offset,
            "known": ", and $c$ is a known vector of offsets" * offset,
            "variance": r"\beta^{-1}" if by_precision else r"\sigma^2",
            "level": r"\beta" if by_precision else r"\sigma^2",
            "scale": r"\frac\beta2" if by_precision else r"\frac{1}{2\sigma^2}",
            "invert": r", and $\hat\beta$ is its reciprocal" * by_precision,
        },
        figures=[sketch(noise)],
    )
