"""Finds what makes a variant harder than its fellows.

Variants are dealt at random, so students who share a parameter's value should do as well as the
rest. Each value is compared with the rest by a likelihood-ratio test, and the level is divided by
the number of comparisons, so that a fair course gives a false alarm at most about once in twenty.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gradrill.reports.insight.first_tries import Scores, Tries
from gradrill.reports.insight.notes import Trait
from gradrill.reports.insight.schemas import HardVariant

MIN_GROUP = 10
_LEVEL = 0.05
_MIN_GAP = 0.1
_MAX_VALUES = 8  # with more, a number is also split into thirds

Group = NDArray[np.bool_] | list[int] | slice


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
            suspects.append(
                HardVariant(
                    assignment=tries.assignment,
                    place=tries.place,
                    problem=tries.slug,
                    condition=condition,
                    students=count,
                    mean=mean,
                    others=others,
                    others_mean=others_mean,
                )
            )
    found = [variant for variant in suspects if chance_of(variant) < _LEVEL / compared]
    return sorted(found, key=lambda variant: variant.mean - variant.others_mean), compared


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


def _comparisons(questions: Sequence[Tries]) -> Iterator[tuple[Tries, Scores, str, Group]]:
    for _, group in groupby(questions, lambda tries: (tries.assignment, tries.place)):
        pool, start = list(group), 0
        everyone = np.concatenate([tries.scores for tries in pool])
        for tries in pool:
            drawn = slice(start, start := start + len(tries.scores))
            yield tries, everyone, "this problem is drawn from the pool", drawn
            for name in sorted(set().union(*tries.traits)):
                values = [traits.get(name) for traits in tries.traits]
                for condition, sharing in _groups(name, values):
                    yield tries, tries.scores, condition, sharing


def _groups(name: str, values: list[Trait | None]) -> Iterator[tuple[str, Group]]:
    distinct = set(values)
    if len(distinct) > _MAX_VALUES and all(isinstance(value, int | float) for value in distinct):
        numbers = np.array(values, dtype=float)
        low, high = np.quantile(numbers, [1 / 3, 2 / 3], method="nearest")
        yield f"{name} ≤ {low:g}", numbers <= low
        yield f"{name} ≥ {high:g}", numbers >= high
    if 1 < len(distinct) <= len(values) - MIN_GROUP:
        places = defaultdict(list)
        for place, value in enumerate(values):
            places[value].append(place)
        for value, group in places.items():
            if value is not None and len(group) >= MIN_GROUP:
                yield f"{name} = {value}", group
