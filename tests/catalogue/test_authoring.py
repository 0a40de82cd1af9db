import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gradrill.catalogue import authoring, starters
from gradrill.catalogue.versions import synchronise
from gradrill_graders.judging import conversation
from gradrill_problems import built_in
from tests.support import PCA, edited, line_of, publish, put, source_of, start, submit

pytestmark = pytest.mark.long

NUMBER, PARTS, CODE = map(starters.source, ("number", "parts", "code"))
MINE = "/api/v1/problems/mine"
GATED = edited(NUMBER, "    gradient = 2", "    __import__('time').sleep(0.01)\n    gradient = 2")


def slugs(client):
    return [problem["slug"] for problem in client.get("/api/v1/problems").json()]


def begins(client, slug="mine"):
    return client.post("/api/v1/attempts", json={"problem": slug})


def test_a_code_problem_is_written_published_and_solved(author, student):
    assert publish(author, "mine", CODE)["report"]["mutants"] > 0
    attempt = start(student, "mine")
    wrong = submit(student, attempt, "def variance(x): return x.var(ddof=1)").json()
    assert wrong["mistakes"][0]["id"] == "n-minus-one"
    assert submit(student, attempt, "def variance(x): return x.var()").json()["score"] == 1


def test_a_problem_is_private_until_it_is_published(author, student, client_for, visitor):
    other = client_for("other@example.org", "instructor")
    put(author, "mine", NUMBER)
    assert author.get(MINE).json()["status"] == "draft"
    for client in (student, other):
        assert "mine" not in slugs(client)
        assert (client.get(MINE).status_code, begins(client).status_code) == (404, 404)
        assert "mine" not in begins(client, "mines").text.replace("mines", "")

    publish(author, "mine", NUMBER, audience="courses")
    assert [begins(client).status_code for client in (author, student, other)] == [201, 404, 404]
    assert "/problems/mine" not in student.get("/").text

    assert author.post(f"{MINE}/publish", json={"audiense": "courses"}).status_code == 422
    assert author.post(f"{MINE}/publish", json={}).json()["audience"] == "courses"
    assert author.post(f"{MINE}/publish", json={"audience": "everyone"}).status_code == 200
    assert [begins(client).status_code for client in (student, other)] == [201, 201]
    assert "/problems/mine" in student.get("/").text
    assert "/problems/mine" not in visitor().get("/").text


def test_a_built_in_problem_is_copied_but_never_overwritten(author, student):
    source = author.get("/api/v1/problems/pca-order/source").json()["source"]
    assert source == source_of("pca-order")
    assert put(author, "pca-order", NUMBER).status_code == 403
    publish(author, "mine", source)
    assert begins(student).json()["title"] == begins(student, "pca-order").json()["title"]


def test_versions_are_kept_and_students_get_the_published_one(author, student):
    publish(author, "mine", NUMBER)
    assert [put(author, "mine", PARTS).json()["version"] for _ in range(2)] == [2, 2]
    assert begins(student).json()["version"] == 1
    listed = author.get(f"{MINE}/versions").json()
    assert [(v["version"], v["published"]) for v in listed] == [(2, False), (1, True)]
    assert author.get(f"{MINE}/source?version=1").json()["source"] == NUMBER
    assert author.get(f"{MINE}/source?version=3").status_code == 404

    publish(author, "mine", PARTS)
    assert begins(student).json()["version"] == 2
    assert author.post(f"{MINE}/publish", json={"version": 1}).status_code == 200
    assert begins(student).json()["version"] == 1


def test_of_two_edits_to_one_version_only_one_is_saved(author):
    assert put(author, "mine", NUMBER, **{"If-Match": "*"}).status_code == 412
    put(author, "mine", NUMBER, **{"If-None-Match": "*"})
    assert put(author, "mine", PARTS, **{"If-None-Match": "*"}).status_code == 412
    condition = {"If-Match": author.get(f"{MINE}/source").headers["ETag"]}
    together = threading.Barrier(2)

    def save(source):
        together.wait()
        return put(author, "mine", source, **condition).status_code

    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(save, [PARTS, CODE])) == [200, 412]
    assert len(author.get(f"{MINE}/versions").json()) == 2


def test_a_draft_is_previewed_and_tried(author):
    put(author, "mine", PARTS)
    variant, other = (author.get(f"{MINE}/preview?seed={seed}").json() for seed in (7, 8))
    assert variant["statement"] != other["statement"]
    assert float(variant["keys"]["a"]) == sum(variant["parameters"]["x"]) / 4
    answers = {"answers": variant["keys"]}
    assert author.post(f"{MINE}/try?seed=7", json=answers).json()["verdict"] == "correct"
    assert author.post(f"{MINE}/try?seed=8", json=answers).json()["verdict"] != "correct"
    assert author.post(f"{MINE}/try", json={"answers": {"z": "1"}}).status_code == 422


