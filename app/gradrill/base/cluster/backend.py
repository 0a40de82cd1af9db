"""The server's side: sends a job to the workers, and blocks its thread until there is a result."""

import logging
import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, cast

import msgspec
from celery.exceptions import TimeoutError as NoResultYet
from redis import OutOfMemoryError, RedisError

from gradrill.base.cluster import broker
from gradrill.base.cluster.broker import KEEP_SECONDS, Wanted
from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.jobs import Broken, Done, Explain, Job, MarkAnswers, ProblemError, RunInput
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.wire import MAX_MESSAGE_BYTES

PATIENCE_SECONDS = 10  # with no sign of a worker
_MAX_SECONDS = 300
_MAX_SENDS = 4  # in case it is the job that kills its workers
_MAX_CAUSE = 10_000

# A string says why the worker's sandbox failed.
_Reply = Done | Broken | Wanted | str
_REPLY: msgspec.json.Decoder[_Reply] = msgspec.json.Decoder(_Reply)
_REPLIES = msgspec.json.Decoder(list[_Reply])

log = logging.getLogger(__name__)


class CeleryBackend:
    """Safe to share between threads. It connects when it is first used."""

    bundle_size = 5

    def __init__(self, url: str, *, background: bool = False) -> None:
        self._redis, self._celery = broker.connect(url), broker.celery_app(url)
        self._celery.conf.result_backend_transport_options = {"retry_policy": {"max_retries": 0}}
        self._background = background
        self._missed_since: float | None = None
        self._offering = threading.Lock()

    def start(self, libraries: Iterable[str] = ()) -> None:
        try:
            if not self._redis.exists(broker.ANY_WORKER):
                self._require_room()  # without which no worker can say that it is there
                raise SandboxError("No worker is running.")
        except RedisError:
            raise SandboxError("The broker is not answering.") from None
        self._missed_since = None

    def close(self) -> None:
        self._celery.close()
        self._redis.close()

    def do(self, job: Job) -> bytes:
        queue, text = self._queue_for(job), msgspec.json.encode(job)
        offered: list[str] = []
        for _ in range(_MAX_SENDS):  # a job changes nothing, so it can be repeated
            self._wait_for_a_worker()
            try:
                if reply := self._send(queue, text.decode(), offered):
                    if not isinstance(result := _result(reply), Wanted):
                        return result
                    offered += self._offer(job, result)
            except (SandboxError, ProblemError):
                raise
            except Exception:  # a lost connection and a garbled result each raise many kinds
                log.warning("A job's result could not be read", exc_info=True)
        with suppress(RedisError):
            self._require_room()
        raise SandboxError("No worker finished the job.")

    def do_all(self, jobs: Sequence[Job]) -> list[bytes]:
        """Several of one kind to a task, since a task costs as much as a quick job."""
        results = []
        for start in range(0, len(jobs), self.bundle_size):
            done = self._bundled(bundle := jobs[start : start + self.bundle_size])
            results += [done.get(place) or self.do(job) for place, job in enumerate(bundle)]
        return results

    def _bundled(self, jobs: Sequence[Job]) -> dict[int, bytes]:
        """By place, the results of those that went well. `do` deals with whatever else happened."""
        self._wait_for_a_worker()
        try:
            reply = self._send(self._queue_for(jobs[0]), msgspec.json.encode(jobs).decode(), ())
            replies = _REPLIES.decode(reply) if reply and len(reply) <= MAX_MESSAGE_BYTES else []
        except SandboxError:
            raise
        except Exception:
            log.warning("Some jobs' results could not be read", exc_info=True)
            return {}
        return {n: bytes(each.result) for n, each in enumerate(replies) if isinstance(each, Done)}

    def _require_room(self) -> None:
        try:
            self._redis.set(broker.PROBE, "", px=1)
        except OutOfMemoryError:
            raise SandboxError(broker.FULL) from None

    def _queue_for(self, job: Job) -> str:
        if self._background or (isinstance(job, Explain) and job.background):
            return broker.BACKGROUND
        runs_code = isinstance(job, MarkAnswers | Explain | RunInput)
        return broker.MARKING if runs_code else broker.QUICK

    def _offer(self, job: Job, wanted: Wanted) -> list[str]:
        """Puts the files in Redis, and gives their keys. A worker may have only its job's."""
        its_own = {file.content.digest for file in files_of(job.source, "given", "kept")}
        keys = {digest: broker.FILE.format(digest) for digest in its_own & set(wanted.digests)}
        with self._offering:  # a whole class may be waiting for the same file
            for digest, key in keys.items():
                if not self._redis.expire(key, KEEP_SECONDS):
                    unfinished = f"{key}:{secrets.token_hex(8)}"
                    for piece in chain(SHELF.pieces(digest), [b""]):
                        adding = self._redis.pipeline().rpush(unfinished, piece)
                        cast(Any, adding).expire(unfinished, KEEP_SECONDS).execute()
                    self._redis.rename(unfinished, key)
        return list(keys.values())

    def _send(self, queue: str, job: str, offered: Sequence[str]) -> Any:
        """The reply, or None if the job was lost with its worker or by Redis."""
        task = self._celery.send_task(broker.TASK, [job], queue=queue, argsrepr="")
        sent, queued = broker.SENT.format(task.id), True
        try:
            self._redis.set(sent, "", ex=KEEP_SECONDS)
            for _ in range(_MAX_SECONDS):
                # We keep `sent` alive until the queue has been empty, and then its worker does.
                queued = queued and self._redis.expire(queue, KEEP_SECONDS)
                with suppress(NoResultYet):
                    return task.get(timeout=1, propagate=False)
                self._wait_for_a_worker()
                for key in offered:
                    self._redis.expire(key, KEEP_SECONDS)
                if queued:
                    self._redis.expire(sent, KEEP_SECONDS)
                if not self._redis.exists(sent):
                    return None
        finally:
            task.forget()
        raise SandboxError("No worker finished the job in time.")

    def _wait_for_a_worker(self) -> None:
        """All threads share one patience, so that an outage does not tie each of them up."""
        while True:
            try:
                return self.start()
            except SandboxError:
                since = self._missed_since = self._missed_since or time.monotonic()
                if time.monotonic() - since > PATIENCE_SECONDS:
                    raise
            time.sleep(0.25)


def _result(reply: str) -> bytes | Wanted:
    """A worker runs strangers' code, so it is believed no more than a judge is."""
    if len(reply) > MAX_MESSAGE_BYTES:
        raise SandboxError("A worker's reply was too large.")
    match _REPLY.decode(reply):
        case Done(result):
            return bytes(result)
        case Broken(cause, line):
            raise ProblemError(cause[:_MAX_CAUSE], line)
        case Wanted() as wanted:
            return wanted
        case cause:
            raise SandboxError(cause[:_MAX_CAUSE])
