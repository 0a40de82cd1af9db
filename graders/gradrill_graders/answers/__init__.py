"""Answers other than code: what a student gives is read, shown back and marked against a key."""

from gradrill_graders.answers.alternatives import Alternative, AnyOf
from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.answers.blanks import Blanks
from gradrill_graders.answers.choice import Choice, Statement, TrueFalse, false, true
from gradrill_graders.answers.expression import Expression
from gradrill_graders.answers.gapped import Gap
from gradrill_graders.answers.matching import Matching, Pair
from gradrill_graders.answers.matrix import Matrix
from gradrill_graders.answers.number import Number
from gradrill_graders.answers.order import Order, Step
from gradrill_graders.answers.prose import Point, Prose
from gradrill_graders.answers.shape import Shape
from gradrill_graders.answers.symbols import Declaration, Symbol
from gradrill_graders.answers.text import Text
from gradrill_graders.answers.working import Milestone, Working

__all__ = [
    "Alternative",
    "Answer",
    "AnyOf",
    "Blanks",
    "Check",
    "Choice",
    "Declaration",
    "Expression",
    "Gap",
    "Matching",
    "Matrix",
    "Milestone",
    "Mistake",
    "Number",
    "Order",
    "Pair",
    "Point",
    "Prose",
    "Shape",
    "Statement",
    "Step",
    "Symbol",
    "Text",
    "TrueFalse",
    "Working",
    "false",
    "true",
]
