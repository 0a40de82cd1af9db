"""Brings a course's roster into line with a file. Nobody's place, or work, is ever deleted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from gradrill.accounts.permissions import with_article
from gradrill.courses import members
from gradrill.courses.members import check_room
from gradrill.courses.models import Member, Section
from gradrill.courses.rosters.bad_rows import BadRow, refusal
from gradrill.courses.rosters.reading import StudentRow
from gradrill.courses.rosters.sections import ListedSections
from gradrill.courses.sections import Sections, put_in, sections_of

# Each names one person for good. An address or a log-in can change.
_IDS = ("canvas_id", "sis_user_id", "id_number")
_ALIASES = ("email", "sis_login_id", "username")


@dataclass
class Changes:
    added: list[Member] = field(default_factory=list)
    updated: list[Member] = field(default_factory=list)
    restored: list[Member] = field(default_factory=list)
    removed: list[Member] = field(default_factory=list)
    unchanged: list[Member] = field(default_factory=list)
    staff: list[Member] = field(default_factory=list)
    skipped: list[BadRow] = field(default_factory=list)
    # Left for the caller to make, since they may move deadlines.
    moves: dict[Member, set[Section]] = field(default_factory=dict)


def import_roster(
    session: Session, by: Member, entries: Sequence[StudentRow], *, keep_others: bool
) -> Changes:
    """Students who joined by the open link are never matched: anyone can type an address.

    Nobody's role changes. New staff get a place, but no invitation with which to claim it.
    """
    course = by.course
    everyone = members.with_sections(members.everyone_in(course.id))
    listed = session.scalars(everyone.filter_by(listed=True)).all()
    sections = ListedSections(Sections(session, course.id), map(_section_cell, entries))
    students = [member for member in listed if member.role == "student"]
    staff = {key: m for m in listed if m.role != "student" for key in _keys(m).items()}
    changes, matches = Changes(), _match(entries, students)
    for entry, match in zip(entries, matches, strict=True):
        holder = _holder(entry, match, staff)
        if holder and holder.role == entry.role == "student":
            _move(holder, entry, sections, changes)
            _update(session, holder, entry, changes)
        elif holder:
            if holder.role == entry.role and not holder.removed:
                _move(holder, entry, sections, changes)
                (changes.updated if holder in changes.moves else changes.unchanged).append(holder)
                if cell := _section_cell(entry):
                    holder.identifiers = holder.identifiers | {"section": cell}
            else:
                changes.skipped.append(BadRow(entry.row, _left_alone(entry, holder)))
        elif entry.role == "guest":
            changes.skipped.append(
                BadRow(entry.row, f"{entry.name} is neither a student nor teaching staff.")
            )
        else:
            person = {"name": entry.name, "email": entry.email, "identifiers": entry.identifiers}
            place = Member(course_id=course.id, role=entry.role, **person)
            put_in(place, sections.of(_section_cell(entry)))
            (changes.added if entry.role == "student" else changes.staff).append(place)
    check_room(session, course, len(changes.added) + len(changes.staff))
    if not keep_others:
        present = set(matches)
        changes.removed = [m for m in students if m not in present and not m.removed]
        for member in changes.removed:
            members.remove(session, member, by)
    session.add_all([*changes.added, *changes.staff])
    session.flush()
    return changes


def _section_cell(entry: StudentRow) -> str:
    """An instructor is in no section, since they see them all."""
    return entry.identifiers.get("section", "") if entry.role in ("student", "assistant") else ""


def _move(member: Member, entry: StudentRow, sections: ListedSections, changes: Changes) -> None:
    """A file never leaves an assistant in no section, which would show them the whole class."""
    new = sections.after(member, _section_cell(entry))
    if new != sections_of(member) and (new or member.role == "student"):
        changes.moves[member] = new


def _holder(
    entry: StudentRow, student: Member | None, staff: dict[tuple[str, str], Member]
) -> Member | None:
    """The place that this person has already. Former staff may come back as students."""
    found = [staff[key] for key in _keys(entry).items() if key in staff]
    if entry.role == "student":
        found = [member for member in found if not member.removed]
    found += [student] if student else []
    return min(found, key=lambda m: (m.removed, m.role != entry.role), default=None)


def _left_alone(entry: StudentRow, member: Member) -> str:
    name = member.name or entry.name
    if member.removed:
        return f"{name} was removed, and stays so. To put them back, open them on the roster."
    return (
        f"{name} is listed as {with_article(entry.role)}, but stays {with_article(member.role)}. "
        "To change that, open them on the roster."
    )


def _update(session: Session, member: Member, entry: StudentRow, changes: Changes) -> None:
    """What the file leaves out is kept."""
    known = members.identifiers_under(member, entry.name) | entry.identifiers
    new = entry.name, entry.email or member.email, known
    if member.removed:
        changes.restored.append(member)
    else:
        respelt = {"section": ""}  # the same sections may be written in another way
        old = member.name, member.email, member.identifiers | respelt
        is_same = (*new[:2], known | respelt) == old and member not in changes.moves
        (changes.unchanged if is_same else changes.updated).append(member)
    if member.email and new[1] != member.email:  # a link may have gone to someone else
        members.revoke_invitations(session, member)
    member.name, member.email, member.identifiers = new
    member.removed = False


def _keys(person: StudentRow | Member) -> dict[str, str]:
    known = person.identifiers | {"email": person.email or ""}
    return {kind: known[kind].casefold() for kind in (*_IDS, *_ALIASES) if known.get(kind)}


def _match(entries: Sequence[StudentRow], listed: Sequence[Member]) -> list[Member | None]:
    """A doubt is refused, since a wrong guess would give one student another's marks."""
    by_key, by_name = defaultdict(set), defaultdict(list)
    for member in listed:
        by_name[members.name_key(member.name)].append(member)
        for key in _keys(member).items():
            by_key[key].add(member)
    names = Counter(members.name_key(entry.name) for entry in entries)
    matches, faults, rows = [], {}, dict[Member, int]()
    for entry in entries:
        keys, name = _keys(entry), members.name_key(entry.name)
        found = {member for key in keys.items() for member in by_key[key]}
        # A Canvas file and a list of addresses may have nothing but names in common.
        if not found and names[name] == 1 == len(by_name[name]):
            found = {m for m in by_name[name] if _keys(m).keys().isdisjoint(keys)}
        found = {member for member in found if not member.removed} or found
        match = min(found, key=lambda member: member.name, default=None)
        if len(found) > 1:
            both = " and ".join(sorted(member.name for member in found)[:2])
            faults[entry.row] = f"Its address and identifiers belong to two students, {both}."
        elif match and rows.setdefault(match, entry.row) != entry.row:
            faults[entry.row] = f"This and row {rows[match]} are both {match.name}."
        elif match and (doubt := _doubt(entry, match)):
            faults[entry.row] = doubt
        matches.append(match)
    if faults:
        raise refusal([BadRow(row, message) for row, message in faults.items()])
    return matches


def _doubt(entry: StudentRow, member: Member) -> str:
    for kind in _IDS:
        new, old = entry.identifiers.get(kind), member.identifiers.get(kind)
        if new and old and new != old and new == old.lstrip("0"):
            return f"The ID {new} was {old}. A spreadsheet seems to have dropped its zeros."
    new_keys, old_keys = _keys(entry), _keys(member)
    shared = new_keys.keys() & old_keys.keys() & {*_IDS, "email"}
    is_renamed = members.name_key(entry.name) != members.name_key(member.name)
    if is_renamed and any(old_keys[kind] != new_keys[kind] for kind in shared):
        return (
            f"It matches {member.name} in part, but has another name and another address or ID. "
            "If it is the same student, change one of those at a time."
        )
    return ""
