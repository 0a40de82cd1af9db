"""What both the API and the pages do with a roster."""

from collections.abc import Sequence

from fastapi import Request
from limits import parse
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.service import normal_email
from gradrill.base.errors import Conflict
from gradrill.courses import invitations
from gradrill.courses import members as courses
from gradrill.courses.models import Member
from gradrill.courses.rosters.importing import import_roster
from gradrill.courses.rosters.reading import read_roster
from gradrill.courses.rosters.schemas import (
    InvitationsIn,
    InvitedMember,
    MemberChange,
    MemberIn,
    RosterChanges,
)
from gradrill.courses.schemas import MemberOut
from gradrill.web.context import Context
from gradrill.web.sharing import link_to
from gradrill.work.assignments.setting import give_extra_time, retiming_course
from gradrill.work.enrolment import joining

_IN_BULK = parse("300 per 10 minutes")


def upload(
    request: Request,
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
        courses.taught(session, account, id)
    entries = read_roster(file)
    with app.database.writing() as session:
        course = courses.taught(session, account, id)
        with retiming_course(session, id, []):  # a removed student's extension holds nothing back
            changes = import_roster(session, course, entries, keep_others=keep_others)
        return RosterChanges(
            emailed=invitations.post(app.settings, changes.added) if email else 0,
            added=_invited(request, app, session, changes.added),
            updated=list(map(MemberOut.model_validate, changes.updated)),
            restored=list(map(MemberOut.model_validate, changes.restored)),
            removed=list(map(MemberOut.model_validate, changes.removed)),
            look_alikes=list(map(MemberOut.model_validate, joining.look_alikes(session, id))),
            unchanged=len(changes.unchanged),
        )


def add(
    request: Request, app: Context, account: Account, id: str, given: MemberIn
) -> InvitedMember:
    with app.database.writing() as session:
        course = courses.taught(session, account, id)
        joining.check_room(session, course, 1)
        member = Member(course_id=id, name=given.name, role=given.role)
        _readdress(session, member, given.email)
        session.add(member)
        session.flush()
        invitations.post(app.settings, [member])
        return _invited(request, app, session, [member])[0]


def invite(
    request: Request, app: Context, account: Account, id: str, given: InvitationsIn
) -> list[InvitedMember]:
    app.throttle.count(_IN_BULK, "invitations", account.id)
    if given.email and not app.settings.smtp_url:
        raise Conflict("This server is not set up to send email. Pass the links on yourself.")
    with app.database.writing() as session:
        courses.taught(session, account, id)
        waiting = invitations.unclaimed(id)
        if given.members is None:  # an instructor's link must not get into a mail merge
            waiting = waiting.filter_by(role="student")
        else:
            waiting = waiting.where(Member.id.in_(given.members))
        members = courses.by_name(session.scalars(waiting))
        if given.email:
            invitations.post(app.settings, members)
        return _invited(request, app, session, members)


def change(
    app: Context, account: Account, id: str, member_id: str, given: MemberChange
) -> MemberOut:
    with app.database.writing() as session:
        member = courses.member_of(session, courses.taught(session, account, id).id, member_id)
        member.name = given.name or member.name
        if given.email is not None and normal_email(given.email) != member.email:
            _readdress(session, member, given.email)
            courses.revoke_invitations(session, member)
        if given.extra_time and given.extra_time != member.extra_time:
            give_extra_time(session, member, given.extra_time)
        if given.removed is not None:
            with retiming_course(session, id, []):
                if given.removed:
                    courses.remove(session, member)
                member.removed = given.removed
        return MemberOut.model_validate(member)


def unclaim(app: Context, account: Account, id: str, member_id: str) -> MemberOut:
    with app.database.writing() as session:
        member = courses.member_of(session, courses.taught(session, account, id).id, member_id)
        joining.unclaim(session, member)
        return MemberOut.model_validate(member)


def vouch(app: Context, account: Account, id: str, member_ids: Sequence[str]) -> list[MemberOut]:
    with app.database.writing() as session:
        places = joining.vouch(session, courses.taught(session, account, id).id, set(member_ids))
        return list(map(MemberOut.model_validate, places))


def _readdress(session: Session, member: Member, typed: str) -> None:
    email = normal_email(typed)
    same = select(Member).filter_by(course_id=member.course_id, email=email, listed=True)
    if other := session.scalar(same.filter_by(role=member.role)):
        how = "was removed from this course, and can be put back" if other.removed else "is listed"
        raise Conflict(f"{other.name or email} {how} with that address.")
    member.email = email
    member.identifiers = (member.identifiers or {}) | {"email": typed.strip()}


def _invited(
    request: Request, app: Context, session: Session, members: Sequence[Member]
) -> list[InvitedMember]:
    return [
        InvitedMember(
            **dict(MemberOut.model_validate(member)),
            invitation=link_to(request, app.settings, path),
        )
        for member, path in invitations.issue(session, members).items()
    ]
