"""The one rule on which students a member of staff may see, and so mark.

An instructor sees the whole class. So does an assistant who is in no section. Any other assistant
sees the students who share a section with them. Every list and every look-up asks a `View`.
"""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, func, select, true
from sqlalchemy.orm import QueryableAttribute, Session

from gradrill.accounts.models import Account
from gradrill.base.errors import NotFound
from gradrill.courses.members import members, memberships, place_in
from gradrill.courses.models import Course, Member, Section, SectionMember
from gradrill.courses.sections import Sections


@dataclass(frozen=True)
class View:
    viewer: Member
    limits: frozenset[str]  # the ids of the sections in view, or none for the whole class
    section: Section | None = None  # to which they have chosen to narrow it

    @classmethod
    def of(cls, viewer: Member) -> "View":
        is_limited = viewer.role != "instructor"
        return cls(viewer, frozenset(viewer.section_ids if is_limited else ()))

    @property
    def includes(self) -> ColumnElement[bool]:
        """Of a query on the course's members."""
        theirs = select(SectionMember.member_id).where(SectionMember.section_id.in_(self.limits))
        return Member.id.in_(theirs.correlate(None)) if self.limits else true()

    @property
    def students(self) -> Select[Member]:
        """Less those who have been removed, who are in no gradebook."""
        everyone = members(self.viewer.course_id, "student")
        return everyone.filter_by(removed=False).where(self.includes)

    def has(self, account_id: QueryableAttribute[str]) -> ColumnElement[bool]:
        """Of a query on the course's work: whether a row is that of one of `students`."""
        if self.limits:
            return account_id.in_(
                self.students.with_only_columns(Member.account_id).correlate(None)
            )
        gone = select(Member.account_id).filter_by(course_id=self.viewer.course_id, removed=True)
        return account_id.not_in(gone.where(Member.account_id.is_not(None)).correlate(None))

    def covers(self, member: Member) -> bool:
        """Even if they have been removed."""
        return not self.limits or not self.limits.isdisjoint(member.section_ids)

    def count(self, session: Session) -> int:
        return session.scalar(self.students.with_only_columns(func.count(Member.id))) or 0

    def choices(self, session: Session) -> list[Section]:
        """The sections to which the viewer may narrow it."""
        own, every = View.of(self.viewer).limits, Sections(session, self.viewer.course_id)
        return [section for section in every.in_order() if not own or section.id in own]


def view_of(session: Session, account: Account, course_id: str, section: str = "") -> View:
    """For one of the course's staff. `section` is the id or name of one to narrow it to."""
    view = View.of(place_in(session, account, course_id, "mark"))
    if not section:
        return view
    chosen = Sections(session, course_id).find(section)
    if view.limits and chosen.id not in view.limits:
        raise NotFound(f"You do not assist in the section “{chosen.name}”.")
    return View(view.viewer, frozenset([chosen.id]), chosen)


def may_mark(session: Session, account: Account, course_id: str, student_id: str) -> bool:
    """Whether this account may see the work that the student's account did in the course."""
    viewer = session.scalar(memberships(account.id).where(Course.id == course_id))
    return bool(viewer and viewer.can("mark") and is_in_view(session, viewer, student_id))


def is_in_view(session: Session, viewer: Member, account_id: str) -> bool:
    student = select(Member.id).filter_by(course_id=viewer.course_id, account_id=account_id)
    view = View.of(viewer)
    return not view.limits or bool(session.scalar(student.where(view.includes)))
