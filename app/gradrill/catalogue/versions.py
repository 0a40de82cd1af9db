import hashlib
import logging
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from sqlalchemy import ColumnElement, Select, bindparam, false, func, select, update
from sqlalchemy.orm import Session, contains_eager, undefer

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.base.suggestions import no_such_problem
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.models import Member, PracticeProblem
from gradrill.work.models.assignments import Assignment, SetProblem
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Kind, ProblemInfo
from gradrill_problems import TOPICS

_KINDS = get_args(Kind)

log = logging.getLogger(__name__)


def visible(account: Account | None) -> Select[Version]:
    """What is published for this account, and the latest version of its own other problems."""
    current = Version.number == func.coalesce(Problem.published, Problem.latest)
    query = select(Version).join(Problem).options(contains_eager(Version.problem))
    return query.where(current, _may_see(account)).order_by(Version.slug)


def published(account: Account | None) -> Select[Version]:
    return visible(account).where(Problem.published.is_not(None))


def _may_see(account: Account | None) -> ColumnElement[bool]:
    public = Problem.published.is_not(None) & (Problem.audience == "everyone")
    if not account:  # an instructor's problem is for those who have signed up
        return public & Problem.owner_id.is_(None)
    courses = select(Member.course_id).filter_by(account_id=account.id, removed=False)
    offered = select(PracticeProblem.slug).where(PracticeProblem.course_id.in_(courses))
    marked = select(SetProblem.slug).join(Assignment).where(Assignment.course_id.in_(courses))
    practised = Problem.published.is_not(None) & Problem.slug.in_(offered.except_(marked))
    owned = Problem.owner_id == account.id if account.role == "instructor" else false()
    return public | owned | practised


_PUBLIC = published(None).where(Version.slug == bindparam("slug")).options(undefer(Version.source))


def on_offer(session: Session, account: Account, slug: str) -> Version:
    """The version that a new attempt gets. A built-in one needs no query to be built."""
    return session.scalar(_PUBLIC, {"slug": slug}) or find(session, published(account), slug)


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


def digest_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def add_version(session: Session, problem: Problem, source: str, info: ProblemInfo) -> Version:
    problem.latest += 1
    digest = digest_of(source)
    session.add(
        version := Version(
            problem=problem, number=problem.latest, source=source, digest=digest, info=info
        )
    )
    session.flush()
    return version


def synchronise(database: Database, grader: Grader, files: Mapping[str, Path]) -> None:
    """Publish each changed file as a new version, and retire any problem whose file is gone."""
    with database.reading() as session:
        digests = {version.slug: version.digest for version in session.scalars(published(None))}
        taken = set(session.scalars(select(Problem.slug).where(Problem.owner_id.is_not(None))))
    for slug in taken & files.keys():
        log.warning("The built-in problem %s is left out: an instructor has that slug.", slug)
    sources = {slug: file.read_text("utf-8") for slug, file in files.items() if slug not in taken}
    changed = {slug: text for slug, text in sources.items() if digest_of(text) != digests.get(slug)}
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        infos = list(threads.map(grader.describe, changed.values()))
    with database.writing() as session:
        gone = update(Problem).filter_by(owner_id=None).where(Problem.slug.not_in(files))
        session.execute(gone.values(published=None, retired=True))
        for (slug, source), info in zip(changed.items(), infos, strict=True):
            problem = session.get(Problem, slug) or Problem(slug=slug, latest=0)
            problem.publish(add_version(session, problem, source, info), "everyone")
