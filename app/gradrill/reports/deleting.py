"""Deletes a course, with all that hangs from it and all that was worked out from it."""

from sqlalchemy import ColumnElement, delete, select, tuple_
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.cascade import delete_with_dependants
from gradrill.base.database import Base, Database
from gradrill.base.errors import Conflict
from gradrill.catalogue.models import Version
from gradrill.courses import members
from gradrill.courses.models import Course
from gradrill.reports.planner.models import Standing
from gradrill.work.enrolment import ending
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam


def delete_course(database: Database, account: Account, id: str, title: str) -> None:
    """The owner says that they mean it by giving its title. Problems and practice are kept."""
    with database.writing() as session:
        owner = members.place_in(session, account, id, "delete the course", even_if_archived=True)
        course = owner.course
        ending.require_over(session, course)
        if title.split() != course.title.split():
            held = ending.contents(session, course)
            raise Conflict(
                "Nothing was deleted. To destroy this course and every mark in it for good, "
                f"give its title, “{course.title}”.",
                assignments=held.assignments,
                students=held.students,
            )
        assignments = session.scalars(select(Assignment.id).filter_by(course_id=id)).all()
        _forget_standings(session, Attempt.assignment_id.in_(assignments))
        is_trial = Attempt.trial_of.in_(assignments)  # which no foreign key records
        tried = session.scalars(select(Attempt.exam_id).where(is_trial).distinct()).all()
        _delete(session, Attempt, is_trial)
        _delete(session, Exam, Exam.id.in_(tried))
        _delete(session, Course, Course.id == id)


def _forget_standings(session: Session, going: ColumnElement[bool]) -> None:
    """Where each student stands on those problems is worked out again from what is left."""
    worked_on = select(Attempt.account_id, Version.slug).join(Version).where(going).correlate(None)
    session.execute(
        delete(Standing).where(tuple_(Standing.account_id, Standing.slug).in_(worked_on))
    )
    alike = select(Attempt.id).join(Version).correlate(None)
    alike = alike.where(tuple_(Attempt.account_id, Version.slug).in_(worked_on))
    ledger.summarise_again(session, alike)


def _delete(session: Session, model: type[Base], which: ColumnElement[bool]) -> None:
    delete_with_dependants(session, Base.metadata.tables[model.__tablename__], which)
