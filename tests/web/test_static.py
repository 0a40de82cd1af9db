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
