"""What Today and Progress make of work that is unfinished, self-marked or often wrong."""

from datetime import date, timedelta

import msgspec
import pytest

from gradrill.base.database import now
from gradrill.reports.planner.memory import Memory, Outcome, remember
from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import answer_digest
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import ByHand, Grade
from gradrill_problems import TOPICS
from tests.classroom import ok, write
from tests.pages import form_on, said
from tests.support import PCA, UNCENTRED_PCA, publish, start, submit

SIGNS = """
from gradrill_graders.answers import Number, Point, Prose
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Signs", topic="signs", minutes=5)

@problem.draw
def draw(rng):
    return {"x": int(rng.integers(10, 99))}

@problem.ask
def ask(x):
    why = Prose("It commutes.", [Point("Says so.", 2)])
    parts = [Part("Add one.", Number(x + 1)), Part("Add two.", Number(x + 2)), Part("Why?", why, 2)]
    return Question("Take <<x>>.", parts, hints=["Count."], solution="Count on.")
"""


def item(student, slug):
    return next(i for i in ok(student.get("/api/v1/today"))["items"] if i["slug"] == slug)


def opened(student, slug):
    return student.post(f"/today/{slug}").headers["Location"].rpartition("/")[2]


def aim(student, **goal):
    return ok(student.put("/api/v1/goal", json={"topics": ["pca"], "minutes": 600} | goal))


def test_a_wrong_answer_is_carried_over_midnight_and_finishing_it_counts(student, later):
    aim(student)
    submit(student, attempt := opened(student, "code-pca"), UNCENTRED_PCA)
    assert (item(student, "code-pca")["state"], item(student, "code-pca")["score"]) == (
        "begun",
        None,
    )
    later(days=1)
    assert ok(student.get("/api/v1/today"))["items"][0]["attempt"] == attempt
    assert opened(student, "code-pca") == attempt
    submit(student, attempt, PCA)
    assert (item(student, "code-pca")["state"], item(student, "code-pca")["score"]) == ("done", 1)
    assert opened(student, "code-pca") == attempt
    later(days=1)
    assert item(student, "code-pca")["state"] == "to do"
    assert opened(student, "code-pca") != attempt


@pytest.mark.database("sqlite")
def test_work_on_an_older_attempt_is_what_today_follows(student):
    aim(student)
    old, _ = start(student), start(student)
    submit(student, old, UNCENTRED_PCA)
    assert opened(student, "code-pca") == old


def test_a_new_goal_keeps_what_was_finished_or_typed_and_counts_its_minutes(student):
    aim(student)
    submit(student, start(student), PCA)
    ok(write(student, start(student, "pca-by-hand"), "1 0"))
    start(student, "kmeans-step")
    items = aim(student, exam_date=str(now().date() + timedelta(9)), minutes=5)["items"]
    assert {i["slug"]: i["state"] for i in items} == {"code-pca": "done", "pca-by-hand": "begun"}


@pytest.mark.database("sqlite")
def test_a_mock_question_that_a_fault_left_unmarked_is_not_done(context, student):
    aim(student)
    mock = ok(student.post("/api/v1/exams", json={"problems": ["code-pca"]}))
    ok(write(student, attempt := mock["attempts"][0]["id"], PCA))
    with context.database.writing() as session:
        sent = Submission(attempt_id=attempt, answers={"a": PCA}, digest="", seed=0, pending=False)
        sent.gradings.append(Grading(verdict="fault", score=0, grade=Grade("fault")))
        ledger.add_submissions(session, [session.get_one(Attempt, attempt)], [sent])
    assert item(student, "code-pca")["state"] == "to do"


@pytest.mark.database("sqlite")
def test_ticking_every_topic_takes_in_those_that_come_later(student):
    student.post("/goal", data={"topics": list(TOPICS), "minutes": 30})
    today = ok(student.get("/api/v1/today"))
    assert (today["has_goal"], today["goal"]["topics"]) == (True, [])


@pytest.mark.database("sqlite")
def test_the_goal_form_can_be_repeated_but_not_sent_stale(student):
    old, form = (form_on(student, "/today", "Plan my revision") for _ in range(2))
    assert [form.send(minutes="45").status_code for _ in range(2)] == [303, 303]
    refused = old.send(minutes="20", topics=["pca"])
    assert "is now 45" in said(refused)
    again = form_on(student, refused, "Plan my revision")
    assert (again.values["minutes"], again.values["topics"]) == (["20"], ["pca"])
    assert ok(student.get("/api/v1/today"))["goal"]["minutes"] == 45
    again.send()
    assert ok(student.get("/api/v1/today"))["goal"]["minutes"] == 20


