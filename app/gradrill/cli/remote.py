"""A Gradrill server, as the commands that use its API see it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gradrill.cli.common import Fault
from gradrill.printable import printable

if TYPE_CHECKING:
    import httpx2

_PAUSES = (1, 2, 4, 8, 15, 30)  # seconds, which outlast a restart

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


@contextmanager
def connect(server: str) -> Iterator["httpx2.Client"]:
    """A client whose requests raise Refused or Fault unless they succeed."""
    import httpx2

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
    import httpx2

    for pause in _PAUSES:
        try:
            return request()
        except (httpx2.NetworkError, httpx2.TimeoutException, httpx2.RemoteProtocolError, _Busy):
            click.echo(f"No answer from the server. Trying again in {pause} s.", err=True)
            time.sleep(pause)
    return request()


def _raise_unless_done(response: "httpx2.Response") -> None:
    response.read()
    kind = response.headers.get("content-type", "")
    if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        detail = response.json().get("detail") if "problem+json" in kind else response.reason_phrase
        raise _Busy(printable(f"The server answered {response.status_code}: {detail}"))
    if "json" not in kind and "svg" not in kind:
        raise Fault(f"{response.url} answered {response.status_code}, and not as Gradrill does.")
    if not response.is_success:
        raise Refused(response.status_code, response.json())
