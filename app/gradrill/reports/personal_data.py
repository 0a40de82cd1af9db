"""A copy of all that is kept about one person, as JSON that is made a little at a time.

No connection is held between pieces, so a slow download keeps nobody waiting.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from limits import parse
from pydantic import AliasChoices, AliasPath, BaseModel, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, undefer

from gradrill.accounts import identities, tokens
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import Role
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.fields import Out
from gradrill.base.sizes import MB, batches, row_size
from gradrill.catalogue import files
from gradrill.catalogue.models import FilePiece, Problem, Version
from gradrill.courses.models import Member
from gradrill.courses.schemas import MemberOut
from gradrill.lms.oversight import sent_about
from gradrill.lms.schemas import SentMark
from gradrill.reports.planner.models import Goal
from gradrill.reports.planner.schemas import GoalIn
from gradrill.work.attempts.finding import attempts_of
from gradrill.work.attempts.schemas import AttemptOut, OwnAttempt, SubmissionOut
from gradrill.work.attempts.uploads import PAGE_SIZE
from gradrill.work.exams.schemas import ExamSummary
from gradrill.work.exams.sittings import exams_of, sittings
from gradrill.work.marks.tally import tallies
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.models.marking import Query
from gradrill.work.models.uploads import UploadedPage
from gradrill.work.rules.disclosure import Disclosure, Embargo
from gradrill.work.rules.room import history_size

_BATCH_BYTES = MB // 2

Json = Iterable[bytes]  # one value, in pieces
Load = Callable[[Session, list[Any]], dict[Any, BaseModel]]


class OwnVersion(Out):
    slug: str
    number: int
    created_at: datetime
    source: str = Field(validation_alias=AliasChoices("text", "source"))
    files: dict[str, str] = Field(validation_alias=AliasChoices("file_digests", "files"))


class OwnPiece(Out):
    """Of a problem's file. The pieces of one digest, in order, make up the file."""

    digest: str
    number: int
    content: str = Field(description="In base 64.")


class OwnPlace(MemberOut):
    course: str = Field(validation_alias=AliasPath("course", "title"))


class OwnPage(Out):
    attempt: str
    digest: str
    number: int
    received_at: datetime
    jpeg: str = Field(description="In base 64.")


class OwnQuery(Out):
    attempt: str
    part: str
    text: str
    asked_at: datetime
    reply: str | None = Field(description="None until there is one, or while marks are withheld.")


class OwnIdentity(Out):
    source: str
    issuer: str
    subject: str
    name: str
    email: str | None
    created_at: datetime


class Particulars(Out):
    email: str | None
    name: str
    role: Role
    created_at: datetime
    token_labels: list[str]
    identities: list[OwnIdentity]
    goal: GoalIn | None
    courses: list[OwnPlace]
    sent_marks: list[SentMark] = Field(description="To learning platforms.")


class PersonalData(Particulars):
    exams: list[ExamSummary]
    attempts: list[OwnAttempt]
    problems: list[OwnVersion]
    file_pieces: list[OwnPiece]
    queries: list[OwnQuery]
    uploaded_pages: list[OwnPage]


def gather(app: Context, account: Account) -> Iterator[bytes]:
    """The JSON of their `PersonalData`. Any refusal comes at once, and not part-way."""
    app.throttle.count(parse("20 per 10 minutes"), "downloads", account.id)
    database = app.database
    with database.reading() as session:
        places = session.scalars(select(Member).filter_by(account_id=account.id)).all()
        goal = session.get(Goal, account.id)
        particulars = Particulars.taking(
            account,
            token_labels=[token.label for token in tokens.api_tokens(session, account)],
            identities=list(map(OwnIdentity.model_validate, identities.of(session, account))),
            goal=GoalIn.model_validate(goal) if goal else None,
            courses=list(map(OwnPlace.model_validate, places)),
            sent_marks=sent_about(session, account),
        )
    return _with_lists(
        particulars,
        exams=_exams(database, account),
        attempts=_attempts(database, account),
        problems=_versions(database, account),
        file_pieces=_file_pieces(database, account),
        queries=_queries(database, account),
        uploaded_pages=_pages(database, account),
    )


def _exams(database: Database, account: Account) -> Iterator[Json]:
    def load(session: Session, ids: list[str]) -> dict[str, BaseModel]:
        exams = session.scalars(select(Exam).where(Exam.id.in_(ids))).all()
        found = sittings(session, exams, in_full=False)
        return {sitting.exam.id: ExamSummary.of(sitting) for sitting in found}

    paper = select(func.sum(row_size(Attempt.__table__))).where(Attempt.exam_id == Exam.id)
    sized = exams_of(account).with_only_columns(Exam.id, func.coalesce(paper.scalar_subquery(), 0))
    return _each(database, sized, load)


