"""A written part's scheme as it stands, and what ticks against it are worth."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count, product

from gradrill.work.models.marks import Amendment, Basis
from gradrill_graders.reports import SchemePoint, ShownPart, Variant

Scheme = tuple[SchemePoint, ...]

_DIGITS = 9  # so that ten tenths are full marks


def part_of(variant: Variant, id: str) -> ShownPart:
    return next(part for part in variant.parts if part.id == id)


def scheme_of(variant: Variant, part: str, amendments: Sequence[Amendment] = ()) -> Scheme:
    """The author's points as a course has amended them, and then those that it has added."""
    changes = {change.id: change for change in amendments}
    points = [
        SchemePoint(point.id, change.text or point.text, change.marks or point.marks)
        for point in variant.schemes.get(part, ())
        if not (change := changes.get(point.id, Amendment(point.id))).dropped
    ]
    added = (SchemePoint(c.id, c.text, c.marks) for c in amendments if c.added)
    return (*points, *added)


def score_of(variant: Variant, part: str, ticked: Collection[str], basis: Basis) -> float:
    """A scheme may offer more than the part is worth, so ticks earn no more than that."""
    scheme = scheme_of(variant, part, basis.amendments)
    worth = part_of(variant, part).marks or sum(point.marks for point in scheme) or 1
    earned = min(sum(point.marks for point in scheme if point.id in ticked), worth)
    return min(max(round(earned + basis.adjustment, _DIGITS) / round(worth, _DIGITS), 0), 1)


def amendments_for(scheme: Scheme, amendments: Sequence[Amendment]) -> tuple[Amendment, ...]:
    """A pile's amendments, in the ids of this author's scheme, less any to points that it lacks."""
    ids = {among: counterparts(among, scheme) for among in {a.among for a in amendments}}
    return tuple(
        replace(change, id=id, among=())
        for change in amendments
        if (id := ids[change.among].get(change.id) if change.among else change.id)
    )


def keeping_ids(old: Variant, new: Variant) -> Variant:
    """The new variant, with each point that it still has known by the id that markers ticked.

    A point with no id of its own is known by its place, which moves when another is put before it.
    """
    schemes = {part: _renamed(old.schemes.get(part, ()), own) for part, own in new.schemes.items()}
    return replace(new, schemes=schemes)


def counterparts(one: Scheme, other: Scheme) -> dict[str, str]:
    """Ids in one student's scheme, to those of the same points in another's."""
    if [(a.id, _wording(a)) for a in one] == [(b.id, _wording(b)) for b in other]:
        return {point.id: point.id for point in one}
    return {id: point.id for point, id in _matched(one, other).items()}


def _renamed(old: Scheme, new: Scheme) -> Scheme:
    ids, used = _matched(old, new), {point.id for point in old}
    ids |= {point: point.id for point in new if point not in ids and point.id not in used}
    spare = (id for n in count(1) if (id := str(n)) not in {*used, *ids.values()})
    return tuple(replace(point, id=ids.get(point) or next(spare)) for point in new)


def _matched(old: Scheme, new: Scheme) -> dict[SchemePoint, str]:
    """Each new point that is one of the old, with the id that it had there."""
    ids: dict[SchemePoint, str] = {}

    def pair(pairs: Sequence[tuple[SchemePoint, SchemePoint]]) -> None:
        for before, after in pairs:
            if after not in ids and before.id not in ids.values():
                ids[after] = before.id

    pair([(a, b) for a, b in product(old, new) if a.id == b.id and not a.id.isdecimal()])
    pair([(a, b) for a, b in product(old, new) if a.text == b.text])
    pair([(a, b) for a, b in product(old, new) if a.id.isdecimal() and _wording(a) == _wording(b)])
    # What is left has been reworded, unless an id of its own says that it is another point.
    gone = [a for a in old if a.id not in ids.values() and a.id.isdecimal()]
    fresh = [b for b in new if b not in ids]
    if len(gone) == len(fresh):
        pair([(a, b) for a, b in zip(gone, fresh, strict=True) if b.id.isdecimal()])
    left = [(a, b) for a, b in product(gone, fresh) if b not in ids]
    pair(sorted((p for p in left if _alike(*p) > 0.6), key=lambda p: -_alike(*p)))
    return ids


def _wording(point: SchemePoint) -> str:
    """Without its numbers, which may be each student's own."""
    return re.sub(r"-?\d+(\.\d+)?", "0", point.text)


def _alike(one: SchemePoint, other: SchemePoint) -> float:
    return SequenceMatcher(None, one.text, other.text).ratio()
