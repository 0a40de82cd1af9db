"""A calculated question becomes a table of variants, each with its answer worked out already."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.entries import Body
from gradrill.catalogue.quizzes.formulas import Formula, Undefined, Values
from gradrill.catalogue.quizzes.omissions import LeftOut, number_in
from gradrill.catalogue.quizzes.text import Texts

MAX_VARIANTS = 100
_MAX_COLUMNS = 200

# The question's variables, each as it is shown.
Given = Mapping[str, str]
Variant = dict[str, str | float]


class Table:
    """A column for each value that is shown or marked. With one row, that row's values are used."""

    def __init__(self, rows: Sequence[Given], texts: Texts) -> None:
        self.rows, self._texts = rows, texts
        self.remarks: list[str] = []
        self.columns: dict[str, list[str | float | None]] = {}
        self._names: dict[object, str] = {}
        self.values = [{name: number_in(text) for name, text in row.items()} for row in rows]

    def variable(self, name: str) -> str:
        """What to put in its place in a text."""
        word = re.sub(r"\W", "_", name, flags=re.ASCII)
        cells = [row[name].strip().replace(",", ".") for row in self.rows]
        return self._shown(self._column(name, word if word[0].isalpha() else f"v{word}", cells))

    def result(self, text: str, formula: Formula, write: Callable[[float], str]) -> str:
        """What to put in the place of a formula in a text."""
        cells = [None if value is None else write(value) for value in self._worked_out(formula)]
        return self._shown(self._column(("value", *cells), "value", cells, text))

    def number(self, name: str, formula: Formula, text: str = "") -> float | o.Drawn:
        cells = self._worked_out(formula)
        name = self._column((name, *cells), name, cells, text)
        return o.Drawn(name) if len(cells) > 1 else cells[0] or 0.0

    def _worked_out(self, formula: Formula) -> list[float | None]:
        def value(values: Values) -> float | None:
            try:
                return formula(values)
            except Undefined:
                return None

        return list(map(value, self.values))

    def _column(
        self, key: object, name: str, cells: Sequence[str | float | None], text: str = ""
    ) -> str:
        if key not in self._names:
            if len(self.columns) >= _MAX_COLUMNS:
                raise LeftOut(f"It works out over {_MAX_COLUMNS} values.")
            names = (f"{name}_{n}" if n > 1 else name for n in range(1, _MAX_COLUMNS + 2))
            self._names[key] = name = next(free for free in names if free not in self.columns)
            self.columns[name] = list(cells)
            self.remarks += [f"{name} was worked out as {text}"] * bool(text)
        return self._names[key]

    def _shown(self, name: str) -> str:
        only = str(self.columns[name][0])
        return self._texts.lift(f"<<{name}>>" if len(self.rows) > 1 else only)


def calculated(rows: Sequence[Given], texts: Texts, read: Callable[[Table], Body]) -> Body:
    table = Table(rows[:MAX_VARIANTS], texts)
    body = read(table)
    fit: dict[str, tuple[Given, Variant]] = {}  # by what the student sees
    for place, row in enumerate(table.rows):
        cells = {name: column[place] for name, column in table.columns.items()}
        variant = {name: cell for name, cell in cells.items() if cell is not None}
        options = [_filled(option.text, variant) for option in _options(body)]
        right = {text for text, its in zip(options, _options(body), strict=True) if its.credit > 0}
        wrong = {text for text, its in zip(options, _options(body), strict=True) if its.credit <= 0}
        if len(variant) < len(cells) or right & wrong:
            continue
        seen = "\n".join([_filled(body.statement, variant), *options])
        if _key(body, fit.setdefault(seen, (row, variant))[1]) != _key(body, variant):
            raise LeftOut("Its answer depends on a value that its text does not show.")
    if not fit:
        raise LeftOut(
            "For each of its sets of values, a formula has no value or a wrong option is the "
            "same as a right one."
        )
    # Two options of a variant must not read the same. Those of a fixed question are merged.
    variants = [v for _, v in fit.values() if _are_distinct(_options(body), v)]
    if len({_key(body, variant) for variant in variants}) > 1:
        return replace(body, variants=variants, remarks=table.remarks)
    if len(fit) > 1:
        texts.note("It always has its first set of values, as the others give no new answer.")
    return read(Table([next(iter(fit.values()))[0]], texts))


def _options(body: Body) -> Sequence[o.Option]:
    return body.answer.options if isinstance(body.answer, o.Choice) else ()


def _are_distinct(options: Sequence[o.Option], variant: Variant) -> bool:
    return len({_filled(option.text, variant) for option in options}) == len(options)


def _key(body: Body, variant: Variant) -> tuple[str | float, ...]:
    if isinstance(body.answer, o.Number):
        key = body.answer.values[0].number
        return (variant[key.name] if isinstance(key, o.Drawn) else key,)
    return tuple(_filled(option.text, variant) for option in _options(body) if option.credit > 0)


def _filled(text: str, variant: Variant) -> str:
    return re.sub(r"<<(\w+)>>", lambda name: str(variant.get(name[1], "")), text)
