"""The code that a student's editor starts with, where a problem does not write its own."""

import ast
from collections.abc import Mapping, Sequence
from copy import copy

_Definition = ast.FunctionDef | ast.ClassDef


def starter_from(solution: str, defines: Mapping[str, Sequence[str]]) -> str:
    """The solution's imports, and the signature and docstring of each thing to be defined."""
    try:
        statements = ast.parse(solution).body
    except SyntaxError:  # which the publishing check reports
        statements = []
    imports = [ast.unparse(s) for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
    written = {s.name: ast.unparse(_emptied(s)) for s in statements if isinstance(s, _Definition)}
    outlines = [
        written.get(name, f"def {name}({', '.join(parameters)}):\n    ...")
        for name, parameters in defines.items()
    ]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *outlines])) + "\n"


def _emptied(definition: _Definition) -> _Definition:
    """A class keeps its methods, but for private ones."""
    outline = copy(definition)
    members = definition.body if isinstance(definition, ast.ClassDef) else []
    methods: list[ast.stmt] = [
        _emptied(member)
        for member in members
        if isinstance(member, ast.FunctionDef)
        and (member.name.endswith("__") or not member.name.startswith("_"))
    ]
    docstring = definition.body[:1] if ast.get_docstring(definition) else []
    outline.body = [*docstring, *(methods or [ast.Expr(ast.Constant(...))])]
    return outline
