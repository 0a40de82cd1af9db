"""This host's judges, and the students' processes that they ask for."""

import re
import signal
import threading
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from gradrill_graders.jobs import Broken, Describe, Done, Inspect, Job, ProblemError, Reply, Run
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
_JUDGE = "gradrill_graders.judge"
_INSPECTOR = "gradrill_graders.checking.inspector"
_STUDENT = "gradrill_graders.code.runner"
_LIBRARY_IMPORT = re.compile(r"^(?:import|from) (scipy|torch)\b", re.MULTILINE)


class LocalBench:
    """Safe to share between threads. Fork servers start when first needed, and again if killed."""

    def __init__(self, *, use_landlock: bool = True, niceness: int = 0) -> None:
        self._use_landlock, self._niceness = use_landlock, niceness
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._starting: dict[tuple[str, ...], threading.Lock] = defaultdict(threading.Lock)
        self._idle_judges: list[tuple[tuple[str, str], Child]] = []
        self._lock = threading.Lock()

    def start(self, libraries: Iterable[str] = ()) -> None:
        """Start the fork servers now. Raises SandboxError if this host is unfit to grade."""
        with ThreadPoolExecutor(1) as meanwhile:
            judges = meanwhile.submit(self._server, _JUDGE)
            self._server(_STUDENT, libraries)
            judges.result()

    def close(self) -> None:
        while self._idle_judges:
            _dismiss(self._idle_judges.pop()[1])
        while self._servers:
            self._servers.popitem()[1].close()

    def do(self, job: Job) -> bytes:
        try:
            return self._consult_judge(job)
        except SandboxError:
            # A process was killed from outside. A job changes nothing, so it can be repeated.
            return self._consult_judge(job)

    def _consult_judge(self, job: Job) -> bytes:
        post = (_INSPECTOR if isinstance(job, Inspect) else _JUDGE, job.source)
        judge = self._take_judge(post)
        try:
            answer = bytes(self._converse(judge, job))
        except BaseException as error:
            _dismiss(judge)
            if isinstance(error, msgspec.DecodeError | RecursionError):
                raise ProblemError(f"The problem gave an invalid result: {error}") from None
            raise
        if isinstance(job, Describe):  # asked of every problem, and no sign that more will follow
            _dismiss(judge)
        else:
            self._keep_judge(post, judge)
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

    def _take_judge(self, post: tuple[str, str]) -> Child:
        """A judge serves one version of one problem, and one job at a time."""
        with self._lock:
            for entry in reversed(self._idle_judges):
                if entry[0] == post and entry[1].is_idle():
                    self._idle_judges.remove(entry)
                    return entry[1]
        libraries = filter(is_installed, set(_LIBRARY_IMPORT.findall(post[1])))
        return self._server(post[0], libraries).spawn()

    def _keep_judge(self, post: tuple[str, str], judge: Child) -> None:
        judge.output.take()
        with self._lock:
            self._idle_judges.append((post, judge))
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
