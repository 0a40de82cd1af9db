import time
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from gradrill.accounts import directory, identities, openid, resets, tokens
from gradrill.accounts.models import Account, Identity, Person, SignIn, Token
from gradrill.base.database import now
from tests.classroom import ok
from tests.pages import HTML, form_on, parsed, said
from tests.providers import CLIENT, key, query_of

pytestmark = [pytest.mark.long, pytest.mark.database("sqlite")]

EMAIL, PASSWORD = "ada@example.org", "correct horse"
PROVED = {"email": EMAIL, "email_verified": True}


@pytest.fixture
def provider(administrator, issuer):
    """Where a log-in with it starts."""
    given = CLIENT | {"name": "Campus", "issuer": issuer.url}
    return f"/sso/{ok(administrator.post('/api/v1/admin/providers', json=given))['id']}/login"


@pytest.fixture
def arrive(provider, issuer):
    def go(browser, start=provider, **claims):
        url = browser.get(start).headers["location"]
        return browser.get(issuer.grant(url, **claims), headers=HTML)

    return go


@pytest.fixture
def connect(issuer):
    def go(browser, password="", **claims):
        leaving = form_on(browser, "/account", "Connect").send(current=password)
        url = parsed(leaving).select_one("#onward")["href"]
        return browser.get(issuer.grant(url, **claims), headers=HTML)

    return go


def me(browser):
    reply = browser.get("/api/v1/me/data")
    return reply.json() if reply.is_success else None


def signed_up(browser):
    assert browser.post("/signup", data={"email": EMAIL, "password": PASSWORD}).status_code == 303
    return browser


def choosing(browser, arrival):
    return browser.get(arrival.headers["location"], headers=HTML)


def age(context, column):
    with context.database.writing() as session:
        session.execute(update(column.class_).values({column: now() - timedelta(minutes=11)}))


def count(context, model):
    with context.database.reading() as session:
        return session.scalar(select(func.count()).select_from(model))


@pytest.mark.database("sqlite", "postgresql")
def test_a_person_is_their_issuer_and_subject(context, visitor, provider, arrive, issuer):
    context.settings.open_signup = False
    first, again, other = visitor(), visitor(), visitor()
    start = parsed(first.get("/login?next=/today")).select_one("a.provider")["href"]
    assert arrive(first, start, **PROVED).headers["location"] == "/today"
    assert (me(first)["email"], me(first)["name"], me(first)["role"]) == (EMAIL, "Ada", "student")

    away = f"{provider}?next=//example.org"
    assert arrive(again, away, email="admin@example.org", name="Ada L").headers["location"] == "/"
    assert (me(again)["email"], me(again)["name"]) == (EMAIL, "Ada L")
    arrive(other, sub="2", name=None)
    assert me(other)["email"] is None
    assert "Account " in parsed(other.get("/account")).select_one("header p").text
    with context.database.writing() as session:
        namesake = Person("https://elsewhere.test", "1", "Elsewhere", name=EMAIL)
        assert identities.account_for(session, namesake).label == "ada at example.org"
    assert count(context, Account) == 4


def test_only_an_address_that_the_provider_has_checked_is_taken(visitor, arrive, issuer):
    cases = [
        ({}, False),  # as from Entra, where people can edit it
        ({"xms_edov": True}, True),
        ({"xms_edov": False}, False),
        ({"email_verified": "true"}, True),
        ({"email_verified": "false"}, False),
        ({"email_verified": True, "email": "no address"}, False),
        ({"email_verified": True, "email": ["a@example.org"], "name": {}}, False),
    ]
    for n, (claims, is_taken) in enumerate(cases):
        arrive(browser := visitor(), sub=str(n), **{"email": f"P{n}@example.org"} | claims)
        assert me(browser)["email"] == (f"p{n}@example.org" if is_taken else None), claims

    issuer.user_info = {"sub": "told apart"} | PROVED
    arrive(browser := visitor(), sub="someone else")
    assert me(browser)["email"] is None
    arrive(browser := visitor(), sub="told apart")
    assert me(browser)["email"] == EMAIL


@pytest.mark.database("sqlite", "postgresql")
def test_an_address_alone_never_opens_an_account(context, visitor, arrive):
    owner, browser, stranger = signed_up(visitor()), visitor(), visitor()
    page = choosing(stranger, arrive(stranger, sub="stranger", **PROVED))
    assert not me(stranger)
    assert visitor().get(page.url, headers=HTML).status_code == 403
    refused = form_on(stranger, page, "Connect it").send(password="a guess")
    assert "not that account's password" in said(refused)
    form_on(stranger, refused, "Start a separate").send()
    assert me(stranger)["email"] is None
    assert me(owner)["identities"] == []

    page = choosing(browser, arrive(browser, **PROVED))
    assert form_on(browser, page, "Connect it").send(password=PASSWORD).status_code == 303
    assert me(browser) == me(owner)
    assert [identity["subject"] for identity in me(owner)["identities"]] == ["1"]
    with context.database.reading() as session:
        assert not directory.find(session, EMAIL).signed_up

    browser = visitor()
    page = choosing(browser, arrive(browser, sub="3", email="admin@example.org"))
    assert not parsed(page).select("[type=password]")
    state = query_of(str(page.url))["state"]
    assert browser.post("/sso/choose", data={"state": state}).status_code == 403


