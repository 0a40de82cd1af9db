"""Tells apart the tags, the code and the maths in a quiz's text, before it is parsed."""

import html
import re

UNSEEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\u2028\u2029]")
_NAMES = (
    "abbr|acronym|address|article|aside|audio|big|blockquote|body|br|button|canvas|caption|center|"
    "cite|code|col|colgroup|dd|del|details|dfn|div|dl|dt|em|embed|fieldset|figcaption|figure|font|"
    "footer|form|h[1-6]|head|header|hr|html|iframe|img|input|ins|kbd|label|lang|legend|li|link|"
    "main|mark|meta|nobr|nolink|noscript|object|ol|param|pre|samp|script|section|small|source|span|"
    "strike|strong|style|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|track|tt|ul|var|video|"
    r"wbr|[a-z]\d?:\w+|[abipqsu](?=\s*/?>|\s+[\w:-]+\s*=)"
)
# Anything else, such as List<int> or a<b, is text.
_TAG = rf"""</?(?:{_NAMES})(?![\w-])(?:=\s*"[^"]*+"|=\s*'[^']*+'|[^<>])*+>"""
_HIDDEN = r"<!--.*?(?:-->|\Z)|<!\[[^<>]*>|<[!?](?:doctype|xml)[^<>]*>"
_WHOLE = r"<(?P<whole>script|style|math|svg)[\s>].*?(?:</(?P=whole)>|\Z)"
_CODE = r"(?P<code><(?P<tag>pre|code)[\s>].*?(?:</(?P=tag)>|\Z))"
_MATHS = (
    r"\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)|\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<double>(?:[^$\\]|\\.)++)\$\$|\[tex\](?P<tex>(?:(?!\[/?tex\]).)++)\[/tex\]"
    r"|(?P<bare>\\begin\{(?P<env>[a-z]+\*?)\}(?:(?!\\begin\{(?P=env)\}).)*?\\end\{(?P=env)\})"
    # Between single dollars, but not two prices or two of a program's variables.
    rf"|(?<![\w$])\$(?P<single>(?![\s,.;:)])(?:(?!{_TAG})[^$\n\\]|\\.)++(?<![\s(])"
    r"|(?=[^$\n]*\\[a-z]{2})(?:[^$\n<\\]|\\.)++)\$(?![\w$])"
)
_FLAGS = re.DOTALL | re.IGNORECASE
_ANY = rf"{_HIDDEN}|{_WHOLE}|{_CODE}|{_TAG}|{_MATHS}|(?P<dollar>\\\$)|(?P<less><)"
IN_HTML = re.compile(_ANY, _FLAGS)
IN_MARKDOWN = re.compile(
    rf"(?<!`)(?P<ticks>`++)(?:[^`]|(?!(?P=ticks))`)++(?P=ticks)|<https?://[^\s<>]+>|{_ANY}", _FLAGS
)
_TAG_OR_LESS = re.compile(rf"({_TAG})|<", _FLAGS)
_BLOCK = r"</?(?:p|div|[uo]l|li|t(?:able|head|body|[rdh])|br|h\d|pre|blockquote)\b"
_LINE_END = re.compile(
    rf"{_CODE}\s*|(?={_BLOCK}){_TAG}\s*|{_TAG}|\s++(?={_BLOCK})|\n(?P<indent>[ \t]*)|[ \t]+", _FLAGS
)


def plain(text: str) -> str:
    """On one line, for a name or for an answer that is typed."""
    return " ".join(UNSEEN.sub("", text).split())


def words_of(markup: str) -> str:
    """What HTML says, without its tags."""
    return plain(without_tags(markup))


def without_tags(markup: str, between: str = "") -> str:
    return html.unescape(_TAG_OR_LESS.sub(lambda tag: between if tag[1] else "&lt;", markup))


def with_signs_escaped(markup: str) -> str:
    """So that no < that is text is taken for the start of a tag."""
    return _TAG_OR_LESS.sub(lambda tag: tag[1] or "&lt;", markup)


def with_line_ends(markup: str) -> str:
    """Lines end and are indented as they were typed, except beside a block, which has its own."""

    def kept(found: re.Match[str]) -> str:
        indent = found["indent"]
        return found[0] if indent is None else "<br>" + "&nbsp;" * len(indent.expandtabs(4))

    return _LINE_END.sub(kept, markup)
