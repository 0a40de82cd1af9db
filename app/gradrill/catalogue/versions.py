"""Problems' versions, and which of them have been published."""

import logging
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session, contains_eager, undefer

from gradrill.base.database import Database
from gradrill.base.digests import digest_of
from gradrill.base.errors import NotFound
from gradrill.base.suggestions import no_such_problem
from gradrill.catalogue.files import store
from gradrill.catalogue.models import Audience, Problem, Publication, Version, VersionFile
from gradrill_graders.files.disk import source_of
from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Kind, ProblemInfo
from gradrill_problems import TOPICS

_KINDS = get_args(Kind)

log = logging.getLogger(__name__)


def current() -> Select[Version]:
    """Of every problem, the published version, or else the latest."""
    query = select(Version).join(Problem).options(contains_eager(Version.problem))
    is_current = Version.number == func.coalesce(Problem.published, Problem.latest)
    return query.where(is_current).order_by(Version.slug)


def built_in() -> Select[Version]:
    return current().where(Problem.published.is_not(None), Problem.owner_id.is_(None))


def last_published(session: Session, slug: str) -> Version | None:
    """Even if the problem has been retired since."""
    query = select(Version).join(Publication).where(Version.slug == slug)
    return session.scalar(query.order_by(Publication.id.desc()).limit(1))


def publish(session: Session, version: Version, audience: Audience) -> None:
    problem = version.problem
    problem.published, problem.audience, problem.retired = version.number, audience, False
    session.add(Publication(version_id=version.id, audience=audience))


def find(session: Session, among: Select[Version], slug: str) -> Version:
    query = among.where(Version.slug == slug).options(undefer(Version.source))
    if not (version := session.scalar(query)):
        raise NotFound(no_such_problem(slug, [other.slug for other in session.scalars(among)]))
    return version


def by_topic(versions: Iterable[Version]) -> dict[str, list[Version]]:
    """In the syllabus's order, and within a topic, in the order in which to take an idea."""
    topics: dict[str, list[Version]] = {topic: [] for topic in TOPICS}
    for version in sorted(versions, key=lambda v: (_KINDS.index(v.info.kind), v.info.minutes)):
        topics.setdefault(version.info.topic, []).append(version)
    return {topic: found for topic, found in topics.items() if found}


def add_version(session: Session, problem: Problem, source: str, info: ProblemInfo) -> Version:
    """If the source is pinned, its files must have been stored."""
    problem.latest += 1
    digest = digest_of(source)
    session.add(
        version := Version(
            problem=problem, number=problem.latest, source=source, digest=digest, info=info
        )
    )
    session.flush()
    session.add_all(
        VersionFile(version_id=version.id, name=f.name, role=f.role, digest=f.content.digest)
        for f in files_of(source)
    )
    return version


def synchronise(database: Database, grader: Grader, files: Mapping[str, Path]) -> None:
    """Publish each changed file as a new version, and retire any problem whose file is gone."""
    with database.reading() as session:
        digests = {version.slug: version.digest for version in session.scalars(built_in())}
        taken = set(session.scalars(select(Problem.slug).where(Problem.owner_id.is_not(None))))
    for slug in taken & files.keys():
        log.warning("The built-in problem %s is left out: an instructor has that slug.", slug)
    sources = {slug: source_of(file) for slug, file in files.items() if slug not in taken}
    changed = {slug: text for slug, text in sources.items() if digest_of(text) != digests.get(slug)}
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        infos = list(threads.map(grader.describe, changed.values()))
    with database.writing() as session:
        gone = update(Problem).filter_by(owner_id=None).where(Problem.slug.not_in(files))
        session.execute(gone.values(published=None, retired=True))
        for (slug, source), info in zip(changed.items(), infos, strict=True):
            for file in files_of(source):
                store(session, file.content, SHELF.pieces(file.content.digest))
            problem = session.get(Problem, slug) or Problem(slug=slug, latest=0)
            publish(session, add_version(session, problem, source, info), "everyone")
