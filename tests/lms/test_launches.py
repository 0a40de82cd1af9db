"""A launch lets in exactly the person whom a registered platform vouches for, once."""

import re
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from sqlalchemy import delete, func, select

from benchmarks.mock_platform import CLAIM, INSTRUCTOR, LEARNER, ROLE, MockPlatform, key_named
from gradrill.accounts.models import Account, Identity
from gradrill.lms.models import Launch
from tests.classroom import begin, ok
from tests.pages import HTML, form_on, parsed, said

pytestmark = [pytest.mark.database("sqlite"), pytest.mark.long]

ASSISTANT = f"{ROLE}/Instructor#TeachingAssistant"
IN_A_FRAME = {"Sec-Fetch-Dest": "iframe"}


def id_of(browser):
    return re.search(
        r"\b[0-9a-f]{20}\b", parsed(browser.get("/account")).header.find_next("header").text
    )[0]


def places(course):
    return {m["name"]: m for m in ok(course.teacher.get(f"{course.url}/roster"))}


def test_a_student_with_no_name_or_address_is_in_their_work(lms, course):
    work = course.set("gaussian-affine")
    opens, browser = f"assignment:{work.rpartition('/')[2]}", lms.visitor()
    arrived = lms.launch("8f3a9c21d", browser=browser, opens=opens)
    assert arrived.headers["location"] == work.removeprefix("/api/v1")
    assert browser.get(arrived.headers["location"], headers=HTML).status_code == 200
    assert begin(browser, work)
    assert places(course)["Unnamed 8f3a9c21"]["status"] == "enrolled"
    assert id_of(lms.student("8f3a9c21d", name="Ada <b>")) == id_of(browser)
    assert "Ada <b>" in places(course)
    assert set(browser.cookies) == {"gradrill_session"}
    assert lms.launch(opens="practice:code-pca").headers["location"] == "/problems/code-pca"


def test_a_bad_token_is_refused_with_a_page_that_says_what_to_do(lms, course):
    moment, client = int(time.time()), lms.platform.client_id
    for claims, why in [
        ({"iss": "https://other.example.org"}, "another issuer"),
        ({"aud": "another"}, "another application"),
        ({"aud": [client, "another"]}, "another application"),
        ({"aud": ["another", client], "azp": "another"}, "another application"),
        ({"exp": moment - 120}, "expired"),
        ({"iat": moment + 600}, "future"),
        ({"iat": moment - 3000}, "out of date"),
        ({"nonce": "another"}, "another log-in"),
        ({"sub": None}, "who you are"),
        ({f"{CLAIM}deployment_id": "2"}, "“2” is not registered"),
        ({f"{CLAIM}deployment_id": None, "deployment": "1"}, "deployment_id"),
        ({f"{CLAIM}version": "1.1"}, "version"),
        ({f"{CLAIM}message_type": "LtiStartProctoring"}, "message_type"),
        ({f"{CLAIM}context": None}, "not in a course"),
        ({f"{CLAIM}resource_link": None}, "which link"),
        ({f"{CLAIM}roles": "Learner"}, "roles"),
        ({f"{CLAIM}roles": [f"{ROLE}#Mentor"]}, "students and teaching staff"),
        (
            {
                f"{CLAIM}roles": [
                    LEARNER,
                    "http://purl.imsglobal.org/vocab/lti/system/person#TestUser",
                ]
            },
            "Leave Student View",
        ),
    ]:
        response = lms.launch(browser=(browser := lms.visitor()), claims=claims)
        assert 400 <= response.status_code < 500, why
        assert why in said(response)
        assert not parsed(response).select("form")
        assert "gradrill_session" not in browser.cookies

    form = lms.form(browser)
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    for forged in [
        jwt.encode(claims, key_named("a forger's"), "RS256", {"kid": "first"}),
        jwt.encode(claims, "a secret of thirty-two bytes, or more", "HS256", {"kid": "first"}),
        jwt.encode(claims, None, "none"),
        "rubbish",
        "",
    ]:
        response = lms.post(browser, form | {"id_token": forged})
        assert (response.status_code, "open the link again" in said(response)) == (403, True)
    for other in [{"state": "\0é"}, {"state": ""}, {"error": "login_required", "id_token": ""}]:
        assert "open the link again" in said(lms.post(browser, form | other))
    assert not course.roster()
    assert lms.launch(claims={"aud": ["another", client], "azp": client}).status_code == 303


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lms, course, jump):
    browser, other = lms.visitor(), lms.visitor()
    first, second = lms.form(browser), lms.form(browser)
    cookies = dict(browser.cookies)
    assert "another browser" in said(lms.post(other, first))
    # The reply to a form with a key would be kept, for whichever browser sent it next.
    assert "not a launch" in said(lms.post(browser, first | {"_key": "k" * 22}))
    assert [lms.post(browser, form).status_code for form in (second, first)] == [303, 303]
    other.cookies.update(cookies)
    assert "used already" in said(lms.post(other, first))

    going_on = browser.post("/lti/launch", data=lms.form(browser))
    page, ticket = going_on.headers["location"], dict(going_on.cookies)
    assert "is over" in said(other.get(page, headers=HTML))
    assert browser.get(page).status_code == 303
    other.cookies.update(ticket)
    assert "is over" in said(other.get(page, headers=HTML))
    assert "gradrill_session" not in other.cookies
    jump(hours=2)
    lms.round()
    with lms.database.reading() as session:
        assert not session.scalar(select(func.count(Launch.id)))


