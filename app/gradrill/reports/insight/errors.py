"""The wrong answers that many students share."""

from collections.abc import Mapping

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.reports.insight.answers import example, told
from gradrill.reports.insight.models import Miss
from gradrill.reports.insight.schemas import CommonError, Finding
from gradrill.reports.insight.scope import Scope
from gradrill.work.models.attempts import Attempt, Submission

MIN_SHARED = 3
_LISTED = 10
_EXAMPLES = 2


def common_errors(
    session: Session, scope: Scope, marked: Mapping[str, int], *, named: bool
) -> list[CommonError]:
    """`marked` is how many students have had each problem marked."""
    students, way = func.count(Miss.account_id.distinct()), (Miss.slug, Miss.part, Miss.label)
    among = Miss.assignment_id.in_(scope.ids) & scope.view.has(Miss.account_id)
    among &= Miss.named == named
    query = select(*way, students).where(among).group_by(*way).having(students >= MIN_SHARED)
    errors = []
    for slug, part, label, count in session.execute(
        query.order_by(students.desc(), *way).limit(_LISTED)
    ).all():
        alike = select(Miss).where(among).filter_by(slug=slug, part=part, label=label)
        work = [
            (session.get_one(Attempt, m.attempt_id), session.get_one(Submission, m.submission_id))
            for m in session.scalars(alike.limit(_EXAMPLES)).all()
        ]
        mistake, unnamed = (label, None) if named else (None, label)
        finding = Finding(
            problem=slug, assignment=scope.only, part=part, mistake=mistake, unnamed=unnamed
        )
        errors.append(
            CommonError(
                problem=slug,
                part=part,
                label=label,
                message=told(work[0][1], finding),
                students=count,
                out_of=marked.get(slug, count),
                examples=[example(scope, attempt, sent, part) for attempt, sent in work],
                query=finding.query,
            )
        )
    return errors
