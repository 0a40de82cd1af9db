import pytest

from gradrill.web.rendering import STATIC

pytestmark = pytest.mark.database("sqlite")


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_a_script_is_compressed_if_that_is_wanted_and_is_not_sent_twice(student, encoding):
    asked = {"Accept-Encoding": encoding}
    response = student.get("/static/exam.js", headers=asked)
    assert response.content == (STATIC / "exam.js").read_bytes()
    assert response.headers.get("Content-Encoding", "identity") == encoding
    assert "javascript" in response.headers["Content-Type"]
    again = asked | {"If-None-Match": response.headers["ETag"]}
    assert student.get("/static/exam.js", headers=again).status_code == 304


def test_only_a_file_that_is_named_for_its_content_is_kept_without_asking(student):
    hashed = next(STATIC.glob("chunk-*.js")).name
    assert "immutable" in student.get(f"/static/{hashed}").headers["Cache-Control"]
    for name in ("exam.js", "site.css", "problem-format.md", "LICENCES.txt"):
        assert student.get(f"/static/{name}").headers["Cache-Control"] == "no-cache"
    for path in ("/static/chunk-AAAAAAAA.js", "/static/%2e%2e/__init__.py"):
        missing = student.get(path)
        assert (missing.status_code, missing.headers["Cache-Control"]) == (404, "no-store")
    assert student.post(f"/static/{hashed}").status_code == 405
