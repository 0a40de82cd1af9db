"""Times every problem in the bank, every page that links lead to, and the commands.

It prints the worst ten of each kind of wait. The pages are those of the demonstration course.
"""

import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import click
import httpx2
from bs4 import BeautifulSoup

from benchmarks.crowd import database_of
from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.topology import GRADRILL, Web
from gradrill.catalogue.answers import Answers
from gradrill.server.demo.course import INSTRUCTOR, STUDENT
from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import Variant
from gradrill_problems import built_in

_TIMES = 3  # after the first, which finds everything cold
_WARMING_SECONDS = 10
_PAUSE_SECONDS = 0.02
_LIKE_AN_ID = re.compile(r"(?<=/)(?:[0-9a-f]{20,}|\d+|\w+(?:-\w+)+)(?=/|$)")
_SERIAL = count()

Result = TypeVar("Result")


class Waits:
    def __init__(self) -> None:
        self._seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def time(self, kind: str, name: str, work: Callable[[], Result]) -> Result:
        time.sleep(_PAUSE_SECONDS)
        started = time.perf_counter()
        result = work()
        self._seconds[kind][name].append(time.perf_counter() - started)
        return result

    def report(self, worst: int) -> None:
        for kind, each in self._seconds.items():
            usual = {name: 1000 * statistics.median(times[1:]) for name, times in each.items()}
            print(
                f"{kind}: {len(usual)}, with a median of {statistics.median(usual.values()):.0f} ms"
            )
            for name in sorted(usual, key=usual.__getitem__, reverse=True)[:worst]:
                print(f"  {usual[name]:7,.0f} ms ({1000 * each[name][0]:,.0f} at first)  {name}")


@click.command()
@click.option("--students", default=80, show_default=True, help="In the course. Try 999 too.")
@click.option(
    "--only", default="", help="A pattern for the problems' slugs, `pages` or `commands`."
)
@click.option("--worst", default=10, show_default=True)
def main(students: int, only: str, worst: int) -> None:
    waits, slugs = Waits(), [slug for slug in built_in() if re.search(only, slug)]
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/data"
        if re.search(only, "pages"):
            _run(folder, "demo", data, "--students", str(students))
        with Web({"GRADRILL_DATA": data, "GRADRILL_SUBMISSIONS_PER_MINUTE": "100000"}) as web:
            time.sleep(_WARMING_SECONDS)
            with web.client() as client:
                for slug in slugs:
                    time_problem(waits, web, client, slug)
            for email in (STUDENT.format(1), INSTRUCTOR) if re.search(only, "pages") else ():
                token = web.run("token", email, "--use-existing").strip()
                headers = {"Authorization": f"Bearer {token}"}
                with httpx2.Client(base_url=web.url, headers=headers, timeout=60) as client:
                    time_pages(waits, client, email.partition("@")[0])
        if re.search(only, "commands"):
            time_commands(waits, folder)
    waits.report(worst)


def time_problem(waits: Waits, web: Web, client: httpx2.Client, slug: str) -> None:
    def post(kind: str, path: str, **body: object) -> Any:
        send = partial(client.post, f"/api/v1/attempts{path}", json=body)
        return waits.time(kind, slug, send).raise_for_status().json()

    for _ in range(1 + _TIMES):
        ids = [post("Starting a problem", "", problem=slug)["id"] for _ in range(2)]
        with database_of(web) as database, database.reading() as session:
            own, other = (session.get_one(Attempt, id).variant for id in ids)
        post("A preview", f"/{ids[0]}/preview", answers=own.keys)
        submissions = f"/{ids[0]}/submissions?wait=120"
        right = post("A right answer", submissions, answers=own.keys)
        if right["verdict"] not in ("correct", "awaiting"):
            raise AssertionError(f"The key of {slug} is {right['verdict']}.")
        wrong = post("A wrong answer", submissions, answers=_wrong(own, other))
        client.get(f"/api/v1/submissions/{wrong['id']}?wait=120&until=lines")


def _wrong(own: Variant, other: Variant) -> Answers:
    """Another variant's keys, or code whose last result is doubled."""

    def doubled(code: str) -> str:
        start, _, end = code.rpartition("return ")
        return f"{start}return 2 * {end}\n# {next(_SERIAL)}"

    return {
        part.id: doubled(own.keys[part.id])
        if part.kind == "code"
        else (own if part.options else other).keys.get(part.id, "")
        for part in own.parts
    }


def time_pages(waits: Waits, client: httpx2.Client, who: str) -> None:
    """One page of each shape of address."""
    waiting, seen = deque(["/today"]), set()
    while waiting:
        address = urlsplit(waiting.popleft())
        fields = sorted(re.findall(r"(\w+)=", address.query))
        if (shape := "?".join([_LIKE_AN_ID.sub("*", address.path), *fields])) in seen:
            continue
        seen.add(shape)
        get = partial(client.get, address.geturl(), follow_redirects=True)
        pages = [waits.time("A page", f"{shape}, for {who}", get) for _ in range(1 + _TIMES)]
        if pages[0].is_server_error:
            raise AssertionError(f"{address.geturl()} gave {pages[0].status_code}.")
        if "html" in pages[0].headers.get("content-type", ""):
            links = BeautifulSoup(pages[0].text, "html.parser").select("a[href^='/']")
            waiting += (urljoin(address.path, str(link["href"])) for link in links)


def time_commands(waits: Waits, folder: str) -> None:
    Path(folder, "right.py").write_text(NUMPY)
    Path(folder, "wrong.py").write_text(UNCENTRED)
    for command in (
        "--help",
        "list",
        "doctor",
        "grade code-pca ../right.py",
        "grade code-pca ../wrong.py",
        "check gd-steps",
        "new made.py",
        "start gd-steps --local",
        "token someone@example.org --data ../data",
        "backup copy.db --data ../data",
    ):
        for _ in range(1 + _TIMES):
            empty = tempfile.mkdtemp(dir=folder)
            waits.time("A command", command, partial(_run, empty, *command.split()))


def _run(folder: str, *words: str) -> None:
    done = subprocess.run([GRADRILL, *words], cwd=folder, capture_output=True, text=True)
    if done.returncode > 1:
        raise AssertionError(f"gradrill {' '.join(words)}: {done.stderr}")


if __name__ == "__main__":
    main()
