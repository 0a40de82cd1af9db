import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.forked import ForkedServer
from tests.support import FEW_SEEDS, program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(stocked, tmp_path_factory):
    data = shutil.copytree(stocked, tmp_path_factory.mktemp("server") / "data")
    with ForkedServer(data, seeds=FEW_SEEDS) as server:
        yield server


@pytest.fixture(scope="package")
def browser():
    """Not for the session, since no other event loop can run on this thread meanwhile."""
    with sync_playwright() as playwright:
        quicker = shutil.which("chromium-headless-shell")
        yield playwright.chromium.launch(executable_path=quicker or program("chromium"))


@pytest.fixture
def page(browser, server):
    """Fails the test if a script throws, or anything is fetched from another host."""
    with browser.new_context(base_url=server.url) as context:
        # Chromium turns interception on some time after it is asked to. With it on from the start,
        # a route that a test adds holds for the very next request.
        context.route("**/never-asked-for", lambda route: route.abort())
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        ours = (server.url, "data:")
        context.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        yield context.new_page()
        assert faults == []


@pytest.fixture
def student(page):
    """A page on which someone has just signed up."""
    form = {"email": f"{secrets.token_hex(4)}@example.org", "password": "correct horse"}
    assert page.request.post("/signup", form=form).ok
    return page
