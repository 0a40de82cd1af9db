"""Nothing becomes public, and no mark falls, unless that is what was asked for."""

import pytest

from gradrill.catalogue import publishing
from tests.classroom import MISKEYED, SLOPE, begin, ok, slope
from tests.support import edited, publish, put, run, submit

PUBLISH = "/api/v1/problems/slope/publish?wait=60"
EVERYONE = {"audience": "everyone"}
UNCONFIRMED = {"Confirm": "false"}


def may_practise(student):
    return student.post("/api/v1/attempts", json={"problem": "slope"}).status_code == 201


def test_asking_for_privacy_outlasts_a_failed_check(author, student, few_seeds):
    publish(author, "slope", SLOPE)
    put(author, "slope", edited(SLOPE, "The slope is", "The $slope is"))
    assert author.post(PUBLISH, json={"audience": "courses"}).status_code == 422
    assert '"everyone" selected' not in author.get("/authoring/slope").text
    put(author, "slope", MISKEYED)
    assert (ok(author.post(PUBLISH))["audience"], may_practise(student)) == ("courses", False)


@pytest.mark.parametrize("rules", [{"time_limit_seconds": 600}, {"show_solutions": "withheld"}])
def test_a_problem_that_is_set_is_made_public_only_once_confirmed(
    course, author, student, private, later, rules
):
    course.set("slope", title="Final", **rules)
    later(days=2 * ("show_solutions" in rules))
    asked = author.post(PUBLISH, json=EVERYONE, headers=UNCONFIRMED)
    assert (asked.status_code, asked.json()["affected"]) == (409, ["“Final” in ML"])
    assert not may_practise(student)
    ok(author.post(PUBLISH, json=EVERYONE, headers={"Confirm": "true"}))
    assert may_practise(student)
    put(author, "slope", MISKEYED)
    assert ok(author.post(PUBLISH, headers=UNCONFIRMED))["audience"] == "everyone"


def test_nothing_is_asked_once_the_solutions_are_out(course, author, private, later):
    course.set("slope")
    later(days=2)
    ok(author.post(PUBLISH, json=EVERYONE, headers=UNCONFIRMED))


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_the_command_line_lowers_marks_only_when_told_to(context, course, author, private):
    ann = course.enrol("ann")
    (attempt,) = begin(ann, course.set("slope"))
    ok(submit(ann, attempt, slope(ann, attempt)))
    publish(author, "slope", MISKEYED, audience="courses")
    command = ["regrade", "slope", "--apply", "A new key.", "--data", context.settings.data]
    refused = run(*command)
    assert (refused.returncode, "ann, homework: 10 → 0" in refused.stdout) == (1, True)
    assert course.marks() == {"ann": [10]}
    assert (run(*command, "--allow-lower").returncode, course.marks()) == (0, {"ann": [0]})


def test_a_problem_that_is_about_to_be_public_cannot_be_set(course, author, private, monkeypatch):
    monkeypatch.setattr(publishing, "_check", lambda *_: None)  # so that it never ends
    put(author, "slope", MISKEYED)
    publication = PUBLISH.partition("?")[0]
    assert author.post(publication, json=EVERYONE).status_code == 202
    refused = course.setting("slope")
    assert (refused.status_code, "for everyone" in refused.text) == (409, True)
    author.post(publication, json={"audience": "courses"})
    course.set("slope")
