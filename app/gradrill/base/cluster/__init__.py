"""Grading on other hosts: each job is a Celery task, on Redis. Nothing here knows the database."""
