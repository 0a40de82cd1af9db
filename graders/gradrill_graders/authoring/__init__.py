"""What a problem file is written with. Stored problems import these names, so they are public."""

from numpy.random import Generator

from gradrill_graders.authoring import coding, plot
from gradrill_graders.authoring.problem import Problem
from gradrill_graders.authoring.question import Part, Question
from gradrill_graders.authoring.text import latex
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import close, difference
from gradrill_graders.code.scoring import accuracy, mean_squared_error
from gradrill_graders.code.task import Code, each
from gradrill_graders.code.values import Callback, Seeded, Tensor
from gradrill_graders.figures import Figure
from gradrill_graders.reports import Parameters

__all__ = [
    "Call",
    "Callback",
    "Code",
    "Failure",
    "Figure",
    "Generator",
    "Parameters",
    "Part",
    "Problem",
    "Question",
    "Seeded",
    "Tensor",
    "accuracy",
    "close",
    "coding",
    "difference",
    "each",
    "latex",
    "mean_squared_error",
    "plot",
]
