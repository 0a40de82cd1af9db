"""How servers, workers and the rate limits reach Redis, and what they agree on."""

import os
from typing import Any, cast

from celery import Celery
from celery.backends.redis import RedisBackend
from kombu.utils.url import as_url
from msgspec import Struct
from redis import ConnectionPool, Redis
from redis.connection import parse_url

from gradrill_graders.sandbox import SandboxError

TASK = "gradrill.do"
MARKING, QUICK, BACKGROUND = "gradrill.marking", "gradrill.quick", "gradrill.background"
ANY_WORKER = "gradrill:workers"
SENT = "gradrill:sent:{}"  # by task, since Celery cannot tell one that waits from one that is lost
# Jobs in hand, and when each was taken. By default, every Celery application shares these keys.
HELD, HELD_SINCE = "gradrill:held", "gradrill:held-since"
FILE = "gradrill:file:{}"  # by digest: the pieces of a problem's file, on their way to a worker
PROBE = "gradrill:probe"  # written to learn whether there is room
FULL = "The broker is full. Give Redis more memory, or remove what else it holds."
KEEP_SECONDS = 20  # how long anything stays in Redis once nobody is looking after it

_ADDRESS = ("host", "port", "username", "password", "db")
_TLS = ("ssl_cert_reqs", "ssl_check_hostname", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


class Wanted(Struct, tag=True):
    """A worker's reply to a job whose files it has yet to be sent."""

    digests: list[str]


def connect(url: str, seconds: float = 5) -> Redis:
    limits: Any = {"socket_timeout": seconds, "socket_connect_timeout": min(seconds, 1)}
    return Redis.from_pool(ConnectionPool(max_connections=10_000, **_read(url) | limits))


def celery_app(url: str) -> Celery:
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # Celery would prefer these to what it is told here
    options: Any = _read(url)
    app = Celery("gradrill", set_as_current=False, fixups=[])
    app.conf.update(
        gradrill_url=url,
        broker_url=as_url("redis", *map(options.get, _ADDRESS)),
        broker_use_ssl={name: options[name] for name in _TLS if name in options},
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": 5,
            "max_retries": 0,
            "priority_steps": [0],
            "unacked_key": HELD,
            "unacked_index_key": HELD_SINCE,
            "unacked_mutex_key": f"{HELD}-mutex",
            # Any worker puts back, within 2 s, what another has left unacknowledged for 10 s.
            "visibility_timeout": 10,
            "unacked_restore_interval": 2,
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": 5,
        },
        accept_content=["json"],
        result_backend=f"{__name__}:_Results",
        result_expires=KEEP_SECONDS,
        task_acks_late=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,  # so that no job waits in one worker while another is idle
        worker_enable_remote_control=False,
    )
    return app


class _Results(RedisBackend):
    def __init__(self, app: Celery, **options: Any) -> None:
        super().__init__(app=app, **options)
        self._url = app.conf.gradrill_url
        cast(Any, self)._pending_messages.maxsize = 1  # or it hoards results that came twice

    def _create_client(self, **_: Any) -> Redis:
        return connect(self._url)

    def exception_to_python(self, exc: Any) -> Any:
        return None  # Celery would build whichever exception a worker named


def _read(url: str) -> dict[str, Any]:
    """The one reading of the URL: redis-py's, with certificates checked unless it says not to."""
    try:
        options: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise SandboxError(f"GRADRILL_BROKER_URL cannot be read. {error}") from None
    known: tuple[str, ...] = _ADDRESS
    if url.startswith("rediss:"):
        known += (*_TLS, "connection_class")
        checks = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
        if checks not in ("required", "optional", "none"):
            raise SandboxError("In GRADRILL_BROKER_URL, ssl_cert_reqs must be required or none.")
        options = {"ssl_check_hostname": checks != "none"} | options | {"ssl_cert_reqs": checks}
    if unknown := options.keys() - known:
        raise SandboxError(f"GRADRILL_BROKER_URL cannot have the option {min(unknown)}.")
    return options
