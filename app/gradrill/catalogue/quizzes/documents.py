"""Opens the text and the XML of a quiz file."""

import re
from xml.etree.ElementTree import Element, ParseError, tostring

from bs4.dammit import EncodingDetector, UnicodeDammit
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from gradrill.base.errors import Invalid

GUESSED = "cp1252"
_DOCTYPE = re.compile(r"<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]\s*)?>")
_FORBIDDEN_IN_XML = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")  # Moodle exports them as pasted


def text_of(data: bytes) -> tuple[str, str]:
    """The text, and its encoding."""
    declared = EncodingDetector.find_declared_encoding(data[:200])
    read = UnicodeDammit(data, user_encodings=["utf-8", *filter(None, [declared]), GUESSED])
    return read.unicode_markup or "", read.original_encoding or ""


def root_of(text: str, name: str = "The file") -> Element:
    """Its tags have no namespaces. Nothing that it declares is expanded or fetched."""
    xml = _FORBIDDEN_IN_XML.sub(" ", text.lstrip())
    doctype = _DOCTYPE.search(xml, 0, 20_000)
    if doctype and "<!ENTITY" not in doctype[0] and not re.search(r"<\w", xml[: doctype.start()]):
        xml = xml.replace(doctype[0], "\n" * doctype[0].count("\n"), 1)
    try:
        root: Element = fromstring(xml, forbid_dtd=True)
    except DefusedXmlException:
        raise Invalid(f"{name} declares XML entities, which are not safe to read.") from None
    except ParseError as error:
        cause, line = str(error).partition(":")[0], error.position[0]
        line += text[: len(text) - len(text.lstrip())].count("\n")
        cause = "it ends too soon" if re.match("no element found|unclosed", cause) else cause
        raise Invalid(
            f"{name} is damaged at line {line}: {cause}. Export it again.", line=line
        ) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_at(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def contents(element: Element | None) -> str:
    """HTML, which should have been escaped, but may have been written as elements."""
    if element is None:
        return ""
    return (element.text or "") + "".join(tostring(child, encoding="unicode") for child in element)
