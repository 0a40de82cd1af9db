"""A Gradescope autograder. It carries this very Gradrill, so that it marks as this one does."""

import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import gradrill
import gradrill_graders
import gradrill_problems
from gradrill.cli.pipeline.manifest import MANIFEST, Entry
from gradrill_graders.files.pinning import files_of, text_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.sandbox.libraries import is_installed, named_in, pip_name

# What grading imports, which is far less than the server does. Each goes as it is installed here.
_NEEDED = ["beautifulsoup4", "cffi", "click", "ipython", "lark", "msgspec", "numpy", "scipy"]
# These need not be installed here, so they go at the versions in constraints.txt.
INSTALLER = "uv==0.14.0"
SANDBOX = {"pyseccomp": "0.1.2"}
TORCH = {
    "torch": "2.13.0",
    "filelock": "4.7.0",
    "fsspec": "2026.9.0",
    "jinja2": "3.1.6",
    "markupsafe": "3.0.4",
    "mpmath": "1.3.0",
    "networkx": "3.6.1",
    "setuptools": "84.2.1",
    "sympy": "1.14.0",
    "typing-extensions": "4.16.0",
}
# An import of it, or a string that lists it among libraries; not a mention in a comment.
_WANTS_TORCH = re.compile(r"""\b(import|from) +torch\b|["']((numpy|scipy)[ ,]+)*torch["', ]""")

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")'; then
  apt-get update && apt-get install -y libseccomp2 python3 python3-venv
fi
python3 -m venv installer
installer/bin/pip install {installer}
# The libraries' versions are those for the Python that made this zip.
installer/bin/uv venv --python {python.major}.{python.minor} venv
# Every submission starts from this image, so whatever is compiled now need not be then.
installer/bin/uv pip install --python venv --no-cache --compile-bytecode --torch-backend cpu \\
  --requirement requirements.txt
venv/bin/python -m compileall -q lib
"""
_RUN = """\
#!/usr/bin/env bash
# Gradescope runs this in /autograder.
mkdir -p results
# This stands only if Gradrill cannot even start.
echo '{"score": 0, "output": "The autograder did not start. It is no fault of yours."}' \\
  > results/results.json
PYTHONPATH="$PWD/source/lib" source/venv/bin/python -P -m gradrill grade source/gradrill.toml \\
  --low-memory --from submission --report gradescope results/results.json
exit 0
"""


def build(target: Path, problems: Sequence[tuple[Entry, str]]) -> None:
    """Each problem is its entry and its source."""
    entries = [
        replace(entry, name=f"problems/{number}/{entry.slug}.py")
        for number, (entry, _) in enumerate(problems, 1)
    ]
    with_torch = any(wants_torch(_with_modules(source)) for _, source in problems)
    named = {name for _, source in problems for name in named_in(_with_modules(source))} - {"torch"}
    allowed = [pip_name(name) for name in named if is_installed(name)]
    versions = SANDBOX | (TORCH if with_torch else {}) | _installed([*_NEEDED, *allowed])
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
        setup = _SETUP.format(installer=INSTALLER, python=sys.version_info)
        for name, script in (("setup.sh", setup), ("run_autograder", _RUN)):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, script)
        pins = (f"{name}=={version}\n" for name, version in sorted(versions.items()))
        archive.writestr("requirements.txt", "".join(pins))
        archive.writestr(MANIFEST, "\n".join(entry.as_toml() for entry in entries))
        for entry, (_, source) in zip(entries, problems, strict=True):
            archive.writestr(entry.name, text_of(source))
            for its in files_of(source):
                place_in_zip = f"{entry.name.removesuffix('.py')}/{its.name}"
                archive.writestr(place_in_zip, SHELF.read(its.content.digest))
        for file, place in _own_code():
            archive.write(file, f"lib/{place}")


def _with_modules(source: str) -> str:
    modules = (file for file in files_of(source) if file.name.endswith(".py"))
    texts = (SHELF.read(file.content.digest).decode(errors="replace") for file in modules)
    return "\n".join([text_of(source), *texts])


def wants_torch(source: str) -> bool:
    """Even if the problem only allows it, since an answer that uses it must get its mark."""
    return bool(_WANTS_TORCH.search(source))


def _installed(packages: Sequence[str]) -> dict[str, str]:
    """The versions of these packages, and of all that they require."""
    versions, waiting = {}, list(packages)
    while waiting:
        if (name := str(canonicalize_name(waiting.pop()))) not in versions:
            package = distribution(name)
            versions[name] = package.version.partition("+")[0]
            waiting += (
                required.name
                for required in map(Requirement, package.requires or ())
                if not required.marker or required.marker.evaluate({"extra": ""})
            )
    return versions


def _own_code() -> Iterator[tuple[Path, Path]]:
    for package, pattern in (
        (gradrill, "**/*.py"),
        (gradrill_graders, "**/*.py"),
        (gradrill_problems, "*.py"),
    ):
        (folder,) = map(Path, package.__path__)
        for file in sorted(folder.glob(pattern)):
            yield file, file.relative_to(folder.parent)
