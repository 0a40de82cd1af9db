"""A course's title, time zone, join link and practice problems."""

import secrets
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.catalogue import versions
from gradrill.catalogue.models import Problem, Version
from gradrill.courses import members
from gradrill.courses.models import Course, Member, PracticeProblem
from gradrill.courses.schemas import CourseChange, CourseOut
from gradrill.work.assignments.timing import retiming
from gradrill.work.rules.places import of_course
from gradrill.work.rules.visibility import ours, published


def change_settings(database: Database, account: Account, id: str, given: CourseChange) -> None:
    with database.writing() as session:
        course = members.course_for(session, account, id, "change the course")
        course.title = given.title or course.title
        if given.time_zone and given.time_zone != course.time_zone:
            with retiming(session, session.scalars(of_course(id)).all()):  # days of extension
                course.time_zone = given.time_zone
        if given.join_link:
            course.join_code = secrets.token_hex(10) if given.join_link == "new" else None
        if given.practice is not None:
            _offer(session, account, course, set(given.practice))


def described(site: str, session: Session, account: Account, member: Member) -> CourseOut:
    course = member.course
    if member.can("change the course"):
        slugs = list(offered(session, course))
    else:
        slugs = [version.slug for version in practice_for(session, account, course)]
    code = course.join_code if member.can("manage members") else None
    link = f"{site}/join/{code}" if code else None
    return CourseOut.taking(
        course, role=member.role, sections=member.sections, join_link=link, practice=slugs
    )


def offered(session: Session, course: Course) -> Sequence[str]:
    slugs = select(PracticeProblem.slug).filter_by(course_id=course.id)
    return session.scalars(slugs.order_by(PracticeProblem.slug)).all()


def practice_for(session: Session, account: Account, course: Course) -> Sequence[Version]:
    """Some that are offered may be in work for credit, and so hidden."""
    return session.scalars(
        published(account).where(Version.slug.in_(offered(session, course)))
    ).all()


def offerable(session: Session, account: Account, course: Course) -> Sequence[Version]:
    private = ours(account, course.id), Problem.audience == "courses"
    return session.scalars(published(account).where(*private)).all()


def _offer(session: Session, account: Account, course: Course, slugs: set[str]) -> None:
    """An instructor may add only their own problems and the course's, but may withdraw any."""
    before = set(offered(session, course))
    for slug in slugs - before:
        versions.find(session, published(account).where(ours(account, course.id)), slug)
        session.add(PracticeProblem(course_id=course.id, slug=slug))
    withdrawn = delete(PracticeProblem).where(PracticeProblem.slug.in_(before - slugs))
    session.execute(withdrawn.filter_by(course_id=course.id))
