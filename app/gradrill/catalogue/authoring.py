"""Who may read and change a problem, and its versions."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from limits import RateLimitItemPerMinute
from sqlalchemy import Select, select
from sqlalchemy.orm import Session, undefer

from gradrill.accounts import quota
from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.digests import digest_of
from gradrill.base.errors import Forbidden, Invalid, NotFound, Stale
from gradrill.catalogue import files as stored
from gradrill.catalogue import keepers, starters, versions
from gradrill.catalogue.models import AddedFile, Problem, StoredFile, Version, VersionFile
from gradrill_graders.files.naming import NAME_RULE, is_name
from gradrill_graders.files.pinning import Content, pin
from gradrill_graders.jobs import ProblemError

MAX_SLUG_LENGTH = 60
_SAVES = RateLimitItemPerMinute(120)
_FILES = RateLimitItemPerMinute(600)


def own_problems(account: Account) -> Select[Version]:
    """With those of their courses."""
    return versions.current().where(keepers.writable_by(account))


def readable(session: Session, account: Account, slug: str, number: int | None = None) -> Version:
    """A version, by default the latest, of a built-in problem or one that they may write."""
    keepers.require_writer(session, account, slug)
    is_public = Problem.published.is_not(None) & (Problem.audience == "everyone")
    known = versions.current().where(is_public | keepers.writable_by(account))
    problem = versions.find(session, known, slug).problem
    if problem.owner_id and not keepers.may_write(session, account, slug):
        raise Forbidden("That problem is another instructor's.")
    query = versions_of(slug).filter_by(number=number or problem.latest)
    if not (version := session.scalar(query.options(undefer(Version.source)))):
        raise NotFound(f"There is no version {number}. The latest is {problem.latest}.")
    return version


def own(session: Session, account: Account, slug: str, number: int | None = None) -> Version:
    version = readable(session, account, slug, number)
    _require_keeper(session, version.problem, account)
    return version


def versions_of(slug: str) -> Select[Version]:
    return select(Version).filter_by(slug=slug).order_by(Version.number.desc())


def _writable(session: Session, account: Account, slug: str) -> Problem | None:
    """The instructor's own problem or their course's, or None if the slug is free."""
    keepers.require_writer(session, account, slug)
    if problem := session.get(Problem, slug):
        _require_keeper(session, problem, account)
    elif len(slug) > MAX_SLUG_LENGTH or not re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", slug):
        raise Invalid(
            f"A slug has up to {MAX_SLUG_LENGTH} lower-case letters, digits and hyphens, "
            "as in ridge-by-hand."
        )
    return problem


def _require_keeper(session: Session, problem: Problem, account: Account) -> None:
    if not keepers.may_write(session, account, problem.slug):
        whose = "another instructor's" if problem.owner_id else "built in"
        raise Forbidden(f"{problem.slug} is {whose}. Save your problem under a slug of your own.")


@contextmanager
def explained() -> Iterator[None]:
    """An author may see why their own problem failed."""
    try:
        yield
    except ProblemError as error:
        where = f"Line {error.line}: " if error.line else ""
        raise Invalid(f"{where}{error.message}", line=error.line) from None


def etag(version: Version) -> str:
    return f'"{version.digest}"'


def save(
    app: Context,
    account: Account,
    slug: str,
    source: str,
    files: Mapping[str, bytes | str] | None = None,
    *,
    if_match: str | None = None,
    if_none_match: str | None = None,
) -> Version:
    """The conditions are HTTP's. Saving what is already the latest changes nothing.

    Each file is its bytes or its digest. By default, they are those of the latest version.
    """
    app.throttle.count(_SAVES, "saves", account.id)
    with app.database.reading() as session:
        if _writable(session, account, slug) and files is None:
            files = readable(session, account, slug).file_digests
    contents = _contents(app, account, files or {})
    source = pin(source, contents.get, contents)
    with explained():
        app.preview_grader.draw(source, 0)  # it must give at least one variant
        info = app.preview_grader.describe(source)
    with app.database.writing() as session:
        problem = _writable(session, account, slug)
        latest = session.scalar(versions_of(slug).limit(1))
        if latest and latest.digest == digest_of(source):
            return latest
        if if_match is not None and not _matches(if_match, latest):
            now = f"It is now at version {latest.number}." if latest else "It does not exist."
            raise Stale(f"{slug} is not as it was when you fetched it. {now}")
        if if_none_match is not None and _matches(if_none_match, latest):
            raise Stale(f"You already have a problem called {slug}.")
        problem = problem or Problem(slug=slug, owner_id=account.id, latest=0)
        quota.admit(session, problem.owner_id or account.id, len(source.encode()))
        stored.admit(session, problem.owner_id or account.id, contents.values())
        return versions.add_version(session, problem, source, info)


def expect_file(app: Context, account: Account, slug: str) -> None:
    """Refuses what it can before the file is read."""
    app.throttle.count(_FILES, "files", account.id)
    with app.database.reading() as session:
        _writable(session, account, slug)


def own_files(account: Account) -> Select[VersionFile, str]:
    """Of their problems' latest versions, each with its problem's slug."""
    query = select(VersionFile, Version.slug).join(Version).join(Problem)
    query = query.where(Version.number == Problem.latest, Problem.slug.in_(_own_slugs(account)))
    return query.order_by(Version.slug, VersionFile.name)


def _own_slugs(account: Account) -> Select[str]:
    return select(Problem.slug).where(keepers.writable_by(account)).correlate(None)


def _contents(
    app: Context, account: Account, files: Mapping[str, bytes | str]
) -> dict[str, Content]:
    """To know a digest is not enough: they must have sent the file, or be able to read it."""
    if not files:
        return {}
    if wrong := [name for name in files if not is_name(name)]:
        raise Invalid(f"{wrong[0][:120]!r} cannot be used. {NAME_RULE}")
    digests = {
        name: file if isinstance(file, str) else stored.add(app.database, account.id, file).digest
        for name, file in files.items()
    }
    may_read = Problem.owner_id.is_(None) | Problem.slug.in_(_own_slugs(account))
    in_problems = select(VersionFile.digest).join(Version).join(Problem).where(may_read)
    theirs = in_problems.union(select(AddedFile.digest).filter_by(account_id=account.id))
    query = select(StoredFile).filter_by(whole=True).where(StoredFile.digest.in_(digests.values()))
    with app.database.reading() as session:
        found = session.scalars(query.where(StoredFile.digest.in_(theirs)))
        contents = {file.digest: file.content for file in found}
    if lacking := sorted(name for name, digest in digests.items() if digest not in contents):
        raise Invalid(f"The server does not have {lacking[0]}. Add it again.", lacking=lacking)
    return {name: contents[digest] for name, digest in digests.items()}


def create(app: Context, account: Account, slug: str, start: str) -> None:
    """From a kind of starter, or as a copy: `start` is then "copy:" and a slug."""
    files: Mapping[str, bytes | str]
    if start in starters.KINDS:
        source, files = starters.source(start), {}
    else:
        with app.database.reading() as session:
            original = readable(session, account, start.removeprefix("copy:"))
        source, files = original.text, original.file_digests
    save(app, account, slug, source, files, if_none_match="*")


def _matches(header: str, version: Version | None) -> bool:
    # A proxy that compresses marks the tag as weak, and a shell script may drop its quotes.
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    return version is not None and bool(tags & {"*", version.digest})
