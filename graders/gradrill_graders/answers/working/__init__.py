"""A derivation, checked line by line.

    lines      the text becomes tidy lines, and those `chains` of formulas with `prose` between
    notation   the many ways to write a derivative become one
    reading    `maths` reads each of the `sides`, and the student's names go in the `glossary`
    worlds     formulas get values at sample points, with derivatives by central differences
    agreement  values are compared, in one of the `scenes`: everywhere, or at the solution
    judging    each of the `links` is found true or false, allowing for `constants` and `asides`
    slips      a false link's mistake is named
    ending     some chain may reach the answer
    method     the true links may reach milestones

The first three know the question's symbols but no values, so a preview cannot tell what is true.
`task` holds what the author gave, `review` runs the later stages, and
`answer` is the kind of answer.
"""

from gradrill_graders.answers.working.answer import Working
from gradrill_graders.answers.working.method import Milestone

__all__ = ["Milestone", "Working"]
