"""The fork server: `python -m ...forkserver CONTROL ENTRY LANDLOCK LIBRARY...`.

CONTROL is the descriptor of a socket on which it takes commands. Each names a child by a ticket of
the supervisor's choosing, as only a parent knows that an id has not passed to another process.

- `fork TICKET`, with a channel, an output pipe and perhaps a folder attached: start a child.
- `reap TICKET`: answer with the exit code of that child, which has ended.
- `drop TICKET`: kill that child if need be, and forget it.

When the socket closes the fork server exits, and its children die with it.

ENTRY is a module with `serve(channel)`, which a child runs, and `rehearse()`, which goes through
the motions of a job so that the real one finds its code loaded and its pages copied.
"""

import gc
import importlib
import os
import signal
import socket
import sys
import traceback
from types import ModuleType
from typing import NoReturn

from gradrill_graders.sandbox import folder, landlock, selftest
from gradrill_graders.sandbox.confinement import Confinement
from gradrill_graders.sandbox.libraries import preload, reseed
from gradrill_graders.sandbox.wire import PROBE, READY

_REHEARSALS = 10  # Python rewrites a function's bytecode over its first few calls


def main(descriptor: str, entry: str, use_landlock: str, *libraries: str) -> None:
    has_landlock = use_landlock == "True" and bool(landlock.abi())
    if not has_landlock:
        folder.replace_open()
    preload(libraries)
    module = importlib.import_module(entry)
    confinement = Confinement(libraries, use_landlock=has_landlock)
    for _ in range(_REHEARSALS):
        module.rehearse()
    gc.freeze()  # or each child's first collection would copy every page
    control = socket.socket(fileno=int(descriptor))
    control.send(READY)
    children: dict[bytes, int] = {}
    dying: list[int] = []
    while True:
        command, pipes, _, _ = socket.recv_fds(control, 64, 3)
        match command.split():
            case [b"fork", ticket]:
                children[ticket] = os.fork()
                if children[ticket] == 0:
                    _be_child(confinement, pipes, module)
                for pipe in pipes:
                    os.close(pipe)
            case [b"reap", ticket]:
                os.kill(child := children.pop(ticket), signal.SIGKILL)
                control.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            case [b"drop", ticket]:
                dying = [child for child in dying if not os.waitpid(child, os.WNOHANG)[0]]
                if ticket in children:
                    dying.append(children.pop(ticket))
                    os.kill(dying[-1], signal.SIGKILL)
            case _:
                os._exit(0)


def _be_child(confinement: Confinement, pipes: list[int], entry: ModuleType) -> NoReturn:
    try:
        channel = confinement.apply(*pipes)
        reseed()
        entry.rehearse()
        channel.send(b"%d" % os.getpid())
        (selftest.probe if channel.receive() == PROBE else entry.serve)(channel)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
