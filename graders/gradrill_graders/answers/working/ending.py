"""Whether a working has finished: a chain equates `find` with a worked form of the key."""

from collections.abc import Iterator, Sequence

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.links import Link
from gradrill_graders.answers.working.reading import EQUALITIES, Claim
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.sides import Side

_LONGER = 1.5  # than the key, at most, where it is the form of the answer that is asked for


class Ending:
    def __init__(self, scenes: Scenes, in_terms_of: set[str] | None):
        self.scenes, self.task, self.allowed = scenes, scenes.task, in_terms_of
        self.reached = False
        self.unwanted = False  # it has a right form, but not one that is asked for
        self.offers: list[Node] = []  # each form that it gives as the answer, right or wrong
        self._finds: set[str] = set()  # the formulas that have been equated with `find`, as text
        self._cases: set[bool] = set()  # whether the answer is known on the diagonal, and off it

    def note(self, claim: Claim, links: Sequence[Link]) -> None:
        chains: list[list[Side]] = [[]]
        for side in claim.sides:
            if chains[-1] and side.piece.relation not in EQUALITIES:
                chains.append([])
            chains[-1].append(side)
        for sides in chains:
            if any(self.is_find(side.node) for side in sides):
                self._offer(claim, sides)
        if not self.reached and links and all(link.finding == "true" for link in links):
            self._by_cases(chains[0], links)

    def _offer(self, claim: Claim, sides: list[Side]) -> None:
        worked = [side for side in sides if self._is_worked(side.node) and not side.constant]
        others = [claim.named, *(side.node for side in sides if side not in worked)]
        self._finds |= {calculus.name_in(node) or printing.plain(node) for node in others if node}
        if not agreement.is_zero(self.task.key):
            worked = [side for side in worked if not agreement.is_zero(side.node)]
        self.offers += [side.node for side in worked[-1:]]
        for side in reversed(worked):
            if not self.reached and any(map(self._is_key, side.readings())):
                self.reached = self._is_wanted(side.node)
                self.unwanted = not self.reached

    def _by_cases(self, sides: list[Side], links: Sequence[Link]) -> None:
        """A square Jacobian may be given on its diagonal, and then off it."""
        find, head, last = self.task.find, sides[0].node, sides[-1].node
        if not (head.op == find.op == "derivative" and find.extent.is_square):
            return
        same = [*map(calculus.name_in, head.args)] == [*map(calculus.name_in, find.args)]
        entry = head.extent.is_scalar and head.indices
        if same and entry and self._is_worked(last) and self._is_wanted(last):
            cases = {link.case.equal for link in links if link.case}
            self._cases |= {True} if len(head.indices) == 1 else cases
            self.reached = len(self._cases) == 2

    def _is_key(self, node: Node) -> bool:
        zeros = agreement.is_zero(node) and agreement.is_zero(self.task.key)
        return zeros or agreement.same(self.scenes.free, node, self.task.key)

    def is_find(self, node: Node) -> bool:
        task, free = self.task, self.scenes.free
        if (calculus.name_in(node) or printing.plain(node)) in self._finds - {task.variable}:
            return True
        either_way = (node, algebra.transpose(node))
        if task.solution:
            alone = calculus.names(node) == {task.variable} and not calculus.has_derivative(node)
            return alone and any(agreement.same(free, each, task.find) for each in either_way)
        if task.variable:
            slope = forms.is_derivative(node) or self.is_slope(node)
            return slope and any(map(self._is_key, either_way))
        # A chain may start from what the name stands for.
        begun = not (self._is_worked(node) and self._is_wanted(node))
        return begun and agreement.same(free, node, task.find)

    def is_slope(self, node: Node) -> bool:
        if node.op == "differential":  # that of the variable is as simple as can be
            return calculus.name_in(node.args[0]) != self.task.variable
        called = node.op == "call" and node.text in self.task.unworked
        return called or node.op in calculus.UNWORKED

    def has_slope(self, node: Node) -> bool:
        """Whether a derivative is left in it, or in one of the student's names that it uses."""
        parts = (part for formula in self._expanded(node) for part in calculus.within(formula))
        return any(map(self.is_slope, parts))

    def _is_worked(self, node: Node) -> bool:
        """Whether it has no derivative, no unknown and not `find` itself."""
        task, names = self.task, self._given_names(node)
        names = names.union(*(self.scenes.laws.rests.get(name, ()) for name in names))
        sought = task.variable if task.solution else calculus.name_in(task.find)
        return sought not in names and not self.has_slope(node)

    def _is_wanted(self, node: Node) -> bool:
        task, sizes = self.task, self.task.vocabulary.sizes
        allowed = {*(self.allowed or ()), *sizes}
        if self.allowed is not None and not self._given_names(node) <= allowed:
            return False
        if task.variable:
            return True
        # Here it is the form that is asked for, so it must be about as simple as the key.
        stated = task.definitions[calculus.name_in(task.find)]
        mine, keys, givens = (len(forms.terms(each)) for each in (node, task.key, stated))
        if forms.rearranges(node, stated, sizes):
            new = printing.plain(node) != printing.plain(stated)
            return new and forms.rearranges(node, task.key, sizes) and keys in (mine, givens)
        if mine > keys and calculus.names(stated) <= allowed:
            return False
        length, shortest = (forms.leaves(each, powers=True).total() for each in (node, task.key))
        return length <= _LONGER * shortest + 1

    def _given_names(self, node: Node) -> set[str]:
        names = {name for formula in self._expanded(node) for name in calculus.names(formula)}
        return {name for name in names if not self.scenes.is_own(name)}

    def _expanded(self, node: Node) -> Iterator[Node]:
        """The formula, and those that the student's names in it stand for. A name for a
        derivative stands for whatever that has been shown to be."""
        scenes, pending = self.scenes, [node]
        seen: set[str] = set()
        while pending:
            yield (node := pending.pop())
            for name in sorted(filter(scenes.is_own, calculus.names(node) - seen)):
                seen.add(name)
                value = scenes.laws.definitions[name]
                if calculus.has_derivative(value):
                    value = scenes.forms.get(name, [value])[-1]
                pending += [] if self._is_another_name(value) else [value]

    def _is_another_name(self, value: Node) -> bool:
        """For one of those that the answer may use."""
        definitions = self.task.definitions
        given = (definitions[name] for name in sorted(self.allowed or ()) if name in definitions)
        return any(agreement.same(self.scenes.free, value, each) for each in given)
