"""Changes to who is in a course. `site` is the address that invitations' links start with."""

from collections.abc import Sequence

from limits import parse
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.directory import normal_email
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import CourseRole
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Conflict
from gradrill.courses import invitations, members
from gradrill.courses.models import Member
from gradrill.courses.rosters.importing import import_roster
from gradrill.courses.rosters.reading import read_roster
from gradrill.courses.schemas import (
    InvitationsIn,
    InvitedMember,
    MemberChange,
    MemberIn,
    MemberOut,
    RosterChanges,
    SkippedRow,
)
from gradrill.courses.sections import Sections, put_in
from gradrill.work.assignments.timing import retiming_members
from gradrill.work.enrolment import joining
from gradrill.work.enrolment.sections import move
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.exams import Exam
from gradrill.work.rules.visibility import keep_versions

_IN_BULK = parse("300 per 10 minutes")


def upload(
    site: str,
    app: Context,
    account: Account,
    id: str,
    file: bytes,
    *,
    keep_others: bool,
    email: bool,
) -> RosterChanges:
    app.throttle.count(_IN_BULK, "rosters", account.id)
    with app.database.reading() as session:
        members.course_for(session, account, id, "manage members")
    entries = read_roster(file)
    with app.database.writing() as session:
        by = members.place_in(session, account, id, "manage members")
        changes = import_roster(session, by, entries, keep_others=keep_others)
        _spare_sitters(session, id, changes.removed)
        move(session, id, changes.moves)
        return RosterChanges(
            emailed=invitations.post(app.settings, changes.added) if email else 0,
            added=_invited(site, session, changes.added),
            staff=list(map(MemberOut.model_validate, changes.staff)),
            skipped=list(map(SkippedRow.model_validate, changes.skipped)),
            updated=list(map(MemberOut.model_validate, changes.updated)),
            restored=list(map(MemberOut.model_validate, changes.restored)),
            removed=list(map(MemberOut.model_validate, changes.removed)),
            look_alikes=list(map(MemberOut.model_validate, joining.look_alikes(session, id))),
            unchanged=len(changes.unchanged),
        )


def add(site: str, app: Context, account: Account, id: str, given: MemberIn) -> InvitedMember:
    with app.database.writing() as session:
        course = members.course_for(session, account, id, "manage members")
        members.check_room(session, course, 1)
        member = Member(course_id=id, name=given.name, role=given.role)
        _readdress(session, member, given.email)
        session.add(member)
        session.flush()
        move(session, id, {member: set(map(Sections(session, id).find, given.sections))})
        invitations.post(app.settings, [member])
        return _invited(site, session, [member])[0]


def invite(
    site: str, app: Context, account: Account, id: str, given: InvitationsIn
) -> list[InvitedMember]:
    app.throttle.count(_IN_BULK, "invitations", account.id)
    if given.email and not app.settings.smtp_url:
        raise Conflict("This server is not set up to send email. Pass the links on yourself.")
    with app.database.writing() as session:
        members.course_for(session, account, id, "manage members")
        waiting = invitations.unclaimed(id)
        if given.members is None:  # a link for staff must not get into a mail merge
            waiting = waiting.filter_by(role="student")
        else:
            waiting = waiting.where(Member.id.in_(given.members))
        invited = members.by_name(session.scalars(members.with_sections(waiting)))
        if given.email:
            invitations.post(app.settings, invited)
        return _invited(site, session, invited)


def change(
    database: Database, account: Account, id: str, member_id: str, given: MemberChange
) -> MemberOut:
    with database.writing() as session:
        by = members.place_in(session, account, id, "manage members")
        member = members.member_of(session, id, member_id)
        if given.name:
            member.identifiers = members.identifiers_under(member, given.name)
            member.name = given.name
        if given.role and given.role != member.role:
            change_role(session, member, given.role)
        if given.email is not None and normal_email(given.email) != member.email:
            _readdress(session, member, given.email)
            members.revoke_invitations(session, member)
        if given.extra_time and given.extra_time != member.extra_time:
            with retiming_members(session, id, [member], Assignment.kind == "exam"):
                member.extra_time = given.extra_time
        if given.sections is not None and given.role != "instructor":
            move(session, id, {member: set(map(Sections(session, id).find, given.sections))})
        if given.is_owner and not member.is_owner:
            members.hand_over(by, member)
        if given.removed and member.can("set work"):
            keep_versions(session, id)
        if given.removed:
            members.remove(session, member, by)
        elif given.removed is not None:
            member.removed = False
        return MemberOut.model_validate(member)


def _spare_sitters(session: Session, course_id: str, leaving: Sequence[Member]) -> None:
    sittings = select(Exam.account_id).filter_by(closed=False).join(Assignment)
    sitting = set(session.scalars(sittings.filter_by(course_id=course_id)))
    if names := [member.name for member in leaving if member.account_id in sitting]:
        raise Conflict(
            f"Nothing was imported, because it would remove {names[0]} in the middle of an exam."
        )


def change_role(session: Session, member: Member, role: CourseRole) -> None:
    if member.is_owner:
        raise Conflict("The owner is always an instructor. Hand the course over first.")
    if not member.listed:
        raise Conflict("Anyone can join by link under any name. Send them an invitation instead.")
    if joining.has_marks(session, member):
        raise Conflict("They have work in this course, which would vanish from the gradebook.")
    if member.extra_time > 1 or session.scalar(select(Extension).filter_by(member_id=member.id)):
        raise Conflict("Withdraw their extensions and extra time first.")
    if member.can("set work"):
        keep_versions(session, member.course_id)
    _check_address(session, member.course_id, member.email, role)
    members.revoke_invitations(session, member)  # which were given out for the old role
    member.role = role
    if role == "instructor":
        put_in(member, [])


def _check_address(session: Session, course_id: str, email: str | None, role: CourseRole) -> None:
    same = members.members(course_id, role).filter_by(email=email, listed=True)
    if email and (other := session.scalar(same)):
        how = "was removed from this course, and can be put back" if other.removed else "is listed"
        raise Conflict(f"{other.name or email} {how} with that address.")


def _readdress(session: Session, member: Member, typed: str) -> None:
    email = normal_email(typed)
    _check_address(session, member.course_id, email, member.role)
    member.email = email
    member.identifiers = (member.identifiers or {}) | {"email": typed.strip()}


def _invited(site: str, session: Session, places: Sequence[Member]) -> list[InvitedMember]:
    links = invitations.issue(session, places).items()
    return [InvitedMember.taking(member, invitation=site + path) for member, path in links]
