"""HTML as Markdown that shows the same words, whatever signs they have in them."""

import re
from collections.abc import Callable
from string import ascii_lowercase
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markdownify import MarkdownConverter

from gradrill_graders.markdown import parser

_MARKDOWN = parser().disable("text_join")  # which keeps an escaped star apart from a stray one
_SPECIAL = re.compile(
    r"[\\*`$\[\]]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|<(?![ =])|(?<=<)<|(?<=>)>|>(?=>)|~(?=~~)"
)
_STARTS_BLOCK = re.compile(
    r"^( *\d*)((?<=\d)[.)](?!\S)|(?<!\d)(?:[-+](?!\S)|#(?=#*(?!\S))|>|[-=|:](?=[-=|: ]*$)))", re.M
)
_EMPHASES = {"b": "strong", "i": "em", "u": "em", "ins": "em", "mark": "strong", "var": "em"}
_BLOCKS = ["address", "aside", "caption", "center", "dd", "details", "dl", "dt", "fieldset"]
_BLOCKS += ["figure", "footer", "header", "main", "summary"]
_KEPT = {"a", "article", "blockquote", "br", "code", "div", "em", "figcaption", "hr", "img", "kbd"}
_KEPT |= {"li", "ol", "p", "pre", "q", "samp", "section", "strong", "table", "td", "th", "tr", "ul"}
# HTML lets these end where the next begins, which the parser does not know.
_CLOSES = {"li": ["li"], "td": ["td", "th"], "th": ["td", "th"], "tr": ["td", "th", "tr"]}
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]
_MAX_SPAN = 50

# Is given escaped text and the tags around it, and puts back what was lifted out of it.
Restore = Callable[[str, set[str]], str]


def markdown_of(soup: BeautifulSoup, restore: Restore) -> str:
    _simplify(soup)
    markdown = _Converter(restore).convert_soup(soup)
    if "*" in markdown and _has_stray_star(markdown):  # as in <b>a:</b>b, which Markdown lacks
        for element in soup.find_all(["strong", "em"]):
            element.unwrap()
        soup.smooth()
        markdown = _Converter(restore).convert_soup(soup)
    # Two spaces would not survive an editor, so a line that goes on ends in a backslash.
    markdown = re.sub(r"(?<=[^\s>]) {2,}\n(?=[ >]*+(?!(?:-|\d+\.) |```)\S)", "\\\\\n", markdown)
    lines = "\n".join(line.rstrip() for line in markdown.split("\n"))
    return re.sub(r"(?ms)(^ *(```+).*?^ *\2$)|\n{3,}", lambda m: m[1] or "\n\n", lines).strip()


def escaped(text: str) -> str:
    def escape(sign: re.Match[str]) -> str:
        # The check would take an escaped backslash before a word for LaTeX.
        is_command = sign[0] == "\\" and text[sign.end() : sign.end() + 1].isalpha()
        return "&#92;" if is_command else f"\\{sign[0]}"

    return _SPECIAL.sub(escape, text)


def as_code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def without_placeholders(code: str) -> str:
    """Nothing can be escaped in code, so a word joiner, which shows as nothing, breaks them up."""
    return re.sub(r"<(?=<\+?\w+>>)", "<\N{WORD JOINER}", code)


def _has_stray_star(markdown: str) -> bool:
    tokens = (token for block in _MARKDOWN.parse(markdown) for token in block.children or ())
    return any(token.type == "text" and "*" in token.content for token in tokens)


def _simplify(soup: BeautifulSoup) -> None:
    """Leaves only the elements that Markdown has."""
    for element in soup.find_all(list(_CLOSES)):
        while element.parent and element.parent.name in _CLOSES[element.name]:
            rest = list(element.next_siblings)
            element.parent.insert_after(element, *rest)
    for code in soup.find_all(["code", "kbd", "samp", "pre"]):
        if code.find("table"):
            code.name = "div"
    for table in soup.find_all("table"):
        if table.find(["table", "pre", "ul", "ol"]) or len(table.find_all(["td", "th"])) < 2:
            for part in [table, *table.find_all(["tr", "td", "th"])]:  # it only lays out the page
                if part is table or not part.find_parent("table"):
                    part.name = "div"
    for listing in soup.find_all("ol"):
        _letter(listing)
    for element in soup.find_all(True):
        style = str(element.get("style", ""))
        if element.name in ("s", "del", "strike") or "line-through" in style:
            for words in list(element.strings):  # Markdown has no such line, but Unicode does
                words.replace_with(re.sub(r"[^\W_]", "\\g<0>\u0336", words.replace("\u0336", "")))
        if element.name == "span" and (styled := re.search("bold|italic|underline", style)):
            element.name = "strong" if styled[0] == "bold" else "em"
        name = element.name = _EMPHASES.get(element.name, element.name)
        if re.fullmatch(r"h\d", name):  # the page has its own headings
            element.name = "strong"
            element.wrap(soup.new_tag("p"))
        elif name in _BLOCKS or (name in ("tr", "td", "th") and not element.find_parent("table")):
            element.name = "div"
        elif name in ("code", "tt"):
            element.name = "pre" if element.find("br") or "\n" in element.text.strip() else "code"
        elif name not in _KEPT:
            element.unwrap()
    for element in soup.find_all(["strong", "em"]):
        before = element.previous_sibling
        if element.find_parent(element.name):
            element.unwrap()
        elif isinstance(before, Tag) and before.name == element.name:
            before.append(element)
            element.unwrap()
    soup.smooth()
    for end in soup.find_all("br"):
        words = end.next_sibling
        if (
            isinstance(words, NavigableString)
            and words[:1].isspace()
            and not end.find_parent("pre")
        ):
            words.replace_with(words.lstrip(" \t\n"))


