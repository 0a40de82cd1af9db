import hashlib
import io
import struct
import sys
import zlib
from base64 import b64decode

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from gradrill.base.errors import Invalid
from gradrill.base.pictures import Picture, pictures_in
from gradrill.web.markup import written
from gradrill.work.attempts import uploads
from gradrill.work.attempts.attachments import line_for
from tests.classroom import begin, ok, sitting, write
from tests.photographs import ESSAY, PLACE, dark_corners, pdf, photograph, saved, sheet
from tests.support import publish, run, start, submit


@pytest.fixture
def read(tmp_path):
    def pictures(content):
        (tmp_path / "file").write_bytes(content)
        with (tmp_path / "file").open("rb") as file:
            return pictures_in(file)

    return pictures


@pytest.fixture
def essay(author, few_seeds):
    assert publish(author, "essay", ESSAY)["published"]


def upload(client, attempt, content):
    return client.post(f"/api/v1/attempts/{attempt}/uploads", content=content)


def png_claiming(width, height):
    """Only its header is that large."""
    small = saved(sheet(), "PNG")
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.long
@pytest.mark.parametrize(
    ("format", "size", "orientation", "corner"),
    [
        ("JPEG", (8064, 6048), 6, "top right"),
        ("JPEG", (400, 300), 3, "low right"),
        ("HEIF", (2560, 1920), 6, "top right"),
        ("HEIF", (400, 300), 8, "low left"),
        ("PNG", (400, 300), 5, "top left"),
        ("WEBP", (400, 300), 8, "low left"),
        ("AVIF", (400, 300), 6, "top right"),
    ],
)
def test_a_photograph_is_upright_and_does_not_say_where_it_was(
    read, format, size, orientation, corner
):
    content = photograph(format, size, orientation)
    assert PLACE.encode() in content
    (picture,) = read(content)
    shown = Image.open(io.BytesIO(picture.jpeg))
    assert (shown.format, shown.size) == ("JPEG", (picture.width, picture.height))
    assert (dark_corners(picture.jpeg), shown.height > shown.width) == ([corner], orientation > 4)
    assert min(size[0] * size[1], 4e6) <= shown.width * shown.height < 4.01e6
    assert (PLACE.encode() in picture.jpeg, dict(shown.getexif())) == (False, {})


@pytest.mark.long
def test_ink_shows_however_the_picture_is_kept(read):
    on_nothing = Image.new("RGBA", (400, 300))
    on_nothing.putalpha(sheet(mode="L").point(lambda level: 255 - level))
    deep = sheet(mode="I").point(lambda level: level * 200 + 5000).convert("I;16")
    files = [saved(image, "PNG") for image in (on_nothing, deep, sheet(mode="P"), sheet(mode="1"))]
    files += [saved(sheet(mode="CMYK")), saved(sheet(), "PNG", exif=b"Exif\0\0nonsense")]
    for content in files:
        assert dark_corners(read(content)[0].jpeg) == ["top left"]


def test_a_pdf_becomes_pictures_of_its_pages(read):
    assert [dark_corners(page.jpeg) for page in read(pdf(2))] == [["top left"]] * 2


@pytest.mark.long
def test_an_endless_page_is_cut_into_legible_ones(read):
    pages = read(saved(sheet((100, 1200)), "PDF"))
    assert ["top left" in dark_corners(page.jpeg) for page in pages] == [True, False, False, False]
    assert min(page.width for page in pages) > 1000


