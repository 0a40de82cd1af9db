from fastapi import APIRouter, Response

from gradrill.courses.models import Course
from gradrill.reports.insight import errors, fairness, items
from gradrill.reports.insight.overview import insight
from gradrill.web.visits import Visiting
from gradrill.work.rules.places import of_course
from gradrill.work.rules.visibility import versions_in

router = APIRouter()

_FEWEST = {
    "shared": errors.MIN_SHARED,
    "mean": items.MIN_FOR_MEAN,
    "correlation": items.MIN_FOR_CORRELATION,
    "group": fairness.MIN_GROUP,
}


@router.get("/courses/{id}/insight")
def insight_page(visit: Visiting, id: str, assignment: str = "") -> Response:
    found = insight(visit.database, visit.account, id, assignment or None)
    with visit.database.reading() as session:
        work = session.scalars(of_course(id)).all()
        versions = {slug: v for a in work for slug, v in versions_in(session, a).items()}
        return visit.render(
            "courses/insight.html",
            course=session.get_one(Course, id),
            insight=found,
            chosen=assignment,
            fewest=_FEWEST,
            problems={slug: version.info.title for slug, version in versions.items()},
            assignments={a.id: a.title for a in work},
        )