@pytest.mark.database("sqlite")
def test_the_day_is_the_browsers_until_a_goal_says_otherwise(student):
    submit(student, start(student), PCA)
    days = []
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago", "Not/A_zone"):
        student.get("/today", headers={"Cookie": f"zone={zone}"})
        progress = ok(student.get("/api/v1/progress"))
        assert [point["day"] for point in progress["trend"]] == [progress["day"]]
        days.append(progress["day"])
    assert days[0] > days[1] == days[2]
    assert aim(student)["goal"]["time_zone"] == "Pacific/Pago_Pago"
    assert ok(student.get("/api/v1/today?time_zone=UTC"))["day"] == days[1]


@pytest.mark.long
@pytest.mark.usefixtures("few_seeds")
def test_parts_count_as_they_are_reached_and_self_marked(context, author, student, keys):
    def standing():
        progress = ok(student.get("/api/v1/progress"))
        (day,), ready = progress["trend"], progress["readiness"]
        assert day["self_marked"] == ready["self_marked"]
        return item(student, "signs")["state"], day["mark"], ready["estimate"], ready["self_marked"]

    publish(author, "signs", SIGNS)
    aim(student, topics=["signs"])
    right = keys(attempt := opened(student, "signs"))
    submit(student, attempt, {"a": right["a"]})
    assert standing() == ("begun", 1, 0.25, 0)
    submit(student, attempt, right | {"c": "Because."})
    assert standing() == ("to mark", 1, 0.5, 0)
    with context.database.writing() as session:
        whose = {"attempt_id": attempt, "part": "c", "digest": answer_digest("Because.")}
        ledger.add_hand_marks(session, [HandMark(**whose, score=0.5, how=ByHand("student"))])
    assert standing() == ("done", 0.75, 0.75, 1)
    for path in ("/today", "/progress", "/problems"):
        assert "self-marked" in student.get(path).text.lower()


def test_beginning_again_keeps_what_was_known_and_repeating_a_part_adds_nothing():
    day, begun = date(2030, 1, 1), Outcome(1, 0.2, 1, 0, reached=0.2)
    known = remember(None, Outcome(1, 1, 1, 0), day)
    assert remember(known, begun, day).expected_mark(day) == pytest.approx(1)
    again = remember(remember(None, begun, day), begun, day)
    assert (again.expected_mark(day), again.due < known.due) == (pytest.approx(0.2), True)


def test_what_an_earlier_release_stored_still_opens():
    outcome = msgspec.convert({"first": 0.8, "best": 1, "tries": 2, "hints": 1}, Outcome)
    assert outcome.unaided == pytest.approx(0.6)
    dates = {"reviewed": "2030-01-01", "due": "2030-01-05", "reviews": 1, "rating": 2}
    marks = {"stability": 2, "difficulty": 5, "unaided": 0.6, "best": 1, "average": 0.6}
    assert msgspec.convert(dates | marks, Memory).expected_mark(date(2030, 1, 1)) == 0.6


@pytest.mark.long
@pytest.mark.usefixtures("few_seeds")
def test_slips_that_share_a_name_are_kept_apart_and_shown_with_their_question(
    author, student, keys
):
    def slip(slug, part):
        attempt = start(student, slug)
        submit(student, attempt, {part: (typed := f"-{keys(attempt)[part]}")})
        return typed

    publish(author, "signs", SIGNS), publish(author, "others", SIGNS)
    slip("signs", "a"), slip("signs", "b"), slip("others", "b")
    assert ok(student.get("/api/v1/progress"))["mistakes"] == []
    typed = slip("signs", "b")
    (mistake,) = ok(student.get("/api/v1/progress"))["mistakes"]
    assert (mistake["id"], mistake["times"], mistake["answer"]) == ("wrong-sign", 2, typed)
    page = student.get("/progress").text
    assert all(
        text in page for text in ("Signs (b)", "Add two.", f"Take {-int(typed) - 2}.", typed)
    )
