"""Photographs and PDFs of handwritten work. Each belongs to one attempt."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from io import BufferedRandom

from pydantic import BaseModel, Field
from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Invalid, NotFound, TooLarge
from gradrill.base.pictures import pictures_in
from gradrill.base.sizes import MB, ROW_BYTES
from gradrill.work.attempts.attachments import line_for, named_in
from gradrill.work.attempts.finding import own_attempt, own_or_markable_attempt
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.uploads import UploadedPage
from gradrill.work.rules.places import student_at

MAX_FILE_BYTES = 25 * MB
MAX_ATTEMPT_BYTES = 50 * MB
MAX_ACCOUNT_BYTES = 500 * MB  # in practice and mocks

PAGE_SIZE = func.length(UploadedPage.jpeg) + ROW_BYTES


class PageOut(BaseModel):
    url: str
    width: int
    height: int


class UploadOut(BaseModel):
    digest: str = Field(description="The SHA-256 of the file as it was sent.")
    line: str = Field(description="Put this on a line of its own in an answer, to attach the file.")
    received_at: datetime
    pages: list[PageOut]

    @classmethod
    def of(cls, pages: Sequence[UploadedPage], sheet_id: str = "") -> "UploadOut":
        """At the desk, its addresses say nothing of whose it is."""
        first = pages[0]
        within = f"sheets/{sheet_id}" if sheet_id else f"attempts/{first.attempt_id}"
        path = f"/api/v1/{within}/uploads/{first.digest}/pages"
        return cls(
            digest=first.digest,
            line=line_for(first.digest),
            received_at=first.received_at,
            pages=[
                PageOut(url=f"{path}/{p.number}", width=p.width, height=p.height) for p in pages
            ],
        )


def expect(app: Context, account: Account, id: str) -> Attempt:
    """Refuses what it can before the file is read."""
    app.count("uploads", account.id)
    with app.database.reading() as session:
        attempt = own_attempt(session, account, id)
        if attempt.for_credit:
            require(student_at(session, attempt), "do work")
        if not any(part.kind == "prose" for part in attempt.variant.parts):
            raise Invalid("This question has no written part to attach a file to.")
        return attempt


def add(database: Database, account: Account, id: str, file: BufferedRandom) -> UploadOut:
    """It changes no answer, so it is taken at any time. Sending it again changes nothing."""
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    with database.reading() as session:
        if pages := session.scalars(_pages(own_attempt(session, account, id).id, digest)).all():
            return UploadOut.of(pages)
    new = [
        UploadedPage(
            attempt_id=id, digest=digest, number=number, width=p.width, height=p.height, jpeg=p.jpeg
        )
        for number, p in enumerate(pictures_in(file), 1)
    ]
    with database.writing(account.id) as session:
        if not (pages := session.scalars(_pages(id, digest)).all()):
            size = sum(len(page.jpeg) + ROW_BYTES for page in new)
            _make_room(session, own_attempt(session, account, id), size)
            session.add_all(pages := new)
    return UploadOut.of(pages)


def find(session: Session, account: Account, id: str, digest: str) -> Sequence[UploadedPage]:
    """Its pages, for its owner or for someone who may mark it."""
    attempt = own_or_markable_attempt(session, account, id)
    if not (pages := session.scalars(_pages(attempt.id, digest)).all()):
        raise NotFound("This attempt has no such file.")
    return pages


def picture(session: Session, account: Account, id: str, digest: str, number: int) -> bytes:
    if not 1 <= number <= len(pages := find(session, account, id, digest)):
        raise NotFound("That file has no such page.")
    return pages[number - 1].jpeg


def used(session: Session, account_id: str) -> int:
    query = select(func.sum(PAGE_SIZE)).select_from(UploadedPage).join(Attempt)
    return session.scalar(query.filter_by(account_id=account_id, assignment_id=None)) or 0


def _pages(id: str, digest: str) -> Select[UploadedPage]:
    query = select(UploadedPage).filter_by(attempt_id=id, digest=digest)
    return query.order_by(UploadedPage.number)


def _make_room(session: Session, attempt: Attempt, size: int) -> None:
    """Files that no answer names go, oldest first, but only then: another tab may yet name them."""
    if not attempt.for_credit and used(session, attempt.account_id) + size > MAX_ACCOUNT_BYTES:
        raise TooLarge(
            f"Your account is full: it holds {MAX_ACCOUNT_BYTES // MB} MB of attachments. Make "
            "room under “Storage” on your account page. Homework and exams still work."
        )
    files = select(UploadedPage.digest, func.sum(PAGE_SIZE)).filter_by(attempt_id=attempt.id)
    files = files.group_by(UploadedPage.digest).order_by(func.min(UploadedPage.received_at))
    sizes = dict(session.execute(files).all())
    if (excess := sum(sizes.values()) + size - MAX_ATTEMPT_BYTES) <= 0:
        return
    sent = session.scalars(select(Submission.answers).filter_by(attempt_id=attempt.id))
    texts = (
        text for kept in (attempt.draft, *attempt.late_drafts, *sent) for text in kept.values()
    )
    named = {digest for text in texts for digest in named_in(text)}
    for digest in (digest for digest in sizes if digest not in named):
        session.execute(delete(UploadedPage).filter_by(attempt_id=attempt.id, digest=digest))
        if (excess := excess - sizes[digest]) <= 0:
            return
    raise TooLarge(
        f"One question can have {MAX_ATTEMPT_BYTES // MB} MB of attachments. Remove some that you "
        "have not handed in, or attach fewer pages."
    )
