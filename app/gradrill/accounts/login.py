"""Checks a password, no faster than a person could need."""

from limits import parse

from gradrill.accounts import directory, passwords
from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Invalid, Unauthenticated
from gradrill.base.throttle import Throttle

# The tight limit is on one account from one address, so that a stranger cannot easily lock anyone
# out. The loose ones stop guessing from many addresses, and across many accounts.
_TRIES = parse("10 per 10 minutes")
_FAILURES_BY_ACCOUNT = parse("100 per 10 minutes")
_FAILURES_BY_ADDRESS = parse("300 per 10 minutes")


def log_in(
    database: Database, throttle: Throttle, email: str, password: str, address: str
) -> Account:
    email = directory.normal_email(email)
    loose = [(_FAILURES_BY_ACCOUNT, email), (_FAILURES_BY_ADDRESS, address)]
    for limit, who in loose:
        throttle.check(limit, "failed log-ins", who)
    throttle.count(_TRIES, "log-in attempts", email, address)
    with database.reading() as session:
        account = directory.find(session, email)
    if not passwords.matches(password, account.password_hash if account else None) or not account:
        for limit, who in loose:
            throttle.count(limit, "failed log-ins", who)
        raise Unauthenticated("That email address and password do not match.")
    throttle.forget(_TRIES, "log-in attempts", email, address)
    return account


def confirm(app: Context, account: Account, password: str, address: str) -> None:
    """Someone at an unattended browser must not be able to take the account, or destroy it."""
    try:
        log_in(app.database, app.throttle, account.email or "", password, address)
    except Unauthenticated:
        raise Invalid("That is not your current password.") from None
