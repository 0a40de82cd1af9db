"""A course changes a part's scheme for one assignment, and what was marked is scored again."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Forbidden, Invalid
from gradrill.work.marking import piles, sheets
from gradrill.work.marking.schemas import PointIn, Rescored, Rescoring, SchemeIn
from gradrill.work.marking.sorting import catch_up, fingerprint, marks_on, unsort, variants_in
from gradrill.work.marks.schemes import Scheme, amendments_for, part_of, scheme_of, score_of
from gradrill.work.models.marking import Pile, Sheet
from gradrill.work.models.marks import Amendment, Basis


def change_scheme(database: Database, by: Account, id: str, given: SchemeIn) -> Rescoring:
    """`given` is the scheme as this sheet should have it. With no confirmation, this is a dry run.

    A confirmation holds only while the same answers would lose the same marks. The answers are then
    scored again a few at a time, so that no student waits long to save theirs.
    """
    with database.reading() as session:
        sheet = amendable(session, by, id)
        pile, amendments = sheet.pile, _amendments(sheet, given.points)
        if given.confirmation and amendments == pile.amendments:  # it has been sent twice
            return Rescoring(applied=True, confirmation=given.confirmation, changes=[])
        sheets.refuse_if_stale(session, sheet, given.revision)
        changes = sorted(
            _rescored(session, pile, amendments), key=lambda c: (c.after - c.before, c.sheet)
        )
    losses = [(c.sheet, c.before, c.after) for c in changes if c.is_loss]
    confirmation = fingerprint(amendments, losses)
    if not given.confirmation:
        return Rescoring(applied=False, confirmation=confirmation, changes=changes)
    if given.confirmation != confirmation:
        raise Conflict("More has been marked since you looked. See what would change again.")
    with database.writing() as session:
        sheets.refuse_if_stale(session, sheet := amendable(session, by, id), given.revision)
        sheet.pile.amendments = amendments
        unsort(session, sheet.pile)
    catch_up(database, pile.assignment_id, pile.place)
    return Rescoring(applied=True, confirmation=confirmation, changes=changes)


def amendable(session: Session, by: Account, id: str) -> Sheet:
    sheet = piles.sheet_for(session, by, id)
    if piles.view_at(session, by, sheet.pile).limits:
        raise Forbidden(
            "A scheme is the same for every section, so ask an instructor to change it."
        )
    return sheet


def authors_scheme(sheet: Sheet) -> Scheme:
    if not (scheme := scheme_of(sheet.attempt.variant, sheet.pile.part)):
        raise Invalid("Only a written part has a scheme.")
    return scheme


def _amendments(sheet: Sheet, points: list[PointIn]) -> list[Amendment]:
    """Only what differs from the author's is kept, so the rest has each student's own values."""
    among, earlier = authors_scheme(sheet), sheet.pile.amendments
    authors = {point.id: point for point in among}
    wanted = {point.id or f"added-{fingerprint(point.text)[:8]}": point for point in points}
    if len(wanted) != len(points):
        raise Invalid("A point is in the scheme twice.")
    known = {None, *authors, *(change.id for change in earlier if change.added)}
    if unknown := [point.id for point in points if point.id not in known]:
        raise Invalid(f"The scheme has no point with the id “{unknown[0]}”.")

    # Other students' schemes may have points that this one has not.
    found = [change for change in earlier if not amendments_for(among, [change])]
    found += [Amendment(id, dropped=True, among=among) for id in authors if id not in wanted]
    for id, point in wanted.items():
        if id not in authors:
            found.append(Amendment(id, point.text, point.marks, added=True))
            continue
        text = "" if point.text.split() == authors[id].text.split() else point.text
        marks = 0 if point.marks == authors[id].marks else point.marks
        found += [Amendment(id, text, marks, among=among)] if text or marks else []
    return found


def _rescored(session: Session, pile: Pile, amendments: list[Amendment]) -> Iterator[Rescored]:
    part, variants = pile.part, variants_in(session, pile)
    own = {id: amendments_for(scheme_of(v, part), amendments) for id, v in variants.items()}
    for id, variant in variants.items():
        offered = sum(point.marks for point in scheme_of(variant, part, own[id]))
        if not offered or round(offered, 6) < part_of(variant, part).marks:
            raise Invalid(
                f"The points add up to {offered:g}, so nobody could earn all "
                f"{part_of(variant, part).marks:g} marks. Raise one, or add another."
            )
    for sheet, mark in marks_on(session, Sheet.pile_id == pile.id):
        variant, old = variants[sheet.attempt_id], mark.basis or Basis()
        before, after = (
            round(score_of(variant, part, mark.how.ticked, b) * part_of(variant, part).marks, 6)
            for b in (old, replace(old, amendments=own[sheet.attempt_id]))
        )
        if before != after:
            yield Rescored(sheet=sheet.id, before=before, after=after)
