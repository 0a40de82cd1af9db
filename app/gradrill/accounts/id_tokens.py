"""Checks the signed token in which a provider or a learning platform says who someone is."""

import math
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from gradrill.base import outbound
from gradrill.base.errors import Forbidden

if TYPE_CHECKING:  # it is slow to import, and most servers never need it
    from joserfc.jwk import Key

LEEWAY_SECONDS = 60  # between their clock and ours
_KEPT_SECONDS = 3600  # so a key that is withdrawn is soon refused
_REFETCH_SECONDS = 10  # so forged tokens cannot make us flood the issuer
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]


class BadToken(Forbidden):
    """Its message says what is wrong. The caller knows what to do about it."""


class _Claims(msgspec.Struct):
    iss: str
    sub: str
    aud: str | list[str]
    exp: float
    iat: float
    nbf: float = 0
    azp: str | None = None
    nonce: str | None = None


def verified(
    token: str, *, issuers: Collection[str], client_id: str, keys_url: str, nonce: str
) -> dict[str, Any]:
    """Its claims. This may fetch keys, so call it outside any transaction."""
    try:
        claims = msgspec.json.decode(_signed_payload(token, keys_url), type=dict[str, Any])
        known = msgspec.convert(claims, _Claims)
    except (ValueError, RecursionError):
        raise BadToken("The token is incomplete, or does not say who you are.") from None
    audience = [known.aud] if isinstance(known.aud, str) else known.aud
    party = known.azp or (client_id if len(audience) == 1 else None)
    if known.iss not in issuers:
        raise BadToken("The token comes from another issuer.")
    if client_id not in audience or party != client_id:
        raise BadToken("The token is meant for another application.")
    if known.exp < time.time() - LEEWAY_SECONDS:
        raise BadToken("The token has expired.")
    if max(known.iat, known.nbf) > time.time() + LEEWAY_SECONDS:
        raise BadToken("The token is dated in the future, so one server's clock is wrong.")
    if known.nonce != nonce:
        raise BadToken("The token belongs to another log-in.")
    if not 0 < len(known.sub) <= 255 or not known.sub.isprintable():
        raise BadToken("The token does not say who you are.")
    return claims


def _signed_payload(token: str, keys_url: str) -> bytes:
    from joserfc import jws
    from joserfc.errors import JoseError

    unsound = (JoseError, ValueError, TypeError, KeyError, RecursionError)
    registry = jws.JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
    try:
        kid = dict(jws.extract_compact(token.encode(), registry=registry).headers()).get("kid")
    except unsound:
        raise BadToken("The token cannot be read.") from None
    for key in _KEY_SETS.setdefault(keys_url, _KeySet(keys_url)).named(kid):
        with suppress(*unsound):
            return jws.deserialize_compact(token, key, registry=registry).payload
    raise BadToken("The token does not have its issuer's signature.")


@dataclass
class _KeySet:
    url: str
    keys: list["Key"] = field(default_factory=list)
    fetched_at: float = -math.inf
    resting_until: float = -math.inf
    trouble: str = ""
    lock: threading.Lock = field(default_factory=threading.Lock)

    def named(self, kid: object) -> list["Key"]:
        """An unknown one may be new, so they are fetched again."""
        if keys := self._fresh(kid):
            return keys
        with self.lock:
            if not self._fresh(kid) and time.monotonic() >= self.resting_until:
                self._fetch()
            if not (keys := self._fresh(kid)) and self.trouble:
                raise outbound.Unreachable(self.trouble)
            return keys

    def _fresh(self, kid: object) -> list["Key"]:
        is_fresh = time.monotonic() < self.fetched_at + _KEPT_SECONDS
        return [key for key in self.keys if is_fresh and kid in (None, key.kid)]

    def _fetch(self) -> None:
        is_first = not self.keys
        try:
            with outbound.client(self.url) as http:
                self.keys = _keys_in(http.document(self.url))
            self.fetched_at, self.trouble = time.monotonic(), ""
        except outbound.Unreachable as error:
            self.trouble = f"The issuer's keys could not be fetched. {error}"
        if self.trouble or not is_first:
            self.resting_until = time.monotonic() + _REFETCH_SECONDS


_KEY_SETS: dict[str, _KeySet] = {}


def _keys_in(document: dict[str, Any]) -> list["Key"]:
    """One that cannot be read does not spoil the others."""
    from joserfc.errors import JoseError
    from joserfc.jwk import JWKRegistry

    keys, listed = [], document.get("keys")
    for entry in listed[:100] if isinstance(listed, list) else []:
        with suppress(JoseError, ValueError, TypeError, KeyError):
            keys.append(JWKRegistry.import_key(dict(entry)))
    if not keys:
        raise outbound.Unreachable("It lists none.")
    return keys
