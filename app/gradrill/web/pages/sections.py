from fastapi import APIRouter, Response

from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.courses import members
from gradrill.courses.schemas import MovingIn, SectionIn
from gradrill.courses.sections import Sections
from gradrill.courses.views import View
from gradrill.web.dependencies import Posted, filled
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.enrolment import sections

router = APIRouter(prefix="/courses/{id}/sections")


@router.get("")
def sections_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        view = View.of(members.place_in(session, visit.account, id, "manage members"))
        return visit.render(
            "courses/sections.html",
            course=view.viewer.course,
            viewer=view.viewer,
            sections=sections.listed(session, view),
            in_none=session.scalars(sections.in_none(id)).all(),
        )


@router.post("")
def create_section(visit: Visiting, id: str, form: Posted) -> Response:
    try:
        name = validated(SectionIn, filled(form)).name
        sections.create(visit.database, visit.account, id, name)
    except Refusal as refusal:
        return sections_page(visit.showing(refusal), id)
    return redirect(f"/courses/{id}/sections")


@router.get("/{section}")
def section_page(visit: Visiting, id: str, section: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "manage members")
        present = members.with_sections(members.everyone_in(id).filter_by(removed=False))
        people = [m for m in members.by_name(session.scalars(present)) if m.role != "instructor"]
        shown = Sections(session, id).find(section)
        return visit.render(
            "courses/section.html",
            course=viewer.course,
            section=shown,
            inside=[member for member in people if shown.id in member.section_ids],
            outside=[member for member in people if shown.id not in member.section_ids],
        )


@router.post("/{section}")
def change_section(visit: Visiting, id: str, section: str, form: Posted) -> Response:
    asked = visit.database, visit.account, id, section
    try:
        if "delete" in form:
            sections.dissolve(*asked)
            return redirect(f"/courses/{id}/sections")
        if "name" in form:
            section = sections.rename(*asked, validated(SectionIn, filled(form)).name)
        else:
            ticked = {name: form.getlist(name) for name in ("add", "remove")}
            section = sections.change_members(*asked, validated(MovingIn, ticked))
    except Refusal as refusal:
        return section_page(visit.showing(refusal), id, section)
    return redirect(f"/courses/{id}/sections/{section}")
