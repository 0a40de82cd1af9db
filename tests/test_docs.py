"""The docs' examples run, and their lists are complete."""

import os
import re
from typing import get_args

import pytest

from gradrill.base.settings import Settings
from gradrill.cli import main
from gradrill.server.application import routers_in
from gradrill.web import api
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


@pytest.mark.long
def test_the_api_example_gets_a_verdict(data, tmp_path):
    program("curl"), program("jq")
    (tmp_path / "pca.py").write_text(PCA)
    with Server(data) as server:
        token = run("token", "a@example.org", "--data", data).stdout.strip()
        script = examples("api.md", "sh")[0].replace("http://127.0.0.1:8000", server.url)
        result = run("-c", script, command="bash", cwd=tmp_path, env=os.environ | {"TOKEN": token})
    assert '"verdict":"correct"' in result.stdout


@pytest.mark.long
def test_the_authoring_guide_runs_from_top_to_bottom(data, tmp_path):
    program("curl"), program("jq")
    with Server(data) as server:
        environment = with_gradrill() | {
            "GRADRILL_TOKEN": server.token("author@example.org", "instructor"),
            "GRADRILL_URL": server.url,
        }
        script = "".join(examples("authoring.md", "sh"))
        result = run("-eo", "pipefail", "-c", script, command="bash", cwd=tmp_path, env=environment)
    assert result.returncode == 0, result
    for words in ("Saved my-pca", '"verdict":"correct"', "Published version 2", '"applied"'):
        assert words in result.stdout


@pytest.mark.long
def test_the_course_guide_runs_from_top_to_bottom(data):
    program("curl"), program("jq")
    with Server(data) as server:
        token = server.token("teacher@example.org", "instructor")
        environment = os.environ | {"GRADRILL_TOKEN": token, "GRADRILL_URL": server.url}
        script = "".join(examples("courses.md", "sh"))
        result = run("-eo", "pipefail", "-c", script, command="bash", cwd=data, env=environment)
    for words in ("/join/", "ships in the Gradrill package", "Student A,a@example.org,invited"):
        assert words in result.stdout, result


@pytest.mark.long
def test_the_pipeline_guide_runs_from_top_to_bottom(tmp_path):
    script = "".join(examples("pipelines.md", "sh"))
    result = run("-ec", script, command="bash", cwd=tmp_path, env=with_gradrill())
    assert result.returncode == 0, result
    for made in ("report.xml", "marks/feedback/ben.txt", "autograder.zip"):
        assert (tmp_path / made).exists()


def test_the_examples_pass_the_check(checker):
    assert all(checker.check(text, 5).passed for text in examples("problem-format.md", "python"))


def first_cells(name):
    """For each row of a page's tables, the pieces of code in its first cell."""
    return [re.findall(r"`([^`]+)`", cell) for cell in re.findall(r"(?m)^\|(.*?) \|", page(name))]


def routes_in(cell):
    """A method that stands alone goes with the next path, or failing that with the last."""
    methods, path = [], None
    for method, given in re.findall(r"(?m)^([A-Z]+)(?:$| (/[^?\s]*))", "\n".join(cell)):
        methods.append(method)
        if given:
            yield from (f"{method} {given}" for method in methods)
            methods, path = [], given
    yield from (f"{method} {path}" for method in methods if path)


def test_the_documented_routes_are_those_of_the_api():
    routes = (route for router in routers_in(api) for route in router.routes)
    served = {f"{method} {route.path}" for route in routes for method in route.methods}
    assert {route for cell in first_cells("api.md") for route in routes_in(cell)} == served


def test_the_documented_settings_are_those_that_are_read():
    names = {name for cell in first_cells("server.md") for name in cell}
    settings = {f"GRADRILL_{name.upper()}" for name in Settings.model_fields}
    assert {name for name in names if name.startswith("GRADRILL_")} == settings


def test_the_documented_commands_are_those_that_run():
    usages = [usage.split() for cell in first_cells("command-line.md") for usage in cell]
    assert {words[1] for words in usages if words[0] == "gradrill"} == set(main.commands)


def test_every_rule_is_documented():
    assert set(get_args(Rule)) <= {name for cell in first_cells("authoring.md") for name in cell}


def test_the_list_of_the_bank_is_up_to_date():
    assert page("bank.md") == run("list", "--format", "markdown").stdout


def test_every_preloaded_module_is_documented():
    modules = [name.partition(".")[2] for lib in LIBRARIES.values() for name in lib.modules.split()]
    modules += [name for name in STANDARD_MODULES.split() if name.isalpha()]
    assert set(modules) <= set(re.findall(r"[\w.]+", page("sandbox.md")))


def test_links_between_pages_lead_somewhere():
    for file in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        outside_code = re.sub(r"(?s)(`+).*?\1", "", file.read_text("utf-8"))
        for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png))", outside_code):
            assert (file.parent / target).exists(), f"{file.name}: {target}"
