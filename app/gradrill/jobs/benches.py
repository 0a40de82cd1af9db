"""Where a server's jobs are done."""

from gradrill.settings import Settings
from gradrill_graders.bench import LOW_PRIORITY, LocalBench
from gradrill_graders.grader import Bench


def background_bench(settings: Settings) -> Bench:
    """For work that gives way to students' grading. It starts nothing until it is used."""
    return LocalBench(niceness=LOW_PRIORITY)
