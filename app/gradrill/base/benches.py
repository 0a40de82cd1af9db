"""Where a server's jobs are done: by workers if there is a broker, and otherwise on this host."""

from gradrill.base.settings import Settings
from gradrill_graders.judging.bench import LOW_PRIORITY, LocalBench
from gradrill_graders.judging.grader import Bench

_LIVE_NICENESS = 3  # so that a rush of grading leaves the server time to save drafts


def live_bench(settings: Settings) -> Bench:
    """For what a student is waiting on."""
    return _bench(settings, background=False)


def background_bench(settings: Settings) -> Bench:
    """For work that gives way to students' grading. It starts nothing until it is used."""
    return _bench(settings, background=True)


def _bench(settings: Settings, *, background: bool) -> Bench:
    if not settings.broker_url:
        return LocalBench(niceness=LOW_PRIORITY if background else _LIVE_NICENESS)

    from gradrill.base.cluster.bench import ClusterBench  # which needs the `cluster` extra

    return ClusterBench(str(settings.broker_url), background=background)
