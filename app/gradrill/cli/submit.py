import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
import httpx2
import msgspec

from gradrill.base.digests import digest_of
from gradrill.cli.arguments import entries_in, given_files, repository
from gradrill.cli.common import Fault
from gradrill.cli.pipeline.manifest import MANIFEST, Entry
from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.work import Work, among, at
from gradrill.cli.remote import Refused, connect, persistently, server_option
from gradrill.cli.reporting import reported
from gradrill_graders.reports import Grade, PartGrade, ShownPart
from gradrill_graders.verdicts import Unreadable

Finder = Callable[[Any], Work | None]  # given the parts, or None before they are known

_POLLS = 20  # of a minute each
_NOT_ITS_QUESTION = (
    "The server sets its own variant, so these answers cannot be for it. Get the question with "
    "`gradrill start PROBLEM --server URL`."
)


@click.command()
@click.argument("problem", default=MANIFEST)
@click.argument("files", nargs=-1, type=click.Path(readable=False, path_type=Path))
@server_option
@reported
def submit(problem: str, files: tuple[Path, ...], server: str) -> Iterator[Result]:
    """As `grade`, but a server marks the work and records the mark. It needs GRADRILL_TOKEN.

    Sending the same work again gives the same submission, so a pipeline can be rerun freely.
    """
    finders, refusals = _finders(problem, files), []
    with connect(server) as api:
        for entry, find in finders:
            try:
                yield _submit(api, entry, find)
            except Refused as refusal:  # the other problems can still be sent
                refusals.append(refusal.message)
    if refusals:  # a bad token or slug must not look like a wrong answer
        raise click.UsageError(" ".join(dict.fromkeys(refusals)))


def _finders(problem: str, files: tuple[Path, ...]) -> list[tuple[Entry, Finder]]:
    if paths := given_files(problem, files):
        slug = Path(problem).stem
        return [(Entry(problem, str(path)), partial(at, path, slug)) for path in paths]
    entries, found = entries_in(Path(problem)), repository(Path(problem).parent)
    names = [entry.file for entry in entries]
    return [(entry, partial(among, found, entry, names, guess=False)) for entry in entries]


def _submit(api: httpx2.Client, entry: Entry, find: Finder) -> Result:
    result = partial(Result, problem=entry.slug, seed=None, marks=entry.marks)
    try:
        if not (work := find(None)):
            raise Unreadable(f"There is no file called {entry.file}.")
        attempt = persistently(partial(_attempt, api, entry.slug, work))
        parts = msgspec.convert(attempt["parts"], list[ShownPart])
        work = find(parts) or work
        if any(part.kind != "code" for part in parts) and not work.any_stamp("attempt"):
            raise Unreadable(_NOT_ITS_QUESTION)
        answers = work.answers(parts)
    except Unreadable as error:
        return result(entry.file, grade=Grade("unreadable", message=error.message))
    key = digest_of(json.dumps(answers, sort_keys=True))
    graded = _graded(api, attempt["id"], answers, key)
    if graded["verdict"] == "fault":  # which is no mark, and which that key would give for ever
        graded = _graded(api, attempt["id"], answers, secrets.token_hex())
    if graded["withheld"]:
        message = f"The submission is stored, but there is no mark to report. {graded['message']}"
        return result(work.file, grade=Grade("awaiting", message=message))
    marked, notes = result(work.file, grade=_grade(graded, parts), parts=parts), work.notes
    if not marked.is_right and not work.stamp("attempt"):
        notes.append(
            f"This has no `# gradrill attempt` line, so it went to attempt {attempt['id']}. "
            "If the question varies, check that this is the one that you answered."
        )
    return replace(marked, notes=notes)


def _attempt(api: httpx2.Client, slug: str, work: Work) -> Any:
    """The one that the work names, or else one in practice. Nothing uses a try by accident."""
    if id := work.any_stamp("attempt"):
        if (attempt := api.get(f"attempts/{id}").json())["problem"] != slug:
            raise Unreadable(f"This answers {attempt['problem']}, and not {slug}.")
        return attempt
    if work.any_stamp("variant"):
        raise Unreadable(_NOT_ITS_QUESTION)
    earlier = api.get("attempts", params={"problem": slug}).json()
    # Sent to practice, it would look as if it had been handed in.
    if homework := next((a["id"] for a in earlier if _is_open_homework(api, a)), None):
        raise Unreadable(
            "This problem is in your homework, and this work names no attempt, so it was not "
            f"sent. To hand it in, add the line `# gradrill attempt {homework}`."
        )
    version = api.get(f"problems/{quote(slug, safe='')}").json()["version"]
    for attempt in earlier:
        if attempt["kind"] == "practice" and attempt["version"] == version:
            return api.get(f"attempts/{attempt['id']}").json()
    return api.post("attempts", json={"problem": slug}).json()


def _is_open_homework(api: httpx2.Client, attempt: Any) -> bool:
    if attempt["kind"] == "homework" and attempt["assignment"]:
        with suppress(Refused):  # as it is once they have left the course
            work = api.get(f"assignments/{attempt['assignment']}/work").json()
            return bool(work["status"] == "started")
    return False


def _grade(graded: Any, parts: list[ShownPart]) -> Grade:
    """The server gives no score for what awaits a person, but a pipeline needs the others' sum."""
    if graded["verdict"] != "awaiting":
        return msgspec.convert(graded, Grade)
    scored = [part | {"score": part["score"] or 0} for part in graded["parts"]]
    return Grade.of(msgspec.convert(scored, list[PartGrade]), [part.marks for part in parts])


def _graded(api: httpx2.Client, attempt: str, answers: dict[str, str], key: str) -> Any:
    path, headers = f"attempts/{attempt}/submissions?wait=60&until=lines", {"Idempotency-Key": key}
    for _ in range(_POLLS):
        send = partial(api.post, path, json={"answers": answers}, headers=headers)
        if (submission := persistently(send).json())["status"] == "graded":
            return submission
    raise Fault("The submission is stored, but has not been graded yet. Run this again later.")
