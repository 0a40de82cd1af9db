"""Who someone is in another system. That is an issuer and a subject, and never an email address."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts import directory
from gradrill.accounts.models import Account, Identity, Person
from gradrill.base.errors import Conflict, Invalid

__all__ = ["Person", "account_for", "find", "holder_of_address", "link", "of"]


def find(session: Session, issuer: str, subject: str) -> Account | None:
    return session.scalar(select(Account).join(Identity).filter_by(issuer=issuer, subject=subject))


def of(session: Session, account: Account) -> Sequence[Identity]:
    own = select(Identity).filter_by(account_id=account.id)
    return session.scalars(own.order_by(Identity.created_at)).all()


def holder_of_address(session: Session, person: Person) -> Account | None:
    """It may be someone else's."""
    return directory.find(session, email) if (email := _email(person)) else None


def account_for(session: Session, person: Person) -> Account:
    """A new one is a student's, with no password. It takes an address that is proved and free."""
    if not (account := find(session, person.issuer, person.subject)):
        is_theirs = person.is_email_proved and not holder_of_address(session, person)
        session.add(account := Account(email=_email(person) if is_theirs else None, role="student"))
        session.flush()
    link(session, account, person)
    return account


def link(session: Session, account: Account, person: Person) -> Identity:
    """The caller must know that both are the same person's. It keeps their name up to date."""
    stored = session.get_one(Account, account.id)
    key = {"issuer": person.issuer, "subject": person.subject}
    identity = session.scalar(select(Identity).filter_by(**key))
    if not identity:
        session.add(identity := Identity(account_id=account.id, name="", **key))
    elif identity.account_id != account.id:
        raise Conflict(
            f"That log-in at {person.source} belongs to another account here. To move it, log in "
            "with it, and disconnect it or delete that account."
        )
    # People choose their own, and it is shown in place of an address, so it must not pass for one.
    name = " ".join(person.name.replace("@", " at ").split())[:200] or identity.name
    if stored.name in ("", identity.name):  # so two systems' spellings do not take turns
        stored.name = name
    if person.is_email_proved and _email(person) == stored.email:
        stored.signed_up = False
    identity.source, identity.name = person.source, name
    identity.email = _email(person) or identity.email
    session.flush()
    return identity


def _email(person: Person) -> str | None:
    with suppress(Invalid):
        return directory.normal_email(person.email or "")
    return None
