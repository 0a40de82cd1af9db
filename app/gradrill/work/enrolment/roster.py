"""Changes to who is in a course. `site` is the address that invitations' links start with."""

from collections.abc import Sequence

from limits import parse
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.directory import normal_email
from gradrill.accounts.models import Account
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
)
from gradrill.work.assignments.timing import retiming_course
from gradrill.work.enrolment import joining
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
        with retiming_course(session, id, []):  # a removed student's extension holds nothing back
            changes = import_roster(session, by, entries, keep_others=keep_others)
        return RosterChanges(
            emailed=invitations.post(app.settings, changes.added) if email else 0,
            added=_invited(site, session, changes.added),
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
        if given.members is None:  # an instructor's link must not get into a mail merge
            waiting = waiting.filter_by(role="student")
        else:
            waiting = waiting.where(Member.id.in_(given.members))
        invited = members.by_name(session.scalars(waiting))
        if given.email:
            invitations.post(app.settings, invited)
        return _invited(site, session, invited)


def change(
    database: Database, account: Account, id: str, member_id: str, given: MemberChange
) -> Member:
    with database.writing() as session:
        by = members.place_in(session, account, id, "manage members")
        member = members.member_of(session, id, member_id)
        member.name = given.name or member.name
        if given.email is not None and normal_email(given.email) != member.email:
            _readdress(session, member, given.email)
            members.revoke_invitations(session, member)
        if given.extra_time and given.extra_time != member.extra_time:
            with retiming_course(session, id, [member.account_id or ""]):
                member.extra_time = given.extra_time
        if given.is_owner and not member.is_owner:
            members.hand_over(by, member)
        if given.removed and member.can("set work"):
            keep_versions(session, id)
        if given.removed is not None:
            with retiming_course(session, id, []):
                if given.removed:
                    members.remove(session, member, by)
                member.removed = given.removed
        return member


def _readdress(session: Session, member: Member, typed: str) -> None:
    email = normal_email(typed)
    same = select(Member).filter_by(course_id=member.course_id, email=email, listed=True)
    if other := session.scalar(same.filter_by(role=member.role)):
        how = "was removed from this course, and can be put back" if other.removed else "is listed"
        raise Conflict(f"{other.name or email} {how} with that address.")
    member.email = email
    member.identifiers = (member.identifiers or {}) | {"email": typed.strip()}


def _invited(site: str, session: Session, places: Sequence[Member]) -> list[InvitedMember]:
    links = invitations.issue(session, places).items()
    return [InvitedMember.taking(member, invitation=site + path) for member, path in links]
