"""Adds sections, instructions, access codes and problems that belong to a course."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    sections = op.create_table(
        "sections",
        sa.Column("id", sa.String(), nullable=False),
        _naming("sections", "course_id", "courses.id"),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sections"),
        sa.UniqueConstraint("course_id", "name", name="uq_sections_course_id_name"),
    )
    section_members = op.create_table(
        "section_members",
        _naming("section_members", "member_id", "members.id"),
        _naming("section_members", "section_id", "sections.id"),
        sa.PrimaryKeyConstraint("member_id", "section_id", name="pk_section_members"),
    )
    op.create_index("ix_section_members_section_id", "section_members", ["section_id"])
    op.create_table(
        "section_dates",
        _naming("section_dates", "assignment_id", "assignments.id"),
        _naming("section_dates", "section_id", "sections.id"),
        sa.Column("opens_at", sa.DateTime(), nullable=True),
        sa.Column("closes_at", sa.DateTime(), nullable=False),
        sa.Column("late_until", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("assignment_id", "section_id", name="pk_section_dates"),
    )
    op.create_table(
        "added_times",
        _naming("added_times", "assignment_id", "assignments.id"),
        _naming("added_times", "member_id", "members.id"),
        sa.Column("seconds", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("assignment_id", "member_id", name="pk_added_times"),
    )
    op.create_table(
        "course_problems",
        _naming("course_problems", "course_id", "courses.id"),
        _naming("course_problems", "slug", "problems.slug"),
        sa.PrimaryKeyConstraint("course_id", "slug", name="pk_course_problems"),
    )
    op.add_column(
        "assignments", sa.Column("instructions", sa.String(), nullable=False, server_default="")
    )
    op.add_column("assignments", sa.Column("access_code", sa.String(), nullable=True))
    op.drop_index("ix_exams_assignment_id", "exams")
    op.create_index("ix_exams_assignment_id_account_id", "exams", ["assignment_id", "account_id"])
    few = sa.text("unsettled IS NOT NULL")
    op.create_index(
        "ix_results_assignment_id_unsettled",
        "results",
        ["assignment_id", "unsettled"],
        sqlite_where=few,
        postgresql_where=few,
    )
    _from_rosters(sections, section_members)


def _naming(table: str, column: str, other: str) -> sa.Column[str]:
    key = sa.ForeignKey(other, name=f"fk_{table}_{column}")
    return sa.Column(column, sa.String(), key, nullable=False)


def _from_rosters(sections: sa.Table, section_members: sa.Table) -> None:
    """Students get the sections that their rosters gave. Assistants go on seeing everyone."""
    query = sa.text("SELECT id, course_id, identifiers FROM members WHERE role = 'student'")
    made: dict[tuple[str, str], dict[str, str]] = {}
    pairs = set()
    for id, course_id, known in op.get_bind().execute(query.columns(identifiers=sa.JSON)):
        for listed in known.get("section", "").split(";"):
            if name := " ".join(listed.split()):
                new = {"id": secrets.token_hex(10), "course_id": course_id, "name": name}
                pairs.add((id, made.setdefault((course_id, name.casefold()), new)["id"]))
    op.bulk_insert(sections, list(made.values()))
    op.bulk_insert(section_members, [{"member_id": m, "section_id": s} for m, s in pairs])
