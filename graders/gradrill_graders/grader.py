"""The one way to have a problem's code run: plain data in, plain data out, all of it confined."""

import logging
import re
import signal
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self, TypeVar

import msgspec

from gradrill_graders.jobs import Broken, Describe, Done, Draw, Job, Mark, Read, Reply, Restate, Run
from gradrill_graders.reports import Grade, ProblemInfo, Reading, Variant
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.child import Child, NoReply
from gradrill_graders.sandbox.libraries import is_installed
from gradrill_graders.sandbox.supervisor import ForkServer
from gradrill_graders.sandbox.wire import MAX_MESSAGE_BYTES

JUDGE_SECONDS = 10
MAX_RUNS = 100
WARM_JUDGES = 4
LOW_PRIORITY = 10  # a niceness at which work gives way to students' grading
_LAST_WORDS_SECONDS = 0.2
_MAX_VARIANT_BYTES = 500_000
_STUDENT = "gradrill_graders.code.runner"
_LIBRARY_IMPORT = re.compile(r"^(?:import|from) (scipy|torch)\b", re.MULTILINE)

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class ProblemError(Exception):
    """A problem file is at fault. The message may quote it, so it is not for students."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {message}" if line else message)
        self.message, self.line = message, line


class Grader:
    """Safe to share between threads. Fork servers start when first needed, and again if killed."""

    _JUDGE = "gradrill_graders.judge"

    def __init__(self, *, use_landlock: bool = True, niceness: int = 0) -> None:
        self._use_landlock, self._niceness = use_landlock, niceness
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._starting: dict[tuple[str, ...], threading.Lock] = defaultdict(threading.Lock)
        self._idle_judges: list[tuple[str, Child]] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, libraries: Iterable[str] = ()) -> None:
        """Start the fork servers now. Raises SandboxError if this host is unfit to grade."""
        with ThreadPoolExecutor(1) as meanwhile:
            judges = meanwhile.submit(self._server, self._JUDGE)
            self._server(_STUDENT, libraries)
            judges.result()

    def close(self) -> None:
        while self._idle_judges:
            _dismiss(self._idle_judges.pop()[1])
        while self._servers:
            self._servers.popitem()[1].close()

    def describe(self, source: str) -> ProblemInfo:
        return self._do(Describe(source), ProblemInfo)

    def draw(self, source: str, seed: int) -> Variant:
        return self._do(Draw(source, seed), Variant)

    def restate(self, source: str, variant: Variant) -> Variant:
        """Raises ProblemError if the question, as it was set, does not fit this source."""
        return self._do(Restate(source, variant), Variant)

    def read(self, source: str, variant: Variant, answers: Mapping[str, str]) -> dict[str, Reading]:
        return self._do(Read(source, variant, dict(answers)), dict[str, Reading])

    def mark(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int | None,
        final: bool = False,
    ) -> Grade:
        """Mark on the hidden cases of `seed`, or with no seed, on the statement's examples."""
        return self._do(Mark(source, variant, dict(answers), seed, final), Grade)

    def grade(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int | None,
        final: bool = False,
    ) -> Grade:
        """As `mark`, but for a student: a failure of ours is a verdict, and quotes no source."""
        try:
            return self.mark(source, variant, answers, seed, final)
        except ProblemError:
            log.exception("A problem failed while marking")
            cause = "This problem's own code failed."
        except SandboxError as error:
            log.exception("The sandbox failed")
            cause = str(error)
        return Grade("fault", message=f"We could not mark this, through no fault of yours. {cause}")

    def _do(self, job: Job, result: type[Result]) -> Result:
        try:
            return self._consult_judge(job, result)
        except SandboxError:
            # A process was killed from outside. A job changes nothing, so it can be repeated.
            return self._consult_judge(job, result)

    def _consult_judge(self, job: Job, result: type[Result]) -> Result:
        judge = self._take_judge(job.source)
        try:
            raw = self._converse(judge, job)
            if result is Variant and len(raw) > _MAX_VARIANT_BYTES:
                raise ProblemError(f"A variant is over the limit of {_MAX_VARIANT_BYTES:,} bytes.")
            answer = msgspec.json.decode(raw, type=result)
        except BaseException as error:
            _dismiss(judge)
            if isinstance(error, msgspec.DecodeError | RecursionError):
                raise ProblemError(f"The problem gave an invalid result: {error}") from None
            raise
        if isinstance(job, Describe):  # asked of every problem, and no sign that more will follow
            _dismiss(judge)
        else:
            self._keep_judge(job.source, judge)
        return answer

    def _converse(self, judge: Child, job: Job) -> msgspec.Raw:
        judge.send(msgspec.json.encode(job))
        for _ in range(MAX_RUNS):
            try:
                message = judge.receive(JUDGE_SECONDS)
            except NoReply as silence:
                if silence.why == "time":
                    cause = f"The problem was still running after {JUDGE_SECONDS} s."
                    raise ProblemError(cause, _line_reached(judge)) from None
                _exit_code(judge)  # raises if the kill came from outside
                raise ProblemError("The problem ended its process, or said too much.") from None
            match _FROM_JUDGE.decode(message):
                case Done(result):
                    return result
                case Broken(cause, line):
                    raise ProblemError(cause, line)
                case Run() as run:
                    judge.send(msgspec.json.encode(self._run(run)))
        raise ProblemError(f"The problem ran the student's code over {MAX_RUNS} times.")

    def _run(self, run: Run) -> list[Reply]:
        replies: list[Reply] = []
        seconds_left, bytes_left = run.seconds_in_all, MAX_MESSAGE_BYTES
        with self._server(_STUDENT, filter(is_installed, run.libraries)).child() as student:
            for message in run.messages:
                seconds = run.seconds_each if replies else run.seconds_for_first
                reply = _exchange(student, message, max(min(seconds, seconds_left), 0))
                seconds_left -= reply.seconds
                bytes_left -= len(reply.body)
                if bytes_left < 0:
                    reply.body, reply.ending = b"", "garbled"
                replies.append(reply)
                if reply.ending:
                    break
        return replies

    def _server(self, entry: str, libraries: Iterable[str] = ()) -> ForkServer:
        key = (entry, "numpy", *sorted(set(libraries)))
        with self._lock:
            starting = self._starting[key]
        with starting:
            server = self._servers.get(key)
            if not server or not server.alive:
                if server:
                    server.close()
                server = ForkServer(
                    entry, key[1:], use_landlock=self._use_landlock, niceness=self._niceness
                )
                self._servers[key] = server
            return server

    def _take_judge(self, source: str) -> Child:
        """A judge serves one version of one problem, and one job at a time."""
        with self._lock:
            for entry in reversed(self._idle_judges):
                if entry[0] == source and entry[1].is_idle():
                    self._idle_judges.remove(entry)
                    return entry[1]
        libraries = filter(is_installed, set(_LIBRARY_IMPORT.findall(source)))
        return self._server(self._JUDGE, libraries).spawn()

    def _keep_judge(self, source: str, judge: Child) -> None:
        judge.output.take()
        with self._lock:
            self._idle_judges.append((source, judge))
            stalest = self._idle_judges.pop(0) if len(self._idle_judges) > WARM_JUDGES else None
        if stalest:
            _dismiss(stalest[1])


