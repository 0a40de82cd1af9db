"""An .xlsx workbook as rows of text.

Calamine allocates a sheet's whole rectangle at once and aborts the process if it cannot, so it is
given only parts that have been measured first. It also hides number formats, so the same pass notes
the numbers that Excel shows with leading zeros.
"""

import io
import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from gradrill.base.errors import Invalid

Rows = list[list[str]]
Widths = dict[tuple[int, int, float], int]  # digits shown, by row, column and value

MAX_MEGABYTES = 20
MAX_CELLS = 1_000_000
MAX_SHEETS = 100
ADVICE = "Copy the students to a new workbook, or save them as CSV."
TOO_LARGE = f"The workbook unpacks to more than {MAX_MEGABYTES} MB or a million cells. {ADVICE}"


def read_workbook(data: bytes) -> dict[str, Rows]:
    try:
        parts = _unpack(data)
        widths = _survey([fromstring(part) for part in parts.values()])
        return _read(parts, widths)
    except Invalid:
        raise
    except Exception as error:  # zip, zlib, XML and calamine each have errors of their own
        raise Invalid(f"This is not an .xlsx workbook, or it is damaged. {ADVICE}") from error


def _unpack(data: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(data)) as archive:
        wanted = [
            member
            for member in archive.infolist()
            if re.fullmatch(r"(xl|_rels)/.*\.(xml|rels)", member.filename)
        ]
        if sum(member.file_size for member in wanted) > MAX_MEGABYTES * 10**6:
            raise Invalid(TOO_LARGE)
        if any(member.compress_type > ZIP_DEFLATED for member in wanted):
            raise ValueError("Only deflate is unpacked a little at a time")
        parts = {m.filename: archive.open(m).read(m.file_size) for m in wanted}
    if sum(part.count(b"<") for part in parts.values()) > 2 * MAX_CELLS:
        raise Invalid(TOO_LARGE)
    if any(b"<!DOCTYPE" in part or b"\0" in part for part in parts.values()):
        raise ValueError("Entities could expand past the limit")
    return parts


def _survey(parts: list[Element]) -> Widths:
    def every(path: str) -> list[Element]:
        return [found for part in parts for found in part.iterfind(path)]

    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in every("{*}numFmts/{*}numFmt")}
    styles = [codes.get(style.get("numFmtId"), "") for style in every("{*}cellXfs/{*}xf")]
    zeros = {str(i): len(code) for i, code in enumerate(styles) if re.fullmatch("0{2,30}", code)}
    lengths = [len("".join(text.itertext())) for text in every("{*}si")]
    sheets = every(".//{*}sheetData")
    if max(len(sheets), len(every(".//{*}sheet"))) > MAX_SHEETS:
        raise Invalid(f"The workbook has more than {MAX_SHEETS} sheets. {ADVICE}")
    widths: Widths = {}
    area = characters = 0
    for sheet in sheets:
        height = width = 0
        for row, column, cell in _filled_cells(sheet):
            height, width = max(height, row), max(width, column)
            value, kind = cell.findtext("{*}v"), cell.get("t", "n")
            if value and kind == "s":  # one shared text is copied into each cell that uses it
                characters += lengths[int(value)]
            elif value and kind == "n" and (digits := zeros.get(cell.get("s", "0"))):
                widths[row, column, float(value)] = digits
        area += height * width
        if area > MAX_CELLS:
            raise Invalid(
                f"The workbook spans more than a million cells: one sheet reaches row {height:,} "
                f"and column {width:,}. {ADVICE}"
            )
    claimed = max((int(part.get("uniqueCount", 0)) for part in parts), default=0)
    if characters > MAX_MEGABYTES * 10**6 or claimed > MAX_CELLS:
        raise Invalid(TOO_LARGE)
    return widths


def _filled_cells(sheet: Element) -> Iterator[tuple[int, int, Element]]:
    """Rows and cells that give no position follow the one before."""
    row = column = 0
    for element in sheet.iter():
        tag = element.tag.rpartition("}")[2]
        if tag == "row":
            row, column = int(element.get("r", row + 1)), 0
        elif tag == "c":
            at, column = row, column + 1
            if reference := element.get("r"):
                letters = reference.rstrip("0123456789")
                at, column = int(reference[len(letters) :]), 0
                for letter in letters.upper():
                    column = 26 * column + ascii_uppercase.index(letter) + 1
            if len(element):
                yield at, column, element


def _read(parts: dict[str, bytes], widths: Widths) -> dict[str, Rows]:
    measured = io.BytesIO()
    with ZipFile(measured, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    measured.seek(0)
    book = CalamineWorkbook.from_filelike(measured)
    sheets = {}
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
            sheets[sheet.name] = _texts(rows, widths)
    return sheets


def _texts(rows: Sequence[Sequence[object]], widths: Widths) -> Rows:
    return [
        [_text(value, row, column, widths) for column, value in enumerate(values, 1)]
        for row, values in enumerate(rows, 1)
    ]


def _text(value: object, row: int, column: int, widths: Widths) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):
        # Excel keeps 15 digits, so a longer number has lost some, and is written 1E+15.
        return f"{value:.15G}".zfill(widths.get((row, column, value), 0))
    return str(value)
