"""One row's cells as a student's name, email and identifiers."""

import re
import unicodedata
from itertools import permutations

from gradrill.accounts.directory import normal_email
from gradrill.base.errors import Invalid

MAX_CHARACTERS = 200
CANVAS_IDS = ("canvas_id", "sis_user_id", "sis_login_id", "integration_id")
IDS = (*CANVAS_IDS, "id_number", "username")
LABELS = {
    "canvas_id": "Canvas ID",
    "sis_user_id": "SIS User ID",
    "sis_login_id": "SIS Login ID",
    "integration_id": "Integration ID",
    "id_number": "ID",
    "typed_email": "email",
}

DAY, MONTH = r"(0?[1-9]|[12]\d|3[01])", "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
ALTERED = re.compile(
    rf"""\d([.,]\d+)?[Ee]\+\d+ | \d[.,]\d+[Ee]\d+ | \d+[.,]0{{1,2}} | \d{{1,3}}(,\d{{3}})+(\.0+)?
    | ( (19|20)\d\d[-/]{DAY}[-/]{DAY} | {DAY}[-/.]{DAY}[-/.](19|20)\d\d | {DAY}/{DAY}/\d\d )
      ([ T][\d:]+)?
    | {DAY}-{MONTH}(-\d+)? | {MONTH}-\d\d""",
    re.VERBOSE,
)
FORMULA_ERROR = re.compile(r"#(N/A|(REF|VALUE|NUM|NULL|DIV/0|SPILL|CALC)!|NAME\?|#+)")
INVISIBLE = " \t\r\n\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
# Stricter than at sign-up, since stray punctuation here means that cells have run together.
ADDRESS = re.compile(r"""[^@\s,;:<>"]+@[\w-]+(\.[\w-]+)*""")


def label(field: str) -> str:
    return LABELS.get(field, field.replace("_", " "))


def tidy(cell: str) -> str:
    text = re.sub("[\xa0\u2007\u202f]", " ", cell).strip().strip(INVISIBLE)
    if guarded := re.fullmatch(r"""'([=+@-].*)|="(\d+)\"""", text, re.DOTALL):
        return guarded[1] or guarded[2]  # against running as a formula, or losing its zeros
    return text


def student(cells: dict[str, str]) -> tuple[str, str | None, dict[str, str]]:
    """The name, email and identifiers in a row's tidy, non-empty cells, or Invalid."""
    for field, text in cells.items():
        _check(field, text)
    found = {
        field: text if field in IDS else unicodedata.normalize("NFC", text)
        for field, text in cells.items()
    }
    name = _name(found)
    if typed := _email(found):
        found["email"] = typed
    elif not found.keys() & CANVAS_IDS:
        raise Invalid(f"The email is missing. If “{name}” is not a student, delete the row.")
    return name, normal_email(typed) if typed else None, found


def _check(field: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"The {label(field)} is longer than {MAX_CHARACTERS} characters.")
    if re.search("[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd]", text):
        raise Invalid(f"The {label(field)} has a character that is unreadable. Type it again.")
    if FORMULA_ERROR.fullmatch(text):
        raise Invalid(f"The {label(field)} is the spreadsheet error {text}.")
    if field in IDS and ALTERED.fullmatch(text):
        raise Invalid(
            f"The {label(field)} “{text}” has been altered by a spreadsheet. "
            "Format the column as text and enter the IDs again."
        )
    if field == "canvas_id" and not text.isdecimal():
        raise Invalid(f"The Canvas ID “{text}” is not a number.")


def _name(found: dict[str, str]) -> str:
    name = found.pop("name", "")
    for half, other in permutations(("first_name", "last_name")):
        if found.get(half) == name and other in found:  # one cell, which may be either
            if f" {found[other]} ".casefold() in f" {name} ".replace(",", " ").casefold():
                del found[half]
            else:
                name = ""
    name = name or f"{found.get('first_name', '')} {found.get('last_name', '')}".strip()
    if not name:
        raise Invalid("The name is missing.")
    return name


def _email(found: dict[str, str]) -> str | None:
    """The address as typed."""
    cells = [found.pop(field) for field in ("typed_email", "email") if field in found]
    if not cells:
        return _address(found.get("sis_login_id", ""))
    for cell in cells:
        if not _address(cell):
            raise Invalid(f"“{cell}” does not look like an email address.")
    if len({str(_address(cell)).lower() for cell in cells}) > 1:
        raise Invalid("The two email columns disagree.")
    return _address(cells[0])


def _address(cell: str) -> str | None:
    bare = re.sub(r"\A[^<>]*<\s*(.*?)\s*>\Z", r"\1", cell)
    bare = re.sub(r"(?i)\Amailto:([^?]*).*", r"\1", bare)
    return bare if bare.isprintable() and ADDRESS.fullmatch(bare) else None
