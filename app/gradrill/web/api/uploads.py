from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.dependencies import App, User
from gradrill.web.lanes import Lane
from gradrill.web.receiving import FILE_BODY, received
from gradrill.work.attempts import uploads
from gradrill.work.attempts.uploads import MAX_FILE_BYTES, UploadOut

router = APIRouter(tags=["Attempts"])

_FOR_CREDIT = Lane("uploads for credit", 2, patience=1)
_IN_PRACTICE = Lane("uploads in practice", 1, patience=1)


class Jpeg(Response):
    media_type = "image/jpeg"

    @classmethod
    def of(cls, picture: bytes) -> "Jpeg":
        return cls(picture, headers={"Content-Security-Policy": "default-src 'none'; sandbox"})


@router.post("/attempts/{id}/uploads", status_code=201, openapi_extra=FILE_BODY)
async def upload(request: Request, app: App, account: User, id: str) -> UploadOut:
    """The body is a photograph or a PDF. It is attached once an answer has its `line`."""
    attempt = await run_in_threadpool(uploads.expect, app, account, id)
    async with received(request, account.id, MAX_FILE_BYTES) as file:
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
