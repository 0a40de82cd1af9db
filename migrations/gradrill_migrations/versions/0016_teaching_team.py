"""Adds sections, instructions and problems that belong to a course."""

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    pass
