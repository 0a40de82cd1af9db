"""Landlock decides which files a child may read. Seccomp refuses every other use of a file."""

import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gradrill_graders.sandbox import kernel

# These numbers are the same on every architecture that NumPy supports.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
# How many file rights each ABI knows. Later ones add none that seccomp leaves reachable.
_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}


def abi() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    """Built once in the fork server, and enforced by each child on itself."""

    def __init__(self, readable: Iterable[Path], listable: Path) -> None:
        handled = struct.pack("Q", (1 << _RIGHTS[min(abi(), max(_RIGHTS))]) - 1)
        self._descriptor = kernel.call("syscall", _CREATE_RULESET, handled, len(handled), 0)
        self._allow(listable, _READ_DIR)
        for path in readable:
            with suppress(FileNotFoundError):
                self._allow(path, _READ_FILE | _READ_DIR if path.is_dir() else _READ_FILE)

    def _allow(self, path: Path, rights: int) -> None:
        descriptor = os.open(path, os.O_PATH)
        try:
            rule = struct.pack("=Qi", rights, descriptor)
            kernel.call("syscall", _ADD_RULE, self._descriptor, _PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        kernel.call("syscall", _RESTRICT_SELF, self._descriptor, 0)
