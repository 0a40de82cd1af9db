"""What a running server lends to its use cases."""

from dataclasses import dataclass

from limits import RateLimitItemPerMinute

from gradrill.base.database import Database
from gradrill.base.settings import Settings
from gradrill.base.tasks import LongTasks
from gradrill.base.threads import FairThreads
from gradrill.base.throttle import Throttle
from gradrill_graders.judging.grader import Grader


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    throttle: Throttle
    grader: Grader
    # Authors' unchecked code runs apart from students' grading.
    preview_grader: Grader
    preview_threads: FairThreads
    tasks: LongTasks

    def count(self, what: str, account_id: str) -> None:
        """One more of something that an account may do as often as it may submit."""
        limit = RateLimitItemPerMinute(self.settings.submissions_per_minute)
        self.throttle.count(limit, what, account_id)
