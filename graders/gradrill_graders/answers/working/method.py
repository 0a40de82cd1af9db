"""What a working shows on the way: the author's milestones, and whether it takes any real step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gradrill_graders.answers.maths import algebra, calculus
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.ending import Ending
from gradrill_graders.answers.working.links import Link
from gradrill_graders.answers.working.reading import EQUALITIES
from gradrill_graders.answers.working.task import DUMMY, Task
from gradrill_graders.answers.working.worlds import Undecided

_EQUALS = re.compile(r"(?<![_{][a-z])=")  # but not that of sum_{i=1}

Way = tuple[Node, ...]  # a quantity, or the two sides of an equation
Run = list[Node]  # sides that are joined by true equalities


@dataclass(frozen=True, init=False)
class Milestone:
    """A result on the way that earns marks. Each of its `ways` suits one route to the answer, and
    is a quantity to work out or an equation to arrive at."""

    ways: tuple[str, ...]
    marks: float
    name: str

    def __init__(self, *ways: str, marks: float = 1, name: str = "") -> None:
        if not ways or not all(isinstance(way, str) for way in ways) or not marks > 0:
            raise ValueError("A milestone has at least one formula, and is worth some marks.")
        vars(self).update(ways=ways, marks=marks, name=name)


def read_way(way: str, task: Task) -> Way:
    sides = tuple(task.read(side, "The milestone") for side in _EQUALS.split(way))
    if len(sides) > 2 or not any(agreement.aligned(sides[0], sides[-1])):
        raise ValueError(f"The milestone {way!r} must be a formula, or an equation of two alike.")
    return sides


class Method:
    def __init__(self, ending: Ending, links: Sequence[Link]):
        self.ending, self.scenes, self.task = ending, ending.scenes, ending.task
        true = [link for link in links if link.finding == "true" and link.relation in EQUALITIES]
        self.equations = [link for link in true if link.holds == "at the solution"]
        runs: dict[object, Run] = {}  # by their last sides
        for link in (link for link in true if link.holds == "always"):
            runs[link.after] = [*runs.pop(link.before, [link.before.node]), link.after.node]
        self.runs = list(runs.values())

    def reaches(self, way: Way) -> bool:
        try:
            if len(way) == 2 and not agreement.equal(self.scenes.free, *way):
                return any(self._is_equation(link, way) for link in self.equations)
        except Undecided:
            return False
        layouts = list(self._layouts(way[0]))
        found = self._worked_out(way[0])
        return any(agreement.same(self.scenes.free, n, each) for n in found for each in layouts)

    def _layouts(self, quantity: Node) -> Iterator[Node]:
        yield from (quantity, algebra.transpose(quantity))
        if (whole := next(agreement.arrays(quantity), None)) and whole.extent.is_vector:
            yield algebra.diagonal(whole, 0)
        if quantity.op == "derivative" and calculus.name_in(quantity.args[1]) == self.task.variable:
            yield calculus.differential(quantity.args[0])

    def _worked_out(self, quantity: Node) -> Iterator[Node]:
        """From each run, a side that would count if it had this quantity's value."""
        has_slope = self.ending.has_slope
        if has_slope(quantity):
            for run in (run for run in self.runs if any(map(has_slope, run))):
                yield from [node for node in run if not has_slope(node)][-1:]
            zeroed = (
                link.before.node for link in self.equations if agreement.is_zero(link.after.node)
            )
            yield from (node for node in zeroed if not has_slope(node))
            return
        for run in self.runs:
            # A milestone that is only a name is for writing out what it stands for.
            defining = quantity.op == "name" or not self.scenes.is_defined(run[0])
            yield from [*self._new_forms(run, defining=defining)][-1:]

    def _is_equation(self, link: Link, way: Way) -> bool:
        residue, (one, two) = link.residue, next(agreement.aligned(*way))
        if residue is None or self.ending.has_slope(residue):
            return False
        wanted = algebra.add([one, algebra.negate(two, 0)])
        return any(
            agreement.number_between(agreement.pairs(self.scenes.free, *pair))
            for mine in agreement.arrays(residue)
            for each in (mine, algebra.transpose(mine))
            for pair in agreement.aligned(each, wanted)
        )

    def has_stepped(self) -> bool:
        """Whether it shows more than the answer, with the question restated or padding added."""
        stepped = any(self._is_step(run) or self._expands_nearby(run) for run in self.runs)
        return stepped or self._goes_by_entries() or any(map(self._is_on_the_way, self.equations))

    def _expands_nearby(self, run: Run) -> bool:
        """Whether it works from first principles, by multiplying out something like L(w + h)."""
        task, (head, *rest) = self.task, run
        points = [
            forms.leaves(part.args[1])
            for part in calculus.within(head)
            if part.op == "at" and calculus.name_in(part.args[0]) == task.objective
        ]
        moved = [point for point in points if point.keys() > {task.variable}]

        def keeps_the_point(node: Node) -> bool:
            sums = (part for part in calculus.within(node) if part.op == "add")
            return any(forms.leaves(part) in moved for part in sums)

        return bool(moved) and not all(map(keeps_the_point, rest))

    def _goes_by_entries(self) -> bool:
        """Whether it writes a product of arrays as sums, and differentiates by one entry. Each of
        those only rearranges a formula, but together they are the whole method."""
        task, has_slope = self.task, self.ending.has_slope
        stated = task.definitions.get(task.objective)
        if not stated or forms.calls(stated := self._unfolded(stated)):
            return False
        summed = any(
            forms.sums(node) > forms.sums(stated)
            for head, *rest in self.runs
            if calculus.name_in(head) == task.objective
            for node in rest
        )
        return summed and any(
            head.indices and self._differentiated(head) and not all(map(has_slope, rest))
            for head, *rest in self.runs
        )

    def _is_step(self, run: Run) -> bool:
        task, laws, ending, head = self.task, self.scenes.laws, self.ending, run[0]
        run = [node for node in run if not any(node is end for end in ending.offers[-1:])]
        if body := self._differentiated(head):
            worked = (node for node in run if not ending.has_slope(node))
            others = filter(None, map(self._differentiated, run[1:]))
            return not all(map(self._is_answer, worked)) or not all(
                self._is_like(other, body) or self._restates(other, body) for other in others
            )
        if ending.has_slope(head) or len(run) < 2:
            return False
        sought = task.objective or calculus.name_in(task.find)
        needed = calculus.name_in(head) in {sought, *laws.rests.get(sought, ())} - {""}
        return (needed or ending.is_find(head)) and any(self._new_forms(run))

    def _differentiated(self, node: Node) -> Node | None:
        """What its first derivative is of, unless that is a symbol or beside the point."""
        slopes = [part for part in calculus.within(node) if self.ending.is_slope(part)]
        body = slopes[0] if slopes else None
        while body and forms.bare(body).op in calculus.UNWORKED:
            body = forms.bare(body).args[0]
        if not body or (calculus.name_in(body) and not self.scenes.is_defined(body)):
            return None
        return body if self.scenes.laws.under(body) & {self.task.variable, DUMMY} else None

    def _is_on_the_way(self, link: Link) -> bool:
        """Whether an equation in the unknown is other than the answer."""
        task, residue = self.task, link.residue
        if residue is None or self.ending.has_slope(residue):
            return False
        answer = algebra.add([task.find, task.key])
        return not forms.rearranges(self._written_out(residue), answer, task.vocabulary.sizes)

    def _new_forms(self, run: Run, *, defining: bool = False) -> Iterator[Node]:
        """Those that are neither the answer nor the first side written again. Unless it is
        `defining`, putting in the question's definitions is only writing it again."""
        head = self._written_out(run[0])
        for node in run[1:]:
            written = self._written_out(node)
            again = self._is_like(written, head) or (not defining and self._restates(written, head))
            if not (again or self.ending.has_slope(node) or self._is_answer(node)):
                yield node

    def _is_like(self, one: Node, two: Node) -> bool:
        if self.task.variable:
            return forms.rearranges(one, two, self.task.vocabulary.sizes)
        return forms.outline(one) == forms.outline(two)  # here, to rearrange is the whole task

    def _restates(self, node: Node, head: Node) -> bool:
        if self.task.variable:
            return self._is_like(self._unfolded(node), self._unfolded(head))
        return self._is_like(node, self.task.definitions.get(calculus.name_in(head), head))

    def _is_answer(self, node: Node) -> bool:
        """Whether it is no more than the key, rearranged, padded or with definitions put in."""
        task, written = self.task, self._written_out(node)
        mine, key = self._unfolded(written), self._unfolded(task.key)
        alike = self._is_like(written, task.key) and forms.calls(written) == forms.calls(task.key)
        if task.variable:
            alike = alike or forms.expand_alike(mine, key)
        elif not forms.rearranges(mine, self._unfolded(task.find), task.vocabulary.sizes):
            alike = alike or forms.outline(mine) == forms.outline(key)
        return alike and agreement.same(self.scenes.free, node, task.key)

    def _unfolded(self, node: Node) -> Node:
        """With all the question's definitions put in."""

        def given(part: Node) -> Node | None:
            found = self.task.definitions.get(part.text) if part.op == "name" else None
            return found and self._unfolded(found)

        return forms.rewritten(node, given)

    def _written_out(self, node: Node) -> Node:
        """With the student's names put in, once."""
        scenes = self.scenes

        def own(part: Node) -> Node | None:
            named = part.op == "name" and scenes.is_own(part.text)
            return scenes.laws.definitions[part.text] if named else None

        return forms.rewritten(node, own)
