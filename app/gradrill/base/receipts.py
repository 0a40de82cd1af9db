"""A record that a form has been acted on, with the reply to give if it comes again.

A receipt is found, and its reply unsealed, by a secret that only the sender has. The database
holds neither that secret nor anything that can be read without it.
"""

import hashlib
import secrets
import zlib
from datetime import datetime, timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Mapped, Session, mapped_column

from gradrill.base.database import Base, Database, now
from gradrill.base.digests import digest_of

LIFETIME = timedelta(days=1)
MAX_RECEIPTS = 50_000
_MAX_REPLY_BYTES = 2**20  # once compressed
_NONCE_BYTES = 12


class Receipt(Base):
    __tablename__ = "receipts"

    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)
    sealed: Mapped[bytes | None]  # None until there is a reply, and empty if it was not kept

    def reply(self, secret: str) -> bytes:
        if not self.sealed:
            return b""
        nonce, text = self.sealed[:_NONCE_BYTES], self.sealed[_NONCE_BYTES:]
        return zlib.decompress(_cipher(secret).decrypt(nonce, text, None))


class Repeated(Exception):
    """Another request has the receipt. This is no `Refusal`, so that no route catches it."""


def find(database: Database, secret: str) -> Receipt | None:
    with database.reading() as session:
        return session.scalar(select(Receipt).filter_by(digest=digest_of(secret)))


def claim(session: Session, secret: str) -> None:
    """In the transaction that acts on the form, so that both happen or neither does."""
    session.add(Receipt(digest=digest_of(secret)))
    try:
        session.flush()
    except IntegrityError:
        raise Repeated from None


def keep(database: Database, secret: str, reply: bytes, *, is_claimed: bool) -> None:
    nonce, text = secrets.token_bytes(_NONCE_BYTES), zlib.compress(reply)
    is_kept = reply and len(text) <= _MAX_REPLY_BYTES
    sealed = nonce + _cipher(secret).encrypt(nonce, text, None) if is_kept else b""
    with database.writing(digest := digest_of(secret)) as session:  # it needs nobody else's lock
        if not is_claimed:
            claim(session, secret)
        session.execute(update(Receipt).filter_by(digest=digest).values(sealed=sealed))
        newest = session.scalar(select(func.max(Receipt.id))) or 0
        for is_old in (Receipt.at < now() - LIFETIME, Receipt.id <= newest - MAX_RECEIPTS):
            old = select(Receipt.id).where(is_old).with_for_update(skip_locked=True)
            session.connection().execute(delete(Receipt).where(Receipt.id.in_(old)))


def forget(database: Database, secret: str) -> None:
    with database.writing(digest := digest_of(secret)) as session:
        session.execute(delete(Receipt).filter_by(digest=digest))


def _cipher(secret: str) -> AESGCM:
    """Its key is not the digest by which the receipt is found."""
    return AESGCM(hashlib.sha256(f"seal {secret}".encode()).digest())
