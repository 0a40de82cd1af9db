"""Asks a platform for its rosters and columns, and gives it marks. Says what a failure means."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin, urlsplit

from gradrill.base import outbound
from gradrill.base.database import Database
from gradrill.base.errors import Invalid
from gradrill.lms import keys
from gradrill.lms.models import Registration

if TYPE_CHECKING:
    from httpx2 import Response

_MARKS = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCOPES = _SCORES, _RESULTS, _COLUMNS, _ROSTER = (
    f"{_MARKS}score",
    f"{_MARKS}result.readonly",
    f"{_MARKS}lineitem.readonly",
    "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
)
_MAX_PAGES = 1000
_MAX_WAIT_SECONDS = 3600

# By registration and scope, each with the time at which to renew it.
Tokens = dict[tuple[str, str], tuple[str, float]]


class Failure(Exception):
    """It may pass. The message is for staff."""


class Throttled(Failure):
    def __init__(self, seconds: float) -> None:
        super().__init__("The platform has asked Gradrill to slow down.")
        self.seconds = seconds


class Refused(Failure):
    """Asking again would do no good."""


class Closed(Refused):
    """Nor would asking for anyone else: the column or its course has gone, or is shut."""


@dataclass(frozen=True)
class Services:
    database: Database
    registration: Registration
    http: outbound.Client
    tokens: Tokens

    def send(self, column_url: str, score: Mapping[str, object]) -> None:
        kind = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._ask("POST", _under(column_url, "scores"), _SCORES, kind, json=score)

    def has_result(self, column_url: str, subject: str) -> bool:
        url = _under(column_url, "results", user_id=subject)
        results = self._pages(url, _RESULTS, "lis.v2.resultcontainer")
        return any(str(r.get("userId")) == subject and "resultScore" in r for r in results)

    def columns(self, url: str) -> list[dict[str, Any]]:
        return list(self._pages(url, _COLUMNS, "lis.v2.lineitemcontainer"))

    def roster(self, url: str) -> list[dict[str, Any]]:
        """All of it, or else a failure."""
        return list(self._pages(url, _ROSTER, "lti-nrps.v2.membershipcontainer", "members"))

    def _pages(self, url: str, scope: str, kind: str, field: str = "") -> Iterator[dict[str, Any]]:
        seen = {url}
        while True:
            reply = self._ask("GET", url, scope, {"Accept": f"application/vnd.ims.{kind}+json"})
            rows = object_in(reply).get(field) if field else _json(reply)
            if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise Failure("The platform's answer could not be read.")
            yield from rows
            if not (link := reply.links.get("next")):
                return
            following = urljoin(url, link["url"])
            if urlsplit(following)[:2] != urlsplit(url)[:2]:
                raise Refused("The platform put its next page at another address.")
            if following in seen or len(seen) >= _MAX_PAGES:
                raise Refused("The platform's pages have no end.")
            seen.add(url := following)

    def _ask(
        self, method: str, url: str, scope: str, headers: dict[str, str], **body: Any
    ) -> "Response":
        def ask() -> "Response":
            bearer = {"Authorization": f"Bearer {self._token(scope)}"}
            return self._request(method, url, headers=headers | bearer, **body)

        # A platform may drop a token early. Open edX then answers 403.
        if (reply := ask()).status_code in (401, 403):
            del self.tokens[self.registration.id, scope]
            reply = ask()
        if not reply.is_success:
            raise _failure(reply)
        return reply

    def _token(self, scope: str) -> str:
        """One for each scope, since a platform may refuse them all for one that it withholds."""
        registration = self.registration
        token, renewal = self.tokens.get((registration.id, scope), ("", 0))
        if token and time.monotonic() < renewal:
            return token
        client, url = registration.client_id, registration.token_url
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": keys.signed(
                self.database, {"iss": client, "sub": client, "aud": url}
            ),
            "scope": scope,
        }
        reply = self._request("POST", url, data=form)
        given = object_in(reply)
        token, seconds = str(given.get("access_token") or ""), given.get("expires_in")
        if not reply.is_success or not re.fullmatch(r"[!-~]+", token):
            raise Failure(f"Gradrill was not let in. {said(reply)}")
        seconds = min(seconds, 3600) if isinstance(seconds, int | float) else 300
        self.tokens[registration.id, scope] = token, time.monotonic() + 0.9 * seconds
        return token

    def _request(self, method: str, url: str, **options: Any) -> "Response":
        try:
            reply = self.http.request(method, url, **options)
        except outbound.Unreachable as error:
            raise Failure(str(error)) from None
        except (outbound.Unregistered, Invalid) as error:
            raise Closed(f"{error} Tell Gradrill's administrator.") from None
        status = reply.status_code
        if status == 429 or (status == 403 and "rate limit" in reply.text.lower()):
            wait = reply.headers.get("retry-after", "")
            raise Throttled(min(float(wait), _MAX_WAIT_SECONDS) if wait.isdecimal() else 0)
        return reply


@contextmanager
def services_of(
    database: Database, registration: Registration, tokens: Tokens
) -> Iterator[Services]:
    with outbound.client(*registration.origins) as http:
        yield Services(database, registration, http, tokens)


def said(reply: "Response") -> str:
    """Its words, unless it sent a whole page."""
    is_page = "html" in reply.headers.get("content-type", "")
    words = " ".join(_words(_json(reply)) or ([] if is_page else reply.text.split()))
    return (
        f"The platform answered {reply.status_code}: {words[:300] or reply.reason_phrase}".rstrip(
            ". :"
        )
        + "."
    )


def object_in(reply: "Response") -> dict[str, Any]:
    found = _json(reply)
    return found if isinstance(found, dict) else {}


def _json(reply: "Response") -> object:
    try:
        return reply.json()
    except (ValueError, RecursionError):
        return None


def _words(value: object, depth: int = 4) -> list[str]:
    """Each platform has its own shape of error. Some have a message, and some only fields."""
    if isinstance(value, dict):
        value = value.get("message") or value.get("reason") or list(value.values())
    if isinstance(value, list) and depth:
        return [word for item in value for word in _words(item, depth - 1)]
    return value.split() if isinstance(value, str) else []


def _failure(reply: "Response") -> Failure:
    status, words = reply.status_code, said(reply)
    # Each try has a later timestamp, so a quarrel over that will pass.
    if status in (401, 408, 409) or status >= 500 or "timestamp" in words.lower():
        return Failure(words)
    is_for_all = status not in (400, 422) or re.search("concluded|unpublished", words)
    return Closed(words) if is_for_all else Refused(words)


def _under(column_url: str, name: str, **asked: str) -> str:
    """Moodle's has a query."""
    url = urlsplit(column_url)
    query = "&".join(filter(None, [url.query, urlencode(asked)]))
    return url._replace(path=f"{url.path.rstrip('/')}/{name}", query=query).geturl()
