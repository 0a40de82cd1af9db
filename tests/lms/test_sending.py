"""Marks reach the platform once they are released, and again whenever they change."""

import json

import pytest

from benchmarks.mock_platform import CANVAS, LEARNER, MockPlatform
from gradrill.lms import oversight, sending
from tests.classroom import begin, from_now, ok, sitting, slope, write
from tests.pages import HTML, form_on
from tests.support import publish, submit
from tests.written import WRITTEN, give, take

pytestmark = pytest.mark.long
on_sqlite = pytest.mark.database("sqlite")


@pytest.fixture
def work(lms, course):
    work = course.set("gaussian-affine")
    for name in "ada", "bea":
        lms.student(name, work, "hw")
    return work


@pytest.fixture
def override(course):
    def give_mark(work, name, points):
        (member,) = (m["id"] for m in course.roster() if m["name"] == name)
        given = {"points": points, "reason": "Appeal"}
        ok(course.teacher.post(f"{work}/scripts/{member}/overrides", json=given))

    return give_mark


def missing(course, column=0):
    found = ok(course.teacher.get(f"{course.url}/platform"))["columns"][column]["missing"]
    return {entry["name"]: entry["why"] for entry in found}


def scores_answered(lms, answer):
    lms.platform.meddle = lambda asked, usual: (
        answer(asked, usual) if "scores" in asked.path else usual()
    )


def test_a_mark_follows_every_change_as_one_attempt(lms, course, private, override, later):
    work = course.set("slope")
    ada, bea = lms.student("ada", work, "hw"), lms.student("bea", work, "hw")
    (attempt,), _ = begin(ada, work), begin(bea, work)
    lms.round()
    assert not lms.platform.scores  # opening it is not a zero

    sent = ok(submit(ada, attempt, slope(ada, attempt)))
    lms.round()
    assert lms.platform.marks("hw") == {"ada": 10}
    for points, expected in (4, 4), (7.5, 7.5), (None, 10):  # all within a second
        override(work, "ada", points)
        lms.round()
        assert lms.platform.marks("hw") == {"ada": expected}
    score = lms.platform.scores["hw", "ada"]
    assert (score["scoreMaximum"], score["gradingProgress"]) == (10, "FullyGraded")
    assert score["submission"]["submittedAt"][:19] == sent["received_at"][:19]
    assert lms.platform.attempts["hw", "ada"] == 1

    override(work, "bea", 3)
    lms.round()
    override(work, "bea", None)
    lms.round()
    assert lms.platform.marks("hw") == {"ada": 10, "bea": None}
    course.change(work, questions=[{"problems": ["slope"], "marks": 20}])
    lms.round()
    assert lms.platform.marks("hw") == {"ada": 20, "bea": None}
    count = len(lms.platform.asked)
    lms.round()
    assert (len(lms.platform.asked), missing(course)) == (count, {})

    course.change(work, opens_at=from_now(days=-2), closes_at=from_now(days=-1))
    lms.round()
    assert lms.platform.marks("hw")["bea"] == 0
    with lms.database.reading() as session:
        assert oversight.sending_status(session) == oversight.SendingStatus(1, 0, 0, None)


@on_sqlite
def test_nothing_goes_while_it_is_withheld_or_awaits_staff(
    lms, course, author, few_seeds, override
):
    publish(author, "ridge", WRITTEN, "courses")
    homework = course.set("ridge")
    exam = course.set("ridge", time_limit_seconds=600, show_marks="withheld")
    ada = lms.student("ada", exam, "exam")
    lms.student("ada", homework, "hw")
    column = [c["title"] for c in ok(author.get(f"{course.url}/platform"))["columns"]].index("exam")
    (attempt,) = begin(ada, exam)
    override(homework, "ada", 2)  # which has the problem that she is sitting
    lms.round()
    assert missing(course, column) == {"ada": "They are still sitting the exam."}
    assert not lms.platform.scores

    ok(write(ada, attempt, {"a": "0", "b": "It shrinks the weights."}))
    sitting(ada, exam, "/finish", 60)
    course.change(exam, show_marks="immediately")
    sitting(ada, exam, wait=60)
    lms.round()
    assert missing(course, column) == {"ada": "Their work awaits staff."}
    course.change(exam, show_marks="withheld")
    ok(give(author, take(author, exam), 1))
    lms.round()
    assert missing(course, column) == {"ada": "Marks have not been released."}
    assert not lms.platform.marks("exam")
    course.change(exam, show_marks="immediately")
    lms.round()
    assert lms.platform.marks("exam") == {"ada": 3}


