import re

import pytest

from gradrill.catalogue import starters
from gradrill.work.grading.recording import grade_submission
from gradrill.work.models.attempts import Submission
from tests.classroom import Classroom
from tests.support import edited, publish, run, start, submit

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("few_seeds")]

RIGHT, CHOICE, CODE = map(starters.source, ("parts", "choice", "code"))
WRONG = edited(RIGHT, "Number(np.mean(x))", "Number(np.sum(x))", "spread(own_mean)", "np.var(x)")
FORMULA = starters.source("expression")
TWO = edited(RIGHT, "uses=[mean],", "", "carry=lambda own_mean: Number(spread(own_mean)),", "")
REASON = "The key of (a) was the <b>sum</b>."


def sample(student, attempt):
    statement = student.get(f"/api/v1/attempts/{attempt}").json()["statement"]
    return [int(number) for number in re.findall(r"\d+", statement)]


def answers(x, a):
    mean = sum(x) / 4
    return {"a": str(a), "b": str(sum((value - mean) ** 2 for value in x) / 4)}


def dry_run(author):
    regrade = author.post("/api/v1/problems/mine/regrades?wait=120").json()
    assert regrade["status"] == "ready", regrade
    return regrade, author.get(f"/api/v1/regrades/{regrade['id']}/attempts").json()


def apply(author, regrade, reason=REASON):
    return author.post(f"/api/v1/regrades/{regrade['id']}/apply?wait=120", json={"reason": reason})


def fetch(student, submission):
    return student.get(f"/api/v1/submissions/{submission['id']}?wait=60").json()


@pytest.fixture
def student(author, client_for):
    """One of the author's own, whom a dry run may name."""
    return Classroom(author, client_for).enrol("student")


@pytest.fixture
def attempt(author, student):
    """Started while the key was wrong, which has since been fixed."""
    publish(author, "mine", WRONG)
    attempt = start(student, "mine")
    publish(author, "mine", RIGHT)
    return attempt


def test_a_wrong_key_is_fixed_and_regraded(author, student, attempt):
    x = sample(student, attempt)
    right = submit(student, attempt, answers(x, sum(x) / 4)).json()
    lucky = submit(student, attempt, answers(x, sum(x))).json()
    assert (right["score"], lucky["score"]) == (2 / 3, 1)  # it is still on its own version
    start(student, "mine")

    regrade, (affected,) = dry_run(author)
    assert regrade["attempts"] == {"changed": 1, "skipped": 0, "unchanged": 0}
    assert (affected["student"], affected["attempt"]) == ("student@example.org", attempt)
    assert affected["changes"] == [
        {"submission": lucky["id"], "before": 1, "after": 2 / 3},
        {"submission": right["id"], "before": 2 / 3, "after": 1},
    ]
    assert fetch(student, right) == right

    assert apply(author, regrade, " ").status_code == 422
    assert [apply(author, regrade).json()["status"] for _ in range(2)] == ["applied"] * 2
    history = [(g["score"], g["reason"]) for g in fetch(student, right)["history"]]
    assert history == [(2 / 3, None), (1, REASON)]
    assert (fetch(student, right)["score"], fetch(student, lucky)["score"]) == (1, 2 / 3)
    assert "The key of (a) was the &lt;b&gt;sum" in student.get(f"/attempts/{attempt}").text
    assert student.get(f"/api/v1/attempts/{attempt}").json()["version"] == 2
    assert submit(student, attempt, lucky["answers"]).json()["score"] == 2 / 3
    assert sum(dry_run(author)[0]["attempts"].values()) == 0


def test_a_mark_that_was_taken_away_no_longer_counts_as_the_best(author, student, attempt):
    x = sample(student, attempt)
    submit(student, attempt, answers(x, sum(x)))
    assert 'correct">Solved' in student.get("/").text
    apply(author, dry_run(author)[0])
    assert "Best 67%" in student.get("/").text


@pytest.mark.usefixtures("lasting_claims")
def test_an_answer_handed_in_after_the_dry_run_is_regraded_too(author, student, attempt):
    regrade, _ = dry_run(author)
    x = sample(student, attempt)
    late = submit(student, attempt, answers(x, sum(x) / 4)).json()
    apply(author, regrade)
    history = [(g["score"], g["reason"]) for g in fetch(student, late)["history"]]
    assert history == [(2 / 3, None), (1, REASON)]


