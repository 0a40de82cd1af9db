"""Settings, each read from an environment variable such as GRADRILL_DATA."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADRILL_")

    data: Path = Field(default_factory=lambda: user_data_path("gradrill"))
    url: HttpUrl = HttpUrl("http://127.0.0.1:8000")
    # More than the cores, so that a few endless loops leave room for everyone else.
    workers: PositiveInt = 2 * (os.cpu_count() or 1)
    submissions_per_minute: PositiveInt = 600
