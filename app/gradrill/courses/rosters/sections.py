"""The sections that a roster's Section column names."""

import re
from collections.abc import Iterable

from gradrill.courses.models import Member, Section
from gradrill.courses.rosters.headings import plain
from gradrill.courses.sections import Sections, sections_of

_SENTENCE = re.compile(r", and |, | and ")  # Canvas writes "A, B, and C", and Moodle "A, B"
_NONE = {"", "nogroups"}


class ListedSections:
    def __init__(self, sections: Sections, cells: Iterable[str]) -> None:
        self._sections = sections
        self._alone = {name.casefold() for cell in cells for name in _names(cell)}

    def after(self, member: Member, cell: str) -> set[Section]:
        """The cell takes the place of the last roster's. Sections that were set by hand stay."""
        if not cell:
            return sections_of(member)
        before = map(self._sections.named, self._in(member.identifiers.get("section", "")))
        return (sections_of(member) - set(before)) | self.of(cell)

    def of(self, cell: str) -> set[Section]:
        """Any that the course lacks is added."""
        return {self._sections.named(name) or self._sections.add(name) for name in self._in(cell)}

    def _in(self, cell: str) -> list[str]:
        return [piece for name in _names(cell) for piece in self._pieces(name)]

    def _pieces(self, name: str) -> list[str]:
        """One name may have a comma or an "and", so it is split only if a piece is a section."""
        pieces = _names(";".join(_SENTENCE.split(name)))
        is_list = any(p.casefold() in self._alone or self._sections.named(p) for p in pieces)
        return pieces if is_list and not self._sections.named(name) else [name]


def _names(cell: str) -> list[str]:
    return [" ".join(name.split()) for name in cell.split(";") if plain(name) not in _NONE]
