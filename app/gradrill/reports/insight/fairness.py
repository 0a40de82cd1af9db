"""Finds what makes a variant harder than its fellows.

Variants are dealt at random, so students who share a parameter's value should do as well as the
rest. Each value is compared with the rest by a likelihood-ratio test, and the level is divided by
the number of comparisons, so that a fair course gives a false alarm at most about once in twenty.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gradrill.reports.insight.first_tries import Scores, Tries
from gradrill.reports.insight.notes import Trait
from gradrill.reports.insight.schemas import Finding, HardVariant

MIN_GROUP = 10
_LEVEL = 0.05
_MIN_GAP = 0.1
_MAX_VALUES = 8  # with more, a number is also split into thirds

Group = NDArray[np.bool_] | list[int] | slice
Condition = dict[str, Trait]  # some fields of a Finding


def hard_variants(questions: Sequence[Tries]) -> tuple[list[HardVariant], int]:
    """The widest gap first, and how many comparisons were made."""
    suspects, compared = [], 0
    for tries, scores, condition, group in _comparisons(questions):
        count = len(among := scores[group])
        if min(count, others := len(scores) - count) < MIN_GROUP:
            continue
        compared += 1
        mean, others_mean = among.mean(), (scores.sum() - among.sum()) / others
        if others_mean - mean >= _MIN_GAP:
            where = {"problem": tries.slug, "assignment": tries.assignment, "place": tries.place}
            finding = Finding.model_validate(where | condition)
            suspects.append(
                HardVariant(
                    assignment=tries.assignment,
                    place=tries.place,
                    problem=tries.slug,
                    condition=in_words(finding),
                    students=count,
                    mean=mean,
                    others=others,
                    others_mean=others_mean,
                    query=finding.query,
                )
            )
    found = [variant for variant in suspects if chance_of(variant) < _LEVEL / compared]
    return sorted(found, key=lambda variant: variant.mean - variant.others_mean), compared


def in_words(finding: Finding) -> str:
    if finding.at_most is not None:
        return f"{finding.trait} ≤ {finding.at_most:g}"
    if finding.at_least is not None:
        return f"{finding.trait} ≥ {finding.at_least:g}"
    if finding.equals is not None:
        return f"{finding.trait} = {finding.equals}"
    return "this problem is drawn from the pool"


def holds(finding: Finding, traits: Mapping[str, Trait]) -> bool:
    """Whether a variant is one of those that the finding is about."""
    if finding.trait is None:
        return True
    if (value := traits.get(finding.trait)) is None or finding.equals is not None:
        return value is not None and _as_text(value) == finding.equals
    return not (
        isinstance(value, str)
        or (finding.at_least is not None and value < finding.at_least)
        or (finding.at_most is not None and value > finding.at_most)
    )


def chance_of(gap: HardVariant) -> float:
    """One-sided. Scores are taken to be all or nothing, which partial marks only make safer."""
    groups = [(gap.students, gap.mean), (gap.others, gap.others_mean)]
    pooled = sum(n * mean for n, mean in groups) / (gap.students + gap.others)
    g = 2 * sum(
        n * share * math.log(share / expected)
        for n, mean in groups
        for share, expected in ((mean, pooled), (1 - mean, 1 - pooled))
        if share > 1e-12
    )
    return math.erfc(math.sqrt(g / 2)) / 2


def _comparisons(questions: Sequence[Tries]) -> Iterator[tuple[Tries, Scores, Condition, Group]]:
    for _, group in groupby(questions, lambda tries: (tries.assignment, tries.place)):
        pool, start = list(group), 0
        everyone = np.concatenate([tries.scores for tries in pool])
        for tries in pool:
            drawn = slice(start, start := start + len(tries.scores))
            yield tries, everyone, {}, drawn
            for name in sorted(set().union(*tries.traits)):
                values = [traits.get(name) for traits in tries.traits]
                for condition, sharing in _groups(name, values):
                    yield tries, tries.scores, condition, sharing


def _groups(name: str, values: list[Trait | None]) -> Iterator[tuple[Condition, Group]]:
    distinct = set(values)
    if len(distinct) > _MAX_VALUES and all(isinstance(value, int | float) for value in distinct):
        numbers = np.array(values, dtype=float)
        low, high = np.quantile(numbers, [1 / 3, 2 / 3], method="nearest")
        yield {"trait": name, "at_most": low}, numbers <= low
        yield {"trait": name, "at_least": high}, numbers >= high
    if 1 < len(distinct) <= len(values) - MIN_GROUP:
        places = defaultdict(list)
        for place, value in enumerate(values):
            places[value].append(place)
        for value, group in places.items():
            if value is not None and len(group) >= MIN_GROUP:
                yield {"trait": name, "equals": _as_text(value)}, group


def _as_text(value: Trait) -> str:
    """The same for 2 and 2.0."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")
