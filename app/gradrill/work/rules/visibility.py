"""Which problems a person may see, and which version of one they may be dealt or shown.

A version that is published to everyone is for everyone. One that is published to courses is for
the courses that it belongs to, and those in which its author sets work. Any other course keeps the
last one that it was allowed.
"""

from functools import lru_cache

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import QueryableAttribute, Session, aliased, undefer

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import course_roles_with
from gradrill.base.errors import NotFound
from gradrill.catalogue import versions
from gradrill.catalogue.keepers import CourseProblem, writable_by
from gradrill.catalogue.models import Problem, Publication, Version
from gradrill.courses.models import Member, PracticeProblem
from gradrill.work.models.assignments import Assignment, SetProblem


def visible(account: Account | None) -> Select[Version]:
    """What is published for this account, and the latest version of its own other problems."""
    if not account:  # an instructor's problem is for those who have signed up
        return versions.built_in()
    is_published = Problem.published.is_not(None)
    return versions.current().where(
        writable_by(account) | (is_published & may_practise(account.id))
    )


def published(account: Account | None) -> Select[Version]:
    return visible(account).where(Problem.published.is_not(None))


def on_offer(session: Session, account: Account, slug: str) -> Version:
    """The version that a new practice attempt gets. Most are built in, which is a cheaper query."""
    usual = versions.built_in().where(Version.slug == slug).options(undefer(Version.source))
    return session.scalar(usual) or versions.find(session, published(account), slug)


def may_practise(account_id: str | QueryableAttribute[str]) -> ColumnElement[bool]:
    """Whether this account is allowed a problem's last publication, outside work for credit."""
    own = select(Member.course_id).where(Member.account_id == account_id, ~Member.removed)
    own = own.correlate_except(Member)
    course = PracticeProblem.course_id
    offers = exists().where(PracticeProblem.slug == Problem.slug).correlate_except(PracticeProblem)
    offered = offers.where(course.in_(own), _is_at_home_in(course))
    for_credit = select(SetProblem.slug).join(Assignment).where(Assignment.course_id.in_(own))
    return (Problem.audience == "everyone") | (offered & Problem.slug.not_in(for_credit))


def settable(account: Account, course_id: str) -> Select[Version]:
    """Leave to practise a private problem, or to set it elsewhere, is no leave to set it here."""
    return published(account).where((Problem.audience == "everyone") | ours(account, course_id))


def ours(account: Account, course_id: str) -> ColumnElement[bool]:
    """This instructor's own problems, and the course's."""
    return (Problem.owner_id == account.id) | belongs_to(course_id)


def belongs_to(course_id: str | QueryableAttribute[str]) -> ColumnElement[bool]:
    row = exists().where(CourseProblem.course_id == course_id, CourseProblem.slug == Problem.slug)
    return row.correlate_except(CourseProblem)


def versions_in(session: Session, assignment: Assignment) -> dict[str, Version]:
    """By slug, and with their sources: what its students are dealt, and its instructors shown."""
    return {v.slug: v for v in session.scalars(_set_versions(assignment.id, assignment.course_id))}


@lru_cache(maxsize=64)  # it takes longer to build than to run, and a whole class starts at once
def _set_versions(assignment_id: str, course_id: str) -> Select[Version]:
    is_allowed = (
        (Publication.audience == "everyone")
        | (Version.id == SetProblem.version_id)
        | _is_at_home_in(course_id)
    )
    last = (
        select(func.max(Publication.id))
        .join(Version)
        .join(Problem)
        .join(SetProblem, SetProblem.slug == Problem.slug)
        .where(SetProblem.assignment_id == assignment_id, is_allowed)
        .group_by(Problem.slug)
    )
    query = select(Version).join(Publication).where(Publication.id.in_(last))
    return query.options(undefer(Version.source))


def version_in(session: Session, assignment: Assignment, slug: str) -> Version:
    if not (version := versions_in(session, assignment).get(slug)):
        raise NotFound("That problem is not in this assignment.")
    return version


def keep_versions(session: Session, course_id: str) -> None:
    """Before an instructor or a problem leaves, so that work does not fall back a version."""
    for assignment in session.scalars(select(Assignment).filter_by(course_id=course_id)).all():
        allowed = versions_in(session, assignment)
        for problem in assignment.problems:
            problem.version_id = allowed[problem.slug].id


def _is_at_home_in(course_id: str | QueryableAttribute[str]) -> ColumnElement[bool]:
    author = aliased(Member)
    place = exists().where(author.course_id == course_id, author.account_id == Problem.owner_id)
    may = author.role.in_(course_roles_with("set work")), ~author.removed
    return place.where(*may).correlate_except(author) | belongs_to(course_id)
