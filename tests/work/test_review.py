"""What a finished sitting shows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradrill.work.exams.review import rounded_together
from tests.classroom import SLOPE, begin, ok, sitting, write
from tests.pages import parsed
from tests.support import publish
from tests.work.test_exams import finish, sit

WRITTEN = "explain-pca-units"


@given(st.lists(st.floats(0, 100), min_size=1, max_size=20))
def test_rounded_marks_add_up_and_each_is_near_its_own(marks):
    rounded = rounded_together(marks)
    assert abs(sum(rounded) - sum(marks)) <= 0.005 + 1e-6
    assert rounded == pytest.approx(marks, abs=0.01)


def test_a_sitting_that_awaits_staff_has_no_score_and_no_zero(course):
    exam = course.set(WRITTEN, time_limit_seconds=600, show_marks="immediately")
    (attempt,) = begin(ann := course.enrol("ann"), exam)
    ok(write(ann, attempt, "The units decide the variances."))
    found = sitting(ann, exam, "/finish", wait=60)
    assert (found["status"], found["score"], found["awaits_marking"]) == ("finished", None, True)
    shown = parsed(ann.get(f"/exams/{found['id']}")).main.get_text(" ", strip=True)
    assert ("Awaiting staff" in shown, "0 /" in shown, "0%" in shown) == (True, False, False)


def test_a_mocks_score_leaves_out_what_its_student_has_yet_to_mark(student, keys):
    exam, (written, typed) = sit(student, WRITTEN, "conv-shape")
    ok(write(student, written, "The units.")), ok(write(student, typed, keys(typed)))
    found = finish(student, exam)
    assert (found["score"], found["awaits_marking"]) == (1, True)
    assert parsed(student.get(f"/exams/{exam}")).h1.text.endswith("100% so far")
    assert "For you to mark" in student.get("/exams").text


def test_a_mock_that_is_withheld_says_why_in_the_list(course, author, few_seeds):
    publish(author, "slope", SLOPE)
    finish(ann := course.enrol("ann"), sit(ann, "slope")[0])
    course.set("slope", title="Week 1")
    listed = parsed(ann.get("/exams")).select_one("#sittings li").text
    assert ("Withheld" in listed, "Week 1" in listed) == (True, True)
