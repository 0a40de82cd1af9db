"""Where the pictures in a quiz's text come from. None is ever fetched from another site."""

import base64
import binascii
import html
import re
from collections.abc import Callable
from urllib.parse import unquote, unquote_to_bytes

from bs4 import Tag

_DATA = re.compile(r"data:image/[\w.+-]+(?:;charset=[\w-]+)?;base64,((?:[\w+/=%\r\n]|&#1[03];)+)")

# Gives the bytes of a file that came with the quiz, by the address that its text has for it.
Fetch = Callable[[str], bytes | None]


class Sources:
    """Of the pictures in one text."""

    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self._embedded: dict[str, str] = {}

    def set_aside(self, text: str) -> str:
        """It without its embedded pictures, which would make every later step slow."""

        def address(data: re.Match[str]) -> str:
            self._embedded[name := f"embedded:{len(self._embedded)}"] = data[1]
            return name

        return _DATA.sub(address, text)

    def bytes_at(self, address: str) -> bytes | None:
        if held := self._embedded.get(address):
            return decoded(unquote(html.unescape(held)))
        if address.startswith("data:"):
            return unquote_to_bytes(address.partition(",")[2])
        return self._fetch(address)


def decoded(text: str) -> bytes | None:
    """From base 64."""
    try:
        return base64.b64decode(text.encode() + b"==")
    except binascii.Error:
        return None


def equation_in(image: Tag) -> str:
    """Canvas shows maths as a picture, whose address has the LaTeX, encoded twice."""
    if latex := image.get("data-equation-content"):
        return str(latex)
    found = re.search(r"/equation_images/([^?]+)", str(image.get("src")))
    return unquote(unquote(found[1])) if found else ""


def file_name(address: str) -> str:
    if re.match("embedded:|data:", address):
        return "that is embedded in it"
    return (
        " ".join(unquote(re.split("[?#]", address)[0].rpartition("/")[2]).split())[:80]
        or "that it names"
    )
