"""Where a server's jobs are done: by workers if there is a broker, and otherwise on this host."""

from gradrill.base.settings import Settings
from gradrill_graders.judging.backend import LOW_PRIORITY, LocalBackend
from gradrill_graders.judging.grader import Backend

_LIVE_NICENESS = 3  # so that a rush of grading leaves the server time to save drafts


def live_backend(settings: Settings) -> Backend:
    """For what a student is waiting on."""
    return _backend(settings, background=False)


def background_backend(settings: Settings) -> Backend:
    """For work that gives way to students' grading. It starts nothing until it is used."""
    return _backend(settings, background=True)


def _backend(settings: Settings, *, background: bool) -> Backend:
    if not settings.broker_url:
        return LocalBackend(niceness=LOW_PRIORITY if background else _LIVE_NICENESS)

    from gradrill.base.cluster.backend import CeleryBackend  # which needs the `cluster` extra

    return CeleryBackend(str(settings.broker_url), background=background)