def test_a_new_key_is_fetched_but_not_for_every_forgery(lms, course, monkeypatch):
    monkeypatch.setattr("gradrill.accounts.id_tokens._REFETCH_SECONDS", 3600)
    lms.platform.kid = "second"
    assert lms.launch().status_code == 303
    fetches, browser = len(lms.requests(lms.platform.client_id)), lms.visitor()
    for kid in "abc":
        forged = jwt.encode({}, key_named("first"), "RS256", {"kid": kid})
        assert lms.post(browser, lms.form(browser) | {"id_token": forged}).status_code == 403
    assert len(lms.requests(lms.platform.client_id)) == fetches


def test_only_a_launch_may_be_framed_or_posted_to_and_only_by_its_platform(lms):
    def policy(response):
        return response.headers["content-security-policy"]

    browser, url = lms.visitor(), lms.platform.url
    offer = lms.log_in(browser, IN_A_FRAME, lti_message_hint="a&b")
    assert policy(offer).endswith(f"frame-ancestors {url}")
    assert not browser.cookies
    link = parsed(offer).select_one("a[target=_blank]")["href"]
    onward = urlsplit(browser.get(link).headers["location"])
    assert onward.path == "/authorise"
    assert (
        dict(parse_qsl(onward.query)).items()
        >= {"tenant": "1", "lti_message_hint": "a&b", "prompt": "none"}.items()
    )

    choosing = lms.log_in(browser, IN_A_FRAME, target_link_uri="http://localhost/lti/choose")
    assert "Secure; SameSite=None; Partitioned" in choosing.headers["set-cookie"]
    over_tls = browser.get(f"https://localhost{link}")
    assert "Secure; SameSite=None" in over_tls.headers["set-cookie"]

    for asked in [{"iss": "https://other.example.org"}, {"client_id": "another"}]:
        stranger = lms.log_in(browser, IN_A_FRAME, **asked)
        assert "not registered" in said(stranger)
        assert policy(stranger).endswith("frame-ancestors 'none'")
    for path in ["/", "/login", "/lti/jwks", "/lti/launches/1"]:
        assert policy(browser.get(path)).endswith("form-action 'self'; frame-ancestors 'none'")
    for path in ["/login", "/lti/enter", "/lti/choose", "/lti/launches/1", "/lti/register/1"]:
        refused = browser.post(path, data={"a": "1"}, headers={"Sec-Fetch-Site": "cross-site"})
        assert "another site" in refused.json()["detail"]


