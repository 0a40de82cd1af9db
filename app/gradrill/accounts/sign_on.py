"""Single sign-on: a browser leaves for a provider, and comes back to an account."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from limits import parse
from sqlalchemy import delete
from sqlalchemy.orm import Session

from gradrill.accounts import identities, login, openid, providers
from gradrill.accounts.models import Account, Aim, Identity, Person, Provider, SignIn
from gradrill.accounts.openid import Trip
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.base.errors import Conflict, Forbidden, NotFound

LIFETIME = timedelta(minutes=30)

_DEPARTURES = parse("3000 per 10 minutes")  # a whole class can share one address
_SPENT = "This log-in has been used already, has expired, or was begun in another browser."


@dataclass(frozen=True)
class Departure:
    provider: Provider
    trip: Trip
    url: str


@dataclass(frozen=True)
class Arrival:
    account: Account
    next: str
    is_remembered: bool = False


@dataclass(frozen=True)
class Choice:
    """They are new here, but an account has their address. It may or may not be theirs."""

    person: Person
    next: str
    takes_password: bool


def depart(
    app: Context,
    provider_id: str,
    site: str,
    next: str,
    address: str,
    aim: Aim = "log in",
    account: Account | None = None,
) -> Departure:
    app.throttle.count(_DEPARTURES, "log-ins", address)
    trip = Trip(secrets.token_urlsafe(32), site)
    with app.database.writing() as session:
        provider = providers.get(session, provider_id)
        session.execute(delete(SignIn).where(SignIn.expires_at < now()))
        sign_in = SignIn(id=trip.state, provider=provider, aim=aim, next=next[:2000])
        sign_in.account_id, sign_in.expires_at = account.id if account else None, now() + LIFETIME
        session.add(sign_in)
    return Departure(provider, trip, openid.authorization_url(provider, trip, aim))


def depart_to_connect(
    app: Context, account: Account, proof: login.Proof, provider_id: str, site: str
) -> Departure:
    """A new way in is as good as the account."""
    login.confirm(app, account, proof)
    return depart(app, provider_id, site, "/account", proof.address, "connect", account)


def spend(app: Context, trip: Trip) -> SignIn:
    """Whatever comes of it, a browser can come back only once."""
    with app.database.writing() as session:
        session.delete(sign_in := _under_way(session, trip, is_back=False))
        return sign_in


def arrive(
    app: Context, trip: Trip, sign_in: SignIn, answer: Mapping[str, str], visitor: Account | None
) -> Arrival | None:
    """`answer` is the provider's. None means that they have a `choice` to make."""
    if sign_in.account_id and not (visitor and visitor.id == sign_in.account_id):
        raise Forbidden("You have logged out since this began, so nothing has been changed.")
    person, is_remembered = openid.redeem(sign_in.provider, trip, _code(sign_in.provider, answer))
    with app.database.writing() as session:
        providers.get(session, sign_in.provider_id)  # it may have been removed meanwhile
        known = identities.find(session, person.issuer, person.subject)
        if visitor and sign_in.aim == "connect":
            identities.link(session, visitor, person)
            return Arrival(visitor, sign_in.next, is_remembered)
        if sign_in.aim == "confirm" and not (known and known.id == sign_in.account_id):
            raise Forbidden(f"That is not the log-in at {person.source} that this account has.")
        if sign_in.aim == "confirm" and is_remembered:
            raise Forbidden(f"{person.source} did not ask who you are. Log out there first.")
        if known or not identities.holder_of_address(session, person):
            return Arrival(identities.account_for(session, person), sign_in.next, is_remembered)
        waiting = SignIn(id=trip.state, provider_id=sign_in.provider_id, person=person)
        waiting.aim, waiting.next, waiting.expires_at = "log in", sign_in.next, now() + LIFETIME
        session.add(waiting)
        return None


def choice(app: Context, trip: Trip) -> Choice:
    with app.database.reading() as session:
        sign_in = _under_way(session, trip, is_back=True)
        assert sign_in.person
        holder = identities.holder_of_address(session, sign_in.person)
        # With passwords off, an old one serves once more: to bring its account across.
        takes_password = bool(holder and holder.password_hash) and (
            app.settings.passwords or not (holder and identities.of(session, holder))
        )
        return Choice(sign_in.person, sign_in.next, takes_password)


def choose_existing(app: Context, trip: Trip, password: str, address: str) -> Arrival:
    offered = choice(app, trip)
    if not offered.takes_password:
        raise Forbidden("That account cannot be opened with a password.")
    account = login.check_password(app, offered.person.email or "", password, address)
    with app.database.writing() as session:
        session.delete(_under_way(session, trip, is_back=True))
        identities.link(session, account, offered.person)
    return Arrival(account, offered.next)


def choose_new(app: Context, trip: Trip) -> Arrival:
    with app.database.writing() as session:
        session.delete(sign_in := _under_way(session, trip, is_back=True))
        assert sign_in.person
        return Arrival(identities.account_for(session, sign_in.person), sign_in.next)


def disconnect(app: Context, account: Account, proof: login.Proof, identity_id: str) -> None:
    """Not one from a learning platform, or the next launch would be a new student's."""
    login.confirm(app, account, proof)
    with app.database.writing() as session:
        identity = session.get(Identity, identity_id)
        if not identity or identity.account_id != account.id:
            raise NotFound("That log-in is not connected to your account.")
        if identity.issuer not in {provider.issuer for provider in providers.registered(session)}:
            raise Conflict(f"Your log-in at {identity.source} cannot be disconnected.")
        has_password = app.settings.passwords and account.password_hash
        if not has_password and len(identities.of(session, account)) == 1:
            raise Conflict("That is your only way to log in. Connect another first.")
        session.delete(identity)


def _under_way(session: Session, trip: Trip, *, is_back: bool) -> SignIn:
    sign_in = session.get(SignIn, trip.state)
    if not sign_in or sign_in.expires_at < now() or bool(sign_in.person) != is_back:
        raise Forbidden(_SPENT)
    return sign_in


def _code(provider: Provider, answer: Mapping[str, str]) -> str:
    if answer.get("iss", provider.issuer) not in openid.spellings(provider):
        raise Forbidden(f"The answer did not come from {provider.name}.")
    if (error := answer.get("error")) == "access_denied":
        raise Forbidden(f"You cancelled, or {provider.name} does not let you use this site.")
    if error or not answer.get("code"):
        named = f" ({error})" if re.fullmatch(r"\w{1,50}", error or "") else ""
        raise Forbidden(f"{provider.name} could not log you in{named}.")
    return answer["code"]
