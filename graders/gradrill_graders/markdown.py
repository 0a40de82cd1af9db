"""The Markdown that problems are written in: the check reads it as the pages do."""

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin


def parser() -> MarkdownIt:
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .use(dollarmath_plugin, allow_labels=False, double_inline=True)
    )


def alternative_text(picture: Token) -> str:
    """Its words and its maths, with no emphasis."""
    pieces = (" " if "break" in piece.type else piece.content for piece in picture.children or ())
    return " ".join("".join(pieces).split())
