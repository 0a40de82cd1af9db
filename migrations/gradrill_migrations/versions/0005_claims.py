"""Lets several processes share the submissions that are pending, and finds recent reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("claimed_until", sa.DateTime(), nullable=True))
    op.add_column(
        "submissions", sa.Column("setbacks", sa.Integer(), nullable=False, server_default="0")
    )
    op.drop_index("ix_reviews_account_id_slug", "reviews")
    op.create_index("ix_reviews_account_id_slug_at", "reviews", ["account_id", "slug", "at"])
