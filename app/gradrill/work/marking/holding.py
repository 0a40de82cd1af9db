"""Hands each answer to one marker at a time. A hold lapses, so a closed tab blocks nobody.

Every change is made in a transaction that has the whole database, on PostgreSQL too.
"""

from datetime import timedelta

from sqlalchemy import Select, case, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.courses.views import View
from gradrill.work.marking import piles
from gradrill.work.models.marking import Sheet

HOLD = timedelta(minutes=10)


def next_sheet(
    database: Database, by: Account, id: str, after: str | None = None, section: str = ""
) -> str | None:
    """The one that they hold, if it is not the one that they are leaving, or else the next."""
    piles.sort_pile(database, by, id)
    with database.writing() as session:
        pile = piles.pile_for(session, by, id)
        left = session.scalar(select(Sheet.likeness).filter_by(id=after, pile_id=id)) or ""
        others = _held_by_others(by, id).with_only_columns(Sheet.likeness).correlate(None)
        free = piles.on_desk(pile, piles.view_at(session, by, pile, section))
        free = free.where(Sheet.score.is_(None), Sheet.likeness.not_in(others))
        held = (Sheet.holder_id == by.id) & (Sheet.held_until > now()) & (Sheet.likeness != left)
        turn = case((held, 0), (Sheet.likeness > left, 1), else_=2)
        sheet = session.scalar(free.order_by(turn, Sheet.likeness, Sheet.id).limit(1))
        own = update(Sheet).filter_by(pile_id=id, holder_id=by.id)
        session.execute(own.where(Sheet.held_until.is_not(None)).values(held_until=None))
        if not sheet:
            return None
        sheet.holder_id, sheet.taken_at, sheet.held_until = by.id, now(), now() + HOLD
        return sheet.id


def hold(database: Database, by: Account, id: str) -> None:
    """Takes an answer that was opened by its address, or keeps one for longer."""
    with database.writing() as session:
        take(session, by, sheet := piles.sheet_for(session, by, id))
        sheet.held_until = now() + HOLD if sheet.score is None else None


def take(session: Session, by: Account, sheet: Sheet) -> None:
    if other := other_holder(session, by, sheet):
        raise Conflict(f"{other} is marking this answer. Go on to the next.")
    if sheet.holder_id != by.id:
        sheet.holder_id, sheet.taken_at = by.id, now()


def other_holder(session: Session, by: Account, sheet: Sheet) -> str | None:
    """The address of whoever else holds it, or its twin."""
    twins = _held_by_others(by, sheet.pile_id).filter_by(likeness=sheet.likeness)
    holders = twins.with_only_columns(Sheet.holder_id)
    return session.scalar(select(Account.label).where(Account.id.in_(holders)))


def had_before(session: Session, by: Account, sheet: Sheet, view: View) -> str | None:
    own = select(Sheet.id).filter_by(pile_id=sheet.pile_id, holder_id=by.id)
    own = own.where(piles.within(view))
    if sheet.holder_id == by.id:
        own = own.where(Sheet.taken_at < sheet.taken_at)
    return session.scalar(own.order_by(Sheet.taken_at.desc()).limit(1))


def _held_by_others(by: Account, pile_id: str) -> Select[Sheet]:
    held = select(Sheet).filter_by(pile_id=pile_id).where(Sheet.held_until > now())
    return held.where(Sheet.holder_id != by.id)
