"""Runs untrusted Python in confined processes.

Three kinds of process take part:

- The supervisor (`supervisor.py`, `child.py`) is whoever wants the work done. It keeps the time
  (`clock.py`), bounds what comes back (`output.py`) and kills what overruns.
- A fork server (`forkserver.py`) is started afresh with a clean environment, imports the libraries
  once and forks on request. It never sees a job, because its children inherit its memory.
- A child confines itself (`confinement.py`) before it reads anything. It has one channel to the
  supervisor (`wire.py`) and a separate pipe for what it prints.

No fork server is used until one of its children has passed `selftest.py`.
"""

MEMORY_LIMIT_MIB = 256
LOW_PRIORITY = 10  # a niceness at which work gives way to students' grading


class SandboxError(Exception):
    """The sandbox cannot work on this host, or broke. Never the submitted code's doing."""
