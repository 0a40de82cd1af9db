import re

import pytest

from gradrill.web.markup import markdown
from tests.support import PCA, pca_that, start, submit


def test_lists_hold_only_ones_own_work(student, client_for):
    attempt = start(student)
    submit(student, attempt, PCA)
    other = client_for("other@example.org")
    assert other.get("/api/v1/attempts").json() == []
    assert 'correct">Solved' not in other.get("/").text
    assert attempt not in other.get("/problems/code-pca").headers["location"]
    assert attempt in student.get("/problems/code-pca").headers["location"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_with_the_limit(student, chunked):
    body = b'{"answers": {"a": "' + b"#" * 2**20 + b'"}}'
    url = f"/api/v1/attempts/{start(student)}/submissions"
    response = student.post(url, content=iter([body]) if chunked else body)
    assert response.status_code == 413
    assert "1 MiB" in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b'{"answers": {"a": 1}}',
        b'{"answers": {"a": "\\ud800"}}',
        b"[" * 10**5,
    ],
    ids=range(7),
)
def test_a_bad_body_gets_problem_details(student, body):
    url = f"/api/v1/attempts/{start(student)}/submissions"
    response = student.post(url, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json().keys() == {"type", "title", "status", "detail"}


@pytest.mark.parametrize("wait", ["-1", "nan", "soon"])
def test_a_bad_wait_is_refused(student, wait):
    assert submit(student, start(student), PCA, wait=wait).status_code == 422


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 201),
        ({"Origin": "http://example.org"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "example.org"}, 400),
        ({"Host": "[::1]:8000"}, 201),
    ],
)
def test_other_sites_cannot_act_for_a_user(student, headers, status):
    assert student.post("/api/v1/tokens", json={}, headers=headers).status_code == status


def test_a_browser_is_sent_to_log_in_and_gets_a_page_for_an_error(visitor):
    html = {"Accept": "text/html"}
    assert visitor().get("/account", headers=html).headers["location"] == "/login?next=%2Faccount"
    assert "<h1>There is nothing here</h1>" in visitor().get("/nowhere", headers=html).text


def test_a_students_text_stays_text(student):
    attempt, markup = start(student), "</textarea><script>alert(1)</script>"
    answer = pca_that(f"print({markup!r})\nraise type({markup!r}, (Exception,), {{}})({markup!r})")
    student.put(f"/api/v1/attempts/{attempt}/draft", json={"answers": {"a": answer}})
    submission = submit(student, attempt, answer).json()["id"]
    for path in (f"/attempts/{attempt}", f"/submissions/{submission}/feedback"):
        response = student.get(path)
        assert "&lt;script&gt;alert(1)" in response.text
        assert "<script>" not in response.text
        assert "unsafe" not in response.headers["Content-Security-Policy"]


def test_an_authors_text_gives_code_and_maths_but_no_markup_of_its_own():
    html = markdown("<img src=x> [a](javascript:alert(1)) $a<b$\n\n```python\nx = '<i>'\n```")
    assert not re.search("<img|<a |<i>", html)
    assert '<span class="math inline">a&lt;b</span>' in html
    assert '<pre><code><span class="n">x</span>' in html


def test_health_and_the_api_description_are_open_to_all(visitor):
    assert visitor().get("/healthz").status_code == 200
    assert "/api/v1/attempts/{id}/submissions" in visitor().get("/openapi.json").json()["paths"]


@pytest.mark.database("sqlite")
def test_the_help_can_link_to_a_heading_but_an_author_cannot_make_an_id(visitor):
    assert 'id="limits"' in visitor().get("/help/submitting-code").text
    assert "id=" not in markdown("## Limits")
