"""What the web side and the workers agree on."""

from typing import Literal, NamedTuple, Self

from celery import Celery
from msgspec import Struct
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

# Each has its own queue and slots. "quick" runs no student's code, and never waits behind any.
Lane = Literal["marking", "quick", "background"]

TASK = "gradrill.job"
ANY_WORKER = "gradrill:workers"
BEAT_SECONDS = 1
ALIVE_SECONDS = 3  # how long a worker's signs of life outlast it
KEEP_SECONDS = 30  # and a job, its reply or a queue, once nobody is waiting for it
_SOCKET_SECONDS = 5


class Keys(NamedTuple):
    waiting: str
    running: str
    reply: str

    @classmethod
    def of(cls, id: str) -> Self:
        return cls(*(f"gradrill:{state}:{id}" for state in cls._fields))


class Unfit(Struct, tag=True):
    """A reply besides a judge's own: the worker's sandbox failed."""

    message: str


def queue_of(lane: Lane) -> str:
    return f"gradrill.{lane}"


def connect(url: str, seconds: float = _SOCKET_SECONDS) -> Redis:
    return Redis.from_url(
        url,
        socket_timeout=seconds,
        socket_connect_timeout=min(seconds, BEAT_SECONDS),
        retry=Retry(NoBackoff(), 0),
        max_connections=10_000,  # threads are what bounds them
    )


def celery_app(url: str) -> Celery:
    app = Celery("gradrill", broker=url, set_as_current=False, fixups=[])
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        worker_enable_remote_control=False,
        # The web side notices what is lost, so Celery need neither acknowledge nor retry.
        task_publish_retry=False,
        broker_connection_retry=False,
        broker_connection_retry_on_startup=False,
        worker_prefetch_multiplier=0,
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "max_retries": 0,
            "socket_timeout": _SOCKET_SECONDS,
            "socket_connect_timeout": BEAT_SECONDS,
            "socket_keepalive": True,
        },
    )
    return app
