"""Links that hold but for a factor or a term which does not depend on the variable."""

from gradrill_graders.answers.maths import calculus
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms
from gradrill_graders.answers.working.agreement import Pairs, agree, scaled
from gradrill_graders.answers.working.links import Link
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.task import symbol

DROPPED = "This leaves out a constant. Say so, with + const or ∝."


def holds(scenes: Scenes, link: Link) -> bool | None:
    """For a link that has ∝ or + const."""
    if not scenes.task.variable:
        return None
    terms = [link.before.constant or link.after.constant]
    if (
        not terms[0]
        and link.after.node.extent.is_scalar
        and not scenes.is_unworked(link.claim.head)
    ):
        terms.append(True)  # a logarithm is often said to be ∝ what it is, less a constant
    return agreement.best(
        _agree(*_apart(scenes, *pair, term=term), factor=link.relation == "∝")
        for term in terms
        for one, two in link.readings()
        for pair in agreement.aligned(one, two)
    )


def is_dropped(scenes: Scenes, link: Link) -> bool:
    """An objective may shed constant terms, and a positive factor if only its optimum matters.
    Any constant term that it keeps must be right."""
    head, (before, after) = link.claim.head, link.nodes
    plain = all(n.extent.is_scalar and not (n.indices or n.misfit) for n in (head, before, after))
    if not plain or head.op != "name" or head.text != scenes.task.objective:
        return False
    if scenes.task.solution and _has_root(scenes, head):
        return False
    source = scenes.laws.definitions[head.text] if before is head else before
    had = [term for term in forms.terms(source) if not scenes.moves(term)]
    kept = (term for term in forms.terms(after) if not scenes.moves(term))
    if not all(any(agreement.same(scenes.free, term, each) for each in had) for term in kept):
        return False
    here, there = _apart(scenes, before, after, term=True)
    flipped = any((ratio < 0).any() for ratio in agreement.ratios(here))
    return not flipped and bool(_agree(here, there, factor=bool(scenes.task.solution)))


def _has_root(scenes: Scenes, objective: Node) -> bool:
    """Whether the solution is where it crosses 0, so that its constants matter."""
    variable = symbol(scenes.task.variable, scenes.task.vocabulary)
    slope = calculus.derivative(objective, variable, 0)
    zero = agreement.vanishes(scenes.solved, objective)
    return bool(zero) and agreement.vanishes(scenes.solved, slope) is False


def _apart(scenes: Scenes, one: Node, two: Node, *, term: bool) -> tuple[Pairs, Pairs]:
    """The values at two settings of the variable; or, to be rid of a term, two changes in them."""
    here, there = (agreement.pairs(s, one, two) for s in (scenes.free, scenes.elsewhere[0]))
    if not term:
        return here, there
    yonder = agreement.pairs(scenes.elsewhere[1], one, two)
    return agreement.changes(here, there), agreement.changes(here, yonder)


def _agree(here: Pairs, there: Pairs, *, factor: bool) -> bool | None:
    if not factor:
        return agree(here) and agree(there)
    factors = agreement.ratios(here)
    if not any((abs(each) > 1e-12).any() for each in factors):
        return False
    return agree(scaled(here, factors)) and agree(scaled(there, factors))
