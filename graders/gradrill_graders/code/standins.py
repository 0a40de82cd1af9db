"""A reference that is given by its name alone, and is the model solution's own."""

import ast
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from gradrill_graders.code.modules import namespace_of


def from_solution(name: str, solution: str) -> Callable[..., Any]:
    """The solution is not run unless a result is wanted, so the judge may lack its libraries."""

    def reference(*arguments: Any) -> Any:
        return namespace_of(solution)[name](*arguments)

    definitions = (
        s for s in ast.parse(solution).body if isinstance(s, ast.FunctionDef | ast.ClassDef)
    )
    if not (definition := {found.name: found for found in definitions}.get(name)):
        raise ValueError(f"The solution does not define {name}.")
    reference.__name__ = name
    if isinstance(definition, ast.FunctionDef):
        return _signed(reference, _required(definition))
    methods = {m.name: _required(m) for m in definition.body if isinstance(m, ast.FunctionDef)}
    for method, parameters in methods.items():
        if not method.startswith("_"):  # for the names by which a case shows its arguments
            setattr(reference, method, _signed(lambda: None, parameters))
    return _signed(reference, methods.get("__init__", [])[1:])


def _required(function: ast.FunctionDef) -> list[str]:
    names = [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]
    return names[: len(names) - len(function.args.defaults)]


def _signed(function: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    vars(function)["__signature__"] = Signature(parameters)
    return function
