import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from gradrill.accounts.directory import find
from gradrill.base.database import now
from gradrill.work.attempts import drafts
from gradrill.work.exams.papers import PAPERS
from gradrill.work.models.attempts import Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill_graders.reports import Grade
from gradrill_problems import built_in
from tests.support import PCA, UNCENTRED_PCA, Server, start, submit


def sit(client, *problems, key="", **options):
    body = {"problems": problems} | options if problems else options
    response = client.post("/api/v1/exams", json=body, headers={"Idempotency-Key": key})
    assert response.status_code == 201, response.text
    return response.json()["id"], [attempt["id"] for attempt in response.json()["attempts"]]


def save(client, attempt, answers, **more):
    answers = answers if isinstance(answers, dict) else {"a": answers}
    return client.put(f"/api/v1/attempts/{attempt}/draft", json={"answers": answers, **more})


def finish(client, exam):
    return client.post(f"/api/v1/exams/{exam}/finish?wait=60").json()


def run_out(context, exam):
    with context.database.writing() as session:
        session.get(Exam, exam).ends_at = (ended := now())
    return ended


def test_an_exam_is_marked_by_its_questions_minutes(student, keys):
    exam, (code, written, blank) = sit(student, "code-pca", "pca-by-hand", "conv-shape")
    save(student, code, PCA)
    save(student, blank, " ")
    save(student, written, {"a": keys(written)["a"], "b": "1, (2"})
    result = finish(student, exam)
    first, second, third = result["attempts"]
    assert second["submission"]["score"] == 2 / 9  # an unreadable part costs only its own marks
    assert second["submission"]["parts"][1]["verdict"] == "unreadable"
    total = first["marks"] + second["marks"] + third["marks"]
    assert result["score"] == pytest.approx((15 + 10 * 2 / 9) / total)
    assert student.get(f"/api/v1/attempts/{blank}/solution").status_code == 200

    assert student.get("/api/v1/progress").json()["readiness"]["tried"] == 2
    submit(student, start(student, "conv-shape"), "1, 2, 3")
    assert submit(student, blank, keys(blank)).status_code == 409
    assert student.get(f"/api/v1/exams/{exam}").json() == result
    assert student.get("/api/v1/progress").json()["readiness"]["tried"] == 3


def test_nothing_is_given_away_before_the_end(student, keys):
    exam, (code, written) = sit(student, "code-pca", "pca-by-hand")
    save(student, code, PCA), save(student, written, keys(written))
    path = f"/api/v1/attempts/{written}"
    refused = [
        student.post(f"{path}/hints/1"),
        student.post(f"{path}/solution"),
        student.get(f"{path}/solution"),
        student.get(f"{path}/solution/figures/1"),
        student.get(f"/exams/{exam}/solutions"),
    ]
    assert {response.status_code for response in refused} == {403}
    assert submit(student, written, keys(written)).status_code == 409
    for page in (f"/attempts/{written}/help", f"/exams/{exam}", f"/exams/{exam}/paper"):
        assert "its eigenvalues solve" not in student.get(page).text
    state = student.get(f"/api/v1/exams/{exam}").json()
    assert (state["status"], state["score"]) == ("running", None)
    assert student.get("/api/v1/progress").json()["readiness"]["tried"] == 0

    answers = {"answers": {"a": PCA}}
    assert student.post(f"/api/v1/attempts/{code}/examples", json=answers).json()["score"] == 1
    assert student.post(f"{path}/preview", json={"answers": {"a": "1/2"}}).json()["a"]["latex"]
    assert student.get("/problems/code-pca").headers["Location"] != f"/attempts/{code}"


def test_late_text_is_kept_and_not_marked(context, student):
    exam, (attempt,) = sit(student, "code-pca")
    save(student, attempt, UNCENTRED_PCA)
    run_out(context, exam)
    refusal = save(student, attempt, PCA, revision=0)
    assert (refusal.status_code, refusal.json()["late"]) == (409, True)
    save(student, attempt, "from a stale tab")
    result = student.get(f"/api/v1/exams/{exam}?wait=60").json()
    late = [draft["a"] for draft in result["attempts"][0]["late_drafts"]]
    assert (result["score"], late) == (0, [PCA, "from a stale tab"])
    assert "Arrived after the end" in student.get(f"/exams/{exam}").text


def test_what_was_received_in_time_counts_though_it_is_stored_late(context, student):
    exam, (attempt,) = sit(student, "code-pca")
    save(student, attempt, UNCENTRED_PCA)
    received = run_out(context, exam) - timedelta(milliseconds=1)
    assert finish(student, exam)["score"] == 0
    with context.database.reading() as session:
        account = find(session, "student@example.org")
    asyncio.run(drafts.save_draft(context.database, account, attempt, {"a": PCA}, None, received))
    assert student.get(f"/api/v1/exams/{exam}?wait=60").json()["score"] == 1


