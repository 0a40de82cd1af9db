"""Finds each link true or false. What cannot be decided is never false."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.agreement import Scene, best, is_zero
from gradrill_graders.answers.working.lines import Case
from gradrill_graders.answers.working.reading import EQUALITIES, Claim
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.sides import Side
from gradrill_graders.answers.working.worlds import Undecided

# An aside is not checked, and nothing rests on it. What is undecided should have been checked.
Finding = Literal["true", "false", "follows", "aside", "undecided"]

ASSUMED = "This is taken as an assumption, and is not checked."
CITED = "This is taken as a general rule, and is not checked."
SCHEMATIC = "The layout of these derivatives is not checked."
DROPS_CONSTANT = "This leaves out a constant. Say so, with + const or ∝."


@dataclass(frozen=True, eq=False)
class Link:
    claim: Claim
    before: Side
    after: Side
    finding: Finding = "true"
    message: str = ""
    holds: Literal["always", "at the solution", "loosely"] = "always"
    case: Case | None = None  # for which alone it holds

    @property
    def line(self) -> int:
        return self.after.line

    @property
    def relation(self) -> str:
        return self.after.piece.relation

    @property
    def residue(self) -> Node | None:
        """One side less the other."""
        for one, two in agreement.aligned(self.before.node, self.after.node):
            return algebra.add([one, algebra.negate(two, 0)])
        return None

    def aside(self, message: str = ASSUMED) -> "Link":
        return replace(self, finding="aside", message=message)


class Judge:
    def __init__(self, scenes: Scenes):
        self.scenes, self.task = scenes, scenes.task
        self.finished = False  # so that what follows is a check or a remark
        self.vanishing: list[Node] = []  # gradients that were set to 0, though that is not asked
        self.supposed: list[
            tuple[int, str, Node]
        ] = []  # passage, symbol and value, as in "at z = 0"
        self.assuming: set[int] = set()  # passages that start from an assumption

    def links(self, claim: Claim) -> Iterator[Link]:
        before, *rest = claim.sides
        if not rest and before.node.misfit and claim.label:
            yield Link(claim, before, before, "false")
        for after in rest:
            link = Link(claim, before, after)
            if _has_tensor(before) or _has_tensor(after):
                link = link.aside(SCHEMATIC)
            else:
                try:
                    link = self.judged(link)
                except Undecided as error:
                    link = replace(link, finding="undecided", message=str(error))
                    link = link.aside() if self.is_aside(link) else link
            yield link
            if link.finding == "true" and link.holds == "always" and link.relation in EQUALITIES:
                self.learn(link)
            if link.message != SCHEMATIC or _has_tensor(before) or forms.is_chain_rule(before.node):
                before = after

    def learn(self, link: Link) -> None:
        head = link.claim.named or link.claim.sides[0].node
        for name, form in ((head, link.after.node), (link.after.node, link.before.node)):
            if name.op != "name" or form.indices or calculus.has_derivative(form):
                continue
            scenes = self.scenes
            if name.text not in scenes.laws.under(form) and agreement.same(scenes.free, name, form):
                scenes.forms.setdefault(name.text, []).append(form)

    def judged(self, link: Link) -> Link:
        if link.relation in ("<", ">"):
            return self.inequality(link)
        if link.relation in ("≠", "←"):
            return link.aside()
        outcomes = []
        for scene, holds in self.settings(link):
            for case in (None, *link.after.piece.cases):
                outcomes.append(self.holds(link, scene, case))
                if outcomes[-1]:
                    return replace(link, holds=holds, case=case)
        if loose := self.loosely(link):
            return loose
        if excused := self.excused(link):
            return excused
        if link.before.exhausted or link.after.exhausted:
            raise Undecided("This can be read in too many ways to check. Take a smaller step.")
        if outcomes[-1] is None or (link.relation == "∝" and not self.task.variable):
            raise Undecided("This has no value at enough points to be checked.")
        return replace(link, finding="false")

    # Where a link must hold

    def settings(
        self, link: Link
    ) -> Iterator[tuple[Scene, Literal["always", "at the solution", "loosely"]]]:
        scenes, task, claim = self.scenes, self.task, link.claim
        if claim.at:
            yield scenes.given(scenes.free, task.variable, claim.at), "loosely"
            return
        yield scenes.free, "always"
        scene: Scene = scenes.free
        for passage, name, value in self.supposed:
            if self.finished or passage == link.after.piece.passage:
                scene = scenes.given(scene, name, value)
        if scene is not scenes.free:
            yield scene, "loosely"
        if task.solution and link.relation != "∝" and self.may_be_solved(link):
            if scene is not scenes.free:
                yield scenes.given(scene, task.variable, task.solution), "loosely"
            yield scenes.solved, "at the solution"

    def may_be_solved(self, link: Link) -> bool:
        """A wrong gradient is 0 at the solution too, so it must be right everywhere."""
        sides, (before, after) = link.claim.sides, (link.before.node, link.after.node)
        if is_zero(before) or is_zero(after):
            return True
        place = sides.index(link.after)
        zero = max((n for n in range(place) if is_zero(sides[n].node)), default=-1)
        since = [side.node for side in sides[zero + 1 :]]
        defined = calculus.name_in(since[0]) in self.scenes.laws.definitions
        own = "#" in calculus.name_in(since[0]) and len(since) == 2 and after.op == "name"
        if not any(map(self.is_unworked, since)) and (
            own or not (defined and self.scenes.moves(since[0]))
        ):
            return True
        balanced = self.is_unworked(before) and self.is_unworked(after)  # as in ∇f = λ∇g
        stated = (
            self.finished
            or balanced
            or (
                link.claim.chain.worded
                and not self.is_unworked(before)
                and calculus.name_in(since[0]) != self.task.objective
            )
        )
        if not stated or before.misfit:
            return False
        return agreement.equal(self.scenes.solved, before, algebra.number(0, 0)) is False

    def is_unworked(self, node: Node) -> bool:
        laws = self.scenes.laws
        own = (laws.definitions[n] for n in laws.under(node) if n in laws.definitions)
        return any(map(calculus.has_derivative, (node, *own)))

    def holds(self, link: Link, scene: Scene, case: Case | None = None) -> bool | None:
        if case and not {case.first, case.second} <= {
            *link.before.node.indices,
            *link.after.node.indices,
        }:
            return False
        if link.relation == "∝" or link.before.constant or link.after.constant:
            return scene is self.scenes.free and self.holds_up_to_constants(link)
        return best(agreement.equal(scene, one, two, case) for one, two in _readings(link))

    # Constants

    def holds_up_to_constants(self, link: Link) -> bool | None:
        if not self.task.variable:
            return None
        factor, term = link.relation == "∝", link.before.constant or link.after.constant
        # A logarithm is often said to be proportional to what it is, less a constant.
        terms = (
            [True]
            if term
            else [False, True]
            if link.after.node.extent.is_scalar and not self.is_unworked(link.claim.sides[0].node)
            else [False]
        )
        return best(
            self.differ_by_constants(*pair, factor=factor, term=term)
            for term in terms
            for one, two in _readings(link)
            for pair in agreement.aligned(one, two)
        )

    def differ_by_constants(self, one: Node, two: Node, *, factor: bool, term: bool) -> bool | None:
        here, there, yonder = (
            agreement.pairs(scene, one, two) for scene in (self.scenes.free, *self.scenes.elsewhere)
        )
        if term:
            here, there = agreement.changes(here, there), agreement.changes(here, yonder)
        factors = agreement.ratios(here) if factor else [np.ones(1)] * len(here)
        if not any((np.abs(each) > 1e-12).any() for each in factors):
            return False
        return agreement.agree(
            [*agreement.scaled(here, factors), *agreement.scaled(there, factors)][len(here) :]
        ) and agreement.agree(agreement.scaled(here, factors))

    def loosely(self, link: Link) -> Link | None:
        """An objective may shed a constant term, and a factor if only its optimum matters."""
        head, (before, after) = link.claim.sides[0].node, (link.before.node, link.after.node)
        if head.op != "name" or head.text != self.task.objective or link.relation not in EQUALITIES:
            return None
        if (
            not (head.extent.is_scalar and after.extent.is_scalar)
            or after.indices
            or after.misfit
            or before.misfit
        ):
            return None
        scenes = self.scenes
        source = scenes.laws.definitions[head.text] if before is head else before
        kept = [term for term in forms.terms(source) if not scenes.moves(term)]
        for term in forms.terms(after):
            if not scenes.moves(term) and not any(
                agreement.same(scenes.free, term, k) for k in kept
            ):
                return None
        if not self.differ_by_constants(before, after, factor=False, term=True):
            if not (
                self.task.solution
                and self.differ_by_constants(before, after, factor=True, term=True)
            ):
                return None
            moved = agreement.changes(
                *(agreement.pairs(s, before, after) for s in (scenes.free, scenes.elsewhere[0]))
            )
            if any((ratio < 0).any() for ratio in agreement.ratios(moved)):
                return None
        return replace(link, holds="loosely", message=DROPS_CONSTANT)

    # What is not claimed to be true

    def excused(self, link: Link) -> Link | None:
        claim, (before, after) = link.claim, (link.before.node, link.after.node)
        if self.is_schematic(link):
            return link.aside(SCHEMATIC)
        if self.sets_to_zero(link):
            self.vanishing += [side.node for side in claim.sides if not is_zero(side.node)][-1:]
            return link.aside()
        if self.supposes(link):
            self.supposed.append((link.after.piece.passage, before.text, after))
            return link.aside()
        if self.vanishing and not self.is_about_a_definition(claim) and (residue := link.residue):
            return self.consequence(link, residue)
        if self.is_aside(link):
            self.assuming.add(link.after.piece.passage)
            return link.aside(CITED if claim.chain.mood == "cited" else ASSUMED)
        return None

    def is_schematic(self, link: Link) -> bool:
        """Whether it is the chain rule, with factors in an order that cannot be multiplied."""
        for rule, other in (
            (link.after.node, link.before.node),
            (link.before.node, link.after.node),
        ):
            if forms.is_chain_rule(rule) and forms.is_derivative(other):
                parts = [p for p in calculus.within(rule) if p.op in calculus.DERIVATIVES]
                return forms.ends(parts) == forms.ends([forms.bare(other)])
        return False

    def sets_to_zero(self, link: Link) -> bool:
        """Whether it looks for a stationary point that the question does not solve for."""
        claim, task = link.claim, self.task
        if not (is_zero(link.after.node) or is_zero(link.before.node)) or claim.at:
            return False
        slopes = [forms.bare(s.node) for s in claim.sides if forms.bare(s.node).op == "derivative"]
        by = {
            calculus.name_in(s.args[1])
            for s in slopes
            if calculus.name_in(s.args[0]) == task.objective
        }
        by -= {*self.scenes.laws.definitions, task.solution and task.variable}
        if by:
            return (
                self.finished or claim.chain.worded or len(claim.sides) > 2 or by != {task.variable}
            )
        other = link.before.node if is_zero(link.after.node) else link.after.node
        if task.solution or not (self.finished and task.variable) or other.misfit:
            return False
        return self.is_multiple(task.key, other)

    def is_multiple(self, one: Node, two: Node) -> bool:
        for pair in agreement.aligned(one, two):
            values = agreement.pairs(self.scenes.free, *pair)
            if agreement.agree(agreement.scaled(values, agreement.ratios(values))):
                return one.entries > 1 or bool(agreement.number_between(values))
        return False

    def consequence(self, link: Link, residue: Node) -> Link | None:
        """An equation that is drawn from a gradient being 0."""
        before, after, scenes = link.before.node, link.after.node, self.scenes
        variable = self.task.variable
        if any(self.is_multiple(zero, residue) for zero in self.vanishing):
            return replace(link, holds="loosely")
        if self.task.solution:  # it may lean on what the other gradients gave
            return None if scenes.moves(residue) and not self.finished else link.aside()
        if before.op == "name" and before.text == variable and not scenes.moves(after):
            scene = (
                scenes.given(scenes.free, variable, after) if after.extent == before.extent else []
            )
            zero = algebra.number(0, 0)
            if any(scene and agreement.equal(scene, each, zero) for each in self.vanishing):
                return replace(link, holds="loosely")
            return None
        if before.extent == after.extent:
            flipped = algebra.add([before, after])
            if any(self.is_multiple(zero, flipped) for zero in self.vanishing):
                return None
        return link.aside()

    def supposes(self, link: Link) -> bool:
        """Whether it gives one of the question's symbols a value, as in "at z = 0"."""
        before, after, laws = link.before.node, link.after.node, self.scenes.laws
        if before.op != "name" or before.text in (*laws.definitions, *self.task.vocabulary.sizes):
            return False
        fits = (after.extent == before.extent or is_zero(after)) and not (
            after.indices or after.misfit
        )
        if not fits or before.text in laws.under(after) or self.is_unworked(after):
            return False
        said = link.claim.chain.mood == "supposed" or (self.finished and link.claim.chain.worded)
        unknown = self.task.solution and before.text == self.task.variable
        return said and (not unknown or (after.constant and link.claim.chain.mood == "supposed"))

    def is_about_a_definition(self, claim: Claim) -> bool:
        head = claim.sides[0].node
        return forms.is_derivative(head) or (
            calculus.name_in(head) in self.scenes.laws.definitions and not self.finished
        )

    def is_aside(self, link: Link) -> bool:
        claim, piece = link.claim, link.after.piece
        mood, (before, after) = claim.chain.mood, (link.before.node, link.after.node)
        if mood == "guessed" or link.relation == "≈":
            return True
        if mood == "or":  # a root that is passed over, as in "θ = 0 or θ = k/n"
            return after.constant or before.constant
        if piece.passage != claim.chain.pieces[0].passage:
            return False
        if mood == "cited" and claim.general and not any(agreement.aligned(before, after)):
            return not self.mentions_unknown(link)
        if self.finished and (piece.hedged or piece.passage in self.assuming):
            return True
        nodes = (before, after)
        premise = not any(map(self.is_unworked, nodes)) and not self.mentions_unknown(link)
        return (
            mood == "supposed"
            and premise
            and calculus.name_in(before) not in self.scenes.laws.definitions
        )

    def mentions_unknown(self, link: Link) -> bool:
        moves = self.scenes.moves(link.before.node) or self.scenes.moves(link.after.node)
        return bool(self.task.solution) and moves and not self.is_unworked(link.before.node)

    def inequality(self, link: Link) -> Link:
        """It is false only if it is about a derivative, and holds nowhere."""
        scenes, residue = self.scenes, link.residue
        if residue is None or link.after.constant:
            return link.aside()
        signs = []
        for world in scenes.solved if self.task.solution else scenes.free:
            values = world.of(residue)[0] * (1 if link.relation == ">" else -1)
            values = values[np.isfinite(values).all(tuple(range(1, values.ndim)))]
            if residue.extent.is_square:
                values = np.linalg.eigvalsh(values + values.mT)
            least = values.min(tuple(range(1, values.ndim)), initial=np.inf)
            signs += list(least > -1e-5 * max(1, np.abs(values).max(initial=0)))
        if signs and all(signs):
            return replace(link, holds="loosely")
        about = forms.is_derivative(link.claim.sides[0].node) and not link.after.piece.hedged
        return (
            replace(link, finding="false") if about and signs and not any(signs) else link.aside()
        )

    # After a false line

    def follows(self, link: Link, false: list[Link], answer: Node | None) -> bool:
        """Whether it holds if the earlier false lines are believed, or at the student's answer."""
        beliefs = {}
        for each in false:
            last = [
                side
                for side in each.claim.sides
                if side.line < link.line and not is_zero(side.node)
            ]
            head, value = each.claim.sides[0].node, (last or each.claim.sides)[-1].node
            alike = value.extent == head.extent and value.indices.keys() <= head.indices.keys()
            if alike and not value.misfit:
                beliefs[printing.plain(head)] = value

        def believed(node: Node) -> Node | None:
            named = node.op in ("name", "pick", "derivative")
            return beliefs.get(printing.plain(node)) if named else None

        scenes, variable = self.scenes, self.task.variable
        before, after = (forms.rewritten(side.node, believed) for side in (link.before, link.after))
        try:
            own = [scenes.given(scenes.free, variable, answer)] if answer else []
            return any(agreement.equal(scene, before, after) for scene in (scenes.free, *own))
        except Undecided:
            return False


def _readings(link: Link) -> Iterator[tuple[Node, Node]]:
    for two in link.after.readings():
        yield from ((one, two) for one in link.before.readings())


def _has_tensor(side: Side) -> bool:
    return any(part.op == "tensor" for part in calculus.within(side.node))
