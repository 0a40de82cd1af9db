"""A question's texts as Markdown, with their maths and pictures.

Maths, gaps and drawn values are each lifted out first, and a single private-use character stands
in for them, so that no step reads them as HTML or as Markdown.
"""

import hashlib
import html
import re
from dataclasses import dataclass
from inspect import cleandoc
from textwrap import dedent
from typing import Literal
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
from markdown_it import MarkdownIt

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import maths
from gradrill.catalogue.quizzes.markup import as_code, markdown_of, without_placeholders
from gradrill.catalogue.quizzes.omissions import LeftOut
from gradrill.catalogue.quizzes.scanning import (
    IN_HTML,
    IN_MARKDOWN,
    UNSEEN,
    plain,
    with_line_ends,
    with_signs_escaped,
    without_tags,
    words_of,
)
from gradrill.catalogue.quizzes.sources import Fetch, Sources, equation_in, file_name
from gradrill_graders.checking.text import fault_in
from gradrill_graders.files import pictures
from gradrill_graders.jobs import ProblemError

# "auto" is Moodle's own: HTML, in which the end of a line counts.
Format = Literal["html", "markdown", "plain", "auto"]

MAX_CHARACTERS = 100_000  # in one text, besides its pictures
_MAX_TAGS = 4000
_MAX_GAPS = 100
_MAX_LIFTED = 10_000
_FIRST_MARK = 0x100000
_MARK = re.compile("[\U00100000-\U0010fffd]")
_RENDERER = MarkdownIt("commonmark").enable("table")
_RAISED = dict(zip("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
_FORMATS: dict[str, Format] = {
    "html": "html",
    "markdown": "markdown",
    "plain": "plain",
    "plain_text": "plain",
    "moodle": "auto",
    "moodle_auto_format": "auto",
}


@dataclass(frozen=True)
class _Maths:
    latex: str
    display: Literal["never", "alone", "always"] = "never"


def format_named(name: str, default: Format) -> Format:
    return _FORMATS.get(name.lower(), default)


class Texts:
    """It gathers one question's pictures, and notes on whatever could not be kept."""

    def __init__(self, fetch: Fetch) -> None:
        self.pictures: dict[str, bytes] = {}
        self.notes: list[str] = []
        self._fetch = fetch
        self._lifted: dict[str, _Maths | o.Gap | str] = {}

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def lift(self, what: _Maths | o.Gap | str) -> str:
        """The character that stands for it. A string is put back as it is."""
        if len(self._lifted) >= _MAX_LIFTED:
            raise LeftOut(f"It has over {_MAX_LIFTED:,} formulas, gaps and values.")
        self._lifted[mark := chr(_FIRST_MARK + len(self._lifted))] = what
        return mark

    def markdown(self, text: str, format: Format = "html", fetch: Fetch | None = None) -> str:
        """`fetch` gives the files that came with this text alone."""
        markdown = self._converted(text, format, fetch or self._fetch)
        if not markdown and format == "auto" and words_of(text) != plain(text):
            return self._converted(text, "plain", self._fetch)  # a tag is its subject
        return markdown

    def blanks(self, markdown: str) -> o.Blanks:
        """From text in which gaps have been lifted."""
        pieces = re.split(f"({_MARK.pattern})", markdown)
        gaps = {mark: gap for mark, gap in self._lifted.items() if isinstance(gap, o.Gap)}
        if gaps.keys() - set(pieces):
            raise LeftOut("One of its gaps is where it cannot be shown, such as in a picture.")
        if sum(piece in gaps for piece in pieces) > _MAX_GAPS:
            raise LeftOut(f"It has over {_MAX_GAPS} gaps.")
        # Gradrill marks a gap's place with a number between these brackets.
        pieces = [re.sub(r"⟦(?=\d)", "⟦\N{WORD JOINER}", piece) for piece in pieces]
        return o.Blanks([gaps.get(piece, piece) for piece in pieces if piece])

    def _converted(self, text: str, format: Format, fetch: Fetch) -> str:
        sources = Sources(fetch)
        text = UNSEEN.sub("", re.sub("\r\n?", "\n", sources.set_aside(text)))
        if len(text) > MAX_CHARACTERS:
            raise LeftOut(f"One of its texts has over {MAX_CHARACTERS:,} characters.")
        if not text.strip():
            return ""
        if (markup := self._as_html(text, format)).count("<") > _MAX_TAGS:
            raise LeftOut(f"One of its texts has over {_MAX_TAGS:,} tags and lines.")
        soup = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
        self._drop_unseen(soup)
        # A superscript may hold any of the others, or another.
        for element in [*soup.find_all(["math", "img", "a"]), *soup.find_all(["sub", "sup"])[::-1]]:
            self._replace(soup, element, sources)
        is_alone = len(soup.get_text().strip()) == 1
        markdown = markdown_of(soup, lambda words, tags: self._restored(words, tags, is_alone))
        markdown = _MARK.sub(lambda mark: self._in_words(mark[0]), UNSEEN.sub("", markdown))
        # A problem's texts lose the indentation that all lines but their first have.
        if re.match(r"(-|\d+\.) ", markdown) and cleandoc(markdown) != markdown:
            markdown = f"\n{markdown}"
        # The check takes a line such as "e) 5" for the \ne of a string that is not raw.
        return re.sub(r"\n(?=(?:abla|eq?|u|ot(?:in)?)\b)", "\n ", markdown)

    def _as_html(self, text: str, format: Format) -> str:
        if format == "plain":
            text = html.escape(text, quote=False)
        if format == "markdown":
            text = re.sub(r"\\(\\[()])", r"\1", dedent(text).strip())
            return str(_RENDERER.render(IN_MARKDOWN.sub(self._lift_maths, text)))
        text = IN_HTML.sub(self._lift_maths, dedent(text).strip())
        return text if format == "html" else with_line_ends(text)

    def _lift_maths(self, found: re.Match[str]) -> str:
        if (found["whole"] or "").lower() == "svg":  # as it is, since capitals count in SVG
            namespace = ' xmlns="http://www.w3.org/2000/svg"' * ("/2000/svg" not in found[0])
            return f'<img src="data:image/svg+xml,{quote(f"<svg{namespace}{found[0][4:]}")}">'
        if found["code"]:
            return with_signs_escaped(found[0])
        if found["less"] or found["dollar"]:
            return "$" if found["dollar"] else "&lt;"
        for kind in ("inline", "display", "double", "tex", "bare", "single"):
            if latex := found[kind]:
                latex = without_tags(latex, " ")
                if kind in ("display", "bare"):
                    return self.lift(_Maths(latex, "always"))
                return self.lift(_Maths(latex, "alone" if kind == "double" else "never"))
        return found[0]

    def _drop_unseen(self, soup: BeautifulSoup) -> None:
        for string in soup.find_all(string=lambda s: isinstance(s, PreformattedString)):
            string.extract()
        for element in soup.find_all(True):
            classes = set(element.get_attribute_list("class"))
            if element.name == "script" and "math/tex" in str(element.get("type")):
                element.replace_with(self.lift(_Maths(element.string or "")))
            elif element.name in ("script", "audio", "video", "iframe", "object", "embed"):
                self._leave_out_media(soup, element)
            elif (
                element.name in ("style", "head", "noscript")
                or element.has_attr("hidden")
                or re.search(r"display:\s*none", str(element.get("style")))
                or classes & {"hidden-readable", "MathJax_Preview", "MathJax", "MathJax_SVG"}
            ):
                element.extract()

    def _leave_out_media(self, soup: BeautifulSoup, element: Tag) -> None:
        address = str((element.find("source") or element).get("src", ""))
        if element.name != "script" and re.match("https?://", address):
            self.note("Its recording or embedded page is given as a link.")
            element.insert_before(
                soup.new_tag("a", href=address, string="Open the recording or page")
            )
        else:
            what = "A script" if element.name == "script" else "A recording or an embedded page"
            self.note(f"{what} in it has been left out.")
        element.extract()

    def _replace(self, soup: BeautifulSoup, element: Tag, sources: Sources) -> None:
        """Puts what Markdown can show in the place of an element that it lacks."""
        match element.name:
            case "math":
                element.replace_with(self.lift(_Maths(maths.from_mathml(element))))
            case "sub" | "sup":
                element.replace_with(self._script(element))
            case "a" if not re.match("https?://|mailto:|#|$", str(element.get("href", "")).strip()):
                self.note(f"The link to {file_name(str(element['href']))} has been left out.")
            case "img" if latex := equation_in(element):
                element.replace_with(self.lift(_Maths(latex)))
            case "img":
                element.replace_with(self._picture(soup, element, sources))

    def _script(self, element: Tag) -> str:
        text = element.get_text().strip()
        sign, small = ("^", _RAISED) if element.name == "sup" else ("_", _LOWERED)
        if set(text) <= small.keys():
            return "".join(small[letter] for letter in text)
        if element.find_parent(["code", "pre"]) or element.find("img"):
            return f"{sign}({text})"
        pieces = re.findall(rf"{_MARK.pattern}|[A-Za-z]{{2,}}|.", text)
        latex = "".join(
            self._as_maths(piece)
            if _MARK.match(piece) or re.fullmatch(r"[\w+\-−=(),./*' ]", piece, re.ASCII)
            else maths.as_words(piece)
            for piece in pieces
        )
        return self.lift(_Maths(f"{{}}{sign}{{{latex}}}"))

    def _as_maths(self, letter: str) -> str:
        lifted = self._lifted.get(letter)
        return lifted.latex if isinstance(lifted, _Maths) else letter.replace("_", r"\_")

    def _picture(self, soup: BeautifulSoup, element: Tag, sources: Sources) -> Tag | str:
        address = str(element.get("src", "")).strip()
        alt = plain(_MARK.sub("", str(element.get("alt") or element.get("title") or "")))
        content = sources.bytes_at(address)
        if content is None and re.match("https?://", address):
            self.note(
                f"The picture at {address[:200]} is not in the file, so it is given as a link."
            )
            return soup.new_tag(
                "a", href=address, string=f"Open the picture{f': {alt}' * bool(alt)}"
            )
        try:
            suffix = pictures.SUFFIXES[pictures.media_type(content or b"")]
        except ProblemError:
            cause = f"cannot be shown. {pictures.RULE}" if content else "is not in the file."
            self.note(f"The picture {file_name(address)} {cause}")
            return f"(missing picture{f': {alt}' * bool(alt)})"
        assert content
        name = f"picture-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"
        self.pictures[name] = content
        # A file's name describes nothing, and may give the answer away.
        if not alt or re.fullmatch(r".*\.(png|jpe?g|gif|svg|webp|bmp)", alt, re.IGNORECASE):
            self.note("A picture has no description. Write one for students who cannot see it.")
            alt = f"Picture {list(self.pictures).index(name) + 1}"
        return soup.new_tag("img", src=name, alt=alt)

    def _restored(self, words: str, tags: set[str], is_alone: bool) -> str:
        """With its maths. Pieces that touch become one, since `$a$$b$` cannot be read."""

        def written(run: re.Match[str]) -> str:
            found = [self._lifted.get(mark) for mark in run[0]]
            pieces = [piece for piece in found if isinstance(piece, _Maths)]
            if not pieces:
                return run[0]
            latex = " ".join(map(self._as_maths, run[0]))
            wanted = {piece.display for piece in pieces}
            has_line = words.strip() == run[0] and tags <= {"[document]", "p", "div"}
            apart = "always" in wanted or ("alone" in wanted and has_line)
            return self._maths(latex, apart and not is_alone and not tags & {"_inline", "a"})

        def by_gaps(run: re.Match[str]) -> str:
            gaps = "".join(m for m in run[0] if isinstance(self._lifted.get(m), o.Gap))
            return re.sub(f"[^{gaps} ]+", written, run[0])

        return re.sub(f"{_MARK.pattern}+", by_gaps, words)

    def _maths(self, latex: str, apart: bool) -> str:
        if not (mended := maths.mended(latex)):
            return ""
        trial = _MARK.sub("{1}", mended)
        fault = (
            ("It has a $ in it", "") if re.search(r"(?<!\\)\$", trial) else fault_in(f"${trial}$")
        )
        if fault:
            self.note(f"Some maths is shown as it was typed. {fault[0]}: {plain(trial)[:60]}")
            return as_code(without_placeholders(plain(latex)))

        def braced(mark: re.Match[str]) -> str:
            return f"{{{mark[0]}}}" if isinstance(self._lifted.get(mark[0]), str) else mark[0]

        mended = _MARK.sub(braced, mended)
        return f"\n\n$${mended}$$\n\n" if apart else f"${mended}$"

    def _in_words(self, mark: str) -> str:
        """Gaps stay, for `blanks`. Any maths that is left is in code."""
        match self._lifted.get(mark, ""):
            case o.Gap():
                return mark
            case _Maths(latex):
                return _MARK.sub("", without_placeholders(plain(latex)))
            case str(text):
                return text
