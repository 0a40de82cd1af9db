import pytest

from tests.classroom import Classroom, begin, from_now, ok, slope
from tests.support import submit


def test_it_counts_students_and_says_nothing_of_a_handful(course, private, later):
    homework = course.set("slope", title="1")
    course.set("slope", title="2")
    students = [course.enrol(f"s{number}") for number in range(7)]
    for student, errors in zip(students, ["--", "-", "-", "+", "+", "+-"], strict=False):
        (attempt,) = begin(student, homework)
        key = int(slope(student, attempt))
        for number, error in enumerate(errors):
            submit(student, attempt, str(-key if error == "-" else key + 1) + ".0" * number)
    found = ok(course.teacher.get(f"{course.url}/insight"))
    (named,), (unnamed,), (item,) = found["mistakes"], found["unnamed"], found["items"]
    assert (named["label"], named["students"], named["out_of"]) == ("ascent", 4, 6)
    assert all(float(e["answer"]) == -int(e["key"]) for e in named["examples"])
    assert (unnamed["label"], unnamed["students"]) == ("One too many", 3)
    assert (item["students"], item["mean"], item["discrimination"]) == (6, None, None)
    assert (found["conditions_compared"], found["pace"]["behind"]) == (0, [])

    course.adjust(students[3], removed=True)
    later(days=2)
    found = ok(course.teacher.get(f"{course.url}/insight"))
    assert (found["unnamed"], [s["name"] for s in found["pace"]["behind"]]) == ([], ["s6"])
    extension = f"{homework}/extensions/{students[6].member}"
    ok(course.teacher.put(extension, json={"until": from_now(days=5)}))
    assert ok(course.teacher.get(f"{course.url}/insight"))["pace"]["behind"] == []


@pytest.mark.database("sqlite")
def test_another_courses_assignment_cannot_be_asked_for(course, client_for):
    other = Classroom(client_for("other@example.org", "instructor"), client_for)
    theirs = ok(other.setting("gd-steps"))["id"]
    assert course.teacher.get(f"{course.url}/insight?assignment={theirs}").status_code == 404
