from math import comb

from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: the kernel trick and its price",
    topic="kernels",
    summary="Say how an SVM works with features that it never computes, and what that costs.",
    minutes=7,
    kind="concept",
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
    related=["kernel-feature-map", "code-gram-matrix"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "d": rng.choice([100, 200, 256, 400, 784]),
        "p": rng.integers(3, 6),
        "N": rng.choice([500, 1000, 2000, 3000]),
    }


@problem.ask
def ask(d: int, p: int, N: int) -> Question:
    statement = r"""
        An SVM with no bias is trained on <<N>> inputs $x_n \in \mathbb R^{<<d>>}$, with labels
        $t_n = \pm 1$. Its features $\phi(x)$ are suitably scaled monomials of every degree up to
        <<p>>. There are <<features>> of them, too many to compute for every input.
    """
    model = r"""
        The best weights are a combination of the training features,
        $w = \sum_n a_n t_n \phi(x_n)$. Substituting this, training involves the features only
        through the inner products $\phi(x_m)^\top \phi(x_n)$. The kernel
        $k(x, z) = (1 + x^\top z)^{<<p>>}$ gives these exactly, in about <<d>> multiplications each.
        We solve for the <<N>> multipliers in place of $w$, and classify a new $x$ by the sign of
        $\sum_n a_n t_n k(x_n, x)$.

        The price is a dependence on the number of points. The kernel matrix has <<entries>>
        entries, and the support vectors must be kept for prediction. Not every function will do:
        a kernel must be symmetric, and its matrix on any points must be positive semidefinite.
    """
    scheme = [
        Point("Training and prediction need the features only through their inner products."),
        Point(r"Gives a kernel such as $(1 + x^\top z)^{<<p>>}$, which costs order <<d>>."),
        Point(r"Predicts with $\sum_n a_n t_n k(x_n, x)$, and never forms $w$."),
        Point("Gives a cost: <<entries>> kernel values, or keeping the support vectors."),
        Point("A kernel must be symmetric and positive semidefinite."),
    ]
    prompt = """
        Explain how the SVM can be trained and used all the same, naming a suitable kernel. What
        does this cost, and which functions can serve as kernels?
    """
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=5)],
        hints=[
            r"Write $w$ in terms of the training points, and substitute it in $w^\top \phi(x)$.",
            r"Which monomials appear when you expand $(1 + x^\top z)^2$?",
        ],
        solution=r"""
            Expanding $(1 + x^\top z)^{<<p>>}$ gives each monomial of $x$ times the same monomial of
            $z$, with a positive coefficient. Its square root is that feature's scale.

            **Where marks are lost.** "The kernel maps the data to a higher dimension" describes
            $\phi$. The trick is that this map is never carried out. Prediction is often forgotten.
        """,
        values={"features": f"{comb(d + p, p):,}", "entries": f"{N**2:,}"},
    )
