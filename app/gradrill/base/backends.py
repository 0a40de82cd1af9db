"""Where a server's jobs are done: by workers if there is a broker, and otherwise on this host."""

from gradrill.base.settings import Settings
from gradrill_graders.judging.backend import LOW_PRIORITY, LocalBackend
from gradrill_graders.judging.grader import Backend
from gradrill_graders.judging.places import Places

_LIVE_NICENESS = 3  # so that a rush of grading leaves the server time to save drafts


def backend_for(settings: Settings, *, background: bool = False) -> Backend:
    """Work in the `background` gives way to students' grading. Nothing starts until it is used."""
    if not settings.broker_url:
        niceness = LOW_PRIORITY if background else _LIVE_NICENESS
        return LocalBackend(niceness=niceness, places=Places(settings.workers))

    from gradrill.base.cluster.backend import CeleryBackend  # which needs the `cluster` extra

    return CeleryBackend(str(settings.broker_url), background=background)
