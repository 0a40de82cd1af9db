import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from fastapi.routing import iter_route_contexts
from pydantic import AnyUrl
from sqlalchemy import select, update

from gradrill.accounts import identities
from gradrill.accounts.models import Account, Person, Provider
from gradrill.base.database import now
from gradrill.cli import main
from gradrill.lms.oversight import SendingStatus
from gradrill.work.models.attempts import Submission
from gradrill_graders.sandbox import SandboxError
from tests.accounts.test_access import smtp  # noqa: F401
from tests.classroom import ok
from tests.pages import form_on, parsed, said
from tests.providers import CLIENT
from tests.support import start, submit

pytestmark = [pytest.mark.long, pytest.mark.database("sqlite")]

API = "/api/v1/admin"


def test_the_first_is_made_by_command_and_the_last_must_stay(context, visitor, author, monkeypatch):
    def token(*words):
        return CliRunner().invoke(main, ["token", *words, "--data", str(context.settings.data)])

    secret = token("admin@example.org", "--role", "administrator").stdout.strip()
    (admin := visitor()).headers["Authorization"] = f"Bearer {secret}"
    assert token("author@example.org", "--role", "administrator").exit_code == 2
    assert author.get(f"{API}/people").status_code == author.get("/admin").status_code == 403
    appointed = author.post("/api/v1/instructors", json={"email": "admin@example.org"})
    assert ok(appointed)["role"] == "administrator"

    own, other = (f"{API}/people/{person['id']}" for person in ok(admin.get(f"{API}/people")))
    monkeypatch.setattr("gradrill.accounts.login.confirm", lambda *_: None)
    assert admin.patch(own, json={"role": "student"}).status_code == 409
    assert "only administrator" in said(admin.post("/account/delete"))
    assert "only admin" in token("admin@example.org", "--role", "student", "--promote").stderr
    ok(admin.patch(other, json={"role": "administrator"}))
    assert form_on(admin, "/admin/people", "Save").send(role="student").status_code == 303
    assert (admin.get("/admin").status_code, author.get("/admin").status_code) == (403, 200)


@pytest.mark.database("sqlite", "postgresql")
def test_people_are_paged_and_searched(context, administrator):
    with context.database.writing() as session:
        session.add_all(Account(email=f"s{n:02}@example.org", role="student") for n in range(60))
        session.add(Account(email="deleted 1", role="student"))
        for subject, name in enumerate(["<b>Ada</b> 100%", ""]):
            person = Person("issuer", str(subject), "Campus", name, f"told{subject}@example.org")
            unnamed = identities.account_for(session, person)
        assert unnamed.label in session.scalars(select(Account.label)).all()

    def found(**query):
        return [person["label"] for person in ok(administrator.get(f"{API}/people", params=query))]

    assert len(found()) == 63
    assert found(limit=1) == found(role="administrator") == ["admin@example.org"]
    assert found(search="%") == found(search="100 ADA") == ["<b>Ada</b> 100%"]
    assert found(search="told1") == found(search=unnamed.id) == [unnamed.label]
    assert found(search="\0") == []
    first = parsed(administrator.get("/admin/people"))
    second = parsed(administrator.get(first.find("a", string="Next")["href"]))
    assert [len(page.select(".people li")) for page in (first, second)] == [50, 13]
    assert not first.select(".people b")

    fresh, stale = (form_on(administrator, "/admin/people?search=s07", "Save") for _ in range(2))
    saved = fresh.send(role="instructor")
    assert "is now “instructor”" in said(stale.send(role="student"))
    page = parsed(administrator.get(saved.headers["location"]))
    assert page.select_one("[role=status]").text == "The role is saved."
    assert found(role="instructor") == ["s07@example.org"]
    assert len(page.select(".people li")) == 1


