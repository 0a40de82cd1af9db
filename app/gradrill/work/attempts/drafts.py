"""What a student has typed, which in a sitting is also their answer.

A draft is replaced whole, or changed part by part. In a sitting, all that counts is the time `at`
which it was received. What comes later is held, in case someone decides that it should count.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session, defer, lazyload

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.batches import Batches
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, NotFound, TooLarge
from gradrill.base.fields import MAX_BODY_BYTES, Slug
from gradrill.catalogue.answers import Answers, check_parts
from gradrill.courses.models import Member
from gradrill.work.attempts.answering import new_submission
from gradrill.work.attempts.finding import DRAFT_ONLY, own_attempt
from gradrill.work.attempts.schemas import Answer, PartId
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.drafts import DraftState, Edit
from gradrill.work.rules import room
from gradrill.work.rules.places import student_at

_LATE_DRAFTS = 5
_INSTANT = timedelta(microseconds=1)
_LATE = "The exam has ended. This text is kept, apart from what was saved in time."

_THEIR_PLACE = (Member.course_id == Assignment.course_id) & (
    Member.account_id == Attempt.account_id
)
_DRAFTS = (
    select(Attempt, DraftState, Member)
    .select_from(Attempt)
    .outerjoin(DraftState, DraftState.attempt_id == Attempt.id)
    .outerjoin(Assignment, Assignment.id == Attempt.assignment_id)
    .outerjoin(Member, _THEIR_PLACE)
    .where(Attempt.id.in_(bindparam("ids")))
    .options(defer(Attempt.variant), lazyload(Attempt.version))
)

Count = Annotated[int, Field(ge=0, lt=2**31)]


class Change(BaseModel):
    text: Answer
    revision: Count = Field(description="Of the draft in which you last saw this part.")
    follows: list[Slug] = Field(
        default=[], max_length=5, description="Senders whose work on it you have taken over."
    )


class ChangesIn(BaseModel):
    parts: dict[PartId, Change]
    sender: Slug = Field(default="", description="Your own name. You never clash with yourself.")
    sequence: Count = Field(default=0, description="A request is ignored after a higher one.")


class Merged(BaseModel):
    revision: int
    draft: Answers
    clashes: list[str] = Field(description="Parts that were changed elsewhere, so were not saved.")


@dataclass(frozen=True)
class _Save:
    account: Account
    attempt_id: str
    write: Callable[[Session, Attempt, DraftState], Merged | None]  # None if it came late


async def save_draft(
    database: Database,
    account: Account,
    id: str,
    answers: Answers,
    revision: int | None,
    at: datetime,
) -> Merged:
    """`revision` is the one that was edited, if the caller wants to be told of a newer."""

    def write(session: Session, attempt: Attempt, state: DraftState) -> Merged | None:
        is_stale = answers != attempt.draft and revision not in (None, attempt.draft_revision)
        if _is_in_time(attempt, at):
            if is_stale:
                raise Conflict("The draft has been changed elsewhere since you loaded it.")
            _store(session, attempt, state, answers, "")
            return Merged(revision=attempt.draft_revision, draft=attempt.draft, clashes=[])
        _keep_late(session, attempt, answers)
        if not is_stale:
            _hold(attempt, state, answers, at)
        return None

    return await _save(database, _Save(account, id, write))


async def save_changes(
    database: Database, account: Account, id: str, given: ChangesIn, at: datetime
) -> Merged:
    def write(session: Session, attempt: Attempt, state: DraftState) -> Merged | None:
        sender = given.sender
        is_repeat = bool(sender) and sender == state.sender
        # A request that its sender gave up on may still arrive, after the one that replaced it.
        parts = {} if is_repeat and given.sequence < state.sequence else given.parts
        if parts:
            state.sender, state.sequence = sender, given.sequence
        clashes = [
            id for id, change in parts.items() if _clashes(attempt, state, id, change, sender)
        ]
        texts = {id: change.text for id, change in parts.items()}
        merging = {id: text for id, text in texts.items() if id not in clashes}
        if _is_in_time(attempt, at):
            _store(session, attempt, state, attempt.draft | merging, sender)
            return Merged(revision=attempt.draft_revision, draft=attempt.draft, clashes=clashes)
        before = attempt.draft | state.held
        _keep_late(session, attempt, before | texts, instead_of=before if is_repeat else None)
        _hold(attempt, state, before | merging, at)
        edits = {id: Edit(state.edits.get(id, Edit()).revision, sender) for id in merging}
        state.edits = state.edits | edits
        return None

    return await _save(database, _Save(account, id, write))


async def _save(database: Database, save: _Save) -> Merged:
    if not (merged := await _SAVES.run(database, save)):
        raise Conflict(_LATE, late=True)
    return merged


def _save_all(database: Database, saves: Sequence[_Save]) -> list[Merged | None]:
    with database.writing(*(save.account.id for save in saves)) as session:
        rows = session.execute(_DRAFTS, {"ids": [save.attempt_id for save in saves]})
        found = {(row[0].account_id, row[0].id): row for row in rows}
        states: dict[str, DraftState] = {}
        results = []
        for save in saves:
            if not (row := found.get((save.account.id, id := save.attempt_id))):
                raise NotFound("You have no attempt with that id.")
            attempt, stored, member = row
            if attempt.for_credit:
                require(member, "do work")
            states[id] = stored or states.get(id) or _new_state(session, attempt)
            results.append(save.write(session, attempt, states[id]))
    return results


_SAVES = Batches(_save_all)


def set_flag(database: Database, account: Account, id: str, flagged: bool) -> None:
    with database.writing(account.id) as session:
        if (attempt := own_attempt(session, account, id, DRAFT_ONLY)).for_credit:
            require(student_at(session, attempt), "do work")
        attempt.flagged = flagged


def with_held_text(exam_ids: Sequence[str]) -> Select[Attempt, DraftState]:
    query = select(Attempt, DraftState).join(DraftState).where(DraftState.held_at.is_not(None))
    query = query.options(defer(Attempt.variant), lazyload("*"))
    return query.where(Attempt.exam_id.in_(exam_ids))


def settle_held(session: Session, exam_ids: Sequence[str], *, counts: bool) -> None:
    """Makes these sittings' held text their drafts, or else leaves it as late text."""
    for attempt, state in session.execute(with_held_text(exam_ids)).all():
        if counts:
            senders = {id: state.edits.get(id, Edit()).sender for id in state.held}
            _replace(attempt, state, attempt.draft | state.held, senders)
            attempt.late_drafts = [late for late in attempt.late_drafts if late != attempt.draft]
        state.held, state.held_at = {}, None


