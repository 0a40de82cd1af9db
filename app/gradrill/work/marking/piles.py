"""What there is to mark, and how far it has got. Another course's looks like none at all."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses.members import courses_where, guard_archive
from gradrill.courses.models import Member
from gradrill.work.marking.schemas import DeskSummary, PileOut, SheetSummary
from gradrill.work.marking.sorting import catch_up
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.marking import Pile, Query, Sheet
from gradrill.work.models.marks import Result
from gradrill.work.rules.places import assignment_for, of_course

_COMMENTS = 12


def markable(account: Account) -> ColumnElement[bool]:
    """Of a query that has joined the piles."""
    courses = courses_where(account.id, "mark")
    return Pile.assignment_id.in_(select(Assignment.id).where(Assignment.course_id.in_(courses)))


def pile_for(session: Session, account: Account, id: str) -> Pile:
    if not (pile := session.scalar(select(Pile).filter_by(id=id).where(markable(account)))):
        raise NotFound("You mark no pile with that id.")
    guard_archive(session, pile.assignment.course)
    return pile


def sheet_for(session: Session, account: Account, id: str) -> Sheet:
    query = select(Sheet).filter_by(id=id).join(Pile).where(markable(account))
    if not (sheet := session.scalar(query)):
        raise NotFound("You mark no answer with that id.")
    guard_archive(session, sheet.pile.assignment.course)
    return sheet


def enrolled(whose: InstrumentedAttribute[str], course_id: str) -> ColumnElement[bool]:
    """A student who has been removed is in no gradebook, so nobody is asked to mark them."""
    removed = select(Member.account_id).filter_by(course_id=course_id, removed=True)
    return whose.not_in(removed.where(Member.account_id.is_not(None)))


def on_desk(pile: Pile) -> Select[Sheet]:
    own = select(Sheet).filter_by(pile_id=pile.id, wanted=True)
    return own.where(enrolled(Sheet.account_id, pile.assignment.course_id))


def progress(session: Session, pile: Pile) -> PileOut:
    counts = on_desk(pile).with_only_columns(func.count(Sheet.id), func.count(Sheet.score))
    answers, marked = session.execute(counts).one()
    return PileOut.taking(pile, answers=answers, marked=marked)


def sort_pile(database: Database, account: Account, id: str) -> None:
    with database.reading() as session:
        pile = pile_for(session, account, id)
    catch_up(database, pile.assignment_id, pile.place)


def piles_of(database: Database, account: Account, assignment_id: str) -> list[PileOut]:
    with database.reading() as session:
        assignment_for(session, account, assignment_id, "mark")
    catch_up(database, assignment_id)
    query = select(Pile).filter_by(assignment_id=assignment_id)
    with database.reading() as session:
        piles = session.scalars(query.order_by(Pile.place, Pile.slug, Pile.position)).all()
        return [found for pile in piles if (found := progress(session, pile)).answers]


def distinct_sheets(pile: Pile) -> Select[Sheet]:
    """One of each set of twins."""
    first = on_desk(pile).with_only_columns(func.min(Sheet.id)).group_by(Sheet.likeness)
    return select(Sheet).where(Sheet.id.in_(first.correlate(None))).order_by(Sheet.likeness)


def summaries(session: Session, pile: Pile, sheets: Sequence[Sheet]) -> list[SheetSummary]:
    alike = Counter(session.scalars(on_desk(pile).with_only_columns(Sheet.likeness)))
    return [
        SheetSummary(id=s.id, identical=alike[s.likeness], score=s.score, comment=s.comment)
        for s in sheets
    ]


def reusable_comments(session: Session, pile: Pile) -> list[str]:
    """The lines most used, in the order in which they first were, so that they keep their keys."""
    used = select(Sheet.comment).filter_by(pile_id=pile.id).where(Sheet.comment != "")
    comments = session.scalars(used.where(Sheet.taken_at.is_not(None)).order_by(Sheet.taken_at))
    lines = Counter(line for comment in comments for line in comment.split("\n") if line)
    most_used = sorted(lines, key=lambda line: lines[line])[-_COMMENTS:]  # the newer wins a tie
    return [line for line in lines if line in most_used]


def waiting_in(session: Session, course_id: str) -> list[DeskSummary]:
    """This sorts nothing, so it is quick however much the course has set."""
    own = of_course(course_id).with_only_columns(Assignment.id).order_by(None)
    students = select(Result.assignment_id, func.count(Result.account_id.distinct()))
    students = students.where(Result.assignment_id.in_(own), Result.unsettled == "marking")
    students = students.where(enrolled(Result.account_id, course_id))
    queries = select(Pile.assignment_id, func.count()).join(Sheet).join(Query)
    queries = queries.where(Pile.assignment_id.in_(own), Query.reply.is_(None))
    queries = queries.where(enrolled(Sheet.account_id, course_id))
    awaiting = dict(session.execute(students.group_by(Result.assignment_id)).all())
    asking = dict(session.execute(queries.group_by(Pile.assignment_id)).all())
    return [
        DeskSummary(
            assignment=a.id,
            title=a.title,
            students=awaiting.get(a.id, 0),
            queries=asking.get(a.id, 0),
        )
        for a in session.scalars(of_course(course_id))
    ]
