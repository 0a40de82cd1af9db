"""What a child does to itself before it reads a job. None of it needs root or a namespace."""

import os
import resource
from collections.abc import Sequence
from pathlib import Path

from gradrill_graders.sandbox import MEMORY_LIMIT_MIB, kernel, landlock, seccomp
from gradrill_graders.sandbox.folder import enter
from gradrill_graders.sandbox.libraries import readable_paths, standard_library
from gradrill_graders.sandbox.wire import Channel

_CHANNEL = 3
_MAX_DESCRIPTORS = 64


class Confinement:
    """Prepared once in the fork server, so that a child has only to apply it."""

    def __init__(self, libraries: Sequence[str], *, use_landlock: bool) -> None:
        self._parent = os.getpid()
        self._ruleset = None
        if use_landlock:
            self._readable, self._listable = list(readable_paths(libraries)), standard_library()
            self._ruleset = landlock.Ruleset(self._readable, self._listable)
        self._filter = seccomp.compile_filter(may_open=self._ruleset is not None)

    def apply(self, channel: int, output: int, folder: int | None = None) -> Channel:
        """The child works in the `folder`, if it is given one, and may read what is there."""
        os.dup2(output, 1)
        os.dup2(output, 2)
        if folder is not None:
            enter(folder)
            if self._ruleset:  # a rule that was added to that one would be every child's
                self._ruleset = landlock.Ruleset([*self._readable, Path()], self._listable)
        # The libraries are already mapped, so the limit is on what comes on top of them.
        pages = os.read(os.open("/proc/self/statm", os.O_RDONLY), 100).split()[0]
        mapped = int(pages) * resource.getpagesize()
        kernel.drop_privileges()
        kernel.die_with_parent(self._parent)
        if self._ruleset:
            self._ruleset.enforce()
        os.dup2(channel, _CHANNEL)
        os.closerange(_CHANNEL + 1, os.sysconf("SC_OPEN_MAX"))
        for limit, value in (
            (resource.RLIMIT_AS, mapped + MEMORY_LIMIT_MIB * 2**20),
            (resource.RLIMIT_NOFILE, _MAX_DESCRIPTORS),
            (resource.RLIMIT_FSIZE, 0),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(limit, (value, value))
        kernel.load_filter(self._filter)
        return Channel(os.fdopen(_CHANNEL, "rb"), os.fdopen(_CHANNEL, "wb", closefd=False))
