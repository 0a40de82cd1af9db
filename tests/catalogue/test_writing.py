import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradrill.catalogue import outlines as o
from gradrill.catalogue.literals import Call, Passage, comment, statement
from gradrill.catalogue.writing import source_of, without_placeholders
from gradrill_graders.authoring.text import fill

AWKWARD = st.lists(
    st.sampled_from(['"', "'", '"""', "\\", "\n", "\r", " ", "word " * 9, "{x}", "é", "\0", "#"])
).map("".join)


@given(AWKWARD | st.text(), st.integers(0, 3))
def test_any_text_is_written_as_one_string_that_holds_it(text, depth):
    written = statement("x = ", Call("f", text, [text], option=text), depth)
    call = ast.parse(written.lstrip()).body[0].value
    values = [*call.args, call.keywords[0].value]
    assert list(map(ast.literal_eval, values)) == [text, [text], text]


@given(AWKWARD)
def test_a_passage_keeps_its_words(text):
    (assignment,) = ast.parse(statement("x = ", Passage(text))).body
    assert ast.literal_eval(assignment.value).split() == text.split()


@given(AWKWARD | st.text())
def test_a_comment_stays_a_comment(text):
    assert ast.parse(comment(text)).body == []


@pytest.mark.parametrize("text", ["a <<x>> b", "`cout <<x>> y`", "$a <<x>> b$", "<<<x>>>"])
def test_typed_text_has_no_placeholders(text):
    shown = fill(without_placeholders(text), {"x": 1})
    assert shown.replace("\N{WORD JOINER}", "").replace(" ", "") == text.replace(" ", "")


def test_a_problem_reads_like_one_that_a_person_wrote():
    part = o.Part(r"Find $\bar x$.", o.Number([o.Value(2.5, absolute=0.1)]), marks=2)
    outline = o.Outline("A mean", "foundations", "A sample is:\n\n- 2\n- 3", [part])
    assert source_of(outline).split("\n", 3)[3] == (
        'problem = Problem("A mean", topic="foundations", minutes=2)\n\n\n'
        "@problem.ask\n"
        "def ask() -> Question:\n"
        "    answer = Number(2.5, absolute=0.1)\n"
        "    return Question(\n"
        '        """\n        A sample is:\n\n        - 2\n        - 3\n        """,\n'
        '        [Part(r"Find $\\bar x$.", answer, marks=2)],\n'
        "    )\n"
    )
