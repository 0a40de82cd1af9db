"""Tells what kind a quiz file is, by what is in it, and lists its questions."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from gradrill.base.errors import Invalid, TooLarge
from gradrill.catalogue.quizzes import documents, gift, moodle, qti
from gradrill.catalogue.quizzes.archives import Archive, require_inside
from gradrill.catalogue.quizzes.entries import Entry, Listing
from gradrill.catalogue.quizzes.sources import Fetch

MAX_QUESTIONS = 2000
MAX_TAGS = 2_000_000

_QUIZ_TAGS = ("questestinterop", "quiz", "assessmentItem", "qti-assessment-item")
_WANTED = "Gradrill reads Moodle XML, GIFT, and QTI 1.2 from Canvas, as XML, a zip or an .imscc."
_BACKUP = "This is a Moodle backup. Export the questions from the question bank, as Moodle XML."
_QTI_2 = "This is QTI 2 or 3. Export the quiz as QTI 1.2, Moodle XML or GIFT."
_OTHER_KINDS = {
    b"%PDF": f"This is a PDF. {_WANTED}",
    b"\x1f\x8b": f"This is a gzip file, such as a Moodle backup (.mbz). {_WANTED}",
    b"\xd0\xcf\x11\xe0": f"This is an Office document. {_WANTED}",
    b"{\\rtf": f"This is rich text. Save it as plain text. {_WANTED}",
}


def listing_of(data: bytes) -> Listing:
    listing = Listing()
    if data.startswith(b"PK") and data[2:4] in (b"\x03\x04", b"\x05\x06"):
        _list_zip(Archive(data), listing)
    else:
        _list_file(data, lambda _: None, listing)
    if not listing.entries:
        raise Invalid(" ".join(["The file has no questions.", *listing.notes]))
    return listing


def _add(listing: Listing, entries: Iterator[Entry]) -> None:
    for entry in entries:
        listing.entries.append(entry)
        if len(listing.entries) > MAX_QUESTIONS:
            raise TooLarge(
                f"A file can have up to {MAX_QUESTIONS:,} questions. Export fewer at a time."
            )


def _text_of(data: bytes, listing: Listing) -> tuple[str, str]:
    """The work to come grows with the tags of its XML, and of the HTML within that."""
    text, encoding = documents.text_of(data)
    listing.tags += text.count("<") + text.count("&lt;")
    if listing.tags > MAX_TAGS:
        raise TooLarge(f"The file has over {MAX_TAGS:,} tags. Export fewer questions at a time.")
    return text, encoding


def _list_file(data: bytes, fetch: Fetch, listing: Listing) -> None:
    for signature, refusal in _OTHER_KINDS.items():
        if data.startswith(signature):
            raise Invalid(refusal)
    text, encoding = _text_of(data, listing)
    if not text.strip():
        raise Invalid("The file is empty.")
    if "\0" in text:
        raise Invalid(f"This is neither text nor a zip. {_WANTED}")
    if encoding == documents.GUESSED:
        listing.notes.append(
            "The file is not in UTF-8, so it was read as Western European text. If its letters "
            "look wrong, save it as UTF-8 and import it again."
        )
    if re.match(r"\s*<(!doctype\s+)?html\b", text, re.IGNORECASE):
        raise Invalid(f"This is a web page. {_WANTED}")
    if re.match(
        r"\s*<([?!]|quiz\b|(\w+:)?questestinterop\b|question\b|assessment\w|manifest)", text
    ):
        _list_xml([(documents.root_of(text), None)], fetch, listing)
    elif gift.is_gift(text):
        _add(listing, gift.entries(text, fetch))
    else:
        raise Invalid(f"This text has no questions in a format that is known. {_WANTED}")


def _list_xml(roots: list[tuple[Element, bool | None]], fetch: Fetch, listing: Listing) -> None:
    """Each comes with whether its quiz shuffles options, if that is known."""
    for root, shuffle in roots:
        if root.tag == "questestinterop":
            _add(listing, qti.entries(root, fetch, shuffle))
        elif root.tag in ("quiz", "question"):
            _add(listing, moodle.entries(root, fetch))
        elif re.match("(qti-)?assessment-?(item|test)", root.tag, re.IGNORECASE):
            raise Invalid(_QTI_2)
        elif root.tag == "manifest":
            raise Invalid("This is only the list of an export's files. Import the whole zip.")
        else:
            raise Invalid(f"This XML is a <{root.tag[:40]}>, and not a quiz. {_WANTED}")
    present = {bank.get("ident") for root, _ in roots for bank in root.iter("objectbank")}
    if absent := {bank for root, _ in roots for bank in qti.banks_drawn_on(root)} - present:
        listing.notes.append(
            f"The quiz draws on {len(absent)} question bank{'s' * (len(absent) > 1)} that the file "
            "does not hold. Export the whole course from Canvas to get those questions."
        )


def _list_zip(archive: Archive, listing: Listing) -> None:
    def root(name: str) -> Element:
        return documents.root_of(
            _text_of(archive.read(name), listing)[0], f"{name[:100]}, in the zip,"
        )

    def shuffles(name: str) -> bool | None:
        quiz = posixpath.dirname(name)
        if posixpath.basename(quiz) == "non_cc_assessments":
            quiz = posixpath.join(posixpath.dirname(quiz), posixpath.basename(name).split(".")[0])
        settings = posixpath.join(quiz, "assessment_meta.xml")
        given = documents.text_at(root(settings), "shuffle_answers") if settings in archive else ""
        return given == "true" if given else None

    ends = {posixpath.basename(name) for name in archive.names}
    if "moodle_backup.xml" in ends:
        raise Invalid(_BACKUP)
    if "[Content_Types].xml" in ends or "mimetype" in ends:
        raise Invalid(f"This is an office document, such as a Word or Excel file. {_WANTED}")
    manifests = [name for name in archive.names if posixpath.basename(name) == "imsmanifest.xml"]
    if manifests:
        manifest = min(manifests, key=len)
        names = _listed_quizzes(root(manifest), posixpath.dirname(manifest), archive)
    else:
        names = [name for name in archive.names if name.lower().endswith((".xml", ".qti"))]
    roots = [(found, shuffles(name)) for name in names if (found := root(name)).tag in _QUIZ_TAGS]
    # A quiz's copy of a question has its marks, and the bank's does not.
    roots.sort(key=lambda found: found[0].find("objectbank") is not None)
    _list_xml(roots, archive.fetch, listing)
    for name in () if manifests else archive.names:
        is_text = name.lower().endswith(".txt") and gift.is_gift(
            documents.text_of(archive.read(name))[0]
        )
        if is_text or name.lower().endswith(".gift"):
            _list_file(archive.read(name), archive.fetch, listing)
    if not listing.entries:
        raise Invalid(" ".join(["The zip has no questions.", *(listing.notes or [_WANTED])]))


def _listed_quizzes(manifest: Element, folder: str, archive: Archive) -> list[str]:
    """A course has each quiz twice, and the copy that is not Canvas's own lacks most types."""
    listed: list[str] = []
    for resource in manifest.iter("resource"):
        kind = resource.get("type", "").lower()
        paths = filter(
            None, [resource.get("href"), *(f.get("href") for f in resource.iter("file"))]
        )
        for path in paths:
            if path.endswith(".xml.qti") or (
                "qti" in kind and path.lower().endswith((".xml", ".dat"))
            ):
                require_inside(path)
                name = posixpath.join(folder, path)
                listed.append(name if name in archive else unquote(name))
    listed += [name for name in archive.names if re.search(r"non_cc_assessments/.*\.qti$", name)]

    def has_fuller_copy(name: str) -> bool:
        quiz = posixpath.basename(posixpath.dirname(name))
        copy = posixpath.join(folder, "non_cc_assessments", f"{quiz}.xml.qti")
        return copy in archive and bool(re.search(rb"<(item|sourcebank_ref)\b", archive.read(copy)))

    return [name for name in dict.fromkeys(listed) if not has_fuller_copy(name)]
