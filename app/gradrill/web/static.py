"""Scripts and styles. Each is compressed once, since a whole class fetches them together."""

import gzip
from functools import lru_cache
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope


class Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response, asked = await super().get_response(path, scope), Request(scope).headers
        response.headers["Vary"] = "Accept-Encoding"
        is_wanted = "gzip" in asked.get("accept-encoding", "") and "range" not in asked
        if not is_wanted or not isinstance(response, FileResponse):
            return response
        del response.headers["Content-Length"]
        response.headers["Content-Encoding"] = "gzip"
        body = _compressed(Path(response.path), response.headers["ETag"])
        return Response(body, headers=response.headers)


@lru_cache(maxsize=256)
def _compressed(file: Path, _etag: str) -> bytes:
    return gzip.compress(file.read_bytes(), 5)
