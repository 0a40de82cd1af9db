import ast

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from gradrill.catalogue.quizzes.text import Texts
from gradrill.web.markup import markdown
from tests.quizzes import Asked, answer, field, moodle, question, read

SIGNS = [
    *"*_`[]()<>#+-=|~!&\\{}:.%\"'",
    "<<x>>",
    "1.",
    "&amp;",
    "```",
    "a",
    "nu",
    "e",
    " ",
    " ",
    "\n",
]
MARKUP = [
    *(
        f"<{end}{tag}>"
        for tag in ["p", "b", "i", "pre", "code", "li", "sup", "h2"]
        for end in ["", "/"]
    ),
    *[
        "<br>",
        "<ul>",
        "<ol>",
        "<table><tr><td>",
        "<td>",
        "</table>",
        "<blockquote>",
        "&nbsp;",
        "\t",
    ],
    *[r"\(", r"\)", r"\[", r"\]", "$$", "$", r"\alpha", r"\(x\)", "$$y$$", "inf", "^", "&lt;"],
    *['<a href="https://example.org/(a)">', "</a>", '"""', "{1:SA:=a}"],
]


def converted(text, format="html"):
    return Texts(lambda _: None).markdown(text, format)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (r"If \(a<b\) and \( x_1 &gt; 5% \)", r"If $a<b$ and $x_1 > 5\%$"),
        (r"Let $$w$$ be <span>\(a +<br> b\)</span>", "Let $w$ be $a + b$"),
        (r"<p>So</p><p>$$a$$</p>Then \[b\] holds", "So\n\n$$a$$\n\nThen\n\n$$b$$\n\n holds"),
        (
            r"So \begin{align*}a &amp;= b\end{align*}",
            "So\n\n" + r"$$\begin{aligned}a &= b\end{aligned}$$",
        ),
        ("$x_1$ costs $5 or $6, and $a = $b", r"$x_1$ costs \$5 or \$6, and \$a = \$b"),
        (r"\(a\)\(b\) m<sup>-2</sup> x<sub>ij</sub>", r"$a b$ m⁻² x${}_{\text{ij}}$"),
        ('<img src="/equation_images/x%255E2?scale=1" class="equation_image">', "$x^2$"),
        ('<img data-equation-content="a&lt;b"><span class="hidden-readable">a</span>', "$a<b$"),
        (
            "<math><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac></math>",
            r"$\frac{a}{\sqrt{2}}$",
        ),
        (r"\(\frac{1}{\)", r"`\frac{1}{`"),
        (
            "<pre class=python>if a<b:<br>\tprint('$x$')</pre>",
            "```python\nif a<b:\n    print('$x$')\n```",
        ),
        (
            "<ul><li>a<li>b</ul><table><tr><td>c<td>d<tr><td>e",
            "- a\n- b\n\n| c | d |\n| --- | --- |\n| e |",
        ),
        ('<s>no</s> <span style="font-weight: bold">yes</span>', "n\u0336o\u0336 **yes**"),
        ("List<String> and <b>bold:</b>on", r"List\<String> and bold:on"),
        ('<ol type="a"><li>x</li><li>y</li></ol>', "(a) x\n\n(b) y"),
        ('<a href="javascript:go()">Go</a><script>go()</script><!-- key: 4 -->', "Go"),
        (
            r'<table><tr><td rowspan="2">a</td><td>\(|x|\)</td><tr><td>b<td>c</table>',
            "| a | $\\|x\\|$ |  |\n| --- | --- | --- |\n|  | b | c |",
        ),
    ],
)
def test_html_becomes_markdown(html, expected):
    assert converted(html) == expected


def test_a_drawing_is_kept_unless_it_has_a_script():
    kept = Texts(lambda _: None)
    assert kept.markdown('<svg viewBox="0 0 1 1"><path/></svg>').startswith("![Picture 1](")
    assert b"viewBox" in next(iter(kept.pictures.values()))
    assert converted('<svg onload="go()"></svg>') == "(missing picture)"


@settings(max_examples=150)
@given(texts(*SIGNS).filter(lambda text: "\\(" not in text and "\\[" not in text))
def test_plain_text_is_shown_as_it_was_typed(text):
    shown = BeautifulSoup(markdown(converted(text, "plain")), "html.parser")
    assert shown.get_text().split() == text.split()


@pytest.mark.long
@settings(max_examples=200)
@given(
    texts(*SIGNS, *MARKUP),
    st.sampled_from(["html", "markdown", "moodle_auto_format", "plain_text"]),
    st.sampled_from(["multichoice", "cloze"]),
)
def test_whatever_is_imported_passes_the_check_and_is_never_code(text, format, kind):
    rest = answer(text, feedback=text), answer("Other", 0), field("generalfeedback", text)
    quiz = read(moodle(question(kind, f"Is {text}", *rest, name=text, format=format)))
    for problem in quiz.problems:
        Asked(problem)
        names = {
            node.id for node in ast.walk(ast.parse(problem.source)) if isinstance(node, ast.Name)
        }
        assert names <= {
            *["problem", "answer", "Problem", "Question", "Part"],
            *["Choice", "true", "false", "Blanks", "Text"],
        }
