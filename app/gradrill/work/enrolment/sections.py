"""Making sections by hand, and moving people between them."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, NotFound
from gradrill.courses import members
from gradrill.courses.models import Member, Section, SectionMember
from gradrill.courses.schemas import MovingIn, SectionOut
from gradrill.courses.sections import Sections, put_in, sections_of
from gradrill.courses.views import View
from gradrill.work.assignments.timing import retiming_members
from gradrill.work.models.assignments import Assignment, SectionDates
from gradrill.work.rules.places import of_course


def listed(session: Session, view: View) -> list[SectionOut]:
    """Those that the viewer may see."""
    counted = view.students.with_only_columns(SectionMember.section_id, func.count())
    counted = counted.join_from(Member, SectionMember).group_by(SectionMember.section_id)
    students, assistants = dict(session.execute(counted).all()), defaultdict(list)
    staff = members.members(view.viewer.course_id, "assistant").filter_by(removed=False)
    for assistant in members.by_name(session.scalars(members.with_sections(staff))):
        for id in assistant.section_ids:
            assistants[id].append(assistant.name)
    return [
        SectionOut.taking(s, students=students.get(s.id, 0), assistants=assistants[s.id])
        for s in view.choices(session)
    ]


def in_none(course_id: str) -> Select[Member]:
    """The students and assistants who are in no section."""
    present = members.everyone_in(course_id).filter_by(removed=False)
    return present.where(Member.role != "instructor", ~Member.in_sections.any())


def create(database: Database, account: Account, course_id: str, name: str) -> str:
    """Its id."""
    with database.writing() as session:
        return _managed(session, account, course_id).add(name).id


def rename(database: Database, account: Account, course_id: str, id: str, name: str) -> str:
    """Its id, since `id` may have been its old name."""
    with database.writing() as session:
        sections = _managed(session, account, course_id)
        sections.rename(section := sections.find(id), name)
        return section.id


def change_members(
    database: Database, account: Account, course_id: str, id: str, given: MovingIn
) -> str:
    """Its id. They stay in their other sections."""
    with database.writing() as session:
        section = _managed(session, account, course_id).find(id)
        joining, named = set(given.add), {*given.add, *given.remove}
        query = select(Member).filter_by(course_id=course_id).where(Member.id.in_(named))
        found = session.scalars(members.with_sections(query)).all()
        if len(found) != len(named):
            raise NotFound("This course has no member with one of those ids.")
        moves = {
            m: sections_of(m) | {section} if m.id in joining else sections_of(m) - {section}
            for m in found
        }
        _keep_limits(moves)
        move(session, course_id, moves)
        return section.id


def dissolve(database: Database, account: Account, course_id: str, id: str) -> None:
    """Its members stay in the course. Nobody's dates move, and nobody comes to see more."""
    with database.writing() as session:
        section = _managed(session, account, course_id).find(id)
        dated = Assignment.section_dates.any(SectionDates.section_id == section.id)
        if assignment := session.scalar(of_course(course_id).where(dated)):
            raise Conflict(
                f"“{section.name}” has its own dates in “{assignment.title}”. Clear those first."
            )
        assistants = members.members(course_id, "assistant").join(SectionMember)
        theirs = session.scalars(assistants.filter_by(section_id=section.id))
        _keep_limits({assistant: sections_of(assistant) - {section} for assistant in theirs})
        session.execute(delete(SectionMember).filter_by(section_id=section.id))
        session.execute(delete(Section).filter_by(id=section.id))


def move(session: Session, course_id: str, moves: Mapping[Member, set[Section]]) -> None:
    """Puts each in these sections and no others, and gives them those sections' dates."""
    if not (moving := [member for member, new in moves.items() if new != sections_of(member)]):
        return
    if any(member.role == "instructor" for member in moving):
        raise Conflict("An instructor is in no section, since they see them all.")
    reached = {section.id for member in moving for section in moves[member] ^ sections_of(member)}
    dated = Assignment.section_dates.any(SectionDates.section_id.in_(reached))
    with retiming_members(session, course_id, moving, dated):
        for member in moving:
            put_in(member, moves[member])


def _managed(session: Session, account: Account, course_id: str) -> Sections:
    members.place_in(session, account, course_id, "manage members")
    return Sections(session, course_id)


def _keep_limits(moves: Mapping[Member, set[Section]]) -> None:
    for member, new in moves.items():
        if member.role == "assistant" and member.in_sections and not new:
            raise Conflict(
                f"{member.name} assists in no other section, and would then see the whole class. "
                "Open them on the roster, and change their sections first."
            )
