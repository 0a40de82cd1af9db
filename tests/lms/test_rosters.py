import pytest

from benchmarks.mock_platform import INSTRUCTOR, LEARNER, MockPlatform
from tests.classroom import begin, ok
from tests.pages import form_on, said

pytestmark = pytest.mark.long


def listed(user, *roles, **more):
    return {"user_id": user, "name": user, "roles": [*roles] or [LEARNER], **more}


@pytest.fixture
def read(lms, course):
    def read_roster(*people):
        lms.platform.roster = [listed("teacher", INSTRUCTOR), *people]
        lms.launch("teacher", INSTRUCTOR)
        ok(course.teacher.post(f"{course.url}/platform/roster"))
        lms.round()
        return ok(course.teacher.get(f"{course.url}/platform"))["read_outcome"]

    lms.platform.page_size = 2
    return read_roster


def statuses(course):
    return {member["name"]: member["status"] for member in course.roster()}


def test_the_roster_is_followed_but_not_into_an_exam(lms, course, read):
    given = {"name": "Byron, Ada", "email": "ada@example.org"}
    ada = ok(course.teacher.post(f"{course.url}/members", json=given))["id"]
    test_user = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
    people = [listed("ada", email="ada@example.org"), listed("bea", "Learner"), listed("cy")]
    others = [
        listed("test", LEARNER, test_user),
        listed("gone", status="Inactive"),
        listed("parent", "Mentor"),
    ]
    assert read(*people, *others) == "It lists 4 in all: 2 added, 0 removed."
    assert statuses(course) == dict.fromkeys(["ada", "bea", "cy"], "invited")
    assert course.roster()[0]["id"] == ada

    begin(lms.student("bea"), course.set("gaussian-affine", time_limit_seconds=600))
    assert read() == "Nothing was changed. The platform lists no students."
    assert read(listed("di")) == "It lists 2 in all: 1 added, 2 removed."
    assert statuses(course) == {
        "ada": "removed",
        "bea": "enrolled",
        "cy": "removed",
        "di": "invited",
    }
    ok(course.teacher.patch(f"{course.url}/members/{ada}", json={"removed": False}))
    assert read(listed("di")) == "It lists 2 in all: 0 added, 0 removed."
    lms.student("cy")
    read(*people)
    assert statuses(course) == {
        "ada": "invited",
        "bea": "enrolled",
        "cy": "enrolled",
        "di": "removed",
    }


@pytest.mark.database("sqlite")
def test_nobody_is_removed_after_a_partial_read(lms, course, read):
    people = [listed(name) for name in ("ada", "bea", "cy")]
    read(*people)
    with MockPlatform(dict) as other:
        ok(
            lms.admin.put(
                lms.url, json={"name": "Canvas", "addresses": [lms.platform.url, other.url]}
            )
        )
        for second_page, why in [
            ((500, "Down"), "answered 500: Down"),
            ((0, ""), "could not be reached"),
            ((200, "<html>"), "could not be read"),
            ((200, {"members": [{"name": "No id"}]}), "could not be read"),
            (
                (200, {"members": []}, {"Link": f'<{other.url}/roster>; rel="next"'}),
                "another address",
            ),
            ((200, {"members": []}, {"Link": '</roster>; rel="next"'}), "no end"),
        ]:
            lms.platform.meddle = lambda asked, usual, page=second_page: (
                page if "from" in asked.query else usual()
            )
            assert why in read(*people)
            assert set(statuses(course).values()) == {"invited"}
        assert not other.asked


@pytest.mark.database("sqlite")
def test_a_merged_user_and_an_earlier_account_keep_their_work(lms, course, read):
    work, ada = course.set("gaussian-affine"), course.enrol("ada")
    attempts = begin(ada, work)
    read(listed("old", name=None))
    assert len(course.roster()) == 2  # since nothing says that they are the same
    lms.follow(ada, form_on(ada, lms.launch("old", browser=ada), "That is me").send(), "/courses/")
    assert statuses(course) == {"ada": "enrolled"}

    claims = {"email": "ada@example.org"}
    read(listed("new", name="ada", **claims))
    page = lms.launch("new", browser=ada, claims=claims)
    lms.follow(ada, form_on(ada, page, "That is me").send(), "/courses/")
    assert statuses(course) == {"ada": "enrolled"}
    assert begin(lms.student("new", name="ada"), work) == attempts

    ok(course.teacher.delete(f"{course.url}/platform"))
    assert "not set up" in said(lms.launch("new"))
    page = lms.launch("teacher", INSTRUCTOR, browser=(teacher := lms.visitor()))
    lms.follow(teacher, form_on(teacher, page, "Use this course").send(), course.id)
    assert read(listed("new", name="ada")) == "It lists 2 in all: 0 added, 0 removed."
