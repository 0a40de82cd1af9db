import base64
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from gradrill.cli import main
from gradrill_graders.files.disk import source_of
from tests.support import examples
from tests.with_files import picture

PLOT = f'<img alt="A plot" src="data:image/png;base64,{base64.b64encode(picture(3)).decode()}">'
QUIZ = f"::Loss:: Is it low? {PLOT} {{T}}\n\n::Code PCA:: How many? {{#2}}\n\nRead on."


@pytest.fixture
def importing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(quiz, *options):
        Path("quiz.txt").write_text(quiz, "utf-8")
        return CliRunner().invoke(main, ["import", "quiz.txt", "--out", "bank/one", *options])

    return run


def contents():
    return {path: path.read_bytes() for path in Path("bank").rglob("*") if path.is_file()}


def test_each_question_is_a_file_that_passes_the_check(importing, checker):
    result = importing(QUIZ)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "Wrote bank/one/loss.py",
        "Wrote bank/one/code-pca-2.py",  # a built-in problem has the first
        "Left out: Question 3, on line 5. It is only text, and asks for no answer.",
        "Imported 2 of 3 questions. 1 was left out.",
    ]
    assert [path.read_bytes() for path in Path("bank/one/loss").iterdir()] == [picture(3)]
    assert all(checker.check(source_of(file)).passed for file in Path("bank/one").glob("*.py"))


def test_importing_again_loses_nothing(importing):
    importing(QUIZ)
    Path("bank/one/code-pca-2.py").rename("bank/one/renamed.py")
    Path("bank/one/loss.py").write_text("# My own")
    before = contents()
    report = json.loads(importing(QUIZ, "--format", "json").stdout)
    assert [(p["slug"], p["new"]) for p in report["problems"]] == [
        ("loss-2", True),
        ("renamed", False),
    ]
    assert before.items() < contents().items()


def test_a_refused_file_writes_nothing(importing):
    result = importing(f"{QUIZ}\n\nCut short? {{=a")
    assert (result.exit_code, Path("bank").exists()) == (2, False)
    assert "Nothing was imported. The file is cut short" in result.stderr
    assert importing("Which? {~a ~b}").exit_code == 1


def test_a_full_disk_leaves_nothing_half_imported(importing, monkeypatch):
    def open_until_full(path, *arguments, **options):
        if path.name == "code-pca-2.py":
            raise OSError(28, "No space left on device", str(path))
        return really_open(path, *arguments, **options)

    really_open = Path.open
    monkeypatch.setattr(Path, "open", open_until_full)
    result = importing(QUIZ)
    assert (result.exit_code, Path("bank").exists()) == (2, False)
    assert "No space left on device" in result.stderr


def test_the_guides_example_is_what_the_command_writes(importing):
    (quiz,), (report,) = examples("importing.md", "gift"), examples("importing.md", "console")
    printed = importing(quiz).stdout.replace("bank/one", "week-3")
    assert printed == re.sub(r"\$ .*\n", "", report)
    assert examples("importing.md", "python") == [Path("bank/one/sparse-weights.py").read_text()]
