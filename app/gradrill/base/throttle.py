"""Rate limits. They are shared through the broker, or with none answering, kept in memory."""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from limits import RateLimitItem
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter as Limiter

from gradrill.base.digests import digest_of
from gradrill.base.errors import TooOften

_TIMEOUT_SECONDS = 0.25  # it may be holding up the event loop
_REST_SECONDS = 5
_SWEEP_SECONDS = 60

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Throttle:
    def __init__(self, broker_url: str | None = None) -> None:
        self._own = Limiter(_Memory())
        self._shared = Limiter(_storage(broker_url)) if broker_url else None
        self._resting_until = 0.0

    def count(self, limit: RateLimitItem, what: str, *who: str) -> None:
        """Count one more of `what`, refusing it if that is one too many."""
        if not self._ask(Limiter.hit, limit, what, who):
            raise self._refusal(limit, what, who)

    def check(self, limit: RateLimitItem, what: str, *who: str) -> None:
        if not self._ask(Limiter.test, limit, what, who):
            raise self._refusal(limit, what, who)

    def forget(self, limit: RateLimitItem, what: str, *who: str) -> None:
        self._ask(Limiter.clear, limit, what, who)

    def _ask(
        self,
        question: Callable[[Limiter, RateLimitItem, str, str], Result],
        limit: RateLimitItem,
        what: str,
        who: tuple[str, ...],
    ) -> Result:
        key = digest_of(ascii(who))  # workers can read the broker
        if self._shared and time.monotonic() >= self._resting_until:
            try:
                return question(self._shared, limit, what, key)
            except StorageError:
                log.warning("The broker is not answering, so rate limits are kept in memory")
                self._resting_until = time.monotonic() + _REST_SECONDS
        return question(self._own, limit, what, key)

    def _refusal(self, limit: RateLimitItem, what: str, who: tuple[str, ...]) -> TooOften:
        reset = self._ask(Limiter.get_window_stats, limit, what, who).reset_time
        wait, minutes = max(math.ceil(reset - time.time()), 1), limit.get_expiry() // 60
        period = "a minute" if minutes == 1 else f"in {minutes} minutes"
        return TooOften(
            f"Too many {what}: the limit is {limit.amount} {period}. Try again in {wait} s.",
            {"Retry-After": str(wait)},
        )


class _Memory(MemoryStorage):
    """The library's own starts a thread, to sweep every key, for nearly every count."""

    STORAGE_SCHEME = []  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self._lock, self._swept = threading.RLock(), time.time()

    def incr(self, key: str, expiry: float, amount: int = 1) -> int:
        with self._lock:
            if (now := time.time()) - self._swept > _SWEEP_SECONDS:
                self._swept = now
                for each in list(self.expirations):
                    self.get(each)  # which forgets it, if it has expired
            count = self.storage[key] = self.get(key) + amount
            self.expirations.setdefault(key, now + expiry)
            return count

    def get(self, key: str) -> int:
        with self._lock:
            return super().get(key)


def _storage(url: str) -> RedisStorage:
    from gradrill.base.cluster.broker import connect  # which needs the `cluster` extra

    pool = connect(url, _TIMEOUT_SECONDS).connection_pool
    return RedisStorage(url, pool, key_prefix="gradrill:limits", wrap_exceptions=True)
