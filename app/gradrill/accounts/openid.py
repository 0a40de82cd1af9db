"""OpenID Connect's code flow with PKCE: what we say to a provider, and what we believe of it."""

import hashlib
import time
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from gradrill.accounts import id_tokens
from gradrill.accounts.models import Aim, Endpoints, Person, Provider
from gradrill.accounts.tokens import RECENT
from gradrill.base import outbound
from gradrill.base.digests import digest_of
from gradrill.base.errors import Forbidden, Invalid

GOOGLE = "https://accounts.google.com"
CALLBACK = "/sso/callback"

_WELL_KNOWN = "/.well-known/openid-configuration"


class _Configuration(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = []


def discover(typed: str) -> tuple[str, Endpoints]:
    """The issuer as it spells itself, and its addresses."""
    base = typed.removesuffix(_WELL_KNOWN).rstrip("/")
    try:
        with outbound.client(base) as http:
            found = msgspec.convert(http.document(base + _WELL_KNOWN), _Configuration)
    except (outbound.Unreachable, msgspec.ValidationError) as error:
        reason = str(error).rstrip(".")
        raise Invalid(f"No OpenID Connect provider was found at that issuer. {reason}.") from None
    if "{tenantid}" in found.issuer:
        raise Invalid(
            "That issuer stands for every organisation at Microsoft. Give your own tenant's: "
            "https://login.microsoftonline.com/TENANT-ID/v2.0."
        )
    if found.issuer.rstrip("/") != base:
        raise Invalid(f"That provider calls itself {found.issuer[:200]}. Give that as the issuer.")
    urls = found.authorization_endpoint, found.token_endpoint, found.jwks_uri
    for url in (*urls, found.userinfo_endpoint or base):
        if outbound.origin(url) != outbound.origin(base):
            outbound.vet(url, like=base)
    takes_basic = "client_secret_post" not in found.token_endpoint_auth_methods_supported or (
        "client_secret_basic" in found.token_endpoint_auth_methods_supported
    )
    return found.issuer, Endpoints(*urls, found.userinfo_endpoint, takes_basic)


@dataclass(frozen=True)
class Trip:
    """One browser's visit to a provider. All that binds the two comes from its cookie's secret."""

    secret: str
    site: str

    @property
    def state(self) -> str:
        return digest_of(self.secret)

    @property
    def nonce(self) -> str:
        return digest_of(f"nonce {self.secret}")

    @property
    def verifier(self) -> str:
        return digest_of(f"verifier {self.secret}")


def authorization_url(provider: Provider, trip: Trip, aim: Aim) -> str:
    challenge = urlsafe_b64encode(hashlib.sha256(trip.verifier.encode()).digest())
    query = {
        "response_type": "code",
        "scope": "openid email profile",
        "client_id": provider.client_id,
        "redirect_uri": trip.site + CALLBACK,
        "state": trip.state,
        "nonce": trip.nonce,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    if aim != "log in":  # whoever used the provider in this browser long ago will not do
        query["max_age"] = str(RECENT.seconds)
    if aim == "confirm":
        query["prompt"] = "login"
    if provider.domain:
        query["hd"] = provider.domain  # only a hint, so the claim is checked too
    url = provider.endpoints.authorization
    return url + ("&" if "?" in url else "?") + urlencode(query)


def spellings(provider: Provider) -> set[str]:
    """Google sometimes leaves out the scheme."""
    bare = provider.issuer.partition("://")[2]
    return {provider.issuer, bare} if provider.issuer == GOOGLE else {provider.issuer}


def redeem(provider: Provider, trip: Trip, code: str) -> tuple[Person, bool]:
    """Who they are, and whether the provider merely remembered them from some time ago."""
    endpoints = provider.endpoints
    with outbound.client(endpoints.token, endpoints.userinfo or endpoints.token) as http:
        granted = _exchange(http, provider, trip, code)
        claims = id_tokens.verified(
            str(granted.get("id_token")),
            issuers=spellings(provider),
            client_id=provider.client_id,
            keys_url=endpoints.keys,
            nonce=trip.nonce,
        )
        if provider.domain and _text(claims, "hd").lower() != provider.domain:
            raise Forbidden(f"Only accounts at {provider.domain} can log in here. Choose that one.")
        about = claims
        if "email" not in claims and endpoints.userinfo:
            about = _user_info(http, endpoints.userinfo, granted, claims["sub"]) or claims
    # Entra lets people edit their address, and has a claim of its own for one that it has checked.
    proofs = about.get("email_verified"), about.get("xms_edov")
    person = Person(
        provider.issuer,
        claims["sub"],
        provider.name,
        name=(_text(claims, "name") or _text(about, "name"))[:200],
        email=_text(about, "email")[:300] or None,
        is_email_proved=any(proof in (True, "true", "1") for proof in proofs),
    )
    then = claims.get("auth_time")
    return person, isinstance(then, int | float) and then < time.time() - RECENT.seconds


def _exchange(http: outbound.Client, provider: Provider, trip: Trip, code: str) -> dict[str, Any]:
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": trip.site + CALLBACK,
        "code_verifier": trip.verifier,
    }
    client = {"client_id": provider.client_id, "client_secret": provider.client_secret}
    if provider.endpoints.takes_basic:
        basic = tuple(quote(value, safe="") for value in client.values())
        reply = http.request("POST", provider.endpoints.token, data=form, auth=basic)
    else:
        reply = http.request("POST", provider.endpoints.token, data=form | client)
    if reply.status_code not in (200, 400, 401):
        raise outbound.Unreachable(f"{provider.name} answered with status {reply.status_code}.")
    granted = {} if reply.status_code == 401 else outbound.json_of(reply)
    if reply.status_code == 200 and "error" not in granted:
        return granted
    if granted.get("error") == "invalid_grant":
        raise Forbidden(f"{provider.name} says that this log-in has expired, or has been used.")
    raise Forbidden(
        f"{provider.name} does not accept this site's client id and secret. "
        "The site's administrator needs to correct them."
    )


def _user_info(
    http: outbound.Client, url: str, granted: dict[str, Any], subject: str
) -> dict[str, Any]:
    """Empty if it cannot be had, since the ID token has already said who they are."""
    with suppress(outbound.Unreachable, UnicodeError):
        about = http.document(url, {"Authorization": f"Bearer {_text(granted, 'access_token')}"})
        if about.get("sub") == subject:
            return about
    return {}


def _text(claims: dict[str, Any], name: str) -> str:
    return value if isinstance(value := claims.get(name), str) else ""
