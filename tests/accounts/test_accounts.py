from datetime import timedelta

import pytest
from sqlalchemy import update

from gradrill.accounts import directory, tokens
from gradrill.accounts.models import Token
from gradrill.base.database import now

PASSWORD = "correct horse"


def sign_up(client, email="student@example.org", **form):
    return client.post("/signup", data={"email": email, "password": PASSWORD, **form})


def log_in(client, email="student@example.org", password=PASSWORD, **form):
    return client.post("/login", data={"email": email, "password": password, **form})


def test_signing_up_makes_a_student_whatever_is_asked(visitor):
    browser = visitor()
    cookie = sign_up(browser, " Student@Example.org ", role="instructor").headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert browser.get("/api/v1/me").json() == {"email": "student@example.org", "role": "student"}
    assert sign_up(visitor(), "STUDENT@example.org").status_code == 409


@pytest.mark.parametrize(
    ("form", "message"),
    [({"email": "nobody"}, "email address"), ({"password": "short"}, "from 8 to")],
)
def test_a_bad_sign_up_says_why(visitor, form, message):
    response = sign_up(visitor(), **form)
    assert response.status_code == 422
    assert message in response.text


def test_logging_out_ends_the_session_on_the_server(visitor):
    sign_up(visitor())
    browser, copy = visitor(), visitor()
    assert log_in(browser).status_code == 303
    copy.cookies = browser.cookies
    assert copy.get("/api/v1/me").status_code == 200
    browser.post("/logout")
    assert copy.get("/api/v1/me").status_code == 401


def test_a_session_expires(context, visitor):
    sign_up(browser := visitor())
    with context.database.writing() as session:
        session.execute(update(Token).values(expires_at=now() - timedelta(seconds=1)))
    assert browser.get("/api/v1/me").status_code == 401


def test_guessing_is_throttled_for_that_account_only(visitor):
    sign_up(visitor())
    sign_up(visitor(), "other@example.org")
    assert {log_in(visitor(), password="wrong").status_code for _ in range(10)} == {401}
    refused = log_in(visitor())
    assert refused.status_code == 429
    assert int(refused.headers["Retry-After"]) > 0
    assert log_in(visitor(), "other@example.org").status_code == 303


def test_an_account_with_no_password_cannot_log_in(student, visitor):
    assert log_in(visitor(), password="").status_code == 401


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("/problems/code-pca",) * 2,
        ("//example.org", "/"),
        ("https://example.org", "/"),
        ("/\\x", "/"),
    ],
)
def test_logging_in_leads_only_to_our_own_pages(visitor, wanted, given):
    assert sign_up(visitor(), next=wanted).headers["location"] == given


def test_a_token_works_until_its_owner_revokes_it(context, student, client_for, visitor):
    token = student.post("/api/v1/tokens", json={"label": "CI"}).json()
    script = visitor()
    script.headers["Authorization"] = f"Bearer {token['token']}"
    assert token["token"] not in student.get("/api/v1/tokens").text
    assert not any(
        token["token"].encode() in f.read_bytes() for f in context.settings.data.iterdir()
    )
    assert (
        client_for("other@example.org").delete(f"/api/v1/tokens/{token['id']}").status_code == 404
    )
    assert script.get("/api/v1/me").status_code == 200
    assert student.delete(f"/api/v1/tokens/{token['id']}").status_code == 204
    assert script.get("/api/v1/me").status_code == 401


def test_a_set_password_link_works_once_and_for_nothing_else(context, student, visitor):
    with context.database.writing() as session:
        _, link = tokens.issue(session, directory.find(session, "student@example.org"), "password")
    assert (
        visitor().get("/api/v1/me", headers={"Authorization": f"Bearer {link}"}).status_code == 401
    )
    form = {"token": link, "password": PASSWORD}
    assert [visitor().post("/password", data=form).status_code for _ in range(2)] == [303, 404]
    assert log_in(visitor()).status_code == 303


def test_only_an_instructor_can_make_an_instructor(student, client_for):
    body = {"email": "student@example.org"}
    assert student.post("/api/v1/instructors", json=body).status_code == 403
    assert student.post("/account/instructors", data=body).status_code == 403
    assert student.get("/api/v1/me").json()["role"] == "student"
    client_for("lecturer@example.org", "instructor").post("/api/v1/instructors", json=body)
    assert student.get("/api/v1/me").json()["role"] == "instructor"
