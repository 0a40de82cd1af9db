"""What a made-up student answers: the key, or the key with a slip in it."""

import random
import re

from gradrill.catalogue.answers import Answers
from gradrill_graders import gaps
from gradrill_graders.reports import ShownPart, Variant

_PCA = """\
import numpy as np

def pca(X, k):
    centred = X - X.mean(axis=0)
    _, S, Vt = np.linalg.svd(centred, full_matrices=False)
    return Vt[:k], centred @ Vt[:k].T, (S**2 / np.sum(S**2))[:k]
"""
_PCA_SLIPS = [("X - X.mean(axis=0)", "X"), ("S**2", "S"), ("centred @", "X @")]
_LAST_NUMBERS = re.compile(r"(?<=, )\d+")


def answers(rng: random.Random, variant: Variant, skill: float) -> Answers:
    # So that there is an unfair variant to be found.
    chance = skill * (0.25 if variant.parameters.get("stride") == 3 else 1)
    chance *= 0.6 if variant.parts[0].kind == "code" else 1
    keys = {part.id: _right(part, variant) for part in variant.parts}
    return {
        part.id: keys[part.id] if rng.random() < chance else _wrong(rng, part, keys[part.id])
        for part in variant.parts
    }


def _right(part: ShownPart, variant: Variant) -> str:
    return _PCA if part.kind == "code" else variant.keys[part.id]


def _wrong(rng: random.Random, part: ShownPart, key: str) -> str:
    match part.kind:
        case "code":
            return key.replace(*rng.choices(_PCA_SLIPS, [3, 2, 1])[0])
        case "choice":
            other = rng.choice([option.id for option in part.options if option.id != key])
            return ",".join({*key.split(",")} ^ {other}) if part.many else other
        case "text":
            return rng.choice(["ridge", "lasso"])
        case "blanks" | "matching":
            given, gap = gaps.split(key, [gap.id for gap in part.gaps]), rng.choice(part.gaps)
            alone = ShownPart(part.id, gap.kind, "", 0, options=part.options_of(gap), many=gap.many)
            return gaps.join(given | {gap.id: _wrong(rng, alone, given[gap.id])})
        case "shape":
            step = rng.choice([-1, 1, 1])
            return _LAST_NUMBERS.sub(lambda size: str(int(size[0]) + step), key)
        case "matrix":
            return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) + 0.1:g}", key, count=1)
        case _:
            return f"-({key})" if part.kind == "expression" else _slip(rng, key)


def _slip(rng: random.Random, key: str) -> str:
    top, _, bottom = key.partition("/")
    value = float(top) / float(bottom or 1)
    return f"{rng.choices([2 * value, value + 1, value + rng.randint(2, 9)], [1, 1, 2])[0]:.10g}"
