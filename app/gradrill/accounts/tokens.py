"""Secrets that stand for an account: API tokens, browsers' sessions and password links."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account, Purpose, SignIn, Token
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import Conflict, NotFound

LIFETIMES: dict[Purpose, timedelta] = {
    "session": timedelta(days=30),
    "password": timedelta(days=7),
    "reset": timedelta(days=1),
}
MAX_API_TOKENS = 100
RECENT = timedelta(minutes=10)
REMEMBERED = "remembered"  # labels a session for which a provider did not ask who they are
_BEARER = select(Account).join(Token).filter_by(digest=bindparam("digest"), purpose=bindparam("to"))
_BEARER = _BEARER.where(Token.expires_at.is_(None) | (Token.expires_at > bindparam("now")))


def issue(
    session: Session, account: Account, purpose: Purpose, label: str = ""
) -> tuple[Token, str]:
    """A new token, and its secret, which can never be shown again."""
    if purpose == "api" and len(api_tokens(session, account)) >= MAX_API_TOKENS:
        raise Conflict(f"An account can have {MAX_API_TOKENS} API tokens. Revoke one first.")
    session.execute(delete(Token).where(Token.account_id == account.id, Token.expires_at < now()))
    secret = f"grd_{secrets.token_urlsafe(32)}"
    token = Token(account_id=account.id, purpose=purpose, digest=digest_of(secret), label=label)
    token.expires_at = now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    session.add(token)
    session.flush()
    return token, secret


def bearer(session: Session, secret: str, purpose: Purpose) -> Account | None:
    return session.scalar(_BEARER, {"digest": digest_of(secret), "to": purpose, "now": now()})


def is_fresh(session: Session, account: Account, secret: str) -> bool:
    """Whether this is a browser in which they have just proved who they are."""
    own = select(Token.id).filter_by(digest=digest_of(secret), account_id=account.id)
    recent = own.filter_by(purpose="session").where(Token.created_at > now() - RECENT)
    return bool(session.scalar(recent.where(Token.label != REMEMBERED)))


def create(
    database: Database, account: Account, purpose: Purpose, label: str = ""
) -> tuple[Token, str]:
    with database.writing(account.id) as session:
        return issue(session, account, purpose, label)


def api_tokens(session: Session, account: Account) -> Sequence[Token]:
    own = select(Token).filter_by(account_id=account.id, purpose="api")
    return session.scalars(own.order_by(Token.created_at.desc())).all()


def revoke(database: Database, account: Account, token_id: str) -> None:
    with database.writing(account.id) as session:
        token = session.get(Token, token_id)
        if not token or token.account_id != account.id:
            raise NotFound("You have no token with that id.")
        session.delete(token)


def revoke_all(session: Session, account: Account) -> None:
    for table in (Token, SignIn):
        session.execute(delete(table).filter_by(account_id=account.id))


def log_out(database: Database, secret: str) -> None:
    with database.writing() as session:
        session.execute(delete(Token).filter_by(digest=digest_of(secret), purpose="session"))
