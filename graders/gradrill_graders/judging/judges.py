"""The judges that are kept warm."""

import secrets
import threading
from dataclasses import dataclass

from gradrill_graders.files.shelf import Folder
from gradrill_graders.sandbox.child import Child


def random_seed() -> int:
    return secrets.randbits(63)


@dataclass(eq=False)
class Judge:
    """It serves one version of one problem, and one job at a time."""

    source: str
    child: Child
    folder: Folder | None = None  # which it works in
    given: Folder | None = None  # which its students' processes work in
    has_run_code: bool = False


class IdleJudges:
    """Past `limit` of them, the one longest unused is stopped. Safe to share between threads."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._judges: list[Judge] = []  # the most recently used is last
        self._lock = threading.Lock()

    def take(self, source: str, *, leave: int = 0) -> Judge | None:
        with self._lock:
            for judge in [judge for judge in reversed(self._judges) if judge.source == source][
                leave:
            ]:
                self._judges.remove(judge)
                if judge.child.is_idle():
                    return judge
                judge.child.stop()
        return None

    def put_back(self, judge: Judge) -> None:
        judge.child.output.take()
        with self._lock:
            self._judges.append(judge)
            if len(self._judges) > self._limit:
                self._judges.pop(0).child.stop()

    def close(self) -> None:
        with self._lock:
            while self._judges:
                self._judges.pop().child.stop()
