"""Removes all that is kept about one person."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradrill.accounts import login
from gradrill.accounts.models import Account, Token
from gradrill.base.context import Context
from gradrill.base.errors import Conflict
from gradrill.catalogue.models import Problem, Publication, PublishingCheck, Version
from gradrill.courses import members
from gradrill.courses.models import Invitation, Member, PracticeProblem
from gradrill.reports.insight.models import FirstTry, Miss
from gradrill.reports.planner.models import Goal, Review, Slip, Standing
from gradrill.work.enrolment.joining import has_marks
from gradrill.work.models.assignments import Extension, SetProblem
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import HandMark, Override, Result
from gradrill.work.models.regrades import Proposal, Regrade
from gradrill.work.rules.visibility import keep_versions


def delete_account(app: Context, account: Account, password: str, address: str) -> None:
    login.confirm(app, account, password, address)
    with app.database.writing() as session:
        _erase(session, account)


def _erase(session: Session, account: Account) -> None:
    """A problem that others have attempted is retired instead, since their work rests on it."""
    _leave_courses(session, account)
    attempts = select(Attempt.id).filter_by(account_id=account.id)
    submissions = select(Submission.id).where(Submission.attempt_id.in_(attempts))
    session.execute(delete(Grading).where(Grading.submission_id.in_(submissions)))
    for table in (Submission, Proposal, Result, HandMark, FirstTry, Miss):
        session.execute(delete(table).where(table.attempt_id.in_(attempts)))
    for own in (Slip, Review, Standing, Goal, Attempt, Exam, Token):
        session.execute(delete(own).filter_by(account_id=account.id))

    owned = select(Problem.slug).filter_by(owner_id=account.id)
    unused = owned.where(Problem.slug.not_in(select(Version.slug).join(Attempt)))
    unused = unused.where(Problem.slug.not_in(select(SetProblem.slug)))
    session.execute(delete(PracticeProblem).where(PracticeProblem.slug.in_(owned)))
    versions = select(Version.id).where(Version.slug.in_(owned))
    regrades = select(Regrade.id).where(Regrade.version_id.in_(versions))
    session.execute(delete(Proposal).where(Proposal.regrade_id.in_(regrades)))
    for work in (Regrade, PublishingCheck):
        session.execute(delete(work).where(work.version_id.in_(versions)))
    slugs = session.scalars(unused).all()
    gone = select(Version.id).where(Version.slug.in_(slugs))
    session.execute(delete(Publication).where(Publication.version_id.in_(gone)))
    session.execute(delete(Version).where(Version.slug.in_(slugs)))
    session.execute(delete(Problem).where(Problem.slug.in_(slugs)))

    if session.scalar(owned):
        session.execute(
            update(Problem).filter_by(owner_id=account.id).values(published=None, retired=True)
        )
        # What is left names nobody, and with no @ it can never be logged in to.
        nobody = {"email": f"deleted {account.id}", "password_hash": None, "role": "student"}
        session.execute(update(Account).filter_by(id=account.id).values(nobody))
    else:
        session.execute(delete(Account).filter_by(id=account.id))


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
            for table in (Invitation, Extension, Override):
                session.execute(delete(table).filter_by(member_id=member.id))
            session.delete(member)
    for made in (Override, HandMark):
        session.execute(update(made).filter_by(by_id=account.id).values(by_id=None))
