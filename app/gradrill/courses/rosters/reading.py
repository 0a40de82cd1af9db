"""The people in an instructor's roster file: all of them, or the rows to fix."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gradrill.base.errors import Invalid
from gradrill.courses.members import name_key
from gradrill.courses.rosters.bad_rows import BadRow, refusal
from gradrill.courses.rosters.cells import CANVAS_IDS, IDS, MAX_CHARACTERS, label, student, tidy
from gradrill.courses.rosters.headings import columns, is_heading, plain
from gradrill.courses.rosters.roles import ListedRole, role_in
from gradrill.courses.rosters.sheets import HEADER_WITHIN, NO_HEADER, read_sheets
from gradrill.courses.rosters.workbooks import Rows

MAX_STUDENTS = 10_000
CANVAS_NOTES = {"pointspossible", "muted", "manualposting"}
TEST_STUDENT = {"studenttest", "teststudent"}


@dataclass(frozen=True)
class StudentRow:
    row: int  # as the spreadsheet numbers it
    name: str
    email: str | None
    identifiers: dict[str, str]
    role: ListedRole = "student"


def read_roster(data: bytes) -> list[StudentRow]:
    sheets = read_sheets(data)
    rosters = {
        name: found
        for name, rows in sheets.items()
        if (header := _header(rows)) is not None and (found := _read(rows, header))
    }
    if len(rosters) > 1:
        first, second, *_ = rosters
        raise Invalid(
            f"The sheets “{first[:31]}” and “{second[:31]}” both list students. "
            "Put everyone on one, and delete or hide the other."
        )
    if not rosters:
        raise _why_empty(list(sheets.values()))
    [found] = rosters.values()
    if faults := [fault for fault in found if isinstance(fault, BadRow)]:
        raise refusal(faults)
    return [entry for entry in found if isinstance(entry, StudentRow)]


def _columns(cells: list[str], rows: Rows) -> dict[str, int]:
    """Canvas leaves out the SIS columns for some teachers, but never Points Possible."""
    firsts = (next(filter(None, row), "") for row in rows[:3])
    return columns(cells, canvas="pointspossible" in map(plain, firsts))


def _lacking(fields: dict[str, int]) -> str | None:
    if "name" not in fields and not {"first_name", "last_name"} <= fields.keys():
        return "There is no “name” column, nor both “first name” and “last name”."
    if not fields.keys() & {"email", *CANVAS_IDS}:
        return "There is no “email” column."
    return None


def _header(rows: Rows) -> int | None:
    for index, cells in enumerate(rows[:HEADER_WITHIN]):
        if not _lacking(_columns(cells, rows[index + 1 : index + 4])):
            return index
    return None


def _why_empty(sheets: list[Rows]) -> Invalid:
    tops = [top for rows in sheets for top in enumerate(rows[:HEADER_WITHIN], 1) if any(top[1])]
    if not tops or any(_header(rows) is not None for rows in sheets):
        return Invalid("The file has no students.")
    row, cells = max(tops, key=lambda top: len(columns(top[1])))
    cause = _lacking(columns(cells)) if columns(cells) else None
    return refusal([BadRow(row, cause or NO_HEADER)])


def _read(rows: Rows, header: int) -> list[StudentRow | BadRow]:
    found: dict[int, StudentRow | BadRow] = {}  # by row
    first_with: dict[tuple[str, str], int] = {}
    sections: defaultdict[int, set[str]] = defaultdict(set)
    for item in _students(rows, header):
        kept = item if isinstance(item, BadRow) else _merged(item, found, first_with)
        found[kept.row] = kept
        if isinstance(item, StudentRow) and "section" in item.identifiers:
            sections[kept.row].add(item.identifiers["section"])
        if len(found) > MAX_STUDENTS:
            raise refusal([BadRow(item.row, f"A roster holds at most {MAX_STUDENTS:,} students.")])
    for row, own in sections.items():
        if isinstance(entry := found[row], StudentRow):
            entry.identifiers["section"] = _in_one_cell(own)
    return list(found.values())


def _in_one_cell(sections: set[str]) -> str:
    """Short enough that our own export can be imported again."""
    return "; ".join(sorted(sections))[:MAX_CHARACTERS].strip()


def _students(rows: Rows, header: int) -> Iterator[StudentRow | BadRow]:
    fields = _columns(rows[header], rows[header + 1 : header + 4])
    width = len(rows[header])
    for row, cells in enumerate(rows, 1):
        used = {f: text for f, i in fields.items() if i < len(cells) and (text := tidy(cells[i]))}
        if not used or _added_by_canvas(used):
            continue
        if row > header and any(map(is_heading, used.values())):
            again = _columns(cells, rows[row : row + 3])
            if not _lacking(again):  # the header again, perhaps of another list pasted below
                fields, width = again, len(cells)
                continue
        try:
            role = used.pop("role", "")
            entry = StudentRow(row, *student(used), role_in(role[:MAX_CHARACTERS]))
        except Invalid as error:
            if row > header:  # above it are titles
                yield BadRow(row, str(error))
            continue
        if row <= header:
            yield BadRow(row, f"This looks like a student, above the header in row {header + 1}.")
        elif any(map(tidy, cells[width:])):
            yield BadRow(row, "There are more cells than headings. Quote a name that has a comma.")
        else:
            yield entry


def _added_by_canvas(used: dict[str, str]) -> bool:
    name = plain(used.get("name") or used.get("last_name", "") + used.get("first_name", ""))
    if name in TEST_STUDENT:
        return "canvas_id" in used and not used.keys() & {"sis_user_id", "email"}
    return name in CANVAS_NOTES and not used.keys() & {"email", *IDS}


def _merged(
    entry: StudentRow, found: dict[int, StudentRow | BadRow], first_with: dict[tuple[str, str], int]
) -> StudentRow | BadRow:
    """A person may have a row for each of their sections, so long as the rows agree."""
    keys = _keys(entry)
    clashes = {first_with[key]: key[0] for key in reversed(keys.items()) if key in first_with}
    for row, field in clashes.items():
        earlier = found[row]
        assert isinstance(earlier, StudentRow)
        if (other := _difference(earlier, entry)) or len(clashes) > 1:
            repeat = f"The {label(field)} “{entry.identifiers[field]}” is also in row {row}"
            return BadRow(entry.row, f"{repeat}, with another {other}." if other else f"{repeat}.")
        known = entry.identifiers | earlier.identifiers
        entry = replace(earlier, email=earlier.email or entry.email, identifiers=known)
    first_with.update(dict.fromkeys(keys.items(), entry.row))
    return entry


def _keys(entry: StudentRow) -> dict[str, str]:
    known = entry.identifiers
    return {f: "".join(known[f].casefold().split()) for f in ("email", *IDS) if f in known}


def _difference(one: StudentRow, other: StudentRow) -> str | None:
    """The first thing about which two rows disagree."""
    ours, theirs = ({"name": name_key(e.name), "role": e.role} | _keys(e) for e in (one, other))
    return next(
        (label(field) for field, text in ours.items() if theirs.get(field, text) != text), None
    )