@pytest.mark.parametrize("by_operator", [False, True])
def test_proof_of_the_mailbox_shuts_out_whoever_signed_up_with_it(
    context, visitor, arrive, connect, by_operator
):
    squatter = signed_up(visitor())
    connect(squatter, PASSWORD, sub="squatter")
    token = ok(squatter.post("/api/v1/tokens", json={}))["token"]
    assert me(squatter)["identities"]
    if by_operator:
        _, secret = directory.admit(context.database, EMAIL, None, promote=False, reclaim=True)
    else:
        secret = query_of(resets.reset_link(context.database, context.settings, EMAIL))["token"]
    (owner := visitor()).post("/password", data={"token": secret, "password": "a new password"})

    assert (me(owner)["identities"], me(owner)["name"], me(squatter)) == ([], "", None)
    assert visitor().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).is_error
    assert visitor().post("/login", data={"email": EMAIL, "password": PASSWORD}).is_error
    arrive(squatter, sub="squatter")
    assert me(squatter)["email"] is None


def test_a_bad_answer_gets_a_page_that_offers_another_try(context, visitor, provider, issuer):
    browser = visitor()

    def refused(change=lambda url: url, **claims):
        url = browser.get(f"{provider}?next=/today").headers["location"]
        page = browser.get(change(issuer.grant(url, **claims)), headers=HTML)
        assert page.status_code in (403, 503)
        assert parsed(page).select_one("a.provider")["href"].endswith("next=%2Ftoday")
        return said(page)

    assert "signature" in refused(signer=key("second"))
    assert "expired" in refused(exp=time.time() - 600)
    assert "another application" in refused(aud="other")
    assert "another issuer" in refused(iss="https://elsewhere.test")
    assert "another log-in" in refused(nonce="from an earlier token")
    assert "cannot be read" in refused(reply=(200, {}))
    assert "has been used" in refused(reply=(400, {"error": "invalid_grant"}))
    assert "administrator" in refused(reply=(401, b""))
    assert "status 502" in refused(reply=(502, b"<html>"))
    assert "cancelled" in refused(lambda url: f"{url}&error=access_denied")
    assert refused(lambda url: f"{url}&error=Ring+us") == "Campus could not log you in."
    assert "did not come from" in refused(lambda url: f"{url}&iss=https://elsewhere.test")
    assert (me(browser), count(context, Identity)) == (None, 0)


def test_an_answer_works_once_in_time_and_in_its_own_browser(context, visitor, provider, issuer):
    browser = visitor()
    one, two, late = (issuer.grant(browser.get(provider).headers["location"]) for _ in range(3))
    cookies = dict(browser.cookies)
    assert "another browser" in said(visitor().get(one, headers=HTML))
    assert [browser.get(tab).status_code for tab in (two, one)] == [303, 303]
    assert "still logged in" in browser.get(one, headers=HTML).text

    (copy := visitor()).cookies = cookies
    assert "used already" in said(copy.get(one, headers=HTML))
    age(context, SignIn.expires_at)
    assert "expired" in said(copy.get(late, headers=HTML))
    assert copy.get("/sso/callback?state=%00;").status_code == 403
    assert (me(copy), issuer.asked.count("/token")) == (None, 2)


def test_google_is_held_to_its_domain_in_either_spelling(
    administrator, visitor, issuer, monkeypatch
):
    monkeypatch.setattr(openid, "GOOGLE", issuer.url)
    issuer.configuration = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    given = CLIENT | {"name": "Google", "issuer": issuer.url}
    assert "domain" in administrator.post("/api/v1/admin/providers", json=given).json()["detail"]
    id = ok(administrator.post("/api/v1/admin/providers", json=given | {"domain": "Uni.test"}))[
        "id"
    ]

    def status(**claims):
        url = (browser := visitor()).get(f"/sso/{id}/login").headers["location"]
        assert (query_of(url)["hd"], query_of(url)["tenant"]) == ("uni.test", "1")
        return browser.get(issuer.grant(url, **claims)).status_code

    assert status(email="ada@uni.test", email_verified=True) == status(hd="other.test") == 403
    assert status(hd="uni.test") == status(hd="uni.test", iss=issuer.url[7:]) == 303
    assert CLIENT.items() <= issuer.form.items()


