"""The web side: sends a job to the workers, and blocks its thread until one replies."""

import secrets
import time
from collections.abc import Iterable
from itertools import count
from typing import cast

import msgspec
from kombu.exceptions import OperationalError
from redis import RedisError

from gradrill.base.cluster import protocol
from gradrill.base.cluster.protocol import ANY_WORKER, BEAT_SECONDS, KEEP_SECONDS, Keys, Lane, Unfit
from gradrill_graders.jobs import Broken, Done, Job, Mark, ProblemError
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.wire import MAX_MESSAGE_BYTES

PATIENCE_SECONDS = 10  # with no sign of a worker
_MAX_SECONDS = 300
_MAX_SENDS = 4  # in case it is the job that kills its workers
_REMIND_BEATS = 5
_MAX_CAUSE = 10_000

_REPLY: msgspec.json.Decoder[Done | Broken | Unfit] = msgspec.json.Decoder(Done | Broken | Unfit)


class ClusterBench:
    """Safe to share between threads. It connects when it is first used."""

    def __init__(self, url: str, *, background: bool = False) -> None:
        self._redis, self._celery = protocol.connect(url), protocol.celery_app(url)
        self._background = background
        self._missed_since: float | None = None

    def start(self, libraries: Iterable[str] = ()) -> None:
        try:
            present = self._redis.exists(ANY_WORKER)
        except RedisError:
            raise SandboxError("The broker is not answering.") from None
        if not present:
            raise SandboxError("No worker is running.")
        self._missed_since = None

    def close(self) -> None:
        self._celery.close()
        self._redis.close()

    def do(self, job: Job) -> bytes:
        if self._out_of_patience():  # so that an outage does not tie up every thread
            self.start()
        lane: Lane = "marking" if isinstance(job, Mark) else "quick"
        reply = self._exchange("background" if self._background else lane, msgspec.json.encode(job))
        self._missed_since = None
        return _result(reply)

    def _exchange(self, lane: Lane, job: bytes) -> bytes:
        id, queue = secrets.token_hex(16), protocol.queue_of(lane)
        keys, deadline = Keys.of(id), time.monotonic() + _MAX_SECONDS
        sends, lost = 0, True
        for beat in count(1):
            try:
                if lost:
                    self._redis.set(keys.waiting, job, ex=KEEP_SECONDS)
                    sends, lost = sends + 1, False
                    self._announce(id, queue)
                if popped := self._redis.blpop([keys.reply], BEAT_SECONDS):
                    return cast(tuple[bytes, bytes], popped)[1]
                waiting, taken, workers, queued, _ = self._look(keys, queue)
                lost = not waiting and not taken
                # Its message may have died with a worker that had not yet claimed the job.
                if waiting and workers and (not queued or beat % _REMIND_BEATS == 0):
                    self._announce(id, queue)
            except (RedisError, OperationalError):
                taken = workers = 0
                time.sleep(BEAT_SECONDS / 2)
            self._missed_since = (
                None if taken or workers else self._missed_since or time.monotonic()
            )
            if self._out_of_patience():
                self.start()
            if (lost and sends == _MAX_SENDS) or time.monotonic() > deadline:
                break
        raise SandboxError("No worker finished the job.")

    def _announce(self, id: str, queue: str) -> None:
        self._celery.send_task(protocol.TASK, [id], task_id=id, queue=queue, ignore_result=True)

    def _look(self, keys: Keys, queue: str) -> list[int]:
        """All at one instant, and renewing what would otherwise expire."""
        look = self._redis.pipeline()
        look.expire(keys.waiting, KEEP_SECONDS)
        look.exists(keys.running, keys.reply)
        look.exists(ANY_WORKER)
        look.llen(queue)
        look.expire(queue, KEEP_SECONDS)
        return look.execute()

    def _out_of_patience(self) -> bool:
        since = self._missed_since
        return since is not None and time.monotonic() - since > PATIENCE_SECONDS


def _result(reply: bytes) -> bytes:
    """A worker runs strangers' code, so it is believed no more than a judge is."""
    if len(reply) > MAX_MESSAGE_BYTES:
        raise SandboxError("A worker's reply was too large.")
    try:
        decoded = _REPLY.decode(reply)
    except (ValueError, RecursionError):
        raise SandboxError("A worker's reply was garbled.") from None
    match decoded:
        case Done(result):
            return bytes(result)
        case Broken(cause, line):
            raise ProblemError(cause[:_MAX_CAUSE], line)
        case Unfit(cause):
            raise SandboxError(cause[:_MAX_CAUSE])
