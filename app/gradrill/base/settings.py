"""Settings, each read from an environment variable such as GRADRILL_DATA."""

import os
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import (
    AnyUrl,
    BeforeValidator,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    PositiveInt,
    UrlConstraints,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_SMTP = UrlConstraints(allowed_schemes=["smtp", "smtps"], host_required=True)
_POSTGRESQL = UrlConstraints(allowed_schemes=["postgresql", "postgres", "postgresql+psycopg"])
_REDIS = UrlConstraints(allowed_schemes=["redis", "rediss"], host_required=True)
_COMMAS = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADRILL_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: user_data_path("gradrill"))
    database_url: Annotated[AnyUrl, _POSTGRESQL] | None = Field(default=None, repr=False)
    database_connections: PositiveInt = 10
    broker_url: Annotated[AnyUrl, _REDIS] | None = Field(default=None, repr=False)
    url: HttpUrl = HttpUrl("http://127.0.0.1:8000")
    # More than the cores, so that a few endless loops leave room for everyone else.
    workers: PositiveInt = 4 * (os.cpu_count() or 1)
    warm_up: bool = True
    submissions_per_minute: PositiveInt = 600
    # The sandbox reads this too, since commands have no settings.
    libraries: Annotated[tuple[str, ...], NoDecode, _COMMAS] = ()
    open_signup: bool = True
    passwords: bool = True
    smtp_url: Annotated[AnyUrl, _SMTP] | None = Field(default=None, repr=False)
    mail_from: str = ""
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _COMMAS] = (
        ip_network("127.0.0.1"),
        ip_network("::1"),
    )
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    log_level: Literal["info", "warning", "error"] = "info"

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
