from gradrill_graders.answers import Declaration, Milestone, Mistake, Point, Prose, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Written question: a mixture of counts",
    topic="mixtures",
    summary="Find the posterior of a Poisson mixture, and fit it by gradients and by EM.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Extends Cambridge 4F10 Tripos 2019, question 3",
    related=["derive-m-step", "explain-em", "tripos-q3-written"],
)

STATEMENT = r"""
    Each of $n$ machines is watched for <<T>> days, and machine $i$ has $x_i$ faults. A machine is
    worn with probability $c$, and then has $a$ faults a day on average. Otherwise it has $b$. The
    counts are independent and Poisson, so $x_i$ has the probability $(u_i + v_i) / x_i!$, where

    $$u_i = c \, (<<T>> a)^{x_i} e^{-<<T>> a}, \qquad
    v_i = (1 - c) \, (<<T>> b)^{x_i} e^{-<<T>> b}.$$

    Up to a constant, the log-likelihood is $L = \sum_i \ln(u_i + v_i)$. The posterior probability
    that machine $i$ is worn is $r_i = u_i / (u_i + v_i)$.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"T": rng.integers(2, 8), "k": rng.integers(2, 8)}


@problem.ask
def ask(T: int, k: int) -> Question:
    symbols: dict[str, Declaration] = {
        "x": Symbol(["n"], "count"),
        "a": "positive",
        "b": "positive",
        "c": "probability",
    }
    fixed = symbols | {"r": Symbol(["n"], "probability")}
    joint = {"u": f"c ({T} a)^x exp(-{T} a)", "v": f"(1 - c) ({T} b)^x exp(-{T} b)"}
    auxiliary = "sum_i (r_i ln(u_i) + (1 - r_i) ln(v_i))"
    parts = [
        Part(
            """
            Show that $r_i$ is a sigmoid of a linear function of $x_i$. If every machine's state
            were known, how would fitting this model differ from fitting a logistic regression?
            """,
            Prose(
                r"""
                Dividing through by $u_i$ gives $r_i = 1 / (1 + e^{-z_i})$, with
                $z_i = \ln(u_i / v_i)$. Taking the logarithm of each factor,

                $$z_i = x_i \ln \frac ab - <<T>> (a - b) + \ln \frac{c}{1 - c},$$

                which is linear in $x_i$. This model is generative: it maximises the joint
                likelihood of the counts and states, in closed form. Logistic regression fits the
                slope and bias to the states given the counts, by iteration. It does not rely on the
                counts being Poisson, but needs more data if they are.
                """,
                [
                    Point(r"Writes $r_i$ as the sigmoid of $\ln(u_i / v_i)$.", 5),
                    Point(r"Finds the slope, $\ln(a/b)$.", 4),
                    Point(r"Finds the bias, $\ln(c / (1 - c)) - <<T>>(a - b)$.", 4),
                    Point("One maximises the joint likelihood, and the other the conditional.", 4),
                    Point(
                        "Gives a consequence, such as a closed form against an iterative fit, "
                        "robustness, or the data needed.",
                        3,
                    ),
                ],
            ),
            marks=20,
            id="a",
            label="(a)",
            hints=["Divide the top and the bottom of $r_i$ by $u_i$."],
            solution="""
                **Where marks are lost.** The posteriors have the same form, but the two fits do not
                give the same slope and bias, since they maximise different things.
            """,
        ),
        Part(
            r"""
            From here on, the states are unknown. Show that
            $\partial L / \partial a = \sum_i r_i (x_i / a - <<T>>)$.
            """,
            Working(
                find="dL/da",
                key=f"sum_i r_i (x_i/a - {T})",
                symbols=symbols,
                where=joint | {"r": "u_i/(u_i + v_i)", "L": "sum_i ln(u_i + v_i)"},
                show_that=True,
                model=f"""
                    ln(u_i) = ln(c) + x_i ln({T} a) - {T} a
                    du_i/da = u_i (x_i/a - {T})
                    dL/du_i = 1/(u_i + v_i)
                    dL/da = sum_i u_i (x_i/a - {T})/(u_i + v_i)
                    = sum_i r_i (x_i/a - {T})
                """,
                milestones=[
                    Milestone("du/da", f"x/a - {T}", marks=12, name="the derivative of $u_i$")
                ],
            ),
            marks=20,
            id="b",
            label="(b)",
            hints=[r"It is easier to differentiate $\ln u_i$ than $u_i$."],
            solution="""
                Only $u_i$ depends on $a$. The result is the gradient for one Poisson, with each
                machine weighted by its posterior.

                **Where marks are lost.** The logarithm of a sum cannot be split. Both the power and
                the exponential depend on $a$.
            """,
        ),
        Part(
            r"""
            EM holds the $r_i$ **fixed**, and maximises
            $Q = \sum_i \bigl[ r_i \ln u_i + (1 - r_i) \ln v_i \bigr]$. Derive the new $b$.
            """,
            Working(
                find="b",
                key=f"(sum_i (1 - r_i) x_i)/({T} sum_i (1 - r_i))",
                symbols=fixed,
                where=joint | {"Q": auxiliary},
                solve=True,
                model=f"""
                    ln(v_i) = ln(1 - c) + x_i ln({T} b) - {T} b
                    dQ/db = sum_i (1 - r_i) (x_i/b - {T})
                    set this to zero
                    sum_i (1 - r_i) x_i = {T} b sum_i (1 - r_i)
                    b = (sum_i (1 - r_i) x_i)/({T} sum_i (1 - r_i))
                """,
                milestones=[
                    Milestone(
                        "dQ/db",
                        f"sum_i (1 - r_i) x_i = {T} b sum_i (1 - r_i)",
                        marks=12,
                        name="the condition for a maximum",
                    )
                ],
            ),
            marks=20,
            id="c-i",
            label="(c)(i)",
            hints=[r"Only $\ln v_i$ depends on $b$. Expand it before you differentiate."],
            solution="""
                The estimate is the expected number of faults in sound machines, over the expected
                number of days for which sound machines were watched.

                **Where marks are lost.** The weights are $1 - r_i$. The rate is for one day, so the
                <<T>> stays in the divisor.
            """,
        ),
        Part(
            r"""
            A prior on $c$ changes the objective to $J = Q + <<k>> \ln c + <<k>> \ln(1 - c)$. Derive
            the new $c$.
            """,
            Working(
                find="c",
                key=f"({k} + sum_i r_i)/(n + {2 * k})",
                symbols=fixed,
                where=joint | {"Q": auxiliary, "J": f"Q + {k} ln(c) + {k} ln(1 - c)"},
                solve=True,
                model=f"""
                    let N = sum_i r_i
                    dQ/dc = N/c - (n - N)/(1 - c)
                    dJ/dc = (N + {k})/c - (n - N + {k})/(1 - c)
                    set this to zero
                    (N + {k}) (1 - c) = (n - N + {k}) c
                    c = ({k} + sum_i r_i)/(n + {2 * k})
                """,
                milestones=[
                    Milestone(
                        "dJ/dc",
                        "dQ/dc",
                        f"(n + {2 * k}) c = {k} + sum_i r_i",
                        marks=12,
                        name="differentiating by $c$",
                    )
                ],
            ),
            marks=20,
            id="c-ii",
            label="(c)(ii)",
            mistakes=[Mistake("prior-ignored", "(sum_i r_i)/n", "That maximises $Q$, not $J$.")],
            hints=[r"Collect the coefficients of $\ln c$ and of $\ln(1 - c)$."],
            solution=r"""
                The prior acts as <<k>> extra machines of each kind, which keeps $c$ from 0 and 1.

                **Where marks are lost.** The derivative of $\ln(1 - c)$ has a minus sign.
            """,
        ),
        Part(
            """
            Why can (b) not be solved directly for $a$? Compare EM with gradient ascent on $L$, and
            say what happens to EM if it starts with $a = b$.
            """,
            Prose(
                """
                Each $r_i$ itself depends on $a$, so setting (b) to zero gives only a fixed-point
                equation. EM alternates between finding the $r_i$ and solving with them fixed. It
                never lowers $L$, needs no learning rate, and keeps the parameters in their ranges.
                Gradient ascent has none of those guarantees. Either can end at a local maximum, so
                several starts should be tried.

                If $a = b$, every $r_i$ equals $c$. Both rates are then set to the overall mean
                rate, and they never separate.
                """,
                [
                    Point("The $r_i$ depend on $a$, so there is no closed form.", 5),
                    Point("EM never lowers the likelihood.", 4),
                    Point("It needs no learning rate, or it keeps the parameters valid.", 3),
                    Point("Both can end at a local maximum.", 3),
                    Point("With $a = b$ every $r_i$ is $c$, and the rates stay equal.", 5),
                ],
            ),
            marks=20,
            id="d",
            label="(d)",
            hints=["Where does $a$ appear in (b)? Work out $r_i$ when $a = b$."],
            solution="""
                **Where marks are lost.** EM's guarantee is that $L$ does not fall, and not that it
                reaches the greatest value. The equal start is an example of the difference.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=[
            "In each part, ask whether $r_i$ is a function of the parameters or a fixed number."
        ],
        solution="""
            At the current parameters, $Q$ and $L$ have the same gradient. So wherever EM without a
            prior comes to rest, the likelihood is stationary too.
        """,
    )
