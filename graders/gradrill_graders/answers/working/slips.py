"""Names the mistake in a false link, where its values show one."""

from gradrill_graders.answers.base import CONSTANT_FACTOR, WRONG_SIGN, wrong_shape
from gradrill_graders.answers.maths import algebra
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.agreement import Scene
from gradrill_graders.answers.working.worlds import Undecided
from gradrill_graders.verdicts import Diagnosis

# These are plain text as well as Markdown, as they are shown beside the line.
TRANSPOSED = Diagnosis("transposed", "One side is the transpose of the other.")
TRANSPOSED_END = Diagnosis("transposed", "This is the transpose of what is asked for.")
TERM_SIGN = Diagnosis("wrong-sign", "One term has the wrong sign.")
TERM_FACTOR = Diagnosis("constant-factor", "One term is off by a constant factor.")
DROPPED_TERM = Diagnosis("dropped-term", "A term has been dropped.")
EXTRA_TERM = Diagnosis("extra-term", "There is a term too many.")


def slip(scene: Scene, before: Node, after: Node) -> Diagnosis | None:
    try:
        return _of_shape(scene, before, after) or _of_value(scene, before, after)
    except Undecided:
        return None


def _of_shape(scene: Scene, before: Node, after: Node) -> Diagnosis | None:
    if misfit := after.misfit or before.misfit:
        return wrong_shape(misfit)
    turns = after.extent.transposed == before.extent and not before.extent.is_scalar
    if turns and agreement.equal(scene, before, algebra.transpose(after)):
        return TRANSPOSED
    if not any(agreement.aligned(before, after)):
        if before.extent == after.extent:
            return wrong_shape("An index runs over different ranges on the two sides.")
        one, two = before.extent.describe(), after.extent.describe()
        return wrong_shape(f"One side is {one}, but the next is {two}.")
    if before.extent == after.extent and (loose := after.indices.keys() - before.indices.keys()):
        return Diagnosis("free-index", f"The index {min(loose)} is never summed over.")
    return None


def _of_value(scene: Scene, before: Node, after: Node) -> Diagnosis | None:
    before, after = next(agreement.aligned(before, after))
    if factor := agreement.number_between(agreement.pairs(scene, before, after)):
        return WRONG_SIGN if round(factor, 4) == -1 else CONSTANT_FACTOR
    if before.extent != after.extent:
        return None
    excess = algebra.add([after, algebra.negate(before, 0)])
    for side, sign, whole in ((after, 1, EXTRA_TERM), (before, -1, DROPPED_TERM)):
        for term in forms.terms(side):
            if share := agreement.number_between(agreement.pairs(scene, term, excess)):
                return {1.0: whole, 2.0: TERM_SIGN}.get(round(sign * share, 4), TERM_FACTOR)
    return None
