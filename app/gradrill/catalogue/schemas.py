from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gradrill.base.fields import Out
from gradrill.base.tasks import Progress
from gradrill.catalogue.models import Audience, PublishingCheck, Status, Version
from gradrill_graders.checking.report import Report
from gradrill_graders.files.naming import Role
from gradrill_graders.files.pinning import MAX_FILES, MAX_SOURCE_CHARACTERS, File
from gradrill_graders.reports import Difficulty, Kind

CheckStatus = Literal["unchecked", "running", "passed", "failed"]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class SourceIn(BaseModel):
    source: str = Field(max_length=MAX_SOURCE_CHARACTERS, description="The problem file.")
    files: dict[str, Digest] | None = Field(
        default=None,
        max_length=MAX_FILES,
        description="The digest of each file, by name. By default, as in the latest version.",
    )


class ListingIn(BaseModel):
    source: str = Field(max_length=MAX_SOURCE_CHARACTERS)
    name: str = Field(max_length=1000)
    role: Role


class SourceOut(BaseModel):
    source: str
    files: dict[str, str] = Field(description="The digest of each, by name.")
    version: int


class ContentOut(Out):
    digest: str = Field(description="Its SHA-256.")
    size: int


class FileOut(ContentOut):
    name: str
    role: Role

    @classmethod
    def of(cls, file: File) -> "FileOut":
        return cls.taking(file.content, name=file.name, role=file.role)


class OwnFileOut(FileOut):
    problem: str


class VersionOut(Out):
    slug: str
    version: int
    title: str
    created_at: datetime
    published: bool = Field(description="Whether this is the version that new attempts get.")

    @classmethod
    def of(cls, version: Version) -> "VersionOut":
        number, title = version.number, version.info.title
        is_published = number == version.problem.published
        return cls.taking(version, version=number, title=title, published=is_published)


class PublishIn(BaseModel, extra="forbid"):  # a mistyped audience must not mean everyone
    audience: Audience | None = Field(
        default=None, description="By default, as it was, or for a new problem `courses`."
    )
    version: int | None = Field(default=None, ge=1, lt=2**31, description="By default, the latest.")


class CheckOut(VersionOut):
    status: Status = Field(description="Of the problem.")
    audience: Audience
    default_audience: Audience = Field(description="Of a publication that names none.")
    check: CheckStatus
    progress: Progress
    report: Report | None

    @classmethod
    def at(cls, version: Version, check: PublishingCheck | None, progress: Progress) -> "CheckOut":
        report = check.report if check else None
        state: CheckStatus = "running" if check else "unchecked"
        return cls(
            **dict(VersionOut.of(version)),
            status=version.problem.status,
            audience=version.problem.audience,
            default_audience=version.problem.default_audience,
            check=("passed" if report.passed else "failed") if report else state,
            progress=progress,
            report=report,
        )


class ProblemOut(Out):
    slug: str
    version: int
    title: str
    topic: str
    summary: str
    minutes: int
    difficulty: Difficulty
    source: str
    kind: Kind
    related: list[str]
    status: Status
    built_in: bool

    @classmethod
    def of(cls, version: Version) -> "ProblemOut":
        return cls.taking(
            version.info,
            slug=version.slug,
            version=version.number,
            status=version.problem.status,
            built_in=not version.problem.owner_id,
        )
