import re

import pytest

from gradrill.accounts import quota
from gradrill.base.errors import TooLarge
from tests.cli.test_importing import QUIZ
from tests.pages import HTML, form_on, parsed, said
from tests.support import eventually, put
from tests.with_files import picture


def imported(client, quiz=QUIZ, **params):
    response = client.post("/api/v1/imports", content=quiz, params=params)
    assert response.status_code == 200, response.text
    return {problem["slug"]: problem["new"] for problem in response.json()["problems"]}


def publish(client, *slugs, **body):
    return client.post("/api/v1/publications?wait=60", json={"problems": slugs, **body})


def source(client, slug):
    return client.get(f"/api/v1/problems/{slug}/source")


def test_a_quiz_is_imported_published_privately_and_answered(author, student, keys):
    assert imported(author, topic="Week 1") == {"loss": True, "code-pca-2": True}
    assert author.get("/api/v1/problems/loss/check").json()["status"] == "draft"
    batch = publish(author, "loss", "code-pca-2")
    assert batch.json() == {"published": ["loss", "code-pca-2"], "waiting": [], "failed": []}
    assert student.post("/api/v1/attempts", json={"problem": "loss"}).status_code == 404

    attempt = author.post("/api/v1/attempts", json={"problem": "loss"}).json()
    assert author.get(re.search(r"\((/.*)\)", attempt["statement"])[1]).content == picture(3)
    sent = f"/api/v1/attempts/{attempt['id']}/submissions?wait=60"
    assert author.post(sent, json={"answers": keys(attempt["id"])}).json()["score"] == 1


@pytest.mark.database("sqlite")
def test_importing_again_keeps_edits_and_other_peoples_problems(author, client_for):
    imported(author)
    edited = source(author, "loss").json()["source"].replace("low", "high")
    assert put(author, "loss", edited).is_success
    assert imported(author) == {"loss": False, "code-pca-2": False}
    assert imported(client_for("b@example.org", "instructor")) == {
        "loss-2": True,
        "code-pca-3": True,
    }
    assert imported(author, "::Loss:: Another? {F}") == {"loss-3": True}
    assert source(author, "loss").json()["source"] == edited


@pytest.mark.database("sqlite")
def test_nothing_is_half_imported(author, monkeypatch):
    def admit_one(session, account, size):
        if admitted:
            raise TooLarge("Your account is full.")
        admitted.append(size)

    admitted = []
    assert author.post("/api/v1/imports", content=f"{QUIZ}\n\nCut? {{=a").status_code == 422
    monkeypatch.setattr(quota, "admit", admit_one)
    assert author.post("/api/v1/imports", content=QUIZ).status_code == 413
    assert (len(admitted), source(author, "loss").status_code) == (1, 404)


@pytest.mark.database("sqlite")
def test_a_batch_reports_what_failed_and_changes_nothing_that_is_published(author, student):
    imported(author, "::A b:: One? {T}\n\n::C d:: Two? {T}\n\n::E f:: Three? {T}")
    put(author, "c-d", source(author, "c-d").json()["source"].replace("Two?", "Two $"))
    assert publish(author, "a-b", "code-pca").status_code == 404
    assert publish(author, "a-b").json()["published"] == ["a-b"]
    batch = publish(author, "a-b", "c-d", "e-f", audience="everyone").json()
    assert (batch["published"], batch["failed"][0]["slug"]) == (["a-b", "e-f"], "c-d")
    assert "A $ has no partner" in batch["failed"][0]["reason"]
    started = (student.post("/api/v1/attempts", json={"problem": slug}) for slug in ("a-b", "e-f"))
    assert [response.status_code for response in started] == [404, 201]
    assert student.post("/api/v1/imports", content=QUIZ).status_code == 403
    assert publish(student, "e-f").status_code == 403


@pytest.mark.database("sqlite")
def test_the_page_reports_and_publishes_all(author):
    refused = form_on(author, "/imports", "Import").send({"file": ("a.pdf", b"%PDF")})
    assert said(refused).startswith("Nothing was imported. This is a PDF.")
    report = form_on(author, refused, "Import").send({"file": ("a.txt", QUIZ)})
    assert "Question 3, on line 5: It is only text" in parsed(report).text
    checks = form_on(author, report, "Publish").send().headers["Location"]
    eventually(lambda: "have finished" in author.get(checks, headers=HTML).text)
    state = author.get("/api/v1/problems/loss/check").json()
    assert (state["published"], state["audience"]) == (True, "courses")
    again = parsed(author.post("/imports/file", content=QUIZ, headers=HTML))
    assert "2 were there already" in again.text
    assert not again.find("form", action="/imports/publish")
