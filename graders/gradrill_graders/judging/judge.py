"""The judge's process: loads one problem, and does jobs on it for as long as it is kept."""

import importlib
import json
import mmap
import os
import pkgutil
import signal
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from types import FrameType, ModuleType
from typing import NoReturn

import msgspec
import numpy as np

from gradrill_graders import references
from gradrill_graders.authoring import Code, Problem, Question
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.own_input import run_input
from gradrill_graders.files.pinning import text_of
from gradrill_graders.files.verifying import verified
from gradrill_graders.flaws import FILENAME, as_flaw, current_line
from gradrill_graders.jobs import (
    Broken,
    Describe,
    Done,
    Draw,
    Explain,
    Job,
    MarkAnswers,
    Prepare,
    Read,
    Reply,
    Restate,
    Run,
    RunInput,
)
from gradrill_graders.judging.restating import restate
from gradrill_graders.marking import explain, mark, prepare, read
from gradrill_graders.sandbox.wire import Channel

_JOBS: msgspec.json.Decoder[Job | Prepare] = msgspec.json.Decoder(Job | Prepare)
_REPLIES = msgspec.json.Decoder(list[Reply])

# A judge cannot open our files, so whatever a problem may import is imported before the fork.
for module in pkgutil.iter_modules(references.__path__, f"{references.__name__}."):
    importlib.import_module(module.name)


def _do(job: Job | Prepare, run: RunStudent) -> object:
    problem = load(job.source)
    match job:
        case Describe():
            return problem.info
        case Draw():
            return replace(problem.variant(job.seed), files=problem.given_files)
        case Restate():
            restated = restate(problem.question(job.variant.parameters), job.variant)
            return replace(restated, files=problem.given_files)
        case Read():
            return read(_question(job), job.variant.dealt, job.answers)
        case MarkAnswers():
            return mark(
                _question(job), job.variant.dealt, job.answers, job.seed, run, final=job.final
            )
        case Explain():
            return explain(_question(job), job, run)
        case RunInput() if isinstance(exercise := _question(job).parts[job.part].answer, Code):
            return run_input(exercise, job.code, job.input, run)
        case Prepare():
            for place, code in (exercises := _fixed_exercises(problem)):
                prepare(code, job.seed, place)
            return bool(exercises)
    raise TypeError(job)


@cache
def _fixed_exercises(problem: Problem) -> list[tuple[int, Code]]:
    """By place, those whose cases are declared outside `ask`, and so serve any variant."""
    parameters = next(problem.draws(np.random.default_rng(0)))
    first, again = ([p.answer for p in problem.question(parameters).parts.values()] for _ in "12")
    return [
        (place, code)
        for place, (code, twin) in enumerate(zip(first, again, strict=True))
        if isinstance(code, Code) and isinstance(twin, Code) and code.groups == twin.groups
    ]


def _question(job: Read | MarkAnswers | Explain | RunInput) -> Question:
    return _asked(job.source, json.dumps(job.variant.parameters))


@lru_cache(maxsize=8)
def _asked(source: str, parameters: str) -> Question:
    return load(source).question(json.loads(parameters))


def rehearse() -> None:
    """A judge lasts for many jobs, so it is soon warm without."""


def serve(channel: Channel, do: Callable[[Job | Prepare, RunStudent], object] = _do) -> None:
    def on_interrupt(_: int, frame: FrameType | None) -> NoReturn:
        channel.send(msgspec.json.encode(Broken("", current_line())))
        os._exit(1)

    warnings.simplefilter("ignore")  # wrong solutions overflow and divide by zero by design
    signal.signal(signal.SIGUSR1, on_interrupt)
    reserve = mmap.mmap(-1, 8 * 2**20)  # room to report in, once memory has run out
    while True:
        job = _JOBS.decode(channel.receive())
        try:
            result = do(job, partial(_run_student, channel))
            answer: Done | Broken = Done(msgspec.Raw(msgspec.json.encode(result)))
        except BaseException as error:
            reserve.close()
            flaw = as_flaw(error)
            answer = Broken(sendable(str(flaw)), flaw.line_in(text_of(job.source)))
        channel.send(msgspec.json.encode(answer))


def sendable(message: str) -> str:
    return message[:1000].encode(errors="replace").decode()


def load_afresh(source: str) -> Problem:
    files = verified(source)
    module = sys.modules["problem"] = ModuleType("problem")
    exec(compile(source.removeprefix("\ufeff"), FILENAME, "exec", dont_inherit=True), vars(module))
    if not isinstance(problem := vars(module).get("problem"), Problem):
        raise ValueError("The file must set `problem = Problem(...)`.")
    problem.take(files)
    return problem


load = cache(load_afresh)


def _run_student(channel: Channel, run: Run, meanwhile: Callable[[], object]) -> list[Reply]:
    channel.send(msgspec.json.encode(run))
    try:
        meanwhile()
    finally:
        replies = channel.receive()  # left unread, they would be taken for the next job
    return _REPLIES.decode(replies)
