"""The preview that a route's path and query ask for."""

from typing import Annotated

from fastapi import Depends, Query

from gradrill.catalogue.previews import Preview, preview_of
from gradrill.web.callers import User
from gradrill.web.context import App

Seed = Annotated[int, Query(ge=0, lt=2**63)]


Number = Annotated[int | None, Query(ge=1, lt=2**31, description="By default, the latest.")]


def stored_preview(
    app: App, account: User, slug: str, seed: Seed = 0, version: Number = None
) -> Preview:
    return preview_of(app, account, slug, version, seed)


Previewed = Annotated[Preview, Depends(stored_preview)]
