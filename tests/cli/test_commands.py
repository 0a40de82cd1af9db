import json
import signal
import socket
import sys

import pytest

from gradrill.cli import main
from gradrill_problems import built_in
from tests.support import PCA, UNCENTRED_PCA, Server, needing, pca_that, run


@pytest.fixture
def files(tmp_path):
    def write(*contents):
        paths = [tmp_path / f"{number}.py" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return paths

    return write


def graded(*arguments):
    result = run("grade", *arguments, "--format", "json")
    return result.returncode, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.long
def test_list_gives_every_problem():
    listed = json.loads(run("list", "--format", "json").stdout)
    assert [problem["slug"] for problem in listed] == list(built_in())
    assert all(problem["title"] and problem["topic"] for problem in listed)
    assert "code-kernel-perceptron" in run("list").stdout


def test_grade_gives_a_line_for_each_file(files):
    paths = files(PCA, UNCENTRED_PCA, "def pca(", "", bytes(range(256)))
    status, results = graded("code-pca", *paths, "--seed", 7)
    assert status == 1
    assert [result["file"] for result in results] == list(map(str, paths))
    assert [result["verdict"] for result in results] == ["correct", "incorrect"] + [
        "unreadable"
    ] * 3
    right, wrong = results[:2]
    assert (right["problem"], right["seed"], right["score"]) == ("code-pca", 7, 1)
    assert {test["status"] for test in right["tests"]} == {"passed"}
    assert len(right["tests"]) >= 20
    assert [mistake["id"] for mistake in wrong["mistakes"]] == ["uncentred"]


@pytest.mark.long
def test_the_printed_seed_repeats_a_run(files):
    (path,) = files(UNCENTRED_PCA)
    _, (first,) = graded("code-pca", path)
    assert graded(built_in()["code-pca"], path, "--seed", first["seed"])[1] == [first]


def test_files_are_read_as_they_were_saved(files):
    text = needing("print('naïve – “Größe”')").replace("\n", "\r\n")
    status, results = graded(
        "code-pca", *files(*map(text.encode, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    assert status == 0
    assert [result["printed"] for result in results] == ["naïve – “Größe”\n"] * 4


def test_the_text_report_teaches_and_cannot_steer_the_terminal(files):
    (path,) = files(UNCENTRED_PCA.replace("    U", "    print('\\x1b]0;title\\x07\\r')\n    U"))
    report = run("grade", "code-pca", path, "--seed", 3).stdout
    for expected in (
        "incorrect, 0%",
        "seed 3",
        "not centred",
        "Input:",
        "Expected:",
        "Yours:",
        "0;title",
    ):
        assert expected in report
    assert not {"\x1b", "\x07"} & set(report)


def test_wrong_usage_and_our_faults_have_their_own_status(files):
    solution, broken = files(PCA, "1 / 0")
    mistyped = run("grade", "code-pac", solution)
    assert (mistyped.returncode, "Did you mean code-pca?" in mistyped.stderr) == (2, True)
    assert run("grade", "code-pca", solution.with_name("missing.py")).returncode == 2
    assert run("grade", "x" * 300, solution).returncode == 2
    faulty = run("grade", broken, solution)
    assert (faulty.returncode, "line 1: ZeroDivisionError" in faulty.stderr) == (3, True)


def test_a_file_beside_a_submission_is_never_imported(files, tmp_path):
    (solution,) = files(pca_that("pass"))
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported')")
    assert run("grade", "code-pca", solution, cwd=tmp_path).returncode == 0


@pytest.mark.long
def test_token_never_changes_a_role_unless_told_to(tmp_path):
    def token(*options):
        return run("token", "someone@example.org", "--data", tmp_path, *options)

    created, again = token(), token()
    assert len(created.stdout.split()) == 1
    assert "/password?token=" in created.stderr
    assert (again.stderr, again.stdout != created.stdout) == ("", True)
    refused = token("--role", "instructor")
    assert (refused.returncode, refused.stdout, "--promote" in refused.stderr) == (2, "", True)
    assert token("--role", "instructor", "--promote").returncode == 0
    assert token("--role", "instructor").returncode == 0


def test_serve_says_when_its_port_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert (result.returncode, "already in use" in result.stderr) == (3, True)


def test_a_data_folder_that_cannot_be_made_is_explained(files):
    result = run("token", "someone@example.org", "--data", files("")[0] / "data")
    assert (result.returncode, "Cannot keep data in" in result.stderr) == (3, True)


def test_a_damaged_database_is_explained(tmp_path):
    (tmp_path / "gradrill.sqlite3").write_text("not a database" * 99)
    result = run("token", "someone@example.org", "--data", tmp_path)
    assert (result.returncode, "Cannot open the database" in result.stderr) == (3, True)


@pytest.mark.long
def test_ctrl_c_stops_the_server_cleanly(data):
    with Server(data) as server, server.client() as client:
        assert client.get("/healthz").status_code == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(timeout=60) == 0


def run_without(modules, *words):
    """Runs a command where these modules cannot be imported."""
    script = f"""
import sys
sys.modules.update(dict.fromkeys({modules.split()}))
from gradrill.cli import main
main()
"""
    return run("-c", script, *words, command=sys.executable)


def test_help_describes_every_command_and_imports_none():
    result = run_without("numpy fastapi sqlalchemy gradrill.cli.common", "--help")
    rows = result.stdout.partition("Commands:\n")[2].splitlines()
    listed = dict(row.split(maxsplit=1) for row in rows)
    assert set(listed) == set(main.commands)
    for name, command in main.commands.items():
        assert command.name == name
        assert command.help.startswith(listed[name].removesuffix("..."))


@pytest.mark.parametrize("command", ["start", "submit", "push", "pull"])
def test_remote_commands_load_with_no_database_and_no_unix_modules(command):
    absent = "sqlalchemy fastapi fcntl resource pwd grp termios pyseccomp"
    result = run_without(f"{absent} gradrill_graders.sandbox.kernel", command, "--help")
    assert result.returncode == 0, result.stderr
