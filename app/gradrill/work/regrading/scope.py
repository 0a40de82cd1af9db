"""Which version a regrade moves attempts to, whose attempts those are, and who may be named."""

from sqlalchemy import ColumnElement, Select, func, select, true
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.versions import last_published
from gradrill.courses.members import courses_where
from gradrill.courses.models import Course, Member
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.visibility import may_practise, version_in


def target_of(session: Session, slug: str, assignment: Assignment | None) -> Version | None:
    return version_in(session, assignment, slug) if assignment else last_published(session, slug)


def attempts_behind(target: Version, assignment_id: str | None) -> Select[str]:
    """Writing a problem gives no say over the marks in someone else's course.

    Nor is anyone's practice moved to a version that they may not see, nor anything in an
    archived course.
    """
    archived = select(Assignment.id).join(Course).where(Course.archived)
    query = select(Attempt.id).join(Version).join(Problem)
    query = query.where(Attempt.assignment_id.is_(None) | Attempt.assignment_id.not_in(archived))
    query = query.where(Version.slug == target.slug, Version.id != target.id)
    if assignment_id:
        return query.where(Attempt.assignment_id == assignment_id)
    if not (author := target.problem.owner_id):  # only the server's operator can ask for this
        return query
    own = select(Assignment.id).where(Assignment.course_id.in_(courses_where(author, "set work")))
    may_see = (Attempt.account_id == author) | may_practise(Attempt.account_id)
    return query.where(Attempt.assignment_id.in_(own) | (Attempt.assignment_id.is_(None) & may_see))


def count_behind(session: Session, slug: str, assignment: Assignment | None = None) -> int:
    if not (target := target_of(session, slug, assignment)):
        return 0
    behind = attempts_behind(target, assignment.id if assignment else None)
    return session.scalar(behind.with_only_columns(func.count(Attempt.id))) or 0


def known_to(account: Account | None) -> ColumnElement[bool]:
    """Attempts by oneself or in one's own courses. The server's operator may know of all."""
    if not account:
        return true()
    courses = courses_where(account.id, "set work")
    students = select(Member.account_id).where(Member.course_id.in_(courses), ~Member.removed)
    is_ours = Attempt.assignment_id.in_(
        select(Assignment.id).where(Assignment.course_id.in_(courses))
    )
    is_known = (Attempt.account_id == account.id) | Attempt.account_id.in_(students)
    return is_ours | (Attempt.assignment_id.is_(None) & is_known)
