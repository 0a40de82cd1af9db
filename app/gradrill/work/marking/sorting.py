"""Sorts a class's graded answers into piles, from the time that a marker first comes to the desk.

Grading knows nothing of the desk. Each attempt notes the last grading that its sheets have seen,
so only those that have been graded or marked since are read again. Sorting an answer also gives it
any mark that is due: that of its twin, or its own under a scheme that has changed.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import msgspec
from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session, aliased

from gradrill.base.database import Database, new_id
from gradrill.base.digests import digest_of
from gradrill.courses.models import Member
from gradrill.courses.views import is_in_view
from gradrill.work.attempts.attachments import named_in
from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import answer_digest
from gradrill.work.marks.schemes import amendments_for, part_of, scheme_of
from gradrill.work.marks.tally import histories
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.marking import Pile, Sheet, Sorting
from gradrill.work.models.marks import Amendment, HandMark, Result
from gradrill_graders.reports import PartGrade, ShownPart, Variant
from gradrill_graders.verdicts import TAKEN

BATCH = 25  # attempts in one transaction, during which students' writes must wait
_ITS_MARK = (HandMark.attempt_id == Sheet.attempt_id) & (HandMark.digest == Sheet.digest)


class Sweep:
    """Keeps the piles up to date while nobody is at the desk."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # The last grading at each of the last two sweeps, since they may commit out of order.
        self._seen = [0, 0]

    def __call__(self) -> None:
        due = select(Pile.assignment_id).distinct()
        if since := self._seen[0]:
            graded = select(Attempt.assignment_id).join(Submission).join(Grading)
            due = due.where(Pile.assignment_id.in_(graded.where(Grading.id > since)))
        with self._database.reading() as session:
            last = session.scalar(select(func.max(Grading.id))) or 0
            ids = session.scalars(due).all()
        for id in ids:
            catch_up(self._database, id)
        self._seen = [self._seen[1], last]


def catch_up(database: Database, assignment_id: str, place: int | None = None) -> None:
    while True:
        with database.reading() as session:  # which lets other writers in between batches
            ids = session.scalars(_unsorted(assignment_id, place).limit(BATCH)).all()
        if not ids:
            return
        with database.writing() as session:
            sort(session, ids)


def unsort(session: Session, pile: Pile) -> None:
    """Its marks must be scored again. That is on disk, so a crash only puts it off."""
    theirs = Sorting.attempt_id.in_(select(Sheet.attempt_id).filter_by(pile_id=pile.id))
    session.execute(update(Sorting).where(theirs).values(grading_id=0))


def sort(session: Session, ids: Collection[str]) -> None:
    _file(session, ids)
    if marks := list(_marks_of_twins(session, ids)):
        ledger.add_hand_marks(session, marks)
        _file(session, ids)
    if marks := list(_marks_under_old_schemes(session, ids)):
        ledger.add_hand_marks(session, marks, "The marking scheme was changed.")
        _file(session, ids)


def add_marks(session: Session, marks: Sequence[HandMark]) -> None:
    ledger.add_hand_marks(session, marks)
    sort(session, {mark.attempt_id for mark in marks})


def amendments_on(sheet: Sheet) -> tuple[Amendment, ...]:
    return amendments_for(scheme_of(sheet.attempt.variant, sheet.pile.part), sheet.pile.amendments)


def marks_on(session: Session, which: ColumnElement[bool]) -> list[tuple[Sheet, HandMark]]:
    """With those of answers since replaced, which may still be a student's best."""
    query = select(Sheet, HandMark).select_from(Sheet).join(Pile)
    query = query.join(HandMark, _ITS_MARK & (HandMark.part == Pile.part))
    return [(sheet, mark) for sheet, mark in session.execute(query.where(which))]


def variants_in(session: Session, pile: Pile) -> dict[str, Variant]:
    """By attempt."""
    theirs = select(Attempt.id, Attempt.variant).join(Sheet).filter_by(pile_id=pile.id)
    return dict(session.execute(theirs).all())


