from gradrill_graders.answers import Milestone, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the dual of an SVM",
    topic="kernels",
    summary="Eliminate the weights from the Lagrangian, leaving only inner products.",
    minutes=8,
    kind="derive",
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
    related=["svm-by-hand", "code-svm-dual", "explain-kernel-trick"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 8), "margin": rng.integers(2, 8)}


@problem.ask
def ask(c: int, margin: int) -> Question:
    statement = r"""
        There are $N$ inputs $x_n$ with labels $t_n = \pm 1$. The matrix $X$ has the rows
        $x_n^\top$, and $K_{mn} = x_m^\top x_n$. A maximum-margin problem has the Lagrangian

        $$L = <<c>> \, \|w\|^2 - \sum_n a_n (t_n w^\top x_n - <<margin>>),$$

        which is least at $w = \frac{1}{<<twice>>} \sum_n a_n t_n x_n$.
    """
    double = "sum_m sum_n a_m a_n t_m t_n K_mn"
    working = Working(
        find="L",
        key=f"{margin} (sum_n a_n) - (1/{4 * c}) {double}",
        symbols={"X": ["N", "d"], "t": Symbol(["N"], "sign"), "a": Symbol(["N"], "positive")},
        where={
            "K": "X X^T",
            "w": f"(1/{2 * c}) sum_n a_n t_n x_n",
            "L": f"{c} norm(w)^2 - sum_n a_n (t_n w^T x_n - {margin})",
        },
        in_terms_of=["a", "t", "K"],
        model=f"""
            sum_n a_n t_n w^T x_n = w^T (sum_n a_n t_n x_n) = {2 * c} w^T w
            L = {c} w^T w - {2 * c} w^T w + {margin} sum_n a_n
            = {margin} (sum_n a_n) - {c} w^T w
            w^T w = (1/{4 * c**2}) sum_m sum_n a_m a_n t_m t_n x_m^T x_n
            L = {margin} (sum_n a_n) - (1/{4 * c}) {double}
        """,
        milestones=[
            Milestone("w^T w", f"{c} w^T w", f"{2 * c} w^T w", marks=2, name="substituting for $w$")
        ],
    )
    prompt = "Derive the value of $L$ at that $w$, in terms of $a$, $t$ and $K$ alone."
    return Question(
        statement,
        [Part(prompt, working, marks=4)],
        hints=[
            "Multiply out the sum, and take $w$ outside it. What is left is a multiple of $w$.",
            r"In $w^\top w$, give each of the two sums an index of its own.",
        ],
        solution=r"""
            The middle term is twice the first, with the opposite sign, so together they leave
            $-<<c>> \, \|w\|^2$. The result is maximised over $a_n \ge 0$. The inputs appear only in
            $K$, so any kernel can take the place of their inner products.

            **Where marks are lost.** Using $n$ for both sums drops every term with $m \ne n$. The
            factor $1/<<twice>>$ is squared in $\|w\|^2$.
        """,
        values={"twice": 2 * c},
    )
