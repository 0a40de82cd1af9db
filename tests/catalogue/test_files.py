"""Problems' files on a server: saving them, who may fetch which, and what becomes of them."""

import hashlib
import html
import re
from base64 import b64decode
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from gradrill.base.backups import back_up, restore
from gradrill.base.database import Database, now
from gradrill.catalogue import files as stored
from gradrill.catalogue.models import AddedFile, FilePiece, StoredFile
from gradrill.catalogue.versions import synchronise
from gradrill.web.markup import markdown
from gradrill_graders.files import disk
from gradrill_graders.files.relisting import relisted
from gradrill_problems import built_in
from tests.classroom import Classroom, ok
from tests.support import edited, put, start, submit
from tests.with_files import RIGHT, SVG, TEXT, files, picture, written

API = "/api/v1/problems/spreads"
PASSWORD = "correct horse"

pytestmark = pytest.mark.usefixtures("few_seeds")


def digest(content):
    return hashlib.sha256(content).hexdigest()


def save(client, contents, slug="spreads", text=TEXT):
    for content in contents.values():
        added = client.post(f"/api/v1/problems/{slug}/files", content=content)
        assert added.status_code == 201, added.text
    body = {"source": text, "files": {name: digest(each) for name, each in contents.items()}}
    return client.put(f"/api/v1/problems/{slug}", json=body)


def published(author, contents):
    assert save(author, contents).status_code == 200
    done = author.post(f"{API}/publish?wait=100", json={"audience": "everyone"})
    assert done.status_code == 200, done.text


def fetched(client, content):
    return client.get(f"/api/v1/files/{digest(content)}")


def count(context, model):
    with context.database.reading() as session:
        return session.scalar(select(func.count()).select_from(model))


@pytest.mark.long
def test_a_student_gets_what_is_given_once_they_have_an_attempt(author, student, visitor):
    published(author, contents := files(seed=2) | {"notes.txt": b"not named in the source"})
    assert {fetched(student, each).status_code for each in contents.values()} == {404}

    attempt = student.get(f"/api/v1/attempts/{start(student, 'spreads')}")
    assert [file["name"] for file in attempt.json()["files"]] == ["data/train.csv", "helpers.py"]
    page = student.get(f"/attempts/{attempt.json()['id']}").text
    for name in ("answers.npy", "answer.png", "notes.txt", "tall.png", "flat.svg"):
        assert name not in attempt.text + page
    for name in ("answers.npy", "answer.png", "notes.txt"):
        assert digest(contents[name]) not in attempt.text + page
    pictures = dict(re.findall(r'<img class="picture" src="([^"]+)" alt="([^"]+)"', page))
    assert sorted(pictures.values()) == ["A flat bar", "A tall bar", "The x values"]
    assert all(student.get(address).status_code == 200 for address in pictures)

    data = fetched(student, contents["data/train.csv"])
    assert data.content == contents["data/train.csv"]
    assert data.headers["content-disposition"] == "attachment; filename*=UTF-8''train.csv"
    assert data.headers["content-type"] == "application/octet-stream"
    drawing = fetched(student, SVG).headers
    assert re.match("default-src 'none';.* sandbox$", drawing["content-security-policy"])
    assert "flat" not in drawing["content-disposition"]
    for name in ("answers.npy", "notes.txt"):
        assert [fetched(c, contents[name]).status_code for c in (student, author)] == [404, 404]
        assert student.get(f"{API}/files/{name}").status_code == 403
        assert author.get(f"{API}/files/{name}").content == contents[name]
    assert fetched(visitor(), SVG).status_code == 401

    # A later version, which might be an exam's, is no more theirs than any other problem.
    save(author, later := files(seed=3))
    assert fetched(student, later["data/train.csv"]).status_code == 404
    graded = submit(student, attempt.json()["id"], RIGHT).json()
    assert graded["parts"][0]["verdict"] == "correct"


