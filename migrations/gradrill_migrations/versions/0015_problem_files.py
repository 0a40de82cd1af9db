"""Keeps the files of each version of a problem."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "stored_files",
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("picture", sa.String(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "file_pieces",
        _digest(primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "added_files",
        sa.Column("account_id", sa.String(), sa.ForeignKey("accounts.id"), primary_key=True),
        _digest(primary_key=True, index=True),
        sa.Column("added_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "version_files",
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), primary_key=True),
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("role", sa.String(), nullable=False),
        _digest(index=True),
    )


def _digest(*, primary_key: bool = False, index: bool = False) -> sa.Column[str]:
    stored = sa.ForeignKey("stored_files.digest")
    return sa.Column(
        "digest", sa.String(), stored, nullable=False, primary_key=primary_key, index=index
    )
