"""What `gradrill preview` serves: one file, read afresh for each request, with no database."""

import secrets
from collections.abc import Callable

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.base.digests import digest_of
from gradrill.base.errors import Invalid, NotFound
from gradrill.catalogue.previews import Preview
from gradrill.web.dependencies import Seed, stored_preview
from gradrill.web.failures import handle_failures
from gradrill.web.guards import Guards
from gradrill.web.pages import previews
from gradrill.web.rendering import STATIC, render
from gradrill.web.sending import FileBytes
from gradrill.web.static import Static
from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.judging.grader import Grader
from gradrill_graders.verdicts import Unreadable


def create_preview(grader: Grader, name: str, read: Callable[[], str]) -> tuple[FastAPI, str]:
    """The app, and its page's path, which is secret because others may use this machine."""
    app, secret = FastAPI(openapi_url=None), secrets.token_hex(12)

    def source(slug: str) -> str:
        if not secrets.compare_digest(slug.encode(), secret.encode()):
            raise NotFound("Open the address that `gradrill preview` printed.")
        try:
            return read()
        except Unreadable as error:
            raise Invalid(error.message) from None

    def previewed(slug: str, seed: Seed = 0) -> Preview:
        return Preview(grader, source(slug), seed, run_in_threadpool)

    @app.get("/authoring/{slug}")
    def page(request: Request, slug: str, seed: Seed = 0) -> Response:
        source(slug)
        return render(request, "authoring/local.html", name=name, slug=slug, seed=seed)

    @app.get("/authoring/{slug}/digest")
    def digest(slug: str) -> str:
        return digest_of(source(slug))

    @app.get("/api/v1/files/{digest}")
    def file(digest: str) -> Response:
        for found in files_of(source(secret), "given", "picture"):
            if found.content.digest == digest:
                return FileBytes.of(found.name, found.role, found.content, SHELF.pieces(digest))
        raise NotFound("The problem has no such file.")

    app.include_router(previews.router)
    app.dependency_overrides[stored_preview] = previewed
    app.mount("/static", Static(STATIC))
    app.add_middleware(Guards, public_host="localhost")
    handle_failures(app)
    return app, f"/authoring/{secret}"
