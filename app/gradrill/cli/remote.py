"""A Gradrill server, as the commands that use its API see it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from gradrill.cli.common import Fault

if TYPE_CHECKING:
    import httpx2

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
        from gradrill.cli.reports import printable

        super().__init__(printable(str(details.get("detail"))))
        self.status, self.details = status, details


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


def _raise_unless_done(response: "httpx2.Response") -> None:
    response.read()
    if "json" not in response.headers.get("content-type", ""):
        raise Fault(f"{response.url} answered {response.status_code}, and not as Gradrill does.")
    if response.is_server_error:
        raise Fault(str(response.json().get("detail")))
    if not response.is_success:
        raise Refused(response.status_code, response.json())