def _letter(listing: Tag) -> None:
    """Markdown's lists have only numbers, and options may speak of “(a)” or “II”."""
    style = f"{listing.get('type', '')} {listing.get('style', '')}"
    kind = re.search(r"^[aAiI] |(lower|upper)-(alpha|latin|roman)", style)
    items = listing.find_all("li", recursive=False)
    labels = _ROMAN if kind and re.search("^[iI]|roman", kind[0]) else list(ascii_lowercase)
    if kind and len(items) <= len(labels):
        listing.name = "div"
        for item, label in zip(items, labels, strict=False):
            item.name = "div"
            start = item.find("p") or item
            start.insert(0, f"({label.upper() if re.match('A|I|upper', kind[0]) else label}) ")


class _Converter(MarkdownConverter):
    def __init__(self, restore: Restore) -> None:
        super().__init__(bullets="-", wrap=True, wrap_width=None)
        self._restore = restore
        self._cells: dict[int, str] = {}

    def escape(self, text: str, parent_tags: set[str]) -> str:
        indent = re.match(r" ?\xa0[\xa0 ]++(?=\S)", text)  # which is how code is often typed
        words = re.sub("[\xa0 ]+", " ", text[indent.end() if indent else 0 :])
        words = _STARTS_BLOCK.sub(r"\1\\\2", self._restore(escaped(words), parent_tags))
        return "&nbsp;" * len(indent[0]) + words if indent else words

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href", "")).strip()
        if "_noformat" in parent_tags or "\n" in text or not re.match("https?://|mailto:", address):
            return text
        target = quote(address, safe="%/:?#@!&'+,;=~")
        before, after = " " * text.startswith(" "), " " * text.endswith(" ")
        # After an exclamation mark, a link would be a picture.
        before = before or " " * str(el.previous_sibling).endswith("!")
        return f"{before}[{text.strip()}]({target}){after}" if text.strip() else text

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"![{escaped(str(el['alt']))}]({el['src']})"

    def convert_code(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags or not (code := " ".join(text.split())):
            return text
        before, after = " " * text.startswith(" "), " " * text.endswith(" ")
        # Two spans that touch would be read as one.
        before = before or " " * (getattr(el.previous_sibling, "name", "") == "code")
        return before + as_code(without_placeholders(code)) + after

    convert_kbd = convert_samp = convert_code

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if parent_tags & {"_inline", "_noformat"}:
            return self.convert_code(el, text, parent_tags)
        lines = [line.rstrip() for line in text.replace("\xa0", " ").expandtabs(4).split("\n")]
        if not (code := without_placeholders("\n".join(lines).strip("\n"))):
            return ""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        classes = [
            name for tag in (el, *el.find_all(True)) for name in tag.get_attribute_list("class")
        ]
        language = "python" * any("python" in name for name in classes)
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self._cells[id(el)] = " ".join(text.split()).replace("|", r"\|")
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A cell that spans others is followed by empty ones, so that the columns line up."""
        rows: list[list[str]] = []
        covered: dict[int, int] = {}  # by column, the last row that a cell above reaches
        for number, row in enumerate(el.find_all("tr")):
            cells: list[str] = []
            for cell in row.find_all(["td", "th"]):
                while covered.get(len(cells), -1) >= number:
                    cells.append("")
                for place in range(_span(cell, "colspan")):
                    covered[len(cells)] = number + _span(cell, "rowspan") - 1
                    cells.append("" if place else self._cells.get(id(cell), ""))
            rows += [cells] * any(cells)
        if not rows:
            return text
        width = max(map(len, rows))
        header = rows[0] + [""] * (width - len(rows[0]))
        lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *rows[1:]])
        return f"\n\n{text.strip()}\n\n" + "\n".join(lines) + "\n\n"


def _span(cell: Tag, attribute: str) -> int:
    given = str(cell.get(attribute, "")).strip()[:4]
    return min(max(int(given), 1), _MAX_SPAN) if given.isdecimal() else 1
