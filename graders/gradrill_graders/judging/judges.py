"""The judges that are kept warm, and the seeds whose cases they have drawn ahead of need."""

import secrets
import threading
import time
from dataclasses import dataclass
from typing import Literal

from gradrill_graders.sandbox.child import Child

# A seed that was given out this long ago may never come back, so its judge can move on.
_BOOKED_SECONDS = 10


def random_seed() -> int:
    return secrets.randbits(63)


@dataclass(eq=False)
class Judge:
    """It serves one version of one problem, and one job at a time."""

    source: str
    child: Child
    state: Literal["idle", "working", "preparing"]
    can_prepare: bool | None = None  # not worth asking until it has run a student's code
    seed: int | None = None  # whose cases it holds, or is drawing
    booked_at: float | None = None  # when that seed was given out

    @property
    def has_fresh_seed(self) -> bool:
        return self.seed is not None and self.booked_at is None

    @property
    def is_booked(self) -> bool:
        return self.booked_at is not None and time.monotonic() - self.booked_at < _BOOKED_SECONDS


class WarmJudges:
    """Past `limit` idle judges, the one longest unused is stopped. Safe to share by threads."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._judges: list[Judge] = []  # the most recently used is last
        self._changed = threading.Condition()

    @property
    def working(self) -> int:
        with self._changed:
            return sum(judge.state == "working" for judge in self._judges)

    def add(self, judge: Judge) -> Judge:
        with self._changed:
            self._judges.append(judge)
        return judge

    def take(self, source: str, seed: int | None = None) -> Judge | None:
        """An idle judge: for choice the one that has this seed's cases, or else one with none."""
        with self._changed:
            judges = self._of(source)
            if holder := next((j for j in judges if seed is not None and j.seed == seed), None):
                # It has a start on any other judge, which would have to draw the same cases.
                self._changed.wait_for(lambda: holder.state != "preparing")
                holder.seed = holder.booked_at = None
                judges = self._of(source)
            idle = (judge for judge in judges if judge.state == "idle")
            for judge in sorted(idle, key=lambda j: (j is not holder, j.is_booked, bool(j.seed))):
                if judge.child.is_idle():
                    judge.state = "working"
                    return judge
                self.dismiss(judge)
        return None

    def book_seed(self, source: str) -> int | None:
        """A seed that has been prepared, and that nobody has been given."""
        with self._changed:
            for judge in self._of(source):
                if judge.has_fresh_seed:
                    judge.booked_at = time.monotonic()
                    return judge.seed
        return None

    def wants_seed(self, source: str) -> bool:
        with self._changed:
            judges = self._of(source)
            return (
                {judge.can_prepare for judge in judges} - {None} == {True}
                and not any(judge.has_fresh_seed for judge in judges)
                # More than this are booked only when submissions are queueing for a core.
                and sum(judge.is_booked for judge in judges) < 2
            )

    def take_to_prepare(self, source: str) -> Judge | None:
        """Never a problem's only judge, which a job may want at any moment."""
        with self._changed:
            judges = self._of(source)
            for judge in judges if len(judges) > 1 else ():
                if judge.state == "idle" and not judge.is_booked:
                    judge.state, judge.seed, judge.booked_at = "preparing", random_seed(), None
                    return judge
        return None

    def put_back(self, judge: Judge) -> None:
        judge.child.output.take()
        with self._changed:
            self._judges.remove(judge)
            self._judges.append(judge)
            judge.state = "idle"
            self._changed.notify_all()
            if (
                len(idle := [other for other in self._judges if other.state == "idle"])
                > self._limit
            ):
                self.dismiss(idle[0])

    def dismiss(self, judge: Judge) -> None:
        with self._changed:
            self._judges.remove(judge)
            judge.state = "idle"
            self._changed.notify_all()
        judge.child.stop()

    def close(self) -> None:
        with self._changed:
            for judge in [judge for judge in self._judges if judge.state == "idle"]:
                self.dismiss(judge)

    def _of(self, source: str) -> list[Judge]:
        return [judge for judge in reversed(self._judges) if judge.source == source]
