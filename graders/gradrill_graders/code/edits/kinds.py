"""The kinds of slip that an edit mends. Each says what to look at, and not the fix."""

from gradrill_graders.verdicts import Diagnosis

OPERATOR = Diagnosis("check-operator", "Check that each operator is the one that you mean.")
SIGN = Diagnosis("check-sign", "Check the signs.")
ORDER = Diagnosis("check-order", "Check the order of the operands, arguments or names.")
CONDITION = Diagnosis("check-condition", "Check the condition, and what it does at the boundary.")
AXIS = Diagnosis("check-axis", "Check which axis is used, and how the shapes line up.")
CONSTANT = Diagnosis("check-constant", "Check the constants.")
COUNT = Diagnosis("check-count", "Check where a count, a size or an index starts and ends.")
TRANSPOSE = Diagnosis("check-transpose", "Check which way round each matrix is.")
PRODUCT = Diagnosis("check-product", "Check each product: is it inner, outer or entry by entry?")
BRACKETS = Diagnosis("check-brackets", "Check the brackets, and what is worked out first.")
FUNCTION = Diagnosis("check-function", "Check that each function does what you need of it.")
OPTION = Diagnosis("check-option", "Check a call's options, including those left to a default.")
VARIABLE = Diagnosis("check-variable", "Check that each variable is the one that you mean.")
INDEX = Diagnosis("check-index", "Check which entries are picked, and in what order.")
COPY = Diagnosis("check-copy", "Check whether an array is changed while it is still needed.")
NUMBER_TYPE = Diagnosis("check-number-type", "Check where numbers are whole, and where rounded.")
OVERFLOW = Diagnosis("check-overflow", "Check what happens to very large or very small numbers.")
EXTRA_TERM = Diagnosis("extra-term", "Check that every term and factor belongs in the formula.")
MISSING_TERM = Diagnosis("missing-term", "Check the formula for a missing term or factor.")
EXTRA_STEP = Diagnosis("extra-step", "Check that every step is one that the question asks for.")
MISSING_STEP = Diagnosis("missing-step", "Check whether a step has been left out.")
PLACE = Diagnosis("check-place", "Check when each statement runs: its order and its indentation.")


def made_by(mended: Diagnosis) -> Diagnosis:
    """The slip that an edit makes in a right program. Dropping a term there leaves one missing."""
    opposites = {EXTRA_TERM: MISSING_TERM, EXTRA_STEP: MISSING_STEP}
    return (opposites | {b: a for a, b in opposites.items()}).get(mended, mended)


def strangeness(slip: Diagnosis) -> int:
    """Moving a step or a bracket often has the effect of leaving it out, which is far likelier."""
    return {MISSING_TERM: 0, MISSING_STEP: 0, BRACKETS: 2, PLACE: 2}.get(slip, 1)
