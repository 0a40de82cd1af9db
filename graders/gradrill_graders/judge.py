"""The judge's process: loads one problem, and does jobs on it for as long as it is kept."""

import importlib
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType

import msgspec

from gradrill_graders import references
from gradrill_graders.authoring import Problem
from gradrill_graders.jobs import Broken, Describe, Done, Draw, Job, Mark, Read, Reply, Run
from gradrill_graders.marking import mark, read
from gradrill_graders.sandbox.wire import Channel

_FILENAME = "<problem>"
_JOBS: msgspec.json.Decoder[Job] = msgspec.json.Decoder(Job)
_REPLIES = msgspec.json.Decoder(list[Reply])

# A judge cannot open our files, so whatever a problem may import is imported before the fork.
for module in pkgutil.iter_modules(references.__path__, f"{references.__name__}."):
    importlib.import_module(module.name)


def serve(channel: Channel) -> None:
    warnings.simplefilter("ignore")  # wrong solutions overflow and divide by zero by design
    while True:
        job = _JOBS.decode(channel.receive())
        try:
            answer: Done | Broken = Done(msgspec.Raw(msgspec.json.encode(_do(job, channel))))
        except (Exception, SystemExit) as error:
            answer = _broken(error)
        channel.send(msgspec.json.encode(answer))


def _do(job: Job, channel: Channel) -> object:
    problem = load(job.source)
    match job:
        case Describe():
            return problem.info
        case Draw():
            return problem.variant(job.seed)
        case Read():
            return read(problem.question(job.variant.parameters), job.variant.dealt, job.answers)
        case Mark():
            question, run = problem.question(job.variant.parameters), partial(_run_student, channel)
            return mark(question, job.variant.dealt, job.answers, job.seed, run)


@cache
def load(source: str) -> Problem:
    module = sys.modules["problem"] = ModuleType("problem")
    exec(compile(source, _FILENAME, "exec", dont_inherit=True), vars(module))
    if not isinstance(problem := vars(module).get("problem"), Problem):
        raise ValueError("The file must set `problem = Problem(...)`.")
    return problem


def _run_student(channel: Channel, run: Run, meanwhile: Callable[[], object]) -> list[Reply]:
    channel.send(msgspec.json.encode(run))
    try:
        meanwhile()
    finally:
        replies = channel.receive()  # left unread, they would be taken for the next job
    return _REPLIES.decode(replies)


def _broken(error: BaseException) -> Broken:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == _FILENAME]
    if isinstance(error, SyntaxError) and error.filename == _FILENAME:
        return Broken(f"SyntaxError: {error.msg}", error.lineno)
    message = f"{type(error).__name__}: {error}"[:1000].encode(errors="replace").decode()
    return Broken(message, lines[-1] if lines else None)
