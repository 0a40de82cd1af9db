"""The docs' examples run, and their lists are complete."""

import os
import re
from typing import get_args

from gradrill.base.settings import Settings
from gradrill.cli import main
from gradrill.server.routes import APIS
from gradrill_graders.flaws import Rule
from gradrill_graders.sandbox.libraries import LIBRARIES, STANDARD_MODULES
from tests.support import PCA, ROOT, Server, examples, page, program, run, with_gradrill


def test_the_example_exercise_grades(tmp_path):
    (tmp_path / "variance.py").write_text(examples("problem-format.md", "python")[1])
    (tmp_path / "right.py").write_text("def variance(x): return x.var()")
    (tmp_path / "wrong.py").write_text("def variance(x): return x.var(ddof=1)")
    report = run("grade", "variance.py", "right.py", "wrong.py", cwd=tmp_path).stdout
    assert "right.py: correct" in report
    assert "You divided by n − 1." in report


def test_the_example_question_carries_an_error_forward(grader):
    source = examples("problem-format.md", "python")[0]
    variant = grader.draw(source, 0)
    assert grader.grade(source, variant, variant.keys, 0).verdict == "correct"
    about_ten = sum((x - 10) ** 2 for x in variant.parameters["x"]) / 4
    answers = variant.keys | {"a": "10", "b": str(about_ten)}
    assert grader.grade(source, variant, answers, 0).score == 3 / 4


def test_the_api_example_gets_a_verdict(tmp_path):
    program("curl"), program("jq")
    (tmp_path / "pca.py").write_text(PCA)
    with Server(tmp_path) as server:
        token = run("token", "a@example.org", "--data", tmp_path).stdout.strip()
        script = examples("api.md", "sh")[0].replace("http://127.0.0.1:8000", server.url)
        result = run("-c", script, command="bash", cwd=tmp_path, env=os.environ | {"TOKEN": token})
    assert '"verdict":"correct"' in result.stdout


def test_the_authoring_guide_runs_from_top_to_bottom(tmp_path):
    program("curl"), program("jq")
    with Server(tmp_path) as server:
        environment = with_gradrill() | {
            "GRADRILL_TOKEN": server.token("author@example.org", "instructor"),
            "GRADRILL_URL": server.url,
        }
        script = "".join(examples("authoring.md", "sh"))
        result = run("-eo", "pipefail", "-c", script, command="bash", cwd=tmp_path, env=environment)
    assert result.returncode == 0, result
    for words in ("Saved my-pca", '"verdict":"correct"', "Published version 2", '"applied"'):
        assert words in result.stdout


def test_the_course_guide_runs_from_top_to_bottom(data):
    program("curl"), program("jq")
    with Server(data) as server:
        token = server.token("teacher@example.org", "instructor")
        environment = os.environ | {"GRADRILL_TOKEN": token, "GRADRILL_URL": server.url}
        script = "".join(examples("courses.md", "sh"))
        result = run("-eo", "pipefail", "-c", script, command="bash", cwd=data, env=environment)
    for words in ("/join/", "ships in the Gradrill package", "Student A,a@example.org,invited"):
        assert words in result.stdout, result


def test_the_pipeline_guide_runs_from_top_to_bottom(tmp_path):
    script = "".join(examples("pipelines.md", "sh"))
    result = run("-ec", script, command="bash", cwd=tmp_path, env=with_gradrill())
    assert result.returncode == 0, result
    for made in ("report.xml", "marks/feedback/ben.txt", "autograder.zip"):
        assert (tmp_path / made).exists()


def test_the_examples_pass_the_check(checker):
    assert all(checker.check(text, 5).passed for text in examples("problem-format.md", "python"))


def test_every_rule_and_api_route_is_documented():
    assert all(f"| `{rule}` |" in page("authoring.md") for rule in get_args(Rule))
    for router in (module.router for module in APIS):
        assert [r.path for r in router.routes if f"{r.path}" not in page("api.md")] == []


def test_the_list_of_the_bank_is_up_to_date():
    assert page("bank.md") == run("list", "--format", "markdown").stdout


def test_every_setting_command_and_preloaded_module_is_documented():
    assert all(f"GRADRILL_{name.upper()}" in page("server.md") for name in Settings.model_fields)
    assert all(f"`gradrill {name}" in page("command-line.md") for name in main.commands)
    modules = [name.partition(".")[2] for lib in LIBRARIES.values() for name in lib.modules.split()]
    modules += [name for name in STANDARD_MODULES.split() if name.isalpha()]
    assert set(modules) <= set(re.findall(r"[\w.]+", page("sandbox.md")))


def test_links_between_pages_lead_somewhere():
    for file in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png))", file.read_text("utf-8")):
            assert (file.parent / target).exists(), f"{file.name}: {target}"
