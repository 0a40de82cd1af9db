"""The gradebook as a file. A cell is blank, never zero, where there is no final mark."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from gradrill.base.spreadsheets import number_cell, text_cell
from gradrill.courses.members import name_key
from gradrill.reports import moodle
from gradrill.reports.gradebook import Gradebook, Person, Row
from gradrill.work.models.marks import Unsettled

Format = Literal["csv", "canvas", "moodle"]
Table = Iterable[list[str]]

# Canvas goes by the order of these, and the two in the middle are there only if it sent them.
_CANVAS = {
    "canvas_id": "ID",
    "sis_user_id": "SIS User ID",
    "sis_login_id": "SIS Login ID",
    "integration_id": "Integration ID",
    "root_account": "Root Account",
    "section": "Section",
}
_CANVAS_OPTIONAL = {"integration_id", "root_account"}
_CANVAS_TOTAL = re.compile(r"\b(current|final|override) (score|points|grade)", re.IGNORECASE)
_UNSETTLED: dict[Unsettled, str] = {
    "running": "still sitting",
    "interrupted": "interrupted by an outage",
    "grading": "being marked",
    "marking": "awaiting staff",
    "fault": "not marked",
}


def export(book: Gradebook, format: Format) -> Table:
    """Each row is made only when it is asked for."""
    tables: dict[Format, Callable[[Gradebook], Table]]
    tables = {"csv": _plain, "canvas": _canvas, "moodle": moodle.table}
    return tables[format](book)


def doubles(book: Gradebook) -> set[Person]:
    """Joined by link under another's name or address, to which an LMS would match their marks."""
    if not (joined := [person for person in book.students if not person.listed]):
        return set()
    listed = [person for person in book.whole_class if person.listed]
    taken = {name_key(person.name) for person in listed} | {p.email for p in listed if p.email}
    return {person for person in joined if taken & {name_key(person.name), person.email}}


def _plain(book: Gradebook) -> Table:
    kept = {key for person in book.students for key in person.identifiers} - {"email"}
    keys = sorted(kept | {"section"} if book.sections else kept)
    titles = [f"{assignment.title} (out of {assignment.out_of})" for assignment in book.assignments]
    yield ["name", "email", "status", *keys, *map(text_cell, titles), "total", "notes"]
    for row in book.rows(book.students):
        member = row.member
        known = member.identifiers | {"section": "; ".join(member.sections)}
        who = [member.name, member.email or "", member.status, *(known.get(k, "") for k in keys)]
        notes = "; ".join(
            f"{assignment.title}: {_UNSETTLED[mark.unsettled]}"
            for assignment, mark in zip(book.assignments, row.marks, strict=True)
            if mark.unsettled
        )
        yield [*map(text_cell, who), *_marks(row), number_cell(row.total), text_cell(notes)]


def _canvas(book: Gradebook) -> Table:
    used = {key for person in book.students for key in person.identifiers}
    keys = [key for key in _CANVAS if key in used or key not in _CANVAS_OPTIONAL]
    titles = [_for_canvas(assignment.title) for assignment in book.assignments]
    yield ["Student", *map(_CANVAS.__getitem__, keys), *map(text_cell, titles)]
    yield ["    Points Possible", *[""] * len(keys), *(str(a.out_of) for a in book.assignments)]
    left_out = doubles(book)
    for row in book.rows([person for person in book.students if person not in left_out]):
        known = row.member.identifiers
        nearest = {
            "sis_user_id": known.get("id_number", ""),
            "sis_login_id": known.get("username") or row.member.email or "",
        }
        known = known if "canvas_id" in known else nearest | known
        who = [row.member.name, *(known.get(key, "") for key in keys)]
        yield [*map(text_cell, who), *_marks(row)]


def _for_canvas(title: str) -> str:
    """Canvas passes over what looks like one of its totals, and takes a last (2) for an id."""
    return re.sub(r"\((\d+)\)$", r"[\1]", _CANVAS_TOTAL.sub(r"\1-\2", title))


def _marks(row: Row) -> list[str]:
    return [number_cell(mark.final) for mark in row.marks]
