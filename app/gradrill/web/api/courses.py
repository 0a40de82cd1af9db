from fastapi import APIRouter, Request

from gradrill.courses import members as service
from gradrill.courses.schemas import CourseChange, CourseIn, CourseOut
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill.work.enrolment import settings as actions

router = APIRouter(tags=["Courses"])


@router.post("/courses", status_code=201)
def create_course(request: Request, app: App, account: Instructor, body: CourseIn) -> CourseOut:
    return get_course(request, app, account, actions.create(app, account, body))


@router.get("/courses")
def list_courses(request: Request, app: App, account: User, page: Paged) -> list[CourseOut]:
    """Those that you teach or take, newest first."""
    with app.database.reading() as session:
        places = page.of(session, service.memberships(account.id))
        return [actions.described(request, app, session, account, place) for place in places]


@router.get("/courses/{id}")
def get_course(request: Request, app: App, account: User, id: str) -> CourseOut:
    with app.database.reading() as session:
        place = service.membership(session, account, id)
        return actions.described(request, app, session, account, place)


@router.patch("/courses/{id}")
def change_course(
    request: Request, app: App, account: Instructor, id: str, body: CourseChange
) -> CourseOut:
    """What is left out stays as it is."""
    actions.change(app, account, id, body)
    return get_course(request, app, account, id)
