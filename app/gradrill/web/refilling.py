"""What is done to the forms of every page: each gets a key, and a refused one what was typed."""

import re
import secrets
from collections import defaultdict
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from starlette.datastructures import FormData

ADDED = KEY, CONFIRMATION, BACK = "_key", "_confirm", "_back"
DECLINED = "no"  # in place of a confirmation

_OPENING = re.compile(r"""<form\b[^<>]*\smethod=["']?post\b[^>]*>""", re.IGNORECASE)
_UP_TO_ITS_END = re.compile(rf"{_OPENING.pattern}.*?(?=</form>)", re.IGNORECASE | re.DOTALL)
_KEY = re.compile(r"[\w-]{22}(?:\.(\d{1,9}))?", re.ASCII)
_PASSWORD = re.compile(r"password|^current$")
_NOT_TYPED = ("hidden", "password", "file", "submit", "button")


@dataclass(frozen=True)
class Field:
    name: str
    text: str  # of a file, its name
    is_file: bool = False

    @property
    def is_password(self) -> bool:
        return bool(_PASSWORD.search(self.name))


@dataclass(frozen=True)
class Sent:
    """A form as it was posted. One from a script has no key."""

    fields: list[Field]
    key: str = ""
    seen: int | None = None  # the number of the last edit before its page was read
    confirmation: str = ""
    back: str = ""  # the page that it was first on

    @classmethod
    def of(cls, form: FormData) -> Self:
        fields = [
            Field(name, value)
            if isinstance(value, str)
            else Field(name, value.filename or "", True)
            for name, value in form.multi_items()
            if name not in ADDED
        ]
        key = _KEY.fullmatch(str(form.get(KEY, "")))
        seen = int(key[1]) if key and key[1] else None
        confirmation, back = str(form.get(CONFIRMATION, "")), str(form.get(BACK, ""))
        return cls(fields, key[0] if key else "", seen, confirmation, back * is_local(back))

    @property
    def typed(self) -> list[Field]:
        """What would be a loss, and may be shown again."""
        return [f for f in self.fields if f.text and not f.is_file and not f.is_password]


def is_local(path: str) -> bool:
    """A link to one of our pages must not be able to send anyone to another site."""
    return bool(re.fullmatch(r"(/[\w-]+)+", path))


def with_keys(html: str, seen: int | None, same: str = "") -> str:
    """Each form gets a new key, unless it is to have the `same` as before."""

    def keyed(form: re.Match[str]) -> str:
        key = same or secrets.token_urlsafe(16) + ("" if seen is None else f".{seen}")
        return f'{form[0]}<input type="hidden" name="{KEY}" value="{key}">'  # last, for the styles

    return _UP_TO_ITS_END.sub(keyed, html)


def refilled(html: str, path: str, sent: Sent) -> str | None:
    """None if the page no longer has the form that was posted to this path."""
    texts = defaultdict(list)
    for field in sent.fields:
        texts[field.name].append(field.text)
    found = []
    for opening in _OPENING.finditer(html):
        action = re.search(r'\saction="([^"]*)"', opening[0])
        if not action or unquote(urlsplit(action[1]).path) == path:
            start, end = opening.start(), html.find("</form>", opening.end()) + len("</form>")
            form = BeautifulSoup(html[start:end], "html.parser")
            controls = form.select("[name]")
            shared = len({control["name"] for control in controls} & texts.keys())
            hidden = form.select("input[type=hidden][name]")
            agreeing = sum(c.get("value", "") in texts.get(str(c["name"]), ()) for c in hidden)
            found.append(((shared, agreeing), start, end, form, controls))
    if not found:
        return None
    _, start, end, form, controls = max(found, key=lambda candidate: candidate[0])
    for control in controls:
        _refill(control, texts[str(control["name"])])
    return _opened(html[:start]) + str(form) + html[end:]


def _refill(control: Tag, texts: list[str]) -> None:
    """Boxes that share a name take its texts in turn."""
    kind = control.get("type")
    if control.name == "button" or kind in _NOT_TYPED or control.has_attr("disabled"):
        return
    if kind in ("checkbox", "radio"):
        _set(control, "checked", control.get("value", "on") in texts)
    elif control.name == "select" and (texts or control.has_attr("multiple")):
        chosen = texts if control.has_attr("multiple") else [texts.pop(0)]
        for option in control.select("option"):
            _set(option, "selected", option.get("value", option.text) in chosen)
    elif control.name == "textarea" and texts:
        control.string = f"\n{texts.pop(0)}"  # a browser drops the first line break
    elif control.name == "input" and texts:
        control["value"] = texts.pop(0)
        control.attrs.pop("data-local-zone", None)  # or a script would type over it


def _set(tag: Tag, attribute: str, is_on: bool) -> None:
    tag.attrs.pop(attribute, None)
    if is_on:
        tag[attribute] = ""


def _opened(html: str) -> str:
    """Unfolds each `details` that is still open at the end of this text."""
    around: list[int] = []
    for tag in re.finditer(r"</?details\b", html):
        around = around[:-1] if "/" in tag[0] else [*around, tag.end()]
    for place in reversed(around):
        html = f"{html[:place]} open{html[place:]}"
    return html