def test_a_grade_by_the_old_version_is_not_recorded_after_a_regrade(
    context, author, student, attempt
):
    regrade, _ = dry_run(author)
    x = sample(student, attempt)
    context.grading.close()  # so that nothing else grades it
    with context.database.writing() as session:
        given = answers(x, sum(x) / 4)
        session.add(Submission(id="s", attempt_id=attempt, answers=given, digest="", seed=1))

    class Overtaken:
        def verdict(self, *arguments):
            apply(author, regrade)
            return context.grader.verdict(*arguments)

    grade_submission(context.database, Overtaken(), "s")
    assert [g["score"] for g in fetch(student, {"id": "s"})["history"]] == [1]


def test_code_is_regraded_on_better_cases(author, student):
    publish(author, "mine", CODE)
    attempt = start(student, "mine")
    submission = submit(student, attempt, "def variance(x): return x[:200].var()").json()
    publish(author, "mine", edited(CODE, "(20, 100)", "(20, 1000)"))
    apply(author, dry_run(author)[0])
    assert [g["score"] for g in fetch(student, submission)["history"]] == [1, 0.5]


@pytest.mark.parametrize(
    ("before", "changes", "cause"),
    [
        (RIGHT, ["[mean, variance]", "[mean]"], "other parts"),
        (TWO, ["[mean, variance]", "[variance, mean]"], "asked by another part"),
        (FORMULA.replace('"w": ["d"]', '"w": ["d"], "z": ["d"]'), [', "z": ["d"]', ""], "symbol z"),
        (RIGHT, ['{"x"', '{"n": 4, "x"', "def ask(x", "def ask(n, x"], "`ask` is given x"),
        (
            CHOICE,
            [
                "STATEMENTS, many",
                "[type(s)(f'So: {s.text}', '', '', s.holds) for s in STATEMENTS], many",
            ],
            "has been changed",
        ),
    ],
    ids=["parts", "places", "symbols", "parameters", "options"],
)
def test_an_attempt_that_no_longer_fits_is_listed_and_left(author, student, before, changes, cause):
    publish(author, "mine", before)
    attempt = start(student, "mine")
    publish(author, "mine", edited(before, *changes))
    regrade, (affected,) = dry_run(author)
    assert (affected["outcome"], cause in affected["cause"]) == ("skipped", True), affected
    apply(author, regrade)
    assert student.get(f"/api/v1/attempts/{attempt}").json()["version"] == 1


def test_an_attempt_keeps_the_words_that_it_was_shown(author, student):
    publish(author, "mine", RIGHT)
    attempt = start(student, "mine")
    publish(author, "mine", edited(RIGHT, "A sample is", "The data are", "marks=2", "marks=5"))
    regrade, _ = dry_run(author)
    assert regrade["reworded"] == 1
    apply(author, regrade)
    shown = student.get(f"/api/v1/attempts/{attempt}").json()
    assert (shown["statement"][:11], shown["parts"][1]["marks"]) == ("A sample is", 5)


def test_a_new_dry_run_replaces_the_last(author, attempt):
    first, second = dry_run(author)[0], dry_run(author)[0]
    assert apply(author, first).status_code == 404
    assert author.get("/api/v1/problems/mine/regrades").json() == [second]


def test_a_dry_run_of_a_version_that_has_been_withdrawn_cannot_be_applied(author, attempt):
    regrade, _ = dry_run(author)
    author.post("/api/v1/problems/mine/publish", json={"version": 1})
    assert apply(author, regrade).status_code == 409


def test_the_command_line_regrades_beside_a_running_server(context, student, attempt):
    x = sample(student, attempt)
    submission = submit(student, attempt, answers(x, sum(x) / 4)).json()
    command = ["regrade", "mine", "--data", context.settings.data]
    assert "student@example.org: 67% → 100%" in run(*command).stdout
    assert fetch(student, submission)["score"] == 2 / 3
    assert run(*command, "--apply", REASON).returncode == 0
    assert fetch(student, submission)["score"] == 1
