from typing import Annotated

from fastapi import APIRouter, Query

from gradrill.catalogue.schemas import ProblemOut
from gradrill.courses import members
from gradrill.courses.schemas import CopyIn, CourseChange, CourseIn, CourseOut
from gradrill.reports import deleting
from gradrill.web.dependencies import App, Paged, Site, User
from gradrill.work.enrolment import copying, ending, problems
from gradrill.work.enrolment.settings import change_settings, described

router = APIRouter(tags=["Courses"])


@router.post("/courses", status_code=201)
def create_course(site: Site, app: App, account: User, body: CourseIn) -> CourseOut:
    return get_course(site, app, account, members.create_course(app, account, body))


@router.get("/courses")
def list_courses(site: Site, app: App, account: User, page: Paged) -> list[CourseOut]:
    """Those that you teach or take, newest first."""
    with app.database.reading() as session:
        places = page.of(session, members.memberships(account.id))
        return [described(site, session, account, place) for place in places]


@router.get("/courses/{id}")
def get_course(site: Site, app: App, account: User, id: str) -> CourseOut:
    with app.database.reading() as session:
        place = members.place_in(session, account, id, "see the course")
        return described(site, session, account, place)


@router.patch("/courses/{id}")
def change_course(site: Site, app: App, account: User, id: str, body: CourseChange) -> CourseOut:
    """What is left out stays as it is."""
    change_settings(app.database, account, id, body)
    return get_course(site, app, account, id)


@router.post("/courses/{id}/copy", status_code=201)
def copy_course(site: Site, app: App, account: User, id: str, body: CopyIn) -> CourseOut:
    """A new course of your own, with this one's work at later dates, and nobody else in it."""
    return get_course(site, app, account, copying.copy_course(app, account, id, body))


@router.get("/courses/{id}/problems")
def list_course_problems(app: App, account: User, id: str) -> list[ProblemOut]:
    """Those that belong to the course, which any of its instructors can set and fix."""
    with app.database.reading() as session:
        return list(map(ProblemOut.of, problems.of_course(session, account, id)))


@router.put("/courses/{id}/problems/{slug}")
def give_problem(app: App, account: User, id: str, slug: str) -> ProblemOut:
    """Have a problem of your own belong to the course too."""
    return problems.give(app.database, account, id, slug)


@router.delete("/courses/{id}/problems/{slug}", status_code=204)
def take_problem_away(app: App, account: User, id: str, slug: str) -> None:
    """It stays its author's, and work that has it keeps the version that it has."""
    problems.take_away(app.database, account, id, slug)


@router.post("/courses/{id}/archive")
def archive_course(site: Site, app: App, account: User, id: str) -> CourseOut:
    """Keep it just as it is, to be read but not changed. All its work must have closed."""
    ending.set_archived(app.database, account, id, archived=True)
    return get_course(site, app, account, id)


@router.post("/courses/{id}/restore")
def restore_course(site: Site, app: App, account: User, id: str) -> CourseOut:
    """Take it out of the archive."""
    ending.set_archived(app.database, account, id, archived=False)
    return get_course(site, app, account, id)


@router.delete("/courses/{id}", status_code=204)
def delete_course(
    app: App,
    account: User,
    id: str,
    title: Annotated[str, Query(description="The course's, to show that you mean it.")] = "",
) -> None:
    """For its owner. Its roster, assignments, work and marks are destroyed for good."""
    deleting.delete_course(app.database, account, id, title)
