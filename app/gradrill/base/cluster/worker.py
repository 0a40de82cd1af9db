"""A worker: one Celery worker for each queue, as threads that share this host's warm judges."""

import logging
import socket
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, takewhile
from typing import Any, ClassVar

import msgspec
from celery.worker import state
from kombu.asynchronous import set_event_loop
from kombu.transport import virtual
from kombu.transport.redis import Channel, QoS
from redis import OutOfMemoryError, Redis, RedisError

from gradrill.base.cluster import broker
from gradrill.base.cluster.broker import ANY_WORKER, BACKGROUND, KEEP_SECONDS, MARKING, QUICK
from gradrill_graders.files.shelf import SHELF, MissingFiles
from gradrill_graders.jobs import Broken, Done, Explain, Job, ProblemError
from gradrill_graders.judging.backend import LOW_PRIORITY, LocalBackend
from gradrill_graders.judging.places import MAX_SLOW, Places
from gradrill_graders.sandbox import SandboxError

_THIS_HOST = f"{ANY_WORKER}:{socket.gethostname()}"
_JOB: msgspec.json.Decoder[Job] = msgspec.json.Decoder(Job)
_BUNDLE = msgspec.json.Decoder(list[msgspec.Raw])
_ALONE = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}

log = logging.getLogger(__name__)


def work(url: str, slots: int, stop: threading.Event, *, warm_up: bool = False) -> None:
    """Once told to stop, it takes no more jobs and finishes those in hand."""
    warnings.filterwarnings("ignore", module="celery")  # they quote exceptions, and are not JSON
    for logger in map(logging.getLogger, ("celery", "kombu")):
        logger.handlers, logger.propagate = [_WithoutValues()], False
    redis, workers = broker.connect(url), dict[str, Any]()
    # Its loop asks again whether there is room, once it has been woken.
    places = Places(slots, on_slow=lambda: workers[MARKING].hub.call_soon(lambda: None))
    Channel.QoS, _Slots.places = _Slots, places
    with (
        SHELF.supplied_by(partial(_file, redis)),
        closing(LocalBackend(places=places)) as live,
        closing(LocalBackend(niceness=LOW_PRIORITY)) as niced,
    ):
        live.start()
        if warm_up:
            live.warm_up()

        def do_job(queue: str, job: Job) -> bytes:
            # An explanation pauses for the marking beside it, so it must share that backend.
            gives_way = isinstance(job, Explain) and job.background
            return (niced if queue == BACKGROUND and not gives_way else live).do(job)

        def do(task: Any, job: str) -> str | None:
            delivery = task.request.delivery_info
            if delivery["redelivered"]:  # Celery would go on for ever, so the server counts tries
                return None
            redis.expire(broker.HELD, KEEP_SECONDS)  # in case we die holding the job
            is_bundle = job.startswith("[")
            jobs = _BUNDLE.decode(job) if is_bundle else [job]
            replies = [_reply(partial(do_job, delivery["routing_key"]), each) for each in jobs]
            return msgspec.json.encode(replies if is_bundle else replies[0]).decode()

        threads = {MARKING: slots + MAX_SLOW, QUICK: slots, BACKGROUND: max(slots // 2, 2)}
        for queue, n in threads.items():
            app: Any = broker.celery_app(url)
            app.task(do, name=broker.TASK, bind=True, shared=False)
            app.set_default()  # where the pools' threads look the task up
            set_event_loop(None)  # or the three would share one
            options = {"pool": "threads", "concurrency": n, **_ALONE}
            workers[queue] = app.WorkController(queues=queue, **options)
        log.info("The worker is ready, with %d slots", slots)
        _run(list(workers.values()), redis, stop)


def is_working(url: str) -> bool:
    """Whether a worker on this host is in touch with the broker."""
    with suppress(RedisError):
        return bool(broker.connect(url).exists(_THIS_HOST))
    return False


def _run(workers: list[Any], redis: Redis, stop: threading.Event) -> None:
    threads, trouble = [threading.Thread(target=worker.start) for worker in workers], None
    for thread in threads:
        thread.start()
    while alive := [thread for thread in threads if thread.is_alive()]:
        if stop.is_set() or alive != threads:
            state.should_stop = 0  # type: ignore[assignment]  # as Celery's signal handlers do
        try:
            _beat(redis, connected=any(worker.consumer.connection for worker in workers))
            trouble = None
        except RedisError as error:
            if trouble != (trouble := str(error)):
                is_full = isinstance(error, OutOfMemoryError)
                log.warning(
                    "%s", broker.FULL if is_full else f"The broker is not answering. {error}"
                )
        alive[0].join(0.5)
    if not stop.is_set():
        raise SandboxError("One of the worker's queues has failed.")


def _beat(redis: Redis, *, connected: bool) -> None:
    beat = redis.pipeline()
    for key in (ANY_WORKER, _THIS_HOST) if connected else ():
        beat.set(key, "", ex=3)
    for key in (broker.HELD, MARKING, QUICK, BACKGROUND):
        beat.expire(key, KEEP_SECONDS)
    for held in list(state.requests.values()):
        beat.expire(broker.SENT.format(held.id), KEEP_SECONDS)
        # Celery goes by the age of a delivery alone, and would take a long job for a lost one.
        beat.zadd(broker.HELD_SINCE, {held.message.delivery_tag: time.time()}, xx=True)
    beat.execute()


def _file(redis: Redis, digest: str) -> Iterator[bytes] | None:
    """If it expires on the way it is cut short, and so is wanted again."""
    key = broker.FILE.format(digest)
    if not redis.expire(key, KEEP_SECONDS):
        return None
    pieces: Iterator[Any] = (redis.lindex(key, place) for place in count())
    return takewhile(bool, pieces)


def _reply(
    do: Callable[[Job], bytes], text: str | msgspec.Raw
) -> Done | Broken | broker.Wanted | str:
    try:
        return Done(msgspec.Raw(do(_JOB.decode(text))))
    except ProblemError as error:
        return Broken(error.message, error.line)
    except MissingFiles as missing:
        return broker.Wanted(list(missing.digests))
    except Exception as error:
        log.exception("A job could not be done")
        return str(error) if isinstance(error, SandboxError) else "A worker failed."


class _Slots(QoS):
    places: ClassVar[Places]

    def can_consume(self) -> bool:
        """Code that would only wait here for a place is left for another worker."""
        own: Any = self
        is_full = len(own._delivered) - len(own._dirty) >= self.places.capacity
        return super().can_consume() and not (is_full and MARKING in own.channel.active_queues)

    def ack(self, delivery_tag: Any) -> None:
        """Frees a job's slot even if Redis misses its acknowledgement, which kombu never would."""
        virtual.QoS.ack(self, delivery_tag)
        super().ack(delivery_tag)


class _WithoutValues(logging.Handler):
    """Celery's lines may quote a task's message, so only their fixed words are logged."""

    def emit(self, line: logging.LogRecord) -> None:
        log.log(line.levelno, "Celery's %s: %s", line.funcName, line.msg, exc_info=line.exc_info)
