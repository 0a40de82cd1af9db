"""Changing a password, or replacing one that is lost."""

import logging

from limits import parse
from sqlalchemy import delete
from sqlalchemy.orm import Session

from gradrill.accounts import directory, passwords, tokens
from gradrill.accounts.login import confirm
from gradrill.accounts.models import Account, Token
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.base.mail import Undeliverable, mailing
from gradrill.base.settings import Settings
from gradrill.base.throttle import Throttle

log = logging.getLogger(__name__)


def change_password(app: Context, account: Account, current: str, new: str, address: str) -> None:
    """Whoever knew the old one may have made API tokens, so those go too."""
    confirm(app, account, current, address)
    password_hash = passwords.chosen(app.throttle, new, address)
    with app.database.writing(account.id) as session:
        tokens.revoke_all(session, account)
        _replace(session, session.get_one(Account, account.id), password_hash)


def set_password(app: Context, secret: str, password: str, address: str) -> Account:
    """Use up a set-password link. A reset revokes API tokens too: someone else may hold them."""
    password_hash = passwords.chosen(app.throttle, password, address)
    with app.database.writing() as session:
        if account := tokens.bearer(session, secret, "reset"):
            tokens.revoke_all(session, account)
        elif not (account := tokens.bearer(session, secret, "password")):
            raise NotFound("This link has expired, or has been used already.")
        _replace(session, account, password_hash)
        return account


def _replace(session: Session, account: Account, password_hash: str) -> None:
    """This logs out every browser."""
    account.password_hash = password_hash
    session.execute(delete(Token).where(Token.account_id == account.id, Token.purpose != "api"))


def count_request(throttle: Throttle, email: str, address: str) -> None:
    throttle.count(parse("300 per 10 minutes"), "password resets", address)
    throttle.count(parse("5 per 10 minutes"), "password resets", directory.normal_email(email))


def reset_link(database: Database, settings: Settings, email: str) -> str | None:
    with database.writing() as session:
        if not (account := directory.find(session, email)):
            return None
        return settings.link(f"/password?token={tokens.issue(session, account, 'reset')[1]}")


def email_link(settings: Settings, email: str, link: str) -> bool:
    text = (
        f"To choose a new password for Gradrill, open this link:\n\n{link}\n\n"
        "It works once, within a day. If you did not ask for it, you need do nothing.\n"
    )
    try:
        with mailing(settings) as send:
            send(directory.normal_email(email), "Reset your Gradrill password", text)
    except (OSError, Undeliverable) as error:
        log.error("A password reset could not be emailed: %s", type(error).__name__)
        return False
    return True


def email_reset(database: Database, settings: Settings, email: str) -> None:
    if link := reset_link(database, settings, email):
        email_link(settings, email, link)
