from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.accounts.permissions import ON_THE_SITE, Permission, Role
from gradrill.base.database import Base, new_id, now

Purpose = Literal["api", "session", "password", "reset"]


class Account(Base):
    __tablename__ = "accounts"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    email: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role] = mapped_column(String)
    password_hash: Mapped[str | None]
    # By whoever typed this address, until the server's operator says that they know who did.
    signed_up: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)

    def can(self, permission: Permission) -> bool:
        return permission in ON_THE_SITE[self.role]


class Token(Base):
    """A secret that stands for an account, for one purpose. Only its hash is kept."""

    __tablename__ = "tokens"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    purpose: Mapped[Purpose] = mapped_column(String)
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]

    account: Mapped[Account] = relationship()
