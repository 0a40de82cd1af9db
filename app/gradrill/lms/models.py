from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.accounts.permissions import CourseRole
from gradrill.base import outbound
from gradrill.base.database import Base, Document, new_id, now
from gradrill.courses.models import Course, Member

# Whether the platform has taken any mark at all from us, for one student in one column.
Presence = Literal["absent", "unknown", "present"]


def _of(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")


class Platform(Base):
    """One institution's LMS. A subject is the same person under each of its registrations."""

    __tablename__ = "lti_platforms"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    addresses: Mapped[list[str]] = mapped_column(Document(list[str]))  # origins
    appoints: Mapped[bool]  # its instructors as the site's, who may write problems
    invitation: Mapped[str | None] = mapped_column(unique=True)  # the hash of a registration link
    invited_until: Mapped[datetime | None]

    registrations: Mapped[list["Registration"]] = relationship(
        back_populates="platform", cascade="all, delete-orphan", order_by="Registration.client_id"
    )

    @property
    def realm(self) -> str:
        """The issuer of its people's identities. Its own will not do, since Canvases share one."""
        return f"lti:{self.id}"


class Registration(Base):
    """What a platform knows Gradrill by. Open edX makes one for each component."""

    __tablename__ = "lti_registrations"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    platform_id: Mapped[str] = mapped_column(_of("lti_platforms"), index=True)
    issuer: Mapped[str]
    client_id: Mapped[str]
    authorisation_url: Mapped[str]
    token_url: Mapped[str]
    keys_url: Mapped[str]
    deployments: Mapped[list[str]] = mapped_column(Document(list[str]))  # with none, any will do
    # While it will take no marks:
    trouble: Mapped[str] = mapped_column(default="")
    failures: Mapped[int] = mapped_column(default=0)  # in a row
    paused_until: Mapped[datetime | None]

    platform: Mapped[Platform] = relationship(back_populates="registrations", lazy="joined")

    @property
    def origins(self) -> list[str]:
        """All that may be contacted on its behalf, or may frame the pages of a launch."""
        urls = self.authorisation_url, self.token_url, self.keys_url
        return sorted({*self.platform.addresses, *map(outbound.origin, urls)})


class SigningKey(Base):
    """Backups leave these out. A new one is made when there is none, and platforms fetch it."""

    __tablename__ = "lti_keys"

    id: Mapped[str] = mapped_column(primary_key=True)
    private: Mapped[str]  # PEM
    public: Mapped[dict[str, str]]  # JWK
    created_at: Mapped[datetime] = mapped_column(default=now)


class Launch(Base):
    """A token that has been spent, and what it said until its person has arrived."""

    __tablename__ = "lti_launches"

    id: Mapped[str] = mapped_column(primary_key=True)  # the hash of the ticket that their page has
    nonce: Mapped[str] = mapped_column(unique=True)
    registration_id: Mapped[str] = mapped_column(_of("lti_registrations"))
    message: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    is_bound: Mapped[bool]  # to the browser that began it, which may therefore be logged in
    expires_at: Mapped[datetime] = mapped_column(index=True)

    registration: Mapped[Registration] = relationship(lazy="joined")


class Connection(Base):
    """A course of ours, and the platform's course, or context, that it is."""

    __tablename__ = "lti_connections"
    __table_args__ = (UniqueConstraint("platform_id", "context"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    course_id: Mapped[str] = mapped_column(_of("courses"), unique=True)
    platform_id: Mapped[str] = mapped_column(_of("lti_platforms"))
    context: Mapped[str]
    title: Mapped[str]
    # The services that a launch has offered, and the registration under which it did.
    registration_id: Mapped[str | None] = mapped_column(
        ForeignKey("lti_registrations.id", ondelete="SET NULL")
    )
    roster_url: Mapped[str | None]
    columns_url: Mapped[str | None]
    read_due: Mapped[datetime] = mapped_column(default=now)
    read_at: Mapped[datetime | None]
    read_outcome: Mapped[str] = mapped_column(default="")

    course: Mapped[Course] = relationship(lazy="joined")
    platform: Mapped[Platform] = relationship(lazy="joined")
    registration: Mapped[Registration | None] = relationship()


class Seat(Base):
    """Who a member is on the platform."""

    __tablename__ = "lti_seats"
    __table_args__ = (UniqueConstraint("connection_id", "subject"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    connection_id: Mapped[str] = mapped_column(_of("lti_connections"))
    subject: Mapped[str]
    member_id: Mapped[str] = mapped_column(_of("members"), unique=True)
    role: Mapped[CourseRole | None] = mapped_column(String)  # as the platform last gave it
    has_left: Mapped[bool] = mapped_column(default=False)  # and was removed for that alone
    launched_at: Mapped[datetime | None]

    member: Mapped[Member] = relationship()


class Link(Base):
    """What staff have chosen here for a link to open, in place of what it asks for."""

    __tablename__ = "lti_links"

    connection_id: Mapped[str] = mapped_column(_of("lti_connections"), primary_key=True)
    link: Mapped[str] = mapped_column(primary_key=True)
    asked: Mapped[str]
    opens: Mapped[str]


class Column(Base):
    """Of the platform's gradebook. LTI calls it a line item."""

    __tablename__ = "lti_columns"
    __table_args__ = (UniqueConstraint("connection_id", "url"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    connection_id: Mapped[str] = mapped_column(_of("lti_connections"))
    registration_id: Mapped[str] = mapped_column(_of("lti_registrations"))
    url: Mapped[str]
    assignment_id: Mapped[str | None] = mapped_column(_of("assignments"), index=True)
    stopped: Mapped[str] = mapped_column(default="")  # why, if it takes nobody's mark
    # As they were last counted, for the administrator:
    waiting: Mapped[int] = mapped_column(default=0)
    failed: Mapped[int] = mapped_column(default=0)
    waiting_since: Mapped[datetime | None]

    registration: Mapped[Registration] = relationship(lazy="joined")


class Delivery(Base):
    """The last mark that was sent, or was about to be. It is stored first, in case we crash."""

    __tablename__ = "lti_deliveries"

    column_id: Mapped[str] = mapped_column(_of("lti_columns"), primary_key=True)
    seat_id: Mapped[str] = mapped_column(_of("lti_seats"), primary_key=True, index=True)
    points: Mapped[float | None]  # None takes back the mark before
    out_of: Mapped[int]
    stamp: Mapped[datetime]
    state: Mapped[Literal["waiting", "arrived", "refused"]] = mapped_column(String)
    presence: Mapped[Presence] = mapped_column(String)
    trouble: Mapped[str]
    tries: Mapped[int]
    retry_at: Mapped[datetime | None]
