"""Checks a password, no faster than a person could need, and confirms who is at a browser."""

from collections.abc import Sequence
from dataclasses import dataclass

from limits import parse

from gradrill.accounts import directory, identities, passwords, providers, tokens
from gradrill.accounts.models import Account, Identity, Provider
from gradrill.base.context import Context
from gradrill.base.errors import Forbidden, Invalid, Unauthenticated

# The tight limit is on one account from one address, so that a stranger cannot easily lock anyone
# out. The loose ones stop guessing from many addresses, and across many accounts.
_TRIES = parse("10 per 10 minutes")
_FAILURES_BY_ACCOUNT = parse("100 per 10 minutes")
_FAILURES_BY_ADDRESS = parse("300 per 10 minutes")


def log_in(app: Context, email: str, password: str, address: str) -> Account:
    passwords.require_on(app.settings)
    return check_password(app, email, password, address)


def check_password(app: Context, email: str, password: str, address: str) -> Account:
    email, throttle = directory.normal_email(email), app.throttle
    loose = [(_FAILURES_BY_ACCOUNT, email), (_FAILURES_BY_ADDRESS, address)]
    for limit, who in loose:
        throttle.check(limit, "failed log-ins", who)
    throttle.count(_TRIES, "log-in attempts", email, address)
    with app.database.reading() as session:
        account = directory.find(session, email)
    if not passwords.matches(password, account.password_hash if account else None) or not account:
        for limit, who in loose:
            throttle.count(limit, "failed log-ins", who)
        raise Unauthenticated("That email address and password do not match.")
    throttle.forget(_TRIES, "log-in attempts", email, address)
    return account


@dataclass(frozen=True)
class Proof:
    """What a browser offers to show that the account's owner is at it."""

    password: str
    session: str
    address: str


@dataclass(frozen=True)
class WaysIn:
    """How someone logs in, which is also how they confirm who they are."""

    uses_password: bool
    is_fresh: bool
    identities: Sequence[Identity]
    providers: Sequence[Provider]

    @property
    def advice(self) -> str:
        if self.providers:
            how = f"log in again with {self.providers[0].name}"
        elif self.identities:
            how = f"open Gradrill again from {self.identities[-1].source}"
        else:
            how = "open a new link to your account"
        return f"To confirm that this is you, {how}, and come back within ten minutes."


def ways_in(app: Context, account: Account, secret: str) -> WaysIn:
    """`secret` is the browser's session."""
    with app.database.reading() as session:
        own = identities.of(session, account)
        issuers = {identity.issuer for identity in own}
        return WaysIn(
            uses_password=app.settings.passwords and bool(account.password_hash or not own),
            is_fresh=tokens.is_fresh(session, account, secret),
            identities=own,
            providers=[p for p in providers.registered(session) if p.issuer in issuers],
        )


def confirm(app: Context, account: Account, proof: Proof) -> None:
    """Someone at an unattended browser must not be able to take the account, or destroy it."""
    ways = ways_in(app, account, proof.session)
    if ways.uses_password:
        try:
            check_password(app, account.email or "", proof.password, proof.address)
        except Unauthenticated:
            raise Invalid("That is not your current password.") from None
    elif not ways.is_fresh:
        raise Forbidden(f"Nothing has been changed. {ways.advice}")
