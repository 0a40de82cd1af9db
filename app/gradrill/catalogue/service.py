import hashlib
from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session, undefer

from gradrill.catalogue.models import Problem, Version
from gradrill.database import Database
from gradrill.errors import NotFound
from gradrill.suggestions import no_such_problem
from gradrill_graders.grader import Grader


def published() -> Select[Version]:
    current = (Problem.slug == Version.slug) & (Problem.published == Version.number)
    return select(Version).join(Problem, current).order_by(Version.slug)


def current_version(session: Session, slug: str) -> Version:
    query = published().where(Version.slug == slug).options(undefer(Version.source))
    if not (version := session.scalar(query)):
        raise NotFound(
            no_such_problem(slug, [other.slug for other in session.scalars(published())])
        )
    return version


def synchronise(database: Database, grader: Grader, files: Mapping[str, Path]) -> None:
    """Publish each changed file as a new version, and withdraw any problem whose file is gone."""
    with database.reading() as session:
        digests = {version.slug: version.digest for version in session.scalars(published())}
    changed = []
    for slug, file in files.items():
        source = file.read_text("utf-8")
        digest = hashlib.sha256(source.encode()).hexdigest()
        if digest != digests.get(slug):
            changed.append(
                Version(slug=slug, source=source, digest=digest, info=grader.describe(source))
            )
    with database.writing() as session:
        session.execute(update(Problem).where(Problem.slug.not_in(files)).values(published=None))
        for version in changed:
            last = session.scalar(select(func.max(Version.number)).filter_by(slug=version.slug))
            version.number = (last or 0) + 1
            session.merge(Problem(slug=version.slug, published=version.number))
            session.flush()
            session.add(version)
