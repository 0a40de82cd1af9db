"""Who may read and fix a problem: its author, and the instructors of a course that has it."""

from sqlalchemy import ColumnElement, ForeignKey, Select, false, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import course_roles_with, require
from gradrill.base.database import Base
from gradrill.base.errors import Forbidden
from gradrill.catalogue.models import Problem


class CourseProblem(Base):
    """A problem may belong to several courses, as it does to each term's copy of one."""

    __tablename__ = "course_problems"

    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), primary_key=True)
    slug: Mapped[str] = mapped_column(ForeignKey("problems.slug"), primary_key=True)


def writable_by(account: Account) -> ColumnElement[bool]:
    """Of a query on problems."""
    own = Problem.owner_id == account.id if account.can("write problems") else false()
    return own | Problem.slug.in_(_in_courses_of(account))


def may_write(session: Session, account: Account, slug: str) -> bool:
    query = select(Problem.slug).filter_by(slug=slug).where(writable_by(account))
    return bool(session.scalar(query))


def require_writer(session: Session, account: Account, slug: str | None = None) -> None:
    """A student's account may open its courses' problems, or this one of them, and no other."""
    theirs = _in_courses_of(account)
    theirs = theirs.where(CourseProblem.slug == slug) if slug else theirs
    if not account.can("write problems") and not session.scalar(theirs.limit(1)):
        require(account, "write problems")


def require_author(problem: Problem, account: Account, to: str) -> None:
    """For what reaches beyond a course."""
    if problem.owner_id != account.id:
        raise Forbidden(f"Only the author of {problem.slug} can {to}.")


def _in_courses_of(account: Account) -> Select[str]:
    # By name, since the folder that has this model lies above this one.
    members = Base.metadata.tables["members"].c
    taught = select(members.course_id).where(members.account_id == account.id, ~members.removed)
    taught = taught.where(members.role.in_(course_roles_with("set work"))).correlate(None)
    return select(CourseProblem.slug).where(CourseProblem.course_id.in_(taught)).correlate(None)
