"""A class's first tries, as arrays for each question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.courses.views import View
from gradrill.reports.insight.models import FirstTry
from gradrill.reports.insight.notes import Trait

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Tries:
    """At one problem in one place in one assignment. Each field has an entry for each student."""

    assignment: str
    place: int
    slug: str
    students: NDArray[np.int64]  # numbered across the class
    scores: Scores
    parts: list[dict[str, float]]
    traits: list[dict[str, Trait]]


def load(session: Session, assignment_ids: Sequence[str], view: View) -> list[Tries]:
    t = FirstTry
    query = select(t.place, t.slug, t.account_id, t.score, t.parts, t.traits)
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    found = []
    for id in assignment_ids:
        own = query.where(t.assignment_id == id, view.has(t.account_id))
        rows = session.connection().execute(own.order_by(t.place, t.slug)).all()
        for (place, slug), group in groupby(rows, itemgetter(0, 1)):
            _, _, accounts, scores, *objects = zip(*group, strict=True)
            parts, traits = (msgspec.json.decode(f"[{','.join(texts)}]") for texts in objects)
            students = np.array([numbers[account] for account in accounts])
            found.append(Tries(id, place, slug, students, np.array(scores), parts, traits))
    return found