def test_connecting_needs_proof_and_takes_nobodys_log_in(visitor, arrive, connect, issuer):
    arrive(visitor(), sub="taken")
    browser = signed_up(visitor())
    assert form_on(browser, "/account", "Connect").send(current="a guess").status_code == 422
    assert "another account" in said(connect(browser, PASSWORD, sub="taken"))
    assert connect(browser, PASSWORD).headers["location"] == "/account"
    assert form_on(browser, "/account", "Disconnect").send(current="a guess").status_code == 422
    assert form_on(browser, "/account", "Disconnect").send(current=PASSWORD).status_code == 303

    leaving = form_on(browser, "/account", "Connect").send(current=PASSWORD)
    browser.post("/logout")
    back = issuer.grant(parsed(leaving).select_one("#onward")["href"])
    assert "logged out" in said(browser.get(back, headers=HTML))


@pytest.mark.database("sqlite", "postgresql")
def test_with_no_password_one_confirms_by_logging_in_again(context, visitor, arrive):
    arrive(browser := visitor(), auth_time=time.time() - 3600, **PROVED)
    assert browser.post("/account/delete").status_code == 403
    arrive(browser)
    stale = form_on(browser, "/account", "Delete everything")
    age(context, Token.created_at)
    arrive(visitor())  # in another browser
    assert "log in again with Campus" in said(stale.send())
    assert browser.post("/account/storage").status_code == 403
    assert browser.post("/account/password", data={"password": PASSWORD}).status_code == 403

    again = parsed(browser.get("/account")).select_one("a.provider")["href"]
    assert query_of(browser.get(again).headers["location"])["prompt"] == "login"
    assert "not the log-in" in said(arrive(browser, again, sub="someone else"))
    assert "did not ask" in said(arrive(browser, again, auth_time=time.time() - 3600))
    arrive(browser, again, auth_time=time.time())
    assert form_on(browser, "/account/storage", "Delete it").send().status_code == 303
    assert form_on(browser, "/account", "Delete everything").send().status_code == 303
    assert [count(context, model) for model in (Account, Identity, SignIn)] == [1, 0, 0]


def test_a_last_way_in_and_a_platforms_cannot_be_disconnected(context, visitor, arrive):
    arrive(browser := visitor(), **PROVED)

    def disconnect(identity):
        return browser.post("/account/identities/delete", data={"identity": identity.id})

    with context.database.reading() as session:
        own = session.scalar(select(Identity))
    assert "only way" in said(disconnect(own))
    with context.database.writing() as session:
        account = directory.find(session, EMAIL)
        launched = identities.link(session, account, Person("lti:1", "1", "Canvas"))
    assert "cannot be disconnected" in said(disconnect(launched))
    assert disconnect(own).status_code == 303
    age(context, Token.created_at)
    assert "open Gradrill again from Canvas" in browser.get("/account").text


def test_with_passwords_off_one_can_claim_a_place_and_get_a_token(context, visitor, author, arrive):
    context.settings.passwords = False
    id = ok(author.post("/api/v1/courses", json={"title": "ML", "time_zone": "UTC"}))["id"]
    person = {"name": "Ada", "email": EMAIL}
    link = ok(author.post(f"/api/v1/courses/{id}/members", json=person))["invitation"]
    browser, typed = visitor(), {"email": EMAIL, "password": PASSWORD}
    for path in ("/login", "/signup", link):
        assert not parsed(browser.get(path)).select("[type=password]")
        assert "no passwords" in said(browser.post(path, data=typed, headers=HTML))

    start = parsed(browser.get(link)).select_one("a.provider")["href"]
    page = arrive(browser, start, email=EMAIL).headers["location"]
    assert me(browser)["courses"] == []
    form_on(browser, page, "Join").send()
    assert [place["status"] for place in me(browser)["courses"]] == ["enrolled"]
    secret = (
        parsed(form_on(browser, "/account", "Create a token").send()).select_one("#secret").text
    )
    assert ok(visitor().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}))
    assert "None" not in parsed(browser.get("/account")).text

    account = parsed(browser.get("/account")).select_one("header code").text
    assert ok(author.post("/api/v1/instructors", json={"id": account}))["role"] == "instructor"


def test_with_passwords_off_an_old_account_can_be_brought_across(
    context, visitor, arrive, connect, monkeypatch
):
    signed_up(visitor())
    context.settings.passwords = False
    browser = visitor()
    page = choosing(browser, arrive(browser, **PROVED))
    form_on(browser, page, "Connect it").send(password=PASSWORD)
    assert me(browser)["email"] == EMAIL
    other = visitor()
    page = choosing(other, arrive(other, sub="knows the password", email=EMAIL))
    assert not parsed(page).select("[type=password]")

    links = {}
    monkeypatch.setattr(resets, "email_link", lambda _, email, link: links.update({email: link}))
    for email in (EMAIL, "admin@example.org"):
        resets.email_reset(context.database, context.settings, email)
    assert list(links) == ["admin@example.org"]
    link = f"/password?token={query_of(links['admin@example.org'])['token']}"
    admin = visitor()
    assert form_on(admin, link, "Log in").send().headers["location"] == "/account"
    connect(admin, sub="admin")
    arrive(later := visitor(), sub="admin")
    assert me(later)["role"] == "administrator"
    with context.database.reading() as session:
        assert not tokens.bearer(session, query_of(link)["token"], "reset")
