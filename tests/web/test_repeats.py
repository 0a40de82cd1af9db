"""A form that is sent twice acts once."""

import inspect
import re
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidTag
from fastapi.testclient import TestClient
from httpx2 import Cookies
from sqlalchemy import func, select, update

import gradrill.web
from gradrill.accounts.models import Token
from gradrill.base import receipts
from gradrill.base.receipts import Receipt
from gradrill.server.application import create_app
from gradrill.web.refilling import with_keys
from tests.classroom import begin, from_now, ok, sitting
from tests.pages import HTML, form_on, forms_in, page_of, parsed, said
from tests.web import test_roles as roles

world = roles.world  # a fixture
NEWCOMER = {"email": "new@example.org", "password": "correct horse"}
COURSE = {"title": "ML", "time_zone": "UTC"}


def count(context, model, **where):
    with context.database.reading() as session:
        return session.scalar(select(func.count()).select_from(model).filter_by(**where))


@pytest.fixture
def browser(visitor):
    client = visitor()
    assert form_on(client, "/signup", "").send(**NEWCOMER).status_code == 303
    return client


@pytest.fixture
def writes(context, monkeypatch):
    """The write transactions that requests open, as against timers and grading."""
    opened, writing = [], context.database.writing

    def noting(*account):
        if "AnyIO" in threading.current_thread().name:
            opened.append(account)
        return writing(*account)

    monkeypatch.setattr(context.database, "writing", noting)
    return opened


def test_every_form_in_every_template_gets_a_key():
    templates = (Path(gradrill.web.__file__).parent / "templates").rglob("*.html")
    tags = [tag for path in templates for tag in re.findall(r"<form\b.*", path.read_text())]
    posted = [tag for tag in tags if re.search(r"method\W+post", tag, re.IGNORECASE)]
    assert len(posted) > 30
    assert [tag for tag in posted if 'name="_key"' not in with_keys(f"{tag}</form>", 0)] == []


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_every_form_that_can_be_reached_acts_once(course, visitor, writes):
    student = course.enrol("a")
    begin(student, course.set("gd-steps"))
    exam = course.set("conv-shape", time_limit_seconds=60)
    begin(student, exam)
    sitting(student, exam, "/finish", wait=60)
    course.set("gd-steps", title="Not started")
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    samples = NEWCOMER | COURSE | {"name": "N", "reason": "Why.", "points": "1", "days": "1"}
    samples |= {"minutes": "30", "closes_at": from_now(days=2), "problem": "gd-steps", "slug": "x"}

    def walk(client, *pages):
        waiting, kinds = list(pages), set()
        for path in waiting:
            response = client.get(path, headers=HTML, follow_redirects=True)
            if "html" in response.headers["content-type"]:
                yield from forms_in(client, response)
                for link in parsed(response).select("a[href^='/']"):
                    kind = re.sub(r"^/(problems|notes|help|signup)\W.*", r"\1", link["href"])
                    if kind not in kinds:
                        kinds.add(kind)
                        waiting.append(link["href"])

    forms = [*walk(visitor(), link, "/login"), *walk(student, "/"), *walk(course.teacher, "/")]
    acted = set()
    final = ["That is someone else", "Remove", "Delete", "Archive", "Revoke"]
    forms.sort(key=lambda found: [found[0].startswith(words) for words in reversed(final)])
    for label, form in forms:
        typed = {name: samples[name] for name in samples if form.values.get(name) == [""]}
        # Without its number it cannot be stale, whatever the forms before it have done.
        typed |= {"_key": form.values["_key"][0].partition(".")[0], "_confirm": "true"}
        cookies = dict(form.client.cookies)
        first = form.send(**typed)
        if first.status_code < 400 and not first.headers.get("location", "").startswith("/login"):
            writes.clear()
            form.client.cookies = cookies  # a second click does not wait for the first's cookie
            second = form.send(**typed)
            assert not writes, label
            assert (second.status_code, second.content) == (first.status_code, first.content), label
            assert second.headers.get("location") == first.headers.get("location"), label
            acted.add(re.sub(r"[0-9a-f]{20}", "", form.action))
        form.client.cookies = cookies
    assert len(acted) >= 20


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_every_route_that_takes_a_form_acts_once(request, few_seeds, writes, monkeypatch):
    """It goes through the table of all routes, and sends each form twice."""
    send, repeated = TestClient.request, set()

    def twice(client, method, url, **sent):
        is_form = sent.get("json") is None and sent.get("content") is None
        is_ours = url not in ("/lti/login", "/lti/launch")  # a platform's forms have no key
        if method != "POST" or str(url).startswith("/api/") or not (is_form and is_ours):
            return send(client, method, url, **sent)
        added = {"_key": secrets.token_urlsafe(16), "_confirm": "true"}
        sent["data"], cookies = (sent.get("data") or {}) | added, Cookies(client.cookies)
        if (first := send(client, method, url, **sent)).status_code < 400:
            assert writes, url
            writes.clear()
            client.cookies = cookies
            second = send(client, method, url, **sent)
            assert (writes, second.status_code) == ([], first.status_code), url
            assert second.content == first.content, url
            assert second.headers.get("set-cookie") == first.headers.get("set-cookie"), url
            repeated.add(url)
        return first

    monkeypatch.setattr(TestClient, "request", twice)
    walk = roles.test_each_route_admits_whom_it_should_and_tells_nothing_early
    walk(**{name: request.getfixturevalue(name) for name in inspect.signature(walk).parameters})
    assert len(repeated) > 30


