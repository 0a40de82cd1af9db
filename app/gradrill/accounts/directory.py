"""Finding and making accounts."""

import re

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.accounts import passwords, tokens
from gradrill.accounts.models import Account, Identity
from gradrill.accounts.permissions import Role, require
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Forbidden, Invalid, NotFound


def normal_email(typed: str) -> str:
    email = typed.strip().lower()
    if len(email) > 254 or not email.isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise Invalid("That does not look like an email address.")
    return email


def find(session: Session, email: str) -> Account | None:
    return session.scalar(select(Account).filter_by(email=normal_email(email)))


def create(session: Session, email: str, role: Role, password_hash: str | None) -> Account:
    if find(session, email):
        raise Conflict("There is already an account with that address. Log in instead.")
    account = Account(email=normal_email(email), role=role, password_hash=password_hash)
    session.add(account)
    session.flush()
    return account


def register(session: Session, email: str, password_hash: str) -> Account:
    """For someone who gives their own address, which nobody has checked."""
    account = create(session, email, "student", password_hash)
    account.signed_up = True
    return account


def sign_up(app: Context, email: str, password: str, address: str) -> Account:
    passwords.require_on(app.settings)
    if not app.settings.open_signup:
        raise Forbidden("Sign-up is closed here. Ask your instructor for a link to your course.")
    password_hash = passwords.chosen(app.throttle, password, address)
    with app.database.writing() as session:
        return register(session, email, password_hash)


def give_role(session: Session, account: Account, role: Role) -> None:
    if role != "administrator":
        keep_an_administrator(session, account)
    account.role = role


def keep_an_administrator(session: Session, leaving: Account) -> None:
    administrators = select(Account.id).filter_by(role="administrator").limit(2)
    if session.scalars(administrators).all() == [leaving.id]:
        raise Conflict(
            f"{leaving.label} is the site's only administrator. Make someone else one first."
        )


def shut_out(session: Session, account: Account) -> None:
    """Closes every way in that whoever had the account may have made for themselves."""
    account.password_hash, account.name = None, ""
    tokens.revoke_all(session, account)
    session.execute(delete(Identity).filter_by(account_id=account.id))


def appoint_instructor(database: Database, by: Account, email: str, id: str) -> Account:
    """An address that was merely typed at sign-up proves nothing. An `id` from its owner does."""
    require(by, "appoint instructors")
    with database.writing() as session:
        account = find(session, email) if email or not id else session.get(Account, id)
        if not account:
            what = "address" if email else "id"
            raise NotFound(f"No account has that {what}. They need to sign up first.")
        if id and id != account.id:
            raise Conflict(
                f"That is not the id of {account.email}. If it was copied correctly, someone else "
                "has signed up with that address, and the server's operator can reclaim it."
            )
        if account.role != "student":
            return account
        if account.signed_up and not id:
            raise Conflict(
                f"Anyone may have signed up as {account.email}. Ask your colleague for the id on "
                "their account page, and give that too."
            )
        account.role = "instructor"
        return account


def admit(
    database: Database,
    email: str,
    role: Role | None,
    *,
    promote: bool,
    is_known: bool = False,
    reclaim: bool = False,
) -> tuple[str, str | None]:
    """For the server's operator: an API token, and a set-password one if one is needed.

    To promote an account is to say that one knows whose it is.
    """
    with database.writing() as session:
        account = find(session, email)
        needs_password = not account or reclaim
        if not account:
            account = create(session, email, role or "student", password_hash=None)
        elif role and role != account.role and not promote:
            raise Conflict(
                f"{account.email} already has the {account.role} role, and anyone may have "
                "signed up with that address. If you know who did, add --promote. "
                "To shut them out as well, add --reclaim too."
            )
        elif account.signed_up and not (is_known or promote or reclaim):
            raise Conflict(
                f"Someone signed up as {account.email}, and can read all that is done with its "
                "tokens. If you know who did, add --use-existing. To shut them out, add --reclaim."
            )
        if reclaim:
            shut_out(session, account)
        give_role(session, account, role or account.role)
        account.signed_up = False
        to_set_password = tokens.issue(session, account, "password")[1] if needs_password else None
        return tokens.issue(session, account, "api", "command line")[1], to_set_password
