"""The keys with which Gradrill signs. They are in the database, so every process has the same.

A new key is published well before it is used, and an old one for a while after, because platforms
keep copies. None is made, and no cryptography imported, until something needs one.
"""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from sqlalchemy import delete, select

from gradrill.base.database import Database, now
from gradrill.lms.models import SigningKey

if TYPE_CHECKING:
    from joserfc.jwk import RSAKey

_RENEWAL, _NOTICE = timedelta(days=90), timedelta(days=7)
_TOKEN_SECONDS = 300
_NEWEST_FIRST = select(SigningKey).order_by(SigningKey.created_at.desc())


def published(database: Database) -> list[dict[str, str]]:
    return [key.public for key in _current(database)]


def signed(database: Database, claims: Mapping[str, object]) -> str:
    from joserfc import jwt

    keys, seconds = _current(database), int(now().timestamp())
    key = next((key for key in keys if key.created_at < now() - _NOTICE), keys[-1])
    # A little in the past, for a platform whose clock is behind.
    times = {"iat": seconds - 5, "exp": seconds + _TOKEN_SECONDS, "jti": secrets.token_hex(16)}
    return jwt.encode({"alg": "RS256", "kid": key.id}, {**claims, **times}, _loaded(key.private))


def _current(database: Database) -> Sequence[SigningKey]:
    with database.reading() as session:
        keys = session.scalars(_NEWEST_FIRST).all()
    if _needs_another(keys):
        made = _new_key()  # which is slow, so not while others wait to write
        with database.writing() as session:
            if _needs_another(keys := session.scalars(_NEWEST_FIRST).all()):
                session.add(made)
                keys = [made, *keys]
    elif keys[1:] and keys[0].created_at < now() - 2 * _NOTICE:
        with database.writing() as session:
            session.execute(delete(SigningKey).where(SigningKey.created_at < keys[0].created_at))
        keys = keys[:1]
    return keys


def _needs_another(keys: Sequence[SigningKey]) -> bool:
    return not keys or keys[0].created_at < now() - _RENEWAL


def _new_key() -> SigningKey:
    from joserfc.jwk import RSAKey

    key = RSAKey.generate_key(2048, {"alg": "RS256", "use": "sig"}, auto_kid=True)
    private, public = key.as_pem(private=True).decode(), key.as_dict(private=False)
    return SigningKey(id=key.kid, private=private, public=public, created_at=now())


@lru_cache(4)
def _loaded(private: str) -> "RSAKey":
    from joserfc.jwk import RSAKey

    return RSAKey.import_key(private)
