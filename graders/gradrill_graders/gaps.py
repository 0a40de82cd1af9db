"""How one text answers a part that has several gaps: a line for each, as in "2: ridge"."""

import re
from collections.abc import Collection, Mapping

from gradrill_graders.verdicts import Unreadable

MARKER = re.compile(r"⟦(\d+)⟧")  # where a blank is in its sentence
_LINE = re.compile(r"\s*(\d{1,4})\s*:(.*)")


def marker(id: str) -> str:
    return f"⟦{id}⟧"


def letter(place: int) -> str:
    """What the option at this place, from 0, is called in a list: A to Z, then AA."""
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def split(typed: str, ids: Collection[str]) -> dict[str, str]:
    """What is in each gap that is not empty. Raises Unreadable."""
    given: dict[str, str] = {}
    for line in filter(str.strip, typed.split("\n")):
        found = _LINE.fullmatch(line)
        if not found or found[1] not in ids:
            raise Unreadable(f"Start each line with a number from 1 to {len(ids)} and a colon.")
        if found[1] in given:
            raise Unreadable(f"Number {found[1]} is answered twice.")
        given[found[1]] = found[2].strip()
    return {id: given[id] for id in ids if given.get(id)}


def join(given: Mapping[str, str]) -> str:
    return "\n".join(f"{id}: {text}" for id, text in given.items() if text)
