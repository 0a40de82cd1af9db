from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from gradrill.catalogue.versions import synchronise
from gradrill.work.grading.recording import grade_submission
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill_problems import built_in
from tests.support import PCA, UNCENTRED_PCA, pca_that, source_of, start, submit, variant_of


def tries(client, attempt):
    return client.get(f"/api/v1/attempts/{attempt}").json()["tries"]


def publish(context, tmp_path, source):
    (tmp_path / "edited.py").write_text(source)
    synchronise(context.database, context.grader, built_in() | {"code-pca": tmp_path / "edited.py"})


def test_the_problems_are_listed_a_page_at_a_time(student):
    slugs, url = [], "/api/v1/problems?limit=3"
    while url:
        response = student.get(url)
        assert len(response.json()) <= 3
        slugs += [problem["slug"] for problem in response.json()]
        url = response.links.get("next", {}).get("url")
    assert slugs == sorted(built_in())


def test_an_attempt_shows_a_fresh_variant_and_nothing_secret(student):
    responses = [student.post("/api/v1/attempts", json={"problem": "code-pca"}) for _ in range(4)]
    attempt = responses[0].json()
    assert (attempt["problem"], attempt["version"]) == ("code-pca", 1)
    assert [(part["id"], part["kind"], part["marks"]) for part in attempt["parts"]] == [
        ("a", "code", 1)
    ]
    assert len({response.json()["parts"][0]["prompt"] for response in responses}) > 1
    for text in (responses[0].text, student.get(f"/attempts/{attempt['id']}").text):
        assert not [word for word in ("seed", "linalg", "Maximising") if word in text]
        assert not [hint for hint in variant_of("code-pca").hints if hint[:25] in text]


def test_a_mistyped_slug_suggests_the_nearest(student):
    response = student.post("/api/v1/attempts", json={"problem": "code-pac"})
    assert response.status_code == 404
    assert "Did you mean code-pca?" in response.json()["detail"]


def test_submissions_are_graded_and_listed(student):
    attempt = start(student)
    wrong, right = (submit(student, attempt, answer).json() for answer in (UNCENTRED_PCA, PCA))
    assert (wrong["status"], wrong["verdict"], wrong["score"]) == ("graded", "incorrect", 0)
    assert wrong["mistakes"][0]["id"] == "uncentred"
    assert (right["verdict"], right["score"]) == ("correct", 1)
    assert "seed" not in right
    assert student.get(f"/api/v1/attempts/{attempt}/submissions").json() == [right, wrong]
    assert tries(student, attempt) == 2
    assert "Solved" in student.get("/").text


def test_without_wait_the_answer_comes_before_the_grade(student):
    pending = submit(student, start(student), PCA, wait=0).json()
    assert (pending["status"], pending["verdict"], pending["score"]) == ("pending", None, None)
    assert (
        student.get(f"/api/v1/submissions/{pending['id']}?wait=60").json()["verdict"] == "correct"
    )


@pytest.mark.parametrize("answer", ["def pca(X, k)", "def other(): ...", "", {}])
def test_an_unreadable_answer_uses_no_try(student, answer):
    attempt = start(student)
    assert submit(student, attempt, answer).json()["verdict"] == "unreadable"
    assert tries(student, attempt) == 0


def test_a_fault_uses_no_try_and_can_be_retried(context, student, tmp_path):
    # A judge can tell whether a file exists, though it cannot read it.
    mended = tmp_path / "mended"
    damage = f"\nimport os\ncode.compare = lambda *a: os.stat({str(mended)!r}) and compare(*a)"
    publish(context, tmp_path, source_of("code-pca") + damage)
    attempt = start(student)
    first = submit(student, attempt, PCA).json()
    assert (first["verdict"], tries(student, attempt)) == ("fault", 0)
    assert "mended" not in first["message"]
    mended.touch()
    assert submit(student, attempt, PCA).json()["verdict"] == "correct"


def test_a_preview_is_free_and_the_same_whatever_the_key(student):
    answers = {"a": "[1 2 3]", "b": "(1, 2", "c": "1/2"}
    attempts = [start(student, "pca-by-hand") for _ in range(2)]
    first, second = (
        student.post(f"/api/v1/attempts/{id}/preview", json={"answers": answers}).json()
        for id in attempts
    )
    assert first == second
    assert first["c"]["latex"] == r"\frac{1}{2}"
    assert (first["b"]["position"], "never closed" in first["b"]["message"]) == (0, True)
    assert tries(student, attempts[0]) == 0


def test_keys_stay_on_the_server_and_options_can_be_sent_as_a_list(context, student):
    attempt = start(student, "pca-order")
    with context.database.reading() as session:
        variant = session.get(Attempt, attempt).variant
    for path in (f"/api/v1/attempts/{attempt}", f"/attempts/{attempt}"):
        text = student.get(path).text
        assert not [
            x for x in (variant.keys["a"], "explanation", "mistake", "One order") if x in text
        ]
    assert submit(student, attempt, {"a": variant.keys["a"].split(",")}).json()["score"] == 1


