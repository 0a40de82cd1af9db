"""The OpenID Connect providers that an administrator has registered."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.accounts import openid
from gradrill.accounts.models import Account, Provider, SignIn
from gradrill.accounts.permissions import require
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid, NotFound
from gradrill.base.fields import Title
from gradrill.base.outbound import Address

Pasted = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Domain = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=253)]


class ProviderChange(BaseModel):
    name: Title = Field(description="It follows “Log in with” on a button.")
    client_id: Pasted = Field(min_length=1)
    client_secret: Pasted = Field("", description="If this is empty, the secret is kept.")
    domain: Domain = Field("", description="For Google: only this Workspace domain may log in.")


class ProviderIn(ProviderChange):
    issuer: Address
    client_secret: Pasted = Field(min_length=1)


def registered(session: Session) -> Sequence[Provider]:
    return session.scalars(select(Provider).order_by(Provider.name, Provider.id)).all()


def get(session: Session, id: str) -> Provider:
    if not (provider := session.get(Provider, id)):
        raise NotFound("That way of logging in is no longer offered here.")
    return provider


def register(database: Database, by: Account, given: ProviderIn) -> Provider:
    require(by, "run the site")
    issuer, endpoints = openid.discover(given.issuer)
    _check_domain(issuer, given.domain)
    with database.writing() as session:
        if earlier := session.scalar(select(Provider).filter_by(issuer=issuer)):
            raise Conflict(f"That issuer is registered already, as {earlier.name}.")
        provider = Provider(**given.model_dump() | {"issuer": issuer}, endpoints=endpoints)
        session.add(provider)
        return provider


def change(database: Database, by: Account, id: str, given: ProviderChange) -> Provider:
    """Its addresses are read again too. Its issuer is fixed, since identities rest on it."""
    require(by, "run the site")
    with database.reading() as session:
        issuer = get(session, id).issuer
    _check_domain(issuer, given.domain)
    _, endpoints = openid.discover(issuer)
    with database.writing() as session:
        provider = get(session, id)
        provider.name, provider.client_id = given.name, given.client_id
        provider.client_secret = given.client_secret or provider.client_secret
        provider.domain, provider.endpoints = given.domain, endpoints
        return provider


def remove(database: Database, by: Account, id: str) -> None:
    """Its people keep their accounts, and get back into them if it is registered again."""
    require(by, "run the site")
    with database.writing() as session:
        session.execute(delete(SignIn).filter_by(provider_id=id))
        session.delete(get(session, id))


def _check_domain(issuer: str, domain: str) -> None:
    if issuer == openid.GOOGLE and not domain:
        raise Invalid("Give your Google Workspace domain, or anyone at Google could log in.")
    if issuer != openid.GOOGLE and domain:
        raise Invalid("A domain is only for Google. Choose who may log in at the provider.")
