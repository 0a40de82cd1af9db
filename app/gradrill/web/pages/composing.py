"""The question form, and the preview of what is typed in it, which is stored nowhere."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts.permissions import require
from gradrill.base.errors import Invalid, Refusal, Stale
from gradrill.catalogue import authoring
from gradrill.catalogue.previews import Preview
from gradrill.web.dependencies import Posted
from gradrill.web.question_form.reopening import reopened
from gradrill.web.question_form.typed import DOMAINS, KINDS, MAX_ROWS, Typed
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visit, Visiting
from gradrill.work.attempts.schemas import AnswersIn
from gradrill_graders.files.pinning import File, pin, text_of
from gradrill_graders.reports import Reading

router = APIRouter(prefix="/compose")


class Composed(AnswersIn):
    fields: dict[str, str]


@router.get("")
def question_form(visit: Visiting, kind: str = "choice", slug: str = "") -> Response:
    """For a new question of that kind, or else for the problem with that slug."""
    if not slug:
        require(visit.account, "write problems")
        return _page(visit, Typed.of([("kind", kind)]), "")
    with visit.database.reading() as session:
        version = authoring.own(session, visit.account, slug)
        typed, etag = reopened(version.text), authoring.etag(version)
    if not typed:
        raise Invalid(f"{slug} has more in it than the form can hold. Change it in the editor.")
    return _page(visit, Typed(typed.fields | {"slug": slug}, typed.rows), etag)


def _page(visit: Visit, typed: Typed, etag: str) -> Response:
    choices = {"kinds": KINDS, "domains": DOMAINS, "max_rows": MAX_ROWS}
    return visit.render("authoring/compose.html", typed=typed, etag=etag, **choices)


@router.post("")
async def save_question(visit: Visiting, form: Posted) -> Response:
    typed = Typed.of(form.multi_items())
    await run_in_threadpool(_files, visit, typed)
    try:
        await visit.app.preview_threads.run(visit.account.id, partial(_save, visit, typed))
    except Refusal as refusal:
        return await run_in_threadpool(_refused, visit, typed, refusal)
    return redirect(f"/authoring/{typed.slug}")


def _files(visit: Visit, typed: Typed) -> tuple[File, ...]:
    """Those of the problem that is being changed. Raises unless they may write it."""
    if not typed["etag"]:
        require(visit.account, "write problems")
        return ()
    with visit.database.reading() as session:
        return authoring.own(session, visit.account, typed.slug).files


def _save(visit: Visit, typed: Typed) -> None:
    save = partial(authoring.save, visit.app, visit.account, typed.slug, typed.source())
    with _without_python():
        save(if_match=typed["etag"] or None, if_none_match=None if typed["etag"] else "*")


def _refused(visit: Visit, typed: Typed, refusal: Refusal) -> Response:
    etag = typed["etag"]
    if etag and isinstance(refusal, Stale):
        with visit.database.reading() as session:
            etag = authoring.etag(authoring.own(session, visit.account, typed.slug))
        refusal = Stale(
            "This problem was changed elsewhere. Save again to make yours the latest version. "
            "The other will stay among its versions."
        )
    return _page(visit.showing(refusal), typed, etag)


@contextmanager
def _without_python() -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        raise Invalid(re.sub(r"^(Line \d+: )?(\w+Error: )?", "", str(refusal))) from None


def _preview(visit: Visit, body: Composed) -> Preview:
    visit.app.count("previews", visit.account.id)
    given = {name: text for name, text in body.fields.items() if text.strip()}
    typed = Typed.of(({"title": "Untitled", "topic": "No topic"} | given).items())
    contents = {file.name: file.content for file in _files(visit, typed)}
    source = pin(typed.source(), contents.get)
    in_thread = partial(visit.app.preview_threads.run, visit.account.id)
    return Preview(visit.app.preview_grader, source, 0, in_thread)


@router.post("/preview")
async def preview_question(visit: Visiting, body: Composed) -> Response:
    preview = await run_in_threadpool(_preview, visit, body)
    with _without_python():
        values = {"variant": await preview.variant(), "info": await preview.info()}
    page = partial(
        visit.render, "authoring/composed.html", source=text_of(preview.source), **values
    )
    return await run_in_threadpool(page)


@router.post("/read")
async def read_in_question(visit: Visiting, body: Composed) -> dict[str, Reading]:
    return await (await run_in_threadpool(_preview, visit, body)).read(body.answers)


@router.post("/try")
async def try_question(visit: Visiting, body: Composed) -> Response:
    grade = await (await run_in_threadpool(_preview, visit, body)).mark(body.answers)
    return visit.render("fragments/feedback.html", grade=grade)
