from gradrill_graders.answers import Milestone, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Deriving ridge regression", topic="regression", minutes=6, kind="derive")


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 30)}


@problem.ask
def ask(c: int) -> Question:
    working = Working(
        find="w",
        key=f"(X^T X + {c} I)^-1 X^T y",
        symbols={"X": ["n", "d"], "y": ["n"], "w": ["d"]},
        where={"L": f"norm(X w - y)^2 + {c} norm(w)^2"},
        solve=True,
        # It is shown as the solution. Any other true route gets full marks too.
        model=f"""
            dL/dw = 2 X^T (X w - y) + {2 * c} w
            At the minimum the gradient is zero, so
            (X^T X + {c} I) w = X^T y
            w = (X^T X + {c} I)^-1 X^T y
        """,
        # What a working that goes wrong, or stops, can still earn.
        milestones=[
            Milestone("dL/dw", marks=1, name="the gradient"),
            Milestone(f"X^T X w + {c} w = X^T y", marks=1, name="setting it to zero"),
        ],
    )
    return Question(
        r"Let $L(w) = \|Xw - y\|^2 + <<c>>\|w\|^2$, where $X$ is $n \times d$.",
        [Part("Derive the $w$ that minimises $L$.", working, marks=3)],
        hints=["Find the gradient, and set it to zero."],
    )
