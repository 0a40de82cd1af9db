import threading

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from limits import parse

from gradrill.base.errors import Forbidden, Invalid
from gradrill.base.settings import Settings
from gradrill.base.throttle import Throttle
from gradrill_graders.sandbox.cores import on_any_core

MIN_LENGTH, MAX_LENGTH = 8, 256

_hasher = PasswordHasher()
_at_once = threading.Semaphore(2)  # each hash takes 64 MiB


def require_on(settings: Settings) -> None:
    if not settings.passwords:
        raise Forbidden("This site has no passwords. Log in through your organisation instead.")


def hashed(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Invalid(f"A password needs from {MIN_LENGTH} to {MAX_LENGTH} characters.")
    with _at_once, on_any_core():
        return _hasher.hash(password)


def matches(password: str, password_hash: str | None) -> bool:
    """Takes as long with no hash, so that timing does not reveal who has an account."""
    with _at_once, on_any_core():
        if password_hash is None:
            _hasher.hash(password)
            return False
        try:
            return _hasher.verify(password_hash, password)
        except VerificationError:
            return False


def chosen(throttle: Throttle, password: str, address: str) -> str:
    """The hash of a new password."""
    limit = parse("1000 per 10 minutes")  # a whole class can share one address
    throttle.count(limit, "sign-ups", address)
    return hashed(password)
