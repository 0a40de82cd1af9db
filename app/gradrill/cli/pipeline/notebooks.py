"""A notebook without its outputs and pictures, which take far more room than its code."""

import codecs
import json
import re

import msgspec

from gradrill_graders.code.cells import Notebook, StoredCell

_PASTED_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")


def without_outputs(content: bytes) -> str | None:
    """None if it is no notebook. Every cell stays, so that feedback can give their numbers."""
    try:
        notebook = msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=Notebook)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    cells = [{"cell_type": cell.cell_type, "source": _lines(cell)} for cell in notebook.cells]
    return json.dumps({"cells": cells}, ensure_ascii=False, indent=1)


def _lines(cell: StoredCell) -> list[str]:
    text = "".join(cell.source)
    return (text if cell.cell_type == "code" else _PASTED_PICTURE.sub("", text)).splitlines(True)
