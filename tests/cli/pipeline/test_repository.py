import json
import os
import re
import threading

import pytest
from sqlalchemy import create_engine

from gradrill.catalogue import starters
from gradrill.cli.pipeline.work import Work
from gradrill_graders.verdicts import Unreadable
from tests.support import PCA, UNCENTRED_PCA, Server, keys_of, publish, start, submit, variant_of


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def with_plots(code):
    """12 MB of pictures, in an output and pasted into text, and then the code as cell 3."""
    picture = "iVBORw0K" * 750_000
    cells = [
        {"cell_type": "markdown", "source": f"![plot](data:image/png;base64,{picture})"},
        {"cell_type": "code", "source": "", "outputs": [{"data": {"image/png": picture}}]},
        {"cell_type": "code", "source": code.splitlines(keepends=True)},
    ]
    return json.dumps({"cells": cells})


def fill(path, keys, parts=()):
    """Types each key after its id, giving options by their numbers."""
    text, options = path.read_text(), {part.id: [o.id for o in part.options] for part in parts}
    for id, key in keys.items():
        numbers = [str(options[id].index(k) + 1) for k in key.split(",") if options.get(id)]
        text = text.replace(f"\n{id}:", f"\n{id}: {' '.join(numbers) or key}")
    path.write_text(text)


@pytest.mark.long
def test_from_start_to_full_marks(gradrill, lines, tmp_path):
    gradrill("start", "code-pca", "--marks", 3)
    gradrill("start", "tripos-q4", "--seed", 5)
    assert "def pca" in (tmp_path / "code-pca.py").read_text()
    assert variant_of("tripos-q4", 5).parts[-1].prompt in (tmp_path / "tripos-q4.md").read_text()
    assert "](tripos-q4-1.svg)" in (tmp_path / "tripos-q4.md").read_text()
    status, untouched = lines("grade")
    assert (status, [line["score"] for line in untouched]) == (1, [0, 0])

    variant = variant_of("tripos-q4", 5)
    fill(tmp_path / "tripos-q4.txt", variant.keys, variant.parts)
    with (tmp_path / "tripos-q4.py").open("a") as code:
        code.write(variant.keys["q4-c-iii-2"])
    result = gradrill("grade")
    assert (result.returncode, "Total: 1 of 4 marks (25%)" in result.stdout) == (1, True)
    assert lines("grade", "tripos-q4", "tripos-q4.py")[0] == 0

    (tmp_path / "code-pca.py").write_text(PCA)
    assert gradrill("start", "code-pca").returncode == 2
    assert gradrill("grade").returncode == 0


def test_start_follows_what_the_manifest_sets(here, gradrill):
    folder = here(
        {"gradrill.toml": '[[problem]]\nname = "conv-shape"\nfile = "q/a.txt"\nvariant = 7'}
    )
    gradrill("start", "conv-shape")
    fill(folder / "q/a.txt", variant_of("conv-shape", 7).keys)
    assert gradrill("grade", "--report", "text", "q/a.txt").returncode == 2
    assert gradrill("grade").returncode == 0


def test_a_notebook_is_graded_and_its_cell_is_cited(here, lines):
    here(
        {"a.ipynb": notebook("!pip install x", PCA), "b.ipynb": notebook("%time 1", "", "def pca(")}
    )
    _, (right, broken) = lines("grade", "code-pca", "a.ipynb", "b.ipynb")
    assert (right["verdict"], "cell 1" in right["notices"][0]) == ("correct", True)
    assert "cell 3, line 1" in broken["message"]


def test_a_notebook_may_be_full_of_plots(here, gradrill, lines):
    plots = with_plots(PCA)
    folder = here({"in/ada.ipynb": plots, "b.ipynb": with_plots("def pca("), "c.ipynb": plots[:-9]})
    _, (right, broken, cut) = lines("grade", "code-pca", "in/ada.ipynb", "b.ipynb", "c.ipynb")
    assert (right["verdict"], "cell 3, line 1" in broken["message"]) == ("correct", True)
    assert "damaged" in cut["message"]
    gradrill("grade-class", "code-pca", "in")
    assert "\nada,1,1," in (folder / "marks/marks.csv").read_text()


