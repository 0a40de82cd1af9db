"""The commands that carry a problem's files."""

import json
import os
import re
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from gradrill.cli import main
from gradrill_graders.files.pinning import MAX_SOURCE_CHARACTERS
from tests.support import Server, edited, examples, program, run, with_gradrill
from tests.with_files import RIGHT, TEXT, files, written

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def server(stocked, tmp_path_factory):
    with Server(shutil.copytree(stocked, tmp_path_factory.mktemp("server") / "data")) as server:
        server.secret = server.token("author@example.org", "instructor")
        yield server


@pytest.fixture
def gradrill(server, tmp_path, monkeypatch):
    def invoke(folder, *words):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        environment = {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": server.secret}
        return CliRunner().invoke(main, words, env=environment, catch_exceptions=False)

    return invoke


def contents_of(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_push_pull_start_and_submit(gradrill, tmp_path):
    text = edited(TEXT, '["answers.npy"]', '["answers.npy", "large (1).bin"]')
    contents = files() | {"large (1).bin": os.urandom(3_000_000)}
    written(tmp_path / "one", text, contents)
    pushed = gradrill("one", "push", "spreads.py", "--publish")
    assert (pushed.exit_code, pushed.stderr.count("Sending")) == (0, len(contents)), pushed.output

    (tmp_path / "two").mkdir()
    (tmp_path / "two/helpers.py").write_bytes(b"# another problem's")
    assert gradrill("two", "pull", "spreads").exit_code == 0
    assert contents_of(tmp_path / "two/spreads") == contents
    assert (tmp_path / "two/spreads.py").read_text() == text
    assert (tmp_path / "two/helpers.py").read_bytes() == b"# another problem's"

    (tmp_path / "two/spreads/helpers.py").write_bytes(newer := files()["helpers.py"] + b"# new\n")
    assert "not pushed" in gradrill("two", "pull", "spreads").output
    pushed = gradrill("two", "push", "spreads.py")
    assert pushed.output == "Sending helpers.py.\nSaved spreads, version 2.\n"
    assert gradrill("one", "pull", "spreads").exit_code == 0
    assert (tmp_path / "one/spreads/helpers.py").read_bytes() == newer

    assert gradrill("work", "start", "spreads").exit_code == 0
    work = contents_of(tmp_path / "work")
    statement = work["spreads.md"].decode()
    shown = {work[name] for name in re.findall(r"\]\((spreads-picture[^)]+)\)", statement)}
    assert shown == {contents[name] for name in ("plot.png", "tall.png", "flat.svg")}
    assert "[the data](data/train.csv)" in statement
    assert set(work.values()) & set(contents.values()) == shown | {
        work["data/train.csv"],
        work["helpers.py"],
    }
    with (tmp_path / "work/spreads.py").open("a") as answer:
        answer.write(f"\n{RIGHT}")
    assert json.loads(gradrill("work", "submit", "--format", "json").stdout)["score"] == 0.5


def test_the_guide_runs_from_top_to_bottom(server, tmp_path):
    program("curl"), program("jq")
    (tmp_path / "heights.py").write_text(examples("problem-files.md", "python")[0])
    environment = with_gradrill() | {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": server.secret}
    script = "".join(examples("problem-files.md", "sh"))
    script = edited(script, "check ", "check --seeds 5 ", " --publish", "")  # to be quick
    result = run("-eo", "pipefail", "-c", script, command="bash", cwd=tmp_path, env=environment)
    assert result.returncode == 0, result
    assert "heights: passed" in result.stdout
    assert '"version":2' in result.stdout


def test_the_check_and_the_server_have_the_same_limit(gradrill, tmp_path):
    longest = (TEXT + "#").ljust(MAX_SOURCE_CHARACTERS, "𝑥")
    file = written(tmp_path / "one", longest)
    assert gradrill("one", "check", "spreads.py", "--seeds", "1").exit_code == 0
    assert gradrill("one", "push", "spreads.py", "--slug", "longest").exit_code == 0
    file.write_text(longest + "x")
    assert "200,000 characters" in gradrill("one", "check", "spreads.py", "--seeds", "1").stdout


def test_an_autograder_carries_the_files(gradrill, tmp_path):
    written(tmp_path / "one")
    assert gradrill("one", "gradescope", "spreads.py").exit_code == 0
    zipfile.ZipFile(tmp_path / "one/autograder.zip").extractall(tmp_path / "source")
    assert contents_of(tmp_path / "source/problems/1/spreads") == files()
    (tmp_path / "answer.py").write_text(RIGHT)
    words = ("grade", "source/problems/1/spreads.py", "answer.py", "--seed", 0, "--format", "json")
    assert json.loads(run(*words, cwd=tmp_path).stdout)["score"] == 0.5
