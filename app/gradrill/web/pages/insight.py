from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from gradrill.catalogue.models import Version
from gradrill.courses.models import Course
from gradrill.reports.insight import errors, fairness, items
from gradrill.reports.insight.service import insight
from gradrill.web.callers import Instructor
from gradrill.web.context import App
from gradrill.web.rendering import render
from gradrill.work.assignments.setting import of_course
from gradrill.work.models.assignments import Assignment, SetProblem

router = APIRouter()

_FEWEST = {
    "shared": errors.MIN_SHARED,
    "mean": items.MIN_FOR_MEAN,
    "correlation": items.MIN_FOR_CORRELATION,
    "group": fairness.MIN_GROUP,
}


@router.get("/courses/{id}/insight")
def insight_page(
    request: Request, app: App, account: Instructor, id: str, assignment: str = ""
) -> Response:
    found = insight(app.database, account, id, assignment or None)
    problems = select(Version.slug, Version.info).join(
        SetProblem, SetProblem.version_id == Version.id
    )
    with app.database.reading() as session:
        infos = session.execute(problems.join(Assignment).filter_by(course_id=id))
        return render(
            request,
            "courses/insight.html",
            course=session.get_one(Course, id),
            insight=found,
            chosen=assignment,
            fewest=_FEWEST,
            problems={slug: info.title for slug, info in infos},
            assignments={a.id: a.title for a in session.scalars(of_course(id))},
        )