def test_running_examples_gives_no_free_verdict_on_typed_parts(student):
    url = f"/api/v1/attempts/{start(student, 'conv-shape')}/examples"
    result = student.post(url, json={"answers": {"a": "(1, 2, 3)"}}).json()
    assert (result["verdict"], result["parts"]) == ("unreadable", [])


def test_running_examples_is_free(student):
    attempt = start(student)
    answers = {"a": pca_that("print('k is', k)")}
    result = student.post(f"/api/v1/attempts/{attempt}/examples", json={"answers": answers}).json()
    assert result["parts"][0]["tests"][0]["detail"]["printed"].startswith("k is")
    assert student.get(f"/api/v1/attempts/{attempt}/submissions").json() == []


def test_retries_with_one_key_are_one_submission(student):
    attempt, key = start(student), {"Idempotency-Key": "once"}
    with ThreadPoolExecutor() as threads:
        responses = list(threads.map(lambda _: submit(student, attempt, PCA, **key), range(6)))
    assert len({response.json()["id"] for response in responses}) == 1
    assert submit(student, attempt, UNCENTRED_PCA, **key).status_code == 422


def test_resent_code_keeps_its_grade_and_uses_no_second_try(student):
    attempt, lucky = start(student), pca_that("assert np.random.rand() < 0.8")
    parts = [submit(student, attempt, lucky).json()["parts"][0] for _ in range(3)]
    # Its explanation comes from running it again, so that may differ.
    grades = [(p["score"], p["message"], [test["status"] for test in p["tests"]]) for p in parts]
    assert grades[0] == grades[1] == grades[2]
    assert tries(student, attempt) == 1


def test_new_code_meets_new_cases(context, student):
    attempt = start(student)
    for comment in ("# one", "# two"):
        submit(student, attempt, PCA + comment)
    with context.database.reading() as session:
        assert len(set(session.scalars(select(Submission.seed)))) == 2


def test_grading_twice_at_once_records_one_grade(context, student):
    id = submit(student, start(student), pca_that("import time; time.sleep(0.02)"), wait=0).json()[
        "id"
    ]
    grade_submission(context.database, context.grader, id)
    student.get(f"/api/v1/submissions/{id}?wait=60")
    context.grading.close()
    with context.database.reading() as session:
        assert session.scalar(select(func.count(Grading.id))) == 1


def test_one_students_backlog_does_not_hold_up_another(student, client_for):
    attempt, slow = start(student), pca_that("import time; time.sleep(0.1)")
    backlog = 16
    for number in range(backlog):
        submit(student, attempt, f"{slow}# {number}", wait=0)
    other = client_for("other@example.org")
    assert submit(other, start(other), PCA).json()["verdict"] == "correct"
    listed = student.get(f"/api/v1/attempts/{attempt}/submissions").json()
    assert [submission["status"] for submission in listed].count("pending") > backlog / 2


def test_a_draft_is_kept_and_a_stale_one_cannot_replace_it(student):
    url = f"/api/v1/attempts/{start(student)}"

    def save(text, **body):
        return student.put(f"{url}/draft", json={"answers": {"a": text}, **body})

    assert save("one\0 ✓", revision=0).json() == {"revision": 1}
    assert save("one\0 ✓", revision=0).status_code == 200  # a retry
    assert save("stale", revision=0).status_code == 409
    assert student.get(url).json()["draft"] == {"a": "one\0 ✓"}
    assert save("two").json() == {"revision": 2}


def test_an_answer_to_a_part_that_does_not_exist_is_refused(student):
    response = submit(student, start(student), {"b": PCA})
    assert response.status_code == 422
    assert "The parts are: a" in response.json()["detail"]


def test_an_attempt_stays_on_its_version_when_the_problem_changes(context, student, tmp_path):
    old = start(student)
    publish(context, tmp_path, source_of("code-pca") + "\ncode.compare = lambda *_: 'No.'")
    new = start(student)
    assert student.get(f"/api/v1/attempts/{new}").json()["version"] == 2
    assert submit(student, old, PCA).json()["verdict"] == "correct"
    assert submit(student, new, PCA).json()["verdict"] == "incorrect"


def test_a_restart_makes_no_new_version_and_a_removed_problem_keeps_its_attempts(context, student):
    attempt = start(student, "code-pca")
    files = {slug: file for slug, file in built_in().items() if slug != "code-pca"}
    synchronise(context.database, context.grader, files)
    listed = {
        problem["slug"]: problem["version"] for problem in student.get("/api/v1/problems").json()
    }
    assert listed == dict.fromkeys(files, 1)
    assert submit(student, attempt, PCA).json()["verdict"] == "correct"


def test_submissions_past_the_rate_limit_are_refused(context, student):
    assert context.settings.submissions_per_minute >= 120
    context.settings.submissions_per_minute = 3
    attempt = start(student)
    responses = [submit(student, attempt, "", wait=0) for _ in range(4)]
    assert [response.status_code for response in responses] == [201, 201, 201, 429]
    assert "3 a minute" in responses[-1].json()["detail"]
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 60
