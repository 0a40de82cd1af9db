"""Courses, rosters, marked work, and the summaries behind the gradebook and insight."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "courses",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("time_zone", sa.String(), nullable=False),
        sa.Column("join_code", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_courses"),
        sa.UniqueConstraint("join_code", name="uq_courses_join_code"),
    )
    op.create_table(
        "assignments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("opens_at", sa.DateTime(), nullable=False),
        sa.Column("closes_at", sa.DateTime(), nullable=False),
        sa.Column("over_at", sa.DateTime(), nullable=False),
        sa.Column("show_marks", sa.String(), nullable=False),
        sa.Column("show_solutions", sa.String(), nullable=False),
        sa.Column("time_limit_seconds", sa.Integer(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=True),
        sa.Column("retry_penalty", sa.Double(), nullable=False),
        sa.Column("late_until", sa.DateTime(), nullable=True),
        sa.Column("late_credit", sa.Double(), nullable=False),
        _refers("assignments", "course_id", "courses.id"),
        sa.PrimaryKeyConstraint("id", name="pk_assignments"),
    )
    op.create_index("ix_assignments_course_id", "assignments", ["course_id"])
    op.create_table(
        "members",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=True),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=True),
        sa.Column("identifiers", sa.JSON(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("extra_time", sa.Double(), nullable=False),
        sa.Column("mail_due", sa.DateTime(), nullable=True),
        sa.Column("mail_outcome", sa.String(), nullable=False),
        _refers("members", "account_id", "accounts.id"),
        _refers("members", "course_id", "courses.id"),
        sa.PrimaryKeyConstraint("id", name="pk_members"),
        sa.UniqueConstraint("course_id", "account_id", name="uq_members_course_id_account_id"),
    )
    op.create_index("ix_members_account_id", "members", ["account_id"])
    op.create_index("ix_members_mail_due", "members", ["mail_due"])
    op.create_table(
        "extensions",
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=True),
        sa.Column("until", sa.DateTime(), nullable=True),
        _refers("extensions", "assignment_id", "assignments.id"),
        _refers("extensions", "member_id", "members.id"),
        sa.PrimaryKeyConstraint("assignment_id", "member_id", name="pk_extensions"),
    )
    op.create_table(
        "invitations",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        _refers("invitations", "member_id", "members.id"),
        sa.PrimaryKeyConstraint("digest", name="pk_invitations"),
    )
    op.create_index("ix_invitations_member_id", "invitations", ["member_id"])
    op.create_table(
        "overrides",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("by_id", sa.String(), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        _refers("overrides", "assignment_id", "assignments.id"),
        _refers("overrides", "by_id", "accounts.id"),
        _refers("overrides", "member_id", "members.id"),
        sa.PrimaryKeyConstraint("id", name="pk_overrides"),
    )
    op.create_index(
        "ix_overrides_assignment_id_member_id", "overrides", ["assignment_id", "member_id"]
    )
    op.create_table(
        "practice_problems",
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        _refers("practice_problems", "course_id", "courses.id"),
        _refers("practice_problems", "slug", "problems.slug"),
        sa.PrimaryKeyConstraint("course_id", "slug", name="pk_practice_problems"),
    )
    op.create_table(
        "set_problems",
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("marks", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        _refers("set_problems", "assignment_id", "assignments.id"),
        _refers("set_problems", "slug", "problems.slug"),
        _refers("set_problems", "version_id", "versions.id"),
        sa.PrimaryKeyConstraint("assignment_id", "place", "slug", name="pk_set_problems"),
    )
    op.create_table(
        "first_tries",
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("parts", sa.String(), nullable=False),
        sa.Column("traits", sa.String(), nullable=False),
        _refers("first_tries", "attempt_id", "attempts.id"),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_first_tries"),
    )
    op.create_index("ix_first_tries_assignment_id", "first_tries", ["assignment_id"])
    op.create_table(
        "misses",
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("part", sa.String(), nullable=False),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("submission_id", sa.String(), nullable=False),
        _refers("misses", "attempt_id", "attempts.id"),
        sa.PrimaryKeyConstraint("attempt_id", "part", "named", "label", name="pk_misses"),
    )
    op.create_index(
        "ix_misses_assignment_id_named_slug_part_label_account_id",
        "misses",
        ["assignment_id", "named", "slug", "part", "label", "account_id"],
    )
    op.create_table(
        "results",
        sa.Column("attempt_id", sa.String(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("unsettled", sa.String(), nullable=True),
        sa.Column("improvements", sa.JSON(), nullable=False),
        _refers("results", "account_id", "accounts.id"),
        _refers("results", "assignment_id", "assignments.id"),
        _refers("results", "attempt_id", "attempts.id"),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_results"),
    )
    op.create_index(
        "ix_results_assignment_id_account_id", "results", ["assignment_id", "account_id"]
    )
    op.add_column(
        "attempts", sa.Column("withheld", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for name in ("reopened", "released"):
        op.add_column(
            "exams", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    # Alembic would rebuild the tables, which SQLite refuses while other rows refer to them.
    for table in ("attempts", "exams", "regrades"):
        op.execute(
            f"ALTER TABLE {table} ADD COLUMN assignment_id VARCHAR "
            f"CONSTRAINT fk_{table}_assignment_id REFERENCES assignments (id)"
        )
    op.create_index("ix_exams_assignment_id", "exams", ["assignment_id"])
    op.create_index(
        "ix_attempts_assignment_id_account_id_place",
        "attempts",
        ["assignment_id", "account_id", "place"],
        unique=True,
    )


def _refers(table: str, column: str, other: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [other], name=f"fk_{table}_{column}")
