"""Files that are sent while they are still being made."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from fastapi import Response
from fastapi.responses import StreamingResponse

from gradrill.base.spreadsheets import BOM, as_csv

_CHUNK = 2**16  # characters. Each costs a trip to a thread.


def csv_download(name: str, rows: Iterable[Iterable[str]], *, for_excel: bool = False) -> Response:
    plain = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-100:]
    attachment = {"Content-Disposition": f'attachment; filename="{plain}.csv"'}
    lines = chain([BOM * for_excel], (as_csv([row]) for row in rows))
    return StreamingResponse(_chunks(lines), headers=attachment, media_type="text/csv")


def json_download(pieces: Iterable[str]) -> Response:
    return StreamingResponse(_chunks(pieces), media_type="application/json")


def _chunks(pieces: Iterable[str]) -> Iterator[str]:
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= _CHUNK:
            yield "".join(held)
            held, size = [], 0
    yield "".join(held)
