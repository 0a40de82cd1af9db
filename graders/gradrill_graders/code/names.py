"""What a statement does with the file's global names, as far as can be told without running it."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

# Stands for whatever names a star import or `exec` may set.
ANY = "*"

_IMPORTERS = {"import_module", "__import__", "exec"}


@dataclass
class Effects:
    reads: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)  # `x = ...`, or any other binding
    fills: set[str] = field(default_factory=set)  # `x[i] = ...`
    touches: set[str] = field(default_factory=set)  # `x.append(...)`, `x.size = ...`
    hands: set[tuple[str, str]] = field(default_factory=set)  # `f(x)`, with the result unused

    @property
    def changes(self) -> set[str]:
        return self.sets | self.fills | self.touches

    def include(self, other: "Effects", *, but: set[str]) -> None:
        self.reads |= other.reads - but
        self.calls |= other.calls - but
        self.sets |= other.sets - but
        self.fills |= other.fills - but
        self.touches |= other.touches - but
        self.hands |= {pair for pair in other.hands if but.isdisjoint(pair)}


@dataclass
class Names:
    now: Effects = field(default_factory=Effects)  # as the statement runs
    later: Effects = field(default_factory=Effects)  # when a function that it defines is called
    replaces: set[str] = field(default_factory=set)  # set for certain, whatever they were
    defines: set[str] = field(default_factory=set)  # set by `def` or `class`
    imported: set[str] = field(default_factory=set)  # set by `import`
    packages: set[str] = field(default_factory=set)  # imported, now or later
    aliases: dict[str, str] = field(default_factory=dict)  # `row = table[0]`, `for row in table`
    declared: set[str] = field(default_factory=set)  # as `global`
    changes_arguments: bool = False
    returns: bool = False


def names_in(statement: ast.stmt) -> Names:
    names = _scope([statement])
    match statement:
        case ast.Import([ast.alias(module, None)]) if "." in module:
            pass  # it adds to its package
        case ast.Assign() | ast.AnnAssign() | ast.Import() | ast.ImportFrom():
            names.replaces = names.now.sets
        case ast.FunctionDef(name) | ast.ClassDef(name):
            names.replaces = {name}
    return names


def guessed_names(broken: str) -> Names:
    """What text that is not Python was meant to set."""
    names = Names(returns=bool(re.search(r"^\s*return\b", broken, re.MULTILINE)))
    if definition := re.search(r"^\s*(?:def|class)\s+(\w+)", broken, re.MULTILINE):
        names.now.sets = names.defines = {definition[1]}
    elif re.match(r"\s*(import|from)\s", broken):
        names.now.sets = set(re.findall(r"\w+", broken.rpartition("import")[2]))
    else:
        for line in broken.split("\n"):
            if target := re.match(r"\s*(\w+)\s*(?:(=)|\[.*=|\.\w+\()", line):
                (names.now.sets if target[2] else names.now.touches).add(target[1])
    return names


def _scope(nodes: Sequence[ast.AST]) -> Names:
    """Visits in the order that Python evaluates, and with no recursion into long expressions."""
    names, waiting = Names(), list(reversed(nodes))
    now = names.now
    while waiting:
        node = waiting.pop()
        if type(node) is ast.Name:
            if type(node.ctx) is not ast.Load:
                now.sets.add(node.id)
            elif node.id not in now.sets:
                now.reads.add(node.id)
        elif type(node) is ast.BinOp:  # most of what is left, and `_visit` is slow to pass it by
            waiting += node.right, node.left
        elif type(node) is not ast.Constant:
            waiting += reversed(_visit(node, names))
    return names


def _visit(node: ast.AST, names: Names) -> Sequence[ast.AST]:
    """Notes what the node itself does, and gives what is left to visit."""
    now = names.now
    match node:
        case ast.Attribute(owner, _, context) | ast.Subscript(owner, _, context):
            if not isinstance(context, ast.Load):
                is_entry = isinstance(node, ast.Subscript) and not _is_text(node.slice)
                (now.fills if is_entry else now.touches).update(_root(owner))
            return [owner, node.slice] if isinstance(node, ast.Subscript) else [owner]
        case ast.Call(function, arguments, keywords):
            _note_call(function, arguments, names)
            return [function, *arguments, *(keyword.value for keyword in keywords)]
        case ast.Tuple(items) | ast.List(items):
            return items
        case ast.Assign(targets, value):
            _note_alias(targets[0], value, names)
            return [value, *targets]
        case ast.AugAssign(target, _, value):
            return [*(ast.Name(name, ast.Load()) for name in _root(target)), value, target]
        case ast.AnnAssign(target, _, value):  # annotations are never evaluated
            return [value, target] if value else []
        case ast.NamedExpr(target, value):
            return [value, target]
        case ast.For(target, items, body, otherwise):
            _note_alias(target, items, names)
            return [items, target, *body, *otherwise]
        case ast.comprehension(target, items, conditions):
            return [items, target, *conditions]
        case ast.Expr(ast.Call(function, arguments, keywords)):
            _note_effect(function, [*arguments, *(keyword.value for keyword in keywords)], now)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return _note_definition(node, names)
        case ast.Lambda(parameters, result):
            return _note_function(parameters, [result], names)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            parts = sorted(ast.iter_child_nodes(node), key=lambda part: isinstance(part, ast.expr))
            _note_block(parts, names)
            return []
        case ast.Import() | ast.ImportFrom():
            _note_import(node, names)
        case ast.Global(declared):
            names.declared.update(declared)
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            now.sets.add(name)
        case ast.Return():
            names.returns = True
    return [child for child in ast.iter_child_nodes(node) if child._fields]


def _note_alias(target: ast.expr, value: ast.expr, names: Names) -> None:
    if isinstance(target, ast.Name):
        names.aliases.update((target.id, original) for original in _root(value))


def _note_call(function: ast.expr, arguments: list[ast.expr], names: Names) -> None:
    if isinstance(function, ast.Name):
        names.now.calls.add(function.id)
        if function.id == "exec":
            names.now.sets.add(ANY)
    called = getattr(function, "id", None) or getattr(function, "attr", None)
    if called in _IMPORTERS and arguments and _is_text(arguments[0]):
        names.packages.update(re.findall(r"\w+", ast.literal_eval(arguments[0])))


def _note_effect(function: ast.expr, arguments: Sequence[ast.expr], now: Effects) -> None:
    """A call whose result goes unused is there to change something."""
    if isinstance(function, ast.Name):
        now.hands.update((function.id, name) for given in arguments for name in _root(given))
    else:
        now.touches.update(_root(function))


def _note_definition(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, names: Names
) -> Sequence[ast.AST]:
    names.defines.add(node.name)
    for decorator in node.decorator_list:  # which may file the function away somewhere
        function = decorator.func if isinstance(decorator, ast.Call) else decorator
        _note_call(function, [], names)
        _note_effect(function, [], names.now)
    if isinstance(node, ast.ClassDef):
        _note_block(node.body, names)
        first: Sequence[ast.AST] = [*node.bases, *node.keywords]
    else:
        first = _note_function(node.args, node.body, names)
    return [*node.decorator_list, *first, ast.Name(node.name, ast.Store())]


def _note_function(
    parameters: ast.arguments, body: Sequence[ast.AST], names: Names
) -> Sequence[ast.AST]:
    inner = _scope(body)
    given = {node.arg for node in ast.iter_child_nodes(parameters) if isinstance(node, ast.arg)}
    local = (given | inner.now.sets) - inner.declared
    names.later.include(inner.now, but=local)
    names.later.include(inner.later, but=local)
    names.packages |= inner.packages
    names.changes_arguments |= not given.isdisjoint(inner.now.fills | inner.now.touches)
    return [*parameters.defaults, *filter(None, parameters.kw_defaults)]


def _note_block(nodes: Sequence[ast.AST], names: Names) -> None:
    """A class body or a comprehension: it runs at once, and keeps what it sets to itself."""
    inner = _scope(nodes)
    names.now.reads |= inner.now.reads - names.now.sets
    names.now.include(inner.now, but=inner.now.sets | names.now.sets)
    names.later.include(inner.later, but=set())
    names.packages |= inner.packages


def _note_import(node: ast.Import | ast.ImportFrom, names: Names) -> None:
    bound = {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    names.now.sets |= bound
    names.imported |= bound
    modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
    for module in modules or [alias.name for alias in node.names]:
        names.packages.add(module.partition(".")[0])


def _root(node: ast.expr) -> Iterable[str]:
    """The `x` of `x.a[i]`, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