@pytest.mark.database("sqlite", "postgresql")
def test_a_provider_is_added_changed_and_removed(context, administrator, author, visitor, issuer):
    typed = {"name": "Campus", "client_id": "gradrill", "client_password": CLIENT["client_secret"]}
    typed["issuer"] = f" {issuer.url}/.well-known/openid-configuration "
    assert author.post("/admin/providers", data=typed).status_code == 403
    assert issuer.asked == []
    form = form_on(administrator, "/admin/providers", "Add it")
    assert [form.send(**typed).status_code for _ in range(2)] == [303, 303]
    again = form_on(administrator, "/admin/providers", "Add it").send(**typed)
    assert "registered already" in said(again)
    start = parsed(visitor().get("/login")).select_one("a.provider")["href"]

    stale = form_on(administrator, "/admin/providers", "Save")
    form_on(administrator, "/admin/providers", "Save").send(name="University")
    refused = stale.send(client_password="31337 too")
    assert "has changed since" in said(refused)
    assert "31337" not in refused.text
    listed = administrator.get(f"{API}/providers")
    assert [(p["name"], p["issuer"]) for p in ok(listed)] == [("University", issuer.url)]
    assert CLIENT["client_secret"] not in listed.text + again.text
    with context.database.reading() as session:
        assert session.scalar(select(Provider.client_secret)) == CLIENT["client_secret"]

    assert visitor().get(start).status_code == 303
    assert form_on(administrator, "/admin/providers", "Remove").send().status_code == 303
    assert "no longer offered" in said(visitor().get(start))


def test_every_route_is_for_administrators_alone(administrator, author, visitor):
    routes = [r for r in iter_route_contexts(author.app.routes) if "/admin" in r.path]
    assert len(routes) > 10
    for route in routes:
        for method in route.methods:
            path = re.sub(r"{\w+}", "1", route.path)
            statuses = [client.request(method, path).status_code for client in (visitor(), author)]
            assert statuses == [401, 403], (method, path)

    form_on(administrator, "/admin/people?only=instructor", "Log out").send()
    assert author.get("/api/v1/me").status_code == 401


def test_an_unsound_provider_is_refused_with_the_reason(administrator, issuer):
    def refusal(configuration=None, **given):
        issuer.configuration = configuration or {}
        given = CLIENT | {"name": "Campus", "issuer": issuer.url} | given
        reply = administrator.post(f"{API}/providers", json=given)
        assert reply.status_code == 422
        return reply.json()["detail"]

    assert "status 404" in refusal(issuer=f"{issuer.url}/wrong")
    assert "not a web address" in refusal(issuer="campus")
    assert "only for Google" in refusal(domain="uni.test")
    assert "your own tenant" in refusal({"issuer": f"{issuer.url}/{{tenantid}}/v2.0"})
    assert "calls itself" in refusal({"issuer": "https://elsewhere.test"})
    assert "jwks_uri" in refusal({"jwks_uri": None})
    assert "https://" in refusal({"authorization_endpoint": "javascript:alert(1)"})
    assert ok(administrator.get(f"{API}/providers")) == []


def test_health_says_what_is_not_working(context, administrator, smtp, monkeypatch):  # noqa: F811
    def states():
        return {name: c["state"] for name, c in ok(administrator.get(f"{API}/health")).items()}

    assert (states()["grading"], states()["mail"]) == ("working", "failing")
    smtp.start()
    assert states()["mail"] == "working"
    assert list(smtp.handler) == []
    context.settings.smtp_url = AnyUrl(str(context.settings.smtp_url).replace("//", "//me:wrong@"))
    assert states()["mail"] == "failing"
    context.settings.smtp_url = None
    assert states()["mail"] == states()["marks"] == "off"
    for state, status in [
        ("working", SendingStatus(1, 5, 0, now())),
        ("failing", SendingStatus(1, 5, 0, now() - timedelta(hours=2))),
        ("failing", SendingStatus(1, 0, 1, None)),
    ]:
        monkeypatch.setattr("gradrill.reports.health.sending_status", lambda _, s=status: s)
        assert states()["marks"] == state

    submit(administrator, start(administrator, "gd-steps"), "1")
    stuck = {"received_at": now() - timedelta(hours=1), "claimed_until": now() + timedelta(hours=1)}
    with context.database.writing() as session:
        session.execute(update(Submission).values(pending=True, **stuck))
    assert "waited 60 minutes" in parsed(administrator.get("/admin")).select_one("#grading").text

    def fail():
        raise SandboxError("No worker answers.")

    monkeypatch.setattr(context.grader, "start", fail)
    assert "No worker answers." in ok(administrator.get(f"{API}/health"))["grading"]["detail"]
