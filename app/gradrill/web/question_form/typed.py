"""What is typed in the question form, and the outline that it comes to."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal, DecimalException
from typing import cast, get_args

from gradrill.base.errors import Invalid
from gradrill.catalogue import outlines as o
from gradrill.catalogue.writing import source_of, without_placeholders
from gradrill_graders.reports import Difficulty

KINDS = {
    "choice": "Multiple choice",
    "true-false": "True or false",
    "number": "A number",
    "formula": "A formula",
    "text": "A short text",
    "matching": "Matching",
    "prose": "A written answer",
}
DOMAINS = {
    "real": "Any real number",
    "positive": "Positive",
    "negative": "Negative",
    "probability": "Between 0 and 1",
    "integer": "An integer",
    "count": "A positive integer",
    "sign": "+1 or -1",
    "binary": "0 or 1",
    "array": "Vector or matrix",
}
MAX_ROWS = 50
MAX_CHARACTERS = 50_000

_ROW = re.compile(r"(\w+)\.(\d{1,4})")
# Code and escapes, which stay; maths between dollars, unless they are two prices; maths between
# brackets; and a dollar that is left over.
_MATHS = re.compile(
    r"(?s)(?P<kept>(`+)[^`].*?\2|\\[^(\[]|\$\$[^$]+\$\$|\$(?:[^$\\]|\\.)+\$(?!\d))"
    r"|\\\((?P<inline>(?:[^\\]|\\[^()])+)\\\)|\\\[(?P<display>(?:[^\\]|\\[^\[\]])+)\\\]|\$"
)

Fields = dict[str, str]


@dataclass(frozen=True)
class Typed:
    """A row is an option, a symbol, a pair or a point. Its fields are sent as `text.3`."""

    fields: Fields
    rows: list[Fields] = field(default_factory=list)

    @classmethod
    def of(cls, sent: Iterable[tuple[str, object]]) -> "Typed":
        fields: Fields = {}
        rows: dict[int, Fields] = {}
        for name, value in sent:
            if row := _ROW.fullmatch(name):
                rows.setdefault(int(row[2]), {})[row[1]] = _tidy(str(value))
            else:
                fields[name] = _tidy(str(value))
        if fields.get("kind") not in KINDS:
            raise Invalid(f"The kind of question is one of {', '.join(KINDS)}.")
        if len(rows) > MAX_ROWS:
            raise Invalid(f"A question can have {MAX_ROWS} rows.")
        return cls(fields, [rows[number] for number in sorted(rows)])

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def slug(self) -> str:
        """Unless one is given, it is made from the title."""
        title = unicodedata.normalize("NFKD", self["title"]).encode("ascii", "ignore").decode()
        made = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60].strip("-")
        return "-".join(self["slug"].lower().split()) or made

    def source(self) -> str:
        """Raises Invalid, in the form's own words."""
        if (
            sum(len(v) for each in (self.fields, *self.rows) for v in each.values())
            > MAX_CHARACTERS
        ):
            raise Invalid(f"A question can have {MAX_CHARACTERS:,} characters in all.")
        prompt = _markdown(self["question"] or self._needed("background", "the question"))
        answer = self._answer()
        usual = sum(point.marks for point in answer.points) if isinstance(answer, o.Prose) else 1
        if not 0 < (marks := _number(self["marks"] or str(usual), "The marks")) <= 1000:
            raise Invalid("A question is worth more than 0 marks, and at most 1,000.")
        if (minutes := _number(self["minutes"] or "2", "The minutes")) not in range(1, 601):
            raise Invalid("The minutes are a whole number from 1 to 600.")
        if (difficulty := self["difficulty"] or "medium") not in get_args(Difficulty):
            raise Invalid("The difficulty is easy, medium or hard.")
        outline = o.Outline(
            self._line("title", 100) or self._needed("title", "a title"),
            self._line("topic", 100) or self._needed("topic", "a topic"),
            _markdown(self["background"]),
            [o.Part(prompt if self["question"] else "", answer, marks)],
            int(minutes),
            hints=[_markdown(self["hint"])] if self["hint"] else [],
            solution=_markdown(self["solution"]),
            source=self._line("source", 300),
            difficulty=cast(Difficulty, difficulty),
        )
        return source_of(outline)

    def _needed(self, name: str, what: str) -> str:
        if not self[name]:
            raise Invalid(f"Fill in {what}.")
        return self[name]

    def _line(self, name: str, limit: int) -> str:
        if len(self[name]) > limit:
            raise Invalid(f"The {name} can have {limit} characters.")
        return " ".join(self[name].split())

    def _filled(self, what: str, least: int, main: str = "text") -> list[Fields]:
        """Rows that are left empty do not count. A drop-down always has a value."""
        rows = [row for row in self.rows if any(v for n, v in row.items() if n != "domain")]
        if not all(row.get(main) for row in rows):
            raise Invalid(f"Each {what} needs its {main}. Fill it in, or empty its row.")
        if len(rows) < least:
            raise Invalid(f"Fill in at least {least} {what}{'s' * (least > 1)}.")
        return rows

    def _answer(self) -> o.Answer:
        match self["kind"]:
            case "choice":
                return self._choice()
            case "true-false":
                holds = self._needed("holds", "whether it is true") == "true"
                return o.TrueFalse(holds, _markdown(self["right"]), _markdown(self["wrong"]))
            case "number":
                return o.Number([self._value()])
            case "formula":
                return self._formula()
            case "text":
                lines = self._needed("key", "a right answer").split("\n")
                wordings = [o.Wording(line.strip()) for line in lines if line.strip()]
                return o.Text(wordings, case=bool(self["case"]), wildcards=bool(self["wildcards"]))
            case "matching":
                rows = self._filled("row", 2, "match")
                texts = [[_markdown(row.get(n, "")) for n in ("text", "match")] for row in rows]
                pairs = [o.Pair(item, match) for item, match in texts if item]
                return o.Matching(pairs, [match for item, match in texts if not item])
        points = [
            o.Point(_markdown(row["text"]), _number(row.get("marks") or "1", "A point's marks"))
            for row in self._filled("point", 1)
        ]
        return o.Prose(_markdown(self._needed("key", "a model answer")), points)

    def _choice(self) -> o.Choice:
        options = [
            o.Option(
                _markdown(row["text"]),
                1 if row.get("right") else 0,
                _markdown(row.get("feedback", "")),
                bool(row.get("last")),
            )
            for row in self._filled("option", 2)
        ]
        if not (right := sum(option.credit for option in options)):
            raise Invalid("Tick the option that is right.")
        if right > 1 and not self["many"]:
            raise Invalid("Tick only one option as right, or have students tick all that apply.")
        return o.Choice(options, many=bool(self["many"]), shuffle=not self["ordered"])

    def _value(self) -> o.Value:
        key = _number(self._needed("key", "the right answer"), "The right answer")
        if self["rule"] not in ("absolute", "percent"):
            return o.Value(key, absolute=0 if self["rule"] == "exact" else None)
        tolerance = _number(self._needed("tolerance", "the tolerance"), "The tolerance")
        if tolerance < 0 or (self["rule"] == "percent" and tolerance >= 100):
            raise Invalid("A tolerance is at least 0, and a percentage is below 100.")
        if self["rule"] == "absolute":
            return o.Value(key, absolute=tolerance)
        return o.Value(key, relative=float(Decimal(repr(tolerance)) / 100))

    def _formula(self) -> o.Expression:
        symbols: dict[str, str | list[str | int]] = {}
        for row in self._filled("symbol", 0, "name"):
            name, domain = row["name"], row.get("domain") or "real"
            given = row.get("sizes", "") if domain == "array" else ""
            sizes = re.findall(r"[^\s,×()\[\]]+", re.sub(r" (?:by|x) ", " ", given))
            if name in symbols:
                raise Invalid(f"The symbol {name} is listed twice.")
            if domain == "array" and not sizes:
                raise Invalid(f"Give the sizes of {name}: d for a vector, or n, d for a matrix.")
            symbols[name] = [int(s) if s.isdecimal() and len(s) < 9 else s for s in sizes] or domain
        return o.Expression(self._needed("key", "the right answer"), symbols)


def _tidy(text: str) -> str:
    lines = text.expandtabs(4).splitlines()
    shown = (
        "".join(c for c in line if unicodedata.category(c) not in ("Cc", "Cs")) for line in lines
    )
    return "\n".join(line if line.strip() else "" for line in shown).strip()


def _markdown(text: str) -> str:
    # Late, since it brings in all of the marking, which would slow the server's start.
    from gradrill_graders.checking.text import fault_in

    def mended(found: re.Match[str]) -> str:
        if maths := found["inline"] or found["display"]:
            return f"${maths.strip()}$" if found["inline"] else f"$${maths}$$"
        return found["kept"] or r"\$"

    markdown = without_placeholders(_MATHS.sub(mended, text))
    if fault := fault_in(markdown):  # the check would say the same, but of a line of Python
        raise Invalid(": ".join(fault))
    return markdown


def _number(text: str, what: str) -> float:
    top, slash, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    try:
        number = float(Decimal(top) / Decimal(bottom if slash else 1))
    except DecimalException:
        number = math.nan
    if not math.isfinite(number):
        raise Invalid(f"{what} must be a number, such as 2, 0.125 or 1/8.")
    return number
