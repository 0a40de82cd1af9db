from gradrill_graders.answers import (
    Blanks,
    Choice,
    Matching,
    Number,
    Pair,
    Text,
    TrueFalse,
    false,
    true,
)
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("A quiz on penalties", topic="regression", minutes=3, kind="concept")


@problem.ask
def ask() -> Question:
    sparse = Choice([false("Ridge", "It only shrinks."), true("Lasso"), false("Both A and B")])
    pairs = [Pair(r"$\|w\|_1$", "Laplace prior"), Pair(r"$\|w\|_2^2$", "Gaussian prior")]
    sentence = Blanks(
        [
            r"As $\lambda$ grows, the bias ",
            Choice([true("rises"), false("falls")]),
            " and each weight tends to ",
            Number(0),
            ".",
        ]
    )
    parts = [
        Part("Which method sets some weights to exactly zero?", sparse),
        Part("The ridge loss is convex.", TrueFalse(True, wrong="It is a sum of squares.")),
        Part("Name the method that uses both penalties.", Text("elastic net", "the elastic net")),
        Part("Match each penalty with its prior.", Matching(pairs, ["Uniform prior"]), marks=2),
        Part("Fill in the blanks.", sentence, marks=2),
    ]
    return Question(r"Least squares is given a penalty on the weights, times $\lambda$.", parts)
