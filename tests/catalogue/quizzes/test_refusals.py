import zipfile

import pytest

from gradrill.base.errors import Invalid, TooLarge
from gradrill.catalogue.quizzes import archives, listing, reading
from tests.quizzes import answer, asked, item, manifest, moodle, qti, question, read, zipped
from tests.with_files import picture

MOODLE = moodle(question("shortanswer", "Où?", answer("Là")))
QUIZ = {"imsmanifest.xml": manifest("q/q.xml"), "q/q.xml": qti(item("essay", "Discuss."))}
LINK = zipfile.ZipInfo("q/link")
LINK.external_attr = 0o120777 << 16


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("  \n", "is empty"),
        (b"%PDF-1.7", "a PDF"),
        (picture(1), "neither text nor a zip"),
        ("name,email\nA,a@example.org", "no questions in a format"),
        ('{"questions": [{"text": "Why?"}]}', "no questions in a format"),
        ("{}", "no questions in a format"),
        ("import os\n\nseen = {}\n\nprint(seen)", "no questions in a format"),
        ("<!DOCTYPE html><html></html>", "a web page"),
        ('<?xml version="1.0"?><rss/>', "is a <rss>"),
        ('<assessmentItem identifier="a"/>', "QTI 2"),
        ("<quiz></quiz>", "has no questions"),
        (MOODLE[:-9], "damaged at line 2: it ends too soon"),
        ('<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
        (zipped(QUIZ)[:-30], "damaged or cut short"),
        (zipped(QUIZ, zipfile.ZIP_STORED).replace(b"Discuss", b"Discuzz"), "q/q.xml, in the zip"),
        (zipped(QUIZ | {"q/q.xml": "<questestinterop>"}), "q/q.xml, in the zip, is damaged"),
        (zipped({"imsmanifest.xml": manifest("q/q.xml")}), "lacks q/q.xml"),
        (zipped(QUIZ | {"../a.png": ""}), "leads outside it: ../a.png"),
        (zipped(QUIZ | {"/a.png": ""}), "leads outside"),
        (zipped(QUIZ | {"q\\..\\..\\a.png": ""}), "leads outside"),
        (zipped(QUIZ | {LINK: "elsewhere"}), "has a link"),
        (zipped({"imsmanifest.xml": manifest("../q.xml")}), "leads outside"),
        (zipped(QUIZ, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "office document"),
        (zipped({"moodle_backup.xml": "<a/>"}), "Moodle backup"),
        (zipped({"notes.txt": "Nothing"}), "zip has no questions"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_a_bad_file_is_refused_with_the_cause(file, cause):
    with pytest.raises(Invalid, match=cause):
        read(file)


@pytest.mark.parametrize(
    ("module", "limit", "file"),
    [
        (reading, "MAX_BYTES", MOODLE),
        (listing, "MAX_QUESTIONS", "One? {T}\n\nTwo? {F}"),
        (reading, "MAX_UNPACKED_BYTES", MOODLE),
        (listing, "MAX_TAGS", MOODLE),
        (archives, "MAX_MEMBERS", zipped(QUIZ)),
        (archives, "MAX_UNPACKED_BYTES", zipped(QUIZ)),
    ],
    ids=["bytes", "questions", "problems", "tags", "members", "unpacked"],
)
def test_a_file_over_a_limit_is_refused(monkeypatch, module, limit, file):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(TooLarge):
        read(file)


@pytest.mark.parametrize(
    "file",
    [
        MOODLE.encode("utf-8-sig"),
        MOODLE.encode("utf-16"),
        MOODLE.replace("UTF-8", "ISO-8859-15").encode("iso-8859-15"),
        f"\n{MOODLE}".replace("<quiz>", '<!DOCTYPE quiz SYSTEM "quiz.dtd"><quiz>\x0b'),
        "Où? {=Là}".encode("cp1252"),
        zipped({"bank/quiz.xml": MOODLE}),
        zipped({"quiz.txt": "Où? {=Là}", "notes.txt": "Nothing"}),
    ],
    ids=["mark", "utf-16", "declared", "untidy", "windows", "zipped", "zipped gift"],
)
def test_a_file_is_read_however_it_was_saved(file):
    short = asked(file)
    assert (short.statement, short.variant.keys["a"]) == ("Où?", "Là")
