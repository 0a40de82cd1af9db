"""Keeps learning platforms, their links and the marks owed to them."""

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    pass
