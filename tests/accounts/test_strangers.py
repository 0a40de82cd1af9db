"""Whoever signed up with an address, or once knew a password, does not keep a way in."""

import re

import pytest
from click.testing import CliRunner

from gradrill.cli import main
from tests.classroom import ok

FORM = {"email": "ada@example.org", "password": "correct horse"}


@pytest.fixture
def token(data):
    words = ["token", "Ada@example.org", "--data", str(data)]
    return lambda *options: CliRunner().invoke(main, [*words, *options])


@pytest.fixture
def stranger(visitor):
    browser = visitor()
    assert browser.post("/signup", data=FORM).status_code == 303
    return browser


def account_id(client):
    return re.search(r"id <code>(\w+)", client.get("/account").text)[1]


def status_with(visitor, secret):
    headers = {"Authorization": f"Bearer {secret.strip()}"}
    return visitor().get("/api/v1/me", headers=headers).status_code


@pytest.mark.parametrize("options", [(), ("--role", "student")])
def test_no_token_is_given_for_an_account_that_anyone_may_have_made(token, stranger, options):
    refused = token(*options)
    assert (refused.exit_code, refused.stdout, "--reclaim" in refused.stderr) == (2, "", True)
    assert [token("--use-existing").exit_code, token().exit_code] == [0, 0]
    ok(stranger.get("/api/v1/me"))


def test_nor_for_one_made_through_a_link(token, course, visitor):
    link = ok(course.teacher.patch(course.url, json={"join_link": "new"}))["join_link"]
    assert visitor().post(link, data=FORM | {"name": "Ada"}).status_code == 303
    assert token().exit_code == 2


def test_reclaiming_an_account_shuts_the_stranger_out(token, stranger, visitor):
    theirs = ok(stranger.post("/api/v1/tokens", json={}))["token"]
    reclaimed = token("--reclaim")
    assert [status_with(visitor, s) for s in (theirs, reclaimed.stdout)] == [401, 200]
    assert stranger.get("/api/v1/me").status_code == 401
    assert visitor().post("/login", data=FORM).status_code == 401
    link = reclaimed.stderr.partition("token=")[2].split()[0]
    assert visitor().post("/password", data={"token": link, "password": "a new one"}).is_redirect
    assert (status_with(visitor, reclaimed.stdout), token().exit_code) == (200, 0)


def test_changing_a_password_revokes_api_tokens(stranger, visitor):
    secret = ok(stranger.post("/api/v1/tokens", json={}))["token"]
    change = {"current": FORM["password"], "password": "another horse"}
    assert stranger.post("/account/password", data=change).status_code == 303
    assert status_with(visitor, secret) == 401
    ok(stranger.get("/api/v1/me"))


def test_an_address_alone_makes_no_instructor(author, stranger):
    def appoint(**more):
        return author.post("/api/v1/instructors", json={"email": FORM["email"], **more})

    assert [appoint().status_code, appoint(id=account_id(author)).status_code] == [409, 409]
    assert ok(stranger.get("/api/v1/me"))["role"] == "student"
    typed = {"email": FORM["email"], "id": f" {account_id(stranger)} "}
    assert "is now an instructor" in author.post("/account/instructors", data=typed).text
    assert ok(appoint())["role"] == "instructor"
