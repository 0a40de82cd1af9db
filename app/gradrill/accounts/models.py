from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, ForeignKey, String, UniqueConstraint, func
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.accounts.permissions import ON_THE_SITE, Permission, Role
from gradrill.base.database import Base, Document, new_id, now

Purpose = Literal["api", "session", "password", "reset"]
Aim = Literal["log in", "connect", "confirm"]


class Account(Base):
    __tablename__ = "accounts"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    email: Mapped[str | None] = mapped_column(unique=True)
    name: Mapped[str] = mapped_column(default="", server_default="")  # as another system gives it
    role: Mapped[Role] = mapped_column(String)
    password_hash: Mapped[str | None]
    # By whoever typed this address, until the server's operator says that they know who did.
    signed_up: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)

    def can(self, permission: Permission) -> bool:
        return permission in ON_THE_SITE[self.role]

    @hybrid_property
    def label(self) -> str:
        """What to call it on a page."""
        return self.email or self.name or f"Account {self.id[:8]}"

    @label.inplace.expression
    @classmethod
    def _label(cls) -> ColumnElement[str]:
        unnamed = "Account " + func.substr(cls.id, 1, 8, type_=String)
        return func.coalesce(cls.email, func.nullif(cls.name, ""), unnamed)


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


@dataclass(frozen=True)
class Person:
    """What another system says of someone."""

    issuer: str
    subject: str
    source: str  # that system's name
    name: str = ""
    email: str | None = None
    is_email_proved: bool = False


class Identity(Base):
    """A way into an account from another system."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    issuer: Mapped[str]
    subject: Mapped[str]
    source: Mapped[str]
    name: Mapped[str]
    email: Mapped[str | None]  # only ever shown
    created_at: Mapped[datetime] = mapped_column(default=now)


@dataclass(frozen=True)
class Endpoints:
    authorization: str
    token: str
    keys: str
    userinfo: str | None
    takes_basic: bool  # or else the client's secret goes in the form


class Provider(Base):
    """An OpenID Connect provider that an administrator has registered."""

    __tablename__ = "providers"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    issuer: Mapped[str] = mapped_column(unique=True)
    client_id: Mapped[str]
    client_secret: Mapped[str]
    domain: Mapped[str]  # of Google Workspace
    endpoints: Mapped[Endpoints] = mapped_column(Document(Endpoints), nullable=False)


class SignIn(Base):
    """A browser's visit to a provider, until it comes back."""

    __tablename__ = "sign_ins"

    id: Mapped[str] = mapped_column(primary_key=True)  # a digest of the secret in its cookie
    provider_id: Mapped[str] = mapped_column(ForeignKey("providers.id"))
    account_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"))
    aim: Mapped[Aim] = mapped_column(String)
    next: Mapped[str]
    # Once they are back, while they choose between an account with their address and a new one.
    person: Mapped[Person | None] = mapped_column(Document(Person))
    expires_at: Mapped[datetime] = mapped_column(index=True)

    provider: Mapped[Provider] = relationship(lazy="joined")
