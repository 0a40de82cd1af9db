"""Finds each link true or false. What cannot be decided is never false."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gradrill_graders.answers.maths import calculus
from gradrill_graders.answers.working import agreement, constants, forms
from gradrill_graders.answers.working.agreement import Scene, is_zero
from gradrill_graders.answers.working.asides import Asides
from gradrill_graders.answers.working.chains import Case
from gradrill_graders.answers.working.links import SCHEMATIC, Holds, Link
from gradrill_graders.answers.working.reading import EQUALITIES, Claim
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.sides import Side
from gradrill_graders.answers.working.worlds import Undecided


class Judge:
    def __init__(self, scenes: Scenes):
        self.scenes, self.task = scenes, scenes.task
        self.asides = Asides(scenes)

    def links(self, claim: Claim) -> Iterator[Link]:
        """A side that is only schematic is passed over, so its neighbours must agree."""
        before, *rest = claim.sides
        if claim.label and not rest and before.node.misfit:
            yield Link(claim, before, before, "false")
        for after in rest:
            link = self._judged(Link(claim, before, after))
            yield link
            if (link.finding, link.holds) == ("true", "always") and link.relation in EQUALITIES:
                self.scenes.learn(claim.named or claim.head, after.node)
                self.scenes.learn(after.node, before.node)
            if link.message != SCHEMATIC or (
                not forms.is_derivative(before.node) and not _has_tensor(after)
            ):
                before = after

    def _judged(self, link: Link) -> Link:
        if _has_tensor(link.before) or _has_tensor(link.after):
            return link.aside(SCHEMATIC)
        if link.relation in ("≠", "←"):
            return link.aside()
        try:
            return self._inequality(link) if link.relation in ("<", ">") else self._equality(link)
        except Undecided as error:
            if link.relation in ("<", ">") or self.asides.is_aside(link):
                return link.aside()
            return replace(link, finding="undecided", message=str(error))

    def _equality(self, link: Link) -> Link:
        outcome: bool | None = False
        for scene, holds in self._scenes_for(link):
            for case in (*link.after.piece.cases, None)[::-1]:
                if found := self._holds(link, scene, case):
                    return replace(link, holds=holds, case=case)
                outcome = outcome if case else found
        if link.relation in EQUALITIES and constants.is_dropped(self.scenes, link):
            return link.loose(constants.DROPPED)
        if excused := self.asides.excuse(link):
            return excused
        if link.before.exhausted or link.after.exhausted:
            raise Undecided("This can be read in too many ways to check. Take a smaller step.")
        if outcome is None:
            raise Undecided("This could not be checked. Write it another way.")
        return replace(link, finding="false")

    def _scenes_for(self, link: Link) -> Iterator[tuple[Scene, Holds]]:
        scenes, task = self.scenes, self.task
        yield scenes.free, "always"
        if link.relation == "∝" or link.before.constant or link.after.constant:
            return
        if special := self.asides.special_case(link):
            yield special, "loosely"
        if task.solution and self.may_be_solved(link):
            if special:
                yield scenes.given(special, task.variable, task.solution), "loosely"
            yield scenes.solved, "at the solution"

    def _holds(self, link: Link, scene: Scene, case: Case | None) -> bool | None:
        letters = {*link.before.node.indices, *link.after.node.indices}
        if case and not letters >= {case.first, case.second}:
            return False
        if link.relation == "∝" or link.before.constant or link.after.constant:
            return constants.holds(self.scenes, link)
        return agreement.best(agreement.equal(scene, *pair, case) for pair in link.readings())

    def may_be_solved(self, link: Link) -> bool:
        """Whether it need hold only at the solution. A wrong gradient may be 0 there too, so a
        chain with a derivative must hold everywhere, as must one that starts with a definition."""
        claim, scenes, (before, after) = link.claim, self.scenes, link.nodes
        if is_zero(before) or is_zero(after):
            return True
        nodes = [side.node for side in claim.sides]
        zeros = [n for n in range(claim.sides.index(link.after)) if is_zero(nodes[n])]
        head, *rest = nodes[max(zeros, default=-1) + 1 :]
        if any(node.op == "optimum" for node in nodes):
            return True
        unworked = any(map(scenes.is_unworked, (head, *rest)))
        if not (unworked or (scenes.is_defined(head) and scenes.moves(head))):
            return True
        name = calculus.name_in(head)
        if unworked:  # as in ∇f = λ∇g
            meant = scenes.is_unworked(before) and scenes.is_unworked(after)
        else:  # it says what one of the quantities on the way must come to
            meant = name != self.task.objective and (scenes.is_own(name) or claim.chain.worded)
        if not (meant or self.asides.finished) or before.misfit:
            return False
        return agreement.vanishes(scenes.solved, before) is False

    def _inequality(self, link: Link) -> Link:
        """It may be an assumption, so it is false only if it is about a derivative, and holds
        nowhere. That of a square matrix is about its eigenvalues."""
        scenes, residue = self.scenes, link.residue
        if residue is None or link.after.constant:
            return link.aside()
        held: list[bool] = []
        for world in scenes.solved if self.task.solution else scenes.free:
            values = world.of(residue)[0] * (1 if link.relation == ">" else -1)
            for value in (each for each in values if np.isfinite(each).all()):
                signed = np.linalg.eigvalsh(value + value.mT) if residue.extent.is_square else value
                held.append(signed.min() > -1e-5 * max(1, abs(signed).max()))
        if held and all(held):
            return link.loose()
        claimed = forms.is_derivative(link.claim.head) and not link.after.piece.conditional
        return (
            replace(link, finding="false") if claimed and held and not any(held) else link.aside()
        )


def _has_tensor(side: Side) -> bool:
    return any(part.op == "tensor" for part in calculus.within(side.node))
