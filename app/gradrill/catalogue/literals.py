"""Lays out Python calls and literals as a person would. Text only ever becomes a string."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import indent

WIDTH = 100
_STEP = "    "


@dataclass(frozen=True)
class Name:
    """One of our own, which is written as it is."""

    name: str


class Passage(str):
    """Text whose reader takes off its indentation, so that it can be written as a block."""


class Call:
    """Options that are None are left out."""

    def __init__(self, function: str, /, *arguments: object, **options: object) -> None:
        self.function = function
        self.entries = [("", argument) for argument in arguments]
        self.entries += [(f"{name}=", v) for name, v in options.items() if v is not None]


def statement(lead: str, value: object, depth: int = 0) -> str:
    """Such as `lead` = "x = ", indented `depth` times."""
    return _laid_out(lead, value, _STEP * depth)


def comment(text: str) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in text).split()
    return "\n".join(f"# {line}".rstrip() for line in _lines(" ".join(words), WIDTH - 2))


def functions_in(value: object) -> Iterator[str]:
    if isinstance(value, Call):
        yield value.function.partition(".")[0]
    if nested := _nested(value):
        for _, entry in nested[1]:
            yield from functions_in(entry)


def _laid_out(lead: str, value: object, margin: str) -> str:
    flat, inner = f"{margin}{lead}{_flat(value)}", margin + _STEP
    if isinstance(value, Passage) and "\n" in value and _is_plain(value.replace("\n", " "), '"""'):
        raw = "r" * ("\\" in value)
        return f'{margin}{lead}{raw}"""\n{indent(value, margin)}\n{margin}"""'
    if len(flat) < WIDTH and not _has_block(value):
        return flat
    if nested := _nested(value):
        opening, entries, closing = nested
        lines = [f"{_laid_out(name, entry, inner)}," for name, entry in entries]
        return "\n".join([f"{margin}{lead}{opening}", *lines, f"{margin}{closing}"])
    if not isinstance(value, str):
        return flat
    rows = [_string(line) for line in _lines(_text(value), WIDTH - len(inner) - 4)]
    if lead:
        return "\n".join([f"{margin}{lead}(", *(inner + row for row in rows), f"{margin})"])
    return "\n".join(margin + row for row in rows)


def _has_block(value: object) -> bool:
    if nested := _nested(value):
        return any(_has_block(entry) for _, entry in nested[1])
    return isinstance(value, Passage) and "\n" in value


def _nested(value: object) -> tuple[str, list[tuple[str, object]], str] | None:
    match value:
        case Call():
            return f"{value.function}(", value.entries, ")"
        case list() | tuple():
            return "[", [("", entry) for entry in value], "]"
        case Mapping():
            return "{", [(f"{_string(key)}: ", entry) for key, entry in value.items()], "}"
    return None


def _flat(value: object) -> str:
    if nested := _nested(value):
        opening, entries, closing = nested
        return opening + ", ".join(name + _flat(entry) for name, entry in entries) + closing
    match value:
        case Name():
            return value.name
        case str():
            return _string(_text(value))
        case bool() | int():
            return repr(value)
        case float():
            return repr(value).removesuffix(".0") if value else "0"
    raise TypeError(value)


def _text(text: str) -> str:
    """A passage's first line counts towards its indentation only if it starts on a new one."""
    return f"\n{text}" if isinstance(text, Passage) and "\n" in text else text


def _lines(text: str, width: int) -> list[str]:
    """They join up to give the text. Each ends at a space or at a line's end."""
    lines = [""]
    for word in re.findall(r"[^ \n]+ *|\n+| +", text):
        is_full = len(lines[-1] + word) > width or lines[-1].endswith("\n")
        # A raw string cannot hold a line's end.
        if lines[-1] and (is_full or (word[0] == "\n" and "\\" in lines[-1])):
            lines.append("")
        lines[-1] += word
    return lines


def _string(text: str) -> str:
    for quote in "\"'":
        if _is_plain(text, quote) and not text.endswith("\\"):
            return "r" * ("\\" in text) + quote + text + quote
    escaped = (r"\"" if letter == '"' else repr(letter)[1:-1] for letter in text)
    return f'"{"".join(escaped)}"'


def _is_plain(text: str, quote: str) -> bool:
    return text.isprintable() and quote not in text
