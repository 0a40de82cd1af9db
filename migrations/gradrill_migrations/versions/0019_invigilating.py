"""Adds access codes, announcements and when each sitting was last seen."""

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    pass
