from gradrill_graders.answers import (
    Declaration,
    Expression,
    Milestone,
    Mistake,
    Point,
    Prose,
    Symbol,
    Working,
)
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Tripos question 3, written: mixtures from the exponential family",
    topic="mixtures",
    summary="Normalise a density, then derive the statistics and the gradient that EM needs.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Cambridge 4F10 Tripos 2019, question 3",
    related=["tripos-q3", "derive-m-step", "explain-em"],
)

STATEMENT = r"""
    A density in the exponential family has the form

    $$p(x) = \frac1Z \exp\bigl( <<a>>^\top f(x) \bigr),$$

    where $f(x)$ is a fixed column of features and $<<a>>$ is a column of parameters. Logarithms are
    natural. The prompts are reconstructed from the published solutions.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"letter": rng.choice(["alpha", "theta", "eta"]), "M": rng.integers(2, 11)}


@problem.ask
def ask(letter: str, M: int) -> Question:
    a = letter
    features = Symbol(["n", "d"], rows="f")
    data: dict[str, Declaration] = {"F": features, "gamma": Symbol(["n"], "probability")}
    sums = {
        "N": "sum_i gamma_i",
        "s": "sum_i gamma_i f_i",
        "Q": f"sum_i gamma_i ({a}^T f_i - ln(Z))",
    }
    mean = Symbol(equals="U^T p", aliases=["E[f]", "E[f(x)]"], latex=r"\mathbb{E}[f]")
    mixture: dict[str, Declaration] = {
        "F": features,
        "A": Symbol(["M", "d"], rows=a),
        "c": Symbol(["M"], "distribution"),
        "Z": Symbol(["M"], "positive"),
    }
    parts = [
        Part(
            "What is the purpose of $Z$? Give an expression for it, and say what it depends on.",
            Prose(
                r"""
                $Z$ is the normaliser, which makes the density integrate to 1. So
                $Z = \int \exp(<<a>>^\top f(x)) \, dx$, over every possible $x$. It depends on
                $<<a>>$, but not on $x$.
                """,
                [
                    Point("It makes the density integrate to 1.", 4),
                    Point(r"Gives $Z = \int \exp(<<a>>^\top f(x)) \, dx$.", 4),
                    Point("It is a function of $<<a>>$, and not of $x$.", 2),
                ],
            ),
            marks=10,
            id="a",
            label="(a)",
            hints=["Integrate both sides of the definition over $x$."],
            solution="**Where marks are lost.** The integral is $Z$ itself, and not $1/Z$.",
        ),
        Part(
            r"""
            Let $p(x) = \frac1Z \prod_{i=1}^d \mu_i^{x_i}$, for **real** $x_i \ge 0$ and
            $0 < \mu_i < 1$. Show that this is in the family, giving $f(x)$ and $<<a>>$. Derive $Z$,
            and say how the $x_i$ are distributed.
            """,
            Prose(
                r"""
                Since $\mu_i^{x_i} = \exp(x_i \ln \mu_i)$, the product is
                $\exp(\sum_i x_i \ln \mu_i)$. That has the family's form, with $f(x) = x$ and
                $<<a>>_i = \ln \mu_i$.

                Each factor has one variable, so the integral is a product of integrals. As
                $\ln \mu_i < 0$, each is

                $$\int_0^\infty e^{x \ln \mu_i} \, dx
                = \Bigl[ \frac{e^{x \ln \mu_i}}{\ln \mu_i} \Bigr]_0^\infty = \frac{-1}{\ln \mu_i}.$$

                So $Z = \prod_i (-1 / \ln \mu_i)$. The $x_i$ are independent exponentials, with
                rates $-\ln \mu_i$.
                """,
                [
                    Point(r"Rewrites the product as $\exp(\sum_i x_i \ln \mu_i)$.", 6),
                    Point(r"Gives $f(x) = x$ and $<<a>>_i = \ln \mu_i$, or an equivalent pair.", 6),
                    Point(r"Splits $Z$ into a product of integrals from 0 to $\infty$.", 5),
                    Point(r"Works one out, using $\ln \mu_i < 0$ at the upper limit.", 5),
                    Point("The $x_i$ are independent exponentials.", 2),
                ],
            ),
            marks=24,
            id="b-1",
            label="(b).1",
            hints=[r"Write $\mu^x$ as a power of $e$, and integrate one coordinate at a time."],
            solution=r"""
                **Where marks are lost.** The product looks like a Bernoulli's, but $x_i$ is real,
                so integrate rather than sum.

                **The official solution** does not state the domain. Its result needs $x_i \ge 0$
                and $0 < \mu_i < 1$, so we give those.
            """,
        ),
        Part(
            r"State your $Z$, in terms of the $\mu_i$.",
            Expression("1/prod_i (-ln mu_i)", {"mu": Symbol(["d"], "probability")}, called="Z"),
            marks=6,
            id="b-2",
            label="(b).2",
            mistakes=[
                Mistake("normaliser-inverted", "prod_i (-ln mu_i)", "That is $1/Z$."),
                Mistake(
                    "taken-as-binary", "prod_i (1 + mu_i)", "Each $x_i$ is real, so integrate."
                ),
            ],
            hints=[r"$Z$ must be positive, and each $\ln \mu_i$ is negative."],
            solution=r"""
                Each coordinate gives the factor $-1 / \ln \mu_i$, and $Z$ is their product.

                **The official solution** has $\mu_d$ in every factor, where $\mu_i$ is meant.
            """,
        ),
        Part(
            r"""
            A mixture has $M$ components from the general family, sharing $f$. Component $m$
            has the weight $c_m$, the parameter $<<a>>_m$ and the normaliser $Z_m$. Write the
            log-likelihood of the independent points $x_1, \dots, x_n$. Type `f_i` for $f(x_i)$,
            and `sum_m` for a sum over the components. The $f(x_i)$ are the rows of $F$, and the
            $<<a>>_m$ are those of $A$.
            """,
            Expression(f"sum_i ln(sum_m c_m exp({a}_m^T f_i)/Z_m)", mixture),
            marks=15,
            id="c-i",
            label="(c)(i)",
            mistakes=[
                Mistake(
                    "log-inside-sum",
                    f"sum_i sum_m c_m ({a}_m^T f_i - ln(Z_m))",
                    "The logarithm cannot be taken inside the sum over components.",
                ),
                Mistake(
                    "normalisers-omitted",
                    f"sum_i ln(sum_m c_m exp({a}_m^T f_i))",
                    "Divide each component by its own $Z_m$.",
                ),
            ],
            hints=["Write the density of one point first."],
            solution=r"""
                One point has the density $\sum_m c_m \exp(<<a>>_m^\top f(x_i)) / Z_m$. Independent
                densities multiply, so their logarithms add.

                **Where marks are lost.** The logarithm stays outside the sum over $m$. That is why
                there is no closed form, and why EM is used.
            """,
        ),
        Part(
            r"""
            EM maximises an auxiliary function with one term for each component. Leaving out the
            index $m$ and the weight, that term is $Q = \sum_i \gamma_i \ln p(x_i)$, where
            $\gamma_i$ is the component's responsibility for $x_i$, and $p$ has the new parameter
            $<<a>>$ and its normaliser $Z$.

            The data enter $Q$ only through two sums over the points: a number $N$ and a vector $s$.
            Find them, and derive $Q$ in terms of $N$, $s$, $<<a>>$ and $Z$. Type `f_i` for
            $f(x_i)$, which is row $i$ of $F$.
            """,
            Working(
                find="Q",
                key=f"{a}^T s - N ln(Z)",
                symbols=data | {a: ["d"], "Z": "positive"},
                where=sums,
                in_terms_of=["N", "s", a, "Z"],
                model=f"""
                    Q = sum_i gamma_i ln(exp({a}^T f_i)/Z)
                    = sum_i gamma_i ({a}^T f_i - ln(Z))
                    = {a}^T (sum_i gamma_i f_i) - (sum_i gamma_i) ln(Z)
                    N = sum_i gamma_i
                    s = sum_i gamma_i f_i
                    Q = {a}^T s - N ln(Z)
                """,
                milestones=[
                    Milestone("N", marks=4, name="the number $N$"),
                    Milestone("s", marks=5, name="the vector $s$"),
                ],
            ),
            marks=15,
            id="c-ii-1",
            label="(c)(ii).1",
            hints=[
                r"Substitute the density. What multiplies $<<a>>$, and what multiplies $\ln Z$?"
            ],
            solution=r"""
                The logarithm undoes the exponential, which leaves $Q$ linear in the features.
                Neither $<<a>>$ nor $Z$ depends on $i$, so both come outside the sum.

                **Where marks are lost.** $N$ is easily missed, but $Z$ depends on $<<a>>$, so its
                coefficient matters. Reciting the steps of EM does not answer the question.

                **The official solution** has $f(x)$ for $f(x_i)$ in the regrouped sum. It also
                drops the term $N \ln c$ for the weight without saying so, and later restores it.
            """,
        ),
        Part(
            """
            How are the responsibilities found? Explain what is meant by calling your two sums
            sufficient statistics. How much must be stored if there are <<M>> components?
            """,
            Prose(
                r"""
                By Bayes' rule, with the old parameters,
                $\gamma_{im} = c_m p_m(x_i) / \sum_l c_l p_l(x_i)$. They stay fixed while $Q$ is
                maximised. The two sums are sufficient because $Q$ depends on the data through
                nothing else. One pass gathers <<M>> numbers and <<M>> vectors, however large $n$
                is, and the M-step then never returns to the points.
                """,
                [
                    Point("Gives the posterior by Bayes' rule, with the weights.", 4),
                    Point("It is computed from the old parameters.", 2),
                    Point("The sums hold all that the M-step needs of the data.", 2),
                    Point("What is stored for the <<M>> components does not grow with $n$.", 2),
                ],
            ),
            marks=10,
            id="c-ii-2",
            label="(c)(ii).2",
            hints=["Once you have the sums, what else would you need to evaluate $Q$?"],
            solution="""
                **Where marks are lost.** Say which parameters are old and which are new. The sums
                must be gathered again in each iteration, as the responsibilities change.
            """,
        ),
        Part(
            r"""
            Derive the gradient of $Q$ with respect to $<<a>>$. So that the integral is a sum, let
            $x$ take finitely many values, whose features $u_k$ are the rows of $U$. Then
            $Z = \sum_k \exp(<<a>>^\top u_k)$, and value $k$ has the probability
            $p_k = \exp(<<a>>^\top u_k) / Z$. You may use $N$ and $s$, and `E[f]` for
            the mean of the features.
            """,
            Working(
                find=f"dQ/d{a}",
                key="s - N Ef",
                symbols=data | {"U": Symbol(["K", "d"], rows="u"), a: ["d"]},
                where={"Z": f"sum_k exp({a}^T u_k)", "p": f"exp(U {a})/Z", "Ef": mean, **sums},
                model=f"""
                    Q = {a}^T s - N ln(Z)
                    dZ/d{a} = sum_k exp({a}^T u_k) u_k
                    dQ/d{a} = s - (N/Z) dZ/d{a}
                    = s - (N/Z) sum_k exp({a}^T u_k) u_k
                    = s - N sum_k p_k u_k
                    = s - N E[f]
                """,
                milestones=[
                    Milestone(
                        f"dZ/d{a}",
                        "sum_k p_k u_k",
                        "N sum_k p_k u_k",
                        marks=5,
                        name="differentiating the normaliser",
                    )
                ],
            ),
            marks=12,
            id="c-iii-1",
            label="(c)(iii).1",
            mistakes=[Mistake("normaliser-constant", "s", "$Z$ depends on $<<a>>$ too.")],
            hints=[r"$Z$ is a function of $<<a>>$. Use the chain rule on $\ln Z$."],
            solution=r"""
                The last sum is $E[f]$, the mean of the features under the component. The same steps
                hold with an integral in its place.

                **Where marks are lost.** Holding $Z$ constant leaves a gradient that is never zero.

                **The official solution** keeps $x$ general. It writes the old normaliser in the
                derivative, where the new one is meant, and labels this part (ii) as well.
            """,
        ),
        Part(
            "Discuss how the new parameter can be found.",
            Prose(
                r"""
                The gradient is zero when $E[f] = s/N$: the component's mean features must equal
                the responsibility-weighted mean of the data's. $E[f]$ is a non-linear function of
                $<<a>>$, so in general there is no closed form. We then use gradient ascent or
                Newton's method, recomputing $Z$ and $E[f]$ at each step.
                """,
                [
                    Point("At the maximum, the expected features equal $s/N$.", 3),
                    Point("That is non-linear in $<<a>>$, with no closed form in general.", 3),
                    Point("Proposes an iterative method, such as gradient ascent.", 2),
                ],
            ),
            marks=8,
            id="c-iii-2",
            label="(c)(iii).2",
            hints=["Set the gradient to zero. Can you make $<<a>>$ the subject?"],
            solution=r"""
                **Where marks are lost.** It is $E[f]$ that equals $s/N$, and not $<<a>>$.

                **The official solution** says that iteration is needed. Some families do have a
                closed form: in (b), $<<a>>_j = -N / s_j$.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=["Remember throughout that $Z$ is a function of $<<a>>$."],
        solution="""
            The family's log density is linear in the features, apart from the normaliser. The
            linear part gives the sufficient statistics, and the normaliser makes the M-step hard.
        """,
        values={"a": f"\\{a}"},
    )
