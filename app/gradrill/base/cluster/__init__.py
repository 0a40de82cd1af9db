"""Grading on other hosts: Celery workers, reached through Redis. Nothing here knows the database.

A job's life, in keys that all expire by Redis's own clock:

1. The web side stores the job under `waiting`, and sends Celery a message with only its id.
2. A worker with a free slot swaps `waiting` for `running`, which it keeps alive. A second message
   with the same id finds nothing to do.
3. The worker swaps `running` for `reply`, a list on which the web side is blocked.

If none of the three exists, the worker died or Redis forgot. Jobs are pure, so it is sent again.
"""
