"""Answers other than code: what a student gives is read, shown back and marked against a key."""

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.answers.choice import Choice, Statement, false, true
from gradrill_graders.answers.expression import Expression
from gradrill_graders.answers.matrix import Matrix
from gradrill_graders.answers.number import Number
from gradrill_graders.answers.order import Order, Step
from gradrill_graders.answers.prose import Point, Prose
from gradrill_graders.answers.shape import Shape
from gradrill_graders.answers.symbols import Declaration, Symbol
from gradrill_graders.answers.working import Milestone, Working

__all__ = [
    "Answer",
    "Check",
    "Choice",
    "Declaration",
    "Expression",
    "Matrix",
    "Milestone",
    "Mistake",
    "Number",
    "Order",
    "Point",
    "Prose",
    "Shape",
    "Statement",
    "Step",
    "Symbol",
    "Working",
    "false",
    "true",
]
