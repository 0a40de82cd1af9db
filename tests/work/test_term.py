"""A course from its roster to its exported marks."""

from datetime import datetime, timedelta

from tests.classroom import MISKEYED, SLOPE, begin, from_now, ok, rows_of, sitting, slope, write
from tests.support import publish, submit

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (23)
    Points Possible,,,,,10.00
"Early, Á",11,0071,early@example.org,ML 1,8.00
"Extra, B",12,0072,extra@example.org,ML 1,
"Late, C",13,0073,late@example.org,ML 2,
"Never, D",14,0074,never@example.org,ML 2,
"""


def test_a_term(course, author, few_seeds, later):
    early, extra, late = map(course.claim, ok(course.upload(CANVAS))["added"][:3])
    course.adjust(extra, extra_time=1.5)
    publish(author, "slope", SLOPE, audience="courses")
    publish(author, "faulty", MISKEYED, audience="courses")

    homework = course.set("slope", title="Week 1", tries=2, retry_penalty=0.25)
    (first,), (second,), _ = (begin(student, homework) for student in (early, extra, late))
    assert submit(early, first, slope(early, first)).json()["verdict"] == "correct"
    submit(extra, second, "0")
    submit(extra, second, slope(extra, second))

    closes = datetime.fromisoformat(from_now(minutes=90))
    exam = course.set(
        "faulty", "slope", title="Final", time_limit_seconds=3600, closes_at=str(closes)
    )
    for attempt in begin(early, exam):
        ok(write(early, attempt, slope(early, attempt)))
    assert sitting(early, exam, "/finish", wait=60)["score"] is None  # others are still to sit it
    slow, _ = begin(extra, exam)
    assert sitting(extra, exam)["time_limit_seconds"] == 5400

    later(minutes=70)
    hurried, unanswered = begin(late, exam)
    assert datetime.fromisoformat(sitting(late, exam)["ends_at"]) == closes
    ok(write(late, hurried, slope(late, hurried)))
    ok(write(extra, slow, slope(extra, slow)))  # after the hour that others have
    later(minutes=21)
    assert write(late, unanswered, slope(late, unanswered)).status_code == 409
    assert {sitting(student, exam, wait=60)["status"] for student in (extra, late)} == {"finished"}
    assert [marks[0] for marks in course.marks().values()] == [10, 0, 0, None]

    publish(author, "faulty", SLOPE, audience="courses")
    regrade = ok(author.post(f"{exam}/regrades?wait=60", json={"problem": "faulty"}))
    assert regrade["attempts"] == {"changed": 3, "skipped": 0, "unchanged": 0}
    ok(author.post(f"/api/v1/regrades/{regrade['id']}/apply?wait=60", json={"reason": "Bad key."}))
    override = {"place": 2, "points": 4, "reason": "It arrived a moment late."}
    ok(author.post(f"{exam}/scripts/{late.member}/overrides", json=override))

    assert ok(late.get(f"{exam}/work"))["mark"] is None
    over = datetime.fromisoformat(ok(author.get(exam))["over_at"])
    assert over == closes + timedelta(minutes=30)
    later(minutes=30)
    work = ok(late.get(f"{exam}/work"))
    assert (work["mark"]["points"], work["overrides"][0]["reason"]) == (14, override["reason"])
    assert course.export("canvas").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Final,Week 1",
        "    Points Possible,,,,,20,10",
        '"Early, Á",11,0071,early@example.org,ML 1,20,10',
        '"Extra, B",12,0072,extra@example.org,ML 1,10,7.5',
        '"Late, C",13,0073,late@example.org,ML 2,14,0',
        '"Never, D",14,0074,never@example.org,ML 2,,',
    ]
    assert [row["total"] for row in rows_of(course.export())] == ["30", "17.5", "14", ""]