@pytest.mark.long
def test_a_regrade_brings_the_new_data_and_keeps_the_old_pictures(author, student):
    published(author, old := files(seed=13))
    attempt = start(student, "spreads")
    submit(student, attempt, RIGHT)
    published(author, new := files(seed=14) | {"plot.png": picture(9)})
    regrade = ok(author.post(f"{API}/regrades?wait=100"))["id"]
    ok(author.post(f"/api/v1/regrades/{regrade}/apply?wait=100", json={"reason": "New data."}))
    shown = ok(student.get(f"/api/v1/attempts/{attempt}"))
    assert (shown["version"], shown["files"][0]["digest"]) == (2, digest(new["data/train.csv"]))
    assert digest(old["plot.png"]) in shown["statement"]
    assert fetched(student, old["plot.png"]).content == old["plot.png"]
    assert fetched(student, old["answers.npy"]).status_code == 404


@pytest.mark.long
def test_files_are_versioned_with_the_source_and_stored_once(context, author):
    before, contents = count(context, FilePiece), files(seed=4) | {"big": bytes(2**21 + 1)}
    first = save(author, contents)
    assert save(author, contents).json()["version"] == 1
    second = save(author, contents | {"helpers.py": contents["helpers.py"] + b"# changed\n"})
    assert second.json()["version"] == 2
    assert first.headers["etag"] != second.headers["etag"]
    assert author.get(f"{API}/files/helpers.py?version=1").content == contents["helpers.py"]
    assert author.get(f"{API}/files/big").content == contents["big"]

    got = author.get(f"{API}/source").json()
    assert got["source"] == TEXT
    assert author.put(API, json=got).json()["version"] == 2
    assert put(author, "spreads", f"{TEXT}# A script that knows of no files.\n").status_code == 200
    assert author.get(f"{API}/source").json()["files"] == got["files"]

    assert author.post("/authoring", data={"slug": "twin", "start": "copy:spreads"}).is_redirect
    assert {file["problem"] for file in author.get("/api/v1/files").json()} == {"spreads", "twin"}
    assert count(context, FilePiece) - before == len(files()) + 3 + 1


@pytest.mark.long
def test_a_digest_gives_no_hold_on_anothers_file(author, client_for, student):
    save(author, files(seed=5))
    other, got = client_for("other@example.org", "instructor"), author.get(f"{API}/source").json()
    refusal = other.put("/api/v1/problems/theirs", json=got)
    assert (refusal.status_code, refusal.json()["lacking"]) == (422, sorted(files()))
    forged = disk.pin(TEXT, lambda name: disk.Content(got["files"][name], 1, "image/png"))
    assert "is missing" in put(other, "theirs", forged).json()["detail"]
    assert other.get(f"{API}/files/answers.npy").status_code == 404
    for client in (other, student):
        assert client.post(f"{API}/files", content=b"x").status_code == 403


@pytest.mark.database("sqlite")
def test_limits(author, monkeypatch):
    too_large = author.post(f"{API}/files", content=b"x", headers={"Content-Length": "100000001"})
    assert too_large.status_code == 413
    assert "cannot be used" in save(author, {"../a": b"x"}).json()["detail"]
    monkeypatch.setattr(stored, "MAX_FILE_BYTES", 10_000)
    sent = [bytes(5000), bytes(5000), bytes(5001)]
    assert [author.post(f"{API}/files", content=c).status_code for c in sent] == [201, 201, 413]


