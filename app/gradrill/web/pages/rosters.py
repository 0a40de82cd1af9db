from typing import Annotated

from fastapi import APIRouter, File, Form, Request, Response
from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.base.spreadsheets import BOM, as_csv, text_cell
from gradrill.courses import members as courses
from gradrill.courses.models import Member
from gradrill.courses.rosters.schemas import InvitationsIn, MemberChange, MemberIn
from gradrill.reports.summaries import catch_up
from gradrill.web.callers import Instructor
from gradrill.web.context import App, Context
from gradrill.web.forms import Posted, filled, validated
from gradrill.web.rendering import redirect, render
from gradrill.web.sharing import csv_file, link_to
from gradrill.work.assignments.setting import of_course
from gradrill.work.enrolment import joining
from gradrill.work.enrolment import roster as actions
from gradrill.work.marks.scripts import script

router = APIRouter(prefix="/courses/{id}")

Tick = Annotated[bool, Form()]


@router.get("/roster")
def roster_page(request: Request, app: App, account: Instructor, id: str) -> Response:
    return _roster(request, app, account, id)


@router.post("/roster")
def import_from_page(
    request: Request,
    app: App,
    account: Instructor,
    id: str,
    file: Annotated[bytes, File()] = b"",
    replace: Tick = False,
    email: Tick = False,
) -> Response:
    try:
        changes = actions.upload(
            request, app, account, id, file, keep_others=not replace, email=email
        )
    except Refusal as refusal:
        return _roster(request, app, account, id, refusal, **refusal.details)
    return _roster(request, app, account, id, changes=changes)


@router.post("/invitations")
def invite_from_page(
    request: Request, app: App, account: Instructor, id: str, email: Tick = False
) -> Response:
    invited = actions.invite(request, app, account, id, InvitationsIn(email=email))
    if email:
        return redirect(f"/courses/{id}/roster")
    rows = ([text_cell(m.name), text_cell(m.email or ""), m.invitation] for m in invited)
    return csv_file("invitations", BOM + as_csv([["name", "email", "invitation"], *rows]))


@router.post("/vouch")
def vouch_from_page(app: App, account: Instructor, id: str, form: Posted) -> Response:
    actions.vouch(app, account, id, list(map(str, form.getlist("members"))))
    return redirect(f"/courses/{id}/roster")


@router.post("/members")
def add_from_page(
    request: Request, app: App, account: Instructor, id: str, form: Posted
) -> Response:
    try:
        added = actions.add(request, app, account, id, validated(MemberIn, filled(form)))
    except Refusal as refusal:
        return _roster(request, app, account, id, refusal)
    return _member(request, app, account, id, added.id, invitation=added.invitation)


@router.get("/members/{member}")
def member_page(request: Request, app: App, account: Instructor, id: str, member: str) -> Response:
    return _member(request, app, account, id, member)


@router.post("/members/{member}")
def change_member_from_page(
    request: Request, app: App, account: Instructor, id: str, member: str, form: Posted
) -> Response:
    try:
        if "invite" in form:
            invited = actions.invite(request, app, account, id, InvitationsIn(members=[member]))
            link = invited[0].invitation if invited else None
            return _member(request, app, account, id, member, invitation=link)
        if "unclaim" in form:
            actions.unclaim(app, account, id, member)
        else:
            actions.change(app, account, id, member, validated(MemberChange, filled(form)))
    except Refusal as refusal:
        return _member(request, app, account, id, member, refusal)
    with app.database.reading() as session:
        has_left = id not in session.scalars(courses.courses_taught_by(account.id)).all()
    return (
        redirect("/courses") if has_left else _member(request, app, account, id, member, saved=True)
    )


def _roster(
    request: Request,
    app: Context,
    account: Account,
    id: str,
    refusal: Refusal | None = None,
    /,
    **news: object,
) -> Response:
    with app.database.reading() as session:
        course = courses.taught(session, account, id)
        code = course.join_code
        return render(
            request,
            "courses/roster.html",
            refusal,
            course=course,
            members=courses.by_name(session.scalars(select(Member).filter_by(course_id=id))),
            look_alikes=joining.look_alikes(session, id),
            join_link=code and link_to(request, app.settings, f"/join/{code}"),
            **news,
        )


def _member(
    request: Request,
    app: Context,
    account: Account,
    id: str,
    member_id: str,
    refusal: Refusal | None = None,
    /,
    **news: object,
) -> Response:
    with app.database.reading() as session:
        member = courses.member_of(session, courses.taught(session, account, id).id, member_id)
    if member.account_id:
        catch_up(app.database, member.account_id)
    with app.database.reading() as session:
        member = session.get_one(Member, member_id)
        work = session.scalars(of_course(id)).all() if member.role == "student" else []
        return render(
            request,
            "courses/member.html",
            refusal,
            course=member.course,
            member=member,
            holder=session.get(Account, member.account_id) if member.account_id else None,
            marks={assignment: script(session, assignment, member).whole for assignment in work},
            **news,
        )
