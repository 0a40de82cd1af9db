"""An assistant marks, and changes nothing else."""

import re

import pytest

from tests.classroom import MISKEYED, begin, ok
from tests.pages import form_on, said
from tests.support import publish

pytestmark = pytest.mark.usefixtures("private")


def change_role(course, member, role):
    return course.teacher.patch(f"{course.url}/members/{member}", json={"role": role})


def test_an_assistant_marks_but_neither_sets_nor_does_work(course):
    ann, tia = course.enrol("ann"), course.enrol("tia", "assistant")
    begin(ann, homework := course.set("slope"))
    script = f"{homework}/scripts/{ann.member}"
    ok(tia.post(f"{script}/overrides", json={"points": 3, "reason": "Agreed."}))
    assert course.marks() == {"ann": [3]}
    refused = [
        tia.post(f"{homework}/start"),
        tia.patch(homework, json={"show_solutions": "immediately"}),
        tia.delete(homework),
        tia.put(f"{homework}/extensions/{ann.member}", json={"days": 1}),
        tia.post(f"{script}/reopen", json={"minutes": 5}),
        tia.put(f"{course.url}/roster", content="name,email\nA,a@example.org"),
        tia.patch(f"{course.url}/members/{tia.member}", json={"role": "instructor"}),
        tia.patch(course.url, json={"join_link": "new"}),
        tia.post(f"{course.url}/archive"),
        tia.get("/api/v1/problems/slope/source"),
    ]
    assert {response.status_code for response in refused} == {403}


def test_an_assistant_does_not_regrade(course, author):
    tia, homework = course.enrol("tia", "assistant"), course.set("slope")
    publish(author, "slope", MISKEYED, audience="courses")
    assert tia.post(f"{homework}/regrades", json={"problem": "slope"}).status_code == 403


def test_an_assistant_is_shown_no_link_that_they_cannot_follow(course):
    ann, tia = course.enrol("ann"), course.enrol("tia", "assistant")
    begin(ann, course.set("slope"))
    seen, waiting = set(), {f"/courses/{course.id}"}
    while waiting:
        seen.add(path := waiting.pop())
        page = tia.get(path, follow_redirects=True)
        assert page.status_code == 200, path
        waiting |= set(re.findall(r'href="(/(?:courses|assignments)/[^"#&]+)', page.text)) - seen
    assert any("/scripts/" in path for path in seen)


def test_a_new_role_voids_the_invitation_to_the_old_one(course, student):
    (place,) = ok(course.upload("name,email\nTia,tia@example.org"))["added"]
    assert ok(change_role(course, place["id"], "assistant"))["role"] == "assistant"
    assert student.post("/api/v1/join", json={"link": place["invitation"]}).status_code == 404
    assert course.marks() == {}


def test_a_stale_form_does_not_give_back_a_role_that_was_taken_away(course):
    colleague = course.enrol("col", "instructor")
    stale = form_on(course.teacher, f"/courses/{course.id}/members/{colleague.member}", "Save")
    ok(change_role(course, colleague.member, "assistant"))
    assert "Nothing was saved" in said(stale.send(name="Colin"))
    assert ok(colleague.get(course.url))["role"] == "assistant"


def test_a_new_role_loses_no_marks_no_extension_and_no_owner(course):
    ann, bob, homework = course.enrol("ann"), course.enrol("bob"), course.set("slope")
    begin(ann, homework)
    ok(course.teacher.put(f"{homework}/extensions/{bob.member}", json={"days": 1}))
    owner = ok(course.teacher.get(f"{course.url}/roster"))[0]["id"]
    for member in (ann.member, bob.member, owner):
        assert change_role(course, member, "assistant").status_code == 409
