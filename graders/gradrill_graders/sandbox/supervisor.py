"""Starts fork servers, and hands out their confined children."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from gradrill_graders.sandbox import SandboxError, selftest
from gradrill_graders.sandbox.child import Child, NoReply
from gradrill_graders.sandbox.wire import PROBE, READY, SERVE

_PATIENCE_SECONDS = 120  # importing torch from a cold disk can take a minute


class ForkServer:
    """Children that run `entry`'s `serve`, with `libraries` imported. Safe to share by threads."""

    def __init__(
        self, entry: str, libraries: tuple[str, ...], *, use_landlock: bool, niceness: int = 0
    ) -> None:
        if sys.platform != "linux":
            raise SandboxError("Grading needs Linux. On macOS or Windows, use Docker or WSL2.")
        self._lock = threading.Lock()
        self._spares: SimpleQueue[Child] = SimpleQueue()
        self._chores = ThreadPoolExecutor(1, "fork-server")
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE_SECONDS)
        module = "gradrill_graders.sandbox.forkserver"
        arguments = [str(theirs.fileno()), entry, str(use_landlock), *libraries]
        with theirs, tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-m", module, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=_clean_environment(),
                cwd="/",
                start_new_session=True,
            )
            theirs.close()
            try:
                if niceness > os.getpriority(os.PRIO_PROCESS, 0):  # its children inherit this
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
                if self._control.recv(64) != READY:
                    log.seek(0)
                    raise SandboxError(_why_not_started(log.read().decode(errors="replace")))
                self._self_test()
            except BaseException:
                self.close()
                raise

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def spawn(self) -> Child:
        """A fresh child that is ready to serve. The caller must stop it."""
        try:
            while not (child := self._spares.get_nowait()).is_idle():
                child.stop()
        except Empty:
            child = self._fork()
        child.send(SERVE)
        return child

    @contextmanager
    def child(self) -> Iterator[Child]:
        """A child for one use. It is cleared away and replaced while nobody is waiting."""
        child = self.spawn()
        try:
            yield child
        finally:
            try:
                self._chores.submit(child.stop)
                self._chores.submit(self._fork_spare)
            except RuntimeError:  # closed meanwhile
                child.stop()

    def close(self) -> None:
        self._chores.shutdown()
        while not self._spares.empty():
            with suppress(SandboxError):
                self._spares.get().stop()
        self._process.kill()
        self._process.wait()
        self._control.close()

    def _fork_spare(self) -> None:
        if self._spares.empty():
            self._spares.put(self._fork())

    def _fork(self) -> Child:
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        try:
            pid = self._command(b"fork", theirs.fileno(), writing)
        except SandboxError:
            ours.close()
            os.close(reading)
            raise
        finally:
            theirs.close()
            os.close(writing)
        child = Child(pid, ours, reading, lambda pid: self._command(b"reap %d" % pid))
        try:
            child.receive(_PATIENCE_SECONDS)
        except NoReply:
            child.stop()
            cause = _last_line(child.output.take())
            raise SandboxError(f"A process could not confine itself: {cause}") from None
        return child

    def _command(self, command: bytes, *descriptors: int) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [command], descriptors)
                return int(self._control.recv(64))
            except (OSError, ValueError):
                self._process.kill()
                self._process.wait()
                raise SandboxError("The fork server has stopped.") from None

    def _self_test(self) -> None:
        child = self._fork()
        try:
            child.send(PROBE)
            selftest.verify(child)
        finally:
            child.stop()


def _clean_environment() -> dict[str, str]:
    # The working folder may hold submissions, and must never be imported from.
    paths = [path for path in sys.path if path and Path(path) != Path.cwd()]
    return {
        "PYTHONPATH": os.pathsep.join([*paths, str(Path(__file__).parents[2])]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "USER": "sandbox",  # torch looks the user up otherwise, which fails in many containers
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
    }


def _why_not_started(log: str) -> str:
    if "libseccomp" in log:
        return "libseccomp is missing. Install it, for example with `apt install libseccomp2`."
    return f"The fork server did not start: {_last_line(log)}"


def _last_line(log: str) -> str:
    return log.strip().rpartition("\n")[2] or "it gave no reason"
