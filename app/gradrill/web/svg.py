"""Figures as images.

A figure takes matplotlib a twentieth of a second or more, and each student of a class has their
own. So they are drawn one at a time in another process, which leaves this one free to save drafts.
"""

import gzip
from base64 import b64encode
from hashlib import sha256

import msgspec
from anyio import to_process
from cachetools import LRUCache
from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from gradrill.base.errors import NotFound
from gradrill.web.lanes import DRAWING
from gradrill_graders.figures import Figure, Figures

# A large grid of values is a bitmap within the image.
_POLICY = {"Content-Security-Policy": "default-src 'none'; img-src data:; sandbox"}
_DRAWN: LRUCache[bytes, bytes] = LRUCache(maxsize=32 * 2**20, getsizeof=len)


class Svg(Response):
    """It is drawn as it is sent, so its route holds no thread while it waits its turn."""

    media_type = "image/svg+xml"
    figure: Figure

    @classmethod
    def of(cls, request: Request, figures: Figures, number: int) -> "Svg":
        if not 1 <= number <= len(figures):
            raise NotFound("This attempt has no such figure.")
        is_zipped = "gzip" in request.headers.get("accept-encoding", "")
        response = cls(headers=_POLICY | ({"Content-Encoding": "gzip"} if is_zipped else {}))
        response.figure = figures[number - 1]
        return response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        zipped = await _cached(self.figure)
        self.body = zipped if "Content-Encoding" in self.headers else gzip.decompress(zipped)
        self.headers["Content-Length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


def data_url(figure: Figure) -> str:
    """For an author's or instructor's preview, whose figures have no address. It draws at once."""
    return f"data:{Svg.media_type};base64,{b64encode(_draw(figure)).decode()}"


async def _cached(figure: Figure) -> bytes:
    key = sha256(msgspec.msgpack.encode(figure)).digest()
    if key not in _DRAWN:
        async with DRAWING.limiter:
            if key not in _DRAWN:  # unless it was drawn for someone ahead in the queue
                _DRAWN[key] = gzip.compress(await to_process.run_sync(_draw, figure), 5)
    return _DRAWN[key]


def _draw(figure: Figure) -> bytes:
    from gradrill.web.drawing.page import svg

    return svg(figure).encode()
