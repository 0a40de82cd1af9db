from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedRandom
from tempfile import TemporaryFile

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from gradrill.base.errors import Refusal, TooLarge, TooOften
from gradrill.base.sizes import MB
from gradrill.web.dependencies import App, User
from gradrill.web.lanes import Lane
from gradrill.work.attempts import uploads
from gradrill.work.attempts.uploads import MAX_FILE_BYTES, UploadOut

router = APIRouter(tags=["Attempts"])

_AT_ONCE = 5  # from one account
_UNDER_WAY: Counter[str] = Counter()
_FOR_CREDIT = Lane("uploads for credit", 2, patience=1)
_IN_PRACTICE = Lane("uploads in practice", 1, patience=1)
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Jpeg(Response):
    media_type = "image/jpeg"

    @classmethod
    def of(cls, picture: bytes) -> "Jpeg":
        return cls(picture, headers={"Content-Security-Policy": "default-src 'none'; sandbox"})


@router.post(
    "/attempts/{id}/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload(request: Request, app: App, account: User, id: str) -> UploadOut:
    """The body is a photograph or a PDF. It is attached once an answer has its `line`."""
    attempt = await run_in_threadpool(uploads.expect, app, account, id)
    with _counted(account.id), TemporaryFile() as file:
        await _receive(request, file)
        lane = _FOR_CREDIT if attempt.for_credit else _IN_PRACTICE
        return await lane.run(uploads.add, app.database, account, id, file)


@router.get("/attempts/{id}/uploads/{digest}")
def get_upload(app: App, account: User, id: str, digest: str) -> UploadOut:
    """For its owner, and for those who may mark the attempt."""
    with app.database.reading() as session:
        return UploadOut.of(uploads.find(session, account, id, digest))


@router.get("/attempts/{id}/uploads/{digest}/pages/{number}", response_class=Jpeg)
def get_uploaded_page(app: App, account: User, id: str, digest: str, number: int) -> Response:
    """Counting from 1. It is upright, and has none of the file's metadata."""
    with app.database.reading() as session:
        return Jpeg.of(uploads.picture(session, account, id, digest, number))


@contextmanager
def _counted(account_id: str) -> Iterator[None]:
    if _UNDER_WAY[account_id] >= _AT_ONCE:
        raise TooOften(f"Send up to {_AT_ONCE} files at a time.", {"Retry-After": "2"})
    _UNDER_WAY[account_id] += 1
    try:
        yield
    finally:
        _UNDER_WAY[account_id] -= 1
        if not _UNDER_WAY[account_id]:
            del _UNDER_WAY[account_id]


async def _receive(request: Request, file: BufferedRandom) -> None:
    """The guards leave this body's limit to us."""
    too_large = TooLarge(f"A file can be up to {MAX_FILE_BYTES // MB} MB. Attach a smaller one.")
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length[:20]) > MAX_FILE_BYTES:
        raise too_large
    try:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > MAX_FILE_BYTES:
                raise too_large
            file.write(chunk)
    except ClientDisconnect:
        raise Refusal("The file did not arrive whole.") from None
