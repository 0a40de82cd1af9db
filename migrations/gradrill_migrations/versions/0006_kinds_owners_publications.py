"""Gives attempts a kind, courses an owner and overrides a share, and records publications."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _attempts()
    _owners()
    _overrides()
    _publications()
    op.add_column("proposals", sa.Column("points_before", sa.Double(), nullable=True))
    op.add_column("proposals", sa.Column("points_after", sa.Double(), nullable=True))


def _attempts() -> None:
    op.add_column(
        "attempts", sa.Column("kind", sa.String(), nullable=False, server_default="practice")
    )
    op.execute("""
        UPDATE attempts SET kind = CASE
            WHEN assignment_id IS NULL THEN 'mock' WHEN exam_id IS NULL THEN 'homework' ELSE 'exam'
        END WHERE assignment_id IS NOT NULL OR exam_id IS NOT NULL
    """)
    op.drop_index("ix_attempts_noted_account_id", "attempts")
    op.execute("ALTER TABLE attempts RENAME COLUMN noted TO summarised")
    op.create_index("ix_attempts_summarised_account_id", "attempts", ["summarised", "account_id"])
    # So that they are counted again: a fault that a later answer hid was taken for a final mark.
    op.execute("""
        UPDATE attempts SET summarised = false WHERE assignment_id IS NOT NULL AND id IN (
            SELECT attempt_id FROM submissions
            JOIN gradings ON submission_id = submissions.id WHERE verdict = 'fault'
        )
    """)


def _owners() -> None:
    """A course's creator had no invitation, and so has no identifier and at first no name."""
    op.add_column(
        "members", sa.Column("is_owner", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("""
        UPDATE members SET is_owner = true WHERE role = 'instructor' AND id = (
            SELECT first.id FROM members AS first JOIN accounts ON accounts.id = first.account_id
            WHERE first.course_id = members.course_id AND first.role = 'instructor'
                AND NOT first.removed
            ORDER BY CAST(first.identifiers AS TEXT) != '{}', first.name != '', accounts.created_at
            LIMIT 1
        )
    """)


def _overrides() -> None:
    op.add_column("overrides", sa.Column("out_of", sa.Double(), nullable=False, server_default="0"))
    op.execute("""
        UPDATE overrides SET out_of = coalesce((
            SELECT sum(marks)
            FROM (SELECT DISTINCT assignment_id, place, marks FROM set_problems) AS q
            WHERE q.assignment_id = overrides.assignment_id
                AND q.place = coalesce(overrides.place, q.place)
        ), 0)
    """)
    op.execute("UPDATE overrides SET out_of = points WHERE points > out_of")


def _publications() -> None:
    op.create_table(
        "publications",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("audience", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_publications"),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_publications_version_id"),
    )
    op.create_index("ix_publications_version_id", "publications", ["version_id"])
    # A version that was set or attempted must have been published. To whom is known only of the
    # present one, so no other of an instructor's is taken for public.
    op.execute("""
        INSERT INTO publications (version_id, audience)
        SELECT id, CASE WHEN owner_id IS NULL OR number = published THEN audience ELSE 'courses' END
        FROM versions JOIN problems ON problems.slug = versions.slug
        WHERE number = published
            OR id IN (SELECT version_id FROM set_problems UNION SELECT version_id FROM attempts)
        ORDER BY number = coalesce(published, 0), number
    """)
    op.execute("UPDATE problems SET audience = 'courses' WHERE published IS NULL AND NOT retired")
