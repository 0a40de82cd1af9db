"""Dynamic registration, in which a platform and Gradrill exchange their details by themselves.

Whoever has the link names the address of a configuration. So it works once, and everything that it
leads to must be at an address that the administrator has given for that platform.
"""

import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base import outbound
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import Conflict, Forbidden, Invalid, NotFound
from gradrill.base.fields import validated
from gradrill.lms import platforms, services
from gradrill.lms.models import Platform
from gradrill.lms.schemas import RegistrationIn

LIFETIME = timedelta(days=7)

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_CANVAS = "https://canvas.instructure.com/lti/"
_ENDPOINTS = {
    "issuer": "issuer",
    "authorisation_url": "authorization_endpoint",
    "token_url": "token_endpoint",
    "keys_url": "jwks_uri",
}


def invite(site: str, database: Database, account: Account, id: str) -> str:
    """A new link, in place of any that the platform had."""
    code = secrets.token_hex(16)
    with database.writing() as session:
        platform = platforms.platform_for(session, account, id)
        platform.invitation, platform.invited_until = digest_of(code), now() + LIFETIME
    return f"{site}/lti/register/{code}"


def invited_by(session: Session, code: str) -> Platform:
    valid = select(Platform).filter_by(invitation=digest_of(code))
    if not (platform := session.scalar(valid.where(Platform.invited_until > now()))):
        raise NotFound(
            "This registration link has been used, or has expired. "
            "Ask Gradrill's administrator for another."
        )
    return platform


def register(site: str, database: Database, code: str, url: str, token: str) -> None:
    with database.reading() as session:
        platform = invited_by(session, code)
    if not (token.isascii() and token.isprintable()):
        raise Invalid("The platform's registration token cannot be read. Start again there.")
    bearer = {"Authorization": f"Bearer {token}"} if token else {}
    _require_listed(platform, url, "configuration")
    with outbound.client(*platform.addresses) as http:
        found = http.document(url, headers=bearer)
        for name in (*_ENDPOINTS.values(), "registration_endpoint"):
            _require_listed(platform, found.get(name), name.replace("_", " "))
        offered = found.get("scopes_supported")
        scopes = [s for s in services.SCOPES if not isinstance(offered, list) or s in offered]
        reply = http.request(
            "POST", found["registration_endpoint"], headers=bearer, json=_tool(site, scopes)
        )
    if not reply.is_success:
        raise Conflict(f"{services.said(reply)} Start the registration again, on the platform.")
    made = services.object_in(reply)
    tool = made.get(_TOOL)
    deployment = (tool if isinstance(tool, dict) else {}).get("deployment_id")
    details = {ours: found[theirs] for ours, theirs in _ENDPOINTS.items()} | {
        "client_id": str(made.get("client_id") or ""),
        "deployments": [str(deployment)] if deployment else [],
    }
    with database.writing() as session:
        platform = invited_by(session, code)
        platforms.keep(session, platform, validated(RegistrationIn, details))
        platform.invitation = platform.invited_until = None


def _require_listed(platform: Platform, url: object, what: str) -> None:
    if not url or not isinstance(url, str):
        raise Invalid(f"The platform gave no {what}. Register it by hand instead.")
    if (origin := outbound.origin(url)) not in platform.addresses:
        raise Forbidden(
            f"The {what} is at {origin}, which is not an address of {platform.name}. "
            "If it should be, ask Gradrill's administrator to add it, and start again."
        )


def _tool(site: str, scopes: list[str]) -> dict[str, Any]:
    launch = f"{site}/lti/launch"
    opening = {
        "type": "LtiResourceLinkRequest",
        "label": "Gradrill",
        "target_link_uri": launch,
        "placements": ["course_navigation"],
        f"{_CANVAS}display_type": "new_window",
    }
    choosing = {
        "type": "LtiDeepLinkingRequest",
        "label": "Gradrill",
        "target_link_uri": f"{site}/lti/choose",
        "placements": ["assignment_selection", "link_selection"],
    }
    return {
        "application_type": "web",
        "client_name": "Gradrill",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "initiate_login_uri": f"{site}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{site}/lti/jwks",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scopes),
        _TOOL: {
            "domain": urlsplit(site).netloc,
            "description": "Autograded exam practice for machine learning.",
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [opening, choosing],
            f"{_CANVAS}privacy_level": "public",  # or Canvas sends no names
        },
    }
