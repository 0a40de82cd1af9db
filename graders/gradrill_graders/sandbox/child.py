"""The supervisor's hold on one child: every wait has a deadline and every read has a bound."""

import math
import os
import select
import signal
import socket
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.clock import (
    TICK_SECONDS,
    Clock,
    Watch,
    has_ended,
    pause,
    resume,
    tell,
)
from gradrill_graders.sandbox.output import Output
from gradrill_graders.sandbox.wire import HEADER, MAX_MESSAGE_BYTES, frame

_CHUNK_BYTES = 2**16
_DYING_SECONDS = 1

Silence = Literal["time", "closed", "oversized"]


class NoReply(Exception):
    def __init__(self, why: Silence) -> None:
        super().__init__(why)
        self.why = why


class Child:
    """Any wait raises SandboxError if the host starves the child."""

    def __init__(
        self, channel: socket.socket, output: int, reap: Callable[[], int], drop: Callable[[], None]
    ) -> None:
        self.pid = 0
        self.output = Output()
        self.clock = Clock(None)
        self._channel, self._pipe = channel, output
        self._reap, self._drop = reap, drop
        self._hung_up = self._stopped = self._said_all = self._is_paused = False
        self._unsent, self._received = bytearray(), bytearray()
        self._held: deque[bytes] = deque()
        os.set_blocking(output, False)
        self._poll = select.poll()
        self._poll.register(output, select.POLLIN)

    def greet(self) -> None:
        """Waits until the child is confined, when it says who it is."""
        self.clock = Clock(None)
        self.pid = int(self.receive(math.inf))

    def send(self, message: bytes) -> None:
        """Starts the clock afresh. What cannot go out at once does during the next `receive`."""
        self._unsent += frame(message)
        self.clock = Clock(self.pid)
        self._write_channel()

    def send_all(
        self, messages: Sequence[bytes], watch: Watch | None = None, *, singly: bool = False
    ) -> None:
        """Everything that this child will be told. It ends a page of output with each reply.

        If `singly`, each message is held back until its reply is asked for.
        """
        self.output.breaks_expected = len(messages)
        self.clock = Clock(self.pid, watch)
        if singly:
            self._held += messages
            return
        self._unsent += b"".join(map(frame, messages))
        self._said_all = True
        self._write_channel()
        if not self._unsent:
            # It hangs up when it is done, which usually spares us waking for each reply.
            hang_up = select.poll()
            hang_up.register(self._channel, select.POLLHUP)
            hang_up.poll(TICK_SECONDS * 1000)

    def receive(self, seconds: float) -> bytes:
        """The child's next message, if it comes within that time by the child's clock."""
        if self._held:
            self._unsent += frame(self._held.popleft())
        used = self._used()
        deadline = used + seconds
        while (end := self._end_of_message()) is None:
            if self._hung_up:
                raise NoReply("closed")
            if used > deadline:
                raise NoReply("time")
            self._write_channel()
            self._poll.register(self._channel, select.POLLIN | select.POLLOUT * bool(self._unsent))
            self._poll.poll(TICK_SECONDS * 1000)
            # In this order, a reply that was in time is seen, and so is what was printed before it.
            used = self._used()
            self._read_channel()
            self._read_output()
        message = bytes(self._received[HEADER.size : end])
        del self._received[:end]
        return message

    def processor_seconds(self) -> float:
        """Exactly how long it has spent running, which the kernel keeps and it cannot alter."""
        try:
            return time.clock_gettime(~self.pid << 3 | 2)  # as clock_getcpuclockid makes it
        except OSError:  # it has gone
            return 0

    def interrupt(self) -> None:
        """Ask the child to say where it has got to."""
        tell(self.pid, signal.SIGUSR1)

    def pause(self) -> None:
        """The time until it is resumed does not count against it."""
        self._is_paused = True
        pause(self.pid)

    def resume(self) -> None:
        self._is_paused = False
        self.clock.excuse()
        resume(self.pid)

    def is_idle(self) -> bool:
        """Alive, with nothing to say."""
        self._poll.register(self._channel, select.POLLIN)
        return not self._poll.poll(0)

    def exit_code(self) -> int | None:
        """Of a child that has hung up: negative for a signal, and None if it lives on."""
        deadline = self._used() + _DYING_SECONDS
        while not has_ended(self.pid):
            if self._used() > deadline:
                return None
            time.sleep(0.002)
        # Confined code can signal nobody, itself included.
        if (code := self._reap()) in (-signal.SIGKILL, -signal.SIGTERM):
            raise SandboxError("A grading process was killed from outside.")
        return code

    def stop(self) -> None:
        """Has the child killed, and does not wait for it to die."""
        if not self._stopped:
            self._stopped = True
            self._drop()
            self._channel.close()
            os.close(self._pipe)

    def _used(self) -> float:
        if self._is_paused:
            self.clock.excuse()
        return self.clock.read()

    def _write_channel(self) -> None:
        if not self._unsent:
            return
        try:
            sent = self._channel.send(self._unsent, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
        except BlockingIOError:
            return
        except ConnectionError:  # it may have replied before it went
            sent = len(self._unsent)
        del self._unsent[:sent]
        if self._said_all and not self._unsent:
            self._channel.shutdown(socket.SHUT_WR)

    def _read_channel(self) -> None:
        while not self._hung_up and self._end_of_message() is None:
            try:
                chunk = self._channel.recv(_CHUNK_BYTES, socket.MSG_DONTWAIT)
            except BlockingIOError:
                return
            except ConnectionError:
                chunk = b""
            self._received += chunk
            self._hung_up = not chunk

    def _read_output(self) -> None:
        """One read empties the pipe, which holds no more than a chunk."""
        with suppress(BlockingIOError, KeyError):
            if chunk := os.read(self._pipe, _CHUNK_BYTES):
                self.output.add(chunk)
            else:
                self._poll.unregister(self._pipe)

    def _end_of_message(self) -> int | None:
        if len(self._received) < HEADER.size:
            return None
        size: int = HEADER.unpack_from(self._received)[0]
        if size > MAX_MESSAGE_BYTES:
            raise NoReply("oversized")
        return HEADER.size + size if len(self._received) >= HEADER.size + size else None
