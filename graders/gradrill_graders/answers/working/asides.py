"""Links that do not hold, but were not said to: assumptions, special cases and cited rules.

None of them can help a working to pass, since its end is always compared with the key.
"""

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.agreement import Scene, is_zero
from gradrill_graders.answers.working.links import ASSUMED, CITED, SCHEMATIC, Link
from gradrill_graders.answers.working.reading import Claim
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.task import DIRECTION, DUMMY

_ROOTS = {"positive": (0,), "probability": (0, 1)}  # at the edge of a domain


class Asides:
    def __init__(self, scenes: Scenes):
        self.scenes, self.task = scenes, scenes.task
        self.finished = False  # so that what follows is a check or a remark
        self._vanishing: list[Node] = []  # gradients that were set to 0, though it is not asked
        self._supposed: dict[str, tuple[int, Node]] = {}  # a symbol's value, and in which passage
        self._assuming: set[int] = set()  # the passages that start from an assumption

    def special_case(self, link: Link) -> Scene | None:
        """Where symbols have the values that they were given, as in "at z = 0"."""
        scene = None
        for name, (passage, value) in [*self._supposed.items()] * 2:  # for a = b = 1
            if self.finished or passage == link.after.piece.passage:
                scene = self.scenes.given(scene or self.scenes.free, name, value)
        return scene

    def excuse(self, link: Link) -> Link | None:
        claim, (before, after) = link.claim, link.nodes
        if _is_schematic(before, after) or _is_schematic(after, before):
            return link.aside(SCHEMATIC)
        if self._sets_to_zero(link):
            self._vanishing = [*self._vanishing[-3:], before if is_zero(after) else after]
            return link.aside()
        if self._supposes(link):
            self._supposed[before.text] = link.after.piece.passage, after
            return link.aside()
        if self.is_aside(link):
            self._assuming.add(link.after.piece.passage)
            return link.aside(CITED if claim.chain.mood == "cited" else ASSUMED)
        said = self.finished and claim.chain.stationary and not self.task.solution
        zeros = [*self._vanishing, *[self.task.key] * bool(said and self.task.variable)]
        defined = self.scenes.is_defined(claim.head) and not self.finished
        if zeros and not (defined or forms.is_derivative(claim.head)):
            return self._consequence(link, zeros)
        return None

    def is_aside(self, link: Link) -> bool:
        claim, piece, (before, after) = link.claim, link.after.piece, link.nodes
        mood, scenes = claim.chain.mood, self.scenes
        if mood == "guessed" or link.relation == "≈":
            return True
        root = algebra.whole_number(after) in _ROOTS.get(self.task.domain, ())
        if self.task.solution and calculus.name_in(before) == self.task.variable:
            if after.constant and (mood == "or" or (root and claim.chain.worded)):
                return True  # it is passed over, as in "θ = 0 or θ = k/n"
        elif mood == "or" and after.constant:
            return not scenes.is_unworked(before)
        if piece.passage != claim.chain.pieces[0].passage:
            return False
        unworked = scenes.is_unworked(before) or scenes.is_unworked(after)
        if self.finished and mood != "or":
            if unworked or self._is_a_result(claim):
                if piece.conditional and not self.special_case(link):
                    return True  # it rests on a condition that was given in words
            elif piece.conditional or piece.passage in self._assuming:
                return True
            elif after.constant and calculus.names(before) and (piece.hedged or mood == "cited"):
                return True  # a constraint, as in "since wᵀw = 1"
        solving = self.task.solution and not unworked and any(map(scenes.moves, link.nodes))
        if mood == "cited":  # in symbols that are the question's only by chance
            return claim.general and bool(claim.head.misfit) and not solving
        return mood == "supposed" and not (unworked or solving or scenes.is_defined(before))

    def _is_a_result(self, claim: Claim) -> bool:
        """Whether it is about a quantity that the working can evaluate, rather than a premise."""
        unknown = calculus.name_in(claim.head) == self.task.variable != ""
        identity = not claim.vocabulary.extents.keys().isdisjoint((DUMMY, DIRECTION))
        return unknown or identity or self.scenes.is_defined(claim.head)

    def _sets_to_zero(self, link: Link) -> bool:
        """Whether it looks for a stationary point that the question does not solve for."""
        claim, task, (before, after) = link.claim, self.task, link.nodes
        if not (is_zero(before) or is_zero(after)) or before.misfit or after.misfit:
            return False
        slopes = (forms.bare(side.node) for side in claim.sides)
        by = {
            calculus.name_in(slope.args[1])
            for slope in slopes
            if slope.op == "derivative" and calculus.name_in(slope.args[0]) == task.objective
        }
        by -= {*self.scenes.laws.definitions, task.variable if task.solution else ""}
        if by:  # with nothing round it, "dL/dw = 0" is an answer
            alone = len(claim.sides) == 2 and not (self.finished or claim.chain.worded)
            return not alone or by != {task.variable}
        gradient = self.finished and task.variable and not task.solution
        return bool(gradient) and self._is_multiple(task.key, before if is_zero(after) else after)

    def _supposes(self, link: Link) -> bool:
        """Whether it gives a value to one of the question's symbols."""
        (before, after), scenes, chain = link.nodes, self.scenes, link.claim.chain
        if before.op != "name" or scenes.is_defined(before) or after.indices or after.misfit:
            return False
        fits = after.extent == before.extent or is_zero(after)
        if not fits or before.text in scenes.laws.under(after) or scenes.is_unworked(after):
            return False
        if before.text == self.task.variable and (self.task.solution or not after.constant):
            return after.constant and chain.mood == "supposed"
        return chain.mood == "supposed" or (self.finished and chain.worded)

    def _consequence(self, link: Link, zeros: list[Node]) -> Link | None:
        """An equation that is drawn from a gradient being 0. It is false only if it plainly does
        not follow, as it may lean on a constraint or on another gradient."""
        (before, after), residue, scenes = link.nodes, link.residue, self.scenes
        if residue is None:
            return None
        if any(self._is_multiple(zero, residue) for zero in zeros):
            return link.loose()
        if self.task.solution:
            return None if scenes.moves(residue) and not self.finished else link.aside()
        if before.extent != after.extent:
            return link.aside()
        if before.op == "name" and before.text == self.task.variable and not scenes.moves(after):
            scene = scenes.given(scenes.free, before.text, after)
            solves = not after.indices and any(agreement.vanishes(scene, zero) for zero in zeros)
            return link.loose() if solves else None
        flipped = algebra.add([before, after])
        return None if any(self._is_multiple(zero, flipped) for zero in zeros) else link.aside()

    def _is_multiple(self, one: Node, two: Node) -> bool:
        for pair in agreement.aligned(one, two):
            values = agreement.pairs(self.scenes.free, *pair)
            if agreement.agree(agreement.scaled(values, agreement.ratios(values))):
                return one.entries > 1 or bool(agreement.number_between(values))
        return False


def _is_schematic(rule: Node, other: Node) -> bool:
    """Whether it is the chain rule, with factors in an order that cannot be multiplied, or with a
    first term in which ∂ holds the other names still."""
    if not forms.is_derivative(other):
        return False
    if rule.op == "add":
        paths = [term for term in rule.args if printing.plain(term) != printing.plain(other)]
        return len(paths) == len(rule.args) - 1 and all(_is_path(path, other) for path in paths)
    scalars = all(factor.extent.is_scalar for factor in forms.factors(rule))
    return not scalars and _is_path(rule, other)


def _is_path(product: Node, derivative: Node) -> bool:
    """Whether it is like ∂L/∂a ∂a/∂z, whose names cancel to give the derivative's."""
    factors = forms.factors(product)
    if len(factors) < 2 or not all(factor.op in ("derivative", "tensor") for factor in factors):
        return False
    return _ends(factors) == _ends([forms.bare(derivative)])


def _ends(factors: list[Node]) -> set[str]:
    tops, bottoms = ({calculus.name_in(factor.args[n]) for factor in factors} for n in (0, 1))
    return tops ^ bottoms
