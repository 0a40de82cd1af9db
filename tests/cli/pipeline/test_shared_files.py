"""One answer in several files, and several answers in one notebook."""

import json

import pytest

from gradrill.cli.pipeline.sections import section_of
from tests.support import PCA, edited, notebook, run

MLE = "def gaussian_mle(X):\n    C = X - centre(X)\n    return centre(X), C.T @ C / len(X)\n"
FIRST = "# gradrill problem one: f\n# gradrill attempt 1\ndef h(): return 1\ndef f(): return h()"
SECOND = "# gradrill problem two: g\n# gradrill attempt 2\ndef h(): return 2\ndef g(): return h()"


def scores(result):
    return [json.loads(line)["score"] for line in result.stdout.splitlines()]


def called(answer, slug, name):
    cells = json.loads(section_of(answer, slug)[0])["cells"]
    exec("\n".join(cell["source"] for cell in cells), names := {})
    return names[name]()


def test_each_problem_has_its_own_helper_and_its_own_stamp():
    both = notebook(FIRST, SECOND)
    assert (called(both, "one", "f"), called(both, "two", "g")) == (1, 2)
    assert "attempt 2" not in section_of(both, "one")[0]
    assert "attempt 1" not in section_of(both, "two")[0]


def test_a_problem_may_use_an_earlier_answer_or_be_corrected_later():
    using = edited(SECOND, "def h(): return 2\n", "", "h()", "f() + 4")
    assert called(notebook(FIRST, using), "two", "g") == 5
    assert called(notebook(FIRST, SECOND, "def f(): return 9"), "one", "f") == 9
    assert (
        called(notebook(FIRST, SECOND.replace("g(", "f(").replace(": g", ": f")), "one", "f") == 1
    )


def test_work_on_one_problem_does_not_change_what_is_sent_for_another():
    before, after = notebook(FIRST, SECOND), notebook(FIRST + "\nx = 1", SECOND + "\ny = 2", "g()")
    assert section_of(before, "one") == section_of(notebook(FIRST, SECOND + " + 1", "g()"), "one")
    assert section_of(before, "two") == section_of(notebook(FIRST + " + 1", SECOND), "two")
    assert section_of(before, "two") != section_of(after, "two")


@pytest.mark.long
def test_one_notebook_answers_two_problems(tmp_path):
    run("new", "gradrill", "--kind", "notebook", cwd=tmp_path)
    for slug in ("code-gaussian-mle", "code-pca"):
        assert run("start", slug, cwd=tmp_path).returncode == 0
    assert "already" in run("start", "code-pca", cwd=tmp_path).stderr
    whole = json.loads((file := tmp_path / "homework.ipynb").read_text())
    assert [cell["cell_type"] for cell in whole["cells"]] == ["markdown", "code"] * 2
    whole["cells"][1]["source"] += f"{MLE}def centre(X): return X.mean(axis=0)"
    file.write_text(json.dumps(whole))
    lines = run("grade", "--format", "json", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["correct", "unreadable"]
    whole["cells"][3]["source"] += f"{PCA}def centre(X): return X - X.mean(axis=0)"
    file.write_text(json.dumps(whole))
    assert scores(run("grade", "--format", "json", cwd=tmp_path)) == [1, 1]


@pytest.mark.long
def test_an_answer_in_two_files_is_started_and_marked_as_one(tmp_path):
    run("new", "net", "--kind", "modules", cwd=tmp_path)
    assert "Wrote layers.py, model.py" in run("start", "net.py", cwd=tmp_path).stdout
    assert "as it was given to you" in run("grade", cwd=tmp_path).stdout
    for name, body in (
        ("layers.py", "return tools.positive(x)"),
        ("model.py", "return relu(X @ W1) @ W2"),
    ):
        file = tmp_path / name
        file.write_text("import tools\n" + file.read_text().replace("...", body))
    (tmp_path / "tools.py").write_text("def positive(x): return x.clip(0)")
    assert scores(run("grade", "--format", "json", cwd=tmp_path)) == [1]
    (tmp_path / "model (1).py").write_text("def forward(X, W1, W2): return X")
    named = ("grade", "--format", "json", "net.py", "layers.py", "model.py", "model (1).py")
    assert scores(run(*named, cwd=tmp_path)) == [1, 0.5]
