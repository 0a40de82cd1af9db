"""Keeps learning platforms, their links and the marks that they have been sent."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def _id() -> sa.Column[str]:
    return sa.Column("id", sa.String(), primary_key=True)


def _of(name: str, table: str, *, nullable: bool = False, **options: Any) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.String(), key, nullable=nullable, **options)


def _needed(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind()) for name in names]


def _create(table: str, *columns: sa.Column[Any], unique: list[list[str]] | None = None) -> None:
    constraints = [
        sa.UniqueConstraint(*names, name=f"uq_{table}_{'_'.join(names)}") for names in unique or []
    ]
    op.create_table(table, *columns, *constraints)


def upgrade() -> None:
    _create(
        "lti_platforms",
        _id(),
        *_needed(sa.String, "name"),
        *_needed(sa.JSON, "addresses"),
        *_needed(sa.Boolean, "appoints"),
        *_optional(sa.String, "invitation"),
        *_optional(sa.DateTime, "invited_until"),
        unique=[["invitation"]],
    )
    _create(
        "lti_registrations",
        _id(),
        _of("platform_id", "lti_platforms", index=True),
        *_needed(sa.String, "issuer", "client_id", "authorisation_url", "token_url", "keys_url"),
        *_needed(sa.JSON, "deployments"),
        *_needed(sa.String, "trouble"),
        *_needed(sa.Integer, "failures"),
        *_optional(sa.DateTime, "paused_until"),
        unique=[["issuer", "client_id"]],
    )
    _create(
        "lti_keys",
        _id(),
        *_needed(sa.String, "private"),
        *_needed(sa.JSON, "public"),
        *_needed(sa.DateTime, "created_at"),
    )
    _create(
        "lti_launches",
        _id(),
        *_needed(sa.String, "nonce"),
        _of("registration_id", "lti_registrations"),
        *_optional(sa.JSON, "message"),
        *_needed(sa.Boolean, "is_bound"),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
        unique=[["nonce"]],
    )
    _create(
        "lti_connections",
        _id(),
        _of("course_id", "courses"),
        _of("platform_id", "lti_platforms"),
        *_needed(sa.String, "context", "title"),
        sa.Column(
            "registration_id",
            sa.String(),
            sa.ForeignKey("lti_registrations.id", ondelete="SET NULL"),
        ),
        *_optional(sa.String, "roster_url", "columns_url"),
        *_needed(sa.DateTime, "read_due"),
        *_optional(sa.DateTime, "read_at"),
        *_needed(sa.String, "read_outcome"),
        unique=[["course_id"], ["platform_id", "context"]],
    )
    _create(
        "lti_seats",
        _id(),
        _of("connection_id", "lti_connections"),
        *_needed(sa.String, "subject"),
        _of("member_id", "members"),
        *_optional(sa.String, "role"),
        *_needed(sa.Boolean, "has_left"),
        *_optional(sa.DateTime, "launched_at"),
        unique=[["member_id"], ["connection_id", "subject"]],
    )
    _create(
        "lti_links",
        _of("connection_id", "lti_connections", primary_key=True),
        sa.Column("link", sa.String(), primary_key=True),
        *_needed(sa.String, "asked", "opens"),
    )
    _create(
        "lti_columns",
        _id(),
        _of("connection_id", "lti_connections"),
        _of("registration_id", "lti_registrations"),
        *_needed(sa.String, "url"),
        _of("assignment_id", "assignments", nullable=True, index=True),
        *_needed(sa.String, "stopped"),
        *_needed(sa.Integer, "waiting", "failed"),
        *_optional(sa.DateTime, "waiting_since"),
        unique=[["connection_id", "url"]],
    )
    _create(
        "lti_deliveries",
        _of("column_id", "lti_columns", primary_key=True),
        _of("seat_id", "lti_seats", primary_key=True, index=True),
        *_optional(sa.Double, "points"),
        *_needed(sa.Integer, "out_of"),
        *_needed(sa.DateTime, "stamp"),
        *_needed(sa.String, "state", "presence", "trouble"),
        *_needed(sa.Integer, "tries"),
        *_optional(sa.DateTime, "retry_at"),
    )
