"""Deep linking: an instructor, in the platform's own page, chooses what a new link will open."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy.orm import Session

from gradrill.accounts import identities
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Forbidden
from gradrill.lms import arriving, keys, launches, links
from gradrill.lms.launches import Arrival
from gradrill.lms.messages import CHOOSING, CLAIM, OPENS
from gradrill.lms.models import Connection

_TIME_TO_SAVE = timedelta(minutes=5)  # the link, on the platform, which then makes its column


@dataclass(frozen=True)
class Choices:
    arrival: Arrival
    targets: links.Targets | None  # None until they have an account, and the course is connected


@dataclass(frozen=True)
class Reply:
    """For the browser to post to the platform."""

    url: str
    token: str


def choices(database: Database, ticket: str) -> Choices:
    with database.writing() as session:
        arrival = launches.arrival(session, ticket, bound=False)
        if not (found := _chooser(session, arrival)):
            return Choices(arrival, None)
        return Choices(arrival, links.Targets.of(session, found[0], found[1].course))


def choose(site: str, database: Database, ticket: str, opens: str) -> Reply:
    with database.writing() as session:
        arrival = launches.arrival(session, ticket, bound=False)
        if not (found := _chooser(session, arrival)):
            raise Conflict(f"This course is not connected to Gradrill. {launches.AGAIN}")
        (account, connection), message = found, arrival.message
        target = links.chosen(session, account, connection.course, opens)
        connection.read_due = min(connection.read_due, now() + _TIME_TO_SAVE)
        item: dict[str, Any] = {
            "type": "ltiResourceLink",
            "title": target.title,
            "url": f"{site}/lti/launch",
            "custom": {OPENS: opens},
            "window": {"targetName": "_blank"},
        }
        if (work := target.assignment) and work.out_of and message.accepts_column is not False:
            column = {"label": work.title, "scoreMaximum": work.out_of, "resourceId": work.id}
            item["lineItem"] = column
    claims = {
        "iss": arrival.launch.registration.client_id,
        "aud": arrival.launch.registration.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": message.version,
        f"{CLAIM}deployment_id": message.deployment,
        f"{CHOOSING}content_items": [item],
    } | ({} if message.data is None else {f"{CHOOSING}data": message.data})
    return Reply(message.return_url or "", keys.signed(database, claims))


def _chooser(session: Session, arrival: Arrival) -> tuple[Account, Connection] | None:
    if not arrival.message.is_choosing or arrival.message.role != "instructor":
        raise Forbidden("Only this course's instructors can add a link to Gradrill.")
    account = identities.find(session, arrival.person.issuer, arrival.person.subject)
    if not account or not arrival.connection:
        return None
    require(arriving.seated(session, arrival, arrival.connection, account), "set work")
    return account, arrival.connection