@pytest.mark.usefixtures("few_seeds")
def test_retiring_stops_new_attempts_only(author, student):
    publish(author, "mine", CODE)
    attempt = start(student, "mine")
    assert author.post(f"{MINE}/retire").json()["status"] == "retired"
    assert (begins(student).status_code, "mine" in slugs(student)) == (404, False)
    assert submit(student, attempt, "def variance(x): return x.var()").json()["score"] == 1
    assert author.post(f"{MINE}/publish").json()["status"] == "published"


@pytest.mark.parametrize(
    ("old", "new", "cause", "at"),
    [
        ("gradient = 2", "gradient = = 2", "SyntaxError", None),
        ("gradient = 2", "gradient = b * 2", "NameError", None),
        pytest.param(
            *("gradient = 2", "while True: pass\n    gradient = 2", "still running", "while"),
            marks=pytest.mark.long,
        ),
        ("gradient = 2", "z = [[0] * 99 for _ in iter(int, 1)]; gradient = 2", "memory", None),
        ("gradient = 2", "import requests; gradient = 2", "requests", None),
        ("gradient = 2", "raise SystemExit; gradient = 2", "SystemExit", None),
        ("gradient = 2", "return 5; gradient = 2", "must return a Question", "@problem.ask"),
        ('return {"a"', 'return 5, {"a"', "must return a dict", "@problem.draw"),
        ('{"a": rng.integers(2, 10)', '{"a": print', "plain data", "@problem.draw"),
        ('{"a": rng.integers(2, 10)', '{"a": float("nan")', "finite", "@problem.draw"),
        ('{"a": rng', '{"b": rng', "`ask` is given b, x, rate", "@problem.ask"),
        ("minutes=2", "minutes=2, kind='sums'", "one of concept, derive", None),
        (
            "[part],",
            "[part], figures=[plot.figure('a', plot.bars([1]), xlim=[1])],",
            "a pair",
            None,
        ),
        (
            "[part],",
            "[part], figures=[plot.figure('a', plot.bars([1] * 201))],",
            "200 arrows",
            None,
        ),
        ("minutes=2", "minutes='soon'", "$.minutes", None),
        ("Number(after)", "after", "An answer is a Number", "part = Part"),
        ("[part],", "part,", "`parts` must be a list of Part", "return Question"),
    ],
)
@pytest.mark.database("sqlite")
def test_source_that_does_not_load_is_refused_with_its_line(
    author, monkeypatch, old, new, cause, at
):
    if cause == "still running":
        monkeypatch.setattr(conversation, "JUDGE_SECONDS", 2)
    source = edited(NUMBER, old, new, "Problem, Question", "Problem, Question, plot")
    refusal = put(author, "mine", source)
    assert (refusal.status_code, refusal.json()["line"]) == (422, line_of(source, at or new))
    assert cause in refusal.json()["detail"]
    assert author.get(MINE).status_code == 404


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "must set `problem"),
        ("\0", "null bytes"),
        ("import os; os._exit(0)", "ended its process"),
        ("#" * 200_001, "200000"),
        (edited(NUMBER, '"Find $f', '"x" * 10**6 + "Find $f'), "over the limit"),
        (edited(NUMBER, '"Find $f', '"\\ud800 Find $f'), "surrogates"),
        (NUMBER + "problem.info = 7", "invalid result"),
    ],
    ids=range(7),
)
def test_junk_is_refused(author, source, cause):
    refusal = put(author, "mine", source)
    assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True), refusal.text


@pytest.mark.parametrize("saved", [lambda s: "\ufeff" + s, lambda s: s.replace("\n", "\r\n")])
def test_a_file_from_windows_gives_the_same_question(author, saved):
    put(author, "mine", saved(CODE)), put(author, "clean", CODE)
    assert author.get(f"{MINE}/preview").json() == author.get(f"{MINE[:-4]}clean/preview").json()


@pytest.mark.parametrize("slug", ["Mine", "a b", "-a", "a" * 61, "é"])
def test_a_slug_is_plain(author, slug):
    assert "lower-case letters" in put(author, slug, NUMBER).json()["detail"]


def test_a_bad_version_leaves_the_published_one_alone(author, student):
    publish(author, "mine", NUMBER)
    assert put(author, "mine", "1 / 0").status_code == 422
    put(author, "mine", source := edited(NUMBER, "is $x$ after", "is $x after"))
    for wait in (60, 0):
        refusal = author.post(f"{MINE}/publish?wait={wait}")
        (finding,) = refusal.json()["report"]["findings"]
        assert (refusal.status_code, finding["seed"]) == (422, 0)
        assert finding["line"] == line_of(source, "is $x after")
    assert begins(student).json()["version"] == 1


