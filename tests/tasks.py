"""Marks answers to the starters that show each kind of coding task."""

from functools import cache
from textwrap import dedent

from gradrill.catalogue import starters
from gradrill_graders.judging.judge import load


@cache
def _variant(source):
    return load(source).variant(0)


def marked(grader, problem, answer, seed=1, pointing=False):
    """The grade of the only part. `problem` is a starter's kind, or a problem's text."""
    source = starters.source(problem) if problem in starters.TASKS else dedent(problem)
    answers = {"a": dedent(answer).lstrip("\n")}
    grade = grader.mark(source, _variant(source), answers, seed, pointing=pointing)
    assert grade.parts, grade
    return grade.parts[0]


def exercise(kind):
    return load(starters.source(kind)).question({}).parts["a"].answer


def problem_with(code):
    """A whole problem round some Python that sets `code`."""
    return (
        "import numpy as np\nfrom gradrill_graders.authoring import *\n"
        'problem = Problem("A task", topic="pca", minutes=1, kind="code")\n'
        'problem.ask(lambda: Question("Do it.", [Part("Write it.", code)]))\n' + dedent(code)
    )
