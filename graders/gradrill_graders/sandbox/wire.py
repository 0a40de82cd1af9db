"""Messages between a child and its supervisor: a four-byte length, then that many bytes."""

import struct
from typing import BinaryIO

HEADER = struct.Struct("!I")
MAX_MESSAGE_BYTES = 16 * 2**20

# A fork server says READY. A child gives its id once confined, and is told to SERVE or to PROBE.
READY, SERVE, PROBE = b"ready", b"serve", b"probe"
# Ends the output that goes with one reply. No text contains it, as it is not UTF-8.
PAGE_BREAK = b"\xff\xfe\fpage\xff"


def frame(message: bytes) -> bytes:
    return HEADER.pack(len(message)) + message


class Channel:
    """The child's end. It blocks, since only the supervisor keeps time."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, message: bytes) -> None:
        self._outgoing.write(frame(message))
        self._outgoing.flush()

    def close(self) -> None:
        self._incoming.close()

    def receive(self) -> bytes:
        header = self._incoming.read(HEADER.size)
        if len(header) < HEADER.size:
            raise EOFError("the supervisor has gone")
        return self._incoming.read(HEADER.unpack(header)[0])
