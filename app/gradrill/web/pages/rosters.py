from typing import Annotated

from fastapi import APIRouter, File, Form, Request, Response

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.base.spreadsheets import BOM, as_csv, text_cell
from gradrill.courses import members
from gradrill.courses.rosters.schemas import InvitationsIn, MemberChange, MemberIn
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.forms import Posted, filled
from gradrill.web.rendering import redirect, render
from gradrill.web.sharing import Site, csv_file
from gradrill.work.enrolment import joining, roster
from gradrill.work.marks.standing import marks_of
from gradrill.work.rules.places import of_course

router = APIRouter(prefix="/courses/{id}")

Tick = Annotated[bool, Form()]


@router.get("/roster")
def roster_page(request: Request, site: Site, app: App, account: User, id: str) -> Response:
    return _roster(request, site, app, account, id)


@router.post("/roster")
def import_from_page(
    request: Request,
    site: Site,
    app: App,
    account: User,
    id: str,
    file: Annotated[bytes, File()] = b"",
    replace: Tick = False,
    email: Tick = False,
) -> Response:
    try:
        changes = roster.upload(site, app, account, id, file, keep_others=not replace, email=email)
    except Refusal as refusal:
        return _roster(request, site, app, account, id, refusal, **refusal.details)
    return _roster(request, site, app, account, id, changes=changes)


@router.post("/invitations")
def invite_from_page(site: Site, app: App, account: User, id: str, email: Tick = False) -> Response:
    invited = roster.invite(site, app, account, id, InvitationsIn(email=email))
    if email:
        return redirect(f"/courses/{id}/roster")
    rows = ([text_cell(m.name), text_cell(m.email or ""), m.invitation] for m in invited)
    return csv_file("invitations", BOM + as_csv([["name", "email", "invitation"], *rows]))


@router.post("/vouch")
def vouch_from_page(app: App, account: User, id: str, form: Posted) -> Response:
    joining.vouch(app.database, account, id, set(map(str, form.getlist("members"))))
    return redirect(f"/courses/{id}/roster")


@router.post("/members")
def add_from_page(
    request: Request, site: Site, app: App, account: User, id: str, form: Posted
) -> Response:
    try:
        added = roster.add(site, app, account, id, validated(MemberIn, filled(form)))
    except Refusal as refusal:
        return _roster(request, site, app, account, id, refusal)
    return _member(request, app, account, id, added.id, invitation=added.invitation)


@router.get("/members/{member}")
def member_page(request: Request, app: App, account: User, id: str, member: str) -> Response:
    return _member(request, app, account, id, member)


@router.post("/members/{member}")
def change_member_from_page(
    request: Request, site: Site, app: App, account: User, id: str, member: str, form: Posted
) -> Response:
    try:
        if "invite" in form:
            invited = roster.invite(site, app, account, id, InvitationsIn(members=[member]))
            link = invited[0].invitation if invited else None
            return _member(request, app, account, id, member, invitation=link)
        if "unclaim" in form:
            joining.unclaim(app.database, account, id, member)
        else:
            roster.change(app.database, account, id, member, validated(MemberChange, filled(form)))
    except Refusal as refusal:
        return _member(request, app, account, id, member, refusal)
    with app.database.reading() as session:
        has_left = (
            id not in session.scalars(members.courses_where(account.id, "manage members")).all()
        )
    return (
        redirect("/courses") if has_left else _member(request, app, account, id, member, saved=True)
    )


def _roster(
    request: Request,
    site: Site,
    app: App,
    account: Account,
    id: str,
    refusal: Refusal | None = None,
    /,
    **news: object,
) -> Response:
    with app.database.reading() as session:
        course = members.course_for(session, account, id, "manage members")
        code = course.join_code
        return render(
            request,
            "courses/roster.html",
            refusal,
            course=course,
            members=members.by_name(session.scalars(members.everyone_in(id))),
            look_alikes=joining.look_alikes(session, id),
            join_link=code and f"{site}/join/{code}",
            **news,
        )


def _member(
    request: Request,
    app: App,
    account: Account,
    id: str,
    member_id: str,
    refusal: Refusal | None = None,
    /,
    **news: object,
) -> Response:
    with app.database.reading() as session:
        viewer = members.place_in(session, account, id, "manage members")
        member = members.member_of(session, id, member_id)
        work = session.scalars(of_course(id)).all() if member.role == "student" else []
        return render(
            request,
            "courses/member.html",
            refusal,
            course=member.course,
            member=member,
            viewer=viewer,
            holder=session.get(Account, member.account_id) if member.account_id else None,
            marks={assignment: marks_of(session, assignment, member).whole for assignment in work},
            **news,
        )
