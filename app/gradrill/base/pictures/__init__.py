"""Turns a photograph or a PDF into plain JPEG pages, in a confined process of its own.

Only pixels come back, so nothing that is stored can run, or say where it was made.
"""

import subprocess
import sys
from dataclasses import dataclass
from typing import IO

import msgspec

from gradrill.base.errors import Invalid, Unavailable
from gradrill_graders.sandbox.cores import on_any_core

UNREADABLE = "That file cannot be read. Attach a photograph (JPEG, HEIC, PNG, WebP, AVIF) or a PDF."

_WAIT_SECONDS = 240  # it gives way to other work, and has its own limit on processor time


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    jpeg: bytes


def pictures_in(file: IO[bytes]) -> list[Picture]:
    file.seek(0)
    command = [sys.executable, "-I", "-m", f"{__name__}.decoder"]
    try:
        with on_any_core():
            done = subprocess.run(
                command, stdin=file, capture_output=True, env={}, timeout=_WAIT_SECONDS, check=False
            )
    except subprocess.TimeoutExpired:
        raise Unavailable("The server is busy. Please try again.", {"Retry-After": "30"}) from None
    if done.returncode < 0:  # it ran out of time or memory
        raise Invalid("That file takes too much work to read. Attach a smaller one.")
    done.check_returncode()
    found: list[Picture] | str = msgspec.msgpack.decode(done.stdout, type=list[Picture] | str)
    if isinstance(found, str):
        raise Invalid(found)
    return found
