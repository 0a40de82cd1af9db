"""The gradebook as a file for Moodle's grade import, which is unforgiving.

It abandons the whole file at a student whom it cannot find. It gives a row with an empty key to
the student of the row above. It takes an empty mark as an order to erase the one that it has.
"""

from dataclasses import dataclass
from itertools import compress

from gradrill.base.spreadsheets import number_cell, text_cell
from gradrill.courses.members import name_key
from gradrill.courses.models import Member
from gradrill.reports.gradebook import Gradebook
from gradrill.work.marks.standing import Mark
from gradrill.work.models.assignments import Assignment

_KEYS = ["ID number", "Username", "Email address"]


@dataclass(frozen=True)
class Matching:
    """The column by which Moodle can find the most students, and those whom it cannot."""

    key: str
    unmatched: set[Member]


def matching(book: Gradebook) -> Matching:
    """What students typed when they joined by link is used only if there is no roster."""
    everyone = [row.member for row in book.rows]
    known = {m: _keys(m) for m in [m for m in everyone if m.listed] or everyone}
    key = max(reversed(_KEYS), key=lambda key: sum(bool(own[key]) for own in known.values()))
    return Matching(key, {m for m in everyone if m not in known or not known[m][key]})


def table(book: Gradebook) -> list[list[str]]:
    assignments, marks = to_send(book)
    keys = {member: _keys(member) for member in marks}
    # So that mapping a column with gaps stops Moodle at once, the first row has every gap.
    students = sorted(marks, key=lambda member: sum(map(bool, keys[member].values())))
    for gappy in {key for own in keys.values() for key in _KEYS if not own[key]}:
        keys[students[0]][gappy] = ""
    lines = [["First name", "Last name", *_KEYS, *(text_cell(a.title) for a in assignments)]]
    for member in students:
        who = map(text_cell, [*_halves(member), *keys[member].values()])
        lines.append([*who, *(number_cell(mark.final) for mark in marks[member])])
    return lines


def to_send(book: Gradebook) -> tuple[list[Assignment], dict[Member, list[Mark]]]:
    """Without any column that has no final mark, or any row that would then have an empty cell."""
    unmatched = matching(book).unmatched
    rows = [row for row in book.rows if row.member not in unmatched]
    columns = zip(*(row.marks for row in rows), strict=True)
    is_marked = [any(mark.final is not None for mark in column) for column in columns]
    cut = {row.member: list(compress(row.marks, is_marked)) for row in rows}
    ready = {who: own for who, own in cut.items() if all(mark.final is not None for mark in own)}
    return list(compress(book.assignments, is_marked)), ready


def _keys(member: Member) -> dict[str, str]:
    known = member.identifiers
    login = known.get("sis_login_id", "")
    number = known.get("id_number") or known.get("sis_user_id", "")
    username = known.get("username") or ("" if "@" in login else login)
    email = known.get("email") or member.email or ""  # Moodle minds its case
    return dict(zip(_KEYS, (number, username, email), strict=True))


def _halves(member: Member) -> tuple[str, str]:
    """First and last name, as the roster gave them unless the name has been corrected since."""
    name, known = member.name, member.identifiers
    first, last = known.get("first_name", ""), known.get("last_name", "")
    if name_key(f"{first} {last}") == name_key(name):
        return first, last
    if last and name.endswith(f" {last}"):
        return name.removesuffix(last).strip(), last
    if "," in name:
        last, _, first = name.partition(",")
        return first.strip(), last.strip()
    first, _, last = name.rpartition(" ")
    return (first, last) if first else (name, "")
