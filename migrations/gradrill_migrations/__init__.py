"""Alembic migrations for the Gradrill database."""
