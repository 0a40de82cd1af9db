"""Scripts and styles. A whole class fetches them together, so each is found and compressed once."""

import gzip
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

# The bundler names these for their content, so a browser need never ask whether one has changed.
_HASHED = re.compile(r".+-[A-Z0-9]{8}\.\w+")
_FOR_EVER = "public, max-age=31536000, immutable"


class Static(StaticFiles):
    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder)
        self._files = {file.name: file for file in folder.iterdir()}

    async def get_response(self, path: str, scope: Scope) -> Response:
        response, asked = await self._found(path, scope), Request(scope).headers
        response.headers["Cache-Control"] = _FOR_EVER if _HASHED.fullmatch(path) else "no-cache"
        response.headers["Vary"] = "Accept-Encoding"
        is_wanted = "gzip" in asked.get("accept-encoding", "") and "range" not in asked
        if not is_wanted or not isinstance(response, FileResponse):
            return response
        del response.headers["Content-Length"]
        response.headers["Content-Encoding"] = "gzip"
        body = _compressed(str(response.path), response.headers["ETag"])
        return Response(body, headers=response.headers)

    async def _found(self, path: str, scope: Scope) -> Response:
        """A search for the file would take a thread, and longer than all the rest."""
        if scope["method"] == "GET" and (file := self._files.get(path)):
            with suppress(FileNotFoundError):  # it has been bundled again
                return self.file_response(file, file.stat(), scope)
        return await super().get_response(path, scope)


@lru_cache(maxsize=256)
def _compressed(file: str, _etag: str) -> bytes:
    return gzip.compress(Path(file).read_bytes(), 5)