def mark_on(session: Session, sheet: Sheet) -> HandMark | None:
    return session.get(HandMark, (sheet.attempt_id, sheet.pile.part, sheet.digest))


def copy_for(sheet: Sheet, mark: HandMark) -> HandMark:
    whose = {"attempt_id": sheet.attempt_id, "part": mark.part, "digest": sheet.digest}
    return HandMark(**whose, score=mark.score, how=mark.how, basis=mark.basis, by_id=mark.by_id)


def part_grade(submission: Submission, part: str) -> PartGrade | None:
    parts = submission.grade.parts if submission.grade else ()
    return next((found for found in parts if found.id == part), None)


def is_taken(submission: Submission) -> bool:
    return bool(submission.gradings) and submission.gradings[-1].verdict in TAKEN


def queried_sheet(
    session: Session, attempt: Attempt, submission: Submission, part: PartGrade
) -> Sheet:
    """For an answer that is queried, which may not be on the desk."""
    sorter = _Sorter(session, [attempt])
    session.add(sheet := sorter.sheet(attempt, submission, part, wanted=False))
    return sheet


def title_of(attempt: Attempt, part: ShownPart) -> str:
    return f"{attempt.place}. {attempt.version.info.title} {part.label}".strip()


def fingerprint(*things: object) -> str:
    return digest_of(msgspec.json.encode(things).decode())[:32]


def _unsorted(assignment_id: str, place: int | None) -> Select[str]:
    own = select(Result.attempt_id).filter_by(assignment_id=assignment_id)
    own = own if place is None else own.filter_by(place=place)
    seen = func.coalesce(Sorting.grading_id, 0)
    graded = select(Grading.id).join(Submission).where(Submission.attempt_id == Result.attempt_id)
    own = own.outerjoin(Sorting, Sorting.attempt_id == Result.attempt_id)
    return own.where(graded.where(Grading.id > seen).exists())


def _file(session: Session, ids: Collection[str]) -> None:
    attempts = session.scalars(select(Attempt).where(Attempt.id.in_(ids))).all()
    stored = session.scalars(select(Sorting).where(Sorting.attempt_id.in_(ids)))
    sortings = {sorting.attempt_id: sorting for sorting in stored}
    sorter, wanted, seen = _Sorter(session, attempts), set(), []
    for attempt, history in histories(session, attempts, in_full=True).items():
        for submission, part in _for_a_person(attempt, history):
            wanted.add(sorter.sheet(attempt, submission, part, wanted=True))
        seen.append(sorting := sortings.get(attempt.id) or Sorting(attempt_id=attempt.id))
        sorting.grading_id = max((g.id for s in history for g in s.gradings), default=0)
    for sheet in sorter.sheets.values():
        sheet.wanted = sheet in wanted
    session.add_all([*wanted, *seen])


def _for_a_person(
    attempt: Attempt, history: Sequence[Submission]
) -> Iterator[tuple[Submission, PartGrade]]:
    """Each part's last answer that was taken, and its very last if that was not read."""
    history = history[-1:] if attempt.is_timed else history
    last_answers = {id: s for s in history for id, text in s.answers.items() if text.strip()}
    for id, submission in last_answers.items():
        if (part := part_grade(submission, id)) and part.unread:
            yield submission, part
    taken = ((s, part) for s in history if is_taken(s) for part in s.gradings[-1].grade.parts)
    last = {part.id: (s, part) for s, part in taken if part.verdict != "unanswered"}
    for submission, part in last.values():
        if part.verdict == "awaiting" or part.unread or part.by_hand:
            yield submission, part


