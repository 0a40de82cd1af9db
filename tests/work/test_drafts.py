"""Changes to a draft are merged part by part."""

import pytest

from tests.classroom import begin, ok, sitting, write
from tests.support import start


@pytest.fixture
def attempt(student):
    return start(student, "pca-by-hand")


def change(client, attempt, sender, revision, sequence=0, follows=(), **texts):
    parts = {id: {"text": t, "revision": revision, "follows": follows} for id, t in texts.items()}
    body = {"sender": sender, "sequence": sequence, "parts": parts}
    return client.patch(f"/api/v1/attempts/{attempt}/draft", json=body)


def test_two_devices_answer_different_parts(student, attempt):
    ok(change(student, attempt, "laptop", 0, a="1"))
    merged = ok(change(student, attempt, "phone", 0, b="2"))
    assert merged == {"revision": 2, "draft": {"a": "1", "b": "2"}, "clashes": []}


def test_a_clash_in_one_part_overwrites_nothing_and_holds_up_no_other(student, attempt):
    ok(write(student, attempt, {"a": "1"}))
    merged = ok(change(student, attempt, "phone", 0, a="9", b="2"))
    assert (merged["draft"], merged["clashes"]) == ({"a": "1", "b": "2"}, ["a"])
    assert ok(change(student, attempt, "phone", 1, a="9"))["draft"]["a"] == "9"
    stale = student.put(f"/api/v1/attempts/{attempt}/draft", json={"answers": {}, "revision": 1})
    assert stale.status_code == 409


def test_lost_replies_and_stray_requests_do_no_harm(student, attempt):
    for sequence in (1, 3, 2):
        assert not ok(change(student, attempt, "tab", 0, sequence, a=str(sequence)))["clashes"]
    assert ok(student.get(f"/api/v1/attempts/{attempt}"))["draft"] == {"a": "3"}
    assert ok(change(student, attempt, "next", 0, follows=["tab"], a="4"))["draft"] == {"a": "4"}


def test_parts_are_checked_and_bounded_together(student, attempt):
    assert change(student, attempt, "", 0, nonsense="1").status_code == 422
    ok(change(student, attempt, "", 0, a="x" * 600_000))
    assert change(student, attempt, "", 0, b="x" * 600_000).status_code == 413


def test_late_changes_are_merged_kept_and_not_made_the_draft_by_reopening(course, later):
    exam, ann = course.set("pca-by-hand", time_limit_seconds=60), course.enrol("ann")
    (attempt,) = begin(ann, exam)
    ok(change(ann, attempt, "laptop", 0, a="saved"))
    later(minutes=2)
    for sequence in (1, 3, 2):
        assert change(ann, attempt, "phone", 0, sequence, b=f"late {sequence}").json()["late"]
    sitting(ann, exam, wait=60)
    ok(course.teacher.post(f"{exam}/scripts/{ann.member}/reopen", json={"minutes": 5}))
    (found,) = sitting(ann, exam)["attempts"]
    assert found["draft"] == {"a": "saved"}
    assert found["late_drafts"] == [{"a": "saved", "b": "late 3"}]
