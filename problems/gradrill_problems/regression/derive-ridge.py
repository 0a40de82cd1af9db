from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: ridge regression towards a given point",
    topic="regression",
    summary="Minimise a squared error with a penalty that is not centred on zero.",
    minutes=7,
    kind="derive",
    source="Extends the CS189 midterm review, part A",
    related=["map-ridge", "ols-from-likelihood", "explain-prior"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 13), "m": rng.choice(["m", "u", "v"])}


@problem.ask
def ask(c: int, m: str) -> Question:
    statement = r"""
        The $n \times d$ matrix $X$ holds the inputs, and the column $y$ holds the targets. An
        earlier study found the weights $<<m>>$. To stay near them, we minimise

        $$L = \|y - Xw\|^2 + <<c>> \, \|w - <<m>>\|^2.$$
    """
    working = Working(
        find="w",
        key=f"(X^T X + {c} I)^-1 (X^T y + {c} {m})",
        symbols={"X": ["n", "d"], "y": ["n"], "w": ["d"], m: ["d"]},
        where={"L": f"norm(y - X w)^2 + {c} norm(w - {m})^2"},
        solve=True,
        model=f"""
            L = y^T y - 2 w^T X^T y + w^T X^T X w + {c} (w^T w - 2 w^T {m} + {m}^T {m})
            dL/dw = -2 X^T y + 2 X^T X w + {2 * c} (w - {m})
            set this to zero
            X^T X w + {c} w = X^T y + {c} {m}
            (X^T X + {c} I) w = X^T y + {c} {m}
            w = (X^T X + {c} I)^-1 (X^T y + {c} {m})
        """,
        milestones=[
            Milestone(
                "dL/dw",
                f"X^T X w + {c} w = X^T y + {c} {m}",
                marks=2,
                name="the condition for a minimum",
            )
        ],
    )
    centred = Mistake(
        "prior-mean-lost", f"(X^T X + {c} I)^-1 X^T y", "That pulls the weights towards zero."
    )
    return Question(
        statement,
        [Part("Derive the $w$ that minimises $L$.", working, marks=4, mistakes=[centred])],
        hints=[
            r"Expand each squared length as an inner product, such as $(y - Xw)^\top (y - Xw)$.",
            "Set the gradient to zero, and collect the terms in $w$. Remember that $w = Iw$.",
        ],
        solution=r"""
            The two cross terms in each square are equal, since a scalar is its own transpose. The
            Hessian, $2(X^\top X + <<c>> I)$, is positive definite for every $X$. So the inverse
            exists, and the stationary point is the only minimum.

            **Where marks are lost.** Taking $w$ out as a factor leaves $<<c>> I$, not the number
            <<c>>. The inverse multiplies on the left, and it multiplies both terms.
        """,
    )
