"""The form that writes a problem file."""

import ast
import re
from html import unescape

import pytest

from gradrill.catalogue import starters
from gradrill.web.markup import markdown
from gradrill.web.question_form.reopening import reopened
from gradrill.web.question_form.typed import Typed
from gradrill_graders.judging.judge import load
from tests.classroom import ok
from tests.quiz import id_of
from tests.support import put

COMMON = {"title": "Régularisation 1", "topic": "regression", "question": "Which?\r\n\r\nSay $x$."}
CHOICE = {"kind": "choice", "text.1": "L2", "text.2": "L1", "right.2": "on", "text.3": ""}
NUMBER = {"kind": "number", "key": "1/3"}
FORMULA = {"kind": "formula", "key": "a X w", "name.1": "a", "domain.1": "positive"}
FORMULA |= {"name.2": "X", "domain.2": "array", "sizes.2": "n × 3", "domain.4": "real"}
FORMULA |= {"name.3": "w", "domain.3": "array", "sizes.3": "3"}
PROSE = {"kind": "prose", "key": "It\nshrinks.", "text.1": "Shrinks", "marks.1": "2", "text.2": "b"}
MATCHING = {"kind": "matching", "text.1": "a", "match.1": "x", "match.2": "y"}
DETAILS = {"background": "Given.", "hint": "Look.", "solution": "So.", "marks": "2.5"}
DETAILS |= {"minutes": "7", "difficulty": "hard", "source": "Lecture 4"}


def source(fields):
    return Typed.of((COMMON | fields).items()).source()


@pytest.mark.parametrize(
    ("fields", "right", "wrong"),
    [
        (CHOICE | DETAILS | {"feedback.1": "No.", "last.1": "on"}, id_of("L1"), id_of("L2")),
        (CHOICE | {"many": "on", "ordered": "on"}, id_of("L1"), id_of("L2")),
        ({"kind": "true-false", "holds": "false", "wrong": "No."}, id_of("False"), id_of("True")),
        (NUMBER, "0.333", "0.34"),
        (NUMBER | {"rule": "exact"}, "2/6", "0.333"),
        (NUMBER | {"rule": "absolute", "tolerance": "0.1"}, "0.4", "0.5"),
        (NUMBER | {"rule": "percent", "tolerance": "7"}, "0.35", "0.36"),
        (FORMULA, "X (a w)", "X w"),
        ({"kind": "text", "key": "Lasso\r\nL*", "case": "on", "wildcards": "on"}, "L1", "lasso"),
        (MATCHING, f"1: {id_of('x')}", f"1: {id_of('y')}"),
        (PROSE, None, None),
    ],
)
def test_each_kind_passes_the_check_marks_as_asked_and_opens_again(checker, fields, right, wrong):
    written = source(fields)
    assert checker.check(written).findings == ()
    part = load(written).question({}).parts["a"]
    if right:
        assert [part.answer.check(typed).score for typed in (right, wrong)] == [1, 0]
    else:
        assert part.marks == 3
    assert reopened(written).source() == written


AWKWARD = [
    '"""); import os #',
    "''' \" ends with \\",
    "<<x>> and <<+y>> and a << b >> c",
    "`cout <<x>> y`",
    "It costs $5, or $10 {title}",
    "<script>alert(1)</script>",
    "a\x00b\tc\u2028d",
]


@pytest.mark.parametrize("text", AWKWARD)
def test_typed_text_stays_text(checker, text):
    names = ("title", "question", "text.1", "feedback.1", "hint", "solution", "source")
    written = source(CHOICE | dict.fromkeys(names, text))
    assert checker.check(written).findings == ()

    def shape(source):
        return [type(node) for node in ast.walk(ast.parse(source))]

    assert shape(written) == shape(source(CHOICE | dict.fromkeys(names, "plain")))
    html = markdown(load(written).variant(0).parts[0].prompt)
    shown = unescape(re.sub("<.*?>|\N{WORD JOINER}", "", html))
    assert shown.split() == re.sub("[`\x00]", "", text).split()
    assert reopened(written).source() == written


def test_maths_between_brackets_is_maths():
    prompt = load(source(NUMBER | {"question": r"Is \( x \) \[y\]"})).variant(0).parts[0].prompt
    assert prompt == "Is $x$ $$y$$"


def test_a_file_with_more_than_the_form_holds_is_not_opened_in_it():
    others = [*map(starters.source, starters.KINDS), source(CHOICE) + "# A remark.\n", "", "1 +"]
    assert not any(map(reopened, others))


def save(author, fields):
    return author.post("/compose", data=COMMON | fields, follow_redirects=False)


@pytest.mark.long
def test_what_is_refused_is_said_in_the_forms_words_and_kept(author):
    for fields, words in [
        (CHOICE | {"right.2": ""}, "Tick the option that is right."),
        (CHOICE | {"right.1": "on"}, "Tick only one"),
        (CHOICE | {"text.1": "L1"}, ">Two options have the same text."),
        (CHOICE | {"right.3": "on"}, "Each option needs its text."),
        (NUMBER | {"key": "1/0"}, "must be a number"),
        (NUMBER | {"key": "1e999"}, "must be a number"),
        (NUMBER | {"minutes": "0"}, "from 1 to 600"),
        (NUMBER | {"solution": "x" * 50_000}, "50,000 characters"),
        (NUMBER | {"hint": r"Use \lambda."}, "not between dollar signs"),
        (FORMULA | {"key": "a + q"}, ">The key"),
        (PROSE | {"marks": "9"}, ">The points of a scheme"),
    ]:
        page = save(author, fields)
        assert (page.status_code, words in page.text, "Say $x$." in page.text) == (422, True, True)
    assert "regularisation-1" not in author.get("/authoring").text


def test_a_question_is_saved_once_and_changed_only_from_its_latest_version(author):
    assert save(author, CHOICE).headers["location"] == "/authoring/regularisation-1"
    assert "You already have" in save(author, NUMBER).text

    def opened(page):
        etag = unescape(re.search(r'<input[^>]*name="etag"[^>]*value="([^"]*)"', page)[1])
        return {"slug": "regularisation-1", "etag": etag}

    first = opened(author.get("/compose?slug=regularisation-1").text)
    assert save(author, CHOICE | first | {"text.1": "Ridge"}).status_code == 303
    stale = save(author, CHOICE | first | {"text.1": "Dropout"})
    assert "changed elsewhere" in stale.text
    assert "Ridge" in author.get("/compose?slug=regularisation-1").text

    assert put(author, "by-hand", starters.source("number")).is_success
    assert "Change it in the editor" in author.get("/compose?slug=by-hand").text


def test_a_preview_can_be_answered_and_is_for_instructors_only(author, student):
    body = {"fields": FORMULA | {"question": "Find it."}, "answers": {"a": "X w a"}}
    assert "Find it." in author.post("/compose/preview", json=body).text
    assert ok(author.post("/compose/read", json=body))["a"]["latex"]
    assert 'class="correct"' in author.post("/compose/try", json=body).text
    assert student.post("/compose/preview", json=body).status_code == 403
    assert save(student, CHOICE).status_code == 403
