"""Removes all that is kept about one person, or enough of it to make room."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Select, delete, func, select, update
from sqlalchemy.orm import Session, load_only

from gradrill.accounts import directory, login, quota
from gradrill.accounts.models import Account, SignIn
from gradrill.accounts.permissions import course_roles_with
from gradrill.base.cascade import delete_with_dependants
from gradrill.base.context import Context
from gradrill.base.database import Base, Database, now
from gradrill.base.errors import Conflict
from gradrill.base.sizes import MB, batches, row_size
from gradrill.catalogue import files
from gradrill.catalogue.keepers import CourseProblem
from gradrill.catalogue.models import Problem, PublishingCheck, Version, VersionFile
from gradrill.courses import members
from gradrill.courses.models import Member, PracticeProblem
from gradrill.reports.planner.models import Standing
from gradrill.work.attempts.uploads import PAGE_SIZE
from gradrill.work.enrolment.joining import has_marks
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import SetProblem
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.models.regrades import Regrade
from gradrill.work.models.uploads import UploadedPage
from gradrill.work.rules.room import history_size
from gradrill.work.rules.visibility import keep_versions

_BATCH_BYTES = 2 * MB  # deleted in one transaction, during which others' writes must wait


def delete_account(app: Context, account: Account, proof: login.Proof) -> None:
    login.confirm(app, account, proof)
    with app.database.writing() as session, session.begin_nested() as trial:
        directory.keep_an_administrator(session, account)
        _leave_courses(session, account)  # only to refuse now, if it is going to
        trial.rollback()
    _delete_work(app.database, account, Attempt.assignment_id.is_(None))
    with app.database.writing() as session:
        _erase(session, account)


def make_room(app: Context, account: Account, days: int, proof: login.Proof) -> None:
    """Deletes practice, ended mocks and unused drafts of problems that are this many days old."""
    login.confirm(app, account, proof)
    before = now() - timedelta(days)
    mocks = select(Exam.id).filter_by(account_id=account.id, assignment_id=None, closed=True)
    is_untimed = Attempt.exam_id.is_(None) & Attempt.assignment_id.is_(None)
    in_old_mock = Attempt.exam_id.in_(mocks.where(Exam.started_at <= before))
    _delete_work(app.database, account, in_old_mock | is_untimed & (Attempt.created_at <= before))
    with app.database.writing() as session:
        _delete(session, Version, _unused_versions(account) & (Version.created_at <= before))
        files.release(session, account.id, before)
        # Where they stand on each problem is worked out again from what is left.
        session.execute(delete(Standing).filter_by(account_id=account.id))
        left = select(Attempt).filter_by(account_id=account.id).options(load_only(Attempt.kind))
        ledger.recount(session, session.scalars(left).all())
    quota.METER.forget(account.id)


def _delete_work(database: Database, account: Account, which: ColumnElement[bool]) -> None:
    """A few attempts at a time, though a sitting goes whole."""
    unit = func.coalesce(Attempt.exam_id, Attempt.id)
    pages = select(func.coalesce(func.sum(PAGE_SIZE), 0))
    pages = pages.where(UploadedPage.attempt_id == Attempt.id)
    size = row_size(Attempt.__table__) + history_size(Attempt.id) + pages.scalar_subquery()
    sized = select(unit, func.sum(size)).where(Attempt.account_id == account.id, which)
    with database.reading() as session:
        runs = batches(session.execute(sized.group_by(unit)), _BATCH_BYTES)
    for ids in runs:
        with database.writing() as session:
            _delete(session, Attempt, Attempt.id.in_(ids))
            _delete(session, Exam, Exam.id.in_(ids))


def _unused_versions(account: Account) -> ColumnElement[bool]:
    """Those that were saved over, and that nothing but their own check and files refer to."""
    newest = select(Problem.latest).filter_by(slug=Version.slug, owner_id=account.id)
    unused = Version.number < newest.scalar_subquery()
    for column in _columns_naming(Version):
        if column.table not in (PublishingCheck.__table__, VersionFile.__table__):
            unused &= Version.id.not_in(select(column).where(column.is_not(None)))
    return unused


def _erase(session: Session, account: Account) -> None:
    """A problem that others have attempted is retired instead, since their work rests on it."""
    directory.keep_an_administrator(session, account)
    _leave_courses(session, account)
    # By the schema, so that no table can be forgotten. A row that can do without them is kept.
    for column in _columns_naming(Account):
        if not column.nullable or column.table is SignIn.__table__:
            delete_with_dependants(session, column.table, column == account.id)
        elif column.table is not Problem.__table__:
            session.execute(update(column.table).where(column == account.id).values({column: None}))

    written = select(Problem.slug).filter_by(owner_id=account.id)
    owned = written.where(Problem.slug.not_in(_kept_by_courses()))
    unused = owned.where(Problem.slug.not_in(select(Version.slug).join(Attempt)))
    unused = unused.where(Problem.slug.not_in(select(SetProblem.slug)))
    session.execute(delete(PracticeProblem).where(PracticeProblem.slug.in_(owned)))
    versions = select(Version.id).where(Version.slug.in_(owned))
    for work in (Regrade, PublishingCheck):
        _delete(session, work, work.version_id.in_(versions))
    _delete(session, Problem, Problem.slug.in_(session.scalars(unused).all()))
    files.sweep(session)

    if session.scalar(written):
        retiring = update(Problem).where(Problem.slug.in_(session.scalars(owned).all()))
        session.execute(retiring.values(published=None, retired=True))
        # What is left names nobody, and with no @ it can never be logged in to.
        nobody = {"email": f"deleted {account.id}", "name": "", "password_hash": None}
        session.execute(update(Account).filter_by(id=account.id).values(role="student", **nobody))
    else:
        session.execute(delete(Account).filter_by(id=account.id))


def _kept_by_courses() -> Select[str]:
    """The problems that some course's instructors can still fix."""
    teaching = select(Member.course_id).where(Member.role.in_(course_roles_with("set work")))
    teaching = teaching.where(Member.account_id.is_not(None), ~Member.removed)
    return select(CourseProblem.slug).where(CourseProblem.course_id.in_(teaching))


def _leave_courses(session: Session, account: Account) -> None:
    """Marks are a course's record too, and deleting them must not be a way to fresh tries."""
    for member in session.scalars(select(Member).filter_by(account_id=account.id)).all():
        course = member.course
        if has_marks(session, member) and not member.removed:
            raise Conflict(f"You have marks in “{course.title}”. Ask to be removed from it first.")
        if member.can("set work"):
            keep_versions(session, course.id)
        if member.is_owner and (heir := members.heir_to(session, member)):
            members.hand_over(member, heir)
        elif member.is_owner and members.students(session, course.id):
            raise Conflict(f"“{course.title}” needs an instructor. Invite another first.")
        elif member.is_owner:
            course.join_code = None
        if member.role == "student" and member.status == "enrolled":
            member.account_id = None  # the roster is the instructor's
        else:
            session.flush()
            _delete(session, Member, Member.id == member.id)
    session.flush()


def _delete(session: Session, model: type[Base], which: ColumnElement[bool]) -> None:
    delete_with_dependants(session, Base.metadata.tables[model.__tablename__], which)


def _columns_naming(model: type[Base]) -> list[Column[Any]]:
    keys = (key for table in Base.metadata.sorted_tables for key in table.foreign_keys)
    return [key.parent for key in keys if key.column.table is model.__table__]
