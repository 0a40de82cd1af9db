"""A launch, from the platform's first request to a token that has been checked and spent.

The browser keeps a secret in a cookie. The state is made from that, and the nonce from the state,
so a log-in stores nothing. Storing the nonce spends both, and gives the page a ticket with which
to go on. A state and a ticket each start with the id of their registration.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode, urlsplit

from pydantic import ValidationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.accounts import id_tokens
from gradrill.accounts.identities import Person
from gradrill.base import outbound
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import Conflict, Forbidden, Invalid
from gradrill.lms.messages import Message
from gradrill.lms.models import Connection, Launch, Registration

LOGIN = timedelta(minutes=10)  # from the log-in to the launch
LIFETIME = timedelta(hours=1)  # of a ticket. No token as old as that is taken.
AGAIN = "Go back to your course, reload its page, and open the link again."

_TELL = "Tell Gradrill's administrator."


@dataclass(frozen=True)
class Login:
    """Where the browser goes next, and what it must keep until it comes back."""

    url: str
    state: str
    secret: str


@dataclass(frozen=True)
class Arrival:
    """A launch that is under way."""

    launch: Launch
    message: Message
    connection: Connection | None

    @property
    def person(self) -> Person:
        platform, message = self.launch.registration.platform, self.message
        email = message.email or None
        return Person(platform.realm, message.subject, platform.name, message.full_name, email)


def registration_for(session: Session, issuer: str, client_id: str) -> Registration:
    """A platform need not name the client, if it has only one."""
    query = select(Registration).filter_by(issuer=issuer)
    found = session.scalars(query.filter_by(client_id=client_id) if client_id else query).all()
    if len(found) != 1:
        raise Forbidden(
            f"This platform is not registered with Gradrill. {_TELL} Its issuer is "
            f"“{issuer[:255]}”, and its client ID is “{client_id[:255]}”."
        )
    return found[0]


def registration_in(session: Session, state_or_ticket: str) -> Registration | None:
    return session.get(Registration, state_or_ticket.partition(".")[0])


def log_in(site: str, registration: Registration, hint: str, message_hint: str) -> Login:
    if not hint:
        raise Invalid(f"The platform did not say who you are. {AGAIN}")
    secret = secrets.token_urlsafe(32)
    state = _state(registration, secret)
    asked = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": f"{site}/lti/launch",
        "login_hint": hint,
        "state": state,
        "nonce": digest_of(state),
    } | ({"lti_message_hint": message_hint} if message_hint else {})
    url = urlsplit(registration.authorisation_url)
    query = "&".join(filter(None, [url.query, urlencode(asked)]))
    return Login(url._replace(query=query).geturl(), state, secret)


def launch(database: Database, state: str, token: str, secret: str) -> tuple[str, Message]:
    """The ticket, and what the platform said. `secret` is empty if the browser has none."""
    with database.reading() as session:
        registration = registration_in(session, state)
    if not registration or not token:
        raise Forbidden(f"This launch is out of date. {AGAIN}")
    message = _verified(registration, token, nonce := digest_of(state))
    is_bound = state == _state(registration, secret)
    # Choosing logs nobody in, so it can do without the cookie, which a frame may not be allowed.
    if not is_bound and not message.is_choosing:
        raise Forbidden(
            "This launch has been used, or began in another browser, or this browser keeps no "
            f"cookies for Gradrill. {AGAIN}"
        )
    _check(registration, message)
    ticket = f"{registration.id}.{secrets.token_urlsafe(32)}"
    with database.writing() as session:
        if session.scalar(select(Launch.id).filter_by(nonce=nonce)):
            raise Forbidden(f"This launch has been used already. {AGAIN}")
        spent = Launch(id=digest_of(ticket), nonce=nonce, registration_id=registration.id)
        spent.message, spent.is_bound = message.model_dump(), is_bound
        spent.expires_at = now() + LIFETIME
        session.add(spent)
    return ticket, message


def arrival(session: Session, ticket: str, *, bound: bool = True) -> Arrival:
    found = session.get(Launch, digest_of(ticket))
    if not found or not found.message or found.expires_at < now() or (bound and not found.is_bound):
        raise Forbidden(f"This launch is over. {AGAIN}")
    message = Message.model_validate(found.message)
    where = {"platform_id": found.registration.platform_id, "context": message.context}
    return Arrival(found, message, session.scalar(select(Connection).filter_by(**where)))


def forget_old(database: Database) -> None:
    old = Launch.expires_at < now()
    with database.reading() as session:
        if not session.scalar(select(Launch.id).where(old).limit(1)):
            return
    with database.writing() as session:
        session.execute(delete(Launch).where(old))


def _state(registration: Registration, secret: str) -> str:
    return f"{registration.id}.{digest_of(secret)}" if secret else ""


def _verified(registration: Registration, token: str, nonce: str) -> Message:
    try:
        claims = id_tokens.verified(
            token,
            issuers=[registration.issuer],
            client_id=registration.client_id,
            keys_url=registration.keys_url,
            nonce=nonce,
        )
    except id_tokens.BadToken as error:
        raise Forbidden(f"{error} {AGAIN} If this happens again, tell your instructor.") from None
    except outbound.Unreachable as error:
        raise outbound.Unreachable(f"{error} Wait a minute. {AGAIN}") from None
    if claims["iat"] < (now() - LOGIN).timestamp():
        raise Forbidden(f"This launch is out of date. {AGAIN}")
    try:
        return Message.model_validate(claims, by_name=False)
    except ValidationError as error:
        claim = " ".join(str(part).rpartition("/")[2] for part in error.errors()[0]["loc"])
        raise Invalid(f"The launch's “{claim}” is not as LTI 1.3 has it. {_TELL}") from None


def _check(registration: Registration, message: Message) -> None:
    if registration.deployments and message.deployment not in registration.deployments:
        raise Forbidden(f"The deployment “{message.deployment}” is not registered. {_TELL}")
    if not message.context:
        raise Invalid("This link is not in a course. Open Gradrill from inside one.")
    if message.is_test_user:
        raise Conflict(
            "The test student has no place on the roster, and gets no marks. Leave Student View, "
            "open this link as yourself, and choose “View as a student”."
        )
    if not message.role:
        raise Forbidden("Only this course's students and teaching staff can open Gradrill.")
    if not message.is_choosing:
        if not message.link:
            raise Invalid(f"The launch does not say which link was opened. {_TELL}")
    elif "ltiResourceLink" not in message.accepts or not message.return_url:
        raise Invalid("A link to Gradrill cannot be put here. Add it as an assignment or activity.")
    elif (origin := outbound.origin(message.return_url)) not in registration.origins:
        raise Forbidden(f"{origin} is not an address of {registration.platform.name}. {_TELL}")
