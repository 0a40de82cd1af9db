"""The sets of values of Canvas's formula questions, each of which is stored with its answer."""

from contextlib import suppress
from xml.etree.ElementTree import Element

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.calculated import Given, Table
from gradrill.catalogue.quizzes.documents import text_at
from gradrill.catalogue.quizzes.formulas import CANVAS, Undefined, Values, formula
from gradrill.catalogue.quizzes.omissions import LeftOut, number_in

_STORED = "\0answer"  # among a calculated question's variables, none of which can have this name


def rows_of(calculation: Element) -> list[Given]:
    rows = [
        {var.get("name", ""): var.text or "" for var in found.iter("var") if var.get("name")}
        | {_STORED: text_at(found, "answer")}
        for found in calculation.iter("var_set")
    ]
    rows = [row for row in rows if row.keys() == rows[0].keys() and all(row.values())]
    if not rows:
        raise LeftOut("It has no sets of values. Generate them in Canvas, and export it again.")
    return list(rows)


def key_of(calculation: Element, table: Table) -> o.Number:
    steps = [(step.text or "").strip() for step in calculation.iter("formula")]
    key = table.number("answer", lambda values: values[_STORED], "; ".join(steps))
    given = calculation.find("answer_tolerance")
    text = "" if given is None else (given.text or "").strip()
    tolerance = abs(number_in(text.removesuffix("%") or "0"))
    if text.endswith("%") or (given is not None and given.get("margin_type") == "percent"):
        if 0 < tolerance < 100:
            return o.Number([o.Value(key, relative=tolerance / 100)])
        margin = table.number("margin", lambda values: abs(values[_STORED]) * tolerance / 100)
        return o.Number([o.Value(key, margin)])
    # The stored answer is rounded, and one that is rounded less must be right too.
    places = next((f.get("decimal_places", "") for f in calculation.iter("formulas")), "")
    unit = 10.0 ** -int(places[:2]) if places.isdecimal() else 0

    def unrounded(values: Values) -> float:
        with suppress(LeftOut, Undefined):
            if abs((exact := _worked(steps, values)) - values[_STORED]) <= unit * 0.5001:
                return exact
        return values[_STORED]

    def gap(values: Values) -> float:
        return float(f"{abs(unrounded(values) - values[_STORED]):.6g}")

    values = [o.Value(key, tolerance)]
    if any(gap(row) > tolerance for row in table.values):
        values.append(o.Value(table.number("unrounded", unrounded), table.number("margin", gap)))
    return o.Number(values)


def _worked(steps: list[str], values: Values) -> float:
    """Each step may name its result, for those that follow."""
    known, result = dict(values), values[_STORED]
    for step in steps[:20]:
        name, _, source = step.rpartition("=")
        result = known[name.strip()] = formula(source, CANVAS)(known)
    return result
