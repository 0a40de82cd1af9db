"""A Gradrill server, as the commands that use its API see it."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, TypeVar

import click
import httpx2

from gradrill.base.printable import printable
from gradrill.cli.common import Fault

_PAUSES = (1, 2, 4, 8, 15, 30)  # seconds, which outlast a restart
_MAX_WAIT = 300  # seconds; a pipeline is not held up for a server that asks for more

Result = TypeVar("Result")

server_option = click.option(
    "--server",
    envvar="GRADRILL_URL",
    show_envvar=True,
    default="http://127.0.0.1:8000",
    show_default=True,
    help="The server's address.",
)


class Refused(click.ClickException):
    def __init__(self, status: int, details: dict[str, Any]) -> None:
        super().__init__(printable(str(details.get("detail"))))
        self.status, self.details = status, details


class _Busy(Fault):
    """The server, or a proxy in front of it, may do better in a while."""

    def __init__(self, message: str, wait: int) -> None:
        super().__init__(message)
        self.wait = wait


@contextmanager
def connect(server: str) -> Iterator[httpx2.Client]:
    """A client whose requests raise Refused or Fault unless they succeed."""
    # Not an option, which would show it to everyone who can list processes.
    if not (token := os.environ.get("GRADRILL_TOKEN", "").strip()) or not token.isascii():
        raise click.UsageError("Set GRADRILL_TOKEN to an API token, from your account page.")
    try:
        with httpx2.Client(
            base_url=f"{server.rstrip('/')}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            event_hooks={"response": [_raise_unless_done]},
        ) as client:
            yield client
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Fault(f"Cannot reach {server}: {error}. See --server.") from None


def persistently(request: Callable[[], Result]) -> Result:
    """For a request that is safe to repeat."""
    for pause in _PAUSES:
        try:
            return request()
        except _Busy as busy:
            if busy.wait > _MAX_WAIT:
                raise Fault(f"{busy.message} It asks for a wait of {busy.wait} s.") from None
            cause, pause = busy.message, max(pause, busy.wait)
        except (httpx2.NetworkError, httpx2.TimeoutException, httpx2.RemoteProtocolError):
            cause = "No answer from the server."
        click.echo(f"{cause} Trying again in {pause} s.", err=True)
        time.sleep(pause)
    return request()


def _raise_unless_done(response: httpx2.Response) -> None:
    response.read()
    kind = response.headers.get("content-type", "")
    if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        detail = response.json().get("detail") if "problem+json" in kind else response.reason_phrase
        message = f"The server answered {response.status_code}: {str(detail).removesuffix('.')}."
        raise _Busy(printable(message), _seconds(response.headers.get("retry-after", "")))
    if "json" not in kind and "svg" not in kind and "content-disposition" not in response.headers:
        raise Fault(f"{response.url} answered {response.status_code}, and not as Gradrill does.")
    if not response.is_success:
        raise Refused(response.status_code, response.json())


def _seconds(retry_after: str) -> int:
    """The header gives a number of seconds, or a date."""
    try:
        if retry_after.isdecimal():
            return int(retry_after)
        return math.ceil((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):  # there is none, or it has no time zone
        return 0
