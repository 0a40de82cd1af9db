from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from sqlalchemy import select

from gradrill.base.errors import Invalid
from gradrill.courses import members as courses
from gradrill.courses.models import Member
from gradrill.courses.rosters.schemas import (
    InvitationsIn,
    InvitedMember,
    JoinIn,
    MemberChange,
    MemberIn,
    RosterChanges,
    VouchIn,
)
from gradrill.courses.schemas import CourseOut, MemberOut
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill.work.enrolment import joining
from gradrill.work.enrolment import roster as actions
from gradrill.work.enrolment.settings import described

router = APIRouter(tags=["Rosters"])

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_FILE = {"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}}


async def _file(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Invalid("Send the file itself as the body, as `curl --data-binary @roster.csv` does.")
    return await request.body()


@router.put("/courses/{id}/roster", openapi_extra=_FILE)
def import_roster(
    request: Request,
    app: App,
    account: Instructor,
    id: str,
    file: Annotated[bytes, Depends(_file)],
    keep_others: Annotated[bool, Query(description="Only add to it, and update it.")] = False,
    email: Annotated[bool, Query(description="Invite those added, where SMTP is set.")] = True,
) -> RosterChanges:
    """Make the roster that of a CSV or .xlsx file. If any row is at fault: 422, with `rows`."""
    return actions.upload(request, app, account, id, file, keep_others=keep_others, email=email)


@router.get("/courses/{id}/roster")
def list_members(app: App, account: Instructor, id: str, page: Paged) -> list[MemberOut]:
    """Instructors and then students, with those who have been removed."""
    with app.database.reading() as session:
        query = select(Member).filter_by(course_id=courses.taught(session, account, id).id)
        members = page.of(session, query.order_by(Member.role, Member.name, Member.id))
        return list(map(MemberOut.model_validate, members))


@router.post("/courses/{id}/members", status_code=201)
def add_member(
    request: Request, app: App, account: Instructor, id: str, body: MemberIn
) -> InvitedMember:
    """Invite a student, or another instructor."""
    return actions.add(request, app, account, id, body)


@router.patch("/courses/{id}/members/{member}")
def change_member(
    app: App, account: Instructor, id: str, member: str, body: MemberChange
) -> MemberOut:
    return actions.change(app, account, id, member, body)


@router.post("/courses/{id}/members/{member}/unclaim")
def unclaim_place(app: App, account: Instructor, id: str, member: str) -> MemberOut:
    """Free a place that the wrong person claimed. They are removed, and their work is kept."""
    return actions.unclaim(app, account, id, member)


@router.post("/courses/{id}/invitations")
def make_invitations(
    request: Request, app: App, account: Instructor, id: str, body: InvitationsIn | None = None
) -> list[InvitedMember]:
    """New links for places that are not claimed. Earlier ones go on working."""
    return actions.invite(request, app, account, id, body or InvitationsIn())


@router.post("/courses/{id}/vouch")
def vouch_for_look_alikes(app: App, account: Instructor, id: str, body: VouchIn) -> list[MemberOut]:
    """Give students who joined by link the places that have their addresses."""
    return actions.vouch(app, account, id, body.members)


@router.post("/join")
def join_course(request: Request, app: App, account: User, body: JoinIn) -> CourseOut:
    with app.database.writing() as session:
        code = body.link.strip().rpartition("/")[2]
        place = joining.join(session, account, code, body.name or "")
        return described(request, app, session, account, place)
