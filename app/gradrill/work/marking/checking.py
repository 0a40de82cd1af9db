"""How a pile has been marked, so that staff can check that it was done evenly."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.courses.views import View
from gradrill.work.marking import piles, sheets
from gradrill.work.marking.sorting import marks_on, variants_in
from gradrill.work.marks.schemes import counterparts, scheme_of
from gradrill.work.models.marking import Pile, Sheet
from gradrill_graders.reports import SchemePoint


@dataclass(frozen=True)
class Share:
    """The sheets that were given one point, or were marked by one person."""

    of: SchemePoint | str
    sheets: list[Sheet]

    @property
    def key(self) -> str:
        return self.of if isinstance(self.of, str) else f"point-{self.of.id}"

    @property
    def mean(self) -> float:
        return sum(sheet.score or 0 for sheet in self.sheets) / (len(self.sheets) or 1)


def shares(session: Session, pile: Pile, view: View) -> tuple[list[Share], list[Share]]:
    """By point, with one student's values in the words, and by marker."""
    on_desk = Sheet.id.in_(piles.on_desk(pile, view).with_only_columns(Sheet.id).correlate(None))
    if not (marks := marks_on(session, on_desk)):
        return [], []
    example = min((sheet for sheet, _ in marks), key=lambda sheet: sheet.id)
    variants, scheme = variants_in(session, pile), scheme_of(example.attempt.variant, pile.part)
    added = {change.id: change.id for change in pile.amendments if change.added}
    points, markers = defaultdict(list), defaultdict(list)
    for sheet, mark in marks:
        ids = counterparts(scheme_of(variants[sheet.attempt_id], pile.part), scheme) | added
        for id in mark.how.ticked:
            points[ids.get(id)].append(sheet)
        markers[mark.by_id].append(sheet)
    known = select(Account.id, Account.label).where(Account.id.in_(markers))
    names: dict[str | None, str] = dict(session.execute(known).all())
    return (
        [Share(point, points[point.id]) for point in sheets.scheme_on(example)],
        [Share(names.get(id, "A former marker"), own) for id, own in markers.items()],
    )
