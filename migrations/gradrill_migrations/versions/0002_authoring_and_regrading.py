"""Problems that instructors own, their checks, and regrades."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_reference("problems", "owner_id", "VARCHAR", "accounts")
    op.add_column("problems", sa.Column("latest", sa.Integer(), nullable=False, server_default="0"))
    op.add_column(
        "problems", sa.Column("audience", sa.String(), nullable=False, server_default="everyone")
    )
    op.add_column(
        "problems", sa.Column("retired", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE problems SET retired = published IS NULL, "
        "latest = (SELECT max(number) FROM versions WHERE versions.slug = problems.slug)"
    )
    op.create_table(
        "checks",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("publish_to", sa.String(), nullable=True),
        sa.Column("report", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_checks_version_id"),
        sa.PrimaryKeyConstraint("version_id", name="pk_checks"),
    )
    op.create_table(
        "regrades",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_regrades_version_id"),
        sa.PrimaryKeyConstraint("id", name="pk_regrades"),
    )
    op.create_table(
        "proposals",
        sa.Column("regrade_id", sa.String(), nullable=False),
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("reworded", sa.Boolean(), nullable=False),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("marking", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["regrade_id"], ["regrades.id"], name="fk_proposals_regrade_id"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_proposals_attempt_id"),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_proposals_version_id"),
        sa.PrimaryKeyConstraint("regrade_id", "attempt_id", name="pk_proposals"),
    )
    op.create_index("ix_attempts_version_id", "attempts", ["version_id"])
    op.add_column("attempts", sa.Column("regrade_reason", sa.String(), nullable=True))
    op.add_column("gradings", sa.Column("reason", sa.String(), nullable=True))
    _add_reference("gradings", "version_id", "INTEGER", "versions")
    op.execute(
        "UPDATE gradings SET version_id = (SELECT attempts.version_id FROM attempts "
        "JOIN submissions ON submissions.attempt_id = attempts.id "
        "WHERE submissions.id = gradings.submission_id)"
    )


def _add_reference(table: str, column: str, kind: str, target: str) -> None:
    # Alembic would rebuild the table, which SQLite refuses while other rows refer to it.
    op.execute(
        f"ALTER TABLE {table} ADD COLUMN {column} {kind} "
        f"CONSTRAINT fk_{table}_{column} REFERENCES {target} (id)"
    )
