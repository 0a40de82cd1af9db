"""Authors' Markdown as safe HTML. Maths is left as text in `.math` elements, for KaTeX."""

import re
from collections.abc import Sequence
from functools import lru_cache

import nh3
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from gradrill.work.attempts.attachments import named_in, without_attachments
from gradrill_graders.code.cells import cells_of
from gradrill_graders.files.pictures import ADDRESS
from gradrill_graders.markdown import alternative_text, parser

_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def python(code: str) -> Markup:
    return Markup(highlight(code, _LEXER, _FORMATTER).rstrip("\n"))


def line_in(code: str, number: int) -> str:
    """Counting from 1, through all of a notebook's code cells."""
    lines = [line for cell in cells_of(code) for line in cell.lines]
    return lines[number - 1].strip()[:200] if 1 <= number <= len(lines) else ""


def _fenced(code: str, language: str, _: str) -> str:
    return str(python(code)) if language == "python" else ""


def _picture(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    """One that is not a problem's own file, as earlier releases let through, is only a link."""
    token = tokens[place]
    source = str(token.attrs["src"])
    shown = _PICTURE if ADDRESS.fullmatch(source) else Markup('<a href="{}">{}</a>')
    return str(shown.format(source, alternative_text(token)))


_PICTURE = Markup('<img class="picture" src="{}" alt="{}">')
_MARKDOWN, _MANUAL = parser(), parser().disable("image").use(anchors_plugin, max_level=4)
_MARKDOWN.add_render_rule("image", _picture)
_MARKDOWN.options["highlight"] = _MANUAL.options["highlight"] = _fenced
# An escape, $$…$$, \[…\], \(…\), or $…$ that is not two prices. fields/prose.js has it too.
_MATHS = re.compile(
    r"\\[\\$]|\$\$([^$]+)\$\$\n?|\\\[((?:[^\\]|\\[^\[\]])+)\\\]\n?"
    r"|\\\(((?:[^\\]|\\[^()])+)\\\)|\$((?:[^$\n\\]|\\.)+)\$(?!\d)"
)
_INLINE, _DISPLAYED = Markup('<span class="math">{}</span>'), Markup('<div class="math">{}</div>')
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"class", "src", "alt"},
    "ol": {"start"},
    "span": {"class"},
    "div": {"class"},
}


@lru_cache(maxsize=512)
def markdown(text: str, *, inline: bool = False) -> Markup:
    html = _MARKDOWN.renderInline(text) if inline else _MARKDOWN.render(text)
    return Markup(nh3.clean(html, attributes=_ATTRIBUTES))


def written(answer: str) -> tuple[Markup, list[str]]:
    """A student's words, and the digests of the files that they attached.

    Only maths is marked up, so that `a*b*c` and `<b>` stay as they were typed.
    """
    text, pieces, done = without_attachments(answer).strip(), [], 0
    for found in _MATHS.finditer(text):
        display, latex = found[1] or found[2], found[3] or found[4]
        if display or latex:
            shown = _DISPLAYED.format(display) if display else _INLINE.format(latex)
            pieces += [text[done : found.start()], shown]
            done = found.end()
    return Markup().join([*pieces, text[done:]]), named_in(answer)


def manual(text: str) -> Markup:
    """One of our own pages of help. Its headings have ids, which an author's must not."""
    return Markup(_MANUAL.render(text))