def test_an_outage_a_lost_reply_and_a_crash_lose_nothing(lms, course, work, override, monkeypatch):
    override(work, "ada", 5)
    scores_answered(lms, lambda *_: (503, {"errors": {"message": "Down for upgrade"}}))
    for _ in range(3):
        lms.later()
    assert missing(course) == {
        "ada": "The platform answered 503: Down for upgrade. Gradrill keeps trying."
    }
    assert (
        "Down for upgrade"
        in ok(lms.admin.get("/api/v1/admin/platforms"))[0]["registrations"][0]["trouble"]
    )
    with lms.database.reading() as session:
        assert oversight.sending_status(session).waiting == 1
    scores_answered(lms, lambda _, usual: usual())
    lms.later()
    assert (lms.platform.marks("hw"), missing(course)) == ({"ada": 5}, {})

    # The platform takes 9, but we never learn that, and the mark goes back to what we knew it had.
    for how in "reply", "crash":
        override(work, "ada", 9)
        with monkeypatch.context() as patch:
            if how == "reply":
                patch.setattr(
                    lms.platform, "meddle", lambda a, usual: (usual(), (0, ""))["scores" in a.path]
                )
                lms.later()
            else:
                patch.setattr(sending, "_record", lambda *_: 1 / 0)
                with pytest.raises(ZeroDivisionError):
                    lms.later()
        assert lms.platform.marks("hw") == {"ada": 9}
        override(work, "ada", 5)
        lms.later()
        assert lms.platform.marks("hw") == {"ada": 5}

    override(work, "ada", 6)
    with lms.database.sole("platforms"):  # as another process would be
        lms.later()
    assert lms.platform.marks("hw") == {"ada": 5}


@on_sqlite
def test_a_first_mark_that_may_have_arrived_is_one_attempt(lms, course, private):
    work = course.set("slope")
    for name in "ada", "bea":
        student = lms.student(name, work, "hw")
        ok(submit(student, begin(student, work)[0], "123456"))
    scores_answered(lms, lambda asked, usual: (b"ada" in asked.body and usual(), (504, ""))[1])
    lms.round()
    scores_answered(lms, lambda _, usual: usual())
    lms.later()
    assert lms.platform.marks("hw") == {"ada": 0, "bea": 0}
    assert lms.platform.attempts == {("hw", "ada"): 1, ("hw", "bea"): 1}
    assert not lms.platform.scores["hw", "ada"][CANVAS]["new_submission"]


@on_sqlite
def test_throttling_is_waited_out_and_a_token_renewed(lms, course, work, override):
    for points, answer in enumerate([(429, ""), (403, "403 Forbidden (Rate Limit Exceeded)")], 1):
        for name in "ada", "bea":
            override(work, name, points)
        scores_answered(lms, lambda *_, answer=answer: (*answer, {"Retry-After": "600"}))
        before = len(lms.requests("scores"))
        lms.round()
        lms.round()
        assert len(lms.requests("scores")) == before + 1
        assert "slow down" in missing(course)["bea"]
        scores_answered(lms, lambda _, usual: (usual(), lms.platform.tokens.clear())[0])
        lms.later()
        assert lms.platform.marks("hw") == {"ada": points, "bea": points}


