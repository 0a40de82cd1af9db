"""What a server counts for Prometheus. With several processes, the figures are of them all."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 60)

REQUESTS = Counter("gradrill_requests", "Requests answered", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "gradrill_request_seconds", "Time to answer a request", ["method", "route"], buckets=_SECONDS
)
VERDICTS = Counter("gradrill_verdicts", "Submissions graded", ["verdict"])
GRADING_SECONDS = Histogram(
    "gradrill_grading_seconds", "Time to grade a submission", buckets=_SECONDS
)
# Each process counts the whole database's, so the latest count is the right one.
PENDING = Gauge(
    "gradrill_pending_submissions", "Submissions not yet graded", multiprocess_mode="mostrecent"
)


def graded(verdict: str, seconds: float) -> None:
    VERDICTS.labels(verdict).inc()
    GRADING_SECONDS.observe(seconds)
