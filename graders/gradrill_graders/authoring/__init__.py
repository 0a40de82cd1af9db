"""What a problem file is written with. Stored problems import these names, so they are public."""

from numpy.random import Generator

from gradrill_graders.authoring import plot
from gradrill_graders.authoring.problem import Problem
from gradrill_graders.authoring.question import Part, Question
from gradrill_graders.authoring.text import latex
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import close, difference
from gradrill_graders.code.task import Code, each
from gradrill_graders.code.values import Callback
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
    "close",
    "difference",
    "each",
    "latex",
    "plot",
]
