"""Starts fork servers, and hands out their confined children."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from gradrill_graders.sandbox import SandboxError, selftest
from gradrill_graders.sandbox.child import Child, NoReply
from gradrill_graders.sandbox.cores import on_any_core
from gradrill_graders.sandbox.libraries import SETTING
from gradrill_graders.sandbox.wire import PROBE, READY, SERVE

_PATIENCE_SECONDS = 120  # importing torch from a cold disk can take a minute
_MIN_SPARES = 2  # one to use, while the other is still getting ready
_MAX_SPARES = 8
_MAX_FOLDERS = 8  # that have spares of their own
# Getting ready for the next job waits this long, for the last one's verdict to be stored and sent.
SETTLE_SECONDS = 0.005

Folder = os.PathLike[str] | None


class ForkServer:
    """Children that run `entry`'s `serve`, with `libraries` imported. Safe to share by threads."""

    def __init__(
        self, entry: str, libraries: tuple[str, ...], *, use_landlock: bool, niceness: int = 0
    ) -> None:
        if sys.platform != "linux":
            raise SandboxError("Grading needs Linux. On macOS or Windows, use Docker or WSL2.")
        self._lock = threading.Lock()
        self._spares: dict[Folder, deque[Child]] = {None: deque()}  # by the folder they work in
        self._tickets = count()
        self._replacer = ThreadPoolExecutor(1, "spares")
        self._control, theirs = _socket_pair(socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE_SECONDS)
        module = "gradrill_graders.sandbox.forkserver"
        arguments = [str(theirs.fileno()), entry, str(use_landlock), *libraries]
        with theirs, tempfile.TemporaryFile() as log, on_any_core():
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-m", module, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=_clean_environment(),
                cwd="/",
                # Not a new session, as the kernel may weigh those alike, whatever their niceness.
                process_group=0,
            )
            theirs.close()
            try:
                if niceness > os.getpriority(os.PRIO_PROCESS, 0):  # its children inherit this
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
                if self._control.recv(64) != READY:
                    log.seek(0)
                    raise SandboxError(_why_not_started(log.read().decode(errors="replace")))
                self._self_test()
            except OSError as error:
                self.close()
                raise SandboxError(f"The fork server did not start: {error}") from None
            except BaseException:
                self.close()
                raise

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def spawn(self, folder: Folder = None) -> Child:
        """A fresh child that is ready to serve, and may read `folder`. The caller must stop it."""
        return self._spare(folder) or self._greeted(self._fork(folder=folder))

    @contextmanager
    def child(self, folder: Folder = None) -> Iterator[Child]:
        """A child for one use. Its replacement gets ready while nobody is waiting for it."""
        child = self.spawn(folder)
        try:
            yield child
        finally:
            try:
                when = time.monotonic() + SETTLE_SECONDS
                self._replacer.submit(self._replace, child, folder, when)
            except RuntimeError:  # closed meanwhile
                child.stop()

    def _replace(self, child: Child, folder: Folder, when: float) -> None:
        spares = self._spares_in(folder)
        time.sleep(max(when - time.monotonic(), 0) if spares else 0)
        child.stop()
        with suppress(SandboxError):
            # One for one, so that there come to be as many spares as threads.
            if len(spares) < _MAX_SPARES:
                spares.append(self._fork(folder=folder))
            if len(spares) < _MIN_SPARES:
                spares.append(self._fork(folder=folder))

    def _spares_in(self, folder: Folder) -> deque[Child]:
        """Only the replacer's thread adds a folder, or gives up the one longest unused."""
        if folder is not None:
            self._spares[folder] = self._spares.pop(folder, deque())
            if len(self._spares) > _MAX_FOLDERS + 1:
                _stop_all(self._spares.pop(next(filter(None, self._spares))))
        return self._spares[folder]

    def close(self) -> None:
        self._replacer.shutdown()
        self._process.kill()
        self._process.wait()
        with self._lock:
            self._control.close()
        for spares in self._spares.values():
            _stop_all(spares)

    def _spare(self, folder: Folder) -> Child | None:
        with suppress(LookupError, SandboxError):
            while not (child := self._greeted(self._spares[folder].popleft())).is_idle():
                child.stop()
            return child
        return None

    def _fork(self, role: bytes = SERVE, folder: Folder = None) -> Child:
        """Does not wait for the child, which has yet to be greeted."""
        try:
            # Not by its name, which later children would find in the fork server's memory.
            opened = [os.open(folder, os.O_DIRECTORY)] if folder else []
        except OSError as error:
            raise SandboxError(f"A problem's files cannot be read: {error.strerror}.") from None
        ticket = next(self._tickets)
        ours, theirs = _socket_pair(socket.SOCK_STREAM)
        reading, writing = os.pipe()
        child = Child(ours, reading, partial(self._reap, ticket), partial(self._drop, ticket))
        try:
            with self._commanding():
                attached = [theirs.fileno(), writing, *opened]
                socket.send_fds(self._control, [b"fork %d" % ticket], attached)
        except SandboxError:
            child.stop()
            raise
        finally:
            theirs.close()
            for descriptor in (writing, *opened):
                os.close(descriptor)
        child.send(role)
        return child

    @staticmethod
    def _greeted(child: Child) -> Child:
        try:
            child.greet()
        except (NoReply, SandboxError) as error:
            child.stop()
            if isinstance(error, SandboxError):
                raise
            cause = _last_line(child.output.take())
            raise SandboxError(f"A process could not confine itself: {cause}") from None
        return child

    def _reap(self, ticket: int) -> int:
        with self._commanding():
            self._control.send(b"reap %d" % ticket)
            return int(self._control.recv(64))

    def _drop(self, ticket: int) -> None:
        with suppress(SandboxError), self._commanding():  # or else it died with its parent
            self._control.send(b"drop %d" % ticket)

    @contextmanager
    def _commanding(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (OSError, ValueError):
                self._process.kill()
                self._process.wait()
                raise SandboxError("The fork server has stopped.") from None

    def _self_test(self) -> None:
        child = self._greeted(self._fork(PROBE))
        try:
            selftest.verify(child)
        finally:
            child.stop()


def _stop_all(spares: deque[Child]) -> None:
    with suppress(IndexError):
        while True:
            spares.pop().stop()


def _socket_pair(kind: socket.SocketKind) -> tuple[socket.socket, socket.socket]:
    """Both ends block, even if a library has given this process's sockets a default timeout."""
    pair = socket.socketpair(type=kind)
    for end in pair:
        end.setblocking(True)
    return pair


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
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", SETTING) if name in os.environ},
    }


def _why_not_started(log: str) -> str:
    if "libseccomp" in log:
        return "libseccomp is missing. Install it, for example with `apt install libseccomp2`."
    return f"The fork server did not start: {_last_line(log)}"


def _last_line(log: str) -> str:
    return log.strip().rpartition("\n")[2] or "it gave no reason"
