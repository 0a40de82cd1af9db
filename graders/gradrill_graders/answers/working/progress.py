"""How far a working has got: its milestones, whether it has taken any real step, and its end."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.text import outside_brackets
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.links import SCHEMATIC, Link
from gradrill_graders.answers.working.reading import EQUALITIES, Claim
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.sides import Side
from gradrill_graders.answers.working.task import DUMMY, Task
from gradrill_graders.answers.working.worlds import Undecided

_LONGER = 1.5  # than the key, at most, where it is the form of the answer that is asked for


@dataclass(frozen=True, init=False)
class Milestone:
    """A result on the way that earns marks. Each of its `ways` suits one route to the answer, and
    is a quantity to work out or an equation to arrive at."""

    ways: tuple[str, ...]
    _: KW_ONLY
    marks: float
    name: str

    def __init__(self, *ways: str, marks: float = 1, name: str = "") -> None:
        if not ways or not all(isinstance(way, str) for way in ways) or not marks > 0:
            raise ValueError("A milestone has at least one formula, and is worth some marks.")
        vars(self).update(ways=ways, marks=marks, name=name)


Way = tuple[Node, ...]  # a quantity, or the two sides of an equation


def read_way(way: str, task: Task) -> Way:
    sides = tuple(task.read(side, "The milestone") for side in _sides_of(way))
    if len(sides) > 2 or not any(agreement.aligned(sides[0], sides[-1])):
        raise ValueError(f"The milestone {way!r} must be a formula, or an equation of two alike.")
    return sides


def _sides_of(way: str) -> Iterator[str]:
    at = 0
    for piece in outside_brackets(way).split("="):
        yield way[at : at + len(piece)]
        at += len(piece) + 1


class Progress:
    def __init__(self, scenes: Scenes, in_terms_of: set[str] | None):
        self.scenes, self.task, self.allowed = scenes, scenes.task, in_terms_of
        self.finished = False
        self.unwanted = False  # it has a right form, but not in the terms that are asked for
        self.ends: list[Node] = []  # every form that it gives as the answer, right or wrong
        self.runs: list[list[Side]] = []  # of sides that are joined by true equalities
        self.equations: list[Link] = []  # that are true at the solution alone
        self._finds: set[str] = set()  # formulas that have been equated with `find`, as text
        self._cases: set[bool] = set()  # whether the answer is known on the diagonal, and off it

    def note(self, claim: Claim, links: Sequence[Link]) -> None:
        run, chain = claim.sides[:1], claim.sides[:1]
        self.runs.append(run)
        for link in links:
            if link.message == SCHEMATIC:
                continue
            true = link.finding == "true" and link.holds == "always"
            if true and link.relation in EQUALITIES:
                run.append(link.after)
            else:
                self.runs.append(run := [link.after])
            if link.finding == "true" and link.holds == "at the solution":
                self.equations.append(link)
            if link.relation in EQUALITIES:
                chain.append(link.after)
            else:
                self.conclude(claim, chain, links)
                chain = [link.after]
        self.conclude(claim, chain, links)

    # The end

    def conclude(self, claim: Claim, sides: list[Side], links: Sequence[Link]) -> None:
        if not any(self.is_find(side) for side in sides):
            self.conclude_by_cases(sides, links)
            return
        if claim.named:
            self._finds.add(calculus.name_in(claim.named))
        forms_given = []
        for side in sides:
            if not self.is_worked(side.node):
                self._finds.add(printing.plain(side.node))
            elif not side.constant and not agreement.is_zero(side.node):
                forms_given.append(side)
            elif agreement.is_zero(side.node) and agreement.is_zero(self.task.key):
                self.finished = True
        self.ends += [side.node for side in forms_given[-1:]]
        for side in reversed(forms_given):
            if not self.finished and self.is_key(side):
                self.finished = self.is_wanted(side.node)
                self.unwanted = not self.finished
        if not self.finished:
            self.conclude_by_cases(sides, links)

    def conclude_by_cases(self, sides: list[Side], links: Sequence[Link]) -> None:
        """A square Jacobian may be given on its diagonal, and then off it."""
        task, head = self.task, sides[0].node
        if head.op != "derivative" or task.find.op != "derivative" or not task.key.extent.is_square:
            return
        same = [*map(calculus.name_in, head.args)] == [*map(calculus.name_in, task.find.args)]
        true = all(link.finding == "true" for link in links)
        entry = head.extent.is_scalar and head.indices
        last = sides[-1].node
        if same and true and entry and self.is_worked(last) and self.is_wanted(last):
            cases = {link.case.equal for link in links if link.case}
            self._cases |= {True} if len(head.indices) == 1 else cases
            self.finished |= len(self._cases) == 2

    def is_key(self, side: Side) -> bool:
        return any(agreement.same(self.scenes.free, n, self.task.key) for n in side.readings())

    def is_find(self, side: Side) -> bool:
        node, find, free = side.node, self.task.find, self.scenes.free
        name = calculus.name_in(node)
        if name in self._finds or printing.plain(node) in self._finds:
            return True
        if self.task.solution:
            same = calculus.names(node) == {self.task.variable} and not calculus.has_derivative(
                node
            )
            return same and any(
                agreement.same(free, n, find) for n in (node, algebra.transpose(node))
            )
        if not self.task.variable:
            stated = self.task.definitions[calculus.name_in(find)]
            begun = not self.is_worked(node) or not self.is_wanted(node)
            return name == calculus.name_in(find) or (
                (begun or forms.rearranges(node, stated, self.task.vocabulary.sizes))
                and agreement.same(free, node, find)
            )
        slope = node.op == "call" and node.text in self.task.unworked
        if not (forms.is_derivative(node) or slope):
            return False
        return any(agreement.same(free, n, self.task.key) for n in (node, algebra.transpose(node)))

    def expanded(self, node: Node) -> Iterator[Node]:
        """The formula, and those that the student's names in it stand for."""
        laws, pending = self.scenes.laws, [node]
        seen: set[str] = set()
        while pending:
            yield (node := pending.pop())
            for name in sorted(calculus.names(node) - seen - self.task.definitions.keys()):
                seen.add(name)
                if name in laws.definitions and not self.is_allowed_by_value(name):
                    pending.append(
                        (self.scenes.forms.get(name) or [laws.definitions[name]])[-1]
                        if calculus.has_derivative(laws.definitions[name])
                        else laws.definitions[name]
                    )

    def is_allowed_by_value(self, name: str) -> bool:
        own, definitions = self.scenes.laws.definitions[name], self.task.definitions
        given = (definitions[each] for each in sorted(self.allowed or ()) if each in definitions)
        return any(agreement.same(self.scenes.free, own, each) for each in given)

    def is_worked(self, node: Node) -> bool:
        """Whether it has no derivative, no unknown and not `find` itself."""
        task, laws = self.task, self.scenes.laws
        for formula in self.expanded(node):
            if self.has_derivative(formula):
                return False
            names = {n for n in calculus.names(formula) if "#" not in n}
            names = names.union(*(laws.rests.get(name, ()) for name in names))
            sought = task.variable if task.solution else calculus.name_in(task.find)
            if sought in names:
                return False
        return True

    def is_slope(self, node: Node) -> bool:
        called = node.op == "call" and node.text in self.task.unworked
        return called or node.op in calculus.UNWORKED

    def has_derivative(self, node: Node) -> bool:
        return any(map(self.is_slope, calculus.within(node)))

    def is_wanted(self, node: Node) -> bool:
        task, sizes = self.task, self.task.vocabulary.sizes
        formulas = list(self.expanded(node))
        used = {name for f in formulas for name in calculus.names(f) if "#" not in name}
        if self.allowed is not None and not used <= {*self.allowed, *sizes}:
            return False
        if task.variable:
            return True
        stated = task.definitions[calculus.name_in(task.find)]
        if printing.plain(node) == printing.plain(stated):
            return False
        # Here it is the form that is asked for, so it must be about as simple as the key.
        mine, keys, givens = (len(forms.terms(each)) for each in (node, task.key, stated))
        if forms.rearranges(node, stated, sizes):
            return forms.rearranges(node, task.key, sizes) and (mine == keys or keys == givens)
        if mine > keys and calculus.names(stated) <= {*(self.allowed or ()), *sizes}:
            return False
        length, shortest = (forms.leaves(each, powers=True).total() for each in (node, task.key))
        return length <= _LONGER * shortest + 1

    # The way there

    def reaches(self, way: Way) -> bool:
        free = self.scenes.free
        try:
            if len(way) == 2 and not agreement.equal(free, *way):
                return any(self.is_equation(link, way) for link in self.equations)
        except Undecided:
            return False
        wanted = [way[0], algebra.transpose(way[0])]
        if (whole := next(agreement.arrays(way[0]), None)) and whole.extent.is_vector:
            wanted.append(algebra.diagonal(whole, 0))
        if way[0].op == "derivative" and calculus.name_in(way[0].args[1]) == self.task.variable:
            wanted.append(calculus.differential(way[0].args[0]))
        zeroed = [[link.before] for link in self.equations if agreement.is_zero(link.after.node)]
        for run in [*self.runs, *zeroed]:
            if self.has_derivative(way[0]):
                fitting = run in zeroed or any(self.has_derivative(side.node) for side in run)
                worked = [s for s in run if fitting and not self.is_unworked(s.node)]
            else:
                # A milestone that is only a name is for writing out what it stands for.
                fresh = self.new_forms(
                    run, defining=way[0].op == "name" or not self.scenes.is_defined(run[0].node)
                )
                worked = [side for side in fresh if not self.is_answer(side.node)]
            if worked and any(agreement.same(free, worked[-1].node, each) for each in wanted):
                return True
        return False

    def is_unworked(self, node: Node) -> bool:
        return any(map(self.has_derivative, self.expanded(node)))

    def is_equation(self, link: Link, way: Way) -> bool:
        residue, (one, two) = link.residue, next(agreement.aligned(*way))
        if residue is None or self.is_unworked(residue):
            return False
        wanted = algebra.add([one, algebra.negate(two, 0)])
        return any(
            agreement.number_between(agreement.pairs(self.scenes.free, *pair))
            for mine in agreement.arrays(residue)
            for each in (mine, algebra.transpose(mine))
            for pair in agreement.aligned(each, wanted)
        )

    def new_forms(self, run: list[Side], *, defining: bool = False) -> Iterator[Side]:
        """Those that are more than the first side written again. Unless it is `defining`, putting
        in the question's definitions is no more than that."""
        sizes, head = self.task.vocabulary.sizes, self.written_out(run[0].node)
        stated = self.task.definitions.get(calculus.name_in(head), head)
        for side in run[1:]:
            node = self.written_out(side.node)
            if not self.task.variable:  # all that there is to do is to rearrange
                again = forms.outline(node) in map(
                    forms.outline, (head, *[stated] * (not defining))
                )
            else:
                pairs = [(node, head), *[map(self.unfolded, (node, head))] * (not defining)]
                again = any(forms.rearranges(one, two, sizes) for one, two in pairs)
            if not (again or self.is_unworked(node)):
                yield side

    def has_stepped(self) -> bool:
        """Whether it shows more than the answer, with the question restated or padding added."""
        return any(map(self.is_step, self.runs)) or any(map(self.is_on_the_way, self.equations))

    def is_step(self, run: list[Side]) -> bool:
        task, laws, head = self.task, self.scenes.laws, run[0].node
        if slopes := [part for part in calculus.within(head) if self.is_slope(part)]:
            body = slopes[0].args[0]
            idle = slopes[0].op != "call" and calculus.name_in(body) not in ("", *laws.definitions)
            relevant = not idle and laws.under(body) & {task.variable, DUMMY}
            worked = (side.node for side in run[1:] if not self.is_unworked(side.node))
            return bool(relevant) and not all(map(self.is_answer, worked))
        sought = task.objective or calculus.name_in(task.find)
        if calculus.name_in(head) in {sought, *laws.rests.get(sought, ())} or self.is_find(run[0]):
            return not all(self.is_answer(side.node) for side in self.new_forms(run))
        return False

    def is_on_the_way(self, link: Link) -> bool:
        """Whether an equation in the unknown is other than the answer."""
        task, residue = self.task, link.residue
        if residue is None or self.is_unworked(residue):
            return False
        answer = algebra.add([task.find, task.key])
        return not forms.rearranges(self.written_out(residue), answer, task.vocabulary.sizes)

    def unfolded(self, node: Node) -> Node:
        """With all the question's definitions put in."""

        def defined(part: Node) -> Node | None:
            found = self.task.definitions.get(part.text) if part.op == "name" else None
            return found and self.unfolded(found)

        return forms.rewritten(node, defined)

    def is_answer(self, node: Node) -> bool:
        """Whether it is no more than the key, rearranged or padded."""
        key, sizes = self.task.key, self.task.vocabulary.sizes
        written = self.written_out(node)
        if self.task.variable:
            alike = forms.rearranges(written, key, sizes) or forms.expand_alike(written, key)
        else:
            alike = forms.outline(written) == forms.outline(key)
        return alike and agreement.same(self.scenes.free, node, key)

    def written_out(self, node: Node) -> Node:
        """With the student's names put in, once."""
        definitions = self.scenes.laws.definitions

        def own(part: Node) -> Node | None:
            return definitions.get(part.text) if part.op == "name" and "#" in part.text else None

        return forms.rewritten(node, own)
