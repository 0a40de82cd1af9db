"""The problems that belong to a course, which any of its instructors can set and fix."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.catalogue import authoring, versions
from gradrill.catalogue.keepers import CourseProblem, require_author
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.schemas import ProblemOut
from gradrill.courses import members
from gradrill.courses.models import Course
from gradrill.work.rules.visibility import belongs_to, keep_versions


def of_course(session: Session, account: Account, course_id: str) -> Sequence[Version]:
    members.place_in(session, account, course_id, "set work")
    return session.scalars(versions.current().where(belongs_to(course_id))).all()


def to_give(session: Session, account: Account, course_id: str) -> Sequence[Version]:
    own = versions.current().where(Problem.owner_id == account.id, ~belongs_to(course_id))
    return session.scalars(own).all() if account.can("write problems") else []


def given_by(session: Session, account: Account, course_id: str) -> list[tuple[str, Course]]:
    """The other courses that this author's problems belong to, such as a colleague's copy."""
    query = select(CourseProblem.slug, Course).select_from(CourseProblem).join(Course).join(Problem)
    query = query.where(Problem.owner_id == account.id, Course.id != course_id)
    return [(slug, course) for slug, course in session.execute(query.order_by(CourseProblem.slug))]


def give(database: Database, account: Account, course_id: str, slug: str) -> ProblemOut:
    """Doing so again changes nothing."""
    with database.writing() as session:
        members.place_in(session, account, course_id, "set work")
        version = authoring.own(session, account, slug)
        if not session.get(CourseProblem, (course_id, slug)):
            require_author(version.problem, account, "give it to another course")
            session.add(CourseProblem(course_id=course_id, slug=slug))
        return ProblemOut.of(version)


def take_away(database: Database, account: Account, course_id: str, slug: str) -> None:
    """Its author always can. Work that has it keeps the version that it has."""
    with database.writing() as session:
        problem = session.get(Problem, slug)
        if not problem or problem.owner_id != account.id:
            members.place_in(session, account, course_id, "set work")
        if session.get(CourseProblem, (course_id, slug)):
            keep_versions(session, course_id)
            session.execute(delete(CourseProblem).filter_by(course_id=course_id, slug=slug))
