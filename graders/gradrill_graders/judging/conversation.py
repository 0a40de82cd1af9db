"""The supervisor's side of a job: it keeps the clock, and carries a judge's runs to students."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

import msgspec

from gradrill_graders.jobs import Broken, Done, Job, Prepare, ProblemError, Reply, Run
from gradrill_graders.sandbox.child import Child, NoReply
from gradrill_graders.sandbox.clock import Watch
from gradrill_graders.sandbox.wire import MAX_MESSAGE_BYTES

JUDGE_SECONDS = 10
MAX_RUNS = 100
_LAST_WORDS_SECONDS = 0.2
_FROM_JUDGE: msgspec.json.Decoder[Run | Done | Broken] = msgspec.json.Decoder(Run | Done | Broken)

# Lends a fresh process that has these libraries.
Students = Callable[[Sequence[str]], AbstractContextManager[Child]]


def converse(
    judge: Child, job: Job | Prepare, students: Students, watch: Watch | None = None
) -> bytes:
    judge.send(msgspec.json.encode(job))
    # A student's process is cleared away and replaced only once the judge has had its say.
    with ExitStack() as last_run:
        for _ in range(MAX_RUNS):
            match _hear(judge):
                case Done(result):
                    return bytes(result)
                case Broken(cause, line):
                    raise ProblemError(cause, line)
                case Run() as run:
                    last_run.close()
                    student = last_run.enter_context(students(run.libraries))
                    replies = _run(student, run, watch)
                    if any(reply.ending for reply in replies):
                        last_run.close()  # it may still be running
                    judge.send(msgspec.json.encode(replies))
    raise ProblemError(f"The problem ran the student's code over {MAX_RUNS} times.")


def _hear(judge: Child) -> Run | Done | Broken:
    try:
        return _FROM_JUDGE.decode(judge.receive(JUDGE_SECONDS))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProblemError(f"The problem gave an invalid result: {error}") from None
    except NoReply as silence:
        if silence.why == "time":
            cause = f"The problem was still running after {JUDGE_SECONDS} s."
            raise ProblemError(cause, _line_reached(judge)) from None
        judge.exit_code()  # raises if the kill came from outside
        raise ProblemError("The problem ended its process, or said too much.") from None


def _line_reached(judge: Child) -> int | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(_last_words(judge), type=Broken).line
    return None


def _last_words(child: Child) -> bytes:
    child.interrupt()
    try:
        return child.receive(_LAST_WORDS_SECONDS)
    except NoReply as silence:
        if silence.why == "closed":
            child.exit_code()  # raises if the kill came from outside
        return b""


def _run(student: Child, run: Run, watch: Watch | None) -> list[Reply]:
    replies: list[Reply] = []
    used, bytes_left = 0.0, MAX_MESSAGE_BYTES
    student.send_all([message for message, _ in run.messages], watch, singly=run.timed)
    for _, seconds in run.messages:
        before = run.timed and student.processor_seconds()
        reply = _reply(student, min(seconds, run.seconds_in_all - used))
        if run.timed:
            reply.processor = student.processor_seconds() - before
        reply.printed, reply.seconds = student.output.take(), student.clock.read() - used
        used += reply.seconds
        bytes_left -= len(reply.body) + len(reply.printed)
        if bytes_left < 0:
            reply.body, reply.ending = b"", "garbled"
        replies.append(reply)
        if reply.ending:
            break
    return replies


def _reply(student: Child, seconds: float) -> Reply:
    try:
        return Reply(student.receive(seconds), "", 0)
    except NoReply as silence:
        if silence.why == "time":
            return Reply(_last_words(student), "", 0, "time")
        if silence.why == "closed" and (code := student.exit_code()) is not None:
            return Reply(b"", "", 0, "exit", code)
        return Reply(b"", "", 0, "garbled")