def test_the_same_issuer_subject_and_context_on_another_platform_are_strangers(lms, course):
    ada = id_of(lms.student("ada"))
    with MockPlatform(lms.platform.tool_keys) as platform:
        other = type(lms)(platform, lms.database, lms.visitor, lms.admin)
        assert "not set up in Gradrill yet" in said(other.launch("ada"))
        assert "not registered" in said(other.log_in(other.visitor(), client_id=""))
        browser = other.visitor()
        page = other.launch("ada", INSTRUCTOR, browser=browser)
        page = other.follow(browser, form_on(browser, page, "I am new").send())
        other.follow(
            browser, form_on(browser, page, "Make a new").send(time_zone="UTC"), "/courses/"
        )
        assert id_of(browser) != ada
        assert ok(browser.get("/api/v1/me"))["role"] == "student"
        assert [c["role"] for c in ok(browser.get("/api/v1/courses"))] == ["instructor"]
        ok(
            lms.admin.put(
                other.url, json={"name": "Other", "addresses": platform.url, "appoints": True}
            )
        )
        other.launch("ada", INSTRUCTOR, browser=browser)
        assert ok(browser.get("/api/v1/me"))["role"] == "instructor"


def test_a_role_follows_the_platform_and_a_removal_stands(lms, course):
    bea = lms.student("bea")
    for role, expected in [(ASSISTANT, "assistant"), (LEARNER, "student")]:
        lms.launch("bea", role)
        assert places(course)["bea"]["role"] == expected
    bea.member = places(course)["bea"]["id"]
    course.adjust(bea, role="assistant")
    lms.launch("bea")
    assert places(course)["bea"]["role"] == "assistant"
    course.adjust(bea, removed=True)
    assert "You were removed" in said(lms.launch("bea"))


def test_an_address_never_takes_an_account_but_logging_in_links_it(lms, course):
    owner, claims = course.enrol("ada"), {"email": "ADA@example.org"}
    impostor = lms.visitor()
    assert "I am new" not in lms.launch("eve", claims=claims).text  # since that place is claimed
    page = lms.launch("eve", browser=impostor, claims={"email": "admin@example.org"})
    assert (
        parsed(page).select_one("main a")["href"]
        == f"/login?next={str(page.url.path).replace('/', '%2F')}"
    )
    form = form_on(impostor, page, "I am new")
    assert "no longer logged in" in said(form.send(account=id_of(owner)))
    lms.follow(impostor, form.send(), "/courses/")
    assert id_of(impostor) != id_of(lms.admin)

    page = lms.launch("ada", browser=owner, claims=claims)
    lms.follow(owner, form_on(owner, page, "That is me").send(), "/courses/")
    assert id_of(lms.student("ada")) == id_of(owner)
    assert len(course.roster()) == 2

    # Nor can a second user of the platform share that account, and so its marks.
    page = lms.launch("cheat", browser=owner, claims=claims)
    assert "another user of the platform" in said(form_on(owner, page, "That is me").send())

    # If the link is lost, as by a password reset, they get no second place with fresh tries.
    with lms.database.writing() as session:
        session.execute(delete(Identity).filter_by(subject="ada"))
    page = lms.launch("ada", browser=(browser := lms.visitor()))
    assert "I am new" not in page.text
    assert "another account" in said(browser.post(page.url, data={"account": "new"}, headers=HTML))


def test_a_shared_computer_is_given_to_whoever_launches_next(lms, course):
    first = id_of(browser := lms.student("ada"))
    assert lms.launch("bea", browser=browser).status_code == 303
    assert id_of(browser) != first
    with lms.database.reading() as session:
        assert session.get_one(Account, first).email is None
