"""Closed sign-up, password resets, email, and leaving."""

import email
import email.policy
import re
import socket

import pytest
from aiosmtpd.controller import Controller
from pydantic import AnyUrl

from tests.classroom import begin, ok
from tests.support import run, submit, wait_while

PASSWORD = {"password": "correct horse"}


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append(
            (envelope.rcpt_tos, re.search(r"http://\S+", message.get_content())[0], message)
        )
        return "250 OK"


@pytest.fixture
def smtp(context):
    """Configured, but not yet started."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    context.settings.smtp_url = AnyUrl(f"smtp://127.0.0.1:{port}")
    server = Controller(Inbox(), "127.0.0.1", port, ready_timeout=60)
    yield server
    server.stop()


def path_of(link):
    return "/" + link.split("/", 3)[3]


def test_closed_sign_up_still_admits_the_invited(context, course, visitor):
    context.settings.open_signup = False
    form = {"email": "new@example.org"} | PASSWORD
    assert visitor().post("/signup", data=form).status_code == 403
    (place,) = ok(course.upload("name,email\nNew,new@example.org"))["added"]
    browser, link = visitor(), path_of(place["invitation"])
    assert "new@example.org" in browser.get(link).text
    assert browser.post(link, data=form).headers["location"] == f"/courses/{course.id}"
    assert "enrolled as New" in browser.get(f"/courses/{course.id}").text
    assert visitor().post(link, data=form | {"email": "second@example.org"}).status_code == 404
    assert visitor().post("/login", data=form | {"email": "second@example.org"}).status_code == 401


def test_invitations_are_emailed_even_if_the_mail_server_was_down(context, course, smtp, later):
    ok(course.teacher.patch(course.url, json={"title": "ML\r\nBcc: thief@example.org"}))
    roster = "name,email\nA,a@example.org\nGone,gone@example.org\n"
    assert ok(course.upload(roster))["emailed"] == 2
    wait_while(lambda: "Waiting" in str(course.roster()))
    smtp.start()
    later(minutes=6)
    wait_while(lambda: "keep trying" in str(course.roster()))
    assert [m["mail_outcome"] for m in course.roster()] == [
        "Emailed.",
        "The mail server refused this address.",
    ]
    ((to, link, message),) = smtp.handler
    assert (to, message["Bcc"]) == (["a@example.org"], None)
    course.claim({"id": "", "email": "a@example.org", "invitation": link})
    assert ok(course.upload(roster))["emailed"] == 0


def test_a_reset_by_email_works_once_and_shuts_others_out(visitor, student, smtp):
    smtp.start()
    pages = [
        visitor().post("/forgot", data={"email": address}, headers={"Host": "10.0.0.1"})
        for address in ("nobody@example.org", "Student@example.org")
    ]
    assert all("on its way" in page.text for page in pages)
    ((to, link, _),) = smtp.handler
    assert (to, "10.0.0.1" in link) == (["student@example.org"], False)
    form = {"token": link.partition("token=")[2]} | PASSWORD
    assert [visitor().post("/password", data=form).status_code for _ in range(2)] == [303, 404]
    assert student.get("/api/v1/me").status_code == 401
    assert visitor().post("/login", data={"email": to[0]} | PASSWORD).status_code == 303


@pytest.mark.database("sqlite")
def test_an_administrator_issues_a_reset(data, visitor, student):
    link = run("reset-password", "student@example.org", "--data", data).stdout.strip()
    form = {"token": link.partition("token=")[2]} | PASSWORD
    assert visitor().post("/password", data=form).status_code == 303
    assert run("reset-password", "nobody@example.org", "--data", data).returncode == 2


def test_marks_cannot_be_deleted_from_under_a_course(course, visitor, private):
    (place,) = ok(course.upload("name,email\nNew,new@example.org"))["added"]
    browser = visitor()
    browser.post(path_of(place["invitation"]), data={"email": "new@example.org"} | PASSWORD)
    browser.member = place["id"]
    (attempt,) = begin(browser, homework := course.set("slope"))
    submit(browser, attempt, "0")
    ok(
        course.teacher.post(
            f"{homework}/scripts/{place['id']}/overrides", json={"points": 1, "reason": "."}
        )
    )
    assert ok(browser.get("/api/v1/me/data"))["courses"][0]["course"] == "ML"
    confirmed = {"current": PASSWORD["password"]}
    assert "Ask to be removed" in browser.post("/account/delete", data=confirmed).text
    course.adjust(browser, removed=True)
    assert browser.post("/account/delete", data=confirmed).status_code == 303
    assert (course.roster(), ok(course.teacher.get(f"{course.url}/insight"))["students"]) == ([], 0)