@pytest.mark.long
def test_an_answer_pasted_over_its_starter_is_marked_against_its_statement(here, gradrill, lines):
    gradrill("start", "conv-shape", "--seed", 5)
    typed = "".join(f"{id}: {key}\n" for id, key in variant_of("conv-shape", 5).keys.items())
    folder = here({"conv-shape.txt": typed})
    assert lines("grade")[0] == lines("grade", "conv-shape", "conv-shape.txt", "--seed", 3)[0] == 0

    (folder / "conv-shape.md").unlink()
    status, (line,) = lines("grade", "conv-shape", "conv-shape.txt", "--seed", 3)
    assert (status, "against variant 3, from --seed" in line["notices"][0]) == (1, True)
    here({"gradrill.toml": (folder / "gradrill.toml").read_text() + "variant = 4"})
    assert "against variant 4, which the manifest sets" in gradrill("grade").stdout


@pytest.mark.long
def test_an_answer_is_never_marked_against_a_question_that_was_not_asked(here, lines):
    keys = variant_of("conv-shape", 3).keys
    here({"a.txt": "".join(f"{id}: {key}\n" for id, key in keys.items()), "m.py": "class Net: ..."})
    for problem, file in (("conv-shape", "a.txt"), ("torch-cnn-module", "m.py")):
        (line,) = lines("grade", problem, file)[1]
        assert (line["verdict"], "depend on its variant" in line["message"]) == ("unreadable", True)
    assert lines("grade", "conv-shape", "a.txt", "--seed", 3)[0] == 0
    here({"gradrill.toml": '[[problem]]\nname = "conv-shape"\nfile = "a.txt"'})
    assert lines("grade", "--seed", 3)[1][0]["verdict"] == "unreadable"
    assert Work("", typed="#\xa0gradrill\xa0variant\xa03").stamp("variant") == "3"
    with pytest.raises(Unreadable, match="more than one variant"):
        Work("", "# gradrill variant 3", "# gradrill variant 4").stamp("variant")


@pytest.mark.parametrize(
    "text",
    [
        "a: \\frac12\nb: 1 2\n   3 4\n",
        "My answers\r\n\r\n(A) \\frac12\r\n# a note\r\nB = 1 2\r\n3 4\r\n",
        "b:\n1 2\n3 4\n\n  a)  \\frac12",
        "Name: Ada\nPart a: \\frac12  # a half\n**b:** 1 2\n3 4",
        "```text\n- a: \\frac12\n- **b:** 1 2\n3 4\n```",
        "## (a)\n\\frac12\n\nb. 1 2\n3 4",
        "a:\n# Give a shape, for (a).\n\\frac12\nb：1 2\n3 4",
    ],
)
def test_an_answers_file_is_read_as_people_type_it(text):
    answers = Work("", typed=text).answers(variant_of("conv-shape").parts)
    assert {
        id: re.sub(" +", " ", a.replace("\n ", "\n")).replace("\n ", "\n")
        for id, a in answers.items()
    } == {
        "a": "\\frac12",
        "b": "1 2\n3 4",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\na: 2", "Line 2 answers part a again"),
        ("a: 1\nz: 2", "Line 2 names no part"),
        ("1, 2, 3\nb: 4", "Line 1 is in no part"),
        ("a: 99", "options 1 to"),
    ],
)
def test_a_doubtful_answers_file_is_sent_back(text, cause):
    with pytest.raises(Unreadable, match=cause):
        Work("", typed=text).answers(variant_of("pca-svd-facts").parts)


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("[[problem]\n", "line 1"),
        ("", "missing required field `problem`"),
        ('[[problem]]\nname = "code-pca"\nfile = "a.py"\nmark = 2', "unknown field `mark`"),
        ('[[problem]]\nname = "code-pac"\nfile = "a.py"', "Did you mean code-pca?"),
    ],
)
def test_a_bad_manifest_is_explained(here, gradrill, manifest, cause):
    here({"gradrill.toml": manifest})
    result = gradrill("grade")
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


