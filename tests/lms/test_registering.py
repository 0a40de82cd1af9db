"""Registering a platform, and the keys by which it knows Gradrill."""

import json
from contextlib import closing

import jwt
import pytest

from benchmarks.mock_platform import MockPlatform
from gradrill.base import backups
from gradrill.base.database import Database
from gradrill.lms import keys
from tests.classroom import ok
from tests.pages import HTML, form_on, parsed, said

pytestmark = pytest.mark.long
on_sqlite = pytest.mark.database("sqlite")

NEW_KEY = keys._new_key


def opened(browser, link, platform, token="invited"):
    asked = {"openid_configuration": f"{platform.url}/configuration", "registration_token": token}
    return browser.get(link, params=asked, headers=HTML)


@on_sqlite
def test_a_platform_registers_itself_once_and_only_at_its_own_addresses(lms, course, jump):
    platform, browser = lms.platform, lms.visitor()
    (by_hand,) = ok(lms.admin.get("/api/v1/admin/platforms"))[0]["registrations"]
    ok(lms.admin.delete(f"{lms.url}/registrations/{by_hand['id']}"))
    assert "not registered" in said(lms.log_in(browser))
    link = ok(lms.admin.post(f"{lms.url}/link"))["url"]

    def register(at=platform, **how):
        return form_on(browser, opened(browser, link, at, **how), "Register").send()

    assert "issuer is at https://canvas.instructure.com" in said(register())
    addresses = [f"{platform.url}/a/path", "https://canvas.instructure.com"]
    ok(lms.admin.put(lms.url, json={"name": "Canvas", "addresses": addresses}))
    with MockPlatform(dict) as other:
        assert "configuration is at" in said(register(other))
        for name in "registration_endpoint", "token_endpoint", "jwks_uri", "authorization_endpoint":
            platform.configured = {name: f"{other.url}/registrations"}
            assert "not an address of Canvas" in said(register())
        assert not other.asked
    platform.configured = {"jwks_uri": 7}
    assert "gave no jwks uri" in said(register())
    platform.configured = {}
    assert "401" in said(register(token="stale"))
    assert not lms.requests("registrations")

    done = register()
    assert parsed(done).select_one("#registered")
    assert platform.url in done.headers["content-security-policy"].partition("frame-ancestors")[2]
    sent = json.loads(lms.requests("registrations")[0].body)
    tool = sent["https://purl.imsglobal.org/spec/lti-tool-configuration"]
    assert (sent["jwks_uri"], sent["redirect_uris"]) == (
        "http://localhost/lti/jwks",
        ["http://localhost/lti/launch"],
    )
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "public"
    assert lms.launch().headers["location"] == f"/courses/{course.id}"
    assert "has been used" in said(opened(browser, link, platform))
    link = ok(lms.admin.post(f"{lms.url}/link"))["url"]
    jump(days=8)
    assert "expired" in said(opened(browser, link, platform))


@on_sqlite
def test_the_administrator_registers_one_by_hand(lms, author):
    admin, details = lms.admin, lms.platform.details | {"deployments": "1, 2"}
    assert (
        author.post(
            "/api/v1/admin/platforms", json={"name": "A", "addresses": lms.platform.url}
        ).status_code
        == 403
    )
    form = form_on(admin, "/admin/platforms", "Add")
    assert "https://" in said(form.send(name="Moodle", addresses="http://moodle.example.org"))
    page = form.send(name="Moodle", addresses="https://moodle.example.org/my/\n").headers[
        "location"
    ]
    assert "registered already, for Canvas" in said(
        form_on(admin, page, "Register").send(**details)
    )
    assert "Saved" in form_on(admin, page, "Register").send(**details | {"client_id": "2"}).text
    other = details | {"client_id": "3", "issuer": "https://other.example.org"}
    refused = form_on(admin, page, "Register").send(**other)
    assert "Add another platform" in said(refused)
    assert [box["value"] for box in parsed(refused).select("[name=client_id]")] == ["2", "3"]
    form_on(admin, page, "Save").send(deployments="5")
    moodle = ok(admin.get("/api/v1/admin/platforms"))[1]
    assert (moodle["addresses"], moodle["registrations"][0]["deployments"]) == (
        ["https://moodle.example.org"],
        ["5"],
    )
    assert "/lti/register/" in form_on(admin, page, "Make a registration link").send().text
    form_on(admin, page, "Remove the platform").send()
    assert len(ok(admin.get("/api/v1/admin/platforms"))) == 1


def test_keys_are_shared_renewed_with_notice_and_left_out_of_backups(
    context, visitor, jump, monkeypatch, tmp_path
):
    def published():
        listed = ok(visitor().get("/lti/jwks"))["keys"]
        assert all(key.keys() == {"kty", "n", "e", "kid", "alg", "use"} for key in listed)
        return [key["kid"] for key in listed]

    def signing(database=context.database):
        return jwt.get_unverified_header(keys.signed(database, {}))["kid"]

    (first,) = published()
    with closing(Database(context.settings.database)) as another_process:
        assert signing(another_process) == first
    backups.back_up(context.settings.database, file := tmp_path / "backup")
    assert b"PRIVATE KEY" not in file.read_bytes()
    backups.restore(file, context.database, tmp_path, replace=True)
    assert published() == [first]

    monkeypatch.setattr(keys, "_new_key", NEW_KEY)
    jump(days=91)
    second, _ = published()
    assert signing() == first != second
    jump(days=8)
    assert (signing(), published()) == (second, [second, first])
    jump(days=7)
    assert published() == [second]
