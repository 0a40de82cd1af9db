"""Typed answers: what a student types is read, shown back and marked against a key."""

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.answers.expression import Expression
from gradrill_graders.answers.matrix import Matrix
from gradrill_graders.answers.number import Number
from gradrill_graders.answers.shape import Shape
from gradrill_graders.answers.symbols import Symbol, SymbolShown

__all__ = [
    "Answer",
    "Check",
    "Expression",
    "Matrix",
    "Mistake",
    "Number",
    "Shape",
    "Symbol",
    "SymbolShown",
]
