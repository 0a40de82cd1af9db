"""A fixed problem with one part of each kind that quizzes have. Its keys all start with KEY."""

from gradrill_graders.answers import true

QUIZ = r"""from gradrill_graders.answers import (
    Alternative, AnyOf, Blanks, Choice, Gap, Matching, Number, Pair, Text, TrueFalse, false, true
)
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("A quiz", topic="regression", minutes=5, kind="concept")


@problem.ask
def ask():
    options = [false("L2"), true("L1", "WHY: it has corners."), false("Both A and B")]
    name = AnyOf([Alternative(Text("KEYlasso")), Alternative(Text("ridge"), 0.5, "WHY: close.")])
    pairs = [Pair("Lasso", "$L_1$", "WHY: absolute values."), Pair("Ridge", "$L_2$")]
    effect = Choice([true("falls"), false("rises")])
    sentence = [
        "With **", Gap(Text("KEYweight decay"), 2), "** the variance ", effect,
        ", and $3 + 4 = ", Number(7), "$.",
    ]
    parts = [
        Part("Which is sparse?", Choice(options)),
        Part("Ridge is convex.", TrueFalse(True, wrong="WHY: it is a sum of squares.")),
        Part("Name it.", name),
        Part("Match each method with its norm.", Matching(pairs, ["$L_0$"]), 2),
        Part("", Blanks(sentence), 5),
    ]
    return Question("Penalties.", parts)
"""


def id_of(text):
    return true(text).id


RIGHT = {
    "a": id_of("L1"),
    "b": id_of("True"),
    "c": "KEYlasso",
    "d": f"1: {id_of('$L_1$')}\n2: {id_of('$L_2$')}",
    "e": f"1: KEYweight decay\n2: {id_of('falls')}\n3: 7",
}
