from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from gradrill.base.errors import Invalid
from gradrill.courses import members
from gradrill.courses.schemas import (
    CourseOut,
    InvitationsIn,
    InvitedMember,
    JoinIn,
    MemberChange,
    MemberIn,
    MemberOut,
    RosterChanges,
    VouchIn,
)
from gradrill.web.api.courses import get_course
from gradrill.web.dependencies import App, Paged, Site, User
from gradrill.work.enrolment import joining, roster

router = APIRouter(tags=["Rosters"])

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_FILE = {"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}}


async def _file(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Invalid("Send the file itself as the body, as `curl --data-binary @roster.csv` does.")
    return await request.body()


@router.put("/courses/{id}/roster", openapi_extra=_FILE)
def import_roster(
    site: Site,
    app: App,
    account: User,
    id: str,
    file: Annotated[bytes, Depends(_file)],
    keep_others: Annotated[bool, Query(description="If false, remove absent students.")] = True,
    email: Annotated[bool, Query(description="Invite those added, where SMTP is set.")] = True,
) -> RosterChanges:
    """Add and update those in a CSV or .xlsx file. If any row is at fault: 422, with `rows`."""
    return roster.upload(site, app, account, id, file, keep_others=keep_others, email=email)


@router.get("/courses/{id}/roster")
def list_members(app: App, account: User, id: str, page: Paged) -> list[MemberOut]:
    """Staff and then students, with those who have been removed."""
    with app.database.reading() as session:
        members.place_in(session, account, id, "manage members")
        found = page.of(session, members.with_sections(members.everyone_in(id)))
        return list(map(MemberOut.model_validate, found))


@router.post("/courses/{id}/members", status_code=201)
def add_member(site: Site, app: App, account: User, id: str, body: MemberIn) -> InvitedMember:
    """Invite a student, an assistant or another instructor."""
    return roster.add(site, app, account, id, body)


@router.patch("/courses/{id}/members/{member}")
def change_member(app: App, account: User, id: str, member: str, body: MemberChange) -> MemberOut:
    return roster.change(app.database, account, id, member, body)


@router.post("/courses/{id}/members/{member}/unclaim")
def unclaim_place(app: App, account: User, id: str, member: str) -> MemberOut:
    """Free a place that the wrong person claimed. They are removed, and their work is kept."""
    return joining.unclaim(app.database, account, id, member)


@router.post("/courses/{id}/invitations")
def make_invitations(
    site: Site, app: App, account: User, id: str, body: InvitationsIn | None = None
) -> list[InvitedMember]:
    """New links for places that are not claimed. Earlier ones go on working."""
    return roster.invite(site, app, account, id, body or InvitationsIn())


@router.post("/courses/{id}/vouch")
def vouch_for_look_alikes(app: App, account: User, id: str, body: VouchIn) -> list[MemberOut]:
    """Give students who joined by link the places that have their addresses."""
    return joining.vouch(app.database, account, id, set(body.members))


@router.post("/join")
def join_course(site: Site, app: App, account: User, body: JoinIn) -> CourseOut:
    code = body.link.strip().rpartition("/")[2]
    id = joining.join(app.database, account, code, body.name or "")
    return get_course(site, app, account, id)
