"""Deep linking, and links that have been copied from another course."""

import pytest

from benchmarks.mock_platform import CHOOSING, CLAIM, INSTRUCTOR, LEARNER, ROLE
from tests.classroom import Classroom, ok
from tests.pages import form_on, parsed, said

pytestmark = [pytest.mark.database("sqlite"), pytest.mark.long]


def choosing(lms, **settings):
    usual = {
        "deep_link_return_url": f"{lms.platform.url}/return?a=1&b=2",
        "accept_types": ["ltiResourceLink"],
    }
    return {
        f"{CLAIM}message_type": "LtiDeepLinkingRequest",
        f"{CLAIM}resource_link": None,
        f"{CHOOSING}deep_linking_settings": usual | settings,
    }


def test_a_choice_is_signed_for_the_platform_even_with_no_cookies(lms, course):
    id, browser = course.set("gaussian-affine", title="Week 1").rpartition("/")[2], lms.visitor()
    form = lms.form(lms.visitor(), "teacher", INSTRUCTOR, claims=choosing(lms, data="opaque"))
    page = lms.post(browser, form)
    assert "used already" in said(lms.post(browser, form))

    reply = form_on(browser, page, "Week 1").send()
    assert parsed(reply).form["action"] == f"{lms.platform.url}/return?a=1&b=2"
    assert f"form-action 'self' {lms.platform.url};" in reply.headers["content-security-policy"]
    token = parsed(reply).select_one("[name=JWT]")["value"]
    claims = lms.platform.verified(token, lms.platform.details["issuer"])
    (item,) = claims[f"{CHOOSING}content_items"]
    assert (claims[f"{CHOOSING}data"], claims[f"{CLAIM}deployment_id"]) == ("opaque", "1")
    assert item["custom"] == {"gradrill_opens": f"assignment:{id}"}
    assert item["lineItem"] == {"label": "Week 1", "scoreMaximum": 10, "resourceId": id}

    token = parsed(form_on(browser, page, "Practice").send()).select_one("[name=JWT]")["value"]
    (item,) = lms.platform.verified(token, lms.platform.details["issuer"])[
        f"{CHOOSING}content_items"
    ]
    assert "lineItem" not in item
    assert lms.launch(opens=item["custom"]["gradrill_opens"]).headers["location"] == "/problems"

    # With no cookie to show whose browser this is, nobody is logged in.
    ticket = parsed(page).select_one("[name=ticket]")["value"]
    assert browser.post("/lti/enter", data={"ticket": ticket}).status_code == 403
    assert not browser.cookies


def test_only_an_instructor_chooses_and_only_from_this_course(lms, course, client_for):
    for roles in [LEARNER], [INSTRUCTOR, f"{ROLE}/Instructor#TeachingAssistant"]:
        refused = lms.launch("bea", claims=choosing(lms) | {f"{CLAIM}roles": roles})
        assert "Only this course's instructors" in said(refused)
    for url in "https://other.example.org/return", "javascript:alert(1)":
        elsewhere = choosing(lms, deep_link_return_url=url)
        assert lms.launch("teacher", INSTRUCTOR, claims=elsewhere).status_code in (403, 422)
    page = lms.launch(
        "teacher", INSTRUCTOR, browser=(browser := lms.visitor()), claims=choosing(lms)
    )
    others = Classroom(course.teacher, client_for).set("gaussian-affine").rpartition("/")[2]
    for opens in f"assignment:{others}", "practice:missing", "//other.example.org":
        assert "not in this course" in said(form_on(browser, page, "Practice").send(opens=opens))


def test_a_copied_link_stays_in_its_own_course_until_staff_relink_it(lms, course, client_for):
    last_year = Classroom(course.teacher, client_for)
    old = last_year.set("gaussian-affine").rpartition("/")[2]
    new = course.set("gaussian-affine", title="Week 1").removeprefix("/api/v1")
    link = {"opens": f"assignment:{old}", "column": "copied"}
    assert lms.launch(**link).headers["location"] == f"/courses/{course.id}"
    assert not last_year.roster()
    assert [c["id"] for c in ok(course.teacher.get(f"{course.url}/platform"))["columns"]] == [None]

    page = lms.launch("teacher", INSTRUCTOR, browser=(browser := lms.visitor()), **link)
    assert "copied from another" in page.text
    lms.follow(browser, form_on(browser, page, "Not now").send(), "/courses/")
    page = lms.launch("teacher", INSTRUCTOR, browser=browser, **link)
    lms.follow(browser, form_on(browser, page, "Week 1").send(), new)
    assert lms.launch(**link).headers["location"] == new
    assert ok(course.teacher.get(f"{course.url}/platform"))["columns"][0]["id"]
    # Choosing again on the platform has the last word.
    assert lms.launch(opens="practice", column="copied").headers["location"] == "/problems"
    assert [c["id"] for c in ok(course.teacher.get(f"{course.url}/platform"))["columns"]] == [None]
