"""Who may fetch a problem's given files and pictures. Its kept files are never fetched so."""

from sqlalchemy import String, cast, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.errors import NotFound
from gradrill.catalogue.models import Version, VersionFile
from gradrill.courses.models import Member
from gradrill.work.models.attempts import Attempt
from gradrill_graders.files.pictures import address


def find(session: Session, account: Account, digest: str) -> VersionFile:
    """A digest cannot be guessed, and is told only to those who are shown the text that has it.

    A student must also have an attempt at that version, so a link that is passed on gives nothing.
    """
    shown = select(VersionFile).filter_by(digest=digest).order_by(VersionFile.role).limit(1)
    shown = shown.where(VersionFile.role.in_(["given", "picture"]))
    attempted = select(Attempt.version_id).filter_by(account_id=account.id)
    file = session.scalar(shown.where(VersionFile.version_id.in_(attempted)))
    if not file and (_is_staff(session, account) or _is_in_their_words(session, account, digest)):
        file = session.scalar(shown)
    if not file:
        raise NotFound("None of your questions has that file.")
    return file


def _is_in_their_words(session: Session, account: Account, digest: str) -> bool:
    """A regrade moves an attempt to another version, but leaves it the text that it was set."""
    problems = select(Version.slug).join(VersionFile).where(VersionFile.digest == digest)
    query = select(Attempt.id).filter_by(account_id=account.id).join(Version)
    its_problem = Version.slug.in_(problems.correlate(None))
    has_it = cast(Attempt.variant, String).contains(address(digest), autoescape=True)
    return bool(session.scalar(query.where(its_problem, has_it).limit(1)))


def _is_staff(session: Session, account: Account) -> bool:
    places = select(Member).filter_by(account_id=account.id)
    return account.can("write problems") or any(p.can("mark") for p in session.scalars(places))
