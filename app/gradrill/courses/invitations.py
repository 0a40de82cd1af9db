"""The single-use links by which places on a roster are claimed."""

import logging
import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.permissions import with_article
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.mail import Deferred, Undeliverable, mailing
from gradrill.base.settings import Settings
from gradrill.courses.models import Invitation, Member

LIFETIME = timedelta(days=30)
_RETRY = timedelta(minutes=5)
_BATCH = 20

log = logging.getLogger(__name__)


def unclaimed(course_id: str) -> Select[Member]:
    return select(Member).filter_by(course_id=course_id, account_id=None, removed=False)


def issue(session: Session, members: Sequence[Member]) -> dict[Member, str]:
    """The path of a new link for each. Their earlier links go on working."""
    session.execute(delete(Invitation).where(Invitation.expires_at < now()))
    codes = {member: secrets.token_hex(16) for member in members}
    session.add_all(
        Invitation(digest=digest_of(code), member_id=member.id, expires_at=now() + LIFETIME)
        for member, code in codes.items()
    )
    return {member: f"/join/{code}" for member, code in codes.items()}


def invited_by(session: Session, code: str) -> Member | None:
    valid = select(Member).join(Invitation).filter_by(digest=digest_of(code))
    return session.scalar(valid.where(Invitation.expires_at > now()))


def post(settings: Settings, members: Sequence[Member]) -> int:
    """Has each emailed soon, if that can be done. Says how many will be."""
    reachable = [member for member in members if member.email and settings.smtp_url]
    for member in reachable:
        member.mail_due, member.mail_outcome = now(), "Waiting to be emailed."
    return len(reachable)


def send_due(database: Database, settings: Settings) -> None:
    """Sends a few. Any that a failure or a kill leaves unsent fall due again."""
    due = select(Member).where(Member.mail_due <= now()).limit(_BATCH)
    with database.reading() as session:
        if not settings.smtp_url or not session.scalar(due):
            return
    with database.writing() as session:
        paths = issue(session, session.scalars(due).all())
        letters = {member.id: _letter(member, settings.link(paths[member])) for member in paths}
        for member in paths:
            member.mail_due = now() + _RETRY
    outcomes = {}
    try:
        with mailing(settings) as send:
            for id, letter in letters.items():
                try:
                    send(*letter)
                    outcomes[id] = "Emailed."
                except Undeliverable as error:
                    outcomes[id] = str(error)
                except Deferred:
                    log.warning("The mail server put off an invitation.")
    except OSError as error:
        log.error("Invitations could not be emailed: %s", type(error).__name__)
    with database.writing() as session:
        waiting = select(Member).where(Member.id.in_(letters), Member.mail_due.is_not(None))
        for member in session.scalars(waiting):
            member.mail_outcome = outcomes.get(member.id, "The mail server failed. We keep trying.")
            if member.id in outcomes:
                member.mail_due = None


def _letter(member: Member, link: str) -> tuple[str, str, str]:
    title = member.course.title
    role = with_article(member.role)
    text = (
        f"You are invited to join {title} on Gradrill, as {role}:\n\n{link}\n\n"
        f"The link is yours alone. It works once, within {LIFETIME.days} days.\n"
    )
    return member.email or "", f"Join {title} on Gradrill", text
