import json
from itertools import islice

import pytest

from gradrill.accounts import directory
from gradrill.base.database import Base
from gradrill.catalogue import starters
from gradrill.reports import personal_data
from gradrill.reports.personal_data import PersonalData
from tests.support import UNCENTRED_PCA, publish, put, start, submit

LOG_IN = {"email": "leaver@example.org", "password": "correct horse"}
CURRENT = {"current": LOG_IN["password"]}


@pytest.fixture
def leaver(visitor):
    client = visitor()
    client.post("/signup", data=LOG_IN)
    return client


def rows(context):
    with context.database.engine.connect() as connection:
        return {
            table.name: connection.execute(table.select()).all()
            for table in Base.metadata.sorted_tables
        }


def work(client):
    for _ in range(2):
        submit(client, start(client), UNCENTRED_PCA)
    exam = client.post("/api/v1/exams", json={"problems": ["code-pca"]}).json()
    draft = {"answers": {"a": "# in an exam"}}
    client.put(f"/api/v1/attempts/{exam['attempts'][0]['id']}/draft", json=draft)
    client.put("/api/v1/goal", json={"minutes": 45})


def test_changing_a_password_needs_the_old_one_and_logs_out_other_browsers(leaver, visitor):
    (elsewhere := visitor()).post("/login", data=LOG_IN)
    new = {"password": "another horse"}
    assert leaver.post("/account/password", data=new | {"current": "guess"}).status_code == 422
    assert leaver.post("/account/password", data=new | CURRENT).status_code == 303
    assert [client.get("/api/v1/me").status_code for client in (leaver, elsewhere)] == [200, 401]
    statuses = [visitor().post("/login", data=LOG_IN | form).status_code for form in ({}, new)]
    assert statuses == [401, 303]


def test_a_download_has_all_of_ones_own_work_and_no_one_elses(leaver, student):
    work(leaver), start(student, "conv-shape")
    data = leaver.get("/api/v1/me/data").json()
    assert [attempt["problem"] for attempt in data["attempts"]] == ["code-pca"] * 3
    assert data["attempts"][0]["draft"] == {"a": "# in an exam"}
    assert data["attempts"][1]["submissions"][0]["answers"] == {"a": UNCENTRED_PCA}
    assert (data["goal"]["minutes"], data["exams"][0]["status"]) == (45, "running")


def test_a_download_is_made_in_pieces_that_add_up_to_its_documented_form(
    context, leaver, monkeypatch
):
    work(leaver)
    attempt = start(leaver, "gd-steps")
    for number in range(8):
        submit(leaver, attempt, f"{number}{' ' * 100_000}")
    whole = leaver.get("/api/v1/me/data").json()
    assert PersonalData.model_validate(whole).attempts[0].id == attempt
    newest_first = leaver.get(f"/api/v1/attempts/{attempt}/submissions").json()
    assert whole["attempts"][0]["submissions"] == newest_first[::-1]

    monkeypatch.setattr(personal_data, "_BATCH_BYTES", 1)
    with context.database.reading() as session:
        account = directory.find(session, LOG_IN["email"])
    pieces = list(personal_data.gather(context, account))
    assert max(map(len, pieces)) < 110_000
    assert json.loads(b"".join(pieces))["attempts"] == whole["attempts"]

    # What is deleted part-way through is left out, and the rest is still JSON.
    begun = list(islice(pieces := personal_data.gather(context, account), 12))
    leaver.post("/account/storage", data=CURRENT | {"days": 0})
    first, running = json.loads(b"".join([*begun, *pieces]))["attempts"]
    assert (len(first["submissions"]) < 8, running["kind"]) == (True, "mock")


def test_deleting_an_account_leaves_every_table_as_it_was(context, student, visitor):
    work(student)
    before = rows(context)
    (leaver := visitor()).post("/signup", data=LOG_IN)
    work(leaver)
    assert leaver.post("/account/delete", data={"current": "guess"}).status_code == 422
    assert leaver.post("/account/delete", data=CURRENT).status_code == 303
    assert rows(context) == before
    assert visitor().post("/signup", data=LOG_IN).status_code == 303


def test_students_keep_their_work_when_an_author_leaves(context, leaver, student, keys):
    with context.database.writing() as session:
        directory.find(session, LOG_IN["email"]).role = "instructor"
    publish(leaver, "used", starters.source("number"))
    put(leaver, "unused", starters.source("shape"))
    attempt = start(student, "used")
    leaver.post("/account/delete", data=CURRENT)
    assert submit(student, attempt, keys(attempt)).json()["score"] == 1
    assert student.get("/api/v1/problems/used").status_code == 404
    left = rows(context)
    assert "leaver" not in repr(left["accounts"])
    assert "unused" not in [problem.slug for problem in left["problems"]]
