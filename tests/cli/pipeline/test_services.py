"""What is pasted into GitHub, GitLab and Gradescope, as far as it can be run without them."""

import json
import shutil
import sys
import zipfile
from importlib.metadata import distribution

import pytest
import yaml

from gradrill.catalogue import starters
from gradrill.cli.pipeline import autograder
from gradrill_problems import built_in
from tests.support import (
    PCA,
    ROOT,
    UNCENTRED_PCA,
    examples,
    program,
    question_of,
    run,
    source_of,
    with_gradrill,
)

MANIFEST = '[[problem]]\nname = "code-pca"\nfile = "pca.py"\nmarks = 6\n'
GITHUB, GITLAB = examples("pipelines.md", "yaml")


def test_the_workflows_pass_actionlint(here):
    # As a local action, so that the example's inputs are checked against it.
    folder = here(
        {
            ".github/workflows/grade.yml": GITHUB.replace("OWNER/gradrill@main", "./"),
            ".git/HEAD": "",
        }
    )
    shutil.copy(ROOT / "action.yml", folder)
    shutil.copy(ROOT / ".github/workflows/ci.yml", folder / ".github/workflows")
    result = run(command=program("actionlint"), cwd=folder)
    assert result.returncode == 0, result


def test_the_action_writes_a_summary_and_annotations(here):
    folder = here({"gradrill.toml": MANIFEST, "pca.py": UNCENTRED_PCA})
    (folder / ".temp").mkdir()
    (folder / ".temp/gradrill").symlink_to(sys.prefix)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    environment = with_gradrill() | dict.fromkeys(step["env"], "")
    environment |= {"MANIFEST": "gradrill.toml", "PASS": "80%", "SEED": "7"}
    environment |= {"RUNNER_TEMP": f"{folder}/.temp", "GITHUB_STEP_SUMMARY": "summary.md"}
    result = run("-eo", "pipefail", "-c", step["run"], command="bash", cwd=folder, env=environment)
    assert (result.returncode, "\n::error file=pca.py" in result.stdout) == (1, True)
    assert "seed 7" in (folder / "summary.md").read_text()


def test_the_gitlab_job_writes_the_report_that_it_names(here):
    folder, job = here({"gradrill.toml": MANIFEST, "pca.py": PCA}), yaml.safe_load(GITLAB)["grade"]
    assert (
        run("-c", job["script"][-1], command="bash", cwd=folder, env=with_gradrill()).returncode
        == 0
    )
    assert (folder / job["artifacts"]["reports"]["junit"]).exists()


def test_the_autograders_fixed_versions_are_the_tested_ones():
    tested = (ROOT / "constraints.txt").read_text().lower().replace("_", "-").split()
    pins = (f"{name}=={pin}" for name, pin in (autograder.SANDBOX | autograder.TORCH).items())
    assert {autograder.INSTALLER, *pins} <= set(tested)


def test_the_autograder_has_torch_for_just_the_problems_that_allow_it():
    for slug in (slug for slug in built_in() if "torch" in source_of(slug)):
        answers = (part.answer for part in question_of(slug).parts.values())
        allowed = any("torch" in getattr(answer, "libraries", ()) for answer in answers)
        assert autograder.wants_torch(source_of(slug)) == allowed, slug


@pytest.mark.long
def test_the_autograder_runs_on_what_it_carries_and_requires(here, gradrill):
    own = '[[problem]]\nname = "mine/spread.py"\nfile = "spread.py"\nmarks = 4\n'
    folder = here({"gradrill.toml": MANIFEST + own, "mine/spread.py": starters.source("code")})
    assert "points to 10" in gradrill("gradescope").stdout
    root = folder / "autograder"
    with zipfile.ZipFile(folder / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")

    def results():
        assert run("source/run_autograder", command="bash", cwd=root, env={}).returncode == 0
        return json.loads((root / "results/results.json").read_text())

    assert "did not start" in results()["output"]

    # In place of setup.sh's downloads: an environment with nothing but the same libraries.
    run("-m", "venv", "--without-pip", root / "source/venv", command=sys.executable)
    (packages,) = root.glob("source/venv/lib/*/site-packages")
    required = dict(
        line.split("==") for line in (root / "source/requirements.txt").read_text().split()
    )
    assert {"torch", "sympy", "soupsieve"} <= set(required)
    for package in map(distribution, set(required) - {"torch", "setuptools"}):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(package.locate_file(top))
    here({"autograder/submission/hw/PCA.py": PCA, "autograder/submission/gradrill.toml": "x"})
    report = results()
    assert (report["score"], report["extra_data"]["verdicts"]) == (6, ["correct", "unreadable"])
    assert "no file called spread.py" in report["tests"][-1]["output"]
    assert all(
        {"name", "score", "max_score", "status", "number"} <= set(t) for t in report["tests"]
    )
