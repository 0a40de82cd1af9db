import gc
import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradrill_graders.files import pinning, shelf
from gradrill_graders.files.disk import source_of
from gradrill_graders.files.naming import is_name
from gradrill_graders.files.pictures import address, media_type
from gradrill_graders.files.pinning import Content, File, files_of, pin, text_of
from gradrill_graders.files.shelf import MissingFiles, Shelf
from gradrill_graders.jobs import ProblemError
from tests.support import edited, line_of
from tests.with_files import SVG, TEXT, files, picture, pinned, written


def address_of(content):
    return address(hashlib.sha256(content).hexdigest())


def test_a_problem_with_files_passes_the_check(checker, tmp_path):
    report = checker.check(pinned(tmp_path), seeds=2)
    assert report.passed, report.findings


def test_a_variant_has_addresses_and_lists_only_what_is_given(grader, tmp_path):
    variant, contents = grader.draw(pinned(tmp_path), 0), files()
    assert variant.statement == (
        f"Use [the data]({address_of(contents['data/train.csv'])}). "
        f"![The $x$ values]({address_of(contents['plot.png'])}) `![not one](plot.png)`"
    )
    assert f"![A flat bar]({address_of(SVG)})" in [o.text for o in variant.parts[1].options]
    assert variant.solution == f"![The answer]({address_of(contents['answer.png'])})"
    assert [file.name for file in variant.files] == ["data/train.csv", "helpers.py"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"helpers.py"]', '"helpers.py", "test.csv"]', "test.csv is missing"),
        ('"helpers.py"]', '"helpers.py", "../test.csv"]', "cannot be used"),
        ('"helpers.py"]', '"helpers.py", "answers.npy"]', "only one of"),
        ('"helpers.py"]', '"helpers.py", "random.py"]', "would hide the module random"),
        ('["answers.npy"]', '["answers" + ".npy"]', "Write each name out"),
        ('["answers.npy"]', '"answers.npy"', "Write each name out"),
        ('np.load("answers.npy")', 'np.load("unlisted.npy")', "FileNotFoundError"),
        ("![The answer](answer.png)", "![The answer](gone.png)", "gone.png is missing"),
        ("![The answer](answer.png)", "![ ](answer.png)", "no alternative text"),
        ("![The answer](answer.png)", "![A](https://example.org/a.png)", "Save this picture"),
        ("![The answer](answer.png)", "![A](data:image/svg+xml,a)", "Save this picture"),
        ("![The answer](answer.png)", "![A](helpers.py)", "cannot be shown"),
        ("![The answer](answer.png)", "![A](running.svg)", "with no script"),
        ("![The answer](answer.png)", "[These](answers.npy)", "kept for the judge"),
        ("![The answer](answer.png)", "[These](unlisted.npy)", "List it in `given`"),
    ],
)
def test_the_check_refuses(checker, tmp_path, old, new, cause):
    more = {"random.py": b"", "unlisted.npy": b"", "running.svg": SVG.replace(b"path", b"script")}
    text = edited(TEXT, old, new)
    report = checker.check(pinned(tmp_path, text, files() | more), seeds=1)
    assert not report.passed
    assert cause in report.findings[0].message
    assert report.findings[0].line == line_of(text, new)


def test_a_picture_may_be_chosen_by_a_value(grader, tmp_path):
    text = edited(
        TEXT,
        *("(answer.png)", "(<<which>>.png)"),
        *("        hints=", '        values={"which": "answer"},\n        hints='),
        *("    kept=", '    pictures=["answer.png"],\n    kept='),
    )
    assert address_of(picture(3)) in grader.draw(pinned(tmp_path, text), 0).solution


def test_a_problems_own_folder_comes_before_the_files_beside_it(tmp_path):
    file = written(tmp_path)
    (tmp_path / "helpers.py").write_bytes(b"shared")
    before = source_of(file)
    (tmp_path / "spreads/helpers.py").unlink()
    (changed,) = set(files_of(source_of(file))) - set(files_of(before))
    assert changed == File("helpers.py", "given", Content.of(b"shared"))


def test_files_over_the_limit_are_refused_unread(checker, tmp_path):
    file = written(tmp_path)
    with (tmp_path / "spreads/data/train.csv").open("wb") as sparse:
        sparse.truncate(50 * pinning.MAX_BYTES)
    assert "can come to 100 MB" in checker.check(source_of(file), seeds=1).findings[0].message


@given(st.lists(st.sampled_from(["\n# gradrill-files: ", "[]", "\n", "x", "'![a](a.png)'"])))
def test_pinning_keeps_any_text_and_believes_none(pieces):
    text, forged = "".join(pieces), pin("", {"theirs": Content.of(b"")}.get, ["theirs"])
    for written_by_hand in (text, text + forged):
        source = pin(written_by_hand, {}.get)
        assert (text_of(source), files_of(source)) == (written_by_hand, ())


@pytest.mark.parametrize("name", ["", "/a", "a/", "../a", "a/../b", ".a", "a\\b", "C:a", "a\n"])
def test_a_name_stays_in_its_folder(name):
    assert not is_name(name)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP", "BMP"])
def test_a_picture_is_known_by_its_content(format):
    assert media_type(picture(0, format)) == f"image/{format.lower()}"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html></html>",
        SVG[:-3],
        SVG.replace(b"<path", b"<script>1</script><path"),
        SVG.replace(b"width", b"onload"),
        SVG.replace(b"<path", b'<a href="java&#10;script:1"/><path'),
        SVG.replace(b"<path", b'<x:script xmlns:x="http://www.w3.org/1999/xhtml"/><path'),
        b'<!DOCTYPE svg [<!ATTLIST path onload CDATA "1">]>' + SVG,
        b'<?xml-stylesheet href="#a"?>' + SVG,
        b'<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + SVG,
    ],
)
def test_what_is_not_a_still_picture(content):
    with pytest.raises(ProblemError):
        media_type(content)


def test_a_shelf_fetches_each_content_once_and_forgets_what_is_idle(monkeypatch):
    monkeypatch.setattr(shelf, "_MAX_IDLE_FOLDERS", 1)
    own, asked = Shelf(), []
    own.add_supplier(lambda digest: asked.append(digest) or [b"da", b"ta"])
    first, second = (own.folder((File(name, "given", Content.of(b"data")),)) for name in "ab")
    assert (second.path / "b").read_bytes() == b"data"
    assert len(asked) == 1
    path = first.path
    assert path.exists()
    del first
    gc.collect()
    assert not path.exists()
    with pytest.raises(MissingFiles):
        own.folder((File("a", "given", Content.of(b"what no supplier has")),))
