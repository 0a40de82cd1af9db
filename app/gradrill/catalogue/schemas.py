from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, Field

from gradrill.base.tasks import Progress
from gradrill.catalogue.authoring import MAX_SOURCE_CHARACTERS
from gradrill.catalogue.models import Audience, Status, Version
from gradrill_graders.checking.report import Report

Seed = Annotated[int, Query(ge=0, lt=2**63)]
Number = Annotated[int | None, Query(ge=1, lt=2**31, description="By default, the latest.")]
CheckStatus = Literal["unchecked", "running", "passed", "failed"]


class SourceIn(BaseModel):
    source: str = Field(max_length=MAX_SOURCE_CHARACTERS, description="The problem file.")


class SourceOut(BaseModel):
    source: str
    version: int


class VersionOut(BaseModel):
    slug: str
    version: int
    title: str
    created_at: datetime
    published: bool = Field(description="Whether this is the version that new attempts get.")

    @classmethod
    def of(cls, version: Version) -> "VersionOut":
        return cls(
            slug=version.slug,
            version=version.number,
            title=version.info.title,
            created_at=version.created_at,
            published=version.number == version.problem.published,
        )


class PublishIn(BaseModel, extra="forbid"):  # a mistyped audience must not mean everyone
    audience: Audience | None = Field(default=None, description="By default, as it was.")
    version: int | None = Field(default=None, ge=1, lt=2**31, description="By default, the latest.")


class CheckOut(VersionOut):
    status: Status = Field(description="Of the problem.")
    audience: Audience
    check: CheckStatus
    progress: Progress
    report: Report | None
