"""The fork server: `python -m ...forkserver CONTROL ENTRY LANDLOCK LIBRARY...`.

CONTROL is the descriptor of a socket on which it takes two commands, each answered with a number:

- `fork`, with a channel and an output pipe attached: start a child, and answer with its id.
- `reap ID`: kill that child if need be, and answer with its exit code. Only its parent can be sure
  that the id has not passed to another process.

When the socket closes the fork server exits, and its children die with it.
"""

import gc
import importlib
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from gradrill_graders.sandbox import selftest
from gradrill_graders.sandbox.confinement import Confinement
from gradrill_graders.sandbox.libraries import preload, refresh
from gradrill_graders.sandbox.wire import PROBE, READY, Channel


def main(descriptor: str, entry: str, use_landlock: str, *libraries: str) -> None:
    preload(libraries)
    serve = importlib.import_module(entry).serve
    confinement = Confinement(libraries, use_landlock=use_landlock == "True")
    gc.freeze()  # or each child's first collection would copy every page
    control = socket.socket(fileno=int(descriptor))
    control.send(READY)
    while True:
        command, pipes, _, _ = socket.recv_fds(control, 64, 2)
        match command.split():
            case [b"fork"]:
                answer = os.fork()
                if answer == 0:
                    control.close()
                    _be_child(confinement, pipes, serve)
                for pipe in pipes:
                    os.close(pipe)
            case [b"reap", child]:
                os.kill(int(child), signal.SIGKILL)
                answer = os.waitstatus_to_exitcode(os.waitpid(int(child), 0)[1])
            case _:
                os._exit(0)
        control.send(b"%d" % answer)


def _be_child(
    confinement: Confinement, pipes: list[int], serve: Callable[[Channel], None]
) -> NoReturn:
    try:
        channel = confinement.apply(*pipes)
        refresh()
        channel.send(READY)
        (selftest.probe if channel.receive() == PROBE else serve)(channel)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
