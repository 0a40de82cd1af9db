"""`gradrill.toml`: which problems are set, in which files, for how many marks."""

import json
import tomllib
from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from gradrill.cli.pipeline.files import read_text
from gradrill_graders.verdicts import Unreadable

MANIFEST = "gradrill.toml"

Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Entry(Struct, forbid_unknown_fields=True, frozen=True):
    """`name` is a slug, or the path of a problem file from the manifest's folder."""

    name: str
    file: Annotated[str, Meta(min_length=1)]
    marks: Annotated[float, Meta(gt=0, le=1e6)] = 1
    variant: Seed | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        """For a problem that no manifest lists."""
        return cls(name, f"{Path(name).stem}.py")

    @property
    def slug(self) -> str:
        return Path(self.name).stem

    def as_toml(self) -> str:
        given = {k: v for k, v in msgspec.structs.asdict(self).items() if v is not None}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given.items())
        return "\n".join(["[[problem]]", *lines, ""])


class _Manifest(Struct, forbid_unknown_fields=True):
    problem: Annotated[list[Entry], Meta(min_length=1, max_length=200)]


def load(path: Path) -> list[Entry]:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), _Manifest).problem
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise Unreadable(str(error)) from None