_FROM_JUDGE: msgspec.json.Decoder[Run | Done | Broken] = msgspec.json.Decoder(Run | Done | Broken)


def _dismiss(judge: Child) -> None:
    with suppress(SandboxError):
        judge.stop()


def _line_reached(judge: Child) -> int | None:
    judge.interrupt()
    with suppress(NoReply, msgspec.DecodeError):
        return msgspec.json.decode(judge.receive(_LAST_WORDS_SECONDS), type=Broken).line
    return None


def _exchange(student: Child, message: bytes, seconds: float) -> Reply:
    reply, before = Reply(b"", "", 0), student.seconds_used
    student.send(message)
    try:
        reply.body = student.receive(seconds)
    except NoReply as silence:
        if silence.why == "time":
            reply.ending = "time"
            student.interrupt()
            with suppress(NoReply):
                reply.body = student.receive(_LAST_WORDS_SECONDS)
        elif silence.why == "closed" and (code := _exit_code(student)) is not None:
            reply.ending, reply.exit_code = "exit", code
        else:
            reply.ending = "garbled"
    reply.printed, reply.seconds = student.output.take(), student.seconds_used - before
    return reply


def _exit_code(child: Child) -> int | None:
    """How a child ended by itself, if it did."""
    if not child.wait_for_exit(seconds=1):
        return None
    code = child.stop()
    # Confined code can signal nobody, itself included.
    if code in (-signal.SIGKILL, -signal.SIGTERM):
        raise SandboxError("A grading process was killed from outside.")
    return code
