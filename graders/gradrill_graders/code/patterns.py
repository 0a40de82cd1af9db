"""Says what is true of a function's failures: which results are wrong, and on which inputs."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from gradrill_graders.code.calls import Call
from gradrill_graders.code.diagnosis import Evidence
from gradrill_graders.code.nearness import arrays_in, right_outputs
from gradrill_graders.code.task import Code

_BY_CHANCE = 0.002  # a hundred or so traits are tried, so one must fit far better than by luck
_LARGE = 100

# What holds of a case, in words, and what does otherwise.
Trait = tuple[str, str, bool]


def pattern_in(code: Code, evidence: list[Evidence]) -> str:
    """Markdown, which is empty if there is nothing to say. `evidence` is of one function."""
    return " ".join(filter(None, [_wrong_results(code, evidence), _failing_inputs(evidence)]))


def _wrong_results(code: Code, evidence: list[Evidence]) -> str:
    failed = [(c.call, arrays_in(c.call, c.result)) for c in evidence if not c.passed]
    names = list(failed[0][0].outputs)
    if len(names) < 2 or not all(arrays for _, arrays in failed):
        return ""
    right = [name for name in names if all(name in right_outputs(*case) for case in failed)]
    wrong = [name for name in names if name not in right]
    if right and wrong:
        verb = "is" if len(right) == 1 else "are"
        return f"{_listed(right)} {verb} right in every test, so look at {_listed(wrong)}."
    # Where right answers are not unique, one that differs from ours need not be wrong.
    return "" if code.compare or right else f"The first result that goes wrong is `{wrong[0]}`."


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _failing_inputs(evidence: list[Evidence]) -> str:
    traits = []
    for case in evidence:
        found = {yes: holds for yes, _, holds in _traits(case.call)}
        traits.append(found | {no: not holds for _, no, holds in _traits(case.call) if no})
    failing = [found for found, case in zip(traits, evidence, strict=True) if not case.passed]
    shared = [trait for trait in failing[0] if all(found.get(trait) for found in failing)]
    counts = {trait: sum(bool(found.get(trait)) for found in traits) for trait in shared}
    if not counts:
        return ""
    trait = min(counts, key=lambda trait: counts[trait])
    chance = comb(counts[trait], len(failing)) / comb(len(traits), len(failing))
    if chance > _BY_CHANCE or counts[trait] > 2 * len(failing):
        return ""
    return f"In these tests, `{evidence[0].call.name}` fails only when {trait}."


def _traits(call: Call) -> Iterator[Trait]:
    """The plainest first, as the first of those that fit equally well is told."""
    named = {
        f"`{name}`": value for name, value in zip(call.parameters, call.arguments, strict=False)
    }
    arrays = {name: a for name, a in named.items() if isinstance(a, np.ndarray) and a.size}
    for name, value in named.items():
        yield from _of_a_setting(name, value)
    sizes = {
        f"`{name[1:-1]}.shape[{axis}]`": size
        for name, array in arrays.items()
        for axis, size in enumerate(array.shape)
    }
    for name, size in sizes.items():
        yield f"{name} is 1", f"{name} is above 1", size == 1
    for name, array in arrays.items():
        yield f"{name} holds integers", "", array.dtype.kind == "i"
        yield f"{name} has negative entries", "", bool(array.min() < 0)
        yield f"{name} has entries beyond ±{_LARGE}", "", bool(np.abs(array).max() > _LARGE)
        yield f"every entry of {name} is within ±0.01", "", bool(np.abs(array).max() <= 0.01)
        yield f"{name} has an entry of 0", "", not array.all()
    sizes |= {name: value for name, value in named.items() if type(value) is int}
    for (first, a), (second, b) in combinations(sizes.items(), 2):
        yield f"{first} equals {second}", f"{first} and {second} differ", a == b
        yield f"{first} is less than {second}", "", a < b
        yield f"{first} is greater than {second}", "", a > b


def _of_a_setting(name: str, value: Any) -> Iterator[Trait]:
    match value:
        case bool() | np.bool_():
            yield f"{name} is true", f"{name} is false", bool(value)
        case int() | float() | np.number():
            for number in (0, 1):
                yield f"{name} is {number}", f"{name} is not {number}", bool(value == number)
            yield f"{name} is above 1", "", bool(value > 1)
        case (int(first), int(second)):
            yield f"the two numbers in {name} differ", "", first != second
            for number in (0, 1):
                yield f"{name} has a {number}", "", number in value
                yield f"{name} has a number above {number}", "", max(value) > number
        case list() | tuple():
            yield f"{name} has one item", f"{name} has several items", len(value) == 1
            words = (item[0] for item in value if isinstance(item, list | tuple) and item)
            for word in (word for word in words if isinstance(word, str)):
                yield f"{name} includes `{word}`", "", True
