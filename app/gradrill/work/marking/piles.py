"""What there is to mark, and how far it has got. Another course's looks like none at all."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, func, select, true
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses.members import courses_where, guard_archive
from gradrill.courses.views import View, may_mark, view_of
from gradrill.work.marking.schemas import DeskSummary, PileOut, SheetSummary
from gradrill.work.marking.sorting import catch_up
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.marking import Pile, Query, Sheet
from gradrill.work.models.marks import Result
from gradrill.work.rules.places import of_course, view_for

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
    if not (sheet := session.scalar(query)) or not is_theirs(session, account, sheet):
        raise NotFound("You mark no answer with that id.")
    guard_archive(session, sheet.pile.assignment.course)
    return sheet


def is_theirs(session: Session, account: Account, sheet: Sheet) -> bool:
    return may_mark(session, account, sheet.pile.assignment.course_id, sheet.account_id)


def view_at(session: Session, account: Account, pile: Pile, section: str = "") -> View:
    return view_of(session, account, pile.assignment.course_id, section)


def on_desk(pile: Pile, view: View) -> Select[Sheet]:
    return select(Sheet).filter_by(pile_id=pile.id, wanted=True).where(view.has(Sheet.account_id))


def within(view: View) -> ColumnElement[bool]:
    """The sheets that a marker's change may reach. For most, those of removed students too."""
    return view.has(Sheet.account_id) if view.limits else true()


def progress(session: Session, pile: Pile, view: View) -> PileOut:
    counts = on_desk(pile, view).with_only_columns(func.count(Sheet.id), func.count(Sheet.score))
    answers, marked = session.execute(counts).one()
    return PileOut.taking(pile, answers=answers, marked=marked)


def sort_pile(database: Database, account: Account, id: str) -> None:
    with database.reading() as session:
        pile = pile_for(session, account, id)
    catch_up(database, pile.assignment_id, pile.place)


def piles_of(
    database: Database, account: Account, assignment_id: str, section: str = ""
) -> list[PileOut]:
    with database.reading() as session:
        _, view = view_for(session, account, assignment_id, section)
    catch_up(database, assignment_id)
    query = select(Pile).filter_by(assignment_id=assignment_id)
    with database.reading() as session:
        piles = session.scalars(query.order_by(Pile.place, Pile.slug, Pile.position)).all()
        return [found for pile in piles if (found := progress(session, pile, view)).answers]


def distinct_sheets(pile: Pile, view: View) -> Select[Sheet]:
    """One of each set of twins, for each mark that different sections' assistants gave them."""
    first = on_desk(pile, view).with_only_columns(func.min(Sheet.id))
    first = first.group_by(Sheet.likeness, Sheet.score).correlate(None)
    return select(Sheet).where(Sheet.id.in_(first)).order_by(Sheet.likeness, Sheet.id)


def summaries(
    session: Session, pile: Pile, view: View, sheets: Sequence[Sheet]
) -> list[SheetSummary]:
    every = on_desk(pile, view).with_only_columns(Sheet.likeness, Sheet.score)
    alike = Counter(map(tuple, session.execute(every)))
    return [
        SheetSummary(
            id=s.id, identical=alike[s.likeness, s.score], score=s.score, comment=s.comment
        )
        for s in sheets
    ]


def reusable_comments(session: Session, pile: Pile, view: View) -> list[str]:
    """The lines most used, in the order in which they first were, so that they keep their keys."""
    used = select(Sheet.comment).filter_by(pile_id=pile.id).where(Sheet.comment != "", within(view))
    comments = session.scalars(used.where(Sheet.taken_at.is_not(None)).order_by(Sheet.taken_at))
    lines = Counter(line for comment in comments for line in comment.split("\n") if line)
    most_used = sorted(lines, key=lambda line: lines[line])[-_COMMENTS:]  # the newer wins a tie
    return [line for line in lines if line in most_used]


def waiting_in(session: Session, view: View) -> list[DeskSummary]:
    """This sorts nothing, so it is quick however much the course has set."""
    course_id = view.viewer.course_id
    own = of_course(course_id).with_only_columns(Assignment.id).order_by(None)
    students = select(Result.assignment_id, func.count(Result.account_id.distinct()))
    students = students.where(Result.assignment_id.in_(own), Result.unsettled == "marking")
    students = students.where(view.has(Result.account_id))
    queries = select(Pile.assignment_id, func.count()).join(Sheet).join(Query)
    queries = queries.where(Pile.assignment_id.in_(own), Query.reply.is_(None))
    queries = queries.where(view.has(Sheet.account_id))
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
