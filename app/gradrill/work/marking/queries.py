"""A student queries a mark, and staff reply from a queue."""

from collections.abc import Iterator

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.base.errors import Conflict, NotFound
from gradrill.courses.members import guard_archive
from gradrill.courses.views import View
from gradrill.work.attempts.finding import attempts_in
from gradrill.work.attempts.homework import allowance
from gradrill.work.marking import giving, own_marks, piles, sorting
from gradrill.work.marking.schemas import MarkIn, OwnQuery, QueuedQuery, ReplyIn
from gradrill.work.marks.schemes import part_of
from gradrill.work.marks.standing import marks_of
from gradrill.work.marks.tally import tally_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Submission
from gradrill.work.models.marking import Pile, Query, Sheet
from gradrill.work.rules.disclosure import Embargo
from gradrill.work.rules.places import assignment_for, student_at


def ask(app: Context, account: Account, id: str, part: str, text: str) -> None:
    """Sending the same words again, while they await a reply, does nothing."""
    app.count("queries", account.id)
    with app.database.writing() as session:
        own = own_marks.answered(session, account, id, part)
        earlier = own_marks.queries_on(session, own)
        if waiting := [query.text for query in earlier if query.reply is None]:
            if text in waiting:
                return
            raise Conflict("Your last query about this part is still waiting for a reply.")
        if refusal := own_marks.why_not_to_query(session, own, earlier):
            raise refusal
        guard_archive(session, student_at(session, own.attempt).course)
        sheet = sorting.queried_sheet(session, own.attempt, own.submission, own.grade)
        session.add(Query(attempt_id=own.attempt.id, part=part, sheet=sheet, text=text))


def own_queries(session: Session, account: Account, assignment_id: str) -> list[OwnQuery]:
    """A reply speaks of a mark, so it is withheld whenever that is."""
    assignment = assignment_for(session, account, assignment_id, "see the course")
    embargo = Embargo(session, account.id)
    return [
        OwnQuery.taking(query, title=query.sheet.pile.title)
        for query in session.scalars(_queries(assignment).where(Sheet.account_id == account.id))
        if not embargo.on(query.sheet.attempt).no_marks
    ]


def own_blanks(
    session: Session, account: Account, assignment_id: str
) -> Iterator[tuple[str, Submission, str]]:
    """Each part of their homework that it is too late to answer: its title, submission and id."""
    assignment = assignment_for(session, account, assignment_id, "see the course")
    embargo = Embargo(session, account.id)
    for attempt in session.scalars(attempts_in(assignment, account.id)).all():
        if attempt.is_timed or embargo.on(attempt).no_marks:
            continue
        found = tally_of(session, attempt)
        if found.marked and allowance(session, attempt, now()).shut:
            for part in attempt.variant.parts:
                if part.id not in found.parts:
                    yield sorting.title_of(attempt, part), found.marked[-1].submission, part.id


def queue(assignment: Assignment, view: View) -> Select[Query]:
    return _queries(assignment).where(view.has(Sheet.account_id))


def _queries(assignment: Assignment) -> Select[Query]:
    """Those that await a reply come first, and the oldest of them first."""
    query = select(Query).join(Sheet).join(Pile).filter_by(assignment_id=assignment.id)
    query = query.options(contains_eager(Query.sheet, Sheet.pile))
    return query.order_by(Query.reply.is_not(None), Query.asked_at)


def queued(query: Query) -> QueuedQuery:
    return QueuedQuery.taking(query, sheet=query.sheet_id, title=query.sheet.pile.title)


def query_for(session: Session, account: Account, id: str) -> Query:
    query = select(Query).filter_by(id=id).join(Sheet).join(Pile).where(piles.markable(account))
    if not (found := session.scalar(query)) or not piles.is_theirs(session, account, found.sheet):
        raise NotFound("You mark no answer that has a query with that id.")
    guard_archive(session, found.sheet.pile.assignment.course)
    return found


def is_overridden(session: Session, sheet: Sheet) -> bool:
    """Then a new mark for the part would not move the student's."""
    marks = marks_of(session, sheet.pile.assignment, student_at(session, sheet.attempt))
    return not marks.overridden.isdisjoint({None, sheet.pile.place})


def reply(app: Context, by: Account, id: str, given: ReplyIn) -> None:
    with app.database.reading() as session:
        sheet = query_for(session, by, id).sheet
        mark = given.mark if given.mark and _is_change(session, sheet, given.mark) else None
    rest = giving.grade_the_rest(app, by, sheet.id) if mark else None
    with app.database.writing() as session:
        query = query_for(session, by, id)
        if query.reply is not None and (query.replier_id, query.reply) != (by.id, given.reply):
            raise Conflict("This query has been answered already, so your reply was not sent.")
        if query.reply is not None:
            return
        if mark:
            giving.record(session, by, query.sheet, mark.model_copy(update={"alone": True}), rest)
        query.reply, query.replied_at, query.replier_id = given.reply, now(), by.id


def _is_change(session: Session, sheet: Sheet, given: MarkIn) -> bool:
    """A form sends the mark whether or not it was touched, rounded as it was shown."""
    grade = sorting.part_grade(sheet.submission, sheet.pile.part)
    if not grade or grade.verdict == "awaiting":
        return True
    mark = sorting.mark_on(session, sheet)
    how, basis = grade.by_hand, mark and mark.basis
    marks = grade.score * part_of(sheet.attempt.variant, grade.id).marks
    return (
        set(given.ticked) != set(how.ticked if how else ())
        or given.comment != (how.comment if how else "")
        or given.adjustment != (basis.adjustment if basis else 0)
        or (given.marks is not None and given.marks != round(marks, 2))
    )
