"""When a course may end, and archiving it, which keeps everything as it is."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.courses import members
from gradrill.courses.models import Course
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.outages import Outage
from gradrill.work.rules.places import of_course


@dataclass(frozen=True)
class Contents:
    """What deleting a course would destroy. `students` counts those who have work in it."""

    assignments: int
    students: int


def set_archived(database: Database, account: Account, id: str, *, archived: bool) -> None:
    with database.writing() as session:
        place = members.place_in(session, account, id, "change the course", even_if_archived=True)
        if archived and not place.course.archived:
            require_over(session, place.course)
        place.course.archived = archived


def contents(session: Session, course: Course) -> Contents:
    assignments = session.scalars(select(Assignment.id).filter_by(course_id=course.id)).all()
    workers = select(func.count(Attempt.account_id.distinct()))
    count = session.scalar(workers.where(Attempt.assignment_id.in_(assignments)))
    return Contents(len(assignments), count or 0)


def require_over(session: Session, course: Course) -> None:
    """Else students would be cut off from work that they may still do, or shown its answers."""
    unfinished = session.scalar(of_course(course.id).where(Assignment.over_at > now()))
    if unfinished and members.students(session, course.id):
        raise Conflict(
            f"“{unfinished.title}” has not closed for everyone. Wait for it, or close or delete it."
        )
    undecided = of_course(course.id).join(Outage).where(Outage.holds, Outage.decision.is_(None))
    if held := session.scalar(undecided):
        raise Conflict(f"An outage interrupted “{held.title}”. Decide what to do about it first.")
