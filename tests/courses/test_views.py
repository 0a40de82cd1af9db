"""An assistant sees and changes their own sections' work, and nothing of anyone else's."""

import re

import pytest

from tests.classroom import ok, rows_of
from tests.pages import form_on, page_of, parsed
from tests.support import publish
from tests.written import SAME_FOR_ALL, again, give, hand_in, part_b, piles_in, take

pytestmark = pytest.mark.long


@pytest.fixture
def team(course, few_seeds):
    """Tia assists Ann's section, and not Zedekiah's, whose name no random token will spell."""
    publish(course.teacher, "written", SAME_FOR_ALL, audience="courses")
    rows = "Ann,ann@example.org,A\nZedekiah,zedekiah@example.org,Z"
    ann, zed = map(course.claim, ok(course.upload(f"name,email,section\n{rows}"))["added"])
    course.adjust(tia := course.enrol("tia", "assistant"), sections=["A"])
    return ann, zed, tia, course.set("written")


def test_nothing_that_an_assistant_can_reach_tells_of_another_section(course, team, later):
    ann, zed, tia, homework = team
    for student, words in ((zed, "ZEDEKIAH wrote."), (ann, "ANN wrote.")):
        sent = hand_in(student, homework, words, a="1")
        ok(give(course.teacher, take(course.teacher, homework), 1, comment=f"On {words}"))
        ok(student.post(f"/api/v1/submissions/{sent['id']}/parts/b/queries", json={"text": words}))
        ok(course.teacher.put(f"{homework}/extensions/{student.member}", json={"days": 1}))
    later(days=3)
    pile = piles_in(tia, homework)["b"]
    assert pile["answers"] == 1

    def all_seen_by(staff):
        paths = [f"{course.url}/gradebook?format={f}" for f in ("json", "csv", "canvas", "moodle")]
        paths += [
            f"{course.url}/{end}" for end in ("sections", "assignments", "insight", "marking")
        ]
        paths += [f"{course.url}/insight/answers?problem=written", f"{course.url}/insight/behind"]
        paths += [f"{page_of(course.url)}/insight/answers?problem=written", page_of(course.url)]
        paths += [homework, f"{homework}/queries", f"/api/v1/piles/{pile['id']}/sheets"]
        waiting, seen = set(paths), {}
        while waiting:
            page = staff.get(path := waiting.pop(), follow_redirects=True)
            assert page.status_code == 200, path
            seen[path] = page.text
            links = r'href="(/(?:courses|assignments|piles|sheets|queries)/[^"#&]+)'
            waiting |= set(re.findall(links, page.text)) - seen.keys()
        return seen

    theirs = re.compile(f"zedekiah|{zed.member}", re.IGNORECASE)
    seen = all_seen_by(tia)
    assert [path for path, text in seen.items() if theirs.search(text)] == []
    assert sum("ANN wrote" in text for text in seen.values()) >= 6
    assert ok(tia.get(f"{course.url}/insight"))["students"] == 1
    assert "1 of 1 student started" in seen[page_of(homework)]
    assert tia.get(f"{course.url}/gradebook?section=Z").status_code == 404
    course.adjust(tia, sections=[])
    assert sum(bool(theirs.search(text)) for text in all_seen_by(tia).values()) >= 15


def test_an_assistants_mark_does_not_reach_an_identical_answer_elsewhere(course, team):
    ann, zed, tia, homework = team
    anns, zeds = (hand_in(student, homework, "It shrinks.") for student in (ann, zed))
    sheet = take(tia, homework)
    assert sheet["identical"] == 1
    sheet = ok(give(tia, sheet, 1, comment="Thin."))
    course.adjust(amy := course.enrol("amy"), sections=["A"])
    later = [(s, hand_in(s, homework, "It shrinks.")) for s in (amy, course.enrol("yan"))]
    assert piles_in(course.teacher, homework)["b"]["marked"] == 2
    awaiting = [part_b(*each)["awaiting"] for each in [(ann, anns), (zed, zeds), *later]]
    assert awaiting == [False, True, False, True]

    ok(give(course.teacher, take(course.teacher, homework), 1, 2, comment="Thin."))
    rewording = {"old": "Thin.", "new": "Brief."}
    assert ok(tia.patch(f"/api/v1/piles/{sheet['pile']['id']}/comments", json=rewording)) == {
        "answers": 2
    }
    assert part_b(zed, zeds)["given"]["comment"] == "Thin."
    taking_back = {"revision": again(tia, sheet)["revision"]}
    ok(tia.post(f"/api/v1/sheets/{sheet['id']}/take-back", json=taking_back))
    assert (part_b(ann, anns)["awaiting"], part_b(zed, zeds)["awaiting"]) == (True, False)
    scheme = {"revision": "any", "points": [{"text": "Any.", "marks": 6}]}
    assert tia.post(f"/api/v1/sheets/{sheet['id']}/scheme", json=scheme).status_code == 403


@pytest.mark.database("sqlite")
def test_a_section_narrows_the_gradebook_and_the_desk_from_page_to_page(course, team):
    ann, zed, _, homework = team
    course.adjust(amy := course.enrol("amy"), sections=["A"])
    for number, student in enumerate((ann, zed, amy)):
        hand_in(student, homework, f"Answer {number}.")
    teacher = course.teacher
    assert ok(teacher.get(f"{course.url}/marking?section=Z"))[0]["students"] == 1
    desk = form_on(teacher, f"{page_of(homework)}/marking?section=A", "Mark").send()
    for _ in range(2):
        page = teacher.get(desk.headers["location"])
        desk = form_on(teacher, page, "Save and next").send(ticked="1")
    assert "2 of 2 marked" in teacher.get(desk.headers["location"]).text
    assert [marks != [None] for marks in course.marks().values()] == [True, True, False]

    page = parsed(teacher.get(f"{page_of(course.url)}/gradebook?section=Z"))
    assert [cell.text for cell in page.select("th[scope=row]")] == ["Zedekiah"]
    file = teacher.get(f"{page_of(course.url)}/gradebook{page.select_one('a[download]')['href']}")
    assert [row["email"] for row in rows_of(file.text)] == ["zedekiah@example.org"]
