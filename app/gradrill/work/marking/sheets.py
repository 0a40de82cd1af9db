"""One answer as a marker sees it: with its own question and scheme, and no name."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.errors import Conflict, Invalid
from gradrill.work.attempts.schemas import FigureOut
from gradrill.work.marking import holding, piles
from gradrill.work.marking.schemas import Given, QueryOut, SheetOut
from gradrill.work.marking.sorting import amendments_on, fingerprint, mark_on, part_grade
from gradrill.work.marks.schemes import Scheme, part_of, scheme_of
from gradrill.work.models.marking import Query, Sheet
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import PartGrade, Variant


def shown(session: Session, by: Account, sheet: Sheet, section: str = "") -> SheetOut:
    """`section` narrows only the count of what is marked."""
    pile, variant = sheet.pile, sheet.attempt.variant
    grade = part_grade(sheet.submission, pile.part)
    view = piles.view_at(session, by, pile)
    narrowed = piles.view_at(session, by, pile, section) if section else view
    twins = piles.on_desk(pile, view).filter_by(likeness=sheet.likeness)
    queries = select(Query).filter_by(attempt_id=sheet.attempt_id, part=pile.part)
    return SheetOut(
        id=sheet.id,
        pile=piles.progress(session, pile, narrowed),
        revision=revision_of(session, sheet),
        statement=variant.statement,
        figures=[
            FigureOut(alt=figure.alt, url=f"/api/v1/sheets/{sheet.id}/figures/{number}")
            for number, figure in enumerate(variant.figures, 1)
        ],
        parameters=variant.parameters,
        part=part_of(variant, pile.part),
        answer=sheet.submission.answers.get(pile.part, ""),
        grade=grade,
        model=variant.keys.get(pile.part, ""),
        scheme=scheme_on(sheet),
        given=given(variant, grade, mark_on(session, sheet)),
        identical=session.scalar(twins.with_only_columns(func.count(Sheet.id))) or 1,
        replaced=not sheet.wanted and bool(grade and (grade.verdict == "awaiting" or grade.unread)),
        may_amend=not view.limits,
        held_by=holding.other_holder(session, by, sheet),
        back=holding.had_before(session, by, sheet, view),
        comments=piles.reusable_comments(session, pile, view),
        queries=list(
            map(QueryOut.model_validate, session.scalars(queries.order_by(Query.asked_at)))
        ),
    )


def scheme_on(sheet: Sheet) -> Scheme:
    return scheme_of(sheet.attempt.variant, sheet.pile.part, amendments_on(sheet))


def given(variant: Variant, grade: PartGrade | None, mark: HandMark | None) -> Given | None:
    if not grade or not grade.by_hand:
        return None
    return Given(
        marks=round(grade.score * part_of(variant, grade.id).marks, 6),
        ticked=grade.by_hand.ticked,
        adjustment=mark.basis.adjustment if mark and mark.basis else 0,
        comment=grade.by_hand.comment,
    )


def ticks_in(scheme: Scheme, ticked: list[str]) -> tuple[str, ...]:
    """In the scheme's order, and each once."""
    ids = [point.id for point in scheme]
    if unknown := [id for id in ticked if id not in ids]:
        raise Invalid(f"The scheme has no point with the id “{unknown[0]}”.")
    return tuple(id for id in ids if id in ticked)


def revision_of(session: Session, sheet: Sheet) -> str:
    """It changes with the mark, the scheme, or the version of the problem."""
    mark = mark_on(session, sheet)
    return fingerprint(sheet.attempt.version_id, sheet.pile.amendments, mark and mark.at)


def refuse_if_stale(session: Session, sheet: Sheet, revision: str) -> None:
    if revision != revision_of(session, sheet):
        raise Conflict(
            "This answer's mark or scheme has changed since you opened it, so nothing was saved."
        )
