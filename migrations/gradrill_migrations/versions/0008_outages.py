"""Records when the server was not serving, and lets drafts be merged part by part."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("stopped", "handed_over"):
        op.add_column(
            "exams", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("exams", sa.Column("interrupted_at", sa.DateTime(), nullable=True))
    op.create_table(
        "heartbeats",
        sa.Column("process", sa.String(), primary_key=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    assignment = sa.ForeignKey("assignments.id", ondelete="CASCADE")
    op.create_table(
        "outages",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("assignment_id", sa.String(), assignment, nullable=False, index=True),
        sa.Column("began_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.Column("decision", sa.String(), nullable=True),
    )
    attempt = sa.ForeignKey("attempts.id", ondelete="CASCADE")
    op.create_table(
        "draft_states",
        sa.Column("attempt_id", sa.String(), attempt, primary_key=True),
        sa.Column("edits", sa.JSON(), nullable=False),
        sa.Column("sender", sa.String(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("held", sa.JSON(), nullable=False),
        sa.Column("held_at", sa.DateTime(), nullable=True),
    )
