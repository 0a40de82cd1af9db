"""Archived courses, accounts whose address nobody has vouched for, and a wish to be private."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_FLAGS = {"courses": "archived", "accounts": "signed_up", "problems": "going_private"}


def upgrade() -> None:
    for table, name in _FLAGS.items():
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    # How an account was made was not recorded, and any student with a password may have signed up.
    op.execute(
        "UPDATE accounts SET signed_up = TRUE WHERE role = 'student' AND password_hash IS NOT NULL"
    )
