from gradrill_graders.answers import Milestone, Mistake, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: an M-step",
    topic="mixtures",
    summary="Maximise one component's share of the auxiliary function.",
    minutes=7,
    kind="derive",
    source="Extends Cambridge 4F10 Tripos 2019, question 3",
    related=["code-em-step", "explain-em", "tripos-q3-written"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"mean": rng.integers(1, 10), "r": rng.choice(["r", "gamma", "q"])}


@problem.ask
def ask(mean: int, r: str) -> Question:
    statement = r"""
        One component of a mixture is a Gaussian whose mean is fixed at <<mean>>, and whose variance
        $v$ is to be learnt. The E-step has given it a responsibility $<<share>>_i$ for each of the
        numbers $x_1, \dots, x_n$. Its part of the auxiliary function is

        $$Q = \sum_i <<share>>_i \ln \Bigl( \frac{1}{\sqrt{2\pi v}}
        \exp \frac{-(x_i - <<mean>>)^2}{2v} \Bigr).$$
    """
    scatter = f"sum_i {r}_i (x_i - {mean})^2"
    working = Working(
        find="v",
        key=f"({scatter})/(sum_i {r}_i)",
        symbols={"x": ["n"], r: Symbol(["n"], "probability"), "v": "positive"},
        where={"Q": f"sum_i {r}_i (-ln(2 pi v)/2 - (x_i - {mean})^2/(2 v))"},
        solve=True,
        model=f"""
            let N = sum_i {r}_i
            let S = {scatter}
            Q = -(N/2) ln(2 pi v) - S/(2 v)
            dQ/dv = -N/(2 v) + S/(2 v^2)
            set this to zero
            N v = S
            v = ({scatter})/(sum_i {r}_i)
        """,
        milestones=[
            Milestone(
                "dQ/dv", f"v (sum_i {r}_i) = {scatter}", marks=2, name="the condition for a maximum"
            )
        ],
    )
    whole = Mistake("count-omitted", f"({scatter})/n", "The component has only a share of $n$.")
    return Question(
        statement,
        [Part("Derive the $v$ that maximises $Q$.", working, marks=4, mistakes=[whole])],
        hints=[
            "Expand the logarithm first. The responsibilities are constants in this step.",
            "Give names to the two sums over the data, and differentiate with respect to $v$.",
        ],
        solution=r"""
            The data enter only through two sums, which are the sufficient statistics. The
            derivative is positive below the solution and negative above it, so it is the maximum.
            It is the usual estimate, with each point counted $<<share>>_i$ times.

            **Where marks are lost.** The responsibility multiplies the normaliser's logarithm too,
            so the divisor is not $n$. The variable is the variance $v$, and not its square root.
        """,
        values={"share": r"\gamma" if r == "gamma" else r},
    )
