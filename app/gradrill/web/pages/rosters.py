from typing import Annotated

from fastapi import APIRouter, File, Response
from sqlalchemy.orm import selectinload
from starlette.datastructures import FormData

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.base.spreadsheets import text_cell
from gradrill.courses import members
from gradrill.courses.schemas import InvitationsIn, MemberChange, MemberIn
from gradrill.courses.sections import Sections
from gradrill.web.dependencies import App, Posted, Site, Tick, User, filled
from gradrill.web.downloads import csv_download
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.enrolment import joining, roster
from gradrill.work.marks.standing import table
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course

router = APIRouter(prefix="/courses/{id}")


@router.get("/roster")
def roster_page(visit: Visiting, site: Site, id: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "manage members")
        course = viewer.course
        return visit.render(
            "courses/roster.html",
            course=course,
            viewer=viewer,
            members=members.by_name(
                session.scalars(members.with_sections(members.everyone_in(id)))
            ),
            sections=Sections(session, id).in_order(),
            look_alikes=joining.look_alikes(session, id),
            join_link=course.join_code and f"{site}/join/{course.join_code}",
        )


@router.post("/roster")
def import_roster(
    visit: Visiting,
    site: Site,
    id: str,
    file: Annotated[bytes, File()] = b"",
    replace: Tick = False,
    email: Tick = False,
) -> Response:
    try:
        changes = roster.upload(
            site, visit.app, visit.account, id, file, keep_others=not replace, email=email
        )
    except Refusal as refusal:
        return roster_page(visit.showing(refusal, **refusal.details), site, id)
    return roster_page(visit.showing(changes=changes), site, id)


@router.post("/invitations")
def make_invitations(site: Site, app: App, account: User, id: str, email: Tick = False) -> Response:
    invited = roster.invite(site, app, account, id, InvitationsIn(email=email))
    if email:
        return redirect(f"/courses/{id}/roster")
    rows = ([text_cell(m.name), text_cell(m.email or ""), m.invitation] for m in invited)
    return csv_download("invitations", [["name", "email", "invitation"], *rows], for_excel=True)


@router.post("/vouch")
def vouch(app: App, account: User, id: str, form: Posted) -> Response:
    joining.vouch(app.database, account, id, set(map(str, form.getlist("members"))))
    return redirect(f"/courses/{id}/roster")


@router.post("/members")
def add_member(visit: Visiting, site: Site, id: str, form: Posted) -> Response:
    try:
        given = validated(MemberIn, {**filled(form), "sections": _sections_in(form)})
        added = roster.add(site, visit.app, visit.account, id, given)
    except Refusal as refusal:
        return roster_page(visit.showing(refusal), site, id)
    return member_page(visit.showing(invitation=added.invitation), id, added.id)


@router.get("/members/{member}")
def member_page(visit: Visiting, id: str, member: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "manage members")
        shown = members.member_of(session, id, member)
        query = of_course(id).options(selectinload(Assignment.problems))
        work = session.scalars(query).all() if shown.role == "student" else []
        return visit.render(
            "courses/member.html",
            course=shown.course,
            member=shown,
            viewer=viewer,
            holder=session.get(Account, shown.account_id) if shown.account_id else None,
            sections=Sections(session, id).in_order(),
            marks=dict(zip(work, table(session, work, [shown])[0], strict=True)),
        )


@router.post("/members/{member}")
def change_member(visit: Visiting, site: Site, id: str, member: str, form: Posted) -> Response:
    try:
        if "invite" in form:
            invited = roster.invite(
                site, visit.app, visit.account, id, InvitationsIn(members=[member])
            )
            link = invited[0].invitation if invited else None
            return member_page(visit.showing(invitation=link), id, member)
        if "unclaim" in form:
            joining.unclaim(visit.database, visit.account, id, member)
        else:
            ticked = {"sections": _sections_in(form)} if "sections" in form else {}
            given = validated(MemberChange, {**filled(form), **ticked})
            roster.change(visit.database, visit.account, id, member, given)
    except Refusal as refusal:
        return member_page(visit.showing(refusal), id, member)
    with visit.database.reading() as session:
        managed = session.scalars(members.courses_where(visit.account.id, "manage members")).all()
    if id not in managed:  # they have removed themselves
        return redirect("/courses")
    return member_page(visit.showing(saved=True), id, member)


def _sections_in(form: FormData) -> list[object]:
    """A form that offers sections sends an empty one too, so that it can leave them all out."""
    return list(filter(None, form.getlist("sections")))
