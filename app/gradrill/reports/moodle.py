"""The gradebook as a file for Moodle's grade import, which is unforgiving.

It abandons the whole file at a student whom it cannot find. It gives a row with an empty key to
the student of the row above. It takes an empty mark as an order to erase the one that it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from gradrill.base.spreadsheets import number_cell, text_cell
from gradrill.courses.members import name_key
from gradrill.courses.models import Member
from gradrill.reports.gradebook import Gradebook, Person

_KEYS = ["ID number", "Username", "Email address"]


@dataclass(frozen=True)
class Matching:
    """The column by which Moodle can find the most students, and those whom it cannot."""

    key: str
    unmatched: set[Person]


def matching(book: Gradebook) -> Matching:
    """What students typed when they joined by link is used only if there is no roster."""
    has_roster = any(person.listed for person in book.whole_class)
    known = {p: _keys(p) for p in book.students if p.listed or not has_roster}
    key = max(reversed(_KEYS), key=lambda key: sum(bool(own[key]) for own in known.values()))
    return Matching(key, {p for p in book.students if p not in known or not known[p][key]})


def table(book: Gradebook) -> Iterator[list[str]]:
    is_sent, students = _to_send(book)
    keys = {person.id: _keys(person) for person in students}
    # So that mapping a column with gaps stops Moodle at once, the first row has every gap.
    students.sort(key=lambda person: sum(map(bool, keys[person.id].values())))
    gaps = {key: "" for own in keys.values() for key in _KEYS if not own[key]}
    titles = (text_cell(assignment.title) for assignment in compress(book.assignments, is_sent))
    yield ["First name", "Last name", *_KEYS, *titles]
    for row in book.rows(students):
        marks = [mark.final for mark in compress(row.marks, is_sent)]
        if None not in marks:  # as one may have become since they were chosen
            who = map(text_cell, [*_halves(row.member), *(keys[row.member.id] | gaps).values()])
            yield [*who, *map(number_cell, marks)]
            gaps = {}


def _to_send(book: Gradebook) -> tuple[list[bool], list[Person]]:
    """Without any column that has no final mark, or any row that would then have an empty cell."""
    unmatched = matching(book).unmatched
    matched = [person for person in book.students if person not in unmatched]
    has = {r.member.id: bytes(m.final is not None for m in r.marks) for r in book.rows(matched)}
    full = bytes(map(max, zip(*set(has.values()), strict=True)))
    return list(map(bool, full)), [person for person in matched if has.get(person.id) == full]


def _keys(member: Person) -> dict[str, str]:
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
