"""An .xlsx workbook as rows of text."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from gradrill.base.errors import Invalid

Rows = list[list[str]]

MAX_MEGABYTES = 20
MAX_CELLS = 1_000_000
MAX_SHEETS = 100
ADVICE = "Copy the students to a new workbook, or save them as CSV."
TOO_LARGE = f"The workbook unpacks to more than {MAX_MEGABYTES} MB or a million cells. {ADVICE}"
# Excel's "Strict" format has the same parts under other names, which openpyxl does not know.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")

warnings.filterwarnings("ignore", module="openpyxl")  # they would put cells' values in the log


def read_workbook(data: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(_unpacked(data), read_only=True, data_only=True, keep_links=False)
        return dict(_sheets(each for each in book.worksheets if each.sheet_state == "visible"))
    except Invalid:
        raise
    except Exception as error:  # zip, zlib, XML and openpyxl each have errors of their own
        raise Invalid(f"This is not an .xlsx workbook, or it is damaged. {ADVICE}") from error


class _Metered(io.BytesIO):
    """Many sheets may name one part, so the bytes that are read are counted too."""

    left = 3 * MAX_MEGABYTES * 10**6

    def read(self, size: int | None = -1) -> bytes:
        self.left -= len(data := super().read(size))
        if self.left < 0:
            raise Invalid(TOO_LARGE)
        return data


def _unpacked(data: bytes) -> io.BytesIO:
    """Only the parts that can hold cells, measured before openpyxl sees them."""
    with ZipFile(io.BytesIO(data)) as archive:
        names = r"\[Content_Types]\.xml|xl/.*\.(xml|rels)"
        wanted = [each for each in archive.infolist() if re.fullmatch(names, each.filename)]
        if sum(member.file_size for member in wanted) > MAX_MEGABYTES * 10**6:
            raise Invalid(TOO_LARGE)
        if any(member.compress_type > ZIP_DEFLATED for member in wanted):
            raise ValueError("Only deflate is unpacked a little at a time")
        parts = {m.filename: archive.open(m).read(m.file_size) for m in wanted}
    xml = b"".join(parts.values())
    if xml.count(b"<") > 2 * MAX_CELLS:
        raise Invalid(TOO_LARGE)
    if len(re.findall(rb"<(\w+:)?sheet\s", xml)) > MAX_SHEETS:
        raise Invalid(f"The workbook has more than {MAX_SHEETS} sheets. {ADVICE}")
    if b"<!DOCTYPE" in xml or b"\0" in xml:
        raise ValueError("Entities could expand past the limit")
    with ZipFile(file := _Metered(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", part))
    return file


def _sheets(sheets: Iterable[Any]) -> Iterator[tuple[str, Rows]]:
    area = passed = characters = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        texts: dict[tuple[int, int], str] = {}
        for cells in sheet.iter_rows():
            found = {(c.row, c.column): _text(c) for c in cells if c.value is not None}
            texts |= found
            passed += 1 + len(cells)  # empty rows and cells take time too
            characters += sum(map(len, found.values()))  # many cells may share one text
            if passed > 10 * MAX_CELLS or characters > MAX_MEGABYTES * 10**6:
                raise Invalid(TOO_LARGE)
        height, width = (max((at[axis] for at in texts), default=0) for axis in (0, 1))
        if (area := area + height * width) > MAX_CELLS:
            raise Invalid(
                f"The workbook spans more than a million cells: one sheet reaches row {height:,} "
                f"and column {width:,}. {ADVICE}"
            )
        columns, rows = range(1, width + 1), range(1, height + 1)
        yield sheet.title, [[texts.get((row, column), "") for column in columns] for row in rows]


def _text(cell: Any) -> str:
    if cell.data_type != "n":
        return str(cell.value)
    zeros = len(cell.number_format) if re.fullmatch("0{2,30}", cell.number_format) else 0
    # Excel keeps 15 digits, so a longer number has lost some, and is written 1E+15.
    return f"{cell.value:.15G}".zfill(zeros)
