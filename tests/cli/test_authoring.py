import json
import os
import shutil

import pytest

from gradrill.catalogue import starters
from gradrill.cli.pipeline.files import read_text
from gradrill_problems import built_in
from tests.support import Server, edited, line_of, put, run

NUMBER = starters.source("number")
BROKEN = edited(NUMBER, "is $x$ after", "is $x \x1b[2Jafter")


@pytest.fixture(scope="module")
def server(stocked, tmp_path_factory):
    with Server(shutil.copytree(stocked, tmp_path_factory.mktemp("server") / "data")) as server:
        server.secret = server.token("author@example.org", "instructor")
        yield server


@pytest.fixture
def gradrill(server, tmp_path):
    environment = os.environ | {"GRADRILL_URL": server.url, "GRADRILL_TOKEN": server.secret}
    return lambda *words, **more: run(*words, cwd=tmp_path, env=environment | more)


def test_new_never_overwrites(tmp_path):
    assert run("new", "mine", "--kind", "number", cwd=tmp_path).returncode == 0
    assert run("new", "mine.py", cwd=tmp_path).returncode == 2
    assert (tmp_path / "mine.py").read_text() == NUMBER


@pytest.mark.long
def test_check_gives_the_file_line_and_seed(tmp_path):
    (tmp_path / "bad.py").write_text(BROKEN)
    result = run("check", "bad.py", "pca-order", "--seeds", 5, cwd=tmp_path)
    assert result.returncode == 1
    assert f"bad.py:{line_of(BROKEN, 'is $x ')}: error (text, seed 0): A $ has" in result.stdout
    assert ("pca-order: passed (5 seeds" in result.stdout, "\x1b" in result.stdout) == (True, False)

    result = run("check", "pca-order", "--seeds", 5, "--format", "json")
    assert (result.returncode, json.loads(result.stdout)["passed"]) == (0, True)
    result = run("check", "pca-ordr")
    assert (result.returncode, "pca-order" in result.stderr) == (2, True)


@pytest.mark.long
def test_neither_push_nor_pull_overwrites_the_other_side(gradrill, server, tmp_path):
    file = tmp_path / "shared.py"
    file.write_text(NUMBER)
    assert "version 1" in gradrill("push", file).stdout
    with server.client("author@example.org", "instructor") as elsewhere:
        put(elsewhere, "shared", NUMBER + "# theirs\n")
        file.write_text(NUMBER + "# mine\n")
        assert "now at version 2" in gradrill("push", file).stderr
        assert "not pushed" in gradrill("pull", "shared").stderr
        assert "version 3" in gradrill("push", file, "--force").stdout

        put(elsewhere, "shared", NUMBER + "# newest\n")
        assert gradrill("pull", "shared").returncode == 0
    assert file.read_text().endswith("# newest\n")
    (tmp_path / "other.py").write_text(NUMBER)
    assert "already have" in gradrill("push", "other.py", "--slug", "shared").stderr


@pytest.mark.long
def test_publishing_again_keeps_the_audience_and_a_failure_is_shown(gradrill, tmp_path):
    (file := tmp_path / "quiet.py").write_text(NUMBER)
    gradrill("push", file, "--publish", "--audience", "courses")
    assert "for your courses" in gradrill("push", file, "--publish").stdout
    file.write_text(BROKEN)
    result = gradrill("push", file, "--publish")
    assert (result.returncode, "error (text, seed 0)" in result.stdout) == (1, True)


def test_what_goes_wrong_with_a_server_is_said_plainly(gradrill, server, tmp_path):
    (tmp_path / "junk.py").write_text("\n1 / 0")
    assert "Line 2: ZeroDivisionError" in gradrill("push", "junk.py").stderr
    assert "Set GRADRILL_TOKEN" in gradrill("push", "junk.py", GRADRILL_TOKEN="").stderr
    assert "valid API token" in gradrill("pull", "code-pca", GRADRILL_TOKEN="old").stderr
    result = gradrill("pull", "code-pca", "--server", "nonsense")
    assert (result.returncode, "Cannot reach nonsense" in result.stderr) == (3, True)


def test_utf_8_is_never_taken_for_another_encoding():
    for file in built_in().values():
        assert read_text(file) == file.read_text("utf-8")
