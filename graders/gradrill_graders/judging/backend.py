"""This host's judges, and the students' processes that they ask for."""

import os
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress

from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.jobs import (
    Describe,
    Explain,
    Inspect,
    Job,
    MarkAnswers,
    Prepare,
    ProblemError,
    Read,
    RunInput,
)
from gradrill_graders.judging.ahead import CasesAhead
from gradrill_graders.judging.conversation import converse
from gradrill_graders.judging.judges import IdleJudges, Judge
from gradrill_graders.judging.places import Places
from gradrill_graders.sandbox import LOW_PRIORITY, SandboxError
from gradrill_graders.sandbox.child import Child
from gradrill_graders.sandbox.clock import Watch
from gradrill_graders.sandbox.libraries import imported_by, likely_wanted, to_load
from gradrill_graders.sandbox.supervisor import ForkServer

__all__ = ["LOW_PRIORITY", "LocalBackend"]

WARM_JUDGES = 32  # two for each problem of a long exam, and a few more
_WARM_INSPECTORS = 4
_WARM_EXPLAINERS = 8
_OFTEN_USED = ("torch", "scipy")
_CORES = os.cpu_count() or 1
_JUDGE = "gradrill_graders.judging.judge"
_INSPECTOR = "gradrill_graders.checking.inspector"
_STUDENT = "gradrill_graders.code.runner"


class LocalBackend:
    """Safe to share between threads. Fork servers start when first needed, and again if killed."""

    def __init__(
        self, *, use_landlock: bool = True, niceness: int = 0, places: Places | None = None
    ) -> None:
        self._places = places or Places(4 * _CORES)
        self._use_landlock, self._niceness = use_landlock, niceness
        self._servers: dict[Hashable, ForkServer] = {}
        self._starting: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._idle = {_JUDGE: IdleJudges(WARM_JUDGES), _INSPECTOR: IdleJudges(_WARM_INSPECTORS)}
        self._explainers = IdleJudges(_WARM_EXPLAINERS)  # apart, as a priority cannot be raised
        self._explaining = threading.Semaphore(max(_CORES // 2, 1))
        self._ahead = CasesAhead(self._draw_ahead, self._idle[_JUDGE].put_back)
        self._warming = ThreadPoolExecutor(1, "warming")
        self._working: set[Judge] = set()
        self._lock = threading.Lock()

    def start(self, libraries: Iterable[str] = ()) -> None:
        """Start the fork servers now. Raises SandboxError if this host is unfit to grade."""
        with ThreadPoolExecutor(1) as meanwhile:
            judges = meanwhile.submit(self._server, _JUDGE)
            self._server(_STUDENT, libraries)
            judges.result()

    def warm_up(self) -> None:
        """Loads, in the background, the libraries that are slow to import and often used."""
        self._warming.submit(self._server, _STUDENT, niced=True)
        for library in _OFTEN_USED:
            self._warming.submit(self._server, _STUDENT, [library])

    def close(self) -> None:
        self._ahead.close()
        warming, self._warming = self._warming, ThreadPoolExecutor(1, "warming")
        warming.shutdown(cancel_futures=True)
        for idle in (*self._idle.values(), self._explainers):
            idle.close()
        while self._servers:
            self._servers.popitem()[1].close()

    def do(self, job: Job) -> bytes:
        try:
            return self._do(job)
        except SandboxError:
            # A process was killed from outside. A job changes nothing, so it can be repeated.
            return self._do(job)

    def prepared_seed(self, source: str) -> int | None:
        return self._ahead.seed_for(source)

    def _do(self, job: Job) -> bytes:
        if isinstance(job, Explain) and job.background:
            return self._in_background(job)
        if isinstance(job, Read) and (wanted := likely_wanted(job.source, job.answers.values())):
            self._warming.submit(self._server, _STUDENT, wanted)  # while they are still typing
        if not isinstance(job, MarkAnswers | Explain | RunInput):  # it runs no student's code
            return self._in_foreground(job)
        with self._places.place() as watch:
            return self._in_foreground(job, watch)

    def _in_foreground(self, job: Job, watch: Watch | None = None) -> bytes:
        entry = _INSPECTOR if isinstance(job, Inspect) else _JUDGE
        judge = (
            self._ahead.judge_for(job.seed) if isinstance(job, MarkAnswers) and job.seed else None
        )
        if judge and judge.source != job.source:  # a regrade has moved its attempt meanwhile
            self._idle[entry].put_back(judge)
            judge = None
        judge = judge or self._idle[entry].take(job.source) or self._spawn(entry, job.source)
        answer = self._consult(judge, job, watch)
        if isinstance(job, Describe):  # asked of every problem, and no sign that more will follow
            judge.child.stop()
        else:
            self._idle[entry].put_back(judge)
        if isinstance(job, MarkAnswers) and judge.has_run_code and len(self._working) < _CORES:
            self._ahead.draw_next(job.source)
        return answer

    def _in_background(self, job: Explain) -> bytes:
        """On half of the cores at most, and there only when marking leaves them free."""
        in_lulls = self._places.lulls.only_for

        @contextmanager
        def students(libraries: Sequence[str]) -> Iterator[Child]:
            # Forking is a third of the work. Other libraries are too large to load twice.
            server = self._server(_STUDENT, libraries, niced=to_load(libraries) == to_load(()))
            with server.child(judge.given) as student, in_lulls(student):
                yield student

        with self._explaining:
            judge = self._explainers.take(job.source) or self._spawn(_JUDGE, job.source)
            try:
                with in_lulls(judge.child):
                    answer = converse(judge.child, job, students)
            except BaseException:
                judge.child.stop()
                raise
            self._explainers.put_back(judge)
            return answer

    def _draw_ahead(self, source: str, seed: int) -> Judge | None:
        idle = self._idle[_JUDGE]
        with suppress(ProblemError, SandboxError):  # the job that needs the cases will say so
            # One is left, since a job may want it at any moment.
            judge = idle.take(source, leave=1) or self._spawn(_JUDGE, source)
            if self._consult(judge, Prepare(source, seed)) == b"true":
                return judge
            idle.put_back(judge)
        return None

    def _consult(self, judge: Judge, job: Job | Prepare, watch: Watch | None = None) -> bytes:
        def students(libraries: Sequence[str]) -> AbstractContextManager[Child]:
            judge.has_run_code = True
            return self._server(_STUDENT, libraries).child(judge.given)

        self._working.add(judge)
        try:
            return converse(judge.child, job, students, watch)
        except BaseException:
            judge.child.stop()
            raise
        finally:
            self._working.remove(judge)

    def _spawn(self, entry: str, source: str) -> Judge:
        folder = SHELF.folder(files_of(source, "given", "kept"))
        given = SHELF.folder(files_of(source, "given"))
        python = "\n".join([source, *(folder.module_texts if folder else ())])
        return Judge(source, self._server(entry, imported_by(python)).spawn(folder), folder, given)

    def _server(
        self, entry: str, libraries: Iterable[str] = (), *, niced: bool = False
    ) -> ForkServer:
        loaded, niceness = to_load(libraries), max(self._niceness, LOW_PRIORITY * niced)
        key = (entry, loaded, niceness)
        with self._lock:
            starting = self._starting[key]
        with starting:
            server = self._servers.get(key)
            if not server or not server.alive:
                if server:
                    server.close()
                server = ForkServer(
                    entry, loaded, use_landlock=self._use_landlock, niceness=niceness
                )
                self._servers[key] = server
            return server
