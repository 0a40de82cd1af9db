"""Puts a problem file back into the form that would write it. The file is parsed, and never run."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from inspect import cleandoc
from typing import Any

from gradrill.base.errors import Invalid
from gradrill.web.question_form.typed import Typed

_OF_OTHER_FILES = (SyntaxError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: list[Any]
    options: dict[Any, Any]


def reopened(source: str) -> Typed | None:
    """None unless the form gives back this very file, so that saving it can lose nothing."""
    with suppress(Invalid, RecursionError, MemoryError, *_OF_OTHER_FILES):
        typed = _read(source)
        if typed.source() == source:
            return typed
    return None


def _read(source: str) -> Typed:
    module: Any = ast.parse(source)
    *_, declaration, ask = module.body
    problem, answer, question = (_plain(each.value) for each in (declaration, *ask.body))
    background, (part,) = question.arguments
    passages = {
        "background": background,
        "question": part.arguments[0],
        "hint": question.options.get("hints", [""])[0],
        "solution": question.options.get("solution", ""),
    }
    fields, rows = _answer(answer)
    fields = problem.options | fields | {name: cleandoc(text) for name, text in passages.items()}
    fields |= {"title": problem.arguments[0], "marks": part.options.get("marks", 1)}
    fields |= {f"{name}.{n}": value for n, row in enumerate(rows) for name, value in row.items()}
    return Typed.of(
        (name, str(value).replace("\N{WORD JOINER}", ""))
        for name, value in fields.items()
        if value is not None and value is not False
    )


def _plain(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name(name), arguments, options):
            named = {option.arg: _plain(option.value) for option in options}
            return _Call(name, list(map(_plain, arguments)), named)
        case ast.List(entries):
            return list(map(_plain, entries))
        case ast.Name():
            return None
    return ast.literal_eval(node)


def _answer(answer: _Call) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    (key, *more), options = answer.arguments, answer.options
    match answer.name:
        case "Choice":
            rows = [
                dict(zip(("text", "feedback"), each.arguments, strict=False))
                | {"right": each.name == "true", "last": each.options.get("last")}
                for each in key
            ]
            return options | {"kind": "choice", "ordered": "shuffle" in options}, rows
        case "TrueFalse":
            return options | {"kind": "true-false", "holds": str(key).lower()}, []
        case "Number":
            return {"kind": "number", "key": key} | _tolerance(options), []
        case "Expression":
            return {"kind": "formula", "key": key}, [_symbol(*each) for each in more[0].items()]
        case "Text":
            return options | {"kind": "text", "key": "\n".join(answer.arguments)}, []
        case "Matching":
            pairs = [dict(zip(("text", "match"), pair.arguments, strict=True)) for pair in key]
            distractors = [{"match": text} for text in options.get("distractors", ())]
            return {"kind": "matching"}, pairs + distractors
        case "Prose":
            points = [{"text": point.arguments[0]} | point.options for point in more[0]]
            return {"kind": "prose", "key": cleandoc(key)}, points
    raise ValueError(answer.name)


def _tolerance(options: dict[str, Any]) -> dict[str, Any]:
    if "absolute" in options:
        return {"rule": "absolute", "tolerance": options["absolute"]}
    if "tolerance" in options:
        percent = (Decimal(repr(options["tolerance"])) * 100).normalize()
        return {"rule": "percent", "tolerance": f"{percent:f}"}
    return {"rule": "exact"} if "exact" in options else {}


def _symbol(name: str, declared: str | list[str | int]) -> dict[str, Any]:
    if isinstance(declared, str):
        return {"name": name, "domain": declared}
    return {"name": name, "domain": "array", "sizes": ", ".join(map(str, declared))}
