from fastapi import APIRouter

from gradrill.accounts.models import Account
from gradrill.courses.schemas import MovingIn, SectionIn, SectionOut
from gradrill.courses.views import view_of
from gradrill.web.dependencies import App, User
from gradrill.work.enrolment import sections

router = APIRouter(tags=["Rosters"], prefix="/courses/{id}/sections")


@router.get("")
def list_sections(app: App, account: User, id: str) -> list[SectionOut]:
    """An assistant who is in some sections is given only those."""
    with app.database.reading() as session:
        return sections.listed(session, view_of(session, account, id))


@router.post("", status_code=201)
def create_section(app: App, account: User, id: str, body: SectionIn) -> SectionOut:
    return _one(app, account, id, sections.create(app.database, account, id, body.name))


@router.patch("/{section}")
def rename_section(app: App, account: User, id: str, section: str, body: SectionIn) -> SectionOut:
    return _one(app, account, id, sections.rename(app.database, account, id, section, body.name))


@router.post("/{section}/members")
def move_members(app: App, account: User, id: str, section: str, body: MovingIn) -> SectionOut:
    """Put people in it, or take them out. They stay in their other sections."""
    return _one(app, account, id, sections.change_members(app.database, account, id, section, body))


@router.delete("/{section}", status_code=204)
def delete_section(app: App, account: User, id: str, section: str) -> None:
    """Its members stay in the course. It must have no dates of its own."""
    sections.dissolve(app.database, account, id, section)


def _one(app: App, account: Account, course_id: str, id: str) -> SectionOut:
    return next(section for section in list_sections(app, account, course_id) if section.id == id)
