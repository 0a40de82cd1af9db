"""Staff give an answer its mark, and with it every identical one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Invalid, Unavailable
from gradrill.work.marking import holding, piles, sheets
from gradrill.work.marking.schemas import MarkIn, RewordingIn, TakingBackIn
from gradrill.work.marking.sorting import (
    BATCH,
    add_marks,
    amendments_on,
    copy_for,
    is_taken,
    mark_on,
    marks_on,
    sort,
)
from gradrill.work.marks import ledger
from gradrill.work.marks.schemes import part_of, score_of
from gradrill.work.models.marking import Sheet
from gradrill.work.models.marks import Basis, HandMark
from gradrill_graders.reports import ByHand, Grade
from gradrill_graders.verdicts import TAKEN


@dataclass(frozen=True)
class Rest:
    """The grade of homework that was turned back as unreadable, had it been marked as an exam."""

    submission_id: str
    version_id: int
    grade: Grade


def give_mark(app: Context, by: Account, id: str, given: MarkIn) -> str:
    """Returns the id of the sheet's pile."""
    rest = grade_the_rest(app, by, id)
    with app.database.writing() as session:
        record(session, by, sheet := piles.sheet_for(session, by, id), given, rest)
        return sheet.pile_id


def grade_the_rest(app: Context, by: Account, id: str) -> Rest | None:
    """This may run a student's code, so it comes before the transaction."""
    with app.database.reading() as session:
        sheet = piles.sheet_for(session, by, id)
        if is_taken(sent := sheet.submission):
            return None
        attempt = sheet.attempt
        source = attempt.version.source
    grade = app.grader.mark(source, attempt.variant, sent.answers, sent.seed, True)
    if grade.verdict not in TAKEN:
        raise Unavailable(f"The rest of this submission could not be marked. {grade.message}")
    return Rest(sent.id, attempt.version_id, grade)


def record(session: Session, by: Account, sheet: Sheet, given: MarkIn, rest: Rest | None) -> None:
    try:
        sheets.refuse_if_stale(session, sheet, given.revision)
    except Conflict:
        if _is_repeat(mark_on(session, sheet), by, given, sheet):
            return
        raise
    holding.take(session, by, sheet)
    mark = hand_mark(by, sheet, given)
    if not is_taken(sheet.submission):
        which = sheet.submission_id, sheet.attempt.version_id
        if not rest or (rest.submission_id, rest.version_id) != which:
            raise Conflict("This answer has just been graded again. Look at it once more.")
        ledger.take_unreadable(session, sheet.attempt, sheet.submission, rest.grade)
    twins = _twins(session, by, sheet, alone=given.alone)
    add_marks(session, [copy_for(twin, mark) for twin in twins])


def take_back(database: Database, by: Account, id: str, given: TakingBackIn) -> None:
    """The answer, and every identical one, is then as if nobody had marked it."""
    with database.writing() as session:
        sheet = piles.sheet_for(session, by, id)
        if not mark_on(session, sheet):  # it has been sent twice
            return
        sheets.refuse_if_stale(session, sheet, given.revision)
        holding.take(session, by, sheet)
        twins = _twins(session, by, sheet, alone=given.alone)
        ledger.remove_hand_marks(session, [m for twin in twins if (m := mark_on(session, twin))])
        for twin in twins:
            twin.score, twin.comment = None, ""
        alike = select(Sheet.id).filter_by(pile_id=sheet.pile_id, likeness=sheet.likeness)
        if session.scalar(alike.where(Sheet.score.is_not(None))):  # in another section
            for twin in twins:  # or they would be given its mark again
                twin.apart, twin.likeness = True, twin.id
        sheet.held_until = now() + holding.HOLD
        sort(session, {twin.attempt_id for twin in twins})


def _twins(session: Session, by: Account, sheet: Sheet, *, alone: bool) -> Sequence[Sheet]:
    """Those that are dealt with along with this sheet, and itself. Nobody then holds them."""
    if alone:
        sheet.apart, sheet.likeness = True, sheet.id
    alike = {"pile_id": sheet.pile_id, "likeness": sheet.likeness}
    session.execute(update(Sheet).filter_by(**alike).values(held_until=None))
    theirs = (Sheet.id == sheet.id) | piles.within(piles.view_at(session, by, sheet.pile))
    return session.scalars(select(Sheet).filter_by(**alike).where(theirs)).all()


def hand_mark(by: Account, sheet: Sheet, given: MarkIn) -> HandMark:
    variant, part = sheet.attempt.variant, sheet.pile.part
    worth, scheme = part_of(variant, part).marks, sheets.scheme_on(sheet)
    ticked, basis = sheets.ticks_in(scheme, given.ticked), None
    if scheme:
        if given.marks is not None:
            raise Invalid("This part has a scheme. Tick its points, and adjust the sum if need be.")
        if abs(given.adjustment) > worth:
            raise Invalid(f"Give an adjustment from -{worth:g} to {worth:g}.")
        basis = Basis(amendments_on(sheet), given.adjustment)
        score = score_of(variant, part, ticked, basis)
    elif given.marks is None or given.adjustment or not 0 <= given.marks <= worth:
        raise Invalid(f"Give a mark from 0 to {worth:g}.")
    else:
        score = given.marks / worth if worth else 0
    how = ByHand("staff", ticked, given.comment)
    return HandMark(part=part, score=score, how=how, basis=basis, by_id=by.id)


def _is_repeat(stored: HandMark | None, by: Account, given: MarkIn, sheet: Sheet) -> bool:
    """A save whose answer was lost on the way may be sent again."""
    if not stored or stored.by_id != by.id or (given.alone and not sheet.apart):
        return False
    try:
        mark = hand_mark(by, sheet, given)
    except Invalid:
        return False
    return (mark.score, mark.how, mark.basis) == (stored.score, stored.how, stored.basis)


def reword(database: Database, by: Account, id: str, given: RewordingIn) -> int:
    """Changes one line of comment wherever the pile has it, and says on how many answers."""
    with database.reading() as session:
        view = piles.view_at(session, by, piles.pile_for(session, by, id))
        marks = marks_on(session, (Sheet.pile_id == id) & piles.within(view))
        ids = [sheet.id for sheet, mark in marks if given.old in mark.how.comment.split("\n")]
    for start in range(0, len(ids), BATCH):
        with database.writing() as session:
            piles.pile_for(session, by, id)
            marks = marks_on(session, Sheet.id.in_(ids[start : start + BATCH]))
            for sheet, mark in marks:
                lines = mark.how.comment.split("\n")
                lines = [given.new if line == given.old else line for line in lines]
                sheet.comment = "\n".join(filter(None, lines))
                mark.how = replace(mark.how, comment=sheet.comment)
            add_marks(session, [mark for _, mark in marks])
    return len(ids)
