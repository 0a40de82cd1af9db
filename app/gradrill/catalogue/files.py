"""The contents of problems' files. Each is stored once, for as long as a version has it."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count

from sqlalchemy import CompoundSelect, delete, func, insert, select
from sqlalchemy.orm import Session

from gradrill.accounts.quota import MAX_FILE_BYTES
from gradrill.base.database import Database, now
from gradrill.base.errors import TooLarge
from gradrill.base.sizes import MB, ROW_BYTES
from gradrill.catalogue.models import (
    AddedFile,
    FilePiece,
    Problem,
    StoredFile,
    Version,
    VersionFile,
)
from gradrill_graders.files.pinning import Content
from gradrill_graders.files.shelf import PIECE_BYTES

_WAIT = timedelta(days=1)  # for a version to take a file that has been added


def add(database: Database, account_id: str, data: bytes) -> Content:
    """A piece to a transaction, so that a large file keeps no student's draft waiting."""
    content = Content.of(data)
    with database.writing() as session:
        sweep(session)
        if _hold(session, account_id, content).whole:
            return content
    for number, piece in enumerate(_split(data)):
        with database.writing() as session:
            _put(session, content, number, piece)
    with database.writing() as session:
        session.get_one(StoredFile, content.digest).whole = True
    return content


def keep(session: Session, account_id: str, data: bytes) -> Content:
    """As `add`, for a small file and within the caller's transaction."""
    _hold(session, account_id, content := Content.of(data))
    store(session, content, _split(data))
    return content


def store(session: Session, content: Content, its_pieces: Iterable[bytes]) -> None:
    """It is on nobody's account, so a version must take it in the same transaction."""
    if not (stored := _stored(session, content)).whole:
        for number, piece in enumerate(its_pieces):
            _put(session, content, number, piece)
        stored.whole = True


def pieces(database: Database, digest: str) -> Iterator[bytes] | None:
    """None if there is no such file. No connection is held between pieces."""

    def each() -> Iterator[bytes]:
        for number in count():
            with database.reading() as session:
                query = select(FilePiece.content).filter_by(digest=digest, number=number)
                piece = session.scalar(query)
            if not piece:
                return
            yield piece

    with database.reading() as session:
        return each() if session.scalar(select(StoredFile.whole).filter_by(digest=digest)) else None


def of_account(account_id: str) -> CompoundSelect[str]:
    """The digests of what it has added lately, and of what its own problems have."""
    in_versions = select(VersionFile.digest).join(Version).join(Problem)
    added = select(AddedFile.digest).filter_by(account_id=account_id)
    return in_versions.where(Problem.owner_id == account_id).union(added)


def used(session: Session, account_id: str) -> int:
    total = select(func.sum(StoredFile.size + ROW_BYTES))
    return int(session.scalar(total.where(StoredFile.digest.in_(of_account(account_id)))) or 0)


def admit(session: Session, account_id: str, contents: Iterable[Content]) -> None:
    """Before these count as the account's. One that does already takes no more room."""
    if not (sizes := {content.digest: content.size + ROW_BYTES for content in contents}):
        return
    had = select(StoredFile.digest).where(StoredFile.digest.in_(sizes))
    new = sizes.keys() - session.scalars(had.where(StoredFile.digest.in_(of_account(account_id))))
    if new and used(session, account_id) + sum(map(sizes.__getitem__, new)) > MAX_FILE_BYTES:
        raise TooLarge(
            f"One author's problems can have {MAX_FILE_BYTES // MB:,} MB of files, counting "
            "earlier versions. Make room under “Storage” on the account page."
        )


def release(session: Session, account_id: str, before: datetime) -> None:
    """Gives up what the account added before then, if no version has taken it."""
    whole = select(StoredFile.digest).filter_by(whole=True)  # the others may be on their way
    added = delete(AddedFile).filter_by(account_id=account_id)
    session.execute(added.where(AddedFile.added_at <= before, AddedFile.digest.in_(whole)))
    sweep(session)


def sweep(session: Session) -> None:
    """Deletes the contents that nothing refers to any more."""
    session.execute(delete(AddedFile).where(AddedFile.added_at < now() - _WAIT))
    unused = select(StoredFile.digest).where(
        ~select(VersionFile.digest).filter_by(digest=StoredFile.digest).exists(),
        ~select(AddedFile.digest).filter_by(digest=StoredFile.digest).exists(),
    )
    for digest in session.scalars(unused).all():
        session.execute(delete(FilePiece).filter_by(digest=digest))
        session.execute(delete(StoredFile).filter_by(digest=digest))


def _hold(session: Session, account_id: str, content: Content) -> StoredFile:
    admit(session, account_id, [content])
    stored = _stored(session, content)
    session.merge(AddedFile(account_id=account_id, digest=content.digest, added_at=now()))
    return stored


def _stored(session: Session, content: Content) -> StoredFile:
    if not (stored := session.get(StoredFile, content.digest)):
        stored = StoredFile(digest=content.digest, size=content.size, picture=content.picture)
        session.add(stored)
        session.flush()
    return stored


def _split(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))


def _put(session: Session, content: Content, number: int, piece: bytes) -> None:
    """An earlier try, or someone else, may have stored it already."""
    place = {"digest": content.digest, "number": number}
    if session.scalar(select(FilePiece.number).filter_by(**place)) is None:
        session.execute(insert(FilePiece).values(content=piece, **place))
