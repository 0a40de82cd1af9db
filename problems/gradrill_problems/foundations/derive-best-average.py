import numpy as np

from gradrill_graders.answers import Milestone, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the best average of two readings",
    topic="foundations",
    summary="Find the weight that gives a combined estimate the least variance.",
    minutes=6,
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["expectation-variance", "gaussian-affine"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    m, k = rng.choice(np.arange(2, 10), 2, replace=False)
    return {"m": m, "k": k}


@problem.ask
def ask(m: int, k: int) -> Question:
    statement = r"""
        Two instruments measure the same quantity. The first takes <<m>> readings, each with
        variance $u$, and their mean is $A$. The second takes <<k>>, each with variance $v$, and
        their mean is $B$. All the readings are independent. The estimate $tA + (1 - t)B$ has
        variance $V$.
    """
    working = Working(
        find="t",
        key=f"{m} v/({k} u + {m} v)",
        symbols={"t": "real", "u": "positive", "v": "positive"},
        where={"V": f"t^2 u/{m} + (1 - t)^2 v/{k}"},
        solve=True,
        model=f"""
            V = t^2 u/{m} + (1 - t)^2 v/{k}
            dV/dt = 2 t u/{m} - 2 (1 - t) v/{k}
            set this to zero
            {k} t u = {m} (1 - t) v
            t ({k} u + {m} v) = {m} v
            t = {m} v/({k} u + {m} v)
        """,
        milestones=[
            Milestone("V", name="the variance of the estimate"),
            Milestone("dV/dt", f"{k} t u = {m} (1 - t) v", name="the condition for a minimum"),
        ],
    )
    prompt = "Write $V$ in terms of $t$, $u$ and $v$, and derive the $t$ that minimises it."
    return Question(
        statement,
        [Part(prompt, working, marks=4)],
        hints=[
            "What is the variance of a mean of <<m>> independent readings?",
            "Independent variances add, and scaling a variable by $t$ scales its "
            "variance by $t^2$.",
        ],
        solution=r"""
            The means have variances $u / <<m>>$ and $v / <<k>>$, and no covariance. $V$ is a
            quadratic in $t$ that opens upwards, so its stationary point is its minimum. Each mean
            ends up weighted in proportion to its precision, which is one over its variance.

            **Where marks are lost.** The weights must be squared in $V$, and differentiating
            $(1 - t)^2$ brings a minus sign. As a check, $t$ should tend to 1 as $u$ tends to 0.
        """,
    )
