"""This host's judges, and the students' processes that they ask for."""

import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress

from gradrill_graders.jobs import Describe, Inspect, Job, Mark, Prepare, ProblemError
from gradrill_graders.judging.conversation import converse
from gradrill_graders.judging.judges import Judge, WarmJudges, random_seed
from gradrill_graders.sandbox import LOW_PRIORITY, SandboxError
from gradrill_graders.sandbox.child import Child
from gradrill_graders.sandbox.libraries import is_installed
from gradrill_graders.sandbox.supervisor import SETTLE_SECONDS, ForkServer

__all__ = ["LOW_PRIORITY", "LocalBench"]

WARM_JUDGES = 32  # two for each problem of a long exam, and a few more
_WARM_INSPECTORS = 4
_CORES = os.cpu_count() or 1
_JUDGE = "gradrill_graders.judging.judge"
_INSPECTOR = "gradrill_graders.checking.inspector"
_STUDENT = "gradrill_graders.code.runner"
_LIBRARY_IMPORT = re.compile(r"^(?:import|from) (scipy|torch)\b", re.MULTILINE)


class LocalBench:
    """Safe to share between threads. Fork servers start when first needed, and again if killed."""

    def __init__(self, *, use_landlock: bool = True, niceness: int = 0) -> None:
        self._use_landlock, self._niceness = use_landlock, niceness
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._starting: dict[tuple[str, ...], threading.Lock] = defaultdict(threading.Lock)
        self._warm = {_JUDGE: WarmJudges(WARM_JUDGES), _INSPECTOR: WarmJudges(_WARM_INSPECTORS)}
        self._preparer = ThreadPoolExecutor(1, "prepare")
        self._preparation: Future[None] | None = None
        self._ordered = ""  # the problem that a seed was last asked for
        self._lock = threading.Lock()

    def start(self, libraries: Iterable[str] = ()) -> None:
        """Start the fork servers now. Raises SandboxError if this host is unfit to grade."""
        with ThreadPoolExecutor(1) as meanwhile:
            judges = meanwhile.submit(self._server, _JUDGE)
            self._server(_STUDENT, libraries)
            judges.result()

    def close(self) -> None:
        if self._preparation:
            self._preparation.exception()  # waits for it
        for warm in self._warm.values():
            warm.close()
        while self._servers:
            self._servers.popitem()[1].close()

    def do(self, job: Job) -> bytes:
        try:
            return self._do(job)
        except SandboxError:
            # A process was killed from outside. A job changes nothing, so it can be repeated.
            return self._do(job)

    def prepared_seed(self, source: str) -> int | None:
        """A secret seed whose cases a judge has drawn, if there is one. Orders the next."""
        self._ordered = source
        return self._warm[_JUDGE].book_seed(source)

    def _do(self, job: Job) -> bytes:
        entry = _INSPECTOR if isinstance(job, Inspect) else _JUDGE
        warm = self._warm[entry]
        judge = warm.take(job.source, job.seed if isinstance(job, Mark) else None)
        judge = judge or warm.add(Judge(job.source, self._spawn(entry, job.source), "working"))
        answer = self._consult(warm, judge, job)
        if isinstance(job, Mark) and job.source == self._ordered:
            self._prepare_soon(job.source)
        return answer

    def _prepare_soon(self, source: str) -> None:
        warm = self._warm[_JUDGE]
        with self._lock:
            under_way = self._preparation and not self._preparation.done()
            if not under_way and warm.working < _CORES and warm.wants_seed(source):
                self._preparation = self._preparer.submit(self._prepare, source)

    def _prepare(self, source: str) -> None:
        time.sleep(SETTLE_SECONDS)
        warm = self._warm[_JUDGE]
        with suppress(ProblemError, SandboxError):  # the job that needs the cases will say so
            judge = warm.take_to_prepare(source) or warm.add(
                Judge(source, self._spawn(_JUDGE, source), "preparing", seed=random_seed())
            )
            assert judge.seed is not None
            self._consult(warm, judge, Prepare(source, judge.seed))

    def _consult(self, warm: WarmJudges, judge: Judge, job: Job | Prepare) -> bytes:
        def students(libraries: Sequence[str]) -> AbstractContextManager[Child]:
            if judge.can_prepare is None:
                judge.can_prepare = True
            return self._server(_STUDENT, filter(is_installed, libraries)).child()

        try:
            answer = converse(judge.child, job, students)
        except BaseException:
            warm.dismiss(judge)
            raise
        if isinstance(job, Prepare):
            judge.can_prepare = answer == b"true"
        if isinstance(job, Describe):  # asked of every problem, and no sign that more will follow
            warm.dismiss(judge)
        else:
            warm.put_back(judge)
        return answer

    def _spawn(self, entry: str, source: str) -> Child:
        libraries = filter(is_installed, set(_LIBRARY_IMPORT.findall(source)))
        return self._server(entry, libraries).spawn()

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
