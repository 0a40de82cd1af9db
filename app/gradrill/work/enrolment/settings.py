"""What both the API and the pages do with a course."""

import secrets

from fastapi import Request
from limits import parse
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.catalogue.models import Version
from gradrill.catalogue.versions import published
from gradrill.courses import members as service
from gradrill.courses.models import Member
from gradrill.courses.schemas import CourseChange, CourseIn, CourseOut
from gradrill.web.context import Context
from gradrill.web.sharing import link_to
from gradrill.work.assignments.setting import retiming_course

_NEW_COURSES = parse("100 per 10 minutes")


def create(app: Context, account: Account, given: CourseIn) -> str:
    app.throttle.count(_NEW_COURSES, "new courses", account.id)
    with app.database.writing() as session:
        return service.create(session, account, given.title, given.time_zone).course_id


def change(app: Context, account: Account, id: str, given: CourseChange) -> None:
    with app.database.writing() as session:
        course = service.taught(session, account, id)
        course.title = given.title or course.title
        if given.time_zone and given.time_zone != course.time_zone:
            with retiming_course(session, id):  # days of extension
                course.time_zone = given.time_zone
        if given.join_link:
            course.join_code = secrets.token_hex(10) if given.join_link == "new" else None
        if given.practice is not None:
            service.offer_practice(session, account, course, set(given.practice))


def described(
    request: Request, app: Context, session: Session, account: Account, member: Member
) -> CourseOut:
    course, teaches = member.course, member.role == "instructor"
    practice = service.practice(session, course)
    if not teaches:  # some may be in marked work
        offered = published(account).where(Version.slug.in_(practice))
        practice = [version.slug for version in session.scalars(offered)]
    code = course.join_code if teaches else None
    return CourseOut(
        id=course.id,
        title=course.title,
        time_zone=course.time_zone,
        role=member.role,
        join_link=link_to(request, app.settings, f"/join/{code}") if code else None,
        practice=list(practice),
    )