@on_sqlite
def test_a_refusal_stops_and_staff_are_told_why(lms, course, work, override):
    for name in "ada", "bea":
        override(work, name, 5)
    for status, words in (
        (422, "This course has concluded"),
        (404, "Not found"),
        (422, "It is still unpublished"),
    ):
        scores_answered(lms, lambda *_, answer=(status, {"errors": {"message": words}}): answer)
        before = len(lms.requests("scores"))
        lms.platform.columns = [{"id": lms.platform.column("hw")}]
        lms.later()
        lms.later()
        assert len(lms.requests("scores")) == before + 1
        assert missing(course) == dict.fromkeys(
            ["ada", "bea"], f"The platform answered {status}: {words}."
        )
        lms.student("ada", work, "hw")  # which shows that it is open again

    scores_answered(
        lms, lambda asked, usual: (400, "<b>Not a student") if b"ada" in asked.body else usual()
    )
    lms.later()
    scores_answered(lms, lambda _, usual: usual())
    lms.later()
    assert lms.platform.marks("hw") == {"bea": 5}
    page = course.teacher.get(f"/courses/{course.id}/platform", headers=HTML)
    assert "400: &lt;b&gt;Not a student" in page.text
    form_on(course.teacher, page, "Try again").send()
    lms.round()
    assert lms.platform.marks("hw") == {"ada": 5, "bea": 5}
    lms.platform.scores.clear()
    form_on(course.teacher, f"/courses/{course.id}/platform", "Send them all").send()
    lms.round()
    assert lms.platform.marks("hw") == {"ada": 5, "bea": 5}


@on_sqlite
def test_marks_find_a_column_and_a_student_that_have_not_launched(lms, course, override):
    work, _ = course.set("gaussian-affine"), course.enrol("cy")
    lms.platform.roster = [{"user_id": "7", "name": "bea", "roles": [LEARNER]}]
    lms.platform.columns = [
        {"id": lms.platform.column("hw"), "resourceId": work.rpartition("/")[2]}
    ]
    lms.student("7", name="bea")
    for name in "bea", "cy":
        override(work, name, 8)
    assert "no column" in missing(course)["bea"]
    lms.round()
    lms.round()
    assert lms.platform.marks("hw") == {"7": 8}
    assert "have not opened Gradrill from the platform" in missing(course)["cy"]


@on_sqlite
def test_no_address_is_contacted_but_the_platforms_own(lms, course, override):
    work = course.set("gaussian-affine")
    with MockPlatform(dict) as other:
        services = {"lineitem": other.column("hw"), "lineitems": f"{other.url}/columns"}
        roster = {"context_memberships_url": f"{other.url}/roster"}
        claims = {
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": services,
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": roster,
        }
        lms.student("ada", work, "hw", **claims)
        override(work, "ada", 5)
        lms.round()
        assert f"{other.url} is not an address" in missing(course)["ada"]
        lms.student("ada", work, "redirecting")
        scores_answered(lms, lambda *_: (307, "", {"Location": other.column("hw")}))
        lms.round()
        assert json.loads(lms.requests("scores")[0].body)["scoreGiven"] == 5
        assert not other.asked


def test_a_course_and_its_people_can_still_be_deleted(lms, course, work, override):
    override(work, "ada", 5)
    lms.round()
    ada = lms.student("ada")
    assert [mark["points"] for mark in ok(ada.get("/api/v1/me/data"))["sent_marks"]] == [5]
    assert lms.admin.delete(lms.url).status_code == 409
    spare = course.set("gaussian-affine", title="Spare")
    lms.student("ada", spare, "spare")
    ok(course.teacher.delete(spare))
    course.change(work, opens_at=from_now(days=-2), closes_at=from_now(days=-1))
    ok(course.teacher.delete(course.url, params={"title": "ML"}))
    ok(lms.admin.delete(lms.url))
    assert "not registered" in lms.log_in(ada).text
