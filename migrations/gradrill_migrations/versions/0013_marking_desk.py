"""Adds the marking desk and students' queries."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _owner(name: str, table: str, *, index: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.String(), key, nullable=False, index=index)


def _someone(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), sa.ForeignKey("accounts.id", ondelete="SET NULL"))


def upgrade() -> None:
    op.add_column("hand_marks", sa.Column("basis", sa.JSON(), nullable=True))
    op.create_table(
        "piles",
        sa.Column("id", sa.String(), primary_key=True),
        _owner("assignment_id", "assignments"),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("part", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("amendments", sa.JSON(), nullable=False),
        sa.UniqueConstraint(
            "assignment_id", "place", "slug", "part", name="uq_piles_assignment_id_place_slug_part"
        ),
    )
    op.create_table(
        "sheets",
        sa.Column("id", sa.String(), primary_key=True),
        _owner("pile_id", "piles"),
        _owner("attempt_id", "attempts"),
        _owner("account_id", "accounts"),
        _owner("submission_id", "submissions", index=True),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("likeness", sa.String(), nullable=False),
        sa.Column("apart", sa.Boolean(), nullable=False),
        sa.Column("wanted", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("comment", sa.String(), nullable=False),
        _someone("holder_id"),
        sa.Column("taken_at", sa.DateTime(), nullable=True),
        sa.Column("held_until", sa.DateTime(), nullable=True),
        sa.UniqueConstraint(
            "attempt_id", "pile_id", "digest", name="uq_sheets_attempt_id_pile_id_digest"
        ),
    )
    op.create_index("ix_sheets_pile_id_likeness", "sheets", ["pile_id", "likeness"])
    op.create_table(
        "sortings",
        _owner("attempt_id", "attempts"),
        sa.Column("grading_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("attempt_id"),
    )
    op.create_table(
        "queries",
        sa.Column("id", sa.String(), primary_key=True),
        _owner("attempt_id", "attempts", index=True),
        sa.Column("part", sa.String(), nullable=False),
        _owner("sheet_id", "sheets", index=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("reply", sa.String(), nullable=True),
        sa.Column("replied_at", sa.DateTime(), nullable=True),
        _someone("replier_id"),
    )
