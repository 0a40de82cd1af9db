"""The package as users get it: in a new environment, away from the checkout and without torch."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, Server, needing, program, run, start, submit


def call(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def repository(tmp_path):
    """What would be committed, so that nothing left over from a build can stand in for it."""
    git, copy = program("git"), tmp_path / "repository"
    for name in call(git, "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "--quiet"], ["add", "."], [*author, "commit", "-m", "Test"]):
        call(git, *words, cwd=copy)
    return copy


def check_installation(environment, data):
    data.mkdir()
    with Server(data, environment / "bin/gradrill") as server, server.client() as client:
        assert "Principal component analysis" in client.get("/").text
        assets = environment.glob("lib/*/site-packages/gradrill/static/*")
        served = b"".join(client.get(f"/static/{asset.name}").content for asset in assets)
        for library in (b"cm-editor", b"katex-display", b"swagger-ui", b"wOF2", b"MIT License"):
            assert library in served
        assert "Typing maths" in client.get("/help/typing-maths").text
        assert "Problems on this topic" in client.get("/notes/pca").text
        assert "passed" in call(environment / "bin/gradrill", "check", "gd-steps", "--seeds", "1")
        assert call(environment / "bin/gradrill", "token", "a@example.org", "--data", data).strip()
        attempt = start(client)

        result = submit(client, attempt, needing("import torch")).json()
        assert result["verdict"] == "fault"
        assert "pip install torch" in result["message"]
        assert client.get(f"/api/v1/attempts/{attempt}").json()["tries"] == 0

        assert (
            submit(client, attempt, needing("import scipy.linalg")).json()["verdict"] == "correct"
        )
        (reference,) = environment.glob("lib/*/site-packages/gradrill_graders/references/pca.py")
        result = submit(client, attempt, needing(f"open({str(reference)!r}).read()")).json()
        assert "PermissionError" in result["parts"][0]["message"]


@pytest.mark.long
def test_it_serves_and_grades_from_a_wheel_and_from_a_git_url(repository, tmp_path, monkeypatch):
    environment = tmp_path / "environment"
    call(sys.executable, "-m", "venv", environment)
    pip = [environment / "bin/pip", "--quiet"]

    call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    # Python then compiles only the few of the libraries' modules that are used.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    call(*pip, "install", "--no-compile", *pinned, *tmp_path.glob("*.whl"))
    check_installation(environment, tmp_path / "from-wheel")
    for name, url in (("BROKER", "redis://localhost"), ("DATABASE", "postgresql://localhost/x")):
        result = run(
            "worker", command=environment / "bin/gradrill", env={f"GRADRILL_{name}_URL": url}
        )
        assert (result.returncode, "gradrill[cluster]" in result.stderr) == (3, True)

    call(*pip, "uninstall", "--yes", "gradrill")
    call(*pip, "install", f"git+{repository.as_uri()}")
    check_installation(environment, tmp_path / "from-git")