def test_time_running_out_is_enough_to_have_it_marked(context, student):
    exam, (attempt,) = sit(student, "code-pca")
    save(student, attempt, PCA)
    run_out(context, exam)
    for _ in range(600):  # with no request at all
        with context.database.reading() as session:
            if score := session.scalar(select(Grading.score)):
                break
        time.sleep(0.1)
    assert score == 1


def test_a_one_second_exam_ends(student):
    exam, (attempt,) = sit(student, "conv-shape", time_limit_seconds=1)
    result = student.get(f"/api/v1/exams/{exam}?wait=60").json()
    assert (result["status"], result["score"], result["seconds_left"]) == ("finished", 0, 0)
    assert save(student, attempt, "1").status_code == 409


@pytest.mark.long
@pytest.mark.database("sqlite", "postgresql")
def test_an_exam_that_ends_while_the_server_is_down_is_marked(data):
    with Server(data) as server, server.client() as client:
        exam, (attempt,) = sit(client, "code-pca", time_limit_seconds=5)
        assert save(client, attempt, PCA).status_code == 200
        server.kill()
        time.sleep(3)
        server.start()
        assert client.get(f"/api/v1/exams/{exam}?wait=60").json()["score"] == 1


def test_a_double_click_starts_one_exam_and_hands_it_in_once(context, student):
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: sit(student, "code-pca", key="click"), range(2))
        assert first == second
        save(student, first[1][0], PCA)
        assert [r["score"] for r in threads.map(finish, [student] * 2, [first[0]] * 2)] == [1, 1]
    with context.database.reading() as session:
        assert session.scalar(select(func.count(Submission.id))) == 1


def test_a_stale_tab_cannot_overwrite_a_newer_answer(student):
    _, (attempt,) = sit(student, "code-pca")
    save(student, attempt, "newer", revision=0)
    refusal = save(student, attempt, "stale", revision=0)
    assert (refusal.status_code, "late" in refusal.json()) == (409, False)


@pytest.mark.usefixtures("lasting_claims")
def test_a_fault_costs_no_marks_and_can_be_marked_again(context, student):
    exam, attempts = sit(student, "code-pca", "code-pca")
    save(student, attempts[0], PCA), save(student, attempts[1], UNCENTRED_PCA)
    finish(student, exam)
    with context.database.writing() as session:
        grading = session.scalar(select(Grading).filter_by(score=0))
        grading.verdict, grading.grade = "fault", Grade("fault", message="The sandbox stopped.")
    assert student.get(f"/api/v1/exams/{exam}").json()["score"] == 1
    assert "Try marking it again" in student.get(f"/exams/{exam}").text
    assert finish(student, exam)["score"] == 0.5


@pytest.mark.parametrize(("paper", "questions"), [("cs189-midterm", 14), ("tripos-4f10-2019", 4)])
@pytest.mark.long
def test_a_paper_is_fresh_each_time_and_its_keys_earn_everything(student, keys, paper, questions):
    assert {slug for pool in PAPERS[paper].pools for slug in pool.split()} <= built_in().keys()
    (exam, attempts), (_, others) = sit(student, paper=paper), sit(student, paper=paper)
    assert len(attempts) == questions
    assert list(map(keys, attempts)) != list(map(keys, others))
    for attempt in attempts:
        save(student, attempt, keys(attempt))
    assert finish(student, exam)["score"] == 1
    for page in ("", "/paper", "/solutions"):
        assert student.get(f"/exams/{exam}{page}").status_code == 200


def test_a_paper_is_drawn_from_weak_topics(student, keys):
    assert student.post("/api/v1/exams", json={"paper": "weak-topics"}).status_code == 409
    submit(student, attempt := start(student, "conv-shape"), keys(attempt))
    for slug in ("code-pca", "gd-steps", "map-ridge"):
        student.post(f"/api/v1/attempts/{start(student, slug)}/solution")
    attempts = student.post("/api/v1/exams", json={"paper": "weak-topics"}).json()["attempts"]
    topics = {built_in()[attempt["problem"]].parent.name for attempt in attempts}
    assert topics == {"pca", "classification", "regression"}


def test_a_printed_paper_has_solutions_and_no_mark(student):
    exam, _ = sit(student, "pca-by-hand", on_paper=True)
    assert "its eigenvalues solve" in student.get(f"/exams/{exam}/solutions").text
    assert "its eigenvalues solve" not in student.get(f"/exams/{exam}/paper").text
    assert student.get(f"/api/v1/exams/{exam}").json()["score"] is None


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "either"),
        ({"paper": "cs189"}, 404, "cs189-midterm"),
        ({"problems": ["code-pac"]}, 404, "code-pca"),
        ({"problems": ["code-pca"] * 51}, 422, "50"),
        ({"problems": ["code-pca"], "time_limit_seconds": 0}, 422, "time_limit_seconds"),
    ],
)
def test_a_bad_request_starts_nothing(student, body, status, cause):
    refusal = student.post("/api/v1/exams", json=body)
    assert (refusal.status_code, cause in refusal.json()["detail"]) == (status, True)
    assert student.get("/api/v1/exams").json() == []
