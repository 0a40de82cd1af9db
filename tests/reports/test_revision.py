import re
from datetime import timedelta
from threading import current_thread

import pytest
from sqlalchemy import event, select

from gradrill.base.database import now
from gradrill.reports.planner.models import Goal
from gradrill.work.models.attempts import Attempt, Submission
from tests.support import PCA, UNCENTRED_PCA, start, submit


def hint(client, attempt, number):
    return client.post(f"/api/v1/attempts/{attempt}/hints/{number}")


def listed(client, **filters):
    return set(re.findall(r'/problems/([\w-]+)"', client.get("/problems", params=filters).text))


def age(context, days):
    """Makes it as if everything so far had happened that long ago."""
    with context.database.writing() as session:
        for submission in session.scalars(select(Submission)).unique():
            submission.received_at -= timedelta(days)
        for attempt in session.scalars(select(Attempt)):
            attempt.summarised = False
            attempt.gave_up_at = attempt.gave_up_at and attempt.gave_up_at - timedelta(days)
        for goal in session.scalars(select(Goal)):
            goal.planned_for -= timedelta(days)


def test_hints_come_one_at_a_time(student):
    attempt = start(student)
    assert hint(student, attempt, 2).status_code == 409
    first, again = (hint(student, attempt, 1).json() for _ in range(2))
    assert (len(first["hints"]), first) == (1, again)
    assert len(hint(student, attempt, 2).json()["hints"]) == 2
    assert hint(student, attempt, 9).status_code == 404


def test_the_solution_is_shown_after_solving(student, keys):
    attempt = start(student, "pca-by-hand")
    path = f"/api/v1/attempts/{attempt}/solution"
    submit(student, attempt, keys(attempt) | {"a": "1 0; 0 1"})
    assert student.get(path).status_code == 403
    assert "Worked solution" not in student.get(f"/attempts/{attempt}").text
    submit(student, attempt, keys(attempt))
    assert student.get(path).json()["keys"] == keys(attempt)
    assert "Worked solution" in student.get(f"/attempts/{attempt}").text


def test_copying_the_solution_earns_no_progress(student):
    attempt = start(student)
    solution = student.post(f"/api/v1/attempts/{attempt}/solution").json()
    assert submit(student, attempt, solution["keys"]).json()["verdict"] == "correct"
    readiness = student.get("/api/v1/progress").json()["readiness"]
    assert (readiness["tried"], readiness["estimate"]) == (1, 0)
    assert listed(student, progress="solved") == set()


def test_the_catalogue_is_searched_and_filtered(student, visitor):
    submit(student, start(student), PCA)
    start(student, "conv-shape")
    assert listed(student, progress="solved") == {"code-pca"}
    assert listed(student, progress="started") == {"conv-shape"}
    assert len(listed(student, progress="new")) == len(listed(student)) - 2
    assert listed(student, source="tripos", topic="classification") >= {"tripos-q1"}
    assert "gd-steps" not in listed(student, source="tripos")
    assert listed(student, topic="sne", kind="code") == {"code-sne-p", "code-tsne-kl"}
    for spelling in ("k-means", "KMeans", " K-MEANS  "):
        assert {"code-kmeans", "kmeans-step"} <= listed(visitor(), q=spelling)
    assert listed(student, q="optimization") == listed(student, q="optimisation") != set()
    assert "No problem matches" in student.get("/problems", params={"q": "<zzz>"}).text


def test_a_plan_stays_put_for_the_day_and_follows_the_goal(context, student):
    goal = {"topics": ["pca"], "minutes": 600, "exam_date": str(now().date() + timedelta(9))}
    today = student.put("/api/v1/goal", json=goal).json()
    assert today["days_left"] in (8, 9)
    assert {item["topic"] for item in today["items"]} == {"pca"}
    submit(student, attempt := start(student), UNCENTRED_PCA)
    student.post(f"/api/v1/attempts/{attempt}/solution")
    after = student.get("/api/v1/today").json()["items"]
    assert [item["slug"] for item in after] == [item["slug"] for item in today["items"]]
    assert {item["slug"]: item["score"] for item in after if item["score"] == 0} == {"code-pca": 0}

    age(context, 2)
    (item,) = (i for i in student.get("/api/v1/today").json()["items"] if i["slug"] == "code-pca")
    assert (item["why"], item["score"]) == ("You found this hard 2 days ago.", None)
    assert student.get("/").headers["Location"] == "/today"


def test_a_day_is_the_students_own(student):
    east, west = (
        student.put("/api/v1/goal", json={"time_zone": zone}).json()["day"]
        for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago")
    )
    assert east > west


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"exam_date": "2020-01-01"}, "has passed"),
        ({"topics": ["pcaa"]}, "no topic 'pcaa'"),
        ({"minutes": 0}, "minutes"),
        ({"time_zone": "../etc"}, "time zone"),
    ],
)
def test_a_bad_goal_is_refused(student, goal, cause):
    refusal = student.put("/api/v1/goal", json=goal)
    assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True)


def test_readiness_is_the_unaided_mark_and_it_fades(context, student):
    student.put("/api/v1/goal", json={"topics": ["pca"]})
    attempt = start(student)
    hint(student, attempt, 1)
    submit(student, attempt, PCA)
    submit(student, attempt, UNCENTRED_PCA)  # trying things out afterwards costs nothing
    problems = student.get("/api/v1/problems").json()
    minutes = {p["slug"]: p["minutes"] for p in problems if p["topic"] == "pca"}
    progress = student.get("/api/v1/progress").json()
    expected = 0.75 * minutes["code-pca"] / sum(minutes.values())
    assert progress["readiness"]["estimate"] == pytest.approx(expected)
    assert [(day["problems"], day["mark"]) for day in progress["trend"]] == [(1, 0.75)]
    assert progress["topics"][0]["kinds"]["code"]["tried"] == 1
    age(context, 30)
    assert 0 < student.get("/api/v1/progress").json()["readiness"]["estimate"] < 0.8 * expected


def test_a_mistake_recurs_in_a_second_attempt_and_leads_to_other_problems(student):
    attempt = start(student)
    submit(student, attempt, UNCENTRED_PCA), submit(student, attempt, UNCENTRED_PCA + "#")
    assert student.get("/api/v1/progress").json()["mistakes"] == []
    submit(student, start(student), UNCENTRED_PCA)
    (mistake,) = student.get("/api/v1/progress").json()["mistakes"]
    assert (mistake["id"], mistake["times"]) == ("uncentred", 2)
    slugs = [problem["slug"] for problem in mistake["problems"]]
    assert (slugs[0], len(slugs) > 1) == ("code-pca", True)
    assert "not centred" in student.get("/progress").text


def test_the_number_of_queries_does_not_grow_with_history(context, student):
    def queries():
        student.get("/today")
        seen = []

        def note(connection, cursor, statement, *_):
            seen.extend([statement] * (current_thread().name != "sweeper"))

        event.listen(context.database.engine, "before_cursor_execute", note)
        student.get("/today"), student.get("/progress")
        event.remove(context.database.engine, "before_cursor_execute", note)
        return len(seen)

    counts = []
    for attempts in (2, 12):
        for _ in range(attempts):
            submit(student, start(student), UNCENTRED_PCA)
        counts.append(queries())
    assert counts[0] == counts[1]
