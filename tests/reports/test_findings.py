"""Every finding in Insight leads to all of its students, and to the very answer."""

import html
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest

from gradrill.reports.insight.fairness import hard_variants, holds
from gradrill.reports.insight.first_tries import Tries
from gradrill.reports.insight.schemas import Finding
from gradrill.web.pages import insight as pages
from tests.classroom import Classroom, begin, ok, slope
from tests.support import submit


def wrong_then_right(student, assignment):
    (attempt,) = begin(student, assignment)
    key = int(slope(student, attempt))
    wrong = ok(submit(student, attempt, str(-key)))["id"]
    submit(student, attempt, str(key))
    return wrong


def every_page(client, url):
    while url:
        response = client.get(url)
        yield from ok(response)
        url = response.links.get("next", {}).get("url")


def links(page, pattern):
    return [html.unescape(url) for url in re.findall(rf'href="([^"]*{pattern}[^"]*)"', page)]


@pytest.mark.long
@pytest.mark.usefixtures("private")
def test_findings_list_all_their_students_within_the_filter(course, later, monkeypatch):
    first, second = course.set("slope", title="1"), course.set("slope", title="2")
    students = {name: course.enrol(name) for name in "abcde"}
    slips = {name: wrong_then_right(students[name], first) for name in "abc"}
    wrong_then_right(students["a"], second), wrong_then_right(students["d"], second)
    teacher, url, only = course.teacher, f"{course.url}/insight", first.rpartition("/")[2]

    def behind(finding):
        return list(every_page(teacher, f"{url}/answers?{finding['query']}&limit=2"))

    (mistake,) = ok(teacher.get(url))["mistakes"]
    counts = {row["name"]: len(row["answers"]) for row in behind(mistake)}
    assert (mistake["students"], counts) == (4, {"a": 2, "b": 1, "c": 1, "d": 1})
    narrowed = ok(teacher.get(url, params={"assignment": only}))
    for finding in (*narrowed["mistakes"], *narrowed["items"]):
        assert {row["name"]: row["answers"][0]["submission"] for row in behind(finding)} == slips

    dealt = [behind({"query": f"problem=slope&trait=rate&equals={r}"}) for r in (0.01, 0.1, 7)]
    assert (sum(len(row["answers"]) for row in dealt[0] + dealt[1]), dealt[2]) == (5, [])

    monkeypatch.setattr(pages, "_EACH_PAGE", 2)
    overview = teacher.get(f"/courses/{course.id}/insight?assignment={only}").text
    for listing in links(overview, r"answers\?"):
        shown = teacher.get(listing).text + teacher.get(f"{listing}&page=2").text
        assert [re.search(r"/(\w+)\?", a)[1] for a in links(shown, "answers/")] == [*slips.values()]
    assert "Not right yet" in teacher.get(links(shown, "answers/")[0]).text

    later(days=2)
    assert [row["name"] for row in every_page(teacher, f"{url}/behind")] == ["e"]
    missed = list(every_page(teacher, f"{url}/behind?assignment={only}&limit=1"))
    assert [row["name"] for row in missed] == ["d", "e"]
    page = teacher.get(f"/courses/{course.id}/insight/behind?assignment={only}").text
    assert links(page, "scripts") == [f"{first[7:]}/scripts/{students[n].member}" for n in "de"]


@pytest.mark.database("sqlite")
def test_a_part_that_was_not_reached_is_not_counted_as_wrong(course, keys):
    student = course.enrol("ann")
    (attempt,) = begin(student, course.set("gd-steps"))
    submit(student, attempt, {"a": keys(attempt)["a"]})
    second = ok(submit(student, attempt, {id: keys(attempt)[id] for id in "ab"}))["id"]
    items = ok(course.teacher.get(f"{course.url}/insight"))["items"]
    assert [item["part"] for item in items] == ["a", "b"]
    (row,) = ok(course.teacher.get(f"{course.url}/insight/answers?problem=gd-steps"))
    assert (row["score"], row["answers"][1]["submission"]) == (1, second)


@pytest.mark.database("sqlite")
def test_another_courses_answer_cannot_be_opened(course, client_for):
    student = course.enrol("ann")
    sent = ok(submit(student, begin(student, course.set("gd-steps"))[0], "1"))["id"]
    other = Classroom(client_for("other@example.org", "instructor"), client_for)
    for id in (course.id, other.id):
        assert other.teacher.get(f"/courses/{id}/insight/answers/{sent}").status_code == 404
    assert course.teacher.get(f"/courses/{course.id}/insight/answers/{sent}").status_code == 200
    assert course.teacher.get(f"{course.url}/insight/answers?problem=x&place=y").status_code == 422


@pytest.mark.parametrize(
    "draw", [lambda n: n / 7, lambda n: -n / 7, lambda n: [2, 2.0, 3, 4][n // 25], "abcd".__mul__]
)
def test_a_hard_variant_leads_to_just_the_students_that_it_counted(draw):
    traits = [{"x": draw(n if n >= 30 else 1)} for n in range(100)]
    scores = (np.arange(100) >= 30).astype(float)
    found, _ = hard_variants([Tries("work", 1, "q", np.arange(100), scores, [{}] * 100, traits)])
    assert found
    for hard in found:
        finding = Finding(**dict(parse_qsl(hard.query)))
        listed = scores[[holds(finding, own) for own in traits]]
        assert (len(listed), listed.mean()) == (hard.students, pytest.approx(hard.mean))
