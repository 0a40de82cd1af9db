"""What tests in several folders share."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import chdir, closing, nullcontext
from functools import cache
from pathlib import Path
from textwrap import dedent, indent

import httpx2
import pytest
from click.testing import CliRunner

from gradrill.cli import main
from gradrill_graders.files import disk
from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.judging.judge import load
from gradrill_graders.marking import mark
from gradrill_problems import built_in

ROOT = Path(__file__).parents[1]
GRADRILL = Path(sys.executable).with_name("gradrill")
FEW_SEEDS = 5  # for tests that publish only to get on to something else

PCA = """\
import numpy as np

def pca(X, k):
    X = X - X.mean(axis=0)
    U, S, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt[:k], X @ Vt[:k].T, (S**2 / np.sum(S**2))[:k]
"""
UNCENTRED_PCA = PCA.replace("X - X.mean(axis=0)", "X + 0")


def pca_that(statements):
    """A right solution that first does something else, starting on line 4."""
    body = "".join(f"    {line}\n" for line in dedent(statements).strip().split("\n"))
    return PCA.replace("def pca(X, k):\n", f"def pca(X, k):\n{body}")


def needing(statements, answer=PCA):
    """The answer, made to need these top-level statements. They start on line 2."""
    body = indent(dedent(statements).strip(), "    ")
    return f"if True:\n{body}\n    READY = 1\n" + edited(answer, "(X, k):", "(X, k, _=READY):")


def notebook(*cells):
    """Its first cell is prose, so the first of these is cell 2."""
    markdown = {"cell_type": "markdown", "source": ["# PCA"]}
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [markdown, *code], "nbformat": 4})


def edited(source, *changes):
    """Each old text, then the new."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


@cache
def source_of(slug):
    return disk.source_of(built_in()[slug])


def in_folder_of(slug):
    """As a judge is, so that the problem's own code finds its files."""
    folder = SHELF.folder(files_of(source_of(slug), "given", "kept"))
    return chdir(folder) if folder else nullcontext()


@cache
def variant_of(slug, seed=0):
    with in_folder_of(slug):
        return load(source_of(slug)).variant(seed)


def question_of(slug, seed=0):
    with in_folder_of(slug):
        return load(source_of(slug)).question(variant_of(slug, seed).parameters)


def grade(grader, answer, slug="code-pca", seed=1, *, examples=False, pointing=False):
    answers = answer if isinstance(answer, dict) else {"a": answer}
    return grader.grade(
        source_of(slug),
        variant_of(slug, seed),
        answers,
        None if examples else seed,
        pointing=pointing,
    )


def marked(slug, seed, answers):
    """The grade of each typed part that is answered, by its id."""
    variant = variant_of(slug, seed)
    question = load(source_of(slug)).question(variant.parameters)
    result = mark(
        question, variant.dealt, {id: str(a) for id, a in answers.items()}, seed, run=None
    )
    return {part.id: part for part in result.parts if part.id in answers}


def all_right(slug, seed, answers):
    return all(part.verdict == "correct" for part in marked(slug, seed, answers).values())


def shown_failure(grade):
    (test,) = (test for test in grade.parts[0].tests if test.detail)
    return test


def program(name):
    """The path of a program that a test needs."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is missing")


def run(*arguments, command=GRADRILL, **options):
    words = [command, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=300, **options)


def with_gradrill():
    return os.environ | {"PATH": f"{GRADRILL.parent}:{os.environ['PATH']}"}


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


class Server:
    """`gradrill serve`, as a real process."""

    def __init__(self, data, command=GRADRILL):
        self.data, self.command, self.port = data, command, 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)

    def start(self):
        words = [self.command, "serve", "--port", str(self.port), "--data", self.data]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=self.data)
        self.note_address(self.process.stdout.readline())

    def note_address(self, announcement):
        self.url = announcement.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def token(self, email, role="student"):
        """From this process, since starting another takes most of a second."""
        words = ["token", email, "--role", role, "--promote", "--data", str(self.data)]
        return CliRunner().invoke(main, words, catch_exceptions=False).stdout.strip()

    def client(self, email="student@example.org", role="student"):
        headers = {"Authorization": f"Bearer {self.token(email, role)}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)


def start(client, slug="code-pca"):
    response = client.post("/api/v1/attempts", json={"problem": slug})
    assert response.status_code == 201, response.text
    return response.json()["id"]


def submit(client, attempt, answer, wait=60, **headers):
    answers = answer if isinstance(answer, dict) else {"a": answer}
    path = f"/api/v1/attempts/{attempt}/submissions?wait={wait}&until=mistakes"
    return client.post(path, json={"answers": answers}, headers=headers)


def put(client, slug, source, **headers):
    return client.put(f"/api/v1/problems/{slug}", json={"source": source}, headers=headers)


def publish(client, slug, source, audience="everyone"):
    assert (saved := put(client, slug, source)).status_code == 200, saved.text
    response = client.post(f"/api/v1/problems/{slug}/publish?wait=200", json={"audience": audience})
    assert response.status_code == 200, response.text
    return response.json()


def keys_of(data, attempt):
    """Read from a server's data folder, as no student could."""
    with closing(sqlite3.connect(data / "gradrill.sqlite3")) as database:
        query = "select variant from attempts where id = ?"
        return json.loads(database.execute(query, [attempt]).fetchone()[0])["keys"]


def eventually(condition, seconds=60):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def wait_while(condition):
    deadline = time.monotonic() + 90
    while condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
