"""Authors' Markdown as safe HTML. Maths is left as text in `.math` elements, for KaTeX."""

from functools import lru_cache

import nh3
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from gradrill_graders.markdown import parser

_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def python(code: str) -> Markup:
    return Markup(highlight(code, _LEXER, _FORMATTER).rstrip("\n"))


def _fenced(code: str, language: str, _: str) -> str:
    return str(python(code)) if language == "python" else ""


_MARKDOWN, _MANUAL = parser(), parser().use(anchors_plugin, max_level=4)
_MARKDOWN.options["highlight"] = _MANUAL.options["highlight"] = _fenced
_ATTRIBUTES = {"a": {"href"}, "ol": {"start"}, "span": {"class"}, "div": {"class"}}


@lru_cache(maxsize=512)
def markdown(text: str, *, inline: bool = False) -> Markup:
    html = _MARKDOWN.renderInline(text) if inline else _MARKDOWN.render(text)
    return Markup(nh3.clean(html, attributes=_ATTRIBUTES))


def manual(text: str) -> Markup:
    """One of our own pages of help. Its headings have ids, which an author's must not."""
    return Markup(_MANUAL.render(text))