def hand_in(session: Session, attempts: Sequence[Attempt]) -> None:
    """Submits the drafts that are not in already. An empty one only replaces an earlier answer."""
    query = select(Submission.attempt_id, Submission.idempotency_key, Submission.received_at)
    query = query.where(Submission.attempt_id.in_([attempt.id for attempt in attempts]))
    earlier = session.execute(query.order_by(Submission.received_at)).all()
    keys, given = {(id, key) for id, key, _ in earlier}, []
    last = {id: at for id, _, at in earlier}
    for attempt in attempts:
        key = f"draft {attempt.draft_revision}"
        if (attempt.draft or attempt.id in last) and (attempt.id, key) not in keys:
            # The latest is the one that counts, even if the clock has gone back.
            at = max(now(), last[attempt.id] + _INSTANT) if attempt.id in last else now()
            given.append(new_submission(attempt, attempt.draft, key, at))
    ledger.add_submissions(session, attempts, given)


def _new_state(session: Session, attempt: Attempt) -> DraftState:
    edits = dict.fromkeys(attempt.draft, Edit(attempt.draft_revision))
    session.add(state := DraftState(attempt_id=attempt.id, edits=edits, held={}))
    return state


def _is_in_time(attempt: Attempt, at: datetime) -> bool:
    """A sitting that has ended before its time did so by a clock that has since gone back."""
    exam = attempt.exam
    return not exam or (at < exam.ends_at and not (exam.has_ended and now() < exam.ends_at))


def _clashes(attempt: Attempt, state: DraftState, id: str, change: Change, sender: str) -> bool:
    """Whether it would overwrite text that its sender has not seen."""
    edit, stored = state.edits.get(id, Edit()), attempt.draft.get(id, "")
    is_own = bool(edit.sender) and edit.sender in (sender, *change.follows)
    return edit.revision > change.revision and not is_own and stored not in ("", change.text)


def _store(
    session: Session, attempt: Attempt, state: DraftState, answers: Answers, sender: str
) -> None:
    if answers == attempt.draft:
        return
    _check(session, attempt, answers)
    changed = [id for id in answers | attempt.draft if answers.get(id) != attempt.draft.get(id)]
    _replace(attempt, state, answers, dict.fromkeys(changed, sender))
    if attempt.exam:
        attempt.exam.saved_at = attempt.exam.seen_at = now()
    if attempt.exam and attempt.exam.closed:  # while this was waiting to be written
        hand_in(session, [attempt])


def _replace(
    attempt: Attempt, state: DraftState, answers: Answers, senders: dict[str, str]
) -> None:
    attempt.draft = answers
    attempt.draft_revision += 1
    state.edits = state.edits | {id: Edit(attempt.draft_revision, by) for id, by in senders.items()}


def _keep_late(
    session: Session, attempt: Attempt, answers: Answers, instead_of: Answers | None = None
) -> None:
    """Each tab may have its own."""
    _check(session, attempt, answers)
    kept = [late for late in attempt.late_drafts if late != instead_of]
    is_new = answers not in (attempt.draft, *kept)
    attempt.late_drafts = [*kept[: _LATE_DRAFTS - 1], answers] if is_new else kept


def _hold(attempt: Attempt, state: DraftState, answers: Answers, at: datetime) -> None:
    held = {id: text for id, text in answers.items() if text != attempt.draft.get(id, "")}
    if held != state.held:
        state.held, state.held_at = held, at if held else None


def _check(session: Session, attempt: Attempt, answers: Answers) -> None:
    if answers.keys() - attempt.draft.keys():  # or else the question need not even be read
        with session.no_autoflush:  # or each save in a batch would be written by itself
            check_parts(attempt.variant, answers)
    if sum(len(text.encode()) for text in answers.values()) > MAX_BODY_BYTES:
        raise TooLarge("Together, the answers to one question can take up 1 MiB.")
    room.for_draft(session, attempt, answers)
