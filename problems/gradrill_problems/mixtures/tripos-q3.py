import re
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gradrill_graders.answers import (
    Answer,
    Choice,
    Declaration,
    Expression,
    Matrix,
    Milestone,
    Mistake,
    Number,
    Symbol,
    Working,
    false,
    true,
)
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.em import (
    em_statistics,
    exponential_log_Z,
    mixture_log_likelihood,
    responsibilities,
)

problem = Problem(
    "Tripos question 3: mixtures from the exponential family",
    topic="mixtures",
    summary="Normalise an exponential-family density, then fit a mixture of them by EM.",
    minutes=30,
    difficulty="hard",
    source="Cambridge 4F10 Tripos 2019, question 3",
    kind="derive",
    related=[
        "tripos-q3-written",
        "expfam-natural",
        "mixture-responsibilities",
        "code-em-statistics",
        "code-em-step",
    ],
)


class Family(NamedTuple):
    """A one-dimensional case for (a). In `Z` and `wrong`, # stands for the parameter."""

    setting: str
    domain: Declaration
    Z: str
    working: str
    wrong: tuple[str, str, str]  # a slip of its own: the id, the answer and the message


FAMILIES = {
    "laplace": Family(
        r"$f(x) = \lvert x \rvert$ on the whole real line, with $<<a>> < 0$",
        "negative",
        "-2/#",
        r"2 \int_0^\infty e^{<<a>> x} \, dx = -2 / <<a>>",
        ("half-line", "-1/#", "That covers the positive half of the line only."),
    ),
    "gaussian": Family(
        "$f(x) = x^2$ on the whole real line, with $<<a>> < 0$",
        "negative",
        "sqrt(-pi/#)",
        r"\int e^{<<a>> x^2} \, dx = \sqrt{-\pi / <<a>>}",
        ("half-lost", "sqrt(-2 pi/#)", r"Match $<<a>>$ with $-1/(2\sigma^2)$, not $-1/\sigma^2$."),
    ),
    "truncated": Family(
        r"$f(x) = x$ on $0 \le x \le 1$, with $<<a>> < 0$",
        "negative",
        "(exp(#) - 1)/#",
        r"\int_0^1 e^{<<a>> x} \, dx = (e^{<<a>>} - 1) / <<a>>",
        ("limit-lost", "exp(#)/#", "The lower limit of the integral contributes too."),
    ),
    "power": Family(
        r"$f(x) = \ln x$ on $0 < x \le 1$, with $<<a>> > 0$",
        "positive",
        "1/(# + 1)",
        r"\int_0^1 x^{<<a>>} \, dx = 1 / (<<a>> + 1)",
        ("power-not-raised", "1/#", "Integrating a power of $x$ raises that power by 1."),
    ),
}
DISTRIBUTION = [
    true(
        "They are independent, and each is exponential.",
        "The density is a product of factors, each decaying exponentially in one $x_i$.",
    ),
    false(
        "They are independent, and each is Bernoulli.",
        "Each $x_i$ ranges over all non-negative reals, not just 0 and 1.",
        "taken-as-binary",
    ),
    false(
        "They are independent, and each is geometric.",
        "That would be so if each $x_i$ were a whole number.",
        "taken-as-discrete",
    ),
    false(
        "They are dependent, and each is exponential.",
        "The density factorises, and the one $Z$ factorises with it.",
        "coupled-by-normaliser",
    ),
    false(
        "They are dependent, and jointly multinomial.",
        "The $x_i$ are not counts, and nothing fixes their total.",
        "taken-as-discrete",
    ),
]
MAXIMISING = [
    true(
        "Match the expected features to their responsibility-weighted mean, by iteration.",
        "The expectation is non-linear in the parameter, and only some families let you invert it.",
    ),
    true(
        r"Climb the gradient numerically, recomputing $\hat Z_m$ as the parameter changes.",
        "$Q$ is concave in the parameter, so any maximum found is the global one.",
    ),
    false(
        r"Set $\hat<<a>>_m$ to the responsibility-weighted mean of the features.",
        "That is what the expected features must equal, not the parameter.",
        "mean-for-parameter",
    ),
    false(
        "Set the gradient to zero, which gives a linear system to solve in closed form.",
        r"$\ln \hat Z_m$ is not quadratic in general, so the equations are not linear.",
        "always-closed-form",
    ),
    false(
        r"Climb the gradient numerically, keeping $\hat Z_m$ fixed at its old value.",
        "What is left is linear in the parameter, and has no maximum.",
        "normaliser-constant",
    ),
    false(
        "Match the expected features to their plain mean over all the points, by iteration.",
        "Every component would then be the same. Each has its own weighted mean.",
        "sums-shared",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Each base is a power of ½, so ln 2 cancels and the responsibilities are fractions.
    return {
        "letter": rng.choice(["alpha", "theta", "eta"]),
        "family": rng.choice(list(FAMILIES)),
        "exponents": np.sort(rng.permutation(5)[:3] + 1),
        "halvings": rng.permutation([1, int(rng.integers(2, 4))]),
        "weight": [[1, 3], [2, 3], [1, 4], [3, 4], [1, 5], [4, 5]][rng.integers(6)],
        "points": np.sort(rng.permutation(4)[:3]),
    }


@problem.ask
def ask(
    letter: str,
    family: str,
    exponents: list[int],
    halvings: list[int],
    weight: list[int],
    points: list[int],
) -> Question:
    weights = Fraction(*weight), 1 - Fraction(*weight)
    F, c = np.array(points, dtype=float)[:, None], np.array(weights, dtype=float)
    bases = 0.5 ** np.array(halvings)
    alpha = np.log(bases)[:, None]
    Z = np.exp(exponential_log_Z(alpha))
    product_Z = np.exp(exponential_log_Z(-np.array(exponents)))
    densities = np.exp(F @ alpha.T) / Z

    def likelihood(Z: Array, c: Array = c) -> float:
        return mixture_log_likelihood(F, np.log(c), alpha, np.log(Z))

    def first_share(Z: Array, c: Array = c) -> Array:
        return responsibilities(F, np.log(c), alpha, np.log(Z))[:, 0]

    gamma, (counts, sums) = first_share(Z), em_statistics(F, np.log(c), alpha, np.log(Z))

    def statistics(share: Array) -> Array:
        return np.array([[g.sum(), g @ points] for g in (share, 1 - share)])

    in_bases: dict[str, Declaration] = {"mu": Symbol(["d"], "probability")}

    def normalisers(own: str, *mu: Array) -> Array:
        """The student's own Z at each of these μ. One that ignores μ leaves nothing to follow."""
        values = np.array([Expression(own, in_bases).at(mu=at) for at in (*mu, mu[0] / 2)])
        if np.isclose(values[0], values[-1]):
            raise ValueError("This Z does not depend on μ.")
        return values[:-1]

    def mixture_Z(own: str) -> Array:
        values = normalisers(own, *bases[:, None])
        if not (values > 0).all():
            raise ValueError("A density cannot be negative.")
        return values

    case = FAMILIES[family]
    case_Z = case.Z.replace("#", letter)
    slip, wrong, why = case.wrong
    normaliser = part(
        "(b).2",
        r"Find $Z$ for that density, in terms of the $\mu_i$.",
        Expression("1/prod_i (-ln mu_i)", in_bases, called="Z"),
        10,
        Mistake(
            "normaliser-inverted",
            "prod_i (-ln mu_i)",
            "That is $1/Z$. Here the density divides by $Z$.",
        ),
        Mistake(
            "normaliser-sign",
            "1/prod_i (ln mu_i)",
            r"Each $\ln \mu_i$ is negative, yet each factor is the integral of something positive.",
        ),
        Mistake(
            "taken-as-binary",
            "prod_i (1 + mu_i)",
            "That sums over $x_i = 0$ and 1. Each $x_i$ is real, so integrate.",
        ),
        Mistake(
            "taken-as-discrete",
            "1/prod_i (1 - mu_i)",
            "That sums over whole numbers. Each $x_i$ is real, so integrate.",
        ),
        Mistake(
            "factors-summed",
            "-sum_i 1/(ln mu_i)",
            "The integral of a product of separate factors is the product of their integrals.",
        ),
        hints=["Each factor has one variable, so integrate one coordinate at a time."],
        solution=r"""
            The integral of the product is a product of integrals. As $\ln \mu_i < 0$, each is

            $$\int_0^\infty e^{x \ln \mu_i} \, dx = \Bigl[ \frac{e^{x \ln \mu_i}}{\ln \mu_i}
            \Bigr]_0^\infty = \frac{-1}{\ln \mu_i}.$$

            So $Z = 1 / \prod_i (-\ln \mu_i)$.

            **Where marks are lost.** Each $x_i$ is real, so integrate rather than sum.

            **The official solution** has $\mu_d$ in every factor, where $\mu_i$ is meant, and does
            not state the domain.
        """,
    )
    shares = part(
        "(c)(ii).2",
        r"With the mixture and points of (c)(i).2 as the old model and the data, find "
        r"$(\gamma_1, \gamma_2, \gamma_3)$, the first component's responsibilities.",
        Matrix(gamma),
        8,
        Mistake(
            "weights-omitted", first_share(Z, np.ones(2)), "Bayes' rule needs the priors $c_m$."
        ),
        Mistake(
            "normalisers-omitted",
            first_share(np.ones(2)),
            "The components have different $Z_m$, so those do not cancel.",
        ),
        Mistake("unnormalised", c[0] * densities[:, 0], "Divide by the mixture's density there."),
        uses=[normaliser],
        carry=lambda own: Matrix(first_share(mixture_Z(own))),
        hints=["Use Bayes' rule on your table of $c_m p_m(x_i)$."],
        solution=r"""
            By Bayes' rule, $\gamma_i = c_1 p_1(x_i) / (c_1 p_1(x_i) + c_2 p_2(x_i))$. That is the
            first entry's share of its row in $<<joint>>$, as the factor $\ln 2$ cancels. The shares
            are $<<gamma>>$.

            **Where marks are lost.** The weights and the normalisers differ between the components,
            so neither cancels.
        """,
    )
    step: dict[str, Declaration] = {
        "s_m": ["p"],
        "N_m": "positive",
        "Zhat_m": Symbol([], "positive", aliases=["Z_m"]),
        "grad_Zhat_m": Symbol(
            ["p"],
            aliases=[
                "∇Z_m",
                "grad_Z_m",
                *(
                    f"∂{Z}_m/∂{letter}{mark}"
                    for Z in ("Zhat", "Z")
                    for mark in ("hat_m", "_m", "hat", "")
                ),
            ],
        ),
        "Ef": Symbol(
            equals="grad_Zhat_m / Zhat_m",
            aliases=[
                f"E{under}{f}"
                for under in ("", "_m", "_{p_m}", "_{phat_m}", "_{p̂_m}")
                for f in ("[f]", "[f(x)]", "(f)", "(f(x))")
            ],
            latex=r"\mathbb{E}[f]",
        ),
    }
    total, term = f"sum_k exp({letter}^T f_k)", f"exp({letter}_m^T f_i)"
    mixture: dict[str, Declaration] = {
        "F": Symbol(["n", "d"], rows="f"),
        "A": Symbol(["M", "d"], rows=letter),
        "c": Symbol(["M"], "distribution"),
        "Z": Symbol(["M"], "positive"),
    }
    regrouped = Working(
        find="Q",
        key=f"{letter}^T s - N ln(Z)",
        symbols={
            "F": Symbol(["n", "d"], rows="f"),
            "gamma": Symbol(["n"], "probability"),
            letter: ["d"],
            "Z": "positive",
        },
        where={
            "N": "sum_i gamma_i",
            "s": "sum_i gamma_i f_i",
            "Q": f"sum_i gamma_i ({letter}^T f_i - ln(Z))",
        },
        in_terms_of=["N", "s", letter, "Z"],
        model=f"""
            Q = sum_i gamma_i ({letter}^T f_i - ln(Z))
            = {letter}^T (sum_i gamma_i f_i) - (sum_i gamma_i) ln(Z)
            N = sum_i gamma_i
            s = sum_i gamma_i f_i
            Q = {letter}^T s - N ln(Z)
        """,
        milestones=[
            Milestone("N", marks=3, name="the number $N$"),
            Milestone("s", marks=3, name="the vector $s$"),
        ],
    )
    parts = [
        part(
            "(a).1",
            "Let $x$ take just $K$ values, whose features $f_k$ are the rows of $F$. Write $Z$.",
            Expression(total, {"F": Symbol(["K", "d"], rows="f"), letter: ["d"]}, called="Z"),
            4,
            Mistake(
                "normaliser-inverted", f"1/({total})", "That is $1/Z$. Here $p$ divides by $Z$."
            ),
            Mistake(
                "exp-outside",
                f"exp(sum_k {letter}^T f_k)",
                "The exponential does not commute with the sum.",
            ),
            hints=["The probabilities of the $K$ values must add up to 1."],
            solution=r"""
                Adding the probabilities gives $\frac1Z \sum_k \exp(<<a>>^\top f_k) = 1$, so
                $Z = \sum_k \exp(<<a>>^\top f_k)$. It depends on $<<a>>$, but not on $x$. For a real
                $x$, the sum becomes an integral.

                **Where marks are lost.** The sum is $Z$ itself, and not $1/Z$.
            """,
        ),
        part(
            "(a).2",
            f"Now $x$ is real. Find $Z$ in terms of the scalar $<<a>>$, for {case.setting}.",
            Expression(case_Z, {letter: case.domain}, called="Z"),
            6,
            Mistake(
                "normaliser-inverted", f"1/({case_Z})", "That is $1/Z$. The density divides by $Z$."
            ),
            Mistake(slip, wrong.replace("#", letter), why),
            hints=[r"Integrate $\exp(<<a>> f(x))$ over the whole range of $x$."],
            solution=r"""
                The density must integrate to 1, so $Z = \int \exp(<<a>> f(x)) \, dx$. Here,

                $$Z = <<integral>>.$$

                **Where marks are lost.** Check both limits, and check that $Z$ is positive for the
                sign that $<<a>>$ has.
            """,
        ),
        part(
            "(b).1",
            r"""
            Now let $p(x) = \frac1Z \prod_{i=1}^d \mu_i^{x_i}$, for **real** $x_i \ge 0$ and
            $0 < \mu_i < 1$. Put this in the family's form with $f(x) = x$. What is $<<a>>_i$?
            """,
            Expression(
                "ln mu_i",
                {"mu_i": Symbol([], "probability", aliases=["mu", "μ", "mu[i]"])},
                called=f"{letter}_i",
            ),
            8,
            Mistake("rate-for-parameter", "-ln mu_i", "The family's exponent has no minus sign."),
            Mistake("log-omitted", "mu_i", r"Write $\mu_i^{x_i}$ as a power of $e$ first."),
            Mistake(
                "taken-as-binary",
                "ln(mu_i/(1 - mu_i))",
                r"That is for a Bernoulli. There is no factor $(1 - \mu_i)^{1 - x_i}$ here.",
            ),
            hints=[r"Write $\mu^x$ as a power of $e$."],
            solution=r"""
                Since $\mu_i^{x_i} = \exp(x_i \ln \mu_i)$, the product is
                $\exp(\sum_i x_i \ln \mu_i)$. The exponent must be $\sum_i <<a>>_i x_i$, so
                $<<a>>_i = \ln \mu_i$.

                **Where marks are lost.** This is not a Bernoulli, whose factor
                $(1 - \mu_i)^{1 - x_i}$ would give the log odds.
            """,
        ),
        normaliser,
        part(
            "(b).3",
            r"Evaluate $Z$ for $d = 3$ and $\mu = <<powers>>$.",
            Number(product_Z, called="Z"),
            6,
            Mistake("normaliser-inverted", 1 / product_Z, "That is $1/Z$."),
            Mistake(
                "last-factor-throughout",
                exponents[-1] ** -3.0,
                r"That uses $\mu_d$ in every factor. Each has its own $\mu_i$.",
            ),
            uses=[normaliser],
            carry=lambda own: Number(normalisers(own, np.exp(-np.array(exponents)))[0]),
            hints=[r"Note that $\ln e^{-k} = -k$."],
            solution=r"""
                The values of $-\ln \mu_i$ are $<<rates>>$. $Z$ is one over their product, which is
                $<<product_Z>>$.

                **Where marks are lost.** Each factor has its own $\mu_i$.
            """,
        ),
        part(
            "(b).4",
            "How are the $x_i$ distributed?",
            Choice(DISTRIBUTION, show=4),
            6,
            hints=[
                "Does the density split into a factor for each coordinate? What shape is one "
                "factor?"
            ],
            solution=r"""
                With $\lambda_i = -\ln \mu_i$, the density is
                $\prod_i \lambda_i e^{-\lambda_i x_i}$. So the $x_i$ are independent exponentials,
                with the rates $\lambda_i$.

                **Where marks are lost.** Sharing one $Z$ does not couple them, since $Z$ factorises
                too.
            """,
        ),
        part(
            "(c)(i).1",
            r"""
            A mixture has $M$ components from the general family, sharing $f$. Component $m$ has
            the density $p_m$, with parameter $<<a>>_m$ and normaliser $Z_m$, and the weight $c_m$.
            From here on, $x_1, \dots, x_n$ are independent points. Write their log-likelihood,
            typing `f_i` for $f(x_i)$. Those are the rows of $F$, and the $<<a>>_m$ are the rows
            of $A$.
            """,
            Expression(f"sum_i ln(sum_m c_m {term}/Z_m)", mixture),
            7,
            Mistake(
                "log-inside-sum",
                f"sum_i sum_m c_m ln({term}/Z_m)",
                "The logarithm cannot be taken inside the sum over components.",
            ),
            Mistake(
                "normalisers-omitted",
                f"sum_i ln(sum_m c_m {term})",
                "Divide each component by its own $Z_m$.",
            ),
            Mistake(
                "densities-summed",
                f"ln(sum_i sum_m c_m {term}/Z_m)",
                "The densities of independent points multiply. It is their logarithms that add.",
            ),
            hints=["Write the density of one point first."],
            solution=r"""
                One point has the density $\sum_m c_m \exp(<<a>>_m^\top f(x_i)) / Z_m$. Independent
                densities multiply, so their logarithms add:

                $$\sum_i \ln \sum_m \frac{c_m}{Z_m} \exp(<<a>>_m^\top f(x_i)).$$

                **Where marks are lost.** The logarithm stays outside the sum over $m$, and each
                component has its own $Z_m$.
            """,
        ),
        part(
            "(c)(i).2",
            r"""
            Two components are each of the kind in (b), with $d = 1$. The first has
            $\mu = <<first>>$ and the second $\mu = <<second>>$, and their weights are
            $<<weights>>$. Evaluate the log-likelihood of the three points $<<listed>>$.
            """,
            Number(likelihood(Z), called=["ln L", "log-likelihood"]),
            8,
            Mistake(
                "log-inside-sum",
                np.sum(np.log(densities) @ c),
                "Add the weighted densities at each point before you take the logarithm.",
            ),
            Mistake(
                "normalisers-omitted", likelihood(np.ones(2)), "Divide each density by its $Z_m$."
            ),
            Mistake(
                "weights-omitted", likelihood(Z, np.ones(2)), "Weight each density by its $c_m$."
            ),
            Mistake("mean-for-sum", likelihood(Z) / 3, "Sum over the points. Do not average."),
            uses=[normaliser],
            carry=lambda own: Number(likelihood(mixture_Z(own))),
            hints=["Make a table of $c_m p_m(x_i)$, leaving any common factor outside."],
            solution=r"""
                With $d = 1$, a component has the density $-\mu^x \ln \mu$. With a row for each
                point, the terms $c_m p_m(x_i)$ are

                $$\ln 2 \times <<joint>>.$$

                Adding along each row gives the points' densities, $<<evidence>>$. Their logarithms
                add up to $<<L>>$.

                **Where marks are lost.** Add along a row before you take the logarithm.
            """,
        ),
        part(
            "(c)(ii).1",
            r"""
            Back in the general family, EM finds new parameters by maximising a function with one
            term for each component. Leaving out the index $m$ and the weight, that term is
            $Q = \sum_i \gamma_i \ln p(x_i)$. Here $p$ has the new parameter $<<a>>$ and its
            normaliser $Z$. The responsibility $\gamma_i$ is the posterior probability, under the
            old parameters, that the component produced $x_i$.

            The data enter $Q$ only through two sums over the points: a number $N$ and a vector $s$.
            Find them, and derive $Q$ in terms of $N$, $s$, $<<a>>$ and $Z$. Type `f_i` for
            $f(x_i)$, which is row $i$ of $F$.
            """,
            regrouped,
            9,
            hints=[
                r"Substitute the density. What multiplies $<<a>>$, and what multiplies $\ln Z$?"
            ],
            solution=r"""
                The logarithm undoes the exponential, so $\ln p(x_i) = <<a>>^\top f(x_i) - \ln Z$.
                Neither $<<a>>$ nor $Z$ depends on $i$, so both come outside the sum. What is left
                inside are $N$ and $s$, the sufficient statistics. They are all that the M-step
                needs of the data.

                **Where marks are lost.** $N$ is easily missed, but $Z$ depends on $<<a>>$, so its
                coefficient matters. Reciting the steps of EM does not answer the question.

                **The official solution** has $f(x)$ for $f(x_i)$ in the regrouped sum. It also
                drops the term $N \ln c$ for the weight without saying so, and later restores it.
            """,
        ),
        shares,
        part(
            "(c)(ii).3",
            r"Find that example's statistics, as a $2 \times 2$ matrix whose row $m$ is "
            "$(N_m, s_m)$, the two sums for component $m$.",
            Matrix(np.c_[counts, sums]),
            8,
            Mistake(
                "sums-shared",
                np.c_[counts, [F.sum()] * 2],
                "Weight each point by the component's responsibility for it.",
            ),
            Mistake(
                "means-for-sums",
                np.c_[counts, sums[:, 0] / counts],
                "In $Q$, $s_m$ is a weighted sum. It has not been divided by $N_m$.",
            ),
            Mistake(
                "hard-assignments",
                statistics(1.0 * (gamma > 0.5)),
                "Share each point between the components, rather than giving it to the likelier.",
            ),
            uses=[shares],
            carry=lambda own: Matrix(statistics(own)) if np.ptp(own) and all(own % 1) else None,
            hints=[
                "Here $f(x) = x$. The second component has whatever responsibility the first "
                "does not."
            ],
            solution="""
                The first component's responsibilities are $<<gamma>>$, and the second's are 1 less
                each of these. Adding each set gives $N = <<counts>>$. Multiplying them by the
                points $<<listed>>$ before adding gives $s = <<sums>>$.

                **Where marks are lost.** $s_m$ is a sum and not a mean. As a check, the $N_m$ add
                up to 3.
            """,
        ),
        part(
            "(c)(iii).1",
            r"""
            For the general family, let a hat mark what is new, and restore the index $m$. Find the
            gradient of $Q$ with respect to $\hat<<a>>_m$. Write
            it with $\nabla \hat Z_m$ itself, or with $\mathbb{E}[f]$, the mean of $f(x)$ under
            $\hat p_m$.
            """,
            Expression("s_m - N_m grad_Zhat_m/Zhat_m", step),
            12,
            Mistake("normaliser-constant", "s_m", r"$\hat Z_m$ depends on $\hat<<a>>_m$ too."),
            Mistake("count-omitted", "s_m - Ef", r"The term $\ln \hat Z_m$ has the factor $N_m$."),
            Mistake(
                "chain-factor-lost",
                "s_m - N_m grad_Zhat_m",
                r"It is $\ln \hat Z_m$ that is differentiated, not $\hat Z_m$.",
            ),
            hints=[
                r"$\hat Z_m$ is a function of $\hat<<a>>_m$. Use the chain rule on its "
                "logarithm."
            ],
            solution=r"""
                The terms with $\hat<<a>>_m$ are $\hat<<a>>_m^\top s_m - N_m \ln \hat Z_m$, whose
                gradient is $s_m - N_m \nabla \hat Z_m / \hat Z_m$. Differentiating under the
                integral,

                $$\frac{\nabla \hat Z_m}{\hat Z_m} = \int f(x) \frac{\exp(\hat<<a>>_m^\top
                f(x))}{\hat Z_m} \, dx = \mathbb{E}[f].$$

                So the gradient is also $s_m - N_m \mathbb{E}[f]$.

                **Where marks are lost.** Holding $\hat Z_m$ constant leaves a gradient that is
                never zero.

                **The official solution** writes the old normaliser in the derivative, and labels
                this part (ii) as well.
            """,
        ),
        part(
            "(c)(iii).2",
            r"Which way of finding $\hat<<a>>_m$ works for the family in general?",
            Choice(MAXIMISING, show=4),
            8,
            hints=[r"Set the gradient to zero. Can you make $\hat<<a>>_m$ the subject?"],
            solution=r"""
                The gradient is zero when $\mathbb{E}[f] = s_m / N_m$. The left side is a non-linear
                function of $\hat<<a>>_m$, so in general this is solved by iteration, with
                $\hat Z_m$ recomputed at each step.

                **Where marks are lost.** It is the expected features that equal the weighted mean,
                and not the parameter.

                **The official solution** says that iteration is needed. Some families do have a
                closed form: for (b) it is $\hat<<a>>_m = -N_m / s_m$, entry by entry.
            """,
        ),
    ]

    grid = np.linspace(0, 4, 60)
    curves = c * np.exp(np.outer(grid, alpha)) / Z
    return Question(
        statement=r"""
            A density in the exponential family has the form

            $$p(x) = \frac1Z \exp\bigl( <<a>>^\top f(x) \bigr),$$

            where $f(x)$ is a fixed column of features and $<<a>>$ is a column of parameters.
            Logarithms are natural. Give numbers exactly, or to three significant figures.

            The prompts are reconstructed from the published solutions.
        """,
        parts=parts,
        solution_figures=[
            plot.figure(
                "The example's two weighted densities decay from x = 0 at different rates. A "
                "responsibility is one curve's share of their sum, at a data point.",
                plot.curve(grid, curves[:, 0], "c₁p₁", dashed=True),
                plot.curve(grid, curves[:, 1], "c₂p₂", dashed=True),
                plot.curve(grid, curves.sum(axis=1), "mixture"),
                plot.points(np.c_[F, densities @ c], "data"),
                x="x",
                y="density",
            )
        ],
        hints=["Remember throughout that $Z$ is a function of $<<a>>$."],
        solution="""
            The family's log density is linear in the features, apart from the normaliser. The
            linear part gives the sufficient statistics, and the normaliser makes the M-step hard.
        """,
        values={
            "a": f"\\{letter}",
            "integral": case.working.replace("<<a>>", f"\\{letter}"),
            "powers": tuple(f"e^{{-{power}}}" for power in exponents),
            "first": Fraction(bases[0]),
            "second": Fraction(bases[1]),
            "weights": weights,
            "listed": ", ".join(map(str, points)),
            "rates": tuple(exponents),
            "product_Z": Fraction(1, int(np.prod(exponents))),
            "joint": [fractions(row) for row in c * densities / np.log(2)],
            "evidence": tuple(densities @ c),
            "L": likelihood(Z),
            "gamma": tuple(fractions(gamma)),
            "counts": tuple(counts),
            "sums": tuple(sums[:, 0]),
        },
    )


def fractions(values: Array) -> list[Fraction]:
    return [Fraction(value).limit_denominator(10_000) for value in values]


def part(
    label: str, prompt: str, answer: Answer, marks: int, *mistakes: Mistake, **following: Any
) -> Part:
    """The part labelled (c)(ii).1 has the id q3-c-ii-1."""
    id = "-".join(["q3", *re.findall(r"\w+", label)])
    return Part(prompt, answer, marks, id=id, label=label, mistakes=mistakes, **following)
