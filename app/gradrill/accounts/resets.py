"""Changing a password, or replacing one that is lost."""

import logging

from limits import parse
from sqlalchemy import delete
from sqlalchemy.orm import Session

from gradrill.accounts import directory, identities, passwords, tokens
from gradrill.accounts.login import Proof, confirm, ways_in
from gradrill.accounts.models import Account, Token
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Forbidden, NotFound
from gradrill.base.mail import Undeliverable, mailing
from gradrill.base.settings import Settings
from gradrill.base.throttle import Throttle

log = logging.getLogger(__name__)


def change_password(app: Context, account: Account, proof: Proof, new: str) -> None:
    """Whoever knew the old one may have made API tokens, so those go too."""
    if not ways_in(app, account, proof.session).uses_password:
        raise Forbidden("You do not log in with a password here, so there is none to change.")
    confirm(app, account, proof)
    password_hash = passwords.chosen(app.throttle, new, proof.address)
    with app.database.writing(account.id) as session:
        tokens.revoke_all(session, account)
        _replace(session, session.get_one(Account, account.id), password_hash)


def set_password(app: Context, secret: str, password: str, address: str) -> Account:
    """Use up a set-password link. A reset revokes API tokens too: someone else may hold them.

    Where passwords are off, the link only lets them in, so that they can connect another log-in.
    """
    is_on = app.settings.passwords
    password_hash = passwords.chosen(app.throttle, password, address) if is_on else None
    with app.database.writing() as session:
        if account := tokens.bearer(session, secret, "reset"):
            tokens.revoke_all(session, account)
            if account.signed_up:  # perhaps by a stranger, who then connected their own log-in
                directory.shut_out(session, account)
                account.signed_up = False
        elif not (account := tokens.bearer(session, secret, "password")):
            raise NotFound("This link has expired, or has been used already.")
        _replace(session, account, password_hash)
        return account


def _replace(session: Session, account: Account, password_hash: str | None) -> None:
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
    subject, aim = "Reset your Gradrill password", "choose a new password for Gradrill"
    if not settings.passwords:
        subject, aim = "Open your Gradrill account", "get into your Gradrill account"
    text = (
        f"To {aim}, open this link:\n\n{link}\n\n"
        "It works once, within a day. If you did not ask for it, you need do nothing.\n"
    )
    try:
        with mailing(settings) as send:
            send(directory.normal_email(email), subject, text)
    except (OSError, Undeliverable) as error:
        log.error("A password reset could not be emailed: %s", type(error).__name__)
        return False
    return True


def email_reset(database: Database, settings: Settings, email: str) -> None:
    """A mailbox must not be a way round a provider, which may have shut its owner out."""
    with database.reading() as session:
        account = directory.find(session, email)
        if account and identities.of(session, account):
            has_password = settings.passwords and account.password_hash
            if not (has_password or account.signed_up):
                return
    if link := reset_link(database, settings, email):
        email_link(settings, email, link)
