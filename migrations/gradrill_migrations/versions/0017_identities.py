"""Adds identities from other systems, sign-in providers, and accounts with no email address."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def _text(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String(), nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("accounts", sa.Column("name", sa.String(), nullable=False, server_default=""))
    _let_email_be_null()
    op.create_table(
        "identities",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column(
            "account_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=False, index=True
        ),
        *_text("issuer", "subject", "source", "name"),
        sa.Column("email", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("issuer", "subject", name="uq_identities_issuer_subject"),
    )
    op.create_table(
        "providers",
        sa.Column("id", sa.String(), primary_key=True),
        *_text("name", "issuer", "client_id", "client_secret", "domain"),
        sa.Column("endpoints", sa.JSON(), nullable=False),
        sa.UniqueConstraint("issuer", name="uq_providers_issuer"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("provider_id", sa.String(), sa.ForeignKey("providers.id"), nullable=False),
        sa.Column(
            "account_id",
            sa.String(),
            sa.ForeignKey("accounts.id", ondelete="CASCADE"),
            nullable=True,
        ),
        *_text("aim", "next"),
        sa.Column("person", sa.JSON(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
    )


def _let_email_be_null() -> None:
    """On SQLite, to rebuild the table would delete the rows that refer to it.

    Its manual has this way to drop a NOT NULL, in the last section of "ALTER TABLE".
    """
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        op.alter_column("accounts", "email", nullable=True)
        return
    run = connection.exec_driver_sql
    version = run("PRAGMA schema_version").scalar_one()
    run("PRAGMA writable_schema = ON")
    run(
        "UPDATE sqlite_master SET sql = replace(sql, 'email VARCHAR NOT NULL', 'email VARCHAR') "
        "WHERE type = 'table' AND name = 'accounts'"
    )
    run(f"PRAGMA schema_version = {version + 1}")
    run("PRAGMA writable_schema = RESET")
