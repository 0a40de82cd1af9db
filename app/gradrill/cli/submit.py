import hashlib
import json
import secrets
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from gradrill.cli import assignment
from gradrill.cli.assignment import MANIFEST, Reports, report_options
from gradrill.cli.common import Fault
from gradrill.cli.files import given_files, repository
from gradrill.cli.remote import Refused, connect, persistently, server_option
from gradrill_graders.verdicts import Unreadable

if TYPE_CHECKING:
    import httpx2

    from gradrill.cli.pipeline.manifest import Task
    from gradrill.cli.pipeline.marking import Result
    from gradrill.cli.pipeline.work import Work

Finder = Callable[[Any], "Work | None"]  # given the parts, or None before they are known

_POLLS = 20  # of a minute each
_NOT_ITS_QUESTION = (
    "The server sets its own variant, so these answers cannot be for it. Get the question with "
    "`gradrill start PROBLEM --server URL`."
)


@click.command()
@click.argument("problem", default=MANIFEST)
@click.argument("files", nargs=-1, type=click.Path(readable=False, path_type=Path))
@server_option
@report_options
def submit(
    problem: str,
    files: tuple[Path, ...],
    server: str,
    format: str,
    reports: Reports,
    threshold: float,
) -> None:
    """As `grade`, but a server marks the work and records the mark. It needs GRADRILL_TOKEN.

    Sending the same work again gives the same submission, so a pipeline can be rerun freely.
    """

    def run() -> Iterator["Result"]:
        from gradrill.cli.pipeline import work
        from gradrill.cli.pipeline.manifest import Task

        paths = given_files(problem, files)
        tasks = [] if paths else assignment.tasks_in(Path(problem))
        found = repository(Path(problem).parent) if tasks else {}
        names, slug = [task.file for task in tasks], Path(problem).stem

        def among(task: Task, parts: Any) -> "Work | None":
            own = work.find(found, task.file, names, parts, guess=False)
            return own and own.with_statement(found, Path(task.name).stem)

        finders: list[tuple[Task, Finder]] = [
            *((Task(problem, str(path)), partial(work.at, path, slug)) for path in paths),
            *((task, partial(among, task)) for task in tasks),
        ]
        refusals = []
        with connect(server) as api:
            for task, find in finders:
                try:
                    yield _submit(api, task, find)
                except Refused as refusal:  # the other problems can still be sent
                    refusals.append(refusal.message)
        if refusals:  # a bad token or slug must not look like a wrong answer
            raise click.UsageError(" ".join(dict.fromkeys(refusals)))

    assignment.report(problem, run(), format, reports, threshold)


def _submit(api: "httpx2.Client", task: "Task", find: Finder) -> "Result":
    import msgspec

    from gradrill.cli.pipeline.marking import Result
    from gradrill_graders.reports import Grade, ShownPart

    slug = Path(task.name).stem
    result = partial(Result, problem=slug, seed=None, marks=task.marks)
    try:
        if not (work := find(None)):
            raise Unreadable(f"There is no file called {task.file}.")
        attempt = persistently(partial(_attempt, api, slug, work))
        parts = msgspec.convert(attempt["parts"], list[ShownPart])
        work = find(parts) or work
        if any(part.kind != "code" for part in parts) and not _named(work, "attempt"):
            raise Unreadable(_NOT_ITS_QUESTION)
        answers = work.answers(parts)
    except Unreadable as error:
        return result(task.file, grade=Grade("unreadable", message=error.message))
    key = hashlib.sha256(json.dumps(answers, sort_keys=True).encode()).hexdigest()
    graded = _graded(api, attempt["id"], answers, key)
    if graded["verdict"] == "fault":  # which is no mark, and which that key would give for ever
        graded = _graded(api, attempt["id"], answers, secrets.token_hex())
    if graded["withheld"]:
        message = f"The submission is stored, but there is no mark to report. {graded['message']}"
        return result(work.file, grade=Grade("fault", message=message))
    grade, notes = msgspec.convert(graded, Grade), work.notes
    if grade.verdict != "correct" and not work.stamp("attempt"):
        notes.append(
            f"This has no `# gradrill attempt` line, so it went to attempt {attempt['id']}. "
            "If the question varies, check that this is the one that you answered."
        )
    return result(work.file, grade=grade, parts=parts, notes=notes)


def _named(work: "Work", kind: str) -> str | None:
    return work.stamp(kind) or work.statement_stamp(kind)


def _attempt(api: "httpx2.Client", slug: str, work: "Work") -> Any:
    """The one that the work names; or else the latest practice, or a new one."""
    if id := _named(work, "attempt"):
        if (attempt := api.get(f"attempts/{id}").json())["problem"] != slug:
            raise Unreadable(f"This answers {attempt['problem']}, and not {slug}.")
        return attempt
    if _named(work, "variant"):
        raise Unreadable(_NOT_ITS_QUESTION)
    earlier = api.get("attempts", params={"problem": slug}).json()
    version = api.get(f"problems/{quote(slug, safe='')}").json()["version"]
    for attempt in earlier:
        if not attempt["exam"] and attempt["version"] == version:
            return api.get(f"attempts/{attempt['id']}").json()
    return api.post("attempts", json={"problem": slug}).json()


def _graded(api: "httpx2.Client", attempt: str, answers: dict[str, str], key: str) -> Any:
    path, headers = f"attempts/{attempt}/submissions?wait=60", {"Idempotency-Key": key}
    for _ in range(_POLLS):
        send = partial(api.post, path, json={"answers": answers}, headers=headers)
        if (submission := persistently(send).json())["status"] == "graded":
            return submission
    raise Fault("The submission is stored, but has not been graded yet. Run this again later.")
