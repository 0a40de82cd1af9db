import csv
import io
import unicodedata
from contextlib import suppress
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from gradrill.base.errors import Invalid
from gradrill.courses.rosters.reading import StudentRow, read_roster

CLEAN = "name,email,id\nZoë Müller,Zoe@example.org,007\nSeán O'Neil,sean@example.org,12\n"
ROWS = list(csv.reader(io.StringIO(CLEAN)))
STUDENTS = [
    ("Zoë Müller", "zoe@example.org", {"email": "Zoe@example.org", "id_number": "007"}),
    ("Seán O'Neil", "sean@example.org", {"email": "sean@example.org", "id_number": "12"}),
]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section,Quiz; 1 (23)
,,,,,,,Manual Posting
    Points Possible,,,,,,,10.00
"Müller, Zoë",11,007,Zoe@example.org,i1,example.org,XC 101,8.00
"King, Ada",12,,aking,,,XC 101,
"Student, Test",99,,4c96f8db,,,XC 101,
"""


def read(file):
    return read_roster(file.encode() if isinstance(file, str) else file)


def students(file):
    return [(entry.name, entry.email, entry.identifiers) for entry in read(file)]


def refused(file):
    with pytest.raises(Invalid) as caught:
        read(file)
    return caught.value


def workbook(*sheets, change=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def edited(data, old, new):
    with ZipFile(io.BytesIO(data)) as source, ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new), ZIP_DEFLATED)
    return file.getvalue()


SAVED = {
    **{code: CLEAN.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "sep": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "title": "Machine learning, 2027, Lent\n\n" + CLEAN.replace(",", ";"),
    "comma in a heading": CLEAN.replace(",", ";").replace("id\n", "id;Quiz 1, part a\n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "synonyms": CLEAN.replace("name,email,id", " FULL NAME , E-mail ,Student No."),
    "padding": CLEAN.replace(",", "\xa0, ").replace("ë M", "ë\xa0M"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "mail client": CLEAN.replace("Zoe@example.org", "Zoë <Zoe@example.org>"),
    "mailto": CLEAN.replace("sean@", "mailto:sean@"),
    "guarded id": CLEAN.replace("007", '="007"'),
    "pasted twice": CLEAN + CLEAN,
    "another order below": CLEAN.split("Seán")[0]
    + "id,name,email\n12,Seán O'Neil,sean@example.org",
    "workbook": workbook(ROWS),
    "strict workbook": edited(
        workbook(ROWS),
        b"schemas.openxmlformats.org/spreadsheetml/2006/",
        b"purl.oclc.org/ooxml/spreadsheetml/",
    ),
    "wrong dimensions": edited(workbook(ROWS), b'ref="A1:C3"', b'ref="A1"'),
    "formatted far below": workbook(
        ROWS, change=lambda book: setattr(book.active["Z100000"], "number_format", "000")
    ),
    "several sheets": workbook([["Notes"]], [], ROWS, ROWS[:1]),
    "hidden sheet": workbook(
        ROWS[:2], ROWS, change=lambda book: setattr(book.worksheets[0], "sheet_state", "hidden")
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(how):
    assert students(SAVED[how]) == STUDENTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë", "É", "Åsa Öö", "Íñigo Núñez", "Šárka O’Neil", "Ñ ÉÉ"])
def test_accents_survive_in_a_very_short_file(name, encoding):
    for email in ("a@x.org", "ab@x.org"):
        assert read(f"name,email\n{name},{email}\n".encode(encoding))[0].name == name


def test_a_name_in_two_scripts_is_not_taken_for_another_encoding():
    assert read("name\temail\r\nNguyễn Иван\ts0@x.org\r\n")[0].name == "Nguyễn Иван"


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    entries = read('sep=,\nTitle\n\nname,email\n"A ""B"",\nC",a@x.org\n\nD,d@x.org')
    assert [(entry.row, entry.name) for entry in entries] == [(4, 'A "B",\nC'), (6, "D")]
    assert [entry.row for entry in read(workbook([[], [], *([None, *r] for r in ROWS)]))] == [4, 5]


def test_a_canvas_gradebook():
    zoe = {"canvas_id": "11", "sis_user_id": "007", "sis_login_id": "Zoe@example.org"}
    zoe |= {"integration_id": "i1", "root_account": "example.org", "email": "Zoe@example.org"}
    section = {"section": "XC 101"}
    assert read(CANVAS) == [
        StudentRow(4, "Müller, Zoë", "zoe@example.org", zoe | section),
        StudentRow(5, "King, Ada", None, {"canvas_id": "12", "sis_login_id": "aking"} | section),
    ]


def test_a_canvas_gradebook_with_split_names_and_no_sis_columns():
    file = "LastName,FirstName,ID,Q\n Points Possible,,,1\nKing,Ada,12,\nStudent,Test,99,"
    identifiers = {"first_name": "Ada", "last_name": "King", "canvas_id": "12"}
    assert students(file) == [("Ada King", None, identifiers)]


@pytest.mark.parametrize(
    "header",
    [
        '"First name",Surname,"ID number",Institution,"Email address"',
        "firstname,lastname,idnumber,password,email",
        "Vorname,Nachname,ID-Nummer,Institution,E-Mail-Adresse",
        "Prénom,Nom,Numéro d’identification,Institution,Adresse de courriel",
        'Nombre,Apellido(s),"Número de ID",Institución,"Dirección de correo"',
        "Name,Surname,ID,Group,Email",
    ],
)
def test_moodle_files_and_names_in_two_columns(header):
    identifiers = {"first_name": "Ada", "last_name": "King", "id_number": "01", "email": "A@x.org"}
    assert students(f"{header}\nAda,King,01,z,A@x.org") == [("Ada King", "a@x.org", identifiers)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("name,surname", "Ada King,King"), ("full name,first name", "Ada King,Augusta")],
)
def test_a_whole_name_is_not_added_to(header, cells):
    assert read(f"{header},email\n{cells},a@x.org")[0].name == "Ada King"


def test_our_export_gives_back_names_and_identifiers():
    file = (
        "name,email,status,canvas_id,id_number,email,pca\n"
        "'=1+1,a@x.org,joined,,'-07,A@x.org,1\n"
        "'t Hart,,invited,12,,,\n"
    )
    assert students(file) == [
        ("=1+1", "a@x.org", {"id_number": "-07", "email": "A@x.org"}),
        ("'t Hart", None, {"canvas_id": "12"}),
    ]


def test_a_numeric_id_reads_as_the_workbook_shows_it():
    rows = [ROWS[0], [*ROWS[1][:2], 7], [*ROWS[2][:2], 12]]
    file = workbook(rows, change=lambda book: setattr(book.active["C2"], "number_format", "000"))
    assert students(file) == STUDENTS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (",a@x.org,1", "name is missing"),
        ("Ada,,1", "email is missing"),
        ("King, Ada,a@x.org", "“Ada” does not look like an email"),
        ("Ada,a@x.org;1", "does not look like an email"),
        ("Ada,a@x.org,1,2", "more cells than headings"),
        ("Ada, ZOE@example.org ,1", "also in row 2"),
        ("Ada,a@x.org,1 2", "also in row 3"),
        ('Ada,a@x.org,"1\nBen,b@x.org,2', "quotation mark"),
        ("A" * 201 + ",a@x.org,1", "longer than 200"),
        ("A\0a,a@x.org,1", "unreadable"),
        ("#REF!,a@x.org,1", "spreadsheet error"),
        *(
            (f'Ada,a@x.org,"{altered}"', "altered by a spreadsheet")
            for altered in ("1.23457E+11", "1,2E+11", "123.0", "1,234", "1/2/2003", "01-Mar")
        ),
    ],
)
def test_a_fault_names_its_row_and_cause(line, cause):
    error = refused(CLEAN + line)
    [fault] = error.details["rows"]
    assert (str(error), fault["row"]) == (f"Row 4: {fault['message']}", 4)
    assert cause in fault["message"]


@pytest.mark.parametrize("value", [date(2003, 2, 1), 1234567890123456789, "#N/A"])
def test_an_id_that_a_workbook_has_lost_is_a_fault(value):
    assert str(refused(workbook([*ROWS, ["Ada", "a@x.org", value]]))).startswith("Row 4: The ID")


def test_many_faults_are_counted_and_twenty_listed():
    details = refused("name,email\n" + "Ada,\n" * 30).details
    assert ([fault["row"] for fault in details["rows"]], details["faults"]) == ([*range(2, 22)], 30)


UNUSABLE = {
    "has no students": [b"", "name,email\n,\n", workbook([]), workbook(ROWS[:1])],
    "Row 1: No row names the columns": ["Ada,a@x.org", workbook(ROWS[1:])],
    "Row 2: There is no “email”": ["Title\nname,id\nAda,1"],
    "Row 1: There is no “name”": ["surname,email\nKing,a@x.org"],
    "Row 1: This looks like a student": ["Ada,a@x.org,1\n" + CLEAN],
    "Row 2: The two email columns": ["name,email,email\nAda,a@x.org,b@x.org"],
    "both list students": [workbook(ROWS, ROWS[:2])],
    "damaged": [
        workbook(ROWS)[:-40],
        edited(workbook(ROWS), b"<row", b"<<"),
        edited(workbook(ROWS), b"<worksheet", b"<!DOCTYPE a><worksheet"),
    ],
    ".xls file": [b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"],
    "reaches row 1,048,576": [edited(workbook(ROWS), b'r="C3"', b'r="XFD1048576"')],
    "more than 100 sheets": [workbook(ROWS, *[[]] * 100)],
    "100,000 rows": [CLEAN + "\n" * 100_000],
}


@pytest.mark.parametrize("words", UNUSABLE)
def test_an_unusable_file_is_refused_with_the_reason(words):
    for file in UNUSABLE[words]:
        assert words in str(refused(file))


def test_a_workbook_that_unpacks_too_far_is_refused():
    padded = edited(workbook(ROWS), b"<sheetData>", b"<sheetData>" + b" " * 20_000_000)
    assert "more than 20 MB" in str(refused(padded))


def test_a_small_workbook_cannot_repeat_itself_past_the_limit():
    one_text = workbook([["x" * 30_000]] * 700)
    padded = edited(workbook(ROWS), b"<sheetData>", b"<sheetData>" + b" " * 2_000_000)
    names = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    again = b'<sheet xmlns:r="%s" name="a" sheetId="1" r:id="rId1"/>' % names * 40
    one_part = edited(padded, b"</sheets>", again + b"</sheets>")
    for file in (one_text, one_part):
        assert "more than 20 MB" in str(refused(file))


def test_the_limit_on_students():
    full = "name,email\n" + "".join(f"S,s{n}@x.org\n" for n in range(10_000))
    assert len(read(full)) == 10_000
    assert "Row 10002: A roster holds at most 10,000" in str(refused(full + "T,t@x.org"))


@settings(max_examples=200, deadline=None)
@given(
    st.sampled_from([b"", CLEAN.encode(), CANVAS.encode(), SAVED["utf-16"], SAVED["workbook"]]),
    st.integers(0, 5000),
    st.binary(max_size=20),
)
def test_damaged_bytes_give_students_or_a_refusal(file, position, noise):
    position %= len(file) + 1
    with suppress(Invalid):
        assert read(file[:position] + noise + file[position + len(noise) :])
