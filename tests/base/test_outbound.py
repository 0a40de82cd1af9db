import gzip
import socket
import sys
import threading

import pytest

from gradrill.base import outbound
from gradrill.base.errors import Invalid
from gradrill.base.outbound import Unreachable, Unregistered
from tests.providers import serving
from tests.support import run


def test_it_names_itself_and_returns_any_status():
    def answer(request):
        return 429, {"agent": request.headers["User-Agent"]}, ("Retry-After", "3")

    with serving(answer) as url, outbound.client(f"{url}/any/path") as http:
        reply = http.request("GET", url)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "3")
    assert reply.json()["agent"].startswith("Gradrill/")


def test_it_reaches_no_other_origin_even_by_a_redirect():
    asked = []
    with (
        serving(lambda request: asked.append(request.path) or (200, {})) as other,
        serving(lambda _: (302, {}, ("Location", other))) as url,
        outbound.client(url) as http,
    ):
        with pytest.raises(Unregistered):
            http.request("GET", other)
        with pytest.raises(Unreachable, match="302"):
            http.document(url)
    assert asked == []


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((200, b" " * 2000), "more than"),
        ((200, b"<html>"), "JSON"),
        ((200, []), "JSON"),
        ((200, b'{"a": "\xff"}'), "JSON"),
        ((200, gzip.compress(b"{}" + b" " * 10**5), ("Content-Encoding", "gzip")), "JSON"),
    ],
)
def test_a_reply_that_is_too_large_or_unreadable_is_refused(monkeypatch, reply, reason):
    monkeypatch.setattr(outbound, "MAX_BYTES", 1000)
    with (
        serving(lambda _: reply) as url,
        outbound.client(url) as http,
        pytest.raises(Unreachable, match=reason),
    ):
        http.document(url)


def test_it_gives_up_on_silence_and_on_a_slow_reply(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(outbound, "WHOLE_SECONDS", -1)
    with (
        serving(lambda _: (200, {})) as url,
        outbound.client(url) as http,
        pytest.raises(Unreachable, match="too long"),
    ):
        http.document(url)
    monkeypatch.setattr(outbound, "STEP_SECONDS", 0.02)
    with serving(lambda _: done.wait(60) and (200, {})) as url, outbound.client(url) as http:
        with pytest.raises(Unreachable, match="too long"):
            http.document(url)
        done.set()


def test_an_origin_has_one_spelling():
    assert outbound.origin("HTTPS://Example.ORG:443/a?b#c") == "https://example.org"
    assert outbound.origin("http://[::1]:81/") == "http://[::1]:81"


@pytest.mark.parametrize(
    "url",
    [
        *("", "example.org", "http://example.org", "ftp://localhost", "https://", "https://a..b"),
        *("https://me@example.org", "https://a;b", "https://a b", "https://a\nb", "https://[::1"),
        *("https://example.org:99999", "http://localhost.example.org", "https://\ud800"),
    ],
)
def test_an_unsound_address_is_refused(url):
    with pytest.raises(Invalid):
        outbound.origin(url)


@pytest.mark.parametrize(
    ("found", "trusted", "is_allowed"),
    [
        ("8.8.8.8", "8.8.4.4", True),
        ("10.0.0.1", "10.0.0.2", True),
        ("127.0.0.1", "127.0.0.1", True),
        ("10.0.0.1", "8.8.4.4", False),
        ("8.8.8.8 10.0.0.1", "8.8.4.4", False),
        ("::ffff:127.0.0.1", "10.0.0.2", False),
        ("fe80::1", "127.0.0.1", False),
        ("", "8.8.4.4", False),
    ],
)
def test_a_learnt_address_is_no_more_private_than_a_typed_one(
    monkeypatch, found, trusted, is_allowed
):
    """Nothing is looked up or contacted."""
    hosts = {b"found.test": found, b"trusted.test": trusted}
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *_, **__: [[(ip, 0)] for ip in hosts[host].split()]
    )
    if is_allowed:
        outbound.vet("https://found.test", like="https://trusted.test")
    else:
        with pytest.raises(Invalid):
            outbound.vet("https://found.test", like="https://trusted.test")


@pytest.mark.long
def test_a_server_starts_without_the_libraries_for_other_systems():
    script = """
import sys
from gradrill.server.application import api, pages, routers_in
routers_in(api), routers_in(pages)
print({"httpx2", "joserfc", "authlib"} & set(sys.modules))
"""
    assert run("-c", script, command=sys.executable).stdout.strip() == "set()"
