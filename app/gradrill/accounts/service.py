import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, or_, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account, Purpose, Role, Token
from gradrill.base.database import now
from gradrill.base.errors import Conflict, Invalid, NotFound

LIFETIMES: dict[Purpose, timedelta] = {
    "session": timedelta(days=30),
    "password": timedelta(days=7),
    "reset": timedelta(days=1),
}
MAX_API_TOKENS = 100

_BEARER = (
    select(Account)
    .join(Token)
    .filter_by(digest=bindparam("digest"), purpose=bindparam("purpose"))
    .where(or_(Token.expires_at.is_(None), Token.expires_at > bindparam("now")))
)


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


def make_instructor(session: Session, email: str) -> Account:
    if not (account := find(session, email)):
        raise NotFound("No account has that address. They need to sign up first.")
    account.role = "instructor"
    return account


def set_password(session: Session, secret: str, password_hash: str) -> Account:
    """Use up a set-password link. A reset revokes API tokens too: someone else may hold them."""
    if account := bearer(session, secret, "reset"):
        session.execute(delete(Token).filter_by(account_id=account.id))
    elif not (account := bearer(session, secret, "password")):
        raise NotFound("This link has expired, or has been used already.")
    replace_password(session, account, password_hash)
    return account


def replace_password(session: Session, account: Account, password_hash: str) -> None:
    """This logs out every browser."""
    account.password_hash = password_hash
    session.execute(delete(Token).where(Token.account_id == account.id, Token.purpose != "api"))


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
    return session.scalar(_BEARER, {"digest": digest_of(secret), "purpose": purpose, "now": now()})


def api_tokens(session: Session, account: Account) -> Sequence[Token]:
    own = select(Token).filter_by(account_id=account.id, purpose="api")
    return session.scalars(own.order_by(Token.created_at.desc())).all()


def revoke(session: Session, account: Account, token_id: str) -> None:
    token = session.get(Token, token_id)
    if not token or token.account_id != account.id:
        raise NotFound("You have no token with that id.")
    session.delete(token)


def end_session(session: Session, secret: str) -> None:
    session.execute(delete(Token).filter_by(digest=digest_of(secret), purpose="session"))


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
