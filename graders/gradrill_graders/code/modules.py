"""An answer in several files. It is kept as one text, in which a comment starts each file."""

import ast
import builtins
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any

from gradrill_graders.code.cells import files_in
from gradrill_graders.code.names import ANY
from gradrill_graders.code.needs import Needs, needs_of
from gradrill_graders.code.statements import Statement

_Files = dict[str, list[Statement]]  # by module


def in_import_order(statements: list[Statement]) -> list[Statement]:
    """Each file comes after those that it imports. In a cycle, `from` has the last word."""
    files = _by_module(statements)
    if len(files) > 1:
        files = _after_imports(
            _after_imports(files, (ast.Import, ast.ImportFrom)), (ast.ImportFrom,)
        )
    return [statement for own in files.values() for statement in own]


def _after_imports(files: _Files, kinds: tuple[type, ...]) -> _Files:
    ordered: _Files = {}
    waiting, seen = list(reversed(files)), set[str]()
    while waiting:
        if (module := waiting[-1]) in seen:
            ordered[waiting.pop()] = files[module]
            continue
        seen.add(module)
        imports = (
            s for s in files[module] if s.names.imported and isinstance(s.tree, (*kinds, ast.Try))
        )
        waiting += sorted(
            {name for s in imports for name in s.names.packages} & files.keys() - seen
        )
    return ordered


def homes_of(
    asked: Collection[str], statements: Sequence[Statement], usual: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The module that has each name: its `usual` one, or failing that the last to define it."""
    homes = {}
    for name in asked:
        setting = [statement for statement in statements if name in statement.names.now.sets]
        ranked = sorted(
            setting, key=lambda s: (s.module == (usual or {}).get(name), name in s.names.defines)
        )
        homes[name] = ranked[-1].module if ranked else ""
    return homes


def needs_across(homes: Mapping[str, str], statements: Sequence[Statement]) -> Needs:
    """What these names need in their own files, and what that needs in the others."""
    files = _by_module(statements)
    if len(files) < 2:
        return needs_of(homes, statements)
    wanted = {module: {n for n, home in homes.items() if home == module} for module in files}
    found: dict[str, Needs] = {}
    waiting = {module for module in files if wanted[module]}
    while waiting:
        module = waiting.pop()
        needs = found[module] = needs_of(wanted[module], files[module])
        taken = _names_taken(needs.statements)
        for other in {name for s in needs.statements for name in s.names.packages} & files.keys():
            has = {name for statement in files[other] for name in statement.names.now.sets}
            if other not in found or (taken & has) - wanted[other]:
                wanted[other] |= taken & has
                waiting.add(other)
    whole = Needs()
    for needs in (found[module] for module in files if module in found):
        whole.statements |= needs.statements
        whole.sure |= needs.sure
        whole.trials |= needs.trials
        whole.called |= needs.called
    return whole


def _by_module(statements: Sequence[Statement]) -> _Files:
    files: _Files = {}
    for statement in statements:
        files.setdefault(statement.module, []).append(statement)
    return files


def _names_taken(statements: Collection[Statement]) -> set[str]:
    """Those that the statements may take from another file."""
    nodes = [node for s in statements if s.tree for node in ast.walk(s.tree)]
    taken = {node.name for node in nodes if isinstance(node, ast.alias)}
    taken |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    if ANY in taken:
        taken |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return taken


@lru_cache(maxsize=512)
def namespace_of(source: str) -> dict[str, Any]:
    """Runs an author's program here, and gives the names in all of its files."""
    texts = {name.removesuffix(".py"): text for name, text in files_in(source).items()}
    modules: dict[str, ModuleType] = {}

    def import_(name: str, *arguments: Any, **options: Any) -> ModuleType:
        if name not in texts:
            return __import__(name, *arguments, **options)
        if name not in modules:
            modules[name] = ModuleType(name or "builtins")
            sys.modules.setdefault(name or "builtins", modules[name])  # where a dataclass looks
            vars(modules[name])["__builtins__"] = vars(builtins) | {"__import__": import_}
            exec(texts[name], vars(modules[name]))
        return modules[name]

    return {name: value for file in texts for name, value in vars(import_(file)).items()}
