"""A Gradescope autograder. It carries this very Gradrill, so that it marks as this one does."""

import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from msgspec.structs import replace

import gradrill
import gradrill_graders
import gradrill_problems
from gradrill.pipeline import manifest
from gradrill.pipeline.manifest import Task

# What grading imports, which is far less than the server does.
_NEEDED = ["beautifulsoup4", "click", "lark", "msgspec", "numpy", "pyseccomp", "scipy"]

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")'; then
  apt-get update && apt-get install -y libseccomp2 python3 python3-venv
fi
python3 -m venv venv
if ! venv/bin/python -c 'import sys; sys.exit(sys.version_info[:2] != ({major}, {minor}))'; then
  # The libraries' versions are those of the Python that made this zip.
  mv venv installer && installer/bin/pip install uv
  installer/bin/uv venv --seed --python {major}.{minor} venv
fi
venv/bin/python -m pip install --requirement requirements.txt
"""
_RUN = """\
#!/usr/bin/env bash
# Gradescope runs this in /autograder.
mkdir -p results
# This stands only if Gradrill cannot even start.
echo '{"score": 0, "output": "The autograder did not start. It is no fault of yours."}' \\
  > results/results.json
PYTHONPATH="$PWD/source/lib" source/venv/bin/python -P -m gradrill grade source/gradrill.toml \\
  --from submission --report gradescope results/results.json
exit 0
"""


def build(target: Path, problems: Sequence[tuple[Task, str]]) -> None:
    """Each problem is its task and its source."""
    tasks = [
        replace(task, name=f"problems/{number}/{Path(task.name).stem}.py")
        for number, (task, _) in enumerate(problems, 1)
    ]
    with_torch = any("torch" in source for _, source in problems)
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
        setup = _SETUP.format(major=sys.version_info.major, minor=sys.version_info.minor)
        for name, script in (("setup.sh", setup), ("run_autograder", _RUN)):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, script)
        archive.writestr(
            "requirements.txt", "".join(map(_pinned, _NEEDED + ["torch"] * with_torch))
        )
        archive.writestr(manifest.NAME, "\n".join(task.as_toml() for task in tasks))
        for task, (_, source) in zip(tasks, problems, strict=True):
            archive.writestr(task.name, source)
        for file, place in _own_code():
            archive.write(file, f"lib/{place}")


def _pinned(package: str) -> str:
    try:
        return f"{package}=={version(package).partition('+')[0]}\n"
    except PackageNotFoundError:
        return f"{package}\n"


def _own_code() -> Iterator[tuple[Path, Path]]:
    for package, pattern in (
        (gradrill, "**/*.py"),
        (gradrill_graders, "**/*.py"),
        (gradrill_problems, "*.py"),
    ):
        (folder,) = map(Path, package.__path__)
        yield from (
            (file, file.relative_to(folder.parent)) for file in sorted(folder.glob(pattern))
        )
