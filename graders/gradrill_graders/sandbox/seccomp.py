"""The system calls that a child may make. Any other fails with EPERM, which Python raises."""

import errno
import fcntl
import os

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

_ALLOWED = """
    read readv pread64 write writev lseek close dup dup2 dup3 getdents64
    poll ppoll select pselect6
    fstat newfstatat stat lstat statx getcwd
    brk mmap mprotect mremap munmap madvise futex
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer restart_syscall
    clock_getres clock_gettime clock_nanosleep gettimeofday nanosleep time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrandom
    sched_getaffinity sched_yield sysinfo uname exit exit_group
"""
# Others, such as F_SETOWN, would have the kernel signal another process.
_HARMLESS_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
# Landlock's first ABI overlooks O_TRUNC, and every ABI overlooks O_PATH.
_NOT_JUST_READING = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_PATH


def compile_filter(*, may_open: bool) -> bytes:
    """The BPF program. `may_open` admits opening for reading, which Landlock must then narrow."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in _ALLOWED.split():
        rules.add_rule(ALLOW, name)
    for command in _HARMLESS_FCNTL:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    rules.add_rule(ERRNO(errno.ENOTTY), "ioctl")  # the one refusal that Python takes calmly
    if may_open:
        rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, _NOT_JUST_READING, 0))
        rules.add_rule(ALLOW, "open", Arg(1, MASKED_EQ, _NOT_JUST_READING, 0))
    # A pipe has room for the program, and unlike memfd it exists in conda's and uv's Pythons.
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        rules.export_bpf(pipe)
    with os.fdopen(reading, "rb") as pipe:
        return pipe.read()
