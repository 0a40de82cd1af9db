"""Which files can be shown in a problem's text, and the addresses at which they are."""

import re
from collections.abc import Mapping
from xml.parsers import expat

from gradrill_graders.files.naming import TARGET, name_in
from gradrill_graders.jobs import ProblemError

MAX_BYTES = 10 * 10**6
RULE = (
    "A picture is a PNG, JPEG, GIF, WebP or BMP file, or an SVG file with no script, of up to "
    f"{MAX_BYTES // 10**6} MB."
)
ADDRESS = re.compile(r"/api/v1/files/([0-9a-f]{64})")
SUFFIXES = {
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/bmp": ".bmp",
    "image/svg+xml": ".svg",
}

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n....IHDR",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM.{12}[\x0c-\x7c]\0\0\0",
}
_SVG = "http://www.w3.org/2000/svg svg"
_RUNNING_ELEMENTS = {"script", "iframe", "embed", "object"}
_CODE_OR_TARGET = re.compile(rf"\\.|(`+)(?s:.*?)(?<!`)\1(?!`)|{TARGET}")


def address(digest: str) -> str:
    """It has no name in it, which might give the answer away."""
    return f"/api/v1/files/{digest}"


def addressed(text: str, addresses: Mapping[str, str]) -> str:
    """The Markdown, with its links and pictures leading to these files' addresses."""

    def replacement(found: re.Match[str]) -> str:
        known = found[2] and addresses.get(name_in(found[2]))
        return f"]({known}" if known else found[0]

    return _CODE_OR_TARGET.sub(replacement, text) if addresses else text


def media_type(content: bytes) -> str:
    """By what is in the file, whatever it is called. Raises if it cannot be shown."""
    if len(content) <= MAX_BYTES:
        for kind, signature in _SIGNATURES.items():
            if re.match(signature, content, re.DOTALL):
                return kind
        if _is_still_svg(content):
            return "image/svg+xml"
    raise ProblemError(RULE)


def _is_still_svg(content: bytes) -> bool:
    """A page never runs a picture's script, but a copy that a student has saved could."""
    elements: list[str] = []
    references = content.count(b"&")

    def start(element: str, attributes: dict[str, str]) -> None:
        elements.append(element)
        if elements[0] != _SVG or element.split()[-1].lower() in _RUNNING_ELEMENTS:
            raise ValueError(element)
        for name, value in attributes.items():
            if name.lower().startswith("on") or "javascript:" in "".join(value.lower().split()):
                raise ValueError(name)

    def entity(_: str, __: bool, value: str | None, *___: str | None) -> None:
        # Drawing programs use a few short ones. Others could make a small file vast.
        if value is None or "&" in value or len(value) * references > MAX_BYTES:
            raise ValueError(value)

    def default_attribute(*declared: object) -> None:
        raise ValueError(declared)

    def instruction(target: str, _: str) -> None:
        if target == "xml-stylesheet":  # which could turn it into a page
            raise ValueError(target)

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EntityDeclHandler = start, entity
    parser.ProcessingInstructionHandler, parser.AttlistDeclHandler = instruction, default_attribute
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return True
