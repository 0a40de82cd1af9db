"""A course's sections, and who is in them."""

import re
import unicodedata
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.database import new_id
from gradrill.base.errors import Conflict, Invalid, NotFound
from gradrill.courses.models import Member, Section, SectionMember

MAX_SECTIONS = 1000


class Sections:
    """All of one course's, which are found by id, or by name whatever its case and spacing."""

    def __init__(self, session: Session, course_id: str) -> None:
        self._session, self._course_id = session, course_id
        found = session.scalars(select(Section).filter_by(course_id=course_id)).all()
        self._by_id = {section.id: section for section in found}
        self._by_name = {_key(section.name): section for section in found}

    def in_order(self) -> list[Section]:
        """Lab 2 comes before Lab 10."""
        return sorted(
            self._by_id.values(),
            key=lambda s: re.sub(r"\d+", lambda n: n[0].zfill(9), _key(s.name)),
        )

    def named(self, name: str) -> Section | None:
        return self._by_name.get(_key(name))

    def find(self, id_or_name: str) -> Section:
        if not (section := self._by_id.get(id_or_name) or self.named(id_or_name)):
            raise NotFound(f"This course has no section “{id_or_name[:200]}”.")
        return section

    def add(self, name: str) -> Section:
        if len(self._by_id) >= MAX_SECTIONS:
            raise Conflict(f"A course can have {MAX_SECTIONS:,} sections.")
        section = Section(id=new_id(), course_id=self._course_id)
        self.rename(section, name)
        self._session.add(section)
        self._by_id[section.id] = section
        return section

    def rename(self, section: Section, name: str) -> None:
        if ";" in name:
            raise Invalid("A section's name cannot have a semicolon, which separates two of them.")
        if any(unicodedata.category(c) in ("Cc", "Cs") and not c.isspace() for c in name):
            raise Invalid("That name has a character that is unreadable. Type it again.")
        if self._by_name.setdefault(_key(name), section) is not section:
            raise Conflict(f"This course already has a section called “{name}”.")
        section.name = " ".join(name.split())


def put_in(member: Member, sections: Iterable[Section]) -> None:
    """And in no other. That may move a student's dates, so see `timing.retiming_members`."""
    kept = {row.section_id: row for row in member.in_sections}
    member.in_sections = [
        kept.get(section.id) or SectionMember(section=section, section_id=section.id)
        for section in set(sections)
    ]


def sections_of(member: Member) -> set[Section]:
    return {row.section for row in member.in_sections}


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
