"""Imports a quiz into an instructor's own problems, as drafts: all of them, or none."""

from typing import IO

from limits import RateLimitItemPerMinute
from sqlalchemy import select

from gradrill.accounts import quota
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.context import Context
from gradrill.base.digests import digest_of
from gradrill.catalogue import files, versions
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.quizzes.reading import read_quiz
from gradrill.catalogue.quizzes.schemas import Imported, ImportReport
from gradrill.catalogue.quizzes.slugs import FreeSlugs
from gradrill_graders.files.pinning import pin

_IMPORTS = RateLimitItemPerMinute(60)


def expect(app: Context, account: Account) -> None:
    """Refuses what it can before the file is read."""
    require(account, "write problems")
    app.throttle.count(_IMPORTS, "imports", account.id)


def import_quiz(app: Context, account: Account, file: IO[bytes], topic: str) -> ImportReport:
    """A question that they have imported before is left as it now is, however they have edited it.

    The files are of our own writing, so none is run until it is previewed or checked.
    """
    require(account, "write problems")
    quiz = read_quiz(file.read(), topic)
    pictures = {name: data for found in quiz.problems for name, data in found.pictures.items()}
    # Apart from the transaction below, which they would make long. Those that are not used lapse.
    contents = {name: files.add(app.database, account.id, data) for name, data in pictures.items()}
    sources = [pin(found.source, contents.get) for found in quiz.problems]
    imported = []
    with app.database.writing() as session:
        own = select(Version.digest, Version.slug).join(Problem).filter_by(owner_id=account.id)
        had = dict(session.execute(own.order_by(Version.id.desc())).all())
        slugs = FreeSlugs(session.scalars(select(Problem.slug)))
        for found, source in zip(quiz.problems, sources, strict=True):
            if not (slug := had.get(digest := digest_of(source))):
                quota.admit(session, account.id, len(source.encode()))
                problem = Problem(
                    slug=(slug := slugs.take(found.slug)), owner_id=account.id, latest=0
                )
                versions.add_version(session, problem, source, found.info)
            is_new = digest not in had
            imported.append(Imported(found.number, slug, found.info.title, is_new, found.notes))
    return ImportReport(imported, quiz.left_out, quiz.notes)