def test_students_are_graded_while_a_check_runs_and_it_publishes_by_itself(author, student):
    attempt = start(student)
    put(author, "mine", edited(GATED, "0.01)\n", "0.04)\n"))
    assert author.post(f"{MINE}/publish").status_code == 202
    assert submit(student, attempt, PCA).json()["verdict"] == "correct"
    state = author.get(f"{MINE}/check?wait=1").json()
    assert (state["check"], state["published"]) == ("running", False)
    assert author.get(f"{MINE}/check?wait=200").json()["published"]


def test_checking_does_not_publish_and_retiring_calls_off_a_request(author):
    put(author, "mine", GATED)
    assert author.get(f"{MINE}/check").json()["check"] == "unchecked"
    assert author.post(f"{MINE}/publish").status_code == 202
    author.post(f"{MINE}/retire")
    state = author.post(f"{MINE}/check?wait=200").json()
    assert (state["check"], state["status"]) == ("passed", "retired")


def test_a_newer_version_does_not_wait_for_the_check_of_an_older(author):
    put(author, "mine", edited(GATED, "0.01)\n", "1)\n"))
    author.post(f"{MINE}/publish")
    assert publish(author, "mine", NUMBER)["version"] == 2
    assert author.get(f"{MINE}/check?version=1").json()["check"] == "unchecked"


@pytest.mark.database("sqlite")
def test_a_queued_check_says_so_and_can_be_cancelled(context, author):
    put(author, "mine", NUMBER)
    release = threading.Event()
    earlier = [context.tasks.start(name, name, lambda *_: release.wait(60)) for name in "ab"]
    assert author.post(f"{MINE}/publish").json()["progress"]["waiting"]
    assert author.delete(f"{MINE}/check").status_code == 204
    release.set()
    for task in earlier:
        task.result(60)
    state = author.get(f"{MINE}/check?wait=60").json()
    assert (state["check"], state["status"]) == ("unchecked", "draft")
    assert publish(author, "mine", NUMBER)["status"] == "published"


def test_authoring_uses_none_of_the_threads_that_grade(context, author):
    context.grading.close()
    assert put(author, "mine", NUMBER).status_code == 200
    assert author.post(f"{MINE}/try", json={"answers": {"a": "0"}}).status_code == 200


def test_an_upgrade_leaves_an_instructors_problem_alone(context, author, student):
    publish(author, "mine", NUMBER)
    synchronise(context.database, context.grader, built_in() | {"mine": built_in()["code-pca"]})
    synchronise(context.database, context.grader, built_in())
    assert begins(student).json()["title"] == "One step of gradient descent"


def test_an_authors_markup_stays_text(author, student):
    script = "<script>alert(1)</script><img src=x onerror=alert(1)>[a](javascript:alert(1))"
    source = edited(
        starters.source("matrix"),
        *("A linear layer", script, '"networks"', repr(script), "Find $Wx$.", script),
        *("A layer has", script, "The input x,", script, 'names=["x"]', f"names=[{script!r}]"),
        *("That is $W", f"{script} $W"),
    )
    publish(author, "mine", source)
    attempt = start(student, "mine")
    submission = submit(student, attempt, script).json()["id"]
    pages = [f"/attempts/{attempt}", "/", f"/submissions/{submission}/feedback"]
    responses = [student.get(page) for page in pages]
    responses += [author.get(f"/authoring{page}") for page in ("", "/mine", "/mine/preview")]
    responses.append(student.get(f"/api/v1/attempts/{attempt}/figures/1"))
    for response in responses:
        assert response.status_code == 200
        html = re.sub(r"<!--.*?-->", "", response.text)
        assert not re.search(r'<script>|<img src=x|href="javascript', html), response.url
        assert "default-src" in (policy := response.headers["Content-Security-Policy"])
        assert "script-src" not in policy


def test_a_check_that_passes_while_it_is_looked_at_is_shown_as_published(
    context, author, monkeypatch
):
    put(author, "mine", NUMBER)
    release, own = threading.Event(), authoring.own
    earlier = [context.tasks.start(name, name, lambda *_: release.wait(60)) for name in "ab"]
    author.post(f"{MINE}/publish")

    def overtaken(*arguments):
        monkeypatch.setattr(authoring, "own", own)
        version = own(*arguments)
        assert not version.problem.published
        release.set()
        assert author.get(f"{MINE}/check?wait=200").json()["published"]
        return version

    monkeypatch.setattr(authoring, "own", overtaken)
    state = author.get(f"{MINE}/check?wait=200").json()
    assert (state["check"], state["published"]) == ("passed", True)
    assert all(task.done() for task in earlier)