@pytest.mark.long
def test_files_go_with_the_last_version_that_has_them(context, visitor, client_for):
    (leaver := visitor()).post("/signup", data={"email": "a@example.org", "password": PASSWORD})
    with context.database.writing() as session:
        accounts = StoredFile.metadata.tables["accounts"]
        session.execute(update(accounts).values(role="instructor"))
    before = count(context, StoredFile)
    save(leaver, files(seed=6))
    save(leaver, contents := files(seed=7))
    save(stayer := client_for("b@example.org", "instructor"), files(seed=8), "theirs")
    assert count(context, StoredFile) - before == 5 + 3 * 2

    leaver.post("/account/storage", data={"days": 0, "current": PASSWORD})
    assert count(context, StoredFile) - before == 5 + 2 * 2
    copy = leaver.get("/api/v1/me/data").json()
    (version,), pieces = copy["problems"], {p["digest"]: p["content"] for p in copy["file_pieces"]}
    assert version["source"] == TEXT
    assert {name: b64decode(pieces[each]) for name, each in version["files"].items()} == contents

    assert leaver.post("/account/delete", data={"current": PASSWORD}).is_redirect
    stayer.post("/api/v1/problems/theirs/files", content=b"never saved")
    with context.database.writing() as session:
        assert session.scalar(select(func.count()).select_from(StoredFile)) - before == 5 + 2 + 1
        session.execute(update(AddedFile).values(added_at=now() - timedelta(days=2)))
        stored.sweep(session)
    assert count(context, StoredFile) - before == 5 + 2
    assert stayer.get("/api/v1/problems/theirs/files/flat.svg").content == SVG


@pytest.mark.long
def test_a_built_in_problem_takes_the_same_path(context, grader, student, tmp_path):
    bank = built_in() | {"spreads": written(tmp_path, contents=files(seed=9))}
    synchronise(context.database, grader, bank)
    old = start(student, "spreads")
    written(tmp_path, contents=files(seed=10))
    for _ in "12":
        synchronise(context.database, grader, bank)
    assert student.get(f"/api/v1/attempts/{start(student, 'spreads')}").json()["version"] == 2
    assert submit(student, old, RIGHT).json()["parts"][0]["verdict"] == "correct"
    assert fetched(student, train := files(seed=9)["data/train.csv"]).content == train


@pytest.mark.long
def test_a_backup_has_the_files(context, author, tmp_path):
    save(author, files(seed=11) | {"big": (big := bytes(range(256)) * 5000)})
    url = context.settings.database_url
    back_up(str(url) if url else context.settings.data / "gradrill.sqlite3", tmp_path / "backup")
    with closing(Database(tmp_path / "restored")) as restored:
        restore(tmp_path / "backup", restored, tmp_path, replace=True)
        assert b"".join(stored.pieces(restored, digest(big))) == big


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_an_exams_files_wait_for_its_start(author, client_for):
    save(author, contents := files(seed=12))
    assert author.post(f"{API}/publish?wait=100").status_code == 200
    course = Classroom(author, client_for)
    early, late = course.enrol("early"), course.enrol("late")
    exam = course.set("spreads", time_limit_seconds=600)
    assert fetched(early, contents["data/train.csv"]).status_code == 404
    for path in (exam.removeprefix("/api/v1"), f"{exam}/work", "/api/v1/problems/spreads"):
        assert not re.search("train|/files/", early.get(path).text)
    ok(early.post(f"{exam}/start"))
    for name in ("data/train.csv", "plot.png"):
        assert [fetched(c, contents[name]).status_code for c in (early, late)] == [200, 404]


def test_only_a_problems_own_picture_is_shown():
    own = f"/api/v1/files/{digest(b'')}"
    shown = markdown(f'![a "<b>"]({own}) ![b](https://example.org/b.png) ![c]({own}/../../x)')
    assert re.findall(r'<img class="picture" src="(.*?)" alt="(.*?)"', shown)[0][0] == own
    assert shown.count("<img") == 1
    assert 'alt="a "<b>""' in html.unescape(shown)


def test_the_editor_lists_a_file_in_the_source():
    moved = edited(TEXT, ', "helpers.py"]', "]", '["answers.npy"]', '["answers.npy", "helpers.py"]')
    assert relisted(TEXT, "helpers.py", "kept") == moved
    assert relisted(TEXT, "helpers.py", "given") == TEXT
    added = edited(TEXT, '["answers.npy"],\n', '["answers.npy"],\n    pictures=["é.png"],\n')
    assert relisted(TEXT, "é.png", "picture") == added
    short = 'problem = Problem("Été", summary=("a" "b"))'
    assert relisted(short, "a.csv", "given") == f'{short[:-1]}, given=["a.csv"])'
