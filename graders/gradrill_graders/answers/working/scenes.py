"""The sets of points at which one working is checked, and what its true lines have shown."""

from functools import cached_property

import numpy as np

from gradrill_graders.answers.maths import algebra, calculus, indices
from gradrill_graders.answers.maths.tree import Node, make
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.agreement import Scene
from gradrill_graders.answers.working.task import Task
from gradrill_graders.answers.working.worlds import Laws, Undecided, World

_EDGES = {"positive": (0, np.inf), "probability": (0, 1), "negative": (-np.inf, 0)}


class Scenes:
    def __init__(self, task: Task, definitions: dict[str, Node]):
        self.task = task
        self.laws = Laws(task, definitions, self.in_terms_of)
        self.free = [World(self.laws, sample) for sample in task.samples]
        self.forms: dict[str, list[Node]] = {}  # that true lines have given for each name

    @cached_property
    def solved(self) -> Scene:
        """With the unknown at the solution, except where that is outside its domain."""
        assert self.task.solution
        low, high = _EDGES.get(self.task.domain, (-np.inf, np.inf))
        scene = []
        for world in self.free:
            value = world.of(self.task.solution)
            inside = ((low < value[:1]) & (value[:1] < high)).all((-2, -1), keepdims=True)
            kept = np.where(inside, value, np.nan) if inside.mean() > 1 / 3 else value
            scene.append(world.moving(self.task.variable, kept))
        return scene

    @cached_property
    def elsewhere(self) -> list[Scene]:
        """Twice, with the variable moved and all else as it was."""
        name = self.task.variable
        return [
            [world.moving(name, np.roll(world.named(name), by, 1)) for world in self.free]
            for by in (1, 2)
        ]

    def given(self, scene: Scene, name: str, value: Node) -> Scene:
        zero = agreement.is_zero(value)
        return [w.moving(name, w.named(name) * 0 + (0 if zero else w.of(value))) for w in scene]

    def moves(self, node: Node) -> bool:
        return self.task.variable in self.laws.under(node)

    def is_defined(self, node: Node) -> bool:
        return calculus.name_in(node) in self.laws.definitions

    def is_own(self, name: str) -> bool:
        return name in self.laws.definitions and name not in self.task.definitions

    def is_unworked(self, node: Node) -> bool:
        """Whether it has a derivative, even behind a name."""
        definitions = self.laws.definitions
        behind = (definitions[name] for name in self.laws.under(node) if name in definitions)
        return any(map(calculus.has_derivative, (node, *behind)))

    def learn(self, named: Node, form: Node) -> None:
        """Notes that a name, or its entry, has been equated with a formula."""
        if not self.is_defined(named) or named.op == "transpose" or calculus.has_derivative(form):
            return
        whole = named.args[0] if named.op == "pick" else named
        form = indices.as_array(form, "".join(named.indices))
        if form.indices or whole.op != "name" or whole.text in self.laws.under(form):
            return
        if agreement.same(self.free, whole, form):
            self.forms.setdefault(whole.text, []).append(form)

    def in_terms_of(self, body: Node, name: str) -> Node:
        """For ∂L/∂r, where L is not defined by r: the latest true line that gives L by r, or else
        the definition of L with r put for any part that equals it."""
        laws = self.laws
        target = make("name", 0, text=name, extent=laws.definitions[name].extent, variable=True)
        done: dict[str, Node | None] = {}

        def by_name(node: Node) -> Node | None:
            if node.op == "name" and name in laws.under(node):
                return node
            if found := self._as(node, target):
                return found
            if node.op != "name" or node.text not in laws.definitions:
                return None
            if node.text not in done:
                done[node.text] = None
                stated = (
                    f for f in reversed(self.forms.get(node.text, [])) if name in laws.under(f)
                )
                form = next(stated, None) or forms.rewritten(laws.definitions[node.text], by_name)
                laws.charge(form, 1)
                done[node.text] = form if name in laws.under(form) else None
            return done[node.text]

        if name not in laws.under(body):
            body = forms.rewritten(body, by_name)
        if name not in laws.under(body) and laws.under(body) & laws.rests[name]:
            shown = name.partition("#")[0]
            raise Undecided(f"First write what is differentiated in terms of {shown}.")
        return body

    def _as(self, node: Node, target: Node) -> Node | None:
        """The target, its negative or its entry, if the node equals that."""
        if node.constant or len(node.indices) > 1 or calculus.has_derivative(node):
            return None
        for index, length in node.indices.items():
            if length != target.extent.rows:
                return None
            target = indices.at(target, index)
        if node.extent != target.extent:
            return None
        signed = (target, algebra.negate(target, 0))
        return next((t for t in signed if agreement.equal(self.free[:1], node, t)), None)
