from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Response

from gradrill.courses import members
from gradrill.reports.insight import errors, fairness, items
from gradrill.reports.insight.answers import answers_behind, one_answer
from gradrill.reports.insight.overview import behind, insight
from gradrill.reports.insight.schemas import Finding
from gradrill.web.filters import PageNumber
from gradrill.web.visits import Visit, Visiting
from gradrill.work.rules.places import of_course
from gradrill.work.rules.visibility import versions_in

router = APIRouter()

_EACH_PAGE = 25
_FEWEST = {
    "shared": errors.MIN_SHARED,
    "mean": items.MIN_FOR_MEAN,
    "correlation": items.MIN_FOR_CORRELATION,
    "group": fairness.MIN_GROUP,
}

Row = TypeVar("Row")


@router.get("/courses/{id}/insight")
def insight_page(visit: Visiting, id: str, assignment: str = "") -> Response:
    found = insight(visit.database, visit.account, id, assignment or None)
    return _render(visit, id, "overview", insight=found, chosen=assignment, fewest=_FEWEST)


@router.get("/courses/{id}/insight/answers")
def answers_page(
    visit: Visiting, id: str, finding: Annotated[Finding, Depends()], page: PageNumber = 1
) -> Response:
    listing = answers_behind(
        visit.database, visit.account, id, finding, lambda rows: _on(page, rows)
    )
    return _render(
        visit,
        id,
        "answers",
        finding=finding,
        condition=fairness.in_words(finding) if finding.trait else "",
        listing=listing,
        chosen=finding.assignment,
        page=page,
    )


@router.get("/courses/{id}/insight/answers/{submission_id}")
def answer_page(visit: Visiting, id: str, submission_id: str, part: str = "") -> Response:
    with visit.database.reading() as session:
        member, attempt, submission = one_answer(session, visit.account, id, submission_id)
        return visit.render(
            "insight/answer.html",
            course=member.course,
            member=member,
            attempt=attempt,
            submission=submission,
            asked=part,
        )


@router.get("/courses/{id}/insight/behind")
def behind_page(visit: Visiting, id: str, assignment: str = "", page: PageNumber = 1) -> Response:
    found = behind(visit.database, visit.account, id, assignment or None)
    shown = {"students": _on(page, found), "total": len(found), "page": page}
    return _render(visit, id, "behind", chosen=assignment, **shown)


def _on(page: int, rows: Sequence[Row]) -> Sequence[Row]:
    return rows[(page - 1) * _EACH_PAGE : page * _EACH_PAGE]


def _render(visit: Visit, course_id: str, name: str, /, **values: object) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, course_id, "mark")
        work = session.scalars(of_course(course_id)).all()
        versions = {slug: v for a in work for slug, v in versions_in(session, a).items()}
        return visit.render(
            f"insight/{name}.html",
            viewer=viewer,
            course=viewer.course,
            each_page=_EACH_PAGE,
            problems={slug: version.info.title for slug, version in versions.items()},
            assignments={a.id: a.title for a in work},
            **values,
        )
