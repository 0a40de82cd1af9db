"""Request bodies that are files. The guards leave their limits to us."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BufferedRandom
from tempfile import TemporaryFile

from fastapi import Request
from starlette.requests import ClientDisconnect

from gradrill.base.errors import Refusal, TooLarge, TooOften
from gradrill.base.sizes import MB

_CONTENT = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE_BODY = {"requestBody": {"required": True, "content": _CONTENT}}  # for a route's description

_AT_ONCE = 5  # from one account
_UNDER_WAY: Counter[str] = Counter()


@asynccontextmanager
async def received(request: Request, account_id: str, most: int) -> AsyncIterator[BufferedRandom]:
    """The body, of up to `most` bytes, in a temporary file."""
    if _UNDER_WAY[account_id] >= _AT_ONCE:
        raise TooOften(f"Send up to {_AT_ONCE} files at a time.", {"Retry-After": "2"})
    _UNDER_WAY[account_id] += 1
    try:
        with TemporaryFile() as file:
            await _receive(request, file, most)
            file.seek(0)
            yield file
    finally:
        _UNDER_WAY[account_id] -= 1
        if not _UNDER_WAY[account_id]:
            del _UNDER_WAY[account_id]


async def _receive(request: Request, file: BufferedRandom, most: int) -> None:
    too_large = TooLarge(f"A file can be up to {most // MB} MB. Attach a smaller one.")
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length[:20]) > most:
        raise too_large
    try:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > most:
                raise too_large
            file.write(chunk)
    except ClientDisconnect:
        raise Refusal("The file did not arrive whole.") from None
