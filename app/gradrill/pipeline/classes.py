"""A whole class: a folder or a zip with one file, folder or zip for each student."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path, PurePosixPath

from gradrill.pipeline.files import Files, in_folder, in_zip
from gradrill.pipeline.marking import Marker, Result
from gradrill.pipeline.work import CODE
from gradrill_graders.verdicts import Unreadable

_THREADS = len(os.sched_getaffinity(0)) + 1 if hasattr(os, "sched_getaffinity") else 1
# Canvas names a download for its student, and then has two ids and the file's own name.
_CANVAS = re.compile(r"(?P<student>.+?)(?:_LATE)?(?P<id>_\d+)_\d+_.+")
_NOT_STUDENTS = {
    "submission_metadata.yml",
    "gradrill.toml",
    "index.html",
    "readme.md",
    "readme.txt",
}


def students_in(path: Path) -> dict[str, Files]:
    files = in_folder(path) if path.is_dir() else in_zip(path)
    # A lone folder is taken to be round the class, as zipping a folder makes it.
    if len({file.parts[0] for file in files}) == 1 and all(len(file.parts) > 1 for file in files):
        files = {PurePosixPath(*file.parts[1:]): open_ for file, open_ in files.items()}
    students: dict[str, Files] = defaultdict(dict)
    for file, open_ in files.items():
        if len(file.parts) > 1:
            students[file.parts[0]][PurePosixPath(*file.parts[1:])] = open_
        elif file.name.lower() not in _NOT_STUDENTS:
            canvas = _CANVAS.fullmatch(file.stem)
            students[canvas["student"] + canvas["id"] if canvas else file.stem][file] = open_
    if not students:
        raise Unreadable("There are no submissions in it.")
    return dict(sorted(students.items(), key=lambda item: item[0].casefold()))


def mark_all(
    markers: Sequence[Marker], students: Mapping[str, Files]
) -> Iterator[tuple[str, list[Result]]]:
    """In order, on all cores, holding only a few students' results at a time."""
    under_way: deque[tuple[str, Future[list[Result]]]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for name, files in students.items():
            under_way.append((name, threads.submit(mark_one, markers, files)))
            if len(under_way) > 8 * _THREADS:
                student, results = under_way.popleft()
                yield student, results.result()
        yield from ((student, results.result()) for student, results in under_way)


def mark_one(markers: Sequence[Marker], files: Files, *, guess: bool = True) -> list[Result]:
    """With `guess`, the work for a lone problem may be in a file of any name."""
    unpacked: Callable[[], Files] = cache(lambda: _with_zips_opened(files))
    return [marker.mark_among(unpacked, alone=guess and len(markers) == 1) for marker in markers]


def _with_zips_opened(files: Files) -> Files:
    """Only if there is no other work, since a zip beside it is likely to be data."""
    zips = [file for file in files if file.suffix.lower() == ".zip"]
    if len(zips) != 1 or any(file.suffix.lower() in CODE for file in files):
        return files
    return files | {zips[0] / inner: open_ for inner, open_ in in_zip(files[zips[0]]).items()}
