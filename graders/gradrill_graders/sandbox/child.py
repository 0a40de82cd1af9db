"""The supervisor's hold on one child: every wait has a deadline and every read has a bound."""

import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from gradrill_graders.sandbox.wire import HEADER, MAX_MESSAGE_BYTES, frame

KEPT_OUTPUT_BYTES = 4000  # at each end of what was printed
_CHUNK_BYTES = 2**16
# However busy the host, the wall clock may not run past this multiple of a time limit.
_MAX_STRETCH = 10
# Most replies come sooner than this, and spare us asking the kernel how long the child has queued.
_PROMPT_SECONDS = 0.01

Silence = Literal["time", "closed", "oversized"]


class NoReply(Exception):
    def __init__(self, why: Silence) -> None:
        super().__init__(why)
        self.why = why


class Output:
    """Keeps the start and the end of what a child prints."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._cut = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (surplus := len(self._kept) - 2 * KEPT_OUTPUT_BYTES) > 0:
            del self._kept[KEPT_OUTPUT_BYTES : KEPT_OUTPUT_BYTES + surplus]
            self._cut += surplus

    def take(self) -> str:
        if self._cut:
            limit = 2 * KEPT_OUTPUT_BYTES
            note = f"\n[... {self._cut:,} bytes cut: the output limit is {limit:,} bytes ...]\n"
            self._kept[KEPT_OUTPUT_BYTES:KEPT_OUTPUT_BYTES] = note.encode()
        text = self._kept.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
        self._kept, self._cut = bytearray(), 0
        return text


class Child:
    def __init__(
        self, pid: int, channel: socket.socket, output: int, reap: Callable[[int], int]
    ) -> None:
        self.pid = pid
        self.output = Output()
        self.seconds_used = 0.0
        self._channel = channel
        self._pipe = output
        self._reap = reap
        self._exit_code: int | None = None
        self._stopped = False
        self._unsent = b""
        self._received = bytearray()
        channel.setblocking(False)
        os.set_blocking(output, False)
        self._poll = select.poll()
        self._poll.register(output, select.POLLIN)

    def send(self, message: bytes) -> None:
        """Queue a message. It goes out during the next `receive`, under that deadline."""
        self._unsent += frame(message)

    def receive(self, seconds: float) -> bytes:
        """The child's next message. Time that it spends waiting for a core does not count."""
        started, wait, used = time.monotonic(), min(seconds, _PROMPT_SECONDS), 0.0
        queued: float | None = None
        try:
            while True:
                self._transfer(wait)
                used = wall = time.monotonic() - started
                if queued is not None:
                    used = max(wall - (self._seconds_queued() - queued), wall / _MAX_STRETCH)
                if (message := self._complete_message()) is not None:
                    return message
                if used >= seconds:
                    raise NoReply("time")
                if queued is None and wall >= _PROMPT_SECONDS:
                    queued = self._seconds_queued()
                wait = _PROMPT_SECONDS if queued is None else seconds - used
        finally:
            self.seconds_used += used
            self._read_output()

    def interrupt(self) -> None:
        """Ask the child to say where it has got to."""
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)

    def is_idle(self) -> bool:
        """Alive, with nothing to say."""
        self._poll.register(self._channel, select.POLLIN)
        return not self._poll.poll(0)

    def stop(self) -> int | None:
        """Kill the child if need be. Gives its exit code, which is negative for a signal."""
        if not self._stopped:
            self._stopped = True
            try:
                self._exit_code = self._reap(self.pid)
            finally:
                self._channel.close()
                os.close(self._pipe)
        return self._exit_code

    def wait_for_exit(self, seconds: float) -> bool:
        """A child that has closed its channel is usually dying. If not, it closed it by choice."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._process_file("stat").rpartition(")")[2].split()[:1] in ([], ["Z"]):
                return True
            time.sleep(0.002)
        return False

    def _transfer(self, seconds: float) -> None:
        try:
            if self._unsent:
                with suppress(BlockingIOError):
                    self._unsent = self._unsent[self._channel.send(self._unsent) :]
            self._poll.register(self._channel, select.POLLIN | select.POLLOUT * bool(self._unsent))
            for descriptor, _ in self._poll.poll(0 if self._has_message() else seconds * 1000):
                if descriptor == self._pipe:
                    self._read_output()
                elif not self._has_message():
                    self._read_channel()
        except ConnectionError:
            raise NoReply("closed") from None

    def _read_channel(self) -> None:
        with suppress(BlockingIOError):
            if not (chunk := self._channel.recv(_CHUNK_BYTES)):
                raise NoReply("closed")
            self._received += chunk

    def _read_output(self) -> None:
        """One read empties the pipe, which holds no more than a chunk."""
        with suppress(BlockingIOError, KeyError):
            if chunk := os.read(self._pipe, _CHUNK_BYTES):
                self.output.add(chunk)
            else:
                self._poll.unregister(self._pipe)

    def _has_message(self) -> bool:
        if len(self._received) < HEADER.size:
            return False
        size: int = HEADER.unpack_from(self._received)[0]
        if size > MAX_MESSAGE_BYTES:
            raise NoReply("oversized")
        return len(self._received) >= HEADER.size + size

    def _complete_message(self) -> bytes | None:
        if not self._has_message():
            return None
        end = HEADER.size + HEADER.unpack_from(self._received)[0]
        message = bytes(self._received[HEADER.size : end])
        del self._received[:end]
        return message

    def _seconds_queued(self) -> float:
        fields = self._process_file("schedstat").split()
        return int(fields[1]) / 1e9 if fields else 0

    def _process_file(self, name: str) -> str:
        try:
            return Path(f"/proc/{self.pid}/{name}").read_text()
        except OSError:  # the process has gone, or this kernel keeps no such file
            return ""
