"""Whether grading, mail and the sending of marks are working, for the site's administrator."""

from datetime import timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import func, select

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base import mail
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.courses.models import Member
from gradrill.lms.oversight import sending_status
from gradrill.work.models.attempts import Submission
from gradrill_graders.sandbox import SandboxError

_LONG_WAIT = timedelta(minutes=5)
_LONG_SENDING = timedelta(minutes=15)  # platforms throttle a large class's marks


class Condition(BaseModel):
    state: Literal["working", "failing", "off"]
    detail: str


class Health(BaseModel):
    grading: Condition
    mail: Condition
    marks: Condition


def of_the_site(app: Context, by: Account) -> Health:
    require(by, "run the site")
    return Health(grading=_grading(app), mail=_mail(app), marks=_marks(app))


def _grading(app: Context) -> Condition:
    try:
        app.grader.start()
    except SandboxError as error:
        return Condition(state="failing", detail=f"{error} To learn more, run gradrill doctor.")
    pending = select(func.count(), func.min(Submission.received_at)).where(Submission.pending)
    with app.database.reading() as session:
        count, oldest = session.execute(pending).one()
    waiting = f"Submissions waiting to be graded: {count:,}."
    if count and (wait := now() - oldest) > _LONG_WAIT:
        minutes = wait // timedelta(minutes=1)
        return Condition(state="failing", detail=f"{waiting} One has waited {minutes:,} minutes.")
    return Condition(state="working", detail=waiting)


def _mail(app: Context) -> Condition:
    if not app.settings.smtp_url:
        return Condition(state="off", detail="GRADRILL_SMTP_URL is not set, so no email is sent.")
    with app.database.reading() as session:
        count = session.scalar(select(func.count()).where(Member.mail_due.is_not(None)))
    waiting = f"Invitations waiting to be emailed: {count:,}."
    if trouble := mail.trouble(app.settings):
        return Condition(state="failing", detail=f"{trouble} {waiting}")
    return Condition(state="working", detail=f"The mail server accepts our sender. {waiting}")


def _marks(app: Context) -> Condition:
    with app.database.reading() as session:
        status = sending_status(session)
    if not status.platforms:
        return Condition(state="off", detail="No learning platform is registered.")
    detail = f"Marks waiting to be sent: {status.waiting:,}. Refused: {status.failed:,}."
    if is_stuck := bool(status.oldest and now() - status.oldest > _LONG_SENDING):
        detail += " Some have waited for over 15 minutes."
    if is_stuck or status.failed:
        return Condition(state="failing", detail=f"{detail} Each course's staff can see why.")
    return Condition(state="working", detail=detail)
