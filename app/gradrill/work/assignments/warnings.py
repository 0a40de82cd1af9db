"""What an instructor should know about work that they have set, and may well have meant."""

from collections.abc import Collection, Iterator

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.catalogue.models import Problem, Publication, Version
from gradrill.courses.members import by_name, everyone_in
from gradrill.courses.models import Member, PracticeProblem
from gradrill.courses.views import View
from gradrill.work.models.assignments import Assignment, SetProblem, opened_by
from gradrill.work.models.exams import Exam
from gradrill.work.rules.visibility import versions_in

_NAMED = 10

BUILT_IN = (
    "your own students can practise a built-in problem and read its solution, which also "
    "ships in the Gradrill package. For marks that matter, set a private problem of your own"
)
PUBLIC = (
    "this is published to everyone, so your own students can find it and may have read its "
    "solution already. For marks that matter, set a private problem of your own"
)


def warnings_about(session: Session, assignment: Assignment, view: View) -> list[str]:
    problems = _exposed(session, assignment) | _guessable(session, assignment)
    about = [
        f"About {', '.join(sorted(slugs))}: {why}." for why, slugs in problems.items() if slugs
    ]
    return [*about, *_timing(assignment), *_early(session, assignment, view)]


def _exposed(session: Session, assignment: Assignment) -> dict[str, Collection[str]]:
    """Each problem has only the first reason that holds for it."""
    problems = select(Problem.slug)
    published = select(Version.slug).join(Publication)
    earlier = select(SetProblem.slug).join(Assignment).where(Assignment.id != assignment.id)
    earlier = earlier.where(
        Assignment.course_id == assignment.course_id,
        opened_by(assignment.over_at),
        Assignment.closes_at <= assignment.closes_at,
    )
    reasons: dict[str, Select[str]] = {
        BUILT_IN: problems.filter_by(owner_id=None),
        PUBLIC: problems.filter_by(audience="everyone"),
        "an earlier version was published to everyone, so students may have its solution": (
            published.filter_by(audience="everyone")
        ),
        "this has been offered for practice, so students may have its solution, and may notice "
        "that it has gone from their list": select(PracticeProblem.slug),
        "this is also in earlier work of this course, where students may see its solution": earlier,
    }
    left, found = {problem.slug for problem in assignment.problems}, dict[str, Collection[str]]()
    for why, query in reasons.items():
        found[why] = set(session.scalars(query.where(query.selected_columns[0].in_(left))))
        left.difference_update(found[why])
    return found


def _guessable(session: Session, assignment: Assignment) -> dict[str, Collection[str]]:
    is_free = assignment.kind == "homework" and not (assignment.tries or assignment.retry_penalty)
    if not is_free or assignment.show_marks != "immediately":
        return {}
    versions = versions_in(session, assignment).items()
    why = (
        "tries are free and each is marked at once, so a choice of options can be guessed. "
        "Limit the tries, or make later ones worth less"
    )
    return {why: [slug for slug, version in versions if version.info.kind == "concept"]}


def _timing(assignment: Assignment) -> Iterator[str]:
    if not (limit := assignment.time_limit_seconds) or assignment.over_at <= now():
        return
    window = min(dates.closes_at - dates.opens_at for dates in assignment.all_dates).total_seconds()
    if window < limit:
        who = "some students cannot" if assignment.section_dates else "nobody can"
        yield (
            f"The time limit is {_minutes(limit)}, but it is open for only {_minutes(window)}, "
            f"so {who} have the whole time. Close it later, or shorten the limit."
        )
    if assignment.show_marks == "immediately":
        yield "Students see feedback as each finishes, and can pass it to those still to start."


def _early(session: Session, assignment: Assignment, view: View) -> Iterator[str]:
    sittings = select(Exam.account_id).filter_by(assignment_id=assignment.id)
    early = Member.account_id.in_(sittings.where(Exam.started_at < assignment.first_opens_at))
    if students := by_name(
        session.scalars(everyone_in(assignment.course_id).where(early, view.includes))
    ):
        names = "; ".join(student.name or student.email or "" for student in students[:_NAMED])
        more = f" and {len(students) - _NAMED:,} more" * (len(students) > _NAMED)
        yield (
            f"Questions were seen before the opening time, by {names}{more}. Either that time "
            "has been moved since, or the server's clock was ahead. Consider setting a new paper."
        )


def _minutes(seconds: float) -> str:
    return f"{round(seconds / 60, 1):g} minute{'s' * (seconds != 60)}"
