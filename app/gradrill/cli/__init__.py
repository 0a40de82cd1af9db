"""The command line.

A command's module is imported only when that command is run. So `--help` is instant, and grading
from files needs none of the server's libraries.
"""

import ast
from collections import UserDict
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

# Each command's module and function.
_PLACES = {
    "backup": "backup:backup",
    "check": "check:check",
    "demo": "demo:demo",
    "doctor": "doctor:doctor",
    "grade": "grade:grade",
    "grade-class": "grade_class:grade_class",
    "gradescope": "gradescope:gradescope",
    "import": "importing:import_quiz",
    "list": "listing:list_problems",
    "new": "new:new",
    "preview": "preview:preview",
    "pull": "sync:pull",
    "push": "sync:push",
    "regrade": "regrade:regrade",
    "reset-password": "accounts:reset_password",
    "restore": "backup:restore",
    "serve": "serve:serve",
    "start": "start:start",
    "submit": "submit:submit",
    "token": "accounts:token",
    "worker": "worker:worker",
}


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return resolve_name(f"gradrill.cli.{self.data[name]}")


class _LazyGroup(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        outlines = [click.Command(name, help=_docstring(at)) for name, at in _PLACES.items()]
        click.Group(commands=outlines).format_commands(ctx, formatter)


def _docstring(place: str) -> str | None:
    """From the source, so that listing the commands imports none of them."""
    module, function = place.split(":")
    tree = ast.parse(Path(__file__).with_name(f"{module}.py").read_bytes())
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    return ast.get_docstring(functions[function])


@click.group(cls=_LazyGroup, commands=_LazyCommands(_PLACES))
@click.version_option(package_name="gradrill")
def main() -> None:
    """Autograded exam practice for machine learning."""
