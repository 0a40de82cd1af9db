"""The wrong answers that many students share."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from gradrill.courses.models import Member
from gradrill.reports.insight.models import Miss
from gradrill.reports.insight.schemas import CommonError, Example
from gradrill.work.models.attempts import Attempt, Submission

MIN_SHARED = 3
_LISTED = 10
_EXAMPLES = 2


def common_errors(
    session: Session,
    course_id: str,
    among: ColumnElement[bool],
    marked: Mapping[str, int],
    *,
    named: bool,
) -> list[CommonError]:
    """`marked` is how many students have had each problem marked."""
    students, way = func.count(Miss.account_id.distinct()), (Miss.slug, Miss.part, Miss.label)
    among &= Miss.named == named
    query = select(*way, students).where(among).group_by(*way).having(students >= MIN_SHARED)
    errors = []
    for slug, part, label, count in session.execute(
        query.order_by(students.desc(), *way).limit(_LISTED)
    ).all():
        alike = select(Miss).where(among).filter_by(slug=slug, part=part, label=label)
        misses = session.scalars(alike.limit(_EXAMPLES)).all()
        errors.append(
            CommonError(
                problem=slug,
                part=part,
                label=label,
                message=_message(session, misses) if named else "",
                students=count,
                out_of=marked.get(slug, count),
                examples=[_example(session, course_id, miss) for miss in misses],
            )
        )
    return errors


def _message(session: Session, misses: Sequence[Miss]) -> str:
    grade = session.get_one(Submission, misses[0].submission_id).grade
    told = grade.mistakes if grade else []
    return next((mistake.message for mistake in told if mistake.id == misses[0].label), "")


def _example(session: Session, course_id: str, miss: Miss) -> Example:
    variant = session.get_one(Attempt, miss.attempt_id).variant
    member = select(Member.id).filter_by(course_id=course_id, account_id=miss.account_id)
    return Example(
        assignment=miss.assignment_id,
        member=session.scalars(member).one(),
        submission=miss.submission_id,
        part=next(part for part in variant.parts if part.id == miss.part),
        answer=session.get_one(Submission, miss.submission_id).answers[miss.part][:4000],
        key=variant.keys.get(miss.part, ""),
    )
