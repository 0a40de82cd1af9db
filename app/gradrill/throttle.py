"""Rate limits, kept in this process's memory."""

import math
import time

from limits import RateLimitItem
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from gradrill.errors import TooOften


class Throttle:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, limit: RateLimitItem, what: str, *who: str) -> None:
        """Count one more of `what`, refusing it if that is one too many."""
        if not self._limiter.hit(limit, what, *who):
            raise self._refusal(limit, what, *who)

    def check(self, limit: RateLimitItem, what: str, *who: str) -> None:
        if not self._limiter.test(limit, what, *who):
            raise self._refusal(limit, what, *who)

    def forget(self, limit: RateLimitItem, what: str, *who: str) -> None:
        self._limiter.clear(limit, what, *who)

    def _refusal(self, limit: RateLimitItem, what: str, *who: str) -> TooOften:
        reset = self._limiter.get_window_stats(limit, what, *who).reset_time
        wait, minutes = max(math.ceil(reset - time.time()), 1), limit.get_expiry() // 60
        period = "a minute" if minutes == 1 else f"in {minutes} minutes"
        return TooOften(
            f"Too many {what}: the limit is {limit.amount} {period}. Try again in {wait} s.",
            {"Retry-After": str(wait)},
        )
