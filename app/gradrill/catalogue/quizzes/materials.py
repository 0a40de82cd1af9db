"""What a QTI item shows, as HTML."""

import html
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gradrill.catalogue.quizzes.documents import contents

_RESPONSES = {"response_lid", "response_str", "response_num", "response_grp", "response_xy"}


def id_of(element: Element) -> str:
    return element.get("ident", "")


def pieces_of(item: Element | None) -> Iterator[str | Element]:
    """What it presents, in order: HTML, and the places for answers."""

    def within(element: Element) -> Iterator[str | Element]:
        for child in element:
            if child.tag == "material":
                yield html_of(child)
            else:
                yield from [child] if child.tag in _RESPONSES else within(child)

    for presentation in () if item is None else item.findall("presentation"):
        yield from within(presentation)


def prompt_of(response: Element) -> str:
    return "".join(map(html_of, response.findall("material")))


def labels_of(response: Element) -> dict[str, str]:
    """The HTML of each option, by its id. A box to type in has none."""
    if response.find(".//render_fib") is not None:
        return {}
    return {id_of(label): html_of(label) for label in response.iter("response_label")}


def html_of(element: Element) -> str:
    pieces = []
    for part in element.iter():
        if part.tag in ("mattext", "matemtext", "mat_formattedtext"):
            is_html = (
                "html" in part.get("texttype", "") or part.tag == "mat_formattedtext" or len(part)
            )
            escaped = html.escape(part.text or "", quote=False).strip("\n").replace("\n", "<br>")
            pieces.append(contents(part) if is_html else escaped)
        elif part.tag == "matimage":
            address = (
                part.get("uri") or f"data:image/any;base64,{''.join((part.text or '').split())}"
            )
            pieces.append(f'<img src="{html.escape(address)}">')
        elif part.tag == "matbreak":
            pieces.append("<br>")
    return "".join(pieces)