def test_copies_that_reach_several_servers_at_once_act_once(context, author):
    form, start = form_on(author, "/courses", "Create"), threading.Barrier(4)

    def send(app):
        client = TestClient(app, "http://localhost", headers=author.headers, follow_redirects=False)
        start.wait()
        return client.post("/courses", data=form.values | COURSE).headers["location"]

    with ThreadPoolExecutor(4) as threads:
        places = set(threads.map(send, [create_app(context), author.app] * 2))
    assert places == {f"/courses/{course['id']}" for course in ok(author.get("/api/v1/courses"))}
    assert len(places) == 1


@pytest.mark.parametrize("is_joining", [False, True])
def test_a_second_click_with_no_session_yet_is_logged_in(course, visitor, is_joining):
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    form = form_on(visitor(), link if is_joining else "/signup", "")
    clients = [visitor(), visitor()]
    with ThreadPoolExecutor(2) as threads:
        typed = form.values | NEWCOMER | {"name": "N"}
        replies = list(threads.map(lambda client: client.post(form.action, data=typed), clients))
    assert [reply.status_code for reply in replies] == [303, 303]
    assert [ok(c.get("/api/v1/me"))["email"] for c in clients] == [NEWCOMER["email"]] * 2
    assert len(course.roster()) == is_joining
    assert form.send(**NEWCOMER | {"name": "N", "password": "another guess"}).status_code >= 400


def test_a_reload_shows_the_same_token_which_is_not_stored(context, browser, data):
    form = form_on(browser, "/account", "Create")
    shown = [re.findall(r"grd_[\w-]{43}", form.send(label="laptop").text) for _ in range(2)]
    assert shown[0] == shown[1] != []
    assert count(context, Token, purpose="api") == 1
    stored = b"".join(path.read_bytes() for path in data.glob("gradrill.sqlite3*"))
    for secret in (shown[0][0], browser.cookies["gradrill_session"], form.values["_key"][0]):
        assert secret.encode() not in stored
    form_on(browser, "/account", "Log out").send()
    afterwards = form.send(label="laptop")
    assert "grd_" not in afterwards.text
    assert "already" in said(afterwards)


def test_logging_in_again_from_the_same_page_works(browser, visitor):
    client = visitor()
    form = form_on(client, "/login", "Log in")
    for _ in range(2):
        form.send(**NEWCOMER)
        assert form_on(client, "/account", "Log out").send().status_code == 303


def test_other_values_a_new_page_or_no_key_make_another(author):
    form = form_on(author, "/courses", "Create")
    form.send(**COURSE)
    form.send(**COURSE | {"title": "Another"})
    form_on(author, "/courses", "Create").send(**COURSE)
    for _ in range(2):
        assert author.post("/courses", data=COURSE).status_code == 303
    assert len(ok(author.get("/api/v1/courses"))) == 5


def test_a_refused_form_can_be_sent_again(course):
    student, work = course.enrol("a"), course.set("gd-steps", opens_at=from_now(minutes=-5))
    form = form_on(student, page_of(work), "Start")
    course.change(work, opens_at=from_now(hours=1))
    assert form.send().status_code == 409
    course.change(work, opens_at=from_now(minutes=-5))
    assert form.send().status_code == 303


def test_a_file_sent_twice_gives_the_same_invitations(course):
    form = form_on(course.teacher, f"/courses/{course.id}/roster", "Import")
    files = {"file": ("class.csv", b"name,email\nA,a@example.org\n")}
    assert form.send(files).text == form.send(files).text


def test_a_form_whose_server_died_before_replying_is_not_acted_on_again(context, author, later):
    form = form_on(author, "/courses", "Create")
    form.send(**COURSE)
    with context.database.writing() as session:
        session.execute(update(Receipt).values(sealed=None))
    later(minutes=1)
    assert "already been acted on" in said(form.send(**COURSE))
    assert len(ok(author.get("/api/v1/courses"))) == 1


def test_receipts_are_bounded_in_number_and_age(context, later, monkeypatch):
    monkeypatch.setattr(receipts, "MAX_RECEIPTS", 3)
    for secret in "abcde":
        receipts.keep(context.database, secret, b"reply", is_claimed=False)
    assert count(context, Receipt) == 3
    later(hours=25)
    receipts.keep(context.database, "f", b"reply", is_claimed=False)
    assert count(context, Receipt) == 1


def test_a_reply_can_be_read_only_with_its_secret(context):
    receipts.keep(context.database, "secret", b"reply", is_claimed=False)
    receipt = receipts.find(context.database, "secret")
    assert receipt.reply("secret") == b"reply"
    with pytest.raises(InvalidTag):
        receipt.reply("another")
