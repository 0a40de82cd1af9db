"""Checking some parts of a question, while the others keep the answers that were last sent."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from gradrill.base.errors import Invalid
from gradrill.catalogue.answers import Answers, check_parts
from gradrill.work.marks.tally import histories
from gradrill.work.models.attempts import Attempt, Submission
from gradrill_graders.reports import ShownPart


def standing_submission(history: Sequence[Submission]) -> Submission | None:
    """The last that was not turned back as unreadable."""
    kept = (
        s for s in reversed(history) if not s.gradings or s.gradings[-1].verdict != "unreadable"
    )
    return next(kept, None)


def as_checked(
    session: Session, attempt: Attempt, answers: Answers, parts: list[str] | None
) -> tuple[Answers, list[str] | None, int | None]:
    """The answers to mark, the parts that this is a try at, and the seed that it must keep.

    Once a part has been checked alone, a submission is a try at only the parts that it changes.
    """
    check_parts(attempt.variant, answers | dict.fromkeys(parts or (), ""))
    if len(attempt.variant.parts) == 1:
        return answers, None, None
    standing = standing_submission(histories(session, [attempt])[attempt])
    before = standing.answers if standing else {}
    if parts:
        blank = (part for part in attempt.variant.parts if _is_blank(part, answers))
        if missing := [part.label for part in blank if part.id in parts]:
            raise Invalid(f"There is nothing to check: {missing[0]} has no answer yet.")
        answers = before | {part: answers[part] for part in parts}
    elif not (standing and standing.parts):
        return answers, None, None
    changed = [
        part for part in attempt.variant.parts if _text(part, answers) != _text(part, before)
    ]
    # Code that is only carried along meets the same cases, so its verdict cannot change by luck.
    seed = standing.seed if standing and all(part.kind != "code" for part in changed) else None
    return answers, [part.id for part in changed] or (standing.parts if standing else None), seed


def _is_blank(part: ShownPart, answers: Answers) -> bool:
    return answers.get(part.id, "").split() in ([], part.starter.split())


def _text(part: ShownPart, answers: Answers) -> str:
    return "" if _is_blank(part, answers) else answers[part.id].strip()


def has_unsent_answer(attempt: Attempt, last: Submission | None) -> bool:
    """Whether its draft has an answer to some part that is not the one last sent."""
    if not attempt.draft:
        return False
    sent = last.answers if last else {}
    return any(
        _text(part, attempt.draft) not in ("", _text(part, sent)) for part in attempt.variant.parts
    )
