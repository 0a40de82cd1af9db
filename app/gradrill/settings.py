"""Settings, each read from an environment variable such as GRADRILL_DATA."""

import os
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AnyUrl, Field, HttpUrl, PositiveInt, UrlConstraints
from pydantic_settings import BaseSettings, SettingsConfigDict

_SMTP = UrlConstraints(allowed_schemes=["smtp", "smtps"], host_required=True)
_POSTGRESQL = UrlConstraints(allowed_schemes=["postgresql", "postgres", "postgresql+psycopg"])


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADRILL_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: user_data_path("gradrill"))
    database_url: Annotated[AnyUrl, _POSTGRESQL] | None = Field(default=None, repr=False)
    database_connections: PositiveInt = 10
    url: HttpUrl = HttpUrl("http://127.0.0.1:8000")
    # More than the cores, so that a few endless loops leave room for everyone else.
    workers: PositiveInt = 2 * (os.cpu_count() or 1)
    submissions_per_minute: PositiveInt = 600
    open_signup: bool = True
    smtp_url: Annotated[AnyUrl, _SMTP] | None = Field(default=None, repr=False)
    mail_from: str = ""

    @property
    def database(self) -> Path | str:
        return str(self.database_url) if self.database_url else self.data / "gradrill.sqlite3"

    @property
    def database_name(self) -> str:
        """Where the data is, with no password."""
        if url := self.database_url:
            return f"PostgreSQL at {url.host or ''}{url.path or ''}"
        return str(self.data)

    def link(self, path: str) -> str:
        return str(self.url).rstrip("/") + path
