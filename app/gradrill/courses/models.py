from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.accounts.permissions import IN_A_COURSE, OF_THE_OWNER, CourseRole, Permission
from gradrill.base.database import Base, new_id, now

Status = Literal["invited", "enrolled", "joined", "removed"]


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    title: Mapped[str]
    time_zone: Mapped[str]
    join_code: Mapped[str | None] = mapped_column(unique=True)  # None while the link is closed
    archived: Mapped[bool] = mapped_column(default=False)  # and so can only be read
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Section(Base):
    """A part of a class, which may have its own assistants and its own dates."""

    __tablename__ = "sections"
    __table_args__ = (UniqueConstraint("course_id", "name"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"))
    name: Mapped[str]


class SectionMember(Base):
    """A student or an assistant may be in any number of sections."""

    __tablename__ = "section_members"

    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"), primary_key=True)
    section_id: Mapped[str] = mapped_column(ForeignKey("sections.id"), primary_key=True, index=True)

    section: Mapped[Section] = relationship(lazy="joined", innerjoin=True)


class Member(Base):
    """A place in a course. Work belongs to the account, so it outlasts any change to this."""

    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("course_id", "account_id"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"))
    account_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    role: Mapped[CourseRole] = mapped_column(String, default="student")
    is_owner: Mapped[bool] = mapped_column(default=False)  # of one instructor in each course
    name: Mapped[str]
    email: Mapped[str | None]
    identifiers: Mapped[dict[str, str]] = mapped_column(default=dict)  # in other systems
    # By an instructor. If not, the name and address are whatever the student typed.
    listed: Mapped[bool] = mapped_column(default=True)
    removed: Mapped[bool] = mapped_column(default=False)
    extra_time: Mapped[float] = mapped_column(default=1.0)
    mail_due: Mapped[datetime | None] = mapped_column(index=True)  # to send an invitation
    mail_outcome: Mapped[str] = mapped_column(default="")

    course: Mapped[Course] = relationship()
    in_sections: Mapped[list[SectionMember]] = relationship(cascade="all, delete-orphan")

    @property
    def section_ids(self) -> set[str]:
        return {row.section_id for row in self.in_sections}

    @property
    def sections(self) -> list[str]:
        """Their names."""
        return sorted(row.section.name for row in self.in_sections)

    def can(self, permission: Permission) -> bool:
        as_owner = self.is_owner and permission in OF_THE_OWNER
        return not self.removed and (as_owner or permission in IN_A_COURSE[self.role])

    @property
    def status(self) -> Status:
        if self.removed:
            return "removed"
        return "joined" if not self.listed else "enrolled" if self.account_id else "invited"


class Invitation(Base):
    """Only its hash is kept. A place may have several, and claiming it uses them all up."""

    __tablename__ = "invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"), index=True)
    expires_at: Mapped[datetime]


class PracticeProblem(Base):
    """A private problem that a course's students may practise, unless it is in marked work."""

    __tablename__ = "practice_problems"

    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), primary_key=True)
    slug: Mapped[str] = mapped_column(ForeignKey("problems.slug"), primary_key=True)
