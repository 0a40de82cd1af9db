"""A worker: a Celery consumer for each lane, which hands jobs to that lane's threads.

A consumer asks for a message only while its lane has a free slot, so that no job waits here while
another worker is idle. Celery's own thread pool cannot do that on Redis without stalling.
"""

import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, cast

import msgspec
from celery.worker import WorkController, state
from redis import RedisError

from gradrill.base.cluster import protocol
from gradrill.base.cluster.protocol import (
    ALIVE_SECONDS,
    ANY_WORKER,
    BEAT_SECONDS,
    KEEP_SECONDS,
    Keys,
    Lane,
    Unfit,
)
from gradrill_graders.jobs import Broken, Done, Job, ProblemError
from gradrill_graders.judging.bench import LOW_PRIORITY, LocalBench
from gradrill_graders.judging.grader import Bench
from gradrill_graders.sandbox import SandboxError

_CLAIM = """
local job = redis.call('GETDEL', KEYS[1])
if job then redis.call('SET', KEYS[2], '', 'EX', ARGV[1]) end
return job
"""
_JOB: msgspec.json.Decoder[Job] = msgspec.json.Decoder(Job)

log = logging.getLogger(__name__)


def work(url: str, slots: int, stop: threading.Event) -> None:
    """Once told to stop, it takes no more jobs and finishes those in hand."""
    # It would announce a shutdown whenever the broker is lost.
    logging.getLogger("celery.worker.consumer.consumer").addFilter(
        lambda record: "broker_connection_retry" not in record.getMessage()
    )
    with closing(LocalBench()) as live, closing(LocalBench(niceness=LOW_PRIORITY)) as niced:
        live.start()
        lanes = [
            _Consumer(url, "marking", live, slots, stop),
            _Consumer(url, "quick", live, slots, stop),
            _Consumer(url, "background", niced, max(slots // 2, 2), stop),
        ]
        for lane in lanes:
            lane.start()
        log.info("The worker is ready, with %d slots", slots)
        redis, broken = protocol.connect(url), False
        while alive := [lane for lane in lanes if lane.is_alive()]:
            beat = redis.pipeline()
            if not stop.is_set() and alive != lanes:
                broken = True
                stop.set()
            if stop.is_set():
                cast(Any, state).should_stop = 0  # how Celery's own signal handlers end its loops
            else:
                for key in (ANY_WORKER, _own_key()):
                    beat.set(key, "", ex=ALIVE_SECONDS)
            for keys in (keys for lane in lanes for keys in lane.in_hand.copy()):
                beat.set(keys.running, "", ex=ALIVE_SECONDS)
            with suppress(RedisError):
                beat.execute()
            alive[0].join(BEAT_SECONDS / 2)
    if broken or not stop.is_set():
        raise SandboxError("A consumer of the worker's has failed.")


def is_working(url: str) -> bool:
    """Whether a worker on this host is in touch with the broker."""
    with suppress(RedisError):
        return bool(protocol.connect(url).exists(_own_key()))
    return False


def _own_key() -> str:
    return f"{ANY_WORKER}:{socket.gethostname()}"


class _Consumer(threading.Thread):
    def __init__(
        self, url: str, lane: Lane, bench: Bench, slots: int, stop: threading.Event
    ) -> None:
        super().__init__(name=lane)
        self.in_hand: set[Keys] = set()
        self._redis, self._celery = protocol.connect(url), protocol.celery_app(url)
        self._queue, self._bench, self._stopping = protocol.queue_of(lane), bench, stop
        self._threads = ThreadPoolExecutor(slots, lane)
        self._spare_slots = threading.Semaphore(slots - 1)

    def run(self) -> None:
        self._celery.set_current()

        @self._celery.task(name=protocol.TASK, shared=False)
        def take(id: str) -> None:
            self._take(Keys.of(id))

        # Celery would wait up to half a minute between its own attempts to connect again.
        while not self._stopping.is_set():
            with suppress(RedisError):
                self._redis.ping()
                self._consume()
                if not self._stopping.is_set():
                    log.warning("The %s queue lost the broker, and will connect again", self.name)
            time.sleep(BEAT_SECONDS / 5)
        self._threads.shutdown()

    def _consume(self) -> None:
        """Until the connection is lost, or Celery is told to stop."""
        controller: Any = WorkController
        controller(
            self._celery,
            queues=[self._queue],
            pool_cls="solo",
            use_eventloop=False,  # there can be only one in a process
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _take(self, keys: Keys) -> None:
        if job := self._redis.eval(_CLAIM, 2, keys.waiting, keys.running, ALIVE_SECONDS):
            self.in_hand.add(keys)
            self._threads.submit(self._do, keys, cast(bytes, job))
            self._spare_slots.acquire()

    def _do(self, keys: Keys, job: bytes) -> None:
        try:
            finish = self._redis.pipeline()
            finish.rpush(keys.reply, msgspec.json.encode(_reply(self._bench, job)))
            finish.expire(keys.reply, KEEP_SECONDS)
            finish.delete(keys.running)
            finish.execute()
        except RedisError:
            log.warning("A reply was lost, so its job will be sent again")
        finally:
            self.in_hand.discard(keys)
            self._spare_slots.release()


def _reply(bench: Bench, job: bytes) -> Done | Broken | Unfit:
    try:
        return Done(msgspec.Raw(bench.do(_JOB.decode(job))))
    except ProblemError as error:
        return Broken(error.message, error.line)
    except Exception as error:
        log.exception("A job could not be done")
        return Unfit(str(error) if isinstance(error, SandboxError) else "A worker failed.")
