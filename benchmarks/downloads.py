"""The server's peak memory while a full account is downloaded five times at once.

Each shape fills an account in a different way. Its rows are written straight to the database.
"""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import httpx2
import psutil
from sqlalchemy import select
from sqlalchemy.orm import Session

from benchmarks.crowd import database_of, set_up, setup_option
from gradrill.accounts import quota
from gradrill.base.database import new_id, now
from gradrill.base.sizes import MB
from gradrill.work.attempts import uploads
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.drafts import DraftState
from gradrill.work.models.exams import Exam
from gradrill.work.models.uploads import UploadedPage
from gradrill.work.rules import room
from gradrill_graders.reports import Grade

_AT_ONCE = 5
_LONGEST = {"a": "😀" + "x" * MB}  # the one wide character makes Python keep 4 bytes for each


def attempt_like(session: Session, first: Attempt, **more: Any) -> str:
    same = {name: getattr(first, name) for name in ("account_id", "version_id", "variant")}
    session.add(Attempt(id=(id := new_id()), summarised=True, **same, **more))
    return id


def history(session: Session, first: Attempt, answers: dict[str, str], count: int) -> None:
    id = attempt_like(session, first)
    session.flush()
    for number in range(count):
        sent = Submission(attempt_id=id, answers=answers, digest=str(number), seed=0, pending=False)
        sent.gradings.append(Grading(verdict="incorrect", score=0, grade=Grade("incorrect", 0)))
        session.add(sent)


def drafts(session: Session, first: Attempt) -> None:
    for _ in range(10):
        id = attempt_like(session, first, draft=_LONGEST)
        session.flush()
        session.add(DraftState(attempt_id=id, edits={}))


def long_answers(session: Session, first: Attempt) -> None:
    history(session, first, _LONGEST, room.MAX_HISTORY_BYTES // 2 // MB)


def short_answers(session: Session, first: Attempt) -> None:
    history(session, first, {"a": "1"}, room.MAX_HISTORY_BYTES // 2200)


def empty_attempts(session: Session, first: Attempt) -> None:
    for _ in range(3000):
        attempt_like(session, first)


def one_mock(session: Session, first: Attempt) -> None:
    times = {"time_limit_seconds": 1, "started_at": now(), "ends_at": now()}
    exam = Exam(account_id=first.account_id, title="Mock", closed=True, **times)
    for place in range(1, 43):
        texts = {"draft": _LONGEST, "late_drafts": [_LONGEST] * 5}
        attempt_like(session, first, kind="mock", exam=exam, place=place, marks=1, **texts)


def photographs(session: Session, first: Attempt) -> None:
    id = attempt_like(session, first)
    session.flush()
    for number in range(1, 21):
        page = {"number": number, "width": 1, "height": 1, "jpeg": os.urandom(5 * MB // 2)}
        session.add(UploadedPage(attempt_id=id, digest="", **page))


SHAPES = {s.__name__: s for s in (drafts, long_answers, short_answers, empty_attempts, one_mock)}


@click.command()
@setup_option
@click.argument("shapes", nargs=-1, type=click.Choice(list(SHAPES)))
def main(setup: str, shapes: tuple[str, ...]) -> None:
    for name in shapes or SHAPES:
        with set_up(setup, durable=False) as topology, topology.web.client() as client:
            client.post("/api/v1/attempts", json={"problem": "gd-steps"}).raise_for_status()
            with database_of(topology.web) as database, database.writing() as session:
                first = session.scalars(select(Attempt)).one()
                while quota.used(session, first.account_id) < quota.MAX_BYTES:
                    SHAPES[name](session, first)
                    session.flush()
                while uploads.used(session, first.account_id) < uploads.MAX_ACCOUNT_BYTES:
                    photographs(session, first)
                    session.flush()
            server = psutil.Process(topology.web.process.pid)
            before, started = peak(server), time.perf_counter()
            with ThreadPoolExecutor(_AT_ONCE) as threads:
                sizes = list(threads.map(download, [client] * _AT_ONCE))
            print(
                f"{name}: {_AT_ONCE} of {min(sizes) / MB:.0f} MB in "
                f"{time.perf_counter() - started:.0f} s. The server's peak went from {before} to "
                f"{peak(server)} MiB.",
                flush=True,
            )


def download(client: httpx2.Client) -> int:
    with client.stream("GET", "/api/v1/me/data") as response:
        return sum(map(len, response.raise_for_status().iter_raw()))


def peak(server: psutil.Process) -> int:
    """The kernel's own high-water mark, in MiB, of the largest process that serves."""
    serving = [p for p in server.children() if "multiprocessing" in " ".join(p.cmdline())]
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in (server, *serving))
    return max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) // 1024


if __name__ == "__main__":
    main()