@pytest.fixture
def server(data):
    with Server(data) as server:
        token = server.token("student@example.org")
        server.environment = os.environ | {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": token}
        yield server


@pytest.mark.long
def test_the_command_line_and_the_api_give_the_same_grade(server, here, lines):
    with server.client() as client:
        stored = submit(client, start(client), UNCENTRED_PCA).json()
    with create_engine(f"sqlite:///{server.data}/gradrill.sqlite3").connect() as database:
        seed = database.exec_driver_sql("select seed from submissions").scalar()
    here({"pca.py": UNCENTRED_PCA})
    _, (line,) = lines("grade", "code-pca", "pca.py", "--seed", seed)
    assert [line[key] for key in ("verdict", "score", "mistakes", "tests")] == [
        *(stored[key] for key in ("verdict", "score", "mistakes")),
        stored["parts"][0]["tests"],
    ]


@pytest.mark.long
def test_a_submission_outlasts_a_restart_and_is_recorded_once(server, here, lines):
    here({"pca.py": PCA})
    server.kill()
    (restart := threading.Timer(1, server.start)).start()
    for _ in range(2):
        status, (line,) = lines("submit", "code-pca", "pca.py", env=server.environment)
        assert (status, line["score"], line["seed"]) == (0, 1, None)
    restart.join()
    with server.client() as client:
        (attempt,) = client.get("/api/v1/attempts").json()
        assert len(client.get(f"/api/v1/attempts/{attempt['id']}/submissions").json()) == 1
    assert lines("submit", "code-pac", "pca.py", env=server.environment)[0] == 2

    here({"a.ipynb": with_plots(PCA), "b.ipynb": with_plots("def pca(")})
    _, (right, broken) = lines("submit", "code-pca", "a.ipynb", "b.ipynb", env=server.environment)
    assert (right["verdict"], "cell 3, line 1" in broken["message"]) == ("correct", True)


@pytest.mark.long
def test_a_servers_own_problem_is_started_and_submitted(server, gradrill, lines, tmp_path):
    with server.client("author@example.org", "instructor") as author:
        publish(author, "layer", starters.source("matrix"))
    gradrill("start", "layer", env=server.environment)
    attempt = re.search(r"attempt (\w+)", (tmp_path / "layer.txt").read_text())[1]
    fill(tmp_path / "layer.txt", keys_of(server.data, attempt))
    assert lines("submit", env=server.environment)[0] == 0
    (tmp_path / "layer.txt").write_text((tmp_path / "layer.txt").read_text().partition("\n")[2])
    assert lines("submit", env=server.environment)[0] == 0  # the statement names the attempt

    gradrill("start", "conv-shape", "--local", env=server.environment)
    _, (_, local) = lines("submit", env=server.environment)
    assert "sets its own variant" in local["message"]


@pytest.mark.long
def test_a_withheld_mark_is_reported_as_no_mark_until_it_is_released(server, here, gradrill, lines):
    with server.client("teacher@example.org", "instructor") as teacher, server.client() as student:
        course = teacher.post("/api/v1/courses", json={"title": "ML", "time_zone": "UTC"}).json()
        base = f"/api/v1/courses/{course['id']}"
        place = teacher.post(f"{base}/members", json={"name": "A", "email": "student@example.org"})
        student.post("/api/v1/join", json={"link": place.json()["invitation"]}).raise_for_status()
        rules = {"kind": "homework", "closes_at": "2199-01-01T17:00", "show_marks": "withheld"}
        given = {"title": "PCA", "questions": ["code-pca"], "tries": 1} | rules
        id = teacher.post(f"{base}/assignments", json=given).json()["id"]
        student.post(f"/api/v1/assignments/{id}/start").raise_for_status()
        (attempt,) = student.get("/api/v1/attempts").json()
        folder = here({"pca.py": UNCENTRED_PCA})

        # Work that names no attempt must not use the only try.
        status, (line,) = lines("submit", "code-pca", "pca.py", env=server.environment)
        assert (status, f"# gradrill attempt {attempt['id']}" in line["message"]) == (1, True)
        gradrill("start", "code-pca", "--attempt", attempt["id"], env=server.environment)
        here({"pca.py": (folder / "code-pca.py").read_text().split("\n")[0] + "\n" + UNCENTRED_PCA})

        status, (line,) = lines("submit", "code-pca", "pca.py", env=server.environment)
        assert (status, line["verdict"], line["mistakes"], line["tests"]) == (0, "awaiting", [], [])
        assert line["message"] == (
            "The submission is stored, but there is no mark to report. "
            "Marks are withheld until your instructor releases them."
        )

        teacher.headers["Confirm"] = "true"
        teacher.patch(f"/api/v1/assignments/{id}", json={"show_marks": "immediately"})
        status, (line,) = lines("submit", "code-pca", "pca.py", env=server.environment)
        assert (status, bool(line["mistakes"])) == (1, True)
        assert len(student.get(f"/api/v1/attempts/{attempt['id']}/submissions").json()) == 1
