"""Everyone on the site, for its administrator."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pydantic import Field
from sqlalchemy import Select, case, or_, select
from sqlalchemy.orm import Session

from gradrill.accounts import directory, tokens
from gradrill.accounts.models import Account, Identity
from gradrill.accounts.permissions import Role, require
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.base.fields import Out

# What is left of a deleted author has no @ in its address.
_IS_PRESENT = Account.email.is_(None) | Account.email.contains("@")


class PersonOut(Out):
    id: str
    label: str = Field(description="Their address, or else their name.")
    email: str | None
    name: str
    role: Role
    signed_up: bool = Field(description="They typed the address, and nobody has checked it.")
    sources: list[str] = Field(description="The providers and platforms that they log in from.")
    created_at: datetime


def matching(by: Account, search: str = "", role: Role | None = None) -> Select[Account]:
    """Staff come first. Each word must be in an address or a name, or start the id."""
    require(by, "run the site")
    query = select(Account).where(_IS_PRESENT)
    for word in search.split()[:10]:
        elsewhere = select(Identity.account_id).where(
            Identity.email.icontains(word, autoescape=True)
        )
        query = query.where(
            or_(
                Account.label.icontains(word, autoescape=True),
                Account.name.icontains(word, autoescape=True),
                Account.id.startswith(word, autoescape=True),
                Account.id.in_(elsewhere),
            )
        )
    rank = case({"administrator": 0, "instructor": 1}, value=Account.role, else_=2)
    return (query.filter_by(role=role) if role else query).order_by(rank, Account.label, Account.id)


def described(session: Session, accounts: Sequence[Account]) -> list[PersonOut]:
    sources = defaultdict[str, set[str]](set)
    theirs = Identity.account_id.in_([account.id for account in accounts])
    for found in session.scalars(select(Identity).where(theirs)):
        told = f", which gives {found.email}" if found.email else ""
        sources[found.account_id].add(found.source + told)
    return [PersonOut.taking(account, sources=sorted(sources[account.id])) for account in accounts]


def set_role(database: Database, by: Account, id: str, role: Role) -> PersonOut:
    require(by, "run the site")
    with database.writing() as session:
        directory.give_role(session, account := _person(session, id), role)
        return described(session, [account])[0]


def log_out(database: Database, by: Account, id: str) -> None:
    """For someone whom a provider has shut out, whose sessions and tokens outlast that."""
    require(by, "run the site")
    with database.writing() as session:
        tokens.revoke_all(session, _person(session, id))


def _person(session: Session, id: str) -> Account:
    if not (account := session.scalar(select(Account).where(_IS_PRESENT, Account.id == id))):
        raise NotFound("No account has that id.")
    return account