def _attempts(database: Database, account: Account) -> Iterator[Json]:
    size = row_size(Attempt.__table__) + history_size(Attempt.id)
    for ids in _batches(database, attempts_of(account).with_only_columns(Attempt.id, size)):
        with database.reading() as session:
            embargo, query = Embargo(session, account.id), select(Attempt)
            found = tallies(session, session.scalars(query.where(Attempt.id.in_(ids))).all())
            disclosures = {attempt.id: embargo.on(attempt) for attempt in found}
            heads = {
                a.id: OwnAttempt.taking(a, **dict(AttemptOut.in_full(a, tally)), submissions=[])
                for a, tally in found.items()
            }
            places = {id: place for place, id in enumerate(ids) if id in heads}
            sent = sorted(session.execute(_sent_in(list(places))), key=lambda row: places[row[0]])
            del found
        # One run of submissions serves all these attempts, each of which takes its own share.
        runs = batches((row[1:] for row in sent), _BATCH_BYTES)
        submissions = _loaded(database, runs, partial(_submissions, disclosures))
        counts = Counter(row[0] for row in sent)
        for id in places:
            yield _with_lists(heads.pop(id), submissions=islice(submissions, counts[id]))


def _sent_in(attempt_ids: list[str]) -> Select[str, str, int]:
    grades = select(func.coalesce(func.sum(row_size(Grading.__table__)), 0))
    grades = grades.where(Grading.submission_id == Submission.id)
    size = row_size(Submission.__table__) + grades.scalar_subquery()
    query = select(Submission.attempt_id, Submission.id, size).order_by(Submission.received_at)
    return query.where(Submission.attempt_id.in_(attempt_ids))


def _submissions(
    disclosures: dict[str, Disclosure], session: Session, ids: list[str]
) -> dict[str, BaseModel]:
    found = session.scalars(select(Submission).where(Submission.id.in_(ids))).unique()
    return {sent.id: SubmissionOut.of(sent, disclosures[sent.attempt_id]) for sent in found}


def _versions(database: Database, account: Account) -> Iterator[Json]:
    def load(session: Session, ids: list[int]) -> dict[int, BaseModel]:
        query = select(Version).where(Version.id.in_(ids)).options(undefer(Version.source))
        return {found.id: OwnVersion.model_validate(found) for found in session.scalars(query)}

    sized = select(Version.id, row_size(Version.__table__)).join(Problem).order_by(Version.id)
    return _each(database, sized.filter_by(owner_id=account.id), load)


def _file_pieces(database: Database, account: Account) -> Iterator[Json]:
    def load(session: Session, keys: list[tuple[str, int]]) -> dict[Any, BaseModel]:
        return {
            key: OwnPiece.taking(piece, content=b64encode(piece.content).decode())
            for key in keys
            if (piece := session.get(FilePiece, key))
        }

    key = (FilePiece.digest, FilePiece.number)
    own = select(*key).where(FilePiece.digest.in_(files.of_account(account.id))).order_by(*key)
    with database.reading() as session:
        runs = [[tuple(row)] for row in session.execute(own)]
    yield from _loaded(database, runs, load)


def _queries(database: Database, account: Account) -> Iterator[Json]:
    def load(session: Session, ids: list[str]) -> dict[str, BaseModel]:
        embargo, found = Embargo(session, account.id), dict[str, BaseModel]()
        for query in session.scalars(select(Query).where(Query.id.in_(ids))).all():
            attempt = session.get_one(Attempt, query.attempt_id)
            reply = None if embargo.on(attempt).no_marks else query.reply
            found[query.id] = OwnQuery.taking(query, attempt=attempt.id, reply=reply)
        return found

    sized = select(Query.id, row_size(Query.__table__)).join(Attempt).order_by(Query.asked_at)
    return _each(database, sized.filter_by(account_id=account.id), load)


def _pages(database: Database, account: Account) -> Iterator[Json]:
    def load(session: Session, keys: list[tuple[str, str, int]]) -> dict[Any, BaseModel]:
        return {
            key: OwnPage.taking(page, attempt=page.attempt_id, jpeg=b64encode(page.jpeg).decode())
            for key in keys
            if (page := session.get(UploadedPage, key, options=[undefer(UploadedPage.jpeg)]))
        }

    key = (UploadedPage.attempt_id, UploadedPage.digest, UploadedPage.number)
    sized = select(*key, PAGE_SIZE).join(Attempt).filter_by(account_id=account.id).order_by(*key)
    with database.reading() as session:
        runs = batches(((row[:-1], row[-1]) for row in session.execute(sized)), _BATCH_BYTES)
    yield from _loaded(database, runs, load)


def _each(database: Database, sized: Select[Any, int], load: Load) -> Iterator[Json]:
    yield from _loaded(database, _batches(database, sized), load)


def _batches(database: Database, sized: Select[Any, int]) -> list[list[Any]]:
    with database.reading() as session:
        return batches(session.execute(sized), _BATCH_BYTES)


def _loaded(database: Database, runs: list[list[Any]], load: Load) -> Iterator[Json]:
    """One value for each key. It has no pieces if its row has been deleted meanwhile."""
    for keys in runs:
        with database.reading() as session:
            found = load(session, keys)
        for key in keys:
            yield [found.pop(key).model_dump_json().encode()] if key in found else []


def _with_lists(head: BaseModel, **lists: Iterable[Json]) -> Iterator[bytes]:
    """An object with the fields of `head`, and then these."""
    opening = head.model_dump_json(exclude=set(lists)).encode()[:-1]
    del head
    yield opening
    for name, values in lists.items():
        yield f',"{name}":['.encode()
        for place, value in enumerate(filter(None, values)):
            yield b"," if place else b""
            yield from value
        yield b"]"
    yield b"}"
