from dataclasses import dataclass

import numpy as np

from gradrill_graders.answers import Expression, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Natural parameters and normalisers",
    topic="mixtures",
    summary="Put a familiar distribution into exponential-family form, and differentiate ln Z.",
    minutes=8,
    kind="derive",
    related=["mixture-responsibilities", "code-mixture-loglik", "tripos-q3"],
    source="Extends Cambridge 4F10 Tripos 2019, question 3",
)


@dataclass(frozen=True, kw_only=True)
class Family:
    law: str  # Markdown, to follow "A variable x"
    parameter: str
    f: str  # like `alpha`, `Z` and `mean`, a formula as it would be typed
    alpha: str
    Z: str
    mean: str
    log_density: str  # LaTeX
    total: str  # LaTeX for the sum or integral that is Z
    alpha_slip: tuple[str, str, str]
    Z_slip: tuple[str, str, str]
    outcomes: tuple[int, ...] = ()  # those to draw, if x is discrete
    span: tuple[float, float] = (0, 3)  # or else the range to draw
    alpha_domain: str = "negative"


FAMILIES = {
    "bernoulli": Family(
        law=r"is 0 or 1, with $p(x) = \mu^x (1 - \mu)^{1 - x}$ and $0 < \mu < 1$",
        parameter="mu",
        f="x",
        alpha="ln(mu/(1 - mu))",
        Z="1 + e^alpha",
        mean="e^alpha/(1 + e^alpha)",
        log_density=r"x \ln \mu + (1 - x) \ln(1 - \mu)",
        total=r"\sum_{x \in \{0, 1\}} e^{\alpha x}",
        alpha_slip=("term-lost", "ln(mu)", r"The factor $(1 - \mu)^{1 - x}$ depends on $x$ too."),
        Z_slip=("wrong-support", "e^alpha", "The outcome $x = 0$ adds a term as well."),
        outcomes=(0, 1),
        alpha_domain="real",
    ),
    "spin": Family(
        law=r"is $+1$ with probability $\mu$ and $-1$ otherwise, where $0 < \mu < 1$",
        parameter="mu",
        f="x",
        alpha="(1/2) ln(mu/(1 - mu))",
        Z="e^alpha + e^(-alpha)",
        mean="tanh(alpha)",
        log_density=r"\tfrac{1 + x}2 \ln \mu + \tfrac{1 - x}2 \ln(1 - \mu)",
        total=r"\sum_{x = \pm 1} e^{\alpha x}",
        alpha_slip=("half-lost", "ln(mu/(1 - mu))", "These two outcomes are 2 apart, not 1."),
        Z_slip=("wrong-support", "1 + e^alpha", r"The outcomes are $\pm 1$, not 0 and 1."),
        outcomes=(-1, 1),
        alpha_domain="real",
    ),
    "failures": Family(
        law=r"takes the values $0, 1, 2, \dots$, with $p(x) = \mu (1 - \mu)^x$ and $0 < \mu < 1$",
        parameter="mu",
        f="x",
        alpha="ln(1 - mu)",
        Z="1/(1 - e^alpha)",
        mean="e^alpha/(1 - e^alpha)",
        log_density=r"\ln \mu + x \ln(1 - \mu)",
        total=r"\sum_{x=0}^\infty e^{\alpha x}",
        alpha_slip=("log-lost", "1 - mu", r"That is $e^\alpha$, the number raised to the $x$."),
        Z_slip=("wrong-support", "e^alpha/(1 - e^alpha)", "The series starts at $x = 0$."),
        outcomes=tuple(range(7)),
    ),
    "trials": Family(
        law=r"takes the values $1, 2, 3, \dots$, with $p(x) = \mu (1 - \mu)^{x - 1}$ and "
        r"$0 < \mu < 1$",
        parameter="mu",
        f="x",
        alpha="ln(1 - mu)",
        Z="e^alpha/(1 - e^alpha)",
        mean="1/(1 - e^alpha)",
        log_density=r"\ln \mu + (x - 1) \ln(1 - \mu)",
        total=r"\sum_{x=1}^\infty e^{\alpha x}",
        alpha_slip=("log-lost", "1 - mu", r"That is $e^\alpha$, the number raised to the $x$."),
        Z_slip=("wrong-support", "1/(1 - e^alpha)", "The series starts at $x = 1$."),
        outcomes=tuple(range(1, 8)),
    ),
    "exponential": Family(
        law=r"has the density $p(x) = \lambda e^{-\lambda x}$ on $x \ge 0$, where $\lambda > 0$",
        parameter="lambda",
        f="x",
        alpha="-lambda",
        Z="-1/alpha",
        mean="-1/alpha",
        log_density=r"\ln \lambda - \lambda x",
        total=r"\int_0^\infty e^{\alpha x} \, dx",
        alpha_slip=("rate-for-mean", "-1/lambda", r"Here $\lambda$ is the rate, not the mean."),
        Z_slip=("normaliser-sign", "1/alpha", r"$Z$ must be positive, and $\alpha$ is negative."),
    ),
    "laplace": Family(
        law=r"has the density $p(x) = \frac1{2b} e^{-|x|/b}$ on the real line, where $b > 0$",
        parameter="b",
        f="abs(x)",
        alpha="-1/b",
        Z="-2/alpha",
        mean="-1/alpha",
        log_density=r"-\ln(2b) - |x|/b",
        total=r"\int_{-\infty}^\infty e^{\alpha |x|} \, dx",
        alpha_slip=("scale-for-rate", "-b", "The exponent is divided by $b$."),
        Z_slip=("wrong-support", "-1/alpha", "The integral covers negative $x$ as well."),
        span=(-8, 8),
    ),
    "gaussian": Family(
        law=r"is Gaussian, with mean 0 and standard deviation $\sigma > 0$",
        parameter="sigma",
        f="x^2",
        alpha="-1/(2 sigma^2)",
        Z="sqrt(-pi/alpha)",
        mean="-1/(2 alpha)",
        log_density=r"-\tfrac12 \ln(2\pi\sigma^2) - x^2/(2\sigma^2)",
        total=r"\int_{-\infty}^\infty e^{\alpha x^2} \, dx",
        alpha_slip=("half-lost", "-1/sigma^2", r"A Gaussian's exponent has a $\frac12$ in it."),
        Z_slip=("half-lost", "sqrt(-2 pi/alpha)", r"The 2 of $2\sigma^2$ is inside $\alpha$."),
        span=(-12, 12),
    ),
    "power": Family(
        law=r"has the density $p(x) = k x^{k - 1}$ on $0 < x \le 1$, where $k > 1$",
        parameter="k",
        f="ln(x)",
        alpha="k - 1",
        Z="1/(alpha + 1)",
        mean="-1/(alpha + 1)",
        log_density=r"\ln k + (k - 1) \ln x",
        total=r"\int_0^1 x^\alpha \, dx",
        alpha_slip=("off-by-one", "k", r"$e^{\alpha \ln x} = x^\alpha$. Compare the powers."),
        Z_slip=("off-by-one", "1/alpha", "Integrating raises the power by 1."),
        span=(0.01, 1),
        alpha_domain="positive",
    ),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    name = str(rng.choice(list(FAMILIES)))
    is_probability = FAMILIES[name].parameter == "mu"
    values = [0.1, 0.2, 0.25, 0.4, 0.6, 0.75, 0.8, 0.9] if is_probability else [1.5, 2.5, 3, 4, 5]
    return {"name": name, "value": rng.choice(values)}


@problem.ask
def ask(name: str, value: float) -> Question:
    family = FAMILIES[name]
    usual = {family.parameter: "probability" if family.parameter == "mu" else "positive"}
    natural = {"alpha": family.alpha_domain}
    alpha, f = Expression(family.alpha, usual, called="α"), Expression(family.f, {"x": "positive"})
    Z, mean = (
        Expression(family.Z, natural, called="Z"),
        Expression(family.mean, natural, called=["E[f(x)]", "E[f]"]),
    )
    alpha_here = alpha.at(**{family.parameter: value})
    Z_here = float(Z.at(alpha=alpha_here))

    def differentiated(own_Z: str) -> Expression | None:
        """Taking 1/Z for Z changes the sign of the derivative of its logarithm."""
        reciprocal = Expression(f"1/({family.Z})", natural).check(own_Z).score
        return Expression(f"-({family.mean})", natural) if reciprocal else None

    def evaluated(own_alpha: str | None, own_Z: str | None) -> Number | None:
        first = Expression(own_alpha or family.alpha, usual)
        second = Expression(own_Z or family.Z, natural)
        if first.trivial or second.trivial:
            return None
        return Number(second.at(alpha=first.at(**{family.parameter: value})))

    inverted = "That is $1/Z$. The family's form divides by $Z$."
    parameter = Part(
        r"Find $\alpha$ in terms of $<<theta>>$.",
        alpha,
        marks=2,
        mistakes=[
            Mistake(
                "exponent-sign",
                f"-({family.alpha})",
                r"The family's exponent is $+\alpha f(x)$, so any minus sign belongs to $\alpha$.",
            ),
            Mistake(*family.alpha_slip),
        ],
        hints=[r"Write out $\ln p(x)$, and collect everything that multiplies $f(x)$."],
        solution=r"""
            We need $\ln p(x) = \alpha f(x) - \ln Z$. Here

            $$\ln p(x) = <<log_density>>,$$

            and the coefficient of $<<f>>$ is $\alpha = <<alpha>>$.

            **Where marks are lost.** Collect every term that has $x$ in it, with its sign.
        """,
    )
    normaliser = Part(
        r"Find $Z$ in terms of $\alpha$ alone.",
        Z,
        marks=2,
        mistakes=[
            Mistake("normaliser-inverted", f"1/({family.Z})", inverted),
            Mistake(*family.Z_slip),
        ],
        hints=["$Z$ makes the total probability 1. Which values of $x$ does that total run over?"],
        solution="""
            The total probability is 1, so

            $$Z = <<total>> = <<Z>>.$$

            **Where marks are lost.** Check where the range of $x$ starts and ends. The total is
            $Z$, and not $1/Z$.
        """,
    )
    expectation = Part(
        r"Find $\mathbb E[f(x)]$ in terms of $\alpha$ alone.",
        mean,
        marks=2,
        uses=[normaliser],
        carry=differentiated,
        mistakes=[
            Mistake(
                "log-lost",
                f"({family.Z}) * ({family.mean})",
                r"That is $dZ/d\alpha$, whose weights $e^{\alpha f(x)}$ are not yet normalised.",
            )
        ],
        hints=[r"Differentiate the sum or integral that defines $Z$ with respect to $\alpha$."],
        solution=r"""
            Differentiating $Z$ brings down a factor $f(x)$, and dividing by $Z$ turns the weights
            into probabilities:

            $$\mathbb E[f(x)] = \frac{d \ln Z}{d\alpha} = <<mean>>.$$

            **Where marks are lost.** It is $\ln Z$ that is differentiated. As a check, the mean
            must lie in the range of $f$.
        """,
    )
    number = Part(
        "Evaluate $Z$ for $<<theta>> = <<value>>$.",
        Number(Z_here, called="Z"),
        uses=[parameter, normaliser],
        carry=evaluated,
        mistakes=[Mistake("normaliser-inverted", 1 / Z_here, inverted)],
        hints=[r"Find $\alpha$ first."],
        solution=r"""
            Substituting $<<theta>> = <<value>>$ in $\alpha = <<alpha>>$ gives $<<alpha_here>>$.
            Then $Z = <<Z>> = <<Z_here>>$.

            **Where marks are lost.** Your formula for $Z$ takes $\alpha$, and not $<<theta>>$.
        """,
    )

    x = np.array(family.outcomes or np.linspace(*family.span, 81))
    features = {"x": np.positive, "abs(x)": np.abs, "x^2": np.square, "ln(x)": np.log}[family.f](x)
    p = np.exp(alpha_here * features) / Z_here
    return Question(
        statement=r"""
            A variable $x$ <<law>>. You are to write its distribution in the exponential-family form

            $$p(x) = \frac{\exp(\alpha f(x))}{Z}, \qquad f(x) = <<f>>,$$

            where neither $\alpha$ nor $Z$ depends on $x$. Logarithms are natural.
        """,
        parts=[parameter, normaliser, expectation, number],
        figures=[
            plot.figure(
                "The distribution in the statement, drawn for the value given in part (d).",
                plot.bars(p, map(str, x)) if family.outcomes else plot.curve(x, p),
                title="The distribution of part (d)",
                x="x",
                y="p(x)",
            )
        ],
        hints=["Take logarithms, and separate what depends on $x$ from what does not."],
        solution=r"""
            The normaliser is more than a constant: as a function of $\alpha$, it holds the moments
            of the features.
        """,
        values={
            "law": family.law,
            "theta": "\\" * (len(family.parameter) > 1) + family.parameter,
            "log_density": family.log_density,
            "total": family.total,
            "f": f.key_latex,
            "alpha": alpha.key_latex,
            "Z": Z.key_latex,
            "mean": mean.key_latex,
            "alpha_here": float(alpha_here),
            "Z_here": Z_here,
        },
    )
