"""The server's one HTTP client. It contacts only what an administrator has registered."""

import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from pydantic import AfterValidator, Field

from gradrill.base.errors import Forbidden, Invalid, Unavailable

if TYPE_CHECKING:  # most servers never need it, so it is imported when it is first used
    import httpx2

STEP_SECONDS, WHOLE_SECONDS = 10, 30
MAX_BYTES = 10 * 2**20

_HOST_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.-_:")
_PUBLIC, _PRIVATE, _LOOPBACK, _NEVER = range(4)


class Unreachable(Unavailable):
    """No usable answer came. One may if it is asked again."""


class Unregistered(Forbidden):
    """Nothing was sent."""


class Client:
    def __init__(self, http: "httpx2.Client", origins: set[str]) -> None:
        self._http, self._origins = http, origins

    def request(self, method: str, url: str, **options: Any) -> "httpx2.Response":
        """The whole response, of any status. `options` are httpx's. No redirect is followed."""
        import httpx2

        if (where := origin(url)) not in self._origins:
            raise Unregistered(f"{where} is not an address that an administrator has registered.")
        deadline, body = time.monotonic() + WHOLE_SECONDS, bytearray()
        try:
            with self._http.stream(method, url, **options) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise Unreachable(f"{where} sent more than {MAX_BYTES // 2**20} MiB.")
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except httpx2.TimeoutException:
            raise Unreachable(f"{where} took too long to answer.") from None
        except httpx2.HTTPError as error:
            reason = f" ({error})" if isinstance(error, httpx2.ConnectError) else ""
            raise Unreachable(f"{where} could not be reached{reason}.") from None
        # None was asked for, and a small body can unpack to any size.
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code,
            headers=response.headers,
            content=bytes(body),
            request=response.request,
        )

    def document(self, url: str, headers: Mapping[str, str] | None = None) -> dict[str, Any]:
        response = self.request("GET", url, headers=headers)
        if response.status_code != 200:
            raise Unreachable(f"{url} answered with status {response.status_code}.")
        return json_of(response)


@contextmanager
def client(*registered: str) -> Iterator[Client]:
    """It can reach the origins of these addresses, and nothing else."""
    import httpx2

    origins = set(map(origin, registered))
    with httpx2.Client(
        headers={
            "User-Agent": _user_agent(),
            "Accept": "application/json",
            "Accept-Encoding": "identity",
        },
        timeout=STEP_SECONDS,
        verify=_tls(),
        mounts={"http://": None},  # that is this machine, which a proxy would take for itself
    ) as http:
        yield Client(http, origins)


def json_of(response: "httpx2.Response") -> dict[str, Any]:
    try:
        return msgspec.json.decode(response.content, type=dict[str, Any])
    except (ValueError, RecursionError):
        raise Unreachable(f"{response.url.host} did not answer with a JSON object.") from None


def origin(url: str) -> str:
    """Such as `https://example.org:8443`. It is safe to put in a header."""
    parsed = _parsed(url)
    usual_port = ":443" if parsed.scheme == "https" else ":80"
    return f"{parsed.scheme}://{parsed.netloc.decode().removesuffix(usual_port)}"


def vet(url: str, *, like: str) -> None:
    """For an address that no administrator typed. It may be no more private than one that was."""
    import httpx2

    reach = max(_reaches(_parsed(url)), default=None)
    if reach is None:
        raise Invalid(f"{origin(url)} could not be found.")
    if reach == _NEVER or (reach and reach > min(_reaches(httpx2.URL(like)), default=_PUBLIC)):
        raise Invalid(f"{origin(url)} is a private address, which this server will not contact.")


def _parsed(url: str) -> "httpx2.URL":
    """By the parser that will send it, so that the two cannot disagree."""
    import httpx2

    try:
        parsed = httpx2.URL(url)
        host = parsed.raw_host.decode()
        host.encode("idna")  # as a socket will
        is_sound = host and _HOST_CHARACTERS.issuperset(host) and 0 <= (parsed.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        is_sound = False
    if not is_sound or parsed.userinfo:
        raise Invalid("That is not a web address such as https://example.org/path.")
    if parsed.scheme != "https" and not (parsed.scheme == "http" and _is_loopback(host)):
        raise Invalid("An address must start with https://, unless it is on this machine.")
    return parsed


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _reaches(url: "httpx2.URL") -> list[int]:
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        return []
    return [_reach(ip_address(place[0])) for *_, place in found]


def _reach(address: IPv4Address | IPv6Address) -> int:
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_link_local or address.is_multicast or address.is_unspecified:
        return _NEVER
    return _LOOPBACK if address.is_loopback else _PUBLIC if address.is_global else _PRIVATE


def _contactable(url: str) -> str:
    try:
        _parsed(url := url.strip())
    except Invalid as refusal:
        raise ValueError(f"{str(refusal)[0].lower()}{str(refusal)[1:-1]}") from None
    return url


Address = Annotated[str, Field(max_length=2000), AfterValidator(_contactable)]


@cache
def _tls() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


@cache
def _user_agent() -> str:
    return f"Gradrill/{version('gradrill')}"
