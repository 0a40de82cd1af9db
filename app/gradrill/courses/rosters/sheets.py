"""A CSV file or a workbook as rows of text."""

import csv
import io
import re
from itertools import islice

from charset_normalizer import from_bytes

from gradrill.base.errors import Invalid
from gradrill.courses.rosters.bad_rows import BadRow, refusal
from gradrill.courses.rosters.headings import is_heading
from gradrill.courses.rosters.workbooks import Rows, read_workbook

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
HEADER_WITHIN = 100  # rows
MAX_ROWS = 100_000
NO_HEADER = (
    "No row names the columns. Put a row such as “name,email” above the students, "
    "with commas, semicolons or tabs between the columns."
)


def read_sheets(data: bytes) -> dict[str, Rows]:
    """Each sheet by its name. The first of its rows is the spreadsheet's row 1."""
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid("This is an .xls file, or has a password. Save it as a plain .xlsx or CSV.")
    return {"": _read_csv(data)}


def _read_csv(data: bytes) -> Rows:
    # Names in many languages do not look like prose, so judging a sample of them picks wrongly.
    # With next to no sample, the first encoding that fits the whole file wins.
    text = from_bytes(data, steps=1, chunk_size=1, cp_isolation=ENCODINGS).best()
    if text is None:
        raise Invalid("This file cannot be read as text. Save it as CSV UTF-8 or .xlsx.")
    # Excel neither shows nor counts its "sep=;" line.
    lines = list(io.StringIO(re.sub(r'\A"?sep=.*?(\r\n?|\n)', "", str(text)), newline=""))
    if not any(map(str.strip, lines)):
        raise Invalid("The file has no students.")
    # Titles, names and marks are full of punctuation; the headings that we know have none.
    header = max(map(_known_headings, lines[:HEADER_WITHIN]), key=len)
    try:
        delimiter = csv.Sniffer().sniff("".join(header[:20]), ",;\t").delimiter
    except csv.Error:
        raise refusal([BadRow(1, NO_HEADER)]) from None
    # Strict, or a quote left open would swallow the students below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = []
    try:
        for row in islice(reader, MAX_ROWS + 1):
            rows.append(row)
    except csv.Error as error:
        cause = "A quotation mark is left open, or text follows the closing one."
        if "limit" in str(error):
            cause = "A cell is far too long. A quotation mark may be left open."
        raise refusal([BadRow(len(rows) + 1, cause)]) from None
    if len(rows) > MAX_ROWS:
        raise Invalid(f"The file has more than {MAX_ROWS:,} rows, counting empty ones.")
    return rows


def _known_headings(line: str) -> list[str]:
    return list(filter(is_heading, re.findall(r"[^,;\t]+[,;\t]?", line[:10_000])))
