"""Problems that belong to a course."""

import pytest
from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.reports import erasing
from tests.classroom import MISKEYED, SLOPE, Classroom, begin, ok, slope
from tests.courses.test_copying import copy, work_in
from tests.pages import form_on, page_of
from tests.support import publish, put, submit

pytestmark = pytest.mark.usefixtures("private")


@pytest.mark.long
def test_any_instructor_sets_and_fixes_a_courses_problem(course, author):
    publish(author, "slope", MISKEYED, audience="courses")
    colleague, ann = course.enrol("col", "instructor"), course.enrol("ann")  # students' accounts
    tia, course.teacher = course.enrol("tia", "assistant"), colleague
    colleague.headers["Confirm"] = "true"
    assert course.setting("slope").status_code == 404
    form_on(author, f"{page_of(course.url)}/problems", "Give").send()

    (attempt,) = begin(ann, homework := course.set("slope"))
    ok(submit(ann, attempt, slope(ann, attempt)))
    for path in ("/authoring", "/authoring/slope", "/authoring/slope/preview"):
        assert [c.get(path).status_code for c in (colleague, tia, ann)] == [200, 403, 403]
    publish(colleague, "slope", f"{SLOPE}\n# Fixed.", audience="courses")
    dry = ok(colleague.post(f"{homework}/regrades?wait=60", json={"problem": "slope"}))
    ok(colleague.post(f"/api/v1/regrades/{dry['id']}/apply?wait=60", json={"reason": "A fix."}))
    assert course.marks() == {"ann": [10]}

    beyond_the_course = [
        colleague.post("/api/v1/problems/slope/publish", json={"audience": "everyone"}),
        colleague.post("/api/v1/problems/slope/retire"),
        colleague.post("/api/v1/problems/slope/regrades"),
        put(colleague, "another", SLOPE),
        colleague.get("/api/v1/problems/gd-steps/source"),
        copy(colleague, course, days=7),
    ]
    assert {response.status_code for response in beyond_the_course} == {403}
    ok(author.patch(f"{course.url}/members/{colleague.member}", json={"role": "assistant"}))
    assert put(colleague, "slope", SLOPE).status_code == 403


@pytest.mark.long
def test_a_courses_problem_outlasts_its_author_who_can_take_it_back(course, author, client_for):
    given = {"name": "Col", "email": "col@example.org", "role": "instructor"}
    colleague = course.claim(
        ok(author.post(f"{course.url}/members", json=given)), role="instructor"
    )
    ok(author.put(f"{course.url}/problems/slope"))
    course.set("slope")
    owner = next(m for m in ok(author.get(f"{course.url}/roster")) if m["is_owner"])
    ok(author.patch(f"{course.url}/members/{owner['id']}", json={"removed": True}))
    elsewhere = Classroom(colleague, client_for)
    assert elsewhere.setting("slope").status_code == 404
    assert colleague.put(f"{elsewhere.url}/problems/slope").status_code == 403

    new = ok(copy(colleague, course, days=0))
    publish(colleague, "slope", f"{SLOPE}\n# Fixed.", audience="courses")
    for id in (course.id, new["id"]):
        ok(author.delete(f"/api/v1/courses/{id}/problems/slope"))
    assert colleague.get("/api/v1/problems/slope/source").status_code == 404
    publish(author, "slope", MISKEYED, audience="courses")
    trial = ok(colleague.post(f"/api/v1/assignments/{work_in(colleague, new)[0]['id']}/trial"))
    attempt = ok(colleague.get(f"/api/v1/attempts/{trial['questions'][0]['attempt']}"))
    assert attempt["version"] == 2


def test_a_courses_problem_outlasts_its_authors_account(course, author, context):
    colleague = course.enrol("col", "instructor")
    ok(author.put(f"{course.url}/problems/slope"))
    with context.database.writing() as session:
        erasing._erase(
            session, session.scalar(select(Account).filter_by(email="author@example.org"))
        )
    course.teacher = colleague
    assert course.setting("slope").status_code == 201
    ok(put(colleague, "slope", MISKEYED))