class _Sorter:
    """Has the piles and sheets of some attempts in hand, so as not to look up each one."""

    def __init__(self, session: Session, attempts: Sequence[Attempt]) -> None:
        piles = select(Pile).where(Pile.assignment_id.in_({a.assignment_id for a in attempts}))
        sheets = select(Sheet).where(Sheet.attempt_id.in_([a.id for a in attempts]))
        self._piles: dict[tuple[object, ...], Pile] = {
            (p.assignment_id, p.place, p.slug, p.part): p for p in session.scalars(piles)
        }
        self.sheets = {(s.attempt_id, s.pile_id, s.digest): s for s in session.scalars(sheets)}

    def sheet(
        self, attempt: Attempt, submission: Submission, part: PartGrade, *, wanted: bool
    ) -> Sheet:
        pile, text = self._pile(attempt, part.id), submission.answers.get(part.id, "")
        key = attempt.id, pile.id, (digest := answer_digest(text))
        if not (sheet := self.sheets.get(key)):
            whose = {"attempt_id": attempt.id, "account_id": attempt.account_id}
            sheet = self.sheets[key] = Sheet(id=new_id(), pile=pile, digest=digest, **whose)
        elif not wanted:
            return sheet
        sheet.submission_id = submission.id
        sheet.score = part.score if part.by_hand else None
        sheet.comment = part.by_hand.comment if part.by_hand else ""
        sheet.apart = sheet.apart or not wanted or not is_taken(submission)
        sheet.likeness = sheet.id if sheet.apart else _likeness(attempt, part.id, text)
        return sheet

    def _pile(self, attempt: Attempt, id: str) -> Pile:
        where = {
            "assignment_id": attempt.assignment_id,
            "place": attempt.place,
            "slug": attempt.version.slug,
            "part": id,
        }
        if (key := tuple(where.values())) not in self._piles:
            part = part_of(attempt.variant, id)
            self._piles[key] = Pile(
                id=new_id(),
                position=attempt.variant.parts.index(part),
                kind=part.kind,
                title=title_of(attempt, part),
                **where,
            )
        return self._piles[key]


def _likeness(attempt: Attempt, id: str, text: str) -> str:
    """The question is all that was asked up to this part, since any of it may give values."""
    variant = attempt.variant
    part = part_of(variant, id)
    asked = variant.statement, variant.figures, variant.parts[: variant.parts.index(part) + 1]
    answer = text.split() if part.kind == "prose" else answer_digest(text)
    whose = attempt.id if named_in(text) else None  # anyone can copy the line without the file
    return fingerprint(asked, variant.keys.get(id), variant.schemes.get(id), answer, whose)


def _marks_of_twins(session: Session, ids: Collection[str]) -> Iterator[HandMark]:
    """An answer that arrives after its twin has been marked needs no marking."""
    twin = aliased(Sheet)
    same = (twin.pile_id == Sheet.pile_id) & (twin.likeness == Sheet.likeness)
    has_twin = select(twin.id).where(same, twin.score.is_not(None)).exists()
    unmarked = select(Sheet).where(Sheet.attempt_id.in_(ids), Sheet.wanted, Sheet.score.is_(None))
    for sheet in session.scalars(unmarked.where(has_twin)).all():
        if not sheet.pile.assignment.course.archived and (mark := _twins_mark(session, sheet)):
            yield copy_for(sheet, mark)


def _twins_mark(session: Session, sheet: Sheet) -> HandMark | None:
    """An assistant's mark does not pass to a student outside their sections."""
    alike = select(func.min(Sheet.id)).filter_by(pile_id=sheet.pile_id, likeness=sheet.likeness)
    marked = alike.where(Sheet.score.is_not(None)).join_from(Sheet, HandMark, _ITS_MARK)
    one_by_each = marked.where(HandMark.part == sheet.pile.part).group_by(HandMark.by_id)
    staff = select(Member).filter_by(course_id=sheet.pile.assignment.course_id)
    for _, mark in marks_on(session, Sheet.id.in_(one_by_each.correlate(None))):
        marker = mark.by_id and session.scalar(staff.filter_by(account_id=mark.by_id))
        if not marker or is_in_view(session, marker, sheet.account_id):
            return mark
    return None


def _marks_under_old_schemes(session: Session, ids: Collection[str]) -> Iterator[HandMark]:
    for sheet, mark in marks_on(session, Sheet.attempt_id.in_(ids)):
        if mark.basis and mark.basis.amendments != (amendments := amendments_on(sheet)):
            mark.basis = replace(mark.basis, amendments=amendments)
            yield mark
