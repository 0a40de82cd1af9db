from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.base.errors import NotFound
from gradrill.catalogue import authoring, files
from gradrill.catalogue.schemas import ContentOut, FileOut, OwnFileOut
from gradrill.web.dependencies import App, Number, Paged, User
from gradrill.web.lanes import Lane
from gradrill.web.receiving import FILE_BODY, received
from gradrill.web.sending import FileBytes
from gradrill.work.attempts import given
from gradrill_graders.files.pinning import MAX_BYTES

router = APIRouter(tags=["Authoring"])

_STORING = Lane("problems' files", 1, patience=1)  # each is held in memory while it is stored


@router.get("/files/{digest}", response_class=FileBytes, tags=["Attempts"])
def get_given_file(app: App, account: User, digest: str) -> Response:
    """A file that one of your attempts gives you, or a picture in its text."""
    with app.database.reading() as session:
        file = given.find(session, account, digest)
    pieces = files.pieces(app.database, digest) or ()
    return FileBytes.of(file.name, file.role, file.stored.content, pieces)


@router.get("/files")
def list_own_files(app: App, account: User, page: Paged) -> list[OwnFileOut]:
    """Those of your problems' latest versions. Any problem of yours can have one by its digest."""
    with app.database.reading() as session:
        rows = page.among(session.execute(authoring.own_files(account)).all())
        return [OwnFileOut.taking(row, size=row.stored.size, problem=slug) for row, slug in rows]


@router.post("/problems/{slug}/files", status_code=201, openapi_extra=FILE_BODY)
async def add_file(request: Request, app: App, account: User, slug: str) -> ContentOut:
    """The body is the file. It is kept if, within a day, a version is saved with its `digest`."""
    await run_in_threadpool(authoring.expect_file, app, account, slug)
    async with received(request, account.id, MAX_BYTES) as file:
        content = await _STORING.run(lambda: files.add(app.database, account.id, file.read()))
    return ContentOut.model_validate(content)


@router.get("/problems/{slug}/files")
def list_files(app: App, account: User, slug: str, version: Number = None) -> list[FileOut]:
    """Of a problem whose source you may read."""
    with app.database.reading() as session:
        return list(map(FileOut.of, authoring.readable(session, account, slug, version).files))


@router.get("/problems/{slug}/files/{name:path}", response_class=FileBytes)
def get_file(app: App, account: User, slug: str, name: str, version: Number = None) -> Response:
    """Any file of a problem whose source you may read, even one that is kept for the judge."""
    with app.database.reading() as session:
        found = authoring.readable(session, account, slug, version)
        content = next((file.content for file in found.files if file.name == name), None)
    if not content:
        raise NotFound(f"Version {found.number} has no such file.")
    return FileBytes.of(name, "given", content, files.pieces(app.database, content.digest) or ())