@pytest.mark.long
def test_bad_files_are_refused_in_words(read):
    for content, words in [
        (b"", "cannot be read"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>", "cannot be"),
        (saved(sheet(), "TIFF"), "cannot be read"),
        (photograph()[:-400], "cannot be read"),
        (photograph("HEIF")[:600], "cannot be read"),
        (b"%PDF-1.7\nnothing more", "cannot be read"),
        (pdf(21), "21 pages"),
        (png_claiming(60_000, 60_000), "megapixels"),
    ]:
        with pytest.raises(Invalid, match=words):
            read(content)


def test_the_decoder_can_open_no_file_and_has_bounded_memory():
    script = f"""if True:
        from gradrill.base.pictures.decoder import _confine
        _confine()
        for act in (lambda: open({__file__!r}), lambda: bytearray(2**30)):
            try:
                act()
            except (OSError, MemoryError) as error:
                print(type(error).__name__)
    """
    assert run("-c", script, command=sys.executable).stdout.split() == ["OSError", "MemoryError"]


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_a_draft_is_saved_while_a_file_is_decoded(essay, student, monkeypatch):
    def decode(_):
        ok(write(student, attempt, "meanwhile"))
        return [Picture(1, 1, b"")]

    monkeypatch.setattr(uploads, "pictures_in", decode)
    ok(upload(student, attempt := start(student, "essay"), b"a"))


@pytest.mark.long
def test_a_file_is_seen_by_its_owner_and_their_markers_alone(course, essay, client_for, visitor):
    ann, ben, homework = course.enrol("ann"), course.enrol("ben"), course.set("essay")
    (hers,), (his,) = begin(ann, homework), begin(ben, homework)
    sent = ok(upload(ann, hers, content := photograph()))
    assert ok(upload(ann, hers, content)) == sent
    assert sent["digest"] == hashlib.sha256(content).hexdigest()
    assert {upload(other, hers, content).status_code for other in (ben, course.teacher)} == {404}

    url, outsider = sent["pages"][0]["url"], client_for("other@example.org", "instructor")
    people = (ann, course.teacher, course.enrol("helper", "assistant"), ben, outsider, visitor())
    assert [person.get(url).status_code for person in people] == [200, 200, 200, 404, 404, 401]
    headers = ann.get(url).headers
    assert (headers["content-type"], headers["x-content-type-options"]) == ("image/jpeg", "nosniff")
    assert "sandbox" in headers["content-security-policy"]

    def shown_in_script(student):
        page = course.teacher.get(f"{homework.removeprefix('/api/v1')}/scripts/{student.member}")
        file = BeautifulSoup(page.text, "html.parser").find("attached-file")
        return course.teacher.get(f"/api/v1/attempts/{file['attempt']}/uploads/{file['digest']}")

    ok(submit(ann, hers, sent["line"])), ok(submit(ben, his, sent["line"]))
    assert [shown_in_script(student).status_code for student in (ann, ben)] == [200, 404]
    in_practice = ok(upload(ann, start(ann, "essay"), content))["pages"][0]["url"]
    assert course.teacher.get(in_practice).status_code == 404

    (kept,) = (p for p in ok(ann.get("/api/v1/me/data"))["uploaded_pages"] if p["attempt"] == hers)
    assert b64decode(kept["jpeg"]) == ann.get(url).content
    assert ok(ben.get("/api/v1/me/data"))["uploaded_pages"] == []


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_a_file_that_was_named_in_time_may_follow_the_end_of_an_exam(course, essay):
    ann, exam = course.enrol("ann"), course.set("essay", time_limit_seconds=600)
    (attempt,), content = begin(ann, exam), photograph()
    ok(write(ann, attempt, line := line_for(hashlib.sha256(content).hexdigest())))
    sitting(ann, exam, "/finish", wait=60)
    assert ok(upload(ann, attempt, content))["line"] == line
    ok(upload(ann, attempt, pdf(1)))
    assert sitting(ann, exam)["attempts"][0]["submission"]["answers"] == {"a": line}


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_a_body_may_pass_a_mebibyte_but_not_the_limit(essay, student):
    attempt = start(student, "essay")
    ok(upload(student, attempt, photograph() + bytes(2**21)))
    too_large = bytes(uploads.MAX_FILE_BYTES + 1)
    for content in (too_large, iter([too_large])):  # with its length given, and without
        assert "25 MB" in upload(student, attempt, content).json()["detail"]
    assert upload(student, start(student), photograph()).status_code == 422


@pytest.mark.long
def test_room_is_made_from_files_that_no_answer_names(course, essay, monkeypatch):
    monkeypatch.setattr(uploads, "pictures_in", lambda _: [Picture(1, 1, bytes(9000))])
    monkeypatch.setattr(uploads, "MAX_ATTEMPT_BYTES", 30_000)
    monkeypatch.setattr(uploads, "MAX_ACCOUNT_BYTES", 10_000)
    practice = start(ann := course.enrol("ann"), "essay")
    assert [upload(ann, practice, content).status_code for content in (b"a", b"b")] == [201, 413]

    (attempt,) = begin(ann, course.set("essay"))
    handed_in, removed, drafted = (ok(upload(ann, attempt, bytes([n]))) for n in range(3))
    ok(submit(ann, attempt, handed_in["line"])), ok(write(ann, attempt, drafted["line"]))
    last = ok(upload(ann, attempt, b"d"))
    files = (handed_in, removed, drafted, last)
    assert [ann.get(file["pages"][0]["url"]).status_code for file in files] == [200, 404, 200, 200]
    ok(write(ann, attempt, f"{drafted['line']}\n{last['line']}"))
    assert "Remove some" in upload(ann, attempt, b"e").json()["detail"]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a*b*c <b>\n# 1", "a*b*c &lt;b&gt;\n# 1"),
        ("So $x<1$.", 'So <span class="math">x&lt;1</span>.'),
        ("$$a\nb$$\nso", '<div class="math">a\nb</div>so'),
        (r"\(a\) \[b\\[2pt]c\]", r'<span class="math">a</span> <div class="math">b\\[2pt]c</div>'),
        (r"from $5 to $10, or \$x\$", None),
        ("[attached secrets] $", None),
    ],
)
def test_text_stays_text_but_for_its_maths(text, html):
    line = line_for("a" * 64)
    assert written(f"{line}\n{text}\n{line}\r\n") == (html or text, ["a" * 64])
